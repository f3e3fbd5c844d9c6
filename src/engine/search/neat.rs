//! Plays by an evolved network that maps a board straight to a move.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{MoveAnalysis, Strategy};
use crate::{
    game::{Bitboard, Board},
    nn::model::ModelArchive,
};

/// The sixteen cells come first, then the bias, the four directions, and the hidden nodes.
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

/// A network with no loops, ready to run.
#[derive(Default)]
pub struct NeatNetwork {
    hidden_count: usize,
    /// Each node's slot with its inputs' slots and weights, after all the nodes that it reads.
    eval_order: Vec<(usize, Vec<(usize, f32)>)>,
}

impl NeatNetwork {
    pub const CHAMPION_KEY: &str = "champion";
    /// Far above what evolution reaches. It bounds the work on a file from elsewhere.
    const MAX_LINKS: usize = 5000;

    /// `None` if the links form a loop, or lead into an input.
    pub fn new(links: &[NeatLink]) -> Option<Self> {
        let mut waiting: BTreeMap<NeatNodeId, Vec<NeatLink>> = BTreeMap::new();
        let mut slots: BTreeMap<NeatNodeId, usize> = (0..NeatNodeId::FIRST_HIDDEN.0)
            .map(|id| (NeatNodeId(id), id as usize))
            .collect();
        for &link in links {
            waiting
                .entry(Some(link.to).filter(|&to| to >= NeatNodeId::FIRST_OUTPUT)?)
                .or_default()
                .push(link);
            for node in [link.from, link.to] {
                let next = slots.len();
                slots.entry(node).or_insert(next);
            }
        }
        let mut steps = Vec::new();
        while !waiting.is_empty() {
            let is_ready =
                |inputs: &[NeatLink]| inputs.iter().all(|link| !waiting.contains_key(&link.from));
            let node = *waiting.iter().find(|(_, inputs)| is_ready(inputs))?.0;
            steps.push((
                slots[&node],
                waiting
                    .remove(&node)?
                    .iter()
                    .map(|link| (slots[&link.from], link.weight))
                    .collect(),
            ));
        }
        Some(Self {
            hidden_count: slots.len() - NeatNodeId::FIRST_HIDDEN.0 as usize,
            eval_order: steps,
        })
    }

    pub fn load(model: &ModelArchive) -> Result<Self> {
        let links: Vec<NeatLink> = model.get(Self::CHAMPION_KEY)?;
        ensure!(
            links.len() <= Self::MAX_LINKS,
            "its network has more than {} links",
            Self::MAX_LINKS
        );
        ensure!(
            links.iter().all(|link| link.weight.abs() < 1e6),
            "its network has a weight that is not valid"
        );
        Self::new(&links).context("its network has a loop")
    }

    pub fn analyse(&self, board: Bitboard) -> MoveAnalysis {
        let tiles = board.tiles();
        // Relative to the largest tile, so that what was learned early in a game still holds later.
        let top = f32::from(tiles.iter().map(|tile| tile.rank()).fold(1, u8::max));
        let mut levels = vec![0.0; NeatNodeId::FIRST_HIDDEN.0 as usize + self.hidden_count];
        levels
            .iter_mut()
            .zip(tiles)
            .for_each(|(level, tile)| *level = f32::from(tile.rank()) / top);
        levels[NeatNodeId::BIAS.0 as usize] = 1.0;
        for (slot, inputs) in &self.eval_order {
            let sum: f32 = inputs
                .iter()
                .map(|&(from, weight)| levels[from] * weight)
                .sum();
            // Shaped like the hyperbolic tangent, but the same to the bit on every platform.
            levels[*slot] = sum / (1.0 + sum.abs());
        }
        MoveAnalysis::from_moves(board, 0, 1.0, |direction, _| {
            levels[NeatNodeId::FIRST_OUTPUT.0 as usize + direction as usize]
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
        let brain = NeatNetwork::new(&links(&[(30, 18), (99, 30), (5, 99)])).unwrap();
        // 1 becomes a half, then a third, then a quarter.
        let values = brain
            .analyse(Bitboard::pack("0000030000000000".parse().unwrap()))
            .values;
        assert_eq!(values, [0.0, 0.25, 0.0, 0.0].map(Some));
        assert!(
            NeatNetwork::new(&links(&[(30, 31), (31, 30)])).is_none()
                && NeatNetwork::new(&links(&[(18, 3)])).is_none()
        );
    }
}
