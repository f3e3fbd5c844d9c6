//! The ways to cut a line of writing into digits. Digits often touch, so no one way is trusted.

use crate::vision::{Rect, geometry::PixelSpan};

const RASTER_WIDTH: usize = 12;
const RASTER_HEIGHT: usize = 18;
/// A slice's raster; its width and height against the line's; and for each side how much ink the
/// cut went through, which tells a 1 from the stem of another digit.
pub const FEATURES: usize = RASTER_WIDTH * RASTER_HEIGHT + 6;
/// Eight digits with a few doubtful cuts in each stay below this; a photograph does not.
const MAX_CUTS: usize = 40;

/// A slice, as the network takes it.
pub type DigitFeatures = [u8; FEATURES];

/// One line of ink, and the places where it may be cut.
pub struct NumeralLine {
    intensities: Vec<f32>,
    stride: usize,
    bounds: Rect,
    /// The ink between one cut and the next.
    pieces: Vec<PixelSpan>,
}

/// The ink between two cuts.
#[derive(Clone, Copy)]
pub struct DigitSlice {
    pub from: usize,
    pub to: usize,
}

impl NumeralLine {
    /// From this amount a pixel counts as written on.
    pub const INK_THRESHOLD: f32 = 0.45;

    pub fn new(amounts: Vec<f32>, stride: usize, bounds: Rect) -> Self {
        let mut line = Self {
            intensities: amounts,
            stride,
            bounds,
            pieces: Vec::new(),
        };
        let columns: Vec<(i32, bool)> = bounds
            .x
            .range()
            .map(|x| (x, bounds.y.range().any(|y| line.is_inked(x, y))))
            .collect();
        for run in columns.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
            let run = PixelSpan {
                start: run[0].0,
                end: run[0].0 + run.len() as i32,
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
        if line.pieces.len() > MAX_CUTS {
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

    /// How much ink a cut just left of column `x` goes through.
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

    /// Where a run of ink that is wide enough for two digits is thinnest.
    fn candidate_cuts(&self, run: PixelSpan) -> Vec<i32> {
        let height = self.bounds.y.len();
        if run.len() * 10 < height * 7 {
            return Vec::new();
        }
        let joined = |x: i32| self.cut_thickness(x);
        let spacing = (height / 6).max(2);
        let mut places: Vec<(i32, f32)> = run
            .grown(1 - spacing)
            .range()
            .skip(1)
            .map(|x| (x, joined(x)))
            .collect();
        places.retain(|&(x, thickness)| {
            thickness <= joined(x - 1).min(joined((x + 1).min(run.end - 1)))
        });
        places.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut necks: Vec<i32> = Vec::new();
        for (x, _) in places {
            if necks.iter().all(|neck| (neck - x).abs() >= spacing) {
                necks.push(x);
            }
        }
        necks.sort_unstable();
        necks
    }

    pub fn height(&self) -> i32 {
        self.bounds.y.len()
    }

    pub fn cut_count(&self) -> usize {
        self.pieces.len() + 1
    }

    pub fn span(&self, slice: DigitSlice) -> PixelSpan {
        self.pieces[slice.from].union(self.pieces[slice.to - 1])
    }

    /// Every slice that is narrow enough to be one digit.
    pub fn slices(&self) -> impl Iterator<Item = DigitSlice> {
        (0..self.pieces.len()).flat_map(move |from| {
            let slices = (from + 1..self.cut_count()).map(move |to| DigitSlice { from, to });
            slices.take_while(|&slice| self.span(slice).len() * 10 <= self.height() * 14)
        })
    }

    pub fn features(&self, slice: DigitSlice) -> DigitFeatures {
        let across = self.span(slice);
        let mut inked = self
            .bounds
            .y
            .range()
            .filter(|&y| across.range().any(|x| self.is_inked(x, y)));
        let top = inked.next().unwrap_or(self.bounds.y.start);
        let down = PixelSpan {
            start: top,
            end: inked.next_back().unwrap_or(top) + 1,
        };
        // Averaging over each raster cell's area is the blur that hides size and hinting.
        let rows: Vec<[f32; RASTER_WIDTH]> = down
            .range()
            .map(|y| resample(across, |x| self.intensity(x, y)))
            .collect();
        let mut features = [0; FEATURES];
        for x in 0..RASTER_WIDTH {
            let column: [f32; RASTER_HEIGHT] = resample(down, |y| rows[(y - top) as usize][x]);
            features[x * RASTER_HEIGHT..][..RASTER_HEIGHT]
                .copy_from_slice(&column.map(|amount| (amount * 255.0) as u8));
        }
        let [left, right] =
            [across.start, across.end].map(|x| self.cut_thickness(x) / self.height() as f32);
        let [width, height] =
            [across.len(), down.len()].map(|size| size as f32 / self.height() as f32);
        // The cuts come on two scales, so that a slight touch shows as well as a thick stroke.
        let measures = [
            width * 0.7,
            height,
            left * 2.0,
            right * 2.0,
            left * 10.0,
            right * 10.0,
        ];
        features[RASTER_WIDTH * RASTER_HEIGHT..]
            .copy_from_slice(&measures.map(|measure| (measure * 255.0) as u8));
        features
    }
}

/// The mean of `value` over each of `N` equal parts of `span`.
fn resample<const N: usize>(span: PixelSpan, value: impl Fn(i32) -> f32) -> [f32; N] {
    let (parts, length) = (N as i32, span.len());
    std::array::from_fn(|part| {
        // In units of one Nth of a pixel, all borders are whole numbers.
        let (from, to) = (part as i32 * length, (part as i32 + 1) * length);
        let covered = |pixel: i32| (to.min((pixel + 1) * parts) - from.max(pixel * parts)) as f32;
        (from / parts..=(to - 1) / parts)
            .map(|pixel| covered(pixel) * value(span.start + pixel))
            .sum::<f32>()
            / length as f32
    })
}
