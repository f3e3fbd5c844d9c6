//! Makes the training samples.
//!
//! Losses are too rare to learn from directly. So a few dozen moves at a time are solved sparsely,
//! with the network's estimates for all that is left out, and the network is taught the result.
//! Where a table holds a board, it is taught the table's risk.

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::starts::StartPool;
use crate::{
    engine::{
        endgame::{
            EndgameTables,
            sparse::{LayerPruner, SparseProblem, WeightedBoard, total_probability},
        },
        eval::risk::RiskEvaluator,
    },
    game::{Bitboard, SpawnOdds},
};

/// About how many boards of a risky layer are followed. A wider solution gives better targets, but
/// more alike ones, and the network then learns more slowly.
const WIDTH: f32 = 10.0;
/// How many moves one solution spans.
const MOVES_PER_SOLUTION: f64 = 30.0;
/// The chance that a stream is abandoned for a new start after a solution.
const RESTART_CHANCE: f64 = 0.09;
/// It is also abandoned once its mean risk is above this, or less than this share of it survived.
const HOPELESS_RISK: f32 = 0.99;
const MIN_SURVIVING_PROBABILITY: f32 = 1e-6;
/// How often the threshold of [`SystematicSampler`] is refined. More would hardly change it.
const THRESHOLD_ITERATIONS: usize = 3;

/// An afterstate, and the risk that the network should predict for it.
#[derive(Clone, Copy)]
pub struct RiskSample {
    pub afterstate: Bitboard,
    pub target_risk: f32,
}

/// The network, and the tables that know better.
pub struct SelfPlayPolicy {
    pub network: RiskEvaluator,
    pub tables: EndgameTables,
}

impl SelfPlayPolicy {
    pub fn risk(&self, after: Bitboard) -> f32 {
        self.tables.risk(after, &self.network)
    }
}

/// Follows every board whose priority is above a threshold, and a fair sample of the others, each
/// of which then stands for the ones that were dropped.
struct SystematicSampler<'a, R>(&'a mut R);

impl<R: Rng> LayerPruner for SystematicSampler<'_, R> {
    fn prune(&mut self, layer: &mut [WeightedBoard], width: f32) {
        let priorities: Vec<f32> = layer.iter().map(WeightedBoard::priority).collect();
        let threshold = sampling_threshold(&priorities, width);
        let mut accumulated = self.0.random::<f32>() * threshold;
        for (board, priority) in layer.iter_mut().zip(priorities) {
            if priority >= threshold {
                continue;
            }
            accumulated += priority;
            if accumulated > threshold {
                accumulated -= threshold;
                board.probability *= threshold / priority;
            } else {
                board.probability = 0.0;
            }
        }
    }
}

/// The threshold at which about `width` boards are followed.
fn sampling_threshold(priorities: &[f32], width: f32) -> f32 {
    let mut threshold = priorities.iter().sum::<f32>() / width;
    for _ in 0..THRESHOLD_ITERATIONS {
        let below = || priorities.iter().filter(|&&priority| priority < threshold);
        let rest: f32 = below().sum();
        let free_places = width - (priorities.len() - below().count()) as f32;
        if free_places.round() < 1.0 || rest == 0.0 {
            break;
        }
        threshold = rest / free_places;
    }
    threshold
}

/// An endless series of solutions, each of which mostly goes on from where the last one ended.
pub struct SampleStream {
    rng: Xoshiro256PlusPlus,
    /// The next solution's starts. Their probabilities add up to 1.
    frontier: Vec<(Bitboard, f32)>,
}

impl SampleStream {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            frontier: Vec::new(),
        }
    }

    /// Solves the next moves, and returns a sample for each board that was followed.
    pub fn next_samples(
        &mut self,
        policy: &SelfPlayPolicy,
        starts: &StartPool,
        odds: &SpawnOdds,
    ) -> Vec<RiskSample> {
        if self.frontier.is_empty() || self.rng.random_bool(RESTART_CHANCE) {
            self.frontier = vec![(starts.draw(odds, &mut self.rng), 1.0)];
        }
        // The lowest, since a bitboard's sum falls by half when it makes 65536.
        let sums = self.frontier.iter().map(|(after, _)| after.tile_sum());
        let start_sum = sums.min().expect("there is a start");
        let problem = SparseProblem {
            starts: &self.frontier,
            end_sum: start_sum + (MOVES_PER_SOLUTION * odds.mean_value()) as u32,
            width: WIDTH,
            odds,
        };
        let estimate = |after| policy.risk(after);
        let solution = problem.solve(estimate, &mut SystematicSampler(&mut self.rng));
        self.frontier = next_starts(&solution.frontier);
        let to_sample = |board: WeightedBoard| RiskSample {
            afterstate: board.after,
            target_risk: policy
                .tables
                .probe(board.after)
                .map_or(board.risk, |(_, risk)| risk),
        };
        solution.solved.into_iter().map(to_sample).collect()
    }
}

/// The boards of `frontier` with probabilities that add up to 1, or none if it is hopeless.
fn next_starts(frontier: &[WeightedBoard]) -> Vec<(Bitboard, f32)> {
    let total = total_probability(frontier);
    let weighted_risk = |board: &WeightedBoard| board.probability * board.risk;
    let total_risk: f32 = frontier.iter().map(weighted_risk).sum();
    if total < MIN_SURVIVING_PROBABILITY || total_risk > HOPELESS_RISK * total {
        return Vec::new();
    }
    let to_start = |board: &WeightedBoard| (board.after, board.probability / total);
    frontier.iter().map(to_start).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_follows_about_the_width_and_keeps_each_boards_mean_probability() {
        const DRAWS: usize = 4000;
        let board = |index: u32| WeightedBoard {
            after: Bitboard::from_bits(index.into()),
            probability: 1.0 / index as f32,
            risk: 0.1,
        };
        let layer: Vec<WeightedBoard> = (1..=20).map(board).collect();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut means = [0.0; 20];
        for _ in 0..DRAWS {
            let mut pruned = layer.clone();
            SystematicSampler(&mut rng).prune(&mut pruned, 8.0);
            let followed = pruned.iter().filter(|board| board.probability > 0.0);
            assert!((7..=9).contains(&followed.count()));
            for (mean, board) in means.iter_mut().zip(pruned) {
                *mean += board.probability / DRAWS as f32;
            }
        }
        for (mean, board) in means.into_iter().zip(layer) {
            assert!((mean / board.probability - 1.0).abs() < 0.15, "{means:?}");
        }
    }
}
