//! Finds the one line of writing on a button and brings it to a standard height.

use std::array;

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::vision::{
    Colour, Frame, Point, Rect, colour_at,
    components::component_stats,
    geometry::PixelSpan,
    ink::{BackgroundGradient, InkMap},
    median_colour,
};

/// The rows of a strip from the top of the writing to its baseline.
const ASCENT_ROWS: usize = 12;
/// All rows of a strip; those under the baseline hold the tails of g, p and y.
const ROWS: usize = 16;
/// The columns of a window: the widest letter, or a narrow one with its neighbours.
const WINDOW_COLUMNS: usize = 21;
pub const FEATURES: usize = ROWS * WINDOW_COLUMNS;
/// A question of 60 characters in a wide font stays below this.
const MAX_COLUMNS: usize = 700;
/// Writing with fewer pixels above its baseline is too small to read safely.
const MIN_ASCENT_PX: i32 = 6;
/// From this intensity a pixel belongs to the writing.
const INK_THRESHOLD: f32 = 0.42;
/// From this intensity, of either sign, a pixel is something other than the fill.
const FOREGROUND_THRESHOLD: f32 = 0.22;

/// The left and right margins of centred text may differ by this, plus twice its height. Text with
/// less even margins may have a hidden end.
const MARGIN_TOLERANCE_PX: i32 = 4;
/// How far a button's border may reach in from its outline, plus a sixth of its corner radius.
const MAX_BORDER_PX: f32 = 2.0;
/// Fainter ink is dropped, as the network skips the inputs that are zero.
const MIN_INTENSITY: f32 = 0.08;
/// An icon is at least this many columns wide. A question mark, a digit or a bracket is narrower.
const MIN_ICON_COLUMNS: usize = ASCENT_ROWS * 3 / 4;

/// The letter recogniser's input: the columns round one place in a strip.
pub type LetterWindow = [u8; FEATURES];

/// A line of writing, scaled so that all sizes of it look alike.
pub struct TextStrip {
    /// With half a window of blank ones at either end.
    columns: Vec<[u8; ROWS]>,
    /// Where in the frame the writing starts.
    #[cfg(feature = "internals")]
    left: i32,
    #[cfg(feature = "internals")]
    columns_per_pixel: f32,
}

impl TextStrip {
    /// The writing on `button`, which lies inside `frame`. `None` unless the button holds one
    /// centred line and nothing else, as a part of a label could pass for another label.
    pub fn extract(frame: &Frame, button: Rect) -> Option<Self> {
        let mut ink = InkMap::extract(
            frame,
            button,
            button.y,
            &sample_background(frame, button),
            1,
        )?;
        erase_border(&mut ink)?;
        let writing = bounding_box(&ink, |intensity| intensity >= INK_THRESHOLD)?;
        let ascent = baseline(&ink, writing) - writing.y.start;
        let visible = bounding_box(&ink, |intensity| intensity.abs() >= FOREGROUND_THRESHOLD)?;
        // Antialiasing and shadows reach this far beyond the ink.
        let with_fringe = writing.grown(1 + ascent / 3);
        let is_alone = with_fringe.intersection(visible) == Some(visible);
        let offset_px = (writing.x.start + writing.x.end - button.x.len()).abs();
        let is_centred = offset_px <= MARGIN_TOLERANCE_PX + 2 * ascent;
        if ascent < MIN_ASCENT_PX || !is_alone || !is_centred {
            return None;
        }

        let columns_per_pixel = ASCENT_ROWS as f32 / ascent as f32;
        let length = ((writing.x.len() + 2) as f32 * columns_per_pixel) as usize;
        if length > MAX_COLUMNS {
            return None;
        }
        let origin = Point {
            x: writing.x.start - 1,
            y: writing.y.start,
        };
        let margin = [[0; ROWS]; WINDOW_COLUMNS / 2];
        let columns = [
            &margin[..],
            &resample_columns(&ink, origin, length, columns_per_pixel),
            &margin,
        ]
        .concat();
        Some(Self {
            columns,
            #[cfg(feature = "internals")]
            left: button.x.start + origin.x,
            #[cfg(feature = "internals")]
            columns_per_pixel,
        })
    }

    /// Whether the first and the last mark of the line are each wide enough to be an icon.
    pub fn may_have_icons(&self) -> [bool; 2] {
        let min_level = (INK_THRESHOLD * 255.0) as u8;
        let is_blank = |column: &[u8; ROWS]| column.iter().all(|&level| level < min_level);
        let mut marks = self.columns.split(is_blank).filter(|mark| !mark.is_empty());
        let end_marks = [marks.clone().next(), marks.next_back()];
        end_marks.map(|mark| mark.is_some_and(|mark| mark.len() >= MIN_ICON_COLUMNS))
    }

    /// The number of windows, one for each column of the writing.
    pub fn window_count(&self) -> usize {
        self.columns.len() + 1 - WINDOW_COLUMNS
    }

    /// The window that is centred on `place`.
    pub fn window(&self, place: usize) -> &LetterWindow {
        self.columns[place..][..WINDOW_COLUMNS]
            .as_flattened()
            .try_into()
            .expect("that many columns make a window")
    }

    /// The place, with its fraction, that is centred on `x` in the frame.
    #[cfg(feature = "internals")]
    pub fn window_position(&self, x: f32) -> f32 {
        (x - self.left as f32) * self.columns_per_pixel - 0.5
    }
}

