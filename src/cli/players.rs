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

/// Which config is in use, and which of the two evaluators that need not be named, if either is.
pub fn in_use(config_name: &str, players: &PlayerFactory) -> String {
    let evaluator = if players.goes_by_risk() {
        " Evaluator: the risk network."
    } else if players.goes_by_weights() {
        " Evaluator: the heuristic, with the config's weights."
    } else {
        ""
    };
    format!("Config: {config_name}.{evaluator}")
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

/// Applies the flags to the config, and loads its players, so that it can be measured. It says what they play by.
pub fn entrant(mut config: Config, config_name: &str, search: &SearchArgs, stop: &Stop) -> Result<Entrant> {
    search.apply(&mut config)?;
    let players = load(&config, stop)?;
    output::note(in_use(config_name, &players));
    Ok(Entrant { config, players })
}
