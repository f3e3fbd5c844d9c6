//! Estimates a game's odds of spawning each tile.

use std::collections::BTreeMap;

use crate::game::{SpawnOdds, Tile};

/// The configured odds weigh as much as this many observed spawns.
const PRIOR_SPAWNS: f64 = 4.0;
/// New odds are adopted only if they raise the spawns' log-likelihood by more than this: a factor
/// of about 3000. With less, a streak of luck would change the odds.
const MIN_LOG_LIKELIHOOD_GAIN: f64 = 8.0;

/// The configured spawn odds, corrected by the spawns observed so far.
pub struct SpawnOddsEstimator {
    prior: SpawnOdds,
    is_learning: bool,
    counts: BTreeMap<Tile, f64>,
    odds: SpawnOdds,
}

impl SpawnOddsEstimator {
    pub fn new(prior: SpawnOdds, is_learning: bool) -> Self {
        Self {
            odds: prior.clone(),
            prior,
            is_learning,
            counts: BTreeMap::new(),
        }
    }

    /// Forgets the observed spawns if either setting has changed.
    pub fn reconfigure(&mut self, prior: SpawnOdds, is_learning: bool) {
        if prior != self.prior || is_learning != self.is_learning {
            *self = Self::new(prior, is_learning);
        }
    }

    /// The configured odds, until the observed spawns clearly differ from them.
    pub fn odds(&self) -> &SpawnOdds {
        &self.odds
    }

    /// Counts a spawned tile. Returns whether that changed the odds.
    pub fn observe(&mut self, tile: Tile) -> bool {
        if !self.is_learning {
            return false;
        }
        *self.counts.entry(tile).or_default() += 1.0;
        let mut weights = self.counts.clone();
        for (tile, chance) in self.prior.iter() {
            *weights.entry(tile).or_default() += chance * PRIOR_SPAWNS;
        }
        let estimate = SpawnOdds::from_weights(weights).expect("a spawn was just counted");
        let is_better = self.log_likelihood(&estimate) - self.log_likelihood(&self.odds)
            > MIN_LOG_LIKELIHOOD_GAIN;
        if is_better {
            self.odds = estimate;
        }
        is_better
    }

    fn log_likelihood(&self, odds: &SpawnOdds) -> f64 {
        self.counts
            .iter()
            .map(|(&tile, count)| count * odds.chance(tile).ln())
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn odds_after(spawns: usize, four_chance: f64, is_learning: bool) -> SpawnOdds {
        let mut estimator = SpawnOddsEstimator::new(SpawnOdds::with_four_chance(0.1), is_learning);
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(3);
        for _ in 0..spawns {
            estimator.observe(SpawnOdds::with_four_chance(four_chance).sample(&mut rng));
        }
        estimator.odds
    }

    #[test]
    fn odds_change_only_for_a_game_that_differs() {
        let classic = SpawnOdds::with_four_chance(0.1);
        assert_eq!(odds_after(5000, 0.1, true), classic);
        assert_eq!(odds_after(500, 0.5, false), classic);
        assert!((odds_after(2000, 0.5, true).chance(Tile::FOUR) - 0.5).abs() < 0.05);
        assert!(odds_after(500, 0.0, true).chance(Tile::FOUR) < 0.02);
    }
}
