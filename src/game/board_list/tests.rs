//! Tests of reading lists of boards.

use super::*;

const BOARD: &str = "2 . . . / . . . . / . 4 . . / . . . 8";

/// The boards, the lines that were skipped as headers, and any error.
fn read(text: &str) -> (Vec<String>, Vec<u64>, Option<String>) {
    let mut reader = BoardListReader::new(text.as_bytes(), TileNotation::Values);
    let mut boards = Vec::new();
    let mut skipped = Vec::new();
    loop {
        match reader.next_board(|line, _| skipped.push(line)) {
            Ok(Some(board)) => boards.push(board.to_string()),
            end => return (boards, skipped, end.err().map(|error| error.to_string())),
        }
    }
}

#[test]
fn boards_of_one_line_and_of_several_may_follow_each_other_with_or_without_a_gap() {
    let forms = [
        "2 0 0 0 0 0 0 0 0 4 0 0 0 0 0 8\n",
        "2 . . .\r\n. . . .\r\n. 4 . .\r\n. . . 8\r\n",
        "2\t\t\t\n\t\t\t\n\t4\t\t\n\t\t\t8\n",
        "+-+\n|2| | | |\n| | | | |\n+-+\n| | | | |\n| | | | |\n+-+\n\
             | |4| | |\n| | | | |\n+-+\n| | | | |\n| | | |8|\n+-+\n",
        "_____\n|2| | | |\n|__|__|__|__|\n| | | | |\n|__|__|__|__|\n\
             | |4| | |\n|__|__|__|__|\n| | | |8|\n|__|__|__|__|\n",
        "| 2 | | | |\n|---|---|---|---|\n| | | | |\n| | 4 | | |\n| | | | 8 |\n",
        "[\n [2, 0, 0, 0],\n [0, 0, 0, 0],\n [0, 4, 0, 0],\n [0, 0, 0, 8]\n]\n",
    ];
    for gap in ["", "\n"] {
        assert_eq!(
            read(&forms.join(gap)),
            (vec![BOARD.to_owned(); forms.len()], Vec::new(), None)
        );
    }
}

#[test]
fn rows_on_lines_of_their_own_end_once_they_are_square_or_at_a_blank_line() {
    let rows = |width: usize, count: usize| format!("{}\n", "2 ".repeat(width)).repeat(count);
    let tall = "[[2,2,2],\n[2,2,2],\n[2,2,2],\n[2,2,2]]\n";
    let text = [
        &rows(3, 3),
        &rows(8, 8),
        &rows(5, 3),
        "\n",
        &rows(8, 2),
        "\n",
        tall,
        &rows(6, 4),
    ]
    .concat();
    let sizes: Vec<_> = read(&text)
        .0
        .iter()
        .map(|board| board.parse::<Board>().unwrap().size().to_string())
        .collect();
    assert_eq!(sizes, ["3x3", "8x8", "5x3", "4x4", "3x4", "6x4"]);
}

#[test]
fn a_header_is_reported_and_a_short_or_bad_board_is_refused_by_its_first_line() {
    assert_eq!(
        read(&format!("My boards\n{BOARD}")),
        (vec![BOARD.to_owned()], vec![1], None)
    );
    for (text, cause) in [
        ("2 4 8 2\n2 4 8 2\n\n", "has 8"),
        ("2 4 8 2\n2 4 8\n2 4 8 2 2\n", "has 7"),
        ("2 x 8 2", "`x`"),
    ] {
        let (_, _, error) = read(&format!("{BOARD}\n{text}"));
        assert!(
            error
                .as_ref()
                .is_some_and(|error| error.starts_with("line 2") && error.contains(cause)),
            "{error:?}"
        );
    }
}

#[test]
fn a_blank_last_column_floats_and_a_markdown_fence_change_no_board() {
    let board = "2 4 8 . / . . 2 . / . . . . / . . . .".to_owned();
    for text in [
        "2,4,8,\n0,0,2,\n0,0,0,\n0,0,0,\n",
        "[[2. 4. 8. 0.]\n [0. 0. 2. 0.]\n [0. 0. 0. 0.]\n [0. 0. 0. 0.]]\n",
        "```text\n2.0 4.0 8.0 0.0\n0 0 2 0\n0 0 0 0\n0 0 0 0\n```\n",
    ] {
        assert_eq!(read(text), (vec![board.clone()], vec![], None), "{text}");
    }
}
