//! A small dense classifier, from the pixels of a glyph to the probability of each class.

use std::array;

#[cfg(any(test, feature = "internals"))]
use rand::{Rng, RngExt};

use crate::nn::dense::{self, ActiveInputs};

/// The units in each hidden layer.
const HIDDEN_UNITS: usize = 192;
/// A model file is a header, then each weight as a little-endian i16 in this unit.
const QUANTISATION_STEP: f32 = 1.0 / 2048.0;
/// A logit counts as at most this far below the largest, so that no probability is zero and each
/// has a finite logarithm.
const MAX_LOGIT_GAP: f32 = 30.0;

/// `FEATURES` inputs, `DEPTH` hidden layers with ReLU (at least one), and a softmax over `CLASSES`.
#[derive(Clone)]
pub struct GlyphNetwork<const FEATURES: usize, const DEPTH: usize, const CLASSES: usize> {
    /// The parameters of each hidden [`dense`] layer.
    hidden: [Vec<f32>; DEPTH],
    output: Vec<f32>,
}

impl<const FEATURES: usize, const DEPTH: usize, const CLASSES: usize>
    GlyphNetwork<FEATURES, DEPTH, CLASSES>
{
    const WEIGHT_COUNT: usize = dense::parameter_count(FEATURES, HIDDEN_UNITS)
        + (DEPTH - 1) * dense::parameter_count(HIDDEN_UNITS, HIDDEN_UNITS)
        + dense::parameter_count(HIDDEN_UNITS, CLASSES);

    /// Takes [`Self::WEIGHT_COUNT`] weights, in the order of the model file.
    fn from_weights(mut weights: impl Iterator<Item = f32>) -> Self {
        let mut layer = |inputs, outputs| {
            weights
                .by_ref()
                .take(dense::parameter_count(inputs, outputs))
                .collect()
        };
        Self {
            hidden: array::from_fn(|depth| {
                layer(
                    if depth == 0 { FEATURES } else { HIDDEN_UNITS },
                    HIDDEN_UNITS,
                )
            }),
            output: layer(HIDDEN_UNITS, CLASSES),
        }
    }

    /// The network in a model file; `None` if the file has another header or size.
    pub fn from_bytes(header: &[u8], bytes: &[u8]) -> Option<Self> {
        let body = bytes
            .strip_prefix(header)
            .filter(|body| body.len() == 2 * Self::WEIGHT_COUNT)?;
        let dequantise = |&word| f32::from(i16::from_le_bytes(word)) * QUANTISATION_STEP;
        Some(Self::from_weights(
            body.as_chunks().0.iter().map(dequantise),
        ))
    }

    /// The probability of each class, which is always above zero.
    pub fn predict(&self, features: &[u8; FEATURES]) -> [f32; CLASSES] {
        self.forward(&normalise_inputs(features)).1
    }

    /// The outputs of each hidden layer before ReLU, and the probability of each class.
    fn forward(
        &self,
        inputs: &ActiveInputs<FEATURES>,
    ) -> ([[f32; HIDDEN_UNITS]; DEPTH], [f32; CLASSES]) {
        let mut sums = [[0.0; HIDDEN_UNITS]; DEPTH];
        sums[0] = dense::forward(&self.hidden[0], inputs);
        for depth in 1..DEPTH {
            sums[depth] = dense::forward(&self.hidden[depth], &ActiveInputs::new(sums[depth - 1]));
        }
        let logits = dense::forward(&self.output, &ActiveInputs::new(sums[DEPTH - 1]));
        (sums, softmax(logits))
    }
}

