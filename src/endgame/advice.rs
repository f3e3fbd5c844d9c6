//! Asks the tables about a real board.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::{
    formation::Formation,
    probe::{Memo, Probe},
    rules::Rules,
    table::Table,
};
use crate::game::{Board, Direction, SpawnOdds, Symmetry, Tile};

/// It lets the classic tables serve a game with no 4s at all, and one with twice as many.
const FOUR_CHANCE_TOLERANCE: f64 = 0.11;
const MEMO_LIMIT: usize = 20_000;

/// What one table says of the four moves.
#[derive(Clone, Copy)]
pub struct Advice {
    pub formation: &'static str,
    /// The chance of making the target after each of [`Direction::ALL`].
    pub chances: [f32; 4],
    /// By how much the tiles beside the walls add up to less than the target.
    pub shortfall: u32,
    /// The tile that comes of the target and the merges that follow it.
    pub makes: Tile,
    /// Up to this chance, giving up the formation is the better hope, and the table cannot tell how good.
    pub least_chance: f32,
}

/// A formation with its table.
pub struct Endgame {
    pub(super) formation: Formation,
    rules: Rules,
    pub(super) table: Table,
}

impl Endgame {
    pub fn new(formation: &Formation, table: Table) -> Self {
        Self { formation: *formation, rules: Rules::new(formation, table.four_chance()), table }
    }
}

/// Whether a table that was solved for `four_chance` is of use in a game with these odds.
pub fn suits(four_chance: f32, odds: &SpawnOdds) -> bool {
    odds.four_chance().is_some_and(|chance| (chance - f64::from(four_chance)).abs() <= FOUR_CHANCE_TOLERANCE)
}

/// Finds the table that applies to a board, however the board is turned.
pub struct Adviser {
    /// In order of preference.
    endgames: Arc<[Endgame]>,
    /// One for each endgame; `None` while its table does not suit the game's odds.
    memos: Vec<Option<Memo>>,
}

impl Adviser {
    pub fn new(endgames: Arc<[Endgame]>) -> Self {
        Self { memos: vec![Some(Memo::default()); endgames.len()], endgames }
    }

    /// From now on, only the tables that suit these odds are asked.
    pub fn assume_odds(&mut self, odds: &SpawnOdds) {
        let memo = |endgame: &Endgame| suits(endgame.table.four_chance(), odds).then(Memo::default);
        self.memos = self.endgames.iter().map(memo).collect();
    }

    /// The verdict of the first table that fits the board, in any corner and either way round, and sees a fair chance.
    pub fn advise(&mut self, board: Board) -> Option<Advice> {
        for (Endgame { formation, rules, table }, memo) in self.endgames.iter().zip(&mut self.memos) {
            let Some(memo) = memo.as_mut().filter(|_| formation.has_walls(board)) else { continue };
            if memo.len() > MEMO_LIMIT {
                memo.clear();
            }
            let mut probe = Probe { table, rules, memo };
            let mut views = ArrayVec::from(Symmetry::ALL.map(|symmetry| (symmetry, symmetry.apply_to_board(board))));
            // Seen from any other corner, walls that are in place would pass for walls that have slid.
            if views.iter().any(|&(_, view)| formation.is_in_place(view)) {
                views.retain(|(_, view)| formation.is_in_place(*view));
            }
            let verdicts = views.into_iter().filter_map(|(symmetry, view)| {
                let chances = probe.moves(formation.fit(view)?)?;
                Some(Direction::ALL.map(|direction| chances[symmetry.apply_to_direction(direction) as usize]))
            });
            let best = |chances: &[f32; 4]| chances.iter().copied().fold(0.0, f32::max);
            if let Some(chances) = verdicts.max_by(|a, b| best(a).total_cmp(&best(b)))
                && best(&chances) > formation.least_chance
            {
                let shortfall = formation.target.value().saturating_sub(formation.free_sum(board));
                let Formation { name, least_chance, .. } = *formation;
                return Some(Advice {
                    formation: name,
                    chances,
                    shortfall,
                    makes: formation.makes(board),
                    least_chance,
                });
            }
        }
        None
    }
}
