//! The boards from which training plays. Whole games would spend most of their time on easy ones.

use rand::{Rng, RngExt, seq::IndexedRandom};

use super::samples::SelfPlayPolicy;
use crate::{
    engine::endgame::GreedyGame,
    game::{Bitboard, SpawnOdds},
};

/// The share of the starts that come from the network's own games. The others are made up, so that
/// it also learns the shapes that it does not yet play for, and those that people play.
const OWN_START_SHARE: f64 = 0.6;
/// How many whole games are in progress at once.
const OWN_GAMES: usize = 24;
/// How many boards of those games are remembered.
const MAX_OWN_STARTS: usize = 4000;
/// With fewer than this, all starts are made up, since too many would be the same.
const MIN_OWN_STARTS: usize = 50;
/// The chance that a board with no tile from 512 up is remembered.
const BASE_REMEMBER_CHANCE: f64 = 6e-5;
/// Each such tile, up to six, multiplies that chance by this.
const REMEMBER_FACTOR_PER_TILE: f64 = 2.0;
const MAX_COUNTED_TILES: u32 = 6;
/// It is this much higher before 32768, since every game passes that way.
const EARLY_REMEMBER_FACTOR: f64 = 2.0;

/// The number of tiles from 512 up is drawn from this list. Most games are lost with five or six.
const LARGE_TILE_COUNTS: [usize; 20] = [0, 1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7, 7];
/// The rank that they may go up to, with its weight. The low ones are for the boards of people.
const TOP_RANKS: [(u64, u32); 8] = [
    (8, 1),
    (9, 1),
    (10, 1),
    (11, 1),
    (12, 1),
    (13, 1),
    (14, 4),
    (15, 5),
];
/// The chance of adding each tile from 256 down to 32.
const SMALLER_TILE_CHANCE: f64 = 0.5;
/// No start has more large tiles than this.
const MAX_LARGE_TILES: usize = 9;
/// The cells of the large tiles in reading order, largest first, with each shape's weight. The
/// network does not find a better shape by itself, since it plays an unfamiliar one badly at first.
const SHAPES: [([usize; MAX_LARGE_TILES], u32); 10] = [
    // A block of two by three, and then the rest of its two rows.
    ([0, 1, 4, 5, 2, 6, 3, 7, 11], 5),
    ([0, 4, 1, 5, 2, 6, 3, 7, 10], 5),
    ([0, 1, 4, 5, 2, 6, 3, 7, 8], 2),
    ([0, 1, 5, 4, 2, 6, 3, 7, 11], 1),
    ([0, 1, 2, 4, 5, 6, 3, 7, 11], 1),
    ([0, 1, 4, 2, 5, 6, 3, 7, 11], 1),
    // The block, and then the third row.
    ([0, 4, 1, 5, 2, 6, 8, 9, 10], 2),
    ([0, 1, 4, 5, 2, 6, 8, 3, 7], 2),
    // A square, with a free column between it and the next two.
    ([0, 1, 4, 5, 3, 7, 2, 6, 10], 3),
    // A snake.
    ([0, 1, 2, 3, 7, 6, 5, 4, 8], 2),
];
/// How many of the largest tiles follow the shape, with each number's weight. The others stand
/// anywhere, which teaches the network to recover.
const SHAPED_TILE_COUNTS: [(usize, u32); 6] = [
    (0, 1),
    (3, 1),
    (4, 1),
    (5, 2),
    (6, 3),
    (MAX_LARGE_TILES, 17),
];

/// A supply of starts, some made up and some from games that it plays itself.
pub struct StartPool {
    games: Vec<GreedyGame>,
    own_starts: Vec<Bitboard>,
}

impl StartPool {
    pub fn new() -> Self {
        Self {
            games: (0..OWN_GAMES).map(|_| GreedyGame::default()).collect(),
            own_starts: Vec::new(),
        }
    }

