//! Solves 3x3. Each new tile raises the sum of the tiles, so the positions fall into layers by their sum: one pass
//! upwards finds all that a game can come to, and one pass downwards gives each its worth.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{
    position::{PositionKey, RingBoard},
    solution::{ExactSolution, SolutionLayer, SolverObjective},
};
use crate::game::{SpawnOdds, Tile};

/// A new tile lies at most this many layers above the position that it comes on.
const MAX_LAYER_STEP: usize = 2;

/// For a game of 2s and 4s. `goes_on` gets the share of the work that is done, and ends it by saying no.
pub fn solve(
    aim: SolverObjective,
    odds: &SpawnOdds,
    mut goes_on: impl FnMut(f32) -> bool,
) -> Option<ExactSolution> {
    let largest = aim.tile().unwrap_or(RingBoard::MAX_TILE);
    // Few games get much beyond that tile.
    let busy_layers = largest.value() as f32 * 0.55;
    let mut layers = reachable_layers(aim, odds, |layer| {
        goes_on((layer as f32 / busy_layers).min(1.0) / 2.0)
    })?;

    let total: usize = layers.iter().map(|layer| layer.keys.len()).sum();
    let mut done = 0;
    // The nearest first.
    let mut above: VecDeque<LayerValueCache> = (0..MAX_LAYER_STEP)
        .map(|_| LayerValueCache::default())
        .collect();
    let mut opening = 0.0;
    for (index, layer) in layers.iter_mut().enumerate().rev() {
        let worth = |&key| {
            mean_over_spawns(
                RingBoard::from_key(key, 2 * index as u32),
                aim,
                odds,
                &mut above,
            )
        };
        let worths: Vec<f64> = layer.keys.iter().map(worth).collect();
        layer.values = worths.iter().map(|&worth| worth as f32).collect();
        for (first, chance) in odds.iter().filter(|(first, _)| layer_of(*first) == index) {
            let positions = RingBoard::EMPTY.with_spawn(first);
            let sum: f64 = positions
                .map(|position| mean_over_spawns(position, aim, odds, &mut above))
                .sum();
            opening += chance * sum / RingBoard::EMPTY.with_spawn(first).count() as f64;
        }
        above.pop_back();
        above.push_front(LayerValueCache::new(&layer.keys, worths));
        done += layer.keys.len();
        goes_on(0.5 + done as f32 / total as f32 / 2.0).then_some(())?;
    }
    Some(ExactSolution {
        objective: aim,
        start_value: opening as f32,
        layers,
    })
}

/// How many layers up `tile` leads.
fn layer_of(tile: Tile) -> usize {
    tile.value() as usize / 2
}

/// The layers with their keys alone. `goes_on` gets the number of each.
fn reachable_layers(
    aim: SolverObjective,
    odds: &SpawnOdds,
    mut goes_on: impl FnMut(usize) -> bool,
) -> Option<Vec<SolutionLayer>> {
    let mut layers = Vec::new();
    // The positions in which a move is due, from the next layer on.
    let mut due: VecDeque<HashSet<PositionKey>> =
        (0..=MAX_LAYER_STEP).map(|_| HashSet::default()).collect();
    while layers.len() <= MAX_LAYER_STEP || due.iter().any(|keys| !keys.is_empty()) {
        let index = layers.len();
        goes_on(index).then_some(())?;
        let sum = 2 * index as u32;
        let moves = due[0]
            .drain()
            .flat_map(|key| RingBoard::from_key(key, sum).moves());
        let afters: HashSet<PositionKey> = moves
            .filter(|&(after, _)| !aim.is_met(after))
            .map(|(after, _)| after.key())
            .collect();
        let mut keys = Vec::from_iter(afters);
        keys.sort_unstable();

        let first_tiles = odds
            .iter()
            .map(|(tile, _)| tile)
            .filter(|&tile| layer_of(tile) == index);
        let lone_tiles = first_tiles.flat_map(|tile| RingBoard::EMPTY.with_spawn(tile));
        for position in keys
            .iter()
            .map(|&key| RingBoard::from_key(key, sum))
            .chain(lone_tiles)
        {
            for (tile, _) in odds.iter() {
                due[layer_of(tile)].extend(position.with_spawn(tile).map(RingBoard::key));
            }
        }
        due.rotate_left(1);
        layers.push(SolutionLayer {
            keys,
            values: Vec::new(),
        });
    }
    Some(layers)
}

/// The worth of a position that awaits its new tile. `above` has the next layers, the nearest first.
#[inline]
fn mean_over_spawns(
    after: RingBoard,
    aim: SolverObjective,
    odds: &SpawnOdds,
    above: &mut VecDeque<LayerValueCache>,
) -> f64 {
    let of_tile = |(tile, chance): (Tile, f64)| {
        let layer = &mut above[layer_of(tile) - 1];
        let add =
            |(sum, cells), position| (sum + layer.best_move_value(position, aim), cells + 1.0);
        let (sum, cells) = after.with_spawn(tile).fold((0.0, 0.0), add);
        chance * sum / cells
    };
    odds.iter().map(of_tile).sum()
}

/// A layer that has its worths, in a form that is quick to ask. They keep all their digits here, since rounding would add up.
#[derive(Default)]
struct LayerValueCache {
    afterstate_values: HashMap<PositionKey, f64>,
    /// Of the positions in which a move is due, as far as they have been asked for.
    best_move_values: HashMap<PositionKey, f64>,
}

impl LayerValueCache {
    fn new(keys: &[PositionKey], worths: Vec<f64>) -> Self {
        Self {
            afterstate_values: keys.iter().copied().zip(worths).collect(),
            best_move_values: HashMap::with_capacity_and_hasher(2 * keys.len(), Default::default()),
        }
    }

    /// 0 if no move is left.
    #[inline]
    fn best_move_value(&mut self, position: RingBoard, aim: SolverObjective) -> f64 {
        *self
            .best_move_values
            .entry(position.key())
            .or_insert_with(|| {
                let value = |(after, gain): (RingBoard, u32)| {
                    let worth = || self.afterstate_values.get(&after.key()).copied();
                    aim.move_value(after, gain, worth)
                        .expect("the pass upwards found this position")
                };
                position.moves().map(value).fold(0.0, f64::max)
            })
    }
}
