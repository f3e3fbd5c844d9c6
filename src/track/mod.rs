//! What the board is, from frames and the rules. No I/O and no clock.

mod belief;
mod evidence;
mod forecast;
mod kinship;
#[cfg(test)]
pub mod testing;
mod tracker;
mod trail;

pub use belief::{Proof, Step};
pub use evidence::{Evidence, Film, Fit, Reread, Still};
pub use forecast::{Forecast, Sighting};
pub use kinship::{could_become, is_one_move, may_be_half_drawn, shows_other_game};
pub use tracker::{Jump, Steps, Tracker, Views};
pub use trail::{SeenMove, Trail};
