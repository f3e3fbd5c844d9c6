//! Gives the endgame to the search on the risk network, and says when a table has decided a move.

use std::time::Duration;

use super::{MoveAnalysis, SearchContext, Strategy, ValueSource, build};
use crate::{
    engine::{
        endgame::EndgameTables,
        eval::{
            LoadedEvaluator,
            risk::{RiskEvaluator, formation::is_endgame},
        },
    },
    game::{Bitboard, Board, SpawnOdds},
};

/// Plays the endgame by the risk network and the tables, whatever evaluator plays before it.
pub struct EndgameStrategy {
    network: Box<dyn Strategy>,
    /// Plays until the endgame. `None` if the network does that too.
    earlier: Option<Box<dyn Strategy>>,
    tables: EndgameTables,
}

impl EndgameStrategy {
    /// `tables` are those of `context`.
    pub fn new(context: &SearchContext, tables: EndgameTables) -> Self {
        let (network, earlier) = match context.evaluator {
            LoadedEvaluator::Risk(_) => (build(context), None),
            LoadedEvaluator::Heuristic(_) | LoadedEvaluator::Learned(_) => {
                let with_network = SearchContext {
                    evaluator: LoadedEvaluator::Risk(RiskEvaluator::built_in()),
                    ..context.clone()
                };
                (build(&with_network), Some(build(context)))
            }
        };
        Self {
            network,
            earlier,
            tables: tables.for_odds(&context.odds),
        }
    }

    /// Has the strategy for `board` make its `analysis`.
    fn dispatch(
        &mut self,
        board: Board,
        analysis: impl FnOnce(&mut dyn Strategy) -> MoveAnalysis,
    ) -> MoveAnalysis {
        match &mut self.earlier {
            Some(earlier) if !is_endgame(Bitboard::pack(board)) => analysis(&mut **earlier),
            _ => {
                let by_network = analysis(&mut *self.network);
                self.as_table_analysis(board, by_network)
                    .unwrap_or(by_network)
            }
        }
    }

    /// The network's `analysis` under a table's name, with chances for its risks. `None` unless a
    /// table holds the board after the best move.
    fn as_table_analysis(&self, board: Board, analysis: MoveAnalysis) -> Option<MoveAnalysis> {
        let packed = Bitboard::pack(board);
        let best = analysis.highest_valued().filter(|_| is_endgame(packed))?;
        let (name, _) = self.tables.probe(packed.afterstates()[best as usize])?;
        Some(MoveAnalysis {
            values: analysis.values.map(|value| Some(1.0 + value?)),
            basis: ValueSource::Table(name),
            ..analysis
        })
    }
}

impl Strategy for EndgameStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        self.dispatch(board, |strategy| strategy.analyse(board))
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        self.dispatch(board, |strategy| {
            strategy.analyse_speculatively(board, chance)
        })
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.tables = self.tables.for_odds(odds);
        self.network.set_spawn_odds(odds);
        if let Some(earlier) = &mut self.earlier {
            earlier.set_spawn_odds(odds);
        }
    }

    fn charge_time(&mut self, time: Duration) {
        self.network.charge_time(time);
    }
}
