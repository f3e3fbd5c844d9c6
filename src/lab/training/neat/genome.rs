//! One network's genes, with mutation and crossover.

use std::collections::BTreeSet;

use rand::{
    Rng, RngExt,
    seq::{IndexedMutRandom, IndexedRandom},
};
use serde::{Deserialize, Serialize};

use crate::engine::search::{NeatLink, NeatNetwork, NeatNodeId};

/// The probability that a mutation adds a node.
const ADD_NODE_PROBABILITY: f64 = 0.05;
/// The probability that a mutation which adds no node adds a link.
const ADD_LINK_PROBABILITY: f64 = 0.15;
/// The probability that a mutation changes weights.
const MUTATE_WEIGHTS_PROBABILITY: f64 = 0.8;
/// Fitness is noisy here, so such a mutation changes only this share of the weights.
const MUTATED_WEIGHT_SHARE: f64 = 0.25;
/// The share of the changed weights that start again from zero, to escape a bad value.
const RESET_WEIGHT_SHARE: f64 = 0.05;
/// The largest change of a weight. Larger steps explore faster, but undo more of what was learned.
const MAX_WEIGHT_STEP: f32 = 0.6;
/// Weights are clamped to this, so that they cannot drift without bound.
const MAX_ABS_WEIGHT: f32 = 8.0;
/// The probability that a child enables a shared gene that either parent has disabled.
const REENABLE_PROBABILITY: f64 = 0.25;
/// What each gene that only one of two genomes has adds to their compatibility distance. The higher
/// it is, the more species differ by structure rather than by weights.
const UNSHARED_GENE_DISTANCE: f32 = 0.1;

/// Identifies a link by its two ends. The same link has the same number in every genome, which
/// lines genes up for crossover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InnovationNumber(usize);

/// Every change of structure that any genome has made so far.
#[derive(Default, Serialize, Deserialize)]
pub struct InnovationHistory {
    /// The two ends of the link with each innovation number.
    links: Vec<(NeatNodeId, NeatNodeId)>,
    /// The link that each hidden node split.
    splits: Vec<InnovationNumber>,
}

impl InnovationHistory {
    /// The number of the link between these nodes, which is recorded if it is new.
    fn register_link(&mut self, from: NeatNodeId, to: NeatNodeId) -> InnovationNumber {
        InnovationNumber(index_or_insert(&mut self.links, (from, to)))
    }

    /// The hidden node that splits this link, which is recorded if it is new.
    fn register_split(&mut self, link: InnovationNumber) -> NeatNodeId {
        NeatNodeId(NeatNodeId::FIRST_HIDDEN.0 + index_or_insert(&mut self.splits, link) as u32)
    }
}

/// The index of `item` in `list`, to which it is appended if it is missing.
fn index_or_insert<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    if let Some(index) = list.iter().position(|known| *known == item) {
        return index;
    }
    list.push(item);
    list.len() - 1
}

/// One link of a genome. A disabled one is inherited, but is not part of the network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ConnectionGene {
    innovation: InnovationNumber,
    link: NeatLink,
    is_enabled: bool,
}

/// The genes of one network, sorted by innovation number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Genome(Vec<ConnectionGene>);

impl Genome {
    /// Every input linked to every output, with no hidden node.
    pub fn minimal(history: &mut InnovationHistory, rng: &mut impl Rng) -> Self {
        let mut genome = Self::default();
        for from in inputs() {
            for to in outputs() {
                genome.add_link(random_link(from, to, rng), history);
            }
        }
        genome
    }

    /// The enabled links, which make up the network.
    pub fn links(&self) -> Vec<NeatLink> {
        self.0
            .iter()
            .filter(|gene| gene.is_enabled)
            .map(|gene| gene.link)
            .collect()
    }

    /// Whether the genes are sorted, the weights are in range, and the links make a network with no
    /// cycle. Disabled links count too, since crossover may enable them again.
    pub fn is_valid(&self) -> bool {
        let links: Vec<NeatLink> = self.0.iter().map(|gene| gene.link).collect();
        self.0.is_sorted_by(|a, b| a.innovation < b.innovation)
            && links.iter().all(|link| link.weight.abs() <= MAX_ABS_WEIGHT)
            && NeatNetwork::new(&links).is_some()
    }

    /// The hidden nodes in ascending order, including those that only disabled links lead to.
    pub fn hidden_nodes(&self) -> BTreeSet<NeatNodeId> {
        self.0
            .iter()
            .map(|gene| gene.link.to)
            .filter(|&node| node >= NeatNodeId::FIRST_HIDDEN)
            .collect()
    }

    /// The index of the gene with this number, or as `Err` the index at which it belongs.
    fn find(&self, innovation: InnovationNumber) -> Result<usize, usize> {
        self.0
            .binary_search_by_key(&innovation, |gene| gene.innovation)
    }

    /// This genome's version of another genome's `gene`, if it has one.
    fn matching_gene(&self, gene: &ConnectionGene) -> Option<ConnectionGene> {
        Some(self.0[self.find(gene.innovation).ok()?])
    }

    /// Does nothing if the genome already has a gene for these two nodes.
    fn add_link(&mut self, link: NeatLink, history: &mut InnovationHistory) {
        let innovation = history.register_link(link.from, link.to);
        if let Err(index) = self.find(innovation) {
            self.0.insert(
                index,
                ConnectionGene {
                    innovation,
                    link,
                    is_enabled: true,
                },
            );
        }
    }

