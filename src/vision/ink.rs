//! Separates the text on a tile or a button from its background, whatever the two colours.

use std::array;

use super::{Colour, Frame, Rect, geometry::PixelSpan};

/// The weight of each channel in a colour difference. Compression blurs hue more than brightness.
const CHANNEL_WEIGHTS: [f32; 3] = [0.3, 0.55, 0.15];
/// An ink map that is narrower or lower than this has too few pixels to read.
const MIN_SIDE_PX: i32 = 12;
/// The ink's colour is the mean of the pixels with at least this fraction of the strongest one's
/// ink. Lower, antialiased edges dilute it; higher, a few noisy pixels decide it.
const MIN_STRONG_INK_FRACTION: f32 = 0.7;

/// A colour, or the difference of two, in levels of red, green and blue.
type ColourVector = [f32; 3];

/// The colour behind the text. It may be a gradient, so it is interpolated between four samples.
pub struct BackgroundGradient {
    /// The samples, by row and column.
    pub colours: [[Colour; 2]; 2],
    /// Where the two columns of samples lie, as fractions of the width.
    pub x_fractions: [f32; 2],
    /// Where the two rows of samples lie, as fractions of the height.
    pub y_fractions: [f32; 2],
}

/// An image in which the background is 0 and the strongest text about 1.
pub struct InkMap {
    pub width: usize,
    /// Row by row. A pixel that differs from the background in the opposite way to the text is
    /// negative.
    pub intensities: Vec<f32>,
}

impl InkMap {
    /// The ink in the rows `band` of `cell`, which must lie inside `frame`, averaged over squares
    /// of `downscale` pixels a side. `None` if that leaves too few pixels to read.
    pub fn extract(
        frame: &Frame,
        cell: Rect,
        band: PixelSpan,
        background: &BackgroundGradient,
        downscale: i32,
    ) -> Option<Self> {
        if cell.x.len().min(band.len()) / downscale < MIN_SIDE_PX {
            return None;
        }
        let width = (cell.x.len() / downscale) as usize;
        let deviations = subtract_background(frame, cell, band, background, downscale);
        let ink = estimate_ink_colour(&deviations, width)?;
        let full_ink = weighted_dot(ink, ink).max(1.0);
        Some(Self {
            width,
            intensities: deviations
                .into_iter()
                .map(|deviation| weighted_dot(deviation, ink) / full_ink)
                .collect(),
        })
    }

    pub fn height(&self) -> usize {
        self.intensities.len() / self.width
    }
}

/// How each square of the band differs from the background, row by row. The arguments are those of
/// [`InkMap::extract`].
fn subtract_background(
    frame: &Frame,
    cell: Rect,
    band: PixelSpan,
    background: &BackgroundGradient,
    downscale: i32,
) -> Vec<ColourVector> {
    let [top, bottom] = background
        .colours
        .map(|row| row.map(|colour| colour.map(f32::from)));
    let x_weights: Vec<f32> = (0..cell.x.len() / downscale)
        .map(|x| lerp_weight(cell.x.start + x * downscale, cell.x, background.x_fractions))
        .collect();
    let pixel_weight = 1.0 / (downscale * downscale) as f32;
    let mut deviations = vec![[0.0; 3]; x_weights.len() * (band.len() / downscale) as usize];
    for (row, y) in deviations
        .chunks_exact_mut(x_weights.len())
        .zip(band.range().step_by(downscale as usize))
    {
        let y_weight = lerp_weight(y, cell.y, background.y_fractions);
        let [left, right] = [0, 1].map(|side| lerp(top[side], bottom[side], y_weight));
        for (deviation, &x_weight) in row.iter_mut().zip(&x_weights) {
            *deviation = lerp(left, right, x_weight).map(|level| -level);
        }
        for dy in 0..downscale {
            for dx in 0..downscale as usize {
                let pixels = cell.row_bytes(frame, y + dy).as_chunks::<4>().0[dx..]
                    .iter()
                    .step_by(downscale as usize);
                for (deviation, pixel) in row.iter_mut().zip(pixels) {
                    *deviation =
                        array::from_fn(|c| deviation[c] + f32::from(pixel[c]) * pixel_weight);
                }
            }
        }
    }
    deviations
}

/// How the text differs from the background: the mean of the strongest `deviations` in the middle,
/// away from any border. They come in rows of `width`.
fn estimate_ink_colour(deviations: &[ColourVector], width: usize) -> Option<ColourVector> {
    let height = deviations.len() / width;
    let middle = || {
        deviations
            .chunks_exact(width)
            .take(height * 3 / 4)
            .skip(height / 4)
            .flat_map(|row| &row[width / 5..width * 4 / 5])
            .copied()
    };
    let peak = middle().max_by(|&a, &b| weighted_dot(a, a).total_cmp(&weighted_dot(b, b)))?;
    let threshold = MIN_STRONG_INK_FRACTION * weighted_dot(peak, peak);
    let strong = middle().filter(|&deviation| weighted_dot(deviation, peak) >= threshold);
    let mut mean = [0.0; 3];
    for (count, deviation) in (1..).zip(strong) {
        mean = lerp(mean, deviation, 1.0 / count as f32);
    }
    Some(mean)
}

/// Where `position` lies between two samples at the fractions `from` and `to` of `span`: 0 at the
/// first, 1 at the second, and beyond those outside them.
fn lerp_weight(position: i32, span: PixelSpan, [from, to]: [f32; 2]) -> f32 {
    ((position - span.start) as f32 / span.len() as f32 - from) / (to - from)
}

#[inline]
fn lerp(a: ColourVector, b: ColourVector, weight: f32) -> ColourVector {
    array::from_fn(|c| a[c] + (b[c] - a[c]) * weight)
}

#[inline]
fn weighted_dot(a: ColourVector, b: ColourVector) -> f32 {
    (0..3).map(|c| CHANNEL_WEIGHTS[c] * a[c] * b[c]).sum()
}
