//! How a player plays, as opposed to how much it scores.

use std::iter::Sum;

use serde::Serialize;

use super::statistics::ratio;
use crate::{
    engine::search::{MoveAnalysis, MoveChooser},
    game::{Board, Cell, Tile},
};

/// Before this tile, no corner has been settled on.
const MIN_HOME_TILE: Tile = Tile::from_rank(7);

/// Counts over the moves that were chosen with the board seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct StyleTally {
    pub moves: u64,
    pub table_moves: u64,
    weights_moves: u64,
    vetoes: u64,
    /// The moves made with a tile of at least [`MIN_HOME_TILE`].
    settled_moves: u64,
    /// Those of them with the largest tile at home.
    home_moves: u64,
    empty_cells: u64,
    /// The sum of [`MoveAnalysis::added_risk`].
    added_risk: f64,
    /// The sum of the [`MoveAnalysis::risk_cost`] of the weights' first choices.
    weights_cost: f64,
}

impl StyleTally {
    /// Counts the best move of `analysis`, which is of `board`.
    pub fn record(&mut self, board: Board, analysis: &MoveAnalysis, home: Cell) {
        let chooser = analysis.chooser();
        let max_tile = board.max_tile();
        let is_settled = max_tile >= MIN_HOME_TILE;
        self.moves += 1;
        self.table_moves += u64::from(chooser == Some(MoveChooser::Table));
        self.weights_moves += u64::from(chooser == Some(MoveChooser::Weights));
        self.vetoes += u64::from(chooser == Some(MoveChooser::Veto));
        self.settled_moves += u64::from(is_settled);
        self.home_moves += u64::from(is_settled && board[home] == max_tile);
        self.empty_cells += board.empty_cells().count() as u64;
        self.added_risk += f64::from(analysis.added_risk().unwrap_or(0.0));
        let first_choice = analysis
            .by_weights()
            .and_then(|weights| weights.best_move());
        let cost = first_choice.and_then(|direction| analysis.risk_cost(direction));
        self.weights_cost += f64::from(cost.unwrap_or(0.0));
    }

    /// The mean over all moves, of which those of the endgame add none.
    pub fn added_risk_per_move(&self) -> f64 {
        self.added_risk / self.moves.max(1) as f64
    }

    pub fn style(&self) -> PlayStyle {
        let weighed_moves = self.weights_moves + self.vetoes;
        PlayStyle {
            weights_share: ratio(self.weights_moves, weighed_moves),
            veto_share: ratio(self.vetoes, weighed_moves),
            home_share: ratio(self.home_moves, self.settled_moves),
            empty_cells: ratio(self.empty_cells, self.moves),
            added_risk: self.added_risk_per_move(),
            weights_cost: self.weights_cost / weighed_moves.max(1) as f64,
        }
    }
}

impl Sum for StyleTally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            moves: a.moves + b.moves,
            table_moves: a.table_moves + b.table_moves,
            weights_moves: a.weights_moves + b.weights_moves,
            vetoes: a.vetoes + b.vetoes,
            settled_moves: a.settled_moves + b.settled_moves,
            home_moves: a.home_moves + b.home_moves,
            empty_cells: a.empty_cells + b.empty_cells,
            added_risk: a.added_risk + b.added_risk,
            weights_cost: a.weights_cost + b.weights_cost,
        })
    }
}

/// The means of a [`StyleTally`]. The field names are those of `bench --json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PlayStyle {
    /// Of the moves in which the weights had a say, those that were the weights' first choice.
    pub weights_share: f64,
    /// Of the same moves, those on which the network vetoed that choice.
    pub veto_share: f64,
    /// Of the moves from [`MIN_HOME_TILE`] on, those with the largest tile in the home corner.
    pub home_share: f64,
    /// The mean number of empty cells before a move.
    pub empty_cells: f64,
    /// See [`StyleTally::added_risk_per_move`].
    pub added_risk: f64,
    /// The mean [`MoveAnalysis::risk_cost`] of the weights' first choice, vetoed or not. The veto
    /// caps `added_risk`, so this tells better weights from worse in far fewer games.
    #[serde(skip)]
    pub weights_cost: f64,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::search::{ValueSource, WeightsRole, test_player};

    #[test]
    fn shares_leave_out_the_moves_of_tables_and_those_before_a_large_tile() {
        let mut tally = StyleTally::default();
        for (board, is_by_table) in [
            ("2 . . . / . . . . / . . . . / . . . 64", false),
            ("128 . . . / . . . . / . . . . / . . . 2", false),
            ("2 4 . . / . . . . / . . . . / . . 4 128", true),
        ] {
            let board: Board = board.parse().unwrap();
            let mut analysis = test_player(1).analyse(board);
            if is_by_table {
                analysis.basis = ValueSource::Table("any");
                analysis.weights = WeightsRole::Unused;
            }
            tally.record(board, &analysis, Cell::new(0, 0));
        }
        let style = [tally, tally].into_iter().sum::<StyleTally>().style();
        assert_eq!(
            [
                style.weights_share,
                style.veto_share,
                style.home_share,
                style.empty_cells
            ],
            [1.0, 0.0, 0.5, 40.0 / 3.0]
        );
    }
}
