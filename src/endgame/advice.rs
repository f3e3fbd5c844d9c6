//! Asks the tables about a real board.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    formation::{Formation, Rules, over_spawns},
    store::Store,
    table::{Table, is_stored},
};
use crate::game::{Bitboard, Board, Cell, Direction, Symmetry};

/// By how much the tiles may still fall short of the target when the search begins to have a say.
const NEARLY_DONE: u32 = 8;
const MEMO_LIMIT: usize = 50_000;

pub struct Advice {
    pub formation: &'static str,
    /// The chance of making the target after each of [`Direction::ALL`].
    pub chances: [f32; 4],
    /// The target is only a few moves away. The table knows nothing of what comes after it.
    pub is_nearly_done: bool,
}

#[derive(Clone)]
pub struct Adviser {
    store: Arc<Store>,
    /// Whether to hand all pages back after each move: slower, but the process stays small.
    is_frugal: bool,
    /// Chances after a move in unstored layers of one table, which the next moves need again.
    memo: (usize, HashMap<u64, f32>),
}

impl Adviser {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, is_frugal: false, memo: Default::default() }
    }

    pub fn frugal(store: Arc<Store>) -> Self {
        Self { is_frugal: true, ..Self::new(store) }
    }

    pub fn four_chance(&self) -> f32 {
        self.store.four_chance()
    }

    pub fn advise(&mut self, board: Board) -> Option<Advice> {
        let store = self.store.clone();
        // Every formation has a wall on both sides of its corner. Most views fail on that.
        let views = Symmetry::ALL.map(|symmetry| (symmetry, symmetry.board(board)));
        for (index, formation) in store.formations().iter().enumerate() {
            let views =
                views.iter().filter(|(_, view)| view[Cell::at(0, 1)].min(view[Cell::at(1, 0)]) >= formation.target);
            for (symmetry, view) in views.filter(|(_, view)| !is_beyond(formation, store.formations(), *view)) {
                let Some(chances) =
                    formation.fit(*view).and_then(|position| self.chances(index, formation, *view, position))
                else {
                    continue;
                };
                if chances.iter().any(|&chance| chance > formation.least_chance) {
                    let chances = Direction::ALL.map(|direction| chances[symmetry.direction(direction) as usize]);
                    let is_nearly_done = formation.free_sum(*view) + NEARLY_DONE >= formation.target.value();
                    return Some(Advice { formation: formation.name, chances, is_nearly_done });
                }
            }
        }
        None
    }

    fn chances(&mut self, index: usize, formation: &Formation, view: Board, position: Bitboard) -> Option<[f32; 4]> {
        let table = self.store.table(index)?;
        let layer = formation.free_sum(view) as usize / 2;
        if table.verify_above(layer).is_err() {
            self.store.report_damage(index);
            return None;
        }
        if self.memo.0 != index || self.memo.1.len() > MEMO_LIMIT {
            self.memo.0 = index;
            self.memo.1.clear();
        }
        let chances = Probe { table: &table, rules: formation.rules(), memo: &mut self.memo.1 }.moves(position, layer);
        // Fetching a rare table's pages again costs next to nothing, and play meets a stored layer every few moves.
        if self.is_frugal || is_stored(layer) && formation.is_rare() {
            table.release();
        }
        Some(chances)
    }
}

/// Whether the same walls have a table with a larger target that suits this board, so that a
/// smaller target would only be a detour.
fn is_beyond(formation: &Formation, all: &[Formation], view: Board) -> bool {
    let smallest_wall = formation.cells("#").map(|cell| view[cell]).min().unwrap_or_default();
    all.iter().any(|other| {
        other.picture == formation.picture && other.target > formation.target && other.target <= smallest_wall
    })
}

/// Searches from a position to the stored layers above it.
struct Probe<'a> {
    table: &'a Table,
    rules: Rules,
    memo: &'a mut HashMap<u64, f32>,
}

impl Probe<'_> {
    fn moves(&mut self, board: Bitboard, layer: usize) -> [f32; 4] {
        board.slides().map(|after| self.rules.verdict(board, after).unwrap_or_else(|| self.after_move(after, layer)))
    }

    fn after_move(&mut self, after: Bitboard, layer: usize) -> f32 {
        if let Some(&chance) = self.memo.get(&after.bits()) {
            return chance;
        }
        let chance = over_spawns(after, self.table.plan.four_chance, |board, tile| {
            let layer = layer + tile.value() as usize / 2;
            if is_stored(layer) {
                self.table.chance(layer, board)
            } else if layer < self.table.plan.layout.layers.len() {
                self.moves(board, layer).into_iter().fold(0.0, f32::max)
            } else {
                0.0
            }
        });
        self.memo.insert(after.bits(), chance);
        chance
    }
}
