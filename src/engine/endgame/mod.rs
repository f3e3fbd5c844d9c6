//! Endgame tablebases. Once the large tiles sit in a corner they act as walls, and the other cells
//! form a small game that can be solved: make the target tile beside the walls.
//!
//! Start at `formation`, which defines such a game. `catalogue` lists those that have tables, and
//! `rules` gives their moves and spawns.
//!
//! - In play, [`TableStore`] finds the tables, and [`EndgameAdviser`] values moves with them
//!   through `probe`. [`FormationEntryLookup`] lets the search see a formation coming.
//! - To make a table, [`build`] runs `solve` over the positions that `index` numbers, and improves
//!   the result with `refine`. `table` and `chance` define the file.
//!
//! An *afterstate* is a board just after a move, before its new tile. A *layer* is the set of
//! positions whose tiles, walls aside, have one sum. A *chance* is that of making the target.

mod advice;
mod building;
mod catalogue;
mod chance;
mod entry;
mod formation;
mod index;
mod probe;
mod refine;
mod rules;
mod solve;
mod store;
mod table;
#[cfg(test)]
mod tests;

pub use advice::{EndgameAdvice, EndgameAdviser, EndgameTablebase, is_compatible_with_odds};
pub use building::{TableBuildEvent, build};
pub use entry::FormationEntryLookup;
pub use store::{TableFileState, TableStatus, TableStore};
