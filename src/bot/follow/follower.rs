//! Follows a game on screen: takes frames from the driver, hands them to the judges, and keeps
//! the game's state up to date. It presses and clicks nothing.

use std::time::Duration;

use anyhow::Result;

use super::{board_search::OtherBoardSearch, pause_reporter::PauseReporter};
use crate::{
    bot::{
        event::{ConfigUpdate, PauseReason, SessionNotice, SessionObserver},
        observe::{
            early_move::EarlyMoveDetector,
            end_screen::{BoardCover, ButtonLearner, EndScreen, EndScreenFrames},
            game_state::GameState,
            human_moves::HumanMoveOutcome,
            overlay::BoardOverlay,
            pace::PaceLimiter,
            page::{PageMonitor, WindowCapture},
            recovery::{BoardVisibility, MismatchContext, RecoveryAction},
            settle::{Mismatch, SettleDetector, SettleOutcome, SettledMove, WatchExpectation},
            spawns::SpawnOddsEstimator,
        },
        options::SessionOptions,
        pause_control::PauseControl,
        safety::{
            consent::{self, PermitDenial},
            driver::{BoardFrame, DesktopDriver, Interrupted},
        },
        timing::{self, LatencyEstimator},
    },
    config::{ButtonEffect, EndScreenKind, PlaySettings},
    desktop::{ReadOnlyDesktop, is_pointer_near},
    game::{Board, PerCell, SpawnOdds, Tile},
    track::{
        BeliefReadings, BeliefTransitions, BoardJump, BoardTracker, BoardTransition,
        EarlyDetection, FrameHistory, shows_other_game,
    },
    util::cancel::CancelToken,
    vision::{BoardDetection, BoardReading, CellClassifier, Palette, is_black, overlay},
};

/// How a watch ended.
pub enum WatchOutcome {
    Unchanged,
    /// The expected moves were made.
    Moved,
    /// The board changed in another way, and the tracker has caught up.
    Resynced,
    /// The game is won, lost or finished, and its window has offered the same for this long.
    EndScreen(Box<EndScreen>, Duration),
    /// The pointer, or its tooltip, may be what makes the board illegible.
    PointerInTheWay,
    /// The user has left the game for this one.
    OtherGame(Box<BoardTracker>),
}

/// What the autopilot and the coach share: the driver, and all that is known of the page.
pub struct GameFollower<'a, D: ?Sized> {
    pub driver: DesktopDriver<'a, D>,
    pub reporter: PauseReporter<'a>,
    pub settings: PlaySettings,
    pub timing: LatencyEstimator,
    pub limiter: PaceLimiter,
    pub spawns: SpawnOddsEstimator,
    pub page: PageMonitor,
    pub classifier: CellClassifier,
    pub frames: FrameHistory,
    pub pause_control: PauseControl,
    pub learner: ButtonLearner,
    /// One that has come, and is not yet in force.
    pending_update: Option<ConfigUpdate>,
    /// `None` once a move has been seen.
    search: Option<OtherBoardSearch>,
    /// Kept because reading one is slow, and it mostly stays the same.
    last_screen: Option<EndScreen>,
}

impl<'a, D: ReadOnlyDesktop + ?Sized> GameFollower<'a, D> {
    pub fn new(
        job: &SessionOptions,
        desktop: &'a mut D,
        observer: &'a mut dyn SessionObserver,
        stop: CancelToken,
    ) -> Result<Self> {
        Ok(Self {
            driver: DesktopDriver::new(desktop, job.region, stop)?,
            reporter: PauseReporter::new(observer, job.settings.give_up_after),
            settings: job.settings.clone(),
            timing: LatencyEstimator::new(job.settings.animation),
            limiter: PaceLimiter::new(job.settings.pace),
            spawns: SpawnOddsEstimator::new(job.odds.clone(), job.settings.learn_spawns),
            page: PageMonitor::default(),
            classifier: CellClassifier::default(),
            frames: FrameHistory::default(),
            pause_control: job.pause_control.clone(),
            learner: ButtonLearner::new(job.learned_buttons.clone()),
            pending_update: None,
            last_screen: None,
            search: Some(OtherBoardSearch::default()),
        })
    }

