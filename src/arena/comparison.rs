//! Two entrants on the same seeds.

use anyhow::Result;
use serde::Serialize;

use super::{Difference, Entrant, Series, Statistics, entrant::Results};

/// The two take turns in rounds of this many games, so that a change in the machine's load hits
/// both, and Ctrl-C leaves pairs to compare.
const ROUND: u32 = 50;

/// How each of two entrants did, and how they differ on the games that both finished.
#[derive(Serialize)]
pub struct Comparison {
    pub a: Statistics,
    pub b: Statistics,
    #[serde(flatten)]
    pub difference: Difference,
}

/// Has both entrants play `series` from its game 0, and calls `game_finished` after each game of either.
/// If their players are stopped, it compares the games that are finished.
pub fn compare(entrants: &[Entrant; 2], series: &Series, mut game_finished: impl FnMut()) -> Result<Comparison> {
    let mut totals: [Results; 2] = Default::default();
    for first in (0..series.games).step_by(ROUND as usize) {
        let round = Series { first, games: ROUND.min(series.games - first), ..series.clone() };
        for (entrant, total) in entrants.iter().zip(&mut totals) {
            let results = entrant.play(&round, |_, _| {
                game_finished();
                Ok(())
            })?;
            total.cpu_time += results.cpu_time;
            total.games.extend(results.games);
        }
    }
    let [a, b] = totals;
    Ok(Comparison { a: a.statistics(), b: b.statistics(), difference: Difference::of(&a.games, &b.games) })
}
