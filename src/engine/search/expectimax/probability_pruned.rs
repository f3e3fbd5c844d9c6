//! Probability-pruned expectimax for the risk network, whose evaluations are slow but accurate.
//!
//! A line is followed for as long as it is likely. So it goes further on a crowded board, and less
//! far after a move whose static evaluation is worse than another move's result. The nodes work
//! with risks, from 0 to 1, where lower is better. A move's value is minus its risk.

use std::{ops::Range, sync::Arc};

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::tree::{GameTree, MoveValues, SearchPass, SearchRoot};
use crate::{
    engine::{
        endgame::EndgameTables,
        eval::{
            MoveEvals,
            risk::{RiskEvaluator, horizon},
        },
        search::{MoveAnalysis, SearchContext, ValueSource, transposition::TranspositionTable},
    },
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry, Tile},
    util::memory::prefetch,
};

/// The depth left to a line, in halvings of its probability. The line ends when this falls below 0.
type DepthBudget = i32;

/// A search checks for interruption only with at least this budget left. Reading the clock costs
/// little beside such a subtree.
const MIN_CLOCK_CHECK_BUDGET: DepthBudget = 5;
/// The budget that two more moves of nominal depth add. With it, a step of depth is worth about one
/// move on a board with four empty cells.
const BUDGET_PER_TWO_MOVES: DepthBudget = 5;
/// Reductions at the root are divided by this. A higher divisor values the worse root moves more
/// exactly, and takes more time.
const ROOT_REDUCTION_DIVISOR: DepthBudget = 2;
/// When every move must be valued well, those with a risk in this range are extended. Such a board
/// is lost or saved within a few moves, and the network alone can be 50 points off about which.
const UNCERTAIN_RISKS: Range<f32> = 0.15..0.85;
/// The budget that this adds. It is about three moves.
const UNCERTAIN_MOVE_EXTENSION: DepthBudget = 7;
/// The budget of a root move that has only its static evaluation. It is below any real budget.
const NOT_SEARCHED: DepthBudget = -1;
/// A position gets the mean time if its outcome has this variance, `risk * (1 - risk)`, and two of
/// its moves are equally good.
const BASELINE_VARIANCE: f64 = 0.002;
/// Even the safest position gets this share of the mean time.
const MIN_URGENCY: f64 = 0.05;
/// The time is halved when the second-best move has this many times the best move's odds.
const CLEAR_LEAD_RATIO: f64 = 1.25;
/// A move that postpones making a new largest tile is valued as this much riskier than the merge.
/// The network has no reason to make the tile at once, but users are waiting for it.
const DELAYED_MERGE_PENALTY: f32 = 1e-4;
/// The most risk that is taken to make that tile at once. It outweighs the hazard of making it
/// outside a corner.
const MAX_MERGE_RISK: f32 = 0.01;
/// The risk added to a board whose tiles add up to 65536 and have yet to merge. It outweighs the
/// hazard of leaving the corner, which the way to that merge often needs.
const PENDING_GOAL_PENALTY: f32 = 0.01;
const LAST_GOAL_SUM: u32 = 65536;
/// The transposition table stores a board's static risk under this depth.
const STATIC_EVAL_DEPTH: u8 = u8::MAX;

/// A tile that can spawn, and the budget that a line spends on it.
struct SpawnBudgetCost {
    tile: Tile,
    chance: f32,
    /// Indexed by the number of empty cells, 0 to 16.
    costs: [DepthBudget; 17],
}

/// A board, and what [`Bitboard::afterstates`] gives for it.
struct BoardMoves {
    board: Bitboard,
    afterstates: [Bitboard; 4],
}

/// A legal move at the root.
struct RootMove {
    /// Its index in [`MoveValues`].
    index: usize,
    after: Bitboard,
    risk: f32,
    /// The budget of the search that gave `risk`, or [`NOT_SEARCHED`].
    depth_budget: DepthBudget,
}

