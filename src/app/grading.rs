//! The one place that decides what the grader plays by, and how hard it thinks.
//!
//! Every command starts from [`review::grader_config`], so that all grade on the same scale.

use std::{num::NonZeroUsize, time::Duration};

use anyhow::Result;

use super::config_file::ConfigOverrides;
use crate::{
    config::Config, engine::search::SearchEffort, player::PlayerFactory, review,
    util::cancel::CancelToken,
};

/// The grader's standard depth takes less than this. A timed search that is no longer would only
/// make a hint less repeatable.
const STANDARD_GRADING_TIME: Duration = Duration::from_millis(1);

/// What the grader is needed for.
#[derive(Clone, Copy)]
pub enum GraderPurpose<'a> {
    /// Fills the live view while the bot plays, at the standard effort.
    Play,
    /// Advises and grades the user's live game. The flags may change the effort.
    Coach(&'a ConfigOverrides<'a>),
    /// Assesses single boards. If the config's player searches by the grader's network, the grader
    /// takes that player's effort if a flag has set it, or it is a depth or a long time.
    Hint { has_effort_flag: bool },
    /// Reviews a record. The flags may change the effort.
    Report(&'a ConfigOverrides<'a>),
}

/// Loads the players to make a grader of, for the game that `config` describes.
pub fn load_players(config: &Config, role: GraderPurpose) -> Result<PlayerFactory> {
    let mut grader_config = review::grader_config(config);
    let is_brief = matches!(config.search.effort, SearchEffort::MeanTime(time) if time <= STANDARD_GRADING_TIME);
    match role {
        GraderPurpose::Coach(apply_flags) | GraderPurpose::Report(apply_flags) => {
            apply_flags(&mut grader_config)?
        }
        GraderPurpose::Hint { has_effort_flag }
            if config.searches_by_built_in_network() && (has_effort_flag || !is_brief) =>
        {
            grader_config.search.effort = config.search.effort;
        }
        GraderPurpose::Play | GraderPurpose::Hint { .. } => {}
    }
    if matches!(role, GraderPurpose::Play | GraderPurpose::Coach(_)) {
        // Beside a live game, the grader must not take every core.
        grader_config
            .search
            .threads
            .get_or_insert(NonZeroUsize::MIN);
    }
    // The token is never cancelled, so that stopping does not cut the last grades short.
    PlayerFactory::load(&grader_config, &CancelToken::default())
}