    pub fn now(&self) -> Duration {
        self.driver.now()
    }

    /// Whether any board has made a move in this run, which shows that it is a game.
    pub fn has_seen_move(&self) -> bool {
        self.search.is_none()
    }

    /// A game is about to be followed from `board`, at the driver's place.
    pub fn note_joined(&mut self, board: Board) {
        if let (Some(search), Some(place)) = (&mut self.search, self.driver.board_rect()) {
            search.note_joined(board, place);
        }
    }

    /// Keeps looking for the game while the joined board is in doubt: the bot waits for it, or it is only text.
    fn poll_other_board(&mut self, game: &GameState) -> Result<()> {
        let is_waiting = self.reporter.reason().is_some()
            || game.pending.is_none() && self.driver.is_board_text();
        match &mut self.search {
            Some(search) if is_waiting && !game.is_finished && !self.pause_control.is_paused() => {
                search.poll(&mut self.driver)
            }
            _ => Ok(()),
        }
    }

    /// The tracker has taken a new board from a frame.
    fn note_change(&mut self, game: &mut GameState) {
        let was_at_win = game.is_at_win();
        game.note_change(self.now());
        if !game.is_at_win() {
            // Any other change, such as an undo, teaches nothing.
            if was_at_win && game.board().max_tile() >= Tile::WINNING {
                self.note_button_effect(ButtonEffect::GoOn);
            }
            self.learner.forget_click();
        }
        self.confirm_game();
    }

    /// The board has moved, so it is a game.
    fn confirm_game(&mut self) {
        if self.search.take().is_some() {
            self.driver.confirm_window();
        }
    }

    /// The game has gone on or begun anew, perhaps through a button that the user has just clicked. Says whether so.
    fn note_button_effect(&mut self, outcome: ButtonEffect) -> bool {
        let Some(button) = self.learner.note_effect(outcome, self.now()) else {
            return false;
        };
        self.notify(SessionNotice::ButtonLearned(Box::new(button)));
        true
    }

    /// Says that the game is won or lost, and asks the user to click the button that the bot cannot tell.
    pub fn ask_for_click(&mut self, game: &GameState) -> Result<()> {
        let can_learn = self
            .driver
            .mouse()
            .is_some_and(|mouse| mouse.pointer().is_some());
        self.pause(match game.expected_end_screen(self.spawns.odds()) {
            _ if game.is_finished => PauseReason::UnknownRestartButton { can_learn },
            Some((EndScreenKind::Win, _)) => PauseReason::UnknownContinueButton { can_learn },
            _ => PauseReason::MayBeLost,
        })
    }

    pub fn notify(&mut self, notice: SessionNotice) {
        self.reporter.observer.on_notice(notice);
    }

    /// While the user holds the bot, that is the only reason that matters.
    pub fn pause(&mut self, reason: PauseReason) -> Result<()> {
        let reason = if self.pause_control.is_paused() {
            PauseReason::ByUser
        } else {
            reason
        };
        self.reporter.pause(reason, self.driver.now())
    }

    /// Sleeps, unless the user holds the bot or asks it to stop.
    pub fn wait_unless_paused(&mut self, time: Duration) -> Result<()> {
        let end = self.now() + time;
        self.driver.check_cancelled()?;
        while self.now() < end && !self.pause_control.is_paused() {
            self.driver.wait(
                end.saturating_sub(self.now())
                    .min(timing::CANCEL_POLL_INTERVAL),
            )?;
        }
        Ok(())
    }

    pub fn wait_while_paused(&mut self) -> Result<()> {
        while self.pause_control.is_paused() {
            self.pause(PauseReason::ByUser)?;
            self.driver.wait(timing::CONSENT_INTERVAL)?;
        }
        Ok(())
    }

    /// Whether the user has changed something that is not yet in force.
    pub fn poll_update(&mut self) -> bool {
        self.pending_update = self
            .reporter
            .observer
            .poll_update()
            .or(self.pending_update.take());
        self.pending_update.is_some()
    }

    pub fn take_update(&mut self) -> Option<ConfigUpdate> {
        self.poll_update().then(|| self.pending_update.take())?
    }

