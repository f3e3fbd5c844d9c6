//! A desktop with a game of 2048 in one window and a terminal in another, on a virtual clock.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use anyhow::{Result, ensure};
use image::imageops;

use super::{Clock, Focus, Input, Key, Screen, WindowId};
use crate::{
    game::{Board, Cell, Direction, Game, SpawnOdds, Tile},
    vision::{
        Frame, Point, Rect,
        scene::{Theme, fill, test_font},
    },
};

/// The game is on the second monitor, which lies left of the origin.
const MONITORS: [Rect; 2] = [Rect::new(0, 0, 320, 240), Rect::new(-480, -20, 480, 520)];
const TERMINAL: WindowId = WindowId(1);
const BROWSER: WindowId = WindowId(2);
/// The classic game's timeline after a key, in milliseconds.
const FIRST_PAINT: f32 = 45.0;
const SLIDE: f32 = 100.0;
const GROWTH: f32 = 200.0;
const OVERLAY_DELAY: Duration = Duration::from_millis(1500);
const CAPTURE_TIME: Duration = Duration::from_millis(12);

/// Something that happens to the game right after a given move.
#[derive(Clone)]
pub enum Fault {
    DropNextKey,
    Scroll(i32),
    /// The user presses this many keys too.
    ExtraMoves(usize),
    StealFocus(Duration),
    /// The browser stops in mid-slide, and then plays the keys that it was sent.
    Freeze(Duration),
    PopUp(Duration),
    Undo,
    Retheme(Box<Theme>),
    NightLight,
    /// The board is missing from every other frame.
    Flicker,
    PointerToCorner,
    CloseWindow,
}

/// How this game differs from the original.
#[derive(Clone, Default)]
pub struct Quirks {
    pub wants_wasd: bool,
    pub is_deaf: bool,
    /// Keys are ignored for this long after a move, and nothing is animated.
    pub busy_for: Option<Duration>,
    pub spawns_twice: bool,
    pub has_no_restart_key: bool,
    pub ends_at_win: bool,
}

pub struct SimulatedDesktop {
    pub game: Game,
    pub theme: Theme,
    pub place: Rect,
    pub quirks: Quirks,
    /// With the number of the move after which each happens, in order.
    pub faults: VecDeque<(u64, Fault)>,
    /// What a person at the keyboard presses, and when.
    pub user_moves: VecDeque<(Duration, Direction)>,
    /// Every board that has stood in the game.
    pub boards: Vec<Board>,
    pub stray_keys: u32,
    pub clicks: u32,
    odds: SpawnOdds,
    now: Duration,
    last_move: Option<(Board, Direction, Duration)>,
    has_continued: bool,
    pointer: Point,
    is_focused: bool,
    is_closed: bool,
    is_night: bool,
    flicker: Option<bool>,
    drops_next: bool,
    unfocused_until: Duration,
    popup_until: Duration,
    /// The moment that the frozen picture shows, when it thaws, and the keys that wait for that.
    frozen: Option<(Duration, Duration, Vec<Key>)>,
    sprites: HashMap<(Tile, i32), Frame>,
}

impl SimulatedDesktop {
    pub fn new(seed: u64, odds: SpawnOdds, start: Option<Board>) -> Self {
        let game = Game::new(seed, odds.clone(), start);
        Self {
            boards: vec![game.board],
            has_continued: game.board.max_tile() > Tile::WINNING,
            game,
            theme: Theme::classic(test_font()),
            place: Rect::new(-400, 130, 300, 300),
            quirks: Quirks::default(),
            faults: VecDeque::new(),
            user_moves: VecDeque::new(),
            stray_keys: 0,
            clicks: 0,
            odds,
            now: Duration::from_secs(10),
            last_move: None,
            pointer: MONITORS[0].centre(),
            is_focused: false,
            is_closed: false,
            is_night: false,
            flicker: None,
            drops_next: false,
            unfocused_until: Duration::ZERO,
            popup_until: Duration::ZERO,
            frozen: None,
            sprites: HashMap::new(),
        }
    }

    fn is_won(&self) -> bool {
        self.game.board.max_tile() >= Tile::WINNING && !self.has_continued
    }

    fn since_move(&self, now: Duration) -> Duration {
        now.saturating_sub(self.last_move.map_or(Duration::ZERO, |(.., at)| at))
    }

