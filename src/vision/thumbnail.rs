//! A small grey picture of a line of writing, by which it can be known again in any script.

use image::imageops::{self, FilterType};
use serde::{Deserialize, Serialize};

use super::{Frame, Rect};

/// Enough to tell apart labels that differ in one character of four, and too few to mind a pixel's shift.
const COLUMNS: u32 = 32;
const ROWS: u32 = 8;

/// Grey levels in reading order, whatever the shape of the area that they are of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextThumbnail(Vec<u8>);

impl TextThumbnail {
    /// `None` unless `area` lies inside `frame`.
    pub fn from_area(frame: &Frame, area: Rect) -> Option<Self> {
        let grey = Rect::of_frame(frame)
            .encloses(area)
            .then(|| imageops::grayscale(&area.crop(frame)))?;
        Some(Self(
            imageops::resize(&grey, COLUMNS, ROWS, FilterType::Triangle).into_raw(),
        ))
    }

    /// From 0 to 1, for the same shapes in any two colours.
    pub fn correlation(&self, other: &Self) -> f32 {
        let [own, others] = [self, other].map(Self::deviations);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(&own, &others).abs() / (dot(&own, &own) * dot(&others, &others)).sqrt().max(1.0)
    }

    fn deviations(&self) -> Vec<f32> {
        let mean = self.0.iter().map(|&level| f32::from(level)).sum::<f32>() / self.0.len() as f32;
        self.0
            .iter()
            .map(|&level| f32::from(level) - mean)
            .collect()
    }
}
