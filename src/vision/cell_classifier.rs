//! Identifies the cells of a known grid: by colour where that tells, else by numeral.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, quality::FixedState};

use super::{
    CellGrid, CellObservation, Frame, Palette, Rect, TileAppearance, animation,
    board_reading::{BoardReading, CellClassification, CellReading},
    geometry::TextBoardStyle,
    numeral::{self, NumeralReading},
};
use crate::game::{PerCell, Tile};

const MAX_CACHE_ENTRIES: usize = 4096;

/// Remembers what it made of each cell's exact pixels, since most come again and again.
#[derive(Default)]
pub struct CellClassifier {
    cache: HashMap<u64, (TileAppearance, Option<NumeralReading>)>,
}

impl CellClassifier {
    /// The cells of `grid` lie inside `frame`.
    pub fn read_board(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        palette: &Palette,
    ) -> BoardReading {
        let mut view =
            BoardReading::new(grid.size().map_cells(|cell| {
                self.read_cell(frame, grid.cell(cell), grid.text_style(), palette)
            }));
        if grid.text_style().is_none() {
            view.mark_outlier_blanks_unknown();
        }
        view
    }

    /// Like [`Self::read_board`], but for a frame in mid-animation. It reads no numerals, and so is quick.
    pub fn observe_animation(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        palette: &Palette,
        spawns: &[Tile],
    ) -> PerCell<CellObservation> {
        grid.size().map_cells(|cell| {
            let (_, (look, _)) = self.cache_entry(frame, grid.cell(cell));
            animation::observe_cell(frame, grid.cell(cell), look, palette, spawns)
        })
    }

    /// `glimpses` of this frame, with the tiles that only their numerals tell.
    pub fn resolve_by_numerals(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        glimpses: &PerCell<CellObservation>,
    ) -> PerCell<CellObservation> {
        grid.size().map_cells(|cell| match glimpses[cell] {
            // Text is read in another way, and what is read here is remembered.
            unsure @ (CellObservation::Tinted(_) | CellObservation::Unclear)
                if grid.text_style().is_none() =>
            {
                self.read_numeral(frame, grid.cell(cell))
                    .map_or(unsure, CellObservation::Landing)
            }
            sure => sure,
        })
    }

    /// Like [`Self::observe_animation`], for a person's move. A quick player leaves no still frame
    /// to learn a full palette from, so this also reports growing tiles of unknown value, and
    /// takes a tile that `reading` (of the same frame) identifies as landed.
    pub fn observe_unknown_move(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        reading: &BoardReading,
        palette: &Palette,
        spawns: &[Tile],
    ) -> PerCell<CellObservation> {
        let observations = self.observe_animation(frame, grid, palette, spawns);
        grid.size()
            .map_cells(|cell| match (observations[cell], reading[cell].tile()) {
                (growing @ CellObservation::Growing(_), _) => growing,
                _ if animation::has_small_tile(frame, grid.cell(cell), palette) => {
                    CellObservation::Growing(None)
                }
                (_, Some(tile)) if !tile.is_empty() => CellObservation::Landed(tile),
                (observation, _) => observation,
            })
    }

    fn read_numeral(&mut self, frame: &Frame, cell: Rect) -> Option<Tile> {
        let (_, (_, writing)) = self.cache_entry(frame, cell);
        match *writing.get_or_insert_with(|| numeral::read(frame, cell)) {
            NumeralReading::Numeral { tile, .. } => Some(tile),
            NumeralReading::Blank | NumeralReading::Illegible => None,
        }
    }

    /// The cell's fingerprint, and what is known of those pixels.
    fn cache_entry(
        &mut self,
        frame: &Frame,
        cell: Rect,
    ) -> (u64, &mut (TileAppearance, Option<NumeralReading>)) {
        if self.cache.len() > MAX_CACHE_ENTRIES {
            self.cache.clear();
        }
        let mut hasher = FixedState::default().build_hasher();
        cell.y
            .range()
            .for_each(|y| hasher.write(cell.row_bytes(frame, y)));
        let fingerprint = hasher.finish();
        (
            fingerprint,
            self.cache
                .entry(fingerprint)
                .or_insert_with(|| (TileAppearance::from_cell(frame, cell), None)),
        )
    }

    fn read_cell(
        &mut self,
        frame: &Frame,
        cell: Rect,
        text: Option<TextBoardStyle>,
        palette: &Palette,
    ) -> CellReading {
        let read = || {
            text.map_or_else(
                || numeral::read(frame, cell),
                |style| numeral::read_text_cell(frame, cell, style),
            )
        };
        let (fingerprint, (look, writing)) = self.cache_entry(frame, cell);
        let identity = match palette.matching(look) {
            Some(tile) if text.is_none() && palette.is_colour_unique(look) => {
                CellClassification::Known(tile)
            }
            matching => match (*writing.get_or_insert_with(read), matching) {
                (NumeralReading::Numeral { tile, confidence }, _) if matching != Some(tile) => {
                    CellClassification::Read { tile, confidence }
                }
                // A small numeral is too little of a cell for its looks to tell.
                (NumeralReading::Illegible, _) if text.is_some() => CellClassification::Unknown,
                (NumeralReading::Blank, Some(tile)) if text.is_some() && !tile.is_empty() => {
                    CellClassification::Unknown
                }
                (_, Some(tile)) => CellClassification::Known(tile),
                (NumeralReading::Blank, None) => CellClassification::Read {
                    tile: Tile::EMPTY,
                    confidence: 1.0,
                },
                (_, None) => match palette.resembling(look).filter(|tile| !tile.is_empty()) {
                    Some(tile) => CellClassification::Read {
                        tile,
                        confidence: numeral::MIN_CONFIDENCE,
                    },
                    None => CellClassification::Unknown,
                },
            },
        };
        CellReading {
            classification: identity,
            appearance: look.clone(),
            fingerprint,
        }
    }
}
