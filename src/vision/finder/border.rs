//! Tells a whole board from part of a larger one, by what lies beyond its outer cells.

use super::Axis;
use crate::{
    game::BoardSize,
    vision::{
        CellGrid, Colour, Frame, Rect, colour_at, contrast,
        geometry::{PixelSpan, ScaledTolerance, gutter_centres},
        numeral::{self, NumeralReading},
    },
};

/// The least contrast at which a gutter ends. Below it, noise and shading would end one early.
const MIN_EDGE_CONTRAST: u8 = 8;
/// The most by which the page's colour may differ between the sides of a board. A greater
/// difference suggests that another window lies on one side.
const PAGE_COLOUR_TOLERANCE: u8 = 24;
/// How far blur may spread an edge. Colours are sampled this far from an edge, and edges this close
/// together count as one.
const EDGE_BLUR_PX: i32 = 2;
/// The most by which a frame's opposite sides may differ in width, since found edges are inexact.
const MAX_FRAME_DIFFERENCE_PX: i32 = 4;
/// The same for a grid that is not square. It is stricter, as such a grid is often a cut board.
const MAX_OBLONG_FRAME_DIFFERENCE_PX: i32 = 2;
/// How far the gap before a further line of cells may differ from the grid's gutter. If it is too
/// tight, a cut board passes for a smaller one.
const GUTTER_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: EDGE_BLUR_PX,
    divisor: 5,
};
/// If the picture ends within this distance after one gutter, it cannot show whether more cells
/// follow.
const MAX_CROP_MARGIN_PX: i32 = 5;

/// What lies beyond the cells on one side of a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
enum GridBorder {
    /// The gutters' colour for `width` pixels, and then the page.
    Frame { width: i32, page: Colour },
    /// The gutters' colour continues for longer than a frame is wide.
    Open,
    /// The picture ends before another cell could begin.
    Edge,
    /// Another line of cells begins.
    Cells,
}

/// The borders on opposite sides: left and right, or top and bottom.
type BorderPair = [GridBorder; 2];

/// Whether `grid` is a whole board, and not part of a larger one. The rarer its size, the more
/// evidence it needs: most grids that are not square are parts of ones that are.
pub fn is_whole_board(frame: &Frame, grid: &CellGrid) -> bool {
    let borders = classify_borders(frame, grid);
    log::trace!(
        "the {} grid at {} has the borders {borders:?}",
        grid.size(),
        grid.inner_bounds()
    );
    if borders.as_flattened().contains(&GridBorder::Cells) {
        false
    } else if grid.size() == BoardSize::CLASSIC {
        true
    } else if grid.size().is_square() {
        borders
            .into_iter()
            .any(|pair| is_even_frame(pair) || pair[0] == pair[1])
            || is_in_larger_frame(frame, grid, borders)
    } else {
        borders.into_iter().all(can_border_oblong_board)
            && has_matching_corners(frame, grid, borders)
    }
}

/// Whether a frame runs all round the grid, equally wide on opposite sides.
pub fn is_framed(frame: &Frame, grid: &CellGrid) -> bool {
    classify_borders(frame, grid).into_iter().all(is_even_frame)
}

/// Whether both sides have a frame, of about the same width.
fn is_even_frame(pair: BorderPair) -> bool {
    match pair {
        [
            GridBorder::Frame { width: a, .. },
            GridBorder::Frame { width: b, .. },
        ] => (a - b).abs() <= MAX_FRAME_DIFFERENCE_PX,
        _ => false,
    }
}

/// Whether the two sides are alike enough for a board that is not square.
fn can_border_oblong_board(pair: BorderPair) -> bool {
    match pair {
        [
            GridBorder::Frame { width, page },
            GridBorder::Frame {
                width: other_width,
                page: other_page,
            },
        ] => {
            (width - other_width).abs() <= MAX_OBLONG_FRAME_DIFFERENCE_PX
                && contrast(page, other_page) <= PAGE_COLOUR_TOLERANCE
        }
        _ => pair == [GridBorder::Open; 2],
    }
}

/// Whether `grid` sits in the top left corner of a larger frame, as in games that keep one frame
/// for all their sizes. The board must draw its empty cells: otherwise the bare rest of the frame
/// could be more of them.
fn is_in_larger_frame(frame: &Frame, grid: &CellGrid, borders: [BorderPair; 2]) -> bool {
    let (Some(gutter_x), Some(gutter_y)) = (
        gutter_centres(grid.columns()).next(),
        gutter_centres(grid.rows()).next(),
    ) else {
        return false;
    };
    let is_drawn_empty = |cell: Rect| {
        let fill = colour_at(frame, cell.centre().x, cell.centre().y);
        contrast(fill, colour_at(frame, gutter_x, gutter_y)) >= MIN_EDGE_CONTRAST
            && numeral::read(frame, cell) == NumeralReading::Blank
    };
    borders
        .iter()
        .all(|pair| matches!(pair, [GridBorder::Frame { .. }, GridBorder::Open]))
        && grid
            .size()
            .cells()
            .any(|cell| is_drawn_empty(grid.cell(cell)))
}

