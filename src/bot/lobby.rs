//! The clicks round a game: getting in, going on after a win, and starting anew. Straight, blocking code.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{
    Notice, Pause,
    click::{Attempt, click, has_changed},
    consent::{self, BoardKnowledge, Denial, MOST_CLICKS, Target},
    follower::{Follower, Sequel},
    game::GameState,
    overlay::{Layer, Occasion, Overlay},
    page::PageState,
    timing,
};
use crate::{
    desktop::{Desktop, Focus, Key},
    track::Tracker,
    vision::{Frame, Reading},
};

/// The way into the first game.
pub struct Entrance {
    /// Whether a game that is over may be restarted.
    may_restart: bool,
    clicks: u32,
}

impl Entrance {
    pub fn new(may_restart: bool) -> Self {
        Self { may_restart, clicks: 0 }
    }

    /// Gives the game of `reading` the focus, and clears its own overlay away. Says whether its board is bare.
    pub fn enter<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>, reading: &Reading) -> Result<bool> {
        let Some(finding) = reading.finding() else { return Ok(false) };
        let shot = follower.driver.capture_board()?;
        let layer = Layer::on(&shot.frame, &shot.grid);
        if layer.buttons.is_empty() {
            if reading.is_playable() {
                take_focus(follower)?;
            }
            return Ok(reading.is_playable());
        }
        let Some(overlay) = Overlay::at_first_sight(&finding.view, layer) else { return Ok(false) };
        let is_wanted = overlay.occasion() == Occasion::Win || self.may_restart && self.clicks == 0;
        if !is_wanted {
            return Ok(false);
        }
        take_focus(follower)?;
        follower.driver.wait(timing::OVERLAY_FADE)?;
        let board = follower.driver.board_place()?;
        let target = match overlay.occasion() {
            Occasion::Win => {
                consent::way_on(&overlay, timing::OVERLAY_FADE, self.clicks, &follower.settings, board).ok()
            }
            Occasion::Loss => consent::restart_button(&overlay, board),
        };
        let target =
            target.context("the win screen stays, though its button was clicked; click it yourself and start again")?;
        if click(follower, target, &shot.frame)? == Attempt::Made {
            self.clicks += 1;
            if overlay.occasion() == Occasion::Win {
                follower.notice(Notice::GoingOn);
            }
            follower.driver.wait(timing::OVERLAY_FADE)?;
        }
        Ok(false)
    }
}

/// Asks once for the focus for the board's window. It makes no click, since the board may be only a picture.
fn take_focus<D: Desktop + ?Sized>(follower: &mut Follower<D>) -> Result<()> {
    if follower.driver.has_window() {
        return Ok(());
    }
    follower.driver.choose_window()?;
    follower.driver.request_focus()
}

/// Hands the focus from the user's terminal back to a game that has just been seen. Where the desktop cannot do that,
/// it clicks the board, if that has answered keys and consent allows. Says whether the game has the focus anew.
pub fn return_to_game<D: Desktop + ?Sized>(follower: &mut Follower<D>) -> Result<bool> {
    if follower.driver.focus()? == Some(Focus::Held) || !follower.is_board_bare() {
        return Ok(false);
    }
    follower.driver.request_focus()?;
    let mut has_focus = follower.driver.focus()? == Some(Focus::Held);
    if !has_focus && follower.has_seen_move() {
        let target = consent::focus_target(follower.driver.board_place()?);
        has_focus = click_on_latest_frame(follower, target)? == Attempt::Made;
    }
    follower.driver.wait(timing::CONSENT_INTERVAL)?;
    Ok(has_focus)
}

/// Clicks through the game's own win overlay if consent allows, and says whether it did.
pub fn go_on<D: Desktop + ?Sized>(
    follower: &mut Follower<D>,
    game: &mut GameState,
    overlay: &Overlay,
    standing: Duration,
) -> Result<bool> {
    let board = follower.driver.board_place()?;
    let attempt = match consent::way_on(overlay, standing, game.clicks, &follower.settings, board) {
        Ok(target) => click_on_latest_frame(follower, target)?,
        Err(denial) => follower.report(denial).map(|()| Attempt::Blocked)?,
    };
    if attempt == Attempt::Blocked {
        return follower.driver.wait(timing::CONSENT_INTERVAL).map(|()| false);
    }
    game.clicks += 1;
    game.overlay = Default::default();
    if attempt == Attempt::Made {
        follower.notice(Notice::GoingOn);
    }
    follower.driver.wait(timing::OVERLAY_FADE + follower.timing.lateness())?;
    Ok(attempt == Attempt::Made)
}

/// Starts a new game in place of the one that this run has just finished, or waits until the user does.
pub fn restart<D: Desktop + ?Sized>(follower: &mut Follower<D>, finished: &mut GameState) -> Result<Tracker> {
    let has_overlay_coming = finished.board().is_over() || finished.is_at_win();
    let bare_until = follower.now() + if has_overlay_coming { timing::OVERLAY_DELAY } else { Duration::ZERO };
    // The last move's points may still float up from the score.
    let page_at_rest_from = follower.now() + timing::OVERLAY_FADE;
    let mut restarter = Restarter::new(follower.settings.restart_at.is_some());
    loop {
        if follower.now() >= page_at_rest_from
            && let Some(picture) = follower.focused_page(finished)?
        {
            follower.page.watch(&picture);
        }
        match follower.watch(finished, finished.expect_board_from(Duration::ZERO))? {
            Sequel::OtherGame(tracker) => return Ok(*tracker),
            Sequel::Moved | Sequel::Resynced => restarter.leave_to_user(),
            Sequel::PointerInTheWay => follower.driver.rest_pointer()?,
            Sequel::Overlay(overlay, standing) if standing >= timing::OVERLAY_FADE => {
                restarter.step(follower, Some(&overlay))?
            }
            Sequel::Unchanged if follower.now() >= bare_until => restarter.step(follower, None)?,
            Sequel::Overlay(..) | Sequel::Unchanged => {}
        }
        follower.driver.wait(timing::CONSENT_INTERVAL)?;
    }
}

