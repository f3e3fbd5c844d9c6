//! Improves the heuristic's weights by self-play, with CMA-ES.

use std::{cell::Cell, collections::BTreeMap};

use anyhow::{Result, anyhow};
use cmaes::{CMAESOptions, DVector, Mode};
use serde::{Deserialize, Serialize};

use crate::engine::eval::HeuristicWeights;

/// Weights are searched on a logarithmic scale; at first a step is about a factor of e.
const INITIAL_SIGMA: f64 = 1.0;
/// The candidates in each generation.
const POPULATION_SIZE: usize = 12;
/// A weight's scale is this share of its default. The search is about linear below the scale, and
/// logarithmic above it.
const SCALE_SHARE: f64 = 0.25;
/// A smaller default counts as this, so that a weight whose default is 0 has a scale too.
const MIN_DEFAULT_WEIGHT: f64 = 0.1;

/// All that is needed to resume. The covariance matrix is not kept, since it is soon learned again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TunerResumeState {
    /// How many generations have finished.
    pub generation: u32,
    /// The step size of CMA-ES, its sigma.
    pub step: f64,
    /// The mean of the search distribution, as weights by name.
    pub weights: BTreeMap<String, f32>,
}

/// Searches for the weights that maximise a noisy score.
pub struct WeightTuner {
    /// Supplies any weight that `progress` lacks.
    base: HeuristicWeights,
    /// For each weight, the size below which it may as well be zero.
    scales: Vec<f64>,
    pub progress: TunerResumeState,
}

impl WeightTuner {
    /// Starts from `progress`, or else from `base`. `defaults` gives each weight's order of
    /// magnitude.
    pub fn new(
        base: HeuristicWeights,
        defaults: &HeuristicWeights,
        progress: Option<TunerResumeState>,
    ) -> Self {
        Self {
            scales: defaults
                .clone()
                .named_mut()
                .map(|(_, weight)| f64::from(*weight).max(MIN_DEFAULT_WEIGHT) * SCALE_SHARE)
                .collect(),
            progress: progress.unwrap_or_else(|| TunerResumeState {
                generation: 0,
                step: INITIAL_SIGMA,
                weights: by_name(base.clone()),
            }),
            base,
        }
    }

    /// The current estimate of the best weights.
    pub fn weights(&self) -> HeuristicWeights {
        let mut weights = self.base.clone();
        for (name, weight) in weights.named_mut() {
            if let Some(&tuned) = self.progress.weights.get(name) {
                *weight = tuned;
            }
        }
        weights
    }

    /// The current weights as a point of the search space. The inverse hyperbolic sine is like a
    /// logarithm for large weights, yet reaches zero, so a term that is switched off can come on.
    fn current_point(&self) -> Vec<f64> {
        self.weights()
            .named_mut()
            .zip(&self.scales)
            .map(|((_, weight), scale)| (f64::from(*weight) / scale).asinh())
            .collect()
    }

    /// The weights at a point of the search space; the inverse of [`Self::current_point`].
    fn weights_at(&self, point: &DVector<f64>) -> HeuristicWeights {
        let mut weights = self.base.clone();
        for (((_, weight), scale), x) in weights.named_mut().zip(&self.scales).zip(point.iter()) {
            *weight = (x.sinh().abs() * scale).min(HeuristicWeights::MAX_MAGNITUDE) as f32;
        }
        weights
    }

    /// Runs until `score`, which gets a generation's number and a candidate, returns `None`.
    /// After each generation, `checkpoint` gets the progress and the mean of that generation's
    /// results.
    pub fn run(
        &mut self,
        seed: u64,
        mut score: impl FnMut(u32, &HeuristicWeights) -> Option<f64>,
        mut checkpoint: impl FnMut(&TunerResumeState, f64) -> Result<()>,
    ) -> Result<()> {
        let generation = Cell::new(self.progress.generation);
        // The sum of this generation's scores so far; `None` once `score` has ended the run.
        let total_score = Cell::new(Some(0.0));
        let objective = |point: &DVector<f64>| {
            if let Some(total) = total_score.take()
                && let Some(value) = score(generation.get(), &self.weights_at(point))
            {
                total_score.set(Some(total + value));
                value
            } else {
                // CMA-ES cannot be stopped within a generation. This one is dropped anyway.
                0.0
            }
        };
        let mut search = CMAESOptions::new(self.current_point(), self.progress.step)
            .mode(Mode::Maximize)
            .population_size(POPULATION_SIZE)
            .seed(seed ^ u64::from(generation.get()))
            .build(objective)
            .map_err(|error| anyhow!("cannot tune from these weights: {error:?}"))?;
        let mut progress = self.progress.clone();
        loop {
            // The library's termination criteria assume scores without noise, so they are ignored.
            let _ = search.next();
            let Some(total) = total_score.replace(Some(0.0)) else {
                break;
            };
            generation.set(generation.get() + 1);
            progress = TunerResumeState {
                generation: generation.get(),
                step: search.sigma(),
                weights: by_name(self.weights_at(search.mean())),
            };
            checkpoint(&progress, total / POPULATION_SIZE as f64)?;
        }
        drop(search);
        self.progress = progress;
        Ok(())
    }
}

fn by_name(mut weights: HeuristicWeights) -> BTreeMap<String, f32> {
    weights
        .named_mut()
        .map(|(name, weight)| (name.to_owned(), *weight))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn a_known_optimum_is_found_across_an_interruption() {
        let defaults = Config::default().heuristic;
        let mut switched_off = defaults.clone();
        switched_off["corner_order"] = 0.0;
        let mut saved = None;
        for last in [30, 300] {
            let mut tuner = WeightTuner::new(switched_off.clone(), &defaults, saved.take());
            let score = |generation, weights: &HeuristicWeights| {
                (generation < last).then(|| -f64::from((weights["corner_order"] - 50.0).abs()))
            };
            tuner
                .run(1, score, |progress, _| {
                    saved = Some(progress.clone());
                    Ok(())
                })
                .unwrap();
            assert_eq!(
                (tuner.progress.generation, Some(&tuner.progress)),
                (last, saved.as_ref())
            );
        }
        assert!((saved.unwrap().weights["corner_order"] - 50.0).abs() < 1.0);
    }
}
