//! The one place that decides what the grader plays by, and how hard it thinks.
//!
//! Every command starts from [`review::grader_config`], so that all grade on the same scale.

use std::num::NonZeroUsize;

use anyhow::Result;

use super::config_file::ConfigOverrides;
use crate::{
    config::Config,
    engine::{eval::EvaluatorChoice, search::StrategyKind},
    game::BoardSize,
    player::{DecisionSource, PlayerFactory},
    review,
    util::cancel::CancelToken,
};

/// What the grader is needed for.
#[derive(Clone, Copy)]
pub enum GraderPurpose<'a> {
    /// Fills the live view while the bot plays, at the standard effort.
    Play,
    /// Advises and grades the user's live game. The flags may change the effort.
    Coach(&'a ConfigOverrides<'a>),
    /// Assesses single boards. If the config's player [`plays_like_grader`], the grader makes that
    /// player's choice too, and so takes any effort that the user has set for it.
    Hint { plays_like_grader: bool },
    /// Reviews a record. The flags may change the effort.
    Report(&'a ConfigOverrides<'a>),
}

/// Loads the players to make a grader of, for the game that `config` describes.
pub fn load_players(config: &Config, role: GraderPurpose) -> Result<PlayerFactory> {
    let mut grader_config = review::grader_config(config);
    match role {
        GraderPurpose::Coach(apply_flags) | GraderPurpose::Report(apply_flags) => {
            apply_flags(&mut grader_config)?
        }
        GraderPurpose::Hint {
            plays_like_grader: true,
        } if config.search.effort != Config::default().search.effort => {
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

/// Whether `players`, which are those of `config`, search as the grader does, apart from effort.
pub fn plays_like_grader(config: &Config, players: &PlayerFactory) -> bool {
    players.decision_source(BoardSize::CLASSIC) == DecisionSource::RiskNetwork
        && config.search.strategy == StrategyKind::Expectimax
        && (config.search.model.is_none() || config.search.evaluator == EvaluatorChoice::Auto)
}
