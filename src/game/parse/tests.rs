use proptest::prelude::*;

use super::{ParseBoardError, TileNotation};
use crate::game::{Board, any_sized_board};

#[test]
fn every_typed_form_gives_the_same_board() {
    for text in [
        "2 4 0 0 0 0 0 0 0 0 0 0 0 0 8 1024",
        "[[2,4,0,0],[0,0,0,0],[0,0,0,0],[0,0,8,1024],]",
        "2;4;_;_|_;_;_;_|_;_;_;_|_;_;8;1024",
        "\u{feff}2\t4\t-\t-\r\n- - - -\r\n-\t-\t-\t-\r\n-\t-\t8\t1024\r\n",
        "+---+---+\n| 2 | 4 | . | . |\n+---+\n|.|.|.|.|\n|.|.|.|.|\n| . | . | 8 | 1024 |\n+---+",
        "120000000000003A",
        " 0x120000000000003a\n",
        "https://example.org/p/120000000000003a/?from=share",
        "2,4,,\n,,,\n,,,\n,,8,1024",
        "2\t4\t\t\r\n\t\t\t\r\n\t\t\t\r\n\t\t8\t1024\r\n",
        "2;4;;;;;;;;;;;;;8;1024",
        "2 4 __ __\n__ __ __ __\n__ __ __ __\n__ __ 8 1024",
        "2 4 -- --\n-- -- -- --\n-- -- -- --\n-- -- 8 1024",
        "---- ---- ---- ----\n2 4 0 0\n0 0 0 0\n0 0 0 0\n0 0 8 1024\n---- ---- ---- ----",
        "[[2, 4, None, None], [None, None, None, None], \
         [null, null, null, null], [nil, nil, 8, 1024]]",
        "| 2 | 4 | | |\n|:-:|:--|--:|---|\n| | | | |\n| | | | |\n| | | 8 | 1024 |",
        "╔═╤═╗\n║ 2 │ 4 │  │  ║\n╟─┼─╢\n║  │  │  │  ║\n╟─┼─╢\n\
         ║  │  │  │  ║\n╟─┼─╢\n║  │  │ 8 │ 1024 ║\n╚═╧═╝",
        "2 | 4 |  |\n--+--\n |  |  |\n--+--\n |  |  |\n--+--\n |  | 8 | 1024",
        "2 4 0 0 0 0 0 0 0 0\n0 0 0 0 8 1024",
        concat!(
            r#"{"grid":{"size":4,"cells":[[{"value":2},null,null,null],"#,
            r#"[{"value":4},null,null,null],
            [null,null,null,{"value":8}],"#,
            r#"[null,null,null,{"position":{"x":3,"y":3},"value":1024}]]},"score":0}"#,
        ),
    ] {
        assert_eq!(
            text.parse::<Board>().unwrap().to_string(),
            "2 4 . . / . . . . / . . . . / . . 8 1024"
        );
    }
}

#[test]
fn rows_give_the_size_and_sixteen_values_in_one_or_two_rows_are_classic() {
    for text in [
        "2 4 0 0 0 / 0 0 0 0 0 / 0 0 0 8 1048576",
        "[[2,4,0,0,0],[0,0,0,0,0],[0,0,0,8,1048576]]",
        "[\n [2, 4, 0, 0, 0],\n [0, 0, 0, 0, 0],\n [0, 0, 0, 8, 1048576],\n]",
        "2 4 . . .; . . . . .; . . . 8 1048576",
        "2,4,,,\n,,,,\n,,,8,1048576",
        "2\t4\t\t\t\r\n\t\t\t\t\r\n\t\t\t8\t1048576\r\n",
        "2 4 __ __ __\n__ __ __ __ __\n__ __ __ 8 1048576",
        "+--+\n| 2 | 4 | | | |\n+--+\n| | | | | |\n+--+\n| | | | 8 | 1048576 |\n+--+",
        concat!(
            r#"{"cells":[[{"value":2},null,null],[{"value":4},null,null],"#,
            r#"[null,null,null],[null,null,{"value":8}],
            [null,null,{"value":1048576}]]}"#,
        ),
    ] {
        assert_eq!(
            text.parse::<Board>().unwrap().to_string(),
            "2 4 . . . / . . . . . / . . . 8 1048576",
            "{text}"
        );
    }
    for (text, size) in [
        ("2 0 0 0 0 0 0 0 / 0 0 0 0 0 0 0 2", "4x4"),
        ("2,0,0,0,\n0,0,0,0,\n0,0,0,0,\n0,0,0,2,", "4x4"),
        (&"2,4,8,16,\n".repeat(5), "5x5"),
        (&"[2,4,8,16],\n".repeat(5), "4x5"),
        (&"|2|4|8|\n".repeat(5), "3x5"),
        (&"|2|4|8|16| |\n".repeat(4), "5x4"),
    ] {
        assert_eq!(
            text.parse::<Board>().unwrap().size().to_string(),
            size,
            "{text}"
        );
    }
}

