//! Tells a whole board from part of a larger one, by what lies beyond its outer cells.

use super::Axis;
use crate::{
    game::BoardSize,
    vision::{
        Colour, Frame, Grid, Rect, colour_at, contrast,
        geometry::{Span, gutters},
        numeral::{self, Writing},
    },
};

/// A gutter ends at a step in colour of this size.
const STEP: u8 = 8;
/// The page on two sides of a board differs by no more.
const PAGE_SPREAD: u8 = 24;

/// What lies beyond the cells on one side.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Rim {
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
pub fn is_whole(frame: &Frame, grid: &Grid) -> bool {
    let rims = rims(frame, grid);
    log::trace!("the {} grid at {} has the rims {rims:?}", grid.size(), grid.inner());
    let are_alike = |[near, far]: [Rim; 2], slack: i32| match (near, far) {
        (Rim::Frame { width: a, page: here }, Rim::Frame { width: b, page: there }) => {
            (a - b).abs() <= slack && (grid.size().is_square() || contrast(here, there) <= PAGE_SPREAD)
        }
        (Rim::Edge, Rim::Edge) => grid.size().is_square(),
        _ => near == far,
    };
    match grid.size() {
        _ if rims.as_flattened().contains(&Rim::Cells) => false,
        BoardSize::CLASSIC => true,
        size if size.is_square() => {
            rims.into_iter().any(|pair| are_alike(pair, 4)) || is_in_larger_frame(frame, grid, rims)
        }
        _ => rims.into_iter().all(|pair| are_alike(pair, 2)) && has_like_corners(frame, grid, rims),
    }
}

/// Some games keep one frame for all their sizes. Bare ground in it is no part of a board whose empty cells show.
fn is_in_larger_frame(frame: &Frame, grid: &Grid, rims: [[Rim; 2]; 2]) -> bool {
    let (Some(x), Some(y)) = (gutters(grid.columns()).next(), gutters(grid.rows()).next()) else { return false };
    let is_drawn_empty = |cell: Rect| {
        let stands_out = contrast(colour_at(frame, cell.centre().x, cell.centre().y), colour_at(frame, x, y)) >= STEP;
        stands_out && numeral::read(frame, cell) == Writing::Blank
    };
    rims.iter().all(|pair| matches!(pair, [Rim::Frame { .. }, Rim::Open]))
        && grid.size().cells().any(|cell| is_drawn_empty(grid.cell(cell)))
}

/// Whether a frame runs all round the grid, equally wide on opposite sides.
pub fn is_framed(frame: &Frame, grid: &Grid) -> bool {
    let is_even = |pair: [Rim; 2]| matches!(pair, [Rim::Frame { width: a, .. }, Rim::Frame { width: b, .. }] if (a - b).abs() <= 4);
    rims(frame, grid).into_iter().all(is_even)
}

/// Left and right, and then above and below.
fn rims(frame: &Frame, grid: &Grid) -> [[Rim; 2]; 2] {
    [Axis::X, Axis::Y].map(|axis| [-1, 1].map(|outwards| rim(frame, grid, axis, outwards)))
}

/// On the side towards which `outwards`, 1 or -1, leads along `axis`.
fn rim(frame: &Frame, grid: &Grid, axis: Axis, outwards: i32) -> Rim {
    let [lines, crossing] = if axis == Axis::X { [grid.columns(), grid.rows()] } else { [grid.rows(), grid.columns()] };
    let gap = lines[1].start - lines[0].end;
    let outer = if outwards > 0 { lines[lines.len() - 1] } else { lines[0] };
    let first = if outwards > 0 { outer.end } else { outer.start - 1 };
    let limits = axis.of(Rect::of(frame));
    let room = if outwards > 0 { limits.end - first } else { first + 1 };
    let reach = room.min(gap + outer.len() / 2);
    let colour = |distance: i32, across: i32| {
        let point = axis.point(first + distance * outwards, across);
        colour_at(frame, point.x, point.y)
    };
    // How far out the colour changes. The cell's own edge is passed over, since it may be blurred.
    let run = |across: i32| {
        (3..reach).find(|&at| contrast(colour(at - 2, across), colour(at, across)) >= STEP).unwrap_or(reach)
    };
    let (gutter_run, gutter) = gutters(crossing).map(|across| (run(across), across)).max().expect("a grid has gutters");
    let begins_cell = |(cell, gutter): (&Span, i32)| {
        let [on_cell, on_gutter] = [cell.at(0.5), gutter].map(|across| colour(gap + 2, across));
        let cell_run = run(cell.at(0.5));
        // A frame ends at one distance all along, however the tiles' glow tints the page beyond it.
        let gutters_go_on = gutter_run > cell_run + 2;
        (cell_run - gap).abs() <= 2 + gap / 5 && gutters_go_on && contrast(on_cell, on_gutter) >= STEP
    };
    if room > gap + 2 && crossing.iter().zip(gutters(crossing)).all(begins_cell) {
        Rim::Cells
    } else if gutter_run < reach {
        Rim::Frame { width: gutter_run, page: colour(gutter_run + 2, gutter) }
    } else if room <= gap + 5 {
        Rim::Edge
    } else {
        Rim::Open
    }
}

/// A frame that was cut just where the next line would begin has lost two of its round corners.
fn has_like_corners(frame: &Frame, grid: &Grid, [across, down]: [[Rim; 2]; 2]) -> bool {
    let ends = |side: Span, rims: [Rim; 2]| match rims {
        [Rim::Frame { width: before, .. }, Rim::Frame { width: after, .. }] => {
            Some([side.start - before, side.end - 1 + after])
        }
        _ => None,
    };
    let (Some([left, right]), Some([top, bottom])) = (ends(grid.inner().x, across), ends(grid.inner().y, down)) else {
        return true;
    };
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| colour_at(frame, x, y));
    corners.iter().all(|&corner| contrast(corner, corners[0]) <= PAGE_SPREAD)
}
