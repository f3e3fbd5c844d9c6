//! NEAT: a population of networks, in species that shelter new structure until it pays.

mod genome;

use anyhow::{Result, ensure};
use genome::{Genome, InnovationHistory};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::search::NeatNetwork,
    game::{Bitboard, SpawnOdds},
    nn::model::ModelArchive,
};

const POPULATION_SIZE: usize = 150;
const GAMES_PER_GENOME: u64 = 40;
/// A generation's best owes much to luck, so it must beat the champion over this many new games.
const CHAMPION_MATCH_GAMES: u64 = 300;
const TARGET_SPECIES_COUNT: usize = 8;
/// A species that has not improved for this many generations dies out, unless it is the best.
const MAX_STAGNANT_GENERATIONS: u64 = 20;

#[derive(Serialize, Deserialize)]
struct NeatSpecies {
    representative: Genome,
    best: f64,
    improved_in: u64,
}

#[derive(Serialize, Deserialize)]
struct NeatPopulation {
    generation: u64,
    genomes: Vec<Genome>,
    species: Vec<NeatSpecies>,
    /// The distance within which a genome joins a species.
    kinship: f32,
    history: InnovationHistory,
    champion: Genome,
}

pub struct NeatTrainer {
    population: NeatPopulation,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    pool: rayon::ThreadPool,
}

/// A species' genomes with their fitness, the best first.
type RankedGenomes = Vec<(Genome, f64)>;

impl NeatTrainer {
    pub fn new(
        odds: SpawnOdds,
        threads: usize,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let resumed: Option<NeatPopulation> =
            resumed.map(|model| model.get("population")).transpose()?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(
            seed ^ resumed.as_ref().map_or(0, |old| old.generation) << 32,
        );
        let population = resumed.unwrap_or_else(|| {
            let mut history = InnovationHistory::default();
            let genomes: Vec<Genome> = (0..POPULATION_SIZE)
                .map(|_| Genome::minimal(&mut history, &mut rng))
                .collect();
            NeatPopulation {
                generation: 0,
                champion: genomes[0].clone(),
                genomes,
                species: Vec::new(),
                kinship: 0.7,
                history,
            }
        });
        let NeatPopulation {
            genomes,
            champion,
            generation,
            ..
        } = &population;
        let is_sound = !genomes.is_empty()
            && *generation < 1 << 32
            && genomes.iter().chain([champion]).all(Genome::is_valid);
        ensure!(is_sound, "its `population` is not valid");
        Ok(Self {
            population,
            odds,
            rng,
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?,
        })
    }

    /// The mean score of each, on the same new seeds.
    fn fitness(&mut self, genomes: &[Genome], games: u64) -> Vec<f64> {
        let (seed, odds) = (self.rng.random(), &self.odds);
        let play = |genome: &Genome| {
            let (brain, mut rng) = (
                NeatNetwork::new(&genome.links()).expect("a genome has no loop"),
                Xoshiro256PlusPlus::seed_from_u64(seed),
            );
            let mut points = 0.0;
            for _ in 0..games {
                let mut board = Bitboard::new_game(odds, &mut rng);
                while let Some(direction) = brain.analyse(board).best_move() {
                    let after = board.afterstates()[direction as usize];
                    points += f64::from(after.implied_score() - board.implied_score());
                    board = after.with_random_spawn(odds, &mut rng);
                }
            }
            points / games as f64
        };
        self.pool.install(|| genomes.par_iter().map(play).collect())
    }

