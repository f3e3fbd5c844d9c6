//! Renders numerals and words as browsers and games might, for training and for tests.

use ab_glyph::{Font, FontArc, PxScale, ScaleFont, point};
use image::{ImageBuffer, Luma};
use imageproc::filter::gaussian_blur_f32;

use crate::vision::{Colour, Frame, Point, geometry::PixelSpan};

/// Glyphs are measured at this size, at which rounding to whole pixels does not matter.
const MEASURING_SIZE_PX: f32 = 1000.0;
/// The height of a digit at that size, for a font that has no 8.
const FALLBACK_DIGIT_HEIGHT_PX: f32 = 600.0;
/// A pixel with more coverage than this counts towards a glyph's columns. Fainter ones are its
/// antialiased fringe.
const MIN_GLYPH_COVERAGE: f32 = 0.3;

/// The wobble's angular frequency, in radians for each digit height: under one wave in a glyph.
const WOBBLE_FREQUENCY: f32 = 4.5;
/// The vertical wobble is this much faster, so that the two directions do not keep in step.
const VERTICAL_WOBBLE_RATIO: f32 = 1.3;
/// Turns the height into the wobble's phase. It is large, so that close heights get other phases.
const WOBBLE_PHASE_PER_PX: f32 = 97.0;

/// Bold is a blur of at least this radius, then a gain and an offset that make it sharp again. The
/// offset removes the faint tail of the blur.
const MIN_BOLD_SIGMA_PX: f32 = 0.3;
const BOLD_GAIN: f32 = 3.0;
const BOLD_OFFSET: f32 = 0.3;
/// An outline is a blur of at least this radius, of which only the contour at one level is inked.
const MIN_OUTLINE_SIGMA_PX: f32 = 0.6;
const OUTLINE_CONTOUR_LEVEL: f32 = 0.38;
/// The ink on that contour before clamping, and how steeply it falls off to either side. Together
/// they set the width of the line's solid core.
const OUTLINE_PEAK: f32 = 1.7;
const OUTLINE_FALLOFF: f32 = 5.0;
/// Blurred coverage up to this is background, and gets no outline.
const MAX_BACKGROUND_COVERAGE: f32 = 0.05;
/// The blur radius of a glow, as a fraction of the height.
const GLOW_SIGMA_FRACTION: f32 = 0.12;

/// Parses a font file. `None` if it is no font, or lacks an outline for some digit.
pub fn load_font(bytes: Vec<u8>) -> Option<FontArc> {
    let font = FontArc::try_from_vec(bytes).ok()?;
    ('0'..='9')
        .all(|digit| font.glyph_id(digit).0 != 0 && font.outline(font.glyph_id(digit)).is_some())
        .then_some(font)
}

/// How much of each pixel the ink covers, from 0 to about 1.
type GlyphCoverage = ImageBuffer<Luma<f32>, Vec<f32>>;

/// A font, and how it is distorted.
#[derive(Clone)]
pub struct TextRenderer {
    pub font: FontArc,
    /// The height of a digit, in pixels.
    pub height: f32,
    /// Widens the glyphs by this factor.
    pub stretch: f32,
    /// Extra space between glyphs, as a fraction of the height.
    pub spacing: f32,
    /// How far pairs such as "Tr" and "AY" close up, as a fraction of the height.
    pub kerning: f32,
    /// Rotation in radians; small angles only.
    pub tilt: f32,
    /// Bends the strokes as a hand would, by about this fraction of the height.
    pub wobble: f32,
    /// Thickens the strokes by about this fraction of the height.
    pub boldness: f32,
    /// Draws only the outline of the strokes, about this fraction of the height wide.
    pub outline: f32,
    /// Leans the strokes to the right, by this much for each unit of height.
    pub slant: f32,
    /// The strength of a halo in the ink's colour, from 0 to 1.
    pub glow: f32,
}

