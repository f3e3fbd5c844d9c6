//! Tests of reading lists of boards.

use proptest::prelude::*;

use super::*;
use crate::game::{Tile, any_sized_board};

const BOARD: &str = "2 . . . / . . . . / . 4 . . / . . . 8";

/// The boards, the lines that were skipped as headers, and any error.
fn read(text: &str) -> (Vec<String>, Vec<u64>, Option<String>) {
    let mut reader = BoardListReader::new(LineReceiver::of_text(text), TileNotation::Values);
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

/// `count` lines of `width` twos.
fn rows_of_twos(width: usize, count: usize) -> String {
    format!("{}\n", "2 ".repeat(width)).repeat(count)
}

#[test]
fn rows_that_divide_in_more_than_one_way_are_refused_before_any_answer_for_them() {
    // The width, and the heights from one blank line to the next.
    for (width, heights) in [
        (5, &[8][..]),
        (5, &[20]),
        (4, &[6]),
        (4, &[3, 5]),
        (4, &[3, 1]),
        (4, &[3, 4, 1]),
        (7, &[3, 4]),
        (8, &[2, 6]),
    ] {
        let blocks: Vec<_> = heights.iter().map(|&n| rows_of_twos(width, n)).collect();
        let (boards, _, error) = read(&format!("{BOARD}\n{}", blocks.join("\n")));
        assert_eq!(boards, [BOARD], "{width} by {heights:?}");
        assert!(error.unwrap().contains("from line 2 on"), "{heights:?}");
    }
    for (width, height, count) in [(3, 12, 4), (4, 12, 3), (5, 10, 2)] {
        assert_eq!(read(&rows_of_twos(width, height)).0.len(), count);
    }
}

#[test]
fn two_boards_in_one_text_or_an_unclosed_one_make_no_board() {
    let list = "[[2,0,0,0],[0,0,0,0],[0,4,0,0],[0,0,0,8]]";
    for text in [
        format!("{list} {list}"),
        format!("[{list},{list}]"),
        format!("{BOARD}\u{2028}{BOARD}"),
        "[[2,0,0,0],\n[0,0,0,0],\n[0,4,0,0],\n".to_owned(),
    ] {
        let (boards, _, error) = read(&text);
        assert!(boards.is_empty() && error.is_some(), "{text}");
    }
    assert!(format!("{BOARD}\n{BOARD}").parse::<Board>().is_err());
}

#[test]
fn a_writer_that_waits_for_each_answer_gets_it() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut reader = BoardListReader::new(LineReceiver::new(receiver), TileNotation::Values);
    for (text, size) in [
        (BOARD.to_owned(), "4x4"),
        (rows_of_twos(4, 4), "4x4"),
        (rows_of_twos(5, 4) + "\n", "5x4"),
    ] {
        for line in text.lines() {
            sender.send(Ok(line.to_owned())).unwrap();
        }
        let board = reader.next_board(|_, _| {}).unwrap().unwrap();
        assert_eq!(board.size().to_string(), size);
    }
    // Rows that a square board has left over are no board, however late they come.
    for (text, is_board) in [
        (rows_of_twos(5, 5), true),
        (rows_of_twos(5, 3) + "\n", false),
    ] {
        for line in text.lines() {
            sender.send(Ok(line.to_owned())).unwrap();
        }
        assert_eq!(reader.next_board(|_, _| {}).is_ok(), is_board);
    }
}

/// A way to type a board.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    OneLine,
    Brackets,
    Rows,
    Commas,
    Ruled,
}

/// The lines of `board` in `form`. A board that is higher than wide needs one line, or brackets.
fn typed(board: Board, form: Form) -> Vec<String> {
    let rows = |separator: &str| -> Vec<String> {
        let value = |tile: &Tile| tile.value().to_string();
        let line = |row: &[Tile]| row.iter().map(value).collect::<Vec<_>>().join(separator);
        board.rows().map(line).collect()
    };
    let text = match form {
        Form::Brackets => format!("[[{}]]", rows(", ").join("],\n [")),
        _ if form == Form::OneLine || board.size().rows() > board.size().columns() => {
            rows(" ").join(" / ")
        }
        Form::Ruled => format!("+--+\n|{}|\n+--+", rows("|").join("|\n+--+\n|")),
        Form::Commas => rows(",").join("\n"),
        _ => rows(" ").join("\n"),
    };
    text.lines().map(str::to_owned).collect()
}

fn any_form() -> impl Strategy<Value = Form> {
    prop::sample::select(
        &[
            Form::OneLine,
            Form::Brackets,
            Form::Rows,
            Form::Commas,
            Form::Ruled,
        ][..],
    )
}

fn any_line_end() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["\n", "\r\n", "\r", "\r\r\n"][..])
}

/// Checks that reading `lines` gives all of `boards`, or the first of them and then an error.
fn assert_no_other_board(lines: &[String], line_end: &str, boards: &[Board]) {
    let text = lines.join(line_end);
    let (found, _, error) = read(&text);
    let expected: Vec<String> = boards.iter().map(Board::to_string).collect();
    assert!(expected.starts_with(&found), "{text:?} gave {found:?}");
    assert_eq!(error.is_none(), found == expected, "{text:?}: {error:?}");
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn boards_with_blank_lines_between_them_give_no_other_board(
        list in prop::collection::vec((any_sized_board(9), any_form()), 1..5),
        line_end in any_line_end(),
    ) {
        let typed: Vec<_> = list.iter().map(|&(board, form)| typed(board, form)).collect();
        let boards: Vec<_> = list.iter().map(|&(board, _)| board).collect();
        assert_no_other_board(&typed.join(&String::new()), line_end, &boards);
    }

    #[test]
    fn boards_with_no_blank_lines_give_no_other_board(
        board in any_sized_board(9),
        form in any_form(),
        count in 1..7usize,
        line_end in any_line_end(),
    ) {
        // No reader can tell such rows from one board, or from classic ones.
        let [columns, rows] = [board.size().columns(), board.size().rows()];
        let make_other_boards = rows < columns
            && (count > 1 && count * rows <= columns || columns == 4 && count % 4 == 0);
        prop_assume!(!make_other_boards || !matches!(form, Form::Rows | Form::Commas));
        let lines = vec![typed(board, form); count].concat();
        assert_no_other_board(&lines, line_end, &vec![board; count]);
    }

    #[test]
    fn a_stray_blank_line_in_square_boards_gives_no_other_board(
        board in any_sized_board(9).prop_filter("square", |board| board.size().is_square()),
        form in any_form(),
        count in 1..5usize,
        has_gaps: bool,
        stray: prop::sample::Index,
        line_end in any_line_end(),
    ) {
        let mut lines = typed(board, form);
        lines.extend(has_gaps.then(String::new));
        let mut lines = vec![lines; count].concat();
        lines.insert(stray.index(lines.len()), String::new());
        assert_no_other_board(&lines, line_end, &vec![board; count]);
    }
}
