//! How fast a game goes, and how long it will take to reach its goal.

use std::{collections::VecDeque, time::Duration};

use crate::{
    bot::{SessionLimits, Turn},
    game::{BoardSize, Tile},
};

/// What a move adds to the sum of the tiles, at the classic odds.
const MEAN_SPAWN_VALUE: f64 = 2.2;
/// About what the other tiles add up to when a large tile is made.
const LEFTOVER_TILE_SUM: f64 = 16.0;
/// The rate is measured over this many turns. More give a steadier figure that lags further behind.
const WINDOW_TURNS: usize = 40;
/// A rate over fewer moves than this is too erratic to show.
const MIN_TIMED_MOVES: u64 = 3;
/// From here on a time is given in minutes, which are easier to read and precise enough.
const MIN_SECONDS_FOR_MINUTES: f64 = 90.0;
/// From here on a time is given in hours.
const MIN_SECONDS_FOR_HOURS: f64 = 90.0 * 60.0;

/// Measures the speed of the latest moves.
#[derive(Default)]
pub struct MoveRateMeter {
    /// Each turn's count of moves, and its time in the game.
    turns: VecDeque<(u64, Duration)>,
}

impl MoveRateMeter {
    /// Adds a turn. A turn of a new game starts the measurement afresh.
    pub fn record(&mut self, turn: &Turn) {
        let is_new_game = self
            .turns
            .back()
            .is_some_and(|&(moves, time)| turn.moves < moves || turn.elapsed < time);
        if is_new_game {
            self.reset();
        }
        if self.turns.len() == WINDOW_TURNS {
            self.turns.pop_front();
        }
        self.turns.push_back((turn.moves, turn.elapsed));
    }

    /// Forgets the turns so far, as after a pause.
    pub fn reset(&mut self) {
        self.turns.clear();
    }

    /// `None` until some moves have been timed.
    pub fn moves_per_second(&self) -> Option<f64> {
        let (first_moves, first_time) = self.turns.front()?;
        let (last_moves, last_time) = self.turns.back()?;
        let moves = last_moves - first_moves;
        (moves >= MIN_TIMED_MOVES).then(|| moves as f64 / (*last_time - *first_time).as_secs_f64())
    }
}

/// Names the limit that will be reached first and, if the rate is known, the time to it. With no
/// limit, the goal is the next large tile.
pub fn format_goal(limits: SessionLimits, turn: &Turn, moves_per_second: Option<f64>) -> String {
    let board = turn.board.unwrap_or_default();
    let sum = f64::from(board.tile_sum());
    let to_tile = |tile: Tile| {
        (
            format!("the {tile} tile"),
            (f64::from(tile.value()) + LEFTOVER_TILE_SUM - sum) / MEAN_SPAWN_VALUE,
        )
    };
    let to_score = |score: u64| {
        (
            format!("{score} points"),
            moves_to_gain(score.saturating_sub(turn.score) as f64, sum),
        )
    };
    let to_moves = |moves: u64| {
        (
            format!("move {moves}"),
            moves.saturating_sub(turn.moves) as f64,
        )
    };
    let goals = [
        limits.until.map(to_tile),
        limits.until_score.map(to_score),
        limits.max_moves.map(to_moves),
    ];
    let nearest = goals
        .into_iter()
        .flatten()
        .min_by(|a, b| a.1.total_cmp(&b.1));
    let (goal, moves) = nearest
        .unwrap_or_else(|| to_tile(board.max_tile().doubled().max(default_goal(board.size()))));
    match moves_per_second {
        Some(speed) => format!(
            "{goal}, in about {}",
            format_duration(moves.max(1.0) / speed)
        ),
        None => goal,
    }
}

/// The least goal to name: the winning tile, or 512 on the smallest board, which cannot make that.
fn default_goal(size: BoardSize) -> Tile {
    if size == BoardSize::MIN {
        Tile::from_rank(9)
    } else {
        Tile::WINNING
    }
}

/// Estimates the moves needed to gain `points`, from a board whose tiles add up to `sum`. A new
/// tile earns its value once for each merge on its way into the large tiles.
fn moves_to_gain(points: f64, sum: f64) -> f64 {
    /// A first guess at the merges of each new tile, used only to estimate the tile sum halfway.
    const TYPICAL_MERGES: f64 = 10.0;
    let sum_halfway = sum + points / TYPICAL_MERGES / 2.0;
    let merges = (sum_halfway.log2() - 1.0).max(1.0);
    points / (MEAN_SPAWN_VALUE * merges)
}

fn format_duration(seconds: f64) -> String {
    match seconds {
        ..MIN_SECONDS_FOR_MINUTES => format!("{:.0} s", seconds.ceil()),
        ..MIN_SECONDS_FOR_HOURS => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        config::Config,
        engine::search::test_player,
        game::{Board, SimulatedGame},
    };

    #[test]
    fn the_moves_to_a_score_are_those_of_a_real_game_within_a_tenth() {
        let mut game = SimulatedGame::new(1, Config::default().spawns, Board::default());
        let mut player = test_player(3);
        while game.score < 25_000 {
            game.play(player.analyse(game.board).best_move().unwrap());
        }
        assert!(
            (moves_to_gain(25_000.0, 4.0) / game.moves as f64 - 1.0).abs() < 0.1,
            "{}",
            game.moves
        );
    }

    #[test]
    fn the_nearest_limit_is_the_goal() {
        let board = "1024 . . . / . . . . / . . . . / . . . 2".parse().unwrap();
        let analysis = test_player(1).analyse(board);
        let best = analysis.best_move().unwrap();
        let turn = Turn {
            game: 1,
            joined_midgame: false,
            board: Some(board),
            score: 0,
            moves: 10,
            elapsed: Duration::ZERO,
            analysis,
            best,
        };
        let no_limits = SessionLimits {
            games: 1,
            max_moves: None,
            until: None,
            until_score: None,
        };
        assert_eq!(format_goal(no_limits, &turn, None), "the 2048 tile");
        let two_limits = SessionLimits {
            max_moves: Some(9000),
            until: Some(Tile::from_rank(12)),
            ..no_limits
        };
        assert_eq!(
            format_goal(two_limits, &turn, Some(5.0)),
            "the 4096 tile, in about 5 min"
        );
        assert_eq!(
            format_goal(
                SessionLimits {
                    max_moves: Some(60),
                    ..two_limits
                },
                &turn,
                Some(5.0)
            ),
            "move 60, in about 10 s"
        );
    }
}
