//! A small dense classifier, from the bytes of a little picture to the chance of each class.

use std::array;

#[cfg(any(test, feature = "internals"))]
use rand::{Rng, RngExt};

use crate::nn::vectors::add_scaled;

/// The units in each hidden layer.
const HIDDEN_UNITS: usize = 192;
/// A model file is a header, then each weight as a little-endian i16 in this unit.
const QUANTISATION_STEP: f32 = 1.0 / 2048.0;

/// `FEATURES` inputs, `DEPTH` hidden layers of rectified units (at least one), and a softmax over `CLASSES`.
#[derive(Clone)]
pub struct GlyphNetwork<const FEATURES: usize, const DEPTH: usize, const CLASSES: usize> {
    hidden: [GlyphLayer<HIDDEN_UNITS>; DEPTH],
    output: GlyphLayer<CLASSES>,
}

impl<const FEATURES: usize, const DEPTH: usize, const CLASSES: usize>
    GlyphNetwork<FEATURES, DEPTH, CLASSES>
{
    const WEIGHT_COUNT: usize =
        (FEATURES + 1) * HIDDEN_UNITS + (HIDDEN_UNITS + 1) * ((DEPTH - 1) * HIDDEN_UNITS + CLASSES);

    fn from_weights(mut weight: impl FnMut() -> f32) -> Self {
        Self {
            hidden: array::from_fn(|depth| {
                GlyphLayer::new(
                    if depth == 0 { FEATURES } else { HIDDEN_UNITS },
                    &mut weight,
                )
            }),
            output: GlyphLayer::new(HIDDEN_UNITS, &mut weight),
        }
    }

    /// An untrained network.
    #[cfg(any(test, feature = "internals"))]
    pub fn random(rng: &mut impl Rng) -> Self {
        Self::from_weights(|| rng.random_range(-0.12..0.12))
    }

    /// The network in a model file; `None` if the file has another header or size.
    pub fn from_bytes(header: &[u8], bytes: &[u8]) -> Option<Self> {
        let body = bytes
            .strip_prefix(header)
            .filter(|body| body.len() == 2 * Self::WEIGHT_COUNT)?;
        let mut words = body.as_chunks().0.iter();
        Some(Self::from_weights(|| {
            words.next().map_or(0.0, |&word| {
                f32::from(i16::from_le_bytes(word)) * QUANTISATION_STEP
            })
        }))
    }

    /// The model file, starting with `header`.
    #[cfg(any(test, feature = "internals"))]
    pub fn to_bytes(&self, header: &[u8]) -> Vec<u8> {
        let hidden = self
            .hidden
            .iter()
            .flat_map(|layer| layer.rows.as_flattened());
        let weights = hidden.chain(self.output.rows.as_flattened());
        let body =
            weights.flat_map(|weight| ((weight / QUANTISATION_STEP).round() as i16).to_le_bytes());
        header.iter().copied().chain(body).collect()
    }

    /// The chance of each class. None is zero.
    pub fn predict(&self, features: &[u8; FEATURES]) -> [f32; CLASSES] {
        self.forward(&normalise_inputs(features)).1
    }

    /// The levels of each hidden layer, and the chance of each class.
    fn forward(&self, inputs: &[f32; FEATURES]) -> ([[f32; HIDDEN_UNITS]; DEPTH], [f32; CLASSES]) {
        let mut levels = [[0.0; HIDDEN_UNITS]; DEPTH];
        levels[0] = self.hidden[0].forward(inputs);
        for depth in 1..DEPTH {
            levels[depth] = self.hidden[depth].forward(&levels[depth - 1]);
        }
        let scores = self.output.forward(&levels[DEPTH - 1]);
        let top = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| (score - top).max(-30.0).exp());
        let total: f32 = odds.iter().sum();
        (levels, odds.map(|odd| odd / total))
    }

    /// One step down the cross-entropy's gradient. Gives the loss before it.
    #[cfg(any(test, feature = "internals"))]
    pub fn train_step(&mut self, features: &[u8; FEATURES], class: usize, rate: f32) -> f32 {
        let inputs = normalise_inputs(features);
        let (levels, mut error) = self.forward(&inputs);
        let loss = -error[class].ln();
        error[class] -= 1.0;
        let mut blame = self.output.backprop(&levels[DEPTH - 1], &error);
        self.output.sgd_step(&levels[DEPTH - 1], &error, rate);
        for depth in (1..DEPTH).rev() {
            let earlier_blame = self.hidden[depth].backprop(&levels[depth - 1], &blame);
            self.hidden[depth].sgd_step(&levels[depth - 1], &blame, rate);
            blame = earlier_blame;
        }
        self.hidden[0].sgd_step(&inputs, &blame, rate);
        loss
    }
}

fn normalise_inputs<const FEATURES: usize>(features: &[u8; FEATURES]) -> [f32; FEATURES] {
    features.map(|feature| f32::from(feature) / 255.0)
}

/// The weights that lead to `UNITS` units. An input at or below zero counts as zero.
#[derive(Clone)]
struct GlyphLayer<const UNITS: usize> {
    /// A row for each input, and last the biases.
    rows: Vec<[f32; UNITS]>,
}

impl<const UNITS: usize> GlyphLayer<UNITS> {
    fn new(inputs: usize, mut weight: impl FnMut() -> f32) -> Self {
        Self {
            rows: (0..=inputs).map(|_| array::from_fn(|_| weight())).collect(),
        }
    }

    fn forward(&self, inputs: &[f32]) -> [f32; UNITS] {
        let mut sums = [0.0; UNITS];
        active_inputs(inputs)
            .for_each(|(index, level)| add_scaled(&mut sums, &self.rows[index], level));
        sums
    }

    /// Each input's share in the `error` of the units.
    #[cfg(any(test, feature = "internals"))]
    fn backprop(&self, inputs: &[f32; HIDDEN_UNITS], error: &[f32; UNITS]) -> [f32; HIDDEN_UNITS] {
        array::from_fn(|index| {
            if inputs[index] > 0.0 {
                dot(&self.rows[index], error)
            } else {
                0.0
            }
        })
    }

    #[cfg(any(test, feature = "internals"))]
    fn sgd_step(&mut self, inputs: &[f32], error: &[f32; UNITS], rate: f32) {
        active_inputs(inputs)
            .for_each(|(index, level)| add_scaled(&mut self.rows[index], error, -rate * level));
    }
}

/// The inputs above zero, which is about half of them, and the bias's constant 1.
fn active_inputs(inputs: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    inputs
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, level)| level > 0.0)
        .chain([(inputs.len(), 1.0)])
}

/// Sums in separate lanes, which the compiler can vectorise as it cannot one running sum.
#[cfg(any(test, feature = "internals"))]
fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    const LANES: usize = 16;
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        lanes = array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes
        .into_iter()
        .chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b))
        .sum()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn assert_learns_and_survives_the_file<const DEPTH: usize>() {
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
    fn what_is_learned_survives_the_file() {
        assert_learns_and_survives_the_file::<1>();
        assert_learns_and_survives_the_file::<2>();
    }
}
