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
    untidy_merge: 0.0,
    spare: 40,
    untidiness: 3,
    kept: 900_000,
    least_chance: 0.9,
    best_chance: 1.0,
};
const SIX: Formation = Formation {
    picture: ["###n", "##TG", "nnGn", "ffff"],
    // The merges that follow mostly clear the board. Where the walls are scattered far, this is too hopeful.
    untidy_merge: 0.99,
    spare: 48,
    untidiness: 4,
    ..FIVE
};

/// In order of preference: the table that sees furthest comes first.
pub static CATALOGUE: [Listing; 5] = [
    listing!("six-1024", Formation { target: tile(1024), kept: 600_000, least_chance: 0.01, best_chance: 0.14, ..SIX }),
    listing!("six-512", Formation { target: tile(512), kept: 1_100_000, least_chance: 0.1, best_chance: 0.87, ..SIX }),
    // Five or six walls stay after its merge, and the next table needs them in place.
    listing!("six-256", Formation { target: tile(256), untidy_merge: 0.9, kept: 500_000, least_chance: 0.3, ..SIX }),
    listing!("five-256", Formation { takes_larger_walls: true, ..FIVE }),
    listing!("five-128", Formation { target: tile(128), kept: 500_000, ..FIVE }),
];
