//! A cell's appearance in a few hundred bytes.

use std::array;

use super::{Colour, Frame, Rect, colour_at, contrast, median_colour};

const PATTERN_WIDTH: usize = 12;
const PATTERN_HEIGHT: usize = 8;

/// Where the fill is sampled, as shares of the cell: above and below any numeral, inside even
/// a round tile, and clear of the glow along its sides.
pub const FILL_X_FRACTIONS: [f32; 2] = [0.32, 0.68];
pub const FILL_Y_FRACTIONS: [f32; 2] = [0.15, 0.85];

/// The fill colour at the four sampling places, by row and column.
pub fn sample_fills(frame: &Frame, cell: Rect) -> [[Colour; 2]; 2] {
    FILL_Y_FRACTIONS.map(|down| {
        FILL_X_FRACTIONS.map(|across| {
            let samples: [Colour; 15] = array::from_fn(|index| {
                let point = cell.at([
                    across + 0.04 * ((index % 5) as f32 - 2.0),
                    down + 0.02 * ((index / 5) as f32 - 1.0),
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
    /// Under half the difference between the classic game's closest tiles.
    const COLOUR_TOLERANCE: u8 = 6;

    /// `cell` lies inside `frame`.
    pub fn from_cell(frame: &Frame, cell: Rect) -> Self {
        let colour = median_colour(sample_fills(frame, cell).as_flattened());
        let middle = Rect {
            x: cell.x.part(0.08, 0.92),
            y: cell.y.part(0.2, 0.8),
        };
        let share = |index: usize, of: usize| index as f32 / of as f32;
        let boxes: [_; PATTERN_WIDTH] = array::from_fn(|at| {
            middle
                .x
                .part(share(at, PATTERN_WIDTH), share(at + 1, PATTERN_WIDTH))
                .shifted(-cell.x.start)
        });
        let stride = 1 + cell.y.len() as usize / 150;
        let mut pattern = [[0; 3]; PATTERN_WIDTH * PATTERN_HEIGHT];
        let mut sums = vec![0u32; cell.x.len() as usize * 4];
        for (at, means) in pattern.chunks_exact_mut(PATTERN_WIDTH).enumerate() {
            let lines = middle
                .y
                .part(share(at, PATTERN_HEIGHT), share(at + 1, PATTERN_HEIGHT))
                .range()
                .step_by(stride);
            sums.fill(0);
            for y in lines.clone() {
                sums.iter_mut()
                    .zip(cell.row_bytes(frame, y))
                    .for_each(|(sum, &byte)| *sum += u32::from(byte));
            }
            for (mean, span) in means.iter_mut().zip(boxes) {
                let total = |channel: usize| {
                    span.range()
                        .map(|x| sums[x as usize * 4 + channel])
                        .sum::<u32>()
                };
                *mean = array::from_fn(|channel| {
                    (total(channel) / (span.len() as u32 * lines.len() as u32)) as u8
                });
            }
        }
        Self { colour, pattern }
    }

    /// The colour at the very middle, which no neighbour's glow reaches.
    pub fn centre_colour(&self) -> Colour {
        self.pattern[PATTERN_HEIGHT / 2 * PATTERN_WIDTH + PATTERN_WIDTH / 2]
    }

    pub fn has_colour_of(&self, other: &Self) -> bool {
        self.has_fill(other.colour)
    }

    pub(super) fn has_fill(&self, colour: Colour) -> bool {
        contrast(self.colour, colour) <= Self::COLOUR_TOLERANCE
    }

    /// The same drawing, but for rounding.
    pub fn matches(&self, other: &Self) -> bool {
        self.is_within(3, other)
    }

    /// The same drawing, though a neighbour may glow on it.
    pub fn nearly_matches(&self, other: &Self) -> bool {
        self.is_within(14, other)
    }

    fn is_within(&self, tolerance: u8, other: &Self) -> bool {
        self.has_colour_of(other)
            && self
                .pattern
                .iter()
                .zip(&other.pattern)
                .all(|(&a, &b)| contrast(a, b) <= tolerance)
    }

    /// The same picture, though a pixel aside or in another light. Two numerals can resemble
    /// each other, so this serves only where none can be read.
    pub fn resembles(&self, other: &Self) -> bool {
        let light: [f32; 3] = array::from_fn(|c| {
            (f32::from(other.colour[c]) + 1.0) / (f32::from(self.colour[c]) + 1.0)
        });
        let (mut difference, mut detail) = (0.0, 0.0);
        for (own, theirs) in self.pattern.iter().zip(&other.pattern) {
            for c in 0..3 {
                difference += (f32::from(own[c]) * light[c] - f32::from(theirs[c])).abs();
                detail += f32::from(theirs[c].abs_diff(other.colour[c]));
            }
        }
        difference < 0.12 * detail
    }
}
