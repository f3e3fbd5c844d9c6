//! Fits the model behind a level's stated chances to the outcomes of `playouts`, and checks its
//! calibration on others.

mod playouts;

use anyhow::{Context, Result, anyhow};
use cmaes::{CMAESOptions, DVector};
pub use playouts::{POSITIONS_PER_GAME, PlayoutSample, PlayoutSampler};
use rayon::prelude::*;
use serde::Serialize;

use crate::review::{
    MoveGrader,
    chance::{ChanceFeatures, GoalChanceModel},
};

/// Keeps a parameter near 0 where few samples bear on it.
const L2_PENALTY: f64 = 0.3;
/// A chance counts as at least this far from 0 and 1, so that the logarithm in the loss is finite.
const MIN_LIKELIHOOD: f64 = 1e-6;
/// The step size with which CMA-ES starts, from parameters that are all 0.
const INITIAL_SIGMA: f64 = 0.3;
/// CMA-ES stops after this many generations if it has not converged before.
const MAX_GENERATIONS: usize = 700;
/// The normal quantile of a 95% interval.
const Z_95: f64 = 1.96;
/// A chance is near its outcome if it is at most this far outside the outcome's 95% interval.
const MAX_NEAR_ERROR: f64 = 0.05;

/// The samples whose stated chance lies in one tenth of the range from 0 to 1.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ReliabilityBin {
    /// How many there are.
    pub positions: u32,
    /// Their mean stated chance.
    pub stated: f64,
    /// The share of them that made the goal.
    pub outcome: f64,
}

/// How true a model's chances come. The field names are those of `train chances --json`.
#[derive(Debug, Default, Serialize)]
pub struct ChanceCalibration {
    /// From the lowest tenth up.
    pub tenths: [ReliabilityBin; 10],
    /// The share of the samples whose chance is near their own outcome.
    pub near_share: f64,
    /// The furthest that any chance lies outside the 95% interval of its outcome.
    pub max_error: f64,
}

/// The model under which the outcomes of `samples` are the likeliest, with an L2 penalty.
pub fn fit(sampler: &PlayoutSampler, samples: &[PlayoutSample]) -> Result<GoalChanceModel> {
    let example = |grader: &mut MoveGrader, sample: &PlayoutSample| {
        let risks = grader.search(sample.board);
        Some((
            risks.chance_features(sample.direction, sampler.level)?,
            sample.outcome,
        ))
    };
    let examples: Vec<(ChanceFeatures, f64)> = samples
        .par_iter()
        .map_init(
            || MoveGrader::new(&sampler.grader_players, sampler.level),
            example,
        )
        .flatten()
        .collect();
    let loss = |params: &DVector<f64>| {
        let model = GoalChanceModel::from_params(params.as_slice());
        let log_losses = examples.iter().map(|(features, outcome)| {
            let chance = f64::from(model.chance(features).total());
            let chance = chance.clamp(MIN_LIKELIHOOD, 1.0 - MIN_LIKELIHOOD);
            -outcome * chance.ln() - (1.0 - outcome) * (1.0 - chance).ln()
        });
        log_losses.sum::<f64>() + L2_PENALTY * params.norm_squared()
    };
    let best = CMAESOptions::new(vec![0.0; GoalChanceModel::PARAM_COUNT], INITIAL_SIGMA)
        .seed(0)
        .max_generations(MAX_GENERATIONS)
        .build(loss)
        .map_err(|error| anyhow!("cannot fit the chances: {error:?}"))?
        .run_parallel()
        .overall_best
        .context("the fit found nothing")?;
    Ok(GoalChanceModel::from_params(best.point.as_slice()))
}

/// Compares the chances that `model` states with the outcomes of `samples`, each of which was played
/// out `playouts` times.
pub fn check(
    sampler: &PlayoutSampler,
    model: GoalChanceModel,
    samples: &[PlayoutSample],
    playouts: u32,
) -> ChanceCalibration {
    let new_grader = || {
        let mut grader = MoveGrader::new(&sampler.grader_players, sampler.level);
        grader.models[sampler.level.index()] = model;
        grader
    };
    let stated = |grader: &mut MoveGrader, sample: &PlayoutSample| {
        let assessed = grader.assess(sample.board).for_move(sample.direction);
        f64::from(
            assessed
                .and_then(|assessed| assessed.chance)
                .expect("a sample is a legal move on 4x4"),
        )
    };
    let chances: Vec<f64> = samples.par_iter().map_init(new_grader, stated).collect();
    let mut calibration = ChanceCalibration::default();
    for (chance, sample) in chances.into_iter().zip(samples) {
        let bin = &mut calibration.tenths[((chance * 10.0) as usize).min(9)];
        bin.positions += 1;
        bin.stated += (chance - bin.stated) / f64::from(bin.positions);
        bin.outcome += (sample.outcome - bin.outcome) / f64::from(bin.positions);
        let error = distance_from_wilson_interval(chance, sample.outcome, playouts.into());
        log::debug!(
            "{} {}: {chance:.3} against {:.3}",
            sample.board,
            sample.direction,
            sample.outcome
        );
        calibration.near_share +=
            f64::from(u8::from(error <= MAX_NEAR_ERROR)) / samples.len() as f64;
        calibration.max_error = calibration.max_error.max(error);
    }
    calibration
}

/// How far `chance` lies outside the 95% interval of a `share` of so many `trials`; 0 if inside.
fn distance_from_wilson_interval(chance: f64, share: f64, trials: f64) -> f64 {
    let weight = Z_95 * Z_95 / trials;
    let centre = (share + weight / 2.0) / (1.0 + weight);
    let half_width =
        (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    ((chance - centre).abs() - half_width).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{lab::training::fallible::HELD_OUT_KINDS, review::PlayerLevel};

    /// The most by which a tenth is off, beyond three standard errors.
    fn worst_excess(calibration: &ChanceCalibration) -> f64 {
        let excess = |bin: &ReliabilityBin| {
            let variance = bin.stated * (1.0 - bin.stated) / f64::from(bin.positions.max(1));
            (bin.stated - bin.outcome).abs() - 3.0 * variance.sqrt()
        };
        calibration.tenths.iter().map(excess).fold(0.0, f64::max)
    }

    #[test]
    fn the_built_in_models_are_calibrated_on_new_games_and_those_of_other_levels_are_not() {
        /// The bot's model is fitted to the very player that it is checked on.
        const BOT_TOLERANCE: f64 = 0.02;
        /// A level's is checked on another kind of player, for whom it aims to be this near.
        const LEVEL_TOLERANCE: f64 = 0.07;
        let [lowest, _, middle, .., bot] = PlayerLevel::ALL;
        for (level, games, tolerance, other) in [
            (lowest, 200, LEVEL_TOLERANCE, bot),
            (middle, 100, LEVEL_TOLERANCE, bot),
            (bot, 40, BOT_TOLERANCE, lowest),
        ] {
            let sampler = PlayoutSampler::new(level).unwrap();
            let samples = sampler.sample(&HELD_OUT_KINDS, games, 1, 77, || {});
            let excess = |level| {
                worst_excess(&check(
                    &sampler,
                    GoalChanceModel::built_in(level),
                    &samples,
                    1,
                ))
            };
            assert!(excess(level) < tolerance, "{level}: {}", excess(level));
            assert!(excess(other) > tolerance, "{level}: {}", excess(other));
        }
    }
}
