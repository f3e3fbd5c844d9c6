//! Monitors and their pictures through xcap, on Windows and macOS.

use anyhow::{Context, Result};
use xcap::Monitor;

use super::{DISPLAY_LOST, pixels};
use crate::vision::{Frame, Rect};

#[derive(Default)]
pub struct XcapCapturer {
    /// As they were last listed.
    monitors: Vec<Rect>,
}

impl XcapCapturer {
    /// A monitor that sleeps is not listed, so when none is, the last list stands.
    pub fn list_monitors(&mut self) -> Result<Vec<Rect>> {
        let bounds = |at: &Monitor| {
            Ok(Rect::new(
                at.x()?,
                at.y()?,
                at.width()? as i32,
                at.height()? as i32,
            ))
        };
        let monitors = Monitor::all().and_then(|monitors| monitors.iter().map(bounds).collect());
        let awake = pixels::dedup_mirrored(monitors.context(DISPLAY_LOST)?);
        if !awake.is_empty() {
            self.monitors = awake;
        }
        Ok(self.monitors.clone())
    }

    /// Those of the last listing.
    #[cfg(windows)]
    pub fn known_monitors(&self) -> Vec<Rect> {
        self.monitors.clone()
    }

    pub fn scales(&self) -> Vec<f32> {
        Monitor::all()
            .and_then(|monitors| monitors.iter().map(Monitor::scale_factor).collect())
            .unwrap_or_default()
    }

    /// `area` lies within one of the monitors that were last listed.
    pub fn capture(&self, area: Rect) -> Result<Frame> {
        let (_, on_monitor) = pixels::locate_on_monitor(self.monitors.iter().copied(), area)?;
        let [x, y, width, height] = on_monitor.to_xywh().map(|number| number as u32);
        // No monitor is found there while it sleeps.
        let Ok(monitor) = Monitor::from_point(area.centre().x, area.centre().y) else {
            return Ok(pixels::black_frame(area));
        };
        let frame = monitor.capture_region(x, y, width, height);
        Ok(pixels::resize_to_points(
            frame.with_context(|| format!("cannot capture {area}"))?,
            area,
        ))
    }
}
