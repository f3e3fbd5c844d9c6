//! Seeded simulated games and their statistics.
//!
//! Start at [`GameSeries`], which plays the games, and [`Contestant`], which plays a series by a
//! config. `statistics` and `style` sum up the results. `comparison` pairs two contestants, and
//! `estimate` tells them apart in few games. `league` lists all the players, and `stage` divides a
//! long game into parts that can be played alone.

mod comparison;
mod contestant;
mod estimate;
mod league;
mod series;
mod stage;
mod statistics;
mod style;

pub use comparison::{ComparisonBasis, PairedComparison, QUICK_DEPTH, compare};
pub use contestant::Contestant;
pub use estimate::{MIN_RELEVANT_CHANGE, ScoreChangeEstimate};
pub use league::{LeagueEntry, league_entries};
pub use series::{GameSeries, SimulatedGameResult, SimulatedMove};
pub use stage::GameStage;
pub use statistics::{ComparisonSide, ScoreDifference, SeriesStatistics, StagePassCounts};
