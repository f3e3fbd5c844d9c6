//! Parses boards as people type and paste them. docs/formats.md lists the forms.
//!
//! Start with [`parse_tiles`]. This file handles saved games, links and the text of one cell, and
//! `grid.rs` splits a grid into its cells.

mod grid;
#[cfg(test)]
mod tests;

pub(super) use grid::{is_horizontal_rule, is_incomplete};
use serde::Deserialize;

use super::{BoardSize, Cell, Tile, tile::ParseTileError};
use crate::util::error::excerpt;

/// Why a text is not a board. Rows and cell positions count from 1, in reading order.
#[derive(Debug, thiserror::Error)]
pub enum ParseBoardError {
    #[error(
        "a 4x4 board has 16 cells, but this one has {0}; list all its rows, with 0 for an empty \
         cell, such as \"2 0 0 0 / 0 4 0 0 / 0 0 0 0 / 0 0 0 0\". For another size, \
         give 3 to 8 such rows of 3 to 8 cells"
    )]
    CellCount(usize),
    #[error(
        "each row needs {expected} cells, but row {row} has {cells}; write 0 for an empty cell"
    )]
    RowLength {
        row: usize,
        cells: usize,
        expected: usize,
    },
    #[error("cell {position}: {problem}, or 0 for an empty cell")]
    Tile {
        position: usize,
        problem: ParseTileError,
    },
    #[error(
        "cell {position}: `{number}` is not a tile; if the numbers are exponents, \
         with 1 for a 2 and 3 for an 8, give them to `hint --exponents`"
    )]
    MayBeExponent { position: usize, number: u8 },
    #[error(
        "cell {position}: `{tile}` is too large for a {size} board; its tiles go up to {}",
        size.max_tile()
    )]
    TooLarge {
        position: usize,
        tile: Tile,
        size: BoardSize,
    },
    #[error("cell {position}: `{word}` is not an exponent; use 1 to 24, or 0 for an empty cell")]
    Exponent { position: usize, word: String },
    #[error(
        "the link does not end in a board of 16 exponents, such as /p/8601453020000010; \
         type the tiles instead"
    )]
    Link,
    #[error(
        "the saved game is cut short, or a side of its grid is not from 3 to 8; copy all of it"
    )]
    SavedGame,
    #[error("that is more than one board; give just one, or give `hint -` one on each line")]
    SeveralBoards,
    #[error("the board's first bracket is never closed; copy all of it")]
    Unclosed,
}

/// What the numbers of a typed board stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TileNotation {
    /// The numbers that the tiles show.
    Values,
    /// 1 for a 2, 2 for a 4, and so on.
    Exponents,
}

/// A size, and its tiles in reading order.
type ParsedTiles = (BoardSize, Vec<Tile>);

/// Parses a board in any supported form, and checks that no tile is too large for its size.
pub fn parse_tiles(text: &str, notation: TileNotation) -> Result<ParsedTiles, ParseBoardError> {
    let (size, tiles) = parse_tiles_unbounded(text.trim_start_matches('\u{feff}'), notation)?;
    match (1..).zip(&tiles).find(|&(_, &tile)| tile > size.max_tile()) {
        Some((position, &tile)) => Err(ParseBoardError::TooLarge {
            position,
            tile,
            size,
        }),
        None => Ok((size, tiles)),
    }
}

/// Like [`parse_tiles`], without the check on the tiles.
fn parse_tiles_unbounded(
    text: &str,
    notation: TileNotation,
) -> Result<ParsedTiles, ParseBoardError> {
    let unquoted = text.trim().trim_matches(['"', '\'']);
    if unquoted.starts_with('{') && unquoted.contains(':') || unquoted == "{" {
        return parse_saved_game(unquoted).ok_or(ParseBoardError::SavedGame);
    }
    if unquoted.contains("://") || unquoted.contains(".com/") {
        return unquoted
            .rsplit(['/', '=', '#', '?', '&'])
            .find_map(parse_exponent_string)
            .ok_or(ParseBoardError::Link);
    }
    if holds_several_boards(text) {
        return Err(ParseBoardError::SeveralBoards);
    }
    let (words, size) = grid::split_cells(text);
    if let [word] = words[..]
        && let Some(tiles) = parse_exponent_string(word)
    {
        return Ok(tiles);
    }
    let tiles: Vec<Tile> = (1..)
        .zip(&words)
        .map(|(position, word)| parse_tile(position, word, notation))
        .collect::<Result<_, _>>()?;
    // A bad cell is reported before a bad shape.
    Ok((size?, tiles))
}

