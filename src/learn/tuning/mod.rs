//! Tuning the heuristic's weights.

mod checkpoint;
mod run;
mod tuner;

pub use checkpoint::CheckpointFile;
pub use run::{Generation, TuningRun};
pub use tuner::Progress;
