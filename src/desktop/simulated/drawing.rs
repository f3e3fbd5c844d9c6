//! What the simulated desktop shows at any moment, the classic game's animation included.

use std::collections::HashMap;

use super::SimulatedDesktop;
use crate::{
    game::{Board, Cell, Direction, Tile},
    vision::{
        Frame, Point, Rect,
        scene::{Theme, fill, grown_tile, test_font},
    },
};

/// The classic game's timeline after a key, in milliseconds.
const FIRST_PAINT: f32 = 45.0;
const SLIDE: f32 = 100.0;
const GROWTH: f32 = 200.0;
/// A tile grows in this many steps, about one a screen refresh.
const FULL_GROWTH: u8 = 12;

/// Pictures that are drawn once, since a long test asks for millions of frames.
#[derive(Default)]
pub struct Sprites {
    /// By tile, the tile that it grows on, size and step of growth.
    tiles: HashMap<(Tile, Tile, i32, u8), Frame>,
    /// The page with an empty board, for this area and this place of the board.
    backdrop: Option<([Rect; 2], Frame)>,
}

fn paste(frame: &mut Frame, sprite: &Frame, at: Rect) {
    let Some(shown) = at.overlap(Rect::of(frame)) else { return };
    let width = frame.width() as i32;
    for y in shown.y.range() {
        let row = shown.shifted(-at.origin()).row_of(sprite, y - at.y.start);
        frame.as_mut()[(4 * (y * width + shown.x.start)) as usize..][..row.len()].copy_from_slice(row);
    }
}

fn tiles(board: Board) -> impl Iterator<Item = (Cell, Tile)> {
    Cell::all().filter(move |&cell| !board[cell].is_empty()).map(move |cell| (cell, board[cell]))
}

impl SimulatedDesktop {
    pub(super) fn draw(&mut self, area: Rect) -> Frame {
        self.flicker = self.flicker.map(|is_hidden| !is_hidden);
        let is_shown = !self.is_closed && self.flicker != Some(true) && self.now >= self.other_tab_until;
        let (origin, size) = (area.origin(), [area.x.len() as u32, area.y.len() as u32]);
        let place = self.place.shifted(-origin);
        let mut frame = match area.overlap(self.place).filter(|_| is_shown) {
            Some(_) => self.draw_game([area, place], size),
            None => self.theme.page(size[0], size[1]),
        };
        if self.is_typing_elsewhere() {
            let field = Rect { x: self.window.x.part(0.2, 0.8), y: self.window.y.part(0.02, 0.08) };
            fill(&mut frame, field.shifted(-origin), [60, 110, 230]);
        }
        if self.now < self.popup_until {
            fill(&mut frame, Rect { x: place.x.part(-0.1, 0.5), y: place.y.part(-0.1, 0.5) }, [255; 3]);
        }
        if self.shows_pointer {
            let Point { x, y } = self.pointer;
            fill(&mut frame, Rect::new(x, y, 9, 15).shifted(-origin), [0; 3]);
        }
        if self.is_night {
            for pixel in frame.pixels_mut() {
                (pixel[1], pixel[2]) = (pixel[1] - pixel[1] / 5, pixel[2] - pixel[2] / 3);
            }
        }
        frame
    }

    fn blit(&mut self, frame: &mut Frame, [tile, ground]: [Tile; 2], growth: u8, at: Rect) {
        let (size, share) = (at.x.len(), f32::from(growth) / f32::from(FULL_GROWTH));
        let drawn = |tile| self.theme.tile(tile, size as u32);
        let sprite = self.sprites.tiles.entry((tile, ground, size, growth)).or_insert_with(|| match growth {
            FULL_GROWTH => drawn(tile),
            _ => grown_tile(&drawn(ground), &drawn(tile), share, share),
        });
        paste(frame, sprite, at);
    }

    fn draw_game(&mut self, layout @ [area, place]: [Rect; 2], [width, height]: [u32; 2]) -> Frame {
        let backdrop = self.sprites.backdrop.take().filter(|(old, _)| *old == layout).unwrap_or_else(|| {
            let mut frame = self.theme.page(width, height);
            self.theme.draw(&mut frame, place, Board::default());
            (layout, frame)
        });
        let mut frame = self.sprites.backdrop.insert(backdrop).1.clone();
        let grid = self.theme.grid(place);
        let shown = self.frozen.as_ref().map_or(self.now, |freeze| freeze.shown.min(self.now));
        let millis = self.since_move(shown).as_millis() as f32 - FIRST_PAINT;
        let (mut old, travelled) =
            (tiles(self.game.board).map(|(cell, tile)| (cell, cell, tile)).collect(), millis / SLIDE);
        let mut new = Vec::new();
        if let Some((before, direction, _)) = self.last_move
            && millis < SLIDE + GROWTH
            && self.quirks.busy_for.is_none()
        {
            let ways = tiles(before).map(|(cell, tile)| (cell, destination(before, cell, direction), tile));
            old = ways.collect::<Vec<_>>();
            new.extend(
                tiles(self.game.board).filter(|&(cell, tile)| old.iter().all(|way| (way.1, way.2) != (cell, tile))),
            );
        }
        for &(from, to, tile) in &old {
            let (from, to) = (grid.cell(from), grid.cell(to));
            let [x, y] = [to.x.start - from.x.start, to.y.start - from.y.start]
                .map(|way| (way as f32 * travelled.clamp(0.0, 1.0)) as i32);
            self.blit(&mut frame, [tile; 2], FULL_GROWTH, from.shifted(Point { x, y }));
        }
        // New and merged tiles grow from the middle and fade in, once the others have arrived.
        let growth = ((millis - SLIDE) / GROWTH * f32::from(FULL_GROWTH)) as u8;
        for (cell, tile) in new.into_iter().filter(|_| growth > 0) {
            let ground = old.iter().find(|way| way.1 == cell).map_or(Tile::EMPTY, |way| way.2);
            self.blit(&mut frame, [tile, ground], growth, grid.cell(cell));
        }
        if self.has_overlay() {
            frame.pixels_mut().for_each(|pixel| pixel.0 = pixel.0.map(|channel| channel / 2 + 110));
            let words = Rect { x: place.x.part(0.2, 0.8), y: place.y.part(0.4, 0.58) };
            Theme::draw_words(&mut frame, words, test_font(), "You win!", [70; 3]);
            for button in self.buttons().into_iter().map(|(button, _)| button.shifted(-area.origin())) {
                fill(&mut frame, button, [143, 122, 102]);
                Theme::draw_words(&mut frame, button.grown(-6), test_font(), "Click me", [250; 3]);
            }
        }
        frame
    }
}

/// Where a move takes the tile in `cell`: as far as it goes when all behind it are left out.
fn destination(board: Board, cell: Cell, direction: Direction) -> Cell {
    let place = |cell: Cell| match direction {
        Direction::Up => (cell.column(), cell.row()),
        Direction::Right => (cell.row(), 3 - cell.column()),
        Direction::Down => (cell.column(), 3 - cell.row()),
        Direction::Left => (cell.row(), cell.column()),
    };
    let is_ahead = |other: Cell| place(other).0 == place(cell).0 && place(other).1 <= place(cell).1;
    let ahead = Board::from_fn(|other| if is_ahead(other) { board[other] } else { Tile::EMPTY });
    let after = ahead.slide(direction).map_or(ahead, |slide| slide.after);
    Cell::all().filter(|&other| !after[other].is_empty()).max_by_key(|&other| place(other)).unwrap_or(cell)
}