/// Whether `text` has two lists of rows, in brackets or each on a line with slashes. Their rows
/// would otherwise make one high board.
fn holds_several_boards(text: &str) -> bool {
    let compact: String = text.split_whitespace().collect();
    let has_nested_lists = ["[[", "((", "{{"]
        .iter()
        .any(|opening| compact.matches(opening).count() > 1);
    let min_slashes = BoardSize::SIDE_RANGE.start() - 1;
    // Besides the usual line ends, these are the ones that would pass for mere spaces.
    let lines_with_rows = text
        .split([
            '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
        ])
        .filter(|line| line.matches('/').count() >= min_slashes);
    has_nested_lists || lines_with_rows.count() > 1
}

/// Parses a 4x4 board that is written as sixteen exponent digits, from `0` to `h`, with an optional
/// `0x`.
fn parse_exponent_string(word: &str) -> Option<ParsedTiles> {
    let digits = word
        .strip_prefix("0x")
        .or(word.strip_prefix("0X"))
        .unwrap_or(word);
    let radix = u32::from(Tile::MAX_CLASSIC.rank()) + 1;
    let tile = |digit: char| Some(Tile::from_rank(digit.to_digit(radix)? as u8));
    let tiles: Vec<Tile> = digits.chars().map(tile).collect::<Option<_>>()?;
    (tiles.len() == BoardSize::CLASSIC.cell_count()).then_some((BoardSize::CLASSIC, tiles))
}

/// Parses the text of one cell. `position` is only used in errors.
fn parse_tile(
    position: usize,
    word: &str,
    notation: TileNotation,
) -> Result<Tile, ParseBoardError> {
    let is_placeholder = word.chars().all(|c| "0.-_·–—".contains(c));
    if is_placeholder
        || ["null", "none", "nil"]
            .iter()
            .any(|keyword| word.eq_ignore_ascii_case(keyword))
    {
        return Ok(Tile::EMPTY);
    }
    // An array of floats prints its numbers with a point.
    let word = word
        .strip_suffix(".0")
        .or(word.strip_suffix('.'))
        .unwrap_or(word);
    let exponent = word
        .parse()
        .ok()
        .filter(|&number| number <= Tile::MAX.rank());
    match (notation, word.parse(), exponent) {
        (TileNotation::Values, Ok(tile), _) => Ok(tile),
        (TileNotation::Values, Err(_), Some(number)) => {
            Err(ParseBoardError::MayBeExponent { position, number })
        }
        (TileNotation::Values, Err(problem), None) => {
            Err(ParseBoardError::Tile { position, problem })
        }
        (TileNotation::Exponents, _, Some(rank)) => Ok(Tile::from_rank(rank)),
        (TileNotation::Exponents, _, None) => Err(ParseBoardError::Exponent {
            position,
            word: excerpt(word),
        }),
    }
}

/// Parses the JSON that the original game keeps in the browser's storage, or just its `grid`.
fn parse_saved_game(text: &str) -> Option<ParsedTiles> {
    #[derive(Deserialize)]
    struct PastedSaveGrid {
        /// Column by column.
        cells: Vec<Vec<Option<PastedSaveTile>>>,
    }
    #[derive(Deserialize)]
    struct PastedSaveTile {
        value: u32,
    }
    // A browser's console may show it as a string, with its quotes escaped.
    let game: serde_json::Value = serde_json::from_str(&text.replace("\\\"", "\"")).ok()?;
    let PastedSaveGrid { cells } =
        PastedSaveGrid::deserialize(game.get("grid").unwrap_or(&game)).ok()?;
    let size = BoardSize::from_rows(&cells)?.transposed();
    let tile = |cell: Cell| {
        Tile::from_value(
            cells[cell.column()][cell.row()]
                .as_ref()
                .map_or(0, |tile| tile.value),
        )
    };
    Some((size, size.cells().map(tile).collect::<Option<_>>()?))
}
