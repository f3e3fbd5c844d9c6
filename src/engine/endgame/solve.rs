//! The first solution of a formation: dynamic programming over every position that the formation
//! admits, with the walls held in place. A spawn raises the tile sum and nothing lowers it, so each
//! layer follows from the two above it.

use std::io;

use rayon::prelude::*;

use super::{
    chance::ChanceQuantiser,
    index::{FormationIndex, IndexLayer},
    rules::{FormationRules, FormationTransition},
};
use crate::{game::Bitboard, nn::vectors::fast_max};

/// The solution is kept in memory at 16 bits a chance, which is finer than a table's file.
type FineQuantiser = ChanceQuantiser<16>;

/// The most blocks in one parallel task. Blocks differ widely in size, so longer tasks would leave
/// threads idle.
const MAX_BLOCKS_PER_TASK: usize = 8;

/// The chance of success from each afterstate.
pub struct FormationSolution {
    index: FormationIndex,
    layers: Vec<SparseChanceLayer>,
}

impl FormationSolution {
    /// Solves the formation. `layer_done` is called after each layer, and its error aborts the
    /// work.
    pub fn new(
        rules: &FormationRules,
        index: FormationIndex,
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Self> {
        let look_up = |values: &[f32], board| {
            index
                .index(board)
                .and_then(|position| values.get(position))
                .copied()
                .unwrap_or(0.0)
        };
        // The chances of the positions in the next two layers, with the player to move.
        let mut above: [Vec<f32>; 2] = Default::default();
        let mut afterstates = Vec::new();
        let mut layers = Vec::new();
        for layer in index.layers.iter().rev() {
            fill_layer(&index, layer, &mut afterstates, |after| {
                // No move leads to such a board, so its chance is never read.
                if !after.could_be_afterstate() {
                    return 0.0;
                }
                rules.mean_over_spawns(after, |spawn| {
                    look_up(&above[spawn.layers_up - 1], spawn.board)
                })
            });
            above.swap(0, 1);
            fill_layer(&index, layer, &mut above[0], |board| {
                let chances = rules.transitions(board).map(|transition| match transition {
                    FormationTransition::TargetMade(chance) => chance,
                    FormationTransition::Afterstate(after) if rules.is_in_place(after) => {
                        look_up(&afterstates, after)
                    }
                    FormationTransition::Afterstate(_) | FormationTransition::Illegal => 0.0,
                });
                chances.into_iter().fold(0.0, fast_max)
            });
            layers.push(SparseChanceLayer::new(&afterstates));
            layer_done()?;
        }
        layers.reverse();
        Ok(Self { index, layers })
    }

    /// The chance from an afterstate of `layer` whose walls are in place. `None` if the formation
    /// does not admit it, or if its chance is 0.
    #[inline]
    pub fn chance(&self, layer: usize, after: Bitboard) -> Option<f32> {
        self.layers.get(layer)?.chance(self.index.index(after)?)
    }
}

/// Replaces `values` by the `value` of each position of `layer`, computed in parallel.
fn fill_layer(
    index: &FormationIndex,
    layer: &IndexLayer,
    values: &mut Vec<f32>,
    value: impl Fn(Bitboard) -> f32 + Sync,
) {
    values.resize(layer.len, 0.0);
    let mut rest = values.as_mut_slice();
    let split = |&block| {
        (
            block,
            rest.split_off_mut(..index.block_len(block))
                .expect("the blocks make up the layer"),
        )
    };
    let blocks: Vec<_> = layer.blocks.iter().map(split).collect();
    blocks
        .into_par_iter()
        .with_max_len(MAX_BLOCKS_PER_TASK)
        .for_each(|(block, values)| index.fill(block, values, &value));
}

/// The chances of one layer. Most boards are not afterstates or have no chance, and those take
/// little more than one bit each.
struct SparseChanceLayer {
    groups: Vec<PresenceBitmap>,
    /// The quantised chances that are above 0, in index order.
    codes: Vec<u16>,
}

/// Records which of [`SparseChanceLayer::GROUP_LEN`] consecutive positions have a code.
struct PresenceBitmap {
    /// One bit for each position, the first lowest.
    present: u32,
    /// How many codes the earlier groups have.
    first_code: u32,
}

impl SparseChanceLayer {
    const GROUP_LEN: usize = u32::BITS as usize;

    fn new(chances: &[f32]) -> Self {
        let mut code_count = 0;
        let group = |chances: &[f32]| {
            let present = chances
                .iter()
                .rev()
                .fold(0, |bits, &chance| bits << 1 | u32::from(chance > 0.0));
            let first_code = code_count;
            code_count += present.count_ones();
            PresenceBitmap {
                present,
                first_code,
            }
        };
        let groups = chances.chunks(Self::GROUP_LEN).map(group).collect();
        let codes = chances
            .par_iter()
            .filter(|&&chance| chance > 0.0)
            .map(|&chance| FineQuantiser::encode(chance))
            .collect();
        Self { groups, codes }
    }

    #[inline]
    fn chance(&self, index: usize) -> Option<f32> {
        let group = self.groups.get(index / Self::GROUP_LEN)?;
        let bit = 1 << (index % Self::GROUP_LEN);
        let code_index = group.first_code + (group.present & (bit - 1)).count_ones();
        (group.present & bit != 0).then(|| FineQuantiser::decode(self.codes[code_index as usize]))
    }
}