impl TextRenderer {
    /// A renderer with no distortion, for digits that are `height` pixels high.
    pub fn plain(font: FontArc, height: f32) -> Self {
        Self {
            font,
            height,
            stretch: 1.0,
            spacing: 0.0,
            kerning: 0.0,
            tilt: 0.0,
            wobble: 0.0,
            boldness: 0.0,
            outline: 0.0,
            slant: 0.0,
            glow: 0.0,
        }
    }

    /// The font scale at which a digit has the wanted height and stretch.
    fn scale(&self) -> PxScale {
        let eight = self.font.glyph_id('8').with_scale(MEASURING_SIZE_PX);
        let measured_height = match self.font.outline_glyph(eight) {
            Some(outline) => outline.px_bounds().height(),
            None => FALLBACK_DIGIT_HEIGHT_PX,
        };
        let size = self.height * MEASURING_SIZE_PX / measured_height;
        PxScale {
            x: size * self.stretch,
            y: size,
        }
    }

    /// How far the pen moves after each character of `text`, in pixels.
    fn advances(&self, text: &str) -> Vec<f32> {
        let font = self.font.as_scaled(self.scale());
        let next_characters = text.chars().skip(1).chain([' ']);
        let advance = |(c, next): (char, char)| {
            let kerning = if is_kerned(c, next) {
                self.kerning
            } else {
                0.0
            };
            font.h_advance(font.glyph_id(c)) + (self.spacing - kerning) * self.height
        };
        text.chars().zip(next_characters).map(advance).collect()
    }

    /// How wide `text` is, in pixels.
    pub fn width(&self, text: &str) -> f32 {
        self.advances(text).iter().sum()
    }

    /// Shrinks the letters until `text` is at most `width` pixels wide.
    pub fn shrunk_to_fit(mut self, text: &str, width: f32) -> Self {
        self.height *= (width / self.width(text).max(1.0)).min(1.0);
        self
    }

    /// Draws `text` centred on `centre`. Returns the columns that each glyph covers, leaving out
    /// those with no outline, such as spaces.
    pub fn draw(
        &self,
        frame: &mut Frame,
        text: &str,
        centre: Point,
        ink: Colour,
    ) -> Vec<PixelSpan> {
        let (coverage, spans) = self.rasterise(text, centre.x);
        composite(frame, &self.apply_effects(coverage), centre, ink);
        spans
    }

    /// Draws the distorted glyphs in the middle of a new image. Also returns the columns that each
    /// will cover, once that middle is put at the column `centre_x`.
    fn rasterise(&self, text: &str, centre_x: i32) -> (GlyphCoverage, Vec<PixelSpan>) {
        let scale = self.scale();
        let advances = self.advances(text);
        let text_width: f32 = advances.iter().sum();
        // The margins leave room for the distortions and the glow.
        let mut coverage = GlyphCoverage::new(
            (text_width + 2.0 * self.height) as u32 + 4,
            (3.0 * self.height) as u32 + 4,
        );
        let middle = middle_of(&coverage);
        let thickening = (self.boldness * self.height) as i32;
        let mut pen = -text_width / 2.0;
        let mut spans = Vec::new();
        for (character, advance) in text.chars().zip(advances) {
            let glyph = self
                .font
                .glyph_id(character)
                .with_scale_and_position(scale, point(pen, self.height / 2.0));
            pen += advance;
            let Some(outline) = self.font.outline_glyph(glyph) else {
                continue;
            };
            let corner = outline.px_bounds().min;
            let mut span: Option<PixelSpan> = None;
            outline.draw(|x, y, amount| {
                let (x, y) = self.distort(corner.x + x as f32, corner.y + y as f32);
                splat(
                    &mut coverage,
                    middle.x as f32 + x,
                    middle.y as f32 + y,
                    amount,
                );
                if amount > MIN_GLYPH_COVERAGE {
                    let column =
                        PixelSpan { start: 0, end: 1 }.shifted(centre_x + x.round() as i32);
                    span = Some(span.map_or(column, |span| span.union(column)));
                }
            });
            spans.push(match span {
                Some(span) => span.grown(thickening),
                None => PixelSpan { start: 0, end: 0 },
            });
        }
        (coverage, spans)
    }

