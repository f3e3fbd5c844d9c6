//! Grades moves on one scale: the chance that a player of some level makes a goal tile, and a grade
//! from best to blunder. docs/coach.md explains both. Start at [`MoveGrader`].
//!
//! `risks` finds each move's risk for every `level`: the bot's by its search, and the others' by
//! `level_network`. For one level, `chance` turns those into chances, `grade` into grades, and
//! `reason` says what is wrong with a move. `tally` sums up a game, and `accuracy` rates it and
//! estimates its player's level. `game_review` grades a recorded game, and `page` renders that as
//! HTML.

mod accuracy;
pub mod chance;
mod game_review;
mod grade;
mod grader;
mod level;
pub mod level_network;
mod page;
mod reason;
mod risks;
mod tally;
#[cfg(test)]
mod tests;

pub use accuracy::PlayerRating;
pub use game_review::{GameReview, RecordReview};
pub use grade::MoveGrade;
pub use grader::{MoveAssessment, MoveGrader, PositionAssessment, grader_config};
pub use level::PlayerLevel;
pub use page::{PAGE_MARKER, render_page};
pub use tally::{GradeTally, GradedMove, ReasonCount};
