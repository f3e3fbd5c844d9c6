//! The play loop. docs/architecture.md has its states, and a walk through one move.
//!
//! Only `driver` captures, sleeps and acts, and it presses, clicks and drags only on a permit from `consent`.
//! The judges (`settle`, `hurry`, `chase`, `recovery`, `page`, `end_screen`, `consent`) are given frames and the time,
//! and do no I/O. `follower` wires them to the driver, and `autopilot`, `lobby`, `restart` and `coach` say what to do.

mod act;
mod coach;
mod event;
mod follow;
mod manual_play;
mod observe;
mod options;
mod pause_control;
mod safety;
mod session;
#[cfg(test)]
pub mod tests;
mod timing;

pub use act::autopilot::play;
pub use coach::coach;
pub use event::{
    ConfigUpdate, EndReason, GameSummary, PauseReason, SessionNotice, SessionObserver, Turn,
};
pub use options::{SessionLimits, SessionOptions};
pub use pause_control::PauseControl;
pub use session::SessionOutcome;
