//! The rules of 2048. No OS calls.

mod bitboard;
mod board;
mod board_list;
mod direction;
mod packed;
mod parse;
mod simulation;
mod size;
mod spawn;
mod symmetry;
mod tile;

pub use bitboard::{BitRow, Bitboard};
pub use board::{Board, SlideResult, slide_line};
pub use board_list::{BoardListError, BoardListReader};
pub use direction::Direction;
pub use packed::PackedLine;
pub use parse::TileNotation;
pub use simulation::SimulatedGame;
pub use size::{BoardSize, Cell, PerCell};
pub use spawn::SpawnOdds;
pub use symmetry::Symmetry;
pub use tile::Tile;

#[cfg(test)]
pub use board::tests::{any_board, any_sized_board};
