//! One click: gathers the evidence, points, gathers it again, and only then clicks.

use anyhow::{Result, bail};

use super::{
    consent::{self, ClickEvidence, ClickPermit, Denial, Target},
    follower::Follower,
    timing,
};
use crate::{
    desktop::{Desktop, Focus, is_at},
    vision::{
        Frame, Point, Rect,
        changes::{changed_runs, pixels_within},
    },
};

/// A button's glow under the pointer is fainter than this, and a dialog is not.
const PLAIN_CHANGE: u8 = 24;
/// A pointer that misses its place this often in a row is not just in the user's hand.
const MOST_MISSES: u32 = 3;

/// How a try at a click or a key ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Attempt {
    Made,
    /// The board changed after the act was decided on.
    Abandoned,
    /// Something stands in the way, and the user has been told if they can help.
    Blocked,
}

/// Clicks a target that was picked on the frame `judged`, if consent allows both before the pointer
/// moves and once it is there. The pointer then goes to its resting place.
pub fn click<D: Desktop + ?Sized>(follower: &mut Follower<D>, target: Target, judged: &Frame) -> Result<Attempt> {
    follower.driver.check_stop()?;
    let is_place_known = is_place_known(follower, target.point())?;
    let mut answer = ask(follower, target, judged, is_place_known)?;
    if answer.is_ok() {
        point_at(follower, target.point())?;
        answer = ask(follower, target, judged, is_place_known)?;
        if answer.is_err() {
            follower.driver.rest_pointer()?;
        }
    }
    match answer {
        Ok(permit) => {
            follower.driver.click(permit)?;
            follower.driver.rest_pointer()?;
            Ok(Attempt::Made)
        }
        Err(Denial::NotYet) => Ok(Attempt::Abandoned),
        Err(Denial::Pause(reason)) => follower.pause(reason).map(|()| Attempt::Blocked),
    }
}

fn ask<D: Desktop + ?Sized>(
    follower: &mut Follower<D>,
    target: Target,
    judged: &Frame,
    is_place_known: bool,
) -> Result<Result<ClickPermit, Denial>> {
    let hover_area = target.hover_area().shifted(-follower.driver.board_place()?.inner.origin());
    let evidence = ClickEvidence {
        is_place_known,
        is_board_unchanged: !has_changed(judged, &follower.driver.capture_board()?.frame, Some(hover_area)),
        is_in_window: follower.driver.is_in_window(target.point())?,
        focus: follower.driver.focus()?.unwrap_or(Focus::Elsewhere),
        is_held: follower.remote.is_held(),
    };
    Ok(consent::click(target, evidence))
}

/// Whether more than a pointer's worth of the board has plainly changed, outside `ignored`.
pub fn has_changed(judged: &Frame, latest: &Frame, ignored: Option<Rect>) -> bool {
    let Some(runs) = changed_runs(judged, latest, PLAIN_CHANGE) else { return true };
    let whole = Rect::of(judged);
    let changed = pixels_within(&runs, whole) - ignored.map_or(0, |area| pixels_within(&runs, area));
    log::debug!("{changed} pixels of the board have changed since it was judged");
    changed > whole.area() / 100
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

fn point_at<D: Desktop + ?Sized>(follower: &mut Follower<D>, point: Point) -> Result<()> {
    let mut landed = point;
    for _ in 0..MOST_MISSES {
        follower.driver.point_at(point)?;
        landed = follower.driver.pointer()?.unwrap_or(point);
        if is_at(landed, point) {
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
