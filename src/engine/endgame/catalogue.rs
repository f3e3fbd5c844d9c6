//! The steps of the game that have tables, and the tables that are built in.
//!
//! `bot2048 tables build --size 1 --out assets/tables` rebuilds those.

use std::ops::Range;

use crate::game::{Bitboard, Tile};

/// The chance of a 4 that the built-in tables were solved for.
pub const BUILT_IN_FOUR_CHANCE: f32 = 0.1;

/// What one table covers. A *step* is the making of one tile beside some larger ones.
#[derive(Clone, Copy, Debug)]
pub struct TableSpec {
    pub name: &'static str,
    /// The tile that each step makes. Until then, the tiles of at least this value are mere *walls*.
    pub target: Tile,
    /// Each step is given by the tile sum at which it ends: with a target of 1024, 32768 stands for
    /// the sums from 31744 up to it. The steps of one group have as many walls and end alike, so
    /// the solution of the first serves them all.
    pub step_groups: &'static [&'static [u32]],
    /// How many afterstates the table holds.
    pub table_size: usize,
    /// The file of the built-in table.
    pub built_in: &'static [u8],
}

impl TableSpec {
    /// The tile sums of the steps that are solved, in ascending order.
    pub fn solved_steps(&self) -> impl Iterator<Item = Range<u32>> {
        self.step_groups.iter().map(|group| self.step(group[0]))
    }

    /// Whether a board with this tile sum is in one of the steps.
    #[inline]
    pub fn covers(&self, tile_sum: u32) -> bool {
        let mut goals = self.step_groups.iter().copied().flatten();
        goals.any(|&goal| self.step(goal).contains(&tile_sum))
    }

    fn step(&self, goal: u32) -> Range<u32> {
        goal - self.target.value()..goal
    }

    /// What stands for `after` in the table: the same for all its symmetries, and whatever the
    /// values of its walls.
    #[inline]
    pub fn key(&self, after: Bitboard) -> Bitboard {
        let symmetries = after.with_walls_from(self.target).symmetries();
        symmetries.into_iter().fold(symmetries[0], Bitboard::max)
    }
}

macro_rules! built_in {
    ($name:literal) => {
        include_bytes!(concat!(
            "../../../assets/tables/",
            $name,
            "-fours-0.1-v3.table"
        ))
    };
}

/// Every table. Each is named for the hardest part of its steps: `six-512` ends with six large
/// tiles, and makes a second 512 beside them.
pub static CATALOGUE: [TableSpec; 4] = [
    TableSpec {
        name: "six-256",
        target: Tile::from_rank(9),
        step_groups: &[&[24576, 16384, 28672, 30720]],
        table_size: 80_000,
        built_in: built_in!("six-256"),
    },
    TableSpec {
        name: "six-512",
        target: Tile::from_rank(10),
        step_groups: &[&[32768, 49152]],
        table_size: 450_000,
        built_in: built_in!("six-512"),
    },
    // Three or more large tiles outlast these steps, so it matters where they are left.
    TableSpec {
        name: "six-512-tidy",
        target: Tile::from_rank(10),
        step_groups: &[&[63488, 57344, 61440]],
        table_size: 250_000,
        built_in: built_in!("six-512-tidy"),
    },
    TableSpec {
        name: "six-1024",
        target: Tile::from_rank(10),
        step_groups: &[&[64512], &[65536]],
        table_size: 290_000,
        built_in: built_in!("six-1024"),
    },
];
