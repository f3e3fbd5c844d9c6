//! What the bot holds the game to be, and how the rules explain a frame. No I/O.

use super::moves::{Move, MoveSequences, Slide, SpawnOrder};
use crate::{
    game::{Board, BoardSize, Cell, Direction, SpawnOdds, Tile},
    vision::{BoardReading, CellClassification, Palette},
};

/// No variant spawns a larger tile unannounced.
const MAX_UNEXPECTED_SPAWN: Tile = Tile::from_rank(6);

/// Unseen moves are worked out up to this many. Each one multiplies the search by up to eight times the cells.
pub fn max_unseen_moves(size: BoardSize) -> usize {
    if size.cell_count() <= 25 { 3 } else { 2 }
}

/// One account of the game, and how well it has fitted the frames.
#[derive(Clone, Debug)]
pub struct BoardBelief {
    pub board: Board,
    pub score: u64,
    pub palette: Palette,
    /// How likely the spawns so far are, if this belief is right.
    pub log_likelihood: f64,
}

/// How a step was established. The less direct, the longer the picture must stand still.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchBasis {
    /// Every cell looks as it did on some settled frame.
    Recognised,
    /// A numeral had to be read, or the new tile may be an old one that has yet to slide away.
    Read,
    /// A cell is illegible, and the rules say what it must be.
    Inferred,
}

impl MatchBasis {
    /// How well a frame establishes the new tile of `last`. A page may draw a move's merges and
    /// its new tile while the old tiles have yet to slide, so the "new" tile may be an old one.
    pub(super) fn of_spawn(last: &Move) -> Self {
        if last.slide.may_pass_over(last.spawn_cell, last.spawn) {
            Self::Read
        } else {
            Self::Recognised
        }
    }
}

/// A way from the believed board to the one on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct BoardTransition {
    pub board: Board,
    pub score_gain: u32,
    pub moves: Vec<(Direction, Tile)>,
    pub basis: MatchBasis,
}

impl BoardTransition {
    /// The transition made by the `earlier` moves and then `last`.
    pub(super) fn new(earlier: &[Move], last: &Move, basis: MatchBasis) -> Self {
        let moves = earlier.iter().chain([last]);
        Self {
            board: last.result(),
            score_gain: moves.clone().map(|played| played.slide.score_gain).sum(),
            moves: moves
                .map(|played| (played.slide.direction, played.spawn))
                .collect(),
            basis,
        }
    }
}

impl BoardBelief {
    pub fn new(board: Board, view: &BoardReading, palette: Palette) -> Self {
        let mut belief = Self {
            board,
            score: 0,
            palette,
            log_likelihood: 0.0,
        };
        belief.learn_palette(view, |_| true);
        belief
    }

    /// Adds the cells of a confirmed frame to the palette.
    pub fn learn_palette(&mut self, view: &BoardReading, is_settled: impl Fn(Cell) -> bool) {
        for cell in self.board.cells().filter(|&cell| is_settled(cell)) {
            // An illegible cell of a known tile has something on it, such as the pointer.
            if view[cell].tile().is_some() || !self.palette.knows(self.board[cell]) {
                self.palette.learn(self.board[cell], &view[cell].appearance);
            }
        }
    }

    /// Whether the cell could be showing `tile`.
    fn cell_may_show(&self, view: &BoardReading, cell: Cell, tile: Tile) -> bool {
        match view[cell].tile() {
            Some(seen) => seen == tile,
            None => {
                !tile.is_empty()
                    && (!self.palette.knows(tile)
                        || self.palette.has_colour(tile, &view[cell].appearance))
            }
        }
    }

    /// Whether the frame could be showing `board`.
    pub fn is_consistent_with(&self, view: &BoardReading, board: Board) -> bool {
        // Tiles never seen before must at least look alike just where they are equal.
        let novel = || {
            view.unknown_cells()
                .filter(|&cell| !self.palette.knows(board[cell]))
        };
        board.cells().all(|cell| self.cell_may_show(view, cell, board[cell]))
            && novel().all(|a| novel().all(|b| board[a] != board[b] || view[a].appearance.resembles(&view[b].appearance)))
            // Colour alone vouches for a few cells, but not for a board under an overlay's words.
            && view.unknown_cells().count() - novel().count() <= 2
    }

