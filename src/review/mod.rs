//! Judges moves on one scale: the chance of making a goal tile, and a grade. docs/coach.md explains both.

pub mod chance;
mod game_review;
mod grade;
mod grader;
mod page;
mod tally;
#[cfg(test)]
mod tests;

pub use game_review::GameReview;
pub use grade::MoveGrade;
pub use grader::{MoveAssessment, MoveGrader, PositionAssessment, grader_config};
pub use page::render_page;
pub use tally::{GradeTally, GradedMove};
