//! Simulated players of each level, who err in different ways.

use std::sync::Arc;

use rand::{Rng, RngExt};

use crate::{
    config::Config,
    engine::eval::{
        Evaluator, HeuristicEvaluator,
        risk::{RiskEvaluator, features::Orientation, horizon},
    },
    game::{Bitboard, Direction, SpawnOdds},
    review::PlayerLevel,
};

/// The index in [`Bitboard::symmetries`] of the half turn.
const HALF_TURN: usize = 6;

/// A board with no more empty cells than this makes a player think harder.
const CROWDED_EMPTY_CELLS: u32 = 1;

/// One way of choosing a move.
#[derive(Clone, Copy)]
enum MoveRule {
    Random,
    /// Either move towards the corner, and any other only if it must.
    Habit,
    /// Expectimax on the default weights, this many moves deep.
    Weights(u8),
    /// The same on a board that has at most [`CROWDED_EMPTY_CELLS`], and two moves less deep on others.
    WeightsIfCrowded(u8),
    /// The risk network with no look-ahead. Each move's log-odds are misjudged by up to this much.
    Network(f32),
}

/// A kind of fallible player.
pub struct FalliblePlayerKind {
    /// From the weakest to the strongest.
    rules: &'static [MoveRule],
    /// For each fallible level, a position among the `rules`: at 1.25, one move in four follows the
    /// third rule, and the others the second. Each was adjusted over some hundreds of games, until the
    /// player made the level's tile in half of them.
    pub skills: [f32; PlayerLevel::FALLIBLE_COUNT],
}

/// The kinds from which the levels' values and chances are learned. Most of them think by the
/// weights, since like people they keep order, and are poor at mending a scattered board.
pub static FITTED_KINDS: [FalliblePlayerKind; 4] = [
    // Thinks ahead, but at the lower levels sometimes presses a wrong key.
    FalliblePlayerKind {
        rules: &[
            MoveRule::Random,
            MoveRule::Weights(2),
            MoveRule::Weights(3),
            MoveRule::Network(0.0),
        ],
        skills: [0.754, 0.918, 0.981, 1.044, 2.16],
    },
    // Keeps order, but often does not look ahead.
    FalliblePlayerKind {
        rules: &[
            MoveRule::Habit,
            MoveRule::Weights(1),
            MoveRule::Network(0.0),
        ],
        skills: [0.83, 1.09, 1.29, 1.59, 1.8],
    },
    // Keeps order, and thinks of the next tile.
    FalliblePlayerKind {
        rules: &[
            MoveRule::Habit,
            MoveRule::Weights(2),
            MoveRule::Network(0.0),
        ],
        skills: [0.2, 0.43, 0.72, 1.03, 1.545],
    },
    // Weighs every move, but misjudges each.
    FalliblePlayerKind {
        rules: &[
            MoveRule::Network(16.0),
            MoveRule::Network(4.0),
            MoveRule::Network(2.0),
            MoveRule::Network(1.0),
            MoveRule::Network(0.0),
        ],
        skills: [1.275, 1.82, 2.455, 3.0, 3.47],
    },
];

/// A kind that nothing is fitted to, by which the chances are checked. It is the only one whose care
/// depends on the board.
pub static HELD_OUT_KINDS: [FalliblePlayerKind; 1] = [FalliblePlayerKind {
    rules: &[
        MoveRule::Habit,
        MoveRule::WeightsIfCrowded(3),
        MoveRule::WeightsIfCrowded(4),
        MoveRule::Network(0.0),
    ],
    skills: [0.258, 0.513, 0.853, 1.072, 2.15],
}];

/// The risk network with no look-ahead, which reaches larger tiles than any level does.
#[cfg(any(test, feature = "internals"))]
pub static STRONGEST_KIND: FalliblePlayerKind = FalliblePlayerKind {
    rules: &[MoveRule::Network(0.0)],
    skills: [0.0; _],
};

