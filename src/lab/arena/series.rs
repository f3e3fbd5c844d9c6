//! Plays a series of seeded games on several threads.

use std::{
    collections::BTreeMap,
    sync::{
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::{Context, Result};

use super::{GameStage, stage::StageHistory, style::StyleTally};
use crate::{
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, BoardSize, Cell, Direction, SimulatedGame, SpawnOdds, Tile},
    player::{BurstPolicy, MoveBurst},
    util::cancel::CancelToken,
};

/// A series of games. The same series gives every player the same spawns for the same moves.
#[derive(Clone, Debug)]
pub struct GameSeries {
    /// The number of the first game, from 0, so that a series can be played in parts.
    pub first_game: u32,
    pub games: u32,
    pub seed: u64,
    pub size: BoardSize,
    /// The boards that the games start from in turn, all of `size`. If empty, each is a new game.
    pub start_boards: Vec<Board>,
    /// A game ends once it has this tile, or [`Tile::MAX`] if there is none.
    pub until: Option<Tile>,
    /// A game also ends once it has passed this stage.
    pub last_stage: Option<GameStage>,
    pub odds: SpawnOdds,
    /// Where the largest tile counts as at home.
    pub home: Cell,
    /// If set, moves are made in bursts, without seeing the board, wherever turbo would do so.
    pub burst_policy: Option<BurstPolicy>,
    /// Whether to keep each game's moves.
    pub records_moves: bool,
}

/// One move of a simulated game, with the board and the score before it.
pub struct SimulatedMove {
    pub board: Board,
    pub score: u64,
    pub direction: Direction,
    /// `None` for a move within a burst, made without seeing the board.
    pub analysis: Option<MoveAnalysis>,
    /// For a game's last move, the board after it and its spawn.
    pub result: Option<Board>,
}

/// How a game ended.
#[derive(Clone, Debug, Default)]
pub struct SimulatedGameResult {
    pub score: u64,
    pub moves: u64,
    pub style: StyleTally,
    pub last_board: Board,
    pub stage_history: StageHistory,
}

impl GameSeries {
    /// Plays the games on `workers` threads, each with a player of its own. If cancelled, it
    /// returns the games before the first unfinished one, so that short games are not favoured.
    ///
    /// `finished` gets each game's number, from 1, and its recorded moves, in the order of the
    /// series. If it fails, or a thread cannot be started, `cancel` is set and the error returned.
    pub fn play(
        &self,
        new_player: &(dyn Fn() -> Box<dyn Strategy> + Sync),
        workers: usize,
        cancel: &CancelToken,
        mut finished: impl FnMut(u32, Vec<SimulatedMove>) -> Result<()>,
    ) -> Result<Vec<SimulatedGameResult>> {
        let next_index = AtomicU32::new(0);
        let work = |results: mpsc::Sender<_>| {
            let mut player = new_player();
            while let index = next_index.fetch_add(1, Ordering::Relaxed)
                && index < self.games
                && let Some(played) = self.play_one(index, &mut *player, cancel)
                && results.send((index, played)).is_ok()
            {}
        };
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            for sender in vec![sender; workers] {
                thread::Builder::new()
                    .spawn_scoped(scope, || work(sender))
                    .inspect_err(|_| cancel.cancel())
                    .context("cannot start a thread; ask for fewer with --threads")?;
            }
            let mut games = Vec::new();
            // The games that ended before an earlier one did, by index.
            let mut waiting = BTreeMap::new();
            for (index, played) in results {
                waiting.insert(index, played);
                while let Some((game, moves)) = waiting.remove(&(games.len() as u32)) {
                    games.push(game);
                    finished(games.len() as u32, moves).inspect_err(|_| cancel.cancel())?;
                }
            }
            Ok(games)
        })
    }

    /// Plays the game at `index` of the series; `None` if it is cancelled.
    fn play_one(
        &self,
        index: u32,
        player: &mut dyn Strategy,
        cancel: &CancelToken,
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
        let mut result = SimulatedGameResult::default();
        let mut moves = Vec::new();
        let mut burst: Option<MoveBurst> = None;
        while !self.is_at_goal(game.board) {
            result.stage_history.record(game.board);
            let burst_move = match (&mut burst, self.burst_policy) {
                (Some(burst), Some(policy)) => burst.extend(policy, player, &self.odds),
                _ => None,
            };
            let analysis = match burst_move {
                Some(_) => None,
                None => Some(player.analyse(game.board)),
            };
            if cancel.is_cancelled() {
                return None;
            }
            let Some(direction) = burst_move.or_else(|| analysis?.best_move()) else {
                break;
            };
            if let Some(analysis) = &analysis {
                result.style.record(game.board, analysis, self.home);
                burst = self
                    .burst_policy
                    .map(|_| MoveBurst::new(game.board, direction));
            }
            if self.records_moves {
                moves.push(SimulatedMove {
                    board: game.board,
                    score: game.score,
                    direction,
                    analysis,
                    result: None,
                });
            }
            game.play(direction);
        }
        if let Some(last) = moves.last_mut() {
            last.result = Some(game.board);
        }
        Some((
            SimulatedGameResult {
                score: game.score,
                moves: game.moves,
                last_board: game.board,
                ..result
            },
            moves,
        ))
    }

    /// Whether a game ends on `board` because of `until` or `last_stage`.
    fn is_at_goal(&self, board: Board) -> bool {
        board.max_tile() >= self.until.unwrap_or(Tile::MAX)
            || self
                .last_stage
                .is_some_and(|stage| stage.is_passed_by(board))
    }
}
