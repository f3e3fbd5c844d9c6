//! One game, followed from frame to frame.

use std::collections::VecDeque;

use super::{
    belief::{BoardBelief, BoardTransition, MatchBasis},
    moves::{Move, Slide, SpawnOrder},
    reachability::{follows_power_up, is_merged_from_behind},
};
use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile},
    vision::{BoardReading, CellClassifier, CellGrid, Frame, Palette, overlay},
};

/// A belief is dropped once another is this much likelier, as a natural logarithm: about 10^8.
const PRUNE_LOG_LIKELIHOOD_GAP: f64 = 18.0;
const MAX_HISTORY: usize = 64;

/// The accounts of a game that are still possible, and its latest boards.
pub struct BoardTracker {
    /// The likeliest first. There are several only at the start of a game with picture tiles,
    /// until play shows which picture is the 2 and which the 4.
    beliefs: Vec<BoardBelief>,
    /// Earlier boards with their scores, to recognise an undo.
    history: VecDeque<(Board, u64)>,
    pub moves: u64,
    pub resyncs: u32,
}

/// One frame as each belief's palette sees it.
#[derive(Clone)]
pub struct BeliefReadings(Vec<BoardReading>);

impl BeliefReadings {
    pub fn likeliest(&self) -> &BoardReading {
        &self.0[0]
    }
}

/// For each belief, its way to the frame, if it has one. At least one has.
#[derive(PartialEq)]
pub struct BeliefTransitions(Vec<Option<BoardTransition>>);

impl BeliefTransitions {
    pub fn likeliest(&self) -> &BoardTransition {
        self.0
            .iter()
            .flatten()
            .next()
            .expect("some belief has a step")
    }
}

/// What a board that no few moves explain turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardJump {
    Undo,
    /// One move, in a game that merges the back two of three equal tiles.
    MergedFromBehind,
    /// Two tiles were swapped, or a number was deleted.
    PowerUp,
    /// More tiles than before, as after many unseen moves.
    Ahead,
    AgainstTheRules,
}

impl BoardJump {
    /// Whether some games do or offer this, so that it breaks no rule.
    pub fn is_legal(self) -> bool {
        matches!(self, Self::Undo | Self::MergedFromBehind | Self::PowerUp)
    }
}

impl BoardTracker {
    /// Joins the game that a settled `view` shows, if it can be joined.
    pub fn join(view: &BoardReading, palette: &Palette, odds: &SpawnOdds) -> Option<Self> {
        let mut beliefs = match view.board() {
            Some(board) if !board.is_empty() => {
                vec![BoardBelief::new(board, view, palette.clone())]
            }
            None if view.is_new_game_with_picture_tiles() => opening_beliefs(view, palette, odds),
            _ => Vec::new(),
        };
        beliefs.sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
        (!beliefs.is_empty()).then(|| Self {
            beliefs,
            history: VecDeque::new(),
            moves: 0,
            resyncs: 0,
        })
    }

    /// Joins another game with the same tiles, which stands at `board`.
    pub fn for_other_game(&self, board: Board) -> Self {
        let belief = BoardBelief {
            board,
            score: 0,
            palette: self.palette().clone(),
            log_likelihood: 0.0,
        };
        Self {
            beliefs: vec![belief],
            history: VecDeque::new(),
            moves: 0,
            resyncs: 0,
        }
    }

    fn likeliest_belief(&self) -> &BoardBelief {
        &self.beliefs[0]
    }

    pub fn board(&self) -> Board {
        self.likeliest_belief().board
    }

    /// The points gained since the game was joined.
    pub fn score(&self) -> u64 {
        self.likeliest_belief().score
    }

    pub fn palette(&self) -> &Palette {
        &self.likeliest_belief().palette
    }

    /// The board, if there is only one belief about it.
    pub fn certain_board(&self) -> Option<Board> {
        (self.beliefs.len() == 1).then(|| self.board())
    }

    pub fn read_frame(
        &self,
        eyes: &mut CellClassifier,
        frame: &Frame,
        grid: &CellGrid,
    ) -> BeliefReadings {
        BeliefReadings(
            self.beliefs
                .iter()
                .map(|belief| eyes.read_board(frame, grid, &belief.palette))
                .collect(),
        )
    }

