//! The games that the network plays, and the training samples that they yield.
//!
//! Losses are too rare to learn from directly. So the target of each board is the mean, over its
//! spawns, of the risk after the best move, corrected by what the following moves found. Where an
//! endgame table takes over, the target is that table's risk.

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

/// About how many moves ahead a risk counts: each move discounts it by one part in this many. A
/// short horizon keeps small, near risks from being swamped by distant ones.
const HORIZON_IN_FORMATION: f32 = 120.0;
/// A board out of formation needs a long horizon, because it is lost slowly.
const HORIZON_OUT_OF_FORMATION: f32 = 1500.0;
/// The risk that is added for each move out of formation, where no endgame table can help.
const OUT_OF_FORMATION_HAZARD: f32 = 1e-5;
/// The λ of TD(λ): the share of a later move's correction that is passed back.
const LAMBDA: f32 = 0.6;

/// A game is abandoned for a new one after this many moves, on average.
const MEAN_MOVES_IN_FORMATION: u32 = 600;
const MEAN_MOVES_OUT_OF_FORMATION: u32 = 1500;
/// The share of the games that are [adversarial](SelfPlayGame::is_adversarial).
const ADVERSARIAL_GAME_SHARE: f64 = 0.8;
/// The share of the moves that are drawn at random, so that not only the best boards are met.
const EXPLORATION_RATE: f64 = 0.005;
/// Added to a risk that sets the weight of a random draw, so that no weight is zero or infinite.
const RISK_EPSILON: f32 = 1e-6;

/// A tile that is less likely than this is rare. Fewer of its spawns are tried, since they count
/// little in the mean.
const RARE_SPAWN_THRESHOLD: f64 = 0.2;
/// With at most this many empty cells, every spawn of a common tile is tried. On so full a board
/// the spawns differ too much for a sample to represent them.
const MAX_EXHAUSTIVE_COMMON_SPAWNS: usize = 5;
/// With at most this many empty cells, every spawn of a rare tile is tried too.
const MAX_EXHAUSTIVE_RARE_SPAWNS: usize = 2;
/// With more empty cells, this many spawns are sampled. More would lower the noise and cost time.
const SAMPLED_COMMON_SPAWNS: usize = 3;
const SAMPLED_RARE_SPAWNS: usize = 1;

/// An afterstate, and the risk that the network should predict for it.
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
    /// The negated risk of an afterstate, so that higher is better.
    fn value(&self, after: Bitboard) -> f32 {
        match self.table_entries.risk(after) {
            Some(risk) => -risk,
            None => self.network.value(after),
        }
    }
}

/// One spawn, and the moves that can follow it.
struct SelfPlaySpawn {
    probability: f32,
    move_evals: MoveEvals,
    /// The risk after the best move; 1 if there is no move.
    risk: f32,
}

/// One spawn and move of a game.
struct SelfPlayStep {
    afterstate: Bitboard,
    is_in_formation: bool,
    /// The mean risk after the next spawn and move.
    mean_risk: f32,
    /// The policy's risk for the next step's afterstate.
    next_risk: f32,
    /// The weight with which an error in `next_risk` corrects this step; 0 if the game did not
    /// continue with the best move.
    trace: f32,
}

/// An endless series of games from random starts.
pub struct SelfPlayGame {
    rng: Xoshiro256PlusPlus,
    afterstate: Bitboard,
    /// Whether this game's spawns are biased towards the dangerous ones, so that it meets the
    /// boards that most of the risk comes from.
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

    /// Plays this many more moves, and returns a sample for each, the last move first.
    /// `horizon_scale` is the share of the horizons to use.
    pub fn play(
        &mut self,
        policy: &SelfPlayPolicy,
        odds: &SpawnOdds,
        moves: usize,
        horizon_scale: f32,
    ) -> Vec<RiskSample> {
        let steps: Vec<SelfPlayStep> = (0..moves).map(|_| self.step(policy, odds)).collect();
        let mut later_risk = None;
        let to_sample = |step: &SelfPlayStep| {
            let correction = later_risk.map_or(0.0, |risk| step.trace * (risk - step.next_risk));
            let (horizon, hazard) = if step.is_in_formation {
                (HORIZON_IN_FORMATION, 0.0)
            } else {
                (HORIZON_OUT_OF_FORMATION, OUT_OF_FORMATION_HAZARD)
            };
            let estimate =
                (step.mean_risk + correction) * (1.0 - 1.0 / (horizon * horizon_scale)) + hazard;
            let risk = policy
                .table_entries
                .risk(step.afterstate)
                .unwrap_or(estimate.clamp(0.0, 1.0));
            later_risk = Some(risk);
            RiskSample {
                afterstate: step.afterstate,
                target_risk: risk,
            }
        };
        steps.iter().rev().map(to_sample).collect()
    }

