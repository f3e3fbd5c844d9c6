//! Judges the moves of a recorded game afresh, whatever wrote the record.

use rayon::prelude::*;

use crate::{
    player::PlayerFactory,
    record::reader::{RecordedGame, RecordedMove},
    review::{GradeTally, GradedMove, MoveGrader, PositionAssessment},
};

/// One judge takes so many moves in a row, since each search helps the next.
const MOVES_PER_CHUNK: usize = 500;

/// The judge's view of each move of one game, and their sum.
pub struct GameReview {
    /// For each of the game's steps that has a board.
    pub assessments: Vec<Option<PositionAssessment>>,
    /// Of the user's own moves, or of all if the record marks none as the user's.
    pub tally: GradeTally,
}

impl GameReview {
    /// `judges` are as for [`Judge::new`]. `progress` is called after each step.
    pub fn of(game: &RecordedGame, judges: &PlayerFactory, progress: &(dyn Fn() + Sync)) -> Self {
        let assess_stretch = |steps: &[RecordedMove]| {
            let mut judge = MoveGrader::new(judges);
            let assessments = steps
                .iter()
                .map(|step| step.board.map(|board| judge.assess(board)));
            assessments.inspect(|_| progress()).collect::<Vec<_>>()
        };
        let assessments: Vec<_> = game
            .moves
            .par_chunks(MOVES_PER_CHUNK)
            .flat_map_iter(assess_stretch)
            .collect();
        let is_shared = game.moves.iter().any(|step| step.by_hand);
        let mut tally = GradeTally::default();
        tally.missed = game.missed;
        for (step, assessment) in game
            .moves
            .iter()
            .zip(&assessments)
            .filter(|(step, _)| step.by_hand || !is_shared)
        {
            match assessment
                .and_then(|assessment| GradedMove::new(step.number, &assessment, step.direction))
            {
                Some(verdict) => tally.add(verdict),
                None => tally.missed += 1,
            }
        }
        Self { assessments, tally }
    }
}
