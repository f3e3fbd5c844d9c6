//! A picture of the game's window, and its parts.

use std::time::Duration;

use crate::vision::{
    Colour, Frame, Point, Rect,
    changes::{VISIBLE, changed_runs},
    colour_at, contrast, median_colour,
};

/// The toolbar's height, as a share of the board's, which follows the desktop's scale; and at least in pixels.
const TOOLBAR_HEIGHT: (f32, i32) = (0.24, 110);

/// A picture of the game's window.
pub struct PagePicture {
    pub frame: Frame,
    /// Where the board lies in the frame.
    pub board: Rect,
    /// Of the game at that time.
    pub score: u64,
    pub at: Duration,
}

impl PagePicture {
    /// The top of the window, as far as it lies above the board.
    pub(super) fn toolbar(&self) -> Rect {
        let (share, least) = TOOLBAR_HEIGHT;
        let height = least.max((self.board.y.len() as f32 * share) as i32);
        Rect::new(0, 0, self.frame.width() as i32, height.min(self.board_and_glow().y.start).max(0))
    }

    /// The game's own tiles glow, pop and shake a little beyond the board.
    fn board_and_glow(&self) -> Rect {
        self.board.grown(self.board.x.len() / 16)
    }

    /// Whether the page round the board has the colours that it had in `earlier`.
    pub(super) fn has_surroundings_of(&self, earlier: &Self) -> bool {
        let sides = earlier.colours_round_board().into_iter().zip(self.colours_round_board());
        let contrasts: Vec<u8> = sides.filter_map(|(old, new)| Some(contrast(old?, new?))).collect();
        let changed_sides = contrasts.iter().filter(|&&contrast| contrast > VISIBLE).count();
        // A header or a message may lie along one side.
        changed_sides <= usize::from(contrasts.len() > 1)
    }

    /// The page's colour beyond each side of the board, where the window reaches that far.
    fn colours_round_board(&self) -> [Option<Colour>; 4] {
        let sides = [|at| [-0.08, at], |at| [1.08, at], |at| [at, -0.08], |at| [at, 1.08]];
        sides.map(|side: fn(f32) -> [f32; 2]| {
            let points = (0..=20).map(|step| self.board.at(side(step as f32 / 20.0)));
            let shown = points.filter(|&point| Rect::of(&self.frame).contains(point));
            let colours: Vec<Colour> = shown.map(|Point { x, y }| colour_at(&self.frame, x, y)).collect();
            (!colours.is_empty()).then(|| median_colour(&colours))
        })
    }

    /// Like [`Self::changes_since`], but only in the toolbar.
    pub(super) fn toolbar_changes_since(&self, earlier: &Self) -> Option<Vec<Rect>> {
        let is_comparable = self.frame.dimensions() == earlier.frame.dimensions();
        let toolbar = is_comparable.then(|| self.toolbar())?;
        changed_runs(&toolbar.cut_from(&earlier.frame), &toolbar.cut_from(&self.frame), VISIBLE)
    }

    /// What has changed since `earlier`, outside the board. `None` if the window's size has.
    pub(super) fn changes_since(&self, earlier: &Self) -> Option<Vec<Rect>> {
        let mut runs = changed_runs(&earlier.frame, &self.frame, VISIBLE)?;
        runs.retain(|&run| self.board_and_glow().overlap(run) != Some(run));
        Some(runs)
    }
}
