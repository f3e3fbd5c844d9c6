//! What the simulated desktop shows at any moment, the classic game's animation included.

use std::{collections::HashMap, time::Duration};

use super::{
    Interference, TextBoxFocusStyle,
    end_screen::{
        CONTINUE, EndScreenLayout, EndScreenSpec, TRY_AGAIN, card_rect, page_button_rect,
    },
    tab::TabRenderState,
};
use crate::{
    game::{Board, BoardSize, Cell, Direction, Tile},
    vision::{
        Colour, Frame, Point, Rect,
        synthetic::{SyntheticTheme, fill_rect, overlay_scaled_tile, test_font},
    },
};

/// The classic game's timeline after a key, in milliseconds.
const FIRST_PAINT_MS: f32 = 45.0;
const SLIDE_MS: f32 = 100.0;
const GROWTH_MS: f32 = 200.0;
/// A tile grows in this many steps, about one a screen refresh.
const GROWTH_STEPS: u8 = 12;
const CARET_BLINK_MS: u128 = 530;
const WHITE: Colour = [255; 3];
const GREY: Colour = [200; 3];
const BLUE: Colour = [26, 115, 232];
const BROWN: Colour = [143, 122, 102];

/// All that decides what the screen shows.
#[derive(Clone, Copy, PartialEq)]
pub struct DesktopScene {
    pub window: Rect,
    /// Of the board.
    pub board_rect: Rect,
    /// `None` once the window is closed.
    pub game: Option<TabRenderState>,
    /// The animation stands still from then on.
    pub frozen_at: Option<Duration>,
    /// The tiles do not slide.
    pub is_hung: bool,
    pub interference: Option<Interference>,
    /// When it began. A caret starts lit.
    pub interference_from: Duration,
    /// `None` while it is not drawn.
    pub pointer: Option<Point>,
    /// Of a board, in this part of the terminal.
    pub decoy_board: Option<(Board, Rect)>,
    pub has_tooltip: bool,
    pub has_night_light: bool,
    pub has_second_tab: bool,
    /// Until it gets the focus, the window's toolbar is grey.
    pub is_active: bool,
}

impl DesktopScene {
    /// Whether it looks the same at all times from `now` on.
    fn is_static(&self, now: Duration) -> bool {
        let animation =
            Duration::from_secs_f32((FIRST_PAINT_MS + SLIDE_MS + GROWTH_MS + 1.0) / 1000.0);
        let has_settled = |game: TabRenderState| {
            game.last_move.is_none_or(|last| now >= last.at + animation)
                && game
                    .end_screen
                    .is_none_or(|screen| now >= screen.shown_from)
        };
        self.game.is_none_or(has_settled)
            && !matches!(self.interference, Some(Interference::TextBox(_)))
    }
}

/// It keeps the pictures that it has drawn once, since a long test asks for millions of frames.
pub struct DesktopRenderer {
    pub theme: SyntheticTheme,
    /// By tile, the tile that it grows on, size and step of growth.
    tile_cache: HashMap<(Tile, Tile, i32, u8), Frame>,
    /// By label, fill and size.
    button_cache: HashMap<(&'static str, Colour, [i32; 2]), Frame>,
    /// The parts of the latest scene at rest.
    frame_cache: Vec<(DesktopScene, Rect, Frame)>,
    /// The empty board.
    backdrop: Frame,
    backdrop_size: BoardSize,
}

fn paste(frame: &mut Frame, sprite: &Frame, at: Rect) {
    let Some(shown) = at.intersection(Rect::of_frame(frame)) else {
        return;
    };
    let width = frame.width() as i32;
    for y in shown.y.range() {
        let row = shown
            .shifted(-at.origin())
            .row_bytes(sprite, y - at.y.start);
        (**frame)[(4 * (y * width + shown.x.start)) as usize..][..row.len()].copy_from_slice(row);
    }
}

fn tiles(board: Board) -> impl Iterator<Item = (Cell, Tile)> {
    board
        .cells()
        .filter(move |&cell| !board[cell].is_empty())
        .map(move |cell| (cell, board[cell]))
}

/// Mixes half of `colour` into the part of the frame that lies in `area`.
fn blend_overlay(frame: &mut Frame, area: Rect, colour: Colour) {
    let Some(area) = area.intersection(Rect::of_frame(frame)) else {
        return;
    };
    for (x, y) in area
        .y
        .range()
        .flat_map(|y| area.x.range().map(move |x| (x, y)))
    {
        let pixel = frame.get_pixel_mut(x as u32, y as u32);
        (0..3).for_each(|channel| pixel[channel] = pixel[channel].midpoint(colour[channel]));
    }
}

impl DesktopRenderer {
    pub fn new(theme: SyntheticTheme) -> Self {
        Self {
            theme,
            tile_cache: HashMap::new(),
            button_cache: HashMap::new(),
            frame_cache: Vec::new(),
            backdrop: Frame::default(),
            backdrop_size: BoardSize::CLASSIC,
        }
    }

