//! The risk network in fractions, and how Adam corrects it.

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
    nn::vectors::{add_scaled, dot, relu},
};

/// An error counts in proportion to the risk, since one in a thousand must be told from two. Below this risk it
/// counts ever less.
const NEGLIGIBLE_RISK: f32 = 5e-5;
/// The later layers learn at this share of the rate, since every lesson moves them.
const HEAD_RATE_SHARE: f32 = 0.1;
/// No lesson pulls harder than this, however surprising.
const GRADIENT_CLIP: f32 = 8.0;

/// Some weights, with what Adam keeps for them.
#[derive(Clone)]
#[repr(align(64))]
struct AdamWeights<const N: usize> {
    weights: [f32; N],
    /// Of the batch so far.
    gradient: [f32; N],
    first_moment: [f32; N],
    second_moment: [f32; N],
    /// Rows that lie a power of two apart would crowd each other out of the processor's cache.
    _padding: [f32; 16],
}

impl<const N: usize> AdamWeights<N> {
    fn new(weights: [f32; N]) -> Self {
        // A high mean square at first keeps the first steps short.
        Self {
            weights,
            gradient: [0.0; N],
            first_moment: [0.0; N],
            second_moment: [1.0; N],
            _padding: [0.0; 16],
        }
    }

    fn random(spread: f32, rng: &mut impl Rng) -> Self {
        Self::new(array::from_fn(|_| rng.random_range(-spread..spread)))
    }

    fn step(&mut self, rate: f32) {
        // Without it the means of an idle unit would sink to subnormal numbers, which are very slow.
        const SUBNORMAL_GUARD: f32 = 1e-12;
        for at in 0..N {
            let gradient = std::mem::take(&mut self.gradient[at]) + SUBNORMAL_GUARD;
            self.first_moment[at] += 0.2 * (gradient - self.first_moment[at]);
            self.second_moment[at] += 0.002 * (gradient * gradient - self.second_moment[at]);
            self.weights[at] -=
                rate * self.first_moment[at] / (self.second_moment[at] + 1e-6).sqrt();
        }
    }
}

pub struct FloatNetwork {
    /// One for each feature.
    feature_rows: Vec<AdamWeights<WIDTH>>,
    /// One for each hidden unit.
    hidden: Vec<AdamWeights<WIDTH>>,
    biases: AdamWeights<HIDDEN>,
    outputs: AdamWeights<HIDDEN>,
}

impl FloatNetwork {
    pub fn random(rng: &mut impl Rng) -> Self {
        Self {
            feature_rows: (0..features::COUNT)
                .map(|_| AdamWeights::random(0.05, rng))
                .collect(),
            hidden: (0..HIDDEN)
                .map(|_| AdamWeights::random(0.15, rng))
                .collect(),
            biases: AdamWeights::new([0.1; HIDDEN]),
            outputs: AdamWeights::random(0.3, rng),
        }
    }

    pub fn from_network(QuantisedNetwork { rows, head }: &QuantisedNetwork) -> Self {
        let weight = |unit: usize, input: usize| {
            f32::from(head.weights[input / 2][unit][input % 2]) / WEIGHT_SCALE
        };
        Self {
            feature_rows: rows
                .iter()
                .map(|row| AdamWeights::new(row.0.map(|weight| f32::from(weight) / ROW_SCALE)))
                .collect(),
            hidden: (0..HIDDEN)
                .map(|unit| AdamWeights::new(array::from_fn(|input| weight(unit, input))))
                .collect(),
            biases: AdamWeights::new(head.biases),
            outputs: AdamWeights::new(head.output_weights),
        }
    }

    /// Overwrites `network` with this one, rounded.
    pub fn quantise_into(&self, QuantisedNetwork { rows, head }: &mut QuantisedNetwork) {
        for (rounded, row) in rows.iter_mut().zip(&self.feature_rows) {
            for (rounded, weight) in rounded.0.iter_mut().zip(&row.weights) {
                *rounded = round_to_i16(weight * ROW_SCALE);
            }
        }
        for (unit, hidden) in self.hidden.iter().enumerate() {
            for (input, weight) in hidden.weights.iter().enumerate() {
                head.weights[input / 2][unit][input % 2] = round_to_i16(weight * WEIGHT_SCALE);
            }
        }
        head.biases = self.biases.weights;
        head.output_weights = self.outputs.weights;
    }

    /// One step of Adam. Gives the sum of the squared errors before it, each as a share of the risk.
    pub fn train_batch(&mut self, batch: &[RiskSample], rate: f32) -> f64 {
        let mut is_seen = vec![false; features::COUNT];
        let mut squared_errors = 0.0;
        for lesson in batch {
            let features = features::extract(lesson.afterstate);
            features
                .iter()
                .for_each(|&feature| is_seen[usize::from(feature)] = true);
            squared_errors += f64::from(self.backprop(&features, lesson.target_risk)).powi(2);
        }
        self.feature_rows
            .iter_mut()
            .zip(is_seen)
            .filter(|(_, is_seen)| *is_seen)
            .for_each(|(row, _)| row.step(rate));
        let head_rate = rate * HEAD_RATE_SHARE;
        self.hidden
            .iter_mut()
            .for_each(|hidden| hidden.step(head_rate));
        self.biases.step(head_rate);
        self.outputs.step(head_rate);
        squared_errors
    }

    /// Gives the error, as a share of the risk.
    fn backprop(&mut self, features: &[u16], wanted_risk: f32) -> f32 {
        let mut inputs = [0.0; WIDTH];
        for &feature in features {
            add_scaled(
                &mut inputs,
                &self.feature_rows[usize::from(feature)].weights,
                1.0,
            );
        }
        inputs.iter_mut().for_each(|input| *input = relu(*input));
        let mut hidden = self.biases.weights;
        for (sum, unit) in hidden.iter_mut().zip(&self.hidden) {
            *sum = leaky_relu(*sum + dot(&inputs, &unit.weights));
        }
        let risk = sigmoid(PRIOR_LOG_ODDS + dot(&hidden, &self.outputs.weights));
        let error = ((risk - wanted_risk) / (risk + NEGLIGIBLE_RISK)).max(-GRADIENT_CLIP);

        add_scaled(&mut self.outputs.gradient, &hidden, error);
        let mut input_errors = [0.0; WIDTH];
        for (unit, &activation) in hidden.iter().enumerate() {
            let slope = if activation > 0.0 {
                1.0
            } else {
                LEAKY_RELU_SLOPE
            };
            let unit_error = error * self.outputs.weights[unit] * slope;
            let AdamWeights {
                weights, gradient, ..
            } = &mut self.hidden[unit];
            self.biases.gradient[unit] += unit_error;
            add_scaled(gradient, &inputs, unit_error);
            add_scaled(&mut input_errors, weights, unit_error);
        }
        for (error, input) in input_errors.iter_mut().zip(inputs) {
            *error = if input > 0.0 { *error } else { 0.0 };
        }
        for &feature in features {
            add_scaled(
                &mut self.feature_rows[usize::from(feature)].gradient,
                &input_errors,
                1.0,
            );
        }
        error
    }
}

/// The nearest whole number. Adding 1.5 times 2^23 leaves it in the low bits, which is far quicker than `round`.
#[inline]
fn round_to_i16(value: f32) -> i16 {
    (value.clamp(-32767.0, 32767.0) + 12_582_912.0).to_bits() as i16
}
