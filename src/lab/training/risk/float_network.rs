//! The risk network in floating point, which is what is trained. Play uses a quantised copy.

use std::{array, ops::Range};

use rand::{Rng, RngExt};

use super::samples::RiskSample;
use crate::{
    engine::eval::risk::{
        features::{self, BoardFeatures, Orientation},
        network::{
            HIDDEN, Head, LEAKY_RELU_SLOPE, PRIOR_LOG_ODDS, QuantisedNetwork, ROW_SCALE, WIDTH,
            leaky_relu,
        },
        sigmoid,
    },
    nn::{
        adam::Adam,
        dense::{self, ActiveInputs},
        vectors::{add_scaled, dot},
    },
};

/// Errors are relative to the predicted risk and to the predicted chance, since one in a thousand
/// must be told from two in a thousand. These are added to the divisors, so errors in smaller ones
/// count less and less.
const NEGLIGIBLE_RISK: f32 = 5e-5;
const NEGLIGIBLE_CHANCE: f32 = 0.03;
/// The heads learn at this share of the rate, since far more samples change each of their weights.
const HEAD_RATE_SHARE: f32 = 0.1;
/// The largest relative error that is backpropagated, so that no one sample dominates a batch.
const GRADIENT_CLIP: f32 = 6.0;
/// A step shrinks each weight by this times the rate, so that noise does not add up in rare rows.
const WEIGHT_DECAY: f32 = 0.01;
/// A first-layer unit that is above zero on less than this share of a batch is raised a little.
/// Otherwise half of the units would fall silent, and never learn again.
const MIN_ACTIVE_SHARE: f32 = 0.03;
/// By this times the rate.
const REVIVAL_RATE_SHARE: f32 = 0.3;
/// One of these rows is active on every board, so raising a unit in all of them raises its bias.
const BIAS_ROWS: Range<usize> = features::COUNT - 256..features::COUNT;

/// The largest size of an untrained weight, in each layer.
const FEATURE_SPREAD: f32 = 0.05;
const HIDDEN_SPREAD: f32 = 0.15;
const OUTPUT_SPREAD: f32 = 0.3;
/// Above zero, so that most hidden units begin active.
const INITIAL_HIDDEN_BIAS: f32 = 0.1;

const HIDDEN_PARAMETERS: usize = dense::parameter_count(WIDTH, HIDDEN);

/// Adam on the summed gradient of a batch. It has no bias correction: see [`AdamWeights::new`].
fn optimiser(learning_rate: f32) -> Adam {
    Adam {
        learning_rate,
        beta1: 0.8,
        beta2: 0.998,
        epsilon: 0.0,
        epsilon_root: 1e-6,
        gradient_scale: 1.0,
        subnormal_guard: 1e-12,
    }
}

/// A block of weights, with their gradient and their Adam moments.
#[repr(align(64))]
struct AdamWeights<const N: usize> {
    weights: [f32; N],
    /// The sum over the current batch so far.
    gradient: [f32; N],
    first_moment: [f32; N],
    second_moment: [f32; N],
    /// Rows that lie a power of two apart would evict each other from the processor's cache.
    _padding: [f32; 16],
}

impl<const N: usize> AdamWeights<N> {
    /// The second moment begins high, which keeps the first steps short.
    fn new(weights: [f32; N]) -> Self {
        Self {
            weights,
            gradient: [0.0; N],
            first_moment: [0.0; N],
            second_moment: [1.0; N],
            _padding: [0.0; 16],
        }
    }

    fn step(&mut self, rate: f32) {
        for weight in &mut self.weights {
            *weight *= 1.0 - WEIGHT_DECAY * rate;
        }
        optimiser(rate).step(
            &mut self.weights,
            &mut self.gradient,
            &mut self.first_moment,
            &mut self.second_moment,
        );
    }
}

fn random_weights<const N: usize>(spread: f32, rng: &mut impl Rng) -> [f32; N] {
    array::from_fn(|_| rng.random_range(-spread..spread))
}

/// The trainable form of a [`Head`].
struct FloatHead {
    /// A [`dense`] layer.
    hidden: AdamWeights<HIDDEN_PARAMETERS>,
    /// Not a [`dense`] layer: its inputs, from leaky ReLU, count below zero too, and its bias is
    /// the fixed [`PRIOR_LOG_ODDS`].
    output: AdamWeights<HIDDEN>,
}

impl FloatHead {
    fn new(head: &Head) -> Self {
        let parameter = |index: usize| match (index / HIDDEN, index % HIDDEN) {
            (WIDTH, unit) => head.biases[unit],
            (input, unit) => head.weights[input][unit],
        };
        Self {
            hidden: AdamWeights::new(array::from_fn(parameter)),
            output: AdamWeights::new(head.output_weights),
        }
    }

    fn to_head(&self) -> Head {
        let rows = self.hidden.weights.as_chunks::<HIDDEN>().0;
        Head {
            weights: array::from_fn(|input| rows[input]),
            biases: rows[WIDTH],
            output_weights: self.output.weights,
        }
    }

