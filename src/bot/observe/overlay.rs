//! What lies on the board, going by a picture of the board alone. No I/O.

use crate::vision::{CellGrid, Frame, Rect, find_buttons, overlay};

/// What lies on the board, whoever put it there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoardOverlay {
    pub has_buttons: bool,
    /// A dialog, a banner or a field is among it.
    pub has_panel: bool,
    /// Words or buttons cross its gutters.
    pub has_text: bool,
    /// Something may stand beside or below the buttons that was not found as one, such as a link.
    pub may_have_link: bool,
}

impl BoardOverlay {
    /// `frame` runs from the first cell of `grid` to the last.
    pub fn detect(frame: &Frame, grid: &CellGrid) -> Self {
        // A terminal has no overlays, and its lines and colours would pass for panels and buttons.
        if grid.text_style().is_some() {
            return Self::default();
        }
        let buttons = find_buttons(frame);
        let may_have_link = buttons
            .iter()
            .copied()
            .reduce(Rect::union)
            .is_some_and(|all| {
                let is_centred = (all.centre().x - grid.inner_bounds().centre().x).abs()
                    <= grid.inner_bounds().x.len() / 40;
                !is_centred || overlay::has_text_below(frame, grid, all.y.end + all.y.len() / 4)
            });
        Self {
            has_buttons: !buttons.is_empty(),
            has_panel: overlay::has_panel(frame, grid, &buttons),
            has_text: overlay::has_text_across_gutters(frame, grid),
            may_have_link,
        }
    }

    /// Whether nothing lies there that could take a key or a click.
    pub fn is_clear(&self) -> bool {
        !self.has_buttons && !self.has_panel
    }
}
