//! The choices of `tune`: which files it may write, what it starts from, and whether to save.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::{
    config::{self, presets},
    engine::search::SearchEffort,
    lab::{
        TunerResumeState, TuningCheckpointFile,
        arena::{ComparisonBasis, ComparisonSide, PairedComparison, QUICK_DEPTH},
    },
    util::cancel::CancelToken,
};

/// For games that are judged by their scores: deep enough to play as the real search does, and
/// fixed, so that equal seeds are a fair test.
const DEFAULT_DEPTH: u8 = 3;
/// A smaller fall in the share of vetoed moves may be the luck of the validation's games.
const MIN_FEWER_VETOES: f64 = 0.02;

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

/// The depth and the number of games for each candidate, unless the user gives them. Judged by
/// risk, games are long, and each of their moves tells.
pub fn default_effort_and_games(basis: ComparisonBasis) -> (SearchEffort, u32) {
    match basis {
        ComparisonBasis::Risk => (SearchEffort::Depth(QUICK_DEPTH), 2),
        ComparisonBasis::Scores => (SearchEffort::Depth(DEFAULT_DEPTH), 16),
    }
}

/// Whether the tuned weights have proved stronger, or as strong and less often vetoed, in a
/// `validation` that ran to its end.
pub fn is_worth_saving(validation: &PairedComparison, cancel: &CancelToken) -> bool {
    let is_stronger = validation.difference.better == Some(ComparisonSide::B);
    let is_as_strong = validation
        .estimate
        .is_some_and(|estimate| estimate.is_negligible());
    let fewer_vetoes = validation.a.style.veto_share - validation.b.style.veto_share;
    !cancel.is_cancelled() && (is_stronger || is_as_strong && fewer_vetoes >= MIN_FEWER_VETOES)
}
