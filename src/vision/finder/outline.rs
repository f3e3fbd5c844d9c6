//! Evidence that a straight edge runs where a cell's side should be.

use crate::vision::{Frame, Point, Rect, colour_at, contrast, geometry::PixelSpan};

/// Across or down the picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    pub fn other(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }

    pub fn span_of(self, rect: Rect) -> PixelSpan {
        if self == Self::X { rect.x } else { rect.y }
    }

    pub fn rect(self, own: PixelSpan, other: PixelSpan) -> Rect {
        if self == Self::X {
            Rect { x: own, y: other }
        } else {
            Rect { x: other, y: own }
        }
    }

    pub fn point(self, along: i32, across: i32) -> Point {
        if self == Self::X {
            Point {
                x: along,
                y: across,
            }
        } else {
            Point {
                x: across,
                y: along,
            }
        }
    }

    /// The contrast between two places on this axis, both at `across` on the other.
    fn contrast_between(self, frame: &Frame, from: i32, to: i32, across: i32) -> u8 {
        let colour = |along| {
            if self == Self::X {
                colour_at(frame, along, across)
            } else {
                colour_at(frame, across, along)
            }
        };
        contrast(colour(from), colour(to))
    }
}

/// How far a side may lie from where it is expected.
fn side_tolerance(cell: PixelSpan) -> i32 {
    3 + cell.len() / 25
}

/// The contrast of the left, right, top and bottom sides of `cell`. A side on the frame's own
/// edge counts as sharp, so that a tight crop reads; one beyond it counts as missing.
pub fn side_contrasts(frame: &Frame, cell: Rect) -> [u8; 4] {
    side_contrasts_ignoring(frame, cell, 1)
}

/// Like [`side_contrasts`], but a trace of a side will do, as a dashed or wavy line leaves.
pub fn lenient_side_contrasts(frame: &Frame, cell: Rect) -> [u8; 4] {
    side_contrasts_ignoring(frame, cell, 5)
}

/// Of seven places along each side, the weakest `flaws` are left out.
fn side_contrasts_ignoring(frame: &Frame, cell: Rect, flaws: usize) -> [u8; 4] {
    let side = |axis: Axis, at: i32| {
        let (limits, slack) = (
            axis.span_of(Rect::of_frame(frame)),
            side_tolerance(axis.span_of(cell)),
        );
        if (at - limits.start).abs() <= 2 || (at - limits.end).abs() <= 2 {
            return u8::MAX;
        }
        if !limits.range().contains(&at) {
            return 0;
        }
        // Only the middle of the side, where a round tile has one too.
        let across = [0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65]
            .map(|share| axis.other().span_of(cell).at(share));
        let bend = 1 + axis.span_of(cell).len() / 70;
        let straight_edge = |middle: i32| {
            let sharpest = |across| {
                (middle - bend..=middle + bend)
                    .map(|at| axis.contrast_between(frame, at - 1, at + 1, across))
                    .max()
            };
            let mut steps = across.map(|across| sharpest(across).unwrap_or(0));
            *steps.select_nth_unstable(flaws).1
        };
        (at - slack..=at + slack)
            .step_by(bend as usize)
            .map(straight_edge)
            .max()
            .unwrap_or(0)
    };
    [
        side(Axis::X, cell.x.start),
        side(Axis::X, cell.x.end),
        side(Axis::Y, cell.y.start),
        side(Axis::Y, cell.y.end),
    ]
}

/// Moves both ends of `span` onto the edges that the cells of that line share. Of several,
/// such as a border and a gutter, the innermost wins.
pub fn snap_to_edges(
    frame: &Frame,
    axis: Axis,
    span: PixelSpan,
    crossing: &[PixelSpan],
) -> PixelSpan {
    let edge = |at: i32| -> u32 {
        let across = crossing
            .iter()
            .flat_map(|cell| (3..=17).map(|step| cell.at(step as f32 / 20.0)));
        // Capped, so that a faint edge all along outweighs a numeral's sharp one.
        across
            .map(|across| u32::from(axis.contrast_between(frame, at - 1, at, across).min(12)))
            .sum()
    };
    let outwards = |from: i32, step: i32| {
        let places = (-side_tolerance(span) / 2 - 1..=2 * side_tolerance(span))
            .map(|offset| from + offset * step);
        let edges: Vec<(i32, u32)> = places.map(|at| (at, edge(at))).collect();
        let strongest = edges
            .iter()
            .map(|&(_, strength)| strength)
            .max()
            .unwrap_or(0);
        let found = edges.windows(2).find(|pair| {
            let ((at, strength), (_, next)) = (pair[0], pair[1]);
            // Further in lie numerals, so only a clear edge counts there. Further out a weak peak
            // will do, or a round tile's short side would be passed over for the board's frame.
            let is_peak = (at - from) * step >= -1 && strength >= next && strength * 5 >= strongest;
            (is_peak || strength * 10 >= strongest * 7) && strength as usize >= 15 * crossing.len()
        });
        found.map_or(from, |pair| pair[0].0)
    };
    PixelSpan {
        start: outwards(span.start, -1),
        end: outwards(span.end, 1),
    }
}
