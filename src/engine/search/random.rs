//! Picks a random legal move, with a weight for each direction.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{MoveAnalysis, SearchContext, Strategy, ValueSource, WeightsRole};
use crate::game::{Bitboard, Board, BoardSize, Direction};

/// A generator seeded by the board alone, which keeps a seeded game reproducible on any number of
/// threads. No board occurs twice in a game, so no seed is reused.
pub fn rng_for(board: Board) -> Xoshiro256PlusPlus {
    let seed = if board.size() == BoardSize::CLASSIC {
        Bitboard::pack(board).bits()
    } else {
        board.fingerprint()
    };
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// The upper bound of a uniform draw. It is below 1 so that the draw's logarithm is never 0.
const MAX_UNIFORM_DRAW: f32 = 0.999_999;

/// Gives each legal move a random value, so that the best move is a weighted random choice.
struct RandomStrategy {
    /// In the order of [`Direction::ALL`].
    weights: [f32; 4],
}

/// Builds the strategy for which all legal moves are equally likely.
pub fn build(_: &SearchContext) -> Box<dyn Strategy> {
    Box::new(RandomStrategy { weights: [1.0; 4] })
}

/// Builds the strategy that follows the settings' direction weights.
pub fn build_weighted(context: &SearchContext) -> Box<dyn Strategy> {
    Box::new(RandomStrategy {
        weights: context.settings.direction_weights,
    })
}

impl Strategy for RandomStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let mut rng = rng_for(board);
        // Weighted sampling: divide each weight by an exponential draw. A direction then has the
        // largest quotient with a probability in proportion to its weight.
        let draws = self
            .weights
            .map(|weight| weight / -rng.random_range(f32::MIN_POSITIVE..MAX_UNIFORM_DRAW).ln());
        let values = Direction::ALL
            .map(|direction| board.slide(direction).map(|_| draws[direction as usize]));
        MoveAnalysis {
            values,
            basis: ValueSource::Depth(0),
            loss: 1.0,
            weights: WeightsRole::Unused,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Cell, Tile};

    #[test]
    fn moves_follow_their_weights() {
        let mut player = RandomStrategy {
            weights: [6.0, 3.0, 0.0, 1.0],
        };
        let mut counts = [0.0f32; 4];
        for code in 0..10_000 {
            // Only the four middle cells hold tiles, so every move is legal.
            let rank = |cell: Cell| {
                [5, 6, 9, 10]
                    .iter()
                    .position(|&at| at == BoardSize::CLASSIC.index(cell))
                    .map_or(0, |digit| 1 + code / 10u32.pow(digit as u32) % 10)
            };
            let board =
                Board::from_fn(BoardSize::CLASSIC, |cell| Tile::from_rank(rank(cell) as u8));
            counts[player.analyse(board).best_move().unwrap() as usize] += 1e-3;
        }
        assert!(
            counts
                .iter()
                .zip(player.weights)
                .all(|(count, weight)| (count - weight).abs() < 0.2)
                && counts[2] == 0.0,
            "{counts:?}"
        );
    }
}
