//! A cell's appearance in a few hundred bytes, by which a tile is recognised without reading it.

use std::array;

use super::{Colour, Frame, Rect, colour_at, contrast, geometry::PixelSpan, median_colour};

/// The size of [`TileAppearance::pattern`]. Palette files store it, so it is part of their format.
const PATTERN_WIDTH: usize = 12;
const PATTERN_HEIGHT: usize = 8;
/// The pattern skips one more row for each this many of the cell's height, which bounds its cost.
const CELL_PX_PER_ROW_STEP: usize = 150;

/// Where the fill is sampled, as fractions of the cell: above and below any numeral, inside even
/// a round tile, and clear of the glow along its sides.
pub const FILL_X_FRACTIONS: [f32; 2] = [0.32, 0.68];
pub const FILL_Y_FRACTIONS: [f32; 2] = [0.15, 0.85];
/// The distance between the samples at one of those places, as fractions of the cell. They are
/// spread so that a thin stroke covers few of them, yet keep clear of the numeral and the sides.
const FILL_SAMPLE_X_SPACING: f32 = 0.04;
const FILL_SAMPLE_Y_SPACING: f32 = 0.02;

/// Fills within this contrast are the same. It is under half the difference between the classic
/// game's closest tiles.
const COLOUR_TOLERANCE: u8 = 6;
/// How much two patterns of the same drawing may differ through rounding.
const EXACT_PATTERN_TOLERANCE: u8 = 3;
/// How much a neighbour's glow may change a pattern. With more, two numerals on one fill may match.
const GLOW_PATTERN_TOLERANCE: u8 = 14;
/// Patterns resemble each other if they differ by less than this fraction of the picture's own
/// detail. Lower refuses a picture that is shifted by a pixel; higher confuses similar pictures.
const MAX_RESEMBLING_DIFFERENCE: f32 = 0.12;

/// A pixel belongs to a numeral from this contrast on, against the strongest. Weaker ones are its
/// antialiased fringe.
const MIN_INK_STRENGTH_PERCENT: u32 = 70;

/// The fill colour at the four sampling places, by row and column. Each is the median of 5 by 3
/// samples.
pub fn sample_fills(frame: &Frame, cell: Rect) -> [[Colour; 2]; 2] {
    FILL_Y_FRACTIONS.map(|y_fraction| {
        FILL_X_FRACTIONS.map(|x_fraction| {
            let samples: [Colour; 15] = array::from_fn(|index| {
                let point = cell.at([
                    x_fraction + FILL_SAMPLE_X_SPACING * ((index % 5) as f32 - 2.0),
                    y_fraction + FILL_SAMPLE_Y_SPACING * ((index / 5) as f32 - 1.0),
                ]);
                colour_at(frame, point.x, point.y)
            });
            median_colour(&samples)
        })
    })
}

/// A cell's fill, and a thumbnail of its middle.
#[derive(Clone, Debug, PartialEq)]
pub struct TileAppearance {
    /// The fill. It is a median of four places, so a pointer over one does not change it.
    pub colour: Colour,
    /// A thumbnail of the middle, in reading order, which tells apart tiles of one colour.
    pub pattern: [Colour; PATTERN_WIDTH * PATTERN_HEIGHT],
}

impl TileAppearance {
    /// Measures `cell`, which must lie inside `frame`.
    pub fn from_cell(frame: &Frame, cell: Rect) -> Self {
        Self {
            colour: median_colour(sample_fills(frame, cell).as_flattened()),
            pattern: sample_pattern(frame, cell),
        }
    }

    /// The colour at the very middle, which no neighbour's glow reaches.
    pub fn centre_colour(&self) -> Colour {
        self.pattern[PATTERN_HEIGHT / 2 * PATTERN_WIDTH + PATTERN_WIDTH / 2]
    }

    /// Whether the two have the same fill, whatever their patterns.
    pub fn has_colour_of(&self, other: &Self) -> bool {
        self.has_fill(other.colour)
    }

    pub(super) fn has_fill(&self, colour: Colour) -> bool {
        contrast(self.colour, colour) <= COLOUR_TOLERANCE
    }

    /// Whether the two are the same drawing, apart from rounding.
    pub fn matches(&self, other: &Self) -> bool {
        self.matches_within(other, EXACT_PATTERN_TOLERANCE)
    }

