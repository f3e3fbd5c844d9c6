//! Improves the heuristic's weights by self-play, with CMA-ES.

use std::{cell::Cell, collections::BTreeMap};

use anyhow::{Result, anyhow};
use cmaes::{CMAESOptions, DVector, Mode};
use serde::{Deserialize, Serialize};

use crate::engine::eval::HeuristicWeights;

/// Weights are searched on a logarithmic scale; at first a step is about a factor of e.
const INITIAL_SIGMA: f64 = 1.0;
pub const POPULATION_SIZE: usize = 12;

/// All that is needed to go on. The shape of the search cloud is not kept: it is soon learned again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TuningProgress {
    pub generation: u32,
    pub step: f64,
    pub weights: BTreeMap<String, f32>,
}

pub struct WeightTuner {
    base: HeuristicWeights,
    /// For each weight, the size below which it may as well be zero.
    scales: Vec<f64>,
    pub progress: TuningProgress,
}

impl WeightTuner {
    /// Starts from `base`, or from where `progress` left off. `usual` gives each weight's order of magnitude.
    pub fn new(
        mut base: HeuristicWeights,
        usual: &HeuristicWeights,
        progress: Option<TuningProgress>,
    ) -> Self {
        let units = usual
            .clone()
            .named_mut()
            .map(|(_, weight)| f64::from(*weight).max(0.1) / 4.0)
            .collect();
        let weights = base
            .named_mut()
            .map(|(name, weight)| (name.to_owned(), *weight))
            .collect();
        Self {
            base,
            scales: units,
            progress: progress.unwrap_or(TuningProgress {
                generation: 0,
                step: INITIAL_SIGMA,
                weights,
            }),
        }
    }

    /// The best guess so far.
    pub fn weights(&self) -> HeuristicWeights {
        let mut weights = self.base.clone();
        for (name, weight) in weights.named_mut() {
            *weight = self.progress.weights.get(name).copied().unwrap_or(*weight);
        }
        weights
    }

    /// The inverse hyperbolic sine is a logarithm for large weights, yet reaches zero, so a rule
    /// that is switched off can come on.
    fn current_point(&self) -> Vec<f64> {
        self.weights()
            .named_mut()
            .zip(&self.scales)
            .map(|((_, weight), unit)| (f64::from(*weight) / unit).asinh())
            .collect()
    }

    fn weights_at(&self, point: &DVector<f64>) -> HeuristicWeights {
        let mut weights = self.base.clone();
        for (((_, weight), unit), x) in weights.named_mut().zip(&self.scales).zip(point.iter()) {
            *weight = (x.sinh().abs() * unit).min(HeuristicWeights::MAX_MAGNITUDE) as f32;
        }
        weights
    }

    /// Runs until `score`, which gets a generation's number and a candidate, gives `None`.
    /// After each generation, `checkpoint` gets the progress and that generation's mean score.
    pub fn run(
        &mut self,
        seed: u64,
        mut score: impl FnMut(u32, &HeuristicWeights) -> Option<f64>,
        mut checkpoint: impl FnMut(&TuningProgress, f64) -> Result<()>,
    ) -> Result<()> {
        let (generation, total, has_ended) = (
            Cell::new(self.progress.generation),
            Cell::new(0.0),
            Cell::new(false),
        );
        let objective = |point: &DVector<f64>| {
            let scored = if has_ended.get() {
                None
            } else {
                score(generation.get(), &self.weights_at(point))
            };
            has_ended.set(scored.is_none());
            total.set(total.get() + scored.unwrap_or(0.0));
            scored.unwrap_or(0.0)
        };
        let options = CMAESOptions::new(self.current_point(), self.progress.step)
            .mode(Mode::Maximize)
            .population_size(POPULATION_SIZE);
        let mut search = options
            .seed(seed ^ u64::from(generation.get()))
            .build(objective)
            .map_err(|error| anyhow!("cannot tune from these weights: {error:?}"))?;
        let mut progress = self.progress.clone();
        // Its own tests for the end assume scores without noise, so they are not heeded.
        loop {
            let _ = search.next();
            if has_ended.get() {
                break;
            }
            generation.set(generation.get() + 1);
            let weights = self
                .weights_at(search.mean())
                .named_mut()
                .map(|(name, weight)| (name.to_owned(), *weight))
                .collect();
            progress = TuningProgress {
                generation: generation.get(),
                step: search.sigma(),
                weights,
            };
            checkpoint(&progress, total.take() / POPULATION_SIZE as f64)?;
        }
        drop(search);
        self.progress = progress;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn a_known_optimum_is_found_across_an_interruption() {
        let usual = Config::default().heuristic;
        let mut switched_off = usual.clone();
        switched_off["corner_order"] = 0.0;
        let mut saved = None;
        for last in [30, 300] {
            let mut tuner = WeightTuner::new(switched_off.clone(), &usual, saved.take());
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
