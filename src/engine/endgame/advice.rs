//! Asks the tables about a real board.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::{
    formation::Formation,
    probe::{ProbeCache, TableProbe},
    rules::FormationRules,
    table::AfterstateTable,
};
use crate::game::{Board, Direction, SpawnOdds, Symmetry, Tile};

/// It lets the classic tables serve a game with no 4s at all, and one with twice as many.
const FOUR_CHANCE_TOLERANCE: f64 = 0.11;
const MAX_MEMO_ENTRIES: usize = 20_000;

/// What one table says of the four moves.
#[derive(Clone, Copy)]
pub struct EndgameAdvice {
    pub formation: &'static str,
    /// The chance of making the target after each of [`Direction::ALL`].
    pub chances: [f32; 4],
    /// By how much the tiles beside the walls add up to less than the target.
    pub shortfall: u32,
    /// The tile that comes of the target and the merges that follow it.
    pub resulting_tile: Tile,
    /// Up to this chance, giving up the formation is the better hope, and the table cannot tell how good.
    pub min_chance: f32,
}

/// A formation with its table.
pub struct EndgameTablebase {
    pub(super) formation: Formation,
    rules: FormationRules,
    pub(super) table: AfterstateTable,
}

impl EndgameTablebase {
    pub fn new(formation: &Formation, table: AfterstateTable) -> Self {
        Self {
            formation: *formation,
            rules: FormationRules::new(formation, table.four_chance()),
            table,
        }
    }
}

/// Whether a table that was solved for `four_chance` is of use in a game with these odds.
pub fn is_compatible_with_odds(four_chance: f32, odds: &SpawnOdds) -> bool {
    odds.four_chance()
        .is_some_and(|chance| (chance - f64::from(four_chance)).abs() <= FOUR_CHANCE_TOLERANCE)
}

/// Finds the table that applies to a board, however the board is turned.
pub struct EndgameAdviser {
    /// In order of preference.
    endgames: Arc<[EndgameTablebase]>,
    /// One for each endgame; `None` while its table does not suit the game's odds.
    memos: Vec<Option<ProbeCache>>,
}

impl EndgameAdviser {
    pub fn new(endgames: Arc<[EndgameTablebase]>) -> Self {
        Self {
            memos: vec![Some(ProbeCache::default()); endgames.len()],
            endgames,
        }
    }

    /// From now on, only the tables that suit these odds are asked.
    pub fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        let memo = |endgame: &EndgameTablebase| {
            is_compatible_with_odds(endgame.table.four_chance(), odds).then(ProbeCache::default)
        };
        self.memos = self.endgames.iter().map(memo).collect();
    }

    /// The verdict of the first table that fits the board, in any corner and either way round, and sees a fair chance.
    pub fn advise(&mut self, board: Board) -> Option<EndgameAdvice> {
        for (
            EndgameTablebase {
                formation,
                rules,
                table,
            },
            memo,
        ) in self.endgames.iter().zip(&mut self.memos)
        {
            let Some(memo) = memo.as_mut().filter(|_| formation.has_walls(board)) else {
                continue;
            };
            if memo.len() > MAX_MEMO_ENTRIES {
                memo.clear();
            }
            let mut probe = TableProbe { table, rules, memo };
            let mut views = ArrayVec::from(
                Symmetry::ALL.map(|symmetry| (symmetry, symmetry.apply_to_board(board))),
            );
            // Seen from any other corner, walls that are in place would pass for walls that have slid.
            if views.iter().any(|&(_, view)| formation.is_in_place(view)) {
                views.retain(|(_, view)| formation.is_in_place(*view));
            }
            let verdicts = views.into_iter().filter_map(|(symmetry, view)| {
                let chances = probe.move_chances(formation.mask_walls(view)?)?;
                Some(
                    Direction::ALL
                        .map(|direction| chances[symmetry.apply_to_direction(direction) as usize]),
                )
            });
            let best = |chances: &[f32; 4]| chances.iter().copied().fold(0.0, f32::max);
            if let Some(chances) = verdicts.max_by(|a, b| best(a).total_cmp(&best(b)))
                && best(&chances) > formation.min_chance
            {
                let shortfall = formation
                    .target
                    .value()
                    .saturating_sub(formation.free_sum(board));
                let Formation {
                    name,
                    min_chance: least_chance,
                    ..
                } = *formation;
                return Some(EndgameAdvice {
                    formation: name,
                    chances,
                    shortfall,
                    resulting_tile: formation.resulting_tile(board),
                    min_chance: least_chance,
                });
            }
        }
        None
    }
}
