//! Boards as people type and paste them.

use std::str::FromStr;

use super::{Board, Tile, tile::NotATile};

#[derive(Debug, thiserror::Error)]
pub enum BoardSyntax {
    #[error(
        "a board has 16 cells, but this one has {0}; list all four rows, with 0 for an empty cell, \
         such as \"2 0 0 0 / 0 4 0 0 / 0 0 0 0 / 0 0 0 0\""
    )]
    CellCount(usize),
    #[error("cell {position}: {problem}, or 0 for an empty cell")]
    Tile { position: usize, problem: NotATile },
}

impl FromStr for Board {
    type Err = BoardSyntax;

    fn from_str(text: &str) -> Result<Self, BoardSyntax> {
        let words: Vec<&str> = text
            .lines()
            .filter(|line| !is_grid_rule(line))
            .flat_map(|line| line.split(is_separator))
            .filter(|word| !word.is_empty())
            .collect();
        let tiles = match exponent_form(&words) {
            Some(tiles) => tiles,
            None => words.iter().enumerate().map(|(index, word)| tile(index + 1, word)).collect::<Result<_, _>>()?,
        };
        if tiles.len() != 16 {
            return Err(BoardSyntax::CellCount(tiles.len()));
        }
        Ok(Self::from_fn(|cell| tiles[cell.index()]))
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",;/|│[](){}\"'\u{feff}".contains(c)
}

/// A line such as `+----+----+` between the rows of a pasted grid. Lone dashes are empty cells.
fn is_grid_rule(line: &str) -> bool {
    let is_drawing = |c: char| "+-=|".contains(c) || c.is_whitespace() || ('\u{2500}'..='\u{257f}').contains(&c);
    line.chars().all(is_drawing) && ["--", "==", "─", "+"].iter().any(|rule| line.contains(rule))
}

fn exponent_form(words: &[&str]) -> Option<Vec<Tile>> {
    let [word] = words else { return None };
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    let tiles: Option<Vec<_>> = digits.chars().map(|c| Some(Tile::from_rank(c.to_digit(16)? as u8))).collect();
    tiles.filter(|tiles| tiles.len() == 16)
}

fn tile(position: usize, word: &str) -> Result<Tile, BoardSyntax> {
    match word {
        "0" | "." | "-" | "_" => Ok(Tile::EMPTY),
        _ => word.parse().map_err(|problem| BoardSyntax::Tile { position, problem }),
    }
}

#[cfg(test)]
mod tests {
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
}
