//! One run of `play`: opening its files and the desktop, running the loop, and saving what is left.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};

use super::{
    live_config::LiveConfig,
    observer::PlayObserver,
    view::{PlayPresenter, ViewOptions},
};
use crate::{
    app::{
        config_file::{ConfigOverrides, ConfigSource},
        error::PipeClosed,
        grading::{self, GraderPurpose},
        interrupt::listen_for_interrupt,
        messages::{Notify, format::shell_quote_path, players::format_model_notice},
        saved_level, screen,
    },
    bot::{self, ConfigUpdate, PauseControl, SessionLimits, SessionOptions},
    config::{Calibration, Config, learned_buttons, palettes},
    desktop::{self, Desktop, InputLock},
    game::BoardSize,
    record::{RecordWriter, dump},
    review::{self, MoveGrader, PlayerLevel},
    track::FailureSnapshot,
    util::{
        cancel::CancelToken,
        error::bad_input,
        files::{self, AtomicFile},
    },
    vision::{self, Rect},
};

/// What the user asks of one run.
#[derive(Clone, Copy)]
pub struct PlayRequest<'a> {
    pub limits: SessionLimits,
    /// Whether a game that is over from the start may be restarted.
    pub may_restart_at_start: bool,
    /// Whether to follow the user's game instead of playing.
    pub is_coach: bool,
    /// The level to judge moves by, if the user has set one.
    pub level: Option<PlayerLevel>,
    /// Look for the board only here.
    pub region: Option<Rect>,
    /// Where to write the moves.
    pub record: Option<&'a Path>,
    /// Whether the game starts from a given board, so that it does not belong among the user's games.
    pub is_practice: bool,
    /// Where to save a picture of the game's monitor at the end.
    pub screenshot: Option<&'a Path>,
}

/// Where a coached game is recorded, unless the user names a file.
pub fn coached_folder() -> Result<PathBuf> {
    Ok(files::data_folder()?.join("coached"))
}

impl PlayRequest<'_> {
    /// Whether the level is estimated from the user's moves, and so may change after each game.
    fn estimates_level(&self) -> bool {
        self.is_coach && self.level.is_none()
    }

    /// The level of the first game.
    fn first_level(&self) -> PlayerLevel {
        if self.estimates_level() {
            saved_level::load_or_assume()
        } else {
            self.level.unwrap_or(PlayerLevel::BOT)
        }
    }

    /// A coached game is recorded even unasked, unless it is practice, so that it can be reviewed. It gets the first free
    /// name in the user's data folder, if there is such a folder.
    fn record_path(&self) -> Result<Option<PathBuf>> {
        match coached_folder() {
            Ok(folder) if self.is_coach && !self.is_practice && self.record.is_none() => (1..)
                .map(|number| folder.join(format!("game-{number}.jsonl")))
                .find(|path| !path.exists())
                .map(files::ensure_parent_folder)
                .transpose(),
            _ => Ok(self.record.map(Path::to_owned)),
        }
    }
}

/// A run whose flags and files are checked, so that nothing is started for one that must fail.
pub struct PreparedPlay<'a> {
    request: PlayRequest<'a>,
    live_config: LiveConfig<'a>,
    grader: MoveGrader,
    recorder: Option<RecordWriter>,
    screenshot: Option<AtomicFile>,
    cancel: CancelToken,
    notify: Notify,
    pub desktop: Box<dyn Desktop>,
    /// `None` for a coach, which presses nothing.
    _input_lock: Option<InputLock>,
}

impl<'a> PreparedPlay<'a> {
    /// Creates the output files, loads the players and opens the desktop.
    ///
    /// `apply_flags` overrides `config` now, and again whenever its file is saved. A coach's grader
    /// also takes `apply_effort_flags`.
    pub fn new(
        request: PlayRequest<'a>,
        config: &Config,
        source: &ConfigSource,
        apply_flags: impl Fn(&mut Config) -> Result<()> + 'a,
        apply_effort_flags: &ConfigOverrides,
        notify: Notify,
    ) -> Result<Self> {
        let recorder = request
            .record_path()?
            .as_deref()
            .map(RecordWriter::create)
            .transpose()
            .map_err(bad_input)?;
        let screenshot = request
            .screenshot
            .map(files::create_output)
            .transpose()
            .map_err(bad_input)?;
        let cancel = CancelToken::default();
        let overrides = Box::new(move |config: &mut Config| {
            apply_flags(config)?;
            limit_search(config, request.is_coach);
            Ok(())
        });
        let live_config = LiveConfig::new(
            config.clone(),
            source,
            overrides,
            request.limits.until,
            &cancel,
        )?;
        if let Some(notice) = live_config.players().notice() {
            notify(format_model_notice(notice));
        }
        let role = if request.is_coach {
            GraderPurpose::Coach(apply_effort_flags)
        } else {
            GraderPurpose::Play
        };
        let grader = MoveGrader::new(
            &grading::load_players(live_config.config(), role)?
                .with_target_tile(request.limits.until),
            request.first_level(),
        );
        let mut desktop = screen::open_desktop(config, notify)?;
        let _input_lock = if request.is_coach {
            None
        } else {
            Some(lock_input(&mut *desktop)?)
        };
        // Only now, so that Ctrl-C still ends a wait for the desktop's permission.
        listen_for_interrupt(cancel.clone())?;
        Ok(Self {
            request,
            live_config,
            grader,
            recorder,
            screenshot,
            cancel,
            notify,
            desktop,
            _input_lock,
        })
    }

