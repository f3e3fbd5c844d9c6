//! A run of tuning: a search for better weights, then a match to confirm them.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::{TuningCheckpointFile, TuningProgress, tuner::WeightTuner};
use crate::{
    config::Config,
    engine::eval::HeuristicWeights,
    lab::arena::{self, Contestant, GameSeries, PairedComparison},
    player::DecisionSource,
    util::error::bad_input,
};

/// The match has this many times the games that one candidate plays.
const VALIDATION_GAMES_FACTOR: u32 = 10;

/// The report on a finished generation of candidates.
pub struct GenerationReport<'a> {
    pub progress: &'a TuningProgress,
    /// Over all its candidates.
    pub mean_score: f64,
    /// `None` unless the budget is one of time.
    pub time_left: Option<Duration>,
}

/// How long a search for better weights goes on.
#[derive(Clone, Copy)]
pub enum TuningBudget {
    Time(Duration),
    /// This many more, after any that a resumed run has had.
    Generations(u32),
}

/// Tunes one entrant's weights. The request that stops its players ends each stage early.
pub struct TuningRun {
    baseline: Contestant,
    games: GameSeries,
    tuner: WeightTuner,
}

impl TuningRun {
    /// Each candidate plays `games`, on seeds made from that series' own. The run starts from `resumed`,
    /// or else from the entrant's weights. An entrant that does not play by the weights is bad input.
    pub fn new(
        original: Contestant,
        games: GameSeries,
        resumed: Option<TuningProgress>,
    ) -> Result<Self> {
        if original.players.decision_source(games.size) != DecisionSource::Weights {
            let (strategy, evaluator) =
                (original.config.search.strategy, original.config.evaluator());
            return Err(bad_input(anyhow!(
                "{strategy} with {} does not use the weights; tune another strategy or evaluator",
                evaluator.name
            )));
        }
        let tuner = WeightTuner::new(
            original.config.heuristic.clone(),
            &Config::default().heuristic,
            resumed,
        );
        Ok(Self {
            baseline: original,
            games,
            tuner,
        })
    }

    /// Tries candidates until `budget` is spent. Each finished generation is reported and then saved to `checkpoint`;
    /// an unfinished one is dropped.
    pub fn search(
        &mut self,
        budget: TuningBudget,
        checkpoint: &TuningCheckpointFile,
        mut report: impl FnMut(GenerationReport),
    ) -> Result<()> {
        let began = Instant::now();
        let first_generation = self.progress().generation;
        let score = |generation: u32, weights: &HeuristicWeights| {
            let is_spent = match budget {
                TuningBudget::Time(time) => began.elapsed() >= time,
                TuningBudget::Generations(count) => generation - first_generation >= count,
            };
            if is_spent {
                return None;
            }
            let candidate = self.baseline.with_weights(weights);
            let results = candidate
                .play(&reseeded(&self.games, generation + 1), |_, _| Ok(()))
                .ok()?;
            let is_complete = !candidate.players.cancel_token().is_cancelled();
            is_complete.then(|| results.statistics().mean_score)
        };
        self.tuner
            .run(self.games.seed, score, |progress, mean_score| {
                let time_left = match budget {
                    TuningBudget::Time(time) => Some(time.saturating_sub(began.elapsed())),
                    TuningBudget::Generations(_) => None,
                };
                report(GenerationReport {
                    progress,
                    mean_score,
                    time_left,
                });
                checkpoint.save(progress)
            })
    }

    /// As of the last finished generation.
    pub fn progress(&self) -> &TuningProgress {
        &self.tuner.progress
    }

    /// The best guess so far.
    pub fn weights(&self) -> HeuristicWeights {
        self.tuner.weights()
    }

    /// How many games each side plays in [`Self::validate`].
    pub fn validation_games(&self) -> u32 {
        self.games.games * VALIDATION_GAMES_FACTOR
    }

    /// Plays the original weights, as A, against the best guess, as B, on seeds that no candidate had.
    pub fn validate(&self, game_finished: impl FnMut()) -> Result<PairedComparison> {
        let entrants = [
            self.baseline.clone(),
            self.baseline.with_weights(&self.weights()),
        ];
        let series = GameSeries {
            games: self.validation_games(),
            ..reseeded(&self.games, 0)
        };
        arena::compare(&entrants, &series, game_finished)
    }
}

/// Each round has seeds of its own, far from those that `bench --seed` is usually given.
fn reseeded(series: &GameSeries, round: u32) -> GameSeries {
    GameSeries {
        seed: !series.seed ^ (u64::from(round) << 8),
        ..series.clone()
    }
}