    /// Applies the tilt, the slant and the wobble to a point, given from the middle of the text.
    fn distort(&self, x: f32, y: f32) -> (f32, f32) {
        // The height varies from tile to tile, so it serves as the wave's phase.
        let wave = |along: f32| {
            self.wobble
                * self.height
                * (WOBBLE_FREQUENCY * along / self.height + WOBBLE_PHASE_PER_PX * self.height).sin()
        };
        (
            x - (self.tilt + self.slant) * y + wave(y) / 2.0,
            y + self.tilt * x + wave(VERTICAL_WOBBLE_RATIO * x),
        )
    }

    /// Applies the boldness, the outline and the glow, in that order.
    fn apply_effects(&self, mut coverage: GlyphCoverage) -> GlyphCoverage {
        if self.boldness > 0.0 {
            let sigma = (self.boldness * self.height).max(MIN_BOLD_SIGMA_PX);
            coverage = gaussian_blur_f32(&coverage, sigma);
            for amount in coverage.iter_mut() {
                *amount = (*amount * BOLD_GAIN - BOLD_OFFSET).clamp(0.0, 1.0);
            }
        }
        if self.outline > 0.0 {
            let sigma = (self.outline * self.height).max(MIN_OUTLINE_SIGMA_PX);
            coverage = gaussian_blur_f32(&coverage, sigma);
            for amount in coverage.iter_mut() {
                let distance = (*amount - OUTLINE_CONTOUR_LEVEL).abs();
                *amount = if *amount > MAX_BACKGROUND_COVERAGE {
                    (OUTLINE_PEAK - OUTLINE_FALLOFF * distance).clamp(0.0, 1.0)
                } else {
                    0.0
                };
            }
        }
        if self.glow > 0.0 {
            let halo = gaussian_blur_f32(&coverage, GLOW_SIGMA_FRACTION * self.height);
            for (amount, halo) in coverage.iter_mut().zip(halo.iter()) {
                *amount += (1.0 - *amount) * halo * self.glow;
            }
        }
        coverage
    }
}

fn middle_of(coverage: &GlyphCoverage) -> Point {
    Point {
        x: coverage.width() as i32 / 2,
        y: coverage.height() as i32 / 2,
    }
}

/// Blends `ink` into `frame` by `coverage`, whose middle is put at `centre`.
fn composite(frame: &mut Frame, coverage: &GlyphCoverage, centre: Point, ink: Colour) {
    let middle = middle_of(coverage);
    for (x, y, amount) in coverage.enumerate_pixels() {
        let x = x as i32 - middle.x + centre.x;
        let y = y as i32 - middle.y + centre.y;
        if let Some(pixel) = frame.get_pixel_mut_checked(x as u32, y as u32) {
            for (channel, ink) in pixel.0.iter_mut().zip(ink) {
                let old = f32::from(*channel);
                *channel = (old + (f32::from(ink) - old) * amount[0].min(1.0)).round() as u8;
            }
        }
    }
}

/// Whether fonts commonly tuck one of these neighbours under the other.
fn is_kerned(left: char, right: char) -> bool {
    let overhangs = |c: char| "TVWY".contains(c);
    (overhangs(left) && "Aacegmnoprsuwy".contains(right))
        || ("ALR".contains(left) && overhangs(right))
}

/// Distributes `amount` bilinearly among the four pixels around a point.
fn splat(coverage: &mut GlyphCoverage, x: f32, y: f32, amount: f32) {
    for (dx, dy) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let column = x.floor() + dx;
        let row = y.floor() + dy;
        if let Some(pixel) = coverage.get_pixel_mut_checked(column as u32, row as u32) {
            pixel[0] += amount * (1.0 - (x - column).abs()) * (1.0 - (y - row).abs());
        }
    }
}
