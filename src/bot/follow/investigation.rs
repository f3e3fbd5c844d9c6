//! Finds out why a still frame does not show the expected move: an end screen, the pointer, a
//! scrolled page, or a change that was missed.

use anyhow::Result;

use super::{
    end_screens::{EndScreenReader, ask_for_click},
    frames::ClassifiedFrame,
    outcome::WatchOutcome,
    user::UserChannel,
    window,
};
use crate::{
    bot::{
        event::PauseReason,
        observe::{
            end_screen::EndScreen,
            game_state::GameState,
            overlay::OverlaySigns,
            page::PageMonitor,
            recovery::{BoardVisibility, MismatchContext, MismatchRecovery, RecoveryAction},
            settle::MismatchDurations,
        },
        safety::driver::DesktopDriver,
        timing,
    },
    config::EndScreenKind,
    desktop::{ReadOnlyDesktop, is_pointer_near},
    game::{Board, SpawnOdds},
    track::BeliefTransitions,
    vision::{BoardDetection, is_black},
};

/// What an investigation has found. The last five are changes that have yet to be applied.
pub enum InvestigationFinding {
    /// The watch must go on. Any reason to pause has been reported.
    Inconclusive,
    /// The watch ends with this outcome, and the tracker keeps its board.
    Final(WatchOutcome),
    /// An end screen hides the move that ended the game. The tracker has taken that move.
    HiddenMove,
    /// These moves were made unseen.
    UnseenMoves(BeliefTransitions),
    /// The same, unless the frame is half a move.
    UnconfirmedUnseenMoves(BeliefTransitions),
    /// The frame shows this game, further on or undone.
    Jump(Board, MismatchDurations),
    /// The board may be half a move, but has been stable for so long that it must be accepted.
    UnconfirmedJump(Board, MismatchDurations),
    /// The frame shows another game.
    OtherGame,
}

/// Borrows what it takes to look into one frame.
pub struct Investigation<'a, 'd, 'u, D: ?Sized> {
    driver: &'a mut DesktopDriver<'d, D>,
    user: &'a mut UserChannel<'u>,
    game: &'a mut GameState,
    page: &'a mut PageMonitor,
    end_screens: &'a mut EndScreenReader,
    odds: &'a SpawnOdds,
    frame: &'a ClassifiedFrame,
}

impl<'a, 'd, 'u, D: ReadOnlyDesktop + ?Sized> Investigation<'a, 'd, 'u, D> {
    pub fn new(
        driver: &'a mut DesktopDriver<'d, D>,
        user: &'a mut UserChannel<'u>,
        game: &'a mut GameState,
        page: &'a mut PageMonitor,
        end_screens: &'a mut EndScreenReader,
        odds: &'a SpawnOdds,
        frame: &'a ClassifiedFrame,
    ) -> Self {
        Self {
            driver,
            user,
            game,
            page,
            end_screens,
            odds,
            frame,
        }
    }

    /// For a frame that shows the board as it was. An end screen may leave the board legible:
    /// beside its buttons, or sparse under an overlay.
    pub fn explain_unchanged(&mut self) -> Result<InvestigationFinding> {
        // A board that made way for a win screen may come back a few pixels from where it was.
        if self.game.is_at_win()
            && self.game.end_screen.latest().is_some_and(Option::is_some)
            && self.relocate()?.is_none()
        {
            return Ok(InvestigationFinding::Inconclusive);
        }
        let screen = self.read_end_screen(true)?;
        let is_board_clear = screen.as_ref().is_some_and(EndScreen::is_board_clear);
        let screen = screen.filter(|screen| self.game.is_finished || self.awaits_click(screen));
        if let Some(finding) = self.note_end_screen(screen) {
            return Ok(finding);
        }
        let shot = &self.frame.shot;
        if self.game.is_at_win()
            && !is_board_clear
            && OverlaySigns::detect(&shot.frame, &shot.grid).has_buttons
        {
            window::pause_checking_focus(self.driver, self.user, PauseReason::Hidden)?;
            self.driver.wait(timing::MISMATCH_DEBOUNCE)?;
            return Ok(InvestigationFinding::Inconclusive);
        }
        self.game.note_unchanged(shot.capture.ended);
        Ok(InvestigationFinding::Final(WatchOutcome::Unchanged))
    }

