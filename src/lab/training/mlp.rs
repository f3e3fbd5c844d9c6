//! Trains the MLP with Adam: first on the heuristic's values, then by self-play.

use std::collections::VecDeque;

use anyhow::Result;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::eval::{
        Evaluator, HeuristicEvaluator, MlpEvaluator, MlpNetwork, MoveEvals, output_scale,
    },
    game::{Bitboard, SpawnOdds, Tile},
    nn::{adam::Adam, model::ModelArchive},
};

const LEARNING_RATE: f32 = 0.001;
/// Learning from the teacher keeps the full rate until this last share of the run, and then the
/// rate falls linearly.
const RATE_DECAY_SHARE: f64 = 0.25;
/// Self-play, whose targets move, learns at this share of the rate, times the share of the run
/// that is left.
const SELF_PLAY_RATE_SHARE: f64 = 0.3;
/// The schedules act as if at least this share of the run were left, so that the last round still
/// learns.
const MIN_REMAINING_SHARE: f64 = 0.02;
const BATCH_SIZE: usize = 128;
/// How many batches learn from each new board, on average.
const REPLAY_RATIO: usize = 4;
/// In boards. The oldest are dropped.
const REPLAY_BUFFER_SIZE: usize = 300_000;
/// The share of random moves in the teacher's games. More would end them before the large tiles.
const TEACHER_EXPLORATION_RATE: f64 = 0.001;
/// The share of random moves in the student's games, times the share of the run left.
const STUDENT_EXPLORATION_RATE: f64 = 0.02;
/// In self-play, the student adds this many games to each of the teacher's.
const STUDENT_GAMES: u32 = 5;
/// A new network learns from the teacher alone for this share of the run, before any self-play.
const TEACHING_SHARE: f64 = 1.0 / 3.0;
/// Self-play values a board by the heuristic's mean over about the next ten moves.
const DISCOUNT: f32 = 0.9;
/// The output that stands for a lost game. The heuristic's own cost of losing would dominate every
/// other error.
const LOST_GAME_VALUE: f32 = -3.0;
/// How many games measure the mean score after a round.
const TEST_GAMES: u32 = 30;
/// R squared is measured on the boards of this many calls of [`MlpTrainer::sample_boards`].
const R_SQUARED_SAMPLES: u32 = 20;

/// The names in the model file of Adam's two moments, and of the count of batches.
const FIRST_MOMENTS_KEY: &str = "first_moments";
const SECOND_MOMENTS_KEY: &str = "second_moments";
const BATCHES_KEY: &str = "batches";

/// Adam with its usual hyperparameters, on the mean gradient of a batch.
fn optimiser(learning_rate: f32) -> Adam {
    Adam {
        learning_rate,
        beta1: 0.9,
        beta2: 0.999,
        epsilon: 1e-8,
        epsilon_root: 0.0,
        gradient_scale: 1.0 / BATCH_SIZE as f32,
        subnormal_guard: 1e-15,
    }
}

/// Who picks the moves of a game that supplies boards.
#[derive(Clone, Copy)]
enum TrainingMovePicker {
    Random,
    Teacher,
    Student,
}

/// Trains an [`MlpNetwork`], the student, with the heuristic as its teacher.
pub struct MlpTrainer {
    student: MlpEvaluator,
    teacher: HeuristicEvaluator,
    odds: SpawnOdds,
    /// The share of the run after which self-play takes over.
    self_play_from: f64,
    first_moments: MlpNetwork,
    second_moments: MlpNetwork,
    /// The Adam steps so far, over all runs.
    batches: u64,
    /// Afterstates, the latest last.
    replay_buffer: VecDeque<Bitboard>,
    rng: Xoshiro256PlusPlus,
}

