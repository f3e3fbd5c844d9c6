//! Identifies the cells of a known grid: by colour where that is enough, otherwise by numeral.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, quality::FixedState};

use super::{
    CellGrid, CellObservation, Frame, Palette, Rect, TileAppearance, animation,
    appearance::numeral_colour,
    backdrop,
    board_reading::{BoardReading, CellClassification, CellReading},
    contrast,
    geometry::TextBoardStyle,
    numeral::{self, NumeralReading},
};
use crate::game::{PerCell, Tile};

/// The cache is emptied when it grows beyond this, since animations keep producing new pictures.
const MAX_CACHE_ENTRIES: usize = 4096;

/// What has been worked out from one cell's exact pixels.
struct CachedCell {
    fingerprint: u64,
    appearance: TileAppearance,
    /// `None` until the numeral is first needed, since it is slow to read.
    numeral: Option<NumeralReading>,
}

/// Reads the cells of frames. It caches its work by each cell's exact pixels, most of which recur.
#[derive(Default)]
pub struct CellClassifier {
    /// By fingerprint.
    cache: HashMap<u64, CachedCell>,
}

impl CellClassifier {
    /// Identifies each cell of a still frame. The cells of `grid` must lie inside `frame`.
    pub fn read_board(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        palette: &Palette,
    ) -> BoardReading {
        let mut reading =
            BoardReading::new(grid.size().map_cells(|cell| {
                self.read_cell(frame, grid.cell(cell), grid.text_style(), palette)
            }));
        if grid.text_style().is_none() {
            reading.mark_outlier_blanks_unknown();
            reading.mark_ghosts_unknown(|cell, fill| {
                contrast(numeral_colour(frame, grid.cell(cell), fill), fill)
            });
            for cell in backdrop::find_empty_cells(frame, grid, &reading) {
                reading.mark_empty(cell);
            }
        }
        reading
    }

    /// Like [`Self::read_board`], but for a frame in mid-animation. It reads no numerals, and so is
    /// quick. `spawns` are all the tiles that can be new.
    pub fn observe_animation(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        palette: &Palette,
        spawns: &[Tile],
    ) -> PerCell<CellObservation> {
        grid.size().map_cells(|cell| {
            let appearance = &self.cache_entry(frame, grid.cell(cell)).appearance;
            animation::observe_cell(frame, grid.cell(cell), appearance, palette, spawns)
        })
    }

    /// `observations` of this frame, with each tinted or unclear cell whose numeral is legible
    /// turned into [`CellObservation::Landing`].
    pub fn resolve_by_numerals(
        &mut self,
        frame: &Frame,
        grid: &CellGrid,
        observations: &PerCell<CellObservation>,
    ) -> PerCell<CellObservation> {
        grid.size().map_cells(|cell| match observations[cell] {
            // A text board needs another reader, so a reading made here would spoil the cache.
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
    pub fn observe_human_move(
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

    /// The tile that the cell's numeral names, or `None` if the cell is blank or illegible.
    fn read_numeral(&mut self, frame: &Frame, cell: Rect) -> Option<Tile> {
        let cached = self.cache_entry(frame, cell);
        match *cached
            .numeral
            .get_or_insert_with(|| numeral::read(frame, cell))
        {
            NumeralReading::Numeral { tile, .. } => Some(tile),
            NumeralReading::Blank | NumeralReading::Illegible => None,
        }
    }

    /// The entry for the cell's pixels, which is added if they are new.
    fn cache_entry(&mut self, frame: &Frame, cell: Rect) -> &mut CachedCell {
        if self.cache.len() > MAX_CACHE_ENTRIES {
            self.cache.clear();
        }
        let mut hasher = FixedState::default().build_hasher();
        for y in cell.y.range() {
            hasher.write(cell.row_bytes(frame, y));
        }
        self.cache
            .entry(hasher.finish())
            .or_insert_with_key(|&fingerprint| CachedCell {
                fingerprint,
                appearance: TileAppearance::from_cell(frame, cell),
                numeral: None,
            })
    }

    /// Identifies one cell. `text_style` is `None` unless the board is drawn as text.
    fn read_cell(
        &mut self,
        frame: &Frame,
        cell: Rect,
        text_style: Option<TextBoardStyle>,
        palette: &Palette,
    ) -> CellReading {
        let is_text = text_style.is_some();
        let read = || match text_style {
            Some(style) => numeral::read_text_cell(frame, cell, style),
            None => numeral::read(frame, cell),
        };
        let cached = self.cache_entry(frame, cell);
        let appearance = &cached.appearance;
        let classification = match palette.matching(appearance) {
            Some(tile) if !is_text && palette.is_colour_unique(appearance) => {
                CellClassification::Known(tile)
            }
            matching => match (*cached.numeral.get_or_insert_with(read), matching) {
                (NumeralReading::Numeral { tile, confidence }, _) if matching != Some(tile) => {
                    CellClassification::Read { tile, confidence }
                }
                // On a text board the numeral is too small a part of the cell for a match of
                // appearance alone to be trusted.
                (NumeralReading::Illegible, _) if is_text => CellClassification::Unknown,
                (NumeralReading::Blank, Some(tile)) if is_text && !tile.is_empty() => {
                    CellClassification::Unknown
                }
                (_, Some(tile)) => CellClassification::Known(tile),
                (NumeralReading::Blank, None) => CellClassification::Read {
                    tile: Tile::EMPTY,
                    confidence: 1.0,
                },
                (_, None) => match palette.resembling(appearance) {
                    Some(tile) if !tile.is_empty() => CellClassification::Read {
                        tile,
                        confidence: numeral::MIN_CONFIDENCE,
                    },
                    _ => CellClassification::Unknown,
                },
            },
        };
        CellReading {
            classification,
            appearance: appearance.clone(),
            fingerprint: cached.fingerprint,
        }
    }
}
