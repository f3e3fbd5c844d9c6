//! The flags of `play`, which `demo` takes too.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use super::{
    context::CommandContext,
    flags::{
        level::LevelArgs,
        parsers::{GAMES_RANGE, documented_choice_parser, range_parser},
        search::SearchArgs,
    },
    live::LiveView,
    output::{self, ResultPrinter},
};
use crate::{
    app::{
        paths::CommandFiles,
        play::{
            run::{PlayRequest, PreparedPlay},
            view::ViewOptions,
        },
    },
    bot::SessionLimits,
    config::{Config, InputMethod, Pace, PlaySettings, palettes},
    game::Tile,
    vision::Rect,
};

/// Play the game that is on screen
#[derive(clap::Args)]
#[command(
    after_help = "In the terminal: Space pauses and goes on, n makes one move, + and - change the \
                  pace, q stops.\n\
                  In any window: tap F8 to pause or go on, and hold it to stop. Or throw the \
                  pointer into a screen corner.\n\
                  A config that you save during a game counts from the next move.\n\n\
                  Example:\n  bot2048 play --until 4096 --record game.jsonl"
)]
pub struct PlayArgs {
    /// End a game after this many moves
    #[arg(long, value_name = "N")]
    max_moves: Option<u64>,
    /// End a game when it has this tile
    #[arg(long, value_name = "TILE")]
    until: Option<Tile>,
    /// End a game when the bot has gained this many points in it
    #[arg(long, value_name = "N", value_parser = range_parser(1..=u64::from(u32::MAX)))]
    until_score: Option<u64>,
    /// Play this many games, restarting between them, and first if the game on screen is over
    /// [default: 1]
    #[arg(long, value_name = "N", value_parser = range_parser(GAMES_RANGE))]
    games: Option<u32>,
    /// How soon after a key to send the next [default: fast, unless config.toml sets `pace`]
    #[arg(long, ignore_case = true, value_parser = documented_choice_parser::<Pace>())]
    pace: Option<Pace>,
    /// How to make the moves [default: auto, unless config.toml sets `input`]
    #[arg(long, ignore_case = true, value_parser = documented_choice_parser::<InputMethod>())]
    input: Option<InputMethod>,
    /// Pause this long before each move
    #[arg(
        long,
        value_name = "MS",
        value_parser = range_parser(PlaySettings::DELAY_RANGE_MS),
        allow_negative_numbers = true
    )]
    delay: Option<f64>,
    /// Write every move to this file, for `report` [default: none, but the coach writes one in your
    /// data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Press nothing: follow your own game, show the best move, and grade yours
    #[arg(long)]
    coach: bool,
    /// With --coach: give no advice, and stay silent until a mistake, which rings the bell
    #[arg(long, requires = "coach")]
    quiet: bool,
    #[command(flatten)]
    level: LevelArgs,
    /// Look for the board only here, such as to pick one of two
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Save a picture of the game's monitor at the end
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

impl PlayArgs {
    pub fn paths(&self, config: &Config) -> CommandFiles {
        self.search
            .paths(config)
            .with_outputs("--record", &self.record)
            .with_outputs("--screenshot", &self.screenshot)
    }

    /// Overrides the config with the flags that were given.
    fn apply(&self, config: &mut Config) -> Result<()> {
        config.play.pace = self.pace.unwrap_or(config.play.pace);
        config.play.input = self.input.unwrap_or(config.play.input);
        if let Some(ms) = self.delay {
            config.play.delay = Duration::from_secs_f64(ms / 1e3);
        }
        self.search.apply(config)
    }

    /// Gets a run with these flags ready. `adapt` changes the config before the flags do, both now
    /// and whenever it is saved. `is_practice` is as in [`PlayRequest`].
    pub fn prepare(
        &self,
        context: &CommandContext,
        adapt: fn(&mut Config),
        is_practice: bool,
    ) -> Result<PreparedPlay<'_>> {
        let request = PlayRequest {
            limits: SessionLimits {
                games: self.games.unwrap_or(1),
                max_moves: self.max_moves,
                until: self.until,
                until_score: self.until_score,
            },
            may_restart_at_start: self.games.is_some(),
            is_coach: self.coach,
            level: self.level.level,
            region: self.region,
            is_practice,
            record: self.record.as_deref(),
            screenshot: self.screenshot.as_deref(),
        };
        let apply_flags = move |config: &mut Config| {
            adapt(config);
            self.apply(config)
        };
        PreparedPlay::new(
            request,
            &context.config,
            &context.config_source,
            apply_flags,
            &|config| self.search.effort.apply(config),
            output::print_stderr,
        )
    }

    /// The function that opens this command's view, for [`PreparedPlay::run`].
    pub fn view_opener(&self, output: ResultPrinter) -> impl FnOnce(ViewOptions) -> LiveView {
        move |options| LiveView::open(options, output, self.quiet)
    }
}

pub fn run(args: &PlayArgs, context: &CommandContext) -> Result<()> {
    // A user who has set `give_up_after` is not waited for without end either.
    let search_timeout = context
        .search_timeout()
        .or(context.config.play.give_up_after);
    args.prepare(context, |_| {}, false)?.run(
        palettes::load_calibration(&context.config),
        search_timeout,
        args.view_opener(context.output),
    )
}
