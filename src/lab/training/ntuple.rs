//! Trains an n-tuple network on the boards just after each move, by TD(λ) with temporal
//! coherence. All threads change the one network, without locks.

use std::{iter::Sum, thread, time::Instant};

use anyhow::{Context, Result, ensure};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::eval::{MoveEvals, NtupleFeatures, NtupleNetwork, NtuplePatterns},
    game::{Bitboard, SpawnOdds},
    nn::model::ModelArchive,
    util::memory::{AtomicF32, HugePageSlice, prefetch_at},
};

/// A game this short is not worth restarting.
const MIN_RESTART_MOVES: usize = 20;
/// While learning goes back through a game, the weights of the move this far ahead are fetched.
const PREFETCH_DISTANCE: usize = 3;

/// The settings of a training run.
#[derive(Clone, Debug)]
pub struct NtupleHyperparams {
    /// `None` keeps a resumed network's own, or else takes the usual ones.
    pub patterns: Option<NtuplePatterns>,
    pub learning_rate: f32,
    pub lambda: f32,
    /// Whether each weight's rate falls as its errors begin to cancel out.
    pub temporal_coherence: bool,
    pub initial_value: f32,
    /// How often a finished game is played again from the middle of its last part.
    pub restarts: u32,
    pub threads: usize,
}

pub struct NtupleTrainer {
    network: NtupleNetwork,
    /// For each weight, the sum of its errors and that of their sizes.
    coherence_sums: Option<HugePageSlice<[AtomicF32; 2]>>,
    params: NtupleHyperparams,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    moves: u64,
    seconds: f64,
}

struct EpisodeStep {
    afterstate: Bitboard,
    reward: f32,
}

#[derive(Default)]
struct EpisodeTotals {
    games: u64,
    /// Of whole games, not of their restarts.
    score: f64,
    moves: u64,
    squared_error: f64,
}

impl Sum for EpisodeTotals {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            games: a.games + b.games,
            score: a.score + b.score,
            moves: a.moves + b.moves,
            squared_error: a.squared_error + b.squared_error,
        })
    }
}

