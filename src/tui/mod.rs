//! The live view. `state` holds and lays out what it shows, and `terminal` draws that and takes the keys.

mod arrow;
pub mod goal;
pub mod state;
pub mod terminal;
