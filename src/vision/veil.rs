//! Tells a see-through overlay on a known board from anything else that may lie there.

use super::{Frame, Grid, Look, Palette, Point, Rect, View, colour_at, contrast, finder::Axis, geometry::Span};
use crate::game::{Board, Cell, Tile};

/// From this correlation on, a faint pattern is that of the tile. Two numerals share less.
const SAME_PATTERN: f32 = 0.9;
/// The least step in colour that counts as a panel's edge.
const PANEL_EDGE: u8 = 12;

/// Whether the view shows `board` under a veil: its tiles no longer look as the palette has them,
/// yet at least half of them can be made out. An overlay's words and buttons hide the others.
pub fn shows_veiled(view: &View, board: Board, palette: &Palette) -> bool {
    let cells = || Cell::all().filter(|&cell| !board[cell].is_empty());
    let is_bare = |&cell: &Cell| palette.matching(&view[cell].look) == Some(board[cell]);
    let shows_through = |&cell: &Cell| {
        view[cell].tile() == Some(board[cell]) || likeness(&view[cell].look, board[cell], palette) >= SAME_PATTERN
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
pub fn likeness(look: &Look, tile: Tile, palette: &Palette) -> f32 {
    let Some((_, known)) = palette.latest().find(|&(other, _)| other == tile) else { return 0.0 };
    let (seen, known) = (deviations(look), deviations(known));
    let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    product(&seen, &known) / (product(&seen, &seen) * product(&known, &known)).sqrt().max(1.0)
}

/// Each channel of each sample, less that channel's mean.
fn deviations(look: &Look) -> Vec<f32> {
    let of_channel = |channel: usize| {
        let levels = look.pattern.map(|colour| f32::from(colour[channel]));
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        levels.map(|level| level - mean)
    };
    (0..3).flat_map(of_channel).collect()
}

/// Whether a dialog, a banner or a field lies on the board. Its straight edges run on across
/// the gutters, as no tile's and no letter's do. The edges of `buttons` do not count.
pub fn has_panel(frame: &Frame, grid: &Grid, buttons: &[Rect]) -> bool {
    let is_nested =
        |(index, outer): (usize, &Rect)| buttons[..index].iter().any(|inner| inner.overlap(*outer).is_some());
    buttons.iter().enumerate().any(is_nested)
        || has_long_edge(frame, Axis::X, [&grid.columns, &grid.rows], buttons)
        || has_long_edge(frame, Axis::Y, [&grid.rows, &grid.columns], buttons)
}

/// Looks for an edge that runs along `axis`, on which the cells cover the spans `along`.
fn has_long_edge(frame: &Frame, axis: Axis, [along, across]: [&[Span]; 2], buttons: &[Rect]) -> bool {
    let longest_cell = along.iter().map(|cell| cell.len()).max().unwrap_or(0);
    let is_cell_side =
        |at: i32| across.iter().any(|cell| (at - cell.start).abs().min((at - cell.end).abs()) <= 2 + cell.len() / 20);
    let has_edge_at = |line: i32| {
        let point =
            |at: i32, line: i32| axis.rect(Span { start: at, end: at }, Span { start: line, end: line }).origin();
        let colour = |Point { x, y }| colour_at(frame, x, y);
        let is_edge = |at: i32| {
            contrast(colour(point(at, line - 1)), colour(point(at, line + 1))) >= PANEL_EDGE
                && !buttons.iter().any(|button| button.grown(button.y.len() / 4).contains(point(at, line)))
        };
        let mut length = 0;
        axis.of(Rect::of(frame)).range().any(|at| {
            length = if is_edge(at) { length + 1 } else { 0 };
            length * 10 > longest_cell * 13
        })
    };
    axis.other().of(Rect::of(frame)).range().filter(|&line| !is_cell_side(line)).any(has_edge_at)
}

/// Whether anything is written down the middle of the board below `top`, as a link under a button is.
pub fn has_writing_below(frame: &Frame, grid: &Grid, top: i32) -> bool {
    let middle = grid.columns.len() / 2;
    let x = (grid.columns[middle - 1].end + grid.columns[middle].start) / 2;
    let is_sharp = |x: i32, y: i32| contrast(colour_at(frame, x, y - 1), colour_at(frame, x, y + 1)) > 30;
    (top..frame.height() as i32).any(|y| (x - 2..=x + 2).any(|x| is_sharp(x, y)))
}
