//! Turns a move's risk into its chance of making the goal tile.
//!
//! That chance has two factors: surviving the present danger, and then surviving the rest of the
//! way. The rest is more dangerous when more large tiles must stand on the board, which the tile
//! sum tells.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::PlayerLevel;
use crate::{
    engine::eval::risk::{formation::FormationFit, sigmoid},
    game::{Bitboard, Board, Tile},
};

/// The way to the goal is divided into segments that each add this much to the tile sum. The set
/// bits of a segment's index are then the large tiles that stand during it.
const SEGMENT_TILE_SUM: u32 = 64;
/// A segment's kind is the number of large tiles that stand during it, capped at one less than
/// this.
const SEGMENT_KINDS: usize = 11;
const FEATURE_COUNT: usize = 7;
/// Two features tell how near the goal is. Each falls by a factor of e with this much tile sum that
/// is still lacking.
const NEARNESS_TILE_SUMS: [f32; 2] = [256.0, 32.0];
/// A third tells how soon merges alone could make it, if within this many moves.
const MAX_MERGING_MOVES: i32 = 6;
/// A risk is clamped to at least this far from 0 and from 1, which keeps its log-odds finite.
const RISK_EPSILON: f32 = 1e-6;
/// The log-hazard of the safest kind of segment if all parameters are 0, so that fitting starts from
/// a plausible model.
const BASE_LOG_HAZARD: f32 = -9.0;
/// The parameter for that log-hazard is multiplied by this, since levels differ far more in it than
/// in any other.
const BASE_LOG_HAZARD_SCALE: f32 = 5.0;

/// The tile that chances refer to: double the largest tile, and at least 2048 or the level's own
/// tile. If a move can make it at once, the goal is the one after it, so that this move is judged by
/// what it leaves.
pub fn goal_tile(board: Board, level: PlayerLevel) -> Tile {
    let tiles_after = board.legal_moves().map(|(_, slide)| slide.after.max_tile());
    let largest = tiles_after.fold(board.max_tile(), Tile::max);
    let least = level.tile().unwrap_or(Tile::WINNING).min(Tile::WINNING);
    largest.doubled().max(least)
}

/// A chance of making the goal, as its two factors. Each is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GoalChance {
    /// Of surviving the present danger.
    pub survival: f32,
    /// Of surviving the rest of the way. It is the same for all the moves of a board.
    rest_of_way: f32,
}

impl GoalChance {
    pub fn total(self) -> f32 {
        self.survival * self.rest_of_way
    }

    /// The same, with a chance of survival of at most `ceiling`.
    pub fn capped(self, ceiling: f32) -> Self {
        Self {
            survival: self.survival.min(ceiling),
            ..self
        }
    }
}

/// The inputs of a [`GoalChanceModel`] for one afterstate.
pub struct ChanceFeatures {
    risk_log_odds: f32,
    /// A constant 1, three for the nearness of the goal, the crowding by large tiles, whether those are out
    /// of formation, and whether a table gave the risk. Each is roughly from 0 to 1.
    features: [f32; FEATURE_COUNT],
    /// How many segments of each kind are left. The current one counts in part.
    segments_left: [f32; SEGMENT_KINDS],
    is_lost: bool,
    /// Whether the goal fits on the board at all.
    is_possible: bool,
}

impl ChanceFeatures {
    /// For the move from `board` to `after`. `risk` is that of losing soon. A table's risks assume
    /// better play than the network's.
    pub fn new(board: Board, after: Board, goal: Tile, risk: f32, is_by_table: bool) -> Self {
        let sum = after.tile_sum();
        let mut segments_left = [0.0; SEGMENT_KINDS];
        for segment in sum / SEGMENT_TILE_SUM..goal.value() / SEGMENT_TILE_SUM {
            let left = SEGMENT_TILE_SUM.min((segment + 1) * SEGMENT_TILE_SUM - sum);
            segments_left[(segment.count_ones() as usize).min(SEGMENT_KINDS - 1)] +=
                left as f32 / SEGMENT_TILE_SUM as f32;
        }
        let lacking = goal.value().saturating_sub(sum) as f32;
        let [nearness, close_nearness] = NEARNESS_TILE_SUMS.map(|scale| (-lacking / scale).exp());
        let crowding = (sum / SEGMENT_TILE_SUM).count_ones() as f32 / SEGMENT_KINDS as f32;
        let is_out_of_formation = FormationFit::of(Bitboard::pack(after)) != FormationFit::InPlace;
        let is_lost = risk >= 1.0 - RISK_EPSILON;
        let risk = risk.clamp(RISK_EPSILON, 1.0 - RISK_EPSILON);
        Self {
            risk_log_odds: (risk / (1.0 - risk)).ln(),
            features: [
                1.0,
                nearness,
                close_nearness,
                merging_nearness(board, goal),
                crowding,
                is_out_of_formation.into(),
                is_by_table.into(),
            ],
            segments_left,
            is_lost,
            is_possible: goal <= Tile::MAX_CLASSIC,
        }
    }
}

