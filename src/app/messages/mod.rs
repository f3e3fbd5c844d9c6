//! The wording that plain output and the live view share: the play loop's events in `notices`,
//! chances and grades in `grades`, what a config plays by in `players`, and small pieces in
//! `format`.

pub mod format;
pub mod grades;
pub mod notices;
pub mod players;

/// Shows one line to the user. It is how this layer reports progress without printing.
pub type Notify = fn(String);
