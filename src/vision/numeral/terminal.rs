//! Reads a cell of a board that is drawn as text in a terminal. Its numeral is small, and may lie
//! anywhere in the cell.

use image::{GrayImage, Luma, Rgba, imageops};
use imageproc::region_labelling::{Connectivity, connected_components};

use super::centred::{NumeralReading, read_centred};
use crate::{
    game::Tile,
    vision::{
        CellGrid, Colour, Frame, Point, Rect, colour_at, components::component_stats, contrast,
        geometry::TextBoardStyle, median_colour,
    },
};

/// Text differs from its background by at least this much. Lower, compression noise counts as ink;
/// higher, dim text is missed.
const MIN_INK_CONTRAST: u8 = 24;
/// Lower digits are doubled in size before they are read.
const MIN_UNSCALED_HEIGHT_PX: i32 = 14;
/// A terminal has one font size, so a word whose height differs from the digits' by more than this
/// is partly hidden, or is not the board's.
const HEIGHT_TOLERANCE_PERCENT: i32 = 25;
/// The tallest dot, against the digits' height. Anything taller could be a digit.
const MAX_DOT_HEIGHT_PERCENT: i32 = 50;
/// A dash is at most 1/this of the digits' height, which is too flat for a numeral in any font.
const DASH_HEIGHT_DIVISOR: i32 = 3;
/// The widest dash, in digit heights. Anything wider is a line and marks no empty cell.
const MAX_DASH_WIDTH_IN_HEIGHTS: i32 = 4;
/// A `*` or a `+` is as wide as it is high, to within this. A digit is higher.
const MAX_STAR_SIDE_DIFFERENCE_PX: i32 = 1;
/// The thickest piece of a grid line along one side of a cell. Anything thicker could be a digit
/// that is cut off.
const MAX_GRID_LINE_PX: i32 = 2;
/// A numeral of at least this height, against its tile's, may reach the places where the tile's
/// fill is sampled.
const MIN_TALL_NUMERAL_PERCENT: i32 = 55;
/// So does one that begins within this fraction of the tile's height.
const MAX_TOP_MARGIN_FRACTION: f32 = 0.2;
/// How far from the middle such a numeral may lie, against the tile's width. One that has lost a
/// digit lies further off.
const MAX_TALL_NUMERAL_OFFSET_PERCENT: i32 = 8;

/// What a cell holds, before any digit is read.
enum TextCellContent {
    Empty,
    /// The bounds of the text, in the frame's coordinates.
    Word(Rect),
    /// Something reaches in from outside, or fills the cell.
    Obstructed,
}

/// The height in pixels of the tallest word in `grid`. `None` if it has no word, or if more cells
/// are obstructed than a row has.
pub fn text_height(frame: &Frame, grid: &CellGrid) -> Option<i32> {
    let mut tallest = None;
    let mut obstructed = 0;
    for cell in grid.size().cells().map(|cell| grid.cell(cell)) {
        match classify_content(frame, cell, background_colour(frame, cell)) {
            TextCellContent::Empty => {}
            TextCellContent::Word(word) => tallest = tallest.max(Some(word.y.len())),
            TextCellContent::Obstructed if obstructed == grid.size().columns() => return None,
            TextCellContent::Obstructed => obstructed += 1,
        }
    }
    tallest
}

/// Reads the numeral in `cell`, which must lie inside `frame`. A dot, a dash, a star or a zero
/// counts as blank.
pub fn read_text_cell(frame: &Frame, cell: Rect, style: TextBoardStyle) -> NumeralReading {
    let background = background_colour(frame, cell);
    let digit_height = i32::from(style.digit_height);
    match classify_content(frame, cell, background) {
        TextCellContent::Empty if !style.marks_empty_cells => NumeralReading::Blank,
        TextCellContent::Word(word) if is_placeholder(word, digit_height) => NumeralReading::Blank,
        TextCellContent::Word(word) if has_digit_height(word, digit_height) => {
            let image = render_as_tile(frame, word, background);
            let candidates = Tile::all().chain([Tile::EMPTY]);
            match read_centred(&image, Rect::of_frame(&image), candidates) {
                NumeralReading::Numeral { tile, .. } if tile.is_empty() => NumeralReading::Blank,
                reading => reading,
            }
        }
        _ => NumeralReading::Illegible,
    }
}

/// Reads a numeral that is nearly as high as its tile, or stands at its top, and so leaves too
/// little margin for [`read_centred`].
pub(super) fn read_without_margin(frame: &Frame, cell: Rect) -> NumeralReading {
    let background = background_colour(frame, cell);
    let is_numeral = |word: Rect| {
        let offset = (word.centre().x - cell.centre().x).abs();
        let is_tall = word.y.len() * 100 >= cell.y.len() * MIN_TALL_NUMERAL_PERCENT;
        let is_at_top = word.y.start <= cell.y.at(MAX_TOP_MARGIN_FRACTION);
        (is_tall || is_at_top) && offset * 100 <= cell.x.len() * MAX_TALL_NUMERAL_OFFSET_PERCENT
    };
    match classify_content(frame, cell, background) {
        TextCellContent::Word(word) if is_numeral(word) => {
            let image = render_as_tile(frame, word, background);
            read_centred(&image, Rect::of_frame(&image), Tile::all())
        }
        _ => NumeralReading::Illegible,
    }
}