    /// The part `area` of the screen at the time `now`.
    pub fn draw(&mut self, scene: &DesktopScene, area: Rect, now: Duration) -> Frame {
        if !scene.is_static(now) {
            return self.draw_uncached(scene, area, now);
        }
        self.frame_cache.retain(|(drawn, ..)| drawn == scene);
        if let Some((.., frame)) = self
            .frame_cache
            .iter()
            .find(|&&(_, drawn, _)| drawn == area)
        {
            return frame.clone();
        }
        let frame = self.draw_uncached(scene, area, now);
        self.frame_cache.push((*scene, area, frame.clone()));
        frame
    }

    fn draw_uncached(&mut self, scene: &DesktopScene, area: Rect, now: Duration) -> Frame {
        let page = [
            self.theme.page[0],
            self.theme.page[1],
            self.theme.page[2],
            255,
        ];
        let pixels = page.repeat(area.area() as usize);
        let mut frame = Frame::from_raw(area.x.len() as u32, area.y.len() as u32, pixels)
            .expect("it has that size");
        let window = scene.window.shifted(-area.origin());
        let place = scene.board_rect.shifted(-area.origin());
        let game = match scene.interference {
            Some(Interference::OtherPage { .. }) => None,
            Some(Interference::OtherGame { board, .. }) => Some(other_game_render_state(board)),
            _ => scene.game,
        };
        if let Some(game) = game {
            let now = scene.frozen_at.map_or(now, |frozen_at| frozen_at.min(now));
            let screen = game
                .end_screen
                .filter(|screen| now >= screen.shown_from && !scene.is_hung);
            self.draw_game(
                &mut frame,
                screen.map_or(place, |screen| screen.layout.board_rect(place)),
                &game,
                scene,
                now,
            );
            draw_score(&mut frame, place, game.score);
            fill_rect(&mut frame, search_field_rect(window).grown(1), [118; 3]);
            fill_rect(&mut frame, search_field_rect(window), WHITE);
            if game.has_page_button {
                self.draw_button(&mut frame, page_button_rect(place), "New game", BROWN);
            }
            if let Some(screen) = screen {
                self.draw_end_screen(&mut frame, window, place, screen, BROWN);
            }
        }
        if let Some((board, terminal)) = scene.decoy_board {
            let side = terminal.y.len();
            let place = Rect::new(terminal.x.start, terminal.y.start, side, side);
            if place.intersection(area).is_some() {
                self.theme
                    .draw(&mut frame, place.shifted(-area.origin()), board);
            }
        }
        if scene.has_tooltip {
            fill_rect(
                &mut frame,
                Rect {
                    x: place.x.part(0.2, 0.8),
                    y: place.y.part(0.8, 1.05),
                },
                [60; 3],
            );
        }
        if !scene.is_active {
            fill_rect(
                &mut frame,
                Rect {
                    x: window.x,
                    y: window.y.part(0.0, 0.08),
                },
                GREY,
            );
        }
        if scene.has_second_tab {
            fill_rect(
                &mut frame,
                Rect {
                    x: window.x.part(0.3, 0.7),
                    y: window.y.part(0.02, 0.08),
                },
                GREY,
            );
        }
        if let Some(mishap) = scene.interference {
            self.draw_interference(
                &mut frame,
                mishap,
                window,
                place,
                now.saturating_sub(scene.interference_from),
            );
        }
        if let Some(Point { x, y }) = scene.pointer {
            fill_rect(
                &mut frame,
                Rect::new(x, y, 9, 15).shifted(-area.origin()),
                [0; 3],
            );
        }
        if scene.has_night_light {
            for pixel in frame.pixels_mut() {
                pixel[1] -= pixel[1] / 5;
                pixel[2] -= pixel[2] / 3;
            }
        }
        frame
    }

