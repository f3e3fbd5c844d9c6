//! Works out what the board is, from frames and the rules. No I/O and no clock.
//!
//! Start with [`BoardTracker`], which holds the board. A move is followed in one of three ways,
//! which all match frames against the move sequences that `moves` enumerates:
//!
//! - `belief`: from a still frame, which must fit in every cell;
//! - `forecast`: from a frame in mid-animation, when the keys are known;
//! - `hypotheses`: from a series of such frames, when a person plays and the keys are unknown.
//!
//! `reachability` has looser tests for boards that no move sequence explains, and
//! `failure_snapshot` keeps the last frames so that a failure can be replayed.

mod belief;
mod failure_snapshot;
mod forecast;
mod hypotheses;
mod moves;
mod reachability;
#[cfg(test)]
pub mod testing;
mod tracker;

pub use belief::{BoardTransition, TransitionEvidence};
pub use failure_snapshot::{FailureSnapshot, FrameFit, FrameHistory, RecordedFrame, ReplayedFrame};
pub use forecast::{EarlyDetection, MoveForecast};
pub use hypotheses::{AgreedMove, MoveHypotheses};
pub use reachability::{is_one_move, may_be_mid_animation, may_be_reachable, shows_other_game};
pub use tracker::{BeliefReadings, BeliefTransitions, BoardJump, BoardTracker};
