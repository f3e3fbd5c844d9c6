//! What one frame shows in each cell of a known grid.

use std::ops::Index;

use super::{Colour, TileAppearance, contrast, numeral::MIN_CONFIDENCE};
use crate::game::{Board, BoardSize, Cell, PerCell, Tile};

/// Neighbouring empty cells on a gradient page differ by up to this much.
const EMPTY_COLOUR_TOLERANCE: u8 = 16;
/// No game writes so faintly on a tile that differs in nothing else from an empty cell.
const MAX_GHOST_CONTRAST: u8 = 20;

/// Which tile a cell holds, and how that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellClassification {
    /// It matches an appearance of this tile that the palette learned from a settled frame.
    Known(Tile),
    /// It was identified by its numeral, by having none, or by resembling a known picture.
    Read { tile: Tile, confidence: f32 },
    /// It could not be identified.
    Unknown,
}

/// One cell of a [`BoardReading`].
#[derive(Clone, Debug)]
pub struct CellReading {
    pub classification: CellClassification,
    pub appearance: TileAppearance,
    /// A hash of the cell, which changes when any of its pixels does.
    pub fingerprint: u64,
}

impl CellReading {
    /// `None` if the cell is not identified. An empty cell gives [`Tile::EMPTY`].
    pub fn tile(&self) -> Option<Tile> {
        match self.classification {
            CellClassification::Known(tile) | CellClassification::Read { tile, .. } => Some(tile),
            CellClassification::Unknown => None,
        }
    }

    /// From 0 for an unknown cell to 1 for one that the palette knows.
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
    pub(super) fn new(cells: PerCell<CellReading>) -> Self {
        Self(cells)
    }

    pub fn size(&self) -> BoardSize {
        self.0.size()
    }

    /// Every cell, in reading order.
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

    /// The board, with unknown cells left empty.
    pub fn partial_board(&self) -> Board {
        Board::from_fn(self.size(), |cell| self[cell].tile().unwrap_or_default())
    }

    pub fn unknown_cells(&self) -> impl Iterator<Item = Cell> {
        self.size()
            .cells()
            .filter(|&cell| self[cell].tile().is_none())
    }

    /// The confidence of the least certain cell.
    pub fn confidence(&self) -> f32 {
        self.cell_readings()
            .map(CellReading::confidence)
            .fold(1.0, f32::min)
    }

    /// The [fingerprint](CellReading::fingerprint) of each cell.
    pub fn fingerprints(&self) -> PerCell<u64> {
        self.size().map_cells(|cell| self[cell].fingerprint)
    }

    /// Whether this could be a new game whose tiles are pictures: one or two cells are unknown, and
    /// no more than two are occupied in all.
    pub fn is_new_game_with_picture_tiles(&self) -> bool {
        let unknown = self.unknown_cells().count();
        unknown > 0 && self.partial_board().tiles().count() + unknown <= Board::MAX_STARTING_TILES
    }

    /// Takes `cell` for an empty one, with the least confidence that counts.
    pub(super) fn mark_empty(&mut self, cell: Cell) {
        self.0[cell].classification = CellClassification::Read {
            tile: Tile::EMPTY,
            confidence: MIN_CONFIDENCE,
        };
    }

    /// Marks as unknown each very faint numeral on the fill of an empty cell. A GIF leaves such
    /// ghosts of its earlier frames. `ink_contrast` measures the numeral of a cell with a given
    /// fill.
    pub(super) fn mark_ghosts_unknown(&mut self, ink_contrast: impl Fn(Cell, Colour) -> u8) {
        let is_ghost = |&cell: &Cell| {
            let CellReading {
                classification,
                appearance,
                ..
            } = &self[cell];
            let is_numeral =
                matches!(classification, CellClassification::Read { tile, .. } if !tile.is_empty());
            let is_on_empty_fill = self.cell_readings().any(|other| {
                other.tile() == Some(Tile::EMPTY) && other.appearance.has_colour_of(appearance)
            });
            is_numeral
                && is_on_empty_fill
                && ink_contrast(cell, appearance.colour) <= MAX_GHOST_CONTRAST
        };
        let ghosts: Vec<Cell> = self.size().cells().filter(is_ghost).collect();
        for ghost in ghosts {
            self.0[ghost].classification = CellClassification::Unknown;
        }
    }

    /// Marks as unknown each blank cell that lacks the empty cells' colour. Such a cell shows a
    /// pop-up, a tile in motion, or a tile with no numeral.
    pub(super) fn mark_outlier_blanks_unknown(&mut self) {
        let mut blanks: Vec<Cell> = self
            .size()
            .cells()
            .filter(|&cell| self[cell].tile() == Some(Tile::EMPTY))
            .collect();
        let are_alike = |a: Cell, b: Cell| {
            contrast(
                self[a].appearance.centre_colour(),
                self[b].appearance.centre_colour(),
            ) <= EMPTY_COLOUR_TOLERANCE
        };
        // The reference is one that the palette knows, or else the one that most others are like.
        let reference = blanks.iter().copied().max_by_key(|&a| {
            (
                matches!(self[a].classification, CellClassification::Known(_)),
                blanks.iter().filter(|&&b| are_alike(a, b)).count(),
            )
        });
        // A flood fill through similar colours follows a gradient, and leaves only the outliers.
        let mut frontier = Vec::from_iter(reference);
        while let Some(from) = frontier.pop() {
            frontier.extend(blanks.extract_if(.., |&mut to| are_alike(from, to)));
        }
        for outlier in blanks {
            self.0[outlier].classification = CellClassification::Unknown;
        }
    }
}

impl Index<Cell> for BoardReading {
    type Output = CellReading;

    fn index(&self, cell: Cell) -> &CellReading {
        &self.0[cell]
    }
}
