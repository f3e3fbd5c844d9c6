//! Sums up the moves of a game.

use super::{MoveAssessment, MoveGrade, PositionAssessment};
use crate::game::{Direction, Tile};

/// The accuracy halves each time that the mean cost of a move grows by this much.
const ACCURACY_HALVING_COST: f64 = 0.01;

/// A move that was played, with the best move for comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradedMove {
    /// The move's number in its game, counted from 1.
    pub number: u64,
    /// The tile that the chances refer to, if any.
    pub goal: Option<Tile>,
    pub played: (Direction, MoveAssessment),
    pub best: (Direction, MoveAssessment),
    /// No other move was legal.
    is_forced: bool,
}

impl GradedMove {
    /// `None` if `played` is illegal.
    pub fn new(number: u64, assessment: &PositionAssessment, played: Direction) -> Option<Self> {
        let with_assessment = |direction| Some((direction, assessment.for_move(direction)?));
        Some(Self {
            number,
            goal: assessment.goal,
            played: with_assessment(played)?,
            best: with_assessment(assessment.best?)?,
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
    /// How many moves got each of [`MoveGrade::ALL`].
    pub counts: [u64; 5],
    /// How many moves could not be graded.
    pub missed: u64,
    /// The inaccuracies and worse, in the order of play.
    pub errors: Vec<GradedMove>,
    /// How many moves were not forced.
    unforced_moves: u64,
    /// The total cost of those moves.
    cost_sum: f64,
}

impl GradeTally {
    pub fn add(&mut self, graded: GradedMove) {
        self.counts[graded.grade() as usize] += 1;
        if !graded.is_forced {
            self.unforced_moves += 1;
            self.cost_sum += f64::from(graded.played.1.cost);
        }
        if graded.grade() >= MoveGrade::Inaccuracy {
            self.errors.push(graded);
        }
    }

    pub fn graded_count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The accuracy from 0 to 100, by the mean cost of the moves that were not forced. `None` if
    /// there are none.
    pub fn accuracy(&self) -> Option<f64> {
        Self::accuracy_of([self])
    }

    /// Like [`Self::accuracy`], over the moves of several games.
    pub fn accuracy_of<'a>(games: impl IntoIterator<Item = &'a Self>) -> Option<f64> {
        let mut cost_sum = 0.0;
        let mut moves = 0;
        for game in games {
            cost_sum += game.cost_sum;
            moves += game.unforced_moves;
        }
        (moves > 0).then(|| 100.0 * (-cost_sum / moves as f64 / ACCURACY_HALVING_COST).exp2())
    }

    /// Up to `count` of the [`Self::errors`], the costliest first.
    pub fn worst_moves(&self, count: usize) -> Vec<GradedMove> {
        let mut errors = self.errors.clone();
        errors.sort_by(|a, b| {
            b.played
                .1
                .cost
                .partial_cmp(&a.played.1.cost)
                .expect("a cost is a number")
        });
        errors.truncate(count);
        errors
    }
}
