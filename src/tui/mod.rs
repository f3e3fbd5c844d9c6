//! The full-screen view of a run of `play`.
//!
//! Start at `state`, which holds all that is shown. `panels` turns it into lines, and `layout`
//! arranges those for the terminal's size. Only `terminal` does I/O: it draws, and takes the user's
//! keys.

mod arrow;
pub mod goal;
pub mod key_help;
mod layout;
mod panels;
pub mod state;
pub mod terminal;
