//! Draws moves from seeded games, and plays each out to see whether it leads to the goal.

use std::num::NonZeroUsize;

use anyhow::Result;
use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, IteratorRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::{
    config::Config,
    engine::{
        eval::{EvaluatorChoice, RISK},
        search::{SearchEffort, Strategy},
    },
    game::{Bitboard, Board, Direction, SimulatedGame},
    lab::{
        arena::GameStage,
        training::fallible::{FITTED_KINDS, FalliblePlayerKind, FalliblePlayers},
    },
    player::PlayerFactory,
    review::{PlayerLevel, chance::goal_tile, grader_config},
    util::cancel::CancelToken,
};

/// How many samples are drawn from each game.
pub const POSITIONS_PER_GAME: u32 = 10;
/// One in four of a game's samples comes from this many of its last moves. Low chances would
/// otherwise be rare among them.
const LAST_MOVES: usize = 60;
/// So would high ones. As many samples come from boards that lack less than this of the goal's sum.
const NEAR_GOAL_SUM: u32 = 32;
/// One game in this many gives the bot's level a late start. The others are a fallible player's.
const GAMES_PER_LATE_START: u32 = 3;
/// The stages of those starts, each as often as it is listed. The last steps are quick to play out,
/// and have the widest range of chances.
const LATE_STAGES: [GameStage; 6] = [
    GameStage::Before32768,
    GameStage::LastTo32768,
    GameStage::LastTo32768,
    GameStage::LastTo32768,
    GameStage::Before65536,
    GameStage::LastTo65536,
];
/// A game from a late start is left after this many moves, which is about one such step.
const LATE_GAME_MOVES: usize = 450;
/// Its probability of a random move is one of these.
const RANDOM_MOVE_RATES: [f64; 3] = [0.0, 0.003, 0.02];
/// The bot is played out as a timed search would play, but the same each time: with no look-ahead
/// below this risk, and otherwise at [`CAREFUL_DEPTH`].
const MIN_CAREFUL_RISK: f32 = 1e-3;
const CAREFUL_DEPTH: u8 = 3;

/// A move on a board, and how it turned out.
pub struct PlayoutSample {
    pub board: Board,
    pub direction: Direction,
    /// The share of its playouts that made the goal.
    pub outcome: f64,
}

/// Makes the samples for one level.
pub struct PlayoutSampler {
    pub level: PlayerLevel,
    /// The risk network with its tables, at the grader's effort and on one thread.
    pub grader_players: PlayerFactory,
    fallible: FalliblePlayers,
}

/// Who makes the moves of a game.
#[derive(Clone, Copy)]
enum PlayoutPlayer<'a> {
    Bot,
    Fallible(&'a FalliblePlayerKind, PlayerLevel),
}

/// What one thread plays its games with.
struct PlayoutWorker<'a> {
    sampler: &'a PlayoutSampler,
    quick_bot: Box<dyn Strategy>,
    careful_bot: Box<dyn Strategy>,
    rng: Xoshiro256PlusPlus,
}

impl PlayoutSampler {
    /// Loads the players of the default config.
    pub fn new(level: PlayerLevel) -> Result<Self> {
        let mut config = grader_config(&Config::default());
        config.search.evaluator = EvaluatorChoice::Named(RISK);
        config.search.threads = Some(NonZeroUsize::MIN);
        Ok(Self {
            level,
            grader_players: PlayerFactory::load(&config, &CancelToken::default())?,
            fallible: FalliblePlayers::with_defaults(),
        })
    }

    /// Draws [`POSITIONS_PER_GAME`] samples from each of `games` games, and plays each out
    /// `playouts` times. A fallible level's players are of these `kinds`. `progress` is called after
    /// each game.
    pub fn sample(
        &self,
        kinds: &[FalliblePlayerKind],
        games: u32,
        playouts: u32,
        seed: u64,
        progress: impl Fn() + Sync,
    ) -> Vec<PlayoutSample> {
        let bot = |depth| {
            self.grader_players
                .with_effort(SearchEffort::Depth(depth))
                .player()
        };
        let new_worker = || PlayoutWorker {
            sampler: self,
            quick_bot: bot(1),
            careful_bot: bot(CAREFUL_DEPTH),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        let sample_game = |worker: &mut PlayoutWorker, number: u32| {
            worker.rng =
                Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(number));
            let player = match self.level {
                PlayerLevel::BOT => PlayoutPlayer::Bot,
                level => PlayoutPlayer::Fallible(&kinds[number as usize % kinds.len()], level),
            };
            let moves = worker.play_source_game(player, number);
            let sample = |index| worker.sample_move(player, &moves, index, playouts);
            let samples: Vec<_> = (0..POSITIONS_PER_GAME).filter_map(sample).collect();
            progress();
            samples
        };
        (0..games)
            .into_par_iter()
            .map_init(new_worker, sample_game)
            .flatten_iter()
            .collect()
    }
}

