//! Separates what is written on a tile from its fill, whatever the two colours.

use std::array;

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use super::slices::Line;
use crate::vision::{
    Frame, Point, Rect, colour_at, contrast,
    geometry::Span,
    look::{FILL_ACROSS, FILL_DOWN, fills},
    regions::regions,
};

/// How much each channel counts. Compression blurs hue more than brightness.
const CHANNEL_WEIGHTS: [f32; 3] = [0.3, 0.55, 0.15];
/// Larger cells are averaged down, which also smooths their noise.
const MAX_WIDTH: i32 = 190;

/// Whether nothing sharp shows in the middle of the cell. Gradients and glow are not sharp,
/// while even white digits on near-white are.
pub fn is_blank(frame: &Frame, cell: Rect) -> bool {
    let reach = 1 + cell.x.len() / 100;
    let mut sharp = 0;
    for y in cell.y.part(0.25, 0.75).range().step_by(reach as usize) {
        for x in cell.x.part(0.25, 0.75).range().step_by(reach as usize) {
            let here = colour_at(frame, x, y);
            let step = contrast(here, colour_at(frame, x + 2 * reach, y))
                .max(contrast(here, colour_at(frame, x, y + 2 * reach)));
            sharp += usize::from(step > 4) + 3 * usize::from(step > 12);
        }
        if sharp >= 16 {
            return false;
        }
    }
    true
}

/// A band across the tile in which the fill is 0 and the strongest writing about 1.
pub struct Ink {
    width: usize,
    amounts: Vec<f32>,
}

impl Ink {
    pub fn lift(frame: &Frame, cell: Rect) -> Option<Self> {
        let zoom = 1 + (cell.x.len() - 1) / MAX_WIDTH;
        let band = cell.y.part(0.1, 0.9);
        let (width, height) = (cell.x.len() / zoom, band.len() / zoom);
        if width.min(height) < 12 {
            return None;
        }
        // The fill may be a gradient, so it is interpolated between four samples.
        let fills = fills(frame, cell).map(|row| row.map(|colour| colour.map(f32::from)));
        let mix =
            |a: [f32; 3], b: [f32; 3], share: f32| -> [f32; 3] { array::from_fn(|c| a[c] + (b[c] - a[c]) * share) };
        let between = |at: i32, side: Span, [from, to]: [f32; 2]| {
            ((at - side.start) as f32 / side.len() as f32 - from) / (to - from)
        };
        let across: Vec<f32> = (0..width).map(|x| between(cell.x.start + x * zoom, cell.x, FILL_ACROSS)).collect();
        let pixel_share = 1.0 / (zoom * zoom) as f32;
        let mut deviations = vec![[0.0; 3]; (width * height) as usize];
        for (row, y) in deviations.chunks_exact_mut(width as usize).zip(band.range().step_by(zoom as usize)) {
            let [left, right] = [0, 1].map(|side| mix(fills[0][side], fills[1][side], between(y, cell.y, FILL_DOWN)));
            for (deviation, &share) in row.iter_mut().zip(&across) {
                *deviation = mix(left, right, share).map(|fill| -fill);
            }
            for (dy, dx) in (0..zoom).flat_map(|dy| (0..zoom as usize).map(move |dx| (dy, dx))) {
                let pixels = cell.row_of(frame, y + dy).as_chunks::<4>().0[dx..].iter().step_by(zoom as usize);
                for (deviation, pixel) in row.iter_mut().zip(pixels) {
                    *deviation = array::from_fn(|c| deviation[c] + f32::from(pixel[c]) * pixel_share);
                }
            }
        }

        let dot = |a: [f32; 3], b: [f32; 3]| (0..3).map(|c| CHANNEL_WEIGHTS[c] * a[c] * b[c]).sum::<f32>();
        let middle = || {
            let rows = deviations.chunks_exact(width as usize).take(height as usize * 3 / 4).skip(height as usize / 4);
            rows.flat_map(|row| &row[width as usize / 5..width as usize * 4 / 5]).copied()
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
            amounts: deviations.into_iter().map(|deviation| dot(deviation, colour) / full).collect(),
        })
    }

    /// The ways to see a centred line of writing here, the plainest first: as it is, without
    /// a glow round it, and as the paler figure inside a strong outline or shadow.
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        let opposite = self.amounts.iter().fold(0.0f32, |least, &amount| least.min(amount));
        let levels = [(0.0, 1.0), (0.5, 1.0)].into_iter().chain((opposite < -0.3).then_some((0.0, opposite * 0.9)));
        levels.filter_map(|(floor, full)| self.line(floor, full))
    }

    fn line(&self, floor: f32, full: f32) -> Option<Line> {
        let (width, height) = (self.width as i32, (self.amounts.len() / self.width) as i32);
        let mut amounts: Vec<f32> =
            self.amounts.iter().map(|amount| ((amount - floor) / (full - floor)).clamp(0.0, 1.0)).collect();
        let mask = amounts.iter().map(|&amount| u8::from(amount >= Line::INKED)).collect();
        let labels = connected_components(
            &GrayImage::from_raw(width as u32, height as u32, mask)?,
            Connectivity::Eight,
            Luma([0]),
        );
        let marks: Vec<Rect> = regions(&labels).into_iter().map(|region| region.bounds).collect();

        // Borders and the corners of round tiles run out of the band, or keep to its sides.
        let core = Span { start: width / 14, end: width - width / 14 };
        let is_rim = |mark: Rect| mark.y.start == 0 || mark.y.end == height || mark.x.overlap(core).is_none();
        let inner = || marks.iter().copied().filter(|&mark| !is_rim(mark));
        let middle = Rect::new(width * 3 / 10, height * 2 / 5, width * 2 / 5, height / 5);
        let tallest = inner().filter(|mark| mark.overlap(middle).is_some()).max_by_key(|mark| mark.y.len())?;
        let is_writing = |mark: Rect| {
            let is_speck = mark.x.len().max(mark.y.len()) * 5 <= tallest.y.len();
            // A piece of a rim lies at the side, and does not share the digits' rows as they do.
            let is_aside = mark.x.start == 0 || mark.x.end == width;
            let is_aligned =
                (mark.y.start - tallest.y.start).abs().max((mark.y.end - tallest.y.end).abs()) * 3 <= tallest.y.len();
            !is_rim(mark) && !is_speck && mark.y.overlap(tallest.y).is_some() && (is_aligned || !is_aside)
        };
        let bounds = inner().filter(|&mark| is_writing(mark)).reduce(Rect::union)?;
        // A digit lost to the rim or under the pointer could leave another numeral, as 128 leaves 2.
        let is_off_centre = (bounds.x.start + bounds.x.end - width).abs() * 10 > width + 4 * bounds.y.len();
        let beside = Rect { x: Span { start: width / 6, end: width * 5 / 6 }, y: bounds.y.part(0.25, 0.75) };
        let mut is_intruded = false;
        for (label, mark) in (1..).zip(&marks).filter(|&(_, &mark)| !is_writing(mark)) {
            for (x, y) in mark.y.range().flat_map(|y| mark.x.range().map(move |x| (x, y))) {
                let at = (y * width + x) as usize;
                if labels.as_raw()[at] == label {
                    is_intruded |= mark.y.len() * 3 > bounds.y.len() && beside.contains(Point { x, y });
                    amounts[at] = 0.0;
                }
            }
        }
        (!is_off_centre && !is_intruded && bounds.y.len() >= 6).then(|| Line::new(amounts, self.width, bounds))
    }
}