/// Falls from 1 to 0 with the number of moves that would make `goal` from `board` if no tile spawned.
fn merging_nearness(board: Board, goal: Tile) -> f32 {
    if board.tile_sum() < goal.value() {
        return 0.0;
    }
    let mut boards = vec![board];
    for moves in 0..MAX_MERGING_MOVES {
        let slides = boards.iter().flat_map(|board| board.legal_moves());
        boards = slides.map(|(_, slide)| slide.after).collect();
        if boards.iter().any(|board| board.max_tile() >= goal) {
            return 1.0 - moves as f32 / MAX_MERGING_MOVES as f32;
        }
        boards.sort();
        boards.dedup();
    }
    0.0
}

/// A model of one level's chance of making the goal. `bot2048 train chances` fits it to the outcomes of
/// games.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GoalChanceModel {
    /// The log-odds of the present danger are a linear function of those of the risk. These are the
    /// features' weights for its offset.
    offset: [f32; FEATURE_COUNT],
    /// The features' weights for the logarithm of that function's slope.
    log_slope: [f32; FEATURE_COUNT],
    /// The logarithm of the hazard of each kind of segment.
    log_hazards: [f32; SEGMENT_KINDS],
}

impl GoalChanceModel {
    /// How many parameters [`Self::from_params`] takes.
    pub const PARAM_COUNT: usize = 2 * FEATURE_COUNT + SEGMENT_KINDS + 2;

    /// The level's model in assets/chances.
    pub fn built_in(level: PlayerLevel) -> Self {
        static BUILT_IN: LazyLock<[GoalChanceModel; PlayerLevel::COUNT]> = LazyLock::new(|| {
            [
                include_str!("../../assets/chances/512.json"),
                include_str!("../../assets/chances/1024.json"),
                include_str!("../../assets/chances/2048.json"),
                include_str!("../../assets/chances/4096.json"),
                include_str!("../../assets/chances/8192.json"),
                include_str!("../../assets/chances/bot.json"),
            ]
            .map(|text| serde_json::from_str(text).expect("the built-in numbers are sound"))
        });
        BUILT_IN[level.index()]
    }

    /// A model from [`Self::PARAM_COUNT`] parameters. If all are 0, the present danger equals the
    /// risk, and each segment is fairly safe. The log-hazards are a straight line plus a deviation
    /// for each kind, so that a kind in which no sample was lost still gets a sensible one.
    pub fn from_params(params: &[f64]) -> Self {
        let param = |index: usize| params[index] as f32;
        let [base, growth] = [Self::PARAM_COUNT - 2, Self::PARAM_COUNT - 1].map(param);
        let line = |kind| BASE_LOG_HAZARD + BASE_LOG_HAZARD_SCALE * base + growth * kind as f32;
        Self {
            offset: std::array::from_fn(param),
            log_slope: std::array::from_fn(|index| param(FEATURE_COUNT + index)),
            log_hazards: std::array::from_fn(|kind| line(kind) + param(2 * FEATURE_COUNT + kind)),
        }
    }

    /// The chance of making the goal. It falls as the risk rises.
    pub fn chance(&self, inputs: &ChanceFeatures) -> GoalChance {
        let weighted_sum = |weights: [f32; FEATURE_COUNT]| -> f32 {
            weights
                .iter()
                .zip(inputs.features)
                .map(|(weight, value)| weight * value)
                .sum()
        };
        let danger_log_odds =
            weighted_sum(self.offset) + weighted_sum(self.log_slope).exp() * inputs.risk_log_odds;
        let hazard: f32 = self
            .log_hazards
            .iter()
            .zip(inputs.segments_left)
            .map(|(log_hazard, count)| log_hazard.exp() * count)
            .sum();
        GoalChance {
            survival: if inputs.is_lost {
                0.0
            } else {
                sigmoid(-danger_log_odds)
            },
            rest_of_way: if inputs.is_possible {
                (-hazard).exp()
            } else {
                0.0
            },
        }
    }
}
