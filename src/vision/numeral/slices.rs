//! Over-segments a line of text into candidate digits. Digits often touch, so no single
//! segmentation is trusted.

use crate::vision::{Rect, geometry::PixelSpan};

/// The size of the raster to which each slice is resampled.
const RASTER_WIDTH: usize = 12;
const RASTER_HEIGHT: usize = 18;
/// The number of network inputs: a slice's raster; its width and height relative to the line's
/// height; and for each side how much ink the cut went through, which tells a 1 from the stem of
/// another digit.
pub const FEATURES: usize = RASTER_WIDTH * RASTER_HEIGHT + 6;
/// A line with more pieces is no numeral. Eight digits with a few doubtful cuts in each stay below
/// this; a photograph does not.
const MAX_PIECES: usize = 40;
/// A narrower run of ink, against the line's height, has no room for two digits and is not cut.
const MIN_CUT_RUN_WIDTH_PERCENT: i32 = 70;
/// A wider slice, against the line's height, is not tried as one digit. A higher limit suits wider
/// fonts, but gives the network more slices to classify.
const MAX_DIGIT_WIDTH_PERCENT: i32 = 140;
/// Cuts lie at least 1/this of the line's height apart. Closer ones only multiply the slices.
const CUT_SPACING_DIVISOR: i32 = 6;
/// However low the line, cuts in neighbouring columns would be the same cut twice.
const MIN_CUT_SPACING_PX: i32 = 2;
/// Scales a slice's relative width, so that the widest digit still fits in a byte.
const WIDTH_FEATURE_SCALE: f32 = 0.7;
/// Each cut's thickness is given on two scales, so that a slight touch shows as well as a thick
/// stroke. The model file is trained for these values.
const COARSE_CUT_FEATURE_SCALE: f32 = 2.0;
const FINE_CUT_FEATURE_SCALE: f32 = 10.0;

/// The network's input for one slice.
pub type DigitFeatures = [u8; FEATURES];

/// One line of ink, and the places where it may be cut into digits.
pub struct NumeralLine {
    /// From 0 to 1, in rows of `stride` pixels.
    intensities: Vec<f32>,
    stride: usize,
    /// Where the line lies in `intensities`.
    bounds: Rect,
    /// The columns between one cut and the next, from the left. Empty if there would be too many.
    pieces: Vec<PixelSpan>,
}

/// A candidate digit: the ink between the cuts with these two indices.
#[derive(Clone, Copy)]
pub struct DigitSlice {
    pub from: usize,
    pub to: usize,
}

impl NumeralLine {
    /// A pixel of at least this intensity counts as ink.
    pub const INK_THRESHOLD: f32 = 0.45;

    /// Cuts the ink within `bounds` at each blank column, and wherever two digits may touch.
    pub fn new(intensities: Vec<f32>, stride: usize, bounds: Rect) -> Self {
        let mut line = Self {
            intensities,
            stride,
            bounds,
            pieces: Vec::new(),
        };
        let inked_columns: Vec<i32> = bounds
            .x
            .range()
            .filter(|&x| bounds.y.range().any(|y| line.is_inked(x, y)))
            .collect();
        for columns in inked_columns.chunk_by(|&left, &right| left + 1 == right) {
            let run = PixelSpan {
                start: columns[0],
                end: columns[0] + columns.len() as i32,
            };
            let cuts: Vec<i32> = [run.start]
                .into_iter()
                .chain(line.candidate_cuts(run))
                .chain([run.end])
                .collect();
            line.pieces.extend(cuts.windows(2).map(|pair| PixelSpan {
                start: pair[0],
                end: pair[1],
            }));
        }
        if line.pieces.len() > MAX_PIECES {
            line.pieces.clear();
        }
        line
    }

    fn intensity(&self, x: i32, y: i32) -> f32 {
        self.intensities[y as usize * self.stride + x as usize]
    }

    fn is_inked(&self, x: i32, y: i32) -> bool {
        self.intensity(x, y) >= Self::INK_THRESHOLD
    }

    /// How many pixels of ink a cut just left of column `x` goes through.
    fn cut_thickness(&self, x: i32) -> f32 {
        if x <= self.bounds.x.start || x >= self.bounds.x.end {
            return 0.0;
        }
        self.bounds
            .y
            .range()
            .map(|y| self.intensity(x - 1, y).min(self.intensity(x, y)))
            .sum()
    }