    /// Draws a spawn and makes a move, or starts a new game.
    fn step(&mut self, policy: &SelfPlayPolicy, odds: &SpawnOdds) -> SelfPlayStep {
        let branches = sample_branches(policy, odds, self.afterstate, &mut self.rng);
        let mut step = SelfPlayStep {
            afterstate: self.afterstate,
            is_in_formation: is_in_formation(self.afterstate),
            mean_risk: branches
                .iter()
                .map(|branch| branch.probability * branch.risk)
                .sum(),
            next_risk: 0.0,
            trace: 0.0,
        };

        let spawn_weight = |branch: &SelfPlaySpawn| {
            if self.is_adversarial {
                branch.probability * (branch.risk + RISK_EPSILON).sqrt()
            } else {
                branch.probability
            }
        };
        let branch = branches
            .choose_weighted(&mut self.rng, spawn_weight)
            .expect("a move leaves a cell free");
        let evals = &branch.move_evals;
        let legal: ArrayVec<usize, 4> = (0..4)
            .filter(|&index| evals.values[index] != MoveEvals::ILLEGAL)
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
            // Moves of low risk are drawn most, since those are what a search has to tell apart.
            let &chosen = legal
                .choose_weighted(&mut self.rng, |&index| {
                    1.0 / (RISK_EPSILON - evals.values[index])
                })
                .expect("one is legal");
            self.afterstate = evals.afterstates[chosen];
        } else {
            self.afterstate = evals.afterstates[evals.best().0];
            // Importance sampling undoes the bias of an adversarial draw.
            let draw_probability =
                spawn_weight(branch) / branches.iter().map(spawn_weight).sum::<f32>();
            step.trace = LAMBDA * branch.probability / draw_probability;
            step.next_risk = branch.risk;
        }
        step
    }
}

/// The spawns on `after`. Where many cells are empty the spawns differ little, so a random few
/// share the probability of all.
fn sample_branches(
    policy: &SelfPlayPolicy,
    odds: &SpawnOdds,
    after: Bitboard,
    rng: &mut impl Rng,
) -> Vec<SelfPlaySpawn> {
    // Different spawns often slide to the same board.
    let mut cache = ArrayVec::<(Bitboard, f32), 256>::new();
    let mut cached_value = |board: Bitboard| {
        if let Some(&(_, value)) = cache.iter().find(|(cached, _)| *cached == board) {
            return value;
        }
        let value = policy.value(board);
        cache.push((board, value));
        value
    };
    let mut branches = Vec::with_capacity(8);
    for (tile, probability) in odds.iter() {
        let mut boards: ArrayVec<Bitboard, 16> = after.spawns(tile).collect();
        let count = spawns_to_try(boards.len(), probability);
        for &board in &*boards.partial_shuffle(rng, count).0 {
            let move_evals = MoveEvals::from_fn(board, &mut cached_value);
            branches.push(SelfPlaySpawn {
                probability: probability as f32 / count as f32,
                move_evals,
                risk: -move_evals.best().1.max(-1.0),
            });
        }
    }
    branches
}

/// In how many of the empty cells to try a tile that spawns with this probability.
fn spawns_to_try(empty_cells: usize, probability: f64) -> usize {
    let (max_exhaustive, sampled) = if probability < RARE_SPAWN_THRESHOLD {
        (MAX_EXHAUSTIVE_RARE_SPAWNS, SAMPLED_RARE_SPAWNS)
    } else {
        (MAX_EXHAUSTIVE_COMMON_SPAWNS, SAMPLED_COMMON_SPAWNS)
    };
    if empty_cells <= max_exhaustive {
        empty_cells
    } else {
        sampled
    }
}
