//! The risk network's input features.
//!
//! Features come in groups, such as one for the top row. Exactly one feature of each group is
//! active on any board.

use std::{collections::HashMap, sync::LazyLock};

use serde::{Deserialize, Serialize};

use crate::game::{BitRow, Bitboard, Tile};

/// How many features are active on every board: one for each group.
pub const ACTIVE_COUNT: usize = PATTERN_GROUPS + EXACT_GROUPS;
/// How many features there are.
pub const COUNT: usize = PATTERN_GROUPS * PATTERN_COUNT + EXACT_GROUPS * 256;
/// How many values [`BoardFeatures::phase`] has.
pub const PHASE_COUNT: usize = CROWDING_LEVELS * EIGHTS_IN_32;

/// Boards with up to this many tiles from 32 up are alike in that they have plenty of room.
const MAX_UNCROWDED_TILES: usize = 3;
/// Each further such tile is one more level. The last level has ten or more.
const CROWDING_LEVELS: usize = 8;
/// The sum below 32 is told apart in steps of 8.
const EIGHTS_IN_32: usize = 4;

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

/// How a network picks the one of a board's eight symmetries that it sees. The bits break a tie, so
/// all eight give the same result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Orientation {
    /// The 2x2 corner with the largest tile sum goes to the bottom right.
    ByCorner,
    /// The same, and the larger of that corner's two neighbours goes to the bottom left. So a shape
    /// of large tiles lies the same way round in whatever order they stand, and is learned once.
    ByCornerAndSide,
}

impl Orientation {
    /// The symmetry of `board` that the network sees.
    #[inline(always)]
    pub fn apply(self, board: Bitboard) -> Bitboard {
        let [top_left, top_right, bottom_left, bottom_right] = board.corner_sums();
        // What each of `Bitboard::symmetries` puts at the bottom right, and at the bottom left.
        let bottom_sums = [
            (bottom_right, bottom_left),
            (bottom_right, top_right),
            (bottom_left, bottom_right),
            (top_right, bottom_right),
            (top_right, top_left),
            (bottom_left, top_left),
            (top_left, top_right),
            (top_left, bottom_left),
        ];
        let side_factor = u32::from(self == Self::ByCornerAndSide);
        let mut best = 0;
        for (symmetric, (corner, side)) in board.symmetries().into_iter().zip(bottom_sums) {
            let sums = u64::from(corner) << 32 | u64::from(side * side_factor);
            best = u128::max(best, u128::from(sums) << 64 | u128::from(symmetric.bits()));
        }
        Bitboard::from_bits(best as u64)
    }
}

/// What the network sees of a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardFeatures {
    /// The indices of the active features, each below [`COUNT`].
    pub active: [u16; ACTIVE_COUNT],
    /// Below [`PHASE_COUNT`]. Each phase has a head of its own.
    pub phase: usize,
}

/// The phase of a board with this tile sum. The sum's set bits are the tiles that must stand on the
/// board however well it is played: their number tells how crowded it is, and the low ones how soon
/// the next merges can clear it.
#[inline(always)]
fn phase(tile_sum: u32) -> usize {
    let tiles_from_32 = (tile_sum / 32).count_ones() as usize;
    let crowding = tiles_from_32.saturating_sub(MAX_UNCROWDED_TILES);
    let eights = tile_sum as usize / 8 % EIGHTS_IN_32;
    crowding.min(CROWDING_LEVELS - 1) * EIGHTS_IN_32 + eights
}

/// The features of `board`, which are the same for every rotation and reflection of it.
#[inline(always)]
pub fn extract(board: Bitboard, orientation: Orientation) -> BoardFeatures {
    let sum = board.tile_sum();
    let board = orientation.apply(board);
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
    BoardFeatures {
        active: features,
        phase: phase(sum),
    }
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
            for orientation in [Orientation::ByCorner, Orientation::ByCornerAndSide] {
                let features = extract(board, orientation);
                let of_symmetries = board.symmetries().map(|board| extract(board, orientation));
                prop_assert_eq!(of_symmetries, [features; 8]);
                prop_assert!(features.active.iter().all(|&index| usize::from(index) < COUNT));
                prop_assert!(features.phase < PHASE_COUNT);
            }
        }

        #[test]
        fn the_largest_corner_goes_to_the_bottom_right_with_its_larger_neighbour_beside_it(
            board in any_board(15),
        ) {
            let oriented = Orientation::ByCornerAndSide.apply(Bitboard::pack(board));
            let [top_left, top_right, bottom_left, bottom_right] = oriented.corner_sums();
            prop_assert!(bottom_right >= top_left.max(bottom_left) && bottom_left >= top_right);
            prop_assert_eq!(oriented.tile_sum(), board.tile_sum());
        }
    }
}
