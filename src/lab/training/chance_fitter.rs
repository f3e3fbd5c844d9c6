//! Fits the stated chances to the outcomes of seeded games, and checks them against others.

use anyhow::{Context, Result, anyhow};
use cmaes::{CMAESOptions, DVector};
use rand::{Rng, RngExt, SeedableRng, seq::IteratorRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

pub use crate::review::chance::GoalChanceModel;
use crate::{
    config::Config,
    engine::search::{SearchEffort, Strategy},
    game::{Board, Direction, SimulatedGame, SpawnOdds, Tile},
    player::PlayerFactory,
    review::{MoveGrader, chance::ChanceFeatures, grader_config},
    util::cancel::CancelToken,
};

pub const POSITIONS_PER_GAME: u32 = 10;
/// Half of a game's positions come from so many of its last moves, or low chances would hardly be met.
const LAST_MOVES: usize = 60;
/// The games take these chances of a random move in turn: from good play to play by lot.
const RANDOM_MOVE_RATES: [f64; 7] = [0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0];
/// It keeps the numbers near 0 where few positions speak of them.
const L2_PENALTY: f64 = 0.5;
const MAX_GENERATIONS: usize = 500;

/// A move that was judged, and then played out.
pub struct PlayoutSample {
    board: Board,
    direction: Direction,
    has_made_goal: bool,
}

/// The moves whose stated chance lies in one tenth of the scale.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ReliabilityBin {
    pub positions: u32,
    /// Their mean stated chance.
    pub stated: f64,
    /// The share of them that made the goal.
    pub outcome: f64,
}

/// The players that it takes to try the stated chances.
pub struct ChanceFitter {
    odds: SpawnOdds,
    grader_players: PlayerFactory,
    /// The player whom the chances assume.
    reference_players: PlayerFactory,
    /// It plays another way, more as people do.
    heuristic_players: PlayerFactory,
}

impl ChanceFitter {
    pub fn new(stop: &CancelToken) -> Result<Self> {
        let config = grader_config(&Config::default());
        let judges =
            PlayerFactory::load(&config, stop)?.with_threads(Some(std::num::NonZeroUsize::MIN));
        Ok(Self {
            reference_players: judges.with_effort(SearchEffort::Depth(1)),
            heuristic_players: judges
                .with_weights(&config.heuristic)
                .with_effort(SearchEffort::Depth(2)),
            odds: config.spawns,
            grader_players: judges,
        })
    }

