//! How bad a move is, by the chance that it gives up.

use serde::Serialize;

use super::{chance::GoalChance, risks::share_lost};

/// The lowest [`MoveCost`] of an inaccuracy. docs/coach.md shows each limit as a change in chance.
const MIN_INACCURACY_COST: f32 = 0.02;
/// The lowest cost of a mistake, from which on a review lists the move.
const MIN_MISTAKE_COST: f32 = 0.05;
/// The lowest cost of a blunder.
const MIN_BLUNDER_COST: f32 = 0.12;
/// Added to every risk, so that a difference which no chance would show is no error either.
const NEGLIGIBLE_RISK: f32 = 1e-4;
/// The cost of giving up all of a chance, however small it was. So a mistake gives up a tenth of it,
/// which is much for one of a game's hundreds of moves, and a blunder about a quarter.
const WHOLE_CHANCE_COST: f32 = 0.5;
/// Where the absolute risk is not known, the best move is taken to leave this much. From a risk of
/// 0, even a tiny difference would be graded as a mistake.
const BASELINE_RISK: f32 = 0.01;

/// The grades of a move, ordered from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum MoveGrade {
    Best,
    Good,
    Inaccuracy,
    Mistake,
    Blunder,
}

impl MoveGrade {
    pub const ALL: [Self; 5] = [
        Self::Best,
        Self::Good,
        Self::Inaccuracy,
        Self::Mistake,
        Self::Blunder,
    ];

    /// Whether a review lists the move among the mistakes.
    pub fn is_mistake_or_worse(self) -> bool {
        self >= Self::Mistake
    }
}

/// How much worse a move is than the best one, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct MoveCost(f32);

impl MoveCost {
    /// The larger of two costs. Where the chance is high, it is what the move adds to the cube root
    /// of the risk, which makes a tenfold risk count even while it is small. Where the chance is low,
    /// it goes by the share of it that the move gives up.
    pub fn of_chance(chance: GoalChance, best: GoalChance) -> Self {
        let by_risk = Self::of_risk(1.0 - chance.total(), 1.0 - best.total());
        let by_share = WHOLE_CHANCE_COST * share_lost(chance.survival, best.survival);
        Self(by_risk.0.max(by_share))
    }

    /// For a move whose value falls short of the best by this share of the cost of losing.
    pub fn of_regret(regret: f32) -> Self {
        Self::of_risk((BASELINE_RISK + regret).min(1.0), BASELINE_RISK)
    }

    fn of_risk(risk: f32, best_risk: f32) -> Self {
        let root = |risk: f32| (risk + NEGLIGIBLE_RISK).cbrt();
        Self((root(risk) - root(best_risk)).max(0.0))
    }

    /// The grade of a move that is not the best.
    pub fn grade(self) -> MoveGrade {
        match self.0 {
            ..MIN_INACCURACY_COST => MoveGrade::Good,
            ..MIN_MISTAKE_COST => MoveGrade::Inaccuracy,
            ..MIN_BLUNDER_COST => MoveGrade::Mistake,
            _ => MoveGrade::Blunder,
        }
    }
}
