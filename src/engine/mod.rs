//! Chooses moves. Start at [`search::Strategy`].
//!
//! `eval` gives a position a static value, `endgame` (4x4 tablebases) and `solver` (3x3) hold
//! solved positions, and `search` uses all three.

pub mod endgame;
pub mod eval;
pub mod search;
pub mod solver;
pub mod table_files;