    /// Draws [`POSITIONS_PER_GAME`] trials from each of `games` games, and calls `progress` after each.
    pub fn sample_playouts(
        &self,
        games: u32,
        seed: u64,
        progress: impl Fn() + Sync,
    ) -> Vec<PlayoutSample> {
        let players = || {
            [
                self.reference_players.player(),
                self.heuristic_players.player(),
            ]
        };
        let of_game = |players: &mut [Box<dyn Strategy>; 2], number: u32| {
            let mut rng =
                Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(number));
            let sloppiness = RANDOM_MOVE_RATES[number as usize % RANDOM_MOVE_RATES.len()];
            let moves = self.play_game(&mut *players[number as usize % 2], sloppiness, &mut rng);
            let trial = |index: u32| {
                let first = if index.is_multiple_of(2) {
                    0
                } else {
                    moves.len().saturating_sub(LAST_MOVES)
                };
                let (board, played) = moves[rng.random_range(first..moves.len())];
                let direction = if rng.random() {
                    played
                } else {
                    random_legal_move(board, &mut rng)
                };
                let has_made_goal =
                    self.playout_reaches_goal(&mut *players[0], board, direction, rng.random());
                PlayoutSample {
                    board,
                    direction,
                    has_made_goal,
                }
            };
            let trials: Vec<PlayoutSample> = (0..POSITIONS_PER_GAME).map(trial).collect();
            progress();
            trials
        };
        (0..games)
            .into_par_iter()
            .map_init(players, of_game)
            .flatten_iter()
            .collect()
    }

    /// A whole game: each board, with the move made on it.
    fn play_game(
        &self,
        player: &mut dyn Strategy,
        sloppiness: f64,
        rng: &mut impl Rng,
    ) -> Vec<(Board, Direction)> {
        let mut game = SimulatedGame::new(rng.random(), self.odds.clone(), Board::default());
        let mut moves = Vec::new();
        while let Some(best) = player.analyse(game.board).best_move() {
            let direction = if rng.random_bool(sloppiness) {
                random_legal_move(game.board, rng)
            } else {
                best
            };
            moves.push((game.board, direction));
            game.play(direction);
        }
        moves
    }

    /// Whether `player` makes the goal after `first`.
    fn playout_reaches_goal(
        &self,
        player: &mut dyn Strategy,
        board: Board,
        first: Direction,
        seed: u64,
    ) -> bool {
        let goal: Tile = crate::review::chance::goal_tile(board);
        let mut game = SimulatedGame::new(seed, self.odds.clone(), board);
        game.play(first);
        while game.board.max_tile() < goal {
            let Some(best) = player.analyse(game.board).best_move() else {
                return false;
            };
            game.play(best);
        }
        true
    }

    /// The model under which the outcomes of `trials` are the likeliest.
    pub fn fit(&self, trials: &[PlayoutSample]) -> Result<GoalChanceModel> {
        let estimated = |judge: &mut MoveGrader, trial: &PlayoutSample| {
            let assessment = judge.assess(trial.board);
            let after = trial.board.slide(trial.direction)?.after;
            let risk = assessment.for_move(trial.direction)?.risk;
            let goal = assessment.goal?;
            let situation =
                ChanceFeatures::new(after, goal, risk, assessment.analysis.basis.is_table());
            (!assessment.is_exact && after.max_tile() < goal)
                .then_some((situation, trial.has_made_goal))
        };
        let cases: Vec<(ChanceFeatures, bool)> = trials
            .par_iter()
            .map_init(|| MoveGrader::new(&self.grader_players), estimated)
            .flatten()
            .collect();
        let misfit = |numbers: &DVector<f64>| {
            let model = GoalChanceModel::from_params(numbers.as_slice());
            let surprise = |(situation, has_made_goal): &(ChanceFeatures, bool)| {
                let chance = f64::from(model.chance(situation));
                -(if *has_made_goal { chance } else { 1.0 - chance })
                    .max(1e-6)
                    .ln()
            };
            cases.iter().map(surprise).sum::<f64>() + L2_PENALTY * numbers.norm_squared()
        };
        let options = CMAESOptions::new(vec![0.0; GoalChanceModel::PARAM_COUNT], 0.3)
            .seed(0)
            .max_generations(MAX_GENERATIONS);
        let mut search = options
            .build(misfit)
            .map_err(|error| anyhow!("cannot fit the chances: {error:?}"))?;
        let fittest = search
            .run_parallel()
            .overall_best
            .context("the fit found nothing")?;
        Ok(GoalChanceModel::from_params(fittest.point.as_slice()))
    }

    /// How the chances that `model` states compare with the outcomes of `trials`, from the lowest tenth up.
    pub fn reliability_curve(
        &self,
        model: &GoalChanceModel,
        trials: &[PlayoutSample],
    ) -> [ReliabilityBin; 10] {
        let new_judge = || {
            let mut judge = MoveGrader::new(&self.grader_players);
            judge.model = model.clone();
            judge
        };
        let stated = |judge: &mut MoveGrader, trial: &PlayoutSample| {
            let chance = judge
                .assess(trial.board)
                .for_move(trial.direction)?
                .chance?;
            Some((f64::from(chance), trial.has_made_goal))
        };
        let cases: Vec<(f64, bool)> = trials
            .par_iter()
            .map_init(new_judge, stated)
            .flatten()
            .collect();
        let mut tenths = [ReliabilityBin::default(); 10];
        for (chance, has_made_goal) in cases {
            let tenth = &mut tenths[((chance * 10.0) as usize).min(9)];
            tenth.positions += 1;
            tenth.stated += (chance - tenth.stated) / f64::from(tenth.positions);
            tenth.outcome +=
                (f64::from(has_made_goal) - tenth.outcome) / f64::from(tenth.positions);
        }
        tenths
    }
}

fn random_legal_move(board: Board, rng: &mut impl Rng) -> Direction {
    board
        .legal_moves()
        .choose(rng)
        .expect("the game is not over")
        .0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stated_chances_come_true_on_new_games_and_a_model_that_is_too_hopeful_is_found_out() {
        let laboratory = ChanceFitter::new(&CancelToken::default()).unwrap();
        let trials = laboratory.sample_playouts(70, 77, || {});
        let worst_excess = |model: &GoalChanceModel| {
            let excess = |tenth: ReliabilityBin| {
                let standard_error = (tenth.stated * (1.0 - tenth.stated)
                    / f64::from(tenth.positions.max(1)))
                .sqrt();
                (tenth.stated - tenth.outcome).abs() - 3.0 * standard_error
            };
            laboratory
                .reliability_curve(model, &trials)
                .map(excess)
                .into_iter()
                .fold(0.0, f64::max)
        };
        assert!(worst_excess(&GoalChanceModel::built_in()) < 0.02);
        let mut hopeful = [0.0; GoalChanceModel::PARAM_COUNT];
        hopeful[0] = -3.0;
        assert!(worst_excess(&GoalChanceModel::from_params(&hopeful)) > 0.05);
    }
}
