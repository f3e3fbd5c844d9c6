//! The tree for the risk network, whose every answer is dear and good. A line is followed for as long as it is
//! likely: further on a crowded board, and less far after a move that looks worse than another.

use std::sync::Arc;

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::tree::{GameTree, MoveValues, SearchPass, SearchRoot};
use crate::{
    engine::{
        endgame::FormationEntryLookup,
        eval::{Evaluator, MoveEvals, risk::RiskEvaluator},
        search::{MoveAnalysis, ValueSource, transposition::TranspositionTable},
    },
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry, Tile},
};

/// How far a line may still go. Each halving of its chance takes 1, and below 0 it ends.
type DepthBudget = i32;

/// Reading the clock costs little beside a subtree of this reach.
const MIN_CLOCK_CHECK_BUDGET: DepthBudget = 5;
/// A position with this risk, and two moves that are equally good, gets the usual time.
const BASELINE_RISK: f64 = 0.002;
const MIN_URGENCY: f64 = 0.05;
/// The best move is half settled when the next has this many times its risk.
const CLEAR_LEAD_RATIO: f64 = 1.25;
/// The risk that a move is charged for leaving a new largest tile unmade. The network is in no hurry, but users are.
const DELAYED_MERGE_PENALTY: f32 = 1e-4;
/// The transposition table keeps a board's risk with no search under this depth.
const STATIC_EVAL_DEPTH: u8 = u8::MAX;

/// A kind of new tile.
struct BudgetedSpawn {
    tile: Tile,
    chance: f32,
    /// The reach that it takes, by the number of empty cells.
    costs: [DepthBudget; 17],
}

/// A legal move at the root.
struct RootMove {
    /// In [`Values`].
    index: usize,
    after: Bitboard,
    risk: f32,
    /// Of the search that gave `risk`.
    depth_budget: DepthBudget,
}

pub struct ProbabilityPrunedTree {
    network: Arc<RiskEvaluator>,
    entries: FormationEntryLookup,
    spawns: Vec<BudgetedSpawn>,
    transpositions: TranspositionTable,
}

impl ProbabilityPrunedTree {
    pub fn new(
        network: Arc<RiskEvaluator>,
        entries: FormationEntryLookup,
        odds: &SpawnOdds,
        cache: TranspositionTable,
    ) -> Self {
        Self {
            network,
            entries,
            spawns: budgeted_spawns(odds),
            transpositions: cache,
        }
    }

    /// A table's answer, or else the network's.
    #[inline]
    fn static_risk(&self, after: Bitboard) -> f32 {
        let slot = self.transpositions.slot(after.bits(), STATIC_EVAL_DEPTH);
        slot.get(after.bits(), STATIC_EVAL_DEPTH)
            .unwrap_or_else(|| {
                let risk = self
                    .entries
                    .risk(after)
                    .unwrap_or_else(|| -self.network.value(after));
                slot.put(after.bits(), STATIC_EVAL_DEPTH, risk);
                risk
            })
    }

    /// The mean risk over all spawns on `after`, for a reach of at least 0.
    fn chance_node(&self, after: Bitboard, reach: DepthBudget, pass: SearchPass) -> Option<f32> {
        let depth = reach as u8 + 1;
        let slot = self.transpositions.slot(after.bits(), depth);
        if let Some(risk) = slot.get(after.bits(), depth) {
            return Some(risk);
        }
        if reach >= MIN_CLOCK_CHECK_BUDGET && pass.is_interrupted() {
            return None;
        }
        let empty_count = after.empty_count();
        let below = SearchPass {
            is_parallel: false,
            ..pass
        };
        let mut total = 0.0;
        for spawn in &self.spawns {
            let risk = |board: Bitboard| {
                self.max_node(board, reach - spawn.costs[empty_count as usize], below)
            };
            let sum: Option<f32> = if pass.is_parallel {
                // Summed in order, so that rounding does not depend on the threads.
                let boards: Vec<Bitboard> = after.spawns(spawn.tile).collect();
                boards
                    .into_par_iter()
                    .map(risk)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .sum()
            } else {
                after.spawns(spawn.tile).map(risk).sum()
            };
            total += spawn.chance * sum?;
        }
        let risk = total / empty_count as f32;
        slot.put(after.bits(), depth, risk);
        Some(risk)
    }

    /// The risk after the best of a board's moves; 1 if it has none.
    #[inline]
    fn max_node(&self, board: Bitboard, reach: DepthBudget, pass: SearchPass) -> Option<f32> {
        let mut glance = MoveEvals::from_fn(board, |after| -self.static_risk(after));
        let mut least = None;
        while let (next, value) = glance.best()
            && value != MoveEvals::ILLEGAL
        {
            glance.values[next] = MoveEvals::ILLEGAL;
            let reach = reach - least.map_or(0, |least| reduction(-value, least));
            let risk = if reach < 0 {
                -value
            } else {
                self.chance_node(glance.afterstates[next], reach, pass)?
            };
            least = Some(least.map_or(risk, |least: f32| least.min(risk)));
            if reach < 0 {
                break;
            }
        }
        Some(least.unwrap_or(1.0))
    }
}

