//! What one frame shows in each cell of a known grid.

use std::ops::Index;

use super::{TileAppearance, contrast};
use crate::game::{Board, BoardSize, Cell, PerCell, Tile};

/// Neighbouring empty cells on a gradient page differ by up to this much.
const EMPTY_COLOUR_TOLERANCE: u8 = 16;

/// Which tile a cell holds, and how that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellClassification {
    /// It looks just as this tile did on a settled frame.
    Known(Tile),
    /// Told by its numeral, by having none, or by likeness to a known picture.
    Read {
        tile: Tile,
        confidence: f32,
    },
    Unknown,
}

/// One cell of a view.
#[derive(Clone, Debug)]
pub struct CellReading {
    pub classification: CellClassification,
    pub appearance: TileAppearance,
    /// Changes when any pixel of the cell does.
    pub fingerprint: u64,
}

impl CellReading {
    pub fn tile(&self) -> Option<Tile> {
        match self.classification {
            CellClassification::Known(tile) | CellClassification::Read { tile, .. } => Some(tile),
            CellClassification::Unknown => None,
        }
    }

    pub fn confidence(&self) -> f32 {
        match self.classification {
            CellClassification::Known(_) => 1.0,
            CellClassification::Read { confidence, .. } => confidence,
            CellClassification::Unknown => 0.0,
        }
    }
}

/// What one frame shows in each cell.
#[derive(Clone, Debug)]
pub struct BoardReading(PerCell<CellReading>);

impl BoardReading {
    pub(super) fn new(sights: PerCell<CellReading>) -> Self {
        Self(sights)
    }

    pub fn size(&self) -> BoardSize {
        self.0.size()
    }

    /// In reading order.
    pub fn cell_readings(&self) -> impl Iterator<Item = &CellReading> {
        self.0.values()
    }

    /// The board, if every cell is identified.
    pub fn board(&self) -> Option<Board> {
        self.unknown_cells()
            .next()
            .is_none()
            .then(|| self.partial_board())
    }

    /// With unknown cells left empty.
    pub fn partial_board(&self) -> Board {
        Board::from_fn(self.size(), |cell| self[cell].tile().unwrap_or_default())
    }

    pub fn unknown_cells(&self) -> impl Iterator<Item = Cell> {
        self.size()
            .cells()
            .filter(|&cell| self[cell].tile().is_none())
    }

    /// That of the least certain cell.
    pub fn confidence(&self) -> f32 {
        self.cell_readings()
            .map(CellReading::confidence)
            .fold(1.0, f32::min)
    }

    pub fn fingerprints(&self) -> PerCell<u64> {
        self.size().map_cells(|cell| self[cell].fingerprint)
    }

    /// Like a new game whose tiles are pictures: all is empty but one or two unknown cells.
    pub fn is_new_game_with_picture_tiles(&self) -> bool {
        (1..=2).contains(&self.unknown_cells().count())
            && self.partial_board().tiles().count() + self.unknown_cells().count() <= 2
    }

    /// A cell with nothing written on it is empty only if it has the empty cells' colour.
    /// Otherwise it is a pop-up, a tile on its way, or a tile with no numeral.
    pub(super) fn mark_outlier_blanks_unknown(&mut self) {
        let mut blanks: Vec<Cell> = self
            .size()
            .cells()
            .filter(|&at| self.0[at].tile() == Some(Tile::EMPTY))
            .collect();
        let are_alike = |a: Cell, b: Cell| {
            contrast(
                self.0[a].appearance.centre_colour(),
                self.0[b].appearance.centre_colour(),
            ) <= EMPTY_COLOUR_TOLERANCE
        };
        // The reference is one that the palette knows, else the one that most others are like.
        let support = |&a: &Cell| {
            (
                matches!(self.0[a].classification, CellClassification::Known(_)),
                blanks.iter().filter(|&&b| are_alike(a, b)).count(),
            )
        };
        let mut reached: Vec<Cell> = blanks
            .iter()
            .copied()
            .max_by_key(support)
            .into_iter()
            .collect();
        while let Some(from) = reached.pop() {
            reached.extend(blanks.extract_if(.., |&mut to| are_alike(from, to)));
        }
        for odd in blanks {
            self.0[odd].classification = CellClassification::Unknown;
        }
    }
}

impl Index<Cell> for BoardReading {
    type Output = CellReading;

    fn index(&self, cell: Cell) -> &CellReading {
        &self.0[cell]
    }
}
