//! Trains the risk network by self-play.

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

/// So many games go on side by side, for so many moves between two corrections of their player.
const PARALLEL_GAMES: usize = 1024;
const MOVES_PER_UPDATE: usize = 16;
const BATCH_SIZE: usize = 2048;
/// The rate of learning falls from this to 0 over a run.
const INITIAL_LEARNING_RATE: f32 = 0.003;
/// A resumed run begins lower, so that it keeps what was learned.
const RESUMED_LEARNING_RATE: f32 = 0.0015;
/// A new network first learns what is near, which the rest builds on. It begins with this share of the horizons,
const INITIAL_HORIZON_SCALE: f32 = 0.05;
/// and has them whole after about this share of the run.
const HORIZON_WARMUP_SHARE: f32 = 0.2;
/// How many whole games measure a round.
const TEST_GAMES: u32 = 20;

pub struct RiskTrainer {
    float_network: FloatNetwork,
    /// The pupil, rounded.
    policy: SelfPlayPolicy,
    games: Vec<SelfPlayGame>,
    /// Played, and not yet learned.
    samples: Vec<RiskSample>,
    initial_rate: f32,
    initial_horizon_scale: f32,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    pool: ThreadPool,
}

impl RiskTrainer {
    pub fn new(
        odds: SpawnOdds,
        entries: FormationEntryLookup,
        threads: usize,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let pupil = match resumed {
            Some(model) => FloatNetwork::from_network(&QuantisedNetwork::load(model)?),
            None => FloatNetwork::random(&mut rng),
        };
        let mut player = SelfPlayPolicy {
            network: RiskEvaluator(QuantisedNetwork::zeroed()),
            table_entries: entries,
        };
        pupil.quantise_into(&mut player.network.0);
        let games = (0..PARALLEL_GAMES)
            .map(|_| SelfPlayGame::new(&odds, rng.random()))
            .collect();
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let (first_rate, first_foresight) = if resumed.is_some() {
            (RESUMED_LEARNING_RATE, 1.0)
        } else {
            (INITIAL_LEARNING_RATE, INITIAL_HORIZON_SCALE)
        };
        Ok(Self {
            float_network: pupil,
            policy: player,
            games,
            samples: Vec::new(),
            initial_rate: first_rate,
            initial_horizon_scale: first_foresight,
            odds,
            rng,
            pool,
        })
    }

    /// Learns the last lessons while the games yield the next. Gives the sum of the squared errors.
    fn learn_and_play(&mut self, rate: f32, foresight: f32) -> f64 {
        let Self {
            float_network: pupil,
            policy: player,
            games,
            samples: lessons,
            odds,
            rng,
            pool,
            ..
        } = self;
        let learn = || {
            lessons.shuffle(rng);
            lessons
                .chunks(BATCH_SIZE)
                .map(|batch| pupil.train_batch(batch, rate))
                .sum()
        };
        let play = || {
            games
                .par_iter_mut()
                .with_max_len(16)
                .flat_map_iter(|game| game.play(player, odds, MOVES_PER_UPDATE, foresight))
                .collect()
        };
        let (squared_errors, next_lessons) = pool.join(learn, play);
        *lessons = next_lessons;
        pupil.quantise_into(&mut player.network.0);
        squared_errors
    }

    /// Of whole games with no search and no tables.
    fn mean_score(&mut self, games: u32) -> f64 {
        let mut score = || {
            let mut board = Bitboard::new_game(&self.odds, &mut self.rng);
            loop {
                let glance = MoveEvals::new(board, &self.policy.network);
                let (best, value) = glance.best();
                if value == MoveEvals::ILLEGAL {
                    return f64::from(board.implied_score());
                }
                board = glance.afterstates[best].with_random_spawn(&self.odds, &mut self.rng);
            }
        };
        (0..games).map(|_| score()).sum::<f64>() / f64::from(games)
    }
}

impl Trainer for RiskTrainer {
    fn step_name(&self) -> &'static str {
        "moves"
    }

    fn train(
        &mut self,
        share_done: f64,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats {
        let rate = self.initial_rate * (1.0 - share_done as f32);
        let foresight =
            (self.initial_horizon_scale + share_done as f32 / HORIZON_WARMUP_SHARE).min(1.0);
        let mut steps = 0;
        let mut squared_errors = 0.0;
        while steps == 0 || goes_on() {
            steps += self.samples.len() as u64;
            squared_errors += self.learn_and_play(rate, foresight);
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
        vec![("final_mean_score", self.mean_score(1000))]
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
            (0..3).for_each(|_| {
                _ = trainer.learn_and_play(INITIAL_LEARNING_RATE, INITIAL_HORIZON_SCALE)
            });
            trainer
        });
        assert!(weights(&alone) != weights(&trainer(1, None)));
        assert!(weights(&alone) == weights(&shared));
        assert!(weights(&alone) == weights(&trainer(1, Some(&saved(&alone)))));
    }
}
mod float_network;
mod self_play;
