//! Trains the digit recogniser on tiles drawn from font files. The labels come from the drawing.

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

pub const EPOCHS: u32 = 10;
/// Letters that no reader would take for a digit, as an overlay's words may lie on a tile.
const NON_DIGIT_CHARACTERS: &[u8] = b"aemnrvwxCEFKMPRVWX?#%=";

/// Trains on `tiles` drawn tiles and gives the model file. Each family of fonts is drawn equally
/// often. `progress` gets each epoch's mean loss.
pub fn train(
    families: &[Vec<FontArc>],
    tiles: u32,
    seed: u64,
    mut progress: impl FnMut(f32),
) -> Vec<u8> {
    let draw = |tile: u32| {
        draw_samples(
            families,
            &mut Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(tile)),
        )
    };
    let mut samples: Vec<(DigitFeatures, usize)> =
        (0..tiles).into_par_iter().flat_map_iter(draw).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut network = DigitNetwork::random(&mut rng);
    for epoch in 0..EPOCHS {
        samples.shuffle(&mut rng);
        let rate = 0.012 * 0.7f32.powi(epoch as i32);
        let loss: f64 = samples
            .iter()
            .map(|(features, class)| f64::from(network.train_step(features, *class, rate)))
            .sum();
        progress((loss / samples.len().max(1) as f64) as f32);
    }
    network.to_bytes(HEADER)
}

/// Draws one tile and slices it just as reading would, so that the network meets the same
/// ragged cuts in training.
fn draw_samples(families: &[Vec<FontArc>], rng: &mut impl Rng) -> Vec<(DigitFeatures, usize)> {
    let family = &families[rng.random_range(0..families.len())];
    let font = family[rng.random_range(0..family.len())].clone();
    let kind = rng.random_range(0..100);
    let text: String = match kind {
        0..6 => String::new(),
        6..12 => (0..rng.random_range(1..3))
            .map(|_| {
                char::from(NON_DIGIT_CHARACTERS[rng.random_range(0..NON_DIGIT_CHARACTERS.len())])
            })
            .collect(),
        _ => (0..rng.random_range(1..5))
            .map(|_| char::from(rng.random_range(b'0'..=b'9')))
            .collect(),
    };
    let height = 7.0 * 6f32.powf(rng.random());
    let size = (height * (2.0 + text.len() as f32 * 0.7)).min(180.0) as u32;
    let mut frame = Frame::from_pixel(size, (height * 2.4) as u32 + 4, Rgba([60, 60, 60, 255]));
    let cell = Rect::of_frame(&frame);
    let mut sometimes = |chance: f64, low: f32, high: f32| {
        if rng.random_bool(chance) {
            rng.random_range(low..high)
        } else {
            0.0
        }
    };
    let lettering = TextRenderer {
        stretch: 1.0 + sometimes(0.6, -0.25, 0.25),
        spacing: sometimes(0.6, -0.14, 0.08),
        tilt: sometimes(0.3, -0.1, 0.1),
        wobble: sometimes(0.5, -0.13, 0.13),
        boldness: sometimes(0.25, 0.01, 0.04),
        slant: sometimes(0.3, -0.2, 0.2),
        outline: if height > 22.0 {
            sometimes(0.12, 0.025, 0.04)
        } else {
            0.0
        },
        glow: sometimes(0.2, 0.3, 1.0),
        ..TextRenderer::plain(font, height)
    };
    let (blur, noise) = (
        sometimes(0.3, 0.3, 0.5 + height / 40.0),
        sometimes(0.3, 2.0, 16.0) as i16,
    );
    let glyphs = lettering.shrunk_to_fit(&text, size as f32 * 0.9).draw(
        &mut frame,
        &text,
        cell.centre(),
        [200; 3],
    );
    if text.is_empty() {
        draw_random_blobs(&mut frame, height, rng);
    }
    if blur > 0.0 {
        frame = gaussian_blur_f32(&frame, blur);
    }
    if noise > 0 {
        frame.iter_mut().for_each(|channel| {
            *channel = (i16::from(*channel) + rng.random_range(-noise..=noise)) as u8
        });
    }

    let Some(ink) = ink::extract(&frame, cell) else {
        return Vec::new();
    };
    let Some(line) = ink::candidate_lines(&ink).nth(usize::from(rng.random_bool(0.25))) else {
        return Vec::new();
    };
    let class_of = |span: PixelSpan| {
        // How far off the slice is from a glyph, as a share of that glyph's width.
        let miss = |glyph: &PixelSpan| {
            let pixels = (span.start - glyph.start)
                .abs()
                .max((span.end - glyph.end).abs());
            (pixels - 1) as f32 / glyph.len().max(line.height() / 2) as f32
        };
        match glyphs
            .iter()
            .map(miss)
            .zip(text.chars())
            .min_by(|a, b| a.0.total_cmp(&b.0))
        {
            Some((..0.16, c)) => Some(c.to_digit(10).map_or(NOT_A_DIGIT, |digit| digit as usize)),
            // Neither clearly the glyph nor clearly not.
            Some((..0.3, _)) => None,
            _ => Some(NOT_A_DIGIT),
        }
    };
    let labelled = line
        .slices()
        .filter_map(|slice| Some((slice, class_of(line.span(slice))?)));
    // Wrong slices of touching digits would otherwise crowd out the digits.
    let kept =
        labelled.filter(|&(_, class)| class != NOT_A_DIGIT || kind < 12 || rng.random_bool(0.4));
    kept.map(|(slice, class)| (line.features(slice), class))
        .collect()
}

/// Overlapping blobs of several shades, standing in for a photograph or an icon.
fn draw_random_blobs(frame: &mut Frame, height: f32, rng: &mut impl Rng) {
    let (centre, reach) = (Rect::of_frame(frame).centre(), (height / 3.0) as i32);
    for _ in 0..rng.random_range(1..12) {
        let at = (
            centre.x + rng.random_range(-reach..=reach),
            centre.y + rng.random_range(-reach..=reach),
        );
        let shade = rng.random_range(70..220);
        draw_filled_ellipse_mut(
            frame,
            at,
            rng.random_range(1..=reach),
            rng.random_range(1..=reach),
            Rgba([shade, shade, shade, 255]),
        );
    }
}
