//! Fits the model behind a review's stated chances to the outcomes of seeded games, and checks its
//! calibration on other games.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow};
use cmaes::{CMAESOptions, DVector};
use rand::{Rng, RngExt, SeedableRng, seq::IteratorRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::Serialize;

pub use crate::review::chance::GoalChanceModel;
use crate::{
    config::Config,
    engine::{
        eval::{EvaluatorChoice, HEURISTIC, RISK},
        search::{SearchEffort, Strategy},
    },
    game::{Board, Direction, SimulatedGame, SpawnOdds},
    player::PlayerFactory,
    review::{
        MoveGrader,
        chance::{ChanceFeatures, goal_tile},
        grader_config,
    },
    util::cancel::CancelToken,
};

/// How many samples are drawn from each game.
pub const POSITIONS_PER_GAME: u32 = 10;
/// Half of a game's samples come from this many of its last moves. Low chances would otherwise be
/// rare among them.
const LAST_MOVES: usize = 60;
/// The games take these probabilities of a random move in turn, from good play to random play.
const RANDOM_MOVE_RATES: [f64; 7] = [0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0];
/// Keeps a parameter near 0 where few samples bear on it.
const L2_PENALTY: f64 = 0.5;
/// An outcome counts as at least this likely, so that the logarithm in the loss is finite.
const MIN_LIKELIHOOD: f64 = 1e-6;
/// The step size with which CMA-ES starts, from parameters that are all 0.
const INITIAL_SIGMA: f64 = 0.3;
/// CMA-ES stops after this many generations if it has not converged before.
const MAX_GENERATIONS: usize = 500;

/// A move on a board, and whether the reference player went on to make the goal tile after it.
pub struct PlayoutSample {
    board: Board,
    direction: Direction,
    has_made_goal: bool,
}

/// The samples whose stated chance lies in one tenth of the range from 0 to 1.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ReliabilityBin {
    /// How many there are.
    pub positions: u32,
    /// Their mean stated chance.
    pub stated: f64,
    /// The share of them that made the goal.
    pub outcome: f64,
}

/// Draws samples, fits a [`GoalChanceModel`] to them, and checks one against them.
pub struct ChanceFitter {
    odds: SpawnOdds,
    /// The players that assess the samples' moves.
    grader_players: PlayerFactory,
    /// The players whom the chances assume. They play every playout, and half of the games.
    reference_players: PlayerFactory,
    /// They play the other half of the games, in a style nearer to a person's.
    heuristic_players: PlayerFactory,
}

impl ChanceFitter {
    /// Loads the players of the default config, each with one thread.
    pub fn new(cancel: &CancelToken) -> Result<Self> {
        let config = grader_config(&Config::default());
        let load = |evaluator| -> Result<PlayerFactory> {
            let mut config = config.clone();
            config.search.evaluator = EvaluatorChoice::Named(evaluator);
            config.search.threads = Some(NonZeroUsize::MIN);
            PlayerFactory::load(&config, cancel)
        };
        let grader_players = load(RISK)?;
        Ok(Self {
            reference_players: grader_players.with_effort(SearchEffort::Depth(1)),
            heuristic_players: load(HEURISTIC)?.with_effort(SearchEffort::Depth(2)),
            odds: config.spawns,
            grader_players,
        })
    }

