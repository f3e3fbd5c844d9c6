//! What a cell shows in mid-animation, and which tiles that is compatible with.

use crate::game::{Board, PerCell, Tile};

/// What one cell shows in a frame taken during a move's animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellObservation {
    /// A tile at its full size and in its place. This includes the empty cell.
    Landed(Tile),
    /// A tile whose numeral is legible, so it is near its place.
    Landing(Tile),
    /// A small tile in the middle of its cell. `None` if its value cannot be told yet.
    Growing(Option<Tile>),
    /// The shape is unclear, but the middle has this tile's colour, as while a merge pops.
    Tinted(Tile),
    Unclear,
}

impl CellObservation {
    /// The board that a frame shows, or `None` unless every cell is [`Self::Landed`].
    pub fn landed_board(observations: &PerCell<Self>) -> Option<Board> {
        let size = observations.size();
        size.cells()
            .try_fold(Board::empty(size), |board, cell| match observations[cell] {
                Self::Landed(tile) => Some(board.with(cell, tile)),
                _ => None,
            })
    }

    pub fn is_growing(self) -> bool {
        matches!(self, Self::Growing(_))
    }

    /// The tile that the cell shows at its full size, in its place or nearly.
    pub fn tile_in_place(self) -> Option<Tile> {
        match self {
            Self::Landed(tile) | Self::Landing(tile) => Some(tile),
            Self::Growing(_) | Self::Tinted(_) | Self::Unclear => None,
        }
    }

    pub fn is_in_place(self, tile: Tile) -> bool {
        self.tile_in_place() == Some(tile)
    }

    /// Whether the cell could hold `tile`. A cell whose value is unknown is at least not empty.
    pub fn is_consistent_with(self, tile: Tile) -> bool {
        match self {
            Self::Landed(seen)
            | Self::Landing(seen)
            | Self::Growing(Some(seen))
            | Self::Tinted(seen) => seen == tile,
            Self::Growing(None) | Self::Unclear => !tile.is_empty(),
        }
    }

    /// Whether the cell could hold `tile`, or the two halves that merge into it. They lie on each
    /// other until the merged tile has grown over them.
    ///
    /// A growing tile counts only as itself: someone else's key can merge a tile again before it
    /// has been seen.
    pub fn may_become(self, tile: Tile) -> bool {
        match self {
            Self::Landed(seen) | Self::Landing(seen) | Self::Tinted(seen) => {
                seen == tile || !seen.is_empty() && seen.doubled() == tile
            }
            Self::Growing(_) | Self::Unclear => self.is_consistent_with(tile),
        }
    }
}