    /// `slide` with the new tile that the frame shows, or `None` if the frame is not the result of
    /// `slide` with exactly one new tile.
    fn match_spawn(&self, reading: &BoardReading, slide: &Slide, odds: &SpawnOdds) -> Option<Move> {
        let cell = slide
            .after
            .empty_cells()
            .find(|&cell| reading[cell].tile() != Some(Tile::EMPTY))?;
        let tile = match reading[cell].tile() {
            Some(tile) if tile <= MAX_UNEXPECTED_SPAWN || odds.chance(tile) > 0.0 => tile,
            Some(_) => return None,
            None => self.only_unknown_spawn(odds)?,
        };
        Some(slide.with_spawn(cell, tile))
            .filter(|last| self.is_consistent_with(reading, last.result()))
    }

    /// The tile that can spawn but is not in the palette, if there is exactly one. A new tile with
    /// a picture never seen before must be that one.
    fn only_unknown_spawn(&self, odds: &SpawnOdds) -> Option<Tile> {
        let mut unknown = odds
            .iter()
            .map(|(tile, _)| tile)
            .filter(|&tile| !self.palette.knows(tile));
        unknown.next().filter(|_| unknown.next().is_none())
    }

    /// The frame as the result of one move for each entry of `plan`, which lists the directions
    /// that the move may have had; the first that fits wins.
    pub fn match_plan(
        &self,
        view: &BoardReading,
        plan: &[&[Direction]],
        odds: &SpawnOdds,
    ) -> Option<BoardTransition> {
        MoveSequences {
            start: self.board,
            plan,
            odds,
            order: SpawnOrder::ByTile,
        }
        .find_map(|earlier, slide| {
            let last = self.match_spawn(view, slide, odds)?;
            let basis = match_basis(view, last.result()).max(MatchBasis::of_spawn(&last));
            Some(BoardTransition::new(earlier, &last, basis))
        })
    }

    /// The frame as the result of the fewest moves in any direction, `first` preferred.
    pub fn infer_moves(
        &self,
        view: &BoardReading,
        first: &[Direction],
        odds: &SpawnOdds,
    ) -> Option<BoardTransition> {
        let mut directions = Direction::ALL;
        directions.sort_by_key(|direction| {
            first
                .iter()
                .position(|other| other == direction)
                .unwrap_or(usize::MAX)
        });
        // With several moves free, illegible cells could be explained as nearly anything.
        let is_legible = view
            .unknown_cells()
            .all(|cell| self.palette.knows(self.board[cell]));
        let plan = vec![
            directions.as_slice();
            if is_legible {
                max_unseen_moves(self.board.size())
            } else {
                1
            }
        ];
        (1..=plan.len()).find_map(|moves| self.match_plan(view, &plan[..moves], odds))
    }

    pub fn advance(&mut self, step: &BoardTransition, odds: &SpawnOdds) {
        self.board = step.board;
        self.score += u64::from(step.score_gain);
        // A floor, since the odds are only assumed.
        self.log_likelihood += step
            .moves
            .iter()
            .map(|&(_, tile)| odds.chance(tile).max(0.01).ln())
            .sum::<f64>();
    }
}

fn match_basis(view: &BoardReading, board: Board) -> MatchBasis {
    let of_cell = |cell: Cell| match view[cell].classification {
        CellClassification::Known(_) => MatchBasis::Recognised,
        CellClassification::Read { .. } if board[cell].is_empty() => MatchBasis::Recognised,
        CellClassification::Read { .. } => MatchBasis::Read,
        CellClassification::Unknown => MatchBasis::Inferred,
    };
    board
        .cells()
        .map(of_cell)
        .fold(MatchBasis::Recognised, MatchBasis::max)
}
