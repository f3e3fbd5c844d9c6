//! The Adam optimiser.

/// The hyperparameters of one Adam step. The trainer keeps the moments, beside its weights.
#[derive(Clone, Copy)]
pub struct Adam {
    pub learning_rate: f32,
    /// The decay per step of the first moment, the running mean of the gradient.
    pub beta1: f32,
    /// The decay per step of the second moment, the running mean of the squared gradient.
    pub beta2: f32,
    /// Added to the root of the second moment, so that a tiny gradient takes a short step.
    pub epsilon: f32,
    /// Like `epsilon`, but added under the root.
    pub epsilon_root: f32,
    /// Multiplies the gradient, for example to turn a batch's sum into its mean.
    pub gradient_scale: f32,
    /// Added to every gradient. Without it the moments of an inactive unit would decay to
    /// subnormal numbers, which are very slow.
    pub subnormal_guard: f32,
}

impl Adam {
    /// Folds in the bias correction for step number `step`, counted from 1. Moments that began at
    /// zero need it, because they underestimate the true means at first.
    pub fn with_bias_correction(self, step: u64) -> Self {
        let [first, second] = [self.beta1, self.beta2].map(|beta| 1.0 - beta.powf(step as f32));
        Self {
            learning_rate: self.learning_rate * second.sqrt() / first,
            epsilon: self.epsilon * second.sqrt(),
            epsilon_root: self.epsilon_root * second,
            ..self
        }
    }

    /// Updates the moments and the weights, and zeroes `gradient` for the next batch. The four
    /// slices have the same length.
    #[inline]
    pub fn step(
        self,
        weights: &mut [f32],
        gradient: &mut [f32],
        first_moments: &mut [f32],
        second_moments: &mut [f32],
    ) {
        let moments = first_moments.iter_mut().zip(second_moments);
        for ((weight, gradient), (first, second)) in weights.iter_mut().zip(gradient).zip(moments) {
            let gradient = std::mem::take(gradient) * self.gradient_scale + self.subnormal_guard;
            *first += (1.0 - self.beta1) * (gradient - *first);
            *second += (1.0 - self.beta2) * (gradient * gradient - *second);
            // A second moment that was read from a file may be negative.
            *weight -= self.learning_rate * *first
                / ((second.abs() + self.epsilon_root).sqrt() + self.epsilon);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADAM: Adam = Adam {
        learning_rate: 0.05,
        beta1: 0.9,
        beta2: 0.999,
        epsilon: 1e-8,
        epsilon_root: 0.0,
        gradient_scale: 1.0,
        subnormal_guard: 1e-15,
    };

    #[test]
    fn the_first_corrected_step_is_as_long_as_the_learning_rate() {
        let [mut weights, mut first, mut second] = [[0.0; 2]; 3];
        let mut gradient = [300.0, -0.01];
        ADAM.with_bias_correction(1)
            .step(&mut weights, &mut gradient, &mut first, &mut second);
        assert!((weights[0] + 0.05).abs() < 1e-5, "{weights:?}");
        assert!((weights[1] - 0.05).abs() < 1e-5, "{weights:?}");
        assert_eq!(gradient, [0.0; 2]);
    }

    #[test]
    fn it_descends_a_badly_scaled_quadratic() {
        let [mut weights, mut first, mut second] = [[0.0; 2]; 3];
        for step in 1..=500 {
            let mut gradient = [100.0 * (weights[0] - 3.0), 0.01 * (weights[1] + 2.0)];
            ADAM.with_bias_correction(step).step(
                &mut weights,
                &mut gradient,
                &mut first,
                &mut second,
            );
        }
        assert!((weights[0] - 3.0).abs() < 0.01, "{weights:?}");
        assert!((weights[1] + 2.0).abs() < 0.01, "{weights:?}");
    }
}
