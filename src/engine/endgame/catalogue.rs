//! The formations that have tables, and the tables that are built in.
//!
//! `bot2048 tables build --size 1 --out assets/tables` rebuilds those.

use super::formation::Formation;
use crate::game::Tile;

/// The chance of a 4 that the built-in tables were solved for.
pub const BUILT_IN_FOUR_CHANCE: f32 = 0.1;

/// A formation, and its built-in table.
#[derive(Clone, Copy)]
pub struct CatalogueEntry {
    pub formation: Formation,
    pub built_in: &'static [u8],
}

/// A [`CatalogueEntry`] with this name, and the file of that name in assets/tables.
macro_rules! spec {
    ($name:literal, $formation:expr) => {
        CatalogueEntry {
            formation: Formation {
                name: $name,
                ..$formation
            },
            built_in: include_bytes!(concat!(
                "../../../assets/tables/",
                $name,
                "-fours-0.1-v2.table"
            )),
        }
    };
}

const fn tile(value: u32) -> Tile {
    Tile::from_rank(value.ilog2() as u8)
}

const FIVE_WALLS: Formation = Formation {
    name: "",
    diagram: ["###n", "##Gn", "nnnf", "ffff"],
    target: tile(256),
    allows_larger_walls: false,
    max_leftover_walls: usize::MAX,
    displaced_merge_value: 0.0,
    max_excess_sum: 40,
    max_disorder: 3,
    table_size: 900_000,
    min_chance: 0.9,
    max_entry_chance: 1.0,
};
const SIX_WALLS: Formation = Formation {
    diagram: ["###n", "##TG", "nnGn", "ffff"],
    // The merges that follow clear the board, so it hardly matters where the walls stood.
    displaced_merge_value: 0.99,
    max_excess_sum: 48,
    max_disorder: 4,
    ..FIVE_WALLS
};
const SIX_WALLS_512: Formation = Formation {
    target: tile(512),
    min_chance: 0.1,
    max_entry_chance: 0.87,
    ..SIX_WALLS
};

/// Every formation, in order of preference: the table that looks furthest ahead comes first.
pub static CATALOGUE: [CatalogueEntry; 6] = [
    spec!(
        "six-1024",
        Formation {
            target: tile(1024),
            table_size: 390_000,
            min_chance: 0.01,
            max_entry_chance: 0.14,
            ..SIX_WALLS
        }
    ),
    spec!(
        "six-512",
        Formation {
            max_leftover_walls: 1,
            table_size: 1_100_000,
            ..SIX_WALLS_512
        }
    ),
    // For when several walls remain after the merges. Leaving those out of place loses many games.
    spec!(
        "six-512-tidy",
        Formation {
            displaced_merge_value: 0.6,
            table_size: 250_000,
            max_entry_chance: 0.86,
            ..SIX_WALLS_512
        }
    ),
    // Five or six walls stay after its merge, and the next table needs them in place.
    spec!(
        "six-256",
        Formation {
            target: tile(256),
            displaced_merge_value: 0.9,
            table_size: 500_000,
            min_chance: 0.3,
            ..SIX_WALLS
        }
    ),
    spec!(
        "five-256",
        Formation {
            allows_larger_walls: true,
            ..FIVE_WALLS
        }
    ),
    spec!(
        "five-128",
        Formation {
            target: tile(128),
            table_size: 500_000,
            ..FIVE_WALLS
        }
    ),
];
