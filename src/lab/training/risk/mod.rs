//! Trains the risk network by self-play.
//!
//! Start at [`RiskTrainer`]. It has `samples` make samples with the quantised network, from the
//! boards of `starts`, while `float_network` learns the previous ones.

mod float_network;
mod samples;
mod starts;

use anyhow::Result;
use float_network::{FloatNetwork, random_network};
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use samples::{RiskSample, SampleStream, SelfPlayPolicy};
use starts::StartPool;

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::{
        endgame::EndgameTables,
        eval::{
            MoveEvals,
            risk::{RiskEvaluator, network::QuantisedNetwork},
        },
    },
    game::{Bitboard, SpawnOdds},
    nn::model::ModelArchive,
};

/// How many streams of samples there are. Each dwells on one shape of the large tiles for long.
const STREAMS: usize = 4096;
/// How many of them go on between two updates of the policy.
const STREAMS_PER_UPDATE: usize = 256;
/// Streams are handed to threads at most this many at a time, so that the thread that learns can
/// take some over when it has finished.
const MAX_STREAMS_PER_TASK: usize = 8;
const BATCH_SIZE: usize = 8192;
/// The learning rate falls from this to 0 over a run.
const INITIAL_LEARNING_RATE: f32 = 0.007;
/// A resumed run begins lower, so that it keeps what was learned.
const RESUMED_LEARNING_RATE: f32 = 0.002;
/// How many games measure the mean score after a round.
const TEST_GAMES: u32 = 20;
/// How many games measure the mean score for the summary.
const FINAL_TEST_GAMES: u32 = 1000;

/// Trains the network of a [`RiskEvaluator`]. The result does not depend on the number of threads.
pub struct RiskTrainer {
    float_network: FloatNetwork,
    /// Plays the games, with `float_network` as of the last update, quantised.
    policy: SelfPlayPolicy,
    streams: Vec<SampleStream>,
    starts: StartPool,
    /// The samples that have been made but not yet learned.
    samples: Vec<RiskSample>,
    initial_rate: f32,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    pool: ThreadPool,
}

impl RiskTrainer {
    /// Starts from `resumed`, or else from random weights. Where one of `tables` holds a board, the
    /// network is taught its risk.
    pub fn new(
        odds: SpawnOdds,
        tables: EndgameTables,
        threads: usize,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (network, initial_rate) = match resumed {
            Some(model) => (QuantisedNetwork::load(model)?, RESUMED_LEARNING_RATE),
            None => (random_network(&mut rng), INITIAL_LEARNING_RATE),
        };
        Ok(Self {
            float_network: FloatNetwork::new(&network),
            policy: SelfPlayPolicy {
                network: RiskEvaluator(network),
                tables,
            },
            streams: (0..STREAMS)
                .map(|_| SampleStream::new(rng.random()))
                .collect(),
            starts: StartPool::new(),
            samples: Vec::new(),
            initial_rate,
            odds,
            rng,
            pool: ThreadPoolBuilder::new().num_threads(threads).build()?,
        })
    }

    /// Learns some pending samples while the streams make the next ones, and then updates the
    /// policy. Returns how many samples were learned, and the sum of their squared errors.
    fn learn_and_play(&mut self, rate: f32) -> (usize, f64) {
        let Self {
            float_network,
            policy,
            streams,
            starts,
            samples,
            odds,
            rng,
            pool,
            ..
        } = self;
        starts.refresh(policy, odds, rng);
        // Half of the samples wait, so that a batch mixes those of several updates.
        samples.shuffle(rng);
        let due_count = samples.len() / 2 / BATCH_SIZE * BATCH_SIZE;
        let due = samples.split_off(samples.len() - due_count);
        let learn = || {
            due.chunks(BATCH_SIZE)
                .map(|batch| float_network.train_batch(batch, rate))
                .sum()
        };
        streams.rotate_left(STREAMS_PER_UPDATE);
        let play = || -> Vec<RiskSample> {
            streams[..STREAMS_PER_UPDATE]
                .par_iter_mut()
                .with_max_len(MAX_STREAMS_PER_TASK)
                .flat_map_iter(|stream| stream.next_samples(policy, starts, odds))
                .collect()
        };
        let (squared_errors, new_samples) = pool.join(learn, play);
        samples.extend(new_samples);
        float_network.quantise_into(&mut policy.network.0);
        (due.len(), squared_errors)
    }

    /// The mean score of this many whole games, played with no search and no tables.
    fn mean_score(&mut self, games: u32) -> f64 {
        let mut play_game = || {
            let mut board = Bitboard::new_game(&self.odds, &mut self.rng);
            loop {
                let evals = MoveEvals::new(board, &self.policy.network);
                let (best, value) = evals.best();
                if value == MoveEvals::ILLEGAL {
                    return f64::from(board.implied_score());
                }
                board = evals.afterstates[best].with_random_spawn(&self.odds, &mut self.rng);
            }
        };
        (0..games).map(|_| play_game()).sum::<f64>() / f64::from(games)
    }
}

impl Trainer for RiskTrainer {
    fn step_name(&self) -> &'static str {
        "moves"
    }

    fn train(
        &mut self,
        progress: f64,
        keep_going: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats {
        let rate = self.initial_rate * (1.0 - progress as f32);
        let mut steps = 0;
        let mut squared_errors = 0.0;
        while steps == 0 || keep_going() {
            let (learned, errors) = self.learn_and_play(rate);
            steps += learned as u64;
            squared_errors += errors;
        }
        TrainingRoundStats {
            steps,
            loss: Some(squared_errors / steps as f64),
            mean_score: self.mean_score(TEST_GAMES),
        }
    }

    fn save(&self, model: &mut ModelArchive) {
        self.policy.network.0.save(model);
    }

    fn metrics(&mut self) -> Vec<(&'static str, f64)> {
        vec![("final_mean_score", self.mean_score(FINAL_TEST_GAMES))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::model::ModelKind;

    fn trainer(threads: usize, resumed: Option<&ModelArchive>) -> RiskTrainer {
        RiskTrainer::new(
            SpawnOdds::with_four_chance(0.1),
            EndgameTables::default(),
            threads,
            1,
            resumed,
        )
        .unwrap()
    }

    fn saved(trainer: &RiskTrainer) -> ModelArchive {
        let mut model = ModelArchive::default();
        trainer.save(&mut model);
        model
    }

    fn weights(trainer: &RiskTrainer) -> Vec<u8> {
        saved(trainer).to_bytes(ModelKind::Risk)
    }

    #[test]
    fn a_new_network_soon_plays_far_better() {
        let mut trainer = trainer(2, None);
        let untrained = trainer.mean_score(50);
        for _ in 0..60 {
            trainer.learn_and_play(INITIAL_LEARNING_RATE);
        }
        let trained = trainer.mean_score(50);
        assert!(trained > 3.0 * untrained, "{trained} against {untrained}");
    }

    #[test]
    fn threads_change_nothing_and_resuming_loses_nothing() {
        let [alone, shared] = [1, 3].map(|threads| {
            let mut trainer = trainer(threads, None);
            for _ in 0..3 {
                trainer.learn_and_play(INITIAL_LEARNING_RATE);
            }
            trainer
        });
        assert!(weights(&alone) != weights(&trainer(1, None)));
        assert!(weights(&alone) == weights(&shared));
        assert!(weights(&alone) == weights(&trainer(1, Some(&saved(&alone)))));
    }
}
