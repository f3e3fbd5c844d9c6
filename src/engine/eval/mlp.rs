//! A small dense network: 16 cells, two hidden layers of 64 with ReLU, one output.

use std::array;

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};

use super::Evaluator;
use crate::{
    game::Bitboard,
    nn::{
        model::ModelArchive,
        vectors::{add_scaled, dot},
    },
};

const INPUTS: usize = 16;
const WIDTH: usize = 64;
/// Where each layer's rows start. A layer has a row for each of its inputs, and then one of biases.
const SECOND_LAYER_ROW: usize = INPUTS + 1;
const OUTPUT_ROW: usize = SECOND_LAYER_ROW + WIDTH + 1;
/// The output's weights take one row, and its bias the start of another.
const ROWS: usize = OUTPUT_ROW + 2;

type Activations = [f32; WIDTH];

/// The weights, or anything else of their shape, such as a gradient.
#[derive(Clone)]
pub struct MlpNetwork(Box<[Activations; ROWS]>);

/// The levels above zero with their places, and the constant 1 of the biases.
fn active_units(levels: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let (mut places, mut count) = ([0u8; WIDTH], 0);
    // With no branch, which would be mispredicted half the time.
    for (at, &level) in levels.iter().enumerate() {
        places[count % WIDTH] = at as u8;
        count += usize::from(level > 0.0);
    }
    places
        .into_iter()
        .take(count)
        .map(|at| (usize::from(at), levels[usize::from(at)]))
        .chain([(levels.len(), 1.0)])
}

fn dense_relu(rows: &[Activations], inputs: &[f32]) -> Activations {
    let mut sums = [0.0; WIDTH];
    active_units(inputs).for_each(|(at, level)| add_scaled(&mut sums, &rows[at], level));
    sums.map(|sum| sum.max(0.0))
}

impl MlpNetwork {
    pub fn zeros() -> Self {
        Self(Box::new([[0.0; WIDTH]; ROWS]))
    }

    /// The first layer starts steep, since tiles one step apart differ by only a sixteenth.
    pub fn random(rng: &mut impl Rng) -> Self {
        let spread = |row| if row < SECOND_LAYER_ROW { 1.0 } else { 0.2 };
        Self(Box::new(array::from_fn(|row| {
            array::from_fn(|_| spread(row) * rng.random_range(-1.0..1.0))
        })))
    }

    pub fn parameters(&self) -> &[f32] {
        self.0.as_flattened()
    }

    pub fn parameters_mut(&mut self) -> &mut [f32] {
        self.0.as_flattened_mut()
    }

    pub fn save(&self, model: &mut ModelArchive, name: &str) {
        model.put(name, &self.parameters());
    }

    pub fn load(model: &ModelArchive, name: &str) -> Result<Self> {
        let (numbers, mut network) = (model.get::<Vec<f32>>(name)?, Self::zeros());
        let is_sound =
            numbers.len() == ROWS * WIDTH && numbers.iter().all(|number| number.abs() < 1e6);
        ensure!(
            is_sound,
            "its `{name}` is not {} numbers of a usable size",
            ROWS * WIDTH
        );
        network.parameters_mut().copy_from_slice(&numbers);
        Ok(network)
    }

    fn forward(&self, board: Bitboard) -> ([f32; INPUTS], [Activations; 2], f32) {
        let inputs = board.tiles().map(|tile| f32::from(tile.rank()) / 16.0);
        let first = dense_relu(&self.0[..], &inputs);
        let second = dense_relu(&self.0[SECOND_LAYER_ROW..], &first);
        (
            inputs,
            [first, second],
            dot(&second, &self.0[OUTPUT_ROW]) + self.0[OUTPUT_ROW + 1][0],
        )
    }

    /// In multiples of the board's [`output_scale`].
    pub fn output(&self, board: Bitboard) -> f32 {
        self.forward(board).2
    }

    /// Adds the gradient of the squared error to `gradient`, and gives that error.
    pub fn add_gradient(&self, board: Bitboard, target: f32, gradient: &mut Self) -> f32 {
        let (inputs, [first, second], output) = self.forward(board);
        let slope = 2.0 * (output - target);
        add_scaled(&mut gradient.0[OUTPUT_ROW], &second, slope);
        gradient.0[OUTPUT_ROW + 1][0] += slope;
        let second_slopes = array::from_fn(|at| {
            if second[at] > 0.0 {
                slope * self.0[OUTPUT_ROW][at]
            } else {
                0.0
            }
        });
        let mut first_slopes = [0.0; WIDTH];
        for (at, level) in active_units(&first) {
            add_scaled(
                &mut gradient.0[SECOND_LAYER_ROW + at],
                &second_slopes,
                level,
            );
            if let Some(first_slope) = first_slopes.get_mut(at) {
                *first_slope = dot(&self.0[SECOND_LAYER_ROW + at], &second_slopes);
            }
        }
        active_units(&inputs)
            .for_each(|(at, level)| add_scaled(&mut gradient.0[at], &first_slopes, level));
        (output - target).powi(2)
    }
}

/// What an output of 1 is worth. Values grow a thousandfold over a game, which so small a
/// network cannot span. A move keeps the tile sum, so all the moves on a board have the same unit.
pub fn output_scale(board: Bitboard) -> f32 {
    let sum = board.tiles().map(|tile| tile.value()).iter().sum::<u32>() as f32 + 128.0;
    8.0 * sum * sum.log2()
}

pub struct MlpEvaluator {
    pub network: MlpNetwork,
    /// The cost of losing, which no position shows to the network.
    pub loss: f32,
}

impl MlpEvaluator {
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
        let (board, step) = (Bitboard::pack("CB81952031407216".parse().unwrap()), 2e-3);
        let (mut gradient, target, mut checked) =
            (MlpNetwork::zeros(), network.output(board) - 1.0, 0);
        assert!((network.add_gradient(board, target, &mut gradient) - 1.0).abs() < 1e-5);
        for (at, &slope) in gradient.parameters().iter().enumerate() {
            let [(below, lit_below), (above, lit_above)] = [-step, step].map(|change| {
                let mut nudged = network.clone();
                nudged.parameters_mut()[at] += change;
                let (_, hidden, output) = nudged.forward(board);
                (
                    (output - target).powi(2),
                    hidden.map(|levels| levels.map(|level| level > 0.0)),
                )
            });
            // Across a ReLU's kink there is no one slope.
            if lit_below == lit_above {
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
