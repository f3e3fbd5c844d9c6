//! The program's events and grades in a player's words, for both the live view and plain output.

pub mod format;
pub mod grades;
pub mod notices;
