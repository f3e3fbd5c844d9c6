//! Draws games of 2048, for tests and benchmarks.

use std::array;

use ab_glyph::FontArc;
use image::{Rgba, imageops};
use imageproc::drawing::{draw_filled_ellipse_mut, draw_filled_rect_mut};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    CellGrid, Colour, Frame, Rect, contrast, geometry::PixelSpan, text_renderer::TextRenderer,
};
use crate::game::{Board, BoardSize, Tile};

/// The least contrast between a random theme's tiles and its board, so that the tiles are visible.
const MIN_FILL_CONTRAST: u8 = 35;
/// The least difference in brightness between a random theme's numerals and their tiles, so that
/// the numerals are legible.
const MIN_TEXT_BRIGHTNESS_DIFFERENCE: f32 = 60.0;
/// How often a random theme has each of round corners, a glow and a gradient.
const EFFECT_PROBABILITY: f64 = 0.4;
/// A numeral is shrunk to at most this fraction of its tile's width, to leave a margin.
const MAX_NUMERAL_WIDTH_FRACTION: f32 = 0.84;

/// A drawn game's colours, font and proportions.
#[derive(Clone, Debug)]
pub struct SyntheticTheme {
    pub page: Colour,
    /// The colour of the gutters and the frame.
    pub board: Colour,
    /// The tiles' colours by rank, the empty cell first.
    pub fills: [Colour; 18],
    /// The numerals' colours by rank.
    pub text_colours: [Colour; 18],
    /// `None` for pictures in place of numerals.
    pub font: Option<FontArc>,
    /// As a fraction of a cell's side.
    pub digit_height: f32,
    /// As a fraction of a cell's side.
    pub gutter: f32,
    /// As a fraction of a cell's side.
    pub corner_radius: f32,
    /// The numerals' [`TextRenderer::glow`].
    pub glow: f32,
    /// How many colour levels lighter a tile is at its top than in its middle.
    pub gradient: f32,
}

fn opaque([red, green, blue]: Colour) -> Rgba<u8> {
    Rgba([red, green, blue, 255])
}

pub fn fill_rect(frame: &mut Frame, rect: Rect, colour: Colour) {
    draw_filled_rect_mut(frame, rect.into(), opaque(colour));
}

impl SyntheticTheme {
    /// The original game's colours, in which all tiles from 4096 up are alike.
    pub fn classic(font: FontArc) -> Self {
        const FILLS: [u32; 12] = [
            0xcdc1b4, 0xeee4da, 0xede0c8, 0xf2b179, 0xf59563, 0xf67c5f, 0xf65e3b, 0xedcf72,
            0xedcc61, 0xedc850, 0xedc53f, 0xedc22e,
        ];
        let colour = |hex: u32| [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8];
        Self {
            page: colour(0xfaf8ef),
            board: colour(0xbbada0),
            fills: array::from_fn(|rank| colour(FILLS.get(rank).copied().unwrap_or(0x3c3a32))),
            text_colours: array::from_fn(|rank| {
                colour(if rank <= 2 { 0x776e65 } else { 0xf9f6f2 })
            }),
            font: Some(font),
            digit_height: 0.37,
            gutter: 0.14,
            corner_radius: 0.03,
            glow: 0.0,
            gradient: 0.0,
        }
    }

