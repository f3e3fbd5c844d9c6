//! Tells a translucent overlay on a known board, such as a game's own end screen, from anything
//! else that may cover it.

use super::{
    BoardReading, CellGrid, Frame, Palette, Point, Rect, TileAppearance, colour_at, contrast,
    finder::Axis,
    geometry::{PixelSpan, gutter_centres},
};
use crate::game::{Board, Cell, Tile};

/// From this correlation on, a faint pattern is that of the tile. Two different numerals correlate
/// less.
pub const MIN_PATTERN_CORRELATION: f32 = 0.9;
/// A tile with less than this fraction of its usual contrast has faded. A change of zoom costs it
/// less contrast than that.
const FADED_CONTRAST_RATIO: f32 = 0.75;
/// With this many known tiles on the board, one may look uncovered, because it may have been
/// learned while the overlay was fading in. With fewer, that one is too much of the evidence.
const MIN_TILES_TO_EXCUSE_ONE: usize = 3;
/// The least contrast that counts as a panel's edge. Lower, shading counts as an edge; higher, a
/// pale dialog is missed.
const MIN_PANEL_EDGE_CONTRAST: u8 = 12;
/// A panel's edge is longer than this, against the largest cell. Nothing within a tile can be.
const MIN_PANEL_EDGE_LENGTH_PERCENT: usize = 130;
/// A line within this many pixels of a cell's side, plus 1/[`CELL_SIDE_TOLERANCE_DIVISOR`] of the
/// cell, is not searched: the sides of a row of tiles would pass for one long edge.
const CELL_SIDE_TOLERANCE_PX: i32 = 2;
const CELL_SIDE_TOLERANCE_DIVISOR: i32 = 20;
/// Edges within 1/this of a button's height from it are its own outline or shadow.
const BUTTON_MARGIN_DIVISOR: i32 = 4;
/// Contrast up to this may be the board showing through an overlay. More is the stroke of a letter.
const MAX_SHOW_THROUGH_CONTRAST: u8 = 30;

/// Whether `reading` shows `board` under an overlay: its tiles have lost their colour or their
/// contrast, yet at least half of them can be recognised. An overlay's words and buttons may hide
/// the others.
pub fn shows_board_under_overlay(reading: &BoardReading, board: Board, palette: &Palette) -> bool {
    let occupied = || board.cells().filter(|&cell| !board[cell].is_empty());
    let is_uncovered = |&cell: &Cell| {
        let appearance = &reading[cell].appearance;
        let is_faded = palette.latest_of(board[cell]).is_some_and(|known| {
            pattern_norm(appearance) < FADED_CONTRAST_RATIO * pattern_norm(known)
        });
        palette.has_colour(board[cell], appearance) && (board[cell].is_empty() || !is_faded)
    };
    let shows_through = |&cell: &Cell| {
        reading[cell].tile() == Some(board[cell])
            || pattern_correlation(&reading[cell].appearance, board[cell], palette)
                >= MIN_PATTERN_CORRELATION
    };
    let known_tiles = occupied()
        .filter(|&cell| palette.knows(board[cell]))
        .count();
    let is_covered = match known_tiles {
        // The empty cells are a last resort, since an overlay may have their very colour.
        0 => palette.knows(Tile::EMPTY) && !board.empty_cells().any(|cell| is_uncovered(&cell)),
        1..MIN_TILES_TO_EXCUSE_ONE => !occupied().any(|cell| is_uncovered(&cell)),
        _ => occupied().filter(is_uncovered).count() <= 1,
    };
    is_covered && 2 * occupied().filter(shows_through).count() >= occupied().count()
}

/// The correlation, up to 1, between the pattern of `appearance` and that of `tile`, however faint
/// or tinted the former is. It is 0 for a tile that the palette lacks.
pub fn pattern_correlation(appearance: &TileAppearance, tile: Tile, palette: &Palette) -> f32 {
    let Some(known) = palette.latest_of(tile) else {
        return 0.0;
    };
    let dot_product: f32 = deviations(appearance)
        .iter()
        .zip(deviations(known))
        .map(|(seen, known)| seen * known)
        .sum();
    dot_product / (pattern_norm(appearance) * pattern_norm(known)).max(1.0)
}

/// How much the pattern varies: the Euclidean norm of its deviations.
fn pattern_norm(appearance: &TileAppearance) -> f32 {
    deviations(appearance)
        .iter()
        .map(|deviation| deviation * deviation)
        .sum::<f32>()
        .sqrt()
}

/// Each channel of each sample of the pattern, minus that channel's mean.
fn deviations(appearance: &TileAppearance) -> Vec<f32> {
    (0..3)
        .flat_map(|channel| {
            let levels = appearance.pattern.map(|colour| f32::from(colour[channel]));
            let mean = levels.iter().sum::<f32>() / levels.len() as f32;
            levels.map(|level| level - mean)
        })
        .collect()
}

