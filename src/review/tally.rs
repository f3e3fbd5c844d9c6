//! Sums up the moves of a game.

use super::{MoveAssessment, MoveGrade, PositionAssessment};
use crate::game::{Direction, Tile};

/// The accuracy halves with each so much that a move costs on average.
const ACCURACY_HALVING_COST: f64 = 0.01;

/// One move that was made, beside the best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradedMove {
    /// In its game, counted from 1.
    pub number: u64,
    pub goal: Option<Tile>,
    pub played: (Direction, MoveAssessment),
    pub best: (Direction, MoveAssessment),
    /// No other move was legal.
    is_forced: bool,
}

impl GradedMove {
    /// `None` if `played` is illegal.
    pub fn new(number: u64, assessment: &PositionAssessment, played: Direction) -> Option<Self> {
        let with_prospect = |direction| Some((direction, assessment.for_move(direction)?));
        Some(Self {
            number,
            goal: assessment.goal,
            played: with_prospect(played)?,
            best: with_prospect(assessment.best?)?,
            is_forced: assessment.board.legal_moves().count() == 1,
        })
    }

    pub fn grade(&self) -> MoveGrade {
        self.played.1.grade
    }
}

/// The grades of a game, and what its accuracy comes from.
#[derive(Clone, Debug, Default)]
pub struct GradeTally {
    /// In the order of [`MoveGrade::ALL`].
    pub counts: [u64; 5],
    /// The moves that could not be judged.
    pub missed: u64,
    /// The inaccuracies and worse, in the order of play.
    pub errors: Vec<GradedMove>,
    /// The moves that were not forced, and the sum of their costs.
    unforced_moves: u64,
    cost_sum: f64,
}

impl GradeTally {
    pub fn add(&mut self, verdict: GradedMove) {
        self.counts[verdict.grade() as usize] += 1;
        if !verdict.is_forced {
            self.unforced_moves += 1;
            self.cost_sum += f64::from(verdict.played.1.cost);
        }
        if verdict.grade() >= MoveGrade::Inaccuracy {
            self.errors.push(verdict);
        }
    }

    pub fn graded_count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// From 0 to 100, by the mean cost of the moves that were not forced. `None` if there are none.
    pub fn accuracy(&self) -> Option<f64> {
        Self::accuracy_of([self])
    }

    /// The same over several games.
    pub fn accuracy_of<'a>(games: impl IntoIterator<Item = &'a Self>) -> Option<f64> {
        let add =
            |(sum, choices), game: &Self| (sum + game.cost_sum, choices + game.unforced_moves);
        let (sum, choices) = games.into_iter().fold((0.0, 0), add);
        (choices > 0).then(|| 100.0 * (-sum / choices as f64 / ACCURACY_HALVING_COST).exp2())
    }

    /// Up to `count` slips, the costliest first.
    pub fn worst_moves(&self, count: usize) -> Vec<GradedMove> {
        let mut slips = self.errors.clone();
        slips.sort_by(|a, b| {
            b.played
                .1
                .cost
                .partial_cmp(&a.played.1.cost)
                .expect("a cost is a number")
        });
        slips.truncate(count);
        slips
    }
}
