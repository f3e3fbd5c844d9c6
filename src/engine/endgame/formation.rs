//! What a formation is, and which boards are in one.

use arrayvec::ArrayVec;

use crate::game::{Bitboard, Board, BoardSize, Cell, Tile};

/// Up to this many 4s add no disorder. Small tiles come often and merge soon, so a lower limit
/// would prune ordinary positions. A higher one makes the first solution larger.
const MAX_TIDY_FOURS: u32 = 4;
/// The same limit for 8s.
const MAX_TIDY_EIGHTS: u32 = 2;
/// The disorder of each duplicate of a tile from 16 up. A surplus 4 or 8 adds 1.
const DUPLICATE_DISORDER: u32 = 2;

/// Large tiles that stand in a corner as walls, and the tile to be made beside them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Formation {
    pub name: &'static str,
    /// The board, top row first:
    ///
    /// - `#` is a wall.
    /// - `T` is the target's twin: a wall of the target's value, which the target is to merge with.
    /// - `G` is a goal cell. The target must reach one.
    /// - `n` is a free cell near the walls, and `f` one far from them. Large tiles belong on `G`
    ///   and `n`.
    pub diagram: [&'static str; 4],
    /// The tile to be made.
    pub target: Tile,
    /// Whether the smallest wall may be larger than the target, which then becomes one more wall.
    pub allows_larger_walls: bool,
    /// How many walls may remain after the chain of merges that the target sets off.
    pub max_leftover_walls: usize,
    /// The value, from 0 to 1, of a merge with the twin that leaves the walls out of place: roughly
    /// how often the search does just as well from there.
    pub displaced_merge_value: f32,
    /// By how much the sum of the free tiles may exceed the target.
    pub max_excess_sum: u32,
    /// The first solution counts positions with more [`disorder`] than this as lost, which is what
    /// makes it affordable.
    pub max_disorder: u32,
    /// How many afterstates its table holds.
    pub table_size: usize,
    /// At or below this chance of success the table is not followed. Giving up the formation is
    /// then more promising, and only the search can evaluate that.
    pub min_chance: f32,
    /// A little above the chance of the best board on which a game can enter the formation.
    pub max_entry_chance: f32,
}

/// How many tiles of each rank some cells hold.
pub type RankCounts = [u8; 11];

impl Formation {
    /// The cells that the diagram marks with any of the characters in `marks`.
    pub fn cells(&self, marks: &'static str) -> impl Iterator<Item = Cell> + Clone + use<> {
        let diagram = self.diagram;
        BoardSize::CLASSIC.cells().filter(move |cell| {
            marks
                .as_bytes()
                .contains(&diagram[cell.row()].as_bytes()[cell.column()])
        })
    }

    /// Positions are solved in layers of equal tile sum; layer `n` has the sum `2n`.
    pub fn layer_count(&self) -> usize {
        (self.target.value() + self.max_excess_sum) as usize / 2 + 1
    }

    /// Whether the target is to merge with the smallest wall.
    pub fn has_twin(&self) -> bool {
        self.cells("T").next().is_some()
    }

    /// Whether the first solution covers positions with these tiles on the near and the far cells.
    pub fn admits(&self, near: &RankCounts, far: &RankCounts) -> bool {
        let total: u32 = (0..near.len())
            .map(|rank| disorder(rank, near[rank], far[rank]))
            .sum();
        total <= self.max_disorder
    }

    /// The walls in their places, on an empty board.
    pub fn walls(&self) -> Bitboard {
        Bitboard::pack(self.with_walls(Board::default()))
    }

    fn with_walls(&self, board: Board) -> Board {
        let board = self
            .cells("#")
            .fold(board, |board, cell| board.with(cell, Bitboard::WALL));
        self.cells("T")
            .fold(board, |board, cell| board.with(cell, self.target))
    }

    fn wall_count(&self) -> usize {
        self.cells("#T").count()
    }

    /// Whether the board's largest tiles, wherever they stand, can be this formation's walls.
    pub fn has_walls(&self, board: Board) -> bool {
        let tiles = largest_first(board);
        let Some((walls @ [.., smallest], free)) = tiles.split_at_checked(self.wall_count()) else {
            return false;
        };
        let suits_target =
            *smallest == self.target || self.allows_larger_walls && *smallest > self.target;
        // How many walls the target would merge with, one after another.
        let chain_length = || {
            walls
                .iter()
                .rev()
                .zip(self.target.rank()..)
                .take_while(|(wall, rank)| wall.rank() == *rank)
                .count()
        };
        suits_target
            && walls.is_sorted_by(|a, b| a > b)
            && free.iter().all(|&tile| tile <= self.target)
            && walls.len() - chain_length() <= self.max_leftover_walls
    }

