//! One interpretation of the game, and how the rules explain a still frame under it. No I/O.

use super::moves::{BoardSlide, MoveSequences, SlideWithSpawn, SpawnTieBreak};
use crate::{
    game::{Board, BoardSize, Cell, Direction, SpawnOdds, Tile},
    vision::{BoardReading, CellClassification, Palette},
};

/// The largest tile that is accepted as new although the odds do not list it. No variant spawns a
/// larger one unless the odds say so.
const MAX_UNEXPECTED_SPAWN: Tile = Tile::from_rank(6);
/// The floor of a spawn's chance in a likelihood. The odds are only assumed, so one unexpected
/// spawn must not rule a belief out.
const MIN_SPAWN_CHANCE: f64 = 0.01;
/// How many illegible cells may be matched by their colour alone. With a higher limit, a board
/// under an overlay's words would match too.
const MAX_COLOUR_ONLY_CELLS: usize = 2;
/// The most cells on which a search three moves deep is still quick enough.
const MAX_CELLS_FOR_DEEP_SEARCH: usize = 25;

/// How many unseen moves are searched for. Each multiplies the search by up to eight times the
/// number of cells.
pub fn max_unseen_moves(size: BoardSize) -> usize {
    if size.cell_count() <= MAX_CELLS_FOR_DEEP_SEARCH {
        3
    } else {
        2
    }
}

/// The natural logarithm of the chance that a new tile is `tile`.
pub fn spawn_log_likelihood(tile: Tile, odds: &SpawnOdds) -> f64 {
    odds.chance(tile).max(MIN_SPAWN_CHANCE).ln()
}

/// One interpretation of the game: a board, the tiles' appearances, and how likely the two are.
#[derive(Clone, Debug)]
pub struct BoardBelief {
    pub board: Board,
    pub score: u64,
    pub palette: Palette,
    /// The natural logarithm of the chance of the spawns so far, if this belief is right.
    pub log_likelihood: f64,
}

/// How a transition was established, the most direct first. The less direct it is, the longer the
/// picture must stay unchanged before the transition is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TransitionEvidence {
    /// Every cell looks as it did on some settled frame.
    Recognised,
    /// A numeral had to be read, or the new tile may be an old one that has yet to slide away.
    Read,
    /// A cell is illegible, and the rules say what it must be.
    Inferred,
}

impl TransitionEvidence {
    /// How well a frame establishes the new tile of `last`. A page may draw a move's merges and
    /// its new tile while the old tiles have yet to slide, so the "new" tile may be an old one.
    pub(super) fn of_spawn(last: &SlideWithSpawn) -> Self {
        if last.slide.may_pass_over(last.spawn_cell, last.spawn) {
            Self::Read
        } else {
            Self::Recognised
        }
    }
}

/// The moves that lead from the believed board to the one on screen, and their result.
#[derive(Clone, Debug, PartialEq)]
pub struct BoardTransition {
    pub board: Board,
    pub score_gain: u32,
    /// The direction and the new tile of each move, oldest first.
    pub moves: Vec<(Direction, Tile)>,
    pub basis: TransitionEvidence,
}