    /// Adds one sample's gradient to the batch's. Returns its relative error, and the gradient of
    /// the inputs.
    fn backprop(&mut self, inputs: &ActiveInputs<WIDTH>, target_risk: f32) -> (f32, [f32; WIDTH]) {
        let hidden = dense::forward(&self.hidden.weights, inputs).map(leaky_relu);
        let risk = sigmoid(PRIOR_LOG_ODDS + dot(&hidden, &self.output.weights));
        let scale = (risk + NEGLIGIBLE_RISK) * (1.0 - risk + NEGLIGIBLE_CHANCE);
        let error = ((risk - target_risk) / scale).clamp(-GRADIENT_CLIP, GRADIENT_CLIP);

        add_scaled(&mut self.output.gradient, &hidden, error);
        let hidden_gradient: [f32; HIDDEN] = array::from_fn(|unit| {
            let slope = if hidden[unit] > 0.0 {
                1.0
            } else {
                LEAKY_RELU_SLOPE
            };
            error * self.output.weights[unit] * slope
        });
        dense::add_weight_gradient(&mut self.hidden.gradient, inputs, &hidden_gradient);
        let input_gradient = dense::input_gradient(&self.hidden.weights, inputs, &hidden_gradient);
        (error, input_gradient)
    }
}

/// An untrained network.
pub fn random_network(rng: &mut impl Rng) -> QuantisedNetwork {
    let mut network = QuantisedNetwork::zeroed(Orientation::ByCornerAndSide);
    for row in network.rows.iter_mut() {
        row.0 = random_weights(FEATURE_SPREAD * ROW_SCALE, rng).map(round_to_i16);
    }
    // All heads begin alike, so that they use the first layer in the same way.
    network.heads.fill(Head {
        weights: array::from_fn(|_| random_weights(HIDDEN_SPREAD, rng)),
        biases: [INITIAL_HIDDEN_BIAS; HIDDEN],
        output_weights: random_weights(OUTPUT_SPREAD, rng),
    });
    network
}

/// The trainable form of a [`QuantisedNetwork`].
pub struct FloatNetwork {
    orientation: Orientation,
    /// The first layer: a row for each feature. Only the rows that a batch used take a step.
    feature_rows: Vec<AdamWeights<WIDTH>>,
    heads: Vec<FloatHead>,
}

impl FloatNetwork {
    /// The same weights as floats, with new Adam moments.
    pub fn new(network: &QuantisedNetwork) -> Self {
        Self {
            orientation: network.orientation,
            feature_rows: network
                .rows
                .iter()
                .map(|row| AdamWeights::new(row.0.map(|weight| f32::from(weight) / ROW_SCALE)))
                .collect(),
            heads: network.heads.iter().map(FloatHead::new).collect(),
        }
    }

    /// Overwrites the given network with this one, rounded.
    pub fn quantise_into(&self, network: &mut QuantisedNetwork) {
        for (rounded, row) in network.rows.iter_mut().zip(&self.feature_rows) {
            for (rounded, weight) in rounded.0.iter_mut().zip(&row.weights) {
                *rounded = round_to_i16(weight * ROW_SCALE);
            }
        }
        for (head, float_head) in network.heads.iter_mut().zip(&self.heads) {
            *head = float_head.to_head();
        }
    }

    /// Takes one Adam step. Returns the sum of the squared relative errors before the step.
    pub fn train_batch(&mut self, batch: &[RiskSample], rate: f32) -> f64 {
        let mut is_used = vec![false; features::COUNT];
        let mut active_counts = [0u32; WIDTH];
        let mut squared_errors = 0.0;
        for sample in batch {
            let features = features::extract(sample.afterstate, self.orientation);
            let inputs = self.first_layer(&features);
            for (unit, _) in inputs.iter() {
                active_counts[unit] += 1;
            }
            let head = &mut self.heads[features.phase];
            let (error, input_gradient) = head.backprop(&inputs, sample.target_risk);
            squared_errors += f64::from(error).powi(2);
            for feature in features.active.map(usize::from) {
                is_used[feature] = true;
                add_scaled(
                    &mut self.feature_rows[feature].gradient,
                    &input_gradient,
                    1.0,
                );
            }
        }
        for (row, is_used) in self.feature_rows.iter_mut().zip(is_used) {
            if is_used {
                row.step(rate);
            }
        }
        for head in &mut self.heads {
            head.hidden.step(rate * HEAD_RATE_SHARE);
            head.output.step(rate * HEAD_RATE_SHARE);
        }
        self.revive_units(active_counts, batch.len(), rate);
        squared_errors
    }

    fn first_layer(&self, features: &BoardFeatures) -> ActiveInputs<WIDTH> {
        let mut sums = [0.0; WIDTH];
        for feature in features.active {
            let row = &self.feature_rows[usize::from(feature)];
            add_scaled(&mut sums, &row.weights, 1.0);
        }
        ActiveInputs::new(sums)
    }

    /// Raises the bias of each unit that was active on too few of the batch's samples.
    fn revive_units(&mut self, active_counts: [u32; WIDTH], batch_size: usize, rate: f32) {
        let min_count = MIN_ACTIVE_SHARE * batch_size as f32;
        let is_too_quiet = active_counts.map(|count| f32::from((count as f32) < min_count));
        for row in &mut self.feature_rows[BIAS_ROWS] {
            add_scaled(&mut row.weights, &is_too_quiet, rate * REVIVAL_RATE_SHARE);
        }
    }
}

/// The nearest integer, clamped to the range of `i16`. Adding 1.5 times 2^23 leaves it in the low
/// bits of the float, which is far faster than `round`.
#[inline]
fn round_to_i16(value: f32) -> i16 {
    (value.clamp(-32767.0, 32767.0) + 12_582_912.0).to_bits() as i16
}
