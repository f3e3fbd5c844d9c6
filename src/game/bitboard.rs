//! The 4x4 board in one 64-bit word, with moves by table lookup. This is a hot path of the search.

use rand::{Rng, RngExt};

use super::{Board, BoardSize, Cell, SpawnOdds, Tile, board::slide_line};

/// The largest rank that four bits hold.
const MAX_RANK: u8 = 15;
/// The lowest bit of every cell.
const CELL_LOW_BITS: u64 = 0x1111_1111_1111_1111;

/// One row of a [`Bitboard`]: four ranks of four bits, the leftmost cell in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BitRow(u16);

impl BitRow {
    /// The number of distinct rows.
    pub const COUNT: usize = 1 << 16;

    /// Every row, in the order of [`BitRow::index`].
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=u16::MAX).map(Self)
    }

    /// The row's index in a table of [`BitRow::COUNT`] entries.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Each row after a move to the left and after one to the right, by [`BitRow::index`].
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub fn slide_table() -> &'static [[Self; 2]; Self::COUNT] {
        &SLIDE_TABLE
    }

    pub const fn tiles(self) -> [Tile; 4] {
        [self.tile(0), self.tile(1), self.tile(2), self.tile(3)]
    }

    const fn tile(self, column: u32) -> Tile {
        Tile::from_rank((self.0 >> (4 * column)) as u8 & 0xf)
    }

    const fn reversed(self) -> Self {
        let bytes = self.0.swap_bytes();
        Self((bytes & 0x0f0f) << 4 | (bytes >> 4) & 0x0f0f)
    }

    /// Two tiles of [`MAX_RANK`] merge into one of the same rank. The freed cell is what matters to
    /// the search, and the exact [`Board`] keeps the true value.
    const fn slid_left(self) -> Self {
        let (tiles, _) = slide_line(self.tiles());
        let mut bits = 0;
        let mut column = 0;
        while column < 4 {
            let rank = tiles[column].rank();
            bits |= (if rank > MAX_RANK { MAX_RANK } else { rank } as u16) << (4 * column);
            column += 1;
        }
        Self(bits)
    }
}

/// Each row after a move to the left and to the right. The two are adjacent, so that one cache line
/// serves both.
type SlideTable = [[BitRow; 2]; BitRow::COUNT];

#[allow(long_running_const_eval)]
static SLIDE_TABLE: SlideTable = build_slide_table();

const fn build_slide_table() -> SlideTable {
    let mut table = [[BitRow(0); 2]; BitRow::COUNT];
    let mut index = 0;
    while index < BitRow::COUNT {
        let row = BitRow(index as u16);
        let left = row.slid_left();
        table[index][0] = left;
        table[row.reversed().index()][1] = left.reversed();
        index += 1;
    }
    table
}

/// The search's 4x4 board: sixteen ranks of four bits. The cells begin at these bits:
///
/// ```text
///  0  4  8 12
/// 16 20 24 28
/// 32 36 40 44
/// 48 52 56 60
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bitboard(u64);

impl Bitboard {
    /// Packs a 4x4 board, and panics on any other size. Tiles above 32768 are made to fit by
    /// halving all the tiles above a gap in the values, which keeps their order and so the legal
    /// moves.
    pub fn pack(mut board: Board) -> Self {
        assert_eq!(board.size(), BoardSize::CLASSIC);
        while board.max_tile().rank() > MAX_RANK {
            let is_absent = |rank: &u8| board.tiles().all(|tile| tile.rank() != *rank);
            // Only sixteen different tiles leave no gap, and that game is over anyway.
            let gap = (1..board.max_tile().rank())
                .rev()
                .find(is_absent)
                .unwrap_or(1);
            let halved = |tile: Tile| Tile::from_rank(tile.rank() - u8::from(tile.rank() > gap));
            board = Board::from_fn(BoardSize::CLASSIC, |cell| halved(board[cell]));
        }
        Self(
            board
                .cells()
                .map(|cell| u64::from(board[cell].rank()) << Self::bit_offset(cell))
                .sum(),
        )
    }

