//! The risk network in floating point, which is what is trained. Play uses a quantised copy.

use std::array;

use rand::{Rng, RngExt};

use super::self_play::RiskSample;
use crate::{
    engine::eval::risk::{
        features,
        network::{
            HIDDEN, LEAKY_RELU_SLOPE, PRIOR_LOG_ODDS, QuantisedNetwork, ROW_SCALE, WEIGHT_SCALE,
            WIDTH, leaky_relu,
        },
        sigmoid,
    },
    nn::{
        adam::Adam,
        dense::{self, ActiveInputs},
        vectors::{add_scaled, dot},
    },
};

/// Errors are relative to the predicted risk, since one in a thousand must be told from two in a
/// thousand. This is added to the divisor, so errors in smaller risks count less and less.
const NEGLIGIBLE_RISK: f32 = 5e-5;
/// The hidden and output layers learn at this share of the rate, since every sample changes them.
const HEAD_RATE_SHARE: f32 = 0.1;
/// The largest relative error that is backpropagated, so that no one sample dominates a batch.
const GRADIENT_CLIP: f32 = 8.0;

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

/// The hidden layer with these biases, and `weight(input, unit)` between each input and unit.
fn hidden_layer(
    weight: impl Fn(usize, usize) -> f32,
    biases: [f32; HIDDEN],
) -> Box<AdamWeights<HIDDEN_PARAMETERS>> {
    Box::new(AdamWeights::new(array::from_fn(|index| {
        match (index / HIDDEN, index % HIDDEN) {
            (WIDTH, unit) => biases[unit],
            (input, unit) => weight(input, unit),
        }
    })))
}

/// The trainable form of a [`QuantisedNetwork`].
pub struct FloatNetwork {
    /// The first layer: a row for each feature. Only the rows that a batch used take a step.
    feature_rows: Vec<AdamWeights<WIDTH>>,
    /// A [`dense`] layer.
    hidden: Box<AdamWeights<HIDDEN_PARAMETERS>>,
    /// Not a [`dense`] layer: its inputs, from leaky ReLU, count below zero too, and its bias is
    /// the fixed [`PRIOR_LOG_ODDS`].
    output: AdamWeights<HIDDEN>,
}

impl FloatNetwork {
    /// An untrained network.
    pub fn random(rng: &mut impl Rng) -> Self {
        let feature_rows = (0..features::COUNT)
            .map(|_| AdamWeights::new(random_weights(FEATURE_SPREAD, rng)))
            .collect();
        let units: [[f32; WIDTH]; HIDDEN] = array::from_fn(|_| random_weights(HIDDEN_SPREAD, rng));
        Self {
            feature_rows,
            hidden: hidden_layer(
                |input, unit| units[unit][input],
                [INITIAL_HIDDEN_BIAS; HIDDEN],
            ),
            output: AdamWeights::new(random_weights(OUTPUT_SPREAD, rng)),
        }
    }

    /// The same weights as floats, with new Adam moments.
    pub fn from_network(QuantisedNetwork { rows, head }: &QuantisedNetwork) -> Self {
        Self {
            feature_rows: rows
                .iter()
                .map(|row| AdamWeights::new(row.0.map(|weight| f32::from(weight) / ROW_SCALE)))
                .collect(),
            hidden: hidden_layer(
                |input, unit| f32::from(head.weights[input / 2][unit][input % 2]) / WEIGHT_SCALE,
                head.biases,
            ),
            output: AdamWeights::new(head.output_weights),
        }
    }

    /// Overwrites the given network with this one, rounded.
    pub fn quantise_into(&self, QuantisedNetwork { rows, head }: &mut QuantisedNetwork) {
        for (rounded, row) in rows.iter_mut().zip(&self.feature_rows) {
            for (rounded, weight) in rounded.0.iter_mut().zip(&row.weights) {
                *rounded = round_to_i16(weight * ROW_SCALE);
            }
        }
        let hidden_rows = self.hidden.weights.as_chunks::<HIDDEN>().0;
        for (input, row) in hidden_rows[..WIDTH].iter().enumerate() {
            for (unit, weight) in row.iter().enumerate() {
                head.weights[input / 2][unit][input % 2] = round_to_i16(weight * WEIGHT_SCALE);
            }
        }
        head.biases = hidden_rows[WIDTH];
        head.output_weights = self.output.weights;
    }

    /// Takes one Adam step. Returns the sum of the squared relative errors before the step.
    pub fn train_batch(&mut self, batch: &[RiskSample], rate: f32) -> f64 {
        let mut is_used = vec![false; features::COUNT];
        let mut squared_errors = 0.0;
        for sample in batch {
            let features = features::extract(sample.afterstate);
            for &feature in &features {
                is_used[usize::from(feature)] = true;
            }
            squared_errors += f64::from(self.backprop(&features, sample.target_risk)).powi(2);
        }
        for (row, is_used) in self.feature_rows.iter_mut().zip(is_used) {
            if is_used {
                row.step(rate);
            }
        }
        self.hidden.step(rate * HEAD_RATE_SHARE);
        self.output.step(rate * HEAD_RATE_SHARE);
        squared_errors
    }

    /// Adds one sample's gradient to the batch's. Returns its error relative to the prediction.
    fn backprop(&mut self, features: &[u16], target_risk: f32) -> f32 {
        let mut sums = [0.0; WIDTH];
        for &feature in features {
            let row = &self.feature_rows[usize::from(feature)];
            add_scaled(&mut sums, &row.weights, 1.0);
        }
        let inputs = ActiveInputs::new(sums);
        let hidden = dense::forward(&self.hidden.weights, &inputs).map(leaky_relu);
        let risk = sigmoid(PRIOR_LOG_ODDS + dot(&hidden, &self.output.weights));
        let error = ((risk - target_risk) / (risk + NEGLIGIBLE_RISK)).max(-GRADIENT_CLIP);

        add_scaled(&mut self.output.gradient, &hidden, error);
        let hidden_gradient: [f32; HIDDEN] = array::from_fn(|unit| {
            let slope = if hidden[unit] > 0.0 {
                1.0
            } else {
                LEAKY_RELU_SLOPE
            };
            error * self.output.weights[unit] * slope
        });
        dense::add_weight_gradient(&mut self.hidden.gradient, &inputs, &hidden_gradient);
        let input_gradient = dense::input_gradient(&self.hidden.weights, &inputs, &hidden_gradient);
        for &feature in features {
            let row = &mut self.feature_rows[usize::from(feature)];
            add_scaled(&mut row.gradient, &input_gradient, 1.0);
        }
        error
    }
}

/// The nearest integer, clamped to the range of `i16`. Adding 1.5 times 2^23 leaves it in the low
/// bits of the float, which is far faster than `round`.
#[inline]
fn round_to_i16(value: f32) -> i16 {
    (value.clamp(-32767.0, 32767.0) + 12_582_912.0).to_bits() as i16
}