impl BoardTransition {
    /// The transition made by the `earlier` moves and then `last`.
    pub(super) fn new(
        earlier: &[SlideWithSpawn],
        last: &SlideWithSpawn,
        basis: TransitionEvidence,
    ) -> Self {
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
    /// A belief with a score of zero, which no spawn has yet made more or less likely.
    pub fn new(board: Board, palette: Palette) -> Self {
        Self {
            board,
            score: 0,
            palette,
            log_likelihood: 0.0,
        }
    }

    /// Like [`Self::new`], but also adds every cell of `reading`, which shows `board`, to the
    /// palette.
    pub fn from_reading(board: Board, reading: &BoardReading, palette: Palette) -> Self {
        let mut belief = Self::new(board, palette);
        belief.learn_palette(reading, |_| true);
        belief
    }

    /// Adds the settled cells of `reading`, which shows this belief's board, to the palette.
    pub fn learn_palette(&mut self, reading: &BoardReading, is_settled: impl Fn(Cell) -> bool) {
        for cell in self.board.cells().filter(|&cell| is_settled(cell)) {
            // An illegible cell of a known tile has something on it, such as the pointer.
            if reading[cell].tile().is_some() || !self.palette.knows(self.board[cell]) {
                self.palette
                    .learn(self.board[cell], &reading[cell].appearance);
            }
        }
    }

    /// Whether the cell could be showing `tile`.
    fn cell_may_show(&self, reading: &BoardReading, cell: Cell, tile: Tile) -> bool {
        match reading[cell].tile() {
            Some(seen) => seen == tile,
            None => {
                !tile.is_empty()
                    && (!self.palette.knows(tile)
                        || self.palette.has_colour(tile, &reading[cell].appearance))
            }
        }
    }

    /// Whether the frame could be showing `board`.
    pub fn is_consistent_with(&self, reading: &BoardReading, board: Board) -> bool {
        let is_novel = |cell: &Cell| !self.palette.knows(board[*cell]);
        let novel = || reading.unknown_cells().filter(is_novel);
        // Nothing is known of a tile that is not in the palette, but equal ones must look alike.
        let may_coexist = |a: Cell, b: Cell| {
            board[a] != board[b] || reading[a].appearance.resembles(&reading[b].appearance)
        };
        board
            .cells()
            .all(|cell| self.cell_may_show(reading, cell, board[cell]))
            && novel().all(|a| novel().all(|b| may_coexist(a, b)))
            && reading.unknown_cells().count() - novel().count() <= MAX_COLOUR_ONLY_CELLS
    }

    /// `slide` with the new tile that the frame shows, or `None` if the frame is not the result of
    /// `slide` with exactly one new tile.
    fn match_spawn(
        &self,
        reading: &BoardReading,
        slide: &BoardSlide,
        odds: &SpawnOdds,
    ) -> Option<SlideWithSpawn> {
        let cell = slide
            .after
            .empty_cells()
            .find(|&cell| reading[cell].tile() != Some(Tile::EMPTY))?;
        let tile = match reading[cell].tile() {
            Some(tile) if tile <= MAX_UNEXPECTED_SPAWN || odds.chance(tile) > 0.0 => tile,
            Some(_) => return None,
            None => self.only_unknown_spawn(odds)?,
        };
        self.is_consistent_with(reading, slide.after.with(cell, tile))
            .then(|| slide.with_spawn(cell, tile))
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

    /// Explains the frame by one move for each entry of `plan`, which lists the directions that the
    /// move may have had. Returns the first sequence that fits.
    pub fn match_plan(
        &self,
        reading: &BoardReading,
        plan: &[&[Direction]],
        odds: &SpawnOdds,
    ) -> Option<BoardTransition> {
        MoveSequences {
            start: self.board,
            plan,
            odds,
            order: SpawnTieBreak::ByTile,
        }
        .find_map(|earlier, slide| {
            let last = self.match_spawn(reading, slide, odds)?;
            let basis =
                match_basis(reading, last.result()).max(TransitionEvidence::of_spawn(&last));
            Some(BoardTransition::new(earlier, &last, basis))
        })
    }

    /// Explains the frame by the fewest moves in any directions, trying those in `preferred` first.
    pub fn infer_moves(
        &self,
        reading: &BoardReading,
        preferred: &[Direction],
        odds: &SpawnOdds,
    ) -> Option<BoardTransition> {
        let mut directions = Direction::ALL;
        directions.sort_by_key(|direction| {
            preferred
                .iter()
                .position(|other| other == direction)
                .unwrap_or(usize::MAX)
        });
        // Several free moves could explain an illegible cell as nearly anything.
        let is_legible = reading
            .unknown_cells()
            .all(|cell| self.palette.knows(self.board[cell]));
        let max_moves = if is_legible {
            max_unseen_moves(self.board.size())
        } else {
            1
        };
        (1..=max_moves)
            .find_map(|count| self.match_plan(reading, &vec![directions.as_slice(); count], odds))
    }

    /// Applies `transition` to the board, the score and the likelihood.
    pub fn advance(&mut self, transition: &BoardTransition, odds: &SpawnOdds) {
        self.board = transition.board;
        self.score += u64::from(transition.score_gain);
        self.log_likelihood += transition
            .moves
            .iter()
            .map(|&(_, tile)| spawn_log_likelihood(tile, odds))
            .sum::<f64>();
    }
}

/// The least direct way in which any cell of `reading` was matched to `board`.
fn match_basis(reading: &BoardReading, board: Board) -> TransitionEvidence {
    let of_cell = |cell: Cell| match reading[cell].classification {
        CellClassification::Known(_) => TransitionEvidence::Recognised,
        CellClassification::Read { .. } if board[cell].is_empty() => TransitionEvidence::Recognised,
        CellClassification::Read { .. } => TransitionEvidence::Read,
        CellClassification::Unknown => TransitionEvidence::Inferred,
    };
    board
        .cells()
        .map(of_cell)
        .fold(TransitionEvidence::Recognised, TransitionEvidence::max)
}
