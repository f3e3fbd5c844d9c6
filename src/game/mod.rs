//! The rules of 2048, and the parsing of boards. It makes no OS calls.
//!
//! Start with [`Board`], the exact position of any size, and [`Board::slide`]. [`Bitboard`] is the
//! compact 4x4 form that the search uses, and [`SimulatedGame`] plays a seeded game.
//!
//! A tile's *rank* is its exponent: 1 for a 2, 11 for 2048. A *spawn* is the new tile that follows
//! each move, and an *afterstate* is the board after a move and before its spawn. The *classic*
//! size is 4x4.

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
