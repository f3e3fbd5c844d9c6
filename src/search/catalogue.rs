//! Every strategy by its name. A new one needs its file and a line here.

use std::sync::Arc;

use super::{Settings, Strategy, expectimax, lookahead, minimax, neat, random, rollout};
use crate::{eval::Loaded, game::SpawnOdds, stop::Stop};

/// All that a strategy may be made of.
#[derive(Clone)]
pub struct Parts {
    pub settings: Settings,
    pub odds: SpawnOdds,
    pub evaluator: Loaded,
    /// Present for a strategy that needs it.
    pub brain: Option<Arc<neat::Brain>>,
    pub stop: Stop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Nothing,
    Evaluator,
    Brain,
}

#[derive(Clone, Copy, Debug)]
pub struct Listing {
    pub name: &'static str,
    pub needs: Needs,
    /// The most that `--depth` may be.
    pub deepest: u8,
    pub build: fn(&Parts) -> Box<dyn Strategy>,
}

/// The default first.
pub const STRATEGIES: [Listing; 8] = [
    Listing { name: "expectimax", needs: Needs::Evaluator, deepest: Settings::DEEPEST_TREE, build: expectimax::build },
    Listing { name: "minimax", needs: Needs::Evaluator, deepest: Settings::DEEPEST_TREE, build: minimax::build },
    Listing { name: "lookahead", needs: Needs::Evaluator, deepest: 10, build: lookahead::build },
    Listing { name: "greedy", needs: Needs::Evaluator, deepest: u8::MAX, build: lookahead::build_greedy },
    Listing { name: "rollout", needs: Needs::Nothing, deepest: u8::MAX, build: rollout::build },
    Listing { name: "neat", needs: Needs::Brain, deepest: u8::MAX, build: neat::build },
    Listing { name: "weighted-random", needs: Needs::Nothing, deepest: u8::MAX, build: random::build_weighted },
    Listing { name: "random", needs: Needs::Nothing, deepest: u8::MAX, build: random::build },
];

impl clap::ValueEnum for Listing {
    fn value_variants<'a>() -> &'a [Self] {
        &STRATEGIES
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name.into())
    }
}

impl PartialEq for Listing {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::{prop_assert_eq, proptest};

    use super::*;
    use crate::{
        game::{Direction, any_board},
        search::{Effort, test_parts},
    };

    proptest! {
        #![proptest_config(crate::seeded_cases(60))]

        #[test]
        fn every_strategy_values_just_the_legal_moves(board in any_board(17)) {
            for (listing, effort) in STRATEGIES.iter().flat_map(|listing| [Effort::Depth(2), Effort::MeanTime(Duration::ZERO)].map(|effort| (listing, effort))) {
                let parts = Parts { brain: Some(Arc::default()), ..test_parts(effort) };
                let values = (listing.build)(&parts).analyse(board).values;
                let legal = Direction::ALL.map(|direction| board.slide(direction).map(|_| true));
                prop_assert_eq!(values.map(|value| value.map(f32::is_finite)), legal, "{}", listing.name);
            }
        }
    }
}