/// Whether a dialog, a banner or a field lies on the board. Its straight edges run on across the
/// gutters, as no tile's and no letter's do. The edges of `buttons` do not count, but two buttons
/// that overlap do: the outer one is then a panel.
pub fn has_panel(frame: &Frame, grid: &CellGrid, buttons: &[Rect]) -> bool {
    let overlaps_earlier = |(index, button): (usize, &Rect)| {
        buttons[..index]
            .iter()
            .any(|earlier| earlier.intersection(*button).is_some())
    };
    buttons.iter().enumerate().any(overlaps_earlier)
        || has_long_edge(frame, Axis::X, [grid.columns(), grid.rows()], buttons)
        || has_long_edge(frame, Axis::Y, [grid.rows(), grid.columns()], buttons)
}

/// Whether a straight edge that is longer than any cell runs along `axis`. The cells cover the
/// spans `along` on that axis, and `across` on the other.
fn has_long_edge(
    frame: &Frame,
    axis: Axis,
    [along, across]: [&[PixelSpan]; 2],
    buttons: &[Rect],
) -> bool {
    let largest_cell = along.iter().map(|cell| cell.len()).max().unwrap_or(0) as usize;
    let min_length = largest_cell * MIN_PANEL_EDGE_LENGTH_PERCENT / 100 + 1;
    let is_cell_side = |line: i32| {
        across.iter().any(|cell| {
            (line - cell.start).abs().min((line - cell.end).abs())
                <= CELL_SIDE_TOLERANCE_PX + cell.len() / CELL_SIDE_TOLERANCE_DIVISOR
        })
    };
    let colour = |Point { x, y }| colour_at(frame, x, y);
    let has_edge_on = |line: i32| {
        let is_edge = |&at: &i32| {
            contrast(
                colour(axis.point(at, line - 1)),
                colour(axis.point(at, line + 1)),
            ) >= MIN_PANEL_EDGE_CONTRAST
                && !is_near_button(axis.point(at, line), buttons)
        };
        // An edge that is long enough must pass one of these probes.
        let PixelSpan { start, end } = axis.span_of(Rect::of_frame(frame));
        let mut probes = (start..end).step_by(min_length).filter(is_edge);
        probes.any(|probe| {
            let before = (start..probe).rev().take_while(is_edge);
            let after = (probe..end).take_while(is_edge);
            before.count() + after.count() >= min_length
        })
    };
    axis.other()
        .span_of(Rect::of_frame(frame))
        .range()
        .filter(|&line| !is_cell_side(line))
        .any(has_edge_on)
}

fn is_near_button(point: Point, buttons: &[Rect]) -> bool {
    buttons.iter().any(|button| {
        button
            .grown(button.y.len() / BUTTON_MARGIN_DIVISOR)
            .contains(point)
    })
}

/// Whether any text crosses the board's vertical centre line below the row `top`, as a link under a
/// button does. With an odd number of columns, the tiles there may pass for text.
pub fn has_text_below(frame: &Frame, grid: &CellGrid, top: i32) -> bool {
    /// Enough columns to either side that the line cannot slip between two letters.
    const HALF_WIDTH_PX: i32 = 2;
    let columns = grid.columns();
    let centre = (columns[(columns.len() - 1) / 2].end + columns[columns.len() / 2].start) / 2;
    (top..frame.height() as i32).any(|y| {
        (centre - HALF_WIDTH_PX..=centre + HALF_WIDTH_PX)
            .any(|x| is_stroke_edge(frame, x, y, [0, 1]))
    })
}

/// Whether something crosses a gutter, as an overlay's words and buttons do. The gutter beside the
/// middle of a tile is skipped, because long numerals overflow there.
pub fn has_text_across_gutters(frame: &Frame, grid: &CellGrid) -> bool {
    let xs = || {
        grid.columns()
            .iter()
            .flat_map(|column| column.part(0.1, 0.9).range())
    };
    let ys = || {
        grid.rows()
            .iter()
            .flat_map(|row| row.part(0.1, 0.3).range().chain(row.part(0.7, 0.9).range()))
    };
    gutter_centres(grid.rows()).any(|y| xs().any(|x| is_stroke_edge(frame, x, y, [1, 0])))
        || gutter_centres(grid.columns()).any(|x| ys().any(|y| is_stroke_edge(frame, x, y, [0, 1])))
}

/// Whether the pixels at `[dx, dy]` before and after `x`, `y` differ as the edge of a letter does.
fn is_stroke_edge(frame: &Frame, x: i32, y: i32, [dx, dy]: [i32; 2]) -> bool {
    contrast(
        colour_at(frame, x - dx, y - dy),
        colour_at(frame, x + dx, y + dy),
    ) > MAX_SHOW_THROUGH_CONTRAST
}
