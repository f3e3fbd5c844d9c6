//! Checks that rows on lines of their own divide into boards in only one way.
//!
//! Nothing marks the end of such a board, so it is taken to end once it is square. A missing or a
//! stray blank line then gives boards that nobody typed, but it also leaves rows over. A *block* is
//! the boards from one blank line to the next.

use crate::game::{Board, BoardSize};

/// A board that was given as rows on lines of their own, with no brackets round them.
pub struct RowsBoard {
    pub board: Board,
    /// The number of its first line.
    pub line: u64,
    /// The cells on each line. This is twice the board's width if it was wrapped onto two lines.
    pub width: usize,
    /// Whether a blank line or the like parts it from the board before.
    pub follows_gap: bool,
}

impl RowsBoard {
    fn height(&self) -> usize {
        self.board.size().cell_count() / self.width
    }

    /// Whether it ended because it was square. Any other board may have been cut short.
    pub fn is_square(&self) -> bool {
        self.height() == self.width
    }
}

/// How many of the first of `boards`, which follow each other and have one width, are beyond doubt.
pub fn count_certain(boards: &[RowsBoard]) -> usize {
    let blocks: Vec<&[RowsBoard]> = blocks(boards).collect();
    let make_a_square = |pair: &[&[RowsBoard]]| match pair {
        [[first], [second]] => first.height() + second.height() == first.width,
        _ => false,
    };
    let is_ambiguous =
        !blocks.iter().copied().all(is_unambiguous) || blocks.windows(2).any(make_a_square);
    if is_ambiguous {
        count_in_square_blocks(boards)
    } else {
        boards.len()
    }
}

/// Like [`count_certain`], if more rows follow that are no board. `follows_gap` is whether a blank
/// line parts those from `boards`.
pub fn count_certain_before_failure(boards: &[RowsBoard], follows_gap: bool) -> usize {
    let adjoining = match blocks(boards).last() {
        Some(block) if !follows_gap => block.len(),
        _ => 0,
    };
    count_in_square_blocks(&boards[..boards.len() - adjoining])
}

fn blocks(boards: &[RowsBoard]) -> impl Iterator<Item = &[RowsBoard]> {
    boards.chunk_by(|_, next| !next.follows_gap)
}

/// The number of boards up to the first block that is ambiguous, or has a board that is not square.
fn count_in_square_blocks(boards: &[RowsBoard]) -> usize {
    blocks(boards)
        .take_while(|block| is_unambiguous(block) && block[0].is_square())
        .map(<[RowsBoard]>::len)
        .sum()
}

/// Whether `block` is one board, or squares whose rows could not as well be lower boards of one
/// size. Rows of four are always taken for the classic board.
fn is_unambiguous(block: &[RowsBoard]) -> bool {
    let width = block[0].width;
    let rows = block.len() * width;
    let mut lower_heights = *BoardSize::SIDE_RANGE.start()..width;
    let could_be_lower = width != BoardSize::CLASSIC.columns()
        && lower_heights.any(|height| rows.is_multiple_of(height));
    block.len() == 1 || block.iter().all(RowsBoard::is_square) && !could_be_lower
}
