//! Values the moves of a position with a table that holds only some afterstates. Where one is
//! missing, a short expectimax search leads back to stored ones.

use foldhash::HashMap;

use super::{
    rules::{FormationRules, FormationTransition},
    table::FormationChanceTable,
};
use crate::game::Bitboard;

/// A game that leaves the table is credited with this share of the chance of those that stay in it.
/// So of two equal moves, the one that the table can follow is chosen.
const UNKNOWN_DISCOUNT: f32 = 0.9;
/// The search goes deeper while this share or more of the best move's games leave the table. A
/// lower limit gives more exact chances, and takes longer.
const MAX_UNKNOWN_SHARE: f32 = 0.01;
/// The depth, in moves, at which the search ends however many games are still unknown.
const MAX_DEPTH: u8 = 3;
/// When the known games' success is extrapolated to the unknown ones, their share is taken to be at
/// least this, since a few known games say little about many unknown ones.
const MIN_KNOWN_SHARE: f32 = 0.5;

/// The outcomes of the games that continue from a board, as shares of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeOutcomeShares {
    /// The share that succeed.
    success: f32,
    /// The share that leave the table, and do not return to it within the search's depth.
    unknown: f32,
}

impl ProbeOutcomeShares {
    const UNKNOWN: Self = Self {
        success: 0.0,
        unknown: 1.0,
    };

    const fn known(success: f32) -> Self {
        Self {
            success,
            unknown: 0.0,
        }
    }

    /// The chance of success, if the unknown games go a little worse than the others.
    fn chance(self) -> f32 {
        let known = (1.0 - self.unknown).max(MIN_KNOWN_SHARE);
        (self.success + UNKNOWN_DISCOUNT * self.unknown * self.success / known).min(1.0)
    }

    /// The estimate with the higher chance; `self` on a tie.
    fn better(self, other: Self) -> Self {
        if other.chance() > self.chance() {
            other
        } else {
            self
        }
    }
}

/// Estimates by afterstate and depth, kept because the next moves need them again. Each table needs
/// its own.
pub type ProbeCache = HashMap<(Bitboard, u8), ProbeOutcomeShares>;

/// A search in one table.
pub struct TableProbeSearch<'a> {
    pub table: &'a FormationChanceTable,
    pub rules: &'a FormationRules,
    pub cache: &'a mut ProbeCache,
}

impl TableProbeSearch<'_> {
    /// The chance of success after each of [`Direction::ALL`](crate::game::Direction::ALL). It is 0
    /// for a move that is illegal, or leads where good play never goes. `None` if the walls are
    /// displaced and no move leads to a stored afterstate.
    ///
    /// Each chance is a mean over the next spawn. That is more precise than one stored chance, and
    /// limits the effect of a false fingerprint match.
    pub fn move_chances(&mut self, board: Bitboard) -> Option<[f32; 4]> {
        let transitions = self.rules.transitions(board);
        let is_stored = |transition: &FormationTransition| match *transition {
            FormationTransition::Afterstate(after) => self.table.chance(after).is_some(),
            FormationTransition::Illegal | FormationTransition::TargetMade(_) => false,
        };
        if !self.rules.is_in_place(board) && !transitions.iter().any(is_stored) {
            return None;
        }
        let mut depth = 1;
        loop {
            let estimates = transitions.map(|transition| match transition {
                FormationTransition::Illegal => ProbeOutcomeShares::known(0.0),
                FormationTransition::TargetMade(chance) => ProbeOutcomeShares::known(chance),
                FormationTransition::Afterstate(after) if self.rules.is_in_place(after) => {
                    self.chance_node(after, depth)
                }
                FormationTransition::Afterstate(after) if self.table.chance(after).is_some() => {
                    self.chance_node(after, 1)
                }
                FormationTransition::Afterstate(_) => ProbeOutcomeShares::known(0.0),
            });
            let best = estimates
                .into_iter()
                .fold(ProbeOutcomeShares::UNKNOWN, ProbeOutcomeShares::better);
            if best.unknown < MAX_UNKNOWN_SHARE || depth == MAX_DEPTH {
                return Some(estimates.map(ProbeOutcomeShares::chance));
            }
            depth += 1;
        }
    }

    /// The estimate for `after`, averaged over its spawns and searched up to `depth` moves ahead.
    fn chance_node(&mut self, after: Bitboard, depth: u8) -> ProbeOutcomeShares {
        if let Some(&estimate) = self.cache.get(&(after, depth)) {
            return estimate;
        }
        let mut unknown = 0.0;
        let success = self.rules.mean_over_spawns(after, |spawn| {
            let estimate = self.max_node(spawn.board, depth - 1);
            unknown += spawn.chance * estimate.unknown;
            estimate.success
        });
        let estimate = ProbeOutcomeShares { success, unknown };
        self.cache.insert((after, depth), estimate);
        estimate
    }

    /// The estimate for the best of the stored moves. If none is stored, the moves that keep the
    /// walls in place are searched `depth` moves further.
    fn max_node(&mut self, board: Bitboard, depth: u8) -> ProbeOutcomeShares {
        let transitions = self.rules.transitions(board);
        let stored = transitions
            .into_iter()
            .filter_map(|transition| match transition {
                FormationTransition::Illegal => None,
                FormationTransition::TargetMade(chance) => Some(chance),
                FormationTransition::Afterstate(after) => self.table.chance(after),
            });
        if let Some(chance) = stored.reduce(f32::max) {
            return ProbeOutcomeShares::known(chance);
        }
        let rules = self.rules;
        let in_place = transitions
            .into_iter()
            .filter_map(|transition| match transition {
                FormationTransition::Afterstate(after) if rules.is_in_place(after) => Some(after),
                _ => None,
            });
        in_place
            .map(|after| {
                if depth == 0 {
                    ProbeOutcomeShares::UNKNOWN
                } else {
                    self.chance_node(after, depth)
                }
            })
            .reduce(ProbeOutcomeShares::better)
            .unwrap_or(ProbeOutcomeShares::known(0.0))
    }
}
