//! Finds the buttons and lines of text around a board, and which of them are new since play.

use crate::{
    bot::observe::page::WindowCapture,
    vision::{
        CellGrid, Frame, LabelMeaning, Point, Rect, TextRegion, TextThumbnail, find_text_regions,
    },
};

/// From this correlation on, a line of text is the one that was in its place during play. Two
/// different lines correlate less.
const MIN_TEXT_CORRELATION: f32 = 0.8;
/// How far an element's centre may move between two captures, as that of a pulsing button does.
const MAX_DRIFT_PX: i32 = 4;
/// How far to either side of the board and of the window's middle elements are read, relative to
/// the board's width. Text further out is not the game's, and reading it takes time.
const SEARCH_MARGIN_PERCENT: i32 = 60;
/// A board has made way for an end screen if an edge has moved by more than its width divided by
/// this. Its detected edges vary by less with the tiles on it, such as one that glows.
const MIN_BOARD_SHIFT_DIVISOR: i32 = 20;

/// The captures from which an end screen is read.
pub struct EndScreenFrames<'a> {
    pub window: WindowCapture,
    /// The window during play. `None` if the game was joined at its win or its loss.
    pub baseline: Option<&'a WindowCapture>,
    /// The board alone, from its first cell to its last.
    pub board_frame: &'a Frame,
    /// The cells within `board_frame`.
    pub grid: &'a CellGrid,
}

impl EndScreenFrames<'_> {
    /// The top left corner of `board_frame` within the window's capture.
    pub(super) fn board_origin(&self) -> Point {
        self.grid
            .inner_bounds()
            .shifted(-self.grid.outer_bounds().origin())
            .shifted(self.window.board.origin())
            .origin()
    }

    pub(super) fn has_board_moved(&self) -> bool {
        let board = self.window.board;
        let tolerance = board.x.len() / MIN_BOARD_SHIFT_DIVISOR;
        self.baseline.is_some_and(|earlier| {
            !earlier.board.grown(tolerance).encloses(board)
                || !board.grown(tolerance).encloses(earlier.board)
        })
    }

    /// The union of the board's bounds now and during play.
    pub(super) fn board_area(&self) -> Rect {
        self.baseline.map_or(self.window.board, |baseline| {
            baseline.board.union(self.window.board)
        })
    }
}

/// Whether an element was there during play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ElementAge {
    New,
    Old,
    /// There is no baseline, or the text could not be compared with it.
    Unknown,
}

/// A button, or a line of text.
#[derive(Clone, Debug)]
pub struct ScreenElement {
    pub region: TextRegion,
    pub label: LabelMeaning,
    pub age: ElementAge,
    /// This is a learned button, on the same screen on which the user clicked it.
    pub is_learned: bool,
}

impl ScreenElement {
    pub fn bounds(&self) -> Rect {
        self.region.bounds()
    }

    pub fn is_button(&self) -> bool {
        self.region.button.is_some()
    }

    /// Whether this is a button, or text whose meaning is known.
    pub fn is_button_or_labelled(&self) -> bool {
        self.is_button() || self.label != LabelMeaning::Unknown
    }

    pub fn may_be_new(&self) -> bool {
        self.age != ElementAge::Old
    }

    /// Whether this is `other` in another capture: it has the same label and nearly the same
    /// centre.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let centre = other.bounds().centre();
        self.label == other.label
            && Rect::new(centre.x, centre.y, 1, 1)
                .grown(MAX_DRIFT_PX)
                .contains(self.bounds().centre())
    }
}

/// The elements that are near enough to the board or to the middle of the window to be the game's,
/// apart from the tiles' numerals.
pub fn read_elements(frames: &EndScreenFrames) -> Vec<ScreenElement> {
    let window = &frames.window;
    let board = frames.board_area();
    let middle = Rect::of_frame(&window.frame).centre().x;
    let columns = board
        .x
        .union(Rect::new(middle, 0, 1, 1).x)
        .grown(board.x.len() * SEARCH_MARGIN_PERCENT / 100);
    let grid = frames.grid.shifted(frames.board_origin());
    let is_numeral = |region: &TextRegion| {
        let is_in_middle = |cell: Rect| {
            cell.encloses(region.text_bounds) && region.text_bounds.contains(cell.centre())
        };
        region
            .button
            .is_none_or(|button| grid.is_band_of_cell(button))
            && grid
                .size()
                .cells()
                .any(|cell| is_in_middle(grid.cell(cell)))
    };
    let is_near = |region: &TextRegion| {
        columns.range().contains(&region.text_bounds.centre().x)
            && region.text_bounds.y.start >= window.tab_strip().y.end
    };
    let read_element = |region: TextRegion| {
        let age = age_of(&region, frames);
        // Reading is slow, and old text matters only where the page's own buttons are.
        let label = if age != ElementAge::Old || is_beside_board(&region, window.board) {
            region.read(&window.frame)
        } else {
            LabelMeaning::Unknown
        };
        ScreenElement {
            region,
            label,
            age,
            is_learned: false,
        }
    };
    find_text_regions(&window.frame, board.x.len())
        .into_iter()
        .filter(|region| is_near(region) && !is_numeral(region))
        .map(read_element)
        .collect()
}

/// Whether `region` is as near to the board as a game's own buttons are, and no wider than they
/// are.
pub fn is_beside_board(region: &TextRegion, board: Rect) -> bool {
    board
        .grown(board.x.len() / 2)
        .contains(region.bounds().centre())
        && region.text_bounds.x.len() <= board.x.len() / 2
}

/// Compares `region` with the baseline. Old text may have been dimmed since, or have moved along
/// with the board.
fn age_of(region: &TextRegion, frames: &EndScreenFrames) -> ElementAge {
    let Some(baseline) = frames.baseline else {
        return ElementAge::Unknown;
    };
    let Some(thumbnail) = TextThumbnail::from_area(&frames.window.frame, region.text_bounds) else {
        return ElementAge::Unknown;
    };
    let moved_with_board = region
        .text_bounds
        .shifted(-frames.window.board.origin())
        .shifted(baseline.board.origin());
    let was_at = |bounds| {
        TextThumbnail::from_area(&baseline.frame, bounds)
            .is_some_and(|old| old.correlation(&thumbnail) >= MIN_TEXT_CORRELATION)
    };
    if was_at(region.text_bounds) || was_at(moved_with_board) {
        ElementAge::Old
    } else {
        ElementAge::New
    }
}
