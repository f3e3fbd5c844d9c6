use std::collections::{BTreeMap, VecDeque};

use super::{BoardReading, Colour, TileAppearance};
use crate::game::Tile;

/// On a gradient page a tile looks different in each cell.
const MAX_APPEARANCES_PER_TILE: usize = 16;

/// How each tile of this game looks, the empty cell included. The latest look comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette(BTreeMap<Tile, VecDeque<TileAppearance>>);

impl Palette {
    /// `look` must come from a settled frame on which `tile` is confirmed.
    pub fn learn(&mut self, tile: Tile, look: &TileAppearance) {
        // A look stands for one tile only. After a change of theme it may be another than before.
        self.0
            .values_mut()
            .for_each(|looks| looks.retain(|old| !old.matches(look)));
        let looks = self.0.entry(tile).or_default();
        looks.push_front(look.clone());
        looks.truncate(MAX_APPEARANCES_PER_TILE);
        self.0.retain(|_, looks| !looks.is_empty());
    }

    /// Learns every identified cell of a settled frame.
    pub fn learn_reading(&mut self, view: &BoardReading) {
        for sight in view.cell_readings() {
            if let Some(tile) = sight.tile() {
                self.learn(tile, &sight.appearance);
            }
        }
    }

    /// Whether this could be the palette of the game in `view`: most cells whose tile it has are in its colour.
    pub fn is_consistent_with(&self, view: &BoardReading) -> bool {
        let compared = view.cell_readings().filter_map(|sight| {
            let tile = sight.tile().filter(|&tile| self.knows(tile))?;
            Some(if self.has_colour(tile, &sight.appearance) {
                1
            } else {
                -1
            })
        });
        // A palette that has the 2 and the 4 would know the pictures of a new game.
        let lacks_spawns = view.is_new_game_with_picture_tiles()
            && self.knows(Tile::TWO)
            && self.knows(Tile::FOUR);
        compared.sum::<i32>() >= 0 && !lacks_spawns
    }

    pub fn knows(&self, tile: Tile) -> bool {
        self.0.contains_key(&tile)
    }

    pub fn latest(&self) -> impl Iterator<Item = (Tile, &TileAppearance)> {
        self.0.iter().map(|(&tile, looks)| (tile, &looks[0]))
    }

    /// The fill of each tile's latest look.
    pub fn colours(&self) -> BTreeMap<Tile, Colour> {
        self.latest()
            .map(|(tile, look)| (tile, look.colour))
            .collect()
    }

    /// Whether it has most of these tiles, in these colours. It has if there are none.
    pub fn matches_most_colours(&self, colours: &BTreeMap<Tile, Colour>) -> bool {
        let has = |&(&tile, &colour): &(&Tile, &Colour)| self.has_fill(tile, colour);
        colours.is_empty() || 2 * colours.iter().filter(has).count() > colours.len()
    }

    pub fn has_fill(&self, tile: Tile, colour: Colour) -> bool {
        self.0
            .get(&tile)
            .is_some_and(|looks| looks.iter().any(|look| look.has_fill(colour)))
    }

    /// The one tile with a look that passes `test`; `None` if there are none or several.
    fn unique_match(&self, test: impl Fn(&TileAppearance) -> bool) -> Option<Tile> {
        let mut passing = self
            .0
            .iter()
            .filter(|(_, looks)| looks.iter().any(&test))
            .map(|(&tile, _)| tile);
        passing.next().filter(|_| passing.next().is_none())
    }

    pub fn matching(&self, look: &TileAppearance) -> Option<Tile> {
        self.unique_match(|known| known.matches(look))
    }

    pub fn nearly_matching(&self, look: &TileAppearance) -> Option<Tile> {
        self.unique_match(|known| known.nearly_matches(look))
    }

    pub fn resembling(&self, look: &TileAppearance) -> Option<Tile> {
        self.unique_match(|known| known.resembles(look))
    }

    pub fn has_colour(&self, tile: Tile, look: &TileAppearance) -> bool {
        self.0
            .get(&tile)
            .is_some_and(|looks| looks.iter().any(|known| known.has_colour_of(look)))
    }

    /// Whether this game tells its tiles by colour, and gives the colour of `look` to just one.
    pub fn is_colour_unique(&self, look: &TileAppearance) -> bool {
        let has_two_tiles = self.0.keys().filter(|tile| !tile.is_empty()).count() >= 2;
        has_two_tiles
            && self
                .latest()
                .filter(|(_, known)| known.has_colour_of(look))
                .count()
                == 1
    }
}

impl FromIterator<(Tile, TileAppearance)> for Palette {
    fn from_iter<T: IntoIterator<Item = (Tile, TileAppearance)>>(looks: T) -> Self {
        Self(
            looks
                .into_iter()
                .map(|(tile, look)| (tile, [look].into()))
                .collect(),
        )
    }
}