    fn draw_interference(
        &mut self,
        frame: &mut Frame,
        mishap: Interference,
        window: Rect,
        place: Rect,
        age: Duration,
    ) {
        let page = page_rect(window);
        if mishap.changes_toolbar() {
            fill_rect(
                frame,
                Rect {
                    x: window.x.part(0.2, 0.8),
                    y: window.y.part(0.02, 0.08),
                },
                [60, 110, 230],
            );
        }
        match mishap {
            Interference::StealFocus
            | Interference::KeyboardGrab
            | Interference::AddressBar
            | Interference::OtherGame { .. } => {}
            Interference::ScreenSaver => fill_rect(frame, Rect::of_frame(frame), [0; 3]),
            Interference::PopUp => fill_rect(
                frame,
                Rect {
                    x: place.x.part(-0.1, 0.5),
                    y: place.y.part(-0.1, 0.5),
                },
                WHITE,
            ),
            Interference::TextBox(style) => {
                draw_focus(frame, search_field_rect(window), style, age)
            }
            Interference::Dialog { labels, dims_page } => {
                if dims_page {
                    blend_overlay(frame, page, [0; 3]);
                }
                // With no border it could not be told from a white card under it.
                let dialog = Rect {
                    x: place.x.part(0.08, 0.92),
                    y: place.y.part(0.55, 0.8),
                };
                fill_rect(frame, dialog.grown(1), GREY);
                fill_rect(frame, dialog, WHITE);
                self.draw_buttons(frame, place, labels, BLUE);
            }
            Interference::Advert { labels } => {
                fill_rect(frame, place, [250, 220, 90]);
                self.draw_buttons(frame, place, labels, BLUE);
            }
            Interference::LookalikeAdvert { heading, labels } => {
                let screen = EndScreenSpec {
                    shown_from: Duration::ZERO,
                    layout: EndScreenLayout::Card,
                    heading,
                    labels,
                };
                self.draw_end_screen(frame, window, place, screen, BLUE);
            }
            Interference::Backdrop { label } => {
                blend_overlay(frame, page, [0; 3]);
                self.draw_button(frame, single_button_rect(place), label, BLUE);
            }
            Interference::OtherPage { label, .. } => {
                fill_rect(frame, page, WHITE);
                self.draw_button(frame, single_button_rect(place), label, BLUE);
            }
        }
    }

    fn draw_buttons(
        &mut self,
        frame: &mut Frame,
        place: Rect,
        labels: &'static [&'static str],
        colour: Colour,
    ) {
        for (button, label) in EndScreenLayout::Overlay.buttons(place, labels) {
            self.draw_button(frame, button, label, colour);
        }
    }

    fn draw_button(&mut self, frame: &mut Frame, at: Rect, label: &'static str, colour: Colour) {
        let sprite = self
            .button_cache
            .entry((label, colour, [at.x.len(), at.y.len()]))
            .or_insert_with(|| {
                let mut sprite = Frame::new(at.x.len() as u32, at.y.len() as u32);
                let whole = Rect::of_frame(&sprite);
                fill_rect(&mut sprite, whole, colour);
                SyntheticTheme::draw_words(
                    &mut sprite,
                    whole.grown(-7),
                    test_font(),
                    label,
                    [250; 3],
                );
                sprite
            });
        paste(frame, sprite, at);
    }

    fn draw_tile(&mut self, frame: &mut Frame, [tile, ground]: [Tile; 2], growth: u8, at: Rect) {
        let size = at.x.len();
        let share = f32::from(growth) / f32::from(GROWTH_STEPS);
        let drawn = |tile| self.theme.render_tile(tile, size as u32);
        let sprite = self
            .tile_cache
            .entry((tile, ground, size, growth))
            .or_insert_with(|| match growth {
                GROWTH_STEPS => drawn(tile),
                _ => overlay_scaled_tile(&drawn(ground), &drawn(tile), share, share),
            });
        paste(frame, sprite, at);
    }

    fn draw_game(
        &mut self,
        frame: &mut Frame,
        place: Rect,
        game: &TabRenderState,
        scene: &DesktopScene,
        now: Duration,
    ) {
        let size = game.board.size();
        if self.backdrop.width() != place.x.len() as u32 || self.backdrop_size != size {
            self.backdrop_size = size;
            self.backdrop = self
                .theme
                .blank_page(place.x.len() as u32, place.y.len() as u32);
            self.theme.draw(
                &mut self.backdrop,
                place.shifted(-place.origin()),
                Board::empty(size),
            );
        }
        paste(frame, &self.backdrop, place);
        let grid = self.theme.sized_grid(place, size);
        let millis = game.last_move.map_or(f32::MAX, |last| {
            now.saturating_sub(last.at).as_millis() as f32 - FIRST_PAINT_MS
        });
        // Each old tile with the cell that it comes from and the one that it goes to.
        let old: Vec<(Cell, Cell, Tile)> = match game
            .last_move
            .filter(|_| millis < SLIDE_MS + GROWTH_MS || scene.is_hung)
        {
            Some(last) => tiles(last.before)
                .map(|(cell, tile)| (cell, destination(last.before, cell, last.direction), tile))
                .collect(),
            None => tiles(game.board)
                .map(|(cell, tile)| (cell, cell, tile))
                .collect(),
        };
        let travelled = if scene.is_hung {
            0.0
        } else {
            (millis / SLIDE_MS).clamp(0.0, 1.0)
        };
        for &(from, to, tile) in &old {
            let (from, to) = (grid.cell(from), grid.cell(to));
            let [x, y] = [to.x.start - from.x.start, to.y.start - from.y.start]
                .map(|way| (way as f32 * travelled) as i32);
            self.draw_tile(frame, [tile; 2], GROWTH_STEPS, from.shifted(Point { x, y }));
        }
        // New and merged tiles grow from the middle and fade in, once the others have arrived.
        let growth =
            (((millis - SLIDE_MS) / GROWTH_MS * f32::from(GROWTH_STEPS)) as u8).min(GROWTH_STEPS);
        let is_new = |&(cell, tile): &(Cell, Tile)| {
            old.iter().all(|&(_, to, old)| (to, old) != (cell, tile))
        };
        for (cell, tile) in tiles(game.board).filter(is_new).filter(|_| growth > 0) {
            let ground = old
                .iter()
                .find(|&&(_, to, _)| to == cell)
                .map_or(Tile::EMPTY, |&(.., old)| old);
            self.draw_tile(frame, [tile, ground], growth, grid.cell(cell));
        }
    }

