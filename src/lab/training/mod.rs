//! Tuning the heuristic's weights, and training models.

pub mod chance_fitter;
mod curve;
mod mlp;
mod neat;
mod ntuple;
mod risk;
mod session;

pub use mlp::MlpTrainer;
pub use neat::NeatTrainer;
pub use ntuple::{NtupleHyperparams, NtupleTrainer};
pub use risk::RiskTrainer;
pub use session::{TrainingEvent, TrainingSession, TrainingSummary};

use crate::nn::model::ModelArchive;

/// A model in training.
pub trait Trainer {
    /// What [`TrainingRoundStats::steps`] counts, in the plural.
    fn step_name(&self) -> &'static str;

    /// Trains at least a little, and then for as long as it `goes_on`. `share_done` runs from
    /// 0 to 1 over the whole run, for schedules.
    fn train(&mut self, share_done: f64, goes_on: &(dyn Fn() -> bool + Sync))
    -> TrainingRoundStats;

    /// Puts in all that it takes to play and to resume.
    fn save(&self, model: &mut ModelArchive);

    /// Figures for the summary, by their names in the JSON.
    fn metrics(&mut self) -> Vec<(&'static str, f64)>;
}

/// How far training has come, and how its latest games went.
pub struct TrainingRoundStats {
    pub steps: u64,
    pub loss: Option<f64>,
    /// With no search.
    pub mean_score: f64,
}

/// Says to go on this many times, so that a test does not depend on the machine's speed.
#[cfg(test)]
fn continue_n_times(count: u32) -> impl Fn() -> bool + Sync {
    let asked = std::sync::atomic::AtomicU32::new(0);
    move || asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < count
}
