//! Assembles a complete player, which dispatches each board to a strategy for its size.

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

/// Builds a strategy for the first board, and again whenever the board's size changes.
struct SizeDispatcher {
    context: SearchContext,
    /// The latest board's size, and the strategy for it.
    current: Option<(BoardSize, Box<dyn Strategy>)>,
}

/// Builds a complete player, including the context's endgame tables and 3x3 solver.
pub fn for_any_size(context: SearchContext) -> Box<dyn Strategy> {
    Box::new(SizeDispatcher {
        context,
        current: None,
    })
}

/// Fails if these settings cannot play a board of this size.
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

/// The strategy for 4x4, with the endgame tables if there are any.
fn build_classic(context: &SearchContext) -> Box<dyn Strategy> {
    let strategy = build(context);
    if context.endgames.is_empty() {
        return strategy;
    }
    Box::new(EndgameStrategy::new(
        strategy,
        EndgameAdviser::new(context.endgames.clone()),
        TableSearchBlend::for_evaluator(&context.evaluator),
    ))
}

/// The strategy for a size other than 4x4, with the solver on 3x3 if there is one.
fn build_for_size(context: &SearchContext, size: BoardSize) -> Box<dyn Strategy> {
    let search = match context.settings.strategy {
        StrategyKind::Random | StrategyKind::WeightedRandom => build(context),
        StrategyKind::Greedy => expectimax::build_for_size(context, size, SearchEffort::Depth(1)),
        _ => expectimax::build_for_size(context, size, context.settings.effort),
    };
    match &context.solver {
        Some(solver) if size == BoardSize::MIN => {
            Box::new(SolverStrategy::new(solver.clone(), search))
        }
        _ => search,
    }
}

impl SizeDispatcher {
    /// The strategy for `size`. One that was built for another size is dropped first.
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
