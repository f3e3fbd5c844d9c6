//! Endgame tables. Once the large tiles sit in a corner they act as walls, and the other cells form a small
//! game, "make the next tile beside them", that can be solved.

mod advice;
mod building;
mod catalogue;
mod chance;
mod entry;
mod formation;
mod layout;
mod probe;
mod rules;
mod solve;
mod store;
mod survey;
mod table;
#[cfg(test)]
mod tests;

pub use advice::{Advice, Adviser, Endgame, suits};
pub use building::{BuildEvent, build};
pub use entry::Entries;
pub use store::{State, Status, Store, clear, file_name};
