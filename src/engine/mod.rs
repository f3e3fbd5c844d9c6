//! Chooses moves. Start at [`search::Strategy`].
//!
//! `eval` says what a position is worth, `endgame` and `solver` know some positions exactly, and `search` uses all three.

pub mod endgame;
pub mod eval;
pub mod search;
pub mod solver;
pub mod table_files;
