//! Fits the stated chances to the outcomes of seeded games, and checks them against others.

use anyhow::{Context, Result, anyhow};
use cmaes::{CMAESOptions, DVector};
use rand::{Rng, RngExt, SeedableRng, seq::IteratorRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

pub use super::chance::ChanceModel;
use super::{Judge, chance::Situation, judging};
use crate::{
    config::Config,
    game::{Board, Direction, SimulatedGame, SpawnOdds, Tile},
    player::PlayerFactory,
    search::{SearchEffort, Strategy},
    stop::CancelToken,
};

pub const POSITIONS_A_GAME: u32 = 10;
/// Half of a game's positions come from so many of its last moves, or low chances would hardly be met.
const LAST_MOVES: usize = 60;
/// The games take these chances of a random move in turn: from good play to play by lot.
const SLOPPINESS: [f64; 7] = [0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0];
/// It keeps the numbers near 0 where few positions speak of them.
const RESTRAINT: f64 = 0.5;
const GENERATIONS: usize = 500;

/// A move that was judged, and then played out.
pub struct Trial {
    board: Board,
    direction: Direction,
    has_made_goal: bool,
}

/// The moves whose stated chance lies in one tenth of the scale.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tenth {
    pub positions: u32,
    /// Their mean stated chance.
    pub stated: f64,
    /// The share of them that made the goal.
    pub outcome: f64,
}

/// The players that it takes to try the stated chances.
pub struct Laboratory {
    odds: SpawnOdds,
    judges: PlayerFactory,
    /// The player whom the chances assume.
    assumed: PlayerFactory,
    /// It plays another way, more as people do.
    by_weights: PlayerFactory,
}

impl Laboratory {
    pub fn new(stop: &CancelToken) -> Result<Self> {
        let config = judging(&Config::default());
        let judges = PlayerFactory::load(&config, stop)?.with_threads(Some(std::num::NonZeroUsize::MIN));
        Ok(Self {
            assumed: judges.with_effort(SearchEffort::Depth(1)),
            by_weights: judges.with_weights(&config.heuristic).with_effort(SearchEffort::Depth(2)),
            odds: config.spawns,
            judges,
        })
    }

    /// Draws [`POSITIONS_A_GAME`] trials from each of `games` games, and calls `progress` after each.
    pub fn trials(&self, games: u32, seed: u64, progress: impl Fn() + Sync) -> Vec<Trial> {
        let players = || [self.assumed.player(), self.by_weights.player()];
        let of_game = |players: &mut [Box<dyn Strategy>; 2], number: u32| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(number));
            let sloppiness = SLOPPINESS[number as usize % SLOPPINESS.len()];
            let moves = self.play(&mut *players[number as usize % 2], sloppiness, &mut rng);
            let trial = |index: u32| {
                let first = if index.is_multiple_of(2) { 0 } else { moves.len().saturating_sub(LAST_MOVES) };
                let (board, played) = moves[rng.random_range(first..moves.len())];
                let direction = if rng.random() { played } else { any_move(board, &mut rng) };
                let has_made_goal = self.plays_out(&mut *players[0], board, direction, rng.random());
                Trial { board, direction, has_made_goal }
            };
            let trials: Vec<Trial> = (0..POSITIONS_A_GAME).map(trial).collect();
            progress();
            trials
        };
        (0..games).into_par_iter().map_init(players, of_game).flatten_iter().collect()
    }

    /// A whole game: each board, with the move made on it.
    fn play(&self, player: &mut dyn Strategy, sloppiness: f64, rng: &mut impl Rng) -> Vec<(Board, Direction)> {
        let mut game = SimulatedGame::new(rng.random(), self.odds.clone(), Board::default());
        let mut moves = Vec::new();
        while let Some(best) = player.analyse(game.board).best_move() {
            let direction = if rng.random_bool(sloppiness) { any_move(game.board, rng) } else { best };
            moves.push((game.board, direction));
            game.play(direction);
        }
        moves
    }

    /// Whether `player` makes the goal after `first`.
    fn plays_out(&self, player: &mut dyn Strategy, board: Board, first: Direction, seed: u64) -> bool {
        let goal: Tile = super::chance::goal(board);
        let mut game = SimulatedGame::new(seed, self.odds.clone(), board);
        game.play(first);
        while game.board.max_tile() < goal {
            let Some(best) = player.analyse(game.board).best_move() else { return false };
            game.play(best);
        }
        true
    }

    /// The model under which the outcomes of `trials` are the likeliest.
    pub fn fit(&self, trials: &[Trial]) -> Result<ChanceModel> {
        let estimated = |judge: &mut Judge, trial: &Trial| {
            let assessment = judge.assess(trial.board);
            let after = trial.board.slide(trial.direction)?.after;
            let risk = assessment.prospect(trial.direction)?.risk;
            let goal = assessment.goal?;
            let situation = Situation::new(after, goal, risk, assessment.analysis.basis.is_table());
            (!assessment.is_exact && after.max_tile() < goal).then_some((situation, trial.has_made_goal))
        };
        let cases: Vec<(Situation, bool)> =
            trials.par_iter().map_init(|| Judge::new(&self.judges), estimated).flatten().collect();
        let misfit = |numbers: &DVector<f64>| {
            let model = ChanceModel::from_numbers(numbers.as_slice());
            let surprise = |(situation, has_made_goal): &(Situation, bool)| {
                let chance = f64::from(model.chance(situation));
                -(if *has_made_goal { chance } else { 1.0 - chance }).max(1e-6).ln()
            };
            cases.iter().map(surprise).sum::<f64>() + RESTRAINT * numbers.norm_squared()
        };
        let options = CMAESOptions::new(vec![0.0; ChanceModel::NUMBERS], 0.3).seed(0).max_generations(GENERATIONS);
        let mut search = options.build(misfit).map_err(|error| anyhow!("cannot fit the chances: {error:?}"))?;
        let fittest = search.run_parallel().overall_best.context("the fit found nothing")?;
        Ok(ChanceModel::from_numbers(fittest.point.as_slice()))
    }

    /// How the chances that `model` states compare with the outcomes of `trials`, from the lowest tenth up.
    pub fn curve(&self, model: &ChanceModel, trials: &[Trial]) -> [Tenth; 10] {
        let new_judge = || {
            let mut judge = Judge::new(&self.judges);
            judge.model = model.clone();
            judge
        };
        let stated = |judge: &mut Judge, trial: &Trial| {
            let chance = judge.assess(trial.board).prospect(trial.direction)?.chance?;
            Some((f64::from(chance), trial.has_made_goal))
        };
        let cases: Vec<(f64, bool)> = trials.par_iter().map_init(new_judge, stated).flatten().collect();
        let mut tenths = [Tenth::default(); 10];
        for (chance, has_made_goal) in cases {
            let tenth = &mut tenths[((chance * 10.0) as usize).min(9)];
            tenth.positions += 1;
            tenth.stated += (chance - tenth.stated) / f64::from(tenth.positions);
            tenth.outcome += (f64::from(has_made_goal) - tenth.outcome) / f64::from(tenth.positions);
        }
        tenths
    }
}

fn any_move(board: Board, rng: &mut impl Rng) -> Direction {
    board.legal_moves().choose(rng).expect("the game is not over").0
}
