//! The digit recogniser: one hidden layer, from a slice to the ten digits or none.

use std::{array, sync::LazyLock};

use rand::{Rng, RngExt};

use super::slices::{FEATURES, Features};
use crate::vectors::add_scaled;

const HIDDEN: usize = 192;
/// The class of a slice that is no digit: part of one, two at once, a letter, a picture.
pub const NOT_A_DIGIT: usize = 10;
const CLASSES: usize = 11;

/// The file is this line, then each weight as a little-endian i16 in units of [`WEIGHT_UNIT`].
const HEADER: &[u8] = b"bot2048-digits 1\n";
const WEIGHT_UNIT: f32 = 1.0 / 2048.0;

#[derive(Clone)]
pub struct Network {
    /// A row for each feature, and last the biases.
    first: Vec<[f32; HIDDEN]>,
    /// A row for each hidden unit, and last the biases.
    second: Vec<[f32; CLASSES]>,
}

/// The features that are not zero, which is about half of them, and the bias's constant 1.
fn inputs(features: &Features) -> impl Iterator<Item = (usize, f32)> {
    let present = features.iter().enumerate().filter(|&(_, &feature)| feature > 0);
    present.map(|(index, &feature)| (index, f32::from(feature) / 255.0)).chain([(FEATURES, 1.0)])
}

fn active(hidden: &[f32; HIDDEN]) -> impl Iterator<Item = (usize, f32)> {
    hidden.iter().copied().enumerate().filter(|&(_, level)| level > 0.0).chain([(HIDDEN, 1.0)])
}

impl Network {
    pub fn embedded() -> &'static Self {
        static NETWORK: LazyLock<Network> = LazyLock::new(|| {
            Network::from_bytes(include_bytes!("../../../assets/digits.bin"))
                .expect("assets/digits.bin suits this network")
        });
        &NETWORK
    }

    fn from_weights(mut weight: impl FnMut() -> f32) -> Self {
        Self {
            first: (0..=FEATURES).map(|_| array::from_fn(|_| weight())).collect(),
            second: (0..=HIDDEN).map(|_| array::from_fn(|_| weight())).collect(),
        }
    }

    pub fn random(rng: &mut impl Rng) -> Self {
        Self::from_weights(|| rng.random_range(-0.12..0.12))
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let size = 2 * ((FEATURES + 1) * HIDDEN + (HIDDEN + 1) * CLASSES);
        let mut words = bytes.strip_prefix(HEADER).filter(|words| words.len() == size)?.as_chunks().0.iter();
        Some(Self::from_weights(|| words.next().map_or(0.0, |&word| f32::from(i16::from_le_bytes(word)) * WEIGHT_UNIT)))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let weights = self.first.as_flattened().iter().chain(self.second.as_flattened());
        HEADER
            .iter()
            .copied()
            .chain(weights.flat_map(|weight| ((weight / WEIGHT_UNIT).round() as i16).to_le_bytes()))
            .collect()
    }

    /// The chance of each class.
    pub fn judge(&self, features: &Features) -> [f32; CLASSES] {
        self.forward(features).1
    }

    fn forward(&self, features: &Features) -> ([f32; HIDDEN], [f32; CLASSES]) {
        let (mut hidden, mut scores) = ([0.0; HIDDEN], [0.0; CLASSES]);
        inputs(features).for_each(|(index, level)| add_scaled(&mut hidden, &self.first[index], level));
        active(&hidden).for_each(|(index, level)| add_scaled(&mut scores, &self.second[index], level));
        let top = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| (score - top).max(-30.0).exp());
        let total: f32 = odds.iter().sum();
        (hidden, odds.map(|odd| odd / total))
    }

    /// One step down the cross-entropy's gradient. Gives the loss before it.
    pub fn learn(&mut self, features: &Features, class: usize, rate: f32) -> f32 {
        let (hidden, mut error) = self.forward(features);
        let loss = -error[class].ln();
        error[class] -= 1.0;
        let mut blame = [0.0; HIDDEN];
        for (index, level) in active(&hidden) {
            if let Some(blame) = blame.get_mut(index) {
                *blame = self.second[index].iter().zip(error).map(|(weight, error)| weight * error).sum();
            }
            add_scaled(&mut self.second[index], &error, -rate * level);
        }
        inputs(features).for_each(|(index, level)| add_scaled(&mut self.first[index], &blame, -rate * level));
        loss
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn what_is_learned_survives_the_file() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut network = Network::random(&mut rng);
        let samples: [Features; CLASSES] = array::from_fn(|_| array::from_fn(|_| rng.random()));
        for class in (0..CLASSES).cycle().take(3000) {
            network.learn(&samples[class], class, 0.01);
        }
        let bytes = network.to_bytes();
        let loaded = Network::from_bytes(&bytes).unwrap();
        assert!((0..CLASSES).all(|class| loaded.judge(&samples[class])[class] > 0.9));
        assert!(Network::from_bytes(&bytes[..bytes.len() - 2]).is_none());
    }
}
