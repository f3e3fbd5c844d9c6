//! NEAT: evolves a population of networks, both their weights and their structure.
//!
//! Genomes compete mostly within their species, which gives a new structure time to tune its
//! weights. Start at `NeatTrainer::evolve`, which runs one generation. `population` has the
//! species, and `genome` has mutation and crossover.

mod genome;
mod population;

use anyhow::{Result, ensure};
use genome::Genome;
use population::{NeatPopulation, POPULATION_SIZE, RankedGenomes};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{Trainer, TrainingRoundStats};
use crate::{
    engine::search::NeatNetwork,
    game::{Bitboard, SpawnOdds},
    nn::model::ModelArchive,
};

/// A genome's fitness is its mean score over this many games.
const GAMES_PER_GENOME: u64 = 40;
/// A generation's best owes much to luck, so it must beat the champion over this many new games.
const CHAMPION_MATCH_GAMES: u64 = 300;

/// Only the best one in this many members of a species have children. More selects harder, and
/// loses variety sooner.
const MEMBERS_PER_PARENT: usize = 5;
/// The share of the children that have two parents. The rest are mutated copies of one.
const CROSSOVER_SHARE: f64 = 0.75;

/// The name of the [`NeatPopulation`] in the model file.
const POPULATION_KEY: &str = "population";

/// A species has children in proportion to this. It comes from the mean fitness, so that size alone
/// gains nothing, and is squared, since scores differ by little and would otherwise hardly select.
fn offspring_weight(members: &RankedGenomes) -> f64 {
    (1.0 + members.iter().map(|(_, fitness)| fitness).sum::<f64>() / members.len() as f64).powi(2)
}

/// Evolves a [`NeatNetwork`].
pub struct NeatTrainer {
    population: NeatPopulation,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
    pool: rayon::ThreadPool,
}

impl NeatTrainer {
    /// Starts from the population in `resumed`, or else from a random one.
    pub fn new(
        odds: SpawnOdds,
        threads: usize,
        seed: u64,
        resumed: Option<&ModelArchive>,
    ) -> Result<Self> {
        let resumed: Option<NeatPopulation> =
            resumed.map(|model| model.get(POPULATION_KEY)).transpose()?;
        let generation = resumed
            .as_ref()
            .map_or(0, |population| population.generation);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed ^ (generation << 32));
        let population = resumed.unwrap_or_else(|| NeatPopulation::random(&mut rng));
        ensure!(population.is_valid(), "its `{POPULATION_KEY}` is not valid");
        Ok(Self {
            population,
            odds,
            rng,
            pool: rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?,
        })
    }

    /// The mean score of each genome over this many games. All start from the same new seed.
    fn fitness(&mut self, genomes: &[Genome], games: u64) -> Vec<f64> {
        let seed = self.rng.random();
        self.pool.install(|| {
            genomes
                .par_iter()
                .map(|genome| mean_score(genome, games, seed, &self.odds))
                .collect()
        })
    }

    /// The next generation: the best member of each species unchanged, and mutated children.
    fn breed(&mut self, groups: &[RankedGenomes]) -> Vec<Genome> {
        let total_weight: f64 = groups.iter().map(offspring_weight).sum();
        let mut children = Vec::new();
        for members in groups {
            children.push(members[0].0.clone());
            let count = POPULATION_SIZE as f64 * offspring_weight(members) / total_weight;
            let parents = &members[..members.len().div_ceil(MEMBERS_PER_PARENT)];
            children.extend((1..count.round() as usize).map(|_| self.make_child(parents)));
        }
        children
    }

    /// A mutated child of one or two random `parents`.
    fn make_child(&mut self, parents: &[(Genome, f64)]) -> Genome {
        let [(a, a_fitness), (b, b_fitness)] = std::array::from_fn(|_| {
            parents
                .choose(&mut self.rng)
                .expect("a species has a member")
        });
        let (fitter, other) = if a_fitness >= b_fitness {
            (a, b)
        } else {
            (b, a)
        };
        let mut child = if self.rng.random_bool(CROSSOVER_SHARE) {
            fitter.crossover(other, &mut self.rng)
        } else {
            a.clone()
        };
        child.mutate(&mut self.population.history, &mut self.rng);
        child
    }

    /// Runs one generation. Returns the mean score of the champion that it began with, since the
    /// winner of the match is the luckier of two, and its score would be biased.
    fn evolve(&mut self) -> f64 {
        let genomes = std::mem::take(&mut self.population.genomes);
        let fitness = self.fitness(&genomes, GAMES_PER_GENOME);
        let mut ranked: RankedGenomes = genomes.into_iter().zip(fitness).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (challenger, top_fitness) = ranked[0].clone();

        let rivals = [self.population.champion.clone(), challenger.clone()];
        let scores = self.fitness(&rivals, CHAMPION_MATCH_GAMES);
        if scores[1] > scores[0] {
            self.population.champion = challenger;
        }

        let groups = self.population.speciate(ranked);
        let groups = self.population.cull(groups, top_fitness);
        self.population.adjust_threshold();
        self.population.genomes = self.breed(&groups);
        self.population.generation += 1;
        scores[0]
    }
}

/// The mean score of the genome's network over this many games.
fn mean_score(genome: &Genome, games: u64, seed: u64, odds: &SpawnOdds) -> f64 {
    let network = NeatNetwork::new(&genome.links()).expect("a genome has no loop");
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut points = 0.0;
    for _ in 0..games {
        let mut board = Bitboard::new_game(odds, &mut rng);
        while let Some(direction) = network.analyse(board).best_move() {
            let after = board.afterstates()[direction as usize];
            points += f64::from(after.implied_score() - board.implied_score());
            board = after.with_random_spawn(odds, &mut rng);
        }
    }
    points / games as f64
}

impl Trainer for NeatTrainer {
    fn step_name(&self) -> &'static str {
        "generations"
    }

    fn train(&mut self, _: f64, keep_going: &(dyn Fn() -> bool + Sync)) -> TrainingRoundStats {
        let mut round = TrainingRoundStats {
            steps: 0,
            loss: None,
            mean_score: 0.0,
        };
        while round.steps == 0 || keep_going() {
            round.mean_score = self.evolve();
            round.steps += 1;
        }
        round
    }

    fn save(&self, model: &mut ModelArchive) {
        model.put(NeatNetwork::CHAMPION_KEY, &self.population.champion.links());
        model.put(POPULATION_KEY, &self.population);
    }

    fn metrics(&mut self) -> Vec<(&'static str, f64)> {
        let champion = &self.population.champion;
        vec![
            ("species", self.population.species.len() as f64),
            ("hidden_nodes", champion.hidden_nodes().len() as f64),
            ("links", champion.links().len() as f64),
        ]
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
        let mut first = trainer(None);
        let mut model = ModelArchive::default();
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