/// About four times log2 of `risk / least`, and at least 0. A float's bits grow as its logarithm does.
#[inline]
fn reduction(risk: f32, least: f32) -> DepthBudget {
    const QUARTER_OF_A_DOUBLING: u32 = 1 << (f32::MANTISSA_DIGITS - 3);
    (risk.to_bits().saturating_sub(least.to_bits()) / QUARTER_OF_A_DOUBLING) as DepthBudget
}

/// For each of [`Direction::ALL`], whether another move makes a larger top tile, of 2048 or more.
fn moves_delaying_merge(board: Board) -> [bool; 4] {
    let top = board.max_tile();
    if board.tiles().filter(|&tile| tile == top).count() < 2 {
        return [false; 4];
    }
    let tops =
        Direction::ALL.map(|direction| board.slide(direction).map(|slide| slide.after.max_tile()));
    let largest = tops.into_iter().max().flatten();
    tops.map(|top| top < largest && largest >= Some(Tile::WINNING))
}

fn budgeted_spawns(odds: &SpawnOdds) -> Vec<BudgetedSpawn> {
    let spawn = |(tile, chance): (Tile, f64)| {
        // Even a certain spawn costs 1, so every line ends.
        let costs = std::array::from_fn(|empty_count| {
            (empty_count as f64 / chance).log2().max(0.0) as DepthBudget + 1
        });
        BudgetedSpawn {
            tile,
            chance: chance as f32,
            costs,
        }
    };
    odds.iter().map(spawn).collect()
}

impl GameTree for ProbabilityPrunedTree {
    type Afterstate = Bitboard;

    /// Long, so that the safe stretches of a game leave their time to the risky ones.
    const HORIZON_MOVES: f64 = 1500.0;

    fn value_source(depth: u8) -> ValueSource {
        ValueSource::Risk(depth)
    }

    fn root(&self, board: Board) -> SearchRoot {
        // Rounding and ties then fall the same way however the board lies.
        let turn = Symmetry::ALL
            .into_iter()
            .max_by_key(|turn| Bitboard::pack(turn.apply_to_board(board)));
        SearchRoot::new::<Self>(board, turn.unwrap_or(Symmetry::IDENTITY), 1.0, |after| {
            -self.static_risk(after)
        })
    }

    /// One more of `depth` is worth about one move on a board with four empty cells.
    fn search_root(&self, root: &SearchRoot, depth: u8, pass: SearchPass) -> Option<MoveValues> {
        let full_reach = DepthBudget::from(depth - 2) * 5 / 2;
        let candidate = |place: usize| {
            Some(RootMove {
                index: place,
                after: root.afterstates[place]?,
                risk: -root.static_analysis.values[place]?,
                depth_budget: -1,
            })
        };
        let mut candidates: ArrayVec<RootMove, 4> = (0..4).filter_map(candidate).collect();
        // A move that a short search shows in a better light earns a longer one.
        loop {
            candidates.sort_by(|a, b| a.risk.total_cmp(&b.risk).then(a.after.cmp(&b.after)));
            let least = candidates.first().map_or(1.0, |best| best.risk);
            let earned =
                |candidate: &RootMove| (full_reach - reduction(candidate.risk, least) / 2).max(0);
            let Some(due) = candidates
                .iter_mut()
                .find(|candidate| candidate.depth_budget < earned(candidate))
            else {
                break;
            };
            due.depth_budget = earned(due);
            due.risk = self.chance_node(due.after, due.depth_budget, pass)?;
        }
        let mut values = [None; 4];
        let puts_off = moves_delaying_merge(root.board);
        for RootMove {
            index: place, risk, ..
        } in candidates
        {
            let charge = if puts_off[place] {
                DELAYED_MERGE_PENALTY
            } else {
                0.0
            };
            values[place] = Some(-(risk + charge).min(1.0));
        }
        Some(values)
    }

    /// What a search can gain is in proportion to the risk, unless one move is clearly the best.
    fn urgency(_: Board, _: &MoveAnalysis, searched: &MoveAnalysis) -> f64 {
        let [least, next] = searched.top_two().map(|value| f64::from(-value).max(1e-9));
        let plainness = 1.0 + (next / least).log(CLEAR_LEAD_RATIO).powi(2);
        (least / BASELINE_RISK / plainness).max(MIN_URGENCY)
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = budgeted_spawns(odds);
        self.entries.set_spawn_odds(odds);
        self.transpositions.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_lags_by_four_for_each_doubling_of_its_risk() {
        assert_eq!(
            [0.0005, 0.001, 0.002, 0.008].map(|risk| reduction(risk, 0.001)),
            [0, 0, 4, 12]
        );
    }

    #[test]
    fn risk_earns_more_time_and_a_clear_choice_less() {
        let urgency = |least: f32, next: f32| {
            let analysis = MoveAnalysis {
                values: [Some(-least), None, Some(-next), None],
                basis: ValueSource::Risk(2),
                loss: 1.0,
            };
            ProbabilityPrunedTree::urgency(Board::default(), &analysis, &analysis)
        };
        assert!(urgency(0.01, 0.01) > 5.0 * urgency(0.001, 0.001));
        assert!(urgency(0.01, 0.03) < urgency(0.01, 0.011) / 5.0);
    }
}
