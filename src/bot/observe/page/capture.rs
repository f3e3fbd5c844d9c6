//! A picture of the game's window, and its parts.

use std::{ops::Range, time::Duration};

use crate::vision::{
    Colour, Frame, Point, Rect, colour_at, contrast,
    frame_diff::{NOISE_TOLERANCE, changed_runs, pixels_within},
    median_colour,
};

/// The toolbar's height, as a share of the board's, which follows the desktop's scale; and at least in pixels.
const TOOLBAR_HEIGHT: (f32, i32) = (0.24, 110);

/// The same for the top of the toolbar, which has the tabs. A browser's bubbles and dialogs hang below it.
const TAB_STRIP_HEIGHT: (f32, i32) = (0.13, 64);
/// A step in colour that is the edge of something drawn, and how many pixels of those make more than noise.
const MIN_EDGE_CONTRAST: u8 = 12;
const MIN_EDGE_PIXELS: usize = 20;

/// A picture of the game's window.
#[derive(Clone)]
pub struct WindowCapture {
    pub frame: Frame,
    /// Where the frame lies on the desktop.
    pub origin: Point,
    /// Where the board lies in the frame.
    pub board: Rect,
    /// Of the game at that time.
    pub score: u64,
    pub at: Duration,
}

impl WindowCapture {
    /// The top of the window, as far as it lies above the board.
    pub(super) fn toolbar(&self) -> Rect {
        self.top_strip(TOOLBAR_HEIGHT)
    }

    /// The part of the toolbar that shows which tab is open.
    pub fn tab_strip(&self) -> Rect {
        self.top_strip(TAB_STRIP_HEIGHT)
    }

    fn top_strip(&self, (share, least): (f32, i32)) -> Rect {
        let height = least.max((self.board.y.len() as f32 * share) as i32);
        Rect::new(
            0,
            0,
            self.frame.width() as i32,
            height.min(self.board_with_margin().y.start).max(0),
        )
    }

    /// The game's own tiles glow, pop and shake a little beyond the board.
    fn board_with_margin(&self) -> Rect {
        self.board.grown(self.board.x.len() / 16)
    }

    /// Whether the page round the board has the colours that it had in `earlier`.
    pub(super) fn has_surroundings_of(&self, earlier: &Self) -> bool {
        let sides = earlier
            .surrounding_colours()
            .into_iter()
            .zip(self.surrounding_colours());
        let contrasts: Vec<u8> = sides
            .filter_map(|(old, new)| Some(contrast(old?, new?)))
            .collect();
        let changed_sides = contrasts
            .iter()
            .filter(|&&contrast| contrast > NOISE_TOLERANCE)
            .count();
        // A header or a message may lie along one side.
        changed_sides <= usize::from(contrasts.len() > 1)
    }

    /// The page's colour beyond each side of the board, where the window reaches that far.
    fn surrounding_colours(&self) -> [Option<Colour>; 4] {
        let sides = [
            |at| [-0.08, at],
            |at| [1.08, at],
            |at| [at, -0.08],
            |at| [at, 1.08],
        ];
        sides.map(|side: fn(f32) -> [f32; 2]| {
            let points = (0..=20).map(|step| self.board.at(side(step as f32 / 20.0)));
            let shown = points.filter(|&point| Rect::of_frame(&self.frame).contains(point));
            let colours: Vec<Colour> = shown
                .map(|Point { x, y }| colour_at(&self.frame, x, y))
                .collect();
            (!colours.is_empty()).then(|| median_colour(&colours))
        })
    }

    /// What has changed in the tab strip since `earlier`. `None` if the window's size has. A window with no tabs has
    /// its page there, and rows that a backdrop has only dimmed do not count.
    pub(super) fn tab_changes_since(&self, earlier: &Self) -> Option<Vec<Rect>> {
        let is_comparable = self.frame.dimensions() == earlier.frame.dimensions();
        let strip = is_comparable.then(|| self.tab_strip())?;
        let mut runs = changed_runs(
            &strip.crop(&earlier.frame),
            &strip.crop(&self.frame),
            NOISE_TOLERANCE,
        )?;
        let is_all_changed = |&y: &i32| {
            pixels_within(&runs, Rect::new(0, y, strip.x.len(), 1)) * 10 >= strip.x.len() * 9
        };
        let page_top = strip
            .y
            .range()
            .rev()
            .take_while(is_all_changed)
            .last()
            .filter(|&top| top > 0);
        if let Some(top) = page_top.filter(|&top| !self.has_new_edges(earlier, top..strip.y.end)) {
            runs.retain(|run| run.y.start < top);
        }
        Some(runs)
    }

    /// Whether something is drawn in these rows where `earlier` was flat.
    fn has_new_edges(&self, earlier: &Self, rows: Range<i32>) -> bool {
        let step = |frame: &Frame, x: i32, y: i32| {
            contrast(colour_at(frame, x, y), colour_at(frame, x + 1, y))
        };
        let places = rows.flat_map(|y| (0..self.frame.width() as i32).map(move |x| (x, y)));
        let new_edges = places.filter(|&(x, y)| {
            step(&self.frame, x, y) >= MIN_EDGE_CONTRAST
                && step(&earlier.frame, x, y) <= NOISE_TOLERANCE
        });
        new_edges.count() >= MIN_EDGE_PIXELS
    }

    /// What has changed since `earlier`, outside the board. `None` if the window's size has.
    pub(super) fn changes_since(&self, earlier: &Self) -> Option<Vec<Rect>> {
        let mut runs = changed_runs(&earlier.frame, &self.frame, NOISE_TOLERANCE)?;
        runs.retain(|&run| self.board_with_margin().intersection(run) != Some(run));
        Some(runs)
    }
}
