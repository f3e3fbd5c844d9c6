//! Finds the one line of writing on a button and brings it to a standard height.

use std::array;

use image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};

use crate::vision::{
    Colour, Frame, Point, Rect, colour_at,
    geometry::Span,
    ink::{Fill, Ink},
    median_colour,
    regions::regions,
};

/// The rows of a strip from the top of the writing to its baseline.
const ASCENT: usize = 12;
/// All rows of a strip; those under the baseline hold the tails of g, p and y.
const ROWS: usize = 16;
/// The columns of a window: the widest letter, or a narrow one with its neighbours.
const WINDOW_COLUMNS: usize = 21;
pub const FEATURES: usize = ROWS * WINDOW_COLUMNS;
/// A question of 60 characters in a wide font stays below this.
const MAX_COLUMNS: usize = 700;
/// Writing with fewer pixels above its baseline is too small to read safely.
const MIN_ASCENT: i32 = 6;
/// From this amount a pixel belongs to the writing.
const INKED: f32 = 0.42;
/// From this amount, of either sign, a pixel is something other than the fill.
const VISIBLE: f32 = 0.22;

/// What the letter recogniser sees: the columns round one place in a strip.
pub type Window = [u8; FEATURES];

/// A line of writing, scaled so that all sizes of it look alike.
pub struct Strip {
    /// With half a window of blank ones at either end.
    columns: Vec<[u8; ROWS]>,
    /// Where in the frame the writing starts.
    #[cfg(feature = "internals")]
    left: i32,
    #[cfg(feature = "internals")]
    columns_per_pixel: f32,
}

impl Strip {
    /// The writing on `button`, which lies inside `frame`. `None` unless the button holds one centred
    /// line and nothing else, as a part of a label could pass for another label.
    pub fn of(frame: &Frame, button: Rect) -> Option<Self> {
        let mut ink = Ink::lift(frame, button, button.y, &fill_of(frame, button), 1)?;
        erase_rim(&mut ink)?;
        let writing = bounds_of(&ink, |amount| amount >= INKED)?;
        let ascent = baseline(&ink, writing) - writing.y.start;
        let visible = bounds_of(&ink, |amount| amount.abs() >= VISIBLE)?;
        let is_alone = writing.grown(1 + ascent / 3).overlap(visible) == Some(visible);
        let is_centred = (writing.x.start + writing.x.end - button.x.len()).abs() <= 4 + 2 * ascent;
        if ascent < MIN_ASCENT || !is_alone || !is_centred {
            return None;
        }

        let columns_per_pixel = ASCENT as f32 / ascent as f32;
        let length = ((writing.x.len() + 2) as f32 * columns_per_pixel) as usize;
        if length > MAX_COLUMNS {
            return None;
        }
        let origin = Point { x: writing.x.start - 1, y: writing.y.start };
        let margin = [[0; ROWS]; WINDOW_COLUMNS / 2];
        let columns = [&margin[..], &scaled(&ink, origin, length, columns_per_pixel), &margin].concat();
        Some(Self {
            columns,
            #[cfg(feature = "internals")]
            left: button.x.start + origin.x,
            #[cfg(feature = "internals")]
            columns_per_pixel,
        })
    }

    /// How many places there are to look at, one for each column of the writing.
    pub fn places(&self) -> usize {
        self.columns.len() + 1 - WINDOW_COLUMNS
    }

    /// The window that is centred on `place`.
    pub fn window(&self, place: usize) -> &Window {
        self.columns[place..][..WINDOW_COLUMNS].as_flattened().try_into().expect("that many columns make a window")
    }

    /// The place, with its fraction, that is centred on `x` in the frame.
    #[cfg(feature = "internals")]
    pub fn place_of(&self, x: f32) -> f32 {
        (x - self.left as f32) * self.columns_per_pixel - 0.5
    }
}

/// Samples the fill just inside the top and the bottom, clear of the writing and of round corners.
fn fill_of(frame: &Frame, button: Rect) -> Fill {
    const ACROSS: [f32; 2] = [0.33, 0.67];
    const DOWN: [f32; 2] = [0.1, 0.92];
    let sample = |across: f32, down: f32| -> Colour {
        let stretch = button.x.part(across - 0.15, across + 0.15);
        let colours: Vec<Colour> = stretch.range().map(|x| colour_at(frame, x, button.y.at(down))).collect();
        median_colour(&colours)
    };
    Fill { colours: DOWN.map(|down| ACROSS.map(|across| sample(across, down))), across: ACROSS, down: DOWN }
}