/// The left and right borders, and then the top and bottom ones.
fn classify_borders(frame: &Frame, grid: &CellGrid) -> [BorderPair; 2] {
    [Axis::X, Axis::Y]
        .map(|axis| [-1, 1].map(|outwards| classify_border(frame, grid, axis, outwards)))
}

/// The border at one end of `axis`. `outwards` is -1 for the left or top, and 1 for the right or
/// bottom.
fn classify_border(frame: &Frame, grid: &CellGrid, axis: Axis, outwards: i32) -> GridBorder {
    let [lines, crossing] = match axis {
        Axis::X => [grid.columns(), grid.rows()],
        Axis::Y => [grid.rows(), grid.columns()],
    };
    let gap = lines[1].start - lines[0].end;
    let outer_line = if outwards > 0 {
        lines[lines.len() - 1]
    } else {
        lines[0]
    };
    // The first pixel beyond the cells, and how many there are from it to the picture's edge.
    let (origin, room) = if outwards > 0 {
        let picture_end = axis.span_of(Rect::of_frame(frame)).end;
        (outer_line.end, picture_end - outer_line.end)
    } else {
        (outer_line.start - 1, outer_line.start)
    };
    let max_distance = room.min(gap + outer_line.len() / 2);
    let colour =
        |distance: i32, across: i32| axis.colour_at(frame, origin + distance * outwards, across);
    // How far out the colour changes. The cell's own edge is skipped, since it may be blurred.
    let run_length = |across: i32| {
        (EDGE_BLUR_PX + 1..max_distance)
            .find(|&at| {
                contrast(colour(at - EDGE_BLUR_PX, across), colour(at, across)) >= MIN_EDGE_CONTRAST
            })
            .unwrap_or(max_distance)
    };
    let (gutter_run, longest_gutter) = gutter_centres(crossing)
        .map(|across| (run_length(across), across))
        .max()
        .expect("a grid has gutters");
    let begins_cell = |(cell, gutter): (&PixelSpan, i32)| {
        let [on_cell, on_gutter] =
            [cell.at(0.5), gutter].map(|across| colour(gap + EDGE_BLUR_PX, across));
        let cell_run = run_length(cell.at(0.5));
        // A frame ends at one distance all along, even where the tiles' glow tints the page beyond
        // it. Only between further cells do the gutters continue.
        let gutters_continue = gutter_run > cell_run + EDGE_BLUR_PX;
        (cell_run - gap).abs() <= GUTTER_TOLERANCE.for_length(gap)
            && gutters_continue
            && contrast(on_cell, on_gutter) >= MIN_EDGE_CONTRAST
    };
    if room > gap + EDGE_BLUR_PX
        && crossing
            .iter()
            .zip(gutter_centres(crossing))
            .all(begins_cell)
    {
        GridBorder::Cells
    } else if gutter_run < max_distance {
        GridBorder::Frame {
            width: gutter_run,
            page: colour(gutter_run + EDGE_BLUR_PX, longest_gutter),
        }
    } else if room <= gap + MAX_CROP_MARGIN_PX {
        GridBorder::Edge
    } else {
        GridBorder::Open
    }
}

/// Whether the four corners of the grid's frame have one colour; `true` if it has no whole frame.
/// A frame that was cut just where the next line would begin has lost two of its round corners.
fn has_matching_corners(
    frame: &Frame,
    grid: &CellGrid,
    [left_right, top_bottom]: [BorderPair; 2],
) -> bool {
    let outermost_pixels = |cells: PixelSpan, pair: BorderPair| match pair {
        [
            GridBorder::Frame { width: before, .. },
            GridBorder::Frame { width: after, .. },
        ] => Some([cells.start - before, cells.end - 1 + after]),
        _ => None,
    };
    let (Some([left, right]), Some([top, bottom])) = (
        outermost_pixels(grid.inner_bounds().x, left_right),
        outermost_pixels(grid.inner_bounds().y, top_bottom),
    ) else {
        return true;
    };
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)]
        .map(|(x, y)| colour_at(frame, x, y));
    corners
        .iter()
        .all(|&corner| contrast(corner, corners[0]) <= PAGE_COLOUR_TOLERANCE)
}
