//! The work of `play` round the loop.

pub mod grader_thread;
pub mod hotkey;
pub mod speed;
