use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use anyhow::{Context, Result};

use super::{
    Setup, bad_input, listen_for_interrupt,
    live::Live,
    open_desktop,
    options::{GAMES, SearchArgs, within},
    output, players, reconsider_monitors, screen,
};
use crate::{
    bot::{self, Calibration, Ending, Job, Limits, Pace, Settings},
    config::Config,
    desktop::Desktop,
    dump,
    files::{self, Draft},
    game::Tile,
    palettes,
    player::PlayerFactory,
    report::Recorder,
    stop::Stop,
    track::Evidence,
    vision::{self, Rect},
};

/// Play the game that is on screen
#[derive(clap::Args)]
#[command(after_help = "To stop: Ctrl-C, or throw the pointer into a screen corner.\n\n\
                        Example:\n  bot2048 play --until 4096 --record game.jsonl")]
pub struct Args {
    /// End a game after this many moves
    #[arg(long, value_name = "N")]
    max_moves: Option<u64>,
    /// End a game when it has this tile
    #[arg(long, value_name = "TILE")]
    until: Option<Tile>,
    /// Play this many games, restarting between them, and first if the game on screen is over [default: 1]
    #[arg(long, value_name = "N", value_parser = within(GAMES))]
    games: Option<u32>,
    /// How soon after a key to send the next [default: the config's, at first fast]
    #[arg(long, ignore_case = true)]
    pace: Option<Pace>,
    /// Pause this long before each move
    #[arg(long, value_name = "MS", value_parser = within(Settings::DELAYS_MS), allow_negative_numbers = true)]
    delay: Option<f64>,
    /// Write every key to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Press nothing: follow your own game, show the best move and point out blunders
    #[arg(long)]
    coach: bool,
    /// Look for the board only here, such as to pick one of two
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Save a picture of the game's monitor at the end
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
}

/// A play whose flags and files are checked, so that nothing is started for one that cannot run.
pub struct Prepared<'a> {
    args: &'a Args,
    setup: Setup,
    players: PlayerFactory,
    live: Live,
    screenshot: Option<Draft>,
    stop: Stop,
    pub desktop: Box<dyn Desktop>,
}

pub fn run(args: &Args, setup: Setup) -> Result<()> {
    let patience = screen::patience(setup.config.play.patience, setup.output);
    let calibration = palettes::recall(&setup.config);
    Prepared::new(args, setup)?.play(calibration, patience)
}

impl<'a> Prepared<'a> {
    pub fn new(args: &'a Args, mut setup: Setup) -> Result<Self> {
        args.search.apply(&mut setup.config)?;
        let Config { search, play, .. } = &mut setup.config;
        play.pace = args.pace.unwrap_or(play.pace);
        // Unless told otherwise, leave a core for the browser to draw on.
        search.threads = search.threads.or(NonZeroUsize::new(search.thread_count() - 1));
        if let Some(ms) = args.delay {
            setup.config.play.delay = Duration::from_secs_f64(ms / 1e3);
        }
        let recorder = args.record.as_deref().map(Recorder::create).transpose().map_err(bad_input)?;
        let screenshot = args.screenshot.as_deref().map(files::begin_output).transpose().map_err(bad_input)?;
        let stop = Stop::default();
        let players = players::load_for_games(&setup.config, &stop)?;
        let mut desktop = open_desktop(&setup.config)?;
        // Only now, so that Ctrl-C still ends a wait for the desktop's permission.
        listen_for_interrupt(stop.clone())?;
        let live = Live::new(setup.output, recorder, args.coach, desktop.pointer()?.is_some());
        Ok(Self { args, players, live, screenshot, setup, stop, desktop })
    }

    pub fn play(mut self, calibration: Option<Calibration>, start_patience: Option<Duration>) -> Result<()> {
        let args = self.args;
        let config = &self.setup.config;
        let mut strategy = self.players.player();
        let job = Job {
            limits: Limits { games: args.games.unwrap_or(1), max_moves: args.max_moves, until: args.until },
            restarts_first: args.games.is_some(),
            settings: config.play.clone(),
            odds: config.spawns.clone(),
            calibration,
            region: args.region,
            start_patience,
        };
        let Ending { result, evidence, calibration, board } = match args.coach {
            true => bot::coach(&job, &mut *self.desktop, &mut *strategy, &mut self.live, self.stop)?,
            false => bot::play(&job, &mut *self.desktop, &mut *strategy, &mut self.live, self.stop)?,
        };
        if let (Err(error), Some(evidence)) = (&result, evidence)
            && !error.is::<output::PipeClosed>()
        {
            save_dump(evidence, error);
        }
        if result.is_err() && board.is_none() {
            reconsider_monitors(&mut *self.desktop);
        }
        if let Some(learned) = calibration.filter(|learned| Some(learned) != job.calibration.as_ref())
            && let Err(error) = palettes::remember(&learned)
        {
            output::note(format!("The tiles that this game showed were not saved: {error:#}"));
        }
        let saved = self.screenshot.map_or(Ok(()), |draft| save_screenshot(&mut *self.desktop, board, draft));
        result.and(saved)
    }
}

fn save_dump(evidence: Evidence, error: &anyhow::Error) {
    let saved = dump::default_folder().and_then(|dumps| dump::save(&dumps, evidence, format!("{error:#}")));
    output::note(match saved {
        Ok(folder) => {
            format!("The last frames of the board are saved; see them with: bot2048 replay {}", folder.display())
        }
        Err(error) => format!("The last frames of the board could not be saved: {error:#}"),
    });
}

fn save_screenshot(screen: &mut dyn Desktop, board: Option<Rect>, draft: Draft) -> Result<()> {
    let monitors = screen.monitors()?;
    let holder = monitors.iter().find(|monitor| board.is_none_or(|board| monitor.contains(board.centre())));
    let frame = screen.capture(*holder.context("the game's monitor has gone, so there is no screenshot")?)?;
    draft.publish(&vision::encode_png(frame)?).map(drop).context("cannot write the screenshot")
}