    /// Fails with bad input if the bot cannot play a board of this size.
    pub fn check_size(&self, size: BoardSize) -> Result<()> {
        self.live_config
            .to_update()
            .strategy
            .check_size(size)
            .map_err(bad_input)
    }

    /// Plays or coaches all the games, and shows them in the view that `open_view` returns.
    /// `search_timeout` limits the first search for the board.
    pub fn run<V: PlayPresenter>(
        mut self,
        calibration: Option<Calibration>,
        search_timeout: Option<Duration>,
        open_view: impl FnOnce(ViewOptions) -> V,
    ) -> Result<()> {
        let PlayRequest {
            limits, is_coach, ..
        } = self.request;
        let ConfigUpdate {
            settings,
            odds,
            strategy,
        } = self.live_config.to_update();
        let options = SessionOptions {
            limits,
            may_restart_at_start: self.request.may_restart_at_start,
            settings,
            odds,
            calibration,
            learned_buttons: learned_buttons::load_all(),
            region: self.request.region,
            search_timeout,
            pause_control: PauseControl::default(),
        };
        let desktop = &mut *self.desktop;
        let view_options = ViewOptions {
            limits,
            is_coach,
            stops_at_corner: !is_coach && desktop.pointer_position()?.is_some(),
            // A coach has nothing to pause, so its keys get a control that the loop does not read.
            pause_control: if is_coach {
                PauseControl::default()
            } else {
                options.pause_control.clone()
            },
            cancel: self.cancel.clone(),
        };
        desktop::keep_display_awake();
        let mut observer = PlayObserver::start(
            view_options,
            open_view,
            self.live_config,
            self.grader,
            self.request.estimates_level(),
            self.recorder,
        )?;
        let outcome = if is_coach {
            bot::coach(&options, desktop, strategy, &mut observer, self.cancel)?
        } else {
            bot::play(&options, desktop, strategy, &mut observer, self.cancel)?
        };
        let closed = observer.close();

        if let Err(error) = &outcome.result
            && !error.is::<PipeClosed>()
            && let Some(snapshot) = outcome.failure_snapshot
        {
            save_dump(snapshot, error, self.notify);
        }
        if outcome.result.is_err() && outcome.board.is_none() {
            screen::reset_monitor_sharing(desktop, self.notify);
        }
        if outcome.calibration != options.calibration
            && let Some(learned) = &outcome.calibration
            && let Err(error) = palettes::save(learned)
        {
            (self.notify)(format!(
                "The tiles that this game showed were not saved: {error:#}"
            ));
        }
        let saved = match self.screenshot {
            Some(file) => save_screenshot(desktop, outcome.board, file),
            None => Ok(()),
        };
        outcome.result.and(saved).and(closed)
    }
}

/// Keeps the loop's own search from slowing the loop or the game.
fn limit_search(config: &mut Config, is_coach: bool) {
    if is_coach {
        // The loop must keep up with the user. More effort goes to the grader, on its own thread.
        *config = review::grader_config(config);
    }
    if config.search.threads.is_none() {
        // Leave a core for the browser to draw on.
        config.search.threads = NonZeroUsize::new(config.search.thread_count() - 1);
    }
}

fn lock_input(desktop: &mut dyn Desktop) -> Result<InputLock> {
    desktop.lock_input()?.context(
        "another bot2048 is playing on this desktop, and their keys would mix; stop that one first",
    )
}

/// Saves the last frames of a failed run for `replay`, and tells the user how that went.
fn save_dump(snapshot: FailureSnapshot, error: &anyhow::Error, notify: Notify) {
    let saved =
        dump::default_folder().and_then(|dumps| dump::save(&dumps, snapshot, format!("{error:#}")));
    notify(match saved {
        Ok(folder) => format!(
            "The last frames of the board are saved; see them with: bot2048 replay {}",
            shell_quote_path(&folder)
        ),
        Err(error) => format!("The last frames of the board could not be saved: {error:#}"),
    });
}

/// Saves a picture of the monitor that shows `board`, or of the first if no board was seen.
fn save_screenshot(desktop: &mut dyn Desktop, board: Option<Rect>, file: AtomicFile) -> Result<()> {
    let monitor = desktop
        .monitors()?
        .into_iter()
        .find(|monitor| board.is_none_or(|board| monitor.contains(board.centre())))
        .context("the game's monitor has gone, so there is no screenshot")?;
    let png = vision::encode_png(desktop.capture_monitor(monitor)?)?;
    file.commit(&png)
        .map(drop)
        .context("cannot write the screenshot")
}