    /// The columns at which `run` is locally thinnest, from the left. There are none unless it is
    /// wide enough for two digits.
    fn candidate_cuts(&self, run: PixelSpan) -> Vec<i32> {
        if run.len() * 100 < self.height() * MIN_CUT_RUN_WIDTH_PERCENT {
            return Vec::new();
        }
        let spacing = (self.height() / CUT_SPACING_DIVISOR).max(MIN_CUT_SPACING_PX);
        let mut minima: Vec<(i32, f32)> = (run.start + spacing..=run.end - spacing)
            .map(|x| (x, self.cut_thickness(x)))
            .filter(|&(x, thickness)| {
                thickness <= self.cut_thickness(x - 1).min(self.cut_thickness(x + 1))
            })
            .collect();
        // Of minima that lie too close together, the thinnest wins.
        minima.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut cuts: Vec<i32> = Vec::new();
        for (x, _) in minima {
            if cuts.iter().all(|cut| (cut - x).abs() >= spacing) {
                cuts.push(x);
            }
        }
        cuts.sort_unstable();
        cuts
    }

    /// In pixels.
    pub fn height(&self) -> i32 {
        self.bounds.y.len()
    }

    /// The number of cuts, counting the line's two ends.
    pub fn cut_count(&self) -> usize {
        self.pieces.len() + 1
    }

    /// The columns that `slice` covers.
    pub fn span(&self, slice: DigitSlice) -> PixelSpan {
        self.pieces[slice.from].union(self.pieces[slice.to - 1])
    }

    /// Every slice that is narrow enough to be one digit.
    pub fn slices(&self) -> impl Iterator<Item = DigitSlice> {
        (0..self.pieces.len()).flat_map(move |from| {
            (from + 1..self.cut_count())
                .map(move |to| DigitSlice { from, to })
                .take_while(|&slice| {
                    self.span(slice).len() * 100 <= self.height() * MAX_DIGIT_WIDTH_PERCENT
                })
        })
    }

    /// The network's input for `slice`. See [`FEATURES`].
    pub fn features(&self, slice: DigitSlice) -> DigitFeatures {
        let columns = self.span(slice);
        let mut inked_rows = self
            .bounds
            .y
            .range()
            .filter(|&y| columns.range().any(|x| self.is_inked(x, y)));
        let top = inked_rows.next().unwrap_or(self.bounds.y.start);
        let rows = PixelSpan {
            start: top,
            end: inked_rows.next_back().unwrap_or(top) + 1,
        };
        // Averaging over each raster cell's area blurs away the font's size and hinting.
        let resampled_rows: Vec<[f32; RASTER_WIDTH]> = rows
            .range()
            .map(|y| resample(columns, |x| self.intensity(x, y)))
            .collect();
        let mut features = [0; FEATURES];
        for x in 0..RASTER_WIDTH {
            let column: [f32; RASTER_HEIGHT] =
                resample(rows, |y| resampled_rows[(y - top) as usize][x]);
            features[x * RASTER_HEIGHT..][..RASTER_HEIGHT].copy_from_slice(&column.map(to_byte));
        }
        let [left_cut, right_cut] =
            [columns.start, columns.end].map(|x| self.cut_thickness(x) / self.height() as f32);
        let [width, height] =
            [columns.len(), rows.len()].map(|size| size as f32 / self.height() as f32);
        let measures = [
            width * WIDTH_FEATURE_SCALE,
            height,
            left_cut * COARSE_CUT_FEATURE_SCALE,
            right_cut * COARSE_CUT_FEATURE_SCALE,
            left_cut * FINE_CUT_FEATURE_SCALE,
            right_cut * FINE_CUT_FEATURE_SCALE,
        ];
        features[RASTER_WIDTH * RASTER_HEIGHT..].copy_from_slice(&measures.map(to_byte));
        features
    }
}

/// Maps the range from 0 to 1 onto a byte. Larger values saturate.
fn to_byte(value: f32) -> u8 {
    (value * 255.0) as u8
}

/// The mean of `value` over each of `N` equal parts of `span`.
fn resample<const N: usize>(span: PixelSpan, value: impl Fn(i32) -> f32) -> [f32; N] {
    let parts = N as i32;
    std::array::from_fn(|part| {
        // In units of one Nth of a pixel, all boundaries are whole numbers.
        let from = part as i32 * span.len();
        let to = from + span.len();
        let overlap = |pixel: i32| (to.min((pixel + 1) * parts) - from.max(pixel * parts)) as f32;
        (from / parts..=(to - 1) / parts)
            .map(|pixel| overlap(pixel) * value(span.start + pixel))
            .sum::<f32>()
            / span.len() as f32
    })
}
