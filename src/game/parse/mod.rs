//! Boards as people type and paste them.

#[cfg(test)]
mod tests;

use super::{Tile, tile::NotATile};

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

/// The sixteen tiles of a typed board, in reading order.
pub fn tiles(text: &str) -> Result<[Tile; 16], BoardSyntax> {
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
    let count = tiles.len();
    tiles.try_into().map_err(|_| BoardSyntax::CellCount(count))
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
