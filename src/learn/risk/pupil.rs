//! The risk network in fractions, and how Adam corrects it.

use std::array;

use rand::{Rng, RngExt};

use super::practice::Lesson;
use crate::{
    eval::risk::{
        features,
        network::{
            HIDDEN, LEAKY_RELU_SLOPE, PRIOR_LOG_ODDS, QuantisedNetwork, ROW_SCALE, WEIGHT_SCALE, WIDTH, leaky_relu,
        },
        sigmoid,
    },
    vectors::{add_scaled, dot, relu},
};

/// An error counts in proportion to the risk, since one in a thousand must be told from two. Below this risk it
/// counts ever less.
const NEGLIGIBLE_RISK: f32 = 5e-5;
/// The later layers learn at this share of the rate, since every lesson moves them.
const HEAD_RATE_SHARE: f32 = 0.1;
/// No lesson pulls harder than this, however surprising.
const STRONGEST_PULL: f32 = 8.0;

/// Some weights, with what Adam keeps for them.
#[derive(Clone)]
#[repr(align(64))]
struct Trained<const N: usize> {
    weights: [f32; N],
    /// Of the batch so far.
    gradient: [f32; N],
    mean: [f32; N],
    mean_square: [f32; N],
    /// Rows that lie a power of two apart would crowd each other out of the processor's cache.
    _gap: [f32; 16],
}

impl<const N: usize> Trained<N> {
    fn new(weights: [f32; N]) -> Self {
        // A high mean square at first keeps the first steps short.
        Self { weights, gradient: [0.0; N], mean: [0.0; N], mean_square: [1.0; N], _gap: [0.0; 16] }
    }

    fn random(spread: f32, rng: &mut impl Rng) -> Self {
        Self::new(array::from_fn(|_| rng.random_range(-spread..spread)))
    }

    fn step(&mut self, rate: f32) {
        // Without it the means of an idle unit would sink to subnormal numbers, which are very slow.
        const TRICKLE: f32 = 1e-12;
        for at in 0..N {
            let gradient = std::mem::take(&mut self.gradient[at]) + TRICKLE;
            self.mean[at] += 0.2 * (gradient - self.mean[at]);
            self.mean_square[at] += 0.002 * (gradient * gradient - self.mean_square[at]);
            self.weights[at] -= rate * self.mean[at] / (self.mean_square[at] + 1e-6).sqrt();
        }
    }
}

pub struct Pupil {
    /// One for each feature.
    rows: Vec<Trained<WIDTH>>,
    /// One for each hidden unit.
    hidden: Vec<Trained<WIDTH>>,
    biases: Trained<HIDDEN>,
    outputs: Trained<HIDDEN>,
}

impl Pupil {
    pub fn random(rng: &mut impl Rng) -> Self {
        Self {
            rows: (0..features::COUNT).map(|_| Trained::random(0.05, rng)).collect(),
            hidden: (0..HIDDEN).map(|_| Trained::random(0.15, rng)).collect(),
            biases: Trained::new([0.1; HIDDEN]),
            outputs: Trained::random(0.3, rng),
        }
    }

    pub fn from_network(QuantisedNetwork { rows, head }: &QuantisedNetwork) -> Self {
        let weight = |unit: usize, input: usize| f32::from(head.weights[input / 2][unit][input % 2]) / WEIGHT_SCALE;
        Self {
            rows: rows.iter().map(|row| Trained::new(row.0.map(|weight| f32::from(weight) / ROW_SCALE))).collect(),
            hidden: (0..HIDDEN).map(|unit| Trained::new(array::from_fn(|input| weight(unit, input)))).collect(),
            biases: Trained::new(head.biases),
            outputs: Trained::new(head.output_weights),
        }
    }

    /// Overwrites `network` with this one, rounded.
    pub fn round_into(&self, QuantisedNetwork { rows, head }: &mut QuantisedNetwork) {
        for (rounded, row) in rows.iter_mut().zip(&self.rows) {
            for (rounded, weight) in rounded.0.iter_mut().zip(&row.weights) {
                *rounded = nearest(weight * ROW_SCALE);
            }
        }
        for (unit, hidden) in self.hidden.iter().enumerate() {
            for (input, weight) in hidden.weights.iter().enumerate() {
                head.weights[input / 2][unit][input % 2] = nearest(weight * WEIGHT_SCALE);
            }
        }
        head.biases = self.biases.weights;
        head.output_weights = self.outputs.weights;
    }

    /// One step of Adam. Gives the sum of the squared errors before it, each as a share of the risk.
    pub fn learn(&mut self, batch: &[Lesson], rate: f32) -> f64 {
        let mut is_seen = vec![false; features::COUNT];
        let mut squared_errors = 0.0;
        for lesson in batch {
            let features = features::extract(lesson.after);
            features.iter().for_each(|&feature| is_seen[usize::from(feature)] = true);
            squared_errors += f64::from(self.add_gradient(&features, lesson.risk)).powi(2);
        }
        self.rows.iter_mut().zip(is_seen).filter(|(_, is_seen)| *is_seen).for_each(|(row, _)| row.step(rate));
        let head_rate = rate * HEAD_RATE_SHARE;
        self.hidden.iter_mut().for_each(|hidden| hidden.step(head_rate));
        self.biases.step(head_rate);
        self.outputs.step(head_rate);
        squared_errors
    }

    /// Gives the error, as a share of the risk.
    fn add_gradient(&mut self, features: &[u16], wanted_risk: f32) -> f32 {
        let mut inputs = [0.0; WIDTH];
        for &feature in features {
            add_scaled(&mut inputs, &self.rows[usize::from(feature)].weights, 1.0);
        }
        inputs.iter_mut().for_each(|input| *input = relu(*input));
        let mut hidden = self.biases.weights;
        for (sum, unit) in hidden.iter_mut().zip(&self.hidden) {
            *sum = leaky_relu(*sum + dot(&inputs, &unit.weights));
        }
        let risk = sigmoid(PRIOR_LOG_ODDS + dot(&hidden, &self.outputs.weights));
        let error = ((risk - wanted_risk) / (risk + NEGLIGIBLE_RISK)).max(-STRONGEST_PULL);

        add_scaled(&mut self.outputs.gradient, &hidden, error);
        let mut input_errors = [0.0; WIDTH];
        for (unit, &activation) in hidden.iter().enumerate() {
            let slope = if activation > 0.0 { 1.0 } else { LEAKY_RELU_SLOPE };
            let unit_error = error * self.outputs.weights[unit] * slope;
            let Trained { weights, gradient, .. } = &mut self.hidden[unit];
            self.biases.gradient[unit] += unit_error;
            add_scaled(gradient, &inputs, unit_error);
            add_scaled(&mut input_errors, weights, unit_error);
        }
        for (error, input) in input_errors.iter_mut().zip(inputs) {
            *error = if input > 0.0 { *error } else { 0.0 };
        }
        for &feature in features {
            add_scaled(&mut self.rows[usize::from(feature)].gradient, &input_errors, 1.0);
        }
        error
    }
}

/// The nearest whole number. Adding 1.5 times 2^23 leaves it in the low bits, which is far quicker than `round`.
#[inline]
fn nearest(value: f32) -> i16 {
    (value.clamp(-32767.0, 32767.0) + 12_582_912.0).to_bits() as i16
}
