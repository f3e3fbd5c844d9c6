//! What the simulated desktop shows at any moment, the classic game's animation included.

use std::{collections::HashMap, time::Duration};

use super::{
    Field, Mishap,
    end_screen::{GO_ON, ScreenPicture, ScreenShape, TRY_AGAIN, card, page_button},
    tab::Picture,
};
use crate::{
    game::{Board, BoardSize, Cell, Direction, Tile},
    vision::{
        Colour, Frame, Point, Rect,
        scene::{SyntheticTheme, fill_rect, overlay_scaled_tile, test_font},
    },
};

/// The classic game's timeline after a key, in milliseconds.
const FIRST_PAINT: f32 = 45.0;
const SLIDE: f32 = 100.0;
const GROWTH: f32 = 200.0;
/// A tile grows in this many steps, about one a screen refresh.
const FULL_GROWTH: u8 = 12;
const CARET_BLINK_MS: u128 = 530;
const WHITE: Colour = [255; 3];
const GREY: Colour = [200; 3];
const BLUE: Colour = [26, 115, 232];
const BROWN: Colour = [143, 122, 102];

/// All that decides what the screen shows.
#[derive(Clone, Copy, PartialEq)]
pub struct Scene {
    pub window: Rect,
    /// Of the board.
    pub place: Rect,
    /// `None` once the window is closed.
    pub game: Option<Picture>,
    /// The animation stands still from then on.
    pub frozen_at: Option<Duration>,
    /// The tiles do not slide.
    pub is_hung: bool,
    pub mishap: Option<Mishap>,
    /// When it began. A caret starts lit.
    pub mishap_from: Duration,
    /// `None` while it is not drawn.
    pub pointer: Option<Point>,
    /// Of a board, in this part of the terminal.
    pub picture: Option<(Board, Rect)>,
    pub has_tooltip: bool,
    pub is_night: bool,
    pub has_second_tab: bool,
    /// Until it gets the focus, the window's toolbar is grey.
    pub is_active: bool,
}

impl Scene {
    /// Whether it looks the same at all times from `now` on.
    fn is_at_rest(&self, now: Duration) -> bool {
        let animation = Duration::from_secs_f32((FIRST_PAINT + SLIDE + GROWTH + 1.0) / 1000.0);
        let has_settled = |game: Picture| {
            game.last_move.is_none_or(|last| now >= last.at + animation)
                && game.screen.is_none_or(|screen| now >= screen.shown_from)
        };
        self.game.is_none_or(has_settled) && !matches!(self.mishap, Some(Mishap::TextBox(_)))
    }
}

/// It keeps the pictures that it has drawn once, since a long test asks for millions of frames.
pub struct Painter {
    pub theme: SyntheticTheme,
    /// By tile, the tile that it grows on, size and step of growth.
    tiles: HashMap<(Tile, Tile, i32, u8), Frame>,
    /// By label, fill and size.
    buttons: HashMap<(&'static str, Colour, [i32; 2]), Frame>,
    /// The parts of the latest scene at rest.
    stills: Vec<(Scene, Rect, Frame)>,
    /// The empty board.
    backdrop: Frame,
    backdrop_size: BoardSize,
}

fn paste(frame: &mut Frame, sprite: &Frame, at: Rect) {
    let Some(shown) = at.intersection(Rect::of_frame(frame)) else { return };
    let width = frame.width() as i32;
    for y in shown.y.range() {
        let row = shown.shifted(-at.origin()).row_bytes(sprite, y - at.y.start);
        frame.as_mut()[(4 * (y * width + shown.x.start)) as usize..][..row.len()].copy_from_slice(row);
    }
}

fn tiles(board: Board) -> impl Iterator<Item = (Cell, Tile)> {
    board.cells().filter(move |&cell| !board[cell].is_empty()).map(move |cell| (cell, board[cell]))
}

/// Mixes half of `colour` into the part of the frame that lies in `area`.
fn veil(frame: &mut Frame, area: Rect, colour: Colour) {
    let Some(area) = area.intersection(Rect::of_frame(frame)) else { return };
    for (x, y) in area.y.range().flat_map(|y| area.x.range().map(move |x| (x, y))) {
        let pixel = frame.get_pixel_mut(x as u32, y as u32);
        (0..3).for_each(|channel| pixel[channel] = pixel[channel].midpoint(colour[channel]));
    }
}

impl Painter {
    pub fn new(theme: SyntheticTheme) -> Self {
        Self {
            theme,
            tiles: HashMap::new(),
            buttons: HashMap::new(),
            stills: Vec::new(),
            backdrop: Frame::default(),
            backdrop_size: BoardSize::CLASSIC,
        }
    }

