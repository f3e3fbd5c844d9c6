//! Looks boards up in the tables.

use std::sync::Arc;

use super::{catalogue::CATALOGUE, table::RiskTable};
use crate::{
    engine::eval::risk::{RiskEvaluator, formation::is_endgame},
    game::{Bitboard, SpawnOdds},
};

/// How far a game's chance of a 4 may be from a table's. This lets the built-in tables serve a game
/// with no 4s at all, and one with twice as many.
const FOUR_CHANCE_TOLERANCE: f64 = 0.11;
/// In a step that has a table, the network's odds for a board that it lacks are multiplied by this.
/// Otherwise play would leave the table wherever the network errs on the hopeful side.
const MISS_ODDS_FACTOR: f32 = 1.15;

/// Whether a table that was solved for `four_chance` is of use in a game with these odds.
pub fn is_compatible_with_odds(four_chance: f32, odds: &SpawnOdds) -> bool {
    odds.four_chance()
        .is_some_and(|chance| (chance - f64::from(four_chance)).abs() <= FOUR_CHANCE_TOLERANCE)
}

/// Any number of tables, which clones share.
#[derive(Clone, Default)]
pub struct EndgameTables {
    all: Vec<Arc<RiskTable>>,
    /// Those that are looked up: at first all, and then those that suit the spawn odds.
    in_use: Vec<Arc<RiskTable>>,
}

impl EndgameTables {
    pub(super) fn new(tables: impl IntoIterator<Item = RiskTable>) -> Self {
        let all: Vec<_> = tables.into_iter().map(Arc::new).collect();
        Self {
            in_use: all.clone(),
            all,
        }
    }

    pub(super) fn built_in() -> Self {
        Self::new(CATALOGUE.iter().filter_map(RiskTable::built_in))
    }

    #[cfg(test)]
    pub(super) fn count(&self) -> usize {
        self.in_use.len()
    }

    /// The same tables, of which only those that suit these odds are looked up. Any odds that
    /// were given before no longer count.
    pub fn for_odds(&self, odds: &SpawnOdds) -> Self {
        let suits = |table: &&Arc<RiskTable>| is_compatible_with_odds(table.four_chance(), odds);
        Self {
            all: self.all.clone(),
            in_use: self.all.iter().filter(suits).cloned().collect(),
        }
    }

    /// The risk of an afterstate by the table that holds it, or else by `network`.
    #[inline]
    pub fn risk(&self, after: Bitboard, network: &RiskEvaluator) -> f32 {
        let Some(table) = self.table_for(after) else {
            return network.risk(after);
        };
        table.risk(after).unwrap_or_else(|| {
            let risk = network.risk(after);
            let raised = risk * MISS_ODDS_FACTOR;
            raised / (raised + (1.0 - risk))
        })
    }

    /// The name of the table that holds this afterstate, and its risk of losing soon.
    #[inline]
    pub fn probe(&self, after: Bitboard) -> Option<(&'static str, f32)> {
        let table = self.table_for(after)?;
        Some((table.name(), table.risk(after)?))
    }

    /// The table of the step that `after` is in.
    #[inline]
    fn table_for(&self, after: Bitboard) -> Option<&RiskTable> {
        if !is_endgame(after) {
            return None;
        }
        let sum = after.tile_sum();
        self.in_use
            .iter()
            .map(Arc::as_ref)
            .find(|table| table.covers(sum))
    }
}
