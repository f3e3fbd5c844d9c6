//! Plays by a network evolved with NEAT, which maps a board directly to a value for each move.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{MoveAnalysis, Strategy};
use crate::{
    game::{Bitboard, Board},
    nn::model::ModelArchive,
};

/// A node's number: the sixteen cells come first, then the bias, the four directions, and the
/// hidden nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NeatNodeId(pub u32);

impl NeatNodeId {
    pub const BIAS: Self = Self(16);
    pub const FIRST_OUTPUT: Self = Self(17);
    pub const FIRST_HIDDEN: Self = Self(21);
}

/// A weighted connection between two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeatLink {
    pub from: NeatNodeId,
    pub to: NeatNodeId,
    pub weight: f32,
}

/// A feed-forward network, sorted for evaluation.
#[derive(Default)]
pub struct NeatNetwork {
    hidden_count: usize,
    /// Each computed node's slot, with its inputs' slots and weights, in topological order. A slot
    /// is an index into the activations.
    eval_order: Vec<(usize, Vec<(usize, f32)>)>,
}

impl NeatNetwork {
    /// The key under which a model file stores the links of its best network.
    pub const CHAMPION_KEY: &str = "champion";
    /// Bounds the work that an untrusted file can cause. It is far above what evolution reaches.
    const MAX_LINKS: usize = 5000;
    /// A file's weights must be smaller than this in magnitude, so that no node's sum overflows.
    const MAX_WEIGHT: f32 = 1e6;

    /// `None` if the links form a loop, or lead into an input.
    pub fn new(links: &[NeatLink]) -> Option<Self> {
        let mut pending_inputs: BTreeMap<NeatNodeId, Vec<NeatLink>> = BTreeMap::new();
        let mut slots: BTreeMap<NeatNodeId, usize> = (0..NeatNodeId::FIRST_HIDDEN.0)
            .map(|id| (NeatNodeId(id), id as usize))
            .collect();
        for &link in links {
            if link.to < NeatNodeId::FIRST_OUTPUT {
                return None;
            }
            pending_inputs.entry(link.to).or_default().push(link);
            for node in [link.from, link.to] {
                let next = slots.len();
                slots.entry(node).or_insert(next);
            }
        }
        // Topological sort: a node is ready once none of its inputs is pending.
        let mut eval_order = Vec::new();
        while !pending_inputs.is_empty() {
            let is_ready = |inputs: &[NeatLink]| {
                inputs
                    .iter()
                    .all(|link| !pending_inputs.contains_key(&link.from))
            };
            let node = *pending_inputs
                .iter()
                .find(|(_, inputs)| is_ready(inputs))?
                .0;
            eval_order.push((
                slots[&node],
                pending_inputs
                    .remove(&node)?
                    .iter()
                    .map(|link| (slots[&link.from], link.weight))
                    .collect(),
            ));
        }
        Some(Self {
            hidden_count: slots.len() - NeatNodeId::FIRST_HIDDEN.0 as usize,
            eval_order,
        })
    }

    /// Loads the model's best network. Fails if it is missing, too large or not valid.
    pub fn load(model: &ModelArchive) -> Result<Self> {
        let links: Vec<NeatLink> = model.get(Self::CHAMPION_KEY)?;
        ensure!(
            links.len() <= Self::MAX_LINKS,
            "its network has more than {} links",
            Self::MAX_LINKS
        );
        ensure!(
            links
                .iter()
                .all(|link| link.weight.abs() < Self::MAX_WEIGHT),
            "its network has a weight that is not valid"
        );
        Self::new(&links).context("its network has a loop")
    }

    /// Runs the network. A legal move's value is the activation of its output node.
    pub fn analyse(&self, board: Bitboard) -> MoveAnalysis {
        let tiles = board.tiles();
        // Inputs are relative to the largest tile, so that what was learned early in a game still
        // holds later.
        let max_rank = f32::from(tiles.iter().map(|tile| tile.rank()).fold(1, u8::max));
        let mut activations = vec![0.0; NeatNodeId::FIRST_HIDDEN.0 as usize + self.hidden_count];
        for (activation, tile) in activations.iter_mut().zip(tiles) {
            *activation = f32::from(tile.rank()) / max_rank;
        }
        activations[NeatNodeId::BIAS.0 as usize] = 1.0;
        for (slot, inputs) in &self.eval_order {
            let sum: f32 = inputs
                .iter()
                .map(|&(from, weight)| activations[from] * weight)
                .sum();
            // Softsign: shaped like tanh, but bit-identical on every platform.
            activations[*slot] = sum / (1.0 + sum.abs());
        }
        MoveAnalysis::from_moves(board, 0, 1.0, |direction, _| {
            activations[NeatNodeId::FIRST_OUTPUT.0 as usize + direction as usize]
        })
    }
}

impl Strategy for Arc<NeatNetwork> {
    fn analyse(&mut self, board: Board) -> MoveAnalysis {
        NeatNetwork::analyse(self, Bitboard::pack(board))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_nodes_run_before_their_readers_and_a_loop_is_refused() {
        let links = |ends: &[(u32, u32)]| {
            ends.iter()
                .map(|&(from, to)| NeatLink {
                    from: NeatNodeId(from),
                    to: NeatNodeId(to),
                    weight: 1.0,
                })
                .collect::<Vec<_>>()
        };
        let network = NeatNetwork::new(&links(&[(30, 18), (99, 30), (5, 99)])).unwrap();
        // 1 becomes a half, then a third, then a quarter.
        let values = network
            .analyse(Bitboard::pack("0000030000000000".parse().unwrap()))
            .values;
        assert_eq!(values, [0.0, 0.25, 0.0, 0.0].map(Some));
        assert!(
            NeatNetwork::new(&links(&[(30, 31), (31, 30)])).is_none()
                && NeatNetwork::new(&links(&[(18, 3)])).is_none()
        );
    }
}
