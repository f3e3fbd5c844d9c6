//! Trains an n-tuple network on afterstates, by TD(λ) with temporal coherence. All threads update
//! the one network, without locks.

use std::{iter::Sum, thread, time::Instant};

use anyhow::{Context, Result, ensure};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::eval::{MoveEvals, NtupleFeatures, NtupleNetwork, NtuplePatterns},
    game::{Bitboard, SpawnOdds},
    nn::model::ModelArchive,
    util::memory::{AtomicF32, HugePageSlice, prefetch_at},
};

/// An episode with fewer moves than this is not restarted: too little of it is left to learn from.
const MIN_RESTART_MOVES: usize = 20;
/// While learning goes back through an episode, the weights of the move this far ahead are
/// prefetched.
const PREFETCH_DISTANCE: usize = 3;
/// The learning rate is constant until the last of this many equal parts of the run, and then falls
/// linearly. Smaller steps at the end average out the noise of the last games.
const RATE_SCHEDULE_PARTS: f32 = 5.0;
/// The learning rate falls no lower than this share of its setting, so the last games still count.
const MIN_RATE_SHARE: f32 = 0.1;
/// The name in the model file of whether the coherence sums follow the weights.
const COHERENCE_KEY: &str = "coherence";

/// The settings of a training run.
#[derive(Clone, Debug)]
pub struct NtupleHyperparams {
    /// `None` keeps a resumed network's patterns, and gives a new one the default patterns.
    pub patterns: Option<NtuplePatterns>,
    pub learning_rate: f32,
    /// The λ of TD(λ), from 0 to 1: the share of a target that comes from the later moves.
    pub lambda: f32,
    /// Whether each weight's rate falls as its errors begin to cancel out.
    pub temporal_coherence: bool,
    /// The value that a new network gives every board.
    pub initial_value: f32,
    /// How many times a finished game is played again from the middle of its last episode.
    pub restarts: u32,
    pub threads: usize,
}

/// Trains an [`NtupleNetwork`] by self-play.
pub struct NtupleTrainer {
    network: NtupleNetwork,
    /// For each weight, the sum of its errors and the sum of their absolute values. `None` without
    /// temporal coherence.
    coherence_sums: Option<HugePageSlice<[AtomicF32; 2]>>,
    params: NtupleHyperparams,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    /// The moves played and the time taken in this session, for its speed.
    moves: u64,
    seconds: f64,
}

/// One move of an episode, which is a game or a restart of one.
struct EpisodeStep {
    afterstate: Bitboard,
    /// The points that the move scored.
    reward: f32,
}

/// Sums over the episodes of a round.
#[derive(Default)]
struct EpisodeTotals {
    games: u64,
    /// The total score of the games, without their restarts.
    score: f64,
    moves: u64,
    squared_error: f64,
}

impl Sum for EpisodeTotals {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), |a, b| Self {
            games: a.games + b.games,
            score: a.score + b.score,
            moves: a.moves + b.moves,
            squared_error: a.squared_error + b.squared_error,
        })
    }
}

