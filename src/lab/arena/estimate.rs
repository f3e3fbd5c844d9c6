//! Estimates a difference in strength from the risk that each player's moves add.
//!
//! A game's score depends on a few moments of luck, so a difference of 3% takes a thousand games to
//! show. The risk that the weights' moves add to the network's is measured at every move, and so
//! settles within a few games.

use serde::Serialize;

use super::{ComparisonSide, SimulatedGameResult, statistics::mean_with_ci95};

/// A mean score is about inversely proportional to this plus the risk that a move adds. It was
/// fitted to whole games at [`QUICK_DEPTH`](super::QUICK_DEPTH), with an `allowed_risk` of 0.02.
const BASE_RISK_PER_MOVE: f64 = 1.1e-4;
/// A smaller change of the score counts as none. The estimate is no more exact than this, and
/// neither are a thousand whole games.
pub const MIN_RELEVANT_CHANGE: f64 = 0.03;

/// By how much B's mean score should exceed A's, as a share of A's. The field names are those of
/// `estimate` in `compare --json`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScoreChangeEstimate {
    pub change: f64,
    /// The 95% confidence interval of `change`. It allows for the luck of the games, and not for
    /// the error of the method.
    pub ci95: [f64; 2],
}

impl ScoreChangeEstimate {
    /// Pairs the games by their index. `None` with fewer than two pairs.
    pub fn of(a: &[SimulatedGameResult], b: &[SimulatedGameResult]) -> Option<Self> {
        let added_risks = |(a, b): (&SimulatedGameResult, &SimulatedGameResult)| {
            [a, b].map(|game| game.style.added_risk_per_move())
        };
        Self::from_added_risks(&a.iter().zip(b).map(added_risks).collect::<Vec<_>>())
    }

    /// Each of `pairs` has the mean risk that a move added in one game of A, and in one of B.
    fn from_added_risks(pairs: &[[f64; 2]]) -> Option<Self> {
        if pairs.len() < 2 {
            return None;
        }
        let savings: Vec<f64> = pairs.iter().map(|[a, b]| a - b).collect();
        let (saving, ci95) = mean_with_ci95(&savings);
        let mean_of_b = pairs.iter().map(|[_, b]| b).sum::<f64>() / pairs.len() as f64;
        let change = |saving: f64| (saving / (BASE_RISK_PER_MOVE + mean_of_b)).max(-1.0);
        Some(Self {
            change: change(saving),
            ci95: ci95.map(change),
        })
    }

    /// Whether the whole interval is too small a change to matter.
    pub fn is_negligible(&self) -> bool {
        self.ci95.iter().all(|end| end.abs() < MIN_RELEVANT_CHANGE)
    }

    /// `None` if the interval includes zero, or if the change is too small to matter.
    pub fn better(&self) -> Option<ComparisonSide> {
        match self.ci95 {
            _ if self.change.abs() < MIN_RELEVANT_CHANGE => None,
            [_, high] if high < 0.0 => Some(ComparisonSide::A),
            [low, _] if low > 0.0 => Some(ComparisonSide::B),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(changes: &[f64]) -> (Option<ComparisonSide>, bool) {
        let pair = |change: &f64| {
            [
                BASE_RISK_PER_MOVE * (1.0 + 2.0 * change),
                BASE_RISK_PER_MOVE,
            ]
        };
        let pairs: Vec<_> = changes.iter().map(pair).collect();
        let estimate = ScoreChangeEstimate::from_added_risks(&pairs).unwrap();
        (estimate.better(), estimate.is_negligible())
    }

    #[test]
    fn a_change_counts_only_if_it_is_both_certain_and_large_enough() {
        assert_eq!(
            verdict(&[0.1, 0.11, 0.12]),
            (Some(ComparisonSide::B), false)
        );
        assert_eq!(
            verdict(&[-0.1, -0.11, -0.12]),
            (Some(ComparisonSide::A), false)
        );
        assert_eq!(verdict(&[0.010, 0.011, 0.012]), (None, true));
        assert_eq!(verdict(&[-0.2, 0.1, 0.4]), (None, false));
        assert!(ScoreChangeEstimate::from_added_risks(&[[1e-5, 0.0]]).is_none());
    }
}
