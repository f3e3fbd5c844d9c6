//! Endgame tables. Once the large tiles sit locked in a corner they act as walls, and the other
//! cells form a small game, "make the next tile beside them", that can be solved exactly.

mod advice;
mod formation;
mod layout;
mod solve;
mod store;
mod table;
#[cfg(test)]
mod tests;

pub use advice::{Advice, Adviser};
pub use formation::FORMATIONS;
pub use store::{State, Store};
