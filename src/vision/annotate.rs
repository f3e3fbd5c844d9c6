//! Draws a detection onto its picture.

use font8x8::{BASIC_FONTS, UnicodeFonts};
use image::Rgba;
use imageproc::drawing::{draw_filled_rect_mut, draw_hollow_rect_mut};

use super::{BoardDetection, DetectionFailure, Frame, Point, Rect};

const SUCCESS_COLOUR: Rgba<u8> = Rgba([0, 130, 50, 255]);
const FAILURE_COLOUR: Rgba<u8> = Rgba([210, 0, 40, 255]);
const TEXT_COLOUR: Rgba<u8> = Rgba([255; 4]);
const OUTLINE_WIDTH_PX: i32 = 2;
/// The side of a character of the font. This and the next two are sizes before scaling.
const GLYPH_PX: i32 = 8;
const LABEL_PADDING_PX: i32 = 2;
const LABEL_HEIGHT_PX: i32 = GLYPH_PX + 2 * LABEL_PADDING_PX;
/// The labels' scale rises by one for each such width of board, to stay legible on a large one.
const BOARD_PX_PER_SCALE_STEP: i32 = 800;

/// Outlines each cell and labels it with its value and confidence. The board is outlined too, and
/// labelled with [`BoardDetection::state_name`].
pub fn annotate(frame: &mut Frame, detection: &BoardDetection) {
    let colour = match detection {
        BoardDetection::Board(..) => SUCCESS_COLOUR,
        BoardDetection::Failed(_) => FAILURE_COLOUR,
    };
    let board = detection.rect().unwrap_or(Rect::of_frame(frame));
    let scale = 1 + board.x.len() / BOARD_PX_PER_SCALE_STEP;
    draw_outline(frame, board, colour);
    if let BoardDetection::Failed(DetectionFailure::TwoBoards([_, second])) = detection {
        draw_outline(frame, *second, colour);
    }
    if let Some(detected) = detection.detected_grid() {
        for cell in detected.grid.size().cells() {
            let reading = &detected.reading[cell];
            let rect = detected.grid.cell(cell);
            let (text, colour) = match reading.tile() {
                Some(tile) if tile.is_empty() => ("empty".to_owned(), SUCCESS_COLOUR),
                Some(tile) => (
                    format!("{tile} {:.0}%", reading.confidence() * 100.0),
                    SUCCESS_COLOUR,
                ),
                None => ("?".to_owned(), FAILURE_COLOUR),
            };
            draw_outline(frame, rect, colour);
            draw_label(frame, rect.origin(), &text, scale, colour);
        }
    }
    let title_scale = 2 * scale;
    let above_board = Point {
        x: board.x.start.max(0),
        y: (board.y.start - LABEL_HEIGHT_PX * title_scale).max(0),
    };
    draw_label(
        frame,
        above_board,
        detection.state_name(),
        title_scale,
        colour,
    );
}

fn draw_outline(frame: &mut Frame, rect: Rect, colour: Rgba<u8>) {
    for margin in 0..OUTLINE_WIDTH_PX {
        draw_hollow_rect_mut(frame, rect.grown(margin).into(), colour);
    }
}

/// Draws `text` on a box of `background` whose top left corner is `origin`. Each pixel of the font
/// becomes a square of side `scale`.
fn draw_label(frame: &mut Frame, origin: Point, text: &str, scale: i32, background: Rgba<u8>) {
    let mut fill = |x: i32, y: i32, width: i32, height: i32, colour| {
        let rect = Rect::new(x * scale, y * scale, width * scale, height * scale);
        draw_filled_rect_mut(frame, rect.shifted(origin).into(), colour);
    };
    let width = GLYPH_PX * text.len() as i32 + 2 * LABEL_PADDING_PX;
    fill(0, 0, width, LABEL_HEIGHT_PX, background);
    for (index, glyph) in (0..).zip(text.chars().filter_map(|c| BASIC_FONTS.get(c))) {
        let left = LABEL_PADDING_PX + GLYPH_PX * index;
        for (y, bits) in (LABEL_PADDING_PX..).zip(glyph) {
            for x in (0..GLYPH_PX).filter(|x| bits >> x & 1 == 1) {
                fill(left + x, y, 1, 1, TEXT_COLOUR);
            }
        }
    }
}
