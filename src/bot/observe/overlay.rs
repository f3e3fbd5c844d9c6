//! Detects what is drawn on top of the board, from a frame of the board alone. No I/O.

use crate::vision::{CellGrid, Frame, Rect, find_buttons, overlay};

/// Buttons count as centred within the board's width divided by this. Further off, a link next to
/// them has probably pushed them aside.
const MAX_OFF_CENTRE_DIVISOR: i32 = 40;
/// The search for a link starts below the buttons by their height divided by this, so that their
/// own lower edge is not taken for text.
const LINK_GAP_DIVISOR: i32 = 4;

/// What is drawn on top of the board, by the game or by anything else.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OverlaySigns {
    pub has_buttons: bool,
    /// A dialog, a banner or a text field covers part of the board.
    pub has_panel: bool,
    /// Text or buttons cross the board's gutters.
    pub has_text: bool,
    /// There may be a control beside or below the buttons that was not detected as a button, such
    /// as a link.
    pub may_have_link: bool,
}

impl OverlaySigns {
    /// Examines `frame`, which runs from the first cell of `grid` to the last.
    pub fn detect(frame: &Frame, grid: &CellGrid) -> Self {
        // A terminal has no overlays, and its lines and colours would pass for panels and buttons.
        if grid.text_style().is_some() {
            return Self::default();
        }
        let mut buttons = find_buttons(frame);
        buttons.retain(|&button| !grid.is_band_of_cell(button));
        let may_have_link = buttons
            .iter()
            .copied()
            .reduce(Rect::union)
            .is_some_and(|bounds| {
                let is_centred = (bounds.centre().x - grid.inner_bounds().centre().x).abs()
                    <= grid.inner_bounds().x.len() / MAX_OFF_CENTRE_DIVISOR;
                !is_centred
                    || overlay::has_text_below(
                        frame,
                        grid,
                        bounds.y.end + bounds.y.len() / LINK_GAP_DIVISOR,
                    )
            });
        Self {
            has_buttons: !buttons.is_empty(),
            has_panel: overlay::has_panel(frame, grid, &buttons),
            has_text: overlay::has_text_across_gutters(frame, grid),
            may_have_link,
        }
    }

    /// Whether nothing is on the board that could take a key or a click.
    pub fn is_clear(&self) -> bool {
        !self.has_buttons && !self.has_panel
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        game::Cell,
        vision::synthetic::{SyntheticTheme, fill_rect, test_font},
    };

    #[test]
    fn a_band_of_a_tile_is_no_button_but_the_same_patch_across_a_gutter_is() {
        let theme = SyntheticTheme::classic(test_font());
        let place = Rect::new(0, 0, 400, 400);
        let grid = theme.grid(place);
        let cell = grid.cell(Cell::new(1, 1));
        let band = Rect {
            x: cell.x,
            y: cell.y.part(0.3, 0.7),
        };
        let across_gutter = Rect {
            x: band.x.shifted(40),
            ..band
        };
        for (patch, is_button) in [(band, false), (across_gutter, true)] {
            let mut frame = theme.blank_page(400, 400);
            theme.draw(&mut frame, place, "1000000000000000".parse().unwrap());
            fill_rect(&mut frame, patch, [200, 90, 0]);
            SyntheticTheme::draw_words(&mut frame, patch.grown(-8), test_font(), "2048", [255; 3]);
            assert_eq!(find_buttons(&frame).len(), 1);
            assert_eq!(OverlaySigns::detect(&frame, &grid).has_buttons, is_button);
        }
    }
}
