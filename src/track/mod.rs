//! What the board is, from frames and the rules. No I/O and no clock.

mod belief;
mod evidence;
mod forecast;
mod tracker;

pub use belief::{Proof, Step};
#[cfg(test)]
pub use evidence::Fit;
pub use evidence::{Evidence, Film, Reread, Still};
pub use forecast::Forecast;
pub use tracker::{Jump, Steps, Tracker, Views};
