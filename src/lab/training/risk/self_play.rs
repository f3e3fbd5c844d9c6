//! Games that the network plays against the spawns, and the lessons that they yield.
//!
//! Losses are too rare to learn from directly. So each board is taught the mean, over all its spawns, of the risk
//! after the best move, corrected by what the following moves found. Where a table takes over, its word is final.

use arrayvec::ArrayVec;
use rand::{
    Rng, RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{
    engine::{
        endgame::FormationEntryLookup,
        eval::{
            Evaluator, MoveEvals,
            risk::{
                RiskEvaluator,
                formation::{is_in_formation, random_start},
            },
        },
    },
    game::{Bitboard, SpawnOdds},
};

/// Over about so many moves a risk counts: each move ahead takes one part in this many from it. A short horizon
/// keeps small risks from drowning in distant ones. A board out of shape needs a long one, as it is lost slowly.
const HORIZON_IN_FORMATION: f32 = 120.0;
const HORIZON_OUT_OF_FORMATION: f32 = 1500.0;
/// The risk that is added for each move out of shape, where no endgame table can help.
const OUT_OF_FORMATION_HAZARD: f32 = 1e-5;
/// The share of a later move's correction that is passed back: the lambda of temporal-difference learning.
const LAMBDA: f32 = 0.6;

/// A game is left for a new one after so many moves, on average.
const MEAN_MOVES_IN_FORMATION: u32 = 600;
const MEAN_MOVES_OUT_OF_FORMATION: u32 = 1500;
/// The share of the games that are [unlucky](Practice::is_unlucky).
const ADVERSARIAL_GAME_SHARE: f64 = 0.8;
/// How often a move is drawn by lot, so that other boards than the best are met.
const EXPLORATION_RATE: f64 = 0.005;
/// Fewer spawns are tried of a tile that is less likely than this.
const RARE_SPAWN_THRESHOLD: f64 = 0.2;

/// A board just after a move, and the risk that it should be given.
#[derive(Clone, Copy)]
pub struct RiskSample {
    pub afterstate: Bitboard,
    pub target_risk: f32,
}

/// The network, and the tables that take over from it.
pub struct SelfPlayPolicy {
    pub network: RiskEvaluator,
    pub table_entries: FormationEntryLookup,
}

impl SelfPlayPolicy {
    /// Minus the risk of a board just after a move.
    fn value(&self, after: Bitboard) -> f32 {
        self.table_entries
            .risk(after)
            .map_or_else(|| self.network.value(after), |solved| -solved)
    }
}

/// A new tile, and the moves that follow.
struct SpawnBranch {
    probability: f32,
    move_evals: MoveEvals,
    /// After the best move; 1 if there is none.
    risk: f32,
}

/// One spawn and move of a game.
struct SelfPlayStep {
    afterstate: Bitboard,
    is_in_formation: bool,
    /// The mean risk after the next spawn and move.
    mean_risk: f32,
    /// What the network made of the next step's board.
    next_risk: f32,
    /// How much an error in `next_risk` counts here; 0 if the game did not go on by the best move.
    trace: f32,
}

/// An endless series of games from random starts.
pub struct SelfPlayGame {
    rng: Xoshiro256PlusPlus,
    afterstate: Bitboard,
    /// Whether this game's spawns lean to the dangerous ones, so that it meets the boards that the risk comes from.
    is_adversarial: bool,
}

impl SelfPlayGame {
    pub fn new(odds: &SpawnOdds, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            afterstate: random_start(odds, &mut rng),
            is_adversarial: false,
            rng,
        }
    }

    /// Plays on for this many moves, and gives a lesson for each. `foresight` is the share of the horizons to use.
    pub fn play(
        &mut self,
        player: &SelfPlayPolicy,
        odds: &SpawnOdds,
        moves: usize,
        foresight: f32,
    ) -> Vec<RiskSample> {
        let steps: Vec<SelfPlayStep> = (0..moves).map(|_| self.step(player, odds)).collect();
        let mut later_risk = None;
        let lesson = |step: &SelfPlayStep| {
            let correction = later_risk.map_or(0.0, |risk| step.trace * (risk - step.next_risk));
            let (horizon, hazard) = match step.is_in_formation {
                true => (HORIZON_IN_FORMATION, 0.0),
                false => (HORIZON_OUT_OF_FORMATION, OUT_OF_FORMATION_HAZARD),
            };
            let found =
                (step.mean_risk + correction) * (1.0 - 1.0 / (horizon * foresight)) + hazard;
            let risk = player
                .table_entries
                .risk(step.afterstate)
                .unwrap_or(found.clamp(0.0, 1.0));
            later_risk = Some(risk);
            RiskSample {
                afterstate: step.afterstate,
                target_risk: risk,
            }
        };
        steps.iter().rev().map(lesson).collect()
    }

    fn step(&mut self, player: &SelfPlayPolicy, odds: &SpawnOdds) -> SelfPlayStep {
        let after = self.afterstate;
        let branches = sample_branches(player, odds, after, &mut self.rng);
        let mean_risk = branches
            .iter()
            .map(|branch| branch.probability * branch.risk)
            .sum();
        let mut step = SelfPlayStep {
            afterstate: after,
            is_in_formation: is_in_formation(after),
            mean_risk,
            next_risk: 0.0,
            trace: 0.0,
        };

        let is_unlucky = self.is_adversarial;
        let weight = |branch: &SpawnBranch| {
            branch.probability
                * if is_unlucky {
                    (branch.risk + 1e-6).sqrt()
                } else {
                    1.0
                }
        };
        let branch = branches
            .choose_weighted(&mut self.rng, weight)
            .expect("a move leaves a cell free");
        let legal: ArrayVec<usize, 4> = (0..4)
            .filter(|&at| branch.move_evals.values[at] != MoveEvals::ILLEGAL)
            .collect();
        let mean_moves = if step.is_in_formation {
            MEAN_MOVES_IN_FORMATION
        } else {
            MEAN_MOVES_OUT_OF_FORMATION
        };
        if legal.is_empty() || self.rng.random_ratio(1, mean_moves) {
            self.afterstate = random_start(odds, &mut self.rng);
            self.is_adversarial = self.rng.random_bool(ADVERSARIAL_GAME_SHARE);
        } else if self.rng.random_bool(EXPLORATION_RATE) {
            // Mostly a move that looks nearly as good, since the search will weigh those.
            let readiness = |&at: &usize| 1.0 / (1e-6 - branch.move_evals.values[at]);
            self.afterstate = branch.move_evals.afterstates[*legal
                .choose_weighted(&mut self.rng, readiness)
                .expect("one is legal")];
        } else {
            self.afterstate = branch.move_evals.afterstates[branch.move_evals.best().0];
            let drawn_with = weight(branch) / branches.iter().map(weight).sum::<f32>();
            step.trace = LAMBDA * branch.probability / drawn_with;
            step.next_risk = branch.risk;
        }
        step
    }
}