    pub fn is_consistent_with(&self, views: &BeliefReadings, board: Board) -> bool {
        self.likeliest_belief()
            .is_consistent_with(views.likeliest(), board)
    }

    fn transitions(
        &self,
        views: &BeliefReadings,
        step: impl Fn(&BoardBelief, &BoardReading) -> Option<BoardTransition>,
    ) -> Option<BeliefTransitions> {
        let steps: Vec<_> = self
            .beliefs
            .iter()
            .zip(&views.0)
            .map(|(belief, view)| step(belief, view))
            .collect();
        steps
            .iter()
            .any(Option::is_some)
            .then_some(BeliefTransitions(steps))
    }

    /// See [`BoardBelief::match_plan`].
    pub fn match_plan(
        &self,
        views: &BeliefReadings,
        plan: &[&[Direction]],
        odds: &SpawnOdds,
    ) -> Option<BeliefTransitions> {
        self.transitions(views, |belief, view| belief.match_plan(view, plan, odds))
    }

    /// See [`BoardBelief::infer_moves`].
    pub fn infer_moves(
        &self,
        views: &BeliefReadings,
        first: &[Direction],
        odds: &SpawnOdds,
    ) -> Option<BeliefTransitions> {
        self.transitions(views, |belief, view| belief.infer_moves(view, first, odds))
    }

    /// Takes the steps, drops the beliefs that have none, and learns from the settled cells.
    pub fn advance(
        &mut self,
        steps: &BeliefTransitions,
        views: &BeliefReadings,
        is_settled: &PerCell<bool>,
        odds: &SpawnOdds,
    ) {
        self.push_history();
        self.moves += steps.likeliest().moves.len() as u64;
        let advance = |((mut belief, step), view): (
            (BoardBelief, &Option<BoardTransition>),
            &BoardReading,
        )| {
            belief.advance(step.as_ref()?, odds);
            belief.learn_palette(view, |cell| is_settled[cell]);
            Some(belief)
        };
        self.beliefs = std::mem::take(&mut self.beliefs)
            .into_iter()
            .zip(&steps.0)
            .zip(&views.0)
            .filter_map(advance)
            .collect();
        self.beliefs
            .sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
        let best = self.likeliest_belief().log_likelihood;
        self.beliefs
            .retain(|belief| best - belief.log_likelihood < PRUNE_LOG_LIKELIHOOD_GAP);
    }

    /// The result of `key` that best fits a frame under the game's end screen, and whether its new
    /// tile is certain. With `is_loss`, only results that leave no legal move count.
    ///
    /// `None` if there is no such result, or if the frame shows another new tile.
    pub fn infer_hidden_transition(
        &self,
        readings: Option<&BeliefReadings>,
        key: Direction,
        is_loss: bool,
        odds: &SpawnOdds,
    ) -> Option<(BoardTransition, bool)> {
        let mut candidates = Slide::new(self.board(), key)?.moves(odds, SpawnOrder::ByCell);
        // A browser's own dialog can come before the move is drawn at all.
        let reading = readings
            .filter(|readings| !self.is_consistent_with(readings, self.board()))
            .map(BeliefReadings::likeliest);
        // A new tile that shows through ranks above 1, and so above all that have only their odds.
        let rank =
            |candidate: &Move| match reading.map(|seen| self.spawn_similarity(seen, candidate)) {
                Some(similarity) if similarity >= overlay::MIN_PATTERN_CORRELATION => {
                    1.0 + f64::from(similarity)
                }
                _ => odds.chance(candidate.spawn),
            };
        candidates.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let seen = candidates.first().copied().filter(|best| rank(best) > 1.0);
        candidates.retain(|candidate| !is_loss || candidate.result().is_game_over());
        let best = candidates
            .first()
            .filter(|&&best| seen.is_none_or(|seen| seen == best))?;
        Some((
            BoardTransition::new(&[], best, MatchBasis::Inferred),
            seen.is_some() || candidates.len() == 1,
        ))
    }

