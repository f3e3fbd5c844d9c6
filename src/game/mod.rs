//! The rules of 2048. No OS calls.

mod batch;
mod bitboard;
mod board;
mod direction;
mod parse;
mod simulation;
mod spawn;
mod symmetry;
mod tile;

pub use batch::{BatchError, BatchReader};
pub use bitboard::{Bitboard, Row};
pub use board::{Board, Cell};
pub use direction::Direction;
pub use parse::Notation;
pub use simulation::Game;
pub use spawn::SpawnOdds;
pub use symmetry::Symmetry;
pub use tile::Tile;

#[cfg(test)]
pub use board::tests::any_board;
