//! A 3x3 board in a form that is quick to rotate and to slide.

use std::sync::LazyLock;

use crate::game::{Board, BoardSize, Cell, Tile, slide_line};

/// The row and column of each cell around the centre, clockwise from the top left.
const RING: [(usize, usize); 8] = [
    (0, 0),
    (0, 1),
    (0, 2),
    (1, 2),
    (2, 2),
    (2, 1),
    (2, 0),
    (1, 0),
];
const CENTRE: Cell = Cell::new(1, 1);
/// The bits of three cells.
const LINE_MASK: u32 = 0xfff;

/// The ranks of a position's outer cells, four bits each, in the orientation that gives the
/// smallest number. Together with the tile sum, it identifies the position up to symmetry.
pub type PositionKey = u32;

/// A 3x3 board, stored as the ring of its eight outer cells and its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packed3x3Board {
    /// Four bits for each cell of [`RING`], the first lowest. Rotating this by a byte rotates the
    /// board by a quarter turn.
    ring: u32,
    /// The rank of the centre cell.
    centre: u32,
}

/// The results of sliding one line of three ranks.
#[derive(Clone, Copy)]
struct LineSlideEntry {
    /// The line after a move towards its lowest bits.
    towards_low: u16,
    /// The line after the opposite move.
    towards_high: u16,
    /// The points scored, which are the same for both moves.
    gain: u32,
}

/// The slides of every line, indexed by the line's 12 bits.
static LINE_SLIDES: LazyLock<Vec<LineSlideEntry>> = LazyLock::new(|| {
    let pack = |[a, b, c]: [Tile; 3]| {
        u16::from(a.rank()) | u16::from(b.rank()) << 4 | u16::from(c.rank()) << 8
    };
    let entry = |line: u32| {
        let [a, b, c] = [0, 4, 8].map(|shift| Tile::from_rank((line >> shift) as u8 & 0xf));
        let (towards_low, gain) = slide_line([a, b, c]);
        let ([z, y, x], _) = slide_line([c, b, a]);
        LineSlideEntry {
            towards_low: pack(towards_low),
            towards_high: pack([x, y, z]),
            gain,
        }
    };
    (0..=LINE_MASK).map(entry).collect()
});

impl Packed3x3Board {
    pub const EMPTY: Self = Self { ring: 0, centre: 0 };
    /// No game of 2s and 4s makes a larger tile on this board.
    pub const MAX_TILE: Tile = Tile::from_rank(10);

    /// `None` for another size, or a tile above [`Self::MAX_TILE`].
    pub fn from_board(board: Board) -> Option<Self> {
        let rank = |cell: Cell| u32::from(board[cell].rank());
        (board.size() == BoardSize::MIN && board.max_tile() <= Self::MAX_TILE).then(|| Self {
            ring: RING.iter().rev().fold(0, |ring, &(row, column)| {
                ring << 4 | rank(Cell::new(row, column))
            }),
            centre: rank(CENTRE),
        })
    }

    /// The position with this key whose tiles add up to `sum`.
    #[inline]
    pub fn from_key(ring: PositionKey, sum: u32) -> Self {
        let outer: u32 = (0..8)
            .map(|cell| Tile::from_rank((ring >> (4 * cell)) as u8 & 0xf).value())
            .sum();
        Self {
            ring,
            centre: (sum - outer).checked_ilog2().unwrap_or(0),
        }
    }

    /// The key, which is the same for all rotations and reflections of the position.
    #[inline]
    pub fn key(self) -> PositionKey {
        let bytes = self.ring.swap_bytes();
        let reversed = (bytes & 0x0f0f_0f0f) << 4 | bytes >> 4 & 0x0f0f_0f0f;
        // Reversing alone would put the corners where the sides were.
        let mirrored = reversed.rotate_left(4);
        let min_rotation = |ring: u32| {
            ring.min(ring.rotate_left(8))
                .min(ring.rotate_left(16).min(ring.rotate_left(24)))
        };
        min_rotation(self.ring).min(min_rotation(mirrored))
    }

