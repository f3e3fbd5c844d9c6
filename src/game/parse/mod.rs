//! Boards as people type and paste them. docs/formats.md lists the forms.

mod grid;
#[cfg(test)]
mod tests;

pub(super) use grid::is_rule;
use serde::Deserialize;

use super::{Tile, tile::NotATile};
use crate::error::excerpt;

#[derive(Debug, thiserror::Error)]
pub enum BoardSyntax {
    #[error(
        "a board has 16 cells, but this one has {0}; list all four rows, with 0 for an empty cell, \
         such as \"2 0 0 0 / 0 4 0 0 / 0 0 0 0 / 0 0 0 0\""
    )]
    CellCount(usize),
    #[error("each row needs 4 cells, but row {row} has {cells}; write 0 for an empty cell")]
    RowLength { row: usize, cells: usize },
    #[error("cell {position}: {problem}, or 0 for an empty cell")]
    Tile { position: usize, problem: NotATile },
    #[error(
        "cell {position}: `{number}` is not a tile; if the numbers are exponents, with 1 for a 2 and 3 for an 8, \
         give them to `hint --exponents`"
    )]
    MayBeExponent { position: usize, number: u8 },
    #[error("cell {position}: `{word}` is not an exponent; use 1 to 17, or 0 for an empty cell")]
    Exponent { position: usize, word: String },
    #[error("the link does not end in a board of 16 exponents, such as /p/8601453020000010; type the tiles instead")]
    Link,
    #[error("the saved game is cut short, or its grid is not 4 by 4; copy all of it")]
    SavedGame,
}

/// What the numbers of a typed board stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Values,
    /// 1 for a 2, 2 for a 4, and so on.
    Exponents,
}

/// The sixteen tiles of a typed board, in reading order.
pub fn tiles(text: &str, notation: Notation) -> Result<[Tile; 16], BoardSyntax> {
    let text = text.trim_start_matches('\u{feff}');
    let bare = text.trim().trim_matches(['"', '\'']);
    if bare.starts_with('{') && bare.contains(':') || bare == "{" {
        return saved_game(bare).ok_or(BoardSyntax::SavedGame);
    }
    if bare.contains("://") || bare.contains(".com/") {
        return bare.rsplit(['/', '=', '#', '?', '&']).find_map(exponent_word).ok_or(BoardSyntax::Link);
    }
    let words = grid::cells(text);
    if let [word] = words[..]
        && let Some(tiles) = exponent_word(word)
    {
        return Ok(tiles);
    }
    let tiles: Vec<Tile> =
        (1..).zip(&words).map(|(position, word)| tile(position, word, notation)).collect::<Result<_, _>>()?;
    let tiles = tiles.try_into().map_err(|_| BoardSyntax::CellCount(words.len()))?;
    grid::uneven_row(text).map_or(Ok(tiles), |(row, cells)| Err(BoardSyntax::RowLength { row, cells }))
}

/// Sixteen digits, from 0 to `h`.
fn exponent_word(word: &str) -> Option<[Tile; 16]> {
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    let tile = |digit: char| Some(Tile::from_rank(digit.to_digit(u32::from(Tile::LARGEST.rank()) + 1)? as u8));
    digits.chars().map(tile).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn tile(position: usize, word: &str, notation: Notation) -> Result<Tile, BoardSyntax> {
    let is_filler = word.chars().all(|mark| "0.-_·–—".contains(mark));
    if is_filler || ["null", "none", "nil"].iter().any(|nothing| word.eq_ignore_ascii_case(nothing)) {
        return Ok(Tile::EMPTY);
    }
    let exponent = word.parse().ok().filter(|&number| number <= Tile::LARGEST.rank());
    match (notation, word.parse(), exponent) {
        (Notation::Values, Ok(tile), _) => Ok(tile),
        (Notation::Values, Err(_), Some(number)) => Err(BoardSyntax::MayBeExponent { position, number }),
        (Notation::Values, Err(problem), None) => Err(BoardSyntax::Tile { position, problem }),
        (Notation::Exponents, _, Some(rank)) => Ok(Tile::from_rank(rank)),
        (Notation::Exponents, _, None) => Err(BoardSyntax::Exponent { position, word: excerpt(word) }),
    }
}

/// What the original game keeps in the browser, or just its `grid`.
fn saved_game(text: &str) -> Option<[Tile; 16]> {
    #[derive(Deserialize)]
    struct Grid {
        /// Column by column.
        cells: [[Option<SavedTile>; 4]; 4],
    }
    #[derive(Deserialize)]
    struct SavedTile {
        value: u32,
    }
    // A browser's console may show it as a string, with its quotes escaped.
    let game: serde_json::Value = serde_json::from_str(&text.replace("\\\"", "\"")).ok()?;
    let Grid { cells } = Grid::deserialize(game.get("grid").unwrap_or(&game)).ok()?;
    let tile = |at: usize| Tile::with_value(cells[at % 4][at / 4].as_ref().map_or(0, |tile| tile.value));
    (0..16).map(tile).collect::<Option<Vec<_>>>()?.try_into().ok()
}
