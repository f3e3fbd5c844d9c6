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

pub fn note(notice: &ModelNotice) {
    match notice {
        ModelNotice::Unused(path) => {
            output::note(format!("{} is not used: only neat, mlp and ntuple have a model.", path.display()));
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