impl NtupleTrainer {
    /// Starts from `resumed`, or else from a new network. Fails if `params` names other patterns
    /// than the resumed network has, or if the tables do not fit in memory.
    pub fn new(
        params: NtupleHyperparams,
        odds: SpawnOdds,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let (network, tables) = match resumed {
            Some(model) => {
                let (network, tables) = NtupleNetwork::load(model)?;
                (network, Some(tables))
            }
            None => {
                let patterns = params.patterns.clone().unwrap_or_else(default_patterns);
                (NtupleNetwork::new(patterns, params.initial_value)?, None)
            }
        };
        ensure!(
            params
                .patterns
                .as_ref()
                .is_none_or(|patterns| *patterns == network.patterns),
            "its patterns are {}; leave out --patterns or --resume",
            network.patterns
        );
        let coherence_sums = if params.temporal_coherence {
            Some(
                HugePageSlice::<[AtomicF32; 2]>::new(network.weights.len()).context(
                    "there is too little memory; add --no-coherence, or use fewer patterns",
                )?,
            )
        } else {
            None
        };
        if let (Some(sums), Some(mut tables), Some(model)) = (&coherence_sums, tables, resumed)
            && model.get(COHERENCE_KEY)?
        {
            tables.read_into(sums.as_flattened())?;
        }
        // A resumed run plays other games than the runs before it.
        let earlier_rounds = resumed.map_or(0, |model| model.curve.len() as u64);
        Ok(Self {
            network,
            coherence_sums,
            params,
            odds,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed ^ (earlier_rounds << 32)),
            moves: 0,
            seconds: 0.0,
        })
    }

    /// Plays greedily from `board` to the end of the game, and replaces `moves` with the moves.
    #[inline(always)]
    fn play_episode(&self, mut board: Bitboard, moves: &mut Vec<EpisodeStep>, rng: &mut impl Rng) {
        let weights = &*self.network.weights;
        let mut features: [NtupleFeatures; 4] = Default::default();
        moves.clear();
        loop {
            let afterstates = board.afterstates();
            let score = board.implied_score();
            // Waiting for memory is most of the work, so the weights of all the moves are
            // prefetched before any is read.
            for index in (0..4).filter(|&index| afterstates[index] != board) {
                self.network
                    .set_features(&mut features[index], afterstates[index]);
                prefetch_features(weights, &features[index]);
            }
            let mut rewards = [0.0; 4];
            let mut values = [MoveEvals::ILLEGAL; 4];
            for index in (0..4).filter(|&index| afterstates[index] != board) {
                rewards[index] = afterstates[index].implied_score().saturating_sub(score) as f32;
                values[index] = rewards[index] + self.network.estimate(&features[index]);
            }
            let (best, value) = MoveEvals {
                afterstates,
                values,
            }
            .best();
            if value == MoveEvals::ILLEGAL || afterstates[best] == board {
                return;
            }
            moves.push(EpisodeStep {
                afterstate: afterstates[best],
                reward: rewards[best],
            });
            board = afterstates[best].with_random_spawn(&self.odds, rng);
        }
    }

    /// Learns an episode from its last move to its first, so that each target includes the updates
    /// of the later moves. Returns the sum of the squared errors.
    #[inline(always)]
    fn learn_episode(&self, moves: &[EpisodeStep], rate: f32) -> f64 {
        // The step is shared among a board's weights: one for each pattern in each of 8 symmetries.
        let rate = rate / (8 * self.network.features(Bitboard::from_bits(0)).len()) as f32;
        let mut target = 0.0;
        let mut squared_error = 0.0;
        // A ring buffer of the features from the move being learned to the move being prefetched.
        let mut ring: [NtupleFeatures; PREFETCH_DISTANCE + 1] = Default::default();
        for ahead in 0..moves.len() + PREFETCH_DISTANCE {
            if let Some(upcoming) = moves.iter().rev().nth(ahead) {
                let features = &mut ring[ahead % (PREFETCH_DISTANCE + 1)];
                self.network.set_features(features, upcoming.afterstate);
                prefetch_features(&self.network.weights, features);
                if let Some(sums) = self.coherence_sums.as_deref() {
                    prefetch_features(sums, features);
                }
            }
            let Some(from_end) = ahead.checked_sub(PREFETCH_DISTANCE) else {
                continue;
            };
            let features = &ring[from_end % (PREFETCH_DISTANCE + 1)];
            let estimate = self.network.estimate(features);
            let error = target - estimate;
            let change = self.update_weights(features.as_flattened(), error, rate);
            squared_error += f64::from(error * error);
            target = moves[moves.len() - 1 - from_end].reward
                + (1.0 - self.params.lambda) * (estimate + change)
                + self.params.lambda * target;
        }
        squared_error
    }

    /// Moves the weights at `indices` by `rate` times `error`, each scaled by its coherence if that
    /// is kept. Returns the sum of the changes.
    #[inline(always)]
    fn update_weights(&self, indices: &[u32], error: f32, rate: f32) -> f32 {
        let weights = &*self.network.weights;
        let add = |index: u32, step: f32| {
            weights[index as usize].set(weights[index as usize].get() + step)
        };
        let Some(sums) = self.coherence_sums.as_deref() else {
            indices.iter().for_each(|&index| add(index, rate * error));
            return rate * error * indices.len() as f32;
        };
        let mut change = 0.0;
        for &index in indices {
            let step = rate * error * update_coherence(&sums[index as usize], error);
            add(index, step);
            change += step;
        }
        change
    }

    /// Runs [`Self::play_and_learn`], with AVX2 if the processor has it. The games are the same
    /// either way, but AVX2 computes the features of all eight symmetries at once.
    fn run_worker(&self, rate: f32, rng: impl Rng, keep_going: &dyn Fn() -> bool) -> EpisodeTotals {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(
                trainer: &NtupleTrainer,
                rate: f32,
                rng: impl Rng,
                keep_going: &dyn Fn() -> bool,
            ) -> EpisodeTotals {
                trainer.play_and_learn(rate, rng, keep_going)
            }
            // SAFETY: the processor has just been found to have the feature.
            #[allow(unsafe_code)]
            return unsafe { with_avx2(self, rate, rng, keep_going) };
        }
        self.play_and_learn(rate, rng, keep_going)
    }

    /// Plays and learns at least one game with its restarts, and more while `keep_going` says so.
    #[inline(always)]
    fn play_and_learn(
        &self,
        rate: f32,
        mut rng: impl Rng,
        keep_going: &dyn Fn() -> bool,
    ) -> EpisodeTotals {
        let mut totals = EpisodeTotals::default();
        let mut moves = Vec::new();
        while totals.games == 0 || keep_going() {
            let mut board = Bitboard::new_game(&self.odds, &mut rng);
            for restart in 0..=self.params.restarts {
                self.play_episode(board, &mut moves, &mut rng);
                totals.squared_error += self.learn_episode(&moves, rate);
                totals.moves += moves.len() as u64;
                if restart == 0 {
                    totals.games += 1;
                    totals.score += moves
                        .iter()
                        .map(|played| f64::from(played.reward))
                        .sum::<f64>();
                }
                if moves.len() < MIN_RESTART_MOVES {
                    break;
                }
                board = moves[moves.len() / 2]
                    .afterstate
                    .with_random_spawn(&self.odds, &mut rng);
            }
        }
        totals
    }
}

