//! Depth reductions for rare spawns.

use crate::game::{SpawnOdds, Tile};

/// A tile that can spawn, and the depth that a line spends on it.
#[derive(Clone, Copy)]
pub struct SpawnDepthCost {
    pub tile: Tile,
    pub chance: f32,
    /// 1, or 2 for a rare spawn.
    pub depth_cost: u8,
}

/// The spawns that a chance node searches. Unlikely branches are pruned by depth, not by a line's
/// probability: a rare spawn costs two moves of depth, and is left out where only one remains. A
/// value then depends on board and depth alone, which keeps the transposition table exact and a
/// parallel search reproducible.
pub struct DepthSpawnTable {
    pub all: Vec<SpawnDepthCost>,
    /// Without the rare ones, and with the chances rescaled to sum to 1.
    common: Vec<SpawnDepthCost>,
}

impl DepthSpawnTable {
    /// A spawn is rare if its chance is below `prune_below`. The likeliest one never is.
    pub fn new(odds: &SpawnOdds, prune_below: f64) -> Self {
        let rare_below = prune_below.min(odds.iter().map(|(_, chance)| chance).fold(0.0, f64::max));
        let spawn = |(tile, chance)| SpawnDepthCost {
            tile,
            chance: chance as f32,
            depth_cost: 1 + u8::from(chance < rare_below),
        };
        let all: Vec<SpawnDepthCost> = odds.iter().map(spawn).collect();
        let common = all.iter().filter(|spawn| spawn.depth_cost == 1);
        let total: f32 = common.clone().map(|spawn| spawn.chance).sum();
        Self {
            common: common
                .map(|&spawn| SpawnDepthCost {
                    chance: spawn.chance / total,
                    ..spawn
                })
                .collect(),
            all,
        }
    }

    /// The spawns to search at a chance node below the root, with `depth` moves left.
    #[inline]
    pub fn for_depth(&self, depth: u8) -> &[SpawnDepthCost] {
        if depth > 1 { &self.all } else { &self.common }
    }
}