/// Samples the fill just inside the top and the bottom, clear of the writing and of round corners.
fn sample_background(frame: &Frame, button: Rect) -> BackgroundGradient {
    const X_FRACTIONS: [f32; 2] = [0.33, 0.67];
    const Y_FRACTIONS: [f32; 2] = [0.1, 0.92];
    /// Half the length of each sampled stretch, as a share of the button's width.
    const HALF_STRETCH: f32 = 0.15;
    let sample = |across: f32, down: f32| -> Colour {
        let stretch = button.x.part(across - HALF_STRETCH, across + HALF_STRETCH);
        let colours: Vec<Colour> = stretch
            .range()
            .map(|x| colour_at(frame, x, button.y.at(down)))
            .collect();
        median_colour(&colours)
    };
    BackgroundGradient {
        colours: Y_FRACTIONS.map(|down| X_FRACTIONS.map(|across| sample(across, down))),
        x_fractions: X_FRACTIONS,
        y_fractions: Y_FRACTIONS,
    }
}

/// Erases what touches the edge: a border, or the page beyond round corners. `None` if any of it
/// reaches further in than those would, as it may then be writing or hide some.
fn erase_border(ink: &mut InkMap) -> Option<()> {
    let whole = Rect::new(0, 0, ink.width as i32, ink.height() as i32);
    let mask = ink
        .intensities
        .iter()
        .map(|intensity| u8::from(intensity.abs() >= FOREGROUND_THRESHOLD))
        .collect();
    let mask = GrayImage::from_raw(ink.width as u32, ink.height() as u32, mask)?;
    let labels = connected_components(&mask, Connectivity::Eight, Luma([0]));
    let touches_edge = |mark: Rect| whole.grown(-1).intersection(mark) != Some(mark);
    let is_border: Vec<bool> = component_stats(&labels)
        .iter()
        .map(|mark| touches_edge(mark.bounds))
        .collect();

    // A pill has the roundest corners that a button can have.
    let radius = ink.height() as f32 / 2.0;
    let half_straight = ink.width as f32 / 2.0 - radius;
    for ((x, y, &Luma([label])), intensity) in labels.enumerate_pixels().zip(&mut ink.intensities) {
        if label == 0 || !is_border[label as usize - 1] {
            continue;
        }
        let into_cap = ((x as f32 + 0.5 - half_straight - radius).abs() - half_straight).max(0.0);
        let depth_in_pill = radius - into_cap.hypot(y as f32 + 0.5 - radius);
        if depth_in_pill > MAX_BORDER_PX + radius / 6.0 {
            return None;
        }
        *intensity = 0.0;
    }
    Some(())
}

/// The bounds of the pixels whose intensity `counts`.
fn bounding_box(ink: &InkMap, counts: impl Fn(f32) -> bool) -> Option<Rect> {
    let row_bounds = |(y, row): (i32, &[f32])| {
        let first = row.iter().position(|&intensity| counts(intensity))?;
        let last = row.iter().rposition(|&intensity| counts(intensity))?;
        Some(Rect::new(first as i32, y, (last + 1 - first) as i32, 1))
    };
    (0..)
        .zip(ink.intensities.chunks_exact(ink.width))
        .filter_map(row_bounds)
        .reduce(Rect::union)
}

/// The first row under the letters' feet: where the ink thins most, in the lower third of
/// `writing`. Nothing longer than a letter's tail is thus ever left below a strip.
fn baseline(ink: &InkMap, writing: Rect) -> i32 {
    let row_total = |y: i32| -> f32 {
        let row = ink
            .intensities
            .chunks_exact(ink.width)
            .nth(y as usize)
            .unwrap_or_default();
        row.iter().map(|intensity| intensity.clamp(0.0, 1.0)).sum()
    };
    let thinning = |y: i32| row_total(y - 1) - row_total(y);
    let lower_third = PixelSpan {
        start: writing.y.end - writing.y.len() / 3,
        end: writing.y.end + 1,
    };
    lower_third
        .range()
        .max_by(|&a, &b| thinning(a).total_cmp(&thinning(b)))
        .unwrap_or(writing.y.end)
}

/// `length` columns of the ink from `origin` on, enlarged by `scale`. Each cell is the mean over
/// its area.
fn resample_columns(ink: &InkMap, origin: Point, length: usize, scale: f32) -> Vec<[u8; ROWS]> {
    // The pixels under one cell along one axis, each with its share of the cell.
    let shares = |start: i32, cell: usize, limit: usize| -> Vec<(usize, f32)> {
        let from = start as f32 + cell as f32 / scale;
        let to = from + 1.0 / scale;
        let share = |pixel: usize| (to.min(pixel as f32 + 1.0) - from.max(pixel as f32)) * scale;
        (from as usize..limit.min(to.ceil() as usize))
            .map(|pixel| (pixel, share(pixel)))
            .collect()
    };
    let rows: [_; ROWS] = array::from_fn(|row| shares(origin.y, row, ink.height()));
    let column = |index: usize| {
        let across = shares(origin.x, index, ink.width);
        let row_mean = |y: usize| -> f32 {
            across
                .iter()
                .map(|&(x, share)| ink.intensities[y * ink.width + x].clamp(0.0, 1.0) * share)
                .sum()
        };
        let mean = |down: &Vec<(usize, f32)>| -> f32 {
            down.iter().map(|&(y, share)| row_mean(y) * share).sum()
        };
        rows.each_ref()
            .map(|down| ((mean(down) - MIN_INTENSITY) / (1.0 - MIN_INTENSITY) * 255.0) as u8)
    };
    (0..length).map(column).collect()
}
