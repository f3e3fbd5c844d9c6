//! Tells a see-through overlay on a known board from anything else that may lie there.

use super::{
    BoardReading, CellGrid, Frame, Palette, Point, Rect, TileAppearance, colour_at, contrast,
    finder::Axis,
    geometry::{PixelSpan, gutter_centres},
};
use crate::game::{Board, Cell, Tile};

/// From this correlation on, a faint pattern is that of the tile. Two numerals share less.
pub const MIN_PATTERN_CORRELATION: f32 = 0.9;
/// A tile with less than this share of its usual contrast has faded. A change of zoom costs it less.
const FADED_CONTRAST_RATIO: f32 = 0.75;
/// The least step in colour that counts as a panel's edge.
const MIN_PANEL_EDGE_CONTRAST: u8 = 12;

/// Whether the view shows `board` under a veil: its tiles have lost their colour or their contrast,
/// yet at least half of them can be made out. An overlay's words and buttons hide the others.
pub fn shows_board_under_overlay(view: &BoardReading, board: Board, palette: &Palette) -> bool {
    let cells = || board.cells().filter(|&cell| !board[cell].is_empty());
    let is_bare = |&cell: &Cell| {
        let look = &view[cell].appearance;
        let is_faded = latest_appearance(palette, board[cell])
            .is_some_and(|known| pattern_norm(look) < FADED_CONTRAST_RATIO * pattern_norm(known));
        palette.has_colour(board[cell], look) && (board[cell].is_empty() || !is_faded)
    };
    let shows_through = |&cell: &Cell| {
        view[cell].tile() == Some(board[cell])
            || pattern_correlation(&view[cell].appearance, board[cell], palette)
                >= MIN_PATTERN_CORRELATION
    };
    let known_tiles = cells().filter(|&cell| palette.knows(board[cell])).count();
    let is_veiled = match known_tiles {
        // Only failing that, the empty cells: a veil may have their very colour.
        0 => palette.knows(Tile::EMPTY) && !board.empty_cells().any(|cell| is_bare(&cell)),
        1..=2 => !cells().any(|cell| is_bare(&cell)),
        // One tile may have been learned while the veil was coming.
        _ => cells().filter(is_bare).count() <= 1,
    };
    is_veiled && 2 * cells().filter(shows_through).count() >= cells().count()
}

/// How well the pattern of `look` follows that of `tile`, however faint or tinted: a correlation,
/// up to 1. It is 0 for a tile that the palette lacks.
pub fn pattern_correlation(look: &TileAppearance, tile: Tile, palette: &Palette) -> f32 {
    let Some(known) = latest_appearance(palette, tile) else {
        return 0.0;
    };
    let product: f32 = deviations(look)
        .iter()
        .zip(deviations(known))
        .map(|(seen, known)| seen * known)
        .sum();
    product / (pattern_norm(look) * pattern_norm(known)).max(1.0)
}

fn latest_appearance(palette: &Palette, tile: Tile) -> Option<&TileAppearance> {
    palette
        .latest()
        .find(|&(other, _)| other == tile)
        .map(|(_, look)| look)
}

/// How much the pattern varies.
fn pattern_norm(look: &TileAppearance) -> f32 {
    deviations(look)
        .iter()
        .map(|deviation| deviation * deviation)
        .sum::<f32>()
        .sqrt()
}

/// Each channel of each sample, less that channel's mean.
fn deviations(look: &TileAppearance) -> Vec<f32> {
    let of_channel = |channel: usize| {
        let levels = look.pattern.map(|colour| f32::from(colour[channel]));
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        levels.map(|level| level - mean)
    };
    (0..3).flat_map(of_channel).collect()
}

/// Whether a dialog, a banner or a field lies on the board. Its straight edges run on across
/// the gutters, as no tile's and no letter's do. The edges of `buttons` do not count.
pub fn has_panel(frame: &Frame, grid: &CellGrid, buttons: &[Rect]) -> bool {
    let is_nested = |(index, outer): (usize, &Rect)| {
        buttons[..index]
            .iter()
            .any(|inner| inner.intersection(*outer).is_some())
    };
    buttons.iter().enumerate().any(is_nested)
        || has_long_edge(frame, Axis::X, [grid.columns(), grid.rows()], buttons)
        || has_long_edge(frame, Axis::Y, [grid.rows(), grid.columns()], buttons)
}

/// Looks for an edge that runs along `axis`, on which the cells cover the spans `along`.
fn has_long_edge(
    frame: &Frame,
    axis: Axis,
    [along, across]: [&[PixelSpan]; 2],
    buttons: &[Rect],
) -> bool {
    let least_length =
        along.iter().map(|cell| cell.len()).max().unwrap_or(0) as usize * 13 / 10 + 1;
    let is_cell_side = |at: i32| {
        across
            .iter()
            .any(|cell| (at - cell.start).abs().min((at - cell.end).abs()) <= 2 + cell.len() / 20)
    };
    let has_edge_at = |line: i32| {
        let point = |at, line| axis.point(at, line);
        let colour = |Point { x, y }| colour_at(frame, x, y);
        let is_edge = |at: i32| {
            contrast(colour(point(at, line - 1)), colour(point(at, line + 1)))
                >= MIN_PANEL_EDGE_CONTRAST
                && !buttons
                    .iter()
                    .any(|button| button.grown(button.y.len() / 4).contains(point(at, line)))
        };
        // An edge that is long enough passes one of these places.
        let PixelSpan { start, end } = axis.span_of(Rect::of_frame(frame));
        (start..end).step_by(least_length).any(|place| {
            let before = (start..place).rev().take_while(|&at| is_edge(at));
            let from_there = (place..end).take_while(|&at| is_edge(at));
            is_edge(place) && before.count() + from_there.count() >= least_length
        })
    };
    axis.other()
        .span_of(Rect::of_frame(frame))
        .range()
        .filter(|&line| !is_cell_side(line))
        .any(has_edge_at)
}

/// Whether anything is written down the middle of the board below `top`, as a link under a button is.
/// With an odd number of columns, the tiles there may pass for writing.
pub fn has_text_below(frame: &Frame, grid: &CellGrid, top: i32) -> bool {
    let columns = grid.columns();
    let x = (columns[(columns.len() - 1) / 2].end + columns[columns.len() / 2].start) / 2;
    let is_sharp =
        |x: i32, y: i32| contrast(colour_at(frame, x, y - 1), colour_at(frame, x, y + 1)) > 30;
    (top..frame.height() as i32).any(|y| (x - 2..=x + 2).any(|x| is_sharp(x, y)))
}

/// Whether something crosses a gutter, as an overlay's words and buttons do. Beside the middle
/// of a tile that proves nothing: long numerals overflow there.
pub fn has_text_across_gutters(frame: &Frame, grid: &CellGrid) -> bool {
    let is_sharp = |x: i32, y: i32, dx: i32, dy: i32| {
        contrast(
            colour_at(frame, x - dx, y - dy),
            colour_at(frame, x + dx, y + dy),
        ) > 30
    };
    let across = || {
        grid.columns()
            .iter()
            .flat_map(|column| column.part(0.1, 0.9).range())
    };
    let down = || {
        grid.rows()
            .iter()
            .flat_map(|row| row.part(0.1, 0.3).range().chain(row.part(0.7, 0.9).range()))
    };
    gutter_centres(grid.rows()).any(|y| across().any(|x| is_sharp(x, y, 1, 0)))
        || gutter_centres(grid.columns()).any(|x| down().any(|y| is_sharp(x, y, 0, 1)))
}
