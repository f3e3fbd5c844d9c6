//! Getting a config's players ready, and telling the user how that goes.

use anyhow::Result;

use super::{options::SearchArgs, output};
use crate::{
    arena::Entrant,
    config::Config,
    player::{ModelNotice, PlayerFactory},
    stop::Stop,
};

/// Loads the config's players, and says what they play by.
pub fn load(config: &Config, stop: &Stop) -> Result<PlayerFactory> {
    let players = PlayerFactory::load(config, stop)?;
    if let Some(notice) = players.notice() {
        note(notice);
    }
    if players.goes_by_risk() {
        output::note("Evaluator: the risk network.");
    } else if players.goes_by_weights() {
        output::note("Evaluator: the heuristic, with the config's weights.");
    }
    Ok(players)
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
    let players = load(&config, stop)?;
    Ok(Entrant { config, players })
}