    /// May change some weights, and may add one node or one link. The genome stays valid.
    pub fn mutate(&mut self, history: &mut InnovationHistory, rng: &mut impl Rng) {
        if rng.random_bool(MUTATE_WEIGHTS_PROBABILITY) {
            self.mutate_weights(rng);
        }
        let mut changed = self.clone();
        if rng.random_bool(ADD_NODE_PROBABILITY) {
            changed.split_link(history, rng);
        } else if rng.random_bool(ADD_LINK_PROBABILITY) {
            changed.add_random_link(history, rng);
        }
        // A change that adds no gene, or that closes a cycle, is dropped.
        if changed.0.len() > self.0.len() && changed.is_valid() {
            *self = changed;
        }
    }

    fn mutate_weights(&mut self, rng: &mut impl Rng) {
        for gene in &mut self.0 {
            if rng.random_bool(MUTATED_WEIGHT_SHARE) {
                let base = if rng.random_bool(RESET_WEIGHT_SHARE) {
                    0.0
                } else {
                    gene.link.weight
                };
                gene.link.weight = (base + rng.random_range(-MAX_WEIGHT_STEP..MAX_WEIGHT_STEP))
                    .clamp(-MAX_ABS_WEIGHT, MAX_ABS_WEIGHT);
            }
        }
    }

    /// Links two random nodes, which may close a cycle.
    fn add_random_link(&mut self, history: &mut InnovationHistory, rng: &mut impl Rng) {
        let sources: Vec<NeatNodeId> = inputs().chain(self.hidden_nodes()).collect();
        let targets: Vec<NeatNodeId> = outputs().chain(self.hidden_nodes()).collect();
        if let (Some(&from), Some(&to)) = (sources.choose(rng), targets.choose(rng)) {
            self.add_link(random_link(from, to, rng), history);
        }
    }

    /// Replaces a random link, if it is enabled, by a node and two links that pass on about the
    /// same signal.
    fn split_link(&mut self, history: &mut InnovationHistory, rng: &mut impl Rng) {
        let Some(gene) = self.0.choose_mut(rng).filter(|gene| gene.is_enabled) else {
            return;
        };
        gene.is_enabled = false;
        let link = gene.link;
        let node = history.register_split(gene.innovation);
        self.add_link(
            NeatLink {
                to: node,
                weight: 1.0,
                ..link
            },
            history,
        );
        self.add_link(NeatLink { from: node, ..link }, history);
    }

    /// A child with the structure of `self`, the fitter parent. Each shared gene takes its weight
    /// from either parent.
    pub fn crossover(&self, other: &Self, rng: &mut impl Rng) -> Self {
        let mut child = self.clone();
        for gene in &mut child.0 {
            if let Some(theirs) = other.matching_gene(gene) {
                let keeps_own_weight: bool = rng.random();
                if !keeps_own_weight {
                    gene.link.weight = theirs.link.weight;
                }
                gene.is_enabled =
                    (gene.is_enabled && theirs.is_enabled) || rng.random_bool(REENABLE_PROBABILITY);
            }
        }
        child
    }

    /// How different two genomes are. It grows with the number of genes that only one of them has,
    /// and with the mean difference between the weights of their shared genes.
    pub fn compatibility_distance(&self, other: &Self) -> f32 {
        let (shared, total_difference) = self
            .0
            .iter()
            .filter_map(|gene| {
                Some((gene.link.weight - other.matching_gene(gene)?.link.weight).abs())
            })
            .fold((0, 0.0), |(count, sum), difference| {
                (count + 1, sum + difference)
            });
        let unshared = self.0.len() + other.0.len() - 2 * shared;
        UNSHARED_GENE_DISTANCE * unshared as f32 + total_difference / shared.max(1) as f32
    }
}

/// The input nodes, including the bias.
fn inputs() -> impl Iterator<Item = NeatNodeId> {
    (0..=NeatNodeId::BIAS.0).map(NeatNodeId)
}

fn outputs() -> impl Iterator<Item = NeatNodeId> {
    (NeatNodeId::FIRST_OUTPUT.0..NeatNodeId::FIRST_HIDDEN.0).map(NeatNodeId)
}

fn random_link(from: NeatNodeId, to: NeatNodeId, rng: &mut impl Rng) -> NeatLink {
    NeatLink {
        from,
        to,
        weight: rng.random_range(-1.0..1.0),
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn lineages_grow_apart_stay_free_of_cycles_and_agree_on_innovations() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut history = InnovationHistory::default();
        let first = Genome::minimal(&mut history, &mut rng);
        let [a, b] = [0, 1].map(|_| {
            let mut genome = first.clone();
            (0..600).for_each(|_| genome.mutate(&mut history, &mut rng));
            genome
        });
        let child = a.crossover(&b, &mut rng);
        let nodes = a.hidden_nodes().len();
        assert!(nodes > 10 && a.0.len() > first.0.len() + 2 * nodes && child.is_valid());
        assert!(
            [&a, &b]
                .iter()
                .flat_map(|genome| &genome.0)
                .all(|gene| history.links[gene.innovation.0] == (gene.link.from, gene.link.to))
        );
        assert!(
            a.compatibility_distance(&a) == 0.0
                && (0.01..a.compatibility_distance(&b) / 2.0)
                    .contains(&a.compatibility_distance(&child))
        );
    }
}
