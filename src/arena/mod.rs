//! Seeded simulated games and their statistics.

mod comparison;
mod entrant;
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
pub use comparison::{Comparison, compare};
pub use entrant::Entrant;
pub use league::{Contender, line_up};
use stage::Journey;
pub use stage::Stage;
pub use statistics::{Difference, Side, StageTally, Statistics};

use crate::{
    game::{Board, BoardSize, Direction, SimulatedGame, SpawnOdds, Tile},
    player::{BurstPolicy, MoveBurst},
    search::{MoveAnalysis, Strategy},
    stop::CancelToken,
};

/// A run of games. The same series gives every player the same spawns for the same moves.
#[derive(Clone, Debug)]
pub struct Series {
    /// The number of the first game, from 0, so that a run can be played in parts.
    pub first: u32,
    pub games: u32,
    pub seed: u64,
    pub size: BoardSize,
    /// The games start from these in turn, which are of that size. With none, they start anew.
    pub starts: Vec<Board>,
    /// A game ends once it has this tile or [`Tile::LARGEST`],
    pub until: Option<Tile>,
    /// or has passed this stage.
    pub last_stage: Option<Stage>,
    pub odds: SpawnOdds,
    /// With this policy, moves are made without a look wherever turbo would make them.
    pub bursts: Option<BurstPolicy>,
    /// Whether to keep each game's decisions.
    pub keeps_moves: bool,
}

/// One move of a simulated game, with the board and the score before it.
pub struct Decision {
    pub board: Board,
    pub score: u64,
    pub direction: Direction,
    /// `None` for a move that was made without a look.
    pub analysis: Option<MoveAnalysis>,
}

/// How a game ended.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub score: u64,
    pub moves: u64,
    pub looks: u64,
    /// The moves that an endgame table or the solution of 3x3 chose alone.
    pub table_moves: u64,
    pub last_board: Board,
    pub journey: Journey,
}

impl Series {
    /// Plays the games on `workers` threads, each with a player of its own. If stopped, it gives
    /// those before the first unfinished one, so that short games are not favoured.
    /// `finished` gets each game's number and decisions in order.
    pub fn play(
        &self,
        new_player: &(dyn Fn() -> Box<dyn Strategy> + Sync),
        workers: usize,
        stop: &CancelToken,
        mut finished: impl FnMut(u32, Vec<Decision>) -> Result<()>,
    ) -> Result<Vec<Outcome>> {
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

    fn play_one(&self, index: u32, player: &mut dyn Strategy, stop: &CancelToken) -> Option<(Outcome, Vec<Decision>)> {
        let number = self.first + index;
        let start = self.starts.iter().cycle().nth(number as usize).copied().unwrap_or(Board::empty(self.size));
        // Series with neighbouring seeds share no game.
        let mut game = SimulatedGame::new(self.seed.rotate_left(32) ^ u64::from(number), self.odds.clone(), start);
        let mut outcome = Outcome::default();
        let mut decisions = Vec::new();
        let mut burst: Option<MoveBurst> = None;
        while !self.is_at_goal(game.board) {
            outcome.journey.note(game.board);
            let blind =
                burst.as_mut().zip(self.bursts).and_then(|(burst, policy)| burst.extend(policy, player, &self.odds));
            let analysis = blind.is_none().then(|| player.analyse(game.board));
            if stop.is_cancelled() {
                return None;
            }
            let Some(direction) = blind.or_else(|| analysis?.best_move()) else { break };
            if blind.is_none() {
                outcome.looks += 1;
                burst = self.bursts.map(|_| MoveBurst::new(game.board, direction));
            }
            outcome.table_moves += u64::from(analysis.is_some_and(|analysis| analysis.basis.is_table()));
            if self.keeps_moves {
                decisions.push(Decision { board: game.board, score: game.score, direction, analysis });
            }
            game.play(direction);
        }
        Some((Outcome { score: game.score, moves: game.moves, last_board: game.board, ..outcome }, decisions))
    }

    fn is_at_goal(&self, board: Board) -> bool {
        board.max_tile() >= self.until.unwrap_or(Tile::MAX)
            || self.last_stage.is_some_and(|stage| stage.is_passed_by(board))
    }
}
