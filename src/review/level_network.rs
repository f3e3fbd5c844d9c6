//! The level network: a small neural network that estimates the risk of losing soon for a fallible
//! player of each level. `lab::training::levels` trains it on simulated players.
//!
//! The first layer sums a row for each of the board's [features]. Each level then has a hidden
//! layer and an output of its own, the log-odds of losing.

use std::{array, sync::LazyLock};

use super::PlayerLevel;
use crate::{
    engine::eval::risk::{
        features::{self, Orientation},
        sigmoid,
    },
    game::{Bitboard, SpawnOdds},
    nn::{
        dense::{self, ActiveInputs},
        vectors::add_scaled,
    },
};

/// The number of units in the first layer, and in each hidden layer.
const WIDTH: usize = 32;
/// The parameters begin with the first layer's rows. The heads follow, the weakest level's first.
const HEADS_START: usize = features::COUNT * WIDTH;
/// A head is two [`dense`] layers. The second starts here.
const OUTPUT_LAYER: usize = dense::parameter_count(WIDTH, WIDTH);
const HEAD_LEN: usize = OUTPUT_LAYER + dense::parameter_count(WIDTH, 1);

const FILE_HEADER: &[u8] = b"bot2048-levels 1\n";
/// After its header the file has each parameter as an `i8` in this unit.
const QUANTISATION_STEP: f32 = 1.0 / 128.0;

/// A risk from 0 to 1 for each fallible level, by [`PlayerLevel::index`].
pub type LevelRisks = [f32; PlayerLevel::FALLIBLE_COUNT];

/// The weights, or anything else of their shape, such as a gradient.
pub struct LevelNetwork(pub Vec<f32>);

impl LevelNetwork {
    pub const PARAMETER_COUNT: usize = HEADS_START + PlayerLevel::FALLIBLE_COUNT * HEAD_LEN;

    /// The network in assets/levels.bin.
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<LevelNetwork> = LazyLock::new(|| {
            LevelNetwork::from_bytes(include_bytes!("../../assets/levels.bin"))
                .expect("the built-in network is sound")
        });
        &BUILT_IN
    }

    /// `None` if the file has another header or size.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let body = bytes
            .strip_prefix(FILE_HEADER)
            .filter(|body| body.len() == Self::PARAMETER_COUNT)?;
        let dequantise = |&byte: &u8| f32::from(byte.cast_signed()) * QUANTISATION_STEP;
        Some(Self(body.iter().map(dequantise).collect()))
    }

    /// The risks of an afterstate, given that the next move is a level's best. Looking that one
    /// move ahead makes a certain loss exact, and averages out much of the network's error.
    pub fn searched_risks(&self, after: Bitboard, odds: &SpawnOdds) -> LevelRisks {
        let mut mean = LevelRisks::default();
        for (tile, chance) in odds.iter() {
            for board in after.spawns(tile) {
                let mut lowest: LevelRisks = [1.0; _];
                for next in board
                    .afterstates()
                    .into_iter()
                    .filter(|&next| next != board)
                {
                    let (_, inputs) = self.first_layer(next);
                    for (index, lowest) in lowest.iter_mut().enumerate() {
                        *lowest = lowest.min(self.head(index, &inputs).1);
                    }
                }
                add_scaled(&mut mean, &lowest, chance as f32);
            }
        }
        mean.map(|sum| (sum / after.empty_count() as f32).min(1.0))
    }

    /// The active features of an afterstate, and the first layer's activations.
    #[inline]
    fn first_layer(&self, after: Bitboard) -> ([u16; features::ACTIVE_COUNT], ActiveInputs<WIDTH>) {
        let active = features::extract(after, Orientation::ByCornerAndSide).active;
        let rows = self.0.as_chunks::<WIDTH>().0;
        let mut sums = [0.0; WIDTH];
        for feature in active {
            let row = &rows[usize::from(feature)];
            sums = array::from_fn(|unit| sums[unit] + row[unit]);
        }
        (active, ActiveInputs::new(sums))
    }

    /// The hidden layer's activations and the risk, for the level with this index.
    #[inline]
    fn head(&self, index: usize, inputs: &ActiveInputs<WIDTH>) -> (ActiveInputs<WIDTH>, f32) {
        let head = &self.0[HEADS_START + index * HEAD_LEN..];
        let hidden = ActiveInputs::new(dense::forward(head, inputs));
        let [log_odds] = dense::forward(&head[OUTPUT_LAYER..], &hidden);
        (hidden, sigmoid(log_odds))
    }
}

/// Training, which only maintainers run.
#[cfg(any(test, feature = "internals"))]
impl LevelNetwork {
    /// The largest size of a parameter that the file can hold.
    pub const MAX_MAGNITUDE: f32 = i8::MAX as f32 * QUANTISATION_STEP;

    /// An untrained network.
    pub fn random(rng: &mut impl rand::RngExt) -> Self {
        /// The largest size of an untrained weight, in the first layer and in the heads.
        const ROW_SPREAD: f32 = 0.02;
        const HEAD_SPREAD: f32 = 0.4;
        let weight = |index| {
            let spread = if index < HEADS_START {
                ROW_SPREAD
            } else {
                HEAD_SPREAD
            };
            rng.random_range(-spread..spread)
        };
        Self((0..Self::PARAMETER_COUNT).map(weight).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let quantise = |weight: &f32| ((weight / QUANTISATION_STEP).round() as i8).cast_unsigned();
        let body = self.0.iter().map(quantise);
        FILE_HEADER.iter().copied().chain(body).collect()
    }

    /// The risk of an afterstate for a fallible `level`, with no look-ahead.
    pub fn risk(&self, after: Bitboard, level: PlayerLevel) -> f32 {
        self.head(level.index(), &self.first_layer(after).1).1
    }

    /// Adds one sample's gradient to `gradient`. `error` turns the predicted risk into the gradient
    /// of the loss with respect to its log-odds.
    pub fn add_gradient(
        &self,
        after: Bitboard,
        level: PlayerLevel,
        error: impl FnOnce(f32) -> f32,
        gradient: &mut Self,
    ) {
        let (active, inputs) = self.first_layer(after);
        let (hidden, risk) = self.head(level.index(), &inputs);
        let start = HEADS_START + level.index() * HEAD_LEN;
        let output_start = start + OUTPUT_LAYER;
        let output_gradient = [error(risk)];
        let hidden_gradient =
            dense::input_gradient(&self.0[output_start..], &hidden, &output_gradient);
        let input_gradient = dense::input_gradient(&self.0[start..], &inputs, &hidden_gradient);
        dense::add_weight_gradient(&mut gradient.0[output_start..], &hidden, &output_gradient);
        dense::add_weight_gradient(&mut gradient.0[start..], &inputs, &hidden_gradient);
        let rows = gradient.0.as_chunks_mut().0;
        for feature in active {
            add_scaled(&mut rows[usize::from(feature)], &input_gradient, 1.0);
        }
    }
}
