//! Chooses moves. Start at [`search::Strategy`].
//!
//! `eval` gives a position a static value, `endgame` holds tables of better values for 4x4,
//! `solver` holds the exact ones of 3x3, and `search` uses all three.

pub mod endgame;
pub mod eval;
pub mod search;
pub mod solver;
pub mod table_files;
