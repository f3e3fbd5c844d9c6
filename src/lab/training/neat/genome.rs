//! One network's genes, and the ways in which they change.

use rand::{
    Rng, RngExt,
    seq::{IndexedMutRandom, IndexedRandom},
};
use serde::{Deserialize, Serialize};

use crate::engine::search::{NeatLink, NeatNetwork, NeatNodeId};

const ADD_LINK_PROBABILITY: f64 = 0.15;
const ADD_NODE_PROBABILITY: f64 = 0.05;
const MUTATE_WEIGHTS_PROBABILITY: f64 = 0.8;
/// Fitness is noisy here, so a child changes only some of its weights.
const MUTATED_WEIGHT_SHARE: f64 = 0.25;
const MAX_ABS_WEIGHT: f32 = 8.0;

/// The same change of structure has the same number in every genome, which lines genes up for crossover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InnovationNumber(usize);

/// Every change of structure so far.
#[derive(Default, Serialize, Deserialize)]
pub struct InnovationHistory {
    links: Vec<(NeatNodeId, NeatNodeId)>,
    /// The link that each hidden node was put into.
    splits: Vec<InnovationNumber>,
}

fn index_or_insert<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        })
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ConnectionGene {
    innovation: InnovationNumber,
    link: NeatLink,
    is_enabled: bool,
}

/// In the order of their innovations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Genome(Vec<ConnectionGene>);

impl Genome {
    /// Every input linked to every output, with no hidden node.
    pub fn minimal(history: &mut InnovationHistory, rng: &mut impl Rng) -> Self {
        let mut genome = Self::default();
        for (from, to) in (0..=NeatNodeId::BIAS.0)
            .flat_map(|from| outputs().map(move |to| (NeatNodeId(from), to)))
        {
            genome.add_link(
                NeatLink {
                    from,
                    to,
                    weight: rng.random_range(-1.0..1.0),
                },
                history,
            );
        }
        genome
    }

    pub fn links(&self) -> Vec<NeatLink> {
        self.0
            .iter()
            .filter(|gene| gene.is_enabled)
            .map(|gene| gene.link)
            .collect()
    }

    /// Disabled links count too, since crossover may enable them again.
    pub fn is_valid(&self) -> bool {
        let links: Vec<NeatLink> = self.0.iter().map(|gene| gene.link).collect();
        self.0.is_sorted_by(|a, b| a.innovation < b.innovation)
            && links.iter().all(|link| link.weight.abs() <= MAX_ABS_WEIGHT)
            && NeatNetwork::new(&links).is_some()
    }

    pub fn hidden_nodes(&self) -> Vec<NeatNodeId> {
        let mut nodes: Vec<NeatNodeId> = self
            .0
            .iter()
            .map(|gene| gene.link.to)
            .filter(|&node| node >= NeatNodeId::FIRST_HIDDEN)
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn find(&self, innovation: InnovationNumber) -> Result<usize, usize> {
        self.0
            .binary_search_by_key(&innovation, |gene| gene.innovation)
    }

    fn add_link(&mut self, link: NeatLink, history: &mut InnovationHistory) {
        let innovation =
            InnovationNumber(index_or_insert(&mut history.links, (link.from, link.to)));
        if let Err(at) = self.find(innovation) {
            self.0.insert(
                at,
                ConnectionGene {
                    innovation,
                    link,
                    is_enabled: true,
                },
            );
        }
    }

    pub fn mutate(&mut self, history: &mut InnovationHistory, rng: &mut impl Rng) {
        if rng.random_bool(MUTATE_WEIGHTS_PROBABILITY) {
            for ConnectionGene {
                link: NeatLink { weight, .. },
                ..
            } in &mut self.0
            {
                if rng.random_bool(MUTATED_WEIGHT_SHARE) {
                    let kept = if rng.random_bool(0.05) { 0.0 } else { *weight };
                    *weight =
                        (kept + rng.random_range(-0.6..0.6)).clamp(-MAX_ABS_WEIGHT, MAX_ABS_WEIGHT);
                }
            }
        }
        let mut changed = self.clone();
        if rng.random_bool(ADD_NODE_PROBABILITY) {
            changed.split_link(history, rng);
        } else if rng.random_bool(ADD_LINK_PROBABILITY) {
            let hidden = self.hidden_nodes();
            let sources: Vec<NeatNodeId> = (0..=NeatNodeId::BIAS.0)
                .map(NeatNodeId)
                .chain(hidden.iter().copied())
                .collect();
            let targets: Vec<NeatNodeId> = outputs().chain(hidden).collect();
            if let Some((&from, &to)) = sources.choose(rng).zip(targets.choose(rng)) {
                changed.add_link(
                    NeatLink {
                        from,
                        to,
                        weight: rng.random_range(-1.0..1.0),
                    },
                    history,
                );
            }
        }
        // A change that would close a loop is not made.
        if changed.0.len() > self.0.len() && changed.is_valid() {
            *self = changed;
        }
    }

    /// The new node passes on about what the link did.
    fn split_link(&mut self, history: &mut InnovationHistory, rng: &mut impl Rng) {
        let Some(gene) = self.0.choose_mut(rng).filter(|gene| gene.is_enabled) else {
            return;
        };
        gene.is_enabled = false;
        let (link, node) = (
            gene.link,
            NeatNodeId(
                NeatNodeId::FIRST_HIDDEN.0
                    + index_or_insert(&mut history.splits, gene.innovation) as u32,
            ),
        );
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

    /// The structure of `self`, the fitter parent, with each shared gene's weight from either.
    pub fn crossover(&self, other: &Self, rng: &mut impl Rng) -> Self {
        let inherit = |&own: &ConnectionGene| {
            let Ok(theirs) = other.find(own.innovation).map(|at| other.0[at]) else {
                return own;
            };
            let weight = if rng.random() {
                own.link.weight
            } else {
                theirs.link.weight
            };
            let is_enabled = own.is_enabled && theirs.is_enabled || rng.random_bool(0.25);
            ConnectionGene {
                link: NeatLink { weight, ..own.link },
                is_enabled,
                ..own
            }
        };
        Self(self.0.iter().map(inherit).collect())
    }

    /// Grows with the genes that only one of the two has, and with the mean difference of the shared weights.
    pub fn compatibility_distance(&self, other: &Self) -> f32 {
        let gap = |gene: &ConnectionGene| {
            Some((gene.link.weight - other.0[other.find(gene.innovation).ok()?].link.weight).abs())
        };
        let (shared, gaps) = self
            .0
            .iter()
            .filter_map(gap)
            .fold((0, 0.0), |(count, sum), gap| (count + 1, sum + gap));
        0.1 * (self.0.len() + other.0.len() - 2 * shared) as f32 + gaps / shared.max(1) as f32
    }
}

fn outputs() -> impl Iterator<Item = NeatNodeId> {
    (NeatNodeId::FIRST_OUTPUT.0..NeatNodeId::FIRST_HIDDEN.0).map(NeatNodeId)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn lineages_grow_apart_stay_free_of_loops_and_agree_on_innovations() {
        let (mut rng, mut history) = (
            rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1),
            InnovationHistory::default(),
        );
        let first = Genome::minimal(&mut history, &mut rng);
        let [a, b] = [0, 1].map(|_| {
            let mut genome = first.clone();
            (0..600).for_each(|_| genome.mutate(&mut history, &mut rng));
            genome
        });
        let (child, nodes) = (a.crossover(&b, &mut rng), a.hidden_nodes().len());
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
