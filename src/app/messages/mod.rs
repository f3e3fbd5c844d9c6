//! The program's events and grades in a player's words, for both the live view and plain output.

pub mod format;
pub mod grades;
pub mod notices;
pub mod players;

/// Shows one line to the user. It is how this layer reports progress without printing.
pub type Notify = fn(String);
