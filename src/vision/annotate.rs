//! Draws a reading onto its picture.

use font8x8::{BASIC_FONTS, UnicodeFonts};
use image::Rgba;
use imageproc::drawing::{draw_filled_rect_mut, draw_hollow_rect_mut};

use super::{BoardDetection, DetectionFailure, Frame, Point, Rect};

const SUCCESS_COLOUR: Rgba<u8> = Rgba([0, 130, 50, 255]);
const FAILURE_COLOUR: Rgba<u8> = Rgba([210, 0, 40, 255]);

/// Outlines each cell and labels it with its value and confidence; the board gets its state.
pub fn annotate(frame: &mut Frame, reading: &BoardDetection) {
    let colour = if matches!(reading, BoardDetection::Board(..)) {
        SUCCESS_COLOUR
    } else {
        FAILURE_COLOUR
    };
    let board = reading.rect().unwrap_or(Rect::of_frame(frame));
    let zoom = 1 + board.x.len() / 800;
    draw_outline(frame, board, colour);
    if let BoardDetection::Failed(DetectionFailure::TwoBoards([_, second])) = reading {
        draw_outline(frame, *second, colour);
    }
    if let Some(finding) = reading.detected_grid() {
        for cell in finding.grid.size().cells() {
            let (sight, rect) = (&finding.reading[cell], finding.grid.cell(cell));
            let (text, colour) = match sight.tile() {
                Some(tile) if tile.is_empty() => ("empty".to_owned(), SUCCESS_COLOUR),
                Some(tile) => (
                    format!("{tile} {:.0}%", sight.confidence() * 100.0),
                    SUCCESS_COLOUR,
                ),
                None => ("?".to_owned(), FAILURE_COLOUR),
            };
            draw_outline(frame, rect, colour);
            draw_label(frame, rect.origin(), &text, zoom, colour);
        }
    }
    draw_label(
        frame,
        Point {
            x: board.x.start.max(0),
            y: (board.y.start - 24 * zoom).max(0),
        },
        reading.state_name(),
        2 * zoom,
        colour,
    );
}

fn draw_outline(frame: &mut Frame, rect: Rect, colour: Rgba<u8>) {
    for margin in 0..2 {
        draw_hollow_rect_mut(frame, rect.grown(margin).into(), colour);
    }
}

fn draw_label(frame: &mut Frame, at: Point, text: &str, zoom: i32, colour: Rgba<u8>) {
    let mut fill = |x: i32, y: i32, width: i32, height: i32, colour| {
        draw_filled_rect_mut(
            frame,
            Rect::new(x * zoom, y * zoom, width * zoom, height * zoom)
                .shifted(at)
                .into(),
            colour,
        );
    };
    fill(0, 0, 8 * text.len() as i32 + 4, 12, colour);
    for (index, glyph) in (0..).zip(text.chars().filter_map(|c| BASIC_FONTS.get(c))) {
        for (y, bits) in (0..).zip(glyph) {
            (0..8)
                .filter(|x| bits >> x & 1 == 1)
                .for_each(|x| fill(2 + 8 * index + x, 2 + y, 1, 1, Rgba([255; 4])));
        }
    }
}
