//! Tuning the heuristic's weights.

mod checkpoint;
mod run;
mod tuner;

pub use checkpoint::TuningCheckpointFile;
pub use run::{GenerationReport, TuningBudget, TuningRun};
pub use tuner::TuningProgress;
