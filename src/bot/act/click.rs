//! One click: gathers the evidence, points, gathers it again, and only then clicks.

use anyhow::{Result, bail};

use crate::{
    bot::{
        follow::{frames::FrameReader, user::UserChannel, window},
        observe::page::{PageMonitor, WindowCapture},
        safety::{
            consent::{self, ClickEvidence, ClickPermit, ClickTarget, PermitDenial},
            driver::DesktopDriver,
        },
        timing,
    },
    desktop::{Desktop, FocusState, is_pointer_near},
    vision::{
        Frame, Point, Rect,
        frame_diff::{changed_runs, pixels_within},
    },
};

/// A button's glow under the pointer is fainter than this, and a dialog is not.
const MIN_CHANGE_CONTRAST: u8 = 24;
/// A pointer that misses its place this often in a row is not just in the user's hand.
const MAX_POINTER_MISSES: u32 = 3;

/// How a try at a click or a key ended.
#[derive(Clone, Copy, PartialEq)]
pub enum AttemptOutcome {
    Sent,
    /// The screen changed after the act was decided on.
    Abandoned,
    /// Something stands in the way, and the user has been told if they can help.
    Blocked,
}

/// Clicks a target that was picked on the picture `judged`, if consent allows both before the pointer
/// moves and once it is there. The pointer then goes to its resting place.
pub fn click<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    page: &mut PageMonitor,
    target: ClickTarget,
    judged: &WindowCapture,
) -> Result<AttemptOutcome> {
    driver.check_cancelled()?;
    let is_place_known = target.is_seen() || check_target_known(driver, page, target.point())?;
    let mut answer = request_permit(driver, user, target, judged, is_place_known)?;
    if answer.is_ok() {
        point_at(driver, target.point())?;
        answer = request_permit(driver, user, target, judged, is_place_known)?;
        if answer.is_err() {
            driver.park_pointer()?;
        }
    }
    match answer {
        Ok(permit) => {
            driver.click(permit)?;
            driver.park_pointer()?;
            Ok(AttemptOutcome::Sent)
        }
        Err(PermitDenial::NotYet) => Ok(AttemptOutcome::Abandoned),
        Err(PermitDenial::Pause(reason)) => user
            .pause(reason, driver.now())
            .map(|()| AttemptOutcome::Blocked),
    }
}

fn request_permit<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &UserChannel,
    target: ClickTarget,
    judged: &WindowCapture,
    is_place_known: bool,
) -> Result<Result<ClickPermit, PermitDenial>> {
    let latest = window::capture(driver, judged.score)?;
    let evidence = ClickEvidence {
        is_target_known: is_place_known,
        is_screen_unchanged: latest
            .is_some_and(|latest| !has_screen_changed(judged, &latest, target)),
        is_in_window: driver.is_in_window(target.point())?,
        focus: driver.focus()?.unwrap_or(FocusState::Unfocused),
        is_paused: user.wants_pause(),
    };
    Ok(consent::permit_click(target, evidence))
}

/// Whether the tabs, the board or the target's surroundings have plainly changed, but for what the pointer does to it.
fn has_screen_changed(judged: &WindowCapture, latest: &WindowCapture, target: ClickTarget) -> bool {
    let runs = changed_runs(&judged.frame, &latest.frame, MIN_CHANGE_CONTRAST)
        .filter(|_| judged.origin == latest.origin);
    let Some(runs) = runs else { return true };
    let hover_area = target.hover_area().shifted(-judged.origin);
    let watched = judged
        .board
        .union(hover_area.grown(judged.board.x.len() / 8));
    let changed = pixels_within(&runs, watched) - pixels_within(&runs, hover_area)
        + pixels_within(&runs, judged.tab_strip());
    exceeds_pointer_area(changed, judged.board)
}

/// Whether `current` plainly differs from the latest frame that was judged, or none was.
pub fn has_board_changed(frames: &FrameReader, current: &Frame) -> bool {
    let Some(judged) = frames.latest() else {
        return true;
    };
    let whole = Rect::of_frame(judged);
    changed_runs(judged, current, MIN_CHANGE_CONTRAST)
        .is_none_or(|runs| exceeds_pointer_area(pixels_within(&runs, whole), whole))
}

fn exceeds_pointer_area(changed_pixels: i32, board: Rect) -> bool {
    log::debug!("{changed_pixels} pixels have changed since the screen was judged");
    changed_pixels > board.area() / 100
}

fn check_target_known<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    page: &mut PageMonitor,
    point: Point,
) -> Result<bool> {
    let board = driver.board_bounds()?.outer;
    if board.contains(point) {
        return Ok(true);
    }
    let Some(picture) = window::capture(driver, 0)? else {
        return Ok(false);
    };
    let in_picture = Rect::new(point.x, point.y, 1, 1).shifted(-picture.origin);
    Ok(page.check_same_page(&picture) && page.is_unchanged_at(&picture, in_picture.origin()))
}

fn point_at<D: Desktop + ?Sized>(driver: &mut DesktopDriver<D>, point: Point) -> Result<()> {
    let mut landed = point;
    for _ in 0..MAX_POINTER_MISSES {
        driver.point_at(point)?;
        landed = driver.pointer()?.unwrap_or(point);
        if is_pointer_near(landed, point) {
            return Ok(());
        }
        driver.wait(timing::REACTION_TIMEOUT)?;
    }
    bail!(
        "the pointer went to {},{} and not to {},{}; let go of the mouse, or move the game to the main monitor",
        landed.x,
        landed.y,
        point.x,
        point.y
    )
}
