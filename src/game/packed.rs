//! Lines of up to eight tiles in one word each, so that a board of any size slides and transposes
//! quickly.

use super::{BoardSize, Tile};

/// A row or a column: one byte for each cell's rank, the first cell in the lowest byte.
#[derive(Clone, Copy)]
pub struct PackedLine(u64);

impl PackedLine {
    #[inline]
    pub fn from_tiles(tiles: [Tile; BoardSize::MAX_SIDE]) -> Self {
        Self(u64::from_le_bytes(tiles.map(Tile::rank)))
    }

    /// The tiles, padded with empty cells.
    #[inline]
    pub fn tiles(self) -> [Tile; BoardSize::MAX_SIDE] {
        self.0.to_le_bytes().map(Tile::from_rank)
    }

    /// The packed word, which is unique to these tiles.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The first `length` cells in reverse order.
    #[inline]
    pub fn reversed(self, length: usize) -> Self {
        Self(self.0.swap_bytes() >> (64 - 8 * length))
    }

    /// The line slid towards its first cell, and the points gained.
    #[inline]
    pub fn slid(self) -> (Self, u32) {
        let mut rest = self.0;
        let mut slid = 0;
        let mut filled_bits = 0;
        let mut gain = 0;
        // The rank of the tile last placed, or 0 if that one has merged.
        let mut mergeable = 0;
        while rest != 0 {
            let empty_cells = rest.trailing_zeros() / 8;
            rest >>= 8 * empty_cells;
            let rank = rest & 0xff;
            rest >>= 8;
            if rank == mergeable {
                slid += 1 << (filled_bits - 8);
                gain += 2 << rank;
                mergeable = 0;
            } else {
                slid |= rank << filled_bits;
                filled_bits += 8;
                mergeable = rank;
            }
        }
        (Self(slid), gain)
    }
}

/// Transposes an 8x8 square: returns its columns, given its rows.
#[inline]
pub fn transposed(
    mut rows: [PackedLine; BoardSize::MAX_SIDE],
) -> [PackedLine; BoardSize::MAX_SIDE] {
    // Swap the top right and bottom left quarters of each 2x2 block, then of each 4x4 block, then
    // of the whole square.
    for (side, left_quarters) in [
        (1, 0x00ff_00ff_00ff_00ff),
        (2, 0x0000_ffff_0000_ffff),
        (4, 0x0000_0000_ffff_ffff),
    ] {
        for top in (0..BoardSize::MAX_SIDE).filter(|row| row & side == 0) {
            let bottom = top | side;
            let difference = (rows[top].0 >> (8 * side) ^ rows[bottom].0) & left_quarters;
            rows[top].0 ^= difference << (8 * side);
            rows[bottom].0 ^= difference;
        }
    }
    rows
}
