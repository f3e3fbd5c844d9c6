//! Captures monitors through xcap: everything on Windows and macOS, and whole monitors on X11.

use anyhow::{Context, Result};
use xcap::{Monitor, XCapError};

use super::{DISPLAY_LOST, pixels};
use crate::vision::{Frame, Rect};

/// Captures `area` of `monitor`, which lies at `bounds`. The frame has the size of `area`.
fn capture_area(monitor: &Monitor, bounds: Rect, area: Rect) -> Result<Frame> {
    let captured = if area == bounds {
        monitor.capture_image()
    } else {
        let on_monitor = area.shifted(-bounds.origin());
        let [x, y, width, height] = on_monitor.to_xywh().map(|number| number as u32);
        monitor.capture_region(x, y, width, height)
    };
    let frame = match captured {
        // macOS gave no image, as when the display has just fallen asleep.
        Err(XCapError::Error(_)) if cfg!(target_os = "macos") => pixels::black_frame(area),
        captured => captured.with_context(|| format!("cannot capture {area}"))?,
    };
    log::trace!("xcap has captured {area}");
    Ok(pixels::resize_to_points(frame, area))
}

/// Captures the whole X11 monitor that has this RandR `output`, and lies at `bounds`. xcap's own
/// coordinates are of no use there, since it divides them by the desktop's scale.
#[cfg(target_os = "linux")]
pub fn capture_output(output: u32, bounds: Rect) -> Result<Frame> {
    let monitors = Monitor::all().context(DISPLAY_LOST)?;
    let has_output = |monitor: &&Monitor| monitor.id().is_ok_and(|id| id == output);
    match monitors.iter().find(has_output) {
        Some(monitor) => capture_area(monitor, bounds, bounds),
        // It has been switched off since it was listed.
        None => Ok(pixels::black_frame(bounds)),
    }
}

/// Captures the screen, and remembers the monitors for the times when they sleep.
#[cfg(not(target_os = "linux"))]
#[derive(Default)]
pub struct XcapCapturer {
    /// The latest list that was not empty.
    monitors: Vec<Rect>,
}

#[cfg(not(target_os = "linux"))]
impl XcapCapturer {
    /// Lists the monitors that are awake. If all of them sleep, returns the previous list.
    pub fn list_monitors(&mut self) -> Result<Vec<Rect>> {
        let bounds = |monitor: &Monitor| {
            Ok(Rect::new(
                monitor.x()?,
                monitor.y()?,
                monitor.width()? as i32,
                monitor.height()? as i32,
            ))
        };
        let monitors = Monitor::all().and_then(|monitors| monitors.iter().map(bounds).collect());
        let awake = pixels::dedup_mirrored(monitors.context(DISPLAY_LOST)?);
        if !awake.is_empty() {
            self.monitors = awake;
        }
        Ok(self.monitors.clone())
    }

    /// The latest result of [`Self::list_monitors`].
    #[cfg(windows)]
    pub fn known_monitors(&self) -> Vec<Rect> {
        self.monitors.clone()
    }

    /// Empty if they cannot be read.
    pub fn scale_factors(&self) -> Vec<f32> {
        Monitor::all()
            .and_then(|monitors| monitors.iter().map(Monitor::scale_factor).collect())
            .unwrap_or_default()
    }

    /// `area` must lie within one monitor. The frame is black if no monitor is awake there.
    pub fn capture(&mut self, area: Rect) -> Result<Frame> {
        let Ok(monitor) = Monitor::from_point(area.centre().x, area.centre().y) else {
            return Ok(pixels::black_frame(area));
        };
        // A monitor that has woken after the others is not listed yet.
        if !self.monitors.iter().any(|listed| listed.encloses(area)) {
            self.list_monitors()?;
        }
        let (index, _) = pixels::locate_on_monitor(self.monitors.iter().copied(), area)?;
        capture_area(&monitor, self.monitors[index], area)
    }
}