    /// For a frame that fits no expectation.
    pub fn explain_mismatch(
        &mut self,
        mismatch: MismatchDurations,
    ) -> Result<InvestigationFinding> {
        // A finished game's page is being watched for the restart key.
        if !self.game.is_finished {
            self.page.discard_unconfirmed();
        }
        // Always find the grid first: a page scrolled by one row still reads as some board.
        let Some(detection) = self.relocate()? else {
            if mismatch.unexplained_for >= timing::LONG_HANG_TIMEOUT {
                window::pause_checking_focus(self.driver, self.user, PauseReason::Unstable)?;
            }
            return Ok(InvestigationFinding::Inconclusive);
        };
        let visibility = BoardVisibility::of(&detection, self.frame.readings.likeliest());
        if let BoardVisibility::Legible(board) = visibility
            && self.game.reveal_hidden_move(board)
        {
            return Ok(InvestigationFinding::Inconclusive);
        }
        let screen = self.read_end_screen(false)?;
        let has_new_text = screen.as_ref().is_some_and(EndScreen::has_new_text);
        // A legible board, though not the expected one, takes priority over an unrecognised screen.
        let is_legible = matches!(visibility, BoardVisibility::Legible(_));
        let screen = screen
            .filter(|screen| screen.is_recognised() || !is_legible && self.awaits_click(screen));
        if let Some(finding) = self.note_end_screen(screen) {
            return Ok(finding);
        }
        Ok(match self.choose_recovery(mismatch, visibility)? {
            RecoveryAction::Wait | RecoveryAction::Pause(_)
                if !is_legible && self.check_pointer_in_the_way(mismatch, visibility)? =>
            {
                InvestigationFinding::Final(WatchOutcome::PointerInTheWay)
            }
            // A numeral with the pointer on it can read as another.
            RecoveryAction::Jump(_) | RecoveryAction::Reread(_)
                if self.check_pointer_in_the_way(mismatch, visibility)? =>
            {
                InvestigationFinding::Final(WatchOutcome::PointerInTheWay)
            }
            RecoveryAction::Wait => {
                if let Some(reason) = window::focus_pause_reason(self.driver)? {
                    self.user.pause(reason, self.driver.now())?;
                }
                InvestigationFinding::Inconclusive
            }
            RecoveryAction::Pause(reason) => {
                self.pause(reason, has_new_text)?;
                InvestigationFinding::Inconclusive
            }
            RecoveryAction::CatchUp(transitions) => InvestigationFinding::UnseenMoves(transitions),
            RecoveryAction::CatchUpUnconfirmed(transitions) => {
                InvestigationFinding::UnconfirmedUnseenMoves(transitions)
            }
            RecoveryAction::Jump(board) => InvestigationFinding::Jump(board, mismatch),
            RecoveryAction::Reread(board) => InvestigationFinding::UnconfirmedJump(board, mismatch),
            RecoveryAction::ChangeGame => InvestigationFinding::OtherGame,
        })
    }

    /// Searches for the board again, and returns what was found. `None` if it has changed place.
    fn relocate(&mut self) -> Result<Option<BoardDetection>> {
        let old_rect = self.driver.board_bounds()?.outer;
        let detection = self
            .driver
            .locate(Some(old_rect), self.game.tracker.palette())?;
        let new_rect = self.driver.board_bounds()?.outer;
        log::debug!(
            "expected {:?} from {}; at {new_rect} the screen shows: {}",
            self.game.pending_directions(),
            self.game.board(),
            detection.state_name()
        );
        Ok(new_rect.approx_eq(old_rect).then_some(detection))
    }

    /// Reads any end screen, and remembers it for learning a button. `shows_board` is whether the
    /// frame shows the tracker's board.
    fn read_end_screen(&mut self, shows_board: bool) -> Result<Option<EndScreen>> {
        let screen = self.end_screens.read(
            self.driver,
            self.page,
            self.game,
            self.odds,
            self.frame,
            shows_board,
        )?;
        if let Some(screen) = &screen
            && let Some(mouse) = self.driver.mouse()
            && !self.user.wants_pause()
        {
            self.end_screens.note_screen(
                screen,
                mouse,
                self.game.tracker.palette(),
                self.driver.now(),
            );
        }
        Ok(screen)
    }

