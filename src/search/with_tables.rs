use super::{Analysis, Basis, Strategy};
use crate::{
    endgame::Adviser,
    game::{Board, Direction, SpawnOdds, Tile},
};

/// Tables made for odds this near the game's still play better than the search alone.
const FOUR_CHANCE_TOLERANCE: f64 = 0.11;

/// The share of the cost of losing that a missed target counts for. It is small because the
/// search already charges for the ways to fail that it sees, and a late target is rarely fatal.
const RISK_SHARE: f32 = 0.03;

/// Plays by the endgame tables where they apply, and by another strategy elsewhere.
pub struct WithTables<S> {
    strategy: S,
    adviser: Adviser,
    /// The cost of losing, in the strategy's points.
    loss: f32,
    suits_odds: bool,
}

impl<S> WithTables<S> {
    pub fn new(strategy: S, adviser: Adviser, loss: f32) -> Self {
        Self { strategy, adviser, loss, suits_odds: true }
    }
}

impl<S: Strategy> Strategy for WithTables<S> {
    fn analyse(&mut self, board: Board) -> Analysis {
        let began = std::time::Instant::now();
        let advice = self.suits_odds.then(|| self.adviser.advise(board)).flatten();
        let Some(advice) = advice else { return self.strategy.analyse(board) };
        if advice.is_nearly_done {
            // The search sees how the merges that follow will go, and the table what each move risks until then.
            let mut analysis = self.strategy.analyse(board);
            let best = advice.chances.into_iter().fold(0.0, f32::max);
            for (value, chance) in analysis.values.iter_mut().zip(advice.chances) {
                *value = value.map(|value| value - (best - chance) * self.loss * RISK_SHARE);
            }
            return analysis;
        }
        self.strategy.note_move_made(began.elapsed());
        let values = Direction::ALL.map(|direction| board.slide(direction).map(|_| advice.chances[direction as usize]));
        Analysis { values, basis: Basis::Table(advice.formation) }
    }

    fn assume_odds(&mut self, odds: &SpawnOdds) {
        self.suits_odds = odds.iter().all(|(tile, _)| tile <= Tile::FOUR)
            && (odds.chance(Tile::FOUR) - f64::from(self.adviser.four_chance())).abs() <= FOUR_CHANCE_TOLERANCE;
        self.strategy.assume_odds(odds);
    }
}
