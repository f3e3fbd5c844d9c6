//! The risk network with integer weights, which are quick to add and give the same answer on every
//! processor.
//!
//! The first layer sums the rows of a board's active [features] and applies a ReLU. A hidden layer
//! with a leaky ReLU follows, and then one output: the log-odds of losing.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

use super::features;
use crate::{
    game::Bitboard,
    nn::{
        model::ModelArchive,
        vectors::{dot, fast_max},
    },
};

/// The number of units in the first layer.
pub const WIDTH: usize = 128;
/// The number of units in the hidden layer.
pub const HIDDEN: usize = 32;
/// The integer that represents 1.0 in a [`FeatureWeights`].
pub const ROW_SCALE: f32 = 512.0;
/// The integer that represents 1.0 in [`QuantisedHead::weights`].
pub const WEIGHT_SCALE: f32 = 2048.0;
/// A model with a larger bias or output weight is refused, since its sums could overflow.
const MAX_WEIGHT_MAGNITUDE: f32 = 1e6;

/// What one feature adds to the first layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct FeatureWeights(pub [i16; WIDTH]);

/// The hidden layer and the output layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct QuantisedHead {
    /// For each pair of inputs and each hidden unit, the two weights between them.
    pub weights: [[[i16; 2]; HIDDEN]; WIDTH / 2],
    pub biases: [f32; HIDDEN],
    pub output_weights: [f32; HIDDEN],
}

/// Added to every output, so that an untrained network begins at a plausible risk.
pub const PRIOR_LOG_ODDS: f32 = -7.0;
/// The share of a negative sum that a hidden unit passes on. At 0, units die during training and
/// never recover.
pub const LEAKY_RELU_SLOPE: f32 = 0.0625;

/// The activation function of the hidden layer.
#[inline(always)]
pub fn leaky_relu(sum: f32) -> f32 {
    fast_max(sum, LEAKY_RELU_SLOPE * sum)
}

/// All the weights. A model file holds the bytes of `rows` and then those of `head`.
pub struct QuantisedNetwork {
    pub rows: Box<[FeatureWeights; features::COUNT]>,
    pub head: Box<QuantisedHead>,
}

impl QuantisedNetwork {
    pub fn zeroed() -> Self {
        Self {
            rows: bytemuck::zeroed_box(),
            head: bytemuck::zeroed_box(),
        }
    }

    pub fn load(model: &ModelArchive) -> Result<Self> {
        let mut network = Self::zeroed();
        let mut tables = model.table_reader();
        tables.read_bytes(bytemuck::bytes_of_mut(&mut *network.rows))?;
        tables.read_bytes(bytemuck::bytes_of_mut(&mut *network.head))?;
        let head = &network.head;
        ensure!(
            head.biases
                .iter()
                .chain(&head.output_weights)
                .all(|weight| weight.abs() < MAX_WEIGHT_MAGNITUDE),
            "one of its weights is out of range"
        );
        Ok(network)
    }

    pub fn save(&self, model: &mut ModelArchive) {
        model.put_bytes(bytemuck::bytes_of(&*self.rows));
        model.put_bytes(bytemuck::bytes_of(&*self.head));
    }

    /// The log-odds of losing from an afterstate. `weighted_sums` is
    /// [`QuantisedHead::weighted_sums`] or a vectorised equivalent.
    #[inline(always)]
    pub(super) fn log_odds_with(
        &self,
        after: Bitboard,
        weighted_sums: impl FnOnce(&QuantisedHead, &FeatureWeights) -> [i32; HIDDEN],
    ) -> f32 {
        let mut inputs = [0i16; WIDTH];
        for feature in features::extract(after) {
            let row = &self.rows[usize::from(feature)].0;
            for unit in 0..WIDTH {
                inputs[unit] = inputs[unit].wrapping_add(row[unit]);
            }
        }
        for input in &mut inputs {
            *input = (*input).max(0);
        }
        let sums = weighted_sums(&self.head, &FeatureWeights(inputs));
        let mut hidden = [0.0; HIDDEN];
        for unit in 0..HIDDEN {
            hidden[unit] =
                leaky_relu(sums[unit] as f32 / (ROW_SCALE * WEIGHT_SCALE) + self.head.biases[unit]);
        }
        PRIOR_LOG_ODDS + dot(&hidden, &self.head.output_weights)
    }
}

impl QuantisedHead {
    /// Each hidden unit's weighted sum of `inputs`, before scaling and bias.
    pub(super) fn weighted_sums(&self, inputs: &FeatureWeights) -> [i32; HIDDEN] {
        let mut sums = [0i32; HIDDEN];
        for (inputs, weights) in inputs.0.as_chunks::<2>().0.iter().zip(&self.weights) {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                let product = |index: usize| i32::from(inputs[index]) * i32::from(weights[index]);
                *sum = sum.wrapping_add(product(0)).wrapping_add(product(1));
            }
        }
        sums
    }
}
