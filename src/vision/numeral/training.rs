//! Trains the digit classifier on tiles rendered from font files. The renderer knows where each
//! glyph lies, which gives the labels.

use std::ops::Range;

use ab_glyph::FontArc;
use image::Rgba;
use imageproc::{drawing::draw_filled_ellipse_mut, filter::gaussian_blur_f32};
use rand::{Rng, RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{
    digit::{DigitNetwork, HEADER, NOT_A_DIGIT},
    ink,
    slices::DigitFeatures,
};
use crate::vision::{Frame, Rect, geometry::PixelSpan, text_renderer::TextRenderer};

/// The number of passes over the samples.
pub const EPOCHS: u32 = 10;
/// The first epoch's learning rate, and the factor by which each epoch lowers it: large steps learn
/// quickly, and small ones let the weights converge.
const INITIAL_LEARNING_RATE: f32 = 0.012;
const LEARNING_RATE_DECAY: f32 = 0.7;
/// Characters that nobody would take for a digit. An overlay's words may lie on a tile.
const NON_DIGIT_CHARACTERS: &[u8] = b"aemnrvwxCEFKMPRVWX?#%=";
/// Digit heights are log-uniform, from this up to [`DIGIT_HEIGHT_RATIO`] times as much.
const MIN_DIGIT_HEIGHT_PX: f32 = 7.0;
const DIGIT_HEIGHT_RATIO: f32 = 6.0;
/// Keeps tiles below the width at which [`ink::extract`] scales them down, so that the renderer's
/// columns are also those of the ink.
const MAX_TILE_WIDTH_PX: f32 = 180.0;
/// Text up to this height has strokes too thin to be drawn as outlines.
const MAX_SOLID_ONLY_HEIGHT_PX: f32 = 22.0;
/// How often a tile is sliced by its second segmentation, which reading uses only as a fallback.
const SECOND_SEGMENTATION_PROBABILITY: f64 = 0.25;
/// A slice whose sides miss a glyph's by less than this fraction of its width is that glyph.
const MAX_MATCH_OFFSET: f32 = 0.16;
/// From this fraction on it is no digit. Slices between the two limits are ambiguous, and left out.
const MIN_MISMATCH_OFFSET: f32 = 0.3;
/// The fraction of a numeral's wrong slices that is kept. Touching digits have so many that they
/// would crowd out the right ones.
const WRONG_SLICE_KEEP_PROBABILITY: f64 = 0.4;

/// A slice's features and its class.
type DigitSample = (DigitFeatures, usize);

/// Trains on `tiles` rendered tiles, and returns the bytes of the model file. Each family of fonts
/// is drawn equally often. `progress` is called with each epoch's mean loss.
pub fn train(
    families: &[Vec<FontArc>],
    tiles: u32,
    seed: u64,
    mut progress: impl FnMut(f32),
) -> Vec<u8> {
    let draw = |tile: u32| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(tile));
        draw_samples(families, &mut rng)
    };
    let mut samples: Vec<DigitSample> = (0..tiles).into_par_iter().flat_map_iter(draw).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut network = DigitNetwork::random(&mut rng);
    for epoch in 0..EPOCHS {
        samples.shuffle(&mut rng);
        let learning_rate = INITIAL_LEARNING_RATE * LEARNING_RATE_DECAY.powi(epoch as i32);
        let loss: f64 = samples
            .iter()
            .map(|(features, class)| f64::from(network.train_step(features, *class, learning_rate)))
            .sum();
        progress((loss / samples.len().max(1) as f64) as f32);
    }
    network.to_bytes(HEADER)
}

/// Renders one random tile and slices it just as reading would, so that the network meets the same
/// ragged cuts in training.
fn draw_samples(families: &[Vec<FontArc>], rng: &mut impl Rng) -> Vec<DigitSample> {
    let family = &families[rng.random_range(0..families.len())];
    let font = family[rng.random_range(0..family.len())].clone();
    let text = random_text(rng);
    let (frame, glyphs) = render_tile(font, &text, rng);

    let Some(ink) = ink::extract(&frame, Rect::of_frame(&frame)) else {
        return Vec::new();
    };
    let segmentation = usize::from(rng.random_bool(SECOND_SEGMENTATION_PROBABILITY));
    let Some(line) = ink::candidate_lines(&ink).nth(segmentation) else {
        return Vec::new();
    };
    let is_numeral = text.starts_with(|character: char| character.is_ascii_digit());
    let mut samples = Vec::new();
    for slice in line.slices() {
        let Some(class) = true_class(line.span(slice), line.height(), &glyphs, &text) else {
            continue;
        };
        let is_wrong_slice = is_numeral && class == NOT_A_DIGIT;
        if !is_wrong_slice || rng.random_bool(WRONG_SLICE_KEEP_PROBABILITY) {
            samples.push((line.features(slice), class));
        }
    }
    samples
}