    /// Goes by these from now on. What was learned of the game is kept, unless they speak of it anew.
    pub fn apply_settings(&mut self, settings: PlaySettings, odds: SpawnOdds) {
        if settings.animation != self.settings.animation {
            self.timing = LatencyEstimator::new(settings.animation);
        }
        if settings.pace != self.settings.pace {
            self.limiter = PaceLimiter::new(settings.pace);
        }
        self.spawns.reconfigure(odds, settings.learn_spawns);
        self.reporter.give_up_after = settings.give_up_after;
        self.settings = settings;
    }

    /// Tells the user of a denial that they can do something about.
    pub fn report_denial(&mut self, denial: PermitDenial) -> Result<()> {
        match denial {
            PermitDenial::NotYet => Ok(()),
            PermitDenial::Pause(reason) => self.pause(reason),
        }
    }

    /// The window as it is now, for a game with this score. `None` if it is off the monitors.
    pub fn capture_window(&mut self, score: u64) -> Result<Option<WindowCapture>> {
        let board = self.driver.board_bounds()?.outer;
        let at = self.now();
        let picture = self.driver.capture_window()?;
        Ok(picture.map(|(frame, area)| WindowCapture {
            frame,
            origin: area.origin(),
            board: board.shifted(-area.origin()),
            score,
            at,
        }))
    }

    /// The same, but `None` also while the window lacks the focus, since that changes its looks.
    pub fn capture_window_if_focused(&mut self, game: &GameState) -> Result<Option<WindowCapture>> {
        if self.focus_pause_reason()?.is_some() {
            self.page.discard_unconfirmed();
            return Ok(None);
        }
        self.capture_window(game.tracker.score())
    }

    /// Whether the latest frame has nothing on the board that could take a key.
    pub fn is_board_clear(&self) -> bool {
        self.frames
            .latest()
            .is_some_and(|still| BoardOverlay::detect(&still.frame, &still.grid).is_clear())
    }

    fn focus_pause_reason(&mut self) -> Result<Option<PauseReason>> {
        Ok(self.driver.focus()?.and_then(consent::focus_pause_reason))
    }

    /// Pauses for `reason`, or for the lack of the focus, which the user must mend first.
    pub fn pause_checking_focus(&mut self, reason: PauseReason) -> Result<()> {
        let reason = self.focus_pause_reason()?.unwrap_or(reason);
        self.pause(reason)
    }

    fn check_same_page(&mut self, game: &GameState) -> Result<bool> {
        Ok(self
            .capture_window_if_focused(game)?
            .is_some_and(|picture| self.page.check_same_page(&picture)))
    }

    /// Follows the pending keys to the first frame that leaves no doubt, and says whether one came.
    /// If not, or while such frames are on trial, the still picture must tell.
    pub fn detect_early_move(&mut self, game: &mut GameState) -> Result<bool> {
        let Some(keys) = game.pending.clone() else {
            return Ok(false);
        };
        let odds = self.spawns.odds().clone();
        let spawns: Vec<Tile> = odds.iter().map(|(tile, _)| tile).collect();
        let mut hurry = EarlyMoveDetector::new(game.board(), &keys.directions, &odds, &self.timing);
        let mut caught = None;
        while caught.is_none() && self.now() < keys.sent_at + self.timing.early_detection_timeout()
        {
            let BoardFrame {
                frame,
                grid,
                capture,
            } = self.driver.capture_board()?;
            let mut glimpses =
                self.classifier
                    .observe_animation(&frame, &grid, game.tracker.palette(), &spawns);
            if hurry.poll_needs_numerals(&glimpses) {
                glimpses = self
                    .classifier
                    .resolve_by_numerals(&frame, &grid, &glimpses);
            }
            log::trace!(
                "{:4} ms: {glimpses:?}",
                capture.began.saturating_sub(keys.sent_at).as_millis()
            );
            self.frames.push(frame, grid, capture.ended);
            caught = hurry.handle_frame(&glimpses, capture, &odds);
            match &caught {
                Some(sighting) => self
                    .timing
                    .note_early_detection(capture.began - keys.sent_at, sighting.is_growing),
                None => self
                    .driver
                    .sleep_until_next_frame(capture, timing::FAST_FRAME_INTERVAL),
            }
        }
        if caught.is_none() {
            self.timing.note_early_miss();
        }
        if let Some(pending) = game
            .pending
            .as_mut()
            .filter(|_| self.limiter.needs_verification())
        {
            pending.prediction =
                Some(hurry.prediction(caught.map(|sighting| sighting.transition.board)));
            return Ok(false);
        }
        let Some(EarlyDetection {
            transition: step, ..
        }) = caught
        else {
            return Ok(false);
        };
        log::trace!("caught {}", step.board);
        let before = game.board();
        game.tracker.advance_without_learning(&step, &odds);
        self.note_step(game, &step);
        game.early_move = Some((before, keys.directions));
        Ok(true)
    }

