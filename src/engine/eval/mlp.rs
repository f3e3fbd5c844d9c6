//! A small dense network: 16 cells, two hidden layers of 64 with ReLU, one output.

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};

use super::Evaluator;
use crate::{
    game::Bitboard,
    nn::{
        dense::{self, ActiveInputs},
        model::ModelArchive,
    },
};

const INPUTS: usize = 16;
const WIDTH: usize = 64;
/// Where each [`dense`] layer starts among the parameters. The first starts at 0.
const SECOND_LAYER: usize = dense::parameter_count(INPUTS, WIDTH);
const OUTPUT_LAYER: usize = SECOND_LAYER + dense::parameter_count(WIDTH, WIDTH);
/// The model file holds whole rows of [`WIDTH`], so 63 unused numbers follow the output's bias.
const PARAMETER_COUNT: usize =
    (OUTPUT_LAYER + dense::parameter_count(WIDTH, 1)).next_multiple_of(WIDTH);

/// The largest size of an untrained weight of the first layer. It is large because tiles one rank
/// apart differ by only a sixteenth.
const FIRST_LAYER_SPREAD: f32 = 1.0;
/// The largest size of an untrained weight of the later layers.
const LATER_LAYER_SPREAD: f32 = 0.2;
/// A file with a number this large is refused: the sums could overflow.
const MAX_ABS_PARAMETER: f32 = 1e6;

/// Added to the tile sum in [`output_scale`], so that the scale of an early board is not tiny.
/// Stored models depend on it.
const TILE_SUM_OFFSET: f32 = 128.0;
/// The constant factor of [`output_scale`]. Stored models depend on it.
const OUTPUT_SCALE_FACTOR: f32 = 8.0;

/// The weights, or anything else of their shape, such as a gradient.
#[derive(Clone)]
pub struct MlpNetwork(Box<[f32; PARAMETER_COUNT]>);

impl MlpNetwork {
    pub fn zeros() -> Self {
        Self(Box::new([0.0; PARAMETER_COUNT]))
    }

    /// An untrained network.
    pub fn random(rng: &mut impl Rng) -> Self {
        Self(Box::new(std::array::from_fn(|index| {
            let spread = if index < SECOND_LAYER {
                FIRST_LAYER_SPREAD
            } else {
                LATER_LAYER_SPREAD
            };
            spread * rng.random_range(-1.0..1.0)
        })))
    }

    /// All the numbers, in the order of the model file.
    pub fn parameters(&self) -> &[f32] {
        self.0.as_slice()
    }

    pub fn parameters_mut(&mut self) -> &mut [f32] {
        self.0.as_mut_slice()
    }

    /// Stores the parameters in `model` under `name`.
    pub fn save(&self, model: &mut ModelArchive, name: &str) {
        model.put(name, &self.parameters());
    }

    /// Reads what [`Self::save`] stored. Fails if the count or the size of the numbers is wrong.
    pub fn load(model: &ModelArchive, name: &str) -> Result<Self> {
        let numbers: Vec<f32> = model.get(name)?;
        ensure!(
            numbers.len() == PARAMETER_COUNT
                && numbers
                    .iter()
                    .all(|number| number.abs() < MAX_ABS_PARAMETER),
            "its `{name}` is not {PARAMETER_COUNT} numbers of a usable size"
        );
        Ok(Self(numbers.try_into().expect("the length was checked")))
    }

    /// The activations of the input layer and of both hidden layers, and the output.
    #[inline(always)]
    fn forward(&self, board: Bitboard) -> (ActiveInputs<INPUTS>, [ActiveInputs<WIDTH>; 2], f32) {
        let inputs = ActiveInputs::new(board.tiles().map(|tile| f32::from(tile.rank()) / 16.0));
        let first = ActiveInputs::new(dense::forward(&self.0[..], &inputs));
        let second = ActiveInputs::new(dense::forward(&self.0[SECOND_LAYER..], &first));
        let [output] = dense::forward(&self.0[OUTPUT_LAYER..], &second);
        (inputs, [first, second], output)
    }

    /// The value of `board`, in multiples of its [`output_scale`].
    pub fn output(&self, board: Bitboard) -> f32 {
        self.forward(board).2
    }

    /// Adds the gradient of the squared error to `gradient`, and returns the squared error.
    pub fn add_gradient(&self, board: Bitboard, target: f32, gradient: &mut Self) -> f32 {
        let (inputs, [first, second], output) = self.forward(board);
        let output_gradient = [2.0 * (output - target)];
        let second_gradient =
            dense::input_gradient(&self.0[OUTPUT_LAYER..], &second, &output_gradient);
        let first_gradient =
            dense::input_gradient(&self.0[SECOND_LAYER..], &first, &second_gradient);
        dense::add_weight_gradient(&mut gradient.0[OUTPUT_LAYER..], &second, &output_gradient);
        dense::add_weight_gradient(&mut gradient.0[SECOND_LAYER..], &first, &second_gradient);
        dense::add_weight_gradient(&mut gradient.0[..], &inputs, &first_gradient);
        (output - target).powi(2)
    }
}

/// The value that an output of 1 stands for on `board`. Values grow a thousandfold over a game,
/// which so small a network cannot span. A move keeps the tile sum, so all the moves on a board
/// have the same scale.
pub fn output_scale(board: Bitboard) -> f32 {
    let sum = board.tiles().map(|tile| tile.value()).iter().sum::<u32>() as f32 + TILE_SUM_OFFSET;
    OUTPUT_SCALE_FACTOR * sum * sum.log2()
}

/// Values boards with an [`MlpNetwork`].
pub struct MlpEvaluator {
    pub network: MlpNetwork,
    /// The cost of losing. The network cannot learn it, since it sees no lost position.
    pub loss: f32,
}

impl MlpEvaluator {
    /// The name of the network's weights in a model file.
    pub const WEIGHTS_KEY: &str = "weights";
}

impl Evaluator for MlpEvaluator {
    fn value(&self, board: Bitboard) -> f32 {
        self.network.output(board) * output_scale(board)
    }

    fn terminal_value(&self, board: Bitboard) -> f32 {
        self.value(board) - self.loss
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn every_gradient_matches_its_finite_difference() {
        let network = MlpNetwork::random(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1));
        let board = Bitboard::pack("CB81952031407216".parse().unwrap());
        let step = 2e-3;
        let target = network.output(board) - 1.0;
        let mut gradient = MlpNetwork::zeros();
        let mut checked = 0;
        assert!((network.add_gradient(board, target, &mut gradient) - 1.0).abs() < 1e-5);
        for (at, &slope) in gradient.parameters().iter().enumerate() {
            let [(below, active_below), (above, active_above)] = [-step, step].map(|change| {
                let mut nudged = network.clone();
                nudged.parameters_mut()[at] += change;
                let (_, hidden, output) = nudged.forward(board);
                (
                    (output - target).powi(2),
                    hidden.map(|layer| layer.iter().map(|(unit, _)| unit).collect::<Vec<_>>()),
                )
            });
            // Where a unit turns on or off within the step, there is no single slope.
            if active_below == active_above {
                assert!(
                    ((above - below) / (2.0 * step) - slope).abs() < 1e-3 + slope.abs() * 1e-2,
                    "weight {at}"
                );
                checked += usize::from(slope.abs() > 0.01);
            }
        }
        assert!(checked > 1000, "{checked}");
    }
}
