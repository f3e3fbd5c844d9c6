//! Seeded simulated games and their statistics.

mod comparison;
mod entrant;
mod league;
mod statistics;

use std::{
    collections::BTreeMap,
    sync::{
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::Result;
pub use comparison::{Comparison, compare};
pub use entrant::Entrant;
pub use league::{Contender, line_up};
pub use statistics::{Difference, Side, Statistics};

use crate::{
    game::{Board, Direction, Game, SpawnOdds, Tile},
    player::{Burst, BurstPolicy},
    search::{Analysis, Strategy},
    stop::Stop,
};

/// A run of games. The same series gives every player the same spawns for the same moves.
#[derive(Clone, Debug)]
pub struct Series {
    /// The number of the first game, from 0, so that a run can be played in parts.
    pub first: u32,
    pub games: u32,
    pub seed: u64,
    pub start: Option<Board>,
    pub until: Option<Tile>,
    pub odds: SpawnOdds,
    /// With this policy, moves are made without a look wherever turbo would make them.
    pub bursts: Option<BurstPolicy>,
    /// Whether to keep each game's decisions.
    pub keeps_moves: bool,
}

pub struct Decision {
    pub board: Board,
    pub score: u64,
    pub direction: Direction,
    /// `None` for a move that was made without a look.
    pub analysis: Option<Analysis>,
}

/// How a game ended.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub score: u64,
    pub moves: u64,
    pub looks: u64,
    pub max_tile: Tile,
}

impl Series {
    /// Plays the games on `workers` threads, each with a player of its own. If stopped, it gives
    /// those before the first unfinished one, so that short games are not favoured.
    /// `finished` gets each game's number and decisions in order.
    pub fn play(
        &self,
        new_player: &(dyn Fn() -> Box<dyn Strategy> + Sync),
        workers: usize,
        stop: &Stop,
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
                scope.spawn(|| work(sender));
            }
            let (mut games, mut waiting) = (Vec::new(), BTreeMap::new());
            for (index, played) in results {
                waiting.insert(index, played);
                while let Some((game, decisions)) = waiting.remove(&(games.len() as u32)) {
                    games.push(game);
                    finished(games.len() as u32, decisions).inspect_err(|_| stop.request())?;
                }
            }
            Ok(games)
        })
    }

    fn play_one(&self, index: u32, player: &mut dyn Strategy, stop: &Stop) -> Option<(Outcome, Vec<Decision>)> {
        // Series with neighbouring seeds share no game.
        let mut game =
            Game::new(self.seed.rotate_left(32) ^ u64::from(self.first + index), self.odds.clone(), self.start);
        let mut decisions = Vec::new();
        let mut looks = 0;
        let mut burst: Option<Burst> = None;
        while self.until.is_none_or(|tile| game.board.max_tile() < tile) {
            let blind =
                burst.as_mut().zip(self.bursts).and_then(|(burst, policy)| burst.extend(policy, player, &self.odds));
            let analysis = blind.is_none().then(|| player.analyse(game.board));
            if stop.is_requested() {
                return None;
            }
            let Some(direction) = blind.or_else(|| analysis?.best()) else { break };
            if blind.is_none() {
                looks += 1;
                burst = self.bursts.map(|_| Burst::new(game.board, direction));
            }
            if self.keeps_moves {
                decisions.push(Decision { board: game.board, score: game.score, direction, analysis });
            }
            game.play(direction);
        }
        Some((Outcome { score: game.score, moves: game.moves, looks, max_tile: game.board.max_tile() }, decisions))
    }
}