/// What all fallible players judge boards by.
pub struct FalliblePlayers {
    /// The default weights, whose home is the top left corner.
    weights: HeuristicEvaluator,
    network: Arc<RiskEvaluator>,
    pub odds: SpawnOdds,
}

impl FalliblePlayers {
    /// For the default config.
    pub fn with_defaults() -> Self {
        let config = Config::default();
        Self {
            weights: HeuristicEvaluator::new(&config.heuristic),
            network: RiskEvaluator::built_in(),
            odds: config.spawns,
        }
    }

    /// The afterstate that a player of this kind and skill chooses. It may be turned or mirrored, so
    /// that a player can build in any corner. `None` if no move is legal.
    pub fn choose(
        &self,
        kind: &FalliblePlayerKind,
        skill: f32,
        board: Bitboard,
        rng: &mut impl Rng,
    ) -> Option<Bitboard> {
        let board = Orientation::ByCornerAndSide.apply(board).symmetries()[HALF_TURN];
        let takes_next_rule = rng.random::<f32>() < skill.fract();
        let rule = kind.rules[skill as usize + usize::from(takes_next_rule)];
        let moves = Direction::ALL.into_iter().zip(board.afterstates());
        let valued = moves
            .filter(|&(_, after)| after != board)
            .map(|(direction, after)| (self.value(rule, board, direction, after, rng), after));
        let (_, after) = valued.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(after)
    }

    /// How much `rule` likes a move on `board`; higher is better.
    fn value(
        &self,
        rule: MoveRule,
        board: Bitboard,
        direction: Direction,
        after: Bitboard,
        rng: &mut impl Rng,
    ) -> f32 {
        match (rule, direction) {
            (MoveRule::Random, _) | (MoveRule::Habit, Direction::Up | Direction::Left) => {
                rng.random()
            }
            (MoveRule::Habit, Direction::Right) => -1.0,
            (MoveRule::Habit, Direction::Down) => -2.0,
            (MoveRule::Weights(depth), _) => self.expectimax(after, depth),
            (MoveRule::WeightsIfCrowded(depth), _) => {
                let is_crowded = board.empty_count() <= CROWDED_EMPTY_CELLS;
                self.expectimax(after, if is_crowded { depth } else { depth - 2 })
            }
            (MoveRule::Network(noise), _) => {
                noise * rng.random_range(-1.0..1.0) - horizon::odds(self.network.risk(after)).ln()
            }
        }
    }

    /// The value of an afterstate by the weights, when its move is the first of `depth`.
    fn expectimax(&self, after: Bitboard, depth: u8) -> f32 {
        if depth == 1 {
            return self.weights.value(after);
        }
        let best_reply = |board: Bitboard| {
            let replies = board
                .afterstates()
                .into_iter()
                .filter(|&next| next != board);
            replies
                .map(|next| self.expectimax(next, depth - 1))
                .reduce(f32::max)
                .unwrap_or_else(|| self.weights.terminal_value(board))
        };
        let sum_for_tile = |(tile, chance): (_, f64)| {
            chance as f32 * after.spawns(tile).map(best_reply).sum::<f32>()
        };
        self.odds.iter().map(sum_for_tile).sum::<f32>() / after.empty_count() as f32
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn each_kind_makes_the_tile_of_a_low_level_in_about_every_other_game() {
        let players = FalliblePlayers::with_defaults();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(26);
        for kind in FITTED_KINDS.iter().chain(&HELD_OUT_KINDS) {
            for level in &PlayerLevel::ALL[..3] {
                let makes_tile = |_: &u32| {
                    let mut board = Bitboard::new_game(&players.odds, &mut rng);
                    while let Some(after) =
                        players.choose(kind, kind.skills[level.index()], board, &mut rng)
                    {
                        board = after.with_random_spawn(&players.odds, &mut rng);
                    }
                    board.tiles().into_iter().max() >= level.tile()
                };
                let made = (0..100).filter(makes_tile).count();
                assert!(
                    (30..=70).contains(&made),
                    "{level} {:?}: {made}",
                    kind.skills
                );
            }
        }
    }
}
