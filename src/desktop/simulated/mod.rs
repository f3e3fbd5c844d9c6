//! A desktop with a game of 2048 in one window and a terminal in another, on a virtual clock.

mod desktop;
mod end_screen;
mod fault;
mod renderer;
mod tab;

pub use desktop::{SafetyViolation, SimulatedDesktop};
pub use end_screen::{CONTINUE, EndScreenLayout, FOREIGN_CONTINUE, FOREIGN_TRY_AGAIN, TRY_AGAIN};
pub use fault::{Interference, SimulatedFault, TextBoxFocusStyle};
pub use tab::{GameQuirks, TabCommand};
