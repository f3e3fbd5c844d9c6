//! Judges moves on one scale: the chance of making a goal tile, and a grade. docs/coach.md explains both.

pub mod chance;
mod grade;
mod grader;
mod tally;
#[cfg(test)]
mod tests;

pub use grade::MoveGrade;
pub use grader::{MoveAssessment, MoveGrader, PositionAssessment, grader_config};
pub use tally::{GradeTally, GradedMove};
