//! Draws what the simulated desktop shows at any moment.

use std::{collections::HashMap, time::Duration};

use super::{
    Interference, TextBoxFocusStyle,
    animation::{self, GROWTH_STEPS, TileSprite},
    end_screen::{
        CONTINUE, EndScreenLayout, EndScreenSpec, TRY_AGAIN, card_rect, page_button_rect,
    },
    tab::TabRenderState,
};
use crate::{
    game::{Board, BoardSize, Tile},
    vision::{
        Colour, Frame, Point, Rect,
        synthetic::{SyntheticTheme, fill_rect, overlay_scaled_tile, test_font},
    },
};

/// A caret is lit for this long, and then dark for as long.
const CARET_BLINK_MS: u128 = 530;
const WHITE: Colour = [255; 3];
const GREY: Colour = [200; 3];
const BLUE: Colour = [26, 115, 232];
const BROWN: Colour = [143, 122, 102];

/// Everything that determines what the screen shows.
#[derive(Clone, Copy, PartialEq)]
pub struct DesktopScene {
    pub window: Rect,
    pub board_rect: Rect,
    /// `None` once the window is closed.
    pub game: Option<TabRenderState>,
    /// The animation stops at this time.
    pub frozen_at: Option<Duration>,
    /// The tiles do not slide.
    pub is_hung: bool,
    pub interference: Option<Interference>,
    /// When the interference began. A caret starts lit.
    pub interference_from: Duration,
    /// `None` while it is not drawn.
    pub pointer: Option<Point>,
    /// A picture of a board, and the part of the terminal that shows it.
    pub decoy_board: Option<(Board, Rect)>,
    pub has_tooltip: bool,
    pub has_night_light: bool,
    pub has_second_tab: bool,
    /// Whether the window has the focus. Without it, its toolbar is grey.
    pub is_active: bool,
}

impl DesktopScene {
    /// Whether it looks the same at all times from `now` on.
    fn is_static(&self, now: Duration) -> bool {
        let has_settled = |game: TabRenderState| {
            game.last_move
                .is_none_or(|last| now >= last.at + animation::duration())
                && game
                    .end_screen
                    .is_none_or(|screen| now >= screen.shown_from)
        };
        self.game.is_none_or(has_settled)
            && !matches!(self.interference, Some(Interference::TextBox(_)))
    }
}