    /// How much the spawn cell of `candidate` looks like its new tile under an overlay; 1 at most.
    fn spawn_similarity(&self, reading: &BoardReading, candidate: &Move) -> f32 {
        let cell = &reading[candidate.spawn_cell];
        match cell.tile() {
            Some(seen) if !seen.is_empty() => f32::from(seen == candidate.spawn),
            _ => overlay::pattern_correlation(&cell.appearance, candidate.spawn, self.palette()),
        }
    }

    /// Puts right the new tile of the last step, which was only inferred.
    pub fn correct_last_transition(&mut self, board: Board) {
        self.beliefs[0].board = board;
    }

    /// Takes a step that was seen in mid-animation or under an overlay, which teaches the palette nothing.
    pub fn advance_without_learning(&mut self, step: &BoardTransition, odds: &SpawnOdds) {
        self.push_history();
        self.moves += step.moves.len() as u64;
        self.beliefs[0].advance(step, odds);
    }

    /// What a board of this game amounts to, when no few moves lead to it.
    pub fn classify_jump(&self, board: Board) -> BoardJump {
        if self.history.iter().any(|&(earlier, _)| earlier == board) {
            BoardJump::Undo
        } else if is_merged_from_behind(self.board(), board) {
            BoardJump::MergedFromBehind
        } else if follows_power_up(self.board(), board) {
            BoardJump::PowerUp
        } else if board.tile_sum() > self.board().tile_sum() + 2 * Tile::FOUR.value() {
            BoardJump::Ahead
        } else {
            BoardJump::AgainstTheRules
        }
    }

    /// Takes a fully legible `board` as it is. The palette learns nothing: no rule confirms it.
    pub fn resync_to(&mut self, board: Board, odds: &SpawnOdds) {
        let BoardBelief {
            board: before,
            score,
            ..
        } = *self.likeliest_belief();
        let score = match self.classify_jump(board) {
            BoardJump::Undo => self
                .history
                .iter()
                .rfind(|&&(earlier, _)| earlier == board)
                .map_or(score, |&(_, score)| score),
            BoardJump::MergedFromBehind
            | BoardJump::PowerUp
            | BoardJump::Ahead
            | BoardJump::AgainstTheRules => {
                // The moves are unknown, so both figures go by the mean spawn.
                let moves = (f64::from(board.tile_sum().saturating_sub(before.tile_sum()))
                    / odds.mean_value())
                .round();
                let spawned: f64 = odds
                    .iter()
                    .map(|(tile, chance)| chance * f64::from(tile.implied_score()))
                    .sum();
                self.moves += moves as u64;
                score
                    + board
                        .implied_score()
                        .saturating_sub(before.implied_score() + (moves * spawned / 4.0) as u64 * 4)
            }
        };
        self.push_history();
        self.beliefs.truncate(1);
        self.beliefs[0].board = board;
        self.beliefs[0].score = score;
        self.resyncs += 1;
    }

    fn push_history(&mut self) {
        if self.history.len() == MAX_HISTORY {
            self.history.pop_front();
        }
        self.history
            .push_back((self.board(), self.likeliest_belief().score));
    }
}

/// Every way to take the one or two unknown pictures of a new game for 2s and 4s.
fn opening_beliefs(view: &BoardReading, palette: &Palette, odds: &SpawnOdds) -> Vec<BoardBelief> {
    let cells: Vec<Cell> = view.unknown_cells().collect();
    let is_first_picture = |cell: Cell| view[cell].appearance.resembles(&view[cells[0]].appearance);
    let belief = |(first, other): (Tile, Tile)| {
        let tile = |cell: Cell| if is_first_picture(cell) { first } else { other };
        let board = cells.iter().fold(view.partial_board(), |board, &cell| {
            board.with(cell, tile(cell))
        });
        let log_likelihood = cells
            .iter()
            .map(|&cell| odds.chance(board[cell]).max(0.01).ln())
            .sum();
        cells
            .iter()
            .all(|&cell| !palette.knows(board[cell]))
            .then(|| BoardBelief {
                log_likelihood,
                ..BoardBelief::new(board, view, palette.clone())
            })
    };
    [(Tile::TWO, Tile::FOUR), (Tile::FOUR, Tile::TWO)]
        .into_iter()
        .filter_map(belief)
        .collect()
}
