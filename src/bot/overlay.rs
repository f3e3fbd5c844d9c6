//! Getting into a game: joining it, going on after a win, and starting anew.

use std::time::Duration;

use anyhow::{Result, bail};

use super::{
    Bot, Role,
    watch::{Outcome, RESTLESS_BOARD},
};
use crate::{
    game::{Board, Direction, Tile},
    track::Tracker,
    vision::{Palette, Reading, Rect, Refusal},
};

/// A board is joined only if it reads the same twice, this far apart.
const SECOND_LOOK: Duration = Duration::from_millis(150);
/// Some games take a few more keys before their overlay comes.
const MOVES_AFTER_WIN: u64 = 5;
const FADE: Duration = Duration::from_millis(800);
/// Longer than the classic overlay takes to appear.
const OVERLAY_TIMEOUT: Duration = Duration::from_secs(3);

/// The moment of the first 2048 in a game.
#[derive(Default)]
pub struct Win {
    at_move: Option<u64>,
    clicks: u8,
}

impl Win {
    pub fn note(&mut self, tracker: &Tracker) {
        if tracker.board().max_tile() < Tile::WINNING {
            *self = Self::default();
        } else if tracker.board().max_tile() == Tile::WINNING {
            self.at_move.get_or_insert(tracker.moves);
        }
    }
}

