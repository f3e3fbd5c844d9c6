//! One game, followed from frame to frame.

use std::collections::VecDeque;

use super::{
    belief::{Belief, Proof, Step},
    kinship::{follows_power_up, is_merged_from_behind},
};
use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile},
    vision::{BoardReading, CellClassifier, CellGrid, Frame, Palette, veil},
};

/// A belief is dropped once another is this much likelier, as a natural logarithm: about 10^8.
const DECISIVE: f64 = 18.0;
const HISTORY: usize = 64;

/// The accounts of a game that are still possible, and its latest boards.
pub struct Tracker {
    /// The likeliest first. There are several only at the start of a game with picture tiles,
    /// until play shows which picture is the 2 and which the 4.
    beliefs: Vec<Belief>,
    /// Earlier boards with their scores, to recognise an undo.
    history: VecDeque<(Board, u64)>,
    pub moves: u64,
    pub resyncs: u32,
}

/// One frame as each belief's palette sees it.
#[derive(Clone)]
pub struct Views(Vec<BoardReading>);

impl Views {
    pub fn likeliest(&self) -> &BoardReading {
        &self.0[0]
    }
}

/// For each belief, its way to the frame, if it has one. At least one has.
#[derive(PartialEq)]
pub struct Steps(Vec<Option<Step>>);

impl Steps {
    pub fn likeliest(&self) -> &Step {
        self.0.iter().flatten().next().expect("some belief has a step")
    }
}

/// What a board that no few moves explain turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    Undo,
    /// One move, in a game that merges the back two of three equal tiles.
    MergedFromBehind,
    /// Two tiles were swapped, or a number was deleted.
    PowerUp,
    /// More tiles than before, as after many unseen moves.
    Ahead,
    AgainstTheRules,
}

impl Jump {
    /// Whether some games do or offer this, so that it breaks no rule.
    pub fn is_lawful(self) -> bool {
        matches!(self, Self::Undo | Self::MergedFromBehind | Self::PowerUp)
    }
}

impl Tracker {
    /// Joins the game that a settled `view` shows, if it can be joined.
    pub fn join(view: &BoardReading, palette: &Palette, odds: &SpawnOdds) -> Option<Self> {
        let mut beliefs = match view.board() {
            Some(board) if !board.is_empty() => vec![Belief::new(board, view, palette.clone())],
            None if view.is_new_game_with_picture_tiles() => openings(view, palette, odds),
            _ => Vec::new(),
        };
        beliefs.sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
        (!beliefs.is_empty()).then(|| Self { beliefs, history: VecDeque::new(), moves: 0, resyncs: 0 })
    }

    /// Joins another game with the same tiles, which stands at `board`.
    pub fn for_other_game(&self, board: Board) -> Self {
        let belief = Belief { board, score: 0, palette: self.palette().clone(), log_likelihood: 0.0 };
        Self { beliefs: vec![belief], history: VecDeque::new(), moves: 0, resyncs: 0 }
    }

    fn belief(&self) -> &Belief {
        &self.beliefs[0]
    }

    pub fn board(&self) -> Board {
        self.belief().board
    }

    /// The points gained since the game was joined.
    pub fn score(&self) -> u64 {
        self.belief().score
    }

    pub fn palette(&self) -> &Palette {
        &self.belief().palette
    }

    /// The board, if there is only one belief about it.
    pub fn certain_board(&self) -> Option<Board> {
        (self.beliefs.len() == 1).then(|| self.board())
    }

    pub fn view(&self, eyes: &mut CellClassifier, frame: &Frame, grid: &CellGrid) -> Views {
        Views(self.beliefs.iter().map(|belief| eyes.read_board(frame, grid, &belief.palette)).collect())
    }

    pub fn shows(&self, views: &Views, board: Board) -> bool {
        self.belief().shows(views.likeliest(), board)
    }

    fn steps(&self, views: &Views, step: impl Fn(&Belief, &BoardReading) -> Option<Step>) -> Option<Steps> {
        let steps: Vec<_> = self.beliefs.iter().zip(&views.0).map(|(belief, view)| step(belief, view)).collect();
        steps.iter().any(Option::is_some).then_some(Steps(steps))
    }

    /// See [`Belief::follow`].
    pub fn follow(&self, views: &Views, plan: &[&[Direction]], odds: &SpawnOdds) -> Option<Steps> {
        self.steps(views, |belief, view| belief.follow(view, plan, odds))
    }

    /// See [`Belief::explain`].
    pub fn explain(&self, views: &Views, first: &[Direction], odds: &SpawnOdds) -> Option<Steps> {
        self.steps(views, |belief, view| belief.explain(view, first, odds))
    }

    /// Takes the steps, drops the beliefs that have none, and learns from the settled cells.
    pub fn advance(&mut self, steps: &Steps, views: &Views, is_settled: &PerCell<bool>, odds: &SpawnOdds) {
        self.remember();
        self.moves += steps.likeliest().moves.len() as u64;
        let advance = |((mut belief, step), view): ((Belief, &Option<Step>), &BoardReading)| {
            belief.advance(step.as_ref()?, odds);
            belief.learn(view, |cell| is_settled[cell]);
            Some(belief)
        };
        self.beliefs =
            std::mem::take(&mut self.beliefs).into_iter().zip(&steps.0).zip(&views.0).filter_map(advance).collect();
        self.beliefs.sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
        let best = self.belief().log_likelihood;
        self.beliefs.retain(|belief| best - belief.log_likelihood < DECISIVE);
    }

