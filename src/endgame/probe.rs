//! Values the moves of a position by a table that holds only some afterstates. Where one is missing, a short
//! search leads back to stored ones.

use foldhash::HashMap;

use super::{
    rules::{Rules, Step},
    table::Table,
};
use crate::game::Bitboard;

/// A game that leaves the table counts this share of the chance of those that stay. So of two equal moves, the
/// one that the table can follow is chosen.
const HOPE: f32 = 0.9;
/// The search goes deeper while more than this share of the best move's games leave the table,
const MOST_UNKNOWN: f32 = 0.01;
/// up to this many moves.
const DEEPEST: u8 = 3;

/// What is known of the games that go on from a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    /// The share that succeed.
    success: f32,
    /// The share that leave the table and were not followed back.
    unknown: f32,
}

impl Outlook {
    const UNKNOWN: Self = Self { success: 0.0, unknown: 1.0 };

    const fn known(success: f32) -> Self {
        Self { success, unknown: 0.0 }
    }

    /// The chance of success, if the unknown games go a little worse than the others.
    fn chance(self) -> f32 {
        // A few known games say little about many unknown ones.
        let known = (1.0 - self.unknown).max(0.5);
        (self.success + HOPE * self.unknown * self.success / known).min(1.0)
    }

    fn better(self, other: Self) -> Self {
        if other.chance() > self.chance() { other } else { self }
    }
}

/// Outlooks by afterstate and depth, which the next moves need again. It serves one table.
pub type Memo = HashMap<(Bitboard, u8), Outlook>;

/// A table, with what a search in it needs.
pub struct Probe<'a> {
    pub table: &'a Table,
    pub rules: &'a Rules,
    pub memo: &'a mut Memo,
}

impl Probe<'_> {
    /// The chance of success after each of [`Direction::ALL`](crate::game::Direction::ALL). It is 0 for a move
    /// that is illegal, or leads where good play never goes.
    ///
    /// Each is a mean over the next spawn. That is finer than one stored chance, and blunts a false match.
    /// `None` if the walls have slid where the table does not follow them.
    pub fn moves(&mut self, board: Bitboard) -> Option<[f32; 4]> {
        let steps = self.rules.steps(board);
        let is_stored = |step: &Step| matches!(step, Step::To(after) if self.table.chance(*after).is_some());
        if !self.rules.is_in_place(board) && !steps.iter().any(is_stored) {
            return None;
        }
        let mut depth = 1;
        loop {
            let outlooks = steps.map(|step| match step {
                Step::Illegal => Outlook::known(0.0),
                Step::Made(chance) => Outlook::known(chance),
                Step::To(after) if self.rules.is_in_place(after) => self.after_spawn(after, depth),
                Step::To(after) if self.table.chance(after).is_some() => self.after_spawn(after, 1),
                Step::To(_) => Outlook::known(0.0),
            });
            let best = outlooks.into_iter().fold(Outlook::UNKNOWN, Outlook::better);
            if best.unknown < MOST_UNKNOWN || depth == DEEPEST {
                return Some(outlooks.map(Outlook::chance));
            }
            depth += 1;
        }
    }

    /// Follows the games from `after` for up to `depth` moves.
    fn after_spawn(&mut self, after: Bitboard, depth: u8) -> Outlook {
        if let Some(&outlook) = self.memo.get(&(after, depth)) {
            return outlook;
        }
        let mut unknown = 0.0;
        let success = self.rules.over_spawns(after, |spawned| {
            let outlook = self.best_move(spawned.board, depth - 1);
            unknown += spawned.chance * outlook.unknown;
            outlook.success
        });
        let outlook = Outlook { success, unknown };
        self.memo.insert((after, depth), outlook);
        outlook
    }

    /// The best of the stored moves. If none is stored, the best by a search of `depth` more.
    fn best_move(&mut self, board: Bitboard, depth: u8) -> Outlook {
        let steps = self.rules.steps(board);
        let stored = steps.into_iter().filter_map(|step| match step {
            Step::Illegal => None,
            Step::Made(chance) => Some(chance),
            Step::To(after) => self.table.chance(after),
        });
        if let Some(chance) = stored.reduce(f32::max) {
            return Outlook::known(chance);
        }
        let rules = self.rules;
        let in_place = steps.into_iter().filter_map(|step| match step {
            Step::To(after) if rules.is_in_place(after) => Some(after),
            _ => None,
        });
        let outlooks = in_place.map(|after| if depth == 0 { Outlook::UNKNOWN } else { self.after_spawn(after, depth) });
        outlooks.reduce(Outlook::better).unwrap_or(Outlook::known(0.0))
    }
}
