//! Looks up a game's board in the tables, in whichever orientation fits.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::{
    formation::Formation,
    probe::{ProbeCache, TableProbeSearch},
    rules::FormationRules,
    table::FormationChanceTable,
};
use crate::game::{Board, Direction, SpawnOdds, Symmetry, Tile};

/// How far a game's chance of a 4 may be from a table's. This lets the built-in tables serve a game
/// with no 4s at all, and one with twice as many.
const FOUR_CHANCE_TOLERANCE: f64 = 0.11;
/// A table's [`ProbeCache`] is cleared once it is larger than this. A lower limit repeats more
/// searches, and a higher one holds more boards that the game has left behind.
const MAX_CACHE_ENTRIES: usize = 20_000;

/// One table's evaluation of the four moves.
#[derive(Clone, Copy)]
pub struct EndgameAdvice {
    /// The formation's name.
    pub formation: &'static str,
    /// The chance of making the target after each of [`Direction::ALL`].
    pub chances: [f32; 4],
    /// By how much the sum of the free tiles falls short of the target.
    pub shortfall: u32,
    /// The tile that results from the target and the merges that follow it.
    pub resulting_tile: Tile,
    /// At or below this chance, giving up the formation is more promising, and the table cannot
    /// tell by how much.
    pub min_chance: f32,
}

/// A formation with its table.
pub struct EndgameTablebase {
    pub(super) formation: Formation,
    rules: FormationRules,
    pub(super) table: FormationChanceTable,
}

impl EndgameTablebase {
    pub fn new(formation: &Formation, table: FormationChanceTable) -> Self {
        Self {
            formation: *formation,
            rules: FormationRules::new(formation, table.four_chance()),
            table,
        }
    }

    /// `None` if the board is not in this formation, or if its best chance is too low to follow.
    fn advise(&self, board: Board, cache: &mut ProbeCache) -> Option<EndgameAdvice> {
        let Self {
            formation,
            rules,
            table,
        } = self;
        if !formation.has_walls(board) {
            return None;
        }
        if cache.len() > MAX_CACHE_ENTRIES {
            cache.clear();
        }
        let mut probe = TableProbeSearch {
            table,
            rules,
            cache,
        };
        let mut orientations = ArrayVec::from(
            Symmetry::ALL.map(|symmetry| (symmetry, symmetry.apply_to_board(board))),
        );
        // Seen from any other corner, walls that are in place would pass for displaced ones.
        if orientations
            .iter()
            .any(|&(_, oriented)| formation.is_in_place(oriented))
        {
            orientations.retain(|(_, oriented)| formation.is_in_place(*oriented));
        }
        let move_chances = |(symmetry, oriented): (Symmetry, Board)| {
            let chances = probe.move_chances(formation.mask_walls(oriented)?)?;
            Some(
                Direction::ALL
                    .map(|direction| chances[symmetry.apply_to_direction(direction) as usize]),
            )
        };
        let best = |chances: &[f32; 4]| chances.iter().copied().fold(0.0, f32::max);
        let chances = orientations
            .into_iter()
            .filter_map(move_chances)
            .max_by(|a, b| best(a).total_cmp(&best(b)))?;
        (best(&chances) > formation.min_chance).then(|| EndgameAdvice {
            formation: formation.name,
            chances,
            shortfall: formation
                .target
                .value()
                .saturating_sub(formation.free_sum(board)),
            resulting_tile: formation.resulting_tile(board),
            min_chance: formation.min_chance,
        })
    }
}

/// Whether a table that was solved for `four_chance` is of use in a game with these odds.
pub fn is_compatible_with_odds(four_chance: f32, odds: &SpawnOdds) -> bool {
    odds.four_chance()
        .is_some_and(|chance| (chance - f64::from(four_chance)).abs() <= FOUR_CHANCE_TOLERANCE)
}

/// Finds the table that applies to a board, in any rotation or reflection.
pub struct EndgameAdviser {
    /// In order of preference.
    endgames: Arc<[EndgameTablebase]>,
    /// One for each endgame; `None` while its table does not suit the game's odds.
    caches: Vec<Option<ProbeCache>>,
}

impl EndgameAdviser {
    pub fn new(endgames: Arc<[EndgameTablebase]>) -> Self {
        Self {
            caches: vec![Some(ProbeCache::default()); endgames.len()],
            endgames,
        }
    }

    /// Restricts the advice to the tables that suit these odds, and clears their caches.
    pub fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        let new_cache = |endgame: &EndgameTablebase| {
            is_compatible_with_odds(endgame.table.four_chance(), odds).then(ProbeCache::default)
        };
        self.caches = self.endgames.iter().map(new_cache).collect();
    }

    /// The advice of the first table that fits the board and gives more than its minimum chance.
    /// `None` if there is no such table.
    pub fn advise(&mut self, board: Board) -> Option<EndgameAdvice> {
        self.endgames
            .iter()
            .zip(&mut self.caches)
            .find_map(|(endgame, cache)| endgame.advise(board, cache.as_mut()?))
    }
}
