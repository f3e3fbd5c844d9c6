//! Turns a move's risk into its chance of making the goal tile.
//!
//! That chance has two factors: getting through the present danger, and then through the rest of the way. The rest
//! is the more dangerous the more large tiles must stand on the board, which the sum of the tiles tells.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{
    engine::eval::risk::{formation::is_in_formation, sigmoid},
    game::{Bitboard, Board, Tile},
};

/// The way to the goal is counted in legs that each add this much to the sum of the tiles.
const SEGMENT_TILE_SUM: u32 = 256;
/// Legs are told apart by how many large tiles stand during them, up to one less than this.
const SEGMENT_KINDS: usize = 9;
const FEATURE_COUNT: usize = 5;
/// A risk is taken to be at least this far from 0 and from 1.
const RISK_EPSILON: f32 = 1e-6;

/// The tile that chances speak of: the next new largest one, and at least 2048.
pub fn goal_tile(board: Board) -> Tile {
    board.max_tile().doubled().max(Tile::WINNING)
}

/// What a chance depends on, for a board just after a move.
pub struct ChanceFeatures {
    risk_log_odds: f32,
    /// Each is about 0 to 1.
    features: [f32; FEATURE_COUNT],
    /// How many legs of each kind are left.
    segments_left: [f32; SEGMENT_KINDS],
}

impl ChanceFeatures {
    /// `risk` is of losing soon, or, if `is_by_table`, of missing the table's target.
    pub fn new(after: Board, goal: Tile, risk: f32, is_by_table: bool) -> Self {
        let sum = after.tile_sum();
        let mut legs = [0.0; SEGMENT_KINDS];
        for leg in sum / SEGMENT_TILE_SUM..goal.value() / SEGMENT_TILE_SUM {
            let left = SEGMENT_TILE_SUM.min((leg + 1) * SEGMENT_TILE_SUM - sum);
            legs[(leg.count_ones() as usize).min(SEGMENT_KINDS - 1)] +=
                left as f32 / SEGMENT_TILE_SUM as f32;
        }
        let nearness = (-(goal.value().saturating_sub(sum) as f32) / SEGMENT_TILE_SUM as f32).exp();
        let crowding = (sum / SEGMENT_TILE_SUM).count_ones() as f32 / SEGMENT_KINDS as f32;
        let is_out_of_shape = !is_in_formation(Bitboard::pack(after));
        let risk = risk.clamp(RISK_EPSILON, 1.0 - RISK_EPSILON);
        Self {
            risk_log_odds: (risk / (1.0 - risk)).ln(),
            features: [
                1.0,
                nearness,
                crowding,
                is_out_of_shape.into(),
                is_by_table.into(),
            ],
            segments_left: legs,
        }
    }
}

/// The numbers that `bot2048 train chances` fits to the outcomes of games.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalChanceModel {
    /// The log-odds of the present danger are a line in those of the risk. The traits weigh its offset,
    offset: [f32; FEATURE_COUNT],
    /// and the logarithm of its slope.
    log_slope: [f32; FEATURE_COUNT],
    /// The logarithm of the hazard of each kind of leg.
    log_hazards: [f32; SEGMENT_KINDS],
}

impl GoalChanceModel {
    pub const PARAM_COUNT: usize = 2 * FEATURE_COUNT + SEGMENT_KINDS;

    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<GoalChanceModel> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../assets/chances.json"))
                .expect("the built-in numbers are sound")
        });
        BUILT_IN.clone()
    }

    /// From [`Self::PARAM_COUNT`] numbers. If all are 0, the risk is taken at its word, and each leg is fairly safe.
    pub fn from_params(numbers: &[f64]) -> Self {
        const BASE_LOG_HAZARD: f32 = -5.0;
        Self {
            offset: std::array::from_fn(|at| numbers[at] as f32),
            log_slope: std::array::from_fn(|at| numbers[FEATURE_COUNT + at] as f32),
            log_hazards: std::array::from_fn(|at| {
                numbers[2 * FEATURE_COUNT + at] as f32 + BASE_LOG_HAZARD
            }),
        }
    }

    /// It falls as the risk rises.
    pub fn chance(&self, situation: &ChanceFeatures) -> f32 {
        let weighed = |weights: [f32; FEATURE_COUNT]| -> f32 {
            weights
                .iter()
                .zip(situation.features)
                .map(|(weight, value)| weight * value)
                .sum()
        };
        let danger = weighed(self.offset) + weighed(self.log_slope).exp() * situation.risk_log_odds;
        let hazard: f32 = self
            .log_hazards
            .iter()
            .zip(situation.segments_left)
            .map(|(log, count)| log.exp() * count)
            .sum();
        sigmoid(-danger) * (-hazard).exp()
    }
}
