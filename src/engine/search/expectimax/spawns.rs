use crate::game::{SpawnOdds, Tile};

/// A kind of new tile, and how much depth a line spends on it.
#[derive(Clone, Copy)]
pub struct DepthSpawn {
    pub tile: Tile,
    pub chance: f32,
    pub depth_cost: u8,
}

/// Unlikely branches are pruned by depth, not by a line's probability: a rare spawn costs two
/// moves of depth, and is left out where only one remains. A value then depends on board and
/// depth alone, which keeps the cache exact and threads reproducible.
pub struct DepthSpawnTable {
    pub all: Vec<DepthSpawn>,
    /// Without the rare ones; the chances again sum to 1.
    pub common: Vec<DepthSpawn>,
}

impl DepthSpawnTable {
    pub fn new(odds: &SpawnOdds, prune_below: f64) -> Self {
        let rare_below = prune_below.min(odds.iter().map(|(_, chance)| chance).fold(0.0, f64::max));
        let spawn = |(tile, chance)| DepthSpawn {
            tile,
            chance: chance as f32,
            depth_cost: 1 + u8::from(chance < rare_below),
        };
        let all: Vec<DepthSpawn> = odds.iter().map(spawn).collect();
        let common = all.iter().filter(|spawn| spawn.depth_cost == 1);
        let total: f32 = common.clone().map(|spawn| spawn.chance).sum();
        Self {
            common: common
                .map(|&spawn| DepthSpawn {
                    chance: spawn.chance / total,
                    ..spawn
                })
                .collect(),
            all,
        }
    }
}
