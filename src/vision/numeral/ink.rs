//! Finds the line of text on a tile, and erases the borders and specks around it.

use image::{GrayImage, Luma, imageops};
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

/// Wider cells are averaged down to at most this width, which also smooths their noise.
const MAX_WIDTH_PX: i32 = 190;

/// [`is_blank`] skips one more pixel for each this many of the cell's width. That bounds its cost,
/// and lets it span the softer edges of a large numeral.
const CELL_PX_PER_SAMPLE_STEP: i32 = 100;
/// Contrast up to this is a gradient or a glow. Any higher, and white digits on a near-white tile
/// would pass for a blank cell.
const MAX_SMOOTH_CONTRAST: u8 = 4;
/// Contrast up to this is a faint edge, which may be noise, so it scores only 1.
const MAX_FAINT_EDGE_CONTRAST: u8 = 12;
/// What a stronger edge scores on top of that.
const STRONG_EDGE_BONUS: usize = 3;
/// The edge score from which a cell is not blank. Lower, a few noisy pixels make an empty cell
/// illegible; higher, a small or faint numeral is missed.
const MIN_TEXT_EDGE_SCORE: usize = 16;
/// A cell is averaged down to this many blocks a side to remove its grain. With fewer, a thin
/// stroke would vanish too.
const TEXTURE_BLOCKS: u32 = 8;
/// Neighbouring blocks of a texture differ by no more than this. Those of legible text differ by
/// several times as much.
const MAX_TEXTURE_CONTRAST: u8 = 9;
/// A texture has at most this many times as many edges in a cell's middle as round it. A faint
/// numeral has all of them there.
const MAX_MIDDLE_SCORE_RATIO: usize = 4;
/// Contrast up to this at a cell's side is its shading, and not a digit that overflows.
const MAX_SIDE_SHADING_CONTRAST: u8 = 24;

/// Ink up to this intensity is dropped as glow, in the second attempt to segment a line.
const MAX_GLOW_INTENSITY: f32 = 0.5;
/// Ink of the opposite sign must be stronger than this to be tried as the digits inside an outline.
/// Weaker ink is more likely noise.
const MIN_OPPOSITE_INTENSITY: f32 = 0.3;
/// The fraction of the strongest opposite ink that counts as full ink, since a stroke is on the
/// whole paler than its strongest pixel.
const OPPOSITE_FULL_INK_FRACTION: f32 = 0.9;

/// A component that stays within 1/this of the width from a side is part of the tile's border.
/// A wider margin would swallow the outer digits of a long numeral.
const BORDER_MARGIN_DIVISOR: i32 = 14;
/// A component no larger than this, against the tallest one's height, is noise and no digit.
const MAX_SPECK_PERCENT: i32 = 20;
/// A digit's top and bottom lie within 1/this of the tallest component's height from that one's.
/// A piece of the border seldom does.
const ALIGNMENT_TOLERANCE_DIVISOR: i32 = 3;
/// How much a line's left and right margins may differ: the first of these of the tile's width plus
/// the second of the line's height. Less would refuse fonts with uneven bearings; more would accept
/// a numeral that has lost a digit.
const MAX_MARGIN_DIFFERENCE_WIDTH_PERCENT: i32 = 10;
const MAX_MARGIN_DIFFERENCE_HEIGHT_PERCENT: i32 = 40;
/// A component taller than 1/this of the line is large enough to hide a digit.
const OBSTRUCTION_HEIGHT_DIVISOR: i32 = 3;
/// A lower line has too few rows to tell its digits apart.
const MIN_LINE_HEIGHT_PX: i32 = 6;

/// Whether the middle half of `cell` is free of sharp edges. Gradients and glow are not sharp,
/// while even white digits on near-white are.
pub fn is_blank(frame: &Frame, cell: Rect) -> bool {
    let mut edge_score = 0;
    edge_scores(frame, cell, middle_half(cell)).all(|score| {
        edge_score += score;
        edge_score < MIN_TEXT_EDGE_SCORE
    })
}

