//! The rules of 2048, written apart from the bot's.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone)]
pub struct Game {
    pub rows: [[u32; 4]; 4],
    pub score: u32,
    pub moves: u32,
    rng: Xoshiro256PlusPlus,
}

/// For a way to slide: the row and column of the cell that is `depth` from the wall in line `line`.
pub type Way = fn(usize, usize) -> (usize, usize);
pub const LEFT: Way = |line, depth| (line, depth);
pub const RIGHT: Way = |line, depth| (line, 3 - depth);
pub const UP: Way = |line, depth| (depth, line);
pub const DOWN: Way = |line, depth| (3 - depth, line);

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut game = Self {
            rows: [[0; 4]; 4],
            score: 0,
            moves: 0,
            rng: SeedableRng::seed_from_u64(seed),
        };
        game.spawn();
        game.spawn();
        game
    }

    pub fn slide(&mut self, way: Way) {
        let before = self.rows;
        for line in 0..4 {
            let cells = [0, 1, 2, 3].map(|depth| way(line, depth));
            let mut tiles = cells
                .iter()
                .map(|&(row, column)| before[row][column])
                .filter(|&tile| tile > 0)
                .peekable();
            for (row, column) in cells {
                let mut tile = tiles.next().unwrap_or(0);
                if tiles.next_if_eq(&tile).is_some() {
                    tile *= 2;
                    self.score += tile;
                }
                self.rows[row][column] = tile;
            }
        }
        if self.rows != before {
            self.moves += 1;
            self.spawn();
        }
    }

    fn spawn(&mut self) {
        let cells = self.rows.as_flattened_mut();
        let empty: Vec<usize> = (0..cells.len())
            .filter(|&index| cells[index] == 0)
            .collect();
        cells[*empty.choose(&mut self.rng).unwrap()] =
            if self.rng.random_bool(0.1) { 4 } else { 2 };
    }
}