impl NtupleTrainer {
    pub fn new(
        method: NtupleHyperparams,
        odds: SpawnOdds,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let (network, tables) = match resumed {
            Some(model) => {
                NtupleNetwork::load(model).map(|(network, tables)| (network, Some(tables)))?
            }
            None => {
                let usual = || {
                    NtuplePatterns::FOUR_SIX_TUPLES
                        .parse()
                        .expect("the usual patterns are valid")
                };
                (
                    NtupleNetwork::new(
                        method.patterns.clone().unwrap_or_else(usual),
                        method.initial_value,
                    )?,
                    None,
                )
            }
        };
        let is_same = method
            .patterns
            .as_ref()
            .is_none_or(|patterns| *patterns == network.patterns);
        ensure!(
            is_same,
            "its patterns are {}; leave out --patterns or --resume",
            network.patterns
        );
        let errors = method
            .temporal_coherence
            .then(|| HugePageSlice::<[AtomicF32; 2]>::new(network.weights.len()))
            .transpose();
        let errors = errors
            .context("there is too little memory; add --no-coherence, or use fewer patterns")?;
        if let (Some(errors), Some(mut tables), Some(model)) = (&errors, tables, resumed)
            && model.get("coherence")?
        {
            tables.read_into(errors.as_flattened())?;
        }
        let rounds = resumed.map_or(0, |model| model.curve.len() as u64);
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ rounds << 32);
        Ok(Self {
            network,
            coherence_sums: errors,
            params: method,
            odds,
            rng,
            moves: 0,
            seconds: 0.0,
        })
    }

    /// Plays greedily from `board` to the end.
    #[inline(always)]
    fn play_episode(&self, mut board: Bitboard, moves: &mut Vec<EpisodeStep>, rng: &mut impl Rng) {
        let weights = &*self.network.weights;
        let mut features: [NtupleFeatures; 4] = Default::default();
        moves.clear();
        loop {
            let (afters, before) = (board.afterstates(), board.implied_score());
            // All the weights are asked for before any is needed: the wait for memory is most of the work.
            for at in (0..4).filter(|&at| afters[at] != board) {
                self.network.set_features(&mut features[at], afters[at]);
                features[at]
                    .as_flattened()
                    .iter()
                    .for_each(|&place| prefetch_at(weights, place as usize));
            }
            let (mut gains, mut values) = ([0.0; 4], [MoveEvals::ILLEGAL; 4]);
            for at in (0..4).filter(|&at| afters[at] != board) {
                gains[at] = afters[at].implied_score().saturating_sub(before) as f32;
                values[at] = gains[at] + self.network.estimate(&features[at]);
            }
            let (best, value) = MoveEvals {
                afterstates: afters,
                values,
            }
            .best();
            if value == MoveEvals::ILLEGAL || afters[best] == board {
                return;
            }
            moves.push(EpisodeStep {
                afterstate: afters[best],
                reward: gains[best],
            });
            board = afters[best].with_random_spawn(&self.odds, rng);
        }
    }

    /// Goes back from the game's end, so that each target already has the later corrections.
    /// Gives the sum of the squared errors.
    #[inline(always)]
    fn learn_episode(&self, moves: &[EpisodeStep], rate: f32) -> f64 {
        let (weights, errors) = (&*self.network.weights, self.coherence_sums.as_deref());
        let rate = rate / (8 * self.network.features(Bitboard::from_bits(0)).len()) as f32;
        let (mut target, mut squared_error) = (0.0, 0.0);
        let mut fetched: [NtupleFeatures; PREFETCH_DISTANCE + 1] = Default::default();
        for ahead in 0..moves.len() + PREFETCH_DISTANCE {
            if let Some(next) = moves.iter().rev().nth(ahead) {
                let coming = &mut fetched[ahead % (PREFETCH_DISTANCE + 1)];
                self.network.set_features(coming, next.afterstate);
                coming
                    .as_flattened()
                    .iter()
                    .for_each(|&place| prefetch_at(weights, place as usize));
                if let Some(errors) = errors {
                    coming
                        .as_flattened()
                        .iter()
                        .for_each(|&place| prefetch_at(errors, place as usize));
                }
            }
            let features = &fetched[(ahead + 1) % (PREFETCH_DISTANCE + 1)];
            let Some(played) = ahead
                .checked_sub(PREFETCH_DISTANCE)
                .map(|back| &moves[moves.len() - 1 - back])
            else {
                continue;
            };
            let estimate = self.network.estimate(features);
            let (error, places) = (target - estimate, features.as_flattened());
            let nudge = |place: u32, step: f32| {
                weights[place as usize].set(weights[place as usize].get() + step)
            };
            let mut change = 0.0;
            match errors {
                None => {
                    places.iter().for_each(|&place| nudge(place, rate * error));
                    change = rate * error * places.len() as f32;
                }
                Some(errors) => {
                    for &place in places {
                        let step = rate * error * update_coherence(&errors[place as usize], error);
                        nudge(place, step);
                        change += step;
                    }
                }
            }
            squared_error += f64::from(error * error);
            target = played.reward
                + (1.0 - self.params.lambda) * (estimate + change)
                + self.params.lambda * target;
        }
        squared_error
    }

    /// The same games either way, but AVX2 finds the weights of all eight symmetries at once.
    fn run_worker(&self, rate: f32, rng: impl Rng, goes_on: &dyn Fn() -> bool) -> EpisodeTotals {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(
                trainer: &NtupleTrainer,
                rate: f32,
                rng: impl Rng,
                goes_on: &dyn Fn() -> bool,
            ) -> EpisodeTotals {
                trainer.play_and_learn(rate, rng, goes_on)
            }
            // SAFETY: the processor has just been found to have the feature.
            #[allow(unsafe_code)]
            return unsafe { with_avx2(self, rate, rng, goes_on) };
        }
        self.play_and_learn(rate, rng, goes_on)
    }

    #[inline(always)]
    fn play_and_learn(
        &self,
        rate: f32,
        mut rng: impl Rng,
        goes_on: &dyn Fn() -> bool,
    ) -> EpisodeTotals {
        let (mut tally, mut moves) = (EpisodeTotals::default(), Vec::new());
        while tally.games == 0 || goes_on() {
            let mut board = Bitboard::new_game(&self.odds, &mut rng);
            for part in 0..=self.params.restarts {
                self.play_episode(board, &mut moves, &mut rng);
                tally.squared_error += self.learn_episode(&moves, rate);
                tally.moves += moves.len() as u64;
                if part == 0 {
                    tally.games += 1;
                    tally.score += moves
                        .iter()
                        .map(|played| f64::from(played.reward))
                        .sum::<f64>();
                }
                if moves.len() < MIN_RESTART_MOVES {
                    break;
                }
                board = moves[moves.len() / 2]
                    .afterstate
                    .with_random_spawn(&self.odds, &mut rng);
            }
        }
        tally
    }
}

