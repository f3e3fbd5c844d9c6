//! Detects changes in the game's window outside the board. No I/O.
//!
//! No platform reports which tab or text field has the focus, but the window shows it: in its
//! toolbar, or as a new box, focus ring or caret. Start at `monitor`. It compares captures of the
//! window (`capture`), and ignores the parts that change during normal play (`change_mask`).

mod capture;
mod change_mask;
mod monitor;
#[cfg(test)]
mod tests;

pub use capture::WindowCapture;
pub use monitor::{PageMonitor, PageState};
