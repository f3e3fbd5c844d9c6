//! Dynamic programming over every tidy position of a formation whose walls stay in place. A spawn raises the
//! tile sum and nothing lowers it, so each layer follows from the two above it.

use std::io;

use rayon::prelude::*;

use super::{
    chance::ChanceQuantiser,
    index::{FormationIndex, IndexLayer},
    rules::{FormationRules, FormationTransition},
};
use crate::{game::Bitboard, nn::vectors::fast_max};

type FineQuantiser = ChanceQuantiser<16>;

/// The chance of success from each afterstate.
pub struct FormationSolution {
    layout: FormationIndex,
    layers: Vec<SparseChanceLayer>,
}

impl FormationSolution {
    /// `layer_done` is called after each layer, and may end the work.
    pub fn new(
        rules: &FormationRules,
        layout: FormationIndex,
        mut layer_done: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Self> {
        let look_up = |values: &[f32], board| {
            layout
                .index(board)
                .and_then(|index| values.get(index))
                .copied()
                .unwrap_or(0.0)
        };
        // The positions of the next two layers, with the player to move.
        let mut above: [Vec<f32>; 2] = Default::default();
        let mut afterstates = Vec::new();
        let mut layers = Vec::new();
        for layer in layout.layers.iter().rev() {
            fill(&layout, layer, &mut afterstates, |after| {
                // Other boards are never asked for.
                if !after.could_be_afterstate() {
                    return 0.0;
                }
                rules.mean_over_spawns(after, |spawned| {
                    look_up(&above[spawned.layers_up - 1], spawned.board)
                })
            });
            above.swap(0, 1);
            fill(&layout, layer, &mut above[0], |board| {
                let chances = rules.transitions(board).map(|step| match step {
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
        Ok(Self { layout, layers })
    }

    /// The chance from an afterstate of `layer` whose walls are in place. `None` if it is untidy or has no chance.
    #[inline]
    pub fn chance(&self, layer: usize, after: Bitboard) -> Option<f32> {
        self.layers.get(layer)?.chance(self.layout.index(after)?)
    }
}

fn fill(
    layout: &FormationIndex,
    layer: &IndexLayer,
    values: &mut Vec<f32>,
    value: impl Fn(Bitboard) -> f32 + Sync,
) {
    values.resize(layer.len, 0.0);
    let mut rest = values.as_mut_slice();
    let split = |&block| {
        (
            block,
            rest.split_off_mut(..layout.block_len(block))
                .expect("the blocks make up the layer"),
        )
    };
    let blocks: Vec<_> = layer.blocks.iter().map(split).collect();
    blocks
        .into_par_iter()
        .with_max_len(8)
        .for_each(|(block, values)| layout.fill(block, values, &value));
}

/// Most boards are no afterstates or have no chance, and take only a bit and a little.
struct SparseChanceLayer {
    groups: Vec<PresenceBitmap>,
    codes: Vec<u16>,
}

/// Boards with neighbouring numbers.
struct PresenceBitmap {
    /// A bit for each that has a code.
    present: u32,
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
        let place = group.first_code + (group.present & (bit - 1)).count_ones();
        (group.present & bit != 0).then(|| FineQuantiser::decode(self.codes[place as usize]))
    }
}
