//! Where the largest tiles belong, long before the risk of losing soon can tell: the largest in a
//! corner, and the next three in the rest of its 2x2 square. The best shapes of five and more
//! tiles all grow from that square.

use arrayvec::ArrayVec;

use crate::game::{Bitboard, Tile};

/// The top bit of each cell of a bitboard, which is set for a tile from 256 up.
const LARGE_TILE_BITS: u64 = 0x8888_8888_8888_8888;
/// With this many such tiles, a board is an endgame.
const MIN_ENDGAME_TILES: u32 = 5;
/// A smaller tile need not stand in the square, since it will merge within a few hundred moves.
const MIN_SQUARE_TILE: Tile = Tile::from_rank(11);
/// The cells of the top-left square beside the corner, as indices in reading order.
const SQUARE_CELLS: [usize; 3] = [1, 4, 5];

/// Whether five or more tiles are at least 256.
#[inline]
pub fn is_endgame(board: Bitboard) -> bool {
    (board.bits() & LARGE_TILE_BITS).count_ones() >= MIN_ENDGAME_TILES
}

/// How far the largest tiles are from their places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FormationFit {
    InPlace,
    /// The largest tile is in a corner, and another is out of place.
    Displaced,
    /// Two large tiles are equal and have yet to merge. Or the largest is in no corner in the
    /// endgame, where good play sometimes lets it slide.
    Broken,
    /// Before the endgame, the largest tile is at least 256 and in no corner.
    OffCorner,
}

impl FormationFit {
    /// The best fit in any corner, and either way round.
    pub fn of(board: Bitboard) -> Self {
        let has_large_tile = board.bits() & LARGE_TILE_BITS != 0;
        if has_large_tile && !is_endgame(board) && board.max_tile_in_corner().is_none() {
            return Self::OffCorner;
        }
        let mut large: ArrayVec<Tile, 16> = board
            .tiles()
            .into_iter()
            .filter(|&tile| tile >= MIN_SQUARE_TILE)
            .collect();
        large.sort_unstable_by(|a, b| b.cmp(a));
        let [largest, others @ ..] = &large[..] else {
            return Self::InPlace;
        };
        if !large.is_sorted_by(|a, b| a > b) {
            return Self::Broken;
        }
        let square = &others[..others.len().min(SQUARE_CELLS.len())];
        let fit_at_top_left = |symmetric: Bitboard| {
            let tiles = symmetric.tiles();
            let is_in_square = |tile: &Tile| SQUARE_CELLS.iter().any(|&cell| tiles[cell] == *tile);
            if tiles[0] != *largest {
                Self::Broken
            } else if square.iter().all(is_in_square) {
                Self::InPlace
            } else {
                Self::Displaced
            }
        };
        let fits = board.symmetries().map(fit_at_top_left);
        fits.into_iter().fold(Self::Broken, Self::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_is_the_same_in_every_corner() {
        for (boards, fit) in [
            (
                "1234 1771 aa e ed11c1a ed1acb19 eda1bc9",
                FormationFit::InPlace,
            ),
            ("edc edc1ba e1d edcb", FormationFit::Displaced),
            ("dec1ba ff edd", FormationFit::Broken),
            ("18 1e dec", FormationFit::OffCorner),
        ] {
            for hex in boards.split(' ') {
                let board = Bitboard::pack(format!("{hex:0<16}").parse().unwrap());
                assert_eq!(board.symmetries().map(FormationFit::of), [fit; 8], "{hex}");
            }
        }
    }
}
