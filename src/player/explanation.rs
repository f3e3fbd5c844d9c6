//! Explains moves by each heuristic weight's contribution to their value.

use crate::{
    config::Config,
    engine::{
        eval::{
            AnySizeHeuristic, Evaluator, HeuristicEvaluator, HeuristicTerm, HeuristicWeights,
            best_orientation,
        },
        search::{MoveAnalysis, StrategyKind},
    },
    game::{Bitboard, Board, BoardSize, Direction, Symmetry},
};

/// An explanation names at most this many reasons, so that it stays short.
const MAX_REASONS: usize = 3;
/// A reason is left out as negligible unless it exceeds this share of the largest one.
const MIN_REASON_SHARE: f64 = 0.05;

/// The static evaluation of one move's afterstate, as one term for each weight.
pub struct HeuristicBreakdown {
    pub terms: Vec<HeuristicTerm>,
}

impl HeuristicBreakdown {
    /// The sum of the terms.
    pub fn static_value(&self) -> f64 {
        self.terms.iter().map(|term| term.contribution).sum()
    }
}

/// Why the best move beats the next best.
pub struct BestMoveExplanation {
    pub best: Direction,
    pub runner_up: Direction,
    /// The weights that favour the best move most, each with its margin, largest first.
    pub reasons: Vec<HeuristicTerm>,
    /// The best move's lead after the search, minus its lead in static evaluation. It may be
    /// negative.
    pub search_contribution: f64,
}

/// Explains moves by a config's heuristic, whether or not the config plays by it.
pub struct HeuristicExplainer {
    weights: HeuristicWeights,
    heuristic: HeuristicEvaluator,
    /// Whether the config's search evaluates a board in its best orientation, if it has no veto.
    reorients_board: bool,
    /// Whether it has a veto on 4x4.
    has_veto: bool,
}

impl HeuristicExplainer {
    pub fn new(config: &Config) -> Self {
        Self {
            weights: config.heuristic.clone(),
            heuristic: HeuristicEvaluator::new(&config.heuristic),
            reorients_board: config.search.any_corner
                && config.search.strategy == StrategyKind::Expectimax,
            has_veto: config.has_veto(),
        }
    }

    /// The terms of the board after this move, as the search sees it. `None` for an illegal move.
    pub fn breakdown(&self, board: Board, direction: Direction) -> Option<HeuristicBreakdown> {
        let slide = board.slide(direction)?;
        let scaled = AnySizeHeuristic::new(&self.weights, board.size());
        let breakdown = |after| HeuristicBreakdown {
            terms: scaled.terms(after),
        };
        let is_classic = board.size() == BoardSize::CLASSIC;
        let static_eval = |board| {
            if is_classic {
                self.heuristic.value(Bitboard::pack(board))
            } else {
                breakdown(board).static_value() as f32
            }
        };
        let is_vetoable = is_classic && self.has_veto;
        let symmetry = if self.reorients_board && !is_vetoable {
            best_orientation(board, static_eval)
        } else {
            Symmetry::IDENTITY
        };
        let after = if is_classic {
            // The 4x4 search moves on a bitboard, which changes the tiles that exceed four bits.
            Bitboard::pack(symmetry.apply_to_board(board)).afterstates()
                [symmetry.apply_to_direction(direction) as usize]
                .unpack()
        } else {
            symmetry.apply_to_board(slide.after)
        };
        Some(breakdown(after))
    }

    /// Compares the two best moves of `analysis`, which must be an analysis of `board` by these
    /// weights. `None` if fewer than two moves are legal.
    pub fn explain_best_move(
        &self,
        board: Board,
        analysis: &MoveAnalysis,
    ) -> Option<BestMoveExplanation> {
        let [best, runner_up, ..] = analysis.ranking()[..] else {
            return None;
        };
        let ahead = self.breakdown(board, best)?;
        let behind = self.breakdown(board, runner_up)?;

        let difference = |(ahead, behind): (&HeuristicTerm, &HeuristicTerm)| HeuristicTerm {
            name: ahead.name,
            contribution: ahead.contribution - behind.contribution,
        };
        let mut reasons: Vec<HeuristicTerm> = ahead
            .terms
            .iter()
            .zip(&behind.terms)
            .map(difference)
            .collect();
        reasons.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
        reasons.truncate(MAX_REASONS);
        let min_contribution = MIN_REASON_SHARE * reasons[0].contribution.max(0.0);
        reasons.retain(|reason| reason.contribution > min_contribution);

        let searched_lead = f64::from(analysis.value(best)? - analysis.value(runner_up)?);
        Some(BestMoveExplanation {
            best,
            runner_up,
            reasons,
            search_contribution: searched_lead - (ahead.static_value() - behind.static_value()),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        engine::search::{test_config, test_player},
        game::any_board,
    };

    #[test]
    fn the_terms_add_up_to_the_value_that_a_player_gives_with_no_search() {
        let explainer = HeuristicExplainer::new(&test_config());
        proptest!(crate::seeded_cases(300), |(board in any_board(17))| {
            let analysis = test_player(1).analyse(board);
            for direction in Direction::ALL {
                let breakdown = explainer.breakdown(board, direction);
                prop_assert_eq!(breakdown.is_some(), analysis.value(direction).is_some());
                let Some((breakdown, value)) = breakdown.zip(analysis.value(direction)) else {
                    continue;
                };
                let magnitudes = breakdown.terms.iter().map(|term| term.contribution.abs());
                let rounding = 1e-6 * magnitudes.sum::<f64>();
                prop_assert!((breakdown.static_value() - f64::from(value)).abs() <= rounding);
            }
        });
    }
}
