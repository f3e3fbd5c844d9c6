//! Seeded simulated games and their statistics.
//!
//! Start at [`GameSeries`], which plays the games, and [`Contestant`], which plays a series by a
//! config. `statistics` sums up the results, `comparison` pairs two contestants, `league` lists
//! all the players, and `stage` divides a long game into parts that can be played alone.

mod comparison;
mod contestant;
mod league;
mod series;
mod stage;
mod statistics;

pub use comparison::{PairedComparison, compare};
pub use contestant::Contestant;
pub use league::{LeagueEntry, league_entries};
pub use series::{GameSeries, SimulatedGameResult, SimulatedMove};
pub use stage::GameStage;
pub use statistics::{ComparisonSide, ScoreDifference, SeriesStatistics, StagePassCounts};