    /// Watches the board until it settles into something known, for however long that takes.
    pub fn watch(
        &mut self,
        game: &mut GameState,
        expectation: WatchExpectation,
    ) -> Result<WatchOutcome> {
        let began = self.now();
        let is_by_hand = expectation.is_human_move();
        let mut settle = SettleDetector::new(expectation, game.board().size(), began);
        let mut stopped_at = None;
        loop {
            if self.driver.poll_cancelled()? {
                let stopped_at = *stopped_at.get_or_insert(self.now());
                if game.pending.is_none() || self.now() >= stopped_at + timing::CANCEL_GRACE_PERIOD
                {
                    return Err(Interrupted.into());
                }
            }
            self.poll_other_board(game)?;
            if let Some(mouse) = self
                .driver
                .mouse()
                .filter(|_| !self.pause_control.is_paused())
            {
                self.learner
                    .note_click(mouse.last_click(), game.tracker.palette());
            }
            let shot = self.driver.capture_board()?;
            let capture = shot.capture;
            let views = game
                .tracker
                .read_frame(&mut self.classifier, &shot.frame, &shot.grid);
            game.note_winning_frame(&views, self.spawns.odds());
            log::trace!(
                "{:4} ms: {}",
                (capture.ended - began).as_millis(),
                views.likeliest().partial_board()
            );
            if is_by_hand && let Some(sequel) = self.track_human_moves(game, &shot, &views) {
                self.frames.push(shot.frame, shot.grid, capture.ended);
                return Ok(sequel);
            }
            let sequel = match settle.handle_frame(
                &views,
                capture,
                &game.tracker,
                self.spawns.odds(),
                &self.timing,
            ) {
                SettleOutcome::Moved(landing) => Some(self.handle_settled_move(game, &landing)),
                SettleOutcome::Unchanged => self.handle_unchanged(game, &shot, &views)?,
                SettleOutcome::Mismatch(puzzle) if stopped_at.is_none() => {
                    self.frames
                        .push(shot.frame.clone(), shot.grid.clone(), capture.ended);
                    let sequel = self.handle_mismatch(game, &shot, &views, puzzle)?;
                    settle.note_investigated(self.now());
                    sequel
                }
                SettleOutcome::Unstable => {
                    self.pause_checking_focus(PauseReason::Unstable)?;
                    None
                }
                SettleOutcome::Pending | SettleOutcome::Mismatch(_) => None,
            };
            self.frames.push(shot.frame, shot.grid, capture.ended);
            if let Some(sequel) = sequel {
                return Ok(sequel);
            }
            let is_answer_near =
                game.pending.is_some() && capture.ended < began + timing::HANG_TIMEOUT;
            let is_quick =
                is_answer_near || is_by_hand && game.human_moves.is_recently_active(capture.ended);
            self.driver.sleep_until_next_frame(
                capture,
                if is_quick {
                    timing::FRAME_INTERVAL
                } else {
                    timing::IDLE_FRAME_INTERVAL
                },
            );
        }
    }

