use std::collections::{BTreeMap, VecDeque};

use super::{Colour, Look, View};
use crate::game::Tile;

/// On a gradient page a tile looks different in each cell.
const LOOKS_KEPT: usize = 16;

/// How each tile of this game looks, the empty cell included. The latest look comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette(BTreeMap<Tile, VecDeque<Look>>);

impl Palette {
    /// `look` must come from a settled frame on which `tile` is confirmed.
    pub fn learn(&mut self, tile: Tile, look: &Look) {
        // A look stands for one tile only. After a change of theme it may be another than before.
        self.0.values_mut().for_each(|looks| looks.retain(|old| !old.matches(look)));
        let looks = self.0.entry(tile).or_default();
        looks.push_front(look.clone());
        looks.truncate(LOOKS_KEPT);
        self.0.retain(|_, looks| !looks.is_empty());
    }

    /// Learns every identified cell of a settled frame.
    pub fn learn_view(&mut self, view: &View) {
        for sight in view.sights() {
            if let Some(tile) = sight.tile() {
                self.learn(tile, &sight.look);
            }
        }
    }

    /// Whether this could be the palette of the game in `view`: most cells whose tile it has are in its colour.
    pub fn suits(&self, view: &View) -> bool {
        let compared = view.sights().filter_map(|sight| {
            let tile = sight.tile().filter(|&tile| self.knows(tile))?;
            Some(if self.has_colour(tile, &sight.look) { 1 } else { -1 })
        });
        // A palette that has the 2 and the 4 would know the pictures of a new game.
        let lacks_spawns = view.is_opening_in_pictures() && self.knows(Tile::TWO) && self.knows(Tile::FOUR);
        compared.sum::<i32>() >= 0 && !lacks_spawns
    }

    pub fn knows(&self, tile: Tile) -> bool {
        self.0.contains_key(&tile)
    }

    pub fn latest(&self) -> impl Iterator<Item = (Tile, &Look)> {
        self.0.iter().map(|(&tile, looks)| (tile, &looks[0]))
    }

    /// The fill of each tile's latest look.
    pub fn colours(&self) -> BTreeMap<Tile, Colour> {
        self.latest().map(|(tile, look)| (tile, look.colour)).collect()
    }

    /// Whether it has most of these tiles, in these colours. It has if there are none.
    pub fn has_most_of(&self, colours: &BTreeMap<Tile, Colour>) -> bool {
        let has = |&(&tile, &colour): &(&Tile, &Colour)| self.has_fill(tile, colour);
        colours.is_empty() || 2 * colours.iter().filter(has).count() > colours.len()
    }

    pub fn has_fill(&self, tile: Tile, colour: Colour) -> bool {
        self.0.get(&tile).is_some_and(|looks| looks.iter().any(|look| look.has_fill(colour)))
    }

    /// The one tile with a look that passes `test`; `None` if there are none or several.
    fn only(&self, test: impl Fn(&Look) -> bool) -> Option<Tile> {
        let mut passing = self.0.iter().filter(|(_, looks)| looks.iter().any(&test)).map(|(&tile, _)| tile);
        passing.next().filter(|_| passing.next().is_none())
    }

    pub fn matching(&self, look: &Look) -> Option<Tile> {
        self.only(|known| known.matches(look))
    }

    pub fn nearly_matching(&self, look: &Look) -> Option<Tile> {
        self.only(|known| known.nearly_matches(look))
    }

    pub fn resembling(&self, look: &Look) -> Option<Tile> {
        self.only(|known| known.resembles(look))
    }

    pub fn has_colour(&self, tile: Tile, look: &Look) -> bool {
        self.0.get(&tile).is_some_and(|looks| looks.iter().any(|known| known.has_colour_of(look)))
    }

    /// Whether this game tells its tiles by colour, and gives the colour of `look` to just one.
    pub fn is_colour_telling(&self, look: &Look) -> bool {
        let has_two_tiles = self.0.keys().filter(|tile| !tile.is_empty()).count() >= 2;
        has_two_tiles && self.latest().filter(|(_, known)| known.has_colour_of(look)).count() == 1
    }
}

impl FromIterator<(Tile, Look)> for Palette {
    fn from_iter<T: IntoIterator<Item = (Tile, Look)>>(looks: T) -> Self {
        Self(looks.into_iter().map(|(tile, look)| (tile, [look].into())).collect())
    }
}