/// Whether all that `cell` shows is grain or a faint pattern. Unlike a numeral, that vanishes when
/// averaged over small blocks, and does not keep to the middle.
pub fn is_only_texture(frame: &Frame, cell: Rect) -> bool {
    let [middle_score, interior_score] = [middle_half(cell), interior(cell)]
        .map(|area| edge_scores(frame, cell, area).sum::<usize>());
    let surrounding_score = interior_score.saturating_sub(middle_score);
    if surrounding_score * MAX_MIDDLE_SCORE_RATIO < middle_score {
        return false;
    }
    let blocks = imageops::thumbnail(&interior(cell).crop(frame), TEXTURE_BLOCKS, TEXTURE_BLOCKS);
    let block = |x: i32, y: i32| colour_at(&blocks, x, y);
    let side = TEXTURE_BLOCKS as i32;
    (0..side).all(|y| {
        (0..side).all(|x| {
            [block(x + 1, y), block(x, y + 1)]
                .into_iter()
                .all(|next| contrast(block(x, y), next) <= MAX_TEXTURE_CONTRAST)
        })
    })
}

/// Whether `cell` has sharp edges above or below its middle half, where most numerals have none.
pub fn has_detail_beyond_numeral(frame: &Frame, cell: Rect) -> bool {
    let band = |y: PixelSpan| Rect {
        y,
        ..interior(cell)
    };
    let bands = [cell.y.part(0.1, 0.22), cell.y.part(0.75, 0.87)].map(band);
    let scores = bands
        .into_iter()
        .flat_map(|band| edge_scores(frame, cell, band));
    scores.sum::<usize>() >= MIN_TEXT_EDGE_SCORE
}

/// `cell` without its border and its round corners.
fn interior(cell: Rect) -> Rect {
    Rect {
        x: cell.x.part(0.1, 0.9),
        y: cell.y.part(0.1, 0.9),
    }
}

fn middle_half(cell: Rect) -> Rect {
    Rect {
        x: cell.x.part(0.25, 0.75),
        y: cell.y.part(0.25, 0.75),
    }
}

/// For each sampled pixel of `area`, which is part of `cell`, how much of an edge it is on.
fn edge_scores(frame: &Frame, cell: Rect, area: Rect) -> impl Iterator<Item = usize> {
    let step = 1 + cell.x.len() / CELL_PX_PER_SAMPLE_STEP;
    let score = move |x: i32, y: i32| {
        let here = colour_at(frame, x, y);
        let edge = contrast(here, colour_at(frame, x + 2 * step, y))
            .max(contrast(here, colour_at(frame, x, y + 2 * step)));
        usize::from(edge > MAX_SMOOTH_CONTRAST)
            + STRONG_EDGE_BONUS * usize::from(edge > MAX_FAINT_EDGE_CONTRAST)
    };
    let samples = move |span: PixelSpan| span.range().step_by(step as usize);
    samples(area.y).flat_map(move |y| samples(area.x).map(move |x| score(x, y)))
}

/// Whether there are sharp edges at both the far left and the far right of `cell`, about halfway
/// down, as there are when a numeral overflows it.
pub fn reaches_both_sides(frame: &Frame, cell: Rect) -> bool {
    let is_sharp = |x: i32, y: i32| {
        contrast(colour_at(frame, x, y), colour_at(frame, x, y + 2)) > MAX_SIDE_SHADING_CONTRAST
    };
    let has_text = |side: PixelSpan| {
        side.range()
            .any(|x| cell.y.part(0.35, 0.65).range().any(|y| is_sharp(x, y)))
    };
    has_text(cell.x.part(0.0, 0.06)) && has_text(cell.x.part(0.94, 1.0))
}

/// The ink in a band across the tile, which leaves out its top and bottom edges. `None` if the tile
/// is too small to read.
pub fn extract(frame: &Frame, cell: Rect) -> Option<InkMap> {
    let downscale = 1 + (cell.x.len() - 1) / MAX_WIDTH_PX;
    let background = BackgroundGradient {
        colours: sample_fills(frame, cell),
        x_fractions: FILL_X_FRACTIONS,
        y_fractions: FILL_Y_FRACTIONS,
    };
    InkMap::extract(frame, cell, cell.y.part(0.1, 0.9), &background, downscale)
}

/// The segmentations of `ink` as a centred line of text, the simplest first: as it is, without a
/// glow around it, and as the paler figure inside a strong outline or shadow.
pub fn candidate_lines(ink: &InkMap) -> impl Iterator<Item = NumeralLine> {
    let lowest = ink.intensities.iter().copied().fold(0.0, f32::min);
    let inside_outline =
        (lowest < -MIN_OPPOSITE_INTENSITY).then_some((0.0, lowest * OPPOSITE_FULL_INK_FRACTION));
    [(0.0, 1.0), (MAX_GLOW_INTENSITY, 1.0)]
        .into_iter()
        .chain(inside_outline)
        .filter_map(|(floor, full)| segment_line(ink, floor, full))
}

