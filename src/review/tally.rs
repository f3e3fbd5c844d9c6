//! Sums up the moves of a game.

use std::cmp::Reverse;

use serde::Serialize;

use super::{MoveAssessment, MoveGrade, PlayerLevel, PlayerRating, PositionAssessment};
use crate::game::{Direction, Tile};

/// A move that was played, with the best move for comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradedMove {
    /// The move's number in its game, counted from 1.
    pub number: u64,
    /// The tile that the chances refer to, if any.
    pub goal: Option<Tile>,
    pub level: PlayerLevel,
    pub played: (Direction, MoveAssessment),
    pub best: (Direction, MoveAssessment),
}

impl GradedMove {
    /// `None` if `played` is illegal.
    pub fn new(number: u64, assessment: &PositionAssessment, played: Direction) -> Option<Self> {
        let with_assessment = |direction| Some((direction, assessment.for_move(direction)?));
        Some(Self {
            number,
            goal: assessment.goal,
            level: assessment.level,
            played: with_assessment(played)?,
            best: with_assessment(assessment.best?)?,
        })
    }

    pub fn grade(&self) -> MoveGrade {
        self.played.1.grade
    }

    /// The sentence that says what is wrong with the move, if it has a reason.
    pub fn reason(&self) -> Option<String> {
        Some(self.played.1.reason?.reason.to_string())
    }
}

/// How many mistakes and blunders had one kind of reason. The field names are those of `report
/// --json`.
#[derive(Serialize)]
pub struct ReasonCount {
    pub kind: &'static str,
    pub title: &'static str,
    pub count: u64,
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
    /// Of the moves that were not forced.
    pub rating: PlayerRating,
    /// The level by which the last move was graded.
    pub level: Option<PlayerLevel>,
}

impl GradeTally {
    pub fn add(&mut self, graded: GradedMove) {
        self.counts[graded.grade() as usize] += 1;
        self.rating = self.rating.plus(graded.played.1.rating);
        self.level = Some(graded.level);
        if graded.grade() >= MoveGrade::Inaccuracy {
            self.errors.push(graded);
        }
    }

    pub fn graded_count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The accuracy from 0 to 100. `None` if every move was forced.
    pub fn accuracy(&self) -> Option<f64> {
        self.rating.accuracy()
    }

    /// The mistakes and blunders, in the order of play.
    pub fn mistakes(&self) -> impl Iterator<Item = &GradedMove> {
        let errors = self.errors.iter();
        errors.filter(|graded| graded.grade().is_mistake_or_worse())
    }

    /// The kinds of reason among the mistakes and blunders of `games`, the commonest first.
    pub fn count_reasons<'a>(games: impl IntoIterator<Item = &'a Self>) -> Vec<ReasonCount> {
        let mut counts: Vec<ReasonCount> = Vec::new();
        let mistakes = games.into_iter().flat_map(Self::mistakes);
        for located in mistakes.filter_map(|graded| graded.played.1.reason) {
            let kind = located.reason.into();
            match counts.iter_mut().find(|counted| counted.kind == kind) {
                Some(counted) => counted.count += 1,
                None => counts.push(ReasonCount {
                    kind,
                    title: located.reason.title(),
                    count: 1,
                }),
            }
        }
        counts.sort_by_key(|counted| Reverse(counted.count));
        counts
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
