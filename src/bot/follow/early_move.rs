//! The capture loop of the fast and turbo paces, which reads a move while it is still animating.

use anyhow::Result;

use super::{estimates::RunEstimates, frames::FrameReader};
use crate::{
    bot::{
        observe::{early_move::EarlyMoveDetector, game_state::GameState},
        safety::driver::DesktopDriver,
        timing,
    },
    desktop::ReadOnlyDesktop,
    track::BoardTransition,
};

/// Captures frames until one shows the result of the pending keys beyond doubt, and returns it.
///
/// `None` means that the still frame must decide: no such frame came in time, or early detections
/// are still being verified. In the latter case the pending keys get a prediction to check.
pub fn detect<D: ReadOnlyDesktop + ?Sized>(
    driver: &mut DesktopDriver<D>,
    frames: &mut FrameReader,
    estimates: &mut RunEstimates,
    game: &mut GameState,
) -> Result<Option<BoardTransition>> {
    let Some(pending) = &mut game.pending else {
        return Ok(None);
    };
    let spawns = estimates.spawn_tiles();
    let mut detector = EarlyMoveDetector::new(
        game.tracker.board(),
        &pending.directions,
        pending.sent_at,
        estimates.odds(),
        estimates.latency(),
    );
    let transition = loop {
        if driver.now() >= pending.sent_at + estimates.latency().early_detection_timeout() {
            estimates.note_early_miss();
            break None;
        }
        let (observations, capture) =
            frames.capture_animation(driver, game.tracker.palette(), &spawns, |observations| {
                detector.poll_needs_numerals(observations)
            })?;
        let delay = capture.began.saturating_sub(pending.sent_at);
        log::trace!("{:4} ms: {observations:?}", delay.as_millis());
        if let Some((detection, shown_for)) =
            detector.handle_frame(&observations, capture, estimates.odds())
        {
            estimates.note_early_detection(delay, shown_for, detection.is_growing);
            break Some(detection.transition);
        }
        driver.sleep_until_next_frame(capture, timing::FAST_FRAME_INTERVAL);
    };
    if estimates.needs_verification() {
        pending.prediction =
            Some(detector.prediction(transition.map(|transition| transition.board)));
        return Ok(None);
    }
    Ok(transition)
}