fn default_patterns() -> NtuplePatterns {
    NtuplePatterns::FOUR_SIX_TUPLES
        .parse()
        .expect("the default patterns are valid")
}

/// Starts to fetch the entries of `table` at these features.
#[inline(always)]
fn prefetch_features<T>(table: &[T], features: &NtupleFeatures) {
    features
        .as_flattened()
        .iter()
        .for_each(|&index| prefetch_at(table, index as usize));
}

/// Adds `error` to a weight's sums. Returns the coherence of its earlier errors: 1 if they all had
/// the same sign, and 0 if they cancelled out.
#[inline(always)]
fn update_coherence([sum, abs_sum]: &[AtomicF32; 2], error: f32) -> f32 {
    let (old_sum, old_abs_sum) = (sum.get(), abs_sum.get());
    sum.set(old_sum + error);
    abs_sum.set(old_abs_sum + error.abs());
    // The ratio exceeds 1 only if another thread wrote between the two reads.
    if old_abs_sum > 0.0 {
        (old_sum.abs() / old_abs_sum).min(1.0)
    } else {
        1.0
    }
}

impl Trainer for NtupleTrainer {
    fn step_name(&self) -> &'static str {
        "games"
    }

    fn train(
        &mut self,
        progress: f64,
        keep_going: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats {
        let rate = self.params.learning_rate
            * (RATE_SCHEDULE_PARTS * (1.0 - progress as f32)).clamp(MIN_RATE_SHARE, 1.0);
        let own_rng = Xoshiro256PlusPlus::from_rng(&mut self.rng);
        let helper_rngs: Vec<_> = (1..self.params.threads)
            .map(|_| Xoshiro256PlusPlus::from_rng(&mut self.rng))
            .collect();
        let started = Instant::now();
        let work = |rng: Xoshiro256PlusPlus| self.run_worker(rate, rng, keep_going);
        let totals: EpisodeTotals = thread::scope(|scope| {
            // If a thread cannot be started, the others carry on without it.
            let helpers: Vec<_> = helper_rngs
                .into_iter()
                .filter_map(|rng| {
                    thread::Builder::new()
                        .spawn_scoped(scope, move || work(rng))
                        .ok()
                })
                .collect();
            let own_totals = work(own_rng);
            helpers
                .into_iter()
                .map(|helper| helper.join().expect("a helper does not panic"))
                .chain([own_totals])
                .sum()
        });
        self.moves += totals.moves;
        self.seconds += started.elapsed().as_secs_f64();
        TrainingRoundStats {
            steps: totals.games,
            loss: Some((totals.squared_error / totals.moves as f64).sqrt()),
            mean_score: totals.score / totals.games as f64,
        }
    }

    fn save(&self, model: &mut ModelArchive) {
        self.network.save(model);
        model.put(COHERENCE_KEY, &self.coherence_sums.is_some());
        if let Some(sums) = &self.coherence_sums {
            model.put_table(sums.as_flattened());
        }
    }

    fn metrics(&mut self) -> Vec<(&'static str, f64)> {
        vec![(
            "moves_per_second",
            (self.moves as f64 / self.seconds).round(),
        )]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::training::continue_n_times;

    #[test]
    fn each_method_learns_to_play_and_resumes_at_its_strength() {
        for (lambda, coherence, rate, restarts) in [(0.0, false, 0.1, 0), (0.5, true, 1.0, 2)] {
            let patterns = "0123,4567,0145,1256".parse().ok();
            let params = NtupleHyperparams {
                patterns,
                learning_rate: rate,
                lambda,
                temporal_coherence: coherence,
                initial_value: 0.0,
                restarts,
                threads: 1,
            };
            let trainer = |resumed| {
                NtupleTrainer::new(params.clone(), SpawnOdds::with_four_chance(0.1), 1, resumed)
                    .unwrap()
            };
            let mut first = trainer(None);
            let mut model = ModelArchive::default();
            let early = first.train(0.0, &continue_n_times(20)).mean_score;
            first.train(0.0, &continue_n_times(2000));
            first.save(&mut model);
            let late = trainer(Some(&model))
                .train(0.0, &continue_n_times(50))
                .mean_score;
            assert!(early < 5000.0 && late > 10_000.0, "{early} and then {late}");
        }
    }
}
