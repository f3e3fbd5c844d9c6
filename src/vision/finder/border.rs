//! Tells a whole board from part of a larger one, by what lies beyond its outer cells.

use super::Axis;
use crate::{
    game::BoardSize,
    vision::{
        CellGrid, Colour, Frame, Rect, colour_at, contrast,
        geometry::{PixelSpan, gutter_centres},
        numeral::{self, NumeralReading},
    },
};

/// A gutter ends at a step in colour of this size.
const MIN_EDGE_CONTRAST: u8 = 8;
/// The page on two sides of a board differs by no more.
const PAGE_COLOUR_TOLERANCE: u8 = 24;

/// What lies beyond the cells on one side.
#[derive(Clone, Copy, Debug, PartialEq)]
enum GridBorder {
    /// The gutters' colour for this many pixels, and then the page.
    Frame { width: i32, page: Colour },
    /// The gutters' colour for longer than a frame is wide.
    Open,
    /// The picture ends before another cell could begin.
    Edge,
    /// The beginnings of another line of cells.
    Cells,
}

/// The rarer its size, the more evidence a grid needs: most grids that are not square are parts of ones that are.
pub fn is_whole_board(frame: &Frame, grid: &CellGrid) -> bool {
    let rims = classify_borders(frame, grid);
    log::trace!(
        "the {} grid at {} has the rims {rims:?}",
        grid.size(),
        grid.inner_bounds()
    );
    let are_alike = |[near, far]: [GridBorder; 2], slack: i32| match (near, far) {
        (
            GridBorder::Frame {
                width: a,
                page: here,
            },
            GridBorder::Frame {
                width: b,
                page: there,
            },
        ) => {
            (a - b).abs() <= slack
                && (grid.size().is_square() || contrast(here, there) <= PAGE_COLOUR_TOLERANCE)
        }
        (GridBorder::Edge, GridBorder::Edge) => grid.size().is_square(),
        _ => near == far,
    };
    match grid.size() {
        _ if rims.as_flattened().contains(&GridBorder::Cells) => false,
        BoardSize::CLASSIC => true,
        size if size.is_square() => {
            rims.into_iter().any(|pair| are_alike(pair, 4)) || is_in_larger_frame(frame, grid, rims)
        }
        _ => {
            rims.into_iter().all(|pair| are_alike(pair, 2))
                && has_matching_corners(frame, grid, rims)
        }
    }
}

/// Some games keep one frame for all their sizes. Bare ground in it is no part of a board whose empty cells show.
fn is_in_larger_frame(frame: &Frame, grid: &CellGrid, rims: [[GridBorder; 2]; 2]) -> bool {
    let (Some(x), Some(y)) = (
        gutter_centres(grid.columns()).next(),
        gutter_centres(grid.rows()).next(),
    ) else {
        return false;
    };
    let is_drawn_empty = |cell: Rect| {
        let stands_out = contrast(
            colour_at(frame, cell.centre().x, cell.centre().y),
            colour_at(frame, x, y),
        ) >= MIN_EDGE_CONTRAST;
        stands_out && numeral::read(frame, cell) == NumeralReading::Blank
    };
    rims.iter()
        .all(|pair| matches!(pair, [GridBorder::Frame { .. }, GridBorder::Open]))
        && grid
            .size()
            .cells()
            .any(|cell| is_drawn_empty(grid.cell(cell)))
}

/// Whether a frame runs all round the grid, equally wide on opposite sides.
pub fn is_framed(frame: &Frame, grid: &CellGrid) -> bool {
    let is_even = |pair: [GridBorder; 2]| matches!(pair, [GridBorder::Frame { width: a, .. }, GridBorder::Frame { width: b, .. }] if (a - b).abs() <= 4);
    classify_borders(frame, grid).into_iter().all(is_even)
}

/// Left and right, and then above and below.
fn classify_borders(frame: &Frame, grid: &CellGrid) -> [[GridBorder; 2]; 2] {
    [Axis::X, Axis::Y]
        .map(|axis| [-1, 1].map(|outwards| classify_border(frame, grid, axis, outwards)))
}

/// On the side towards which `outwards`, 1 or -1, leads along `axis`.
fn classify_border(frame: &Frame, grid: &CellGrid, axis: Axis, outwards: i32) -> GridBorder {
    let [lines, crossing] = if axis == Axis::X {
        [grid.columns(), grid.rows()]
    } else {
        [grid.rows(), grid.columns()]
    };
    let gap = lines[1].start - lines[0].end;
    let outer = if outwards > 0 {
        lines[lines.len() - 1]
    } else {
        lines[0]
    };
    let first = if outwards > 0 {
        outer.end
    } else {
        outer.start - 1
    };
    let limits = axis.span_of(Rect::of_frame(frame));
    let room = if outwards > 0 {
        limits.end - first
    } else {
        first + 1
    };
    let reach = room.min(gap + outer.len() / 2);
    let colour = |distance: i32, across: i32| {
        let point = axis.point(first + distance * outwards, across);
        colour_at(frame, point.x, point.y)
    };
    // How far out the colour changes. The cell's own edge is passed over, since it may be blurred.
    let run = |across: i32| {
        (3..reach)
            .find(|&at| contrast(colour(at - 2, across), colour(at, across)) >= MIN_EDGE_CONTRAST)
            .unwrap_or(reach)
    };
    let (gutter_run, gutter) = gutter_centres(crossing)
        .map(|across| (run(across), across))
        .max()
        .expect("a grid has gutters");
    let begins_cell = |(cell, gutter): (&PixelSpan, i32)| {
        let [on_cell, on_gutter] = [cell.at(0.5), gutter].map(|across| colour(gap + 2, across));
        let cell_run = run(cell.at(0.5));
        // A frame ends at one distance all along, however the tiles' glow tints the page beyond it.
        let gutters_go_on = gutter_run > cell_run + 2;
        (cell_run - gap).abs() <= 2 + gap / 5
            && gutters_go_on
            && contrast(on_cell, on_gutter) >= MIN_EDGE_CONTRAST
    };
    if room > gap + 2
        && crossing
            .iter()
            .zip(gutter_centres(crossing))
            .all(begins_cell)
    {
        GridBorder::Cells
    } else if gutter_run < reach {
        GridBorder::Frame {
            width: gutter_run,
            page: colour(gutter_run + 2, gutter),
        }
    } else if room <= gap + 5 {
        GridBorder::Edge
    } else {
        GridBorder::Open
    }
}

/// A frame that was cut just where the next line would begin has lost two of its round corners.
fn has_matching_corners(
    frame: &Frame,
    grid: &CellGrid,
    [across, down]: [[GridBorder; 2]; 2],
) -> bool {
    let ends = |side: PixelSpan, rims: [GridBorder; 2]| match rims {
        [
            GridBorder::Frame { width: before, .. },
            GridBorder::Frame { width: after, .. },
        ] => Some([side.start - before, side.end - 1 + after]),
        _ => None,
    };
    let (Some([left, right]), Some([top, bottom])) = (
        ends(grid.inner_bounds().x, across),
        ends(grid.inner_bounds().y, down),
    ) else {
        return true;
    };
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)]
        .map(|(x, y)| colour_at(frame, x, y));
    corners
        .iter()
        .all(|&corner| contrast(corner, corners[0]) <= PAGE_COLOUR_TOLERANCE)
}
