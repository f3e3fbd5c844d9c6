//! A run of tuning: a search for better weights, then a match to confirm them.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::{TunerResumeState, TuningCheckpointFile, tuner::WeightTuner};
use crate::{
    config::Config,
    engine::eval::HeuristicWeights,
    game::BoardSize,
    lab::arena::{self, ComparisonBasis, Contestant, GameSeries, PairedComparison},
    util::error::bad_input,
};

/// The validation match has this many times the games that one candidate plays.
const VALIDATION_GAMES_FACTOR: u32 = 10;

/// The report on a finished generation of candidates.
pub struct GenerationReport<'a> {
    pub progress: &'a TunerResumeState,
    pub basis: ComparisonBasis,
    /// The mean over the generation's candidates: of the score, or of minus the mean cost in
    /// risk of the weights' first choice.
    pub mean_fitness: f64,
    /// `None` unless the budget is one of time.
    pub time_left: Option<Duration>,
}

/// How long a search for better weights lasts.
#[derive(Clone, Copy)]
pub enum TuningBudget {
    Time(Duration),
    /// This many generations, in addition to those that a resumed run has had.
    Generations(u32),
}

/// Tunes one contestant's weights. Cancelling its players ends the search or the validation early.
pub struct TuningRun {
    baseline: Contestant,
    games: GameSeries,
    /// What makes one candidate better than another.
    basis: ComparisonBasis,
    tuner: WeightTuner,
}

impl TuningRun {
    /// Each candidate plays `games`, on seeds derived from that series' seed. The run starts from
    /// `resumed`, or else from the baseline's weights. A baseline that does not play by the weights
    /// is bad input.
    pub fn new(
        baseline: Contestant,
        games: GameSeries,
        resumed: Option<TunerResumeState>,
    ) -> Result<Self> {
        if !baseline.players.decision_source(games.size).uses_weights() {
            return Err(bad_input(anyhow!(
                "{} with {} does not use the weights on {}; set strategy = \"expectimax\" \
                 and evaluator = \"{}\" in the config",
                baseline.config.search.strategy,
                <&str>::from(baseline.config.search.evaluator),
                games.size,
                if games.size == BoardSize::MIN {
                    "heuristic"
                } else {
                    "auto"
                }
            )));
        }
        let tuner = WeightTuner::new(
            baseline.config.heuristic.clone(),
            &Config::default().heuristic,
            resumed,
        );
        let basis = ComparisonBasis::quickest_for([&baseline.config; 2], &games);
        Ok(Self {
            baseline,
            games,
            basis,
            tuner,
        })
    }

    /// Tries candidates until `budget` is spent. Each finished generation is reported and then
    /// saved to `checkpoint`; an unfinished one is dropped.
    pub fn search(
        &mut self,
        budget: TuningBudget,
        checkpoint: &TuningCheckpointFile,
        mut report: impl FnMut(GenerationReport),
    ) -> Result<()> {
        let started = Instant::now();
        let first_generation = self.progress().generation;
        let score = |generation: u32, weights: &HeuristicWeights| {
            let is_spent = match budget {
                TuningBudget::Time(time) => started.elapsed() >= time,
                TuningBudget::Generations(count) => generation - first_generation >= count,
            };
            if is_spent {
                return None;
            }
            let candidate = self.baseline.with_weights(weights);
            let results = candidate
                .play(&reseeded(&self.games, generation + 1), |_, _| Ok(()))
                .ok()?;
            if candidate.players.cancel_token().is_cancelled() {
                return None;
            }
            let statistics = results.statistics();
            Some(match self.basis {
                ComparisonBasis::Scores => statistics.mean_score,
                ComparisonBasis::Risk => -statistics.style.weights_cost,
            })
        };
        self.tuner
            .run(self.games.seed, score, |progress, mean_fitness| {
                let time_left = match budget {
                    TuningBudget::Time(time) => Some(time.saturating_sub(started.elapsed())),
                    TuningBudget::Generations(_) => None,
                };
                report(GenerationReport {
                    progress,
                    basis: self.basis,
                    mean_fitness,
                    time_left,
                });
                checkpoint.save(progress)
            })
    }

    /// The progress as of the last finished generation.
    pub fn progress(&self) -> &TunerResumeState {
        &self.tuner.progress
    }

    /// The current estimate of the best weights.
    pub fn weights(&self) -> HeuristicWeights {
        self.tuner.weights()
    }

    /// How many games each side plays in [`Self::validate`].
    pub fn validation_games(&self) -> u32 {
        self.games.games * VALIDATION_GAMES_FACTOR
    }

    /// Plays the baseline's weights, as A, against the tuned ones, as B, on seeds that no candidate
    /// had. Calls `game_finished` after each game of either.
    pub fn validate(&self, game_finished: impl FnMut()) -> Result<PairedComparison> {
        let contestants = [
            self.baseline.clone(),
            self.baseline.with_weights(&self.weights()),
        ];
        let series = GameSeries {
            games: self.validation_games(),
            ..reseeded(&self.games, 0)
        };
        arena::compare(&contestants, &series, self.basis, game_finished)
    }
}

/// `series` with the seeds of this round: 0 for the validation, and from 1 on for the generations.
/// They are far from those that `bench --seed` is usually given.
fn reseeded(series: &GameSeries, round: u32) -> GameSeries {
    GameSeries {
        seed: !series.seed ^ (u64::from(round) << 8),
        ..series.clone()
    }
}
