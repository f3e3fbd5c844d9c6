//! Tells a whole board of text from part of a larger one, by reading the cells that would follow.

use super::Axis;
use crate::{
    game::BoardSize,
    vision::{
        CellGrid, Frame, Rect, contrast,
        geometry::{PixelSpan, TextBoardStyle},
        numeral::{self, NumeralReading},
    },
};

/// The least contrast along an edge that cuts through a word or a line.
const MIN_INK_CONTRAST: u8 = 48;

/// What lies beyond the cells on one side of a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
enum TextBorder {
    /// There is room for more cells, and there are none.
    Clear,
    /// The picture ends within the next line of cells, of which some ink may show.
    Edge { has_ink: bool },
    /// Another line of cells.
    Cells,
}

/// Whether `grid`, which is square and written in `style`, is a whole board.
pub fn is_whole_text_board(frame: &Frame, grid: &CellGrid, style: TextBoardStyle) -> bool {
    let borders = [Axis::X, Axis::Y]
        .map(|axis| [-1, 1].map(|outwards| classify_border(frame, grid, style, axis, outwards)));
    log::trace!(
        "the text at {} has the borders {borders:?}",
        grid.inner_bounds()
    );
    // A square part of a larger square board is cut both ways. Below the classic size, that is
    // likelier than a tight crop.
    let is_cut_both_ways = borders.iter().all(|pair| *pair != [TextBorder::Clear; 2]);
    let borders = borders.as_flattened();
    let is_doubtful = grid.size().rows() < BoardSize::CLASSIC.rows()
        || borders.contains(&TextBorder::Edge { has_ink: true });
    let may_go_on = borders.contains(&TextBorder::Cells) || is_cut_both_ways && is_doubtful;
    !may_go_on
}

/// The border at one end of `axis`. `outwards` is -1 for the left or top, and 1 for the other end.
fn classify_border(
    frame: &Frame,
    grid: &CellGrid,
    style: TextBoardStyle,
    axis: Axis,
    outwards: i32,
) -> TextBorder {
    let [lines, crossing] = axis.lines_and_crossing(grid);
    let outer_line = lines[if outwards > 0 { lines.len() - 1 } else { 0 }];
    let next = outer_line.shifted((lines[1].start - lines[0].start) * outwards);
    let picture = Rect::of_frame(frame);
    let Some(visible) = next.intersection(axis.span_of(picture)) else {
        return TextBorder::Edge { has_ink: false };
    };
    let marked = TextBoardStyle {
        marks_empty_cells: true,
        ..style
    };
    let is_cell = |&&across: &&PixelSpan| {
        numeral::read_text_cell(frame, axis.rect(visible, across), marked)
            != NumeralReading::Illegible
    };
    if 2 * crossing.iter().filter(is_cell).count() >= crossing.len() {
        TextBorder::Cells
    } else if visible == next {
        TextBorder::Clear
    } else {
        // A heading, a prompt or the corner of a rule may stand there, but the edge does not cut
        // it.
        let last_pixel = if outwards > 0 {
            visible.end - 1
        } else {
            visible.start
        };
        let mut strip = match axis {
            Axis::X if style.marks_empty_cells => visible.range(),
            _ => last_pixel..last_pixel + 1,
        };
        let across = axis.other().span_of(grid.inner_bounds());
        let has_ink = strip.any(|along| {
            let colour = |at: i32| axis.colour_at(frame, along, at);
            let mut colours = across.range().map(colour);
            colours.any(|other| contrast(other, colour(across.start)) >= MIN_INK_CONTRAST)
        });
        TextBorder::Edge { has_ink }
    }
}
