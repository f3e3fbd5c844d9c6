//! Tells a whole board from part of a larger one, by what lies beyond its outer cells.

use std::cmp::Ordering;

use super::{Axis, CellLattice, side_contrasts};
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
    /// The picture ends after `room` pixels, before another cell could begin.
    Edge { room: i32 },
    /// A line of buttons, each of which lies where a further cell would.
    Buttons,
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
        // A square part of a larger square board is cut both ways, so one whole axis will do.
        let is_large = grid.size().rows() > BoardSize::CLASSIC.rows();
        let gutter = Axis::X.gutter(grid);
        let is_whole_axis = |pair: BorderPair| {
            is_even_frame(pair)
                || matches!(pair, [GridBorder::Edge { .. }, GridBorder::Edge { .. }])
                || is_large && is_frame_at_edge(pair)
                || is_on_open_ground(pair, gutter) && draws_empty_cells(frame, grid)
        };
        borders.into_iter().any(is_whole_axis)
    } else {
        let is_open = borders.as_flattened().contains(&GridBorder::Open);
        borders.into_iter().all(can_border_oblong_board)
            && (!is_open || draws_empty_cells(frame, grid))
            && has_matching_corners(frame, grid, borders)
    }
}

/// Whether the full `grid` may be only the tiles of a larger board that does not draw its empty
/// cells: another tile stands in line with it, or it lies in a corner of a larger ground.
pub fn may_be_in_larger_board(frame: &Frame, grid: &CellGrid) -> bool {
    let borders = classify_borders(frame, grid);
    let is_off_centre = |pair: &BorderPair| {
        let has_frame = pair
            .iter()
            .any(|border| matches!(border, GridBorder::Frame { .. }));
        has_frame && pair.contains(&GridBorder::Open)
    };
    let has_tile_beyond = |axis: Axis| {
        let [lines, crossing] = axis.lines_and_crossing(grid);
        let pitch = lines[1].start - lines[0].start;
        let next_lines = [
            lines[0].shifted(-pitch),
            lines[lines.len() - 1].shifted(pitch),
        ];
        let mut cells = next_lines
            .into_iter()
            .flat_map(|line| crossing.iter().map(move |&across| axis.rect(line, across)));
        cells.any(|cell| {
            Rect::of_frame(frame).encloses(cell)
                && side_contrasts(frame, cell)
                    .iter()
                    .all(|&side| side >= MIN_EDGE_CONTRAST)
                && matches!(numeral::read(frame, cell), NumeralReading::Numeral { .. })
        })
    };
    borders.iter().all(is_off_centre) || has_tile_beyond(Axis::X) || has_tile_beyond(Axis::Y)
}

