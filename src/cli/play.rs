use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use anyhow::{Context, Result};

use super::{
    context::{CommandContext, listen_for_interrupt, open_desktop, reset_monitor_sharing},
    flags::{
        parsers::{GAMES_RANGE, documented_choice_parser, range_parser},
        search::SearchArgs,
    },
    live::{LiveUi, LiveUiOptions, live_config::LiveConfig},
    output::{self, ResultPrinter},
    screen,
};
use crate::{
    app::paths::CommandPaths,
    bot::{self, ConfigUpdate, PauseControl, SessionLimits, SessionOptions, SessionOutcome},
    config::{Calibration, Config, InputMethod, Pace, PlaySettings, learned_buttons, palettes},
    desktop::{self, Desktop, InputLock},
    game::{BoardSize, Tile},
    player::PlayerFactory,
    record::{RecordWriter, dump},
    review::{self, MoveGrader},
    track::FailureSnapshot,
    util::{
        cancel::CancelToken,
        error::bad_input,
        files::{self, AtomicFile},
    },
    vision::{self, Rect},
};

/// Play the game that is on screen
#[derive(clap::Args)]
#[command(
    after_help = "In the terminal: Space pauses and goes on, n makes one move, + and - change the pace, q stops.\n\
                        In any window: tap F8 to pause or go on, and hold it to stop. Or throw the pointer into a screen corner.\n\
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
    /// Play this many games, restarting between them, and first if the game on screen is over [default: 1]
    #[arg(long, value_name = "N", value_parser = range_parser(GAMES_RANGE))]
    games: Option<u32>,
    /// How soon after a key to send the next [default: fast, unless config.toml sets `pace`]
    #[arg(long, ignore_case = true, value_parser = documented_choice_parser::<Pace>())]
    pace: Option<Pace>,
    /// How to make the moves [default: auto, unless config.toml sets `input`]
    #[arg(long, ignore_case = true, value_parser = documented_choice_parser::<InputMethod>())]
    input: Option<InputMethod>,
    /// Pause this long before each move
    #[arg(long, value_name = "MS", value_parser = range_parser(PlaySettings::DELAY_RANGE_MS), allow_negative_numbers = true)]
    delay: Option<f64>,
    /// Write every move to this file, for `report` [default: none, but the coach writes one in your data folder]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Press nothing: follow your own game, show the best move, and grade yours
    #[arg(long)]
    coach: bool,
    /// With --coach: give no advice, and stay silent until a mistake, which rings the bell
    #[arg(long, requires = "coach")]
    quiet: bool,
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
    pub fn paths(&self, config: &Config) -> CommandPaths {
        self.search
            .paths(config)
            .with_outputs("--record", &self.record)
            .with_outputs("--screenshot", &self.screenshot)
    }

    /// Flags beat the file.
    fn apply(&self, config: &mut Config) -> Result<()> {
        self.search.apply(config)?;
        if self.coach {
            // The loop itself must stay quick. The flags for more thought go to the judge, on its own thread.
            *config = review::grader_config(config);
        }
        let Config { search, play, .. } = config;
        play.pace = self.pace.unwrap_or(play.pace);
        play.input = self.input.unwrap_or(play.input);
        play.delay = self
            .delay
            .map_or(play.delay, |ms| Duration::from_secs_f64(ms / 1e3));
        // Unless told otherwise, leave a core for the browser to draw on.
        search.threads = search
            .threads
            .or(NonZeroUsize::new(search.thread_count() - 1));
        Ok(())
    }

    /// The judge of the live view and of the user's moves.
    fn build_grader(&self, mut config: Config) -> Result<MoveGrader> {
        self.apply(&mut config)?;
        let mut config = review::grader_config(&config);
        if self.coach {
            self.search.effort().apply(&mut config)?;
        }
        config.search.threads = config.search.threads.or(Some(NonZeroUsize::MIN));
        // A request to stop must not cut the last verdicts short.
        Ok(MoveGrader::new(
            &PlayerFactory::load(&config, &CancelToken::default())?.with_target_tile(self.until),
        ))
    }

    /// A coached game is always recorded, so that it can be reviewed.
    fn record_path(&self) -> Result<Option<PathBuf>> {
        let Some(folder) = files::data_folder()
            .ok()
            .filter(|_| self.coach && self.record.is_none())
        else {
            return Ok(self.record.clone());
        };
        let mut numbered =
            (1..).map(|number| folder.join("coached").join(format!("game-{number}.jsonl")));
        numbered
            .find(|path| !path.exists())
            .map(files::ensure_parent_folder)
            .transpose()
    }
}

/// A play whose flags and files are checked, so that nothing is started for one that cannot run.
pub struct PreparedPlay<'a> {
    args: &'a PlayArgs,
    output: ResultPrinter,
    live_config: LiveConfig<'a>,
    grader: MoveGrader,
    recorder: Option<RecordWriter>,
    screenshot: Option<AtomicFile>,
    cancel: CancelToken,
    pub desktop: Box<dyn Desktop>,
    /// A coach presses nothing, and needs none.
    _input_lock: Option<InputLock>,
}

pub fn run(args: &PlayArgs, setup: &CommandContext) -> Result<()> {
    let play = &setup.config.play;
    // A user who has asked the bot to give up is not waited for without end.
    let patience = screen::search_timeout(play.patience, setup.output).or(play.give_up_after);
    PreparedPlay::new(args, setup, |_| {})?
        .play(palettes::load_calibration(&setup.config), patience)
}

