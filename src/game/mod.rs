//! The rules of 2048. No I/O.

mod batch;
mod bitboard;
mod board;
mod direction;
mod parse;
mod simulation;
mod spawn;
mod symmetry;
mod tile;

pub use batch::each_input_board;
pub use bitboard::{Bitboard, Row};
pub use board::{Board, Cell};
pub use direction::Direction;
pub use simulation::Game;
pub use spawn::SpawnOdds;
pub use symmetry::Symmetry;
pub use tile::Tile;

#[cfg(test)]
pub use board::tests::any_board;
