//! Trains the models.
//!
//! Start at [`Trainer`], which `mlp`, `neat`, `ntuple` and `risk` each implement, and at
//! [`TrainingSession`], which runs one for a set time and saves it. The coach's models are separate:
//! `levels` trains the level network on the `fallible` players, and `chances` fits the model
//! behind the chances that a review states.

pub mod chances;
pub mod curve;
pub mod fallible;
#[cfg(any(test, feature = "internals"))]
pub mod levels;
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

    /// Trains one round: at least one step, and more while `keep_going` returns `true`. `progress`
    /// runs from 0 to 1 over the whole session, for schedules such as the learning rate's.
    fn train(
        &mut self,
        progress: f64,
        keep_going: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats;

    /// Stores in `model` all that is needed to play and to resume training.
    fn save(&self, model: &mut ModelArchive);

    /// The figures for the summary, each with its name in the JSON.
    fn metrics(&mut self) -> Vec<(&'static str, f64)>;
}

/// The result of one round of training.
pub struct TrainingRoundStats {
    /// The steps of this round alone.
    pub steps: u64,
    /// `None` for a trainer that has no loss function.
    pub loss: Option<f64>,
    /// The mean score of games played with no search.
    pub mean_score: f64,
}

/// A `keep_going` that returns `true` `count` times, so that a test does not depend on the
/// machine's speed.
#[cfg(test)]
fn continue_n_times(count: u32) -> impl Fn() -> bool + Sync {
    let calls = std::sync::atomic::AtomicU32::new(0);
    move || calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < count
}
