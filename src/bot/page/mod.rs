//! What the game's window shows round the board. No platform tells which tab or field has the
//! focus, but a window shows it: in its toolbar, or by a box, a ring or a caret. No I/O.

mod memory;
mod picture;
mod restless;
#[cfg(test)]
mod tests;

pub use memory::{PageMonitor, PageState};
pub use picture::WindowCapture;