impl PlayoutWorker<'_> {
    /// The boards and moves of a game that samples for `player` are drawn from. A fallible player's
    /// is its own. The bot must also judge the games of others, and needs late ones.
    fn play_source_game(&mut self, player: PlayoutPlayer, number: u32) -> Vec<(Board, Direction)> {
        let rng = &mut self.rng;
        match player {
            PlayoutPlayer::Fallible(..) => {
                self.play_game(player, Board::default(), 0.0, usize::MAX)
            }
            PlayoutPlayer::Bot if number.is_multiple_of(GAMES_PER_LATE_START) => {
                let start = pick(&pick(&LATE_STAGES, rng).start_boards(), rng).to_owned();
                let random_move_rate = *pick(&RANDOM_MOVE_RATES, rng);
                self.play_game(player, start, random_move_rate, LATE_GAME_MOVES)
            }
            PlayoutPlayer::Bot => {
                let level = *pick(&PlayerLevel::ALL[..PlayerLevel::FALLIBLE_COUNT], rng);
                let other = PlayoutPlayer::Fallible(pick(&FITTED_KINDS, rng), level);
                self.play_source_game(other, number)
            }
        }
    }

    fn play_game(
        &mut self,
        player: PlayoutPlayer,
        start: Board,
        random_move_rate: f64,
        max_moves: usize,
    ) -> Vec<(Board, Direction)> {
        let mut game = self.new_game(start);
        let mut moves = Vec::new();
        while moves.len() < max_moves
            && let Some(mut direction) = self.choose(player, game.board)
        {
            if self.rng.random_bool(random_move_rate) {
                direction = self.random_legal_move(game.board);
            }
            moves.push((game.board, direction));
            game.play(direction);
        }
        moves
    }

    /// Picks a board of `moves`, of the kind whose turn `index` is, and its move or a random one. `None` if there
    /// are no moves.
    fn sample_move(
        &mut self,
        player: PlayoutPlayer,
        moves: &[(Board, Direction)],
        index: u32,
        playouts: u32,
    ) -> Option<PlayoutSample> {
        let is_near_goal = |&&(board, _): &&(Board, Direction)| {
            let sum = board.tile_sum();
            let goal = || goal_tile(board, self.sampler.level).value();
            // The first test is implied by the second, and far quicker.
            sum + NEAR_GOAL_SUM > 2 * board.max_tile().value() && sum + NEAR_GOAL_SUM > goal()
        };
        let rare = match index % 4 {
            0 => moves.iter().rev().take(LAST_MOVES).choose(&mut self.rng),
            3 => moves.iter().filter(is_near_goal).choose(&mut self.rng),
            _ => None,
        };
        let &(board, mut direction) = rare.or_else(|| moves.choose(&mut self.rng))?;
        if self.rng.random() {
            direction = self.random_legal_move(board);
        }
        let made = (0..playouts)
            .filter(|_| self.makes_goal(player, board, direction))
            .count();
        Some(PlayoutSample {
            board,
            direction,
            outcome: made as f64 / f64::from(playouts),
        })
    }

    /// Whether `player` makes the goal tile of `board`, playing on after the move `first`.
    fn makes_goal(&mut self, player: PlayoutPlayer, board: Board, first: Direction) -> bool {
        let goal = goal_tile(board, self.sampler.level.for_board(board));
        let mut game = self.new_game(board);
        game.play(first);
        while game.board.max_tile() < goal {
            let Some(direction) = self.choose(player, game.board) else {
                return false;
            };
            game.play(direction);
        }
        true
    }

    /// `None` if no move is legal.
    fn choose(&mut self, player: PlayoutPlayer, board: Board) -> Option<Direction> {
        let PlayoutPlayer::Fallible(kind, level) = player else {
            let quick = self.quick_bot.analyse(board);
            let best = quick.best_move()?;
            return match quick.network_risk(best) {
                Some(risk) if risk < MIN_CAREFUL_RISK => Some(best),
                _ => self.careful_bot.analyse(board).best_move(),
            };
        };
        let packed = Bitboard::pack(board);
        let chosen = self.sampler.fallible.choose(
            kind,
            kind.skills[level.index()],
            packed,
            &mut self.rng,
        )?;
        let mut moves = Direction::ALL.into_iter().zip(packed.afterstates());
        let is_chosen =
            |&(_, after): &(_, Bitboard)| after != packed && chosen.symmetries().contains(&after);
        moves.find(is_chosen).map(|(direction, _)| direction)
    }

    fn new_game(&mut self, start: Board) -> SimulatedGame {
        SimulatedGame::new(self.rng.random(), self.sampler.fallible.odds.clone(), start)
    }

    fn random_legal_move(&mut self, board: Board) -> Direction {
        let moves = board.legal_moves();
        moves.choose(&mut self.rng).expect("the game is not over").0
    }
}

fn pick<'a, T>(items: &'a [T], rng: &mut Xoshiro256PlusPlus) -> &'a T {
    items.choose(rng).expect("the list is not empty")
}
