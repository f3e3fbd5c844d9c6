//! Finds the line of writing on a tile.

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use super::slices::NumeralLine;
use crate::vision::{
    Frame, Point, Rect,
    appearance::{FILL_X_FRACTIONS, FILL_Y_FRACTIONS, sample_fills},
    colour_at,
    components::component_stats,
    contrast,
    geometry::PixelSpan,
    ink::{BackgroundGradient, InkMap},
};

/// Larger cells are averaged down, which also smooths their noise.
const MAX_WIDTH_PX: i32 = 190;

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

/// Whether something sharp is written at the very left and at the very right of the cell, halfway down.
pub fn reaches_both_sides(frame: &Frame, cell: Rect) -> bool {
    let is_sharp =
        |x: i32, y: i32| contrast(colour_at(frame, x, y), colour_at(frame, x, y + 2)) > 24;
    let is_written = |side: PixelSpan| {
        side.range()
            .any(|x| cell.y.part(0.35, 0.65).range().any(|y| is_sharp(x, y)))
    };
    is_written(cell.x.part(0.0, 0.06)) && is_written(cell.x.part(0.94, 1.0))
}

/// The ink in a band across the tile; `None` if the tile is too small to read.
pub fn extract(frame: &Frame, cell: Rect) -> Option<InkMap> {
    let zoom = 1 + (cell.x.len() - 1) / MAX_WIDTH_PX;
    let fill = BackgroundGradient {
        colours: sample_fills(frame, cell),
        x_fractions: FILL_X_FRACTIONS,
        y_fractions: FILL_Y_FRACTIONS,
    };
    InkMap::extract(frame, cell, cell.y.part(0.1, 0.9), &fill, zoom)
}

/// The ways to see a centred line of writing here, the plainest first: as it is, without
/// a glow round it, and as the paler figure inside a strong outline or shadow.
pub fn candidate_lines(ink: &InkMap) -> impl Iterator<Item = NumeralLine> {
    let opposite = ink
        .intensities
        .iter()
        .fold(0.0f32, |least, &amount| least.min(amount));
    let levels = [(0.0, 1.0), (0.5, 1.0)]
        .into_iter()
        .chain((opposite < -0.3).then_some((0.0, opposite * 0.9)));
    levels.filter_map(|(floor, full)| segment_line(ink, floor, full))
}

fn segment_line(ink: &InkMap, floor: f32, full: f32) -> Option<NumeralLine> {
    let (width, height) = (ink.width as i32, ink.height() as i32);
    let mut amounts: Vec<f32> = ink
        .intensities
        .iter()
        .map(|amount| ((amount - floor) / (full - floor)).clamp(0.0, 1.0))
        .collect();
    let mask = amounts
        .iter()
        .map(|&amount| u8::from(amount >= NumeralLine::INK_THRESHOLD))
        .collect();
    let labels = connected_components(
        &GrayImage::from_raw(width as u32, height as u32, mask)?,
        Connectivity::Eight,
        Luma([0]),
    );
    let marks: Vec<Rect> = component_stats(&labels)
        .into_iter()
        .map(|region| region.bounds)
        .collect();

    // Borders and the corners of round tiles run out of the band, or keep to its sides.
    let core = PixelSpan {
        start: width / 14,
        end: width - width / 14,
    };
    let is_rim = |mark: Rect| {
        mark.y.start == 0 || mark.y.end == height || mark.x.intersection(core).is_none()
    };
    let inner = || marks.iter().copied().filter(|&mark| !is_rim(mark));
    let middle = Rect::new(width * 3 / 10, height * 2 / 5, width * 2 / 5, height / 5);
    let tallest = inner()
        .filter(|mark| mark.intersection(middle).is_some())
        .max_by_key(|mark| mark.y.len())?;
    let is_writing = |mark: Rect| {
        let is_speck = mark.x.len().max(mark.y.len()) * 5 <= tallest.y.len();
        // A piece of a rim lies at the side, and does not share the digits' rows as they do.
        let is_aside = mark.x.start == 0 || mark.x.end == width;
        let is_aligned = (mark.y.start - tallest.y.start)
            .abs()
            .max((mark.y.end - tallest.y.end).abs())
            * 3
            <= tallest.y.len();
        !is_rim(mark)
            && !is_speck
            && mark.y.intersection(tallest.y).is_some()
            && (is_aligned || !is_aside)
    };
    let bounds = inner()
        .filter(|&mark| is_writing(mark))
        .reduce(Rect::union)?;
    // A digit lost to the rim or under the pointer could leave another numeral, as 128 leaves 2.
    let is_off_centre =
        (bounds.x.start + bounds.x.end - width).abs() * 10 > width + 4 * bounds.y.len();
    let beside = Rect {
        x: PixelSpan {
            start: width / 6,
            end: width * 5 / 6,
        },
        y: bounds.y.part(0.25, 0.75),
    };
    let mut is_intruded = false;
    for (label, mark) in (1..).zip(&marks).filter(|&(_, &mark)| !is_writing(mark)) {
        for (x, y) in mark
            .y
            .range()
            .flat_map(|y| mark.x.range().map(move |x| (x, y)))
        {
            let at = (y * width + x) as usize;
            if labels.as_raw()[at] == label {
                is_intruded |= mark.y.len() * 3 > bounds.y.len() && beside.contains(Point { x, y });
                amounts[at] = 0.0;
            }
        }
    }
    (!is_off_centre && !is_intruded && bounds.y.len() >= 6)
        .then(|| NumeralLine::new(amounts, ink.width, bounds))
}