impl MlpTrainer {
    /// Starts from `resumed`, or else from random weights. With `self_play`, a resumed network
    /// plays from the start, and a new one after [`TEACHING_SHARE`] of the run.
    pub fn new(
        teacher: HeuristicEvaluator,
        odds: SpawnOdds,
        self_play: bool,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let batches: u64 = match resumed {
            Some(model) => model.get(BATCHES_KEY)?,
            None => 0,
        };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ batches.rotate_left(32));
        let network = match resumed {
            Some(model) => MlpNetwork::load(model, MlpEvaluator::WEIGHTS_KEY)?,
            None => MlpNetwork::random(&mut rng),
        };
        let moments = |key| match resumed {
            Some(model) => MlpNetwork::load(model, key),
            None => Ok(MlpNetwork::zeros()),
        };
        Ok(Self {
            student: MlpEvaluator { network, loss: 0.0 },
            teacher,
            odds,
            self_play_from: match (self_play, resumed) {
                (false, _) => f64::INFINITY,
                (true, None) => TEACHING_SHARE,
                (true, Some(_)) => 0.0,
            },
            first_moments: moments(FIRST_MOMENTS_KEY)?,
            second_moments: moments(SECOND_MOMENTS_KEY)?,
            batches,
            replay_buffer: VecDeque::new(),
            rng,
        })
    }

    /// Plays a game in which the share `exploration` of the moves is random, and returns the score.
    /// `visit` gets the afterstate of every legal move, played or not, since a search asks about
    /// the bad ones too.
    fn play(
        &mut self,
        policy: TrainingMovePicker,
        exploration: f64,
        mut visit: impl FnMut(Bitboard),
    ) -> u32 {
        let mut board = Bitboard::new_game(&self.odds, &mut self.rng);
        let mut score = 0;
        loop {
            let legal: Vec<Bitboard> = board
                .afterstates()
                .into_iter()
                .filter(|&after| after != board)
                .collect();
            let Some(&random_choice) = legal.choose(&mut self.rng) else {
                return score;
            };
            legal.into_iter().for_each(&mut visit);
            let after = match policy {
                TrainingMovePicker::Teacher if !self.rng.random_bool(exploration) => {
                    best_afterstate(MoveEvals::from_fn(board, |after| {
                        self.lookahead_value(after)
                    }))
                }
                TrainingMovePicker::Student if !self.rng.random_bool(exploration) => {
                    best_afterstate(MoveEvals::new(board, &self.student))
                }
                _ => random_choice,
            };
            score += after.implied_score() - board.implied_score();
            board = after.with_random_spawn(&self.odds, &mut self.rng);
        }
    }

    /// The teacher's mean value of `after` one spawn and move later. Looking that far ahead makes
    /// its games last long enough to reach the large tiles.
    fn lookahead_value(&self, after: Bitboard) -> f32 {
        let mut total = 0.0;
        self.teacher.evaluate_spawns(after, Tile::TWO, |evals| {
            total += evals.best().1.max(self.teacher.terminal_value(after));
        });
        total / after.empty_count() as f32
    }

    /// The afterstates of two random games, which are short, and one game of the teacher.
    fn sample_boards(&mut self) -> Vec<Bitboard> {
        let mut boards = Vec::new();
        for policy in [
            TrainingMovePicker::Random,
            TrainingMovePicker::Random,
            TrainingMovePicker::Teacher,
        ] {
            self.play(policy, TEACHER_EXPLORATION_RATE, |board| boards.push(board));
        }
        boards
    }

    /// The teacher's value of `board`, in the units of the network's output.
    fn teacher_target(&self, board: Bitboard) -> f32 {
        self.teacher.value(board) / output_scale(board)
    }

    /// The temporal-difference target: a blend of the teacher's value of `board` and the student's
    /// value of the best move after a random spawn.
    fn td_target(&mut self, board: Bitboard) -> f32 {
        let next = board.with_random_spawn(&self.odds, &mut self.rng);
        let next_value = (MoveEvals::new(next, &self.student).best().1 / output_scale(next))
            .max(LOST_GAME_VALUE);
        (1.0 - DISCOUNT) * self.teacher_target(board) + DISCOUNT * next_value
    }

    /// Takes one Adam step on a batch from the replay buffer. Returns the mean squared error before
    /// the step.
    fn train_batch(&mut self, is_self_play: bool, rate: f32) -> f32 {
        let mut gradient = MlpNetwork::zeros();
        let mut squared_errors = 0.0;
        for _ in 0..BATCH_SIZE {
            let board = self.replay_buffer[self.rng.random_range(0..self.replay_buffer.len())];
            let target = if is_self_play {
                self.td_target(board)
            } else {
                self.teacher_target(board)
            };
            squared_errors += self
                .student
                .network
                .add_gradient(board, target, &mut gradient);
        }
        self.batches = self.batches.saturating_add(1);
        optimiser(rate).with_bias_correction(self.batches).step(
            self.student.network.parameters_mut(),
            gradient.parameters_mut(),
            self.first_moments.parameters_mut(),
            self.second_moments.parameters_mut(),
        );
        squared_errors / BATCH_SIZE as f32
    }

    /// The share of the teacher's variance that the student explains on new boards: in points or in
    /// the network's own units, whichever is less.
    fn r_squared(&mut self) -> f64 {
        let boards: Vec<Bitboard> = (0..R_SQUARED_SAMPLES)
            .flat_map(|_| self.sample_boards())
            .collect();
        f64::min(
            self.scaled_r_squared(&boards, output_scale),
            self.scaled_r_squared(&boards, |_| 1.0),
        )
    }

    /// R squared on `boards`, with each target and output multiplied by the board's `scale`.
    fn scaled_r_squared(&self, boards: &[Bitboard], scale: fn(Bitboard) -> f32) -> f64 {
        let target = |board: &Bitboard| f64::from(self.teacher_target(*board) * scale(*board));
        let output =
            |board: &Bitboard| f64::from(self.student.network.output(*board) * scale(*board));
        let mean = boards.iter().map(target).sum::<f64>() / boards.len() as f64;
        let residuals = boards
            .iter()
            .map(|board| (target(board) - output(board)).powi(2));
        let deviations = boards.iter().map(|board| (target(board) - mean).powi(2));
        1.0 - residuals.sum::<f64>() / deviations.sum::<f64>()
    }
}