    /// The inverse of [`Self::pack`], except that halved tiles stay halved.
    pub fn unpack(self) -> Board {
        Board::from_fn(BoardSize::CLASSIC, |cell| {
            Tile::from_rank((self.0 >> Self::bit_offset(cell)) as u8 & 0xf)
        })
    }

    /// The position of the lowest of the four bits of `cell`.
    pub const fn bit_offset(cell: Cell) -> usize {
        4 * BoardSize::CLASSIC.index(cell)
    }

    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The rows, top row first.
    #[inline]
    pub fn rows(self) -> [BitRow; 4] {
        [0, 16, 32, 48].map(|shift| BitRow((self.0 >> shift) as u16))
    }

    /// All sixteen cells, in reading order.
    #[inline]
    pub fn tiles(self) -> [Tile; 16] {
        std::array::from_fn(|index| Tile::from_rank((self.0 >> (4 * index)) as u8 & 0xf))
    }

    /// The score of a game that reached these tiles with only 2s spawning. A move raises it by the
    /// points that the move gains.
    #[inline]
    pub fn implied_score(self) -> u32 {
        // The score of each byte, which holds two cells.
        const PAIR_SCORES: [u32; 256] = {
            let mut table = [0; 256];
            let mut pair = 0;
            while pair < 256 {
                table[pair] = Tile::from_rank(pair as u8 & 0xf).implied_score()
                    + Tile::from_rank(pair as u8 >> 4).implied_score();
                pair += 1;
            }
            table
        };
        self.0
            .to_le_bytes()
            .iter()
            .map(|&pair| PAIR_SCORES[usize::from(pair)])
            .sum()
    }

    /// The tile sums of the four 2x2 corners: top left, top right, bottom left and bottom right.
    #[inline]
    pub fn corner_sums(self) -> [u32; 4] {
        // The sum of each byte, which holds two cells.
        const PAIR_SUMS: [u32; 256] = {
            let mut table = [0; 256];
            let mut pair = 0;
            while pair < 256 {
                table[pair] = Tile::from_rank(pair as u8 & 0xf).value()
                    + Tile::from_rank(pair as u8 >> 4).value();
                pair += 1;
            }
            table
        };
        let pairs = self.0.to_le_bytes();
        let pair_sum = |index: usize| PAIR_SUMS[usize::from(pairs[index])];
        [0, 1, 4, 5].map(|upper| pair_sum(upper) + pair_sum(upper + 2))
    }

    #[inline]
    pub fn tile_sum(self) -> u32 {
        self.corner_sums().into_iter().sum()
    }

    /// The board's eight rotations and reflections, itself first.
    #[inline]
    pub fn symmetries(self) -> [Self; 8] {
        // `mirrored` reverses the columns, and `flipped` reverses the rows.
        let mirrored = |bits: u64| {
            let bits = (bits & 0x00ff_00ff_00ff_00ff) << 8 | bits >> 8 & 0x00ff_00ff_00ff_00ff;
            (bits & 0x0f0f_0f0f_0f0f_0f0f) << 4 | bits >> 4 & 0x0f0f_0f0f_0f0f_0f0f
        };
        let flipped = |bits: u64| {
            (bits & 0x0000_ffff_0000_ffff).rotate_right(16)
                | (bits & 0xffff_0000_ffff_0000).rotate_left(16)
        };
        let (a, b) = (self.0, self.transposed().0);
        let (c, d) = (mirrored(a), mirrored(b));
        [a, b, c, d, flipped(a), flipped(b), flipped(c), flipped(d)].map(Self)
    }

