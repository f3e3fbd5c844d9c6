//! Measures and improves players offline, with no screen.
//!
//! Start at `arena`, which plays seeded games and sums them up. `tuning` uses those games to find
//! better weights for the heuristic, and `training` trains the models.

pub mod arena;
pub mod training;
mod tuning;

pub use tuning::{
    GenerationReport, TunerResumeState, TuningBudget, TuningCheckpointFile, TuningRun,
};
