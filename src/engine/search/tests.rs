//! The strategies on boards of every size.

use std::time::Duration;

use proptest::prelude::{prop_assert, prop_assert_eq, proptest};
use strum::VariantArray;

use super::*;
use crate::game::{Board, Direction, SimulatedGame, SpawnOdds, Tile, any_sized_board};

#[test]
fn two_moves_of_foresight_make_8192_on_five_by_five() {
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
    fn on_any_size_a_strategy_values_just_the_legal_moves_or_says_that_it_cannot(board in any_sized_board(17)) {
        let legal = Direction::ALL.map(|direction| board.slide(direction).map(|_| true));
        for &kind in StrategyKind::VARIANTS.iter().filter(|&&kind| kind != StrategyKind::Neat) {
            for effort in [SearchEffort::Depth(3), SearchEffort::MeanTime(Duration::ZERO)] {
                let mut parts = test_context(effort);
                parts.settings.strategy = kind;
                let mut player = for_any_size(parts);
                match player.check_size(board.size()) {
                    Ok(()) => prop_assert_eq!(player.analyse(board).values.map(|value| value.map(f32::is_finite)), legal),
                    Err(refusal) => prop_assert!(kind != StrategyKind::Expectimax && refusal.to_string().contains("only 4x4")),
                }
            }
        }
    }
}
