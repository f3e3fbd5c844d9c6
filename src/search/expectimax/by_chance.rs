//! The tree for the risk network, whose every answer is dear and good. A line is followed for as long as it is
//! likely: further on a crowded board, and less far after a move that looks worse than another.

use std::sync::Arc;

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::tree::{GameTree, Pass, Root, Values};
use crate::{
    endgame::FormationEntryLookup,
    eval::{Evaluator, MoveEvals, risk::RiskEvaluator},
    game::{Bitboard, Board, Direction, SpawnOdds, Symmetry, Tile},
    search::{Analysis, Basis, cache::Cache},
};

/// How far a line may still go. Each halving of its chance takes 1, and below 0 it ends.
type Reach = i32;

/// Reading the clock costs little beside a subtree of this reach.
const CLOCK_FROM_REACH: Reach = 5;
/// A position with this risk, and two moves that are equally good, gets the usual time.
const USUAL_RISK: f64 = 0.002;
const LEAST_URGENCY: f64 = 0.05;
/// The best move is half settled when the next has this many times its risk.
const CLEAR_LEAD: f64 = 1.25;
/// The risk that a move is charged for leaving a new largest tile unmade. The network is in no hurry, but users are.
const PUTTING_OFF: f32 = 1e-4;
/// The transposition table keeps a board's risk with no search under this depth.
const UNSEARCHED: u8 = u8::MAX;

/// A kind of new tile.
struct Spawn {
    tile: Tile,
    chance: f32,
    /// The reach that it takes, by the number of empty cells.
    costs: [Reach; 17],
}

/// A legal move at the root.
struct Candidate {
    /// In [`Values`].
    place: usize,
    after: Bitboard,
    risk: f32,
    /// Of the search that gave `risk`.
    reach: Reach,
}

pub struct ByChance {
    network: Arc<RiskEvaluator>,
    entries: FormationEntryLookup,
    spawns: Vec<Spawn>,
    cache: Cache,
}

impl ByChance {
    pub fn new(network: Arc<RiskEvaluator>, entries: FormationEntryLookup, odds: &SpawnOdds, cache: Cache) -> Self {
        Self { network, entries, spawns: spawns(odds), cache }
    }

    /// A table's answer, or else the network's.
    #[inline]
    fn unsearched(&self, after: Bitboard) -> f32 {
        let slot = self.cache.slot(after.bits(), UNSEARCHED);
        slot.get(after.bits(), UNSEARCHED).unwrap_or_else(|| {
            let risk = self.entries.risk(after).unwrap_or_else(|| -self.network.value(after));
            slot.put(after.bits(), UNSEARCHED, risk);
            risk
        })
    }

