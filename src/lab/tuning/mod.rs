//! Tunes the heuristic's weights.
//!
//! Start at [`TuningRun`], which scores candidates in the arena. `tuner` proposes the candidates,
//! and `checkpoint` saves the progress.

mod checkpoint;
mod run;
mod tuner;

pub use checkpoint::TuningCheckpointFile;
pub use run::{GenerationReport, TuningBudget, TuningRun};
pub use tuner::TunerResumeState;
