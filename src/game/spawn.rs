use std::collections::BTreeMap;

use rand::{Rng, RngExt};

use super::Tile;

/// How likely each kind of new tile is.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnOdds(Vec<(Tile, f64)>);

impl SpawnOdds {
    /// The largest tile that a variant may spawn.
    pub const MAX_TILE: Tile = Tile::from_rank(10);

    /// Odds in proportion to `weights`; `None` if none is above zero.
    pub fn from_weights(weights: BTreeMap<Tile, f64>) -> Option<Self> {
        let positive = weights
            .iter()
            .map(|(&tile, &weight)| (tile, weight))
            .filter(|&(_, weight)| weight > 0.0);
        let total: f64 = positive.clone().map(|(_, weight)| weight).sum();
        (total > 0.0).then(|| {
            Self(
                positive
                    .map(|(tile, weight)| (tile, weight / total))
                    .collect(),
            )
        })
    }

    /// Only 2s and 4s. `chance` lies between 0 and 1.
    pub fn with_four_chance(chance: f64) -> Self {
        Self::from_weights([(Tile::TWO, 1.0 - chance), (Tile::FOUR, chance)].into())
            .expect("the weights sum to 1")
    }

    /// The tiles that can appear, smallest first, each with its chance.
    pub fn iter(&self) -> impl Iterator<Item = (Tile, f64)> + Clone + '_ {
        self.0.iter().copied()
    }

    pub fn chance(&self, tile: Tile) -> f64 {
        self.iter()
            .find(|&(other, _)| other == tile)
            .map_or(0.0, |(_, chance)| chance)
    }

    /// `None` for a game that spawns more than 2s and 4s.
    pub fn four_chance(&self) -> Option<f64> {
        self.iter()
            .all(|(tile, _)| tile <= Tile::FOUR)
            .then(|| self.chance(Tile::FOUR))
    }

    pub fn mean_value(&self) -> f64 {
        self.iter()
            .map(|(tile, chance)| f64::from(tile.value()) * chance)
            .sum()
    }

    pub fn sample(&self, rng: &mut impl Rng) -> Tile {
        let mut roll: f64 = rng.random();
        for (tile, chance) in self.iter() {
            roll -= chance;
            if roll < 0.0 {
                return tile;
            }
        }
        self.0[0].0
    }
}