/// Erases what touches the edge: a border, or the page beyond round corners. `None` if any of it
/// reaches further in than those would, as it may then be writing or hide some.
fn erase_rim(ink: &mut Ink) -> Option<()> {
    let whole = Rect::new(0, 0, ink.width as i32, ink.height() as i32);
    let mask = ink.amounts.iter().map(|amount| u8::from(amount.abs() >= VISIBLE)).collect();
    let mask = GrayImage::from_raw(ink.width as u32, ink.height() as u32, mask)?;
    let labels = connected_components(&mask, Connectivity::Eight, Luma([0]));
    let touches_edge = |mark: Rect| whole.grown(-1).overlap(mark) != Some(mark);
    let is_rim: Vec<bool> = regions(&labels).iter().map(|mark| touches_edge(mark.bounds)).collect();

    // A pill has the roundest corners that a button can have.
    let radius = ink.height() as f32 / 2.0;
    let half_straight = ink.width as f32 / 2.0 - radius;
    for ((x, y, &Luma([label])), amount) in labels.enumerate_pixels().zip(&mut ink.amounts) {
        if label == 0 || !is_rim[label as usize - 1] {
            continue;
        }
        let into_cap = ((x as f32 + 0.5 - half_straight - radius).abs() - half_straight).max(0.0);
        let depth_in_pill = radius - into_cap.hypot(y as f32 + 0.5 - radius);
        if depth_in_pill > 2.0 + radius / 6.0 {
            return None;
        }
        *amount = 0.0;
    }
    Some(())
}

/// The bounds of the pixels whose amount `counts`.
fn bounds_of(ink: &Ink, counts: impl Fn(f32) -> bool) -> Option<Rect> {
    let row_bounds = |(y, row): (i32, &[f32])| {
        let first = row.iter().position(|&amount| counts(amount))?;
        let last = row.iter().rposition(|&amount| counts(amount))?;
        Some(Rect::new(first as i32, y, (last + 1 - first) as i32, 1))
    };
    (0..).zip(ink.amounts.chunks_exact(ink.width)).filter_map(row_bounds).reduce(Rect::union)
}

/// The first row under the letters' feet: where the ink thins most, in the lower third of `writing`.
/// Nothing longer than a letter's tail is thus ever left below a strip.
fn baseline(ink: &Ink, writing: Rect) -> i32 {
    let row_total = |y: i32| -> f32 {
        let row = ink.amounts.chunks_exact(ink.width).nth(y as usize).unwrap_or_default();
        row.iter().map(|amount| amount.clamp(0.0, 1.0)).sum()
    };
    let thinning = |y: i32| row_total(y - 1) - row_total(y);
    let lower_third = Span { start: writing.y.end - writing.y.len() / 3, end: writing.y.end + 1 };
    lower_third.range().max_by(|&a, &b| thinning(a).total_cmp(&thinning(b))).unwrap_or(writing.y.end)
}

/// `length` columns of the ink from `origin` on, enlarged by `scale`. Each cell is the mean over its area.
fn scaled(ink: &Ink, origin: Point, length: usize, scale: f32) -> Vec<[u8; ROWS]> {
    // The pixels under one cell along one axis, each with its share of the cell.
    let shares = |start: i32, cell: usize, limit: usize| -> Vec<(usize, f32)> {
        let from = start as f32 + cell as f32 / scale;
        let to = from + 1.0 / scale;
        let share = |pixel: usize| (to.min(pixel as f32 + 1.0) - from.max(pixel as f32)) * scale;
        (from as usize..limit.min(to.ceil() as usize)).map(|pixel| (pixel, share(pixel))).collect()
    };
    let rows: [_; ROWS] = array::from_fn(|row| shares(origin.y, row, ink.height()));
    let column = |index: usize| {
        let across = shares(origin.x, index, ink.width);
        let row_mean = |y: usize| -> f32 {
            across.iter().map(|&(x, share)| ink.amounts[y * ink.width + x].clamp(0.0, 1.0) * share).sum()
        };
        let mean = |down: &Vec<(usize, f32)>| -> f32 { down.iter().map(|&(y, share)| row_mean(y) * share).sum() };
        // The faintest traces are dropped, as the network skips the cells that are zero.
        rows.each_ref().map(|down| ((mean(down) - 0.08) / 0.92 * 255.0) as u8)
    };
    (0..length).map(column).collect()
}