/// The tree for 4x4 on the risk network.
pub struct ProbabilityPrunedTree {
    network: Arc<RiskEvaluator>,
    tables: EndgameTables,
    spawns: Vec<SpawnBudgetCost>,
    /// As in [`SearchContext`].
    values_every_move: bool,
    transpositions: TranspositionTable,
}

impl ProbabilityPrunedTree {
    pub fn new(
        network: Arc<RiskEvaluator>,
        context: &SearchContext,
        transpositions: TranspositionTable,
    ) -> Self {
        let tables = context.endgame_tables.clone().unwrap_or_default();
        Self {
            network,
            tables: tables.for_odds(&context.odds),
            spawns: budgeted_spawns(&context.odds),
            values_every_move: context.values_every_move,
            transpositions,
        }
    }

    /// The static evaluation: an endgame table's risk if one holds the board, or else
    /// the network's. It is cached in the transposition table.
    #[inline]
    fn static_risk(&self, after: Bitboard) -> f32 {
        let slot = self.transpositions.slot(after.bits(), STATIC_EVAL_DEPTH);
        slot.get(after.bits(), STATIC_EVAL_DEPTH)
            .unwrap_or_else(|| {
                let mut risk = self.tables.risk(after, &self.network);
                // Making 65536 halves a bitboard's sum, so this holds only while that is pending.
                if after.tile_sum() >= LAST_GOAL_SUM {
                    risk = horizon::add_hazard(risk, PENDING_GOAL_PENALTY);
                }
                slot.put(after.bits(), STATIC_EVAL_DEPTH, risk);
                risk
            })
    }

    /// The budget of a root move with this `risk`: reduced by how far it trails the best move's
    /// `min_risk`, unless it is extended.
    fn root_move_budget(&self, full_budget: DepthBudget, risk: f32, min_risk: f32) -> DepthBudget {
        if self.values_every_move && UNCERTAIN_RISKS.contains(&risk) {
            full_budget + UNCERTAIN_MOVE_EXTENSION
        } else {
            (full_budget - reduction(risk, min_risk) / ROOT_REDUCTION_DIVISOR).max(0)
        }
    }

    /// Makes the moves on `board`, and starts to load the entries of their static risks. Done for
    /// all spawns before any is searched, this lets the waits for memory overlap.
    #[inline(always)]
    fn generate_moves(&self, board: Bitboard) -> BoardMoves {
        let afterstates = board.afterstates();
        for after in afterstates {
            prefetch(self.transpositions.slot(after.bits(), STATIC_EVAL_DEPTH));
        }
        BoardMoves { board, afterstates }
    }

    /// The mean risk over all spawns on `after`. `budget` is at least 0. `None` if the pass was
    /// interrupted.
    fn chance_node(&self, after: Bitboard, budget: DepthBudget, pass: SearchPass) -> Option<f32> {
        // Step 1. Transposition table lookup. Depth 0 would mark an unused entry, hence the + 1.
        let depth = budget as u8 + 1;
        let slot = self.transpositions.slot(after.bits(), depth);
        if let Some(risk) = slot.get(after.bits(), depth) {
            return Some(risk);
        }
        // Step 2. Check for an aborted search.
        if budget >= MIN_CLOCK_CHECK_BUDGET && pass.is_interrupted() {
            return None;
        }
        // Step 3. Search the spawns. Only a root move's spawns are split among threads.
        let empty_count = after.empty_count();
        let child_pass = SearchPass {
            is_parallel: false,
            ..pass
        };
        let mut total = 0.0;
        for spawn in &self.spawns {
            let mut boards = ArrayVec::<BoardMoves, 16>::new();
            for board in after.spawns(spawn.tile) {
                boards.push(self.generate_moves(board));
            }
            let child_budget = budget - spawn.costs[empty_count as usize];
            let risk = |moves: &BoardMoves| self.max_node(moves, child_budget, child_pass);
            let sum: Option<f32> = if pass.is_parallel {
                // Summed in order, so that rounding does not depend on the threads.
                let risks: Vec<_> = boards.par_iter().map(risk).collect();
                risks.into_iter().sum()
            } else {
                boards.iter().map(risk).sum()
            };
            total += spawn.chance * sum?;
        }
        // Step 4. Transposition table store.
        let risk = horizon::discount(total / empty_count as f32);
        slot.put(after.bits(), depth, risk);
        Some(risk)
    }

