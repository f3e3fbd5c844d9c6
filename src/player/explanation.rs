//! What each weight makes of each move.

use crate::{
    config::Config,
    engine::{
        eval::{
            Evaluator, HeuristicEvaluator, HeuristicTerm, HeuristicWeights, ScaledHeuristic,
            best_orientation,
        },
        search::{MoveAnalysis, StrategyKind},
    },
    game::{Bitboard, Board, BoardSize, Direction, Symmetry},
};

/// So many reasons are named at most.
const MAX_REASONS: usize = 3;
/// One with less than this share of the greatest is not worth naming.
const MIN_REASON_SHARE: f64 = 0.05;

/// The weights' verdict on the board after one move, with no search.
pub struct HeuristicBreakdown {
    pub terms: Vec<HeuristicTerm>,
}

impl HeuristicBreakdown {
    pub fn static_value(&self) -> f64 {
        self.terms.iter().map(|term| term.contribution).sum()
    }
}

/// Why the best move beats the next best.
pub struct BestMoveExplanation {
    pub best: Direction,
    pub runner_up: Direction,
    /// The weights that favour the best move most, each with by how much; the greatest first.
    pub reasons: Vec<HeuristicTerm>,
    /// What the search adds to the lead that the weights give. It may be negative.
    pub search_contribution: f64,
}

/// Takes a config's heuristic apart, whether or not the config plays by it.
pub struct HeuristicExplainer {
    weights: HeuristicWeights,
    heuristic: HeuristicEvaluator,
    reorients_board: bool,
}

impl HeuristicExplainer {
    pub fn new(config: &Config) -> Self {
        let turns_board =
            config.search.any_corner && config.search.strategy == StrategyKind::Expectimax;
        Self {
            weights: config.heuristic.clone(),
            heuristic: HeuristicEvaluator::new(&config.heuristic),
            reorients_board: turns_board,
        }
    }

    /// `None` for an illegal move.
    pub fn breakdown(&self, board: Board, direction: Direction) -> Option<HeuristicBreakdown> {
        let slide = board.slide(direction)?;
        let fitted = ScaledHeuristic::new(&self.weights, board.size());
        let breakdown = |after| HeuristicBreakdown {
            terms: fitted.terms(after),
        };
        let is_classic = board.size() == BoardSize::CLASSIC;
        let value = |board| match is_classic {
            true => self.heuristic.value(Bitboard::pack(board)),
            false => breakdown(board).static_value() as f32,
        };
        let turn = if self.reorients_board {
            best_orientation(board, value)
        } else {
            Symmetry::IDENTITY
        };
        // The classic search sees the largest tiles as a bitboard has them.
        Some(breakdown(match is_classic {
            true => Bitboard::pack(turn.apply_to_board(board)).afterstates()
                [turn.apply_to_direction(direction) as usize]
                .unpack(),
            false => turn.apply_to_board(slide.after),
        }))
    }

    /// For an `analysis` of `board` that went by these weights. `None` with fewer than two legal moves.
    pub fn explain_best_move(
        &self,
        board: Board,
        analysis: &MoveAnalysis,
    ) -> Option<BestMoveExplanation> {
        let best = analysis.best_move()?;
        let mut others = *analysis;
        others.values[best as usize] = None;
        let next = others.best_move()?;
        let ahead = self.breakdown(board, best)?;
        let behind = self.breakdown(board, next)?;

        let gain = |(ahead, behind): (&HeuristicTerm, &HeuristicTerm)| HeuristicTerm {
            name: ahead.name,
            contribution: ahead.contribution - behind.contribution,
        };
        let mut reasons: Vec<HeuristicTerm> =
            ahead.terms.iter().zip(&behind.terms).map(gain).collect();
        reasons.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
        reasons.truncate(MAX_REASONS);
        let least = MIN_REASON_SHARE * reasons[0].contribution.max(0.0);
        reasons.retain(|reason| reason.contribution > least);

        let searched_lead = f64::from(analysis.value(best)? - analysis.value(next)?);
        Some(BestMoveExplanation {
            best,
            runner_up: next,
            reasons,
            search_contribution: searched_lead - (ahead.static_value() - behind.static_value()),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{engine::search::test_player, game::any_board};

    #[test]
    fn the_terms_add_up_to_the_value_that_a_player_gives_with_no_search() {
        let explainer = HeuristicExplainer::new(&Config::default());
        proptest!(crate::seeded_cases(300), |(board in any_board(17))| {
            let analysis = test_player(1).analyse(board);
            for direction in Direction::ALL {
                let breakdown = explainer.breakdown(board, direction);
                prop_assert_eq!(breakdown.is_some(), analysis.value(direction).is_some());
                let Some((breakdown, value)) = breakdown.zip(analysis.value(direction)) else { continue };
                let rounding = 1e-6 * breakdown.terms.iter().map(|term| term.contribution.abs()).sum::<f64>();
                prop_assert!((breakdown.static_value() - f64::from(value)).abs() <= rounding);
            }
        });
    }
}
