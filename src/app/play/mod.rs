//! The work of `play` and `demo` round the loop in `bot`.
//!
//! Start at `run`, which checks a request, runs the loop and saves what it leaves. While the loop
//! runs, `observer` handles its events, with the help of the config in `live_config` and of the
//! threads in `grader_thread`, `solver_thread` and `hotkey`. All that the user sees of it goes
//! through the trait in `view`.

pub mod grader_thread;
mod hotkey;
pub mod live_config;
mod observer;
pub mod run;
pub mod solver_thread;
pub mod speed;
pub mod view;
