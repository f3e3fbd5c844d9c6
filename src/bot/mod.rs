//! The play loop. docs/architecture.md has its states, and a walk through one move.
//!
//! Only `driver` captures, sleeps and acts, and it presses, clicks and drags only on a permit from `consent`.
//! The judges (`settle`, `hurry`, `chase`, `recovery`, `page`, `end_screen`, `consent`) are given frames and the time,
//! and do no I/O. `follower` wires them to the driver, and `autopilot`, `lobby`, `restart` and `coach` say what to do.

mod autopilot;
mod board_search;
mod click;
mod coach;
mod consent;
mod drag;
mod driver;
mod early_move;
mod end_screen;
mod event;
mod follower;
mod game_state;
mod human_moves;
mod join;
mod keys;
mod manual_play;
mod mouse;
mod overlay;
mod pace;
mod page;
mod pause_control;
mod pause_reporter;
mod recovery;
mod restart;
mod session;
mod settings;
mod settle;
mod spawns;
#[cfg(test)]
pub mod tests;
mod timing;

pub use autopilot::play;
pub use coach::coach;
pub use event::{ConfigUpdate, EndReason, GameSummary, PauseReason, SessionNotice, SessionObserver, Turn};
pub use pause_control::PauseControl;
pub use session::SessionOutcome;
pub use settings::{SessionLimits, SessionOptions};
