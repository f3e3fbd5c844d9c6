//! The formations, as data, and the rules of the small game inside one.

use crate::game::{Bitboard, Board, Cell, Tile};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Formation {
    pub name: &'static str,
    /// `#` is a wall. The target must reach a `G`. Large tiles belong on `G` and `n`, near the
    /// walls, rather than on the far cells `f`.
    pub picture: [&'static str; 4],
    pub target: Tile,
    /// By how much the tiles may add up to more than the target.
    pub spare: u32,
    /// Positions more untidy than this count as lost, which is what keeps a table small.
    pub untidiness: u32,
    /// Up to this chance of success the table is not followed: giving up the formation is then
    /// the better hope, and only the search can judge that.
    pub least_chance: f32,
}

const FIVE_WALLS: [&str; 4] = ["###n", "##Gn", "nnnf", "ffff"];
const SIX_WALLS: [&str; 4] = ["###n", "###G", "nnGf", "ffff"];

const fn formation(
    name: &'static str,
    picture: [&'static str; 4],
    rank: u8,
    spare: u32,
    untidiness: u32,
    least_chance: f32,
) -> Formation {
    Formation { name, picture, target: Tile::from_rank(rank), spare, untidiness, least_chance }
}

/// In order of preference. Each applies in any corner and either way round.
pub const FORMATIONS: [Formation; 6] = [
    formation("five-256", FIVE_WALLS, 8, 40, 3, 0.9),
    formation("five-128", FIVE_WALLS, 7, 40, 3, 0.9),
    formation("five-64", FIVE_WALLS, 6, 52, 5, 0.95),
    formation("five-32", FIVE_WALLS, 5, 52, 5, 0.95),
    formation("six-512", SIX_WALLS, 9, 48, 4, 0.1),
    formation("six-256", SIX_WALLS, 8, 48, 4, 0.3),
];

/// How many tiles of each rank some cells hold.
pub type Counts = [u8; 10];

impl Formation {
    pub fn cells(&self, marks: &'static str) -> impl Iterator<Item = Cell> + Clone + use<> {
        let picture = self.picture;
        Cell::all().filter(move |cell| marks.as_bytes().contains(&picture[cell.row()].as_bytes()[cell.column()]))
    }

    /// Positions are solved in layers of equal tile sum; layer `n` has the sum `2n`.
    pub fn layer_count(&self) -> usize {
        (self.target.value() + self.spare) as usize / 2 + 1
    }

    /// Whether a game passes through it only a few times. Each further wall makes that much rarer.
    pub fn is_rare(&self) -> bool {
        self.cells("#").count() > 5
    }

    pub fn free_sum(&self, board: Board) -> u32 {
        self.cells("Gnf").map(|cell| board[cell].value()).sum()
    }

    /// Whether positions with these tiles on the near and the far cells are in the table.
    pub fn admits(&self, near: &Counts, far: &Counts) -> bool {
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
        (0..near.len()).map(untidiness).sum::<u32>() <= self.untidiness
    }

    /// The free cells of `board` with stand-ins for the walls, if the board is in this
    /// formation as it lies and has the target still to make.
    pub fn fit(&self, board: Board) -> Option<Bitboard> {
        let walls = self.cells("#").map(|cell| board[cell]);
        let are_walls =
            walls.clone().all(|wall| wall >= self.target && walls.clone().filter(|&other| other == wall).count() == 1);
        // With a smaller wall behind a larger one, the target would arrive beside the wrong tile.
        let is_behind = |a: Cell, b: Cell| a.row() <= b.row() && a.column() <= b.column();
        let is_ordered = || self.cells("#").all(|a| self.cells("#").all(|b| !is_behind(a, b) || board[a] >= board[b]));
        let free = self.cells("Gnf").map(|cell| board[cell]);
        let is_open =
            || free.clone().all(|tile| tile <= self.target) && self.cells("G").all(|cell| board[cell] != self.target);
        (are_walls && is_ordered() && is_open()).then(|| Bitboard::pack(self.with_walls(board)))
    }

    /// Ranks from 15 down stand for the walls: they merge with nothing.
    pub fn with_walls(&self, board: Board) -> Board {
        self.cells("#").zip((0..=15).rev()).fold(board, |board, (cell, rank)| board.with(cell, Tile::from_rank(rank)))
    }

    pub fn rules(&self) -> Rules {
        let mask = |cell: Cell| 0xf << (4 * cell.index());
        let target = Bitboard::pack(Board::from_fn(|_| self.target)).bits();
        Rules {
            wall_mask: self.cells("#").map(mask).sum(),
            goals: self.cells("G").map(|cell| (mask(cell), target & mask(cell))).collect(),
        }
    }
}

/// A formation's rules in the form that the inner loops need.
pub struct Rules {
    wall_mask: u64,
    /// For each goal cell its mask, and the target in it.
    goals: Vec<(u64, u64)>,
}

impl Rules {
    /// The chance of success, 0 or 1, if the move from `board` to `after` decides it at once.
    #[inline]
    pub fn verdict(&self, board: Bitboard, after: Bitboard) -> Option<f32> {
        if after == board || (after.bits() ^ board.bits()) & self.wall_mask != 0 {
            Some(0.0)
        } else {
            self.goals.iter().any(|&(mask, target)| after.bits() & mask == target).then_some(1.0)
        }
    }
}

/// The mean of `value` over all spawns on `after`.
#[inline]
pub fn over_spawns(after: Bitboard, four_chance: f32, mut value: impl FnMut(Bitboard, Tile) -> f32) -> f32 {
    let (mut twos, mut fours, mut cells) = (0.0, 0.0, 0.0);
    for (two, four) in after.with_spawn(Tile::TWO).zip(after.with_spawn(Tile::FOUR)) {
        twos += value(two, Tile::TWO);
        fours += value(four, Tile::FOUR);
        cells += 1.0;
    }
    (twos + (fours - twos) * four_chance) / cells
}