    /// The part `area` of the screen at the time `now`.
    pub fn draw(&mut self, scene: &Scene, area: Rect, now: Duration) -> Frame {
        if !scene.is_at_rest(now) {
            return self.draw_anew(scene, area, now);
        }
        self.stills.retain(|(drawn, ..)| drawn == scene);
        if let Some((.., frame)) = self.stills.iter().find(|&&(_, drawn, _)| drawn == area) {
            return frame.clone();
        }
        let frame = self.draw_anew(scene, area, now);
        self.stills.push((*scene, area, frame.clone()));
        frame
    }

    fn draw_anew(&mut self, scene: &Scene, area: Rect, now: Duration) -> Frame {
        let page = [self.theme.page[0], self.theme.page[1], self.theme.page[2], 255];
        let pixels = page.repeat(area.area() as usize);
        let mut frame = Frame::from_raw(area.x.len() as u32, area.y.len() as u32, pixels).expect("it has that size");
        let window = scene.window.shifted(-area.origin());
        let place = scene.place.shifted(-area.origin());
        let game = match scene.mishap {
            Some(Mishap::OtherPage { .. }) => None,
            Some(Mishap::OtherGame { board, .. }) => Some(picture_of_other_game(board)),
            _ => scene.game,
        };
        if let Some(game) = game {
            let now = scene.frozen_at.map_or(now, |frozen_at| frozen_at.min(now));
            let screen = game.screen.filter(|screen| now >= screen.shown_from && !scene.is_hung);
            self.draw_game(&mut frame, screen.map_or(place, |screen| screen.shape.board(place)), &game, scene, now);
            draw_score(&mut frame, place, game.score);
            fill_rect(&mut frame, field(window).grown(1), [118; 3]);
            fill_rect(&mut frame, field(window), WHITE);
            if game.has_page_button {
                self.draw_button(&mut frame, page_button(place), "New game", BROWN);
            }
            if let Some(screen) = screen {
                self.draw_screen(&mut frame, window, place, screen, BROWN);
            }
        }
        if let Some((board, terminal)) = scene.picture {
            let side = terminal.y.len();
            let place = Rect::new(terminal.x.start, terminal.y.start, side, side);
            if place.intersection(area).is_some() {
                self.theme.draw(&mut frame, place.shifted(-area.origin()), board);
            }
        }
        if scene.has_tooltip {
            fill_rect(&mut frame, Rect { x: place.x.part(0.2, 0.8), y: place.y.part(0.8, 1.05) }, [60; 3]);
        }
        if !scene.is_active {
            fill_rect(&mut frame, Rect { x: window.x, y: window.y.part(0.0, 0.08) }, GREY);
        }
        if scene.has_second_tab {
            fill_rect(&mut frame, Rect { x: window.x.part(0.3, 0.7), y: window.y.part(0.02, 0.08) }, GREY);
        }
        if let Some(mishap) = scene.mishap {
            self.draw_mishap(&mut frame, mishap, window, place, now.saturating_sub(scene.mishap_from));
        }
        if let Some(Point { x, y }) = scene.pointer {
            fill_rect(&mut frame, Rect::new(x, y, 9, 15).shifted(-area.origin()), [0; 3]);
        }
        if scene.is_night {
            for pixel in frame.pixels_mut() {
                pixel[1] -= pixel[1] / 5;
                pixel[2] -= pixel[2] / 3;
            }
        }
        frame
    }

