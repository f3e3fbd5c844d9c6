//! A 3x3 board in a form that is quick to turn and to slide.

use std::sync::LazyLock;

use crate::game::{Board, BoardSize, Cell, Tile, slide_line};

/// The cells round the centre, clockwise from the top left.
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
const LINE_MASK: u32 = 0xfff;

/// The ranks of a position's outer cells, four bits each, in the orientation that gives the least number.
/// With the sum of the tiles, it tells the position up to symmetry.
pub type PositionKey = u32;

/// The eight outer cells in a ring, and the centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RingBoard {
    /// Four bits for each cell of [`RING`], the first lowest. Rotating it by a byte turns the board.
    ring: u32,
    centre: u32,
}

/// A line of three ranks after a move towards its lowest bits, after the opposite move, and the points for either.
#[derive(Clone, Copy)]
struct LineSlideEntry {
    down: u16,
    up: u16,
    gain: u32,
}

static LINE_SLIDES: LazyLock<Vec<LineSlideEntry>> = LazyLock::new(|| {
    let packed = |[a, b, c]: [Tile; 3]| {
        u16::from(a.rank()) | u16::from(b.rank()) << 4 | u16::from(c.rank()) << 8
    };
    let slid = |line: u32| {
        let [a, b, c] = [0, 4, 8].map(|shift| Tile::from_rank((line >> shift) as u8 & 0xf));
        let (down, gain) = slide_line([a, b, c]);
        let ([z, y, x], _) = slide_line([c, b, a]);
        LineSlideEntry {
            down: packed(down),
            up: packed([x, y, z]),
            gain,
        }
    };
    (0..=LINE_MASK).map(slid).collect()
});

impl RingBoard {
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
            .map(|at| Tile::from_rank((ring >> (4 * at)) as u8 & 0xf).value())
            .sum();
        Self {
            ring,
            centre: (sum - outer).checked_ilog2().unwrap_or(0),
        }
    }

    #[inline]
    pub fn key(self) -> PositionKey {
        let bytes = self.ring.swap_bytes();
        let reversed = (bytes & 0x0f0f_0f0f) << 4 | bytes >> 4 & 0x0f0f_0f0f;
        // Reversing alone would put the corners where the sides were.
        let mirrored = reversed.rotate_left(4);
        let least_turned = |ring: u32| {
            ring.min(ring.rotate_left(8))
                .min(ring.rotate_left(16).min(ring.rotate_left(24)))
        };
        least_turned(self.ring).min(least_turned(mirrored))
    }

    #[inline]
    pub fn contains(self, tile: Tile) -> bool {
        let rank = u32::from(tile.rank());
        self.centre == rank || (0..8).any(|at| self.ring >> (4 * at) & 0xf == rank)
    }

    /// This position with `tile` in each empty cell in turn.
    #[inline]
    pub fn with_spawn(self, tile: Tile) -> impl Iterator<Item = Self> {
        let rank = u32::from(tile.rank());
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

    /// The position after each legal move, in some orientation, with the points gained.
    #[inline]
    pub fn moves(self) -> impl Iterator<Item = (Self, u32)> {
        let slid = LINE_SLIDES.as_slice();
        [0, 8, 16, 24].into_iter().filter_map(move |turn| {
            let turned = Self {
                ring: self.ring.rotate_left(turn),
                ..self
            };
            Some(turned.slide_left(slid)).filter(|&(after, _)| after != turned)
        })
    }

    #[inline]
    fn slide_left(self, slid: &[LineSlideEntry]) -> (Self, u32) {
        let top = slid[(self.ring & LINE_MASK) as usize];
        let middle =
            slid[(self.ring >> 28 | self.centre << 4 | (self.ring >> 12 & 0xf) << 8) as usize];
        // The ring runs through the bottom row from right to left.
        let bottom = slid[(self.ring >> 16 & LINE_MASK) as usize];
        let [left, centre, right] = [0, 4, 8].map(|shift| u32::from(middle.down) >> shift & 0xf);
        let ring = u32::from(top.down) | right << 12 | u32::from(bottom.up) << 16 | left << 28;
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
        RingBoard::from_board(board).unwrap().key()
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn moves_agree_with_the_exact_board(board in any_small_board()) {
            let mut exact: Vec<_> = board.legal_moves().map(|(_, slide)| (key(slide.after), slide.gain)).collect();
            let mut quick: Vec<_> = RingBoard::from_board(board).unwrap().moves().map(|(after, gain)| (after.key(), gain)).collect();
            exact.sort_unstable();
            quick.sort_unstable();
            prop_assert_eq!(quick, exact);
        }

        #[test]
        fn a_key_and_a_sum_give_the_board_back_in_some_orientation(board in any_small_board()) {
            let views = Symmetry::ALL.map(|turn| turn.apply_to_board(board));
            prop_assert_eq!(views.map(key), [key(board); 8]);
            prop_assert!(views.map(RingBoard::from_board).contains(&Some(RingBoard::from_key(key(board), board.tile_sum()))));
        }
    }
}
