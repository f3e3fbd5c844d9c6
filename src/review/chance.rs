//! Turns a move's risk into its chance of making the goal tile.
//!
//! That chance has two factors: surviving the present danger, and then surviving the rest of the
//! way. The rest is more dangerous when more large tiles must stand on the board, which the tile
//! sum tells.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{
    engine::eval::risk::{formation::FormationFit, sigmoid},
    game::{Bitboard, Board, Tile},
};

/// The way to the goal is divided into segments that each add this much to the tile sum. The set
/// bits of a segment's index are then the large tiles that stand during it.
const SEGMENT_TILE_SUM: u32 = 256;
/// A segment's kind is the number of large tiles that stand during it, capped at one less than
/// this.
const SEGMENT_KINDS: usize = 9;
const FEATURE_COUNT: usize = 5;
/// A risk is clamped to at least this far from 0 and from 1, which keeps its log-odds finite.
const RISK_EPSILON: f32 = 1e-6;
/// The log-hazard of a segment whose parameter is 0, so that fitting starts from a plausible model.
const BASE_LOG_HAZARD: f32 = -5.0;

/// The tile that chances refer to: double the largest tile, and at least 2048.
pub fn goal_tile(board: Board) -> Tile {
    board.max_tile().doubled().max(Tile::WINNING)
}

/// The inputs of a [`GoalChanceModel`] for one afterstate.
pub struct ChanceFeatures {
    risk_log_odds: f32,
    /// A constant 1, the nearness of the goal, the crowding by large tiles, whether those are out
    /// of formation, and whether a table gave the risk. Each is roughly from 0 to 1.
    features: [f32; FEATURE_COUNT],
    /// How many segments of each kind are left. The current one counts in part.
    segments_left: [f32; SEGMENT_KINDS],
}

impl ChanceFeatures {
    /// `risk` is that of losing soon. A table's risks assume better play than the network's.
    pub fn new(after: Board, goal: Tile, risk: f32, is_by_table: bool) -> Self {
        let sum = after.tile_sum();
        let mut segments_left = [0.0; SEGMENT_KINDS];
        for segment in sum / SEGMENT_TILE_SUM..goal.value() / SEGMENT_TILE_SUM {
            let left = SEGMENT_TILE_SUM.min((segment + 1) * SEGMENT_TILE_SUM - sum);
            segments_left[(segment.count_ones() as usize).min(SEGMENT_KINDS - 1)] +=
                left as f32 / SEGMENT_TILE_SUM as f32;
        }
        let nearness = (-(goal.value().saturating_sub(sum) as f32) / SEGMENT_TILE_SUM as f32).exp();
        let crowding = (sum / SEGMENT_TILE_SUM).count_ones() as f32 / SEGMENT_KINDS as f32;
        let is_out_of_formation = FormationFit::of(Bitboard::pack(after)) != FormationFit::InPlace;
        let risk = risk.clamp(RISK_EPSILON, 1.0 - RISK_EPSILON);
        Self {
            risk_log_odds: (risk / (1.0 - risk)).ln(),
            features: [
                1.0,
                nearness,
                crowding,
                is_out_of_formation.into(),
                is_by_table.into(),
            ],
            segments_left,
        }
    }
}

/// A model of the chance of making the goal. `bot2048 train chances` fits it to the outcomes of
/// games.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub const PARAM_COUNT: usize = 2 * FEATURE_COUNT + SEGMENT_KINDS;

    /// The model in assets/chances.json.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<GoalChanceModel> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../assets/chances.json"))
                .expect("the built-in numbers are sound")
        });
        BUILT_IN.clone()
    }

    /// A model from [`Self::PARAM_COUNT`] parameters. If all are 0, the present danger equals the
    /// risk, and each segment is fairly safe.
    pub fn from_params(params: &[f64]) -> Self {
        Self {
            offset: std::array::from_fn(|index| params[index] as f32),
            log_slope: std::array::from_fn(|index| params[FEATURE_COUNT + index] as f32),
            log_hazards: std::array::from_fn(|index| {
                params[2 * FEATURE_COUNT + index] as f32 + BASE_LOG_HAZARD
            }),
        }
    }

    /// The chance of making the goal, from 0 to 1. It falls as the risk rises.
    pub fn chance(&self, inputs: &ChanceFeatures) -> f32 {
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
        sigmoid(-danger_log_odds) * (-hazard).exp()
    }
}
