//! Lets a search, and the training of the risk network, see a formation coming.
//!
//! With six walls only a table plays well. Left to itself the network would fear them, and put off the very
//! merge that brings the table in.

use std::sync::Arc;

use super::advice::{EndgameTablebase, is_compatible_with_odds};
use crate::game::{Bitboard, SpawnOdds, Symmetry};

/// The boards on which games enter a formation of six walls: the first half of each such table.
#[derive(Clone, Default)]
pub struct FormationEntryLookup {
    endgames: Arc<[EndgameTablebase]>,
    /// The places of those whose table suits the game's odds.
    compatible: Vec<usize>,
}

impl FormationEntryLookup {
    pub fn new(endgames: Arc<[EndgameTablebase]>, odds: &SpawnOdds) -> Self {
        let mut entries = Self {
            endgames,
            compatible: Vec::new(),
        };
        entries.set_spawn_odds(odds);
        entries
    }

    /// From now on, only the tables that suit these odds are asked.
    pub fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        let is_suited = |&at: &usize| {
            let EndgameTablebase {
                formation, table, ..
            } = &self.endgames[at];
            formation.has_twin() && is_compatible_with_odds(table.four_chance(), odds)
        };
        self.compatible = (0..self.endgames.len()).filter(is_suited).collect();
    }

    /// For an afterstate that is an entry, the share of the formation's best chance that it gives up. What any
    /// entry must risk later is left out, as the network too leaves out what is far away.
    #[inline]
    pub fn risk(&self, after: Bitboard) -> Option<f32> {
        const FROM_256: u64 = 0x8888_8888_8888_8888;
        let may_have_six_walls = (after.bits() & FROM_256).count_ones() >= 6;
        may_have_six_walls.then(|| self.look_up(after))?
    }

    fn look_up(&self, after: Bitboard) -> Option<f32> {
        let board = after.unpack();
        self.compatible.iter().find_map(|&at| {
            let EndgameTablebase {
                formation, table, ..
            } = &self.endgames[at];
            if !formation.has_walls(board)
                || formation.free_sum(board) >= formation.target.value() / 2
            {
                return None;
            }
            let mut views = Symmetry::ALL
                .into_iter()
                .map(|symmetry| symmetry.apply_to_board(board));
            let view = views.find(|&view| formation.is_in_place(view))?;
            let chance = table.chance(formation.mask_walls(view)?)?;
            Some((1.0 - chance / formation.max_entry_chance).max(0.0))
        })
    }
}
