//! A capture of the game's window, and comparisons between two captures.

use std::{iter::zip, ops::Range, time::Duration};

use crate::vision::{
    Colour, Frame, Point, Rect, colour_at, contrast,
    frame_diff::{NOISE_TOLERANCE, changed_runs, pixels_within},
    median_colour,
};

/// The toolbar's height as a fraction of the board's, which follows the desktop's scale, and its
/// minimum in pixels.
const TOOLBAR_HEIGHT: (f32, i32) = (0.24, 110);
/// The same for the tab strip at the top of the toolbar. A browser's bubbles and dialogs appear
/// below it.
const TAB_STRIP_HEIGHT: (f32, i32) = (0.13, 64);
/// Tiles glow, pop and shake beyond the board by up to its width divided by this. A wider margin
/// would hide real changes next to the board.
const BOARD_MARGIN_DIVISOR: i32 = 16;
/// How far outside the board the page's colour is sampled, as a fraction of the board's size. It is
/// just beyond the margin that the tiles' effects reach.
const SURROUNDINGS_OFFSET: f32 = 0.08;
/// Each side is sampled in this many steps, so that text there does not decide the median colour.
const SURROUNDINGS_STEPS: i32 = 20;
/// A row may be dimmed by a backdrop if this much of it has changed. A single tab changes less.
const MIN_BACKDROP_ROW_PERCENT: i32 = 90;
/// The contrast between adjacent pixels that counts as the edge of something drawn.
const MIN_EDGE_CONTRAST: u8 = 12;
/// Fewer new edge pixels than this are noise.
const MIN_EDGE_PIXELS: usize = 20;

/// A capture of the game's window.
#[derive(Clone)]
pub struct WindowCapture {
    pub frame: Frame,
    /// The frame's top left corner on the desktop.
    pub origin: Point,
    /// The board's bounds within the frame.
    pub board: Rect,
    /// The game's score at the time of the capture.
    pub score: u64,
    /// When the capture began.
    pub at: Duration,
}

impl WindowCapture {
    /// The browser's toolbar: the top of the window, cut off where the board begins.
    pub(super) fn toolbar(&self) -> Rect {
        self.top_strip(TOOLBAR_HEIGHT)
    }

    /// The part of the toolbar that shows which tab is open.
    pub fn tab_strip(&self) -> Rect {
        self.top_strip(TAB_STRIP_HEIGHT)
    }

    fn top_strip(&self, (fraction, min_px): (f32, i32)) -> Rect {
        let height = min_px.max((self.board.y.len() as f32 * fraction) as i32);
        Rect::new(
            0,
            0,
            self.frame.width() as i32,
            height.min(self.board_with_margin().y.start).max(0),
        )
    }

    /// The board, and the margin around it that the tiles' animations reach.
    fn board_with_margin(&self) -> Rect {
        self.board.grown(self.board.x.len() / BOARD_MARGIN_DIVISOR)
    }

    /// Whether the page around the board has the same colours as in `earlier`.
    pub(super) fn has_surroundings_of(&self, earlier: &Self) -> bool {
        let contrasts: Vec<u8> = zip(earlier.surrounding_colours(), self.surrounding_colours())
            .filter_map(|(old, new)| Some(contrast(old?, new?)))
            .collect();
        let changed_sides = contrasts
            .iter()
            .filter(|&&contrast| contrast > NOISE_TOLERANCE)
            .count();
        // A header or a message may appear along one side, so one of several may differ.
        changed_sides == 0 || changed_sides == 1 && contrasts.len() > 1
    }

    /// The page's colour beyond each side of the board; `None` where the window ends before that.
    fn surrounding_colours(&self) -> [Option<Colour>; 4] {
        let sides = [
            |at| [-SURROUNDINGS_OFFSET, at],
            |at| [1.0 + SURROUNDINGS_OFFSET, at],
            |at| [at, -SURROUNDINGS_OFFSET],
            |at| [at, 1.0 + SURROUNDINGS_OFFSET],
        ];
        sides.map(|side: fn(f32) -> [f32; 2]| {
            let colours: Vec<Colour> = (0..=SURROUNDINGS_STEPS)
                .map(|step| self.board.at(side(step as f32 / SURROUNDINGS_STEPS as f32)))
                .filter(|&point| Rect::of_frame(&self.frame).contains(point))
                .map(|Point { x, y }| colour_at(&self.frame, x, y))
                .collect();
            (!colours.is_empty()).then(|| median_colour(&colours))
        })
    }

    /// The runs of pixels in the tab strip that have changed since `earlier`; `None` if the window
    /// was resized.
    ///
    /// In a window without tabs the strip is part of the page, so rows that a backdrop has only
    /// dimmed are left out.
    pub(super) fn tab_changes_since(&self, earlier: &Self) -> Option<Vec<Rect>> {
        if self.frame.dimensions() != earlier.frame.dimensions() {
            return None;
        }
        let strip = self.tab_strip();
        let mut runs = changed_runs(
            &strip.crop(&earlier.frame),
            &strip.crop(&self.frame),
            NOISE_TOLERANCE,
        )?;
        let is_row_changed = |&y: &i32| {
            pixels_within(&runs, Rect::new(0, y, strip.x.len(), 1)) * 100
                >= strip.x.len() * MIN_BACKDROP_ROW_PERCENT
        };
        let page_top = strip.y.range().rev().take_while(is_row_changed).last();
        if let Some(top) = page_top
            && top > 0
            && !self.has_new_edges(earlier, top..strip.y.end)
        {
            runs.retain(|run| run.y.start < top);
        }
        Some(runs)
    }

    /// Whether something is drawn in these rows where `earlier` was flat.
    fn has_new_edges(&self, earlier: &Self, rows: Range<i32>) -> bool {
        let contrast_at = |frame: &Frame, x: i32, y: i32| {
            contrast(colour_at(frame, x, y), colour_at(frame, x + 1, y))
        };
        let pixels = rows.flat_map(|y| (0..self.frame.width() as i32).map(move |x| (x, y)));
        let new_edges = pixels.filter(|&(x, y)| {
            contrast_at(&self.frame, x, y) >= MIN_EDGE_CONTRAST
                && contrast_at(&earlier.frame, x, y) <= NOISE_TOLERANCE
        });
        new_edges.count() >= MIN_EDGE_PIXELS
    }

    /// The runs of pixels outside the board that have changed since `earlier`; `None` if the window
    /// was resized.
    pub(super) fn changes_since(&self, earlier: &Self) -> Option<Vec<Rect>> {
        let mut runs = changed_runs(&earlier.frame, &self.frame, NOISE_TOLERANCE)?;
        runs.retain(|&run| !self.board_with_margin().encloses(run));
        Some(runs)
    }
}
