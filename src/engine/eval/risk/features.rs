//! The risk network's input features.
//!
//! Features come in groups, such as one for the top row. Exactly one feature of each group is
//! active on any board.

use std::{collections::HashMap, sync::LazyLock};

use crate::game::{BitRow, Bitboard, Tile};

/// How many features are active on every board: one for each group.
pub const ACTIVE_COUNT: usize = PATTERN_GROUPS + EXACT_GROUPS;
/// How many features there are.
pub const COUNT: usize = PATTERN_GROUPS * PATTERN_COUNT + EXACT_GROUPS * 256;

/// The groups that hold the [`pattern`] of four cells: four rows, four columns and nine 2x2
/// squares.
const PATTERN_GROUPS: usize = 17;
/// How many patterns four cells can have.
const PATTERN_COUNT: usize = 548;
/// The groups that hold an exact byte: sixteen pairs of neighbouring tiles, and the low and high
/// parts of the tile sum.
const EXACT_GROUPS: usize = 18;

/// For each row, the index of its [`pattern`], which is below [`PATTERN_COUNT`].
static PATTERN_INDICES: LazyLock<Box<[u16; BitRow::COUNT]>> = LazyLock::new(|| {
    let mut indices = HashMap::<_, _, foldhash::fast::FixedState>::default();
    let index_of = |row: BitRow| {
        let next = indices.len() as u16;
        *indices.entry(pattern(row.tiles())).or_insert(next)
    };
    BitRow::all()
        .map(index_of)
        .collect::<Vec<_>>()
        .try_into()
        .expect("one for each row")
});

/// Reduces four tiles to which are empty, and which are equal, double or more than double another.
/// So `8 4 0 8` has the pattern of `512 256 0 512`, and what is learned about one applies to the
/// other.
fn pattern(tiles: [Tile; 4]) -> [u8; 4] {
    // Bit `r` is set if a tile has rank `r`.
    let present = tiles
        .iter()
        .fold(0u32, |ranks, tile| ranks | 1 << tile.rank())
        & !1;
    // A rank counts twice if the one below it is absent, so all gaps become the same size.
    let after_gaps = present & !(present << 1);
    tiles.map(|tile| {
        let up_to_tile = (2 << tile.rank()) - 1;
        ((present & up_to_tile).count_ones() + (after_gaps & up_to_tile).count_ones()) as u8
    })
}

/// For each byte of a bitboard, the sum of its two tiles.
const PAIR_SUMS: [u32; 256] = {
    let mut sums = [0; 256];
    let mut pair = 0;
    while pair < 256 {
        sums[pair] =
            Tile::from_rank(pair as u8 & 0xf).value() + Tile::from_rank(pair as u8 >> 4).value();
        pair += 1;
    }
    sums
};

/// The one of a board's eight symmetries whose bottom-right 2x2 square has the largest tile sum.
/// The bits break a tie, so all eight give the same result.
#[inline(always)]
fn canonical(board: Bitboard) -> Bitboard {
    let key = |symmetric: Bitboard| {
        let bytes = symmetric.bits().to_le_bytes();
        let quarter = PAIR_SUMS[usize::from(bytes[5])] + PAIR_SUMS[usize::from(bytes[7])];
        u128::from(quarter) << 64 | u128::from(symmetric.bits())
    };
    Bitboard::from_bits(board.symmetries().map(key).into_iter().fold(0, u128::max) as u64)
}

/// The indices of the board's active features, each below [`COUNT`]. They are the same for every
/// rotation and reflection of the board.
#[inline(always)]
pub fn extract(board: Bitboard) -> [u16; ACTIVE_COUNT] {
    let board = canonical(board);
    let transposed = board.transposed();
    let mut quads = [0u16; PATTERN_GROUPS];
    for line in 0..4 {
        quads[line] = (board.bits() >> (16 * line)) as u16;
        quads[4 + line] = (transposed.bits() >> (16 * line)) as u16;
    }
    for square in 0..9 {
        let from_corner = board.bits() >> (16 * (square / 3) + 4 * (square % 3));
        quads[8 + square] = (from_corner & 0xff | from_corner >> 8 & 0xff00) as u16;
    }
    let mut bytes = [0u8; EXACT_GROUPS];
    bytes[..8].copy_from_slice(&board.bits().to_le_bytes());
    bytes[8..16].copy_from_slice(&transposed.bits().to_le_bytes());
    let sum: u32 = bytes[..8]
        .iter()
        .map(|&pair| PAIR_SUMS[usize::from(pair)])
        .sum();
    bytes[16] = (sum >> 1) as u8;
    bytes[17] = (sum >> 8) as u8;

    let indices = &**PATTERN_INDICES;
    let mut features = [0; ACTIVE_COUNT];
    for (group, quad) in quads.into_iter().enumerate() {
        features[group] = (group * PATTERN_COUNT) as u16 + indices[usize::from(quad)];
    }
    for (group, byte) in bytes.into_iter().enumerate() {
        features[PATTERN_GROUPS + group] =
            (PATTERN_GROUPS * PATTERN_COUNT + group * 256) as u16 + u16::from(byte);
    }
    features
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::any_board;

    #[test]
    fn a_pattern_tells_equal_from_double_from_larger_and_ignores_size() {
        let pattern_of = |ranks: [u8; 4]| pattern(ranks.map(Tile::from_rank));
        assert_eq!(pattern_of([3, 2, 0, 3]), pattern_of([9, 8, 0, 9]));
        assert_eq!(pattern_of([9, 1, 0, 0]), pattern_of([5, 3, 0, 0]));
        assert_ne!(pattern_of([4, 3, 0, 0]), pattern_of([5, 3, 0, 0]));
        assert_ne!(pattern_of([2, 1, 1, 1]), pattern_of([1, 0, 0, 0]));
        assert_eq!(
            PATTERN_INDICES.iter().max(),
            Some(&(PATTERN_COUNT as u16 - 1))
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]

        #[test]
        fn features_are_the_same_in_every_symmetry(board in any_board(15)) {
            let board = Bitboard::pack(board);
            prop_assert_eq!(board.symmetries().map(extract), [extract(board); 8]);
            prop_assert!(extract(board).iter().all(|&feature| usize::from(feature) < COUNT));
        }
    }
}
