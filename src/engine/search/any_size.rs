//! Assembles a complete player, which dispatches each board to a strategy for its size.

use super::{
    MoveAnalysis, SearchContext, SearchEffort, SearchSettings, Strategy, StrategyKind,
    StrategyRequirement, UnsupportedSizeError, ValueSource, WeightsRole, build,
    endgame_strategy::EndgameStrategy, expectimax, perfect::SolverStrategy, veto::VetoStrategy,
};
use crate::{
    engine::eval::{EvaluatorChoice, HEURISTIC},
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

/// The strategy for 4x4, with the endgame tables and the veto if the context has them.
fn build_classic(context: &SearchContext) -> Box<dyn Strategy> {
    let mut strategy = match &context.endgame_tables {
        Some(tables) => Box::new(EndgameStrategy::new(context, tables.clone())),
        None => build(context),
    };
    if context.has_veto {
        strategy = Box::new(VetoStrategy::new(strategy, context));
    }
    strategy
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

    /// Marks `analysis` as the weights' own, if they alone have valued a board of this size.
    fn with_weights_role(&self, size: BoardSize, mut analysis: MoveAnalysis) -> MoveAnalysis {
        let is_searched = matches!(analysis.basis, ValueSource::Depth(_));
        if is_searched && self.context.searches_by_weights_alone(size) {
            analysis.weights = WeightsRole::Sole;
        }
        analysis
    }
}

impl Strategy for SizeDispatcher {
    fn check_size(&self, size: BoardSize) -> Result<(), UnsupportedSizeError> {
        check_size(&self.context.settings, size)
    }

    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let analysis = self.for_size(board.size()).analyse(board);
        self.with_weights_role(board.size(), analysis)
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        let analysis = self
            .for_size(board.size())
            .analyse_speculatively(board, chance);
        self.with_weights_role(board.size(), analysis)
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.context.odds = odds.clone();
        if let Some((_, strategy)) = &mut self.current {
            strategy.set_spawn_odds(odds);
        }
    }
}
