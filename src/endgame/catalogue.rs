//! The formations that have tables, and the tables that are built in.
//!
//! `bot2048 tables build --size 1 --out assets/tables` makes those anew.

use super::formation::Formation;
use crate::game::Tile;

/// The chance of a 4 that the built-in tables were solved for.
pub const BUILT_IN_FOUR_CHANCE: f32 = 0.1;

/// A formation, and its built-in table.
#[derive(Clone, Copy)]
pub struct Listing {
    pub formation: Formation,
    pub built_in: &'static [u8],
}

macro_rules! listing {
    ($name:literal, $formation:expr) => {
        Listing {
            formation: Formation { name: $name, ..$formation },
            built_in: include_bytes!(concat!("../../assets/tables/", $name, "-fours-0.1-v2.table")),
        }
    };
}

const fn tile(value: u32) -> Tile {
    Tile::from_rank(value.ilog2() as u8)
}

const FIVE: Formation = Formation {
    name: "",
    picture: ["###n", "##Gn", "nnnf", "ffff"],
    target: tile(256),
    takes_larger_walls: false,
    most_left_over: usize::MAX,
    untidy_merge: 0.0,
    spare: 40,
    untidiness: 3,
    kept: 900_000,
    least_chance: 0.9,
    best_chance: 1.0,
};
const SIX: Formation = Formation {
    picture: ["###n", "##TG", "nnGn", "ffff"],
    // Where the merges that follow clear the board, it hardly matters where the walls stood.
    untidy_merge: 0.99,
    spare: 48,
    untidiness: 4,
    ..FIVE
};
const SIX_512: Formation = Formation { target: tile(512), least_chance: 0.1, best_chance: 0.87, ..SIX };

/// In order of preference: the table that sees furthest comes first.
pub static CATALOGUE: [Listing; 6] = [
    listing!("six-1024", Formation { target: tile(1024), kept: 390_000, least_chance: 0.01, best_chance: 0.14, ..SIX }),
    listing!("six-512", Formation { most_left_over: 1, kept: 1_100_000, ..SIX_512 }),
    // Walls that are left over and out of place lose many a game.
    listing!("six-512-tidy", Formation { untidy_merge: 0.6, kept: 250_000, best_chance: 0.86, ..SIX_512 }),
    // Five or six walls stay after its merge, and the next table needs them in place.
    listing!("six-256", Formation { target: tile(256), untidy_merge: 0.9, kept: 500_000, least_chance: 0.3, ..SIX }),
    listing!("five-256", Formation { takes_larger_walls: true, ..FIVE }),
    listing!("five-128", Formation { target: tile(128), kept: 500_000, ..FIVE }),
];
