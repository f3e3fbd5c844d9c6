//! Searches the monitors for the board.

use std::{collections::VecDeque, hash::BuildHasher};

use anyhow::{Result, ensure};
use foldhash::quality::FixedState;

use crate::{
    desktop::ScreenCapture,
    vision::{self, BoardDetection, DetectionFailure, Frame, Palette, Rect},
};

/// One search covers a region and then each monitor, and a blinking caret makes two pictures of each.
const MAX_CACHED_READINGS: usize = 8;

/// Reads the board in `region`, or else wherever it is on any monitor, in desktop coordinates.
pub fn scan_for_board(
    screen: &mut (impl ScreenCapture + ?Sized),
    region: Option<Rect>,
    palette: &Palette,
) -> Result<BoardDetection> {
    ScreenScanner::default().scan(screen, region, palette)
}

/// Keeps its latest readings, since a paused bot searches the same picture again and again.
#[derive(Default)]
pub struct ScreenScanner {
    /// The one that they were made with.
    palette: Palette,
    /// Each with a hash of its picture and its region, the latest first.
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
        let listed = || {
            monitors
                .iter()
                .map(Rect::to_string)
                .collect::<Vec<_>>()
                .join(" and ")
        };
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
                listed()
            );
        }
        let mut best = BoardDetection::Failed(DetectionFailure::NoBoard);
        for &monitor in &monitors {
            let Some(area) = region.map_or(Some(monitor), |region| {
                region.grown(region.x.len() / 10).intersection(monitor)
            }) else {
                continue;
            };
            let frame = screen.capture(area)?;
            let reading = self.read_cached(
                &frame,
                region.map(|region| region.shifted(-area.origin())),
                palette,
            );
            best = best.combine(reading.shifted(area.origin()));
        }
        Ok(best)
    }

    fn read_cached(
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
        if let Some((_, known)) = self.cache.iter().find(|&&(other, _)| other == hash) {
            return known.clone();
        }
        let reading = match region {
            Some(region) => vision::detect_board_in_region(frame, region, palette),
            None => vision::detect_board(frame, palette),
        };
        self.cache.push_front((hash, reading.clone()));
        self.cache.truncate(MAX_CACHED_READINGS);
        reading
    }
}
