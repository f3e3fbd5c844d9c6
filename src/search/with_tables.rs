use super::{Analysis, Basis, Strategy, budget::Stopwatch};
use crate::{
    endgame::{EndgameAdvice, EndgameAdviser},
    eval::LoadedEvaluator,
    game::{Board, Direction, SpawnOdds},
};

/// With a lower chance than this the search has no say, since it would only blur a table's judgement of a real risk.
const NEARLY_SURE: f32 = 0.9;

/// How a table and the search share the last moves to a target. The table knows nothing of what comes after it.
#[derive(Clone, Copy)]
pub struct Blend {
    /// By how much the tiles may still fall short of the target when the search begins to have a say.
    from_shortfall: u32,
    /// What a missed target counts for, as a share of the cost of losing.
    miss: f32,
}

impl Blend {
    pub fn for_evaluator(evaluator: &LoadedEvaluator) -> Self {
        match evaluator {
            // The network errs by a share of its risk, which would drown the table's finer differences.
            LoadedEvaluator::Risk(_) => Self { from_shortfall: 0, miss: 8.0 },
            // The search already charges for the ways to fail that it sees, and a late target is often not fatal.
            LoadedEvaluator::Heuristic(_) | LoadedEvaluator::Learned(_) => Self { from_shortfall: 8, miss: 0.3 },
        }
    }

    /// The table's verdict, the search's, or near the target both.
    pub fn verdict(self, board: Board, advice: Option<EndgameAdvice>, search: impl FnOnce() -> Analysis) -> Analysis {
        let Some(advice) = advice else { return search() };
        let best = advice.chances.into_iter().fold(0.0, f32::max);
        if advice.shortfall > self.from_shortfall || best <= NEARLY_SURE {
            let chance = |direction: Direction| board.slide(direction).map(|_| advice.chances[direction as usize]);
            return Analysis { values: Direction::ALL.map(chance), basis: Basis::Table(advice.formation), loss: 1.0 };
        }
        // The search sees how the merges that follow will go, and the table what each move risks until then.
        let mut analysis = search();
        for (value, chance) in analysis.values.iter_mut().zip(advice.chances) {
            *value = value.map(|value| value - (best - chance) * analysis.loss * self.miss);
        }
        analysis
    }
}

/// Plays by the endgame tables where they apply, and by another strategy elsewhere.
pub struct WithTables {
    strategy: Box<dyn Strategy>,
    adviser: EndgameAdviser,
    blend: Blend,
}

impl WithTables {
    pub fn new(strategy: Box<dyn Strategy>, adviser: EndgameAdviser, blend: Blend) -> Self {
        Self { strategy, adviser, blend }
    }
}

impl Strategy for WithTables {
    fn analyse(&mut self, board: Board) -> Analysis {
        let stopwatch = Stopwatch::start(true);
        let advice = self.adviser.advise(board);
        self.strategy.charge(stopwatch.elapsed());
        let analysis = self.blend.verdict(board, advice, || self.strategy.analyse(board));
        if analysis.basis.is_table() {
            self.strategy.note_move_made();
        }
        analysis
    }

    fn analyse_briefly(&mut self, board: Board, chance: f64) -> Analysis {
        self.blend.verdict(board, self.adviser.advise(board), || self.strategy.analyse_briefly(board, chance))
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.adviser.set_spawn_odds(odds);
        self.strategy.assume_odds(odds);
    }
}
