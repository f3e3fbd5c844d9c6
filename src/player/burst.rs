//! Decides when a key may follow another without a capture of the board in between. Both `play` and
//! `bench` use it.

use crate::{
    config::{Pace, PlaySettings},
    engine::search::{Strategy, UnseenBoardOdds},
    game::{Board, Direction, SpawnOdds, Tile},
};

/// The limit on the turbo pace's blind moves: those made without seeing the last new tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BurstPolicy {
    /// How much one blind move may add to the chance of losing.
    pub risk: f64,
}

impl BurstPolicy {
    /// `None` unless these settings let a key go out without a capture of the board.
    pub fn for_settings(settings: &PlaySettings) -> Option<Self> {
        let allows_bursts = settings.pace == Pace::Turbo && settings.delay.is_zero();
        allows_bursts.then_some(Self {
            risk: settings.turbo_risk,
        })
    }
}

/// A move on a board that was seen, and the blind moves that have followed it.
pub struct MoveBurst {
    /// The largest tile when the board was seen.
    largest: Tile,
    distribution: UnseenBoardOdds,
}

impl MoveBurst {
    /// Starts a burst with the move `first` on the board `seen`.
    pub fn new(seen: Board, first: Direction) -> Self {
        Self {
            largest: seen.max_tile(),
            distribution: UnseenBoardOdds::after_move(seen, first),
        }
    }

    /// The boards that the moves so far may have led to.
    pub fn distribution(&self) -> &UnseenBoardOdds {
        &self.distribution
    }

    /// Adds the next blind move and returns it. `None` if the board must be captured first.
    pub fn extend(
        &mut self,
        policy: BurstPolicy,
        strategy: &mut dyn Strategy,
        odds: &SpawnOdds,
    ) -> Option<Direction> {
        // A new largest tile may be the goal, or the win, after which the game ignores keys.
        if self.distribution.may_contain(|tile| tile > self.largest) {
            return None;
        }
        self.distribution
            .try_blind_move(strategy, odds, policy.risk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::search::test_player;

    #[test]
    fn no_risk_is_high_enough_to_skip_the_capture_after_a_new_largest_tile() {
        let next = |board: &str| {
            let mut burst = MoveBurst::new(board.parse().unwrap(), Direction::Left);
            burst.extend(
                BurstPolicy { risk: 1e9 },
                &mut *test_player(2),
                &SpawnOdds::with_four_chance(0.1),
            )
        };
        assert!(next("2048 512 512 . / . . . . / . . . . / . . . .").is_some());
        assert_eq!(next("1024 1024 512 . / . . . . / . . . . / . . . ."), None);
    }
}
