//! Follows one game from frame to frame.

use std::collections::VecDeque;

use super::{
    belief::{BoardBelief, BoardTransition, TransitionEvidence, spawn_log_likelihood},
    moves::{BoardSlide, SlideWithSpawn, SpawnTieBreak},
    reachability::{follows_power_up, is_merged_from_behind},
};
use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile},
    vision::{BoardReading, CellClassifier, CellGrid, Frame, Palette, overlay},
};

/// A belief is dropped once another is this much likelier, as a natural logarithm: about 10^8.
const PRUNE_LOG_LIKELIHOOD_GAP: f64 = 18.0;
/// How many earlier boards are kept. An undo that goes further back is not recognised as one.
const MAX_HISTORY: usize = 64;
/// Two new 4s. A jump that adds more to the tile sum is put down to unseen moves, and one that
/// adds no more to a breach of the rules.
const MAX_RULE_BREAK_GROWTH: u32 = 2 * Tile::FOUR.value();

/// The beliefs about a game that are still possible, and its latest boards.
pub struct BoardTracker {
    /// The likeliest first. There are several only at the start of a game with picture tiles,
    /// until play shows which picture is the 2 and which the 4.
    beliefs: Vec<BoardBelief>,
    /// Earlier boards with their scores, to recognise an undo.
    history: VecDeque<(Board, u64)>,
    /// The moves since the game was joined. Those within a jump are estimated.
    pub moves: u64,
    /// How often a board was accepted that no moves explained.
    pub resyncs: u32,
}

/// One frame, read once with each belief's palette.
#[derive(Clone)]
pub struct BeliefReadings(Vec<BoardReading>);

impl BeliefReadings {
    /// The reading made with the likeliest belief's palette.
    pub fn likeliest(&self) -> &BoardReading {
        &self.0[0]
    }
}

/// For each belief, the transition that explains a frame, if there is one. At least one belief has
/// one.
#[derive(PartialEq)]
pub struct BeliefTransitions(Vec<Option<BoardTransition>>);

impl BeliefTransitions {
    /// The transition of the likeliest belief that has one.
    pub fn likeliest(&self) -> &BoardTransition {
        self.0
            .iter()
            .flatten()
            .next()
            .expect("some belief has a step")
    }
}

/// The explanation of a board that no short sequence of moves leads to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardJump {
    /// An earlier board of this game.
    Undo,
    /// One move, in a game that merges the back two of three equal tiles.
    MergedFromBehind,
    /// Two tiles were swapped, or a number was deleted.
    PowerUp,
    /// More tiles than before, as after many unseen moves.
    Ahead,
    /// None of the above.
    AgainstTheRules,
}

impl BoardJump {
    /// Whether some games do or offer this, so that it breaks no rule.
    pub fn is_legal(self) -> bool {
        matches!(self, Self::Undo | Self::MergedFromBehind | Self::PowerUp)
    }
}

impl BoardTracker {
    fn new(beliefs: Vec<BoardBelief>) -> Self {
        Self {
            beliefs,
            history: VecDeque::new(),
            moves: 0,
            resyncs: 0,
        }
    }

    /// Starts to track the game that a settled `reading` shows. `None` if the board is empty, or
    /// has illegible cells that cannot be the first tiles of a game with pictures.
    pub fn join(reading: &BoardReading, palette: &Palette, odds: &SpawnOdds) -> Option<Self> {
        let mut beliefs = match reading.board() {
            Some(board) if !board.is_empty() => {
                vec![BoardBelief::from_reading(board, reading, palette.clone())]
            }
            None if reading.is_new_game_with_picture_tiles() => {
                opening_beliefs(reading, palette, odds)
            }
            _ => return None,
        };
        sort_likeliest_first(&mut beliefs);
        (!beliefs.is_empty()).then(|| Self::new(beliefs))
    }

    /// A tracker for another game, which is at `board` and has the same palette.
    pub fn for_other_game(&self, board: Board) -> Self {
        Self::new(vec![BoardBelief::new(board, self.palette().clone())])
    }

    fn likeliest_belief(&self) -> &BoardBelief {
        &self.beliefs[0]
    }

    /// The board of the likeliest belief.
    pub fn board(&self) -> Board {
        self.likeliest_belief().board
    }

