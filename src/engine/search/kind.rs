//! The names of the strategies, and what each requires.

use strum::{Display, IntoStaticStr, VariantArray};

/// The greatest depth for a search that branches on the spawns.
pub const MAX_TREE_DEPTH: u8 = 12;
/// The greatest depth for lookahead, which keeps every board that it reaches in memory. Their
/// number can grow fourfold with each move.
const MAX_LOOKAHEAD_DEPTH: u8 = 10;

/// A strategy as flags and configs name it, the default first.
#[derive(Clone, Copy, Debug, PartialEq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum StrategyKind {
    Expectimax,
    Minimax,
    Lookahead,
    Greedy,
    Rollout,
    Neat,
    WeightedRandom,
    Random,
}

/// What must be loaded for a strategy to value boards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StrategyRequirement {
    Nothing,
    Evaluator,
    NeatNetwork,
}

impl StrategyKind {
    pub fn requirement(self) -> StrategyRequirement {
        match self {
            Self::Expectimax | Self::Minimax | Self::Lookahead | Self::Greedy => {
                StrategyRequirement::Evaluator
            }
            Self::Neat => StrategyRequirement::NeatNetwork,
            Self::Rollout | Self::WeightedRandom | Self::Random => StrategyRequirement::Nothing,
        }
    }

    /// The largest valid `--depth`.
    pub fn max_depth(self) -> u8 {
        match self {
            Self::Expectimax | Self::Minimax => MAX_TREE_DEPTH,
            Self::Lookahead => MAX_LOOKAHEAD_DEPTH,
            Self::Greedy | Self::Rollout | Self::Neat | Self::WeightedRandom | Self::Random => {
                u8::MAX
            }
        }
    }
}
