//! Compares two contestants on the same seeds.

use anyhow::Result;
use serde::Serialize;

use super::{Contestant, GameSeries, ScoreDifference, SeriesStatistics, contestant::SeriesResults};

/// The two take turns in rounds of this many games, so that a change in the machine's load
/// affects both, and Ctrl-C leaves pairs to compare.
const GAMES_PER_ROUND: u32 = 50;

/// How each of two contestants did, and how they differ on the games that both finished.
#[derive(Serialize)]
pub struct PairedComparison {
    pub a: SeriesStatistics,
    pub b: SeriesStatistics,
    #[serde(flatten)]
    pub difference: ScoreDifference,
}

/// Has both contestants play `series` from its game 0, and calls `game_finished` after each game of
/// either. If their players are cancelled, it compares the games that are finished.
pub fn compare(
    contestants: &[Contestant; 2],
    series: &GameSeries,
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
    Ok(PairedComparison {
        a: a.statistics(),
        b: b.statistics(),
        difference: ScoreDifference::of(&a.games, &b.games),
    })
}