    fn draw_mishap(&mut self, frame: &mut Frame, mishap: Mishap, window: Rect, place: Rect, age: Duration) {
        let page = page_of(window);
        if mishap.changes_toolbar() {
            fill_rect(frame, Rect { x: window.x.part(0.2, 0.8), y: window.y.part(0.02, 0.08) }, [60, 110, 230]);
        }
        match mishap {
            Mishap::StealFocus | Mishap::Grab | Mishap::AddressBar | Mishap::OtherGame { .. } => {}
            Mishap::Blanker => fill_rect(frame, Rect::of_frame(frame), [0; 3]),
            Mishap::PopUp => fill_rect(frame, Rect { x: place.x.part(-0.1, 0.5), y: place.y.part(-0.1, 0.5) }, WHITE),
            Mishap::TextBox(style) => draw_focus(frame, field(window), style, age),
            Mishap::Dialog { labels, dims_page } => {
                if dims_page {
                    veil(frame, page, [0; 3]);
                }
                // With no border it could not be told from a white card under it.
                let dialog = Rect { x: place.x.part(0.08, 0.92), y: place.y.part(0.55, 0.8) };
                fill_rect(frame, dialog.grown(1), GREY);
                fill_rect(frame, dialog, WHITE);
                self.draw_buttons(frame, place, labels, BLUE);
            }
            Mishap::Advert { labels } => {
                fill_rect(frame, place, [250, 220, 90]);
                self.draw_buttons(frame, place, labels, BLUE);
            }
            Mishap::Offer { heading, labels } => {
                let screen = ScreenPicture { shown_from: Duration::ZERO, shape: ScreenShape::Card, heading, labels };
                self.draw_screen(frame, window, place, screen, BLUE);
            }
            Mishap::Backdrop { label } => {
                veil(frame, page, [0; 3]);
                self.draw_button(frame, lone_button(place), label, BLUE);
            }
            Mishap::OtherPage { label, .. } => {
                fill_rect(frame, page, WHITE);
                self.draw_button(frame, lone_button(place), label, BLUE);
            }
        }
    }

    fn draw_buttons(&mut self, frame: &mut Frame, place: Rect, labels: &'static [&'static str], colour: Colour) {
        for (button, label) in ScreenShape::Overlay.buttons(place, labels) {
            self.draw_button(frame, button, label, colour);
        }
    }

    fn draw_button(&mut self, frame: &mut Frame, at: Rect, label: &'static str, colour: Colour) {
        let sprite = self.buttons.entry((label, colour, [at.x.len(), at.y.len()])).or_insert_with(|| {
            let mut sprite = Frame::new(at.x.len() as u32, at.y.len() as u32);
            let whole = Rect::of_frame(&sprite);
            fill_rect(&mut sprite, whole, colour);
            SyntheticTheme::draw_words(&mut sprite, whole.grown(-7), test_font(), label, [250; 3]);
            sprite
        });
        paste(frame, sprite, at);
    }

    fn draw_tile(&mut self, frame: &mut Frame, [tile, ground]: [Tile; 2], growth: u8, at: Rect) {
        let size = at.x.len();
        let share = f32::from(growth) / f32::from(FULL_GROWTH);
        let drawn = |tile| self.theme.render_tile(tile, size as u32);
        let sprite = self.tiles.entry((tile, ground, size, growth)).or_insert_with(|| match growth {
            FULL_GROWTH => drawn(tile),
            _ => overlay_scaled_tile(&drawn(ground), &drawn(tile), share, share),
        });
        paste(frame, sprite, at);
    }

    fn draw_game(&mut self, frame: &mut Frame, place: Rect, game: &Picture, scene: &Scene, now: Duration) {
        let size = game.board.size();
        if self.backdrop.width() != place.x.len() as u32 || self.backdrop_size != size {
            self.backdrop_size = size;
            self.backdrop = self.theme.blank_page(place.x.len() as u32, place.y.len() as u32);
            self.theme.draw(&mut self.backdrop, place.shifted(-place.origin()), Board::empty(size));
        }
        paste(frame, &self.backdrop, place);
        let grid = self.theme.sized_grid(place, size);
        let millis =
            game.last_move.map_or(f32::MAX, |last| now.saturating_sub(last.at).as_millis() as f32 - FIRST_PAINT);
        // Each old tile with the cell that it comes from and the one that it goes to.
        let old: Vec<(Cell, Cell, Tile)> = match game.last_move.filter(|_| millis < SLIDE + GROWTH || scene.is_hung) {
            Some(last) => tiles(last.before)
                .map(|(cell, tile)| (cell, destination(last.before, cell, last.direction), tile))
                .collect(),
            None => tiles(game.board).map(|(cell, tile)| (cell, cell, tile)).collect(),
        };
        let travelled = if scene.is_hung { 0.0 } else { (millis / SLIDE).clamp(0.0, 1.0) };
        for &(from, to, tile) in &old {
            let (from, to) = (grid.cell(from), grid.cell(to));
            let [x, y] =
                [to.x.start - from.x.start, to.y.start - from.y.start].map(|way| (way as f32 * travelled) as i32);
            self.draw_tile(frame, [tile; 2], FULL_GROWTH, from.shifted(Point { x, y }));
        }
        // New and merged tiles grow from the middle and fade in, once the others have arrived.
        let growth = (((millis - SLIDE) / GROWTH * f32::from(FULL_GROWTH)) as u8).min(FULL_GROWTH);
        let is_new = |&(cell, tile): &(Cell, Tile)| old.iter().all(|&(_, to, old)| (to, old) != (cell, tile));
        for (cell, tile) in tiles(game.board).filter(is_new).filter(|_| growth > 0) {
            let ground = old.iter().find(|&&(_, to, _)| to == cell).map_or(Tile::EMPTY, |&(.., old)| old);
            self.draw_tile(frame, [tile, ground], growth, grid.cell(cell));
        }
    }

