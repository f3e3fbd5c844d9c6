//! What the game's window shows round the board. No platform tells which tab or field has the
//! focus, but a window shows it: in its toolbar, or by a box, a ring or a caret. No I/O.

mod capture;
mod change_mask;
mod monitor;
#[cfg(test)]
mod tests;

pub use capture::WindowCapture;
pub use monitor::{PageMonitor, PageState};