    /// Follows the user in mid-animation. `None` means to watch on.
    fn track_human_moves(
        &mut self,
        game: &mut GameState,
        shot: &BoardFrame,
        views: &BeliefReadings,
    ) -> Option<WatchOutcome> {
        game.tracker.certain_board()?;
        let odds = self.spawns.odds().clone();
        let spawns: Vec<Tile> = odds.iter().map(|(tile, _)| tile).collect();
        let clues = self.classifier.observe_unknown_move(
            &shot.frame,
            &shot.grid,
            views.likeliest(),
            game.tracker.palette(),
            &spawns,
        );
        log::trace!("{clues:?}");
        let sequel =
            match game
                .human_moves
                .handle_frame(clues, shot.capture, &game.tracker, &odds)?
            {
                HumanMoveOutcome::Moves(step) => {
                    game.tracker.advance_without_learning(&step, &odds);
                    self.note_step(game, &step);
                    WatchOutcome::Moved
                }
                HumanMoveOutcome::Jump(board) => {
                    self.resync_to(game, board);
                    WatchOutcome::Resynced
                }
                HumanMoveOutcome::OtherGame(board) => {
                    WatchOutcome::OtherGame(Box::new(game.tracker.for_other_game(board)))
                }
            };
        // The screen may be a move ahead, so no key may rest on this frame.
        game.seen_at = Duration::ZERO;
        Some(sequel)
    }

    fn handle_settled_move(&mut self, game: &mut GameState, landing: &SettledMove) -> WatchOutcome {
        if let Some(keys) = &game.pending {
            self.timing
                .note_response(landing.shown_at.saturating_sub(keys.sent_at));
            if let Some(rested_at) = landing.settled_at {
                self.timing
                    .note_settled(rested_at.saturating_sub(keys.sent_at));
            }
            if let Some(prediction) = &keys.prediction
                && let Some(notice) = self
                    .limiter
                    .check(prediction, landing.steps.likeliest().board)
            {
                self.notify(notice);
            }
        }
        self.advance(game, &landing.steps, &landing.readings, &landing.is_settled);
        WatchOutcome::Moved
    }

    fn advance(
        &mut self,
        game: &mut GameState,
        steps: &BeliefTransitions,
        views: &BeliefReadings,
        is_settled: &PerCell<bool>,
    ) {
        let board = steps.likeliest().board;
        // Tiles that are read through an overlay do not show their own looks.
        let may_have_overlay = board.is_game_over() || game.would_win(board);
        let is_veiled = may_have_overlay
            && overlay::shows_board_under_overlay(views.likeliest(), board, game.tracker.palette());
        let shows_looks = board
            .size()
            .map_cells(|cell| is_settled[cell] && !is_veiled);
        game.tracker
            .advance(steps, views, &shows_looks, self.spawns.odds());
        self.note_step(game, steps.likeliest());
    }

    /// The tracker has just taken `step`.
    fn note_step(&mut self, game: &mut GameState, step: &BoardTransition) {
        self.note_change(game);
        self.limiter.note_move();
        // Only the last move shows its new tile for sure, and only a known game its value.
        let spawn = step
            .moves
            .last()
            .filter(|_| game.tracker.certain_board().is_some());
        if spawn.is_some_and(|&(_, tile)| self.spawns.observe(tile)) {
            self.notify(SessionNotice::SpawnsLearned(self.spawns.odds().clone()));
        }
    }

    /// An end screen may leave the board legible: beside its buttons, or sparse under an overlay. `None` means to
    /// watch on.
    fn handle_unchanged(
        &mut self,
        game: &mut GameState,
        shot: &BoardFrame,
        views: &BeliefReadings,
    ) -> Result<Option<WatchOutcome>> {
        // A board that made way for a win screen may come back just a few pixels from where it is thought to be.
        if game.is_at_win()
            && game.end_screen.latest().is_some_and(Option::is_some)
            && self.relocate(game)?.is_none()
        {
            return Ok(None);
        }
        let screen = self.read_end_screen(game, shot, views, true)?;
        let is_bare = screen.as_ref().is_some_and(EndScreen::is_board_clear);
        let awaits_click = |screen: &EndScreen| game.is_finished || self.awaits_click(game, screen);
        let screen = screen.filter(awaits_click);
        if let Some(sequel) = self.note_end_screen(game, screen, shot, views) {
            return Ok(Some(sequel));
        }
        if game.is_at_win() && !is_bare && BoardOverlay::detect(&shot.frame, &shot.grid).has_buttons
        {
            self.pause_checking_focus(PauseReason::Hidden)?;
            return self.driver.wait(timing::MISMATCH_DEBOUNCE).map(|()| None);
        }
        game.note_unchanged(shot.capture.ended);
        Ok(Some(WatchOutcome::Unchanged))
    }

