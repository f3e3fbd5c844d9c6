//! A fully connected layer that applies ReLU to its inputs.
//!
//! A layer is a slice of parameters: a row of `OUTPUTS` weights for each input, and then a row of
//! biases. Numbers after those are ignored, so one slice can hold several layers in sequence. The
//! gradient of a layer has the same layout.

use super::vectors::{add_scaled, dot};

/// The length of a layer's slice.
pub const fn parameter_count(inputs: usize, outputs: usize) -> usize {
    (inputs + 1) * outputs
}

/// A layer's inputs after ReLU. Those at or below zero, which is about half of them, count as
/// zero, so the layer skips their rows.
pub struct ActiveInputs<const INPUTS: usize> {
    values: [f32; INPUTS],
    /// The first `count` are the indices of the values above zero, in ascending order.
    indices: [u16; INPUTS],
    count: usize,
}

impl<const INPUTS: usize> ActiveInputs<INPUTS> {
    #[inline(always)]
    pub fn new(values: [f32; INPUTS]) -> Self {
        let mut active = Self {
            values,
            indices: [0; INPUTS],
            count: 0,
        };
        // This has no branch on the value, which would be mispredicted half the time.
        for (index, &value) in values.iter().enumerate() {
            active.indices[active.count] = index as u16;
            active.count += usize::from(value > 0.0);
        }
        active
    }

    /// The index and the value of each input above zero.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        self.indices[..self.count]
            .iter()
            .map(|&index| (usize::from(index), self.values[usize::from(index)]))
    }
}

/// The layer's outputs, before any activation function.
#[inline]
pub fn forward<const INPUTS: usize, const OUTPUTS: usize>(
    layer: &[f32],
    inputs: &ActiveInputs<INPUTS>,
) -> [f32; OUTPUTS] {
    let rows = &layer.as_chunks().0[..=INPUTS];
    let mut outputs = [0.0; OUTPUTS];
    for (index, value) in inputs.iter() {
        add_scaled(&mut outputs, &rows[index], value);
    }
    add_scaled(&mut outputs, &rows[INPUTS], 1.0);
    outputs
}

/// The gradient of the loss with respect to the inputs before ReLU, given its gradient with respect
/// to the outputs.
#[inline]
pub fn input_gradient<const INPUTS: usize, const OUTPUTS: usize>(
    layer: &[f32],
    inputs: &ActiveInputs<INPUTS>,
    output_gradient: &[f32; OUTPUTS],
) -> [f32; INPUTS] {
    let rows = &layer.as_chunks().0[..=INPUTS];
    let mut gradient = [0.0; INPUTS];
    for (index, _) in inputs.iter() {
        gradient[index] = dot(&rows[index], output_gradient);
    }
    gradient
}

/// Adds the gradient of the loss with respect to the weights and biases to `sum`, which has the
/// layout of the layer.
#[inline]
pub fn add_weight_gradient<const INPUTS: usize, const OUTPUTS: usize>(
    sum: &mut [f32],
    inputs: &ActiveInputs<INPUTS>,
    output_gradient: &[f32; OUTPUTS],
) {
    let rows = &mut sum.as_chunks_mut().0[..=INPUTS];
    for (index, value) in inputs.iter() {
        add_scaled(&mut rows[index], output_gradient, value);
    }
    add_scaled(&mut rows[INPUTS], output_gradient, 1.0);
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;

    #[test]
    fn inputs_at_or_below_zero_are_skipped_and_the_biases_come_last() {
        let layer = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.5, 0.25];
        let inputs = ActiveInputs::new([-1.0, 2.0, 0.0]);
        assert_eq!(forward(&layer, &inputs), [6.5, 8.25]);
    }

    /// The slope of `loss` along each coordinate of `point`, by central differences.
    fn finite_differences<const N: usize>(
        point: [f32; N],
        loss: impl Fn([f32; N]) -> f32,
    ) -> [f32; N] {
        const STEP: f32 = 0.01;
        array::from_fn(|index| {
            let [below, above] = [-STEP, STEP].map(|change| {
                let mut moved = point;
                moved[index] += change;
                loss(moved)
            });
            (above - below) / (2.0 * STEP)
        })
    }

    #[track_caller]
    fn assert_close(actual: &[f32], expected: &[f32]) {
        let is_close = actual
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-2);
        assert!(is_close, "{actual:?} against {expected:?}");
    }

    #[test]
    fn both_gradients_match_finite_differences() {
        // Not a multiple of 8, so that `dot` has a remainder.
        const OUTPUTS: usize = 11;
        const PARAMETERS: usize = parameter_count(4, OUTPUTS);
        let layer: [f32; PARAMETERS] = array::from_fn(|index| (index as f32).sin());
        let inputs = [0.5, -0.7, 1.2, 0.3];
        // The loss is half the sum of the squared outputs, so its gradient is the outputs.
        let loss = |layer: [f32; PARAMETERS], inputs: [f32; 4]| {
            let outputs: [f32; OUTPUTS] = forward(&layer, &ActiveInputs::new(inputs));
            outputs.iter().map(|output| output * output).sum::<f32>() / 2.0
        };
        let active = ActiveInputs::new(inputs);
        let outputs: [f32; OUTPUTS] = forward(&layer, &active);

        assert_close(
            &input_gradient(&layer, &active, &outputs),
            &finite_differences(inputs, |inputs| loss(layer, inputs)),
        );
        let mut sum = [1.0; PARAMETERS];
        add_weight_gradient(&mut sum, &active, &outputs);
        assert_close(
            &sum,
            &finite_differences(layer, |layer| loss(layer, inputs)).map(|slope| 1.0 + slope),
        );
    }
}