impl<'a> PreparedPlay<'a> {
    /// `adapt` changes the config before the flags do, and again whenever it is saved.
    pub fn new(args: &'a PlayArgs, setup: &CommandContext, adapt: fn(&mut Config)) -> Result<Self> {
        let recorder = args
            .record_path()?
            .as_deref()
            .map(RecordWriter::create)
            .transpose()
            .map_err(bad_input)?;
        let screenshot = args
            .screenshot
            .as_deref()
            .map(files::create_output)
            .transpose()
            .map_err(bad_input)?;
        let stop = CancelToken::default();
        let flags = move |config: &mut Config| {
            adapt(config);
            args.apply(config)
        };
        let tweaks = LiveConfig::new(setup, Box::new(flags), args.until, &stop)?;
        let mut adapted = setup.config.clone();
        adapt(&mut adapted);
        let judge = args.build_grader(adapted)?;
        let mut desktop = open_desktop(&setup.config)?;
        let _input_lock = if args.coach {
            None
        } else {
            Some(lock_input(&mut *desktop)?)
        };
        // Only now, so that Ctrl-C still ends a wait for the desktop's permission.
        listen_for_interrupt(stop.clone())?;
        Ok(Self {
            args,
            output: setup.output,
            live_config: tweaks,
            grader: judge,
            recorder,
            screenshot,
            cancel: stop,
            desktop,
            _input_lock,
        })
    }

    /// It is bad input if the bot cannot play a board of this size.
    pub fn check_size(&self, size: BoardSize) -> Result<()> {
        self.live_config
            .to_update()
            .strategy
            .check_size(size)
            .map_err(bad_input)
    }

    pub fn play(
        mut self,
        calibration: Option<Calibration>,
        start_patience: Option<Duration>,
    ) -> Result<()> {
        let PlayArgs {
            games,
            max_moves,
            until,
            until_score,
            coach,
            quiet,
            region,
            ..
        } = *self.args;
        let ConfigUpdate {
            settings,
            odds,
            strategy,
        } = self.live_config.to_update();
        let job = SessionOptions {
            limits: SessionLimits {
                games: games.unwrap_or(1),
                max_moves,
                until,
                until_score,
            },
            may_restart_at_start: games.is_some(),
            settings,
            odds,
            calibration,
            learned_buttons: learned_buttons::load_all(),
            region,
            search_timeout: start_patience,
            pause_control: PauseControl::default(),
        };
        let run = LiveUiOptions {
            output: self.output,
            limits: job.limits,
            is_coach: coach,
            is_quiet: quiet,
            stops_at_corner: !coach && self.desktop.pointer_position()?.is_some(),
            // A coach has nothing to pause.
            remote: if coach {
                PauseControl::default()
            } else {
                job.pause_control.clone()
            },
            cancel: self.cancel.clone(),
        };
        desktop::keep_display_awake();
        let mut live = LiveUi::open(run, self.live_config, self.grader, self.recorder)?;
        let SessionOutcome {
            result,
            failure_snapshot: evidence,
            calibration,
            board,
        } = match coach {
            true => bot::coach(&job, &mut *self.desktop, strategy, &mut live, self.cancel)?,
            false => bot::play(&job, &mut *self.desktop, strategy, &mut live, self.cancel)?,
        };
        let printed = live.close();
        if let (Err(error), Some(evidence)) = (&result, evidence)
            && !error.is::<output::PipeClosed>()
        {
            save_dump(evidence, error);
        }
        if result.is_err() && board.is_none() {
            reset_monitor_sharing(&mut *self.desktop);
        }
        if let Some(learned) =
            calibration.filter(|learned| Some(learned) != job.calibration.as_ref())
            && let Err(error) = palettes::save(&learned)
        {
            output::print_stderr(format!(
                "The tiles that this game showed were not saved: {error:#}"
            ));
        }
        let saved = self.screenshot.map_or(Ok(()), |draft| {
            save_screenshot(&mut *self.desktop, board, draft)
        });
        result.and(saved).and(printed)
    }
}

fn lock_input(desktop: &mut dyn Desktop) -> Result<InputLock> {
    let lock = desktop.lock_input()?;
    lock.context(
        "another bot2048 is playing on this desktop, and their keys would mix; stop that one first",
    )
}

fn save_dump(evidence: FailureSnapshot, error: &anyhow::Error) {
    let saved =
        dump::default_folder().and_then(|dumps| dump::save(&dumps, evidence, format!("{error:#}")));
    output::print_stderr(match saved {
        Ok(folder) => {
            format!(
                "The last frames of the board are saved; see them with: bot2048 replay {}",
                output::shell_quote_path(&folder)
            )
        }
        Err(error) => format!("The last frames of the board could not be saved: {error:#}"),
    });
}

fn save_screenshot(screen: &mut dyn Desktop, board: Option<Rect>, draft: AtomicFile) -> Result<()> {
    let monitors = screen.monitors()?;
    let holder = monitors
        .iter()
        .find(|monitor| board.is_none_or(|board| monitor.contains(board.centre())));
    let frame = screen
        .capture(*holder.context("the game's monitor has gone, so there is no screenshot")?)?;
    draft
        .commit(&vision::encode_png(frame)?)
        .map(drop)
        .context("cannot write the screenshot")
}