    /// Whether the game seems to wait for a click on `screen`, and not for a key.
    fn awaits_click(&self, screen: &EndScreen) -> bool {
        if screen.kind() == EndScreenKind::Win
            && let Some(shares) = self.user.settings().continue_at
            && let Some(board) = self.driver.board_rect()
            && screen.has_new_button_at(board.at(shares))
        {
            return true;
        }
        screen.awaits_click(self.game.pending.is_some(), self.game.continue_clicks > 0)
    }

    /// Notes the end screen that the game waits on, or that there is none. Returns a finding if
    /// there is one.
    fn note_end_screen(&mut self, screen: Option<EndScreen>) -> Option<InvestigationFinding> {
        let stable_for = self
            .game
            .end_screen
            .update(screen.clone(), self.frame.shot.capture);
        let screen = screen?;
        // No click will uncover the move that has ended the game.
        let has_ended = screen.shows_loss() || self.game.ends_at_win(&screen, stable_for);
        if has_ended
            && self.game.apply_hidden_move(
                Some(&self.frame.readings),
                screen.kind(),
                self.odds,
                self.driver.now(),
            )
        {
            return Some(InvestigationFinding::HiddenMove);
        }
        self.game.recovery = MismatchRecovery::default();
        Some(InvestigationFinding::Final(WatchOutcome::EndScreen(
            Box::new(screen),
            stable_for,
        )))
    }

    /// Checks the page, and asks the game's [`MismatchRecovery`] what to do.
    fn choose_recovery(
        &mut self,
        mismatch: MismatchDurations,
        visibility: BoardVisibility,
    ) -> Result<RecoveryAction> {
        let keys = self.game.pending_directions().to_vec();
        let is_same_page = window::capture_if_focused(self.driver, self.page, self.game)?
            .is_some_and(|window| self.page.check_same_page(&window));
        let context = MismatchContext {
            mismatch,
            readings: &self.frame.readings,
            visibility,
            is_same_page,
            keys: &keys,
            early_move: self.game.early_move.as_ref(),
            last_confirmed_board: self.game.last_confirmed_board,
            is_restart_due: self.game.is_finished
                || self.end_screens.awaits_click_effect(self.driver.now()),
        };
        Ok(self
            .game
            .recovery
            .choose_action(&context, &self.game.tracker, self.odds))
    }

    /// Reports a pause for `reason`, or for a more exact one. `has_new_text` is whether the window
    /// shows new text where an end screen is expected.
    fn pause(&mut self, reason: PauseReason, has_new_text: bool) -> Result<()> {
        match reason {
            PauseReason::Hidden if is_black(&self.frame.shot.frame) => self
                .user
                .pause(PauseReason::DisplayAsleep, self.driver.now()),
            PauseReason::Hidden if has_new_text && self.driver.has_window() => {
                ask_for_click(self.driver, self.user, self.game, self.odds)
            }
            _ => window::pause_checking_focus(self.driver, self.user, reason),
        }
    }

    /// Whether the pointer, or a tooltip that it has raised, may be what hides tiles. A pointer
    /// that the user is moving is left alone, and so is one that may be about to click on an end
    /// screen.
    fn check_pointer_in_the_way(
        &mut self,
        mismatch: MismatchDurations,
        visibility: BoardVisibility,
    ) -> Result<bool> {
        let Some(mouse) = self.driver.mouse().filter(|_| !self.user.wants_pause()) else {
            return Ok(false);
        };
        let Some(pointer) = mouse.pointer() else {
            return Ok(false);
        };
        let board = self.driver.board_bounds()?;
        let may_hide_tile = matches!(
            visibility,
            BoardVisibility::PartlyLegible | BoardVisibility::Legible(_)
        ) && board.inner.contains(pointer);
        let may_have_tooltip = matches!(
            visibility,
            BoardVisibility::PartlyLegible | BoardVisibility::Hidden
        ) && board.outer.grown(board.outer.y.len() / 2).contains(pointer)
            && self.game.expected_end_screen(self.odds).is_none();
        let stable_for = mismatch.stable_for.min(mouse.still_for(self.driver.now()));
        if !(may_hide_tile || may_have_tooltip)
            || stable_for < timing::UNEXPLAINED_DEBOUNCE
            || is_pointer_near(pointer, board.parking_point())
        {
            return Ok(false);
        }
        Ok(
            self.driver.is_in_window(pointer)?
                && window::focus_pause_reason(self.driver)?.is_none(),
        )
    }
}
