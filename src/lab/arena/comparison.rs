//! Compares two contestants on the same seeds.

use anyhow::Result;
use serde::Serialize;

use super::{
    Contestant, GameSeries, ScoreChangeEstimate, ScoreDifference, SeriesStatistics,
    contestant::SeriesResults,
};
use crate::{config::Config, game::BoardSize, player::BurstPolicy};

/// The two take turns in rounds of this many games, so that a change in the machine's load
/// affects both, and Ctrl-C leaves pairs to compare.
const GAMES_PER_ROUND: u32 = 50;

/// The depth of a quick comparison. A whole game then takes under a second, and scores nearly as
/// much as a timed one.
pub const QUICK_DEPTH: u8 = 2;

/// What decides which of two contestants is the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ComparisonBasis {
    Scores,
    /// The [`ScoreChangeEstimate`].
    Risk,
}

impl ComparisonBasis {
    /// The basis that needs the fewest games. That is the risk if the two differ only in which of
    /// one network's moves their weights choose, and play whole games on 4x4.
    pub fn quickest_for(configs: [&Config; 2], series: &GameSeries) -> Self {
        let is_whole = series.size == BoardSize::CLASSIC
            && series.start_boards.is_empty()
            && series.until.is_none()
            && series.last_stage.is_none();
        let values_every_move = |config: &Config| {
            config.searches_by_built_in_network()
                && BurstPolicy::for_settings(&config.play).is_none()
        };
        let [a, b] =
            configs.map(|config| (config.search.effort, config.search.tables, &config.spawns));
        if is_whole && configs.into_iter().all(values_every_move) && a == b {
            Self::Risk
        } else {
            Self::Scores
        }
    }
}

/// How each of two contestants did, and how they differ on the games that both finished.
#[derive(Serialize)]
pub struct PairedComparison {
    pub a: SeriesStatistics,
    pub b: SeriesStatistics,
    #[serde(flatten)]
    pub difference: ScoreDifference,
    /// What the `better` of `difference` goes by.
    pub basis: ComparisonBasis,
    /// Present if that is the risk.
    pub estimate: Option<ScoreChangeEstimate>,
}

/// Has both contestants play `series` from its game 0, and calls `game_finished` after each game of
/// either. If their players are cancelled, it compares the games that are finished. `basis` may be
/// the risk only where [`ComparisonBasis::quickest_for`] says so.
pub fn compare(
    contestants: &[Contestant; 2],
    series: &GameSeries,
    basis: ComparisonBasis,
    mut game_finished: impl FnMut(),
) -> Result<PairedComparison> {
    let mut totals: [SeriesResults; 2] = Default::default();
    for first_game in (0..series.games).step_by(GAMES_PER_ROUND as usize) {
        let round = GameSeries {
            first_game,
            games: GAMES_PER_ROUND.min(series.games - first_game),
            ..series.clone()
        };
        for (contestant, total) in contestants.iter().zip(&mut totals) {
            let results = contestant.play(&round, |_, _| {
                game_finished();
                Ok(())
            })?;
            total.cpu_time += results.cpu_time;
            total.games.extend(results.games);
        }
    }
    let [a, b] = totals;
    let mut difference = ScoreDifference::of(&a.games, &b.games);
    let mut estimate = None;
    if basis == ComparisonBasis::Risk {
        estimate = ScoreChangeEstimate::of(&a.games, &b.games);
        difference.better = estimate.and_then(|estimate| estimate.better());
    }
    Ok(PairedComparison {
        a: a.statistics(),
        b: b.statistics(),
        difference,
        basis,
        estimate,
    })
}
