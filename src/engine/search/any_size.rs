//! Hands each board to a strategy for its size.

use super::{
    MoveAnalysis, SearchContext, SearchEffort, SearchSettings, Strategy, StrategyKind,
    StrategyRequirement, TableSearchBlend, UnsupportedSizeError, build,
    endgame_strategy::EndgameStrategy, expectimax, perfect::SolverStrategy,
};
use crate::{
    engine::{
        endgame::EndgameAdviser,
        eval::{EvaluatorChoice, HEURISTIC},
    },
    game::{Board, BoardSize, SpawnOdds},
};

struct SizeDispatcher {
    context: SearchContext,
    /// For the size of the latest board.
    current: Option<(BoardSize, Box<dyn Strategy>)>,
}

/// A whole player, with its tables.
pub fn for_any_size(parts: SearchContext) -> Box<dyn Strategy> {
    Box::new(SizeDispatcher {
        context: parts,
        current: None,
    })
}

/// Whether these settings can play a board of this size.
pub fn check_size(settings: &SearchSettings, size: BoardSize) -> Result<(), UnsupportedSizeError> {
    use StrategyKind::{Lookahead, Minimax, Neat, Rollout};
    match (settings.strategy, settings.evaluator) {
        _ if size == BoardSize::CLASSIC => Ok(()),
        (strategy @ (Minimax | Lookahead | Rollout | Neat), _) => Err(UnsupportedSizeError {
            kind: "strategy",
            name: strategy.to_string(),
            size,
            alternative: "expectimax",
        }),
        (strategy, EvaluatorChoice::Named(evaluator))
            if strategy.requirement() == StrategyRequirement::Evaluator
                && evaluator != HEURISTIC =>
        {
            Err(UnsupportedSizeError {
                kind: "evaluator",
                name: evaluator.name.to_owned(),
                size,
                alternative: "auto",
            })
        }
        _ => Ok(()),
    }
}

fn build_classic(parts: &SearchContext) -> Box<dyn Strategy> {
    let strategy = build(parts);
    if parts.endgames.is_empty() {
        return strategy;
    }
    Box::new(EndgameStrategy::new(
        strategy,
        EndgameAdviser::new(parts.endgames.clone()),
        TableSearchBlend::for_evaluator(&parts.evaluator),
    ))
}

fn build_for_size(parts: &SearchContext, size: BoardSize) -> Box<dyn Strategy> {
    let search = match parts.settings.strategy {
        StrategyKind::Random | StrategyKind::WeightedRandom => build(parts),
        StrategyKind::Greedy => expectimax::build_for_size(parts, size, SearchEffort::Depth(1)),
        _ => expectimax::build_for_size(parts, size, parts.settings.effort),
    };
    match &parts.solver {
        Some(solver) if size == BoardSize::MIN => {
            Box::new(SolverStrategy::new(solver.clone(), search))
        }
        _ => search,
    }
}

impl SizeDispatcher {
    fn for_size(&mut self, size: BoardSize) -> &mut dyn Strategy {
        self.current.take_if(|(current, _)| *current != size);
        let (_, strategy) = self.current.get_or_insert_with(|| {
            let mut strategy = if size == BoardSize::CLASSIC {
                build_classic(&self.context)
            } else {
                build_for_size(&self.context, size)
            };
            strategy.set_spawn_odds(&self.context.odds);
            (size, strategy)
        });
        &mut **strategy
    }
}

impl Strategy for SizeDispatcher {
    fn check_size(&self, size: BoardSize) -> Result<(), UnsupportedSizeError> {
        check_size(&self.context.settings, size)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        self.for_size(board.size()).analyse(board)
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        self.for_size(board.size())
            .analyse_speculatively(board, chance)
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.context.odds = odds.clone();
        if let Some((_, strategy)) = &mut self.current {
            strategy.set_spawn_odds(odds);
        }
    }
}