/// The spawns on `after`. Where many cells are empty the spawns differ little, and some stand for all.
fn sample_branches(
    player: &SelfPlayPolicy,
    odds: &SpawnOdds,
    after: Bitboard,
    rng: &mut impl Rng,
) -> Vec<SpawnBranch> {
    // Different spawns often slide to the same board.
    let mut valued = ArrayVec::<(Bitboard, f32), 256>::new();
    let mut value = |board: Bitboard| {
        let known = valued
            .iter()
            .find(|(other, _)| *other == board)
            .map(|&(_, value)| value);
        known.unwrap_or_else(|| {
            let value = player.value(board);
            valued.push((board, value));
            value
        })
    };
    let mut branches = Vec::with_capacity(8);
    for (tile, chance) in odds.iter() {
        let mut boards: ArrayVec<Bitboard, 16> = after.spawns(tile).collect();
        let count = match (boards.len(), chance < RARE_SPAWN_THRESHOLD) {
            (few @ ..=2, _) | (few @ ..=5, false) => few,
            (_, false) => 3,
            (_, true) => 1,
        };
        for &board in &*boards.partial_shuffle(rng, count).0 {
            let glance = MoveEvals::from_fn(board, &mut value);
            branches.push(SpawnBranch {
                probability: chance as f32 / count as f32,
                move_evals: glance,
                risk: -glance.best().1.max(-1.0),
            });
        }
    }
    branches
}