    /// The mirror image in the main diagonal: rows become columns.
    #[inline]
    pub const fn transposed(self) -> Self {
        // Swap across the diagonal of each 2x2 block, then swap the two off-diagonal blocks.
        let cells = (self.0 ^ self.0 >> 12) & 0x0000_f0f0_0000_f0f0;
        let bits = self.0 ^ cells ^ cells << 12;
        let blocks = (bits ^ bits >> 24) & 0x0000_0000_ff00_ff00;
        Self(bits ^ blocks ^ blocks << 24)
    }

    /// The boards after each of [`Direction::ALL`](super::Direction::ALL); an illegal move
    /// gives the board itself.
    #[inline]
    pub fn afterstates(self) -> [Self; 4] {
        let [left, right] = self.slide_left_right();
        let [up, down] = self.transposed().slide_left_right();
        [up.transposed(), right, down.transposed(), left]
    }

    #[inline]
    fn slide_left_right(self) -> [Self; 2] {
        let (mut left, mut right) = (0, 0);
        for (index, row) in self.rows().into_iter().enumerate() {
            let slid = &SLIDE_TABLE[row.index()];
            left |= u64::from(slid[0].0) << (16 * index);
            right |= u64::from(slid[1].0) << (16 * index);
        }
        [Self(left), Self(right)]
    }

    /// A mask with the lowest bit of each empty cell set.
    #[inline]
    const fn empty_mask(self) -> u64 {
        let folded = self.0 | self.0 >> 1;
        !(folded | folded >> 2) & CELL_LOW_BITS
    }

    /// This board with every tile of at least `min_wall` raised to the largest rank.
    #[inline]
    pub const fn with_walls_from(self, min_wall: Tile) -> Self {
        const BYTE_LOW_BITS: u64 = 0x0101_0101_0101_0101;
        // With each cell in a byte of its own, adding 16 - rank carries from that rank on.
        let bias = (16 - min_wall.rank() as u64) * BYTE_LOW_BITS;
        let even = ((self.0 & (15 * BYTE_LOW_BITS)) + bias) >> 4 & BYTE_LOW_BITS;
        let odd = ((self.0 >> 4 & (15 * BYTE_LOW_BITS)) + bias) >> 4 & BYTE_LOW_BITS;
        Self(self.0 | ((even | odd << 4) * MAX_RANK as u64))
    }

    #[inline]
    pub const fn empty_count(self) -> u32 {
        // A population count, for which baseline x86-64 has no instruction. The product sums
        // fifteen cells into the top one; the lowest is added apart, since 16 needs five bits.
        let mask = self.empty_mask();
        ((mask >> 4).wrapping_mul(CELL_LOW_BITS) >> 60) as u32 + (mask & 1) as u32
    }

    /// This board with `tile` in each empty cell in turn.
    #[inline]
    pub fn spawns(self, tile: Tile) -> impl Iterator<Item = Self> {
        let mut remaining = self.empty_mask();
        std::iter::from_fn(move || {
            let cell = remaining & remaining.wrapping_neg();
            remaining ^= cell;
            (cell != 0).then(|| Self(self.0 | (cell * u64::from(tile.rank()))))
        })
    }

    /// A starting position: an empty board with two random spawns.
    pub fn new_game(odds: &SpawnOdds, rng: &mut impl Rng) -> Self {
        Self(0)
            .with_random_spawn(odds, rng)
            .with_random_spawn(odds, rng)
    }

    /// This board with a random spawn. It must have an empty cell.
    #[inline]
    pub fn with_random_spawn(self, odds: &SpawnOdds, rng: &mut impl Rng) -> Self {
        let pick = rng.random_range(0..self.empty_count());
        self.spawns(odds.sample(rng))
            .nth(pick as usize)
            .unwrap_or(self)
    }

