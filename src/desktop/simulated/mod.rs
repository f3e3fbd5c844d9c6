//! A desktop with a game of 2048 in one window and a terminal in another, on a virtual clock.
//!
//! Start with [`SimulatedDesktop`], which tests hand to the bot, and [`SimulatedFault`], which
//! lists what can go wrong on it. `tab.rs` is the game's page, and `renderer.rs` draws the frames.

mod animation;
mod desktop;
mod end_screen;
mod fault;
mod renderer;
mod scene_history;
mod tab;

pub use desktop::{SafetyViolation, SimulatedDesktop};
pub use end_screen::{CONTINUE, EndScreenLayout, FOREIGN_CONTINUE, FOREIGN_TRY_AGAIN, TRY_AGAIN};
pub use fault::{CaptureStall, Interference, SimulatedFault, TextBoxFocusStyle};
pub use tab::{GameQuirks, TabCommand};
