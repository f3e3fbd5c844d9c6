//! The choices of `tune`: which files it may write, what it starts from, and whether to save.

use std::path::Path;

use anyhow::{Result, ensure};

use super::config_file::ConfigOverrides;
use crate::{
    config::{self, Config, presets},
    engine::{
        eval::{self, EvaluatorChoice},
        search::SearchEffort,
    },
    lab::{
        TunerResumeState, TuningCheckpointFile,
        arena::{ComparisonSide, PairedComparison},
    },
    util::cancel::CancelToken,
};

/// Deep enough to play as the real search does, and fixed, so that equal seeds are a fair test.
const DEFAULT_DEPTH: u8 = 3;

/// Fails if a file of the user's would be overwritten. With `resumes`, returns the saved progress.
pub fn check_files(
    out: &Path,
    checkpoint: &TuningCheckpointFile,
    resumes: bool,
) -> Result<Option<TunerResumeState>> {
    presets::ensure_not_shadowing(out)?;
    config::check_rewritable(out)?;
    if resumes {
        return checkpoint.load().map(Some);
    }
    ensure!(
        !checkpoint.path().exists(),
        "{} holds an earlier run; add --resume to go on, or remove it to start afresh",
        checkpoint.path().display()
    );
    ensure!(
        !out.exists(),
        "{} exists already; give --out another name",
        out.display()
    );
    Ok(None)
}

/// The config of the player to be improved. Here `auto` means the heuristic, even with the default
/// weights.
pub fn baseline_config(mut config: Config, apply_flags: &ConfigOverrides) -> Result<Config> {
    config.search.effort = SearchEffort::Depth(DEFAULT_DEPTH);
    apply_flags(&mut config)?;
    if config.search.evaluator == EvaluatorChoice::Auto {
        config.search.evaluator = EvaluatorChoice::Named(eval::HEURISTIC);
    }
    Ok(config)
}

/// Whether the tuned weights have proved better, in a `validation` that ran to its end.
pub fn is_worth_saving(validation: &PairedComparison, cancel: &CancelToken) -> bool {
    !cancel.is_cancelled() && validation.difference.better == Some(ComparisonSide::B)
}
