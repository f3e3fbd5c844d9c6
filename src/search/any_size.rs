//! Hands each board to a strategy for its size.

use super::{
    Analysis, Blend, Effort, Needs, Parts, Settings, Strategy, StrategyKind, Unplayable, build, expectimax,
    perfect::Perfect, with_tables::WithTables,
};
use crate::{
    endgame::EndgameAdviser,
    eval::{EvaluatorChoice, HEURISTIC},
    game::{Board, BoardSize, SpawnOdds},
};

struct AnySize {
    parts: Parts,
    /// For the size of the latest board.
    current: Option<(BoardSize, Box<dyn Strategy>)>,
}

/// A whole player, with its tables.
pub fn for_any_size(parts: Parts) -> Box<dyn Strategy> {
    Box::new(AnySize { parts, current: None })
}

/// Whether these settings can play a board of this size.
pub fn check_size(settings: &Settings, size: BoardSize) -> Result<(), Unplayable> {
    use StrategyKind::{Lookahead, Minimax, Neat, Rollout};
    match (settings.strategy, settings.evaluator) {
        _ if size == BoardSize::CLASSIC => Ok(()),
        (strategy @ (Minimax | Lookahead | Rollout | Neat), _) => {
            Err(Unplayable { kind: "strategy", name: strategy.to_string(), size, remedy: "expectimax" })
        }
        (strategy, EvaluatorChoice::Named(evaluator))
            if strategy.needs() == Needs::Evaluator && evaluator != HEURISTIC =>
        {
            Err(Unplayable { kind: "evaluator", name: evaluator.name.to_owned(), size, remedy: "auto" })
        }
        _ => Ok(()),
    }
}

fn classic(parts: &Parts) -> Box<dyn Strategy> {
    let strategy = build(parts);
    if parts.endgames.is_empty() {
        return strategy;
    }
    Box::new(WithTables::new(
        strategy,
        EndgameAdviser::new(parts.endgames.clone()),
        Blend::for_evaluator(&parts.evaluator),
    ))
}

fn sized(parts: &Parts, size: BoardSize) -> Box<dyn Strategy> {
    let search = match parts.settings.strategy {
        StrategyKind::Random | StrategyKind::WeightedRandom => build(parts),
        StrategyKind::Greedy => expectimax::build_sized(parts, size, Effort::Depth(1)),
        _ => expectimax::build_sized(parts, size, parts.settings.effort),
    };
    match &parts.solver {
        Some(solver) if size == BoardSize::MIN => Box::new(Perfect::new(solver.clone(), search)),
        _ => search,
    }
}

impl AnySize {
    fn for_size(&mut self, size: BoardSize) -> &mut dyn Strategy {
        self.current.take_if(|(current, _)| *current != size);
        let (_, strategy) = self.current.get_or_insert_with(|| {
            let mut strategy = if size == BoardSize::CLASSIC { classic(&self.parts) } else { sized(&self.parts, size) };
            strategy.assume_odds(&self.parts.odds);
            (size, strategy)
        });
        &mut **strategy
    }
}

impl Strategy for AnySize {
    fn check_size(&self, size: BoardSize) -> Result<(), Unplayable> {
        check_size(&self.parts.settings, size)
    }

    fn analyse(&mut self, board: Board) -> Analysis {
        self.for_size(board.size()).analyse(board)
    }

    fn analyse_briefly(&mut self, board: Board, chance: f64) -> Analysis {
        self.for_size(board.size()).analyse_briefly(board, chance)
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.parts.odds = odds.clone();
        if let Some((_, strategy)) = &mut self.current {
            strategy.assume_odds(odds);
        }
    }
}
