//! Trains the dense network with Adam: first on the heuristic's values, then by self-play.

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
const BATCH_SIZE: usize = 128;
/// How many batches learn from each new board, on average.
const REPLAY_RATIO: usize = 4;
const REPLAY_BUFFER_SIZE: usize = 300_000;
/// Self-play values a board by the heuristic's mean over about the next ten moves.
const DISCOUNT: f32 = 0.9;
/// The output that stands for a lost game. The heuristic's own cost of losing would drown all else.
const LOST_GAME_VALUE: f32 = -3.0;
const TEST_GAMES: u32 = 30;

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
enum SamplingPolicy {
    Random,
    Teacher,
    Student,
}

pub struct MlpTrainer {
    student: MlpEvaluator,
    teacher: HeuristicEvaluator,
    odds: SpawnOdds,
    /// The share of the run after which self-play takes over.
    self_play_from: f64,
    /// Adam's running means of the gradient and of its square.
    moments: [MlpNetwork; 2],
    batches: u64,
    /// Boards just after a move, the latest last.
    replay_buffer: VecDeque<Bitboard>,
    rng: Xoshiro256PlusPlus,
}

const MOMENT_KEYS: [&str; 2] = ["first_moments", "second_moments"];

impl MlpTrainer {
    pub fn new(
        teacher: HeuristicEvaluator,
        odds: SpawnOdds,
        self_play: bool,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let batches = resumed.map_or(Ok(0), |model| model.get("batches"))?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ u64::rotate_left(batches, 32));
        let part = |name| {
            resumed
                .map(|model| MlpNetwork::load(model, name))
                .transpose()
        };
        Ok(Self {
            student: MlpEvaluator {
                network: part(MlpEvaluator::WEIGHTS_KEY)?
                    .unwrap_or_else(|| MlpNetwork::random(&mut rng)),
                loss: 0.0,
            },
            teacher,
            odds,
            self_play_from: match (self_play, resumed) {
                (false, _) => f64::INFINITY,
                (true, None) => 1.0 / 3.0,
                (true, Some(_)) => 0.0,
            },
            moments: [part(MOMENT_KEYS[0])?, part(MOMENT_KEYS[1])?]
                .map(|moment| moment.unwrap_or_else(MlpNetwork::zeros)),
            batches,
            replay_buffer: VecDeque::new(),
            rng,
        })
    }

    /// Plays a game, with a share of random moves. `seen` gets the board after each legal move,
    /// taken or not: a search asks about the bad ones too. Gives the score.
    fn play(
        &mut self,
        guide: SamplingPolicy,
        exploration: f64,
        mut seen: impl FnMut(Bitboard),
    ) -> u32 {
        let mut board = Bitboard::new_game(&self.odds, &mut self.rng);
        let mut score = 0;
        loop {
            let legal: Vec<Bitboard> = board
                .afterstates()
                .into_iter()
                .filter(|&after| after != board)
                .collect();
            let Some(&any) = legal.choose(&mut self.rng) else {
                return score;
            };
            legal.into_iter().for_each(&mut seen);
            let best = |glance: MoveEvals| glance.afterstates[glance.best().0];
            let after = match guide {
                SamplingPolicy::Teacher if !self.rng.random_bool(exploration) => {
                    self.teacher_move(board)
                }
                SamplingPolicy::Student if !self.rng.random_bool(exploration) => {
                    best(MoveEvals::new(board, &self.student))
                }
                _ => any,
            };
            score += after.implied_score() - board.implied_score();
            board = after.with_random_spawn(&self.odds, &mut self.rng);
        }
    }

    /// Two moves deep, so that its games last long enough to show the large tiles.
    fn teacher_move(&self, board: Bitboard) -> Bitboard {
        let value = |after: Bitboard| {
            let mut total = 0.0;
            self.teacher.evaluate_spawns(after, Tile::TWO, |glance| {
                total += glance.best().1.max(self.teacher.terminal_value(after));
            });
            total / after.empty_count() as f32
        };
        let glance = MoveEvals::from_fn(board, value);
        glance.afterstates[glance.best().0]
    }

    /// Boards from some short random games and one of the teacher's own.
    fn sample_boards(&mut self) -> Vec<Bitboard> {
        let mut boards = Vec::new();
        for guide in [
            SamplingPolicy::Random,
            SamplingPolicy::Random,
            SamplingPolicy::Teacher,
        ] {
            self.play(guide, 0.001, |board| boards.push(board));
        }
        boards
    }

    fn teacher_target(&self, board: Bitboard) -> f32 {
        self.teacher.value(board) / output_scale(board)
    }

    /// The temporal-difference target: some of the board's own worth, and the rest from the best next one.
    fn td_target(&mut self, board: Bitboard) -> f32 {
        let next = board.with_random_spawn(&self.odds, &mut self.rng);
        let later = (MoveEvals::new(next, &self.student).best().1 / output_scale(next))
            .max(LOST_GAME_VALUE);
        (1.0 - DISCOUNT) * self.teacher_target(board) + DISCOUNT * later
    }

    /// One step of Adam on a batch from the buffer. Gives the mean squared error before it.
    fn train_batch(&mut self, is_self_play: bool, rate: f32) -> f32 {
        let (mut gradient, mut error) = (MlpNetwork::zeros(), 0.0);
        for _ in 0..BATCH_SIZE {
            let board = self.replay_buffer[self.rng.random_range(0..self.replay_buffer.len())];
            let target = if is_self_play {
                self.td_target(board)
            } else {
                self.teacher_target(board)
            };
            error += self
                .student
                .network
                .add_gradient(board, target, &mut gradient);
        }
        self.batches = self.batches.saturating_add(1);
        let [first_moments, second_moments] = &mut self.moments;
        optimiser(rate).with_bias_correction(self.batches).step(
            self.student.network.parameters_mut(),
            gradient.parameters_mut(),
            first_moments.parameters_mut(),
            second_moments.parameters_mut(),
        );
        error / BATCH_SIZE as f32
    }

    /// How much of the teacher's variance the pupil explains on new boards: in points or in the
    /// network's own units, whichever is less.
    fn r_squared(&mut self) -> f64 {
        let boards: Vec<Bitboard> = (0..20).flat_map(|_| self.sample_boards()).collect();
        let of = |scale: fn(Bitboard) -> f32| {
            let taught = |&board: &Bitboard| f64::from(self.teacher_target(board) * scale(board));
            let mean = boards.iter().map(taught).sum::<f64>() / boards.len() as f64;
            let missed = |board: &Bitboard| {
                (taught(board) - f64::from(self.student.network.output(*board) * scale(*board)))
                    .powi(2)
            };
            1.0 - boards.iter().map(missed).sum::<f64>()
                / boards
                    .iter()
                    .map(|board| (taught(board) - mean).powi(2))
                    .sum::<f64>()
        };
        of(output_scale).min(of(|_| 1.0))
    }
}