/// Whether a straight edge, the picture's or a window's, may hide more cells of `lattice`: at some
/// side, no more than a gutter shows, and the opposite side is unlike it.
pub fn is_cut_by_edge(frame: &Frame, lattice: &CellLattice) -> bool {
    let Some(grid) = lattice.as_grid() else {
        return true;
    };
    let is_even = |pair: BorderPair| can_border_oblong_board(pair) && grid.size().is_square();
    let gutter = Axis::X.gutter(&grid);
    let is_cut = |border: GridBorder, opposite: GridBorder| match border {
        GridBorder::Cells | GridBorder::Edge { .. } => true,
        // Opposite open ground, this may as well be the board's own border.
        GridBorder::Frame { width, .. } => {
            width <= gutter + MAX_CROP_MARGIN_PX && opposite != GridBorder::Open
        }
        GridBorder::Open | GridBorder::Buttons => false,
    };
    let [left_right, top_bottom] = classify_borders(frame, &grid);
    // A board is seldom less than square, so it is the shorter axis that would be cut.
    let suspects = match grid.size().columns().cmp(&grid.size().rows()) {
        Ordering::Less => vec![left_right],
        Ordering::Greater => vec![top_bottom],
        Ordering::Equal => vec![left_right, top_bottom],
    };
    suspects
        .into_iter()
        .all(|[a, b]| !is_even([a, b]) && (is_cut(a, b) || is_cut(b, a)))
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

/// Whether one side has a frame, and the picture ends where that of the other side would.
fn is_frame_at_edge(pair: BorderPair) -> bool {
    match pair {
        [GridBorder::Frame { width, .. }, GridBorder::Edge { room }]
        | [GridBorder::Edge { room }, GridBorder::Frame { width, .. }] => {
            (width - room).abs() <= EDGE_BLUR_PX
        }
        _ => false,
    }
}

/// Whether the ground goes on for more than a `gutter` at both sides, or at one, as in games that
/// keep one frame for all their sizes.
fn is_on_open_ground(pair: BorderPair, gutter: i32) -> bool {
    let is_cut = |border: &GridBorder| matches!(border, GridBorder::Edge { .. });
    let is_open = |border: &GridBorder| match *border {
        GridBorder::Frame { width, .. } => width > gutter + MAX_CROP_MARGIN_PX,
        other => other == GridBorder::Open,
    };
    pair.iter().any(is_open) && !pair.iter().any(is_cut)
}

/// Whether some blank cell stands out from the gutters. Otherwise bare ground beside the grid could
/// be more empty cells.
fn draws_empty_cells(frame: &Frame, grid: &CellGrid) -> bool {
    let [x, y] = [grid.columns(), grid.rows()]
        .map(|lines| gutter_centres(lines).next().expect("a grid has gutters"));
    let is_drawn_empty = |cell: Rect| {
        let fill = colour_at(frame, cell.centre().x, cell.centre().y);
        contrast(fill, colour_at(frame, x, y)) >= MIN_EDGE_CONTRAST
            && numeral::read(frame, cell) == NumeralReading::Blank
    };
    let mut cells = grid.size().cells();
    cells.any(|cell| is_drawn_empty(grid.cell(cell)))
}

/// The left and right borders, and then the top and bottom ones.
fn classify_borders(frame: &Frame, grid: &CellGrid) -> [BorderPair; 2] {
    [Axis::X, Axis::Y]
        .map(|axis| [-1, 1].map(|outwards| classify_border(frame, grid, axis, outwards)))
}

/// The border at one end of `axis`. `outwards` is -1 for the left or top, and 1 for the right or
/// bottom.
fn classify_border(frame: &Frame, grid: &CellGrid, axis: Axis, outwards: i32) -> GridBorder {
    let [lines, crossing] = axis.lines_and_crossing(grid);
    let gap = axis.gutter(grid);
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
    // Buttons are words, and the ground that shows between them shows behind them too.
    let is_button = |(across, gutter): (&PixelSpan, i32)| {
        let next = outer_line.shifted((outer_line.len() + gap) * outwards);
        let behind = colour(gap + next.len() + gap / 2, across.at(0.5));
        room > gap + next.len() + gap / 2
            && contrast(behind, colour(gap + EDGE_BLUR_PX, gutter)) < MIN_EDGE_CONTRAST
            && numeral::read(frame, axis.rect(next, *across)) == NumeralReading::Illegible
    };
    // If these differ, the gutters' colour ends with the cells, and left no run to measure.
    let ground = colour(EDGE_BLUR_PX + 1, longest_gutter);
    let inner_gutter = colour(-outer_line.len() / 2, longest_gutter);
    let lines_beyond = || crossing.iter().zip(gutter_centres(crossing));
    let has_cells = room > gap + EDGE_BLUR_PX && lines_beyond().all(begins_cell);
    if has_cells && lines_beyond().all(is_button) {
        GridBorder::Buttons
    } else if has_cells {
        GridBorder::Cells
    } else if gutter_run < max_distance {
        GridBorder::Frame {
            width: gutter_run,
            page: colour(gutter_run + EDGE_BLUR_PX, longest_gutter),
        }
    } else if room <= gap + MAX_CROP_MARGIN_PX {
        GridBorder::Edge { room }
    } else if contrast(ground, inner_gutter) > PAGE_COLOUR_TOLERANCE {
        GridBorder::Frame {
            width: 0,
            page: ground,
        }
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