#[test]
fn errors_name_the_offending_value() {
    for (text, cause) in [
        ("2 4 60", "cell 3: `60`"),
        ("2 4 3", "--exponents"),
        ("2 4 8 / 2 4 8 16 32 / 0 0 0 0 / 0 0 0 2", "row 1 has 3"),
        ("[[2,4,8,2],[2,4,8,16,32],[0,0,0],[0,0,0,2]]", "row 2 has 5"),
        ("2 4 8 2\n2 4 8 2\n2 4 8 2 2\n0 0 0", "row 3 has 5"),
        ("2 4 8 2; 2 4; 8 2 2 4 8 2; 2 0 0 0", "row 2 has 2"),
        ("https://example.org/p/12", "the link"),
        (r#"{"grid":{"size":5,"cells":[]}}"#, "saved game"),
        ("2 4", "has 2"),
        ("", "has 0"),
        ("1", "`1`"),
        ("33554432", "`33554432`"),
        (
            "262144 0 0 0 / 0 0 0 0 / 0 0 0 0 / 0 0 0 2",
            "too large for a 4x4",
        ),
        (
            "2 0 0 0 0 / 0 0 0 0 / 0 0 0 0 0 / 0 0 0 0 0 / 0 0 0 0 0",
            "needs 5 cells, but row 2 has 4",
        ),
        ("2 0 0 0 0 0 0 0 2", "has 9"),
        ("2 -2", "`-2`"),
    ] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn exponents_are_taken_as_a_list_on_request_and_as_one_word_up_to_the_largest_tile() {
    let listed = Board::parse(
        "17 16 1 2 / 0 0 0 0 / 0 0 0 0 / 0 0 0 11",
        TileNotation::Exponents,
    )
    .unwrap();
    assert_eq!(
        listed.to_string(),
        "131072 65536 2 4 / . . . . / . . . . / . . . 2048"
    );
    assert_eq!("hG1200000000000b".parse::<Board>().unwrap(), listed);
    assert!(
        Board::parse("32", TileNotation::Exponents)
            .unwrap_err()
            .to_string()
            .contains("`32` is not an exponent")
    );
}

/// The text of a cell, and the value that it means; `None` for text that is not a tile.
fn any_word() -> impl Strategy<Value = (String, Option<u32>)> {
    let empty =
        prop::sample::select(&["0", ".", "-", "_"][..]).prop_map(|word| (word.to_owned(), Some(0)));
    let tile = (1..=17u32).prop_map(|rank| ((1u32 << rank).to_string(), Some(1 << rank)));
    let junk = "1|[1-9][0-9]{0,3}[13579]|-[248]|33554432|2\\.048|[24]\\.5|[248]?[a-mé]{1,3}"
        .prop_map(|word| (word, None));
    prop_oneof![10 => empty, 20 => tile, 1 => junk]
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn printed_boards_parse_back(board in any_sized_board(17)) {
        prop_assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
        prop_assert_eq!(serde_json::to_string(&board).unwrap().parse::<Board>().unwrap(), board);
    }

    #[test]
    fn any_text_is_a_board_or_an_error(
        words in prop::collection::vec(any_word(), 15..=17),
        separator in " ?[ \t,;/|] ?",
    ) {
        let (texts, values): (Vec<String>, Vec<Option<u32>>) = words.into_iter().unzip();
        let first_junk = values.iter().position(Option::is_none);
        match texts.join(&separator).parse::<Board>() {
            Ok(board) => {
                let read: Vec<_> =
                    board.rows().flatten().map(|tile| Some(tile.value())).collect();
                prop_assert_eq!(read, values);
            }
            Err(
                ParseBoardError::Tile { position, .. }
                | ParseBoardError::MayBeExponent { position, .. },
            ) => prop_assert_eq!(Some(position - 1), first_junk),
            Err(ParseBoardError::CellCount(count)) => {
                prop_assert_eq!((count, first_junk), (values.len(), None));
                prop_assert_ne!(count, 16);
            }
            Err(other) => prop_assert!(false, "{}", other),
        }
    }

    #[test]
    fn no_text_makes_the_parser_panic(text in "(\\PC|[0-9a-f ,\n+-]){0,40}") {
        let _ = text.parse::<Board>();
    }
}
