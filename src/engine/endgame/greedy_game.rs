//! Finds the boards that real games meet late on, in a small part of the time that good play takes.

use rand::Rng;

use crate::{
    engine::eval::MoveEvals,
    game::{Bitboard, SpawnOdds},
};

/// The moves between two checkpoints. Most losses are decided within this many.
const MOVES_PER_STRETCH: usize = 300;
/// After this many losses in a row, the last checkpoint may be to blame, and is dropped.
const MAX_LOSSES_PER_CHECKPOINT: u32 = 3;
/// A game that has been lost this often is not worth going on with.
const MAX_LOSSES_PER_GAME: u32 = 60;

/// An endless series of games, played with no search. After a loss it goes back to
/// a checkpoint and tries again, so most games get far.
#[derive(Default)]
pub struct GreedyGame {
    /// The afterstates at the ends of the stretches so far.
    checkpoints: Vec<Bitboard>,
    losses: u32,
    losses_in_a_row: u32,
}

impl GreedyGame {
    /// Plays some hundred moves, each to the afterstate with the lowest `risk`, and returns those
    /// afterstates; none if they ended in a loss.
    pub fn play_stretch(
        &mut self,
        risk: impl Fn(Bitboard) -> f32,
        odds: &SpawnOdds,
        rng: &mut impl Rng,
    ) -> Vec<Bitboard> {
        let start = self.checkpoints.last().copied();
        let start = start.unwrap_or_else(|| Bitboard::new_game(odds, rng));
        let mut after = start;
        let mut stretch = Vec::with_capacity(MOVES_PER_STRETCH);
        while stretch.len() < MOVES_PER_STRETCH {
            let board = after.with_random_spawn(odds, rng);
            let evals = MoveEvals::from_fn(board, |after| -risk(after));
            let (best, value) = evals.best();
            if value == MoveEvals::ILLEGAL {
                self.go_back();
                return Vec::new();
            }
            after = evals.afterstates[best];
            stretch.push(after);
        }
        self.losses_in_a_row = 0;
        self.checkpoints.push(after);
        // On a bitboard 65536 looks like 32768, so the game would only repeat its second half.
        let has_made_65536 = after.tile_sum() < start.tile_sum();
        if has_made_65536 {
            *self = Self::default();
        }
        stretch
    }

    fn go_back(&mut self) {
        self.losses += 1;
        self.losses_in_a_row += 1;
        if self
            .losses_in_a_row
            .is_multiple_of(MAX_LOSSES_PER_CHECKPOINT)
        {
            self.checkpoints.pop();
        }
        if self.losses > MAX_LOSSES_PER_GAME {
            *self = Self::default();
        }
    }
}
