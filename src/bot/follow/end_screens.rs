//! Reads the screen that a game shows at its win or its end, and learns its buttons from the user.

use std::time::Duration;

use anyhow::Result;

use super::{frames::ClassifiedFrame, user::UserChannel, window};
use crate::{
    bot::{
        event::PauseReason,
        observe::{
            end_screen::{BoardOcclusion, ButtonLearner, EndScreen, EndScreenFrames},
            game_state::GameState,
            mouse::MouseTracker,
            page::PageMonitor,
        },
        safety::driver::DesktopDriver,
    },
    config::{ButtonEffect, EndScreenKind, LearnedButton},
    desktop::ReadOnlyDesktop,
    game::SpawnOdds,
    track::shows_other_game,
    vision::{BoardReading, Palette, overlay},
};

/// Reads end screens with the buttons that have been learned so far.
pub struct EndScreenReader {
    learner: ButtonLearner,
    /// The screen that was read last. Reading one is slow, and it mostly stays the same.
    cached: Option<EndScreen>,
}

impl EndScreenReader {
    pub(super) fn new(learned: Vec<LearnedButton>) -> Self {
        Self {
            learner: ButtonLearner::new(learned),
            cached: None,
        }
    }

    /// Reads an end screen that is there as the run starts. `reading` is of the board under it.
    pub fn read_at_startup<D: ReadOnlyDesktop + ?Sized>(
        &self,
        driver: &mut DesktopDriver<D>,
        reading: &BoardReading,
    ) -> Result<Option<EndScreen>> {
        let shot = driver.capture_board()?;
        let Some(window) = window::capture(driver, 0)? else {
            return Ok(None);
        };
        let frames = EndScreenFrames {
            window,
            baseline: None,
            board_frame: &shot.frame,
            grid: &shot.grid,
        };
        Ok(EndScreen::read_at_startup(
            frames,
            reading,
            &self.learner.buttons_for(&Palette::default()),
        ))
    }

    /// Captures the window and reads what it offers. `shows_board` is whether `frame` shows the
    /// tracker's board.
    ///
    /// `None` if `game` has no cause to show an end screen, the window lacks the focus, or it shows
    /// another tab or another game.
    pub(super) fn read<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        page: &mut PageMonitor,
        game: &GameState,
        odds: &SpawnOdds,
        frame: &ClassifiedFrame,
        shows_board: bool,
    ) -> Result<Option<EndScreen>> {
        let Some((kind, board)) = game.expected_end_screen(odds) else {
            return Ok(None);
        };
        let Some(window) = window::capture_if_focused(driver, page, game)? else {
            return Ok(None);
        };
        if !page.check_same_tab(&window) {
            self.forget_click();
            return Ok(None);
        }
        let reading = frame.readings.likeliest();
        if shows_other_game(reading, [game.board(), board]) {
            return Ok(None);
        }
        let palette = game.tracker.palette();
        let cover = if overlay::shows_board_under_overlay(reading, board, palette) {
            if kind != EndScreenKind::Limit && page.has_same_surroundings(&window) {
                BoardOcclusion::Overlay
            } else {
                BoardOcclusion::Dimmed
            }
        } else if shows_board {
            BoardOcclusion::Clear
        } else {
            BoardOcclusion::Hidden
        };
        if self
            .cached
            .as_ref()
            .is_none_or(|cached| !cached.was_read_from(&window, &frame.shot.frame, kind, cover))
        {
            let frames = EndScreenFrames {
                window,
                baseline: page.baseline().filter(|_| !game.was_joined_at_end()),
                board_frame: &frame.shot.frame,
                grid: &frame.shot.grid,
            };
            self.cached = Some(EndScreen::read(
                frames,
                kind,
                cover,
                &self.learner.buttons_for(palette),
            ));
        }
        Ok(self.cached.clone().filter(|screen| game.may_show(screen)))
    }

    /// Remembers `screen`, so that a later click by the user can be matched to one of its buttons.
    pub(super) fn note_screen(
        &mut self,
        screen: &EndScreen,
        mouse: &MouseTracker,
        palette: &Palette,
        now: Duration,
    ) {
        self.learner.note_screen(screen, mouse, palette, now);
    }

    /// Takes the user's latest click, which may have been seen before.
    pub(super) fn note_click(&mut self, mouse: &MouseTracker, palette: &Palette) {
        self.learner.note_click(mouse.last_click(), palette);
    }

    /// Whether the user has lately clicked a button whose effect is not known yet.
    pub fn awaits_click_effect(&self, now: Duration) -> bool {
        self.learner.awaits_effect(now)
    }

    /// The game has continued or restarted. Returns the button that this teaches, if the user has
    /// just clicked one.
    pub(super) fn note_effect(
        &mut self,
        effect: ButtonEffect,
        now: Duration,
    ) -> Option<LearnedButton> {
        self.learner.note_effect(effect, now)
    }

    /// Learns nothing from the user's latest click, since something else may cause what follows.
    pub(super) fn forget_click(&mut self) {
        self.learner.forget_click();
    }
}

/// Reports a pause that says that the game is won or lost, and asks the user to click the button
/// that the bot cannot identify.
pub fn ask_for_click<D: ReadOnlyDesktop + ?Sized>(
    driver: &DesktopDriver<D>,
    user: &mut UserChannel,
    game: &GameState,
    odds: &SpawnOdds,
) -> Result<()> {
    let can_learn = driver.mouse().and_then(MouseTracker::pointer).is_some();
    let reason = match game.expected_end_screen(odds) {
        _ if game.is_finished => PauseReason::UnknownRestartButton { can_learn },
        Some((EndScreenKind::Win, _)) => PauseReason::UnknownContinueButton { can_learn },
        _ => PauseReason::MayBeLost,
    };
    user.pause(reason, driver.now())
}
