//! A small greyscale image of a line of text, by which it can be recognised again in any script.

use image::imageops::{self, FilterType};
use serde::{Deserialize, Serialize};

use super::{Frame, Rect};

/// The thumbnail's size: fine enough to tell apart labels that differ in one character of four, and
/// coarse enough to tolerate a shift by a pixel.
const COLUMNS: u32 = 32;
const ROWS: u32 = 8;

/// Grey levels in reading order. The size is fixed, whatever the shape of the original area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextThumbnail(Vec<u8>);

impl TextThumbnail {
    /// Scales down `area` of `frame`. `None` unless it lies inside the frame.
    pub fn from_area(frame: &Frame, area: Rect) -> Option<Self> {
        if !Rect::of_frame(frame).encloses(area) {
            return None;
        }
        let grey = imageops::grayscale(&area.crop(frame));
        Some(Self(
            imageops::resize(&grey, COLUMNS, ROWS, FilterType::Triangle).into_raw(),
        ))
    }

    /// The absolute correlation, from 0 to 1. It is 1 for the same shapes in any two colours.
    pub fn correlation(&self, other: &Self) -> f32 {
        let [own, theirs] = [self, other].map(Self::deviations);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(&own, &theirs).abs() / (dot(&own, &own) * dot(&theirs, &theirs)).sqrt().max(1.0)
    }

    /// Each grey level minus the mean.
    fn deviations(&self) -> Vec<f32> {
        let mean = self.0.iter().map(|&level| f32::from(level)).sum::<f32>() / self.0.len() as f32;
        self.0
            .iter()
            .map(|&level| f32::from(level) - mean)
            .collect()
    }
}
