//! Lets the search, and the training of the risk network, see a formation coming.
//!
//! With six walls only a table plays well. On its own, the network would rate such boards as risky,
//! and put off the very merge that lets the table take over.

use std::sync::Arc;

use super::advice::{EndgameTablebase, is_compatible_with_odds};
use crate::game::{Bitboard, SpawnOdds, Symmetry};

/// The top bit of each cell of a bitboard, which is set for a tile from 256 up.
const LARGE_TILE_BITS: u64 = 0x8888_8888_8888_8888;
/// A formation with a twin has six walls, all from 256 up. Counting such tiles rules out most
/// boards cheaply.
const MIN_LARGE_TILES: u32 = 6;

/// Looks up the boards on which games enter a formation of six walls: those whose free tiles add up
/// to less than half the target.
#[derive(Clone, Default)]
pub struct FormationEntryLookup {
    endgames: Arc<[EndgameTablebase]>,
    /// The indices of the six-wall tables that suit the game's odds.
    compatible: Vec<usize>,
}

impl FormationEntryLookup {
    pub fn new(endgames: Arc<[EndgameTablebase]>, odds: &SpawnOdds) -> Self {
        let mut lookup = Self {
            endgames,
            compatible: Vec::new(),
        };
        lookup.set_spawn_odds(odds);
        lookup
    }

    /// Restricts look-ups to the tables that suit these odds.
    pub fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        let is_compatible = |&index: &usize| {
            let endgame = &self.endgames[index];
            endgame.formation.has_twin()
                && is_compatible_with_odds(endgame.table.four_chance(), odds)
        };
        self.compatible = (0..self.endgames.len()).filter(is_compatible).collect();
    }

    /// The share of the formation's best chance that is lost by entering it at `after`. `None` if
    /// the afterstate is not a stored entry. The risk that every entry runs later is left out, as
    /// the network also leaves out distant risks.
    #[inline]
    pub fn risk(&self, after: Bitboard) -> Option<f32> {
        if (after.bits() & LARGE_TILE_BITS).count_ones() >= MIN_LARGE_TILES {
            self.look_up(after)
        } else {
            None
        }
    }

    fn look_up(&self, after: Bitboard) -> Option<f32> {
        let board = after.unpack();
        self.compatible.iter().find_map(|&index| {
            let EndgameTablebase {
                formation, table, ..
            } = &self.endgames[index];
            if !formation.has_walls(board)
                || formation.free_sum(board) >= formation.target.value() / 2
            {
                return None;
            }
            let oriented = Symmetry::ALL
                .into_iter()
                .map(|symmetry| symmetry.apply_to_board(board))
                .find(|&oriented| formation.is_in_place(oriented))?;
            let chance = table.chance(formation.mask_walls(oriented)?)?;
            Some((1.0 - chance / formation.max_entry_chance).max(0.0))
        })
    }
}
