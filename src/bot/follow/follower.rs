//! The watch loop: captures frames of the board until they settle into something known.

use std::time::Duration;

use anyhow::Result;

use super::{
    board_search::OtherBoardSearch,
    early_move,
    end_screens::EndScreenReader,
    estimates::RunEstimates,
    frames::{ClassifiedFrame, FrameReader},
    investigation::{Investigation, InvestigationFinding},
    outcome::WatchOutcome,
    updater::GameUpdater,
    user::UserChannel,
    window,
};
use crate::{
    bot::{
        event::PauseReason,
        observe::{
            game_state::GameState,
            page::PageMonitor,
            settle::{MismatchDurations, SettleDetector, SettleOutcome, WatchExpectation},
        },
        options::SessionOptions,
        safety::driver::{BoardFrame, DesktopDriver, Interrupted},
        timing,
    },
    config::PlaySettings,
    desktop::ReadOnlyDesktop,
    game::{Board, SpawnOdds},
    track::RecordedFrame,
    vision::{BoardReading, Palette, Rect},
};

/// Follows games on screen, and keeps what it learns from one game to the next. The session lends
/// it the driver, the user's channel and the game for each call.
pub struct GameFollower {
    estimates: RunEstimates,
    frames: FrameReader,
    page: PageMonitor,
    end_screens: EndScreenReader,
    search: OtherBoardSearch,
}

impl GameFollower {
    pub fn new(options: &SessionOptions) -> Self {
        Self {
            estimates: RunEstimates::new(&options.settings, options.odds.clone()),
            frames: FrameReader::default(),
            page: PageMonitor::default(),
            end_screens: EndScreenReader::new(options.learned_buttons.clone()),
            search: OtherBoardSearch::default(),
        }
    }

    pub fn estimates(&self) -> &RunEstimates {
        &self.estimates
    }

    pub fn frames(&self) -> &FrameReader {
        &self.frames
    }

    pub fn end_screens(&self) -> &EndScreenReader {
        &self.end_screens
    }

    pub fn page(&self) -> &PageMonitor {
        &self.page
    }

    /// The one part that callers update themselves: only they know when a key goes out, and which
    /// captures its response confirms.
    pub fn page_mut(&mut self) -> &mut PageMonitor {
        &mut self.page
    }

    /// Whether any board has made a move in this run, which shows that it is a game.
    pub fn has_seen_move(&self) -> bool {
        self.search.has_seen_move()
    }

    /// A game is about to be followed from `board`, which lies at `rect`.
    pub fn note_joined(&mut self, board: Board, rect: Option<Rect>) {
        self.search.note_joined(board, rect);
    }

    /// The bot has acted on an end screen, so what follows says nothing of the user's last click.
    pub fn forget_user_click(&mut self) {
        self.end_screens.forget_click();
    }

    /// Keeps what was learned of the game, except where the user has changed its setting.
    pub fn reconfigure(&mut self, old: &PlaySettings, new: &PlaySettings, odds: SpawnOdds) {
        self.estimates.reconfigure(old, new, odds);
    }

    /// Reads a still frame of a board that is not tracked yet.
    pub fn read_board(&mut self, shot: &BoardFrame, palette: &Palette) -> BoardReading {
        self.frames.read_board(shot, palette)
    }

    /// Removes and returns the latest frames, oldest first.
    pub fn take_frames(&mut self) -> Vec<RecordedFrame> {
        self.frames.take_history()
    }

