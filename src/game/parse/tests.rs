use proptest::prelude::*;

use super::BoardSyntax;
use crate::game::{Board, any_board};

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
    ] {
        assert_eq!(text.parse::<Board>().unwrap().to_string(), "2 4 . . / . . . . / . . . . / . . 8 1024");
    }
}

#[test]
fn errors_name_the_offending_value() {
    for (text, cause) in [
        ("2 4 6", "cell 3: `6`"),
        ("2 4", "has 2"),
        ("", "has 0"),
        ("1", "`1`"),
        ("262144", "`262144`"),
        ("2 -2", "`-2`"),
    ] {
        let error = text.parse::<Board>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// A word for a cell, and the number that it means; `None` for a word that is no tile.
fn any_word() -> impl Strategy<Value = (String, Option<u32>)> {
    let empty = prop::sample::select(&["0", ".", "-", "_"][..]).prop_map(|word| (word.to_owned(), Some(0)));
    let tile = (1..=17u32).prop_map(|rank| ((1u32 << rank).to_string(), Some(1 << rank)));
    let junk = "1|[1-9][0-9]{0,3}[13579]|-[248]|262144|[24]\\.0|[248]?[a-zé]{1,3}".prop_map(|word| (word, None));
    prop_oneof![10 => empty, 20 => tile, 1 => junk]
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn printed_boards_parse_back(board in any_board(17)) {
        prop_assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
        prop_assert_eq!(serde_json::to_string(&board).unwrap().parse::<Board>().unwrap(), board);
    }

    #[test]
    fn any_text_is_a_board_or_an_error(
        words in prop::collection::vec(any_word(), 15..=17),
        separator in "[ \t,;/|]{1,3}",
    ) {
        let (texts, values): (Vec<String>, Vec<Option<u32>>) = words.into_iter().unzip();
        let first_junk = values.iter().position(Option::is_none);
        match texts.join(&separator).parse::<Board>() {
            Ok(board) => {
                let read: Vec<_> = board.rows().as_flattened().iter().map(|tile| Some(tile.value())).collect();
                prop_assert_eq!(read, values);
            }
            Err(BoardSyntax::Tile { position, .. }) => prop_assert_eq!(Some(position - 1), first_junk),
            Err(BoardSyntax::CellCount(count)) => {
                prop_assert_eq!((count, first_junk), (values.len(), None));
                prop_assert_ne!(count, 16);
            }
        }
    }

    #[test]
    fn no_text_makes_the_parser_panic(text in "(\\PC|[0-9a-f ,\n+-]){0,40}") {
        let _ = text.parse::<Board>();
    }
}
