//! What a strategy makes of one position.

use arrayvec::ArrayVec;

use crate::game::{Bitboard, Direction};

/// The value of each move in one position; higher is better.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct MoveAnalysis {
    /// In the order of [`Direction::ALL`]; `None` for an illegal move.
    pub values: [Option<f32>; 4],
    #[serde(flatten)]
    pub basis: ValueSource,
    /// The cost of a certain loss, in the units of `values`.
    #[serde(skip)]
    pub loss: f32,
    #[serde(skip)]
    pub weights: WeightsRole,
}

/// What the user's weights have to say in a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WeightsRole {
    Unused,
    /// The analysis's values are the weights' own.
    Sole,
    /// The weights choose among the moves that the risk network allows. The analysis's values are
    /// the network's.
    Vetoable(VetoableRanking),
}

/// The weights' values of the moves, and which moves the risk network forbids them. Both are in the
/// order of [`Direction::ALL`]. The safest move is never vetoed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VetoableRanking {
    pub values: [Option<f32>; 4],
    pub basis: ValueSource,
    /// The cost of a certain loss, in the units of `values`.
    pub loss: f32,
    pub is_vetoed: [bool; 4],
}

/// What has decided a move. The names are those of `by` in records and in `hint --json`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MoveChooser {
    /// It is the weights' first choice.
    Weights,
    /// The risk network has vetoed the weights' first choice.
    Veto,
    /// An endgame table, or the solution of 3x3.
    Table,
    /// The risk network alone.
    Network,
}

/// Where values come from, and so what they mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueSource {
    /// A search of this many moves. Values are in the strategy's or its evaluator's own units.
    Depth(u8),
    /// Expectimax on the risk network, about this many moves deep. Values are minus the risk of
    /// losing soon.
    #[serde(rename = "depth")]
    Risk(u8),
    /// The endgame table of this name, whose values are the chances of not losing soon. Or the 3x3
    /// solution for a target tile, whose values are the chances of making it.
    Table(&'static str),
    /// The solution of this name. Values are the points still to come with perfect play.
    #[serde(rename = "table")]
    Points(&'static str),
}

impl ValueSource {
    /// Whether an endgame table or a solution stands behind the best value.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Table(_) | Self::Points(_))
    }
}

impl MoveAnalysis {
    /// Values each legal move by calling `value` with its direction and its afterstate.
    pub(super) fn from_moves(
        board: Bitboard,
        depth: u8,
        loss: f32,
        mut value: impl FnMut(Direction, Bitboard) -> f32,
    ) -> Self {
        let afterstates = board.afterstates();
        let values = Direction::ALL.map(|direction| {
            let after = afterstates[direction as usize];
            (after != board).then(|| value(direction, after))
        });
        Self {
            values,
            basis: ValueSource::Depth(depth),
            loss,
            weights: WeightsRole::Unused,
        }
    }

    /// `None` for an illegal move.
    pub fn value(&self, direction: Direction) -> Option<f32> {
        self.values[direction as usize]
    }

    /// How far this move falls short of [`Self::best_move`], as a share of the cost of losing. If
    /// both the network and the weights value it, their shares add up. `None` for an illegal move.
    pub fn regret(&self, direction: Direction) -> Option<f32> {
        let best = self.best_move()?;
        let shortfall = |analysis: &Self| {
            let difference = analysis.value(best)? - analysis.value(direction)?;
            Some(difference.max(0.0) / analysis.loss)
        };
        let by_weights = match self.weights {
            WeightsRole::Vetoable(_) => shortfall(&self.by_weights()?)?,
            WeightsRole::Unused | WeightsRole::Sole => 0.0,
        };
        Some(shortfall(self)? + by_weights)
    }

    /// The risk of losing soon after this move. `None` if it is illegal, or if the values are not
    /// the risk network's.
    pub fn network_risk(&self, direction: Direction) -> Option<f32> {
        let value = self.value(direction)?;
        matches!(self.basis, ValueSource::Risk(_)).then_some(value.abs().min(1.0))
    }

