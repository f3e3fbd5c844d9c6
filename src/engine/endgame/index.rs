//! A perfect hash of each layer's positions, so that the first solution stores values and no keys.
//!
//! The free cells are split into a near and a far half. A *filling* assigns a tile to each cell of
//! a half, and its *code* is those ranks read as the digits of a number. Fillings with the same
//! multiset of tiles form a *class*. Each pair of a near and a far class that the formation admits
//! is a rectangular *block* of consecutive indices in its layer.

use std::collections::HashMap;

use super::formation::{Formation, RankCounts};
use crate::game::{BitRow, Bitboard, Cell};

/// The start of a block that the formation does not admit.
const ABSENT: u32 = u32::MAX;
/// Added to a half's code for a tile above the target. It puts the code out of range, and four
/// times this still fits in 32 bits.
const OUT_OF_RANGE: u64 = 1 << 28;

/// The fillings of the near or the far cells, grouped into classes.
struct HalfIndex {
    /// For each code, the filling's class and its index within that class.
    fillings: Vec<(u16, u16)>,
    /// Class 0 is empty, and takes the fillings that no position has.
    classes: Vec<MultisetClass>,
    /// The number of members of each class.
    sizes: Vec<u32>,
}

/// The fillings that consist of the same tiles.
#[derive(Default)]
struct MultisetClass {
    counts: RankCounts,
    /// Each filling as the bits of a bitboard.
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
    /// `radix` is the number of ranks that a cell can hold. Fillings that fail `is_possible` get
    /// class 0.
    fn new(cells: &[Cell], radix: usize, is_possible: impl Fn(&RankCounts) -> bool) -> Self {
        let mut classes = vec![MultisetClass::default()];
        let mut class_by_counts: HashMap<RankCounts, usize, foldhash::fast::FixedState> =
            HashMap::default();
        let classify = |mut code: usize| {
            let mut counts = RankCounts::default();
            let mut bits = 0;
            for cell in cells {
                counts[code % radix] += 1;
                bits |= ((code % radix) as u64) << Bitboard::bit_offset(*cell);
                code /= radix;
            }
            let class = *class_by_counts.entry(counts).or_insert_with(|| {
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
        let fillings = (0..radix.pow(cells.len() as u32)).map(classify).collect();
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

/// The positions that combine a filling of one near class with a filling of one far class.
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
    /// For each row of the board and each content of it: what it adds to the near code in the low
    /// 32 bits, and to the far code in the high 32.
    codes: Box<[[u64; BitRow::COUNT]; 4]>,
    near: HalfIndex,
    far: HalfIndex,
    /// By near class, then far class: where the block starts in its layer.
    starts: Vec<u32>,
    /// The bits of [`Formation::walls`].
    walls: u64,
}

/// Builds [`FormationIndex::codes`] from the cells of the near and the far half.
fn row_codes(
    formation: &Formation,
    halves: &[Vec<Cell>; 2],
    radix: usize,
) -> Box<[[u64; BitRow::COUNT]; 4]> {
    let mut codes: Box<[[u64; BitRow::COUNT]; 4]> = bytemuck::zeroed_box();
    for (half, cells) in halves.iter().enumerate() {
        for (digit, cell) in cells.iter().enumerate() {
            let digit_value = radix.pow(digit as u32) as u64;
            for (code, row) in codes[cell.row()].iter_mut().zip(BitRow::all()) {
                let tile = row.tiles()[cell.column()];
                let term = if tile <= formation.target {
                    digit_value * u64::from(tile.rank())
                } else {
                    OUT_OF_RANGE
                };
                *code += term << (32 * half);
            }
        }
    }
    codes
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
        Self {
            layers,
            codes: row_codes(formation, &cells, radix),
            near,
            far,
            starts,
            walls: formation.walls().bits(),
        }
    }

    /// The position's index within its layer, or `None` if the formation does not admit it. Its
    /// walls must be in place.
    #[inline]
    pub fn index(&self, board: Bitboard) -> Option<usize> {
        let code: u64 = self
            .codes
            .iter()
            .zip(board.rows())
            .map(|(codes, row)| codes[row.index()])
            .sum();
        let &(near, near_member) = self.near.fillings.get(code as u32 as usize)?;
        let &(far, far_member) = self.far.fillings.get((code >> 32) as usize)?;
        let start = self.starts[usize::from(near) * self.far.sizes.len() + usize::from(far)];
        (start != ABSENT).then(|| {
            (start
                + u32::from(near_member) * self.far.sizes[usize::from(far)]
                + u32::from(far_member)) as usize
        })
    }

    /// The number of positions in `block`.
    pub fn block_len(&self, block: IndexBlock) -> usize {
        (self.near.sizes[usize::from(block.near)] * self.far.sizes[usize::from(block.far)]) as usize
    }

    /// Sets `values`, which has one element for each position of `block`, to the `value` of each.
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
