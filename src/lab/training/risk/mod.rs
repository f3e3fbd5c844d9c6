//! Trains the risk network by self-play.
//!
//! Start at [`RiskTrainer`]. It has `self_play` make samples with the quantised network, while
//! `float_network` learns the previous ones.

mod float_network;
mod self_play;

use anyhow::Result;
use float_network::FloatNetwork;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use self_play::{RiskSample, SelfPlayGame, SelfPlayPolicy};

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::{
        endgame::FormationEntryLookup,
        eval::{
            MoveEvals,
            risk::{RiskEvaluator, network::QuantisedNetwork},
        },
    },
    game::{Bitboard, SpawnOdds},
    nn::model::ModelArchive,
};

/// How many games are in progress at once.
const PARALLEL_GAMES: usize = 1024;
/// How many moves each game makes between two updates of the policy.
const MOVES_PER_UPDATE: usize = 16;
/// Games are handed to threads at most this many at a time, so that the thread that learns can take
/// some over when it has finished.
const MAX_GAMES_PER_TASK: usize = 16;
const BATCH_SIZE: usize = 2048;
/// The learning rate falls from this to 0 over a run.
const INITIAL_LEARNING_RATE: f32 = 0.003;
/// A resumed run begins lower, so that it keeps what was learned.
const RESUMED_LEARNING_RATE: f32 = 0.0015;
/// A new network begins with this share of the horizons. It first learns the near risks, which the
/// distant ones build on.
const INITIAL_HORIZON_SCALE: f32 = 0.05;
/// The horizons reach their full length after about this share of the run.
const HORIZON_WARMUP_SHARE: f32 = 0.2;
/// How many games measure the mean score after a round.
const TEST_GAMES: u32 = 20;
/// How many games measure the mean score for the summary.
const FINAL_TEST_GAMES: u32 = 1000;

/// Trains the network of a [`RiskEvaluator`]. The result does not depend on the number of threads.
pub struct RiskTrainer {
    float_network: FloatNetwork,
    /// Plays the games, with `float_network` as of the last update, quantised.
    policy: SelfPlayPolicy,
    games: Vec<SelfPlayGame>,
    /// The samples that have been played but not yet learned.
    samples: Vec<RiskSample>,
    initial_rate: f32,
    initial_horizon_scale: f32,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    pool: ThreadPool,
}

impl RiskTrainer {
    /// Starts from `resumed`, or else from random weights. Where `table_entries` knows the risk of
    /// a board, the network is taught that risk.
    pub fn new(
        odds: SpawnOdds,
        table_entries: FormationEntryLookup,
        threads: usize,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let float_network = match resumed {
            Some(model) => FloatNetwork::from_network(&QuantisedNetwork::load(model)?),
            None => FloatNetwork::random(&mut rng),
        };
        let mut policy = SelfPlayPolicy {
            network: RiskEvaluator(QuantisedNetwork::zeroed()),
            table_entries,
        };
        float_network.quantise_into(&mut policy.network.0);
        let games = (0..PARALLEL_GAMES)
            .map(|_| SelfPlayGame::new(&odds, rng.random()))
            .collect();
        let (initial_rate, initial_horizon_scale) = if resumed.is_some() {
            (RESUMED_LEARNING_RATE, 1.0)
        } else {
            (INITIAL_LEARNING_RATE, INITIAL_HORIZON_SCALE)
        };
        Ok(Self {
            float_network,
            policy,
            games,
            samples: Vec::new(),
            initial_rate,
            initial_horizon_scale,
            odds,
            rng,
            pool: ThreadPoolBuilder::new().num_threads(threads).build()?,
        })
    }

    /// Learns the pending samples while the games produce the next ones, and then updates the
    /// policy. Returns the sum of the squared errors.
    fn learn_and_play(&mut self, rate: f32, horizon_scale: f32) -> f64 {
        let Self {
            float_network,
            policy,
            games,
            samples,
            odds,
            rng,
            pool,
            ..
        } = self;
        let learn = || {
            samples.shuffle(rng);
            samples
                .chunks(BATCH_SIZE)
                .map(|batch| float_network.train_batch(batch, rate))
                .sum()
        };
        let play = || {
            games
                .par_iter_mut()
                .with_max_len(MAX_GAMES_PER_TASK)
                .flat_map_iter(|game| game.play(policy, odds, MOVES_PER_UPDATE, horizon_scale))
                .collect()
        };
        let (squared_errors, next_samples) = pool.join(learn, play);
        *samples = next_samples;
        float_network.quantise_into(&mut policy.network.0);
        squared_errors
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
        let horizon_scale =
            (self.initial_horizon_scale + progress as f32 / HORIZON_WARMUP_SHARE).min(1.0);
        let mut steps = 0;
        let mut squared_errors = 0.0;
        while steps == 0 || keep_going() {
            steps += self.samples.len() as u64;
            squared_errors += self.learn_and_play(rate, horizon_scale);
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

    fn trainer(threads: usize, resumed: Option<&ModelArchive>) -> RiskTrainer {
        RiskTrainer::new(
            SpawnOdds::with_four_chance(0.1),
            FormationEntryLookup::default(),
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
        let QuantisedNetwork { rows, head } = &trainer.policy.network.0;
        [bytemuck::bytes_of(&**rows), bytemuck::bytes_of(&**head)].concat()
    }

    #[test]
    fn a_new_network_soon_plays_far_better() {
        let mut trainer = trainer(2, None);
        let untrained = trainer.mean_score(50);
        for _ in 0..60 {
            trainer.learn_and_play(INITIAL_LEARNING_RATE, INITIAL_HORIZON_SCALE);
        }
        let trained = trainer.mean_score(50);
        assert!(trained > 3.0 * untrained, "{trained} against {untrained}");
    }

    #[test]
    fn threads_change_nothing_and_resuming_loses_nothing() {
        let [alone, shared] = [1, 3].map(|threads| {
            let mut trainer = trainer(threads, None);
            for _ in 0..3 {
                trainer.learn_and_play(INITIAL_LEARNING_RATE, INITIAL_HORIZON_SCALE);
            }
            trainer
        });
        assert!(weights(&alone) != weights(&trainer(1, None)));
        assert!(weights(&alone) == weights(&shared));
        assert!(weights(&alone) == weights(&trainer(1, Some(&saved(&alone)))));
    }
}