    fn awaits_click(&self, game: &GameState, screen: &EndScreen) -> bool {
        let stated = self
            .settings
            .continue_at
            .zip(self.driver.board_rect())
            .map(|(shares, board)| board.at(shares));
        let has_stated_button = screen.kind() == EndScreenKind::Win
            && stated.is_some_and(|point| screen.has_new_button_at(point));
        has_stated_button || screen.awaits_click(game.pending.is_some())
    }

    /// The end screen that is there as the run starts, on a board that reads as `view`.
    pub fn read_startup_end_screen(&mut self, view: &BoardReading) -> Result<Option<EndScreen>> {
        let shot = self.driver.capture_board()?;
        let Some(picture) = self.capture_window(0)? else {
            return Ok(None);
        };
        let snapshot = EndScreenFrames {
            window: picture,
            baseline: None,
            board_frame: &shot.frame,
            grid: &shot.grid,
        };
        Ok(EndScreen::read_at_startup(
            snapshot,
            view,
            &self.learner.buttons_for(&Palette::default()),
        ))
    }

    /// What the window offers, if this game has cause to show an end screen, and this is its tab and not another game.
    /// `is_legible` says that the frame shows the tracker's board.
    fn read_end_screen(
        &mut self,
        game: &GameState,
        shot: &BoardFrame,
        views: &BeliefReadings,
        is_legible: bool,
    ) -> Result<Option<EndScreen>> {
        let Some((occasion, board)) = game.expected_end_screen(self.spawns.odds()) else {
            return Ok(None);
        };
        let Some(picture) = self.capture_window_if_focused(game)? else {
            return Ok(None);
        };
        let (view, palette) = (views.likeliest(), game.tracker.palette());
        if !self.page.check_same_tab(&picture) {
            self.learner.forget_click();
            return Ok(None);
        }
        if shows_other_game(view, [game.board(), board]) {
            return Ok(None);
        }
        let cover = match overlay::shows_board_under_overlay(view, board, palette) {
            true if occasion != EndScreenKind::Limit
                && self.page.has_same_surroundings(&picture) =>
            {
                BoardCover::Overlay
            }
            true => BoardCover::Dimmed,
            false if is_legible => BoardCover::Bare,
            false => BoardCover::Hidden,
        };
        let screen = match self
            .last_screen
            .take()
            .filter(|last| last.was_read_from(&picture, occasion, cover))
        {
            Some(last) => last,
            None => {
                let during_play = self.page.baseline().filter(|_| !game.was_joined_at_end());
                let snapshot = EndScreenFrames {
                    window: picture,
                    baseline: during_play,
                    board_frame: &shot.frame,
                    grid: &shot.grid,
                };
                EndScreen::read(
                    snapshot,
                    occasion,
                    cover,
                    &self.learner.buttons_for(palette),
                )
            }
        };
        if let Some(mouse) = self
            .driver
            .mouse()
            .filter(|_| !self.pause_control.is_paused())
        {
            self.learner
                .note_screen(&screen, mouse, palette, self.driver.now());
        }
        self.last_screen = Some(screen.clone());
        Ok(Some(screen))
    }

    /// Notes the end screen that the game waits on, or that there is none, and gives what that means for the watch.
    fn note_end_screen(
        &mut self,
        game: &mut GameState,
        screen: Option<EndScreen>,
        shot: &BoardFrame,
        views: &BeliefReadings,
    ) -> Option<WatchOutcome> {
        let standing = game.end_screen.update(screen.clone(), shot.capture);
        let screen = screen?;
        // No click will uncover the move that has ended the game.
        let has_ended = screen.shows_loss() || game.ends_at_win(&screen, standing);
        if has_ended
            && game.apply_hidden_move(Some(views), screen.kind(), self.spawns.odds(), self.now())
        {
            self.confirm_game();
            return Some(WatchOutcome::Moved);
        }
        game.recovery = Default::default();
        Some(WatchOutcome::EndScreen(Box::new(screen), standing))
    }

