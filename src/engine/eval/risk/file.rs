//! Stores a [`QuantisedNetwork`] in a model file. docs/formats.md describes both layouts.

use anyhow::{Result, bail, ensure};
use bytemuck::{Pod, Zeroable};

use super::{
    features::Orientation,
    network::{HIDDEN, Head, QuantisedNetwork, WIDTH},
};
use crate::nn::model::ModelArchive;

/// The version of the body. A model that names none has layout 1.
const LAYOUT: u32 = 2;
/// A model with a larger weight in a head is refused, since its sums could overflow.
const MAX_WEIGHT_MAGNITUDE: f32 = 1e6;

/// The head of layout 1, which served every phase.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct IntegerHead {
    /// For each pair of inputs and each hidden unit, the two weights between them.
    weights: [[[i16; 2]; HIDDEN]; WIDTH / 2],
    biases: [f32; HIDDEN],
    output_weights: [f32; HIDDEN],
}

impl From<IntegerHead> for Head {
    fn from(head: IntegerHead) -> Self {
        /// The integer that represents 1.0.
        const WEIGHT_SCALE: f32 = 2048.0;
        let weights_of = |input: usize| {
            head.weights[input / 2].map(|pair| f32::from(pair[input % 2]) / WEIGHT_SCALE)
        };
        Self {
            weights: std::array::from_fn(weights_of),
            biases: head.biases,
            output_weights: head.output_weights,
        }
    }
}

impl QuantisedNetwork {
    pub fn load(model: &ModelArchive) -> Result<Self> {
        let mut network = Self::zeroed(Orientation::ByCorner);
        let mut body = model.table_reader();
        body.read_bytes(bytemuck::bytes_of_mut(&mut *network.rows))?;
        match model.get::<Option<u32>>("layout")? {
            None => {
                let mut head = IntegerHead::zeroed();
                body.read_bytes(bytemuck::bytes_of_mut(&mut head))?;
                network.heads.fill(head.into());
            }
            Some(LAYOUT) => {
                network.orientation = model.get("orientation")?;
                body.read_bytes(bytemuck::bytes_of_mut(&mut *network.heads))?;
            }
            Some(layout) => bail!("its layout is {layout}, and this bot2048 reads up to {LAYOUT}"),
        }
        let head_weights: &[f32] = bytemuck::cast_slice(&*network.heads);
        ensure!(
            head_weights
                .iter()
                .all(|weight| weight.abs() < MAX_WEIGHT_MAGNITUDE),
            "one of its weights is out of range"
        );
        Ok(network)
    }

    pub fn save(&self, model: &mut ModelArchive) {
        model.put("layout", &LAYOUT);
        model.put("orientation", &self.orientation);
        model.put_bytes(bytemuck::bytes_of(&*self.rows));
        model.put_bytes(bytemuck::bytes_of(&*self.heads));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        engine::eval::risk::{RiskEvaluator, features},
        game::Bitboard,
    };

    /// A model of layout 1 with arbitrary weights.
    fn model_of_layout_1() -> ModelArchive {
        let integer_count = (features::COUNT + HIDDEN) as u64 * WIDTH as u64;
        let integer = |index: u64| (index * index % 1009 % 201) as i16 - 100;
        let float = |index: usize| ((index % 7) as f32 - 3.0) / 8.0;
        let integers: Vec<i16> = (0..integer_count).map(integer).collect();
        let floats: Vec<f32> = (0..2 * HIDDEN).map(float).collect();
        let mut model = ModelArchive::default();
        model.put_bytes(bytemuck::cast_slice(&integers));
        model.put_bytes(bytemuck::cast_slice(&floats));
        model
    }

    #[test]
    fn a_model_of_layout_1_keeps_its_risks_also_once_it_is_saved_again() {
        let opened = RiskEvaluator::load(&model_of_layout_1()).unwrap();
        let mut saved = ModelArchive::default();
        opened.0.save(&mut saved);
        // What a bot2048 that writes layout 1 gives for that model.
        for (hex, expected) in [
            ("EDC2BA9103210001", 0.000_682_049),
            ("E000BDC03A921211", 0.000_664_05),
        ] {
            for network in [&opened, &RiskEvaluator::load(&saved).unwrap()] {
                let risk = network.risk(Bitboard::pack(hex.parse().unwrap()));
                assert!((risk / expected - 1.0).abs() < 1e-4, "{hex}: {risk}");
            }
        }
    }

    #[test]
    fn a_later_layout_is_refused_by_its_number() {
        let mut model = model_of_layout_1();
        model.put("layout", &3);
        let error = QuantisedNetwork::load(&model).err().unwrap().to_string();
        assert!(error.contains("layout is 3"), "{error}");
    }
}
