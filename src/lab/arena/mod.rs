//! Seeded simulated games and their statistics.

mod comparison;
mod contestant;
mod league;
mod stage;
mod statistics;

use std::{
    collections::BTreeMap,
    sync::{
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::{Context, Result};
pub use comparison::{PairedComparison, compare};
pub use contestant::Contestant;
pub use league::{LeagueEntry, league_entries};
pub use stage::GameStage;
use stage::StageHistory;
pub use statistics::{ComparisonSide, ScoreDifference, SeriesStatistics, StagePassCounts};

use crate::{
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, BoardSize, Direction, SimulatedGame, SpawnOdds, Tile},
    player::{BurstPolicy, MoveBurst},
    util::cancel::CancelToken,
};

/// A run of games. The same series gives every player the same spawns for the same moves.
#[derive(Clone, Debug)]
pub struct GameSeries {
    /// The number of the first game, from 0, so that a run can be played in parts.
    pub first_game: u32,
    pub games: u32,
    pub seed: u64,
    pub size: BoardSize,
    /// The games start from these in turn, which are of that size. With none, they start anew.
    pub start_boards: Vec<Board>,
    /// A game ends once it has this tile or [`Tile::LARGEST`],
    pub until: Option<Tile>,
    /// or has passed this stage.
    pub last_stage: Option<GameStage>,
    pub odds: SpawnOdds,
    /// With this policy, moves are made without a look wherever turbo would make them.
    pub burst_policy: Option<BurstPolicy>,
    /// Whether to keep each game's decisions.
    pub records_moves: bool,
}

/// One move of a simulated game, with the board and the score before it.
pub struct SimulatedMove {
    pub board: Board,
    pub score: u64,
    pub direction: Direction,
    /// `None` for a move that was made without a look.
    pub analysis: Option<MoveAnalysis>,
}

/// How a game ended.
#[derive(Clone, Debug, Default)]
pub struct SimulatedGameResult {
    pub score: u64,
    pub moves: u64,
    pub sighted_moves: u64,
    /// The moves that an endgame table or the solution of 3x3 chose alone.
    pub table_moves: u64,
    pub last_board: Board,
    pub stage_history: StageHistory,
}

impl GameSeries {
    /// Plays the games on `workers` threads, each with a player of its own. If stopped, it gives
    /// those before the first unfinished one, so that short games are not favoured.
    /// `finished` gets each game's number and decisions in order.
    pub fn play(
        &self,
        new_player: &(dyn Fn() -> Box<dyn Strategy> + Sync),
        workers: usize,
        stop: &CancelToken,
        mut finished: impl FnMut(u32, Vec<SimulatedMove>) -> Result<()>,
    ) -> Result<Vec<SimulatedGameResult>> {
        let next = AtomicU32::new(0);
        let work = |results: mpsc::Sender<_>| {
            let mut player = new_player();
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && index < self.games
                && let Some(played) = self.play_one(index, &mut *player, stop)
                && results.send((index, played)).is_ok()
            {}
        };
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for sender in vec![sender; workers] {
                let started = thread::Builder::new().spawn_scoped(scope, || work(sender));
                started
                    .inspect_err(|_| stop.cancel())
                    .context("cannot start a thread; ask for fewer with --threads")?;
            }
            let (mut games, mut waiting) = (Vec::new(), BTreeMap::new());
            for (index, played) in results {
                waiting.insert(index, played);
                while let Some((game, decisions)) = waiting.remove(&(games.len() as u32)) {
                    games.push(game);
                    finished(games.len() as u32, decisions).inspect_err(|_| stop.cancel())?;
                }
            }
            Ok(games)
        })
    }

    fn play_one(
        &self,
        index: u32,
        player: &mut dyn Strategy,
        stop: &CancelToken,
    ) -> Option<(SimulatedGameResult, Vec<SimulatedMove>)> {
        let number = self.first_game + index;
        let start = self
            .start_boards
            .iter()
            .cycle()
            .nth(number as usize)
            .copied()
            .unwrap_or(Board::empty(self.size));
        // Series with neighbouring seeds share no game.
        let mut game = SimulatedGame::new(
            self.seed.rotate_left(32) ^ u64::from(number),
            self.odds.clone(),
            start,
        );
        let mut outcome = SimulatedGameResult::default();
        let mut decisions = Vec::new();
        let mut burst: Option<MoveBurst> = None;
        while !self.is_at_goal(game.board) {
            outcome.stage_history.record(game.board);
            let blind = burst
                .as_mut()
                .zip(self.burst_policy)
                .and_then(|(burst, policy)| burst.extend(policy, player, &self.odds));
            let analysis = blind.is_none().then(|| player.analyse(game.board));
            if stop.is_cancelled() {
                return None;
            }
            let Some(direction) = blind.or_else(|| analysis?.best_move()) else {
                break;
            };
            if blind.is_none() {
                outcome.sighted_moves += 1;
                burst = self
                    .burst_policy
                    .map(|_| MoveBurst::new(game.board, direction));
            }
            outcome.table_moves +=
                u64::from(analysis.is_some_and(|analysis| analysis.basis.is_table()));
            if self.records_moves {
                decisions.push(SimulatedMove {
                    board: game.board,
                    score: game.score,
                    direction,
                    analysis,
                });
            }
            game.play(direction);
        }
        Some((
            SimulatedGameResult {
                score: game.score,
                moves: game.moves,
                last_board: game.board,
                ..outcome
            },
            decisions,
        ))
    }

    fn is_at_goal(&self, board: Board) -> bool {
        board.max_tile() >= self.until.unwrap_or(Tile::MAX)
            || self
                .last_stage
                .is_some_and(|stage| stage.is_passed_by(board))
    }
}
