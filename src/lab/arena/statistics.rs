//! The statistics of a series of games, and of the difference between two series.

use std::{collections::BTreeMap, time::Duration};

use serde::Serialize;
use strum::VariantArray;

use super::{
    GameStage, SimulatedGameResult,
    style::{PlayStyle, StyleTally},
};
use crate::game::Tile;

/// The statistics of a series of games. The field names are those of `bench --json`.
#[derive(Debug, Serialize)]
pub struct SeriesStatistics {
    pub games: usize,
    pub moves: u64,
    pub mean_score: f64,
    /// The 95% confidence interval of the mean, cut off at 0. One game gives no spread, so both
    /// ends are then its score.
    pub ci95: [f64; 2],
    pub median_score: f64,
    /// The share of games that made each tile.
    pub reached: BTreeMap<Tile, f64>,
    pub cpu_ms_per_move: f64,
    /// The moves for each reading of the board. Above 1 only at the turbo pace.
    pub moves_per_look: f64,
    /// The share of moves that an endgame table or the solution of 3x3 chose.
    pub table_share: f64,
    #[serde(flatten)]
    pub style: PlayStyle,
    /// The stages that any game entered, in order.
    pub stages: Vec<StagePassCounts>,
}

/// How many games came to a stage, and how many of them got through it.
#[derive(Debug, PartialEq, Serialize)]
pub struct StagePassCounts {
    pub name: GameStage,
    /// Excludes the games that were stopped in this stage while they still had a move.
    pub entered: usize,
    pub passed: usize,
}

impl StagePassCounts {
    fn of(stage: GameStage, games: &[SimulatedGameResult]) -> Self {
        let last_boards = games
            .iter()
            .filter(|game| game.stage_history.entry_board(stage).is_some())
            .map(|game| game.last_board);
        let (passed, unpassed): (Vec<_>, Vec<_>) =
            last_boards.partition(|&board| stage.is_passed_by(board));
        let lost = unpassed.iter().filter(|board| board.is_game_over()).count();
        Self {
            name: stage,
            entered: passed.len() + lost,
            passed: passed.len(),
        }
    }
}

impl SeriesStatistics {
    /// Sums up `games`, which took `cpu_time` to play. With no games, every figure is 0.
    pub fn of(games: &[SimulatedGameResult], cpu_time: Duration) -> Self {
        let mut scores: Vec<f64> = games.iter().map(|game| game.score as f64).collect();
        scores.sort_by(f64::total_cmp);
        let (mean_score, ci95) = mean_with_ci95(&scores);
        let score_at = |rank: usize| scores.get(rank).copied().unwrap_or(0.0);
        let reach_rate = |tile| {
            let reached = games
                .iter()
                .filter(|game| game.last_board.max_tile() >= tile);
            ratio(reached.count() as u64, games.len() as u64)
        };
        let size = games
            .first()
            .map(|game| game.last_board.size())
            .unwrap_or_default();
        let moves: u64 = games.iter().map(|game| game.moves).sum();
        let tally: StyleTally = games.iter().map(|game| game.style).sum();
        Self {
            games: games.len(),
            moves,
            mean_score,
            ci95: ci95.map(|end| end.max(0.0)),
            median_score: f64::midpoint(
                score_at(scores.len().saturating_sub(1) / 2),
                score_at(scores.len() / 2),
            ),
            reached: Tile::all()
                .take_while(|&tile| tile <= size.max_tile())
                .map(|tile| (tile, reach_rate(tile)))
                .collect(),
            moves_per_look: ratio(moves, tally.moves),
            table_share: ratio(tally.table_moves, moves),
            style: tally.style(),
            stages: GameStage::VARIANTS
                .iter()
                .map(|&stage| StagePassCounts::of(stage, games))
                .filter(|counts| counts.entered > 0)
                .collect(),
            cpu_ms_per_move: if moves == 0 {
                0.0
            } else {
                cpu_time.as_secs_f64() * 1e3 / moves as f64
            },
        }
    }

    /// The share of the games that made `tile`.
    pub fn reach_rate(&self, tile: Tile) -> f64 {
        self.reached.get(&tile).copied().unwrap_or(0.0)
    }

    /// The tiles whose reach rates are worth showing: from the largest that every game of all these
    /// runs made, to the largest that any game made.
    pub fn tiles_to_report(runs: &[&Self]) -> Vec<Tile> {
        let made_by_all = Tile::all()
            .take_while(|&tile| runs.iter().all(|run| run.reach_rate(tile) == 1.0))
            .count();
        let is_made = |&tile: &Tile| runs.iter().any(|run| run.reach_rate(tile) > 0.0);
        Tile::all()
            .skip(made_by_all.saturating_sub(1))
            .filter(is_made)
            .collect()
    }
}

/// One of the two players that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ComparisonSide {
    A,
    B,
}

/// How much more B scores than A on the same seeds. The field names are those of `compare --json`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScoreDifference {
    /// How many games both sides finished.
    pub pairs: usize,
    /// The mean of B's score minus A's.
    pub difference: f64,
    /// The 95% confidence interval of `difference`.
    pub ci95: [f64; 2],
    /// `None` if the interval includes zero, or if there are fewer than two pairs.
    pub better: Option<ComparisonSide>,
}