    /// The largest tile, if a corner holds it.
    #[inline]
    pub fn max_tile_in_corner(self) -> Option<Tile> {
        const BYTE_LOW_BITS: u64 = 0x0101_0101_0101_0101;
        let rank = |shift: u32| self.0 >> shift & 0xf;
        let corner = rank(0).max(rank(12)).max(rank(48).max(rank(60)));
        // With each cell in a byte of its own, adding 15 - corner carries only from a larger tile.
        let bias = (15 - corner) * BYTE_LOW_BITS;
        let carries = ((self.0 & (15 * BYTE_LOW_BITS)) + bias)
            | ((self.0 >> 4 & (15 * BYTE_LOW_BITS)) + bias);
        (carries & (16 * BYTE_LOW_BITS) == 0).then_some(Tile::from_rank(corner as u8))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::{Direction, any_board};

    /// The rule as a person would state it, sharing no code with the tables.
    fn naive_slide(ranks: Vec<u8>) -> Vec<u8> {
        let mut tiles: Vec<u8> = ranks.into_iter().filter(|&rank| rank != 0).collect();
        let mut index = 0;
        while index + 1 < tiles.len() {
            if tiles[index] == tiles[index + 1] {
                tiles[index] += 1;
                tiles.remove(index + 1);
            }
            index += 1;
        }
        tiles.resize(4, 0);
        tiles
    }

    #[test]
    fn all_65536_rows_slide_as_the_naive_rule_says() {
        let ranks = |tiles: [Tile; 4]| tiles.map(Tile::rank).to_vec();
        let reversed = |ranks: Vec<u8>| ranks.into_iter().rev().collect::<Vec<_>>();
        let capped = |ranks: Vec<u8>| {
            ranks
                .into_iter()
                .map(|rank| rank.min(MAX_RANK))
                .collect::<Vec<_>>()
        };
        for row in BitRow::all() {
            let before = ranks(row.tiles());
            let [left, right] = SLIDE_TABLE[row.index()].map(|row| ranks(row.tiles()));
            assert_eq!(
                ranks(slide_line(row.tiles()).0),
                naive_slide(before.clone())
            );
            assert_eq!(left, capped(naive_slide(before.clone())));
            assert_eq!(right, capped(reversed(naive_slide(reversed(before)))));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(1000))]

        #[test]
        fn moves_agree_with_the_exact_board(board in any_board(14)) {
            let exact = Direction::ALL
                .map(|direction| board.slide(direction).map_or(board, |slide| slide.after));
            prop_assert_eq!(Bitboard::pack(board).afterstates(), exact.map(Bitboard::pack));
            for (_, slide) in board.legal_moves() {
                let after = Bitboard::pack(slide.after);
                let gain = after.implied_score() - Bitboard::pack(board).implied_score();
                prop_assert_eq!(gain, slide.gain);
            }
        }

        #[test]
        fn packing_large_tiles_keeps_the_legal_moves(board in any_board(17)) {
            let packed = Bitboard::pack(board);
            let legal = Direction::ALL.map(|direction| board.slide(direction).is_some());
            prop_assert_eq!(packed.afterstates().map(|after| after != packed), legal);
        }

        #[test]
        fn spawns_fill_each_empty_cell(board in any_board(15)) {
            let expected: Vec<_> = board
                .empty_cells()
                .map(|cell| Bitboard::pack(board.with(cell, Tile::FOUR)))
                .collect();
            prop_assert_eq!(Bitboard::pack(board).empty_count() as usize, expected.len());
            prop_assert_eq!(Bitboard::pack(board).spawns(Tile::FOUR).collect::<Vec<_>>(), expected);
        }

        #[test]
        fn just_the_tiles_from_the_given_one_become_walls(board in any_board(15), rank in 1..=15u8) {
            let board = Bitboard::pack(board);
            let min_wall = Tile::from_rank(rank);
            let wall = Tile::from_rank(MAX_RANK);
            let expected = board.tiles().map(|tile| if tile >= min_wall { wall } else { tile });
            prop_assert_eq!(board.with_walls_from(min_wall).tiles(), expected);
        }


        #[test]
        fn max_tile_in_corner_agrees_with_the_exact_board(board in any_board(15)) {
            prop_assert_eq!(Bitboard::pack(board).max_tile_in_corner(), board.max_tile_in_corner());
        }
    }
}
