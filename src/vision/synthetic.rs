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

/// A drawn game's colours, font and proportions.
#[derive(Clone, Debug)]
pub struct SyntheticTheme {
    pub page: Colour,
    pub board: Colour,
    /// By rank, the empty cell first.
    pub fills: [Colour; 18],
    pub text_colours: [Colour; 18],
    /// `None` for pictures in place of numerals.
    pub font: Option<FontArc>,
    /// These four are shares of a cell's size.
    pub digit_height: f32,
    pub gutter: f32,
    pub corner_radius: f32,
    pub glow: f32,
    /// How much lighter a tile is at its top than in its middle.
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

    /// Any colours that a person could still tell apart, light or dark, square to round.
    pub fn random(font: FontArc, rng: &mut impl Rng) -> Self {
        let brightness =
            |[r, g, b]: Colour| 0.3 * f32::from(r) + 0.59 * f32::from(g) + 0.11 * f32::from(b);
        let mut pick = |suits: &dyn Fn(Colour) -> bool| {
            std::iter::repeat_with(|| rng.random())
                .find(|&colour| suits(colour))
                .unwrap_or_default()
        };
        let (page, board) = (pick(&|_| true), pick(&|_| true));
        let fills: [Colour; 18] = array::from_fn(|_| pick(&|fill| contrast(fill, board) >= 35));
        let inks =
            fills.map(|fill| pick(&|ink| (brightness(ink) - brightness(fill)).abs() >= 60.0));
        let mut sometimes = |most: f32| {
            if rng.random_bool(0.4) {
                rng.random_range(0.0..most)
            } else {
                0.0
            }
        };
        Self {
            corner_radius: sometimes(0.7).min(0.5),
            glow: sometimes(0.6),
            gradient: sometimes(20.0),
            digit_height: rng.random_range(0.24..0.45),
            gutter: rng.random_range(0.04..0.2),
            page,
            board,
            fills,
            text_colours: inks,
            font: Some(font),
        }
    }

    pub fn blank_page(&self, width: u32, height: u32) -> Frame {
        Frame::from_pixel(width, height, opaque(self.page))
    }

    /// Of a classic board.
    pub fn grid(&self, board: Rect) -> CellGrid {
        self.sized_grid(board, BoardSize::CLASSIC)
    }

    /// Its square cells fill the width of `board`.
    pub fn sized_grid(&self, board: Rect, size: BoardSize) -> CellGrid {
        let cell = board.x.len() as f32
            / (size.columns() as f32 + (size.columns() + 1) as f32 * self.gutter);
        let spans = |side: PixelSpan, count: usize| {
            let span = |index: usize| {
                let start =
                    side.start + (cell * (self.gutter + index as f32 * (1.0 + self.gutter))) as i32;
                PixelSpan {
                    start,
                    end: start + cell as i32,
                }
            };
            (0..count).map(span).collect()
        };
        CellGrid::new(spans(board.x, size.columns()), spans(board.y, size.rows()))
            .expect("it has a board's size")
    }

    /// One tile, with the board's colour beyond its corners.
    pub fn render_tile(&self, tile: Tile, size: u32) -> Frame {
        let (rank, half) = (usize::from(tile.rank()), size as f32 / 2.0);
        let radius = self.corner_radius * size as f32;
        let mut frame = Frame::from_fn(size, size, |x, y| {
            let [dx, dy] =
                [x, y].map(|at| ((at as f32 + 0.5 - half).abs() - (half - radius)).max(0.0));
            let inside = (radius.max(0.5) + 0.5 - dx.hypot(dy)).clamp(0.0, 1.0);
            let light = if tile.is_empty() {
                0.0
            } else {
                self.gradient * (1.0 - y as f32 / half)
            };
            let mixed = |c: usize| {
                (f32::from(self.fills[rank][c]) + light) * inside
                    + f32::from(self.board[c]) * (1.0 - inside)
            };
            opaque(array::from_fn(|c| mixed(c).round() as u8))
        });
        let bounds = Rect::of_frame(&frame);
        match &self.font {
            _ if tile.is_empty() => {}
            Some(font) => {
                let (text, lettering) = (
                    tile.to_string(),
                    TextRenderer::plain(font.clone(), self.digit_height * size as f32),
                );
                let lettering = TextRenderer {
                    glow: self.glow,
                    ..lettering
                }
                .shrunk_to_fit(&text, 0.84 * size as f32);
                lettering.draw(&mut frame, &text, bounds.centre(), self.text_colours[rank]);
            }
            None => {
                let mut rng = Xoshiro256PlusPlus::seed_from_u64(rank as u64);
                for _ in 0..8 {
                    let at = bounds.at([0, 1].map(|_| rng.random_range(0.35..0.65)));
                    let [across, down] =
                        [0, 1].map(|_| (size as f32 * rng.random_range(0.05..0.15)) as i32);
                    draw_filled_ellipse_mut(
                        &mut frame,
                        (at.x, at.y),
                        across,
                        down,
                        opaque(rng.random()),
                    );
                }
            }
        }
        frame
    }

    pub fn draw(&self, frame: &mut Frame, at: Rect, board: Board) {
        let grid = self.sized_grid(at, board.size());
        // A board that is not square ends as far below its cells as it begins above them.
        let bottom = if board.size().is_square() {
            at.y.end
        } else {
            grid.inner_bounds().y.end + grid.inner_bounds().y.start - at.y.start
        };
        fill_rect(
            frame,
            Rect {
                y: PixelSpan {
                    end: bottom,
                    ..at.y
                },
                ..at
            },
            self.board,
        );
        for cell in board.cells() {
            let place = grid.cell(cell);
            imageops::replace(
                frame,
                &self.render_tile(board[cell], place.x.len() as u32),
                place.x.start.into(),
                place.y.start.into(),
            );
        }
    }

    #[cfg(test)]
    pub fn draw_words(frame: &mut Frame, at: Rect, font: FontArc, words: &str, ink: Colour) {
        TextRenderer::plain(font, at.y.len() as f32 * 0.7)
            .shrunk_to_fit(words, at.x.len() as f32)
            .draw(frame, words, at.centre(), ink);
    }
}

/// `ground` with `tile` in its middle, at `scale` up to 1 and at `opacity`.
#[cfg(test)]
pub fn overlay_scaled_tile(ground: &Frame, tile: &Frame, scale: f32, opacity: f32) -> Frame {
    let half = ground.width() as f32 / 2.0;
    Frame::from_fn(ground.width(), ground.height(), |x, y| {
        let (under, mut sums) = (ground.get_pixel(x, y), [0.0; 3]);
        // Nine samples a pixel smooth the edges, as a browser does.
        for sample in 0..9 {
            let source =
                |at: u32, step: u32| (at as f32 + (step as f32 + 0.5) / 3.0 - half) / scale + half;
            let (x, y) = (source(x, sample % 3), source(y, sample / 3));
            let over = tile
                .get_pixel_checked(x as u32, y as u32)
                .filter(|_| x >= 0.0 && y >= 0.0)
                .unwrap_or(under);
            (0..3).for_each(|c| {
                sums[c] += f32::from(over[c]) * opacity + f32::from(under[c]) * (1.0 - opacity)
            });
        }
        opaque(sums.map(|sum| (sum / 9.0).round() as u8))
    })
}

#[cfg(test)]
pub fn test_font() -> FontArc {
    FontArc::try_from_slice(dejavu::sans::bold()).expect("the crate holds a font")
}

/// The fonts that scripts/test installs, none of which was used to train or to tune. Panics if they are missing.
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