    /// Whether the two are the same drawing, allowing for a neighbour's glow on one of them.
    pub fn nearly_matches(&self, other: &Self) -> bool {
        self.matches_within(other, GLOW_PATTERN_TOLERANCE)
    }

    fn matches_within(&self, other: &Self, tolerance: u8) -> bool {
        self.has_colour_of(other)
            && self
                .pattern
                .iter()
                .zip(&other.pattern)
                .all(|(&a, &b)| contrast(a, b) <= tolerance)
    }

    /// Whether the two are the same picture, allowing for a shift by a pixel and for another tint.
    /// Two numerals can resemble each other, so use this only where none can be read.
    pub fn resembles(&self, other: &Self) -> bool {
        let gain: [f32; 3] = array::from_fn(|channel| {
            (f32::from(other.colour[channel]) + 1.0) / (f32::from(self.colour[channel]) + 1.0)
        });
        let mut difference = 0.0;
        let mut detail = 0.0;
        for (own, theirs) in self.pattern.iter().zip(&other.pattern) {
            for c in 0..3 {
                difference += (f32::from(own[c]) * gain[c] - f32::from(theirs[c])).abs();
                detail += f32::from(theirs[c].abs_diff(other.colour[c]));
            }
        }
        difference < MAX_RESEMBLING_DIFFERENCE * detail
    }
}

/// Averages the middle of `cell`, where its numeral is, down to the size of a pattern.
fn sample_pattern(frame: &Frame, cell: Rect) -> [Colour; PATTERN_WIDTH * PATTERN_HEIGHT] {
    let middle = Rect {
        x: cell.x.part(0.08, 0.92),
        y: cell.y.part(0.2, 0.8),
    };
    let column_spans: [_; PATTERN_WIDTH] =
        array::from_fn(|index| nth_part(middle.x, index, PATTERN_WIDTH).shifted(-cell.x.start));
    let row_step = 1 + cell.y.len() as usize / CELL_PX_PER_ROW_STEP;
    let mut pattern = [[0; 3]; PATTERN_WIDTH * PATTERN_HEIGHT];
    // One sum for each RGBA byte of a row of the cell.
    let mut column_sums = vec![0u32; cell.x.len() as usize * 4];
    for (index, means) in pattern.chunks_exact_mut(PATTERN_WIDTH).enumerate() {
        let rows = nth_part(middle.y, index, PATTERN_HEIGHT)
            .range()
            .step_by(row_step);
        column_sums.fill(0);
        for y in rows.clone() {
            for (sum, &byte) in column_sums.iter_mut().zip(cell.row_bytes(frame, y)) {
                *sum += u32::from(byte);
            }
        }
        for (mean, columns) in means.iter_mut().zip(column_spans) {
            *mean = array::from_fn(|channel| {
                let total: u32 = columns
                    .range()
                    .map(|x| column_sums[x as usize * 4 + channel])
                    .sum();
                (total / (columns.len() as u32 * rows.len() as u32)) as u8
            });
        }
    }
    pattern
}

/// The part with this index, of `count` equal parts of `span`.
fn nth_part(span: PixelSpan, index: usize, count: usize) -> PixelSpan {
    span.part(
        index as f32 / count as f32,
        (index + 1) as f32 / count as f32,
    )
}

/// The colour of the numeral in `cell`: the median of those on its middle lines that differ much
/// from `fill`.
pub fn numeral_colour(frame: &Frame, cell: Rect, fill: Colour) -> Colour {
    let xs = cell.x.part(0.15, 0.85).range();
    let ys = [0.4, 0.45, 0.5, 0.55, 0.6].map(|fraction| cell.y.at(fraction));
    let mut colours: Vec<Colour> = ys
        .into_iter()
        .flat_map(|y| xs.clone().map(move |x| colour_at(frame, x, y)))
        .collect();
    let strength = |colour: &Colour| u32::from(contrast(*colour, fill));
    let strongest = colours.iter().map(strength).max().unwrap_or(0);
    colours.retain(|colour| strength(colour) * 100 >= strongest * MIN_INK_STRENGTH_PERCENT);
    median_colour(&colours)
}
