//! Identifies the sixteen cells of a known grid: by colour where that tells, else by numeral.

use std::{
    hash::{BuildHasher, Hasher},
    ops::Index,
};

use foldhash::{HashMap, quality::FixedState};

use super::{
    Frame, Glimpse, Grid, Look, Palette, Rect, contrast,
    numeral::{self, Writing},
};
use crate::game::{Board, Cell, Tile};

/// Neighbouring empty cells on a gradient page differ by up to this much.
const EMPTY_SPREAD: u8 = 16;
const MEMORY_LIMIT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Identity {
    /// It looks just as this tile did on a settled frame.
    Known(Tile),
    /// Told by its numeral, by having none, or by likeness to a known picture.
    Read {
        tile: Tile,
        confidence: f32,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Sight {
    pub identity: Identity,
    pub look: Look,
    /// Changes when any pixel of the cell does.
    pub fingerprint: u64,
}

impl Sight {
    pub fn tile(&self) -> Option<Tile> {
        match self.identity {
            Identity::Known(tile) | Identity::Read { tile, .. } => Some(tile),
            Identity::Unknown => None,
        }
    }

    pub fn confidence(&self) -> f32 {
        match self.identity {
            Identity::Known(_) => 1.0,
            Identity::Read { confidence, .. } => confidence,
            Identity::Unknown => 0.0,
        }
    }
}

/// What one frame shows in each cell.
#[derive(Clone, Debug)]
pub struct View(Box<[Sight; 16]>);

impl View {
    /// The board, if every cell is identified.
    pub fn board(&self) -> Option<Board> {
        self.unknown_cells().next().is_none().then(|| self.partial_board())
    }

    /// With unknown cells left empty.
    pub fn partial_board(&self) -> Board {
        Board::from_fn(|cell| self[cell].tile().unwrap_or_default())
    }

    pub fn unknown_cells(&self) -> impl Iterator<Item = Cell> {
        Cell::all().filter(|&cell| self[cell].tile().is_none())
    }

    /// That of the least certain cell.
    pub fn confidence(&self) -> f32 {
        self.0.iter().map(Sight::confidence).fold(1.0, f32::min)
    }

    pub fn fingerprints(&self) -> [u64; 16] {
        Cell::map(|cell| self[cell].fingerprint)
    }

    /// Whether `palette` could be this game's: most cells whose tile it has are in its colour.
    pub fn fits_palette(&self, palette: &Palette) -> bool {
        let compared = self.0.iter().filter_map(|sight| {
            let tile = sight.tile().filter(|&tile| palette.knows(tile))?;
            Some(if palette.has_colour(tile, &sight.look) { 1 } else { -1 })
        });
        // A palette that has the 2 and the 4 would know the pictures of a new game.
        let lacks_spawns = self.is_opening_in_pictures() && palette.knows(Tile::TWO) && palette.knows(Tile::FOUR);
        compared.sum::<i32>() >= 0 && !lacks_spawns
    }

    /// Like a new game whose tiles are pictures: all is empty but one or two unknown cells.
    pub fn is_opening_in_pictures(&self) -> bool {
        (1..=2).contains(&self.unknown_cells().count())
            && self.partial_board().tiles().count() + self.unknown_cells().count() <= 2
    }

    /// A cell with nothing written on it is empty only if it has the empty cells' colour.
    /// Otherwise it is a pop-up, a tile on its way, or a tile with no numeral.
    fn doubt_odd_blanks(&mut self) {
        let mut blanks: Vec<usize> = (0..16).filter(|&at| self.0[at].tile() == Some(Tile::EMPTY)).collect();
        let are_alike = |a: usize, b: usize| contrast(self.0[a].look.centre(), self.0[b].look.centre()) <= EMPTY_SPREAD;
        // The reference is one that the palette knows, else the one that most others are like.
        let support = |&a: &usize| {
            (matches!(self.0[a].identity, Identity::Known(_)), blanks.iter().filter(|&&b| are_alike(a, b)).count())
        };
        let mut reached: Vec<usize> = blanks.iter().copied().max_by_key(support).into_iter().collect();
        while let Some(from) = reached.pop() {
            reached.extend(blanks.extract_if(.., |&mut to| are_alike(from, to)));
        }
        for odd in blanks {
            self.0[odd].identity = Identity::Unknown;
        }
    }
}

impl Index<Cell> for View {
    type Output = Sight;

    fn index(&self, cell: Cell) -> &Sight {
        &self.0[cell.index()]
    }
}

/// Remembers what it made of each cell's exact pixels, since most come again and again.
#[derive(Default)]
pub struct Eyes {
    memory: HashMap<u64, (Look, Option<Writing>)>,
}

impl Eyes {
    /// The cells of `grid` lie inside `frame`.
    pub fn view(&mut self, frame: &Frame, grid: &Grid, palette: &Palette) -> View {
        let mut view = View(Box::new(Cell::map(|cell| self.sight(frame, grid.cell(cell), palette))));
        view.doubt_odd_blanks();
        view
    }

    /// Like [`Self::view`], but for a frame in mid-animation. It reads no numerals, and so is quick.
    pub fn glimpse(&mut self, frame: &Frame, grid: &Grid, palette: &Palette, spawns: &[Tile]) -> [Glimpse; 16] {
        Cell::map(|cell| {
            let (_, (look, _)) = self.recall(frame, grid.cell(cell));
            Glimpse::of(frame, grid.cell(cell), look, palette, spawns)
        })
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

    fn sight(&mut self, frame: &Frame, cell: Rect, palette: &Palette) -> Sight {
        let (fingerprint, (look, writing)) = self.recall(frame, cell);
        let identity = match palette.matching(look) {
            Some(tile) if palette.is_colour_telling(look) => Identity::Known(tile),
            matching => match (*writing.get_or_insert_with(|| numeral::read(frame, cell)), matching) {
                (Writing::Numeral { tile, confidence }, _) if matching != Some(tile) => {
                    Identity::Read { tile, confidence }
                }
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
