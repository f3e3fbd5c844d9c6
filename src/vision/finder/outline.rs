//! Measures whether a straight edge runs where a cell's side should be.

use std::ops::RangeInclusive;

use super::Axis;
use crate::vision::{
    Frame, Rect, contrast,
    geometry::{PixelSpan, ScaledTolerance},
};

/// How far a side may lie from where it is expected, for a cell's length. A wider search would
/// find numerals and the sides of the next cell.
const SIDE_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: 3,
    divisor: 25,
};
/// How far a side may deviate from a straight line, as that of a round tile does. With more, the
/// scattered edges of text would pass for a side.
const BEND_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: 1,
    divisor: 70,
};
/// A side this near the picture's edge counts as lying on it, with too little beyond to compare.
const PICTURE_EDGE_TOLERANCE_PX: i32 = 2;
/// Where a side is sampled, as fractions of its length: only in the middle, where a round tile has
/// a side too.
const SIDE_SAMPLE_FRACTIONS: [f32; 7] = [0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65];
/// How many of those samples may miss a solid side, so that one flaw does not hide it.
const MAX_MISSES: usize = 1;
/// How many may miss a dashed or wavy side.
const MAX_LENIENT_MISSES: usize = 5;

/// Where each cell is sampled for snapping, in twentieths of its side. This leaves out the corners,
/// which may be round.
const SNAP_SAMPLE_TWENTIETHS: RangeInclusive<i32> = 3..=17;
/// The most that one sample adds to an edge's strength, so that a faint edge along a whole line
/// outweighs a numeral's short, sharp one.
const MAX_SAMPLE_CONTRAST: u8 = 12;
/// The strength, as a percentage of the strongest nearby, from which any edge is snapped to. It is
/// high because the edges inside a cell belong to numerals.
const MIN_CLEAR_EDGE_PERCENT: u32 = 70;
/// The same for a local peak that is not inside the cell. It is low, or a round tile's short side
/// would lose to the board's frame.
const MIN_OUTER_PEAK_PERCENT: u32 = 20;

/// The contrast of the left, right, top and bottom sides of `cell`. A side on the picture's own
/// edge gives 255, so that a tight crop can be read; a side beyond it gives 0.
pub fn side_contrasts(frame: &Frame, cell: Rect) -> [u8; 4] {
    side_contrasts_ignoring(frame, cell, MAX_MISSES)
}

/// Like [`side_contrasts`], but part of a side is enough, as with a dashed or wavy line.
pub fn lenient_side_contrasts(frame: &Frame, cell: Rect) -> [u8; 4] {
    side_contrasts_ignoring(frame, cell, MAX_LENIENT_MISSES)
}

fn side_contrasts_ignoring(frame: &Frame, cell: Rect, misses: usize) -> [u8; 4] {
    [
        side_contrast(frame, cell, Axis::X, cell.x.start, misses),
        side_contrast(frame, cell, Axis::X, cell.x.end, misses),
        side_contrast(frame, cell, Axis::Y, cell.y.start, misses),
        side_contrast(frame, cell, Axis::Y, cell.y.end, misses),
    ]
}

/// The contrast of the best straight edge near position `side` on `axis`. An edge's contrast is
/// that of its weakest sample, after the `misses` weakest are left out.
fn side_contrast(frame: &Frame, cell: Rect, axis: Axis, side: i32, misses: usize) -> u8 {
    let picture = axis.span_of(Rect::of_frame(frame));
    if (side - picture.start).abs() <= PICTURE_EDGE_TOLERANCE_PX
        || (side - picture.end).abs() <= PICTURE_EDGE_TOLERANCE_PX
    {
        return u8::MAX;
    }
    if !picture.range().contains(&side) {
        return 0;
    }
    let samples = SIDE_SAMPLE_FRACTIONS.map(|fraction| axis.other().span_of(cell).at(fraction));
    let tolerance = SIDE_TOLERANCE.for_length(axis.span_of(cell).len());
    let bend = BEND_TOLERANCE.for_length(axis.span_of(cell).len());
    (side - tolerance..=side + tolerance)
        .step_by(bend as usize)
        .map(|edge| {
            let mut contrasts = samples.map(|across| {
                (edge - bend..=edge + bend)
                    .map(|at| contrast_between(frame, axis, at - 1, at + 1, across))
                    .max()
                    .unwrap_or(0)
            });
            *contrasts.select_nth_unstable(misses).1
        })
        .max()
        .unwrap_or(0)
}

/// Moves both ends of `line` onto the edges that its cells share. `crossing` holds the lines of the
/// other axis. Of several edges, such as a border's and a gutter's, the innermost wins. An end with
/// no edge nearby stays where it is.
pub fn snap_to_edges(
    frame: &Frame,
    axis: Axis,
    line: PixelSpan,
    crossing: &[PixelSpan],
) -> PixelSpan {
    let samples: Vec<i32> = crossing
        .iter()
        .flat_map(|cell| SNAP_SAMPLE_TWENTIETHS.map(|step| cell.at(step as f32 / 20.0)))
        .collect();
    let tolerance = SIDE_TOLERANCE.for_length(line.len());
    PixelSpan {
        start: snap_end(frame, axis, &samples, line.start, -1, tolerance),
        end: snap_end(frame, axis, &samples, line.end, 1, tolerance),
    }
}

/// The position of the innermost edge near `end`, or `end` if there is none. `samples` are the
/// positions across `axis` at which to measure, and `outwards`, 1 or -1, leads out of the cell.
fn snap_end(
    frame: &Frame,
    axis: Axis,
    samples: &[i32],
    end: i32,
    outwards: i32,
    tolerance: i32,
) -> i32 {
    let strength_at = |at: i32| -> u32 {
        samples
            .iter()
            .map(|&across| contrast_between(frame, axis, at - 1, at, across))
            .map(|contrast| u32::from(contrast.min(MAX_SAMPLE_CONTRAST)))
            .sum()
    };
    let offsets = -tolerance / 2 - 1..=2 * tolerance;
    let strengths: Vec<u32> = offsets
        .clone()
        .map(|offset| strength_at(end + offset * outwards))
        .collect();
    let strongest = strengths.iter().copied().max().unwrap_or(0);
    for (offset, &[strength, next]) in offsets.zip(strengths.array_windows()) {
        let is_clear = strength * 100 >= strongest * MIN_CLEAR_EDGE_PERCENT;
        let is_outer_peak = offset >= -1
            && strength >= next
            && strength * 100 >= strongest * MIN_OUTER_PEAK_PERCENT;
        // Any edge needs a mean contrast of at least 1.
        if (is_clear || is_outer_peak) && strength as usize >= samples.len() {
            return end + offset * outwards;
        }
    }
    end
}

/// The contrast between two positions on `axis`, both at `across` on the other axis.
fn contrast_between(frame: &Frame, axis: Axis, from: i32, to: i32, across: i32) -> u8 {
    contrast(
        axis.colour_at(frame, from, across),
        axis.colour_at(frame, to, across),
    )
}
