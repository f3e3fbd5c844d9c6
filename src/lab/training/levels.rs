//! Trains the level network by TD(λ), on games of the fallible players.

use rand::{
    Rng, RngExt, SeedableRng,
    seq::{IndexedRandom, IteratorRandom, SliceRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::fallible::{FITTED_KINDS, FalliblePlayers, STRONGEST_KIND};
use crate::{
    game::Bitboard,
    nn::adam::Adam,
    review::{PlayerLevel, level_network::LevelNetwork},
};

/// A loss counts for less by this factor with each move until it, which defines "soon": a horizon of
/// about 100 moves.
const DISCOUNT: f32 = 0.99;
/// The λ of TD(λ). A higher one learns sooner, and with more noise.
const TRACE_DECAY: f32 = 0.7;
/// The share of the moves that are made at random, so that every level learns what bad moves cost.
/// Their consequences are not charged to the moves before them.
const EXPLORATION_RATE: f64 = 0.02;
/// An episode ends after this many moves, or each level would not get the same share of the samples.
const EPISODE_MOVES: usize = 250;
/// The share of the episodes that start a new game. The others start from a board of an earlier
/// episode of any level, or of the strongest player.
const NEW_GAME_RATE: f64 = 0.3;
/// How many boards are kept for those starts.
const START_COUNT: usize = 4096;
/// How many samples are gathered and shuffled before any is learned.
const ROUND_SAMPLES: usize = 1 << 17;
const BATCH_SAMPLES: usize = 4096;
/// The learning rate at the start. It falls to 0 in a straight line.
const LEARNING_RATE: f32 = 0.002;
/// A step shrinks each weight by this times the rate, so that noise does not add up in rare rows.
const WEIGHT_DECAY: f32 = 0.02;
/// Errors are relative to the root of the predicted risk, so that safe boards are learned too. This
/// is added to that risk.
const NEGLIGIBLE_RISK: f32 = 0.003;

/// An afterstate, and the risk that it should have for a level.
struct LevelSample {
    after: Bitboard,
    level: PlayerLevel,
    target_risk: f32,
}

/// The state of one training run.
pub struct LevelTrainer {
    players: FalliblePlayers,
    pub network: LevelNetwork,
    gradient: LevelNetwork,
    first_moments: Vec<f32>,
    second_moments: Vec<f32>,
    steps: u64,
    /// Afterstates from which episodes may start.
    starts: Vec<Bitboard>,
    rng: Xoshiro256PlusPlus,
}

impl LevelTrainer {
    pub fn new(players: FalliblePlayers, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let zeros = || vec![0.0; LevelNetwork::PARAMETER_COUNT];
        Self {
            starts: vec![Bitboard::new_game(&players.odds, &mut rng); START_COUNT],
            players,
            network: LevelNetwork::random(&mut rng),
            gradient: LevelNetwork(zeros()),
            first_moments: zeros(),
            second_moments: zeros(),
            steps: 0,
            rng,
        }
    }

    /// Plays some episodes and learns from them. `progress` runs from 0 to 1 over the training.
    /// Returns the mean squared error.
    pub fn train_round(&mut self, progress: f32) -> f32 {
        self.add_strong_starts();
        let mut samples = Vec::new();
        for &level in PlayerLevel::ALL[..PlayerLevel::FALLIBLE_COUNT]
            .iter()
            .cycle()
        {
            if samples.len() >= ROUND_SAMPLES {
                break;
            }
            self.play_episode(level, &mut samples);
        }
        samples.shuffle(&mut self.rng);
        let rate = LEARNING_RATE * (1.0 - progress);
        let batches = samples.as_chunks::<BATCH_SAMPLES>().0;
        let squared_errors: f32 = batches.iter().map(|batch| self.learn(batch, rate)).sum();
        squared_errors / ROUND_SAMPLES as f32
    }

    /// Plays a game as the risk network would, and keeps a board from each stretch in which the
    /// tile sum grows by a twentieth. So large tiles are met that no fallible player makes.
    fn add_strong_starts(&mut self) {
        const SUM_GROWTH_DIVISOR: u32 = 20;
        /// Smaller sums come up in new games anyway.
        const FIRST_SUM: u32 = 512;
        let mut board = Bitboard::new_game(&self.players.odds, &mut self.rng);
        let mut next_sum = FIRST_SUM + self.rng.random_range(0..FIRST_SUM / SUM_GROWTH_DIVISOR);
        while let Some(after) = self
            .players
            .choose(&STRONGEST_KIND, 0.0, board, &mut self.rng)
        {
            if after.tile_sum() >= next_sum {
                next_sum += next_sum / SUM_GROWTH_DIVISOR;
                self.add_start(after);
            }
            board = after.with_random_spawn(&self.players.odds, &mut self.rng);
        }
    }

    fn add_start(&mut self, after: Bitboard) {
        self.starts[self.rng.random_range(0..START_COUNT)] = after;
    }

    /// Has a player of `level` make up to [`EPISODE_MOVES`] moves, and adds a sample for each.
    fn play_episode(&mut self, level: PlayerLevel, samples: &mut Vec<LevelSample>) {
        let Self { players, rng, .. } = self;
        let kind = FITTED_KINDS.choose(rng).expect("there are kinds");
        let mut after = if rng.random_bool(NEW_GAME_RATE) {
            Bitboard::new_game(&players.odds, rng)
        } else {
            self.starts[rng.random_range(0..START_COUNT)]
        };
        // Each afterstate, with the one that the player chose next; `None` if the game was lost.
        let mut steps = Vec::with_capacity(EPISODE_MOVES);
        loop {
            let board = after.with_random_spawn(&players.odds, rng);
            let chosen = players.choose(kind, kind.skills[level.index()], board, rng);
            steps.push((after, chosen));
            let Some(next) = explore_or(chosen, board, rng) else {
                break;
            };
            after = next;
            if steps.len() == EPISODE_MOVES {
                self.add_start(after);
                break;
            }
        }
        // The afterstate of the step after the current one, and its λ-return.
        let mut later: Option<(Bitboard, f32)> = None;
        for (after, chosen) in steps.into_iter().rev() {
            let target_risk = chosen.map_or(1.0, |chosen| {
                let estimate = self.network.risk(chosen, level);
                let outcome = later.filter(|&(played, _)| played == chosen);
                let outcome = outcome.map_or(estimate, |(_, risk)| risk);
                DISCOUNT * (estimate + TRACE_DECAY * (outcome - estimate))
            });
            later = Some((after, target_risk));
            samples.push(LevelSample {
                after,
                level,
                target_risk,
            });
        }
    }

    /// Takes one Adam step. Returns the sum of the squared errors before it.
    fn learn(&mut self, batch: &[LevelSample], rate: f32) -> f32 {
        let mut squared_errors = 0.0;
        for sample in batch {
            let error = |risk: f32| {
                let error = (risk - sample.target_risk) / (risk + NEGLIGIBLE_RISK).sqrt();
                squared_errors += error * error;
                error
            };
            self.network
                .add_gradient(sample.after, sample.level, error, &mut self.gradient);
        }
        self.steps += 1;
        let adam = Adam {
            learning_rate: rate,
            beta1: 0.8,
            beta2: 0.998,
            // About the gradient of one sample, so that a row that is seldom used moves slowly.
            epsilon: 0.05,
            epsilon_root: 0.0,
            gradient_scale: 1.0,
            subnormal_guard: 1e-12,
        };
        adam.with_bias_correction(self.steps).step(
            &mut self.network.0,
            &mut self.gradient.0,
            &mut self.first_moments,
            &mut self.second_moments,
        );
        for weight in &mut self.network.0 {
            let decayed = *weight * (1.0 - WEIGHT_DECAY * rate);
            *weight = decayed.clamp(-LevelNetwork::MAX_MAGNITUDE, LevelNetwork::MAX_MAGNITUDE);
        }
        squared_errors
    }
}

/// The `chosen` afterstate of `board`, or now and then a random one.
fn explore_or(chosen: Option<Bitboard>, board: Bitboard, rng: &mut impl Rng) -> Option<Bitboard> {
    if rng.random_bool(EXPLORATION_RATE) {
        let moves = board.afterstates().into_iter();
        moves.filter(|&after| after != board).choose(rng)
    } else {
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_training_tells_a_crowded_board_from_an_open_one_and_survives_its_file() {
        let mut trainer = LevelTrainer::new(FalliblePlayers::with_defaults(), 1);
        for _ in 0..8 {
            trainer.train_round(0.0);
        }
        let stored = LevelNetwork::from_bytes(&trainer.network.to_bytes()).unwrap();
        let [open, crowded] = ["7643210010000000", "1827635417253460"]
            .map(|hex| stored.risk(Bitboard::pack(hex.parse().unwrap()), PlayerLevel::ALL[0]));
        assert!(crowded > open + 0.1, "{crowded} against {open}");
    }
}