    /// Sorts the ranked genomes into species, and leaves out those that have died.
    fn speciate(&mut self, ranked: RankedGenomes) -> Vec<RankedGenomes> {
        let NeatPopulation {
            species,
            kinship,
            generation,
            ..
        } = &mut self.population;
        let top = ranked[0].1;
        let mut groups: Vec<RankedGenomes> = species.iter().map(|_| Vec::new()).collect();
        for (genome, fitness) in ranked {
            let kin = species.iter().position(|species| {
                species.representative.compatibility_distance(&genome) < *kinship
            });
            let at = kin.unwrap_or_else(|| {
                species.push(NeatSpecies {
                    representative: genome.clone(),
                    best: 0.0,
                    improved_in: *generation,
                });
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[at].push((genome, fitness));
        }
        let survivor = |(old, members): (NeatSpecies, RankedGenomes)| {
            let (representative, fitness) = members.first()?.clone();
            let (best, improved_in) = if fitness > old.best {
                (fitness, *generation)
            } else {
                (old.best, old.improved_in)
            };
            let lives =
                fitness == top || generation.saturating_sub(improved_in) < MAX_STAGNANT_GENERATIONS;
            lives.then_some((
                NeatSpecies {
                    representative,
                    best,
                    improved_in,
                },
                members,
            ))
        };
        (*species, groups) = std::mem::take(species)
            .into_iter()
            .zip(groups)
            .filter_map(survivor)
            .unzip();
        *kinship = (*kinship
            * if species.len() > TARGET_SPECIES_COUNT {
                1.05
            } else {
                0.95
            })
        .clamp(0.01, 100.0);
        groups
    }

    /// Each species has children in proportion to its mean fitness, so that size alone gains nothing.
    fn breed(&mut self, groups: &[RankedGenomes]) -> Vec<Genome> {
        let share = |members: &RankedGenomes| {
            1.0 + members.iter().map(|(_, fitness)| fitness).sum::<f64>() / members.len() as f64
        };
        // Squared: scores differ by little, and would otherwise hardly select.
        let total: f64 = groups.iter().map(|members| share(members).powi(2)).sum();
        let mut children = Vec::new();
        for members in groups {
            children.push(members[0].0.clone());
            let parents = &members[..members.len().div_ceil(5)];
            for _ in 1..(POPULATION_SIZE as f64 * share(members).powi(2) / total).round() as usize {
                let [a, b] = [0, 1].map(|_| {
                    parents
                        .choose(&mut self.rng)
                        .expect("a species has a member")
                });
                let (fitter, other) = if a.1 >= b.1 {
                    (&a.0, &b.0)
                } else {
                    (&b.0, &a.0)
                };
                let mut child = if self.rng.random_bool(0.75) {
                    fitter.crossover(other, &mut self.rng)
                } else {
                    a.0.clone()
                };
                child.mutate(&mut self.population.history, &mut self.rng);
                children.push(child);
            }
        }
        children
    }

    /// Gives the champion's mean score.
    fn evolve(&mut self) -> f64 {
        let genomes = std::mem::take(&mut self.population.genomes);
        let fitness = self.fitness(&genomes, GAMES_PER_GENOME);
        let mut ranked: RankedGenomes = genomes.into_iter().zip(fitness).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rivals = [self.population.champion.clone(), ranked[0].0.clone()];
        let scores = self.fitness(&rivals, CHAMPION_MATCH_GAMES);
        self.population.champion = rivals[usize::from(scores[1] > scores[0])].clone();
        let groups = self.speciate(ranked);
        self.population.genomes = self.breed(&groups);
        self.population.generation += 1;
        // The holder's, since the winner's is the luckier of two.
        scores[0]
    }
}

impl Trainer for NeatTrainer {
    fn step_name(&self) -> &'static str {
        "generations"
    }

    fn train(&mut self, _: f64, goes_on: &(dyn Fn() -> bool + Sync)) -> TrainingRoundStats {
        let mut round = TrainingRoundStats {
            steps: 0,
            loss: None,
            mean_score: 0.0,
        };
        while round.steps == 0 || goes_on() {
            (round.steps, round.mean_score) = (round.steps + 1, self.evolve());
        }
        round
    }

    fn save(&self, model: &mut ModelArchive) {
        model.put(NeatNetwork::CHAMPION_KEY, &self.population.champion.links());
        model.put("population", &self.population);
    }

    fn metrics(&mut self) -> Vec<(&'static str, f64)> {
        let NeatPopulation {
            species, champion, ..
        } = &self.population;
        let counts = [
            ("species", species.len()),
            ("hidden_nodes", champion.hidden_nodes().len()),
            ("links", champion.links().len()),
        ];
        counts.map(|(name, count)| (name, count as f64)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evolution_improves_the_population_and_resumes() {
        let trainer =
            |resumed| NeatTrainer::new(SpawnOdds::with_four_chance(0.1), 2, 1, resumed).unwrap();
        let mean = |trainer: &mut NeatTrainer| {
            let genomes = trainer.population.genomes.clone();
            trainer.fitness(&genomes, 5).iter().sum::<f64>() / genomes.len() as f64
        };
        let (mut first, mut model) = (trainer(None), ModelArchive::default());
        let early = mean(&mut first);
        first.train(0.0, &crate::lab::training::continue_n_times(11));
        first.save(&mut model);
        let mut resumed = trainer(Some(&model));
        assert!(
            resumed.population.generation == 12
                && resumed.population.species.len() > 1
                && NeatNetwork::load(&model).is_ok()
        );
        assert!(
            mean(&mut resumed) > 1.25 * early,
            "{early} and then {}",
            mean(&mut resumed)
        );
    }
}
