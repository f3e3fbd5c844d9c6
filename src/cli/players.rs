//! Getting a config's players ready, and telling the user how that goes.

use anyhow::Result;

use super::{options::SearchArgs, output};
use crate::{
    arena::Entrant,
    config::Config,
    player::{ModelNotice, PlayerFactory},
    stop::Stop,
};

/// Loads the config's players, and says how they differ from what it asks for.
pub fn load(config: &Config, stop: &Stop) -> Result<PlayerFactory> {
    let players = PlayerFactory::load(config, stop)?;
    if let Some(notice) = players.notice() {
        note(notice);
    }
    Ok(players)
}

/// The same for players that are to play games. It also says what they play by.
pub fn load_for_games(config: &Config, stop: &Stop) -> Result<PlayerFactory> {
    let players = load(config, stop)?;
    if let Some(line) = evaluator_line(&players) {
        output::note(line);
    }
    Ok(players)
}

/// Which of the two evaluators that need not be named is in use, if either is.
pub fn evaluator_line(players: &PlayerFactory) -> Option<&'static str> {
    if players.goes_by_risk() {
        return Some("Evaluator: the risk network.");
    }
    players.goes_by_weights().then_some("Evaluator: the heuristic, with the config's weights.")
}

pub fn note(notice: &ModelNotice) {
    match notice {
        ModelNotice::Unused(path) => {
            output::note(format!(
                "{} is not used: name its strategy (neat) or its evaluator (mlp, ntuple or risk).",
                path.display()
            ));
        }
        ModelNotice::HeuristicStandsIn => {
            output::note("There is no mlp model yet, so the heuristic stands in. Make one with: bot2048 train mlp");
        }
    }
}

/// Applies the flags to the config, and loads its players, so that it can be measured.
pub fn entrant(mut config: Config, search: &SearchArgs, stop: &Stop) -> Result<Entrant> {
    search.apply(&mut config)?;
    let players = load_for_games(&config, stop)?;
    Ok(Entrant { config, players })
}
