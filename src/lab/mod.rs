//! Measures and improves players offline. Start at `arena`, whose simulated games `tuning` and `training` use.

pub mod arena;
pub mod training;
mod tuning;

pub use tuning::{GenerationReport, TuningBudget, TuningCheckpointFile, TuningProgress, TuningRun};