    /// The overlay's buttons, each with whether it goes on rather than restarts.
    fn buttons(&self) -> Vec<(Rect, bool)> {
        let button = |from: f32| Rect { x: self.place.x.part(from, from + 0.26), y: self.place.y.part(0.64, 0.73) };
        match (self.is_won(), self.game.board.is_over()) {
            _ if self.since_move(self.now) < OVERLAY_DELAY => Vec::new(),
            (true, _) if self.quirks.ends_at_win => Vec::new(),
            (true, _) => vec![(button(0.22), true), (button(0.52), false)],
            (_, true) => vec![(button(0.37), false)],
            _ => Vec::new(),
        }
    }

    fn restart(&mut self) {
        self.game = Game::new(self.now.as_millis() as u64, self.odds.clone(), None);
        (self.last_move, self.has_continued) = (None, false);
        self.boards.push(self.game.board);
    }

    fn play(&mut self, direction: Direction) -> bool {
        let before = self.game.board;
        let has_moved = !self.is_won() && self.game.play(direction);
        if has_moved {
            if let Some(cell) = self.game.board.empty_cells().next().filter(|_| self.quirks.spawns_twice) {
                self.game.board[cell] = Tile::TWO;
            }
            self.last_move = Some((before, direction, self.now));
            self.boards.push(self.game.board);
        }
        has_moved
    }

    fn receive(&mut self, key: Key) {
        let direction = match key {
            Key::Character('r') if !self.quirks.has_no_restart_key => return self.restart(),
            Key::Character(letter) if self.quirks.wants_wasd => "wdsa".find(letter).map(|index| Direction::ALL[index]),
            Key::Arrow(direction) if !self.quirks.wants_wasd => Some(direction),
            _ => None,
        };
        let is_busy = self.quirks.busy_for.is_some_and(|busy| self.since_move(self.now) < busy);
        if self.quirks.is_deaf
            || is_busy
            || std::mem::take(&mut self.drops_next)
            || !direction.is_some_and(|direction| self.play(direction))
        {
            return;
        }
        if let Some((_, fault)) = self.faults.pop_front_if(|(at, _)| *at <= self.game.moves) {
            self.suffer(fault);
        }
    }

    fn suffer(&mut self, fault: Fault) {
        match fault {
            Fault::DropNextKey => self.drops_next = true,
            Fault::Scroll(by) => self.place.y = self.place.y.shifted(by),
            Fault::ExtraMoves(count) => Direction::ALL
                .into_iter()
                .cycle()
                .take(40)
                .filter(|&direction| self.play(direction))
                .take(count)
                .for_each(drop),
            Fault::StealFocus(time) => self.unfocused_until = self.now + time,
            Fault::Freeze(time) => {
                self.frozen = Some((
                    self.now + Duration::from_millis(30 + self.game.moves % 12 * 10),
                    self.now + time,
                    Vec::new(),
                ))
            }
            Fault::PopUp(time) => self.popup_until = self.now + time,
            Fault::Undo => {
                self.game.board = self.boards[self.boards.len() - 3];
                self.last_move = None;
                self.boards.push(self.game.board);
            }
            Fault::Retheme(theme) => (self.theme, self.sprites) = (*theme, HashMap::new()),
            Fault::Flicker => self.flicker = Some(false),
            Fault::NightLight => self.is_night = true,
            Fault::PointerToCorner => self.pointer = MONITORS[1].origin(),
            Fault::CloseWindow => self.is_closed = true,
        }
    }

    fn blit(&mut self, frame: &mut Frame, tile: Tile, at: Rect) {
        let sprite = self.sprites.entry((tile, at.x.len())).or_insert_with(|| self.theme.tile(tile, at.x.len() as u32));
        imageops::replace(frame, sprite, at.x.start.into(), at.y.start.into());
    }

