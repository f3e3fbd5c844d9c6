//! The risk network as it plays. Its answer is the same on every processor.
//!
//! The first layer sums the integer rows of a board's active [features] and applies a ReLU. The
//! [`Head`] of the board's phase follows: a hidden layer with a leaky ReLU, and then one output,
//! the log-odds of losing.
//!
//! The forward pass has no intrinsics. It is written so that the compiler vectorises it for
//! whichever processor it is built for: NEON on ARM, SSE2 on x86-64, and more through `x86`.

use std::{array, hint::black_box};

use bytemuck::{Pod, Zeroable};
use wide::i16x16;

use super::features::{self, Orientation};
use crate::{
    game::Bitboard,
    nn::vectors::{add_scaled, fast_max},
};

/// The number of units in the first layer.
pub const WIDTH: usize = 128;
/// The number of units in the hidden layer.
pub const HIDDEN: usize = 32;
/// The integer that represents 1.0 in a [`FeatureWeights`].
pub const ROW_SCALE: f32 = 512.0;
/// Added to every output, so that an untrained network begins at a plausible risk.
pub const PRIOR_LOG_ODDS: f32 = -7.0;
/// The share of a negative sum that a hidden unit passes on. At 0, units die during training and
/// never recover.
pub const LEAKY_RELU_SLOPE: f32 = 0.0625;
/// The inputs of a head are scanned this many at a time.
const MASK_BITS: usize = u64::BITS as usize;

/// What one feature adds to the first layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct FeatureWeights(pub [i16; WIDTH]);

/// A hidden layer and an output layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Head {
    /// For each input, its weight for each hidden unit.
    pub weights: [[f32; HIDDEN]; WIDTH],
    pub biases: [f32; HIDDEN],
    pub output_weights: [f32; HIDDEN],
}

/// The activation function of the hidden layer.
#[inline(always)]
pub fn leaky_relu(sum: f32) -> f32 {
    fast_max(sum, LEAKY_RELU_SLOPE * sum)
}

/// All the weights. `file` stores them.
pub struct QuantisedNetwork {
    pub orientation: Orientation,
    pub rows: Box<[FeatureWeights; features::COUNT]>,
    /// One for each phase.
    pub heads: Box<[Head; features::PHASE_COUNT]>,
}

impl QuantisedNetwork {
    pub fn zeroed(orientation: Orientation) -> Self {
        Self {
            orientation,
            rows: bytemuck::zeroed_box(),
            heads: bytemuck::zeroed_box(),
        }
    }

    /// The log-odds of losing from an afterstate.
    #[inline(always)]
    pub(super) fn log_odds(&self, after: Bitboard) -> f32 {
        let features = features::extract(after, self.orientation);
        let mut inputs = [0i16; WIDTH];
        for feature in features.active {
            let row = &self.rows[usize::from(feature)].0;
            for unit in 0..WIDTH {
                inputs[unit] = inputs[unit].wrapping_add(row[unit]);
            }
        }
        self.heads[features.phase].log_odds(&inputs)
    }
}

impl Head {
    /// `inputs` are the first layer's sums, before its ReLU. Only about one in eight is above zero,
    /// and the weights of the others are skipped.
    #[inline(always)]
    fn log_odds(&self, inputs: &[i16; WIDTH]) -> f32 {
        let mut sums = [0.0; HIDDEN];
        let halves = inputs.as_chunks::<MASK_BITS>().0;
        for (inputs, weights) in halves.iter().zip(self.weights.as_chunks::<MASK_BITS>().0) {
            let mut remaining = positive_mask(inputs);
            while remaining != 0 {
                let unit = remaining.trailing_zeros() as usize;
                remaining &= remaining - 1;
                add_scaled(&mut sums, &weights[unit], f32::from(inputs[unit]));
            }
        }
        let mut terms = [0.0; HIDDEN];
        for unit in 0..HIDDEN {
            let hidden = leaky_relu(sums[unit] / ROW_SCALE + self.biases[unit]);
            terms[unit] = hidden * self.output_weights[unit];
        }
        PRIOR_LOG_ODDS + pairwise_sum(terms)
    }
}

/// Adds the second half to the first until one number is left, which takes few vector instructions.
#[inline(always)]
fn pairwise_sum(terms: [f32; HIDDEN]) -> f32 {
    let halved: [f32; 16] = array::from_fn(|index| terms[index] + terms[index + 16]);
    let halved: [f32; 8] = array::from_fn(|index| halved[index] + halved[index + 8]);
    // Without `black_box`, the compiler sees the narrow last steps and makes all steps as narrow.
    let halved = black_box(halved);
    let halved: [f32; 4] = array::from_fn(|index| halved[index] + halved[index + 4]);
    (halved[0] + halved[2]) + (halved[1] + halved[3])
}

/// A mask in which bit `i` is set if `inputs[i]` is above zero.
#[inline(always)]
fn positive_mask(inputs: &[i16; MASK_BITS]) -> u64 {
    let mut mask = 0;
    for (index, &sixteen) in inputs.as_chunks::<16>().0.iter().enumerate() {
        let bits = i16x16::from(sixteen).simd_gt(i16x16::ZERO).to_bitmask();
        mask |= u64::from(bits) << (16 * index);
    }
    mask
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(200))]

        #[test]
        fn the_mask_has_just_the_inputs_above_zero(inputs in prop::collection::vec(-2..3i16, MASK_BITS)) {
            let mask = positive_mask(inputs.as_slice().try_into().unwrap());
            for (unit, input) in inputs.into_iter().enumerate() {
                prop_assert_eq!(mask >> unit & 1 == 1, input > 0);
            }
        }
    }
}