    /// The risk after the best of `moves`, or 1 if none is legal. `None` if the pass was
    /// interrupted.
    #[inline]
    fn max_node(&self, moves: &BoardMoves, budget: DepthBudget, pass: SearchPass) -> Option<f32> {
        // Step 1. Static evaluation. Move ordering is by it, lowest risk first.
        let mut evals = MoveEvals {
            afterstates: moves.afterstates,
            values: [MoveEvals::ILLEGAL; 4],
        };
        for (value, after) in evals.values.iter_mut().zip(moves.afterstates) {
            if after != moves.board {
                *value = -self.static_risk(after);
            }
        }
        let mut min_risk = None;
        while let (index, static_eval) = evals.best()
            && static_eval != MoveEvals::ILLEGAL
        {
            // Mark the move as searched.
            evals.values[index] = MoveEvals::ILLEGAL;
            // Step 2. Late move reduction, by how far the static risk exceeds the best result.
            let budget = budget - min_risk.map_or(0, |min_risk| reduction(-static_eval, min_risk));
            // Step 3. Search the move, or take its static risk if the budget has run out.
            let risk = if budget < 0 {
                -static_eval
            } else {
                self.chance_node(evals.afterstates[index], budget, pass)?
            };
            min_risk = Some(min_risk.map_or(risk, |min_risk: f32| min_risk.min(risk)));
            // Step 4. Cutoff: the later moves would also be leaves, and with no lower risk.
            if budget < 0 {
                break;
            }
        }
        Some(min_risk.unwrap_or(1.0))
    }
}

/// The late move reduction: about 4 for each doubling of the odds from `min_risk` to `risk`, and at
/// least 0. It uses the fact that a positive float's bits, read as an integer, grow as its logarithm
/// does.
#[inline]
fn reduction(risk: f32, min_risk: f32) -> DepthBudget {
    const QUARTER_OF_A_DOUBLING: u32 = 1 << (f32::MANTISSA_DIGITS - 3);
    let bits = horizon::odds(risk).to_bits();
    let min_bits = horizon::odds(min_risk).to_bits();
    (bits.saturating_sub(min_bits) / QUARTER_OF_A_DOUBLING) as DepthBudget
}

/// For each of [`Direction::ALL`], whether another move makes a larger maximum tile, of 2048 or
/// more.
fn moves_delaying_merge(board: Board) -> [bool; 4] {
    let max_tile = board.max_tile();
    if board.tiles().filter(|&tile| tile == max_tile).count() < 2 {
        return [false; 4];
    }
    let max_tiles_after =
        Direction::ALL.map(|direction| board.slide(direction).map(|slide| slide.after.max_tile()));
    let largest = max_tiles_after.into_iter().max().flatten();
    max_tiles_after.map(|max_tile_after| max_tile_after < largest && largest >= Some(Tile::WINNING))
}

