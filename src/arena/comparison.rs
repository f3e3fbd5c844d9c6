use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{Difference, Entrant, Outcome, Series, Side, Statistics};
use crate::cli::output;

/// The two take turns in rounds of this many games, so that a change in the machine's load hits
/// both, and Ctrl-C leaves pairs to compare.
const ROUND: u32 = 50;

#[derive(Serialize)]
pub struct Comparison {
    a: Statistics,
    b: Statistics,
    #[serde(flatten)]
    pub difference: Difference,
}

pub fn compare(entrants: &[Entrant; 2], series: &Series) -> Result<Comparison> {
    let bar = output::progress_bar(2 * u64::from(series.games), "{pos}/{len} games");
    let mut results: [(Vec<Outcome>, Duration); 2] = Default::default();
    for first in (0..series.games).step_by(ROUND as usize) {
        let round = Series { first, games: ROUND.min(series.games - first), ..series.clone() };
        for (entrant, (games, cpu_time)) in entrants.iter().zip(&mut results) {
            let (played, time) = entrant.play(&round, |_, _| {
                bar.inc(1);
                Ok(())
            })?;
            *cpu_time += time;
            games.extend(played);
        }
    }
    bar.finish_and_clear();
    let difference = Difference::of(&results[0].0, &results[1].0);
    let [a, b] = results.map(|(games, cpu_time)| Statistics::of(&games, cpu_time));
    Ok(Comparison { a, b, difference })
}

impl Comparison {
    pub fn text(&self, [a, b]: [String; 2]) -> String {
        let line = |name: &str, of: &Statistics| {
            format!(
                "{name}: mean score {:.0} in {} games, {:.3} ms of CPU a move{}",
                of.mean_score,
                of.games,
                of.cpu_ms_per_move,
                if of.moves_per_look > 1.0 {
                    format!(", {:.2} moves a look", of.moves_per_look)
                } else {
                    String::new()
                }
            )
        };
        let Difference { pairs, difference, ci95: [low, high], better } = self.difference;
        let verdict = match better {
            Some(Side::A) => format!("{a} is stronger."),
            Some(Side::B) => format!("{b} is stronger."),
            None => "These games cannot tell which is stronger; play more with --games.".to_owned(),
        };
        format!(
            "{}\n{}\nDifference over {pairs} pairs: {difference:+.0} (95% interval {low:+.0} to {high:+.0})\n{verdict}",
            line(&a, &self.a),
            line(&b, &self.b)
        )
    }
}