    /// A theme with any colours that a person could still tell apart, light or dark, and with
    /// tiles from square to round.
    pub fn random(font: FontArc, rng: &mut impl Rng) -> Self {
        let brightness =
            |[r, g, b]: Colour| 0.3 * f32::from(r) + 0.59 * f32::from(g) + 0.11 * f32::from(b);
        let mut pick_colour = |is_suitable: &dyn Fn(Colour) -> bool| {
            std::iter::repeat_with(|| rng.random())
                .find(|&colour| is_suitable(colour))
                .unwrap_or_default()
        };
        let page = pick_colour(&|_| true);
        let board = pick_colour(&|_| true);
        let fills: [Colour; 18] =
            array::from_fn(|_| pick_colour(&|fill| contrast(fill, board) >= MIN_FILL_CONTRAST));
        let text_colours = fills.map(|fill| {
            pick_colour(&|text| {
                (brightness(text) - brightness(fill)).abs() >= MIN_TEXT_BRIGHTNESS_DIFFERENCE
            })
        });
        let mut random_effect = |max: f32| {
            if rng.random_bool(EFFECT_PROBABILITY) {
                rng.random_range(0.0..max)
            } else {
                0.0
            }
        };
        Self {
            corner_radius: random_effect(0.7).min(0.5),
            glow: random_effect(0.6),
            gradient: random_effect(20.0),
            digit_height: rng.random_range(0.24..0.45),
            gutter: rng.random_range(0.04..0.2),
            page,
            board,
            fills,
            text_colours,
            font: Some(font),
        }
    }

    pub fn blank_page(&self, width: u32, height: u32) -> Frame {
        Frame::from_pixel(width, height, opaque(self.page))
    }

    /// The grid of a classic 4x4 board drawn in `board`.
    pub fn grid(&self, board: Rect) -> CellGrid {
        self.sized_grid(board, BoardSize::CLASSIC)
    }

    /// The grid of a board of `size`, whose square cells and gutters fill the width of `board`.
    pub fn sized_grid(&self, board: Rect, size: BoardSize) -> CellGrid {
        let cell_px = board.x.len() as f32
            / (size.columns() as f32 + (size.columns() + 1) as f32 * self.gutter);
        let spans = |side: PixelSpan, count: usize| {
            let span = |index: usize| {
                let start = side.start
                    + (cell_px * (self.gutter + index as f32 * (1.0 + self.gutter))) as i32;
                PixelSpan {
                    start,
                    end: start + cell_px as i32,
                }
            };
            (0..count).map(span).collect()
        };
        CellGrid::new(spans(board.x, size.columns()), spans(board.y, size.rows()))
            .expect("it has a board's size")
    }

    /// One tile, `size` pixels square, with the board's colour beyond its round corners.
    pub fn render_tile(&self, tile: Tile, size: u32) -> Frame {
        let mut frame = self.render_fill(tile, size);
        if tile.is_empty() {
            return frame;
        }
        let Some(font) = &self.font else {
            draw_picture(&mut frame, tile);
            return frame;
        };
        let text = tile.to_string();
        let renderer = TextRenderer {
            glow: self.glow,
            ..TextRenderer::plain(font.clone(), self.digit_height * size as f32)
        }
        .shrunk_to_fit(&text, MAX_NUMERAL_WIDTH_FRACTION * size as f32);
        let centre = Rect::of_frame(&frame).centre();
        let colour = self.text_colours[usize::from(tile.rank())];
        renderer.draw(&mut frame, &text, centre, colour);
        frame
    }

    /// A tile with nothing written on it.
    fn render_fill(&self, tile: Tile, size: u32) -> Frame {
        let fill = self.fills[usize::from(tile.rank())];
        let half = size as f32 / 2.0;
        let radius = self.corner_radius * size as f32;
        Frame::from_fn(size, size, |x, y| {
            let [dx, dy] =
                [x, y].map(|at| ((at as f32 + 0.5 - half).abs() - (half - radius)).max(0.0));
            let coverage = (radius.max(0.5) + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0);
            let light = if tile.is_empty() {
                0.0
            } else {
                self.gradient * (1.0 - y as f32 / half)
            };
            opaque(array::from_fn(|channel| {
                let level = (f32::from(fill[channel]) + light) * coverage
                    + f32::from(self.board[channel]) * (1.0 - coverage);
                level.round() as u8
            }))
        })
    }

