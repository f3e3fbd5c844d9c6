//! Grades the moves of a recorded game from scratch, whichever program wrote the record.

use rayon::prelude::*;

use super::{GradeTally, GradedMove, MoveGrader, PositionAssessment};
use crate::{
    player::PlayerFactory,
    record::reader::{RecordedGame, RecordedMove},
};

/// How many consecutive moves one grader assesses. Each search reuses the work of the one before,
/// so longer chunks are cheaper, while shorter ones spread better over the threads.
const MOVES_PER_CHUNK: usize = 500;

/// The assessment of each move of one game, and their tally.
pub struct GameReview {
    /// One for each of the game's moves; `None` where the record has no board.
    pub assessments: Vec<Option<PositionAssessment>>,
    /// The tally of the user's own moves, or of all moves if the record marks none as the user's.
    pub tally: GradeTally,
}

impl GameReview {
    /// Reviews `game` on several threads. `players` is as for [`MoveGrader::new`]. `progress` is
    /// called after each move.
    pub fn of(game: &RecordedGame, players: &PlayerFactory, progress: &(dyn Fn() + Sync)) -> Self {
        let assess_chunk = |moves: &[RecordedMove]| {
            let mut grader = MoveGrader::new(players);
            moves
                .iter()
                .map(|recorded| recorded.board.map(|board| grader.assess(board)))
                .inspect(|_| progress())
                .collect::<Vec<_>>()
        };
        let assessments: Vec<_> = game
            .moves
            .par_chunks(MOVES_PER_CHUNK)
            .flat_map_iter(assess_chunk)
            .collect();
        let has_user_moves = game.moves.iter().any(|recorded| recorded.by_hand);
        let mut tally = GradeTally::default();
        tally.missed = game.missed;
        for (recorded, assessment) in game
            .moves
            .iter()
            .zip(&assessments)
            .filter(|(recorded, _)| recorded.by_hand || !has_user_moves)
        {
            match assessment.and_then(|assessment| {
                GradedMove::new(recorded.number, &assessment, recorded.direction)
            }) {
                Some(graded) => tally.add(graded),
                None => tally.missed += 1,
            }
        }
        Self { assessments, tally }
    }
}
