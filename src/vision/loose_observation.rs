//! What a cell tells in mid-animation to someone who does not know which key was pressed.

use super::{
    CellObservation, Frame, Palette, Rect, animation::has_small_tile, board_reading::CellReading,
};
use crate::game::{Board, PerCell, Tile};

/// A [`CellObservation`] that needs no full palette, since a quick player leaves no still frame to learn one from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LooseCellObservation {
    /// At its full size. This includes the empty cell.
    Landed(Tile),
    /// A small tile in the middle of its cell, whose value may not show yet.
    Growing(Option<Tile>),
    /// Its middle has this tile's colour.
    Tinted(Tile),
    Unclear,
}

impl LooseCellObservation {
    /// `glimpse` and `sight` are those of `cell`.
    pub fn classify(
        frame: &Frame,
        cell: Rect,
        glimpse: CellObservation,
        sight: &CellReading,
        palette: &Palette,
    ) -> Self {
        let read = sight.tile().filter(|tile| !tile.is_empty());
        match (glimpse, read) {
            (CellObservation::Growing(tile), _) => Self::Growing(Some(tile)),
            _ if has_small_tile(frame, cell, palette) => Self::Growing(None),
            (_, Some(tile)) | (CellObservation::Landed(tile), None) => Self::Landed(tile),
            (CellObservation::Landing(tile) | CellObservation::Tinted(tile), None) => {
                Self::Tinted(tile)
            }
            (CellObservation::Unclear, None) => Self::Unclear,
        }
    }

    /// The board of a frame in which every tile has landed.
    pub fn landed_board(clues: &PerCell<Self>) -> Option<Board> {
        clues
            .size()
            .cells()
            .try_fold(Board::empty(clues.size()), |board, cell| {
                match clues[cell] {
                    Self::Landed(tile) => Some(board.with(cell, tile)),
                    _ => None,
                }
            })
    }

    /// The tile that it names.
    fn tile(self) -> Option<Tile> {
        match self {
            Self::Landed(tile) | Self::Tinted(tile) => Some(tile),
            Self::Growing(tile) => tile,
            Self::Unclear => None,
        }
    }

    /// Whether the cell could hold `tile`.
    pub fn is_consistent_with(self, tile: Tile) -> bool {
        self.tile().map_or(!tile.is_empty(), |seen| seen == tile)
    }
}
