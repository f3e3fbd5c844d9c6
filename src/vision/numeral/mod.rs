//! Reads the numeral on a tile: lift the ink off its background, slice it in every plausible
//! way, let a small network judge each slice, and see which tile's numeral fits.

mod centred;
mod digit;
mod ink;
mod slices;
mod terminal;
#[cfg(feature = "internals")]
pub mod training;

pub use centred::{MIN_CONFIDENCE, NumeralReading, read};
pub use terminal::{read_text_cell, text_height};
