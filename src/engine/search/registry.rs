//! Builds the strategy that the settings name. A new strategy needs its own file, a
//! [`StrategyKind`] and a line here.

use super::{
    SearchContext, Strategy, StrategyKind, expectimax, lookahead, minimax, random, rollout,
};

/// Builds the strategy of `context.settings` for 4x4 boards, with no veto and no endgame player.
///
/// # Panics
///
/// If the strategy is NEAT and `context` has no NEAT network.
pub fn build(context: &SearchContext) -> Box<dyn Strategy> {
    match context.settings.strategy {
        StrategyKind::Expectimax => expectimax::build(context),
        StrategyKind::Minimax => minimax::build(context),
        StrategyKind::Lookahead => lookahead::build(context),
        StrategyKind::Greedy => lookahead::build_greedy(context),
        StrategyKind::Rollout => rollout::build(context),
        StrategyKind::Neat => Box::new(
            context
                .neat_network
                .clone()
                .expect("neat is given a network"),
        ),
        StrategyKind::WeightedRandom => random::build_weighted(context),
        StrategyKind::Random => random::build(context),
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
                    let mut context = test_context(effort);
                    context.neat_network = Some(Arc::default());
                    context.settings.strategy = kind;
                    let values = build(&context).analyse(board).values;
                    let is_finite = values.map(|value| value.map(f32::is_finite));
                    prop_assert_eq!(is_finite, legal, "{}", kind);
                }
            }
        }
    }
}
