//! Identifies the cells of a known grid: by colour where that tells, else by numeral.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, quality::FixedState};

use super::{
    Clue, Frame, Glimpse, Grid, Look, Palette, Rect,
    geometry::TextStyle,
    numeral::{self, Writing},
    view::{Identity, Sight, View},
};
use crate::game::{PerCell, Tile};

const MEMORY_LIMIT: usize = 4096;

/// Remembers what it made of each cell's exact pixels, since most come again and again.
#[derive(Default)]
pub struct Eyes {
    memory: HashMap<u64, (Look, Option<Writing>)>,
}

impl Eyes {
    /// The cells of `grid` lie inside `frame`.
    pub fn view(&mut self, frame: &Frame, grid: &Grid, palette: &Palette) -> View {
        let mut view =
            View::new(grid.size().map_cells(|cell| self.sight(frame, grid.cell(cell), grid.text(), palette)));
        if grid.text().is_none() {
            view.doubt_odd_blanks();
        }
        view
    }

    /// Like [`Self::view`], but for a frame in mid-animation. It reads no numerals, and so is quick.
    pub fn glimpse(&mut self, frame: &Frame, grid: &Grid, palette: &Palette, spawns: &[Tile]) -> PerCell<Glimpse> {
        grid.size().map_cells(|cell| {
            let (_, (look, _)) = self.recall(frame, grid.cell(cell));
            Glimpse::of(frame, grid.cell(cell), look, palette, spawns)
        })
    }

    /// `glimpses` of this frame, with the tiles that only their numerals tell.
    pub fn read_unsure(&mut self, frame: &Frame, grid: &Grid, glimpses: &PerCell<Glimpse>) -> PerCell<Glimpse> {
        grid.size().map_cells(|cell| match glimpses[cell] {
            // Text is read in another way, and what is read here is remembered.
            unsure @ (Glimpse::Tinted(_) | Glimpse::Unclear) if grid.text().is_none() => {
                self.numeral(frame, grid.cell(cell)).map_or(unsure, Glimpse::Landing)
            }
            sure => sure,
        })
    }

    /// What a frame in mid-animation tells of a move that nobody announced. `view` is of the same frame.
    pub fn clues(
        &mut self,
        frame: &Frame,
        grid: &Grid,
        view: &View,
        palette: &Palette,
        spawns: &[Tile],
    ) -> PerCell<Clue> {
        let glimpses = self.glimpse(frame, grid, palette, spawns);
        grid.size().map_cells(|cell| Clue::of(frame, grid.cell(cell), glimpses[cell], &view[cell], palette))
    }

    fn numeral(&mut self, frame: &Frame, cell: Rect) -> Option<Tile> {
        let (_, (_, writing)) = self.recall(frame, cell);
        match *writing.get_or_insert_with(|| numeral::read(frame, cell)) {
            Writing::Numeral { tile, .. } => Some(tile),
            Writing::Blank | Writing::Illegible => None,
        }
    }

    /// The cell's fingerprint, and what is known of those pixels.
    fn recall(&mut self, frame: &Frame, cell: Rect) -> (u64, &mut (Look, Option<Writing>)) {
        if self.memory.len() > MEMORY_LIMIT {
            self.memory.clear();
        }
        let mut hasher = FixedState::default().build_hasher();
        cell.y.range().for_each(|y| hasher.write(cell.row_of(frame, y)));
        let fingerprint = hasher.finish();
        (fingerprint, self.memory.entry(fingerprint).or_insert_with(|| (Look::of(frame, cell), None)))
    }

    fn sight(&mut self, frame: &Frame, cell: Rect, text: Option<TextStyle>, palette: &Palette) -> Sight {
        let read = || text.map_or_else(|| numeral::read(frame, cell), |style| numeral::read_text(frame, cell, style));
        let (fingerprint, (look, writing)) = self.recall(frame, cell);
        let identity = match palette.matching(look) {
            Some(tile) if text.is_none() && palette.is_colour_telling(look) => Identity::Known(tile),
            matching => match (*writing.get_or_insert_with(read), matching) {
                (Writing::Numeral { tile, confidence }, _) if matching != Some(tile) => {
                    Identity::Read { tile, confidence }
                }
                // A small numeral is too little of a cell for its looks to tell.
                (Writing::Illegible, _) if text.is_some() => Identity::Unknown,
                (Writing::Blank, Some(tile)) if text.is_some() && !tile.is_empty() => Identity::Unknown,
                (_, Some(tile)) => Identity::Known(tile),
                (Writing::Blank, None) => Identity::Read { tile: Tile::EMPTY, confidence: 1.0 },
                (_, None) => match palette.resembling(look).filter(|tile| !tile.is_empty()) {
                    Some(tile) => Identity::Read { tile, confidence: numeral::MIN_CONFIDENCE },
                    None => Identity::Unknown,
                },
            },
        };
        Sight { identity, look: look.clone(), fingerprint }
    }
}