    fn draw_game(&mut self, frame: &mut Frame, origin: Point) {
        let place = self.place.shifted(-origin);
        let grid = self.theme.grid(place);
        fill(frame, place, self.theme.board);
        Cell::all().for_each(|cell| self.blit(frame, Tile::EMPTY, grid.cell(cell)));
        let shown = self.frozen.as_ref().map_or(self.now, |&(at, ..)| at.min(self.now));
        let millis = self.since_move(shown).as_millis() as f32 - FIRST_PAINT;
        let tiles = |board: Board| {
            Cell::all().filter(move |&cell| !board[cell].is_empty()).map(move |cell| (cell, board[cell]))
        };
        match self.last_move.filter(|_| millis < SLIDE + GROWTH && self.quirks.busy_for.is_none()) {
            None => tiles(self.game.board).for_each(|(cell, tile)| self.blit(frame, tile, grid.cell(cell))),
            Some((before, direction, _)) => {
                let travelled = (millis / SLIDE).clamp(0.0, 1.0);
                for (cell, tile) in tiles(before) {
                    let (from, to) = (grid.cell(cell), grid.cell(destination(before, cell, direction)));
                    let [x, y] = [to.x.start - from.x.start, to.y.start - from.y.start]
                        .map(|way| (way as f32 * travelled) as i32);
                    self.blit(frame, tile, from.shifted(Point { x, y }));
                }
                // New and merged tiles grow from the middle, once the others have arrived.
                let is_new = |&(cell, tile): &(Cell, Tile)| {
                    tiles(before).all(|(from, old)| old != tile || destination(before, from, direction) != cell)
                };
                let size = grid.rows[0].len();
                for (cell, tile) in tiles(self.game.board).filter(is_new).filter(|_| millis > SLIDE + 20.0) {
                    self.blit(
                        frame,
                        tile,
                        grid.cell(cell).grown(-((1.0 - (millis - SLIDE) / GROWTH) * size as f32 / 2.0) as i32),
                    );
                }
            }
        }
        if (self.is_won() || self.game.board.is_over()) && self.since_move(self.now) >= OVERLAY_DELAY {
            frame.pixels_mut().for_each(|pixel| pixel.0 = pixel.0.map(|channel| channel / 2 + 110));
            let words = Rect { x: place.x.part(0.2, 0.8), y: place.y.part(0.4, 0.58) };
            Theme::draw_words(frame, words, test_font(), "You win!", [70; 3]);
            for (button, _) in self.buttons() {
                fill(frame, button.shifted(-origin), [143, 122, 102]);
                Theme::draw_words(frame, button.shifted(-origin).grown(-6), test_font(), "Click me", [250; 3]);
            }
        }
        if self.now < self.popup_until {
            fill(frame, Rect { x: place.x.part(-0.1, 0.5), y: place.y.part(-0.1, 0.5) }, [255; 3]);
        }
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

impl Screen for SimulatedDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(MONITORS.to_vec())
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        ensure!(MONITORS.iter().any(|monitor| monitor.overlap(area) == Some(area)), "{area} is off the monitors");
        self.sleep(CAPTURE_TIME);
        let mut frame = self.theme.page(area.x.len() as u32, area.y.len() as u32);
        self.flicker = self.flicker.map(|is_hidden| !is_hidden);
        if !self.is_closed && self.flicker != Some(true) {
            self.draw_game(&mut frame, area.origin());
        }
        if self.is_night {
            frame
                .pixels_mut()
                .for_each(|pixel| (pixel[1], pixel[2]) = (pixel[1] - pixel[1] / 5, pixel[2] - pixel[2] / 3));
        }
        Ok(frame)
    }
}

impl Input for SimulatedDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        match (self.focus(BROWSER)?, &mut self.frozen) {
            (Focus::Held, Some((.., waiting))) => waiting.push(key),
            (Focus::Held, None) => self.receive(key),
            _ => self.stray_keys += 1,
        }
        Ok(())
    }

    fn pointer(&mut self) -> Result<Point> {
        Ok(self.pointer)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.pointer = to;
        Ok(())
    }

    fn click(&mut self) -> Result<()> {
        assert!(self.place.contains(self.pointer), "a click outside the board");
        (self.is_focused, self.clicks) = (true, self.clicks + 1);
        match self.buttons().into_iter().find(|(button, _)| button.contains(self.pointer)) {
            Some((_, true)) => self.has_continued = true,
            Some((_, false)) => self.restart(),
            None => {}
        }
        Ok(())
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(Some(if MONITORS[1].contains(point) && !self.is_closed { BROWSER } else { TERMINAL }))
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        let focused = if self.is_focused && self.now >= self.unfocused_until { BROWSER } else { TERMINAL };
        Ok(match window {
            BROWSER if self.is_closed => Focus::WindowClosed,
            _ if window == focused => Focus::Held,
            _ => Focus::Elsewhere,
        })
    }
}

impl Clock for SimulatedDesktop {
    fn now(&self) -> Duration {
        self.now
    }

    fn sleep(&mut self, time: Duration) {
        self.now += time;
        assert!(self.now < Duration::from_secs(100_000), "the bot hangs");
        if let Some((.., waiting)) = self.frozen.take_if(|(_, until, _)| self.now >= *until) {
            waiting.into_iter().for_each(|key| self.receive(key));
        }
        if let Some((_, direction)) = self.user_moves.pop_front_if(|(at, _)| self.now >= *at) {
            self.play(direction);
        }
    }
}