    /// The mean risk over all spawns on `after`, for a reach of at least 0.
    fn after_spawn(&self, after: Bitboard, reach: Reach, pass: Pass) -> Option<f32> {
        let depth = reach as u8 + 1;
        let slot = self.cache.slot(after.bits(), depth);
        if let Some(risk) = slot.get(after.bits(), depth) {
            return Some(risk);
        }
        if reach >= CLOCK_FROM_REACH && pass.is_interrupted() {
            return None;
        }
        let empty_count = after.empty_count();
        let below = Pass { is_parallel: false, ..pass };
        let mut total = 0.0;
        for spawn in &self.spawns {
            let risk = |board: Bitboard| self.best_move(board, reach - spawn.costs[empty_count as usize], below);
            let sum: Option<f32> = if pass.is_parallel {
                // Summed in order, so that rounding does not depend on the threads.
                let boards: Vec<Bitboard> = after.spawns(spawn.tile).collect();
                boards.into_par_iter().map(risk).collect::<Vec<_>>().into_iter().sum()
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
    fn best_move(&self, board: Bitboard, reach: Reach, pass: Pass) -> Option<f32> {
        let mut glance = MoveEvals::from_fn(board, |after| -self.unsearched(after));
        let mut least = None;
        while let (next, value) = glance.best()
            && value != MoveEvals::ILLEGAL
        {
            glance.values[next] = MoveEvals::ILLEGAL;
            let reach = reach - least.map_or(0, |least| lag(-value, least));
            let risk = if reach < 0 { -value } else { self.after_spawn(glance.afterstates[next], reach, pass)? };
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
fn lag(risk: f32, least: f32) -> Reach {
    const QUARTER_OF_A_DOUBLING: u32 = 1 << (f32::MANTISSA_DIGITS - 3);
    (risk.to_bits().saturating_sub(least.to_bits()) / QUARTER_OF_A_DOUBLING) as Reach
}

/// For each of [`Direction::ALL`], whether another move makes a larger top tile, of 2048 or more.
fn moves_that_put_off(board: Board) -> [bool; 4] {
    let top = board.max_tile();
    if board.tiles().filter(|&tile| tile == top).count() < 2 {
        return [false; 4];
    }
    let tops = Direction::ALL.map(|direction| board.slide(direction).map(|slide| slide.after.max_tile()));
    let largest = tops.into_iter().max().flatten();
    tops.map(|top| top < largest && largest >= Some(Tile::WINNING))
}

fn spawns(odds: &SpawnOdds) -> Vec<Spawn> {
    let spawn = |(tile, chance): (Tile, f64)| {
        // Even a certain spawn costs 1, so every line ends.
        let costs = std::array::from_fn(|empty_count| (empty_count as f64 / chance).log2().max(0.0) as Reach + 1);
        Spawn { tile, chance: chance as f32, costs }
    };
    odds.iter().map(spawn).collect()
}

impl GameTree for ByChance {
    type After = Bitboard;

    /// Long, so that the safe stretches of a game leave their time to the risky ones.
    const SETTLING_MOVES: f64 = 1500.0;

    fn basis(depth: u8) -> Basis {
        Basis::Risk(depth)
    }

    fn root(&self, board: Board) -> Root {
        // Rounding and ties then fall the same way however the board lies.
        let turn = Symmetry::ALL.into_iter().max_by_key(|turn| Bitboard::pack(turn.apply_to_board(board)));
        Root::new::<Self>(board, turn.unwrap_or(Symmetry::IDENTITY), 1.0, |after| -self.unsearched(after))
    }

    /// One more of `depth` is worth about one move on a board with four empty cells.
    fn values(&self, root: &Root, depth: u8, pass: Pass) -> Option<Values> {
        let full_reach = Reach::from(depth - 2) * 5 / 2;
        let candidate = |place: usize| {
            Some(Candidate { place, after: root.afters[place]?, risk: -root.glance.values[place]?, reach: -1 })
        };
        let mut candidates: ArrayVec<Candidate, 4> = (0..4).filter_map(candidate).collect();
        // A move that a short search shows in a better light earns a longer one.
        loop {
            candidates.sort_by(|a, b| a.risk.total_cmp(&b.risk).then(a.after.cmp(&b.after)));
            let least = candidates.first().map_or(1.0, |best| best.risk);
            let earned = |candidate: &Candidate| (full_reach - lag(candidate.risk, least) / 2).max(0);
            let Some(due) = candidates.iter_mut().find(|candidate| candidate.reach < earned(candidate)) else { break };
            due.reach = earned(due);
            due.risk = self.after_spawn(due.after, due.reach, pass)?;
        }
        let mut values = [None; 4];
        let puts_off = moves_that_put_off(root.board);
        for Candidate { place, risk, .. } in candidates {
            let charge = if puts_off[place] { PUTTING_OFF } else { 0.0 };
            values[place] = Some(-(risk + charge).min(1.0));
        }
        Some(values)
    }

    /// What a search can gain is in proportion to the risk, unless one move is clearly the best.
    fn urgency(_: Board, _: &Analysis, searched: &Analysis) -> f64 {
        let [least, next] = searched.top_two().map(|value| f64::from(-value).max(1e-9));
        let plainness = 1.0 + (next / least).log(CLEAR_LEAD).powi(2);
        (least / USUAL_RISK / plainness).max(LEAST_URGENCY)
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.spawns = spawns(odds);
        self.entries.set_spawn_odds(odds);
        self.cache.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_lags_by_four_for_each_doubling_of_its_risk() {
        assert_eq!([0.0005, 0.001, 0.002, 0.008].map(|risk| lag(risk, 0.001)), [0, 0, 4, 12]);
    }

    #[test]
    fn risk_earns_more_time_and_a_clear_choice_less() {
        let urgency = |least: f32, next: f32| {
            let analysis =
                Analysis { values: [Some(-least), None, Some(-next), None], basis: Basis::Risk(2), loss: 1.0 };
            ByChance::urgency(Board::default(), &analysis, &analysis)
        };
        assert!(urgency(0.01, 0.01) > 5.0 * urgency(0.001, 0.001));
        assert!(urgency(0.01, 0.03) < urgency(0.01, 0.011) / 5.0);
    }
}
