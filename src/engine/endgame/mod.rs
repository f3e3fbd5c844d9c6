//! Endgame tables. Once the large tiles sit in a corner they act as walls, and the other cells form a small
//! game, "make the next tile beside them", that can be solved.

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