    /// Draws `board`, with its frame, in the square `at`.
    pub fn draw(&self, frame: &mut Frame, at: Rect, board: Board) {
        let grid = self.sized_grid(at, board.size());
        // A board that is not square ends as far below its cells as it begins above them.
        let bottom = if board.size().is_square() {
            at.y.end
        } else {
            grid.inner_bounds().y.end + grid.inner_bounds().y.start - at.y.start
        };
        let mut background = at;
        background.y.end = bottom;
        fill_rect(frame, background, self.board);
        for cell in board.cells() {
            let rect = grid.cell(cell);
            let tile = self.render_tile(board[cell], rect.x.len() as u32);
            imageops::replace(frame, &tile, rect.x.start.into(), rect.y.start.into());
        }
    }

    /// Draws `words` centred in `at`, shrunk to its width if need be.
    #[cfg(test)]
    pub fn draw_words(frame: &mut Frame, at: Rect, font: FontArc, words: &str, colour: Colour) {
        TextRenderer::plain(font, at.y.len() as f32 * 0.7)
            .shrunk_to_fit(words, at.x.len() as f32)
            .draw(frame, words, at.centre(), colour);
    }
}

/// Draws coloured ellipses in place of a numeral, always the same ones for a given `tile`.
fn draw_picture(frame: &mut Frame, tile: Tile) {
    let bounds = Rect::of_frame(frame);
    let size = frame.width() as f32;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(u64::from(tile.rank()));
    for _ in 0..8 {
        let centre = bounds.at([0, 1].map(|_| rng.random_range(0.35..0.65)));
        let [x_radius, y_radius] = [0, 1].map(|_| (size * rng.random_range(0.05..0.15)) as i32);
        let colour = opaque(rng.random());
        draw_filled_ellipse_mut(frame, (centre.x, centre.y), x_radius, y_radius, colour);
    }
}

/// `background` with `tile` blended into its middle. `scale` and `opacity` are at most 1.
#[cfg(test)]
pub fn overlay_scaled_tile(background: &Frame, tile: &Frame, scale: f32, opacity: f32) -> Frame {
    let half = background.width() as f32 / 2.0;
    let source = |at: u32, step: u32| (at as f32 + (step as f32 + 0.5) / 3.0 - half) / scale + half;
    Frame::from_fn(background.width(), background.height(), |x, y| {
        let under = background.get_pixel(x, y);
        let mut sums = [0.0; 3];
        // Nine samples a pixel smooth the edges, as a browser does.
        for sample in 0..9 {
            let (x, y) = (source(x, sample % 3), source(y, sample / 3));
            let over = match tile.get_pixel_checked(x as u32, y as u32) {
                Some(pixel) if x >= 0.0 && y >= 0.0 => pixel,
                _ => under,
            };
            for (channel, sum) in sums.iter_mut().enumerate() {
                *sum += f32::from(over[channel]) * opacity
                    + f32::from(under[channel]) * (1.0 - opacity);
            }
        }
        opaque(sums.map(|sum| (sum / 9.0).round() as u8))
    })
}

/// DejaVu Sans Bold, which needs no installed fonts.
#[cfg(test)]
pub fn test_font() -> FontArc {
    FontArc::try_from_slice(dejavu::sans::bold()).expect("the crate holds a font")
}

/// The fonts that scripts/test installs, none of which was used to train or to tune. Panics if
/// they are missing.
#[cfg(test)]
pub fn unseen_fonts() -> Vec<FontArc> {
    use std::fs;

    const FOLDERS: [&str; 5] = [
        "opentype/cantarell",
        "truetype/crosextra",
        "truetype/jetbrains-mono",
        "truetype/manrope",
        "truetype/tuffy",
    ];
    let list = |folder: &&str| {
        fs::read_dir(format!("/usr/share/fonts/{folder}"))
            .expect("the test fonts are missing; scripts/test installs them")
    };
    let mut paths: Vec<_> = FOLDERS
        .iter()
        .flat_map(list)
        .map(|file| file.unwrap().path())
        .collect();
    paths.sort();
    paths
        .iter()
        .filter_map(|path| super::text_renderer::load_font(fs::read(path).ok()?))
        .collect()
}
