//! Endgame tables. Once the large tiles sit locked in a corner they act as walls, and the other
//! cells form a small game, "make the next tile beside them", that can be solved exactly.

mod advice;
mod building;
mod formation;
mod layout;
mod solve;
mod store;
mod table;
#[cfg(test)]
mod tests;

pub use advice::{Advice, Adviser};
pub use building::{BuildEvent, build_at_low_priority, build_until_stopped, spawn_builder};
pub use store::{State, Store};
