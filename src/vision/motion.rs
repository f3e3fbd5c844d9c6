//! Detects that a single picture was taken in the middle of a move. On a live screen, comparing two
//! frames does that instead.

use super::{
    BoardDetection, Colour, DetectionFailure, Frame, Rect, colour_at, contrast,
    finder::{Axis, side_contrasts},
    geometry::ScaledTolerance,
};
use crate::game::Cell;

/// The least contrast at which a tile's fill ends. Below it, compression noise would end it early.
const MIN_EDGE_CONTRAST: u8 = 6;
/// The least contrast of a sharp edge, as opposed to a glow or a gradient.
const MIN_SHARP_CONTRAST: u8 = 2 * MIN_EDGE_CONTRAST;
/// How far a tile may be off centre and still be at rest, for the length of the longest cell. With
/// less, a still board whose cells were found inexactly would be rejected.
const OFFSET_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: 3,
    divisor: 60,
};
/// In a blurred picture a cell may be found a few pixels too short, and its tile then reaches
/// beyond it. The shortfall is excused up to the longest cell's length divided by this.
const SHORTFALL_DIVISOR: i32 = 20;
/// A tile with no more offset than this is centred, apart from rounding.
const MAX_CENTRED_OFFSET_PX: i32 = 1;
/// A tile with fewer sharp sides has nearly the gutters' colour, and would seem to run on to its
/// neighbour.
const MIN_SHARP_SIDES: usize = 2;
/// How far inside its cell a tile's fill is sampled, to be clear of a blurred edge.
const FILL_INSET_PX: i32 = 3;
/// Where an overhang is measured, as fractions of the tile's side. All three must show it, so an
/// overflowing numeral does not count.
const OVERHANG_SAMPLE_FRACTIONS: [f32; 3] = [0.2, 0.5, 0.8];
/// An inner tile is inset by at least the cell's side divided by this. Nearer the outline, an edge
/// may be the tile's own border.
const MIN_INSET_DIVISOR: i32 = 16;
/// An inner tile is inset by less than this percentage of the cell's side. A smaller square may be
/// part of a digit.
const MAX_INSET_PERCENT: i32 = 40;
/// How far to each side of an inner tile's edge the colours are sampled, to be clear of its blur.
const RING_OFFSET_PX: i32 = 2;
/// Where each side of an inner tile is sampled, as fractions of it. The corners may be round.
const RING_SAMPLE_FRACTIONS: [f32; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];

/// Turns a board into [`DetectionFailure::Moving`] if, in `frame`, one of its tiles is off its
/// place or has another on top of it. Any other `detection` is returned unchanged.
pub fn reject_if_moving(frame: &Frame, detection: BoardDetection) -> BoardDetection {
    let BoardDetection::Board(detected, board) = &detection else {
        return detection;
    };
    let grid = &detected.grid;
    if grid.text_style().is_some() {
        return detection;
    }
    let occupied: Vec<Cell> = board
        .cells()
        .filter(|&cell| !board[cell].is_empty())
        .collect();
    let tiles: Vec<Rect> = occupied.iter().map(|&cell| grid.cell(cell)).collect();
    let moving = find_displaced_tile(frame, &tiles, Axis::X)
        .or_else(|| find_displaced_tile(frame, &tiles, Axis::Y))
        .or_else(|| find_stacked_tile(frame, &tiles));
    match moving {
        Some(index) => BoardDetection::Failed(DetectionFailure::Moving(
            grid.outer_bounds(),
            occupied[index],
        )),
        None => detection,
    }
}