/// A way to start a new game.
#[derive(Clone, Copy, PartialEq)]
enum Means {
    /// `restart_at`.
    StatedPlace,
    Button,
    /// `restart_key`.
    Key,
}

/// Tries each means once.
struct Restarter {
    untried: Vec<Means>,
    /// The last that was used, and when.
    used: Option<(Means, Duration)>,
    abandoned: u32,
}

impl Restarter {
    fn new(has_stated_place: bool) -> Self {
        let untried = if has_stated_place { [Means::StatedPlace, Means::Button] } else { [Means::Button, Means::Key] };
        Self { untried: untried.into(), used: None, abandoned: 0 }
    }

    /// For a game that the user has played on, and that is no longer the one that was finished.
    fn leave_to_user(&mut self) {
        self.untried.clear();
        self.used = None;
    }

    /// Whether something has come between since the last means was used, and may have taken what was sent.
    fn was_thwarted<D: Desktop + ?Sized>(&self, follower: &Follower<D>) -> bool {
        let Some((means, _)) = self.used else { return false };
        let has_paused = follower.status.reason().is_some_and(|reason| reason != Pause::NewGameWanted);
        let has_page_changed =
            matches!(follower.page.state(follower.now()), PageState::Changed | PageState::ToolbarChanged);
        has_paused || means == Means::Key && has_page_changed
    }

    /// Uses the first untried means that suits the finished board, which is in sight: bare, or under `overlay`.
    fn step<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>, overlay: Option<&Overlay>) -> Result<()> {
        if self.was_thwarted(follower) {
            *self = Self::new(follower.settings.restart_at.is_some());
        }
        let waited = self.used.map(|(_, used_at)| follower.now() - used_at);
        if waited.is_some_and(|waited| waited < timing::REACTION) {
            return Ok(());
        }
        let is_bare = follower.is_board_bare();
        for (index, &means) in self.untried.iter().enumerate() {
            let Some(attempt) = attempt_restart(follower, means, overlay, is_bare)? else { continue };
            self.abandoned += u32::from(attempt == Attempt::Abandoned);
            if attempt == Attempt::Made {
                self.untried.remove(index);
                self.used = Some((means, follower.now()));
                follower.status.resume();
            } else if self.abandoned >= MOST_CLICKS {
                self.leave_to_user();
            }
            return Ok(());
        }
        // With a button on the board, the user can still do it.
        ensure!(
            !is_bare || waited.is_none_or(|waited| waited < follower.settings.patience * timing::DEAF_PATIENCE),
            "the game did not restart; set `restart_key` or `restart_at` under [game] in config.toml"
        );
        follower.pause(Pause::NewGameWanted)
    }
}

/// `None` if the means does not suit what is on the board.
fn attempt_restart<D: Desktop + ?Sized>(
    follower: &mut Follower<D>,
    means: Means,
    overlay: Option<&Overlay>,
    is_bare: bool,
) -> Result<Option<Attempt>> {
    let board = follower.driver.board_place()?;
    let target = match means {
        Means::StatedPlace => consent::stated_restart(overlay, is_bare, &follower.settings, board),
        Means::Button => overlay.and_then(|overlay| consent::restart_button(overlay, board)),
        Means::Key => {
            let key = consent::suitable_restart_key(overlay, is_bare, &follower.settings);
            return key.map(|key| press_restart_key(follower, key)).transpose();
        }
    };
    target.map(|target| click_on_latest_frame(follower, target)).transpose()
}

fn press_restart_key<D: Desktop + ?Sized>(follower: &mut Follower<D>, key: Key) -> Result<Attempt> {
    let judged = latest_frame(follower)?;
    let shot = follower.driver.capture_board()?;
    if has_changed(&judged, &shot.frame, None) {
        return Ok(Attempt::Abandoned);
    }
    let board = BoardKnowledge::Seen(follower.now() - shot.capture.ended);
    let page = follower.page.state(follower.now());
    let focus = follower.driver.focus()?.unwrap_or(Focus::Elsewhere);
    match consent::restart_key(key, follower.remote.is_held(), focus, board, page) {
        Ok(permit) => follower.driver.press(permit).map(|()| Attempt::Made),
        // No key has gone astray, so there is nothing for the user to mend but the restart itself.
        Err(Denial::Pause(Pause::PageChanged)) => follower.pause(Pause::NewGameWanted).map(|()| Attempt::Blocked),
        Err(denial) => follower.report(denial).map(|()| Attempt::Blocked),
    }
}

fn click_on_latest_frame<D: Desktop + ?Sized>(follower: &mut Follower<D>, target: Target) -> Result<Attempt> {
    let judged = latest_frame(follower)?;
    click(follower, target, &judged)
}

fn latest_frame<D: ?Sized>(follower: &Follower<D>) -> Result<Frame> {
    Ok(follower.film.latest().context("the board has not been seen")?.frame.clone())
}
