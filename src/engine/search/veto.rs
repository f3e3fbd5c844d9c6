//! The default player: the user's weights choose the move, and the risk network vetoes those that
//! add too much risk.

use std::sync::Arc;

use super::{
    MoveAnalysis, SearchContext, Strategy, WeightsRole, analysis::VetoableRanking,
    budget::Stopwatch, expectimax::Expectimax,
};
use crate::{
    engine::eval::{HeuristicEvaluator, risk::formation::is_endgame},
    game::{Bitboard, Board, Direction, SpawnOdds, Tile},
};

/// The opening lasts until this tile is made.
const OPENING_END_TILE: Tile = Tile::from_rank(8);
/// In the opening the allowed risk is multiplied by this. The network's risks are then mostly its
/// own error, which would keep the weights from taking the tiles to their home while that is easy.
const OPENING_RISK_FACTOR: f32 = 20.0;

/// Lets a search on the weights choose among the moves that a search on the risk network allows.
pub struct VetoStrategy {
    network: Box<dyn Strategy>,
    weights: Box<dyn Strategy>,
    /// As in [`SearchSettings`](super::SearchSettings).
    allowed_risk: f32,
    /// Whether the weights have no say in the endgame. Its risks are so high and last so long that
    /// the little that each move may add would lose many games.
    skips_endgame: bool,
}

impl VetoStrategy {
    /// `network` is the player on the risk network, with its tables.
    pub fn new(network: Box<dyn Strategy>, context: &SearchContext) -> Self {
        let settings = context.settings.for_vetoable_weights();
        let heuristic = Arc::new(HeuristicEvaluator::new(&context.weights));
        let weights = Expectimax::new(heuristic, &context.odds, &settings, context.cancel.clone());
        Self {
            network,
            weights: Box::new(weights),
            allowed_risk: settings.allowed_risk,
            skips_endgame: context.endgame_tables.is_some(),
        }
    }

    /// Adds the weights' ranking of `board` to the network's `analysis` of it.
    fn add_ranking(&mut self, board: Board, analysis: MoveAnalysis) -> MoveAnalysis {
        if self.skips_endgame && is_endgame(Bitboard::pack(board)) {
            return analysis;
        }
        let allowed_risk = if board.max_tile() < OPENING_END_TILE {
            OPENING_RISK_FACTOR * self.allowed_risk
        } else {
            self.allowed_risk
        };
        let Some(is_vetoed) = vetoed_moves(&analysis, allowed_risk) else {
            return analysis;
        };
        let by_weights = self.weights.analyse(board);
        MoveAnalysis {
            weights: WeightsRole::Vetoable(VetoableRanking {
                values: by_weights.values,
                basis: by_weights.basis,
                loss: by_weights.loss,
                is_vetoed,
            }),
            ..analysis
        }
    }
}

/// Whether each of [`Direction::ALL`] has a [`MoveAnalysis::risk_cost`] above `allowed_risk`.
/// `None` if the values are a table's, or no move is legal.
fn vetoed_moves(analysis: &MoveAnalysis, allowed_risk: f32) -> Option<[bool; 4]> {
    let costs = Direction::ALL.map(|direction| analysis.risk_cost(direction));
    let is_by_network = costs.iter().any(Option::is_some);
    is_by_network.then(|| costs.map(|cost| cost > Some(allowed_risk)))
}

impl Strategy for VetoStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let analysis = self.network.analyse(board);
        let stopwatch = Stopwatch::start(true);
        let analysis = self.add_ranking(board, analysis);
        self.network.charge_time(stopwatch.elapsed());
        analysis
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        let analysis = self.network.analyse_speculatively(board, chance);
        self.add_ranking(board, analysis)
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.network.set_spawn_odds(odds);
        self.weights.set_spawn_odds(odds);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert_eq, prop_assume, proptest};

    use super::*;
    use crate::{
        engine::{
            eval::{LoadedEvaluator, risk::RiskEvaluator},
            search::{MoveChooser, SearchEffort, ValueSource, build, test_context, test_player},
        },
        game::{SimulatedGame, any_board},
    };

    fn player(allowed_risk: f32) -> VetoStrategy {
        let mut context = test_context(SearchEffort::Depth(2));
        context.evaluator = LoadedEvaluator::Risk(RiskEvaluator::built_in());
        context.settings.allowed_risk = allowed_risk;
        VetoStrategy::new(build(&context), &context)
    }

    #[test]
    fn the_same_share_of_risk_is_allowed_on_a_safe_board_and_vetoed_on_a_risky_one() {
        let vetoed = |risk: f32| {
            let analysis = MoveAnalysis {
                values: [Some(-risk), Some(-1.2 * risk), None, Some(-1.0)],
                basis: ValueSource::Risk(2),
                loss: 1.0,
                weights: WeightsRole::Unused,
            };
            vetoed_moves(&analysis, 0.004).unwrap()
        };
        assert_eq!(vetoed(0.0001), [false, false, false, true]);
        assert_eq!(vetoed(0.1), [false, true, false, true]);
    }

    #[test]
    fn in_the_opening_the_weights_take_the_tiles_home_from_the_far_corner() {
        let mut player = player(crate::config::Config::default().search.allowed_risk);
        let start = "0000000100021235".parse().unwrap();
        for seed in 0..100 {
            let mut game = SimulatedGame::new(seed, SpawnOdds::with_four_chance(0.1), start);
            while game.board.max_tile().value() < 128 {
                game.play(player.analyse(game.board).best_move().unwrap());
            }
            let [top_left, top_right, bottom_left, bottom_right] =
                Bitboard::pack(game.board).corner_sums();
            assert!(top_left + top_right > bottom_left + bottom_right, "{seed}");
        }
    }

    #[test]
    fn the_allowed_risk_ranges_from_the_network_alone_to_the_weights_alone() {
        let players = std::cell::RefCell::new((player(0.0), player(1.0), test_player(2)));
        proptest!(crate::seeded_cases(200), |(board in any_board(9))| {
            prop_assume!(!board.is_game_over());
            let (strict, free, weights) = &mut *players.borrow_mut();
            let first_choice = weights.analyse(board).best_move();

            let strict = strict.analyse(board);
            prop_assert_eq!(strict.added_risk(), Some(0.0));
            let is_veto = strict.chooser() == Some(MoveChooser::Veto);
            prop_assert_eq!(is_veto, strict.best_move() != first_choice);

            let free = free.analyse(board);
            prop_assert_eq!(free.best_move(), first_choice);
            prop_assert_eq!(free.chooser(), Some(MoveChooser::Weights));
        });
    }
}
