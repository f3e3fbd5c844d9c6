//! A desktop with a game of 2048 in one window and a terminal in another, on a virtual clock.

mod desktop;
mod fault;
mod painter;
mod tab;

pub use desktop::SimulatedDesktop;
pub use fault::{Fault, Field, Mishap};
pub use tab::{Command, GO_ON, Quirks, TRY_AGAIN};
