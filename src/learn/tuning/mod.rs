//! Tuning the heuristic's weights.

mod checkpoint;
mod run;
mod tuner;

pub use checkpoint::CheckpointFile;
pub use run::{Generation, TuningBudget, TuningRun};
pub use tuner::Progress;
