use super::{Board, BoardSize, Cell, Direction};

/// One of the eight rotations and reflections of the board, as a set of the flags below. The rules
/// are the same under each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Symmetry(u8);

/// Reverses the order of the rows.
const MIRROR_ROWS: u8 = 1;
/// Reverses the order of the columns.
const MIRROR_COLUMNS: u8 = 2;
/// Swaps rows and columns, after the mirrors.
const TRANSPOSE: u8 = 4;

impl Symmetry {
    pub const IDENTITY: Self = Self(0);
    pub const ALL: [Self; 8] = [
        Self(0),
        Self(1),
        Self(2),
        Self(3),
        Self(4),
        Self(5),
        Self(6),
        Self(7),
    ];

    /// The symmetries that keep a board's size, the identity first.
    pub fn preserving(size: BoardSize) -> impl DoubleEndedIterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(move |symmetry| size.is_square() || symmetry.0 & TRANSPOSE == 0)
    }

    pub fn apply_to_board(self, board: Board) -> Board {
        let last = board.size().last_cell();
        let mirrored = Board::from_fn(board.size(), |cell| {
            let row = if self.0 & MIRROR_ROWS == 0 {
                cell.row()
            } else {
                last.row() - cell.row()
            };
            let column = if self.0 & MIRROR_COLUMNS == 0 {
                cell.column()
            } else {
                last.column() - cell.column()
            };
            board[Cell::new(row, column)]
        });
        if self.0 & TRANSPOSE == 0 {
            mirrored
        } else {
            mirrored.transposed()
        }
    }

    /// The move on the transformed board that corresponds to `direction`.
    pub fn apply_to_direction(self, direction: Direction) -> Direction {
        let mirror = if matches!(direction, Direction::Up | Direction::Down) {
            MIRROR_ROWS
        } else {
            MIRROR_COLUMNS
        };
        // Clockwise from up, the opposite direction is two places on, and transposing reverses the
        // order.
        let index = direction as usize ^ if self.0 & mirror == 0 { 0 } else { 2 };
        Direction::ALL[if self.0 & TRANSPOSE == 0 {
            index
        } else {
            3 - index
        }]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::any_sized_board;

    proptest! {
        #![proptest_config(crate::seeded_cases(100))]

        #[test]
        fn symmetries_and_moves_commute(board in any_sized_board(17)) {
            for symmetry in Symmetry::ALL {
                for (direction, slide) in board.legal_moves() {
                    let transformed = symmetry.apply_to_board(board);
                    let moved = transformed.slide(symmetry.apply_to_direction(direction));
                    let expected = symmetry.apply_to_board(slide.after);
                    prop_assert_eq!(moved.map(|slide| slide.after), Some(expected));
                }
            }
        }
    }
}
