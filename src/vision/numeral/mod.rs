//! Reads the numeral on a tile. Start at [`read`], in `centred`.
//!
//! `ink` separates the text from the tile's background, `slices` cuts it into digits in every
//! plausible way, `digit` classifies each slice with a small network, and `centred` picks the tile
//! whose numeral fits the slices best. `terminal` does the same for a board drawn as text, and
//! `training` builds the network's model file.

mod centred;
mod digit;
mod ink;
mod slices;
mod terminal;
#[cfg(feature = "internals")]
pub mod training;

pub use centred::{MIN_CONFIDENCE, NumeralReading, read};
pub use ink::has_detail_beyond_numeral;
pub use terminal::{read_text_cell, text_height};