impl Trainer for MlpTrainer {
    fn step_name(&self) -> &'static str {
        "batches"
    }

    fn train(
        &mut self,
        share_done: f64,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats {
        let is_self_play = share_done >= self.self_play_from;
        let left = (1.0 - share_done).max(0.02);
        // Teaching keeps its full rate until the last quarter. Self-play, whose targets move, starts lower.
        let rate = LEARNING_RATE
            * if is_self_play {
                0.3 * left
            } else {
                (4.0 * left).min(1.0)
            } as f32;
        let (mut errors, mut batches) = (0.0, 0);
        while batches == 0 || goes_on() {
            let mut boards = self.sample_boards();
            for _ in 0..if is_self_play { 5 } else { 0 } {
                self.play(SamplingPolicy::Student, 0.02 * left, |board| {
                    boards.push(board)
                });
            }
            self.replay_buffer.extend(&boards);
            self.replay_buffer
                .drain(..self.replay_buffer.len().saturating_sub(REPLAY_BUFFER_SIZE));
            for _ in 0..(boards.len() * REPLAY_RATIO).div_ceil(BATCH_SIZE) {
                (errors, batches) = (
                    errors + f64::from(self.train_batch(is_self_play, rate)),
                    batches + 1,
                );
            }
        }
        let total: u32 = (0..TEST_GAMES)
            .map(|_| self.play(SamplingPolicy::Student, 0.0, |_| {}))
            .sum();
        TrainingRoundStats {
            steps: batches,
            loss: Some(errors / batches as f64),
            mean_score: f64::from(total / TEST_GAMES),
        }
    }

    fn save(&self, model: &mut ModelArchive) {
        self.student.network.save(model, MlpEvaluator::WEIGHTS_KEY);
        self.moments
            .iter()
            .zip(MOMENT_KEYS)
            .for_each(|(moment, name)| moment.save(model, name));
        model.put("batches", &self.batches);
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
        let (mut first, mut model) = (trainer(None), ModelArchive::default());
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
