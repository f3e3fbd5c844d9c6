//! What the commands do beyond calling one lower layer. Nothing here parses flags or prints: it
//! returns values, or takes a callback.
//!
//! `bench`, `calibrate`, `demo`, `doctor`, `hint`, `league`, `play`, `report` and `tune` each serve
//! the command of that name; start at `play`. The other modules are steps that commands share, and
//! `messages` holds the wording that `cli` and `tui` share.

pub mod bench;
pub mod calibrate;
pub mod config_file;
pub mod demo;
pub mod doctor;
pub mod error;
#[cfg(feature = "internals")]
pub mod fonts;
pub mod grading;
pub mod hint;
pub mod interrupt;
pub mod league;
pub mod messages;
pub mod paths;
pub mod picture;
pub mod play;
pub mod play_along;
pub mod report;
pub mod saved_level;
pub mod screen;
pub mod solving;
pub mod tune;