/// Training, which only maintainers run.
#[cfg(any(test, feature = "internals"))]
impl<const FEATURES: usize, const DEPTH: usize, const CLASSES: usize>
    GlyphNetwork<FEATURES, DEPTH, CLASSES>
{
    /// The largest size of an untrained weight.
    const INITIAL_SPREAD: f32 = 0.12;

    /// An untrained network.
    pub fn random(rng: &mut impl Rng) -> Self {
        Self::from_weights(std::iter::repeat_with(|| {
            rng.random_range(-Self::INITIAL_SPREAD..Self::INITIAL_SPREAD)
        }))
    }

    /// The model file, starting with `header`.
    pub fn to_bytes(&self, header: &[u8]) -> Vec<u8> {
        let weights = self.hidden.iter().flatten().chain(&self.output);
        let body =
            weights.flat_map(|weight| ((weight / QUANTISATION_STEP).round() as i16).to_le_bytes());
        header.iter().copied().chain(body).collect()
    }

    /// One step of plain SGD on the cross-entropy. Returns the loss before the step.
    pub fn train_step(&mut self, features: &[u8; FEATURES], class: usize, rate: f32) -> f32 {
        let inputs = normalise_inputs(features);
        let (sums, probabilities) = self.forward(&inputs);
        let mut logit_gradient = probabilities;
        logit_gradient[class] -= 1.0;
        let mut gradient = Self::backprop(&mut self.output, sums[DEPTH - 1], logit_gradient, rate);
        for depth in (1..DEPTH).rev() {
            gradient = Self::backprop(&mut self.hidden[depth], sums[depth - 1], gradient, rate);
        }
        let step = gradient.map(|slope| -rate * slope);
        dense::add_weight_gradient(&mut self.hidden[0], &inputs, &step);
        -probabilities[class].ln()
    }

    /// Takes an SGD step on `layer`. Returns the gradient of its inputs before the step.
    fn backprop<const OUTPUTS: usize>(
        layer: &mut [f32],
        inputs: [f32; HIDDEN_UNITS],
        output_gradient: [f32; OUTPUTS],
        rate: f32,
    ) -> [f32; HIDDEN_UNITS] {
        let inputs = ActiveInputs::new(inputs);
        let input_gradient = dense::input_gradient(layer, &inputs, &output_gradient);
        let step = output_gradient.map(|slope| -rate * slope);
        dense::add_weight_gradient(layer, &inputs, &step);
        input_gradient
    }
}

/// Scales each byte to the range from 0 to 1.
fn normalise_inputs<const FEATURES: usize>(features: &[u8; FEATURES]) -> ActiveInputs<FEATURES> {
    ActiveInputs::new(features.map(|feature| f32::from(feature) / 255.0))
}

fn softmax<const CLASSES: usize>(logits: [f32; CLASSES]) -> [f32; CLASSES] {
    let largest = logits.into_iter().fold(f32::MIN, f32::max);
    let weights = logits.map(|logit| (logit - largest).max(-MAX_LOGIT_GAP).exp());
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn assert_learns_and_round_trips<const DEPTH: usize>() {
        const CLASSES: usize = 11;
        type TestNetwork<const DEPTH: usize> = GlyphNetwork<200, DEPTH, CLASSES>;
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut network = TestNetwork::<DEPTH>::random(&mut rng);
        let samples: [_; CLASSES] = array::from_fn(|_| array::from_fn(|_| rng.random()));
        for class in (0..CLASSES).cycle().take(3000) {
            network.train_step(&samples[class], class, 0.01);
        }
        let bytes = network.to_bytes(b"test 1\n");
        let loaded = TestNetwork::<DEPTH>::from_bytes(b"test 1\n", &bytes).unwrap();
        assert!((0..CLASSES).all(|class| loaded.predict(&samples[class])[class] > 0.9));
        assert!(TestNetwork::<DEPTH>::from_bytes(b"test 1\n", &bytes[..bytes.len() - 2]).is_none());
        assert!(TestNetwork::<DEPTH>::from_bytes(b"test 2\n", &bytes).is_none());
    }

    #[test]
    fn a_trained_network_round_trips_through_its_file() {
        assert_learns_and_round_trips::<1>();
        assert_learns_and_round_trips::<2>();
    }
}