    /// Its buttons have this `colour`.
    fn draw_end_screen(
        &mut self,
        frame: &mut Frame,
        window: Rect,
        place: Rect,
        screen: EndScreenSpec,
        colour: Colour,
    ) {
        match screen.layout {
            EndScreenLayout::Overlay => blend_overlay(frame, place, [220; 3]),
            EndScreenLayout::Card => {
                blend_overlay(frame, page_rect(window), [0; 3]);
                fill_rect(frame, card_rect(place), WHITE);
            }
            EndScreenLayout::Beside => {}
        }
        SyntheticTheme::draw_words(
            frame,
            screen.layout.heading_rect(place),
            test_font(),
            screen.heading,
            [70; 3],
        );
        for (button, label) in screen.layout.buttons(place, screen.labels) {
            self.draw_button(frame, button, label, colour);
        }
    }
}

/// The window below its toolbar.
fn page_rect(window: Rect) -> Rect {
    Rect {
        x: window.x,
        y: window.y.part(0.1, 1.0),
    }
}

fn other_game_render_state(board: Board) -> TabRenderState {
    let words: Option<(&str, &[&str])> = match board.is_game_over() {
        true => Some(("Game over", &[TRY_AGAIN])),
        false => {
            (board.max_tile() == Tile::WINNING).then_some(("You win!", &[CONTINUE, TRY_AGAIN]))
        }
    };
    let screen = words.map(|(heading, labels)| EndScreenSpec {
        shown_from: Duration::ZERO,
        layout: EndScreenLayout::Overlay,
        heading,
        labels,
    });
    TabRenderState {
        board,
        score: 0,
        last_move: None,
        end_screen: screen,
        has_page_button: false,
    }
}

fn single_button_rect(place: Rect) -> Rect {
    EndScreenLayout::Overlay
        .buttons(place, &[""])
        .next()
        .expect("the row has one")
        .0
}

/// A search field, which the page always has.
fn search_field_rect(window: Rect) -> Rect {
    Rect {
        x: window.x.part(0.9, 0.99),
        y: window.y.part(0.9, 0.94),
    }
}

fn draw_focus(frame: &mut Frame, field: Rect, style: TextBoxFocusStyle, age: Duration) {
    let field = if style == TextBoxFocusStyle::New {
        field.shifted(Point { x: 0, y: -80 })
    } else {
        field
    };
    if style != TextBoxFocusStyle::Caret {
        fill_rect(frame, field.grown(2), [16; 3]);
        fill_rect(frame, field, WHITE);
    }
    if (age.as_millis() / CARET_BLINK_MS).is_multiple_of(2) {
        fill_rect(
            frame,
            Rect::new(field.x.start + 3, field.y.start + 3, 1, field.y.len() - 6),
            [0; 3],
        );
    }
}

/// Above the board's right end. Each digit is a pattern of dots, which is quick to draw.
fn draw_score(frame: &mut Frame, place: Rect, score: u64) {
    for (index, digit) in (1..).zip(score.to_string().bytes().rev()) {
        for dot in (0..15).filter(|dot| (u32::from(digit) * 7919) >> dot & 1 == 1) {
            let at = Rect::new(
                place.x.end - 12 * index + dot % 3 * 3,
                place.y.start - 36 + dot / 3 * 3,
                3,
                2,
            );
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
    let ahead = Board::from_fn(board.size(), |other| {
        if is_ahead(other) {
            board[other]
        } else {
            Tile::EMPTY
        }
    });
    let after = ahead.slide(direction).map_or(ahead, |slide| slide.after);
    board
        .cells()
        .filter(|&other| !after[other].is_empty())
        .max_by_key(|&other| place(other))
        .unwrap_or(cell)
}
