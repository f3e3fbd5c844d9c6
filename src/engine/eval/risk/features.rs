//! What the risk network sees of a board.

use std::{collections::HashMap, sync::LazyLock};

use crate::game::{BitRow, Bitboard, Tile};

/// How many features every board has.
pub const ACTIVE_COUNT: usize = PATTERN_GROUPS + EXACT_GROUPS;
/// How many features there are.
pub const COUNT: usize = PATTERN_GROUPS * PATTERN_COUNT + EXACT_GROUPS * 256;

/// The four rows, the four columns and the nine squares are seen as patterns.
const PATTERN_GROUPS: usize = 17;
/// How many patterns four cells can have.
const PATTERN_COUNT: usize = 548;
/// Sixteen pairs of neighbours are seen as they are, and so are the two halves of the tile sum.
const EXACT_GROUPS: usize = 18;

/// The number of each row's [`pattern`].
static PATTERN_INDICES: LazyLock<Box<[u16; BitRow::COUNT]>> = LazyLock::new(|| {
    let mut numbers = HashMap::<_, _, foldhash::fast::FixedState>::default();
    let number = |row: BitRow| {
        let next = numbers.len() as u16;
        *numbers.entry(pattern(row.tiles())).or_insert(next)
    };
    BitRow::all()
        .map(number)
        .collect::<Vec<_>>()
        .try_into()
        .expect("one for each row")
});

/// Which cells are empty, and which tiles are equal, double or larger still. So `8 4 0 8` has the pattern of
/// `512 256 0 512`, and what is learned of one serves the other.
fn pattern(tiles: [Tile; 4]) -> [u8; 4] {
    let present = tiles
        .iter()
        .fold(0u32, |ranks, tile| ranks | 1 << tile.rank())
        & !1;
    let after_gaps = present & !(present << 1);
    tiles.map(|tile| {
        let up_to_tile = (2 << tile.rank()) - 1;
        ((present & up_to_tile).count_ones() + (after_gaps & up_to_tile).count_ones()) as u8
    })
}

/// For each byte of a bitboard, the sum of its two tiles.
const PAIR_SUMS: [u32; 256] = {
    let (mut sums, mut pair) = ([0; 256], 0);
    while pair < 256 {
        sums[pair] =
            Tile::from_rank(pair as u8 & 0xf).value() + Tile::from_rank(pair as u8 >> 4).value();
        pair += 1;
    }
    sums
};

/// The same for all eight ways to turn and mirror a board: the one with its heaviest quarter at the bottom right.
#[inline(always)]
fn canonical(board: Bitboard) -> Bitboard {
    let key = |turned: Bitboard| {
        let bytes = turned.bits().to_le_bytes();
        let quarter = PAIR_SUMS[usize::from(bytes[5])] + PAIR_SUMS[usize::from(bytes[7])];
        u128::from(quarter) << 64 | u128::from(turned.bits())
    };
    Bitboard::from_bits(board.symmetries().map(key).into_iter().fold(0, u128::max) as u64)
}

/// The board's features, each below [`COUNT`]. Turning or mirroring the board changes none.
#[inline(always)]
pub fn extract(board: Bitboard) -> [u16; ACTIVE_COUNT] {
    let board = canonical(board);
    let crosswise = board.transposed();
    let mut fours = [0u16; PATTERN_GROUPS];
    for line in 0..4 {
        fours[line] = (board.bits() >> (16 * line)) as u16;
        fours[4 + line] = (crosswise.bits() >> (16 * line)) as u16;
    }
    for square in 0..9 {
        let from_corner = board.bits() >> (16 * (square / 3) + 4 * (square % 3));
        fours[8 + square] = (from_corner & 0xff | from_corner >> 8 & 0xff00) as u16;
    }
    let mut bytes = [0u8; EXACT_GROUPS];
    bytes[..8].copy_from_slice(&board.bits().to_le_bytes());
    bytes[8..16].copy_from_slice(&crosswise.bits().to_le_bytes());
    let sum: u32 = bytes[..8]
        .iter()
        .map(|&pair| PAIR_SUMS[usize::from(pair)])
        .sum();
    bytes[16] = (sum >> 1) as u8;
    bytes[17] = (sum >> 8) as u8;

    let numbers = &**PATTERN_INDICES;
    let mut features = [0; ACTIVE_COUNT];
    for (at, four) in fours.into_iter().enumerate() {
        features[at] = (at * PATTERN_COUNT) as u16 + numbers[usize::from(four)];
    }
    for (at, byte) in bytes.into_iter().enumerate() {
        features[PATTERN_GROUPS + at] =
            (PATTERN_GROUPS * PATTERN_COUNT + at * 256) as u16 + u16::from(byte);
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
        let of = |ranks: [u8; 4]| pattern(ranks.map(Tile::from_rank));
        assert_eq!(of([3, 2, 0, 3]), of([9, 8, 0, 9]));
        assert_eq!(of([9, 1, 0, 0]), of([5, 3, 0, 0]));
        assert_ne!(of([4, 3, 0, 0]), of([5, 3, 0, 0]));
        assert_ne!(of([2, 1, 1, 1]), of([1, 0, 0, 0]));
        assert_eq!(
            PATTERN_INDICES.iter().max(),
            Some(&(PATTERN_COUNT as u16 - 1))
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(300))]

        #[test]
        fn turning_a_board_changes_no_feature(board in any_board(15)) {
            let board = Bitboard::pack(board);
            prop_assert_eq!(board.symmetries().map(extract), [extract(board); 8]);
            prop_assert!(extract(board).iter().all(|&feature| usize::from(feature) < COUNT));
        }
    }
}