    /// Draws [`POSITIONS_PER_GAME`] samples from each of `games` games, and calls `progress` after
    /// each game.
    pub fn sample_playouts(
        &self,
        games: u32,
        seed: u64,
        progress: impl Fn() + Sync,
    ) -> Vec<PlayoutSample> {
        let new_players = || {
            [
                self.reference_players.player(),
                self.heuristic_players.player(),
            ]
        };
        let sample_game = |[reference, heuristic]: &mut [Box<dyn Strategy>; 2], number: u32| {
            let mut rng =
                Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(number));
            let random_move_rate = RANDOM_MOVE_RATES[number as usize % RANDOM_MOVE_RATES.len()];
            let player = if number.is_multiple_of(2) {
                &mut **reference
            } else {
                &mut **heuristic
            };
            let moves = self.play_game(player, random_move_rate, &mut rng);
            let last_moves = &moves[moves.len().saturating_sub(LAST_MOVES)..];
            let samples: Vec<PlayoutSample> = (0..POSITIONS_PER_GAME)
                .map(|index| {
                    if index.is_multiple_of(2) {
                        &moves[..]
                    } else {
                        last_moves
                    }
                })
                .map(|candidates| self.sample_playout(&mut **reference, candidates, &mut rng))
                .collect();
            progress();
            samples
        };
        (0..games)
            .into_par_iter()
            .map_init(new_players, sample_game)
            .flatten_iter()
            .collect()
    }

    /// Picks a board of `moves`, makes either its move or a random one, and has `player` play on.
    fn sample_playout(
        &self,
        player: &mut dyn Strategy,
        moves: &[(Board, Direction)],
        rng: &mut impl Rng,
    ) -> PlayoutSample {
        let (board, played) = moves[rng.random_range(0..moves.len())];
        let direction = if rng.random() {
            played
        } else {
            random_legal_move(board, rng)
        };
        PlayoutSample {
            board,
            direction,
            has_made_goal: self.playout_reaches_goal(player, board, direction, rng.random()),
        }
    }

    /// Plays a whole game, and returns each board with the move made on it.
    fn play_game(
        &self,
        player: &mut dyn Strategy,
        random_move_rate: f64,
        rng: &mut impl Rng,
    ) -> Vec<(Board, Direction)> {
        let mut game = SimulatedGame::new(rng.random(), self.odds.clone(), Board::default());
        let mut moves = Vec::new();
        while let Some(best) = player.analyse(game.board).best_move() {
            let direction = if rng.random_bool(random_move_rate) {
                random_legal_move(game.board, rng)
            } else {
                best
            };
            moves.push((game.board, direction));
            game.play(direction);
        }
        moves
    }

    /// Whether `player` makes the goal tile of `board`, playing on after the move `first`.
    fn playout_reaches_goal(
        &self,
        player: &mut dyn Strategy,
        board: Board,
        first: Direction,
        seed: u64,
    ) -> bool {
        let goal = goal_tile(board);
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

    /// The model under which the outcomes of `samples` are the likeliest, with an L2 penalty.
    pub fn fit(&self, samples: &[PlayoutSample]) -> Result<GoalChanceModel> {
        let examples: Vec<(ChanceFeatures, bool)> = samples
            .par_iter()
            .map_init(|| MoveGrader::new(&self.grader_players), training_example)
            .flatten()
            .collect();
        let loss = |params: &DVector<f64>| {
            let model = GoalChanceModel::from_params(params.as_slice());
            let log_losses = examples.iter().map(|(features, has_made_goal)| {
                let chance = f64::from(model.chance(features));
                let likelihood = if *has_made_goal { chance } else { 1.0 - chance };
                -likelihood.max(MIN_LIKELIHOOD).ln()
            });
            log_losses.sum::<f64>() + L2_PENALTY * params.norm_squared()
        };
        let best = CMAESOptions::new(vec![0.0; GoalChanceModel::PARAM_COUNT], INITIAL_SIGMA)
            .seed(0)
            .max_generations(MAX_GENERATIONS)
            .build(loss)
            .map_err(|error| anyhow!("cannot fit the chances: {error:?}"))?
            .run_parallel()
            .overall_best
            .context("the fit found nothing")?;
        Ok(GoalChanceModel::from_params(best.point.as_slice()))
    }

    /// How the chances that `model` states compare with the outcomes of `samples`, from the lowest
    /// tenth up.
    pub fn reliability_curve(
        &self,
        model: &GoalChanceModel,
        samples: &[PlayoutSample],
    ) -> [ReliabilityBin; 10] {
        let new_grader = || {
            let mut grader = MoveGrader::new(&self.grader_players);
            grader.model = model.clone();
            grader
        };
        let predictions: Vec<(f64, bool)> = samples
            .par_iter()
            .map_init(new_grader, |grader, sample| {
                let chance = grader
                    .assess(sample.board)
                    .for_move(sample.direction)?
                    .chance?;
                Some((f64::from(chance), sample.has_made_goal))
            })
            .flatten()
            .collect();
        let mut bins = [ReliabilityBin::default(); 10];
        for (chance, has_made_goal) in predictions {
            let bin = &mut bins[((chance * 10.0) as usize).min(9)];
            bin.positions += 1;
            bin.stated += (chance - bin.stated) / f64::from(bin.positions);
            bin.outcome += (f64::from(has_made_goal) - bin.outcome) / f64::from(bin.positions);
        }
        bins
    }
}

/// The model's inputs for `sample`, and its outcome. `None` where the model would not be used: the
/// board has no goal, or the move itself makes the goal.
fn training_example(
    grader: &mut MoveGrader,
    sample: &PlayoutSample,
) -> Option<(ChanceFeatures, bool)> {
    let assessment = grader.assess(sample.board);
    let after = sample.board.slide(sample.direction)?.after;
    let risk = assessment.for_move(sample.direction)?.risk;
    let goal = assessment.goal?;
    if after.max_tile() >= goal {
        return None;
    }
    let features = ChanceFeatures::new(after, goal, risk, assessment.analysis.basis.is_table());
    Some((features, sample.has_made_goal))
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
    fn the_built_in_model_is_calibrated_on_new_games_and_an_optimistic_one_is_not() {
        let fitter = ChanceFitter::new(&CancelToken::default()).unwrap();
        let samples = fitter.sample_playouts(70, 77, || {});
        let worst_excess = |model: &GoalChanceModel| {
            let excess = |bin: ReliabilityBin| {
                let standard_error =
                    (bin.stated * (1.0 - bin.stated) / f64::from(bin.positions.max(1))).sqrt();
                (bin.stated - bin.outcome).abs() - 3.0 * standard_error
            };
            fitter
                .reliability_curve(model, &samples)
                .map(excess)
                .into_iter()
                .fold(0.0, f64::max)
        };
        assert!(worst_excess(&GoalChanceModel::built_in()) < 0.02);
        let mut optimistic = [0.0; GoalChanceModel::PARAM_COUNT];
        optimistic[0] = -3.0;
        assert!(worst_excess(&GoalChanceModel::from_params(&optimistic)) > 0.05);
    }
}
