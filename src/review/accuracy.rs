//! Rates a player by what their moves throw away: an accuracy, and the level that it suggests.

use serde::{Deserialize, Serialize};

use super::PlayerLevel;
use crate::game::{Board, BoardSize, Tile};

/// A move's loss counts a quarter on a board with this tile sum, a ninth at twice that, and so on.
/// Large tiles leave less room, and so make every slip costlier: without this, a player's best
/// games would get their worst accuracy.
const HANDICAP_TILE_SUM: f64 = 512.0;
/// The mean loss that gives an accuracy of 50%.
const HALF_ACCURACY_LOSS: f64 = 2e-4;
/// The least accuracy of each level above the lowest. They are set by the accuracies of the players in
/// docs/figures.md, and the tiles that those make.
const MIN_LEVEL_ACCURACIES: [f64; PlayerLevel::COUNT - 1] = [54.0, 70.0, 84.0, 93.0, 98.5];
/// Fewer moves than this tell too little of a level.
const MIN_LEVEL_MOVES: f64 = 100.0;
/// Earlier moves count for at most this many when new ones are added, so that a level follows the
/// player's progress. That is a few games.
const MAX_EARLIER_MOVES: f64 = 2000.0;

/// The losses of some moves that were not forced. The field names are the keys of the level file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerRating {
    moves: f64,
    /// The sum of their losses, each with its handicap.
    loss: f64,
    /// The value of the largest tile that they made on 4x4, and at least 2; one that a game began
    /// with says nothing of the player. It is 0 if no move was on 4x4.
    largest_tile: u32,
}

impl PlayerRating {
    /// The rating of one move from `board` to `after`. `loss` is the share of its prospects that it
    /// gave up.
    pub(super) fn of_move(board: Board, after: Board, loss: f32) -> Self {
        let handicap = (1.0 + f64::from(board.tile_sum()) / HANDICAP_TILE_SUM).powi(2);
        let largest_tile = if board.size() != BoardSize::CLASSIC {
            Tile::EMPTY
        } else if after.max_tile() > board.max_tile() {
            after.max_tile()
        } else {
            Tile::TWO
        };
        Self {
            moves: 1.0,
            loss: f64::from(loss) / handicap,
            largest_tile: largest_tile.value(),
        }
    }

    /// The rating of the moves of both.
    pub fn plus(self, other: Self) -> Self {
        Self {
            moves: self.moves + other.moves,
            loss: self.loss + other.loss,
            largest_tile: self.largest_tile.max(other.largest_tile),
        }
    }

    /// The rating after some `later` moves, beside which these count for less. Moves on any size but
    /// 4x4 change nothing, since levels are those of 4x4.
    pub fn updated(self, later: Self) -> Self {
        if later.largest_tile == 0 {
            return self;
        }
        let weight = (MAX_EARLIER_MOVES / self.moves).min(1.0);
        later.plus(Self {
            moves: weight * self.moves,
            loss: weight * self.loss,
            ..self
        })
    }

    /// From 0 to 100. `None` if there is no move.
    pub fn accuracy(self) -> Option<f64> {
        let mean_loss = self.loss / self.moves;
        (self.moves > 0.0).then(|| 100.0 / (1.0 + (mean_loss / HALF_ACCURACY_LOSS).sqrt()))
    }

    /// The level that the accuracy suggests. `None` with too few moves on 4x4.
    pub fn level_by_accuracy(self) -> Option<PlayerLevel> {
        let is_enough = self.moves >= MIN_LEVEL_MOVES && self.largest_tile > 0;
        let accuracy = self.accuracy().filter(|_| is_enough)?;
        Some(PlayerLevel::ALL[MIN_LEVEL_ACCURACIES.partition_point(|&min| min <= accuracy)])
    }

    /// The same for a person. Since anyone can play an opening well, the level's tile is at most
    /// double the largest that was made.
    pub fn level(self) -> Option<PlayerLevel> {
        let is_made = |level: &&PlayerLevel| {
            level
                .tile()
                .is_some_and(|tile| tile.value() <= self.largest_tile)
        };
        let by_tile = PlayerLevel::ALL[PlayerLevel::ALL.iter().filter(is_made).count()];
        Some(self.level_by_accuracy()?.min(by_tile))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of so many moves that each make the largest tile of `board`.
    fn rating(moves: usize, board: &str, loss: f32) -> PlayerRating {
        let after: Board = board.parse().unwrap();
        let one_move = PlayerRating::of_move(after.without(after.max_tile()), after, loss);
        std::iter::repeat_n(one_move, moves).fold(PlayerRating::default(), PlayerRating::plus)
    }

    #[test]
    fn a_level_needs_enough_moves_on_4x4_and_is_at_most_double_the_largest_tile() {
        let level = |rating: PlayerRating| rating.level().map(|level| level.to_string());
        assert_eq!(level(rating(99, "D100000000000000", 0.0)), None);
        assert_eq!(level(rating(500, "512 . . / . . . / . . 2", 0.0)), None);
        assert_eq!(level(rating(100, "D100000000000000", 0.0)).unwrap(), "bot");
        assert_eq!(level(rating(100, "A100000000000000", 0.0)).unwrap(), "2048");
        assert_eq!(level(rating(100, "A100000000000000", 0.1)).unwrap(), "512");
    }

    #[test]
    fn a_long_past_gives_way_to_a_few_new_games() {
        let mut current = rating(50_000, "B100000000000000", 0.002);
        assert_eq!(current.level(), Some(PlayerLevel::ALL[0]));
        for _ in 0..8 {
            current = current.updated(rating(1500, "B100000000000000", 0.0));
        }
        assert!(current.level() >= Some(PlayerLevel::ALL[2]), "{current:?}");
    }
}
