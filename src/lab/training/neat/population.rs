//! The population, and its division into species.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::genome::{Genome, InnovationHistory};

/// The genomes of the first generation. Later ones have about as many.
pub const POPULATION_SIZE: usize = 150;
/// A species that has not improved for this many generations dies out, unless it is the best.
const MAX_STAGNANT_GENERATIONS: u64 = 20;
/// A resumed population must have had fewer generations, so that their count fits the upper half of
/// a seed.
const MAX_GENERATIONS: u64 = 1 << 32;

/// The compatibility threshold is adjusted after each generation to keep about this many species.
const TARGET_SPECIES_COUNT: usize = 8;
const INITIAL_COMPATIBILITY_THRESHOLD: f32 = 0.7;
/// The factors on the threshold when there are too many species, and when there are not. Further
/// from 1, they reach the target sooner but overshoot it more.
const THRESHOLD_GROWTH: f32 = 1.05;
const THRESHOLD_DECAY: f32 = 0.95;
/// The bounds of the threshold, so that it recovers soon after a long drift in one direction.
const MIN_COMPATIBILITY_THRESHOLD: f32 = 0.01;
const MAX_COMPATIBILITY_THRESHOLD: f32 = 100.0;

/// A group of similar genomes, as it is kept from one generation to the next.
#[derive(Serialize, Deserialize)]
pub struct NeatSpecies {
    /// The best member of the last generation. Genomes join by their distance from it.
    representative: Genome,
    /// The highest fitness that any member has had.
    best: f64,
    /// The generation in which `best` was reached.
    improved_in: u64,
}

impl NeatSpecies {
    /// Notes the best member of this generation.
    fn record_best(&mut self, (genome, fitness): &(Genome, f64), generation: u64) {
        self.representative = genome.clone();
        if *fitness > self.best {
            self.best = *fitness;
            self.improved_in = generation;
        }
    }

    fn is_stagnant(&self, generation: u64) -> bool {
        generation.saturating_sub(self.improved_in) >= MAX_STAGNANT_GENERATIONS
    }
}

/// All the state that training needs to resume.
#[derive(Serialize, Deserialize)]
pub struct NeatPopulation {
    pub generation: u64,
    pub genomes: Vec<Genome>,
    pub species: Vec<NeatSpecies>,
    /// The distance within which a genome joins a species.
    #[serde(rename = "kinship")]
    compatibility_threshold: f32,
    pub history: InnovationHistory,
    /// The best genome so far, which is the one that plays.
    pub champion: Genome,
}

impl NeatPopulation {
    /// A first generation of minimal genomes with random weights.
    pub fn random(rng: &mut impl Rng) -> Self {
        let mut history = InnovationHistory::default();
        let genomes: Vec<Genome> = (0..POPULATION_SIZE)
            .map(|_| Genome::minimal(&mut history, rng))
            .collect();
        Self {
            generation: 0,
            champion: genomes[0].clone(),
            genomes,
            species: Vec::new(),
            compatibility_threshold: INITIAL_COMPATIBILITY_THRESHOLD,
            history,
        }
    }

    pub fn is_valid(&self) -> bool {
        !self.genomes.is_empty()
            && self.generation < MAX_GENERATIONS
            && self
                .genomes
                .iter()
                .chain([&self.champion])
                .all(Genome::is_valid)
    }

    /// Puts each genome into the first species that is near enough, or into a new one. Returns the
    /// members of each species, in the order of `self.species`.
    pub fn speciate(&mut self, ranked: RankedGenomes) -> Vec<RankedGenomes> {
        let mut groups = vec![Vec::new(); self.species.len()];
        for (genome, fitness) in ranked {
            let is_compatible = |species: &NeatSpecies| {
                species.representative.compatibility_distance(&genome)
                    < self.compatibility_threshold
            };
            if let Some(index) = self.species.iter().position(is_compatible) {
                groups[index].push((genome, fitness));
            } else {
                self.species.push(NeatSpecies {
                    representative: genome.clone(),
                    best: 0.0,
                    improved_in: self.generation,
                });
                groups.push(vec![(genome, fitness)]);
            }
        }
        groups
    }

    /// Drops the empty species, and the stagnant ones that do not hold `top_fitness`. Returns the
    /// groups of those that remain.
    pub fn cull(&mut self, groups: Vec<RankedGenomes>, top_fitness: f64) -> Vec<RankedGenomes> {
        let mut survivors = Vec::new();
        for (mut species, members) in std::mem::take(&mut self.species).into_iter().zip(groups) {
            if let Some(best @ (_, fitness)) = members.first() {
                species.record_best(best, self.generation);
                if *fitness == top_fitness || !species.is_stagnant(self.generation) {
                    self.species.push(species);
                    survivors.push(members);
                }
            }
        }
        survivors
    }

    /// Moves the compatibility threshold one step towards [`TARGET_SPECIES_COUNT`] species.
    pub fn adjust_threshold(&mut self) {
        let factor = if self.species.len() > TARGET_SPECIES_COUNT {
            THRESHOLD_GROWTH
        } else {
            THRESHOLD_DECAY
        };
        self.compatibility_threshold = (self.compatibility_threshold * factor)
            .clamp(MIN_COMPATIBILITY_THRESHOLD, MAX_COMPATIBILITY_THRESHOLD);
    }
}

/// Genomes with their fitness, the best first.
pub type RankedGenomes = Vec<(Genome, f64)>;
