//! Writes numerals and words as browsers and games might, for training and for tests.

use ab_glyph::{Font, FontArc, PxScale, ScaleFont, point};
use image::{ImageBuffer, Luma};
use imageproc::filter::gaussian_blur_f32;

use crate::vision::{Colour, Frame, Point, geometry::PixelSpan};

/// A font that can write digits, or `None`.
pub fn load_font(bytes: Vec<u8>) -> Option<FontArc> {
    let font = FontArc::try_from_vec(bytes).ok()?;
    ('0'..='9')
        .all(|digit| font.glyph_id(digit).0 != 0 && font.outline(font.glyph_id(digit)).is_some())
        .then_some(font)
}

type GlyphCoverage = ImageBuffer<Luma<f32>, Vec<f32>>;

/// A font, and how it is distorted.
#[derive(Clone)]
pub struct TextRenderer {
    pub font: FontArc,
    /// Of a digit, in pixels.
    pub height: f32,
    /// Widens the glyphs by this factor.
    pub stretch: f32,
    /// Extra space between glyphs, as a share of the height.
    pub spacing: f32,
    /// How far pairs such as "Tr" and "AY" close up, as a share of the height.
    pub kerning: f32,
    /// Rotation in radians; small angles only.
    pub tilt: f32,
    /// Bends the strokes as a hand would, by about this share of the height.
    pub wobble: f32,
    /// Thickens the strokes by about this share of the height.
    pub boldness: f32,
    /// Draws only the outline of the strokes, about this share of the height wide.
    pub outline: f32,
    /// Leans the strokes to the right, by this much for each unit of height.
    pub slant: f32,
    /// The strength of a halo in the ink's colour, from 0 to 1.
    pub glow: f32,
}

impl TextRenderer {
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

    fn scale(&self) -> PxScale {
        let eight = self
            .font
            .outline_glyph(self.font.glyph_id('8').with_scale(1000.0));
        let size = self.height * 1000.0 / eight.map_or(600.0, |eight| eight.px_bounds().height());
        PxScale {
            x: size * self.stretch,
            y: size,
        }
    }

    fn advances(&self, text: &str) -> Vec<f32> {
        let font = self.font.as_scaled(self.scale());
        let followers = text.chars().skip(1).chain([' ']);
        let advance = |(c, next): (char, char)| {
            let kerning = if is_kerned(c, next) {
                self.kerning
            } else {
                0.0
            };
            font.h_advance(font.glyph_id(c)) + (self.spacing - kerning) * self.height
        };
        text.chars().zip(followers).map(advance).collect()
    }

    /// How wide `text` is, in pixels.
    pub fn width(&self, text: &str) -> f32 {
        self.advances(text).iter().sum()
    }

    /// Shrinks the letters until `text` is at most `width` wide.
    pub fn shrunk_to_fit(mut self, text: &str, width: f32) -> Self {
        self.height *= (width / self.width(text).max(1.0)).min(1.0);
        self
    }

    /// Writes `text` round `centre`, and gives the columns that each glyph covers.
    pub fn draw(
        &self,
        frame: &mut Frame,
        text: &str,
        centre: Point,
        ink: Colour,
    ) -> Vec<PixelSpan> {
        let (scale, advances) = (self.scale(), self.advances(text));
        let length: f32 = advances.iter().sum();
        let mut coverage = GlyphCoverage::new(
            (length + 2.0 * self.height) as u32 + 4,
            (3.0 * self.height) as u32 + 4,
        );
        let middle = Point {
            x: coverage.width() as i32 / 2,
            y: coverage.height() as i32 / 2,
        };
        let mut pen = -length / 2.0;
        let mut spans = Vec::new();
        for (c, advance) in text.chars().zip(advances) {
            let glyph = self
                .font
                .glyph_id(c)
                .with_scale_and_position(scale, point(pen, self.height / 2.0));
            pen += advance;
            let Some(outline) = self.font.outline_glyph(glyph) else {
                continue;
            };
            let bounds = outline.px_bounds();
            let mut span: Option<PixelSpan> = None;
            outline.draw(|x, y, amount| {
                let (x, y) = (bounds.min.x + x as f32, bounds.min.y + y as f32);
                // The height varies from tile to tile, so it serves as the wave's phase.
                let wave = |along: f32| {
                    self.wobble
                        * self.height
                        * (4.5 * along / self.height + 97.0 * self.height).sin()
                };
                let (x, y) = (
                    x - (self.tilt + self.slant) * y + wave(y) / 2.0,
                    y + self.tilt * x + wave(1.3 * x),
                );
                splat(
                    &mut coverage,
                    middle.x as f32 + x,
                    middle.y as f32 + y,
                    amount,
                );
                if amount > 0.3 {
                    let column =
                        PixelSpan { start: 0, end: 1 }.shifted(centre.x + x.round() as i32);
                    span = Some(span.map_or(column, |span| span.union(column)));
                }
            });
            let thickening = (self.boldness * self.height) as i32;
            spans.push(span.map_or(PixelSpan { start: 0, end: 0 }, |span| {
                span.grown(thickening)
            }));
        }
        if self.boldness > 0.0 {
            coverage = gaussian_blur_f32(&coverage, (self.boldness * self.height).max(0.3));
            coverage
                .iter_mut()
                .for_each(|amount| *amount = (*amount * 3.0 - 0.3).clamp(0.0, 1.0));
        }
        if self.outline > 0.0 {
            coverage = gaussian_blur_f32(&coverage, (self.outline * self.height).max(0.6));
            coverage.iter_mut().for_each(|amount| {
                *amount =
                    (1.7 - 5.0 * (*amount - 0.38).abs()).clamp(0.0, 1.0) * f32::from(*amount > 0.05)
            });
        }
        if self.glow > 0.0 {
            let halo = gaussian_blur_f32(&coverage, 0.12 * self.height);
            coverage
                .iter_mut()
                .zip(halo.iter())
                .for_each(|(amount, halo)| *amount += (1.0 - *amount) * halo * self.glow);
        }
        for (x, y, amount) in coverage.enumerate_pixels() {
            let (x, y) = (
                x as i32 - middle.x + centre.x,
                y as i32 - middle.y + centre.y,
            );
            if let Some(pixel) = frame.get_pixel_mut_checked(x as u32, y as u32) {
                for (channel, ink) in pixel.0.iter_mut().zip(ink) {
                    *channel = (f32::from(*channel)
                        + (f32::from(ink) - f32::from(*channel)) * amount[0].min(1.0))
                    .round() as u8;
                }
            }
        }
        spans
    }
}

/// Whether fonts commonly tuck one of these neighbours under the other.
fn is_kerned(left: char, right: char) -> bool {
    let overhangs = |c: char| "TVWY".contains(c);
    (overhangs(left) && "Aacegmnoprsuwy".contains(right))
        || ("ALR".contains(left) && overhangs(right))
}

/// Shares `amount` among the four pixels round a point.
fn splat(coverage: &mut GlyphCoverage, x: f32, y: f32, amount: f32) {
    for (dx, dy) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let (column, row) = (x.floor() + dx, y.floor() + dy);
        if let Some(pixel) = coverage.get_pixel_mut_checked(column as u32, row as u32) {
            pixel[0] += amount * (1.0 - (x - column).abs()) * (1.0 - (y - row).abs());
        }
    }
}
