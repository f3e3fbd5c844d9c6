//! Makes the contents of a table: solves each of its steps from the boards on which games enter it,
//! and keeps the boards that matter most.

use std::{io, ops::Range};

use foldhash::{HashMap, HashSet};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{
    catalogue::TableSpec,
    greedy_game::GreedyGame,
    lookup::EndgameTables,
    sparse::{LayerPruner, SparseProblem, WeightedBoard, total_probability},
};
use crate::{
    engine::eval::risk::{RiskEvaluator, features::Orientation},
    game::{Bitboard, SpawnOdds},
    util::cancel::CancelToken,
};

/// How many games are played for the boards on which the steps are entered.
const ENTRY_GAMES: u64 = 200;
/// A game is left after this many stretches, which is twice what it needs to make 65536.
const MAX_STRETCHES: usize = 200;
/// How often a step is solved. Each pass plays by what the earlier ones have found.
pub const PASSES: usize = 3;
/// A pass solves about this many boards for each that is kept. The others make the kept ones more
/// exact, and many differ from a kept one only in the order of the walls.
const SOLVED_PER_KEPT: f32 = 4.0;
/// A step is solved this far beyond its tile sum, while the merges clear the board. The network
/// plays that part, since it depends on the values of the walls.
const MERGING_SUM: u32 = 64;

/// Follows the boards with the highest priority. Once cancelled it follows none, which ends a
/// solution at once.
struct HighestPriority<'a>(&'a CancelToken);

impl LayerPruner for HighestPriority<'_> {
    fn prune(&mut self, layer: &mut [WeightedBoard], width: f32) {
        let width = if self.0.is_cancelled() {
            0
        } else {
            width.ceil() as usize
        };
        if layer.len() <= width {
            return;
        }
        let mut priorities: Vec<f32> = layer.iter().map(WeightedBoard::priority).collect();
        let (_, &mut cutoff, _) = priorities.select_nth_unstable_by(width, |a, b| b.total_cmp(a));
        let total_before = total_probability(layer);
        for board in layer.iter_mut().filter(|board| board.priority() <= cutoff) {
            board.probability = 0.0;
        }
        // The games that leave these boards mostly come back to them in a later layer.
        let scale = total_before / total_probability(layer).max(f32::MIN_POSITIVE);
        for board in layer {
            board.probability *= scale;
        }
    }
}

/// Solves tables for one game's odds. Its results do not depend on the number of threads.
pub struct TableSolver<'a> {
    pub network: &'a RiskEvaluator,
    /// Earlier tables, of any odds. A solution only refines the way of playing that its estimates
    /// suggest, and these know a better one than the network.
    pub guide: &'a EndgameTables,
    pub odds: &'a SpawnOdds,
    pub cancel: &'a CancelToken,
}

impl TableSolver<'_> {
    /// Up to `table_size` afterstates of the steps of `spec`, with their risks. `pass_done` is
    /// called [`PASSES`] times for each step. Fails only if it is cancelled.
    pub fn solve(
        &self,
        spec: &TableSpec,
        table_size: usize,
        mut pass_done: impl FnMut(),
    ) -> io::Result<Vec<(Bitboard, f32)>> {
        let steps: Vec<Range<u32>> = spec.solved_steps().collect();
        let games: Vec<Vec<Bitboard>> = (0..ENTRY_GAMES)
            .into_par_iter()
            .map(|seed| self.entries_of_game(&steps, seed))
            .collect();
        let step_size = table_size / steps.len();
        let mut kept = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let entries: Vec<Bitboard> = games
                .iter()
                .filter_map(|entries| entries.get(index).copied())
                .collect();
            if entries.is_empty() && !self.cancel.is_cancelled() {
                log::warn!(
                    "no game with these odds got as far as step {} of {}, so it gets no table",
                    index + 1,
                    spec.name
                );
            }
            let mut solved = self.solve_step(step, &entries, step_size, &mut pass_done)?;
            solved.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
            let mut keys = HashSet::default();
            let distinct = solved
                .into_iter()
                .filter(|board| step.contains(&board.after.tile_sum()))
                .filter(|board| keys.insert(spec.key(board.after)));
            kept.extend(
                distinct
                    .take(step_size)
                    .map(|board| (board.after, board.risk)),
            );
        }
        Ok(kept)
    }

    /// The first afterstate of one game in each of `steps`, as far as it gets.
    fn entries_of_game(&self, steps: &[Range<u32>], seed: u64) -> Vec<Bitboard> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut game = GreedyGame::default();
        let estimate = |after| self.guide.risk(after, self.network);
        let mut entries = Vec::new();
        for _ in 0..MAX_STRETCHES {
            if entries.len() == steps.len() || self.cancel.is_cancelled() {
                break;
            }
            for after in game.play_stretch(estimate, self.odds, &mut rng) {
                let next_step = steps.get(entries.len());
                if next_step.is_some_and(|step| step.contains(&after.tile_sum())) {
                    // All games then lie the same way round, so they meet on the same boards.
                    entries.push(Orientation::ByCornerAndSide.apply(after));
                }
            }
        }
        entries
    }

    /// The boards that the last pass solves.
    fn solve_step(
        &self,
        step: &Range<u32>,
        entries: &[Bitboard],
        step_size: usize,
        pass_done: &mut impl FnMut(),
    ) -> io::Result<Vec<WeightedBoard>> {
        let probability = 1.0 / entries.len() as f32;
        let starts: Vec<_> = entries.iter().map(|&after| (after, probability)).collect();
        let layer_count = step.len() / 2;
        let problem = SparseProblem {
            starts: &starts,
            end_sum: step.end + MERGING_SUM,
            width: SOLVED_PER_KEPT * step_size as f32 / layer_count as f32,
            odds: self.odds,
        };
        let mut known = HashMap::<Bitboard, f32>::default();
        let mut solved = Vec::new();
        for _ in 0..PASSES {
            let estimate = |after| match known.get(&after) {
                Some(&risk) => risk,
                None => self.guide.risk(after, self.network),
            };
            solved = problem
                .solve(estimate, &mut HighestPriority(self.cancel))
                .solved;
            known.extend(solved.iter().map(|board| (board.after, board.risk)));
            pass_done();
            if self.cancel.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        Ok(solved)
    }
}