/// The index of the first tile that reaches into the gutter at only one end of `axis`.
fn find_displaced_tile(frame: &Frame, tiles: &[Rect], axis: Axis) -> Option<usize> {
    let longest = tiles.iter().map(|&tile| axis.span_of(tile).len()).max()?;
    let offsets: Vec<i32> = tiles
        .iter()
        .map(|&tile| (overhang(frame, tile, axis, 1) - overhang(frame, tile, axis, -1)).abs())
        .collect();
    // In a photograph, or where the tiles have a border on one side, most of them seem displaced.
    let centred = offsets
        .iter()
        .filter(|&&offset| offset <= MAX_CENTRED_OFFSET_PX)
        .count();
    if 2 * centred < tiles.len() - 1 {
        return None;
    }
    tiles.iter().zip(offsets).position(|(&tile, offset)| {
        let shortfall = (longest - axis.span_of(tile).len()).min(longest / SHORTFALL_DIVISOR);
        offset > OFFSET_TOLERANCE.for_length(longest) + shortfall
    })
}

/// How many pixels a tile's fill continues beyond `cell` before it ends at a sharp edge, or 0 if
/// there is none. `outwards` is -1 for the start of `axis` and 1 for its end.
fn overhang(frame: &Frame, cell: Rect, axis: Axis, outwards: i32) -> i32 {
    let sharp_sides = side_contrasts(frame, cell)
        .into_iter()
        .filter(|&side| side >= MIN_SHARP_CONTRAST)
        .count();
    if sharp_sides < MIN_SHARP_SIDES {
        return 0;
    }
    let span = axis.span_of(cell);
    let side = if outwards > 0 {
        span.end - 1
    } else {
        span.start
    };
    let overhang_at = |fraction: f32| {
        let across = axis.other().span_of(cell).at(fraction);
        let colour = |distance: i32| axis.colour_at(frame, side + distance * outwards, across);
        let fill = colour(-FILL_INSET_PX);
        let fill_end = (1 - FILL_INSET_PX..span.len() / 2)
            .find(|&distance| contrast(colour(distance), fill) >= MIN_EDGE_CONTRAST);
        match fill_end {
            Some(end) if contrast(colour(end - 1), colour(end + 1)) >= MIN_SHARP_CONTRAST => {
                (end - 1).max(0)
            }
            _ => 0,
        }
    };
    OVERHANG_SAMPLE_FRACTIONS
        .map(overhang_at)
        .into_iter()
        .min()
        .unwrap_or(0)
}

/// The index of the first tile that has a smaller one in its middle. `None` also if there are
/// several tiles and all have one, since that is then how the game draws them.
fn find_stacked_tile(frame: &Frame, tiles: &[Rect]) -> Option<usize> {
    let stacked: Vec<usize> = (0..tiles.len())
        .filter(|&index| has_inner_tile(frame, tiles[index]))
        .collect();
    if tiles.len() > 1 && stacked.len() == tiles.len() {
        None
    } else {
        stacked.first().copied()
    }
}

/// Whether four straight edges run round the middle of `cell`, with one colour inside them and
/// another outside.
fn has_inner_tile(frame: &Frame, cell: Rect) -> bool {
    let side = cell.x.len().min(cell.y.len());
    let is_uniform = |ring: &[Colour]| {
        ring.iter()
            .all(|&colour| contrast(colour, ring[0]) < MIN_EDGE_CONTRAST)
    };
    (side / MIN_INSET_DIVISOR..side * MAX_INSET_PERCENT / 100).any(|inset| {
        let inside = ring_colours(frame, cell.grown(-inset - RING_OFFSET_PX));
        let outside = ring_colours(frame, cell.grown(-inset + RING_OFFSET_PX));
        is_uniform(&inside)
            && is_uniform(&outside)
            && contrast(inside[0], outside[0]) >= MIN_SHARP_CONTRAST
    })
}

/// Samples of the colours along the four sides of `rect`.
fn ring_colours(frame: &Frame, Rect { x, y }: Rect) -> Vec<Colour> {
    RING_SAMPLE_FRACTIONS
        .into_iter()
        .flat_map(|fraction| {
            [
                colour_at(frame, x.at(fraction), y.start),
                colour_at(frame, x.at(fraction), y.end - 1),
                colour_at(frame, x.start, y.at(fraction)),
                colour_at(frame, x.end - 1, y.at(fraction)),
            ]
        })
        .collect()
}
