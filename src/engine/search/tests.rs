//! The strategies on boards of every size.

use std::time::Duration;

use proptest::prelude::{prop_assert, prop_assert_eq, proptest};
use strum::VariantArray;

use super::*;
use crate::game::{Board, Direction, SimulatedGame, SpawnOdds, Tile, any_sized_board};

#[test]
fn depth_two_makes_8192_on_five_by_five() {
    let mut game = SimulatedGame::new(
        1,
        SpawnOdds::with_four_chance(0.1),
        Board::empty("5x5".parse().unwrap()),
    );
    let mut player = test_player(2);
    while game.board.max_tile() < Tile::from_rank(13) {
        game.play(
            player
                .analyse(game.board)
                .best_move()
                .expect("the game is not lost"),
        );
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(60))]

    #[test]
    fn a_strategy_values_just_the_legal_moves_or_rejects_the_size(board in any_sized_board(17)) {
        let legal = Direction::ALL.map(|direction| board.slide(direction).map(|_| true));
        for &kind in StrategyKind::VARIANTS.iter().filter(|&&kind| kind != StrategyKind::Neat) {
            for effort in [SearchEffort::Depth(3), SearchEffort::MeanTime(Duration::ZERO)] {
                let mut context = test_context(effort);
                context.settings.strategy = kind;
                let mut player = for_any_size(context);
                match player.check_size(board.size()) {
                    Ok(()) => {
                        let values = player.analyse(board).values;
                        prop_assert_eq!(values.map(|value| value.map(f32::is_finite)), legal);
                    }
                    Err(error) => {
                        prop_assert!(kind != StrategyKind::Expectimax);
                        prop_assert!(error.to_string().contains("only 4x4"));
                    }
                }
            }
        }
    }
}
