use super::{MoveAnalysis, Strategy, ValueSource, budget::Stopwatch};
use crate::{
    engine::{
        endgame::{EndgameAdvice, EndgameAdviser},
        eval::LoadedEvaluator,
    },
    game::{Board, Direction, SpawnOdds},
};

/// With a lower chance than this the search has no say, since it would only blur a table's judgement of a real risk.
const MIN_BLEND_CHANCE: f32 = 0.9;

/// How a table and the search share the last moves to a target. The table knows nothing of what comes after it.
#[derive(Clone, Copy)]
pub struct TableSearchBlend {
    /// By how much the tiles may still fall short of the target when the search begins to have a say.
    max_shortfall: u32,
    /// What a missed target counts for, as a share of the cost of losing.
    miss_penalty: f32,
}

impl TableSearchBlend {
    pub fn for_evaluator(evaluator: &LoadedEvaluator) -> Self {
        match evaluator {
            // The network errs by a share of its risk, which would drown the table's finer differences.
            LoadedEvaluator::Risk(_) => Self {
                max_shortfall: 0,
                miss_penalty: 8.0,
            },
            // The search already charges for the ways to fail that it sees, and a late target is often not fatal.
            LoadedEvaluator::Heuristic(_) | LoadedEvaluator::Learned(_) => Self {
                max_shortfall: 8,
                miss_penalty: 0.3,
            },
        }
    }

    /// The table's verdict, the search's, or near the target both.
    pub fn combine(
        self,
        board: Board,
        advice: Option<EndgameAdvice>,
        search: impl FnOnce() -> MoveAnalysis,
    ) -> MoveAnalysis {
        let Some(advice) = advice else {
            return search();
        };
        let best = advice.chances.into_iter().fold(0.0, f32::max);
        if advice.shortfall > self.max_shortfall || best <= MIN_BLEND_CHANCE {
            let chance = |direction: Direction| {
                board
                    .slide(direction)
                    .map(|_| advice.chances[direction as usize])
            };
            return MoveAnalysis {
                values: Direction::ALL.map(chance),
                basis: ValueSource::Table(advice.formation),
                loss: 1.0,
            };
        }
        // The search sees how the merges that follow will go, and the table what each move risks until then.
        let mut analysis = search();
        for (value, chance) in analysis.values.iter_mut().zip(advice.chances) {
            *value = value.map(|value| value - (best - chance) * analysis.loss * self.miss_penalty);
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
        strategy: Box<dyn Strategy>,
        adviser: EndgameAdviser,
        blend: TableSearchBlend,
    ) -> Self {
        Self {
            fallback: strategy,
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
}