/// Draws scenes. It caches what it has drawn, since a long test asks for millions of frames.
pub struct DesktopRenderer {
    pub theme: SyntheticTheme,
    /// Keyed by the tile, the tile beneath it, the size and the step of growth.
    tile_cache: HashMap<(Tile, Tile, i32, u8), Frame>,
    /// Keyed by the label, the colour and the size.
    button_cache: HashMap<(&'static str, Colour, [i32; 2]), Frame>,
    /// The areas that have been drawn of the latest static scene.
    frame_cache: Vec<(DesktopScene, Rect, Frame)>,
    /// The empty board, as it was last drawn.
    empty_board: Frame,
    empty_board_size: BoardSize,
}

/// Copies `sprite` to `at`, clipped to the frame.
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

/// The part of `rect` between these shares of its width, and these shares of its height.
fn sub_rect(rect: Rect, [left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> Rect {
    Rect {
        x: rect.x.part(left, right),
        y: rect.y.part(top, bottom),
    }
}

/// Mixes half of `colour` into the part of the frame that lies in `area`.
fn blend_overlay(frame: &mut Frame, area: Rect, colour: Colour) {
    let Some(area) = area.intersection(Rect::of_frame(frame)) else {
        return;
    };
    for y in area.y.range() {
        for x in area.x.range() {
            let pixel = frame.get_pixel_mut(x as u32, y as u32);
            for (value, mixed_in) in pixel.0.iter_mut().zip(colour) {
                *value = value.midpoint(mixed_in);
            }
        }
    }
}

impl DesktopRenderer {
    pub fn new(theme: SyntheticTheme) -> Self {
        Self {
            theme,
            tile_cache: HashMap::new(),
            button_cache: HashMap::new(),
            frame_cache: Vec::new(),
            empty_board: Frame::default(),
            empty_board_size: BoardSize::CLASSIC,
        }
    }

    /// Draws the part `area` of the screen at the time `now`.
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
        let [red, green, blue] = self.theme.page;
        let pixels = [red, green, blue, 255].repeat(area.area() as usize);
        let mut frame = Frame::from_raw(area.x.len() as u32, area.y.len() as u32, pixels)
            .expect("it has that size");
        let window = scene.window.shifted(-area.origin());
        let board_rect = scene.board_rect.shifted(-area.origin());
        self.draw_page(&mut frame, scene, window, board_rect, now);
        if let Some((board, terminal)) = scene.decoy_board {
            let side = terminal.y.len();
            let decoy = Rect::new(terminal.x.start, terminal.y.start, side, side);
            if decoy.intersection(area).is_some() {
                self.theme
                    .draw(&mut frame, decoy.shifted(-area.origin()), board);
            }
        }
        if scene.has_tooltip {
            fill_rect(
                &mut frame,
                sub_rect(board_rect, [0.2, 0.8], [0.8, 1.05]),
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
            fill_rect(&mut frame, sub_rect(window, [0.3, 0.7], [0.02, 0.08]), GREY);
        }
        if let Some(interference) = scene.interference {
            self.draw_interference(
                &mut frame,
                interference,
                window,
                board_rect,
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

    /// Draws the game's page, if one shows. `window` and `board_rect` are relative to the frame.
    fn draw_page(
        &mut self,
        frame: &mut Frame,
        scene: &DesktopScene,
        window: Rect,
        board_rect: Rect,
        now: Duration,
    ) {
        let game = match scene.interference {
            Some(Interference::OtherPage { .. }) => None,
            Some(Interference::OtherGame { board, .. }) => Some(other_game_render_state(board)),
            _ => scene.game,
        };
        let Some(game) = game else {
            return;
        };
        let now = scene.frozen_at.map_or(now, |frozen_at| frozen_at.min(now));
        let end_screen = game
            .end_screen
            .filter(|screen| now >= screen.shown_from && !scene.is_hung);
        let shown_rect =
            end_screen.map_or(board_rect, |screen| screen.layout.board_rect(board_rect));
        self.draw_empty_board(frame, shown_rect, game.board.size());
        let grid = self.theme.sized_grid(shown_rect, game.board.size());
        for sprite in animation::tile_sprites(&game, &grid, scene.is_hung, now) {
            self.draw_tile(frame, sprite);
        }
        draw_score(frame, board_rect, game.score);
        fill_rect(frame, search_field_rect(window).grown(1), [118; 3]);
        fill_rect(frame, search_field_rect(window), WHITE);
        if game.has_page_button {
            self.draw_button(frame, page_button_rect(board_rect), "New game", BROWN);
        }
        if let Some(screen) = end_screen {
            self.draw_end_screen(frame, window, board_rect, screen, BROWN);
        }
    }

    /// `age` is the time since the interference began.
    fn draw_interference(
        &mut self,
        frame: &mut Frame,
        interference: Interference,
        window: Rect,
        board_rect: Rect,
        age: Duration,
    ) {
        let page = page_rect(window);
        if interference.changes_toolbar() {
            fill_rect(
                frame,
                sub_rect(window, [0.2, 0.8], [0.02, 0.08]),
                [60, 110, 230],
            );
        }
        match interference {
            Interference::StealFocus
            | Interference::KeyboardGrab
            | Interference::AddressBar
            | Interference::OtherGame { .. } => {}
            Interference::ScreenSaver => fill_rect(frame, Rect::of_frame(frame), [0; 3]),
            Interference::PopUp => {
                fill_rect(frame, sub_rect(board_rect, [-0.1, 0.5], [-0.1, 0.5]), WHITE)
            }
            Interference::TextBox(style) => {
                draw_focus(frame, search_field_rect(window), style, age)
            }
            Interference::Dialog { labels, dims_page } => {
                if dims_page {
                    blend_overlay(frame, page, [0; 3]);
                }
                // With no border it could not be told from a white card under it.
                let dialog = sub_rect(board_rect, [0.08, 0.92], [0.55, 0.8]);
                fill_rect(frame, dialog.grown(1), GREY);
                fill_rect(frame, dialog, WHITE);
                self.draw_buttons(frame, board_rect, labels, BLUE);
            }
            Interference::Advert { labels } => {
                fill_rect(frame, board_rect, [250, 220, 90]);
                self.draw_buttons(frame, board_rect, labels, BLUE);
            }
            Interference::LookalikeAdvert { heading, labels } => {
                let screen = EndScreenSpec {
                    shown_from: Duration::ZERO,
                    layout: EndScreenLayout::Card,
                    heading,
                    labels,
                };
                self.draw_end_screen(frame, window, board_rect, screen, BLUE);
            }
            Interference::Backdrop { label } => {
                blend_overlay(frame, page, [0; 3]);
                self.draw_button(frame, single_button_rect(board_rect), label, BLUE);
            }
            Interference::OtherPage { label, .. } => {
                fill_rect(frame, page, WHITE);
                self.draw_button(frame, single_button_rect(board_rect), label, BLUE);
            }
        }
    }

    fn draw_buttons(
        &mut self,
        frame: &mut Frame,
        board_rect: Rect,
        labels: &'static [&'static str],
        colour: Colour,
    ) {
        for (button, label) in EndScreenLayout::Overlay.buttons(board_rect, labels) {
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

    fn draw_tile(&mut self, frame: &mut Frame, sprite: TileSprite) {
        let TileSprite {
            tile,
            beneath,
            growth,
            rect,
        } = sprite;
        let size = rect.x.len();
        let share = f32::from(growth) / f32::from(GROWTH_STEPS);
        let render = |tile| self.theme.render_tile(tile, size as u32);
        let image = self
            .tile_cache
            .entry((tile, beneath, size, growth))
            .or_insert_with(|| match growth {
                GROWTH_STEPS => render(tile),
                _ => overlay_scaled_tile(&render(beneath), &render(tile), share, share),
            });
        paste(frame, image, rect);
    }

    fn draw_empty_board(&mut self, frame: &mut Frame, board_rect: Rect, size: BoardSize) {
        if self.empty_board.width() != board_rect.x.len() as u32 || self.empty_board_size != size {
            self.empty_board_size = size;
            self.empty_board = self
                .theme
                .blank_page(board_rect.x.len() as u32, board_rect.y.len() as u32);
            self.theme.draw(
                &mut self.empty_board,
                board_rect.shifted(-board_rect.origin()),
                Board::empty(size),
            );
        }
        paste(frame, &self.empty_board, board_rect);
    }

    /// Draws an end screen whose buttons have this `colour`.
    fn draw_end_screen(
        &mut self,
        frame: &mut Frame,
        window: Rect,
        board_rect: Rect,
        screen: EndScreenSpec,
        colour: Colour,
    ) {
        match screen.layout {
            EndScreenLayout::Overlay => blend_overlay(frame, board_rect, [220; 3]),
            EndScreenLayout::Card => {
                blend_overlay(frame, page_rect(window), [0; 3]);
                fill_rect(frame, card_rect(board_rect), WHITE);
            }
            EndScreenLayout::Beside => {}
        }
        SyntheticTheme::draw_words(
            frame,
            screen.layout.heading_rect(board_rect),
            test_font(),
            screen.heading,
            [70; 3],
        );
        for (button, label) in screen.layout.buttons(board_rect, screen.labels) {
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

/// What [`Interference::OtherGame`] shows.
fn other_game_render_state(board: Board) -> TabRenderState {
    let text: Option<(&str, &[&str])> = if board.is_game_over() {
        Some(("Game over", &[TRY_AGAIN]))
    } else if board.max_tile() == Tile::WINNING {
        Some(("You win!", &[CONTINUE, TRY_AGAIN]))
    } else {
        None
    };
    let end_screen = text.map(|(heading, labels)| EndScreenSpec {
        shown_from: Duration::ZERO,
        layout: EndScreenLayout::Overlay,
        heading,
        labels,
    });
    TabRenderState {
        board,
        score: 0,
        last_move: None,
        end_screen,
        has_page_button: false,
    }
}

/// Where an overlay with only one button has it.
fn single_button_rect(board_rect: Rect) -> Rect {
    EndScreenLayout::Overlay
        .buttons(board_rect, &[""])
        .next()
        .expect("the row has one")
        .0
}

/// A search field, which the page always has.
fn search_field_rect(window: Rect) -> Rect {
    sub_rect(window, [0.9, 0.99], [0.9, 0.94])
}

/// Draws a focused text field, `age` after it got the focus.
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

/// Draws the score above the board's right end. Each digit is an arbitrary pattern of 3 by 5 dots,
/// which is quick to draw.
fn draw_score(frame: &mut Frame, board_rect: Rect, score: u64) {
    for (index, digit) in (1..).zip(score.to_string().bytes().rev()) {
        for dot in (0..15).filter(|dot| (u32::from(digit) * 7919) >> dot & 1 == 1) {
            let at = Rect::new(
                board_rect.x.end - 12 * index + dot % 3 * 3,
                board_rect.y.start - 36 + dot / 3 * 3,
                3,
                2,
            );
            fill_rect(frame, at, BROWN);
        }
    }
}