    /// The tile that the target becomes by merging with the walls. The board must pass
    /// [`Self::has_walls`].
    pub fn resulting_tile(&self, board: Board) -> Tile {
        let merge = |tile: Tile, &wall: &Tile| if wall == tile { tile.doubled() } else { tile };
        largest_first(board)[..self.wall_count()]
            .iter()
            .rev()
            .fold(self.target, merge)
    }

    /// The sum of the tiles that are not walls. The board must pass [`Self::has_walls`].
    pub fn free_sum(&self, board: Board) -> u32 {
        largest_first(board)[self.wall_count()..]
            .iter()
            .map(|tile| tile.value())
            .sum()
    }

    /// Whether the walls stand as in the diagram. The board must pass [`Self::has_walls`].
    pub fn is_in_place(&self, board: Board) -> bool {
        self.cells("#").all(|cell| self.is_wall(board[cell]))
            && self.cells("T").all(|cell| board[cell] == self.target)
            && self.cells("Gnf").all(|cell| board[cell] <= self.target)
    }

    /// Replaces the walls by [`Bitboard::WALL`], which gives the form that
    /// [`FormationRules`](super::rules::FormationRules) take. The board must pass
    /// [`Self::has_walls`], and is not rotated or mirrored.
    ///
    /// `None` if the target has reached a goal cell, if the walls are in place but in the wrong
    /// order, or if they are displaced and cannot be told from the target.
    pub fn mask_walls(&self, board: Board) -> Option<Bitboard> {
        if !self.is_in_place(board) {
            return self.mask_displaced_walls(board);
        }
        let is_target_pending = self.cells("G").all(|cell| board[cell] != self.target);
        (is_target_pending && self.is_ordered(board))
            .then(|| Bitboard::pack(self.with_walls(board)))
    }

    /// [`Self::mask_walls`] for walls that are out of place. `None` if the target cannot be told
    /// from a wall of its own value.
    fn mask_displaced_walls(&self, board: Board) -> Option<Bitboard> {
        let masked = Board::from_fn(BoardSize::CLASSIC, |cell| {
            if self.is_wall(board[cell]) {
                Bitboard::WALL
            } else {
                board[cell]
            }
        });
        let wall_count = board.tiles().filter(|&tile| self.is_wall(tile)).count();
        (wall_count == self.cells("#").count()).then(|| Bitboard::pack(masked))
    }

    /// Whether the tile may stand on a `#`.
    fn is_wall(&self, tile: Tile) -> bool {
        if self.has_twin() {
            tile > self.target
        } else {
            tile >= self.target
        }
    }

    /// Whether the walls decrease away from the corner. With a smaller wall behind a larger one,
    /// the target would arrive beside the wrong tile, and the table would hold the walls in an
    /// order that the search might repair.
    fn is_ordered(&self, board: Board) -> bool {
        let is_behind = |a: Cell, b: Cell| a.row() <= b.row() && a.column() <= b.column();
        self.cells("#").all(|a| {
            self.cells("#")
                .all(|b| !is_behind(a, b) || board[a] >= board[b])
        })
    }
}

/// How untidy it is to have `near` tiles of this `rank` on the near cells, and `far` on the far
/// ones. Duplicates count, and so do tiles from 64 up that lie far from the walls.
fn disorder(rank: usize, near: u8, far: u8) -> u32 {
    let count = u32::from(near + far);
    let duplicates = count.saturating_sub(1);
    // A far tile with an equal near one is on its way to merge, and counts only as a duplicate.
    let strays = u32::from(far.saturating_sub(near));
    match rank {
        0..=1 => 0,
        2 => count.saturating_sub(MAX_TIDY_FOURS),
        3 => count.saturating_sub(MAX_TIDY_EIGHTS),
        4..=5 => duplicates * DUPLICATE_DISORDER,
        // A stray 64 adds 1, a stray 128 adds 3, and so on.
        _ => duplicates * DUPLICATE_DISORDER + strays * (2 * rank as u32 - 11),
    }
}

fn largest_first(board: Board) -> ArrayVec<Tile, 16> {
    let mut tiles: ArrayVec<Tile, 16> = board.tiles().collect();
    tiles.sort_unstable_by(|a, b| b.cmp(a));
    tiles
}
