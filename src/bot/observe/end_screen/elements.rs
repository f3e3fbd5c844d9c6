//! The buttons and lines of writing round a board, and which of them were not there during play.

use crate::{
    bot::observe::page::WindowCapture,
    vision::{
        CellGrid, Frame, LabelMeaning, Point, Rect, TextRegion, TextThumbnail, find_text_regions,
    },
};

/// From this correlation on, a line is the one that stood in its place during play. Two different lines share less.
const MIN_TEXT_CORRELATION: f32 = 0.8;

/// One look at the game's window.
pub struct EndScreenFrames<'a> {
    pub window: WindowCapture,
    /// The window during play. `None` if the game was joined at its win or its loss.
    pub baseline: Option<&'a WindowCapture>,
    /// The board alone, from its first cell to its last, and its cells in there.
    pub board_frame: &'a Frame,
    pub grid: &'a CellGrid,
}

impl EndScreenFrames<'_> {
    /// Where the board's frame begins in the picture.
    pub(super) fn board_origin(&self) -> Point {
        self.grid
            .inner_bounds()
            .shifted(-self.grid.outer_bounds().origin())
            .shifted(self.window.board.origin())
            .origin()
    }

    pub(super) fn has_board_moved(&self) -> bool {
        self.baseline
            .is_some_and(|earlier| !earlier.board.approx_eq(self.window.board))
    }

    /// The board's place now, together with its place during play.
    pub(super) fn board_area(&self) -> Rect {
        self.baseline.map_or(self.window.board, |earlier| {
            earlier.board.union(self.window.board)
        })
    }
}

/// Whether an element was there during play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ElementAge {
    New,
    Old,
    Unknown,
}

/// A button, or a line of writing.
#[derive(Clone, Debug)]
pub struct ScreenElement {
    pub caption: TextRegion,
    pub label: LabelMeaning,
    pub age: ElementAge,
    /// The user has once clicked this button, on this very screen.
    pub is_learned_screen: bool,
}

impl ScreenElement {
    pub fn bounds(&self) -> Rect {
        self.caption.bounds()
    }

    pub fn is_button(&self) -> bool {
        self.caption.button.is_some()
    }

    pub fn may_be_new(&self) -> bool {
        self.age != ElementAge::Old
    }

    /// Whether this is `other` as a later picture shows it. A button may pulse a little.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let centre = other.bounds().centre();
        self.label == other.label
            && Rect::new(centre.x, centre.y, 1, 1)
                .grown(4)
                .contains(self.bounds().centre())
    }
}

/// Those near enough to the board or to the middle of the window to be the game's. The numerals of tiles are left out.
pub fn read_elements(snapshot: &EndScreenFrames) -> Vec<ScreenElement> {
    let picture = &snapshot.window;
    let board = snapshot.board_area();
    let middle = Rect::of_frame(&picture.frame).centre().x;
    let columns = board
        .x
        .union(Rect::new(middle, 0, 1, 1).x)
        .grown(board.x.len() * 3 / 5);
    let grid = snapshot.grid.shifted(snapshot.board_origin());
    let is_numeral = |caption: &TextRegion| {
        let is_in_middle = |cell: Rect| {
            cell.encloses(caption.text_bounds) && caption.text_bounds.contains(cell.centre())
        };
        caption.button.is_none()
            && grid
                .size()
                .cells()
                .any(|cell| is_in_middle(grid.cell(cell)))
    };
    let is_near = |caption: &TextRegion| {
        columns.range().contains(&caption.text_bounds.centre().x)
            && caption.text_bounds.y.start >= picture.tab_strip().y.end
    };
    let element = |caption: TextRegion| {
        let age = age_of(&caption, snapshot);
        let is_worth_reading = age != ElementAge::Old || is_beside_board(&caption, picture.board);
        let label = if is_worth_reading {
            caption.read(&picture.frame)
        } else {
            LabelMeaning::Unknown
        };
        ScreenElement {
            caption,
            label,
            age,
            is_learned_screen: false,
        }
    };
    let captions = find_text_regions(&picture.frame, board.x.len()).into_iter();
    captions
        .filter(|caption| is_near(caption) && !is_numeral(caption))
        .map(element)
        .collect()
}

/// Whether it is as near to the board as a game's own buttons are, and no wider than they.
pub fn is_beside_board(caption: &TextRegion, board: Rect) -> bool {
    board
        .grown(board.x.len() / 2)
        .contains(caption.bounds().centre())
        && caption.text_bounds.x.len() <= board.x.len() / 2
}

/// An old caption may have been dimmed since, or have moved along with the board.
fn age_of(caption: &TextRegion, snapshot: &EndScreenFrames) -> ElementAge {
    let Some(earlier) = snapshot.baseline else {
        return ElementAge::Unknown;
    };
    let Some(thumbnail) = TextThumbnail::from_area(&snapshot.window.frame, caption.text_bounds)
    else {
        return ElementAge::Unknown;
    };
    let with_board = caption
        .text_bounds
        .shifted(-snapshot.window.board.origin())
        .shifted(earlier.board.origin());
    let stood_at = |place| {
        TextThumbnail::from_area(&earlier.frame, place)
            .is_some_and(|old| old.correlation(&thumbnail) >= MIN_TEXT_CORRELATION)
    };
    if stood_at(caption.text_bounds) || stood_at(with_board) {
        ElementAge::Old
    } else {
        ElementAge::New
    }
}