    /// The points gained since the game was joined.
    pub fn score(&self) -> u64 {
        self.likeliest_belief().score
    }

    /// The palette of the likeliest belief.
    pub fn palette(&self) -> &Palette {
        &self.likeliest_belief().palette
    }

    /// The board, if there is only one belief about it.
    pub fn certain_board(&self) -> Option<Board> {
        (self.beliefs.len() == 1).then(|| self.board())
    }

    /// Reads `frame` with each belief's palette.
    pub fn read_frame(
        &self,
        classifier: &mut CellClassifier,
        frame: &Frame,
        grid: &CellGrid,
    ) -> BeliefReadings {
        BeliefReadings(
            self.beliefs
                .iter()
                .map(|belief| classifier.read_board(frame, grid, &belief.palette))
                .collect(),
        )
    }

    /// Whether the frame could be showing `board`, according to the likeliest belief.
    pub fn is_consistent_with(&self, readings: &BeliefReadings, board: Board) -> bool {
        self.likeliest_belief()
            .is_consistent_with(readings.likeliest(), board)
    }

    /// Applies `explain` to each belief and its reading. `None` if it fails for all of them.
    fn transitions(
        &self,
        readings: &BeliefReadings,
        explain: impl Fn(&BoardBelief, &BoardReading) -> Option<BoardTransition>,
    ) -> Option<BeliefTransitions> {
        let transitions: Vec<_> = self
            .beliefs
            .iter()
            .zip(&readings.0)
            .map(|(belief, reading)| explain(belief, reading))
            .collect();
        transitions
            .iter()
            .any(Option::is_some)
            .then_some(BeliefTransitions(transitions))
    }

    /// See [`BoardBelief::match_plan`].
    pub fn match_plan(
        &self,
        readings: &BeliefReadings,
        plan: &[&[Direction]],
        odds: &SpawnOdds,
    ) -> Option<BeliefTransitions> {
        self.transitions(readings, |belief, reading| {
            belief.match_plan(reading, plan, odds)
        })
    }

    /// See [`BoardBelief::infer_moves`].
    pub fn infer_moves(
        &self,
        readings: &BeliefReadings,
        preferred: &[Direction],
        odds: &SpawnOdds,
    ) -> Option<BeliefTransitions> {
        self.transitions(readings, |belief, reading| {
            belief.infer_moves(reading, preferred, odds)
        })
    }

