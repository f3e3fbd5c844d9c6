//! Trains the letter recogniser on buttons drawn from font files. They bear random letters, never
//! the known phrases, so that the network cannot learn to see a phrase where one letter differs.

use ab_glyph::{Font, FontArc};
use image::Rgba;
use rand::{
    Rng, RngExt, SeedableRng,
    seq::{IndexedRandom, IteratorRandom, SliceRandom},
};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::{
    letter::{CTC_BLANK, HEADER, LetterNetwork, class_of},
    strip::TextStrip,
};
use crate::vision::{Frame, Rect, geometry::PixelSpan, text_renderer::TextRenderer};

pub const EPOCHS: u32 = 3;
/// The learning rate falls from this to zero.
const INITIAL_LEARNING_RATE: f32 = 0.008;
/// Each as often as it is drawn. Those of the known phrases come most.
const LETTERS: &str =
    "aaaaabbcccddeeeeeeffgggghhiiiijkklllmmmnnnnnoooopppqrrrrrssstttttuuuvvwwxyyyyz";
const OTHER_CHARACTERS: &str = "!!!!!!....???234789$$€£%&+>>»›→:)(/-éèáäöüñçдж";
/// A window whose centre is within this many columns of a character's is on that character.
const MAX_CHARACTER_DISTANCE: f32 = 0.9;
/// One that is further than this from every character's is between them. The rest are not taught.
const MIN_BLANK_DISTANCE: f32 = 1.6;

/// The shares of the windows that an epoch takes. Most windows are blank, so fewer of those are
/// taken.
const BLANK_SAMPLE_SHARE: f64 = 0.3;
const CHARACTER_SAMPLE_SHARE: f64 = 0.45;

const BACKGROUND_LEVEL: u8 = 40;
const INK_LEVEL: u8 = 220;

/// A window of one of the drawn strips, and what it shows.
struct LetterSample {
    strip: u32,
    position: u16,
    class: u8,
}

/// Trains on `buttons` drawn buttons and gives the model file. Each family of fonts is drawn
/// equally often. `progress` gets each epoch's mean loss.
pub fn train(
    families: &[Vec<FontArc>],
    buttons: u32,
    seed: u64,
    mut progress: impl FnMut(f32),
) -> Vec<u8> {
    let draw = |button: u32| {
        draw_strip(
            families,
            &mut Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ u64::from(button)),
        )
    };
    let drawn: Vec<_> = (0..buttons).into_par_iter().filter_map(draw).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let mut network = LetterNetwork::random(&mut rng);
    for epoch in 0..EPOCHS {
        let samples = choose_samples(&drawn, &mut rng);
        let mut loss = 0.0;
        for (index, sample) in samples.iter().enumerate() {
            let done = (epoch as f32 + index as f32 / samples.len() as f32) / EPOCHS as f32;
            let window = drawn[sample.strip as usize]
                .strip
                .window(sample.position.into());
            loss += f64::from(network.train_step(
                window,
                sample.class.into(),
                INITIAL_LEARNING_RATE * (1.0 - done),
            ));
        }
        progress((loss / samples.len().max(1) as f64) as f32);
    }
    network.to_bytes(HEADER)
}

/// A drawn line of text, with the truth about each of its windows.
struct LabelledStrip {
    strip: TextStrip,
    /// The class of each place, where it is clear.
    classes: Vec<Option<u8>>,
}

/// One epoch's samples, shuffled.
fn choose_samples(drawn: &[LabelledStrip], rng: &mut impl Rng) -> Vec<LetterSample> {
    let mut samples = Vec::new();
    for (strip, LabelledStrip { classes, .. }) in (0..).zip(drawn) {
        for (place, &class) in (0..).zip(classes) {
            let Some(class) = class else { continue };
            let share = if usize::from(class) == CTC_BLANK {
                BLANK_SAMPLE_SHARE
            } else {
                CHARACTER_SAMPLE_SHARE
            };
            if rng.random_bool(share) {
                samples.push(LetterSample {
                    strip,
                    position: place,
                    class,
                });
            }
        }
    }
    samples.shuffle(rng);
    samples
}

/// Draws one button and makes a strip of it just as reading would. `None` if reading would refuse
/// it.
fn draw_strip(families: &[Vec<FontArc>], rng: &mut impl Rng) -> Option<LabelledStrip> {
    let fonts = families.choose(rng)?;
    let font = fonts
        .choose_weighted(rng, |font| if font.italic_angle() == 0.0 { 8 } else { 1 })
        .ok()?;
    let mut text = random_words(rng);
    text.retain(|character| font.glyph_id(character).0 != 0);
    let text = text.trim();

    let renderer = random_lettering(font.clone(), rng);
    let width = renderer.width(text) + 2.0 * renderer.height;
    let mut frame = Frame::from_pixel(
        width as u32,
        (renderer.height * 2.3) as u32,
        Rgba([BACKGROUND_LEVEL; 4]),
    );
    let button = Rect::of_frame(&frame);
    let glyphs = renderer.draw(&mut frame, text, button.centre(), [INK_LEVEL; 3]);
    augment_rendering(&mut frame, rng);
    let strip = TextStrip::extract(&frame, button)?;

    let centres: Vec<f32> = character_centres(text, &glyphs)?
        .into_iter()
        .map(|x| strip.window_position(x))
        .collect();
    let class_at = |place: usize| {
        let distances = centres.iter().map(|centre| (centre - place as f32).abs());
        match distances
            .zip(text.chars())
            .min_by(|a, b| a.0.total_cmp(&b.0))?
        {
            (..MAX_CHARACTER_DISTANCE, character) => Some(class_of(character) as u8),
            (..MIN_BLANK_DISTANCE, _) => None,
            _ => Some(CTC_BLANK as u8),
        }
    };
    Some(LabelledStrip {
        classes: (0..strip.window_count()).map(class_at).collect(),
        strip,
    })
}

