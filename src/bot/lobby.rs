//! The clicks round a game: getting in, going on after a win, and starting anew. Straight, blocking code.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::{
    Notice, Pause,
    consent::{self, BoardKnowledge, ClickEvidence, ClickPermit, Denial, KeyEvidence, Target},
    driver::BoardFrame,
    follower::{Follower, Sequel},
    game::GameState,
    overlay::{Layer, Occasion, Overlay},
    timing,
};
use crate::{
    desktop::{Desktop, Focus, Key},
    track::Tracker,
    vision::{
        Frame, Point, Reading, Rect,
        changes::{changed_runs, pixels_within},
    },
};

/// A button's glow under the pointer is fainter than this, and a dialog is not.
const PLAIN_CHANGE: u8 = 24;
/// A pointer that misses its place this often in a row is not just in the user's hand.
const MOST_MISSES: u32 = 3;

/// The way into the first game.
pub struct Entrance {
    /// Whether a game that is over may be restarted.
    may_restart: bool,
    has_focus: bool,
    clicks: u32,
}

impl Entrance {
    pub fn new(may_restart: bool) -> Self {
        Self { may_restart, has_focus: false, clicks: 0 }
    }

    /// Gives the game of `reading` the focus, and clears its own overlay away. Says whether its board is bare.
    pub fn enter<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>, reading: &Reading) -> Result<bool> {
        let Some(finding) = reading.finding() else { return Ok(false) };
        let shot = follower.driver.capture_board()?;
        let layer = Layer::on(&shot.frame, &shot.grid);
        if layer.buttons.is_empty() {
            return Ok(reading.is_playable() && self.take_focus(follower, &shot.frame)?);
        }
        let Some(overlay) = Overlay::at_first_sight(&finding.view, layer) else { return Ok(false) };
        let is_wanted = overlay.occasion() == Occasion::Win || self.may_restart && self.clicks == 0;
        if !is_wanted || !self.take_focus(follower, &shot.frame)? {
            return Ok(false);
        }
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
        if click(follower, target, &shot.frame)? {
            self.clicks += 1;
            if overlay.occasion() == Occasion::Win {
                follower.notice(Notice::GoingOn);
            }
            follower.driver.wait(timing::OVERLAY_FADE)?;
        }
        Ok(false)
    }

    /// Hands the focus from the user's terminal to the game, with one click on the board. Says whether that is done.
    fn take_focus<D: Desktop + ?Sized>(&mut self, follower: &mut Follower<D>, judged: &Frame) -> Result<bool> {
        if self.has_focus {
            return Ok(true);
        }
        follower.driver.choose_window()?;
        let target = consent::focus_target(follower.driver.board_place()?);
        if !click(follower, target, judged)? {
            return Ok(false);
        }
        let deadline = follower.now() + timing::REACTION;
        while follower.driver.focus()? == Some(Focus::Elsewhere) {
            ensure!(
                follower.now() < deadline,
                "a click did not give the game's window the focus; close any dialog and start again"
            );
            follower.driver.wait(timing::STOP_INTERVAL)?;
        }
        self.has_focus = true;
        Ok(true)
    }
}

