//! The flags that choose the games of `bench`, `compare`, `tune` and `league`.

use anyhow::{Result, anyhow};

use super::parsers::documented_choice_parser;
use crate::{
    cli::output,
    config::Config,
    game::{Board, BoardSize, Tile},
    lab::arena::{GameSeries, GameStage},
    util::error::bad_input,
};

/// From this many cells on, good play hardly ever loses, so a game without --until gets a warning.
const MIN_LONG_GAME_CELLS: usize = 24;

#[derive(clap::Args)]
pub struct SeriesArgs {
    /// Picks the games: the same number gives the same new tiles
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// The board's columns and rows, each from 3 to 8 [default: 4x4, or that of --start]
    #[arg(long, value_name = "5x5")]
    size: Option<BoardSize>,
    /// Start every game from this board
    #[arg(long, value_name = "BOARD", allow_hyphen_values = true)]
    start: Option<Board>,
    /// End a game when it has this tile
    #[arg(long, value_name = "TILE")]
    until: Option<Tile>,
    /// Play only this stage of each game, from boards on which real games entered it
    #[arg(
        long,
        conflicts_with = "start",
        ignore_case = true,
        value_parser = documented_choice_parser::<GameStage>()
    )]
    stage: Option<GameStage>,
}

impl SeriesArgs {
    /// The games that the flags describe. It is bad input if they ask for two sizes. Prints a
    /// warning if the games will hardly end.
    pub fn to_series(&self, games: u32, config: &Config) -> Result<GameSeries> {
        let implied_size = self
            .start
            .map(|start| ("--start", start.size()))
            .or(self.stage.map(|_| ("--stage", BoardSize::CLASSIC)));
        let size = match (self.size, implied_size) {
            (Some(size), Some((flag, other))) if size != other => {
                return Err(bad_input(anyhow!(
                    "--size is {size}, but {flag} gives a {other} board; leave out one of them"
                )));
            }
            (Some(size), _) | (None, Some((_, size))) => size,
            (None, None) => BoardSize::CLASSIC,
        };
        if size.cell_count() >= MIN_LONG_GAME_CELLS && self.until.is_none() {
            output::print_stderr(format!(
                "A game on {size} can take millions of moves. To end it sooner, add --until 65536."
            ));
        }
        Ok(GameSeries {
            first_game: 0,
            games,
            seed: self.seed,
            size,
            start_boards: match self.stage {
                Some(stage) => stage.start_boards(),
                None => self.start.into_iter().collect(),
            },
            until: self.until,
            last_stage: self.stage,
            odds: config.spawns.clone(),
            home: config.heuristic.home(size),
            burst_policy: None,
            records_moves: false,
        })
    }
}