    /// Applies each belief's transition and learns its palette from the settled cells. Drops the
    /// beliefs that have no transition, or have become too unlikely.
    pub fn advance(
        &mut self,
        transitions: &BeliefTransitions,
        readings: &BeliefReadings,
        is_settled: &PerCell<bool>,
        odds: &SpawnOdds,
    ) {
        self.push_history();
        self.moves += transitions.likeliest().moves.len() as u64;
        let beliefs = std::mem::take(&mut self.beliefs).into_iter();
        for ((mut belief, transition), reading) in beliefs.zip(&transitions.0).zip(&readings.0) {
            if let Some(transition) = transition {
                belief.advance(transition, odds);
                belief.learn_palette(reading, |cell| is_settled[cell]);
                self.beliefs.push(belief);
            }
        }
        sort_likeliest_first(&mut self.beliefs);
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
        let mut candidates: Vec<SlideWithSpawn> = BoardSlide::new(self.board(), key)?
            .moves(odds, SpawnTieBreak::ByCell)
            .collect();
        // A browser's own dialog can come before the move is drawn at all.
        let reading = readings
            .filter(|readings| !self.is_consistent_with(readings, self.board()))
            .map(BeliefReadings::likeliest);
        // A new tile that shows through ranks above 1, and so above all that have only their odds.
        let rank = |candidate: &SlideWithSpawn| match reading
            .map(|seen| self.spawn_similarity(seen, candidate))
        {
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
            BoardTransition::new(&[], best, TransitionEvidence::Inferred),
            seen.is_some() || candidates.len() == 1,
        ))
    }

    /// How much the spawn cell of `candidate` looks like its new tile under an overlay; 1 at most.
    fn spawn_similarity(&self, reading: &BoardReading, candidate: &SlideWithSpawn) -> f32 {
        let cell = &reading[candidate.spawn_cell];
        match cell.tile() {
            Some(seen) if !seen.is_empty() => f32::from(seen == candidate.spawn),
            _ => overlay::pattern_correlation(&cell.appearance, candidate.spawn, self.palette()),
        }
    }

    /// Replaces the result of the last transition, whose new tile was only inferred, with `board`.
    pub fn correct_last_transition(&mut self, board: Board) {
        self.beliefs[0].board = board;
    }

    /// Applies a transition to the likeliest belief and leaves the palette alone. For one that was
    /// seen in mid-animation or under an overlay, where tiles do not look as they do at rest.
    pub fn advance_without_learning(&mut self, transition: &BoardTransition, odds: &SpawnOdds) {
        self.push_history();
        self.moves += transition.moves.len() as u64;
        self.beliefs[0].advance(transition, odds);
    }

    /// Explains a `board` of this game that no short sequence of moves leads to.
    pub fn classify_jump(&self, board: Board) -> BoardJump {
        if self.history.iter().any(|&(earlier, _)| earlier == board) {
            BoardJump::Undo
        } else if is_merged_from_behind(self.board(), board) {
            BoardJump::MergedFromBehind
        } else if follows_power_up(self.board(), board) {
            BoardJump::PowerUp
        } else if board.tile_sum() > self.board().tile_sum() + MAX_RULE_BREAK_GROWTH {
            BoardJump::Ahead
        } else {
            BoardJump::AgainstTheRules
        }
    }

    /// Accepts a fully legible `board` as it is, and keeps only the likeliest belief. The palette
    /// learns nothing, since no rule confirms the board.
    pub fn resync_to(&mut self, board: Board, odds: &SpawnOdds) {
        let score = match self.history.iter().rfind(|&&(earlier, _)| earlier == board) {
            // An undo restores the score.
            Some(&(_, score)) => score,
            None => {
                let (moves, score_gain) = estimate_progress(self.board(), board, odds);
                self.moves += moves;
                self.score() + score_gain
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
        self.history.push_back((self.board(), self.score()));
    }
}

fn sort_likeliest_first(beliefs: &mut [BoardBelief]) {
    beliefs.sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
}

/// The number of moves and the points between two boards. The moves are unknown, so both are
/// estimated from the mean spawn.
fn estimate_progress(before: Board, after: Board, odds: &SpawnOdds) -> (u64, u64) {
    let growth = after.tile_sum().saturating_sub(before.tile_sum());
    let moves = (f64::from(growth) / odds.mean_value()).round();
    let mean_spawn_score: f64 = odds
        .iter()
        .map(|(tile, chance)| chance * f64::from(tile.implied_score()))
        .sum();
    // A tile that spawned was not merged, and scored nothing. Scores are multiples of 4.
    let unearned = (moves * mean_spawn_score / 4.0) as u64 * 4;
    (
        moves as u64,
        after
            .implied_score()
            .saturating_sub(before.implied_score() + unearned),
    )
}

/// One belief for each way to take the one or two unknown pictures of a new game for 2s and 4s.
fn opening_beliefs(
    reading: &BoardReading,
    palette: &Palette,
    odds: &SpawnOdds,
) -> Vec<BoardBelief> {
    let unknown: Vec<Cell> = reading.unknown_cells().collect();
    let first_picture = &reading[unknown[0]].appearance;
    let belief = |(first, other): (Tile, Tile)| {
        let board = Board::from_fn(reading.size(), |cell| match reading[cell].tile() {
            Some(tile) => tile,
            None if reading[cell].appearance.resembles(first_picture) => first,
            None => other,
        });
        let tiles = || unknown.iter().map(|&cell| board[cell]);
        // A tile that is in the palette would have been recognised.
        tiles()
            .all(|tile| !palette.knows(tile))
            .then(|| BoardBelief {
                log_likelihood: tiles().map(|tile| spawn_log_likelihood(tile, odds)).sum(),
                ..BoardBelief::from_reading(board, reading, palette.clone())
            })
    };
    [(Tile::TWO, Tile::FOUR), (Tile::FOUR, Tile::TWO)]
        .into_iter()
        .filter_map(belief)
        .collect()
}