/// No text for 6% of the tiles, one or two non-digits for another 6%, and else up to four digits.
fn random_text(rng: &mut impl Rng) -> String {
    match rng.random_range(0..100) {
        0..6 => String::new(),
        6..12 => (0..rng.random_range(1..3))
            .map(|_| {
                char::from(NON_DIGIT_CHARACTERS[rng.random_range(0..NON_DIGIT_CHARACTERS.len())])
            })
            .collect(),
        _ => (0..rng.random_range(1..5))
            .map(|_| char::from(rng.random_range(b'0'..=b'9')))
            .collect(),
    }
}

/// Renders `text` at a random size, with random distortion, blur and noise. A tile with no text
/// gets a picture instead. Also returns the columns that each glyph covers.
fn render_tile(font: FontArc, text: &str, rng: &mut impl Rng) -> (Frame, Vec<PixelSpan>) {
    let height = MIN_DIGIT_HEIGHT_PX * DIGIT_HEIGHT_RATIO.powf(rng.random());
    let tile_width = (height * (2.0 + text.len() as f32 * 0.7)).min(MAX_TILE_WIDTH_PX) as u32;
    let tile_height = (height * 2.4) as u32 + 4;
    let mut frame = Frame::from_pixel(tile_width, tile_height, Rgba([60, 60, 60, 255]));
    let centre = Rect::of_frame(&frame).centre();
    let renderer = random_renderer(font, height, rng).shrunk_to_fit(text, tile_width as f32 * 0.9);
    let blur_sigma = sample_or_zero(rng, 0.3, 0.3..0.5 + height / 40.0);
    let noise = sample_or_zero(rng, 0.3, 2.0..16.0) as i16;

    let glyphs = renderer.draw(&mut frame, text, centre, [200; 3]);
    if text.is_empty() {
        draw_random_blobs(&mut frame, height, rng);
    }
    if blur_sigma > 0.0 {
        frame = gaussian_blur_f32(&frame, blur_sigma);
    }
    if noise > 0 {
        for channel in frame.iter_mut() {
            *channel = (i16::from(*channel) + rng.random_range(-noise..=noise)) as u8;
        }
    }
    (frame, glyphs)
}

/// A renderer with a random choice of distortions, each of a random strength.
fn random_renderer(font: FontArc, height: f32, rng: &mut impl Rng) -> TextRenderer {
    TextRenderer {
        stretch: 1.0 + sample_or_zero(rng, 0.6, -0.25..0.25),
        spacing: sample_or_zero(rng, 0.6, -0.14..0.08),
        tilt: sample_or_zero(rng, 0.3, -0.1..0.1),
        wobble: sample_or_zero(rng, 0.5, -0.13..0.13),
        boldness: sample_or_zero(rng, 0.25, 0.01..0.04),
        slant: sample_or_zero(rng, 0.3, -0.2..0.2),
        outline: if height > MAX_SOLID_ONLY_HEIGHT_PX {
            sample_or_zero(rng, 0.12, 0.025..0.04)
        } else {
            0.0
        },
        glow: sample_or_zero(rng, 0.2, 0.3..1.0),
        ..TextRenderer::plain(font, height)
    }
}

/// With this probability a uniform sample of `range`, and otherwise 0.
fn sample_or_zero(rng: &mut impl Rng, probability: f64, range: Range<f32>) -> f32 {
    if rng.random_bool(probability) {
        rng.random_range(range)
    } else {
        0.0
    }
}

/// Draws overlapping blobs of several shades, in place of a photograph or an icon.
fn draw_random_blobs(frame: &mut Frame, height: f32, rng: &mut impl Rng) {
    let centre = Rect::of_frame(frame).centre();
    let radius = (height / 3.0) as i32;
    for _ in 0..rng.random_range(1..12) {
        let position = (
            centre.x + rng.random_range(-radius..=radius),
            centre.y + rng.random_range(-radius..=radius),
        );
        let shade = rng.random_range(70..220);
        draw_filled_ellipse_mut(
            frame,
            position,
            rng.random_range(1..=radius),
            rng.random_range(1..=radius),
            Rgba([shade, shade, shade, 255]),
        );
    }
}

/// The class of the slice that covers the columns `span`, given the columns of each glyph of
/// `text`. `None` if it is neither clearly a glyph nor clearly not.
fn true_class(
    span: PixelSpan,
    line_height: i32,
    glyphs: &[PixelSpan],
    text: &str,
) -> Option<usize> {
    // How far the slice's sides are from a glyph's, as a fraction of that glyph's width.
    let offset = |glyph: &PixelSpan| {
        let pixels = (span.start - glyph.start)
            .abs()
            .max((span.end - glyph.end).abs());
        (pixels - 1) as f32 / glyph.len().max(line_height / 2) as f32
    };
    let nearest = glyphs
        .iter()
        .map(offset)
        .zip(text.chars())
        .min_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((..MAX_MATCH_OFFSET, character)) => Some(
            character
                .to_digit(10)
                .map_or(NOT_A_DIGIT, |digit| digit as usize),
        ),
        Some((..MIN_MISMATCH_OFFSET, _)) => None,
        _ => Some(NOT_A_DIGIT),
    }
}
