//! Reads boards, buttons and labels from pixels, each with a confidence. It makes no OS calls.
//!
//! Start at [`detect_board`], which finds a board anywhere in a [`Frame`]: `finder` locates its
//! [`CellGrid`], and [`CellClassifier`] reads each cell, by its appearance in a [`Palette`] or by
//! its `numeral`. Once the grid is known, the classifier alone reads later frames. On the rest of
//! the page, [`find_text_regions`] finds text and [`read_label`] tells what it means.

mod animation;
mod annotate;
mod appearance;
mod backdrop;
mod board_reading;
mod buttons;
mod cell_classifier;
mod cell_observation;
mod codec;
mod components;
mod detection;
mod finder;
pub mod frame_diff;
mod geometry;
mod ink;
mod label;
mod motion;
mod network;
mod numeral;
pub mod overlay;
mod palette;
#[cfg(any(test, feature = "internals"))]
pub mod synthetic;
#[cfg(test)]
mod tests;
mod text_lines;
mod text_region;
#[cfg(any(test, feature = "internals"))]
pub mod text_renderer;
mod thumbnail;

pub use annotate::annotate;
pub use appearance::TileAppearance;
pub use board_reading::{BoardReading, CellClassification};
pub use buttons::find_buttons;
pub use cell_classifier::CellClassifier;
pub use cell_observation::CellObservation;
pub use codec::{decode_image, encode_png};
pub use detection::{BoardDetection, DetectionFailure, detect_board, detect_board_in_region};
pub use geometry::{CellGrid, Point, Rect};
#[cfg(feature = "internals")]
pub use label::training as letter_training;
pub use label::{LabelMeaning, read_label};
pub use motion::reject_if_moving;
#[cfg(feature = "internals")]
pub use numeral::training;
pub use palette::Palette;
pub use text_region::{TextRegion, find_text_regions};
pub use thumbnail::TextThumbnail;

/// A captured or decoded picture. Its alpha means nothing: some platforms leave it at zero.
pub type Frame = image::RgbaImage;

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The colour of a pixel. A position outside the frame gives that of the nearest pixel inside.
#[inline]
pub fn colour_at(frame: &Frame, x: i32, y: i32) -> Colour {
    let pixel = frame.get_pixel(
        x.clamp(0, frame.width() as i32 - 1) as u32,
        y.clamp(0, frame.height() as i32 - 1) as u32,
    );
    [pixel[0], pixel[1], pixel[2]]
}

/// Whether every pixel is black, as on a sleeping display.
pub fn is_black(frame: &Frame) -> bool {
    frame.pixels().all(|pixel| pixel.0[..3] == [0; 3])
}

/// The largest difference in any channel.
#[inline]
pub fn contrast(a: Colour, b: Colour) -> u8 {
    a[0].abs_diff(b[0])
        .max(a[1].abs_diff(b[1]))
        .max(a[2].abs_diff(b[2]))
}

/// The median of each channel. Panics if `colours` is empty.
pub fn median_colour(colours: &[Colour]) -> Colour {
    [0, 1, 2].map(|channel| median(colours.iter().map(|colour| colour[channel])))
}

/// The middle value, or the greater of the middle two. Panics if there are no values.
pub fn median<T: Ord + Copy>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable(middle).1
}