    /// Finds the board anew, and gives what the search read. `None` if the board has moved.
    fn relocate(&mut self, game: &GameState) -> Result<Option<BoardDetection>> {
        let place = self.driver.board_bounds()?.outer;
        let reading = self.driver.locate(Some(place), game.tracker.palette())?;
        let new_place = self.driver.board_bounds()?.outer;
        log::debug!(
            "expected {:?} from {}; at {new_place} the screen shows: {}",
            game.pending_directions(),
            game.board(),
            reading.state_name()
        );
        Ok(new_place.approx_eq(place).then_some(reading))
    }

    /// Looks into a picture that fits no expectation. `None` means to watch on.
    fn handle_mismatch(
        &mut self,
        game: &mut GameState,
        shot: &BoardFrame,
        views: &BeliefReadings,
        puzzle: Mismatch,
    ) -> Result<Option<WatchOutcome>> {
        // A finished game's page is being watched for the restart key.
        if !game.is_finished {
            self.page.discard_unconfirmed();
        }
        // Always find the grid first: a page scrolled by one row still reads as some board.
        let Some(reading) = self.relocate(game)? else {
            if puzzle.unexplained_for >= timing::LONG_HANG_TIMEOUT {
                self.pause_checking_focus(PauseReason::Unstable)?;
            }
            return Ok(None);
        };
        let sight = BoardVisibility::of(&reading, views.likeliest());
        if matches!(sight, BoardVisibility::Legible(board) if game.reveal_hidden_move(board)) {
            return Ok(None);
        }
        let screen = self.read_end_screen(game, shot, views, false)?;
        let has_new_writing = screen.as_ref().is_some_and(EndScreen::has_new_text);
        // A legible board that is not the expected one comes before a screen that is not known.
        let is_legible = matches!(sight, BoardVisibility::Legible(_));
        let screen = screen.filter(|screen| {
            screen.is_recognised() || !is_legible && self.awaits_click(game, screen)
        });
        if let Some(sequel) = self.note_end_screen(game, screen, shot, views) {
            return Ok(Some(sequel));
        }
        let keys = game.pending_directions().to_vec();
        let is_same_page = self.check_same_page(game)?;
        let trouble = MismatchContext {
            mismatch: puzzle,
            readings: views,
            visibility: sight,
            is_same_page,
            keys: &keys,
            early_move: game.early_move.as_ref(),
            last_confirmed_board: game.last_confirmed_board,
            is_restart_due: game.is_finished || self.learner.awaits_effect(self.now()),
        };
        match game
            .recovery
            .choose_action(&trouble, &game.tracker, self.spawns.odds())
        {
            RecoveryAction::Wait | RecoveryAction::Pause(_)
                if !is_legible && self.check_pointer_in_the_way(game, sight, puzzle)? =>
            {
                Ok(Some(WatchOutcome::PointerInTheWay))
            }
            // A numeral with the pointer on it can read as another.
            RecoveryAction::Jump(_) | RecoveryAction::Reread(_)
                if self.check_pointer_in_the_way(game, sight, puzzle)? =>
            {
                Ok(Some(WatchOutcome::PointerInTheWay))
            }
            RecoveryAction::Wait => {
                if let Some(reason) = self.focus_pause_reason()? {
                    self.pause(reason)?;
                }
                Ok(None)
            }
            RecoveryAction::Pause(PauseReason::Hidden) if is_black(&shot.frame) => {
                self.pause(PauseReason::DisplayAsleep).map(|()| None)
            }
            RecoveryAction::Pause(PauseReason::Hidden)
                if has_new_writing && self.driver.has_window() =>
            {
                self.ask_for_click(game).map(|()| None)
            }
            RecoveryAction::Pause(reason) => self.pause_checking_focus(reason).map(|()| None),
            RecoveryAction::CatchUp(steps) => {
                log::debug!("caught up through {:?}", steps.likeliest().moves);
                self.advance(
                    game,
                    &steps,
                    views,
                    &game.board().size().map_cells(|_| true),
                );
                game.tracker.resyncs += 1;
                Ok(Some(WatchOutcome::Resynced))
            }
            RecoveryAction::Jump(board) => self.handle_jump(game, board, puzzle).map(Some),
            RecoveryAction::Reread(board) => {
                let last_sure_board = game.last_confirmed_board.or(Some(game.board()));
                let sequel = self.handle_jump(game, board, puzzle)?;
                game.last_confirmed_board = last_sure_board;
                Ok(Some(sequel))
            }
            RecoveryAction::ChangeGame => {
                let Some(tracker) = self.new_tracker(shot, game.tracker.palette()) else {
                    return Ok(None);
                };
                let is_fresh = tracker.board().tiles().count() <= 2;
                let is_learned = is_fresh && self.note_button_effect(ButtonEffect::NewGame);
                self.learner.forget_click();
                if is_learned
                    && let Some((occasion, _)) = game.expected_end_screen(self.spawns.odds())
                {
                    game.end_by_user_restart(occasion, self.spawns.odds(), self.now());
                }
                Ok(Some(WatchOutcome::OtherGame(Box::new(tracker))))
            }
        }
    }

