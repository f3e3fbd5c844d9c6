//! How bad a move is, by the risk that it adds.

use serde::Serialize;

/// The lowest [`MoveCost`] of an inaccuracy. docs/coach.md shows each limit as a change in risk.
const MIN_INACCURACY_COST: f32 = 0.02;
/// The lowest cost of a mistake, from which on a review lists the move.
const MIN_MISTAKE_COST: f32 = 0.05;
/// The lowest cost of a blunder.
const MIN_BLUNDER_COST: f32 = 0.12;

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

/// How much a move adds to the cube root of the risk: 0 for the best move, and at most 1.
///
/// The root makes a tenfold risk count even while it is small. Near a certain loss there is little
/// left to add.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct MoveCost(f32);

impl MoveCost {
    /// The cost of a move with `risk`, where the best move has `best_risk`.
    pub fn of(risk: f32, best_risk: f32) -> Self {
        Self((risk.cbrt() - best_risk.cbrt()).max(0.0))
    }

    pub fn grade(self) -> MoveGrade {
        match self.0 {
            0.0 => MoveGrade::Best,
            ..MIN_INACCURACY_COST => MoveGrade::Good,
            ..MIN_MISTAKE_COST => MoveGrade::Inaccuracy,
            ..MIN_BLUNDER_COST => MoveGrade::Mistake,
            _ => MoveGrade::Blunder,
        }
    }
}

impl From<MoveCost> for f64 {
    fn from(cost: MoveCost) -> Self {
        cost.0.into()
    }
}