    /// How much more [`Self::network_risk`] the move to play has than the safest one.
    pub fn added_risk(&self) -> Option<f32> {
        Some(self.network_risk(self.best_move()?)? - self.network_risk(self.highest_valued()?)?)
    }

    /// How much this move adds to the cube root of the lowest [`Self::network_risk`]. The root
    /// makes a doubled risk count even on a safe board, but for less than on a risky one.
    pub fn risk_cost(&self, direction: Direction) -> Option<f32> {
        let root = |direction| self.network_risk(direction).map(f32::cbrt);
        Some(root(direction)? - root(self.highest_valued()?)?)
    }

    /// The weights' own analysis, with no veto. `None` if they were not asked.
    pub fn by_weights(&self) -> Option<Self> {
        match self.weights {
            WeightsRole::Unused => None,
            WeightsRole::Sole => Some(*self),
            WeightsRole::Vetoable(ranking) => Some(Self {
                values: ranking.values,
                basis: ranking.basis,
                loss: ranking.loss,
                weights: WeightsRole::Sole,
            }),
        }
    }

    /// [`Self::by_weights`], with each vetoed move as if it were illegal.
    pub fn by_weights_after_veto(&self) -> Option<Self> {
        let weights = self.by_weights()?;
        let value = |direction| {
            weights
                .value(direction)
                .filter(|_| !self.is_vetoed(direction))
        };
        Some(Self {
            values: Direction::ALL.map(value),
            ..weights
        })
    }

    pub fn is_vetoed(&self, direction: Direction) -> bool {
        matches!(self.weights, WeightsRole::Vetoable(ranking) if ranking.is_vetoed[direction as usize])
    }

    /// What has decided [`Self::best_move`]. `None` for a trained model or a strategy with no
    /// evaluator, and when no move is legal.
    pub fn chooser(&self) -> Option<MoveChooser> {
        let best = self.best_move()?;
        match (self.by_weights(), self.basis) {
            (Some(weights), _) if weights.highest_valued() == Some(best) => {
                Some(MoveChooser::Weights)
            }
            (Some(_), _) => Some(MoveChooser::Veto),
            (None, ValueSource::Table(_) | ValueSource::Points(_)) => Some(MoveChooser::Table),
            (None, ValueSource::Risk(_)) => Some(MoveChooser::Network),
            (None, ValueSource::Depth(_)) => None,
        }
    }

    /// The two highest values, highest first. An illegal move counts as [`f32::MIN`].
    pub(super) fn top_two(&self) -> [f32; 2] {
        let mut values = self.values.map(|value| value.unwrap_or(f32::MIN));
        values.sort_by(|a, b| b.total_cmp(a));
        [values[0], values[1]]
    }

    /// The move to play: the weights' best among those that are not vetoed, or without weights the
    /// one with the highest value. `None` only when no move is legal.
    pub fn best_move(&self) -> Option<Direction> {
        self.by_weights_after_veto()
            .unwrap_or(*self)
            .highest_valued()
    }

    /// The legal moves by falling value. A tie goes to the first in [`Direction::ALL`].
    pub fn ranking(&self) -> ArrayVec<Direction, 4> {
        let mut moves: ArrayVec<_, 4> = self.valued_moves().collect();
        moves.sort_by(|a, b| b.1.total_cmp(&a.1));
        moves.into_iter().map(|(direction, _)| direction).collect()
    }

    /// The first of [`Self::ranking`].
    pub fn highest_valued(&self) -> Option<Direction> {
        self.valued_moves()
            .rev()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(direction, _)| direction)
    }

    fn valued_moves(&self) -> impl DoubleEndedIterator<Item = (Direction, f32)> {
        Direction::ALL
            .into_iter()
            .filter_map(|direction| Some((direction, self.value(direction)?)))
    }
}
