//! Values the moves of a position by a table that holds only some afterstates. Where one is missing, a short
//! search leads back to stored ones.

use foldhash::HashMap;

use super::{
    rules::{FormationRules, FormationTransition},
    table::AfterstateTable,
};
use crate::game::Bitboard;

/// A game that leaves the table counts this share of the chance of those that stay. So of two equal moves, the
/// one that the table can follow is chosen.
const UNKNOWN_DISCOUNT: f32 = 0.9;
/// The search goes deeper while more than this share of the best move's games leave the table,
const MAX_UNKNOWN_SHARE: f32 = 0.01;
/// up to this many moves.
const MAX_DEPTH: u8 = 3;

/// What is known of the games that go on from a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SuccessEstimate {
    /// The share that succeed.
    success: f32,
    /// The share that leave the table and were not followed back.
    unknown: f32,
}

impl SuccessEstimate {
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
        // A few known games say little about many unknown ones.
        let known = (1.0 - self.unknown).max(0.5);
        (self.success + UNKNOWN_DISCOUNT * self.unknown * self.success / known).min(1.0)
    }

    fn better(self, other: Self) -> Self {
        if other.chance() > self.chance() {
            other
        } else {
            self
        }
    }
}

/// Outlooks by afterstate and depth, which the next moves need again. It serves one table.
pub type ProbeCache = HashMap<(Bitboard, u8), SuccessEstimate>;

/// A table, with what a search in it needs.
pub struct TableProbe<'a> {
    pub table: &'a AfterstateTable,
    pub rules: &'a FormationRules,
    pub memo: &'a mut ProbeCache,
}

impl TableProbe<'_> {
    /// The chance of success after each of [`Direction::ALL`](crate::game::Direction::ALL). It is 0 for a move
    /// that is illegal, or leads where good play never goes.
    ///
    /// Each is a mean over the next spawn. That is finer than one stored chance, and blunts a false match.
    /// `None` if the walls have slid where the table does not follow them.
    pub fn move_chances(&mut self, board: Bitboard) -> Option<[f32; 4]> {
        let steps = self.rules.transitions(board);
        let is_stored = |step: &FormationTransition| matches!(step, FormationTransition::Afterstate(after) if self.table.chance(*after).is_some());
        if !self.rules.is_in_place(board) && !steps.iter().any(is_stored) {
            return None;
        }
        let mut depth = 1;
        loop {
            let outlooks = steps.map(|step| match step {
                FormationTransition::Illegal => SuccessEstimate::known(0.0),
                FormationTransition::TargetMade(chance) => SuccessEstimate::known(chance),
                FormationTransition::Afterstate(after) if self.rules.is_in_place(after) => {
                    self.chance_node(after, depth)
                }
                FormationTransition::Afterstate(after) if self.table.chance(after).is_some() => {
                    self.chance_node(after, 1)
                }
                FormationTransition::Afterstate(_) => SuccessEstimate::known(0.0),
            });
            let best = outlooks
                .into_iter()
                .fold(SuccessEstimate::UNKNOWN, SuccessEstimate::better);
            if best.unknown < MAX_UNKNOWN_SHARE || depth == MAX_DEPTH {
                return Some(outlooks.map(SuccessEstimate::chance));
            }
            depth += 1;
        }
    }

    /// Follows the games from `after` for up to `depth` moves.
    fn chance_node(&mut self, after: Bitboard, depth: u8) -> SuccessEstimate {
        if let Some(&outlook) = self.memo.get(&(after, depth)) {
            return outlook;
        }
        let mut unknown = 0.0;
        let success = self.rules.mean_over_spawns(after, |spawned| {
            let outlook = self.max_node(spawned.board, depth - 1);
            unknown += spawned.chance * outlook.unknown;
            outlook.success
        });
        let outlook = SuccessEstimate { success, unknown };
        self.memo.insert((after, depth), outlook);
        outlook
    }

    /// The best of the stored moves. If none is stored, the best by a search of `depth` more.
    fn max_node(&mut self, board: Bitboard, depth: u8) -> SuccessEstimate {
        let steps = self.rules.transitions(board);
        let stored = steps.into_iter().filter_map(|step| match step {
            FormationTransition::Illegal => None,
            FormationTransition::TargetMade(chance) => Some(chance),
            FormationTransition::Afterstate(after) => self.table.chance(after),
        });
        if let Some(chance) = stored.reduce(f32::max) {
            return SuccessEstimate::known(chance);
        }
        let rules = self.rules;
        let in_place = steps.into_iter().filter_map(|step| match step {
            FormationTransition::Afterstate(after) if rules.is_in_place(after) => Some(after),
            _ => None,
        });
        let outlooks = in_place.map(|after| {
            if depth == 0 {
                SuccessEstimate::UNKNOWN
            } else {
                self.chance_node(after, depth)
            }
        });
        outlooks
            .reduce(SuccessEstimate::better)
            .unwrap_or(SuccessEstimate::known(0.0))
    }
}
