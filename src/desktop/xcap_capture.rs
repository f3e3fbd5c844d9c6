//! Lists and captures monitors through xcap, on Windows and macOS.

use anyhow::{Context, Result};
use xcap::{Monitor, XCapError};

use super::{DISPLAY_LOST, pixels};
use crate::vision::{Frame, Rect};

/// Captures the screen, and remembers the monitors for the times when they sleep.
#[derive(Default)]
pub struct XcapCapturer {
    /// The latest list that was not empty.
    monitors: Vec<Rect>,
}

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
        let (_, on_monitor) = pixels::locate_on_monitor(self.monitors.iter().copied(), area)?;
        let [x, y, width, height] = on_monitor.to_xywh().map(|number| number as u32);
        let frame = match monitor.capture_region(x, y, width, height) {
            // macOS gave no image, as when the display has fallen asleep since the check above.
            Err(XCapError::Error(_)) if cfg!(target_os = "macos") => pixels::black_frame(area),
            captured => captured.with_context(|| format!("cannot capture {area}"))?,
        };
        Ok(pixels::resize_to_points(frame, area))
    }
}
