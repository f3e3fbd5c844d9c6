//! Makes the strategy that the settings name. A new one needs its file, a [`StrategyKind`] and a line here.

use super::{
    SearchContext, Strategy, StrategyKind, expectimax, lookahead, minimax, random, rollout,
};

/// The strategy of `parts.settings` for the classic size, with no tables. Panics if that needs a brain and `parts` has none.
pub fn build(parts: &SearchContext) -> Box<dyn Strategy> {
    match parts.settings.strategy {
        StrategyKind::Expectimax => expectimax::build(parts),
        StrategyKind::Minimax => minimax::build(parts),
        StrategyKind::Lookahead => lookahead::build(parts),
        StrategyKind::Greedy => lookahead::build_greedy(parts),
        StrategyKind::Rollout => rollout::build(parts),
        StrategyKind::Neat => Box::new(parts.neat_network.clone().expect("neat is given a brain")),
        StrategyKind::WeightedRandom => random::build_weighted(parts),
        StrategyKind::Random => random::build(parts),
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::Arc, time::Duration};

    use proptest::prelude::{prop_assert_eq, proptest};
    use strum::VariantArray;

    use super::*;
    use crate::{
        engine::search::{SearchEffort, test_context},
        game::{Direction, any_board},
    };

    proptest! {
        #![proptest_config(crate::seeded_cases(60))]

        #[test]
        fn every_strategy_values_just_the_legal_moves(board in any_board(17)) {
            let legal = Direction::ALL.map(|direction| board.slide(direction).map(|_| true));
            for &kind in StrategyKind::VARIANTS {
                for effort in [SearchEffort::Depth(2), SearchEffort::MeanTime(Duration::ZERO)] {
                    let mut parts = SearchContext { neat_network: Some(Arc::default()), ..test_context(effort) };
                    parts.settings.strategy = kind;
                    let values = build(&parts).analyse(board).values;
                    prop_assert_eq!(values.map(|value| value.map(f32::is_finite)), legal, "{}", kind);
                }
            }
        }
    }
}
