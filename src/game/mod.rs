//! The rules of 2048. No OS calls.

mod batch;
mod bitboard;
mod board;
mod direction;
mod packed;
mod parse;
mod simulation;
mod size;
mod spawn;
mod symmetry;
mod tile;

pub use batch::{BatchError, BatchReader};
pub use bitboard::{Bitboard, Row};
pub use board::{Board, Slide, slide_line};
pub use direction::Direction;
pub use packed::PackedLine;
pub use parse::Notation;
pub use simulation::Game;
pub use size::{Cell, PerCell, Size};
pub use spawn::SpawnOdds;
pub use symmetry::Symmetry;
pub use tile::Tile;

#[cfg(test)]
pub use board::tests::{any_board, any_sized_board};
