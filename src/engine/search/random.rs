//! Any legal move, by a weight for each direction.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{MoveAnalysis, SearchContext, Strategy, ValueSource};
use crate::game::{Bitboard, Board, BoardSize, Direction};

/// Dice that depend on the board alone. No board comes twice in a game, and a seeded game
/// stays reproducible on any number of threads.
pub fn rng_for(board: Board) -> Xoshiro256PlusPlus {
    let seed = if board.size() == BoardSize::CLASSIC {
        Bitboard::pack(board).bits()
    } else {
        board.fingerprint()
    };
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

struct RandomStrategy {
    weights: [f32; 4],
}

pub fn build(_: &SearchContext) -> Box<dyn Strategy> {
    Box::new(RandomStrategy { weights: [1.0; 4] })
}

pub fn build_weighted(parts: &SearchContext) -> Box<dyn Strategy> {
    Box::new(RandomStrategy {
        weights: parts.settings.direction_weights,
    })
}

impl Strategy for RandomStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let mut dice = rng_for(board);
        // The largest weight over an exponential draw belongs to each direction in proportion to its weight.
        let draws = self
            .weights
            .map(|weight| weight / -dice.random_range(f32::MIN_POSITIVE..0.999_999).ln());
        let values = Direction::ALL
            .map(|direction| board.slide(direction).map(|_| draws[direction as usize]));
        MoveAnalysis {
            values,
            basis: ValueSource::Depth(0),
            loss: 1.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Cell, Tile};

    #[test]
    fn moves_follow_their_weights() {
        let (mut player, mut counts) = (
            RandomStrategy {
                weights: [6.0, 3.0, 0.0, 1.0],
            },
            [0.0f32; 4],
        );
        for code in 0..10_000 {
            // Tiles in the middle alone, which can go every way.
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
