//! What the board is, from frames and the rules. No I/O and no clock.

mod belief;
mod failure_snapshot;
mod forecast;
mod hypotheses;
mod moves;
mod reachability;
#[cfg(test)]
pub mod testing;
mod tracker;

pub use belief::{BoardTransition, MatchBasis};
pub use failure_snapshot::{FailureSnapshot, FrameFit, FrameHistory, RecordedFrame, ReplayedFrame};
pub use forecast::{EarlyDetection, MoveForecast};
pub use hypotheses::{ConfirmedMove, MoveHypotheses};
pub use reachability::{is_one_move, may_be_mid_animation, may_be_reachable, shows_other_game};
pub use tracker::{BeliefReadings, BeliefTransitions, BoardJump, BoardTracker};
