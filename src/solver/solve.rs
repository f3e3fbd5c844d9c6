//! Solves 3x3. Each new tile raises the sum of the tiles, so the positions fall into layers by their sum: one pass
//! upwards finds all that a game can come to, and one pass downwards gives each its worth.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{
    position::{Key, Position},
    solution::{Aim, Layer, Solution},
};
use crate::game::{SpawnOdds, Tile};

/// A new tile lies at most this many layers above the position that it comes on.
const REACH: usize = 2;

/// For a game of 2s and 4s. `goes_on` gets the share of the work that is done, and ends it by saying no.
pub fn solve(aim: Aim, odds: &SpawnOdds, mut goes_on: impl FnMut(f32) -> bool) -> Option<Solution> {
    let largest = aim.tile().unwrap_or(Position::LARGEST);
    // Few games get much beyond that tile.
    let busy_layers = largest.value() as f32 * 0.55;
    let mut layers = reachable(aim, odds, |layer| goes_on((layer as f32 / busy_layers).min(1.0) / 2.0))?;

    let total: usize = layers.iter().map(|layer| layer.keys.len()).sum();
    let mut done = 0;
    // The nearest first.
    let mut above: VecDeque<Valued> = (0..REACH).map(|_| Valued::default()).collect();
    let mut opening = 0.0;
    for (index, layer) in layers.iter_mut().enumerate().rev() {
        let worth = |&key| mean_over_spawns(Position::from_key(key, 2 * index as u32), aim, odds, &mut above);
        let worths: Vec<f64> = layer.keys.iter().map(worth).collect();
        layer.worths = worths.iter().map(|&worth| worth as f32).collect();
        for (first, chance) in odds.iter().filter(|(first, _)| layer_of(*first) == index) {
            let positions = Position::EMPTY.with_spawn(first);
            let sum: f64 = positions.map(|position| mean_over_spawns(position, aim, odds, &mut above)).sum();
            opening += chance * sum / Position::EMPTY.with_spawn(first).count() as f64;
        }
        above.pop_back();
        above.push_front(Valued::new(&layer.keys, worths));
        done += layer.keys.len();
        goes_on(0.5 + done as f32 / total as f32 / 2.0).then_some(())?;
    }
    Some(Solution { aim, opening: opening as f32, layers })
}

/// How many layers up `tile` leads.
fn layer_of(tile: Tile) -> usize {
    tile.value() as usize / 2
}

/// The layers with their keys alone. `goes_on` gets the number of each.
fn reachable(aim: Aim, odds: &SpawnOdds, mut goes_on: impl FnMut(usize) -> bool) -> Option<Vec<Layer>> {
    let mut layers = Vec::new();
    // The positions in which a move is due, from the next layer on.
    let mut due: VecDeque<HashSet<Key>> = (0..=REACH).map(|_| HashSet::default()).collect();
    while layers.len() <= REACH || due.iter().any(|keys| !keys.is_empty()) {
        let index = layers.len();
        goes_on(index).then_some(())?;
        let sum = 2 * index as u32;
        let moves = due[0].drain().flat_map(|key| Position::from_key(key, sum).moves());
        let afters: HashSet<Key> =
            moves.filter(|&(after, _)| !aim.is_met(after)).map(|(after, _)| after.key()).collect();
        let mut keys = Vec::from_iter(afters);
        keys.sort_unstable();

        let first_tiles = odds.iter().map(|(tile, _)| tile).filter(|&tile| layer_of(tile) == index);
        let lone_tiles = first_tiles.flat_map(|tile| Position::EMPTY.with_spawn(tile));
        for position in keys.iter().map(|&key| Position::from_key(key, sum)).chain(lone_tiles) {
            for (tile, _) in odds.iter() {
                due[layer_of(tile)].extend(position.with_spawn(tile).map(Position::key));
            }
        }
        due.rotate_left(1);
        layers.push(Layer { keys, worths: Vec::new() });
    }
    Some(layers)
}

/// The worth of a position that awaits its new tile. `above` has the next layers, the nearest first.
#[inline]
fn mean_over_spawns(after: Position, aim: Aim, odds: &SpawnOdds, above: &mut VecDeque<Valued>) -> f64 {
    let of_tile = |(tile, chance): (Tile, f64)| {
        let layer = &mut above[layer_of(tile) - 1];
        let add = |(sum, cells), position| (sum + layer.best_move(position, aim), cells + 1.0);
        let (sum, cells) = after.with_spawn(tile).fold((0.0, 0.0), add);
        chance * sum / cells
    };
    odds.iter().map(of_tile).sum()
}

/// A layer that has its worths, in a form that is quick to ask. They keep all their digits here, since rounding would add up.
#[derive(Default)]
struct Valued {
    afters: HashMap<Key, f64>,
    /// Of the positions in which a move is due, as far as they have been asked for.
    best_moves: HashMap<Key, f64>,
}

impl Valued {
    fn new(keys: &[Key], worths: Vec<f64>) -> Self {
        Self {
            afters: keys.iter().copied().zip(worths).collect(),
            best_moves: HashMap::with_capacity_and_hasher(2 * keys.len(), Default::default()),
        }
    }

    /// 0 if no move is left.
    #[inline]
    fn best_move(&mut self, position: Position, aim: Aim) -> f64 {
        *self.best_moves.entry(position.key()).or_insert_with(|| {
            let value = |(after, gain): (Position, u32)| {
                let worth = || self.afters.get(&after.key()).copied();
                aim.move_value(after, gain, worth).expect("the pass upwards found this position")
            };
            position.moves().map(value).fold(0.0, f64::max)
        })
    }
}
