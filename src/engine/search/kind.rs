//! The strategies by name, and what each asks of a config.

use strum::{Display, IntoStaticStr, VariantArray};

/// The greatest depth for a search that branches on the spawns.
pub const MAX_TREE_DEPTH: u8 = 12;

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

/// What a strategy values boards by.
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

    /// The most that `--depth` may be.
    pub fn max_depth(self) -> u8 {
        match self {
            Self::Expectimax | Self::Minimax => MAX_TREE_DEPTH,
            Self::Lookahead => 10,
            Self::Greedy | Self::Rollout | Self::Neat | Self::WeightedRandom | Self::Random => {
                u8::MAX
            }
        }
    }
}
