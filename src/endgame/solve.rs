//! Dynamic programming over a formation. A spawn raises the tile sum and nothing lowers it, so
//! each layer follows from the two above it.

use rayon::prelude::*;

use super::{
    formation::{Formation, over_spawns},
    layout::{Layer, Layout},
};
use crate::game::{Bitboard, Tile};

/// Gives `solved` each layer's number and its chances of success with the player to move,
/// the highest layer first.
pub fn solve<E>(
    formation: &Formation,
    layout: &Layout,
    four_chance: f32,
    mut solved: impl FnMut(usize, &[f32]) -> Result<(), E>,
) -> Result<(), E> {
    let rules = formation.rules();
    let look_up =
        |values: &[f32], board| layout.index(board).and_then(|index| values.get(index)).copied().unwrap_or(0.0);
    let [mut with_four, mut with_two, mut after_move] = [const { Vec::new() }; 3];
    for (number, layer) in layout.layers.iter().enumerate().rev() {
        fill(layout, layer, &mut after_move, |after| {
            // Other positions are never asked for.
            if !after.could_follow_a_move() {
                return 0.0;
            }
            over_spawns(after, four_chance, |board, tile| {
                look_up(if tile == Tile::TWO { &with_two } else { &with_four }, board)
            })
        });
        fill(layout, layer, &mut with_four, |board| {
            let chances =
                board.slides().map(|after| rules.verdict(board, after).unwrap_or_else(|| look_up(&after_move, after)));
            chances.into_iter().fold(0.0, |best, chance| if chance > best { chance } else { best })
        });
        std::mem::swap(&mut with_two, &mut with_four);
        solved(number, &with_two)?;
    }
    Ok(())
}

fn fill(layout: &Layout, layer: &Layer, values: &mut Vec<f32>, value: impl Fn(Bitboard) -> f32 + Sync) {
    values.resize(layer.len, 0.0);
    let mut rest = values.as_mut_slice();
    let split = |&block| (block, rest.split_off_mut(..layout.block_len(block)).expect("the blocks make up the layer"));
    let blocks: Vec<_> = layer.blocks.iter().map(split).collect();
    blocks.into_par_iter().with_max_len(8).for_each(|(block, values)| layout.fill(block, values, &value));
}