    /// Plays each game on a little, and remembers some of its boards in place of older ones.
    pub fn refresh(&mut self, policy: &SelfPlayPolicy, odds: &SpawnOdds, rng: &mut impl Rng) {
        for game in &mut self.games {
            for after in game.play_stretch(|after| policy.risk(after), odds, rng) {
                if !rng.random_bool(remember_chance(after)) {
                    continue;
                }
                if self.own_starts.len() < MAX_OWN_STARTS {
                    self.own_starts.push(after);
                } else {
                    self.own_starts[rng.random_range(0..MAX_OWN_STARTS)] = after;
                }
            }
        }
    }

    /// A board with at least one empty cell.
    pub fn draw(&self, odds: &SpawnOdds, rng: &mut impl Rng) -> Bitboard {
        if self.own_starts.len() >= MIN_OWN_STARTS && rng.random_bool(OWN_START_SHARE) {
            self.own_starts[rng.random_range(0..self.own_starts.len())]
        } else {
            made_up_start(rng)
                .with_random_spawn(odds, rng)
                .with_random_spawn(odds, rng)
        }
    }
}

fn remember_chance(after: Bitboard) -> f64 {
    let sum = after.tile_sum();
    let large_tiles = (sum / 512).count_ones().min(MAX_COUNTED_TILES);
    let chance = BASE_REMEMBER_CHANCE * REMEMBER_FACTOR_PER_TILE.powi(large_tiles as i32);
    if sum < 32768 {
        chance * EARLY_REMEMBER_FACTOR
    } else {
        chance
    }
}

/// Some different large tiles, mostly in one of [`SHAPES`].
fn made_up_start(rng: &mut impl Rng) -> Bitboard {
    let shape = draw_weighted(&SHAPES, rng);
    let shaped_count = draw_weighted(&SHAPED_TILE_COUNTS, rng);
    let mut ranks = [0u64; 16];
    for (index, rank) in large_ranks(rng).into_iter().enumerate() {
        let is_supported = |cell: usize| shaped_count == 0 || cell < 4 || ranks[cell - 4] != 0;
        let open_cells: Vec<usize> = (0..16)
            .filter(|&cell| ranks[cell] == 0 && is_supported(cell))
            .collect();
        let cell = match shape[..shaped_count].get(index) {
            Some(&cell) => cell,
            None => *open_cells.choose(rng).expect("the board is far from full"),
        };
        ranks[cell] = rank;
    }
    Bitboard::from_bits((0..16).map(|cell| ranks[cell] << (4 * cell)).sum())
}

/// The ranks of a start's large tiles, largest first.
fn large_ranks(rng: &mut impl Rng) -> Vec<u64> {
    const RANK_OF_32: u64 = 5;
    const RANK_OF_512: u64 = 9;
    let count = *LARGE_TILE_COUNTS.choose(rng).expect("it is not empty");
    let top_rank = draw_weighted(&TOP_RANKS, rng);
    let candidates: Vec<u64> = (RANK_OF_512..=top_rank).collect();
    let mut ranks: Vec<u64> = candidates.sample(rng, count).copied().collect();
    ranks.sort_unstable_by(|a, b| b.cmp(a));
    let smaller = (RANK_OF_32..RANK_OF_512).rev();
    ranks.extend(smaller.filter(|_| rng.random_bool(SMALLER_TILE_CHANCE)));
    ranks.truncate(MAX_LARGE_TILES);
    ranks
}

fn draw_weighted<T: Copy>(choices: &[(T, u32)], rng: &mut impl Rng) -> T {
    let drawn = choices.choose_weighted(rng, |&(_, weight)| weight);
    drawn.expect("the weights are above zero").0
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::engine::eval::risk::formation::FormationFit;

    #[test]
    fn made_up_starts_have_room_and_every_fit() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let starts: Vec<Bitboard> = (0..500).map(|_| made_up_start(&mut rng)).collect();
        assert!(starts.iter().all(|start| start.empty_count() >= 6));
        for fit in [
            FormationFit::InPlace,
            FormationFit::Displaced,
            FormationFit::Broken,
            FormationFit::OffCorner,
        ] {
            assert!(starts.iter().any(|&start| FormationFit::of(start) == fit));
        }
    }
}
