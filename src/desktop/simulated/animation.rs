//! The classic game's animation: where each tile is, and how large, at any moment after a move.

use std::time::Duration;

use super::tab::TabRenderState;
use crate::{
    game::{Board, Cell, Direction, Tile},
    vision::{CellGrid, Point, Rect},
};

/// From the key until the tiles start to slide.
const FIRST_PAINT_MS: f32 = 45.0;
/// How long the tiles slide.
const SLIDE_MS: f32 = 100.0;
/// How long new and merged tiles grow, after the slide.
const GROWTH_MS: f32 = 200.0;
/// A tile grows in this many steps, about one a screen refresh.
pub const GROWTH_STEPS: u8 = 12;

/// One tile as it is drawn at some moment.
#[derive(Clone, Copy)]
pub struct TileSprite {
    pub tile: Tile,
    /// What shows around the tile while it grows.
    pub beneath: Tile,
    /// Up to [`GROWTH_STEPS`], which is full size.
    pub growth: u8,
    pub rect: Rect,
}

/// The time from a key until its animation has certainly ended.
pub fn duration() -> Duration {
    Duration::from_secs_f32((FIRST_PAINT_MS + SLIDE_MS + GROWTH_MS + 1.0) / 1000.0)
}

/// The game's tiles at the time `now`, in drawing order. If `is_hung`, they do not slide.
pub fn tile_sprites(
    game: &TabRenderState,
    grid: &CellGrid,
    is_hung: bool,
    now: Duration,
) -> Vec<TileSprite> {
    let elapsed_ms = game.last_move.map_or(f32::MAX, |last| {
        now.saturating_sub(last.at).as_millis() as f32 - FIRST_PAINT_MS
    });
    // Each old tile with the cell that it comes from and the one that it goes to.
    let slides: Vec<(Cell, Cell, Tile)> = match game.last_move {
        Some(last) if elapsed_ms < SLIDE_MS + GROWTH_MS || is_hung => tiles(last.before)
            .map(|(cell, tile)| (cell, destination(last.before, cell, last.direction), tile))
            .collect(),
        _ => tiles(game.board)
            .map(|(cell, tile)| (cell, cell, tile))
            .collect(),
    };
    let progress = if is_hung {
        0.0
    } else {
        (elapsed_ms / SLIDE_MS).clamp(0.0, 1.0)
    };
    let mut sprites = Vec::new();
    for &(from, to, tile) in &slides {
        let [from, to] = [from, to].map(|cell| grid.cell(cell));
        let [x, y] = [to.x.start - from.x.start, to.y.start - from.y.start]
            .map(|distance| (distance as f32 * progress) as i32);
        sprites.push(TileSprite {
            tile,
            beneath: tile,
            growth: GROWTH_STEPS,
            rect: from.shifted(Point { x, y }),
        });
    }

    // New and merged tiles grow from the middle and fade in, once the others have arrived.
    let growth =
        (((elapsed_ms - SLIDE_MS) / GROWTH_MS * f32::from(GROWTH_STEPS)) as u8).min(GROWTH_STEPS);
    if growth == 0 {
        return sprites;
    }
    let is_new =
        |&(cell, tile): &(Cell, Tile)| slides.iter().all(|&(_, to, old)| (to, old) != (cell, tile));
    for (cell, tile) in tiles(game.board).filter(is_new) {
        let beneath = slides
            .iter()
            .find(|&&(_, to, _)| to == cell)
            .map_or(Tile::EMPTY, |&(.., old)| old);
        sprites.push(TileSprite {
            tile,
            beneath,
            growth,
            rect: grid.cell(cell),
        });
    }
    sprites
}

/// The occupied cells, each with its tile.
fn tiles(board: Board) -> impl Iterator<Item = (Cell, Tile)> {
    board
        .cells()
        .filter(move |&cell| !board[cell].is_empty())
        .map(move |cell| (cell, board[cell]))
}

/// Where a move takes the tile in `cell`. It slides a board that holds only this tile and those
/// ahead of it in its line, and returns the rearmost occupied cell.
fn destination(board: Board, cell: Cell, direction: Direction) -> Cell {
    let last = board.size().last_cell();
    // A cell's line, and its distance from the edge that the tiles move to.
    let position = |cell: Cell| match direction {
        Direction::Up => (cell.column(), cell.row()),
        Direction::Right => (cell.row(), last.column() - cell.column()),
        Direction::Down => (cell.column(), last.row() - cell.row()),
        Direction::Left => (cell.row(), cell.column()),
    };
    let (line, distance) = position(cell);
    let ahead = Board::from_fn(board.size(), |other| {
        let (other_line, other_distance) = position(other);
        if other_line == line && other_distance <= distance {
            board[other]
        } else {
            Tile::EMPTY
        }
    });
    let after = ahead.slide(direction).map_or(ahead, |slide| slide.after);
    board
        .cells()
        .filter(|&other| !after[other].is_empty())
        .max_by_key(|&other| position(other))
        .unwrap_or(cell)
}
