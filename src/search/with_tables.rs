use super::{Analysis, Basis, Strategy, budget::Stopwatch};
use crate::{
    endgame::{Advice, Adviser},
    game::{Board, Direction, SpawnOdds},
};

/// The share of the cost of losing that a missed target counts for. It is below 1 because the search already
/// charges for the ways to fail that it sees, and a late target is often not fatal.
const RISK_SHARE: f32 = 0.3;

/// Plays by the endgame tables where they apply, and by another strategy elsewhere.
pub struct WithTables {
    strategy: Box<dyn Strategy>,
    adviser: Adviser,
}

impl WithTables {
    pub fn new(strategy: Box<dyn Strategy>, adviser: Adviser) -> Self {
        Self { strategy, adviser }
    }
}

/// The table's verdict, the search's, or near the target both.
fn combine(board: Board, advice: Option<Advice>, search: impl FnOnce() -> Analysis) -> Analysis {
    let Some(advice) = advice else { return search() };
    if !advice.is_nearly_done {
        let values = Direction::ALL.map(|direction| board.slide(direction).map(|_| advice.chances[direction as usize]));
        return Analysis { values, basis: Basis::Table(advice.formation), loss: 1.0 };
    }
    // The search sees how the merges that follow will go, and the table what each move risks until then.
    let mut analysis = search();
    let best = advice.chances.into_iter().fold(0.0, f32::max);
    for (value, chance) in analysis.values.iter_mut().zip(advice.chances) {
        *value = value.map(|value| value - (best - chance) * analysis.loss * RISK_SHARE);
    }
    analysis
}

impl Strategy for WithTables {
    fn analyse(&mut self, board: Board) -> Analysis {
        let stopwatch = Stopwatch::start(true);
        let advice = self.adviser.advise(board);
        self.strategy.charge(stopwatch.elapsed());
        let analysis = combine(board, advice, || self.strategy.analyse(board));
        if let Basis::Table(_) = analysis.basis {
            self.strategy.note_move_made();
        }
        analysis
    }

    fn analyse_briefly(&mut self, board: Board, chance: f64) -> Analysis {
        combine(board, self.adviser.advise(board), || self.strategy.analyse_briefly(board, chance))
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.adviser.assume_odds(odds);
        self.strategy.assume_odds(odds);
    }
}
