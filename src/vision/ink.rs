//! Separates what is written on a tile or a button from its fill, whatever the two colours.

use std::array;

use super::{Colour, Frame, Rect, geometry::PixelSpan};

/// How much each channel counts. Compression blurs hue more than brightness.
const CHANNEL_WEIGHTS: [f32; 3] = [0.3, 0.55, 0.15];

/// The colour behind the writing. It may be a gradient, so it is interpolated between four samples.
pub struct BackgroundGradient {
    /// By row and column.
    pub colours: [[Colour; 2]; 2],
    /// Where the two columns of samples lie, as shares of the width.
    pub x_fractions: [f32; 2],
    /// Where the two rows of samples lie, as shares of the height.
    pub y_fractions: [f32; 2],
}

/// A picture in which the fill is 0 and the strongest writing about 1.
pub struct InkMap {
    pub width: usize,
    /// Row by row. What differs from the fill in the opposite way to the writing is negative.
    pub intensities: Vec<f32>,
}

impl InkMap {
    /// The ink in the rows `band` of `cell`, which lies inside `frame`, averaged over squares of `zoom`
    /// pixels. `None` if that leaves too few pixels to read.
    pub fn extract(
        frame: &Frame,
        cell: Rect,
        band: PixelSpan,
        fill: &BackgroundGradient,
        zoom: i32,
    ) -> Option<Self> {
        let (width, height) = (cell.x.len() / zoom, band.len() / zoom);
        if width.min(height) < 12 {
            return None;
        }
        let fills = fill
            .colours
            .map(|row| row.map(|colour| colour.map(f32::from)));
        let mix = |a: [f32; 3], b: [f32; 3], share: f32| -> [f32; 3] {
            array::from_fn(|c| a[c] + (b[c] - a[c]) * share)
        };
        let between = |at: i32, side: PixelSpan, [from, to]: [f32; 2]| {
            ((at - side.start) as f32 / side.len() as f32 - from) / (to - from)
        };
        let across: Vec<f32> = (0..width)
            .map(|x| between(cell.x.start + x * zoom, cell.x, fill.x_fractions))
            .collect();
        let pixel_share = 1.0 / (zoom * zoom) as f32;
        let mut deviations = vec![[0.0; 3]; (width * height) as usize];
        for (row, y) in deviations
            .chunks_exact_mut(width as usize)
            .zip(band.range().step_by(zoom as usize))
        {
            let [left, right] = [0, 1].map(|side| {
                mix(
                    fills[0][side],
                    fills[1][side],
                    between(y, cell.y, fill.y_fractions),
                )
            });
            for (deviation, &share) in row.iter_mut().zip(&across) {
                *deviation = mix(left, right, share).map(|level| -level);
            }
            for (dy, dx) in (0..zoom).flat_map(|dy| (0..zoom as usize).map(move |dx| (dy, dx))) {
                let pixels = cell.row_bytes(frame, y + dy).as_chunks::<4>().0[dx..]
                    .iter()
                    .step_by(zoom as usize);
                for (deviation, pixel) in row.iter_mut().zip(pixels) {
                    *deviation =
                        array::from_fn(|c| deviation[c] + f32::from(pixel[c]) * pixel_share);
                }
            }
        }

        let dot = |a: [f32; 3], b: [f32; 3]| {
            (0..3)
                .map(|c| CHANNEL_WEIGHTS[c] * a[c] * b[c])
                .sum::<f32>()
        };
        let middle = || {
            let rows = deviations
                .chunks_exact(width as usize)
                .take(height as usize * 3 / 4)
                .skip(height as usize / 4);
            rows.flat_map(|row| &row[width as usize / 5..width as usize * 4 / 5])
                .copied()
        };
        let peak = middle().max_by(|&a, &b| dot(a, a).total_cmp(&dot(b, b)))?;
        let (mut colour, mut count) = ([0.0; 3], 0.0);
        for strong in middle().filter(|&deviation| dot(deviation, peak) >= 0.7 * dot(peak, peak)) {
            count += 1.0;
            colour = mix(colour, strong, 1.0 / count);
        }
        let full = dot(colour, colour).max(1.0);
        Some(Self {
            width: width as usize,
            intensities: deviations
                .into_iter()
                .map(|deviation| dot(deviation, colour) / full)
                .collect(),
        })
    }

    pub fn height(&self) -> usize {
        self.intensities.len() / self.width
    }
}