/// Clicks through the game's own win overlay if consent allows, and says whether it did.
pub fn go_on<D: Desktop + ?Sized>(
    follower: &mut Follower<D>,
    game: &mut GameState,
    overlay: &Overlay,
    standing: Duration,
) -> Result<bool> {
    let board = follower.driver.board_place()?;
    let has_clicked = match consent::way_on(overlay, standing, game.clicks, &follower.settings, board) {
        Ok(target) => click_on_latest_frame(follower, target)?,
        Err(denial) => follower.report(denial).map(|()| false)?,
    };
    if has_clicked {
        game.clicks += 1;
        game.overlay = Default::default();
        follower.notice(Notice::GoingOn);
    }
    follower.driver.wait(if has_clicked { timing::OVERLAY_FADE } else { timing::CONSENT_INTERVAL })?;
    Ok(has_clicked)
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

/// Starts a new game in place of the one that this run has just finished, or waits until the user does.
pub fn restart<D: Desktop + ?Sized>(follower: &mut Follower<D>, finished: &mut GameState) -> Result<Tracker> {
    let has_overlay_coming = finished.board().is_over() || finished.is_at_win();
    let bare_until = follower.now() + if has_overlay_coming { timing::OVERLAY_DELAY } else { Duration::ZERO };
    let mut untried = match follower.settings.restart_at {
        Some(_) => vec![Means::StatedPlace, Means::Button],
        None => vec![Means::Button, Means::Key],
    };
    let mut tried_at = None;
    loop {
        if let Some(picture) = follower.focused_page(finished)? {
            follower.page.watch(&picture, false);
        }
        let overlay = match follower.watch(finished, finished.expect_board_from(Duration::ZERO))? {
            Sequel::OtherGame(tracker) => return Ok(*tracker),
            // The user plays on, so the game is theirs now.
            Sequel::Moved(_) | Sequel::Resynced => {
                untried.clear();
                tried_at = None;
                continue;
            }
            Sequel::PointerInTheWay => {
                follower.driver.rest_pointer()?;
                continue;
            }
            Sequel::Overlay(overlay, standing) => Some((overlay, standing)),
            Sequel::Unchanged => None,
        };
        let is_steady =
            overlay.as_ref().map_or(follower.now() >= bare_until, |&(_, standing)| standing >= timing::OVERLAY_FADE);
        let waited = tried_at.map(|tried_at| follower.now() - tried_at);
        if is_steady && waited.is_none_or(|waited| waited >= timing::REACTION) {
            let overlay = overlay.map(|(overlay, _)| overlay);
            if try_restart(follower, overlay.as_ref(), &mut untried)? {
                tried_at = Some(follower.now());
            } else if overlay.is_none_or(|overlay| overlay.layer().is_bare())
                && untried.iter().all(|&means| means == Means::Button)
            {
                ensure!(
                    waited.is_none_or(|waited| waited < follower.settings.patience),
                    "the game did not restart; set `restart_key` or `restart_at` under [game] in config.toml"
                );
            }
        }
        follower.driver.wait(timing::CONSENT_INTERVAL)?;
    }
}

/// Uses the first of the `untried` means that suits what is on the board, and says whether anything was sent.
fn try_restart<D: Desktop + ?Sized>(
    follower: &mut Follower<D>,
    overlay: Option<&Overlay>,
    untried: &mut Vec<Means>,
) -> Result<bool> {
    let board = follower.driver.board_place()?;
    let is_bare = is_board_bare(follower);
    // A win screen with no button may have a way on that the bot does not see.
    let takes_key = is_bare && overlay.is_none_or(|overlay| overlay.occasion() == Occasion::Loss);
    for (index, &means) in untried.iter().enumerate() {
        let target = match means {
            Means::StatedPlace => {
                consent::stated_restart(&follower.settings, board).filter(|_| is_bare || overlay.is_some())
            }
            Means::Button => overlay.and_then(|overlay| consent::restart_button(overlay, board)),
            Means::Key => None,
        };
        let has_sent = match (target, follower.settings.restart_key) {
            (Some(target), _) => click_on_latest_frame(follower, target)?,
            (None, Some(key)) if means == Means::Key && takes_key => press_restart_key(follower, key)?,
            (None, _) => continue,
        };
        if has_sent {
            untried.remove(index);
        }
        return Ok(has_sent);
    }
    follower.pause(Pause::NewGameWanted)?;
    Ok(false)
}

fn press_restart_key<D: Desktop + ?Sized>(follower: &mut Follower<D>, key: Key) -> Result<bool> {
    let judged = follower.film.latest().context("the board has not been seen")?.frame.clone();
    let shot = follower.driver.capture_board()?;
    if has_changed(&judged, &shot, Rect::new(0, 0, 0, 0)) {
        return Ok(false);
    }
    let evidence = KeyEvidence {
        now: follower.now(),
        board: BoardKnowledge::Seen(follower.now() - shot.capture.ended),
        page: follower.page.state(follower.now()),
        focus: follower.driver.focus()?.unwrap_or(Focus::Elsewhere),
        silence: None,
        has_answered: true,
        is_said_to_drop_keys: false,
    };
    match consent::restart_key(key, evidence) {
        Ok(permit) => follower.driver.press(permit).map(|()| true),
        Err(Denial::Pause(Pause::PageChanged)) => follower.pause(Pause::NewGameWanted).map(|()| false),
        Err(denial) => follower.report(denial).map(|()| false),
    }
}

/// Whether the latest frame has nothing on the board that could take a key.
pub fn is_board_bare<D: ?Sized>(follower: &Follower<D>) -> bool {
    follower.film.latest().is_some_and(|still| Layer::on(&still.frame, &still.grid).is_bare())
}

fn click_on_latest_frame<D: Desktop + ?Sized>(follower: &mut Follower<D>, target: Target) -> Result<bool> {
    let judged = follower.film.latest().context("the board has not been seen")?.frame.clone();
    click(follower, target, &judged)
}

/// Clicks a target that was picked on the frame `judged`, if consent allows both before the pointer
/// moves and once it is there. Says whether it did.
fn click<D: Desktop + ?Sized>(follower: &mut Follower<D>, target: Target, judged: &Frame) -> Result<bool> {
    follower.driver.check_stop()?;
    let is_place_known = is_place_known(follower, target.point())?;
    if ask(follower, target, judged, is_place_known)?.is_none() {
        return Ok(false);
    }
    point_at(follower, target.point())?;
    let permit = ask(follower, target, judged, is_place_known)?;
    let has_clicked = permit.is_some();
    if let Some(permit) = permit {
        follower.driver.click(permit)?;
    }
    follower.driver.rest_pointer()?;
    Ok(has_clicked)
}

fn is_place_known<D: Desktop + ?Sized>(follower: &mut Follower<D>, point: Point) -> Result<bool> {
    let board = follower.driver.board_place()?.outer;
    if board.contains(point) {
        return Ok(true);
    }
    let Some(picture) = follower.page_picture(0)? else { return Ok(false) };
    let in_picture = Rect::new(point.x, point.y, 1, 1).shifted(-board.origin()).shifted(picture.board.origin());
    Ok(follower.page.is_same_page(&picture) && follower.page.is_unchanged_at(&picture, in_picture.origin()))
}

/// Gathers fresh evidence for a click, and tells the user of a denial.
fn ask<D: Desktop + ?Sized>(
    follower: &mut Follower<D>,
    target: Target,
    judged: &Frame,
    is_place_known: bool,
) -> Result<Option<ClickPermit>> {
    let hover_area = target.hover_area().shifted(-follower.driver.board_place()?.inner.origin());
    let evidence = ClickEvidence {
        is_place_known,
        is_board_unchanged: !has_changed(judged, &follower.driver.capture_board()?, hover_area),
        is_in_window: follower.driver.is_in_window(target.point())?,
        focus: follower.driver.focus()?.unwrap_or(Focus::Elsewhere),
    };
    match consent::click(target, evidence) {
        Ok(permit) => Ok(Some(permit)),
        Err(denial) => follower.report(denial).map(|()| None),
    }
}

/// Whether more than a pointer's worth of the board has plainly changed, outside `ignored`.
fn has_changed(judged: &Frame, shot: &BoardFrame, ignored: Rect) -> bool {
    let whole = Rect::of(judged);
    changed_runs(judged, &shot.frame, PLAIN_CHANGE)
        .is_none_or(|runs| pixels_within(&runs, whole) - pixels_within(&runs, ignored) > whole.area() / 100)
}

fn point_at<D: Desktop + ?Sized>(follower: &mut Follower<D>, point: Point) -> Result<()> {
    let mut landed = point;
    for _ in 0..MOST_MISSES {
        follower.driver.point_at(point)?;
        landed = follower.driver.pointer()?.unwrap_or(point);
        if Rect::new(point.x, point.y, 1, 1).grown(2).contains(landed) {
            return Ok(());
        }
        follower.driver.wait(timing::REACTION)?;
    }
    bail!(
        "the pointer went to {},{} and not to {},{}; let go of the mouse, or move the game to the main monitor",
        landed.x,
        landed.y,
        point.x,
        point.y
    )
}