    /// The way for `key` to have been played that best suits a frame under the game's end screen, and whether that
    /// frame leaves no doubt of the new tile. With `is_loss`, only those count that leave no move.
    pub fn hidden_step(
        &self,
        views: Option<&Views>,
        key: Direction,
        is_loss: bool,
        odds: &SpawnOdds,
    ) -> Option<(Step, bool)> {
        let slide = self.board().slide(key)?;
        // A browser's own dialog can come before the move is drawn at all.
        let view = views.filter(|views| !self.shows(views, self.board())).map(Views::likeliest);
        let likeness = |cell: Cell, tile: Tile| {
            let Some(sight) = view.map(|view| &view[cell]) else { return 0.0 };
            match sight.tile().filter(|seen| !seen.is_empty()) {
                Some(seen) => f32::from(seen == tile),
                None => veil::pattern_correlation(&sight.appearance, tile, self.palette()),
            }
        };
        let spawns = slide.after.empty_cells().flat_map(|cell| odds.iter().map(move |(tile, _)| (cell, tile)));
        let merit = |&(cell, tile): &(Cell, Tile)| {
            let seen = likeness(cell, tile);
            if seen >= veil::MIN_PATTERN_CORRELATION { 1.0 + f64::from(seen) } else { odds.chance(tile) }
        };
        let mut spawns: Vec<(Cell, Tile)> = spawns.collect();
        spawns.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let seen_spawn = spawns.first().copied().filter(|spawn| merit(spawn) > 1.0);
        spawns.retain(|&(cell, tile)| !is_loss || slide.after.with(cell, tile).is_game_over());
        let (cell, tile) = spawns.first().copied().filter(|&spawn| seen_spawn.is_none_or(|seen| seen == spawn))?;
        let board = slide.after.with(cell, tile);
        let step = Step { board, gain: slide.gain, moves: vec![(key, tile)], proof: Proof::Inferred };
        Some((step, seen_spawn.is_some() || spawns.len() == 1))
    }

    /// Puts right the new tile of the last step, which was only inferred.
    pub fn correct_last_step(&mut self, board: Board) {
        self.beliefs[0].board = board;
    }

    /// Takes a step that was seen in mid-animation or under an overlay, which teaches the palette nothing.
    pub fn hurry_on(&mut self, step: &Step, odds: &SpawnOdds) {
        self.remember();
        self.moves += step.moves.len() as u64;
        self.beliefs[0].advance(step, odds);
    }

    /// What a board of this game amounts to, when no few moves lead to it.
    pub fn classify(&self, board: Board) -> Jump {
        if self.history.iter().any(|&(earlier, _)| earlier == board) {
            Jump::Undo
        } else if is_merged_from_behind(self.board(), board) {
            Jump::MergedFromBehind
        } else if follows_power_up(self.board(), board) {
            Jump::PowerUp
        } else if board.tile_sum() > self.board().tile_sum() + 2 * Tile::FOUR.value() {
            Jump::Ahead
        } else {
            Jump::AgainstTheRules
        }
    }

    /// Takes a fully legible `board` as it is. The palette learns nothing: no rule confirms it.
    pub fn jump(&mut self, board: Board, odds: &SpawnOdds) {
        let Belief { board: before, score, .. } = *self.belief();
        let score = match self.classify(board) {
            Jump::Undo => {
                self.history.iter().rfind(|&&(earlier, _)| earlier == board).map_or(score, |&(_, score)| score)
            }
            Jump::MergedFromBehind | Jump::PowerUp | Jump::Ahead | Jump::AgainstTheRules => {
                // The moves are unknown, so both figures go by the mean spawn.
                let moves = (f64::from(board.tile_sum().saturating_sub(before.tile_sum())) / odds.mean_value()).round();
                let spawned: f64 = odds.iter().map(|(tile, chance)| chance * f64::from(tile.implied_score())).sum();
                self.moves += moves as u64;
                score
                    + board.implied_score().saturating_sub(before.implied_score() + (moves * spawned / 4.0) as u64 * 4)
            }
        };
        self.remember();
        self.beliefs.truncate(1);
        self.beliefs[0].board = board;
        self.beliefs[0].score = score;
        self.resyncs += 1;
    }

    fn remember(&mut self) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back((self.board(), self.belief().score));
    }
}

/// Every way to take the one or two unknown pictures of a new game for 2s and 4s.
fn openings(view: &BoardReading, palette: &Palette, odds: &SpawnOdds) -> Vec<Belief> {
    let cells: Vec<Cell> = view.unknown_cells().collect();
    let is_first_picture = |cell: Cell| view[cell].appearance.resembles(&view[cells[0]].appearance);
    let belief = |(first, other): (Tile, Tile)| {
        let tile = |cell: Cell| if is_first_picture(cell) { first } else { other };
        let board = cells.iter().fold(view.partial_board(), |board, &cell| board.with(cell, tile(cell)));
        let log_likelihood = cells.iter().map(|&cell| odds.chance(board[cell]).max(0.01).ln()).sum();
        cells
            .iter()
            .all(|&cell| !palette.knows(board[cell]))
            .then(|| Belief { log_likelihood, ..Belief::new(board, view, palette.clone()) })
    };
    [(Tile::TWO, Tile::FOUR), (Tile::FOUR, Tile::TWO)].into_iter().filter_map(belief).collect()
}
