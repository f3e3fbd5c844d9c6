//! What a formation is, and which boards are in one.

use arrayvec::ArrayVec;

use crate::game::{Bitboard, Board, BoardSize, Cell, Tile};

/// Large tiles that stand in a corner as walls, and the tile to be made beside them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Formation {
    pub name: &'static str,
    /// `#` is a wall, and `T` the target's twin: a wall that it is to merge with. The target must reach a `G`.
    /// Large tiles belong on `G` and `n`, near the walls, rather than on the far cells `f`.
    pub diagram: [&'static str; 4],
    pub target: Tile,
    /// Whether the smallest wall may be larger than the target, which then becomes one more wall.
    pub allows_larger_walls: bool,
    /// How many walls may be left over by the merges that follow the target's.
    pub max_leftover_walls: usize,
    /// What a merge with the twin is worth if it leaves the walls out of place: about how often the search goes on
    /// from there as well.
    pub displaced_merge_value: f32,
    /// By how much the tiles may add up to more than the target.
    pub max_excess_sum: u32,
    /// The first solution counts more untidy positions as lost, which is what makes it affordable.
    pub max_disorder: u32,
    /// How many afterstates its table holds.
    pub table_size: usize,
    /// Up to this chance of success the table is not followed: giving up the formation is then
    /// the better hope, and only the search can judge that.
    pub min_chance: f32,
    /// A little above the chance of the best board on which a game can enter the formation.
    pub max_entry_chance: f32,
}

/// How many tiles of each rank some cells hold.
pub type RankCounts = [u8; 11];

impl Formation {
    pub fn cells(&self, marks: &'static str) -> impl Iterator<Item = Cell> + Clone + use<> {
        let picture = self.diagram;
        BoardSize::CLASSIC.cells().filter(move |cell| {
            marks
                .as_bytes()
                .contains(&picture[cell.row()].as_bytes()[cell.column()])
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

    /// Whether positions with these tiles on the near and the far cells are in the table.
    pub fn admits(&self, near: &RankCounts, far: &RankCounts) -> bool {
        let untidiness = |rank: usize| {
            let count = u32::from(near[rank] + far[rank]);
            // A far tile whose twin is near is on its way to merge, and is not held against it twice.
            let strays = u32::from(far[rank].saturating_sub(near[rank]));
            match rank {
                0..=1 => 0,
                2 => count.saturating_sub(4),
                3 => count.saturating_sub(2),
                4..=5 => count.saturating_sub(1) * 2,
                _ => count.saturating_sub(1) * 2 + strays * (2 * rank as u32 - 11),
            }
        };
        (0..near.len()).map(untidiness).sum::<u32>() <= self.max_disorder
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
        let in_chain = || {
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
            && walls.len() - in_chain() <= self.max_leftover_walls
    }

    /// The tile that the target becomes by merging with the walls of a board that [has them](Self::has_walls).
    pub fn resulting_tile(&self, board: Board) -> Tile {
        let merge = |tile: Tile, &wall: &Tile| if wall == tile { tile.doubled() } else { tile };
        largest_first(board)[..self.wall_count()]
            .iter()
            .rev()
            .fold(self.target, merge)
    }

    /// The sum of the other tiles of a board that [has the walls](Self::has_walls).
    pub fn free_sum(&self, board: Board) -> u32 {
        largest_first(board)[self.wall_count()..]
            .iter()
            .map(|tile| tile.value())
            .sum()
    }

    /// Whether the walls of a board that [has them](Self::has_walls) stand as in the picture.
    pub fn is_in_place(&self, board: Board) -> bool {
        self.cells("#").all(|cell| self.is_wall(board[cell]))
            && self.cells("T").all(|cell| board[cell] == self.target)
            && self.cells("Gnf").all(|cell| board[cell] <= self.target)
    }

    /// A board that [has the walls](Self::has_walls), as it lies, in the form that [`FormationRules`](super::rules::FormationRules) take.
    /// `None` if the target has arrived, or if the walls are in place but in a bad order.
    pub fn mask_walls(&self, board: Board) -> Option<Bitboard> {
        if !self.is_in_place(board) {
            return self.mask_displaced_walls(board);
        }
        let is_open = self.cells("G").all(|cell| board[cell] != self.target);
        (is_open && self.is_ordered(board)).then(|| Bitboard::pack(self.with_walls(board)))
    }

    /// `None` if the target cannot be told from a wall of its own value.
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

    /// Whether the walls fall away from the corner. With a smaller wall behind a larger one, the target would
    /// arrive beside the wrong tile, and the table would hold the walls in an order that the search might mend.
    fn is_ordered(&self, board: Board) -> bool {
        let is_behind = |a: Cell, b: Cell| a.row() <= b.row() && a.column() <= b.column();
        self.cells("#").all(|a| {
            self.cells("#")
                .all(|b| !is_behind(a, b) || board[a] >= board[b])
        })
    }
}

fn largest_first(board: Board) -> ArrayVec<Tile, 16> {
    let mut tiles: ArrayVec<Tile, 16> = board.tiles().collect();
    tiles.sort_unstable_by(|a, b| b.cmp(a));
    tiles
}