    #[inline]
    pub fn contains(self, tile: Tile) -> bool {
        let rank = u32::from(tile.rank());
        self.centre == rank || (0..8).any(|cell| self.ring >> (4 * cell) & 0xf == rank)
    }

    /// This position with `tile` in each empty cell in turn.
    #[inline]
    pub fn with_spawn(self, tile: Tile) -> impl Iterator<Item = Self> {
        let rank = u32::from(tile.rank());
        // `free` gets the lowest bit of each empty cell of the ring.
        let folded = self.ring | self.ring >> 1;
        let mut free = !(folded | folded >> 2) & 0x1111_1111;
        let outer = std::iter::from_fn(move || {
            let cell = free & free.wrapping_neg();
            free ^= cell;
            (cell != 0).then(|| Self {
                ring: self.ring | (cell * rank),
                ..self
            })
        });
        outer.chain((self.centre == 0).then_some(Self {
            centre: rank,
            ..self
        }))
    }

    /// The position after each legal move, with the points gained. Each move is made by rotating
    /// the board and sliding left, so the results are in different orientations.
    #[inline]
    pub fn moves(self) -> impl Iterator<Item = (Self, u32)> {
        let slides = LINE_SLIDES.as_slice();
        [0, 8, 16, 24].into_iter().filter_map(move |bits| {
            let rotated = Self {
                ring: self.ring.rotate_left(bits),
                ..self
            };
            let (after, gain) = rotated.slide_left(slides);
            (after != rotated).then_some((after, gain))
        })
    }

    #[inline]
    fn slide_left(self, slides: &[LineSlideEntry]) -> (Self, u32) {
        let top = slides[(self.ring & LINE_MASK) as usize];
        let middle =
            slides[(self.ring >> 28 | self.centre << 4 | (self.ring >> 12 & 0xf) << 8) as usize];
        // The ring runs through the bottom row from right to left.
        let bottom = slides[(self.ring >> 16 & LINE_MASK) as usize];
        let [left, centre, right] =
            [0, 4, 8].map(|shift| u32::from(middle.towards_low) >> shift & 0xf);
        let ring = u32::from(top.towards_low)
            | right << 12
            | u32::from(bottom.towards_high) << 16
            | left << 28;
        (Self { ring, centre }, top.gain + middle.gain + bottom.gain)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::Symmetry;

    fn any_small_board() -> impl Strategy<Value = Board> {
        prop::array::uniform9(prop_oneof![0..3u8, 0..10u8]).prop_map(|ranks| {
            Board::from_fn(BoardSize::MIN, |cell| {
                Tile::from_rank(ranks[BoardSize::MIN.index(cell)])
            })
        })
    }

    fn key(board: Board) -> PositionKey {
        Packed3x3Board::from_board(board).unwrap().key()
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn moves_agree_with_the_exact_board(board in any_small_board()) {
            let mut exact: Vec<_> =
                board.legal_moves().map(|(_, slide)| (key(slide.after), slide.gain)).collect();
            let ring = Packed3x3Board::from_board(board).unwrap();
            let mut actual: Vec<_> =
                ring.moves().map(|(after, gain)| (after.key(), gain)).collect();
            exact.sort_unstable();
            actual.sort_unstable();
            prop_assert_eq!(actual, exact);
        }

        #[test]
        fn a_key_and_a_sum_give_the_board_back_in_some_orientation(board in any_small_board()) {
            let symmetries = Symmetry::ALL.map(|symmetry| symmetry.apply_to_board(board));
            prop_assert_eq!(symmetries.map(key), [key(board); 8]);
            let restored = Packed3x3Board::from_key(key(board), board.tile_sum());
            prop_assert!(symmetries.map(Packed3x3Board::from_board).contains(&Some(restored)));
        }
    }
}
