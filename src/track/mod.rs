//! What the board is, from frames and the rules. No I/O and no clock.

mod belief;
mod evidence;
mod forecast;
mod kinship;
#[cfg(test)]
pub mod testing;
mod tracker;
mod trail;

pub use belief::{BoardTransition, MatchBasis};
pub use evidence::{FailureSnapshot, FrameFit, FrameHistory, RecordedFrame, ReplayedFrame};
pub use forecast::{EarlyDetection, MoveForecast};
pub use kinship::{is_one_move, may_be_mid_animation, may_be_reachable, shows_other_game};
pub use tracker::{BeliefReadings, BeliefTransitions, BoardJump, BoardTracker};
pub use trail::{ConfirmedMove, MoveHypotheses};