/// The line of text in `ink`, with the intensities from `floor` to `full` rescaled to run from 0
/// to 1. `None` if there is no line, or if it is too low, off centre or obstructed.
fn segment_line(ink: &InkMap, floor: f32, full: f32) -> Option<NumeralLine> {
    let band = Rect::new(0, 0, ink.width as i32, ink.height() as i32);
    let mut intensities: Vec<f32> = ink
        .intensities
        .iter()
        .map(|intensity| ((intensity - floor) / (full - floor)).clamp(0.0, 1.0))
        .collect();
    let mask = intensities
        .iter()
        .map(|&intensity| u8::from(intensity >= NumeralLine::INK_THRESHOLD))
        .collect();
    let labels = connected_components(
        &GrayImage::from_raw(ink.width as u32, ink.height() as u32, mask)?,
        Connectivity::Eight,
        Luma([0]),
    );
    let components: Vec<Rect> = component_stats(&labels)
        .into_iter()
        .map(|component| component.bounds)
        .collect();

    let tallest = tallest_central_component(&components, band)?;
    let is_text = |&component: &Rect| is_in_line_with(component, tallest, band);
    let line = components
        .iter()
        .copied()
        .filter(is_text)
        .reduce(Rect::union)?;
    if line.y.len() < MIN_LINE_HEIGHT_PX || is_off_centre(line, band) {
        return None;
    }

    // Erase all else, but give up if something large lies where another digit could be.
    let digit_zone = Rect {
        x: PixelSpan {
            start: band.x.len() / 6,
            end: band.x.len() * 5 / 6,
        },
        y: line.y.part(0.25, 0.75),
    };
    for (label, clutter) in (1..).zip(components).filter(|(_, bounds)| !is_text(bounds)) {
        let can_hide_digit = clutter.y.len() * OBSTRUCTION_HEIGHT_DIVISOR > line.y.len();
        for y in clutter.y.range() {
            for x in clutter.x.range() {
                let index = y as usize * ink.width + x as usize;
                if labels.as_raw()[index] == label {
                    if can_hide_digit && digit_zone.contains(Point { x, y }) {
                        return None;
                    }
                    intensities[index] = 0.0;
                }
            }
        }
    }
    Some(NumeralLine::new(intensities, ink.width, line))
}

/// Whether `component` is part of the tile's border or of a rounded corner. Those run out of the
/// band, or keep to its sides.
fn is_border(component: Rect, band: Rect) -> bool {
    let interior = band.x.grown(-(band.x.len() / BORDER_MARGIN_DIVISOR));
    component.y.start == band.y.start
        || component.y.end == band.y.end
        || component.x.intersection(interior).is_none()
}

/// The tallest component that reaches the middle of the band and is no border. It is taken to be a
/// digit, and the others are measured against it.
fn tallest_central_component(components: &[Rect], band: Rect) -> Option<Rect> {
    let [_, _, width, height] = band.to_xywh();
    let middle = Rect::new(width * 3 / 10, height * 2 / 5, width * 2 / 5, height / 5);
    components
        .iter()
        .copied()
        .filter(|&component| !is_border(component, band))
        .filter(|component| component.intersection(middle).is_some())
        .max_by_key(|component| component.y.len())
}

/// Whether `component` belongs to the same line of text as `tallest`.
fn is_in_line_with(component: Rect, tallest: Rect, band: Rect) -> bool {
    let is_speck =
        component.x.len().max(component.y.len()) * 100 <= tallest.y.len() * MAX_SPECK_PERCENT;
    // A piece of the border touches a side, and does not span the same rows as the digits.
    let touches_side = component.x.start == band.x.start || component.x.end == band.x.end;
    let misalignment = i32::max(
        (component.y.start - tallest.y.start).abs(),
        (component.y.end - tallest.y.end).abs(),
    );
    !is_border(component, band)
        && !is_speck
        && component.y.intersection(tallest.y).is_some()
        && (!touches_side || misalignment * ALIGNMENT_TOLERANCE_DIVISOR <= tallest.y.len())
}

/// Whether `line` lies too far to one side. A digit lost to the border or under the pointer could
/// leave another valid numeral, as 128 leaves 2.
fn is_off_centre(line: Rect, band: Rect) -> bool {
    let margin_difference = (line.x.start + line.x.end - band.x.len()).abs();
    margin_difference * 100
        > band.x.len() * MAX_MARGIN_DIFFERENCE_WIDTH_PERCENT
            + line.y.len() * MAX_MARGIN_DIFFERENCE_HEIGHT_PERCENT
}
