//! What has been learned of how one game draws each of its tiles.

use std::collections::{BTreeMap, VecDeque};

use super::{BoardReading, Colour, TileAppearance};
use crate::game::Tile;

/// On a page with a gradient a tile looks different in each cell, so this keeps an appearance for
/// each cell of the classic board.
const MAX_APPEARANCES_PER_TILE: usize = 16;

/// The known appearances of each tile of one game, the empty cell included. Each tile in it has at
/// least one, and the latest comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette(BTreeMap<Tile, VecDeque<TileAppearance>>);

impl Palette {
    /// Records `appearance` as the latest of `tile`. It must come from a settled frame on which
    /// `tile` is confirmed.
    pub fn learn(&mut self, tile: Tile, appearance: &TileAppearance) {
        // An appearance belongs to one tile only. After a change of theme that may be another tile
        // than before.
        for known in self.0.values_mut() {
            known.retain(|old| !old.matches(appearance));
        }
        let known = self.0.entry(tile).or_default();
        known.push_front(appearance.clone());
        known.truncate(MAX_APPEARANCES_PER_TILE);
        self.0.retain(|_, known| !known.is_empty());
        if !tile.is_empty() {
            self.forget_half_grown(tile);
        }
    }

    /// If `tile` has a fill of its own, drops its appearances that have the empty cell's. Where
    /// frames come seldom, one with a new tile that is still small can pass for settled. A 2 and a
    /// 4 then look nearly alike, so that appearance would have one taken for the other.
    fn forget_half_grown(&mut self, tile: Tile) {
        let Some(mut known) = self.0.remove(&tile) else {
            return;
        };
        let has_own_fill = |appearance: &TileAppearance| !self.has_colour(Tile::EMPTY, appearance);
        if known.iter().any(has_own_fill) {
            known.retain(has_own_fill);
        }
        self.0.insert(tile, known);
    }

    /// Learns every identified cell of a settled frame.
    pub fn learn_reading(&mut self, reading: &BoardReading) {
        for cell in reading.cell_readings() {
            if let Some(tile) = cell.tile() {
                self.learn(tile, &cell.appearance);
            }
        }
    }

    /// Whether this could be the palette of the game in `reading`: of the cells whose tile it
    /// knows, at least half have that tile's colour.
    pub fn is_consistent_with(&self, reading: &BoardReading) -> bool {
        // A palette that knows the 2 and the 4 would have recognised the pictures of a new game.
        if reading.is_new_game_with_picture_tiles()
            && self.knows(Tile::TWO)
            && self.knows(Tile::FOUR)
        {
            return false;
        }
        let votes = reading.cell_readings().filter_map(|cell| {
            let tile = cell.tile().filter(|&tile| self.knows(tile))?;
            let agrees = self.has_colour(tile, &cell.appearance);
            Some(if agrees { 1 } else { -1 })
        });
        votes.sum::<i32>() >= 0
    }

    /// Whether any appearance of `tile` has been learned.
    pub fn knows(&self, tile: Tile) -> bool {
        self.0.contains_key(&tile)
    }

    /// Each known tile with its latest appearance, in ascending order.
    pub fn latest(&self) -> impl Iterator<Item = (Tile, &TileAppearance)> {
        self.0.iter().map(|(&tile, known)| (tile, &known[0]))
    }

    /// The latest appearance of `tile`; `None` if it is unknown.
    pub(super) fn latest_of(&self, tile: Tile) -> Option<&TileAppearance> {
        self.0.get(&tile)?.front()
    }

    /// The fill of each tile's latest appearance.
    pub fn colours(&self) -> BTreeMap<Tile, Colour> {
        self.latest()
            .map(|(tile, appearance)| (tile, appearance.colour))
            .collect()
    }

    /// Whether it knows more than half of these tiles in these colours. True if there are none.
    pub fn matches_most_colours(&self, colours: &BTreeMap<Tile, Colour>) -> bool {
        let matching = colours
            .iter()
            .filter(|&(&tile, &colour)| self.has_fill(tile, colour));
        colours.is_empty() || 2 * matching.count() > colours.len()
    }

    /// Whether any known appearance of `tile` has this fill.
    pub fn has_fill(&self, tile: Tile, colour: Colour) -> bool {
        self.0
            .get(&tile)
            .is_some_and(|known| known.iter().any(|appearance| appearance.has_fill(colour)))
    }

    /// Whether any known appearance of `tile` has the fill of `appearance`.
    pub fn has_colour(&self, tile: Tile, appearance: &TileAppearance) -> bool {
        self.has_fill(tile, appearance.colour)
    }

    /// Whether the fill of `appearance` is enough to identify it: at least two tiles other than the
    /// empty one are known, and exactly one entry has that colour.
    pub fn is_colour_unique(&self, appearance: &TileAppearance) -> bool {
        let knows_two_tiles = self.0.keys().filter(|tile| !tile.is_empty()).count() >= 2;
        let same_colour = self
            .latest()
            .filter(|(_, known)| known.has_colour_of(appearance));
        knows_two_tiles && same_colour.count() == 1
    }

    /// The only tile that [matches](TileAppearance::matches) `appearance`.
    pub fn matching(&self, appearance: &TileAppearance) -> Option<Tile> {
        self.unique_match(|known| known.matches(appearance))
    }

    /// The only tile that [nearly matches](TileAppearance::nearly_matches) `appearance`.
    pub fn nearly_matching(&self, appearance: &TileAppearance) -> Option<Tile> {
        self.unique_match(|known| known.nearly_matches(appearance))
    }

    /// The only tile that [resembles](TileAppearance::resembles) `appearance`.
    pub fn resembling(&self, appearance: &TileAppearance) -> Option<Tile> {
        self.unique_match(|known| known.resembles(appearance))
    }

    /// The one tile with an appearance that satisfies `predicate`; `None` for none or several.
    fn unique_match(&self, predicate: impl Fn(&TileAppearance) -> bool) -> Option<Tile> {
        let mut matches = self
            .0
            .iter()
            .filter(|(_, known)| known.iter().any(&predicate));
        match (matches.next(), matches.next()) {
            (Some((&tile, _)), None) => Some(tile),
            _ => None,
        }
    }
}

impl FromIterator<(Tile, TileAppearance)> for Palette {
    fn from_iter<T: IntoIterator<Item = (Tile, TileAppearance)>>(entries: T) -> Self {
        Self(
            entries
                .into_iter()
                .map(|(tile, appearance)| (tile, [appearance].into()))
                .collect(),
        )
    }
}
