//! Searches the monitors for the board.

use std::{collections::VecDeque, hash::BuildHasher};

use anyhow::{Result, ensure};
use foldhash::quality::FixedState;

use crate::{
    desktop::ScreenCapture,
    vision::{self, BoardDetection, DetectionFailure, Frame, Palette, Rect},
};

/// Enough for a paused bot's repeated search, which covers a region and then each monitor. A
/// blinking caret makes two different frames of each.
const MAX_CACHED_DETECTIONS: usize = 8;
/// A region is captured with a margin of its width divided by this, so that the board's edges are
/// in the frame even if the region is slightly off. A wider margin costs more time to capture.
const REGION_MARGIN_DIVISOR: i32 = 10;

/// Reads the board in `region` or, if that is `None`, wherever it is on any monitor. The result is
/// in desktop coordinates.
pub fn scan_for_board(
    screen: &mut (impl ScreenCapture + ?Sized),
    region: Option<Rect>,
    palette: &Palette,
) -> Result<BoardDetection> {
    ScreenScanner::default().scan(screen, region, palette)
}

/// [`scan_for_board`] with a cache, since a paused bot searches the same frame again and again.
#[derive(Default)]
pub struct ScreenScanner {
    /// The palette that the cached detections were made with.
    palette: Palette,
    /// Recent detections, the latest first, each with a hash of its frame and its region.
    cache: VecDeque<(u64, BoardDetection)>,
}

impl ScreenScanner {
    /// See [`scan_for_board`].
    pub fn scan(
        &mut self,
        screen: &mut (impl ScreenCapture + ?Sized),
        region: Option<Rect>,
        palette: &Palette,
    ) -> Result<BoardDetection> {
        let monitors = screen.monitors()?;
        ensure!(
            !monitors.is_empty(),
            "the display has no monitor; connect or wake one"
        );
        if let Some(region) = region {
            let is_on_screen = monitors
                .iter()
                .any(|monitor| monitor.contains(region.centre()));
            ensure!(
                is_on_screen,
                "the region {region} is off the screen; keep within {}",
                monitors
                    .iter()
                    .map(Rect::to_string)
                    .collect::<Vec<_>>()
                    .join(" and ")
            );
        }
        let mut best = BoardDetection::Failed(DetectionFailure::NoBoard);
        for &monitor in &monitors {
            let area = match region {
                Some(region) => region
                    .grown(region.x.len() / REGION_MARGIN_DIVISOR)
                    .intersection(monitor),
                None => Some(monitor),
            };
            let Some(area) = area else {
                continue;
            };
            let frame = if area == monitor {
                screen.capture_monitor(monitor)?
            } else {
                screen.capture(area)?
            };
            let detection = self.detect_cached(
                &frame,
                region.map(|region| region.shifted(-area.origin())),
                palette,
            );
            best = best.combine(detection.shifted(area.origin()));
        }
        Ok(best)
    }

    /// `region` and the result are in the coordinates of `frame`.
    fn detect_cached(
        &mut self,
        frame: &Frame,
        region: Option<Rect>,
        palette: &Palette,
    ) -> BoardDetection {
        if self.palette != *palette {
            *self = Self {
                palette: palette.clone(),
                cache: VecDeque::new(),
            };
        }
        let hash = FixedState::default().hash_one((
            frame.width(),
            frame.as_raw(),
            region.map(Rect::to_xywh),
        ));
        if let Some((_, cached)) = self.cache.iter().find(|&&(other, _)| other == hash) {
            return cached.clone();
        }
        let detection = match region {
            Some(region) => vision::detect_board_in_region(frame, region, palette),
            None => vision::detect_board(frame, palette),
        };
        self.cache.push_front((hash, detection.clone()));
        self.cache.truncate(MAX_CACHED_DETECTIONS);
        detection
    }
}