impl ScoreDifference {
    /// Pairs the games by their index, and ignores those that only one side finished.
    pub fn of(a: &[SimulatedGameResult], b: &[SimulatedGameResult]) -> Self {
        let gains: Vec<f64> = a
            .iter()
            .zip(b)
            .map(|(a, b)| b.score as f64 - a.score as f64)
            .collect();
        let (difference, ci95 @ [low, high]) = mean_with_ci95(&gains);
        let better = if gains.len() < 2 {
            None
        } else if high < 0.0 {
            Some(ComparisonSide::A)
        } else if low > 0.0 {
            Some(ComparisonSide::B)
        } else {
            None
        };
        Self {
            pairs: gains.len(),
            difference,
            ci95,
            better,
        }
    }
}

/// A denominator of 0 counts as 1, so that a series with no games or no moves gives 0.
pub(super) fn ratio(numerator: u64, denominator: u64) -> f64 {
    numerator as f64 / denominator.max(1) as f64
}

/// The mean of `values`, and its 95% confidence interval by Student's t.
pub(super) fn mean_with_ci95(values: &[f64]) -> (f64, [f64; 2]) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().fold(0.0, |sum, value| sum + value) / count;
    let variance = values
        .iter()
        .fold(0.0, |sum, value| sum + (value - mean).powi(2))
        / (count - 1.0).max(1.0);
    let margin = student_t_975(count - 1.0) * (variance / count).sqrt();
    (mean, [mean - margin, mean + margin])
}

/// The 97.5% point of Student's t: exact for one and two degrees of freedom, and beyond them
/// the Cornish-Fisher series, which is within 1%.
fn student_t_975(degrees: f64) -> f64 {
    match degrees {
        ..1.5 => 12.706,
        ..2.5 => 4.303,
        _ => 1.96 + 2.372 / degrees + 2.823 / degrees.powi(2) + 2.556 / degrees.powi(3),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Board, Cell};

    fn game(score: u64, max_tile: Tile) -> SimulatedGameResult {
        let last_board = Board::default().with(Cell::new(0, 0), max_tile);
        let mut style = StyleTally::default();
        style.moves = 40;
        style.table_moves = 10;
        SimulatedGameResult {
            score,
            moves: 50,
            style,
            last_board,
            ..SimulatedGameResult::default()
        }
    }

    #[test]
    fn figures_match_a_worked_example() {
        let (won, short) = (Tile::WINNING, Tile::from_rank(10));
        let games = [game(10, short), game(60, won), game(20, won), game(30, won)];
        let statistics = SeriesStatistics::of(&games, Duration::from_millis(100));
        assert_eq!(
            (
                statistics.mean_score,
                statistics.median_score,
                statistics.cpu_ms_per_move
            ),
            (30.0, 25.0, 0.5)
        );
        assert_eq!(statistics.reached[&Tile::WINNING], 0.75);
        assert_eq!(
            (statistics.moves_per_look, statistics.table_share),
            (1.25, 0.2)
        );
        assert_eq!(
            SeriesStatistics::tiles_to_report(&[&statistics]),
            [short, won]
        );
        assert_eq!(statistics.ci95[0], 0.0);
        // s = 21.602 and t(3) = 3.182 give a margin of 34.37.
        assert!(
            (statistics.ci95[1] - 64.37).abs() < 0.3,
            "{:?}",
            statistics.ci95
        );
    }

    #[test]
    fn a_difference_is_named_only_when_it_is_clear() {
        let games = |scores: &[u64]| {
            scores
                .iter()
                .map(|&score| game(score, Tile::TWO))
                .collect::<Vec<_>>()
        };
        let better = |a: &[u64], b: &[u64]| ScoreDifference::of(&games(a), &games(b)).better;
        // Pairing finds a small, steady gain amid a large spread.
        assert_eq!(
            better(&[100, 900, 500], &[110, 911, 512]),
            Some(ComparisonSide::B)
        );
        assert_eq!(
            better(&[110, 911, 512], &[100, 900, 500]),
            Some(ComparisonSide::A)
        );
        assert_eq!(better(&[100, 900, 500], &[900, 500, 400]), None);
        assert_eq!(better(&[100], &[900]), None);
    }

    #[test]
    fn a_stage_counts_the_games_that_passed_it_or_were_lost_in_it() {
        let through = |boards: &[&str]| {
            let mut result = SimulatedGameResult::default();
            for hex in boards {
                result.last_board = format!("{hex:0<16}").parse().unwrap();
                result.stage_history.record(result.last_board);
            }
            result
        };
        let lost_later = through(&["11", "d1", "d212212112122121"]);
        let stopped = through(&["11", "c1"]);
        let late_start = through(&["dd", "e1"]);
        let stages =
            SeriesStatistics::of(&[lost_later, stopped, late_start], Duration::ZERO).stages;
        let counts = |name, entered, passed| StagePassCounts {
            name,
            entered,
            passed,
        };
        assert_eq!(
            stages,
            [
                counts(GameStage::To8192, 1, 1),
                counts(GameStage::To16384, 2, 1)
            ]
        );
    }

    #[test]
    fn no_games_give_zeros() {
        assert_eq!(SeriesStatistics::of(&[], Duration::ZERO).ci95, [0.0; 2]);
    }
}