fn best_afterstate(evals: MoveEvals) -> Bitboard {
    evals.afterstates[evals.best().0]
}

impl Trainer for MlpTrainer {
    fn step_name(&self) -> &'static str {
        "batches"
    }

    fn train(
        &mut self,
        progress: f64,
        keep_going: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats {
        let is_self_play = progress >= self.self_play_from;
        let remaining = (1.0 - progress).max(MIN_REMAINING_SHARE);
        let rate_share = if is_self_play {
            SELF_PLAY_RATE_SHARE * remaining
        } else {
            (remaining / RATE_DECAY_SHARE).min(1.0)
        };
        let mut total_loss = 0.0;
        let mut batches = 0;
        while batches == 0 || keep_going() {
            let mut boards = self.sample_boards();
            if is_self_play {
                for _ in 0..STUDENT_GAMES {
                    self.play(
                        TrainingMovePicker::Student,
                        STUDENT_EXPLORATION_RATE * remaining,
                        |board| boards.push(board),
                    );
                }
            }
            self.replay_buffer.extend(&boards);
            self.replay_buffer
                .drain(..self.replay_buffer.len().saturating_sub(REPLAY_BUFFER_SIZE));
            for _ in 0..(boards.len() * REPLAY_RATIO).div_ceil(BATCH_SIZE) {
                total_loss +=
                    f64::from(self.train_batch(is_self_play, LEARNING_RATE * rate_share as f32));
                batches += 1;
            }
        }
        let total_score: u32 = (0..TEST_GAMES)
            .map(|_| self.play(TrainingMovePicker::Student, 0.0, |_| {}))
            .sum();
        TrainingRoundStats {
            steps: batches,
            loss: Some(total_loss / batches as f64),
            mean_score: f64::from(total_score / TEST_GAMES),
        }
    }

    fn save(&self, model: &mut ModelArchive) {
        self.student.network.save(model, MlpEvaluator::WEIGHTS_KEY);
        self.first_moments.save(model, FIRST_MOMENTS_KEY);
        self.second_moments.save(model, SECOND_MOMENTS_KEY);
        model.put(BATCHES_KEY, &self.batches);
    }

    fn metrics(&mut self) -> Vec<(&'static str, f64)> {
        vec![("r_squared", self.r_squared())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn teaching_fits_the_heuristic_and_survives_a_checkpoint() {
        let config = Config::default();
        let trainer = |resumed| {
            MlpTrainer::new(
                HeuristicEvaluator::new(&config.heuristic),
                config.spawns.clone(),
                false,
                1,
                resumed,
            )
            .unwrap()
        };
        let mut first = trainer(None);
        let mut model = ModelArchive::default();
        assert!(first.r_squared() < 0.3);
        first.train(0.0, &crate::lab::training::continue_n_times(30));
        first.save(&mut model);
        let mut resumed = trainer(Some(&model));
        assert_eq!(
            (resumed.student.network.parameters(), resumed.batches),
            (first.student.network.parameters(), first.batches)
        );
        assert!(resumed.r_squared() > 0.7, "{}", resumed.r_squared());
    }
}
