//! The overlay that a game puts on its board at a win or a loss, and what it offers. No I/O.

use crate::{
    game::{Board, Cell, Tile},
    vision::{Frame, Grid, Label, Rect, View, find_buttons, read_label, veil},
};

/// What brought an overlay about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    Win,
    Loss,
}

/// A button on the board, and what its label says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Button {
    /// Within the board's frame.
    pub place: Rect,
    pub label: Label,
}

/// What lies on the board, whoever put it there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    pub buttons: Vec<Button>,
    /// A dialog, a banner or a field is among it.
    pub has_panel: bool,
    /// Words or buttons cross its gutters.
    pub has_writing: bool,
    /// Something may stand beside or below the buttons that was not found as one, such as a link.
    pub may_have_link: bool,
}

impl Layer {
    /// `frame` runs from the first cell of `grid` to the last.
    pub fn on(frame: &Frame, grid: &Grid) -> Self {
        // A terminal has no overlays, and its lines and colours would pass for panels and buttons.
        if grid.text().is_some() {
            return Self::default();
        }
        let places = find_buttons(frame);
        let may_have_link = places.iter().copied().reduce(Rect::union).is_some_and(|all| {
            let is_centred = (all.centre().x - grid.inner().centre().x).abs() <= grid.inner().x.len() / 40;
            !is_centred || veil::has_writing_below(frame, grid, all.y.end + all.y.len() / 4)
        });
        Self {
            has_panel: veil::has_panel(frame, grid, &places),
            buttons: places.into_iter().map(|place| Button { place, label: read_label(frame, place) }).collect(),
            has_writing: veil::is_written_across(frame, grid),
            may_have_link,
        }
    }

    /// Whether nothing lies there that could take a key or a click.
    pub fn is_bare(&self) -> bool {
        self.buttons.is_empty() && !self.has_panel
    }

    /// The one button with this label.
    pub fn button(&self, label: Label) -> Option<Button> {
        let mut buttons = self.buttons.iter().filter(|button| button.label == label);
        buttons.next().filter(|_| buttons.next().is_none()).copied()
    }

    pub fn has_only(&self, label: Label) -> bool {
        self.buttons.iter().all(|button| button.label == label)
    }
}

/// A layer that this game's own win or loss explains. Nothing else may be clicked.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    occasion: Occasion,
    layer: Layer,
}

impl Overlay {
    /// For a game that has been followed up to `occasion`. `is_own_veil` says that its board shows
    /// through a veil that ends at the board's edge, on the same page.
    pub fn of_followed_game(occasion: Occasion, layer: Layer, is_own_veil: bool) -> Option<Self> {
        (is_own_veil && !layer.has_panel).then_some(Self { occasion, layer })
    }

    /// For a game that has never been seen bare. Then the tiles and all the labels must tell the same story.
    pub fn at_first_sight(view: &View, layer: Layer) -> Option<Self> {
        let offers = |label| layer.button(label).is_some();
        let is_won =
            view.partial_board().max_tile() == Tile::WINNING && offers(Label::GoOn) && layer.buttons.len() == 2;
        let is_lost = layer.has_only(Label::NewGame) && looks_lost(view);
        let is_explained = (is_won || is_lost) && offers(Label::NewGame) && !layer.has_panel;
        let occasion = if is_won { Occasion::Win } else { Occasion::Loss };
        is_explained.then_some(Self { occasion, layer })
    }

    pub fn occasion(&self) -> Occasion {
        self.occasion
    }

    pub fn layer(&self) -> &Layer {
        &self.layer
    }

    /// Whether all that it offers is a new game. A veil that says nothing only hides the game.
    pub fn has_no_way_on(&self) -> bool {
        self.layer.has_writing && self.layer.has_only(Label::NewGame) && !self.layer.may_have_link
    }
}

/// Whether at least half the cells are legible, and those are full and leave no merge.
fn looks_lost(view: &View) -> bool {
    let legible: Board = view.partial_board();
    let are_neighbours = |a: Cell, b: Cell| a.row().abs_diff(b.row()) + a.column().abs_diff(b.column()) == 1;
    let can_merge =
        |a: Cell| !legible[a].is_empty() && legible.cells().any(|b| are_neighbours(a, b) && legible[a] == legible[b]);
    let has_empty_cell = legible.cells().any(|cell| view[cell].tile() == Some(Tile::EMPTY));
    2 * legible.tiles().count() >= view.size().cell_count() && !has_empty_cell && !legible.cells().any(can_merge)
}

#[cfg(test)]
mod needs_shared {
    use serde_json::Value;

    use super::*;
    use crate::vision::{Palette, decode_picture, read};

    /// A button or a panel seen on a bare board would keep the bot from playing that game.
    #[test]
    #[ignore = "needs ../shared"]
    fn real_boards_are_bare_and_the_originals_overlays_are_known_at_first_sight() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/screens");
        let mut checked = 0;
        for line in std::fs::read_to_string(folder.join("truth.jsonl")).unwrap().lines() {
            let truth: Value = serde_json::from_str(line).unwrap();
            let file = truth["file"].as_str().unwrap();
            let occasion = match file {
                "original/won.png" => Some(Occasion::Win),
                "original/over.png" => Some(Occasion::Loss),
                _ if truth["expect"] == "board" => None,
                _ => continue,
            };
            let screen = decode_picture(&std::fs::read(folder.join(file)).unwrap()).unwrap();
            let reading = read(&screen, &Palette::default());
            let Some(finding) = reading.finding() else { continue };
            let inner = finding.grid.inner();
            let layer = Layer::on(&inner.cut_from(&screen), &finding.grid.shifted(-inner.origin()));
            assert_eq!(layer.is_bare(), occasion.is_none(), "{file}: {layer:?}");
            assert_eq!(
                Overlay::at_first_sight(&finding.view, layer).map(|overlay| overlay.occasion()),
                occasion,
                "{file}"
            );
            checked += 1;
        }
        assert!(checked > 50, "{checked}");
    }
}
