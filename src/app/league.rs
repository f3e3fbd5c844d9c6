//! Decides which of the league's entries can take part.

use anyhow::Result;

use crate::{config::Config, engine::search, game::BoardSize, player::ModelLocation};

/// Why the entry `name` is left out of a league on boards of this size. `None` if it can play.
pub fn exclusion_message(name: &str, config: &Config, size: BoardSize) -> Result<Option<String>> {
    if search::check_size(&config.search, size).is_err() {
        return Ok(Some(format!("Leaving out {name}, which plays only 4x4.")));
    }
    let missing_model = ModelLocation::for_config(config)?.filter(|model| !model.path.exists());
    Ok(missing_model.map(|model| {
        format!(
            "Leaving out {name}: run `bot2048 train {}` first.",
            model.kind
        )
    }))
}
