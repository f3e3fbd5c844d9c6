//! Getting a config's players ready, and telling the user how that goes.

use anyhow::Result;

use super::{flags::search::SearchArgs, output, solving};
use crate::{
    config::Config,
    game::BoardSize,
    lab::arena::{Contestant, GameSeries},
    player::{DecisionSource, ModelNotice, PlayerFactory},
    util::cancel::CancelToken,
};

/// Loads the config's players, and says how they differ from what it asks for.
pub fn load(config: &Config, stop: &CancelToken) -> Result<PlayerFactory> {
    let players = PlayerFactory::load(config, stop)?;
    if let Some(notice) = players.notice() {
        print_model_notice(notice);
    }
    Ok(players)
}

/// Makes sure that the players can play a board of this size, and solves it first if they are to play it perfectly.
pub fn prepare_for_size(players: &PlayerFactory, size: BoardSize) -> Result<()> {
    players.check_size(size)?;
    if let Some(solver) = players.pending_solver(size) {
        solving::solve_with_progress(solver, players.cancel_token());
    }
    Ok(())
}

/// Which config is in use, and what decides the moves where that need not be named.
pub fn describe_config(config_name: &str, guide: DecisionSource) -> String {
    let evaluator = match guide {
        DecisionSource::RiskNetwork => " Evaluator: the risk network.",
        DecisionSource::Weights => " Evaluator: the heuristic, with the config's weights.",
        DecisionSource::Solution => " Evaluator: the solution of 3x3.",
        DecisionSource::Other => "",
    };
    format!("Config: {config_name}.{evaluator}")
}

pub fn print_model_notice(notice: &ModelNotice) {
    match notice {
        ModelNotice::Unused(path) => {
            output::print_stderr(format!(
                "{} is not used: name its strategy (neat) or its evaluator (mlp, ntuple or risk).",
                path.display()
            ));
        }
        ModelNotice::HeuristicFallback => {
            output::print_stderr(
                "There is no mlp model yet, so the heuristic stands in. Make one with: bot2048 train mlp",
            );
        }
    }
}

/// Applies the flags to the config, and gets its players ready for these games. It says what they play by.
pub fn load_contestant(
    mut config: Config,
    config_name: &str,
    search: &SearchArgs,
    games: &GameSeries,
    stop: &CancelToken,
) -> Result<Contestant> {
    search.apply(&mut config)?;
    let players = load(&config, stop)?.with_target_tile(games.until);
    prepare_for_size(&players, games.size)?;
    output::print_stderr(describe_config(
        config_name,
        players.decision_source(games.size),
    ));
    Ok(Contestant { config, players })
}