    /// Whether the pointer, or a tooltip that it has raised, may be what hides tiles. A pointer in the user's hand is
    /// left alone, and so is one that may be about to click on an end screen.
    fn check_pointer_in_the_way(
        &mut self,
        game: &GameState,
        sight: BoardVisibility,
        puzzle: Mismatch,
    ) -> Result<bool> {
        let Some(mouse) = self
            .driver
            .mouse()
            .filter(|_| !self.pause_control.is_paused())
        else {
            return Ok(false);
        };
        let Some(pointer) = mouse.pointer() else {
            return Ok(false);
        };
        let board = self.driver.board_bounds()?;
        let hides_tile = matches!(
            sight,
            BoardVisibility::PartlyLegible | BoardVisibility::Legible(_)
        ) && board.inner.contains(pointer);
        let may_have_tooltip = matches!(
            sight,
            BoardVisibility::PartlyLegible | BoardVisibility::Hidden
        ) && board.outer.grown(board.outer.y.len() / 2).contains(pointer)
            && game.expected_end_screen(self.spawns.odds()).is_none();
        let has_stood =
            puzzle.stable_for.min(mouse.still_for(self.now())) >= timing::UNEXPLAINED_DEBOUNCE;
        if !(hides_tile || may_have_tooltip)
            || !has_stood
            || is_pointer_near(pointer, board.parking_point())
        {
            return Ok(false);
        }
        Ok(self.driver.is_in_window(pointer)? && self.focus_pause_reason()?.is_none())
    }

    fn handle_jump(
        &mut self,
        game: &mut GameState,
        board: Board,
        puzzle: Mismatch,
    ) -> Result<WatchOutcome> {
        let before = game.board();
        let jump = game.tracker.classify_jump(board);
        let keys = game.pending_directions().to_vec();
        let was_burst = keys.len() > 1;
        let was_hurried = was_burst || game.early_move.is_some();
        // Only the prompt answer to one key on a still board tells of the game's rules.
        let is_prompt = puzzle.unexplained_for < timing::HANG_TIMEOUT
            && self.reporter.paused_for(self.now()).is_zero();
        self.resync_to(game, board);
        if was_hurried {
            let is_mismatch =
                jump == BoardJump::AgainstTheRules || was_burst && jump == BoardJump::Ahead;
            if is_mismatch && let Some(notice) = self.limiter.note_mismatch(was_burst) {
                self.notify(notice);
            }
        } else if let [key] = keys[..]
            && is_prompt
            && !jump.is_legal()
        {
            game.note_rule_violation(before, key)?;
        }
        Ok(WatchOutcome::Resynced)
    }

    fn resync_to(&mut self, game: &mut GameState, board: Board) {
        self.notify(SessionNotice::Jumped(game.tracker.classify_jump(board)));
        game.tracker.resync_to(board, self.spawns.odds());
        self.note_change(game);
    }

    /// Starts to track the game in the frame, with the palette of the last if that fits.
    fn new_tracker(&mut self, shot: &BoardFrame, palette: &Palette) -> Option<BoardTracker> {
        let fits = palette.is_consistent_with(&self.classifier.read_board(
            &shot.frame,
            &shot.grid,
            palette,
        ));
        let palette = if fits {
            palette.clone()
        } else {
            Palette::default()
        };
        BoardTracker::join(
            &self
                .classifier
                .read_board(&shot.frame, &shot.grid, &palette),
            &palette,
            self.spawns.odds(),
        )
    }
}
