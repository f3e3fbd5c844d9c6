//! The play loop. docs/architecture.md has its states, and a walk through one move.
//!
//! Start at `session`, which runs games turn by turn for either role: the autopilot in `act`, or
//! the `coach`. Both see the game through `follow`, which hands frames and the time to `observe`.
//! `observe` decides what they show, and does no I/O.
//!
//! Only the driver in `safety` captures, sleeps and acts, and it presses, clicks and drags only on
//! a permit from `safety::consent`.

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
