//! Combines the endgame tables with a search.

use std::time::Duration;

use super::{MoveAnalysis, Strategy, ValueSource, WeightsRole, budget::Stopwatch};
use crate::{
    engine::{
        endgame::{EndgameAdvice, EndgameAdviser},
        eval::LoadedEvaluator,
    },
    game::{Board, Direction, SpawnOdds},
};

/// Unless the table's best chance is above this, the table decides alone: the search would only
/// blur its judgement of a real risk.
const MIN_BLEND_CHANCE: f32 = 0.9;

/// How a table's chances and the search's values are combined in the last moves before a target.
/// The search is needed there because the table ignores what follows the target.
#[derive(Clone, Copy)]
pub struct TableSearchBlend {
    /// The search takes part once the tiles add up to within this much of the target.
    max_shortfall: u32,
    /// The cost of missing the target, as a multiple of the cost of losing.
    miss_penalty: f32,
}

impl TableSearchBlend {
    /// The blend that suits a search on this evaluator.
    pub fn for_evaluator(evaluator: &LoadedEvaluator) -> Self {
        match evaluator {
            // The network's error is proportional to its risk, and would otherwise outweigh the
            // table's finer differences.
            LoadedEvaluator::Risk(_) => Self {
                max_shortfall: 0,
                miss_penalty: 8.0,
            },
            // The search already penalises the failures that it sees, and a late target is often
            // not fatal.
            LoadedEvaluator::Heuristic(_) | LoadedEvaluator::Learned(_) => Self {
                max_shortfall: 8,
                miss_penalty: 0.3,
            },
        }
    }

    /// Returns the search's analysis if there is no `advice`, a blend of both near the target, and
    /// otherwise the table's chances. `search` is called only if it is needed.
    pub fn combine(
        self,
        board: Board,
        advice: Option<EndgameAdvice>,
        search: impl FnOnce() -> MoveAnalysis,
    ) -> MoveAnalysis {
        let Some(advice) = advice else {
            return search();
        };
        let best_chance = advice.chances.into_iter().fold(0.0, f32::max);
        if advice.shortfall > self.max_shortfall || best_chance <= MIN_BLEND_CHANCE {
            let chance = |direction: Direction| {
                board
                    .slide(direction)
                    .map(|_| advice.chances[direction as usize])
            };
            return MoveAnalysis {
                values: Direction::ALL.map(chance),
                basis: ValueSource::Table(advice.formation),
                loss: 1.0,
                weights: WeightsRole::Unused,
            };
        }
        // The search sees how the merges after the target will go, and the table sees what each
        // move risks until then.
        let mut analysis = search();
        for (value, chance) in analysis.values.iter_mut().zip(advice.chances) {
            if let Some(value) = value {
                *value -= (best_chance - chance) * analysis.loss * self.miss_penalty;
            }
        }
        analysis
    }
}

/// Plays by the endgame tables where they apply, and by another strategy elsewhere.
pub struct EndgameStrategy {
    fallback: Box<dyn Strategy>,
    adviser: EndgameAdviser,
    blend: TableSearchBlend,
}

impl EndgameStrategy {
    pub fn new(
        fallback: Box<dyn Strategy>,
        adviser: EndgameAdviser,
        blend: TableSearchBlend,
    ) -> Self {
        Self {
            fallback,
            adviser,
            blend,
        }
    }
}

impl Strategy for EndgameStrategy {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        let stopwatch = Stopwatch::start(true);
        let advice = self.adviser.advise(board);
        self.fallback.charge_time(stopwatch.elapsed());
        let analysis = self
            .blend
            .combine(board, advice, || self.fallback.analyse(board));
        if analysis.basis.is_table() {
            self.fallback.record_move();
        }
        analysis
    }

    fn analyse_speculatively(&mut self, board: Board, chance: f64) -> MoveAnalysis {
        self.blend.combine(board, self.adviser.advise(board), || {
            self.fallback.analyse_speculatively(board, chance)
        })
    }

    fn set_spawn_odds(&mut self, odds: &SpawnOdds) {
        self.adviser.set_spawn_odds(odds);
        self.fallback.set_spawn_odds(odds);
    }

    fn charge_time(&mut self, time: Duration) {
        self.fallback.charge_time(time);
    }
}
