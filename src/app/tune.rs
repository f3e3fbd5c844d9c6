//! The choices of `tune`: which files it may write, what it starts from, and whether to save.

use std::path::Path;

use anyhow::{Result, ensure};

use super::config_file::ConfigOverrides;
use crate::{
    config::{self, Config, presets},
    engine::search::SearchEffort,
    lab::{
        TunerResumeState, TuningCheckpointFile,
        arena::{ComparisonSide, PairedComparison, QUICK_DEPTH},
    },
    util::cancel::CancelToken,
};

/// For the weights alone: deep enough to play as the real search does, and fixed, so that equal
/// seeds are a fair test.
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

/// The config of the player to be improved: the user's own, but at a fixed depth unless the flags
/// set an effort.
pub fn baseline_config(mut config: Config, apply_flags: &ConfigOverrides) -> Result<Config> {
    let mut with_flags = config.clone();
    apply_flags(&mut with_flags)?;
    let depth = if with_flags.has_veto() {
        QUICK_DEPTH
    } else {
        DEFAULT_DEPTH
    };
    config.search.effort = SearchEffort::Depth(depth);
    apply_flags(&mut config)?;
    Ok(config)
}

/// How many games try each candidate of `config`, unless the user says. A player with a veto plays
/// long games, and is judged by each of their moves.
pub fn default_games(config: &Config) -> u32 {
    if config.has_veto() { 3 } else { 16 }
}

/// Whether the tuned weights have proved better, in a `validation` that ran to its end.
pub fn is_worth_saving(validation: &PairedComparison, cancel: &CancelToken) -> bool {
    !cancel.is_cancelled() && validation.difference.better == Some(ComparisonSide::B)
}