/// The spawns of `odds`. Each costs 1, plus the number of halvings in the chance that its tile
/// appears in one given cell.
fn budgeted_spawns(odds: &SpawnOdds) -> Vec<SpawnBudgetCost> {
    let spawn = |(tile, chance): (Tile, f64)| {
        // Even a certain spawn costs 1, so every line ends.
        let costs = std::array::from_fn(|empty_count| {
            (empty_count as f64 / chance).log2().max(0.0) as DepthBudget + 1
        });
        SpawnBudgetCost {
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
        // Search a canonical orientation, so that rounding and ties are the same for all eight
        // symmetries of a board.
        let symmetry = Symmetry::ALL
            .into_iter()
            .max_by_key(|symmetry| Bitboard::pack(symmetry.apply_to_board(board)));
        SearchRoot::new::<Self>(
            board,
            symmetry.unwrap_or(Symmetry::IDENTITY),
            1.0,
            |after| -self.static_risk(after),
        )
    }

    fn search_root(&self, root: &SearchRoot, depth: u8, pass: SearchPass) -> Option<MoveValues> {
        let full_budget = DepthBudget::from(depth - 2) * BUDGET_PER_TWO_MOVES / 2;
        // Step 1. List the root moves with their static risks.
        let mut root_moves: ArrayVec<RootMove, 4> = (0..4)
            .filter_map(|index| {
                Some(RootMove {
                    index,
                    after: root.afterstates[index]?,
                    risk: -root.static_analysis.values[index]?,
                    depth_budget: NOT_SEARCHED,
                })
            })
            .collect();
        // Step 2. Search them best first, each with its own budget. A move whose budget has grown
        // since it was searched gets a re-search.
        loop {
            root_moves.sort_by(|a, b| a.risk.total_cmp(&b.risk).then(a.after.cmp(&b.after)));
            let min_risk = root_moves.first().map_or(1.0, |best| best.risk);
            let budget_for = |risk| self.root_move_budget(full_budget, risk, min_risk);
            let Some(next) = root_moves
                .iter_mut()
                .find(|root_move| root_move.depth_budget < budget_for(root_move.risk))
            else {
                break;
            };
            next.depth_budget = budget_for(next.risk);
            next.risk = self.chance_node(next.after, next.depth_budget, pass)?;
        }
        // Step 3. Turn the risks into values, with a penalty for postponing a new largest tile.
        let mut values = [None; 4];
        let delays_merge = moves_delaying_merge(root.board);
        let best_merge = root_moves.iter().find(|merge| !delays_merge[merge.index]);
        let merge_risk = best_merge
            .map(|merge| merge.risk - root_moves[0].risk)
            .filter(|&added| added <= MAX_MERGE_RISK);
        let penalty = merge_risk.unwrap_or(0.0) + DELAYED_MERGE_PENALTY;
        for RootMove { index, risk, .. } in root_moves {
            let penalty = if delays_merge[index] { penalty } else { 0.0 };
            values[index] = Some(-(risk + penalty).min(1.0));
        }
        Some(values)
    }

    /// What a search can gain is in proportion to how open the outcome is, unless one move is
    /// clearly the best.
    fn urgency(_: Board, _: &MoveAnalysis, searched: &MoveAnalysis) -> f64 {
        let [best_risk, second_risk] = searched.top_two().map(|value| f32::min(-value, 1.0));
        let lead = f64::from(horizon::odds(second_risk) / horizon::odds(best_risk));
        let easy_move = 1.0 + lead.log(CLEAR_LEAD_RATIO).powi(2);
        let variance = f64::from(best_risk * (1.0 - best_risk));
        (variance / BASELINE_VARIANCE / easy_move).max(MIN_URGENCY)
    }

    fn is_in_table(&self, &after: &Bitboard) -> bool {
        self.tables.probe(after).is_some()
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = budgeted_spawns(odds);
        self.tables = self.tables.for_odds(odds);
        self.transpositions.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::search::WeightsRole;

    #[test]
    fn a_move_is_reduced_by_four_for_each_doubling_of_its_risk() {
        assert_eq!(
            [0.0005, 0.001, 0.002, 0.008].map(|risk| reduction(risk, 0.001)),
            [0, 0, 4, 12]
        );
    }

    #[test]
    fn risk_earns_more_time_and_a_clear_choice_less() {
        let urgency = |best_risk: f32, second_risk: f32| {
            let analysis = MoveAnalysis {
                values: [Some(-best_risk), None, Some(-second_risk), None],
                basis: ValueSource::Risk(2),
                loss: 1.0,
                weights: WeightsRole::Unused,
            };
            ProbabilityPrunedTree::urgency(Board::default(), &analysis, &analysis)
        };
        assert!(urgency(0.01, 0.01) > 5.0 * urgency(0.001, 0.001));
        assert!(urgency(0.01, 0.03) < urgency(0.01, 0.011) / 5.0);
    }
}