impl Bot<'_> {
    /// Finds the board, gives it the focus, and starts to track it.
    pub(super) fn join(&mut self) -> Result<Tracker> {
        let deadline = self.seat.now() + self.start_patience;
        let (mut has_focus, mut has_spoken) = (self.role != Role::Player, false);
        loop {
            let reading = self.locate()?;
            let is_won = self.shows_win_overlay(&reading)?;
            if !has_focus && (reading.is_playable() || is_won) {
                self.seat.take_focus()?;
                has_focus = true;
            }
            if let Some(tracker) = self.confirm(&reading)? {
                return Ok(tracker);
            }
            if is_won && self.role == Role::Player {
                self.click_to_continue()?;
            }
            match reading {
                Reading::Refused(refusal @ Refusal::TwoBoards(_)) => bail!("{refusal}"),
                Reading::Refused(refusal) if self.seat.now() >= deadline => bail!("{refusal}"),
                Reading::Board(..) if self.seat.now() >= deadline => {
                    bail!(RESTLESS_BOARD)
                }
                Reading::Refused(refusal) if !std::mem::replace(&mut has_spoken, true) => {
                    self.observer
                        .notice(&format!("Waiting up to {:.0} s: {refusal}.", self.start_patience.as_secs_f64()));
                }
                _ => {}
            }
            self.seat.wait(SECOND_LOOK)?;
        }
    }

    fn locate(&mut self) -> Result<Reading> {
        self.seat.locate(self.seat.board_rect().or(self.calibrated_region), &self.palette)
    }

    /// Starts to track the board of `reading` if it is playable and at rest.
    fn confirm(&mut self, reading: &Reading) -> Result<Option<Tracker>> {
        let Some(first) = reading.finding().filter(|_| reading.is_playable()) else { return Ok(None) };
        // Pictures have no numerals to vouch for them, so they must be still to the pixel.
        let is_legible = first.view.board().is_some();
        self.seat.wait(if is_legible { SECOND_LOOK } else { SECOND_LOOK * 2 })?;
        let (frame, grid) = self.seat.look()?;
        self.looked_at = self.seat.now();
        let mut view = self.eyes.view(&frame, &grid, &self.palette);
        if if is_legible {
            view.board() != first.view.board()
        } else {
            view.fingerprints() != first.view.fingerprints()
        } {
            return Ok(None);
        }
        if self.calibrated_region.is_some() && !self.palette.suits(&view) {
            self.observer.notice("The calibration is of another game or theme; reading this one afresh.");
            (self.calibrated_region, self.palette) = (None, Palette::default());
            view = self.eyes.view(&frame, &grid, &self.palette);
        }
        Ok(Tracker::join(&view, &self.palette, self.habits.odds()))
    }

    /// Whether the game has just been won, by the board or by a move under way in `directions`.
    pub(super) fn is_at_win(&self, tracker: &Tracker, directions: &[Direction]) -> bool {
        let wins = |&direction: &Direction| {
            tracker.board().slide(direction).is_some_and(|slide| slide.after.max_tile() == Tile::WINNING)
        };
        match self.win.at_move {
            Some(at_move) => tracker.moves <= at_move + MOVES_AFTER_WIN,
            None => directions.iter().any(wins),
        }
    }

    /// For a win that the bot did not see made. It takes two buttons, so that the first is not
    /// the one that starts anew.
    pub(super) fn shows_win_overlay(&mut self, reading: &Reading) -> Result<bool> {
        let Reading::Refused(Refusal::Covered(finding)) = reading else { return Ok(false) };
        Ok(finding.view.partial_board().max_tile() == Tile::WINNING && self.seat.buttons()?.len() == 2)
    }

    /// Clicks where the config says, or else the first button on the board. Says whether it did.
    pub(super) fn click_to_continue(&mut self) -> Result<bool> {
        self.seat.await_focus(self.observer)?;
        let stated = self.settings.continue_at.zip(self.seat.board_rect()).map(|(shares, board)| board.at(shares));
        let target = match stated {
            Some(point) => Some(point),
            None => self.settled_buttons()?.first().map(|button| button.centre()),
        };
        let Some(target) = target.filter(|_| self.win.clicks < 3) else { return Ok(false) };
        self.observer.notice("2048! Clicking to keep going.");
        self.win.clicks += 1;
        self.seat.click(target)?;
        self.habits.unanswered = 0;
        self.seat.wait(SECOND_LOOK * 2)?;
        Ok(true)
    }

    /// While an overlay fades in, the button that starts anew may show before its neighbour.
    fn settled_buttons(&mut self) -> Result<Vec<Rect>> {
        if self.seat.buttons()?.is_empty() {
            return Ok(Vec::new());
        }
        self.seat.wait(FADE)?;
        self.seat.buttons()
    }

    /// Gives a win overlay the time to fade in, and clicks through it. Says whether it did.
    pub(super) fn await_way_on(&mut self) -> Result<bool> {
        let deadline = self.seat.now() + OVERLAY_TIMEOUT;
        while self.seat.now() < deadline && self.seat.buttons()?.is_empty() {
            self.seat.wait(SECOND_LOOK)?;
        }
        self.click_to_continue()
    }

    pub(super) fn finished_at_win(&mut self) -> Outcome {
        self.observer.notice("This game seems to end at 2048. If it can go on, set `continue_at` under [game].");
        Outcome::Finished
    }

    /// Starts a new game after one that ended on `last`.
    pub(super) fn restart(&mut self, last: Board) -> Result<Tracker> {
        if self.role != Role::Player {
            self.observer.notice("Start a new game when you are ready.");
            loop {
                if let Some(tracker) = self.await_new_game(last)? {
                    return Ok(tracker);
                }
            }
        }
        self.seat.await_focus(self.observer)?;
        if let Some((shares, board)) = self.settings.restart_at.zip(self.seat.board_rect()) {
            self.seat.click(board.at(shares))?;
        } else if let Some(key) = self.settings.restart_key {
            while !self.seat.press(key)? {
                self.seat.await_focus(self.observer)?;
            }
        }
        let mut tracker = self.await_new_game(last)?;
        if tracker.is_none() && last.is_over() {
            self.seat.await_focus(self.observer)?;
            if let Some(button) = self.seat.buttons()?.first() {
                self.seat.click(button.centre())?;
                tracker = self.await_new_game(last)?;
            }
        }
        tracker.ok_or_else(|| {
            anyhow::anyhow!("the game did not restart; set `restart_key` or `restart_at` under [game] in config.toml")
        })
    }

    fn await_new_game(&mut self, last: Board) -> Result<Option<Tracker>> {
        let deadline = self.seat.now() + OVERLAY_TIMEOUT;
        while self.seat.now() < deadline {
            self.seat.wait(SECOND_LOOK)?;
            let reading = self.locate()?;
            let is_new = |tracker: &Tracker| tracker.board().tiles().count() <= 2 && tracker.board() != last;
            if let Some(tracker) = self.confirm(&reading)?.filter(is_new) {
                return Ok(Some(tracker));
            }
        }
        Ok(None)
    }
}
