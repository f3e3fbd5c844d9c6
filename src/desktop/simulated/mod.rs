//! A desktop with a game of 2048 in one window and a terminal in another, on a virtual clock.

mod desktop;
mod end_screen;
mod fault;
mod painter;
mod tab;

pub use desktop::SimulatedDesktop;
pub use end_screen::{FOREIGN_GO_ON, FOREIGN_TRY_AGAIN, GO_ON, ScreenShape, TRY_AGAIN};
pub use fault::{Fault, Field, Mishap};
pub use tab::{Command, Quirks};