/// How far a weight's errors so far agree, from 0 to 1. Adds `error` to them.
#[inline(always)]
fn update_coherence([sum, size]: &[AtomicF32; 2], error: f32) -> f32 {
    let (old_sum, old_size) = (sum.get(), size.get());
    sum.set(old_sum + error);
    size.set(old_size + error.abs());
    // Above 1 only where another thread got in between.
    if old_size > 0.0 {
        (old_sum.abs() / old_size).min(1.0)
    } else {
        1.0
    }
}

impl Trainer for NtupleTrainer {
    fn step_name(&self) -> &'static str {
        "games"
    }

    fn train(
        &mut self,
        share_done: f64,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> TrainingRoundStats {
        // Smaller steps at the end average out the noise of the last games.
        let rate = self.params.learning_rate * (5.0 * (1.0 - share_done as f32)).clamp(0.1, 1.0);
        let mut new_die = || Xoshiro256PlusPlus::from_rng(&mut self.rng);
        let own_die = new_die();
        let dice: Vec<_> = (1..self.params.threads).map(|_| new_die()).collect();
        let (began, this) = (Instant::now(), &*self);
        let tally: EpisodeTotals = thread::scope(|scope| {
            // The work of a thread that cannot be had falls to the others.
            let start = |rng| {
                thread::Builder::new()
                    .spawn_scoped(scope, move || this.run_worker(rate, rng, goes_on))
                    .ok()
            };
            let helpers: Vec<_> = dice.into_iter().filter_map(start).collect();
            let own = this.run_worker(rate, own_die, goes_on);
            helpers
                .into_iter()
                .map(|helper| helper.join().expect("a helper does not panic"))
                .chain([own])
                .sum()
        });
        (self.moves, self.seconds) = (
            self.moves + tally.moves,
            self.seconds + began.elapsed().as_secs_f64(),
        );
        let loss = Some((tally.squared_error / tally.moves as f64).sqrt());
        TrainingRoundStats {
            steps: tally.games,
            loss,
            mean_score: tally.score / tally.games as f64,
        }
    }

    fn save(&self, model: &mut ModelArchive) {
        self.network.save(model);
        model.put("coherence", &self.coherence_sums.is_some());
        self.coherence_sums
            .iter()
            .for_each(|errors| model.put_table(errors.as_flattened()));
    }

    fn metrics(&mut self) -> Vec<(&'static str, f64)> {
        vec![(
            "moves_per_second",
            (self.moves as f64 / self.seconds).round(),
        )]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::training::continue_n_times;

    #[test]
    fn each_method_learns_to_play_and_resumes_at_its_strength() {
        for (lambda, coherence, rate, restarts) in [(0.0, false, 0.1, 0), (0.5, true, 1.0, 2)] {
            let patterns = "0123,4567,0145,1256".parse().ok();
            let method = NtupleHyperparams {
                patterns,
                learning_rate: rate,
                lambda,
                temporal_coherence: coherence,
                initial_value: 0.0,
                restarts,
                threads: 1,
            };
            let trainer = |resumed| {
                NtupleTrainer::new(method.clone(), SpawnOdds::with_four_chance(0.1), 1, resumed)
                    .unwrap()
            };
            let (mut first, mut model) = (trainer(None), ModelArchive::default());
            let early = first.train(0.0, &continue_n_times(20)).mean_score;
            first.train(0.0, &continue_n_times(2000));
            first.save(&mut model);
            let late = trainer(Some(&model))
                .train(0.0, &continue_n_times(50))
                .mean_score;
            assert!(early < 5000.0 && late > 10_000.0, "{early} and then {late}");
        }
    }
}
