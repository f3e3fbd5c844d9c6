//! Grades moves on one scale: the chance of making a goal tile, and a grade from best to blunder.
//! docs/coach.md explains both. Start at [`MoveGrader`].
//!
//! The grader finds each move's risk, which `chance` turns into a chance and `grade` into a grade.
//! `tally` sums up a game, `game_review` grades a recorded one, and `page` renders that as HTML.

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
pub use page::{PAGE_MARKER, render_page};
pub use tally::{GradeTally, GradedMove};