fn has_digit_height(word: Rect, digit_height: i32) -> bool {
    (word.y.len() - digit_height).abs() * 100 <= digit_height * HEIGHT_TOLERANCE_PERCENT
}

/// Whether `word` is the placeholder of an empty cell. A long numeral in a smaller font is not.
fn is_placeholder(word: Rect, digit_height: i32) -> bool {
    let is_dot =
        word.y.len() * 100 <= digit_height * MAX_DOT_HEIGHT_PERCENT && word.x.len() <= digit_height;
    let is_dash = word.y.len() * DASH_HEIGHT_DIVISOR <= digit_height
        && word.x.len() <= MAX_DASH_WIDTH_IN_HEIGHTS * digit_height;
    let is_star = word.y.len() * 100 < digit_height * (100 - HEIGHT_TOLERANCE_PERCENT)
        && (word.x.len() - word.y.len()).abs() <= MAX_STAR_SIDE_DIFFERENCE_PX;
    is_dot || is_dash || is_star
}

/// The median colour of a grid of samples, most of which miss the text.
fn background_colour(frame: &Frame, cell: Rect) -> Colour {
    const SAMPLES_PER_SIDE: usize = 7;
    let fractions =
        || (0..SAMPLES_PER_SIDE).map(|index| (index as f32 + 0.5) / SAMPLES_PER_SIDE as f32);
    let colours: Vec<Colour> = fractions()
        .flat_map(|y| fractions().map(move |x| cell.at([x, y])))
        .map(|Point { x, y }| colour_at(frame, x, y))
        .collect();
    median_colour(&colours)
}

fn classify_content(frame: &Frame, cell: Rect, background: Colour) -> TextCellContent {
    let [left, top, width, height] = cell.to_xywh();
    let mask = GrayImage::from_fn(width as u32, height as u32, |x, y| {
        let colour = colour_at(frame, left + x as i32, top + y as i32);
        Luma([u8::from(contrast(colour, background) >= MIN_INK_CONTRAST)])
    });
    if mask.len() < 2 {
        return TextCellContent::Obstructed;
    }
    let labels = connected_components(&mask, Connectivity::Eight, Luma([0]));
    // A grid line or a neighbour's colour may run along the cell's sides, but not into its core.
    let whole = Rect::new(0, 0, width, height);
    let core = Rect {
        x: whole.x.part(0.15, 0.85),
        y: whole.y.part(0.15, 0.85),
    };
    let reaches_core = |label: u32| {
        core.y.range().any(|y| {
            core.x
                .range()
                .any(|x| labels[(x as u32, y as u32)][0] == label)
        })
    };
    let mut word: Option<Rect> = None;
    for (label, component) in (1..).zip(component_stats(&labels)) {
        let bounds = component.bounds;
        match sides_touched(bounds, whole) {
            0 => word = Some(word.map_or(bounds, |word| word.union(bounds))),
            1 if bounds.x.len().min(bounds.y.len()) <= MAX_GRID_LINE_PX && !reaches_core(label) => {
            }
            2.. if !reaches_core(label) => {}
            _ => return TextCellContent::Obstructed,
        }
    }
    match word {
        Some(word) => TextCellContent::Word(word.shifted(cell.origin())),
        None => TextCellContent::Empty,
    }
}

/// How many of the four sides of `outer` the rectangle `inner` touches.
fn sides_touched(inner: Rect, outer: Rect) -> usize {
    usize::from(inner.x.start == outer.x.start)
        + usize::from(inner.x.end == outer.x.end)
        + usize::from(inner.y.start == outer.y.start)
        + usize::from(inner.y.end == outer.y.end)
}

/// Copies `word` to the middle of a plain tile in its background colour, for [`read_centred`].
fn render_as_tile(frame: &Frame, word: Rect, [red, green, blue]: Colour) -> Frame {
    let margin = word.y.len() as u32;
    let text = word.crop(frame);
    let mut tile = Frame::from_pixel(
        text.width() * 3 / 2 + 2 * margin,
        3 * margin,
        Rgba([red, green, blue, 255]),
    );
    let left = (tile.width() - text.width()) / 2;
    imageops::replace(&mut tile, &text, left.into(), margin.into());
    if word.y.len() >= MIN_UNSCALED_HEIGHT_PX {
        return tile;
    }
    imageops::resize(
        &tile,
        2 * tile.width(),
        2 * tile.height(),
        imageops::FilterType::Triangle,
    )
}
