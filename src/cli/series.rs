//! The flags that choose the games of `bench`, `compare`, `tune` and `league`.

use crate::{
    arena::{Series, Stage},
    config::Config,
    game::{Board, Tile},
};

#[derive(clap::Args)]
pub struct SeriesArgs {
    /// Picks the games: the same number gives the same new tiles
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Start every game from this board
    #[arg(long, value_name = "BOARD", allow_hyphen_values = true)]
    start: Option<Board>,
    /// End a game when it has this tile
    #[arg(long, value_name = "TILE")]
    until: Option<Tile>,
    /// Play only this stage of each game, from boards on which real games entered it
    #[arg(long, conflicts_with = "start", ignore_case = true)]
    stage: Option<Stage>,
}

impl SeriesArgs {
    pub fn series(&self, games: u32, config: &Config) -> Series {
        Series {
            first: 0,
            games,
            seed: self.seed,
            starts: self.stage.map_or_else(|| self.start.into_iter().collect(), Stage::late_starts),
            until: self.until,
            last_stage: self.stage,
            odds: config.spawns.clone(),
            bursts: None,
            keeps_moves: false,
        }
    }
}
