//! The shape in which the large tiles should stand: the block that the endgame tables know.

use arrayvec::ArrayVec;
use rand::{Rng, RngExt, seq::IndexedRandom};

use crate::game::{Bitboard, SpawnOdds, Tile};

const MIN_LARGE_TILE: Tile = Tile::from_rank(8);
/// The block has two rows of this many cells, at the top left.
const BLOCK_WIDTH: usize = 3;
const BLOCK_SIZE: usize = 2 * BLOCK_WIDTH;

/// How many tiles each row of the block holds.
#[derive(Clone, Copy, Default)]
struct CornerBlock([usize; 2]);

impl CornerBlock {
    /// The rows in which the next smaller tile may stand: it needs a larger tile or the edge above it and to its left.
    fn open_rows(self) -> impl Iterator<Item = usize> {
        let [upper, lower] = self.0;
        [(0, upper < BLOCK_WIDTH), (1, lower < upper)]
            .into_iter()
            .filter_map(|(row, is_open)| is_open.then_some(row))
    }

    fn next_cell(self, row: usize) -> usize {
        4 * row + self.0[row]
    }
}

/// Whether up to six of the largest tiles, from 256 up, all differ and fall away from some corner in a block.
pub fn is_in_formation(board: Bitboard) -> bool {
    let mut large: ArrayVec<Tile, 16> = board
        .tiles()
        .into_iter()
        .filter(|&tile| tile >= MIN_LARGE_TILE)
        .collect();
    large.sort_unstable_by(|a, b| b.cmp(a));
    large.truncate(BLOCK_SIZE);
    let fills_block = |turned: Bitboard| {
        let holds =
            |cell: usize, tile: Tile| turned.bits() >> (4 * cell) & 0xf == u64::from(tile.rank());
        let mut block = CornerBlock::default();
        large.iter().all(|&tile| {
            let row = block
                .open_rows()
                .find(|&row| holds(block.next_cell(row), tile));
            row.map(|row| block.0[row] += 1).is_some()
        })
    };
    large.is_sorted_by(|a, b| a > b) && board.symmetries().into_iter().any(fills_block)
}

/// Some large tiles in shape, and two small ones. Games would take long to get there, and seldom would.
pub fn random_start(odds: &SpawnOdds, rng: &mut impl Rng) -> Bitboard {
    /// How many large tiles there are. Most games are lost with four or five, and one more in the making.
    const LARGE_TILE_COUNTS: [usize; 16] = [0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5];
    let count = *LARGE_TILE_COUNTS.choose(rng).expect("it is not empty");
    let top_rank = if rng.random_ratio(1, 3) { 15 } else { 14 };
    let ranks: Vec<u64> = (u64::from(MIN_LARGE_TILE.rank()) + 1..=top_rank).collect();
    let mut ranks: Vec<u64> = ranks.sample(rng, count).copied().collect();
    ranks.sort_unstable();
    let mut block = CornerBlock::default();
    let mut bits = 0;
    for rank in ranks.into_iter().rev() {
        let rows: Vec<usize> = block.open_rows().collect();
        let row = *rows.choose(rng).expect("the block is not full");
        bits |= rank << (4 * block.next_cell(row));
        block.0[row] += 1;
    }
    Bitboard::from_bits(bits)
        .with_random_spawn(odds, rng)
        .with_random_spawn(odds, rng)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn a_block_is_in_shape_in_any_corner_and_a_row_a_gap_or_twins_are_not() {
        let verdicts = |hex: &str| {
            Bitboard::pack(format!("{hex:0<16}").parse().unwrap())
                .symmetries()
                .map(is_in_formation)
        };
        for hex in ["1234", "edc1ba", "eca2db9", "ed31c", "fed8cba19"] {
            assert_eq!(verdicts(hex), [true; 8], "{hex}");
        }
        for hex in ["edcb", "1e", "e1d", "dec", "edd", "edc11b"] {
            assert_eq!(verdicts(hex), [false; 8], "{hex}");
        }
    }

    #[test]
    fn random_starts_are_in_shape() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let odds = SpawnOdds::with_four_chance(0.1);
        assert!((0..500).all(|_| is_in_formation(random_start(&odds, &mut rng))));
    }
}