/// The middle of each character of `text`, given the columns of those that are not spaces. `None`
/// if one of those left no mark.
fn character_centres(text: &str, glyphs: &[PixelSpan]) -> Option<Vec<f32>> {
    let mut glyphs = glyphs.iter().filter(|glyph| glyph.len() > 0).peekable();
    let mut centres = Vec::new();
    let mut previous_end = 0;
    for character in text.chars() {
        let span = match character {
            ' ' => PixelSpan {
                start: previous_end,
                end: glyphs.peek()?.start,
            },
            _ => *glyphs.next()?,
        };
        centres.push((span.start + span.end) as f32 / 2.0);
        previous_end = span.end;
    }
    Some(centres)
}

/// One or two words of random letters, cased as labels are.
fn random_words(rng: &mut impl Rng) -> String {
    let words: Vec<String> = (0..rng.random_range(1..=2))
        .map(|_| random_word(rng))
        .collect();
    let text = words.join(" ");
    match rng.random_range(0..100) {
        0..27 => text.to_uppercase(),
        27..62 => words
            .iter()
            .map(|word| capitalised(word))
            .collect::<Vec<_>>()
            .join(" "),
        62..77 => capitalised(&text),
        77..85 => text,
        // A line without tall letters, such as "new game", is enlarged more than others.
        85..92 => text.replace(|letter| "bdfhijkl".contains(letter), ""),
        _ => text.replace(|letter| "bdfhijklt".contains(letter), ""),
    }
}

fn random_word(rng: &mut impl Rng) -> String {
    let length = rng.random_range(2..=7);
    let character = |index: usize| {
        let is_other = rng.random_bool(if index == length - 1 { 0.12 } else { 0.02 });
        if is_other { OTHER_CHARACTERS } else { LETTERS }
            .chars()
            .choose(rng)
    };
    (0..length).filter_map(character).collect()
}

fn capitalised(text: &str) -> String {
    text.chars()
        .take(1)
        .flat_map(char::to_uppercase)
        .chain(text.chars().skip(1))
        .collect()
}

fn random_lettering(font: FontArc, rng: &mut impl Rng) -> TextRenderer {
    // Small writing is the hardest, so it comes most often.
    let height = 7.5 * 3f32.powf(rng.random::<f32>().powi(2));
    let mut sometimes = |chance: f64, low: f32, high: f32| {
        if rng.random_bool(chance) {
            rng.random_range(low..high)
        } else {
            0.0
        }
    };
    TextRenderer {
        stretch: 1.0 + sometimes(0.8, -0.2, 0.2),
        spacing: sometimes(0.6, -0.08, 0.06) + sometimes(0.12, 0.05, 0.22),
        kerning: sometimes(0.7, 0.03, 0.16),
        wobble: sometimes(0.3, -0.04, 0.04),
        boldness: sometimes(0.12, 0.01, 0.04),
        glow: sometimes(0.06, 0.3, 0.9),
        ..TextRenderer::plain(font, height)
    }
}

/// Varies a grey picture as screens do: subpixel antialiasing smears it sideways, and gamma and
/// hinting make strokes heavier, lighter or crisper.
fn augment_rendering(frame: &mut Frame, rng: &mut impl Rng) {
    let smear = if rng.random_bool(0.4) {
        rng.random_range(0.0..0.2)
    } else {
        0.0
    };
    let gamma = 1.6f32.powf(rng.random_range(-1.0..1.0));
    let crispness = rng.random_range(1.0..1.35);
    let range = f32::from(INK_LEVEL - BACKGROUND_LEVEL);
    let tone = |level: u8| {
        let coverage = (f32::from(level.saturating_sub(BACKGROUND_LEVEL)) / range).powf(gamma);
        BACKGROUND_LEVEL + (((coverage - 0.4) * crispness + 0.4).clamp(0.0, 1.0) * range) as u8
    };
    let tones: Vec<u8> = (0..=u8::MAX).map(tone).collect();
    let levels: Vec<f32> = frame
        .pixels()
        .map(|pixel| f32::from(tones[usize::from(pixel[0])]))
        .collect();
    for (pixel, around) in frame.pixels_mut().skip(1).zip(levels.windows(3)) {
        let level = around[1] + smear * (around[0] + around[2] - 2.0 * around[1]);
        *pixel = Rgba([level as u8; 4]);
    }
}
