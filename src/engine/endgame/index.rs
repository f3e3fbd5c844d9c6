//! Numbers the positions of each layer without gaps, so that a table holds values and no keys.
//!
//! The free cells fall into a near and a far half. The fillings of a half that have the same
//! tiles form a class, and each admitted pair of classes is a rectangular block of its layer.

use std::collections::HashMap;

use super::formation::{Formation, RankCounts};
use crate::game::{BitRow, Bitboard, Cell};

const ABSENT: u32 = u32::MAX;
/// Added for a tile above the target. It lifts a half's code out of range, and four fit in 32 bits.
const OUT_OF_RANGE: u64 = 1 << 28;

struct HalfIndex {
    /// By code, the ranks of its cells read as digits: its class and its place in that.
    fillings: Vec<(u16, u16)>,
    /// Class 0 is empty, and takes the fillings that no position has.
    classes: Vec<MultisetClass>,
    sizes: Vec<u32>,
}

#[derive(Default)]
struct MultisetClass {
    counts: RankCounts,
    members: Vec<u64>,
}

fn tile_sum(counts: &RankCounts) -> usize {
    counts
        .iter()
        .enumerate()
        .skip(1)
        .map(|(rank, &count)| usize::from(count) << rank)
        .sum()
}

impl HalfIndex {
    fn new(cells: &[Cell], radix: usize, is_possible: impl Fn(&RankCounts) -> bool) -> Self {
        let mut classes = vec![MultisetClass::default()];
        let mut known: HashMap<RankCounts, usize, foldhash::fast::FixedState> = HashMap::default();
        let filling = |mut code: usize| {
            let (mut counts, mut bits) = (RankCounts::default(), 0);
            for cell in cells {
                counts[code % radix] += 1;
                bits |= ((code % radix) as u64) << Bitboard::bit_offset(*cell);
                code /= radix;
            }
            let class = *known.entry(counts).or_insert_with(|| {
                if !is_possible(&counts) {
                    return 0;
                }
                classes.push(MultisetClass {
                    counts,
                    members: Vec::new(),
                });
                classes.len() - 1
            });
            if class > 0 {
                classes[class].members.push(bits);
            }
            (
                class as u16,
                classes[class].members.len().saturating_sub(1) as u16,
            )
        };
        let fillings = (0..radix.pow(cells.len() as u32)).map(filling).collect();
        Self {
            fillings,
            sizes: classes
                .iter()
                .map(|class| class.members.len() as u32)
                .collect(),
            classes,
        }
    }
}

/// A pair of classes.
#[derive(Clone, Copy)]
pub struct IndexBlock {
    near: u16,
    far: u16,
}

/// The positions whose free tiles have one sum.
#[derive(Default)]
pub struct IndexLayer {
    pub len: usize,
    pub blocks: Vec<IndexBlock>,
}

/// The numbering of one formation's positions.
pub struct FormationIndex {
    pub layers: Vec<IndexLayer>,
    /// For each row of the board, what it adds to the near code and, in the upper 32 bits, to the far one.
    codes: Box<[[u64; BitRow::COUNT]; 4]>,
    near: HalfIndex,
    far: HalfIndex,
    /// By near class, then far class: where the block starts in its layer.
    starts: Vec<u32>,
    walls: u64,
}

impl FormationIndex {
    pub fn new(formation: &Formation) -> Self {
        let radix = usize::from(formation.target.rank()) + 1;
        let cells: [Vec<Cell>; 2] = ["Gn", "f"].map(|marks| formation.cells(marks).collect());
        let mut layers: Vec<IndexLayer> = (0..formation.layer_count())
            .map(|_| IndexLayer::default())
            .collect();
        let [near, far] = cells.each_ref().map(|cells| {
            HalfIndex::new(cells, radix, |counts| {
                tile_sum(counts) / 2 < layers.len()
                    && formation.admits(counts, &RankCounts::default())
            })
        });
        let mut starts = vec![ABSENT; near.classes.len() * far.classes.len()];
        for (near_index, near_class) in near.classes.iter().enumerate().skip(1) {
            for (far_index, far_class) in far.classes.iter().enumerate().skip(1) {
                if let Some(layer) =
                    layers.get_mut((tile_sum(&near_class.counts) + tile_sum(&far_class.counts)) / 2)
                    && formation.admits(&near_class.counts, &far_class.counts)
                {
                    starts[near_index * far.classes.len() + far_index] = layer.len as u32;
                    layer.len += near_class.members.len() * far_class.members.len();
                    layer.blocks.push(IndexBlock {
                        near: near_index as u16,
                        far: far_index as u16,
                    });
                }
            }
        }

        let mut codes: Box<[[u64; BitRow::COUNT]; 4]> =
            vec![[0; BitRow::COUNT]; 4].try_into().expect("four rows");
        for (half, cells) in cells.iter().enumerate() {
            for (place, cell) in cells.iter().enumerate() {
                let worth = radix.pow(place as u32) as u64;
                for (code, row) in codes[cell.row()].iter_mut().zip(BitRow::all()) {
                    let tile = row.tiles()[cell.column()];
                    *code += if tile <= formation.target {
                        worth * u64::from(tile.rank())
                    } else {
                        OUT_OF_RANGE
                    } << (32 * half);
                }
            }
        }
        Self {
            layers,
            codes,
            near,
            far,
            starts,
            walls: formation.walls().bits(),
        }
    }

    /// The position's number within its layer, if the table has it. Its walls are in place.
    #[inline]
    pub fn index(&self, board: Bitboard) -> Option<usize> {
        let code: u64 = self
            .codes
            .iter()
            .zip(board.rows())
            .map(|(codes, row)| codes[row.index()])
            .sum();
        let &(near, near_place) = self.near.fillings.get(code as u32 as usize)?;
        let &(far, far_place) = self.far.fillings.get((code >> 32) as usize)?;
        let start = self.starts[usize::from(near) * self.far.sizes.len() + usize::from(far)];
        (start != ABSENT).then(|| {
            (start
                + u32::from(near_place) * self.far.sizes[usize::from(far)]
                + u32::from(far_place)) as usize
        })
    }

    pub fn block_len(&self, block: IndexBlock) -> usize {
        (self.near.sizes[usize::from(block.near)] * self.far.sizes[usize::from(block.far)]) as usize
    }

    /// Sets each of a block's `values` from its position.
    #[inline]
    pub fn fill(&self, block: IndexBlock, values: &mut [f32], value: impl Fn(Bitboard) -> f32) {
        let far = &self.far.classes[usize::from(block.far)].members;
        for (values, near) in values
            .chunks_exact_mut(far.len())
            .zip(&self.near.classes[usize::from(block.near)].members)
        {
            for (slot, far) in values.iter_mut().zip(far) {
                *slot = value(Bitboard::from_bits(self.walls | near | far));
            }
        }
    }
}