    /// Tries to read the result of the pending keys in mid-animation, and applies it. `false` means
    /// that [`Self::watch`] must wait for the still frame.
    pub fn detect_early_move<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        game: &mut GameState,
    ) -> Result<bool> {
        let Some(transition) =
            early_move::detect(driver, &mut self.frames, &mut self.estimates, game)?
        else {
            return Ok(false);
        };
        self.updater(driver, user, game)
            .apply_early_move(&transition);
        Ok(true)
    }

    /// Watches the board until it settles into something known, however long that takes, and
    /// updates `game`. Fails with [`Interrupted`] if the user asks to stop, after a grace period
    /// for any pending keys.
    pub fn watch<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        game: &mut GameState,
        expectation: WatchExpectation,
    ) -> Result<WatchOutcome> {
        let began = driver.now();
        let is_human_move = expectation.is_human_move();
        let mut settle = SettleDetector::new(expectation, game.board().size(), began);
        let mut cancel_deadline = None;
        loop {
            if driver.poll_cancelled()? {
                let deadline =
                    *cancel_deadline.get_or_insert(driver.now() + timing::CANCEL_GRACE_PERIOD);
                if game.pending.is_none() || driver.now() >= deadline {
                    return Err(Interrupted.into());
                }
            }
            self.search.poll(driver, user, game)?;
            if let Some(mouse) = driver.mouse()
                && !user.wants_pause()
            {
                self.end_screens.note_click(mouse, game.tracker.palette());
            }

            let frame = self.frames.capture(driver, &game.tracker)?;
            let capture = frame.shot.capture;
            game.note_winning_frame(&frame.readings, self.estimates.odds());
            log::trace!(
                "{:4} ms: {}",
                (capture.ended - began).as_millis(),
                frame.readings.likeliest().partial_board()
            );
            let outcome = if is_human_move
                && let Some(outcome) = self.track_human_moves(driver, user, game, &frame)
            {
                Some(outcome)
            } else {
                self.handle_frame(
                    driver,
                    user,
                    game,
                    &frame,
                    &mut settle,
                    cancel_deadline.is_some(),
                )?
            };
            self.frames.record(frame.shot);
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }

            let awaits_response =
                game.pending.is_some() && capture.ended < began + timing::HANG_TIMEOUT;
            let is_user_active =
                is_human_move && game.human_moves.is_recently_active(capture.ended);
            let interval = if awaits_response || is_user_active {
                timing::FRAME_INTERVAL
            } else {
                timing::IDLE_FRAME_INTERVAL
            };
            driver.sleep_until_next_frame(capture, interval);
        }
    }

    /// Captures one more frame after a watch that found the board unchanged. The board counts as
    /// just seen if that frame shows it, and has a button on it only if the watch's last frame had.
    pub fn confirm_unchanged<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        game: &mut GameState,
    ) -> Result<()> {
        let was_clear = self.frames.is_board_clear();
        let ClassifiedFrame { shot, readings } = self.frames.capture(driver, &game.tracker)?;
        let seen_at = shot.capture.ended;
        self.frames.record(shot);
        let is_newly_covered = was_clear && !self.frames.is_board_clear();
        if game.tracker.is_consistent_with(&readings, game.board()) && !is_newly_covered {
            game.note_unchanged(seen_at);
        }
        Ok(())
    }

    /// Hands `frame` to `settle`, and acts on the result. `None` if the watch must go on. A
    /// mismatch is not investigated once the user has asked to stop.
    fn handle_frame<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        game: &mut GameState,
        frame: &ClassifiedFrame,
        settle: &mut SettleDetector,
        is_cancelled: bool,
    ) -> Result<Option<WatchOutcome>> {
        match settle.handle_frame(
            &frame.readings,
            frame.shot.capture,
            &game.tracker,
            self.estimates.odds(),
            self.estimates.latency(),
        ) {
            SettleOutcome::Moved(settled) => Ok(Some(
                self.updater(driver, user, game)
                    .apply_settled_move(&settled),
            )),
            SettleOutcome::Unchanged => self.investigate(driver, user, game, frame, None),
            SettleOutcome::Mismatch(mismatch) if !is_cancelled => {
                // Recorded first, so that the failure snapshot has it if the run fails here.
                self.frames.record(frame.shot.clone());
                let outcome = self.investigate(driver, user, game, frame, Some(mismatch))?;
                settle.note_investigated(driver.now());
                Ok(outcome)
            }
            SettleOutcome::Unstable => {
                window::pause_checking_focus(driver, user, PauseReason::Unstable)?;
                Ok(None)
            }
            SettleOutcome::Pending | SettleOutcome::Mismatch(_) => Ok(None),
        }
    }

    /// Follows the user's moves in mid-animation. `None` if `frame` establishes nothing new.
    fn track_human_moves<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        game: &mut GameState,
        frame: &ClassifiedFrame,
    ) -> Option<WatchOutcome> {
        game.tracker.certain_board()?;
        let observations = self.frames.observe_human_move(
            frame,
            game.tracker.palette(),
            &self.estimates.spawn_tiles(),
        );
        log::trace!("{observations:?}");
        let change = game.human_moves.handle_frame(
            observations,
            frame.shot.capture,
            &game.tracker,
            self.estimates.odds(),
        )?;
        let outcome = self.updater(driver, user, game).apply_human_move(change);
        // The screen may be a move ahead, so this frame is no evidence for a key.
        game.seen_at = Duration::ZERO;
        Some(outcome)
    }

    /// Looks into a still frame that is a `mismatch`, or else shows the board unchanged, and
    /// applies what is found. `None` if the watch must go on.
    fn investigate<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        game: &mut GameState,
        frame: &ClassifiedFrame,
        mismatch: Option<MismatchDurations>,
    ) -> Result<Option<WatchOutcome>> {
        let mut investigation = Investigation::new(
            driver,
            user,
            game,
            &mut self.page,
            &mut self.end_screens,
            self.estimates.odds(),
            frame,
        );
        let finding = match mismatch {
            Some(mismatch) => investigation.explain_mismatch(mismatch)?,
            None => investigation.explain_unchanged()?,
        };
        Ok(match finding {
            InvestigationFinding::Inconclusive => None,
            InvestigationFinding::Final(outcome) => Some(outcome),
            InvestigationFinding::HiddenMove => {
                self.search.note_move(driver);
                Some(WatchOutcome::Moved)
            }
            InvestigationFinding::UnseenMoves(transitions) => Some(
                self.updater(driver, user, game)
                    .catch_up(&transitions, &frame.readings),
            ),
            InvestigationFinding::UnconfirmedUnseenMoves(transitions) => Some(
                self.updater(driver, user, game)
                    .catch_up_unconfirmed(&transitions, &frame.readings),
            ),
            InvestigationFinding::Jump(board, mismatch) => {
                Some(self.updater(driver, user, game).jump_to(board, mismatch)?)
            }
            InvestigationFinding::UnconfirmedJump(board, mismatch) => Some(
                self.updater(driver, user, game)
                    .jump_to_unconfirmed(board, mismatch)?,
            ),
            InvestigationFinding::OtherGame => self
                .frames
                .new_tracker(&frame.shot, game.tracker.palette(), self.estimates.odds())
                .map(|tracker| self.updater(driver, user, game).change_game(tracker)),
        })
    }

    fn updater<'a, 'd, 'u, D: ReadOnlyDesktop + ?Sized>(
        &'a mut self,
        driver: &'a mut DesktopDriver<'d, D>,
        user: &'a mut UserChannel<'u>,
        game: &'a mut GameState,
    ) -> GameUpdater<'a, 'd, 'u, D> {
        GameUpdater::new(
            driver,
            user,
            game,
            &mut self.estimates,
            &mut self.end_screens,
            &mut self.search,
        )
    }
}
