//! Where the large tiles belong: in the corner block that the endgame tables cover.

use arrayvec::ArrayVec;
use rand::{Rng, RngExt, seq::IndexedRandom};

use crate::game::{Bitboard, SpawnOdds, Tile};

/// Smaller tiles may stand anywhere without breaking the formation.
const MIN_LARGE_TILE: Tile = Tile::from_rank(8);
/// The block has two rows of this many cells, at the top left.
const BLOCK_WIDTH: usize = 3;
const BLOCK_SIZE: usize = 2 * BLOCK_WIDTH;

/// How many tiles each row of the block holds.
#[derive(Clone, Copy, Default)]
struct CornerBlock([usize; 2]);

impl CornerBlock {
    /// The rows where the next smaller tile may go. It needs a larger tile or the edge both above
    /// it and to its left.
    fn open_rows(self) -> impl Iterator<Item = usize> {
        let [upper, lower] = self.0;
        [(0, upper < BLOCK_WIDTH), (1, lower < upper)]
            .into_iter()
            .filter_map(|(row, is_open)| is_open.then_some(row))
    }

    /// The first free cell of `row`, as an index in reading order.
    fn next_cell(self, row: usize) -> usize {
        4 * row + self.0[row]
    }
}

/// Whether the six largest tiles from 256 up (or all, if there are fewer) are distinct, and form a
/// block in some corner with values that decrease away from it.
pub fn is_in_formation(board: Bitboard) -> bool {
    let mut large: ArrayVec<Tile, 16> = board
        .tiles()
        .into_iter()
        .filter(|&tile| tile >= MIN_LARGE_TILE)
        .collect();
    large.sort_unstable_by(|a, b| b.cmp(a));
    large.truncate(BLOCK_SIZE);
    large.is_sorted_by(|a, b| a > b)
        && board
            .symmetries()
            .into_iter()
            .any(|symmetric| fills_top_left_block(symmetric, &large))
}

/// Whether `tiles`, given largest first, fill the block at the top left of `board` in that order.
fn fills_top_left_block(board: Bitboard, tiles: &[Tile]) -> bool {
    let rank_at = |cell: usize| board.bits() >> (4 * cell) & 0xf;
    let mut block = CornerBlock::default();
    for tile in tiles {
        let is_its_row = |&row: &usize| rank_at(block.next_cell(row)) == u64::from(tile.rank());
        match block.open_rows().find(is_its_row) {
            Some(row) => block.0[row] += 1,
            None => return false,
        }
    }
    true
}

/// A random late-game start for training: some large tiles in formation, and two spawned ones.
/// Whole games would take long to reach such boards, and seldom would.
pub fn random_start(odds: &SpawnOdds, rng: &mut impl Rng) -> Bitboard {
    /// The number of large tiles is drawn from this list. Most games are lost with four or five,
    /// while one more is being built.
    const LARGE_TILE_COUNTS: [usize; 16] = [0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5];
    let count = *LARGE_TILE_COUNTS.choose(rng).expect("it is not empty");
    // One start in three may hold a 32768. The others go up to 16384.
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
    fn a_block_in_any_corner_is_a_formation_but_a_row_a_gap_or_equal_tiles_are_not() {
        let in_each_symmetry = |hex: &str| {
            Bitboard::pack(format!("{hex:0<16}").parse().unwrap())
                .symmetries()
                .map(is_in_formation)
        };
        for hex in ["1234", "edc1ba", "eca2db9", "ed31c", "fed8cba19"] {
            assert_eq!(in_each_symmetry(hex), [true; 8], "{hex}");
        }
        for hex in ["edcb", "1e", "e1d", "dec", "edd", "edc11b"] {
            assert_eq!(in_each_symmetry(hex), [false; 8], "{hex}");
        }
    }

    #[test]
    fn random_starts_are_in_formation() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let odds = SpawnOdds::with_four_chance(0.1);
        assert!((0..500).all(|_| is_in_formation(random_start(&odds, &mut rng))));
    }
}
