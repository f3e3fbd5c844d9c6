//! Detects that a single picture was taken in the middle of a move. On a live screen, comparing two
//! frames does that instead.

use super::{
    BoardDetection, Colour, DetectionFailure, Frame, Rect, TileAppearance,
    appearance::numeral_colour,
    colour_at, contrast,
    finder::{Axis, side_contrasts},
    geometry::ScaledTolerance,
    median_colour,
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
/// A square that is inset by less than this percentage of the cell's side is larger than any plain
/// part of a digit.
const MAX_LARGE_INSET_PERCENT: i32 = 40;
/// A square that is inset by this much leaves the outer tile's fill where that is sampled.
const MIN_SMALL_INSET_PERCENT: i32 = 20;
/// How far to each side of a large inner tile's edge the colours are sampled, to be clear of its
/// blur.
const RING_OFFSET_PX: i32 = 2;
/// The smallest inner tile reaches this far from the middle. Less would be a single noisy pixel.
const MIN_RING_RADIUS_PX: i32 = 2;
/// How far apart the colours inside and outside an inner tile are sampled, to be clear of its blur.
const RING_GAPS_PX: [i32; 3] = [3, 4, 5];
/// How many of the samples outside may have its colour. With more, that is the numeral's.
const MAX_OUTSIDE_PERCENT: usize = 10;
/// The least contrast between an inner tile and any blend of the outer one's fill and numeral. The
/// original's 2 and 4 differ by twice as much.
const MIN_INNER_TILE_CONTRAST: u8 = 8;
/// How many of the samples along an inner tile's sides must have its colour. Its own numeral may
/// reach the others.
const MIN_RING_PERCENT: usize = 75;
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
        let inside = colour(-FILL_INSET_PX);
        // The border and the glow of a tile that lies underneath may interrupt the fill and tint
        // it. If it lies beyond both sides, it is the ground of a tile that is only an outline.
        let has_fill = |distance: i32| contrast(colour(distance), inside) < MIN_SHARP_CONTRAST;
        let is_fill_beyond = has_fill(FILL_INSET_PX) && !has_fill(-span.len() - FILL_INSET_PX);
        let start = if is_fill_beyond {
            FILL_INSET_PX
        } else {
            -FILL_INSET_PX
        };
        let fill = colour(start);
        let fill_end = (start..span.len() / 2)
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
        .filter(|&index| {
            has_large_inner_tile(frame, tiles[index]) || has_small_inner_tile(frame, tiles[index])
        })
        .collect();
    if tiles.len() > 1 && stacked.len() == tiles.len() {
        None
    } else {
        stacked.first().copied()
    }
}

/// Whether four straight edges run round the middle of `cell`, with one colour inside them and
/// another outside.
fn has_large_inner_tile(frame: &Frame, cell: Rect) -> bool {
    let side = cell.x.len().min(cell.y.len());
    let is_uniform = |ring: &[Colour]| {
        ring.iter()
            .all(|&colour| contrast(colour, ring[0]) < MIN_EDGE_CONTRAST)
    };
    (side / MIN_INSET_DIVISOR..side * MAX_LARGE_INSET_PERCENT / 100).any(|inset| {
        let inside = ring_colours(frame, cell.grown(-inset - RING_OFFSET_PX));
        let outside = ring_colours(frame, cell.grown(-inset + RING_OFFSET_PX));
        is_uniform(&inside)
            && is_uniform(&outside)
            && contrast(inside[0], outside[0]) >= MIN_SHARP_CONTRAST
    })
}

/// Whether a square in the middle of `cell` is outlined by one colour, which ends there and is
/// neither the tile's nor its numeral's. The square may be tiny, and lie on the numeral.
fn has_small_inner_tile(frame: &Frame, cell: Rect) -> bool {
    let side = cell.x.len().min(cell.y.len());
    let fill = TileAppearance::from_cell(frame, cell).colour;
    let ink = numeral_colour(frame, cell, fill);
    (side * MIN_SMALL_INSET_PERCENT / 100..=side / 2 - MIN_RING_RADIUS_PX).any(|inset| {
        let inside = ring_colours(frame, cell.grown(-inset));
        let colour = median_colour(&inside);
        let novelty = distance_from_blends(colour, fill, ink);
        let percent_alike = |ring: &[Colour]| {
            let alike = ring.iter().filter(|&&c| contrast(c, colour) <= novelty / 2);
            alike.count() * 100 / ring.len()
        };
        // In a gradient, the colours outside would be new too. Dithering spares only some rings.
        let is_outside = |gap: i32| {
            let outside = ring_colours(frame, cell.grown(-inset + gap));
            percent_alike(&outside) <= MAX_OUTSIDE_PERCENT
                && distance_from_blends(median_colour(&outside), fill, ink) <= novelty / 3
        };
        novelty >= MIN_INNER_TILE_CONTRAST
            && percent_alike(&inside) >= MIN_RING_PERCENT
            && RING_GAPS_PX.into_iter().all(is_outside)
    })
}

/// The contrast between `colour` and the nearest one on the line from `a` through `b`.
fn distance_from_blends(colour: Colour, a: Colour, b: Colour) -> u8 {
    let from_a = |other: Colour| [0, 1, 2].map(|c| f32::from(other[c]) - f32::from(a[c]));
    let dot = |u: [f32; 3], v: [f32; 3]| u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
    let line = from_a(b);
    let share = (dot(from_a(colour), line) / dot(line, line).max(1.0)).max(0.0);
    let blend = [0, 1, 2].map(|c| (f32::from(a[c]) + share * line[c]).round() as u8);
    contrast(colour, blend)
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
