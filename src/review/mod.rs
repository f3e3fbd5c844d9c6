//! Judges moves on one scale: the chance of making a goal tile, and a grade. docs/coach.md explains both.

mod chance;
pub mod fitting;
mod grade;
mod judge;
mod tally;
#[cfg(test)]
mod tests;

pub use grade::Grade;
pub use judge::{Assessment, Judge, Prospect, judging};
pub use tally::{Tally, Verdict};
