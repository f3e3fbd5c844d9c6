use proptest::prelude::*;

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

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn printed_boards_parse_back(board in any_board(17)) {
        prop_assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
        prop_assert_eq!(serde_json::to_string(&board).unwrap().parse::<Board>().unwrap(), board);
    }

    #[test]
    fn any_text_is_a_board_or_an_error(text in "(\\PC|[0-9a-f ,\n+-]){0,40}") {
        if let Ok(board) = text.parse::<Board>() {
            prop_assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
        }
    }
}
