//! The endgame of 4x4, and its tables. With five or more large tiles there is so little room that
//! nearly all losses happen here.
//!
//! A table holds the risk of the boards that good play meets in one of the hardest steps. It is
//! more exact than the network, which stands in for any other board.
//!
//! - In play, [`TableStore`] finds the tables that `catalogue` lists, and the search looks boards up
//!   in [`EndgameTables`]. `table` defines the file.
//! - To make a table, [`build`] has `greedy_game` find the boards on which games enter the step, and
//!   `sparse` solve it from there. The network is trained with the same two.
//!
//! An *afterstate* is a board just after a move, before its new tile.

mod building;
mod catalogue;
mod greedy_game;
mod lookup;
mod solving;
pub mod sparse;
mod store;
mod table;
#[cfg(test)]
mod tests;

pub use building::{TableBuildEvent, build};
pub use greedy_game::GreedyGame;
pub use lookup::{EndgameTables, is_compatible_with_odds};
pub use store::{TableFileState, TableStatus, TableStore};