    /// Its buttons have this `colour`.
    fn draw_screen(&mut self, frame: &mut Frame, window: Rect, place: Rect, screen: ScreenPicture, colour: Colour) {
        match screen.shape {
            ScreenShape::Overlay => veil(frame, place, [220; 3]),
            ScreenShape::Card => {
                veil(frame, page_of(window), [0; 3]);
                fill_rect(frame, card(place), WHITE);
            }
            ScreenShape::Beside => {}
        }
        SyntheticTheme::draw_words(frame, screen.shape.heading(place), test_font(), screen.heading, [70; 3]);
        for (button, label) in screen.shape.buttons(place, screen.labels) {
            self.draw_button(frame, button, label, colour);
        }
    }
}

/// The window below its toolbar.
fn page_of(window: Rect) -> Rect {
    Rect { x: window.x, y: window.y.part(0.1, 1.0) }
}

fn picture_of_other_game(board: Board) -> Picture {
    let words: Option<(&str, &[&str])> = match board.is_game_over() {
        true => Some(("Game over", &[TRY_AGAIN])),
        false => (board.max_tile() == Tile::WINNING).then_some(("You win!", &[GO_ON, TRY_AGAIN])),
    };
    let screen = words.map(|(heading, labels)| ScreenPicture {
        shown_from: Duration::ZERO,
        shape: ScreenShape::Overlay,
        heading,
        labels,
    });
    Picture { board, score: 0, last_move: None, screen, has_page_button: false }
}

fn lone_button(place: Rect) -> Rect {
    ScreenShape::Overlay.buttons(place, &[""]).next().expect("the row has one").0
}

/// A search field, which the page always has.
fn field(window: Rect) -> Rect {
    Rect { x: window.x.part(0.9, 0.99), y: window.y.part(0.9, 0.94) }
}

fn draw_focus(frame: &mut Frame, field: Rect, style: Field, age: Duration) {
    let field = if style == Field::New { field.shifted(Point { x: 0, y: -80 }) } else { field };
    if style != Field::Caret {
        fill_rect(frame, field.grown(2), [16; 3]);
        fill_rect(frame, field, WHITE);
    }
    if (age.as_millis() / CARET_BLINK_MS).is_multiple_of(2) {
        fill_rect(frame, Rect::new(field.x.start + 3, field.y.start + 3, 1, field.y.len() - 6), [0; 3]);
    }
}

/// Above the board's right end. Each digit is a pattern of dots, which is quick to draw.
fn draw_score(frame: &mut Frame, place: Rect, score: u64) {
    for (index, digit) in (1..).zip(score.to_string().bytes().rev()) {
        for dot in (0..15).filter(|dot| (u32::from(digit) * 7919) >> dot & 1 == 1) {
            let at = Rect::new(place.x.end - 12 * index + dot % 3 * 3, place.y.start - 36 + dot / 3 * 3, 3, 2);
            fill_rect(frame, at, BROWN);
        }
    }
}

/// Where a move takes the tile in `cell`: as far as it goes when all behind it are left out.
fn destination(board: Board, cell: Cell, direction: Direction) -> Cell {
    let last = board.size().last_cell();
    let place = |cell: Cell| match direction {
        Direction::Up => (cell.column(), cell.row()),
        Direction::Right => (cell.row(), last.column() - cell.column()),
        Direction::Down => (cell.column(), last.row() - cell.row()),
        Direction::Left => (cell.row(), cell.column()),
    };
    let is_ahead = |other: Cell| place(other).0 == place(cell).0 && place(other).1 <= place(cell).1;
    let ahead = Board::from_fn(board.size(), |other| if is_ahead(other) { board[other] } else { Tile::EMPTY });
    let after = ahead.slide(direction).map_or(ahead, |slide| slide.after);
    board.cells().filter(|&other| !after[other].is_empty()).max_by_key(|&other| place(other)).unwrap_or(cell)
}
