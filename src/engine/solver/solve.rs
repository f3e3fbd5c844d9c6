//! Solves 3x3. Each spawn raises the tile sum, so the positions fall into layers by their sum. A
//! forward pass finds all that a game can reach, and a backward pass computes their values.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{
    position::{Packed3x3Board, PositionKey},
    solution::{ExactSolution, SolutionLayer, SolverObjective},
};
use crate::game::{SpawnOdds, Tile};

/// A spawn leads at most this many layers up: 1 for a 2, and 2 for a 4.
const MAX_LAYER_STEP: usize = 2;
/// For reporting progress, the forward pass is taken to have this many layers for each unit of the
/// largest tile's value. That is a tile sum of 1.1 times the tile, which few games get beyond.
const EXPECTED_LAYERS_PER_TILE_VALUE: f32 = 0.55;

/// Solves a game that spawns only 2s and 4s. `should_continue` is called with the progress from 0
/// to 1, of which each pass is half. If it returns `false`, the work is cancelled and the result is
/// `None`.
pub fn solve(
    objective: SolverObjective,
    odds: &SpawnOdds,
    mut should_continue: impl FnMut(f32) -> bool,
) -> Option<ExactSolution> {
    let largest = objective.tile().unwrap_or(Packed3x3Board::MAX_TILE);
    let expected_layers = largest.value() as f32 * EXPECTED_LAYERS_PER_TILE_VALUE;
    let mut layers = reachable_layers(objective, odds, |layer| {
        should_continue((layer as f32 / expected_layers).min(1.0) / 2.0)
    })?;

    let total: usize = layers.iter().map(|layer| layer.keys.len()).sum();
    let mut done = 0;
    // The layers that a spawn can lead to, the nearest first.
    let mut above: VecDeque<LayerValueCache> = (0..MAX_LAYER_STEP)
        .map(|_| LayerValueCache::default())
        .collect();
    let mut start_value = 0.0;
    for (index, layer) in layers.iter_mut().enumerate().rev() {
        let afterstate_value = |&key| {
            mean_over_spawns(
                Packed3x3Board::from_key(key, 2 * index as u32),
                objective,
                odds,
                &mut above,
            )
        };
        let values: Vec<f64> = layer.keys.iter().map(afterstate_value).collect();
        layer.values = values.iter().map(|&value| value as f32).collect();
        // A new game is one tile of this layer's sum on an empty board, followed by a spawn.
        for (first_tile, chance) in odds
            .iter()
            .filter(|(first_tile, _)| layer_of(*first_tile) == index)
        {
            let positions = Packed3x3Board::EMPTY.with_spawn(first_tile);
            let sum: f64 = positions
                .map(|position| mean_over_spawns(position, objective, odds, &mut above))
                .sum();
            start_value +=
                chance * sum / Packed3x3Board::EMPTY.with_spawn(first_tile).count() as f64;
        }
        above.pop_back();
        above.push_front(LayerValueCache::new(&layer.keys, values));
        done += layer.keys.len();
        if !should_continue(0.5 + done as f32 / total as f32 / 2.0) {
            return None;
        }
    }
    Some(ExactSolution {
        objective,
        start_value: start_value as f32,
        layers,
    })
}

/// How many layers up a spawn of `tile` leads.
fn layer_of(tile: Tile) -> usize {
    tile.value() as usize / 2
}

/// The forward pass: every reachable afterstate, in layers that have no values yet.
/// `should_continue` is called with the index of each layer; `None` if it returns `false`.
fn reachable_layers(
    objective: SolverObjective,
    odds: &SpawnOdds,
    mut should_continue: impl FnMut(usize) -> bool,
) -> Option<Vec<SolutionLayer>> {
    let mut layers = Vec::new();
    // The positions with the player to move, in the current layer and the next ones.
    let mut to_move: VecDeque<HashSet<PositionKey>> =
        (0..=MAX_LAYER_STEP).map(|_| HashSet::default()).collect();
    while layers.len() <= MAX_LAYER_STEP || to_move.iter().any(|keys| !keys.is_empty()) {
        let index = layers.len();
        if !should_continue(index) {
            return None;
        }
        let sum = 2 * index as u32;
        let afterstates: HashSet<PositionKey> = to_move[0]
            .drain()
            .flat_map(|key| Packed3x3Board::from_key(key, sum).moves())
            .filter(|&(after, _)| !objective.is_met(after))
            .map(|(after, _)| after.key())
            .collect();
        let mut keys = Vec::from_iter(afterstates);
        keys.sort_unstable();

        // A new game's first tile awaits a spawn, just as an afterstate does.
        let starts = odds
            .iter()
            .filter(|&(tile, _)| layer_of(tile) == index)
            .flat_map(|(tile, _)| Packed3x3Board::EMPTY.with_spawn(tile));
        for position in keys
            .iter()
            .map(|&key| Packed3x3Board::from_key(key, sum))
            .chain(starts)
        {
            for (tile, _) in odds.iter() {
                to_move[layer_of(tile)].extend(position.with_spawn(tile).map(Packed3x3Board::key));
            }
        }
        to_move.rotate_left(1);
        layers.push(SolutionLayer {
            keys,
            values: Vec::new(),
        });
    }
    Some(layers)
}

/// The expected value of a position that awaits its spawn. `above` has the next layers, the nearest
/// first.
#[inline]
fn mean_over_spawns(
    after: Packed3x3Board,
    objective: SolverObjective,
    odds: &SpawnOdds,
    above: &mut VecDeque<LayerValueCache>,
) -> f64 {
    let weighted_value = |(tile, chance): (Tile, f64)| {
        let layer = &mut above[layer_of(tile) - 1];
        let add = |(sum, cells), position| {
            (
                sum + layer.best_move_value(position, objective),
                cells + 1.0,
            )
        };
        let (sum, cells) = after.with_spawn(tile).fold((0.0, 0.0), add);
        chance * sum / cells
    };
    odds.iter().map(weighted_value).sum()
}

/// A solved layer, in a form that is quick to look up. Its values stay f64, since rounding errors
/// would add up from layer to layer.
#[derive(Default)]
struct LayerValueCache {
    afterstate_values: HashMap<PositionKey, f64>,
    /// The values of the positions with the player to move, filled in on demand.
    best_move_values: HashMap<PositionKey, f64>,
}

impl LayerValueCache {
    fn new(keys: &[PositionKey], values: Vec<f64>) -> Self {
        Self {
            afterstate_values: keys.iter().copied().zip(values).collect(),
            best_move_values: HashMap::with_capacity_and_hasher(2 * keys.len(), Default::default()),
        }
    }

    /// The value of the best move from `position`, or 0 if no move is legal.
    #[inline]
    fn best_move_value(&mut self, position: Packed3x3Board, objective: SolverObjective) -> f64 {
        *self
            .best_move_values
            .entry(position.key())
            .or_insert_with(|| {
                let value = |(after, gain): (Packed3x3Board, u32)| {
                    let afterstate_value = || self.afterstate_values.get(&after.key()).copied();
                    objective
                        .move_value(after, gain, afterstate_value)
                        .expect("the pass upwards found this position")
                };
                position.moves().map(value).fold(0.0, f64::max)
            })
    }
}
