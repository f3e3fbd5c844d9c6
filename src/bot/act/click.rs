//! Makes one click: gathers the evidence, moves the pointer, gathers it again, and then clicks.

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

/// The contrast from which a pixel counts as changed. A button's glow under the pointer is fainter
/// than this, and a dialog is not.
const MIN_CHANGE_CONTRAST: u8 = 24;
/// Changes of up to one part in this many of the board's area are put down to the pointer. With a
/// higher value the pointer itself cancels clicks; with a lower one a small dialog is missed.
const POINTER_AREA_DIVISOR: i32 = 100;
/// Changes count within one part in this many of the board's width round the target's hover area.
/// A wider margin lets unrelated animations cancel clicks; a narrower one misses nearby changes.
const TARGET_MARGIN_DIVISOR: i32 = 8;
/// If the pointer misses its target this often in a row, the run fails. Fewer misses may only mean
/// that the user was moving the mouse.
const MAX_POINTER_MISSES: u32 = 3;

/// How an attempt at a click or a key ended.
#[derive(Clone, Copy, PartialEq)]
pub enum ClickAttemptOutcome {
    Sent,
    /// The screen changed after the action was chosen.
    Abandoned,
    /// Consent was denied, and the user has been told if they can help.
    Blocked,
}

/// Clicks a target that was picked on the capture `judged`, if consent allows it both before the
/// pointer moves and once it is there. The pointer is then parked.
pub fn click<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &mut UserChannel,
    page: &mut PageMonitor,
    target: ClickTarget,
    judged: &WindowCapture,
) -> Result<ClickAttemptOutcome> {
    driver.check_cancelled()?;
    let is_target_known = target.is_seen() || check_target_known(driver, page, target.point())?;
    let mut permission = request_permit(driver, user, target, judged, is_target_known)?;
    if permission.is_ok() {
        point_at(driver, target.point())?;
        permission = request_permit(driver, user, target, judged, is_target_known)?;
        if permission.is_err() {
            driver.park_pointer()?;
        }
    }
    match permission {
        Ok(permit) => {
            driver.click(permit)?;
            driver.park_pointer()?;
            Ok(ClickAttemptOutcome::Sent)
        }
        Err(PermitDenial::NotYet) => Ok(ClickAttemptOutcome::Abandoned),
        Err(PermitDenial::Pause(reason)) => {
            user.pause(reason, driver.now())?;
            Ok(ClickAttemptOutcome::Blocked)
        }
    }
}

/// Captures the window again, and asks `consent` for the click.
fn request_permit<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    user: &UserChannel,
    target: ClickTarget,
    judged: &WindowCapture,
    is_target_known: bool,
) -> Result<Result<ClickPermit, PermitDenial>> {
    let latest = window::capture(driver, judged.score)?;
    let evidence = ClickEvidence {
        is_target_known,
        is_screen_unchanged: latest
            .is_some_and(|latest| !has_screen_changed(judged, &latest, target)),
        is_in_window: driver.is_in_window(target.point())?,
        focus: driver.focus()?.unwrap_or(FocusState::Unfocused),
        is_paused: user.wants_pause(),
    };
    Ok(consent::permit_click(target, evidence))
}

/// Whether the tabs, the board or the target's surroundings have plainly changed, apart from the
/// target's reaction to the pointer.
fn has_screen_changed(judged: &WindowCapture, latest: &WindowCapture, target: ClickTarget) -> bool {
    if judged.origin != latest.origin {
        return true;
    }
    let Some(runs) = changed_runs(&judged.frame, &latest.frame, MIN_CHANGE_CONTRAST) else {
        return true;
    };
    let hover_area = target.hover_area().shifted(-judged.origin);
    let watched = judged
        .board
        .union(hover_area.grown(judged.board.x.len() / TARGET_MARGIN_DIVISOR));
    let changed = pixels_within(&runs, watched) - pixels_within(&runs, hover_area)
        + pixels_within(&runs, judged.tab_strip());
    exceeds_pointer_area(changed, judged.board)
}

/// Whether `current` plainly differs from the latest frame that was judged. `true` if none was.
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
    changed_pixels > board.area() / POINTER_AREA_DIVISOR
}

/// Whether `point` lies on the board, or the page round it looks as it did during play.
fn check_target_known<D: Desktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    page: &mut PageMonitor,
    point: Point,
) -> Result<bool> {
    if driver.board_bounds()?.outer.contains(point) {
        return Ok(true);
    }
    let Some(window) = window::capture(driver, 0)? else {
        return Ok(false);
    };
    let in_window = Rect::new(point.x, point.y, 1, 1).shifted(-window.origin);
    Ok(page.check_same_page(&window) && page.is_unchanged_at(&window, in_window.origin()))
}

/// Moves the pointer to `point`. Fails if it keeps ending up elsewhere.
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
        "the pointer went to {},{} and not to {},{}; let go of the mouse, or move the game to \
         the main monitor",
        landed.x,
        landed.y,
        point.x,
        point.y
    )
}
