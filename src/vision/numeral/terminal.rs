//! Reads a cell of a board that is written in a terminal. Its numeral is small, and may stand anywhere in it.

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

/// Text differs from its ground by at least this much.
const MIN_INK_CONTRAST: u8 = 24;
/// Lower digits are enlarged before they are read.
const MIN_UNSCALED_HEIGHT_PX: i32 = 14;

/// What is written in a cell.
enum TextCellContent {
    Empty,
    Word(Rect),
    /// Something reaches in from outside, or fills the cell.
    Obstructed,
}

/// The height of the tallest word in `grid`. `None` if it has none, or if things reach into more cells than a row has.
pub fn text_height(frame: &Frame, grid: &CellGrid) -> Option<i32> {
    let (mut tallest, mut intruders) = (None, 0);
    for cell in grid.size().cells().map(|cell| grid.cell(cell)) {
        match classify_content(frame, cell, background_colour(frame, cell)) {
            TextCellContent::Empty => {}
            TextCellContent::Word(word) => tallest = tallest.max(Some(word.y.len())),
            TextCellContent::Obstructed if intruders == grid.size().columns() => return None,
            TextCellContent::Obstructed => intruders += 1,
        }
    }
    tallest
}

/// `cell` lies inside `frame`. A dot, a dash or a zero counts as blank.
pub fn read_text_cell(frame: &Frame, cell: Rect, style: TextBoardStyle) -> NumeralReading {
    let ground = background_colour(frame, cell);
    let digit_height = i32::from(style.digit_height);
    match classify_content(frame, cell, ground) {
        TextCellContent::Empty if !style.marks_empty_cells => NumeralReading::Blank,
        TextCellContent::Word(word) if is_dot_or_dash(word, digit_height) => NumeralReading::Blank,
        TextCellContent::Word(word) if (word.y.len() - digit_height).abs() * 4 <= digit_height => {
            let tile = render_as_tile(frame, word, ground);
            match read_centred(
                &tile,
                Rect::of_frame(&tile),
                Tile::all().chain([Tile::EMPTY]),
            ) {
                NumeralReading::Numeral {
                    tile: Tile::EMPTY, ..
                } => NumeralReading::Blank,
                writing => writing,
            }
        }
        _ => NumeralReading::Illegible,
    }
}

/// A long numeral in a smaller font is neither.
fn is_dot_or_dash(word: Rect, digit_height: i32) -> bool {
    let is_dot = word.y.len() * 2 <= digit_height && word.x.len() <= digit_height;
    is_dot || word.y.len() * 3 <= digit_height && word.x.len() <= 4 * digit_height
}

/// The commonest colour.
fn background_colour(frame: &Frame, cell: Rect) -> Colour {
    const SAMPLES: usize = 7;
    let shares = || (0..SAMPLES).map(|step| (step as f32 + 0.5) / SAMPLES as f32);
    let points = shares().flat_map(|down| shares().map(move |across| cell.at([across, down])));
    let colours: Vec<Colour> = points
        .map(|Point { x, y }| colour_at(frame, x, y))
        .collect();
    median_colour(&colours)
}

fn classify_content(frame: &Frame, cell: Rect, ground: Colour) -> TextCellContent {
    let ink =
        |x: i32, y: i32| contrast(colour_at(frame, cell.x.start + x, cell.y.start + y), ground);
    let (width, height) = (cell.x.len(), cell.y.len());
    let mask = GrayImage::from_fn(width as u32, height as u32, |x, y| {
        Luma([u8::from(ink(x as i32, y as i32) >= MIN_INK_CONTRAST)])
    });
    if mask.len() < 2 {
        return TextCellContent::Obstructed;
    }
    let labels = connected_components(&mask, Connectivity::Eight, Luma([0]));
    let whole = Rect::new(0, 0, width, height);
    let core = Rect {
        x: whole.x.part(0.15, 0.85),
        y: whole.y.part(0.15, 0.85),
    };
    let mut word: Option<Rect> = None;
    for (label, mark) in (1..).zip(
        component_stats(&labels)
            .into_iter()
            .map(|region| region.bounds),
    ) {
        let sides_touched = [
            mark.x.start == 0,
            mark.x.end == width,
            mark.y.start == 0,
            mark.y.end == height,
        ];
        // A line or a neighbour's colour may run along the cell's sides.
        let is_in_core = || {
            core.y.range().any(|y| {
                core.x
                    .range()
                    .any(|x| labels[(x as u32, y as u32)][0] == label)
            })
        };
        match sides_touched
            .into_iter()
            .filter(|&is_touched| is_touched)
            .count()
        {
            0 => word = Some(word.map_or(mark, |word| word.union(mark))),
            1 if mark.x.len().min(mark.y.len()) <= 2 && !is_in_core() => {}
            2.. if !is_in_core() => {}
            _ => return TextCellContent::Obstructed,
        }
    }
    word.map_or(TextCellContent::Empty, |word| {
        TextCellContent::Word(word.shifted(cell.origin()))
    })
}

/// The word alone, in the middle of a tile of its ground.
fn render_as_tile(frame: &Frame, word: Rect, [red, green, blue]: Colour) -> Frame {
    let margin = word.y.len() as u32;
    let cut = word.crop(frame);
    let mut tile = Frame::from_pixel(
        cut.width() * 3 / 2 + 2 * margin,
        3 * margin,
        Rgba([red, green, blue, 255]),
    );
    let left = (tile.width() - cut.width()) / 2;
    imageops::replace(&mut tile, &cut, left.into(), margin.into());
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
