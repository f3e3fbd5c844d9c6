//! A desktop with a game of 2048 in one window and a terminal in another, on a virtual clock.

mod drawing;

use std::{collections::VecDeque, time::Duration};

use anyhow::{Result, ensure};

use super::{Clock, Controller, Desktop, Focus, InputState, Key, Screen, WindowId};
use crate::{
    game::{Board, Cell, Direction, Game, SpawnOdds, Tile},
    vision::{
        Frame, Point, Rect,
        scene::{Theme, test_font},
    },
};

/// The game is on the second monitor, which lies left of the origin.
const MONITORS: [Rect; 2] = [Rect::new(0, 0, 320, 240), Rect::new(-480, -20, 480, 520)];
const TERMINAL: WindowId = WindowId(1);
const BROWSER: WindowId = WindowId(2);
const OVERLAY_DELAY: Duration = Duration::from_millis(1500);
const CAPTURE_TIME: Duration = Duration::from_millis(12);

/// Something that happens to the game right after a given move.
#[derive(Clone)]
pub enum Fault {
    DropNextKey,
    DoubleNextKey,
    DelayNextKey(Duration),
    Scroll(i32),
    /// The board becomes this many pixels wide.
    Zoom(i32),
    MoveWindow(i32),
    /// The user presses this many keys too.
    ExtraMoves(usize),
    Undo,
    NewGame,
    StealFocus(Duration),
    /// These two take the keys, though the window keeps the focus.
    AddressBar(Duration),
    OtherTab(Duration),
    /// The browser stops in mid-slide, and then plays the keys that it was sent.
    Freeze(Duration),
    PopUp(Duration),
    PointerOver(Cell),
    Retheme(Box<Theme>),
    NightLight,
    /// The board is missing from every other frame.
    Flicker,
    PointerToCorner,
    CloseWindow,
    LoseDisplay,
}

/// A move's key as it was sent.
pub struct Press {
    /// What truly stood then; `None` while a frozen browser hid that from any eye.
    pub board: Option<Board>,
    /// How many faults had struck by then.
    pub faults: usize,
}

struct Freeze {
    /// The moment that the picture shows.
    shown: Duration,
    until: Duration,
    waiting: Vec<Key>,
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
    /// As under the Wayland portals.
    pub hides_focus: bool,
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
    pub presses: Vec<Press>,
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
    has_display: bool,
    shows_pointer: bool,
    window: Rect,
    next_key: Option<Fault>,
    faults_struck: usize,
    address_bar_until: Duration,
    other_tab_until: Duration,
    unfocused_until: Duration,
    popup_until: Duration,
    frozen: Option<Freeze>,
    sprites: drawing::Sprites,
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
            has_display: true,
            shows_pointer: false,
            window: MONITORS[1].grown(-10),
            next_key: None,
            faults_struck: 0,
            address_bar_until: Duration::ZERO,
            other_tab_until: Duration::ZERO,
            presses: Vec::new(),
            unfocused_until: Duration::ZERO,
            popup_until: Duration::ZERO,
            frozen: None,
            sprites: Default::default(),
        }
    }

    fn is_won(&self) -> bool {
        self.game.board.max_tile() >= Tile::WINNING && !self.has_continued
    }

    fn since_move(&self, now: Duration) -> Duration {
        now.saturating_sub(self.last_move.map_or(Duration::ZERO, |(.., at)| at))
    }

    fn focused(&self) -> WindowId {
        if self.is_focused && self.now >= self.unfocused_until { BROWSER } else { TERMINAL }
    }

    fn is_typing_elsewhere(&self) -> bool {
        self.now < self.address_bar_until.max(self.other_tab_until)
    }

    fn has_overlay(&self) -> bool {
        self.since_move(self.now) >= OVERLAY_DELAY && (self.is_won() || self.game.board.is_over())
    }

    /// The overlay's buttons, each with whether it goes on rather than restarts.
    fn buttons(&self) -> Vec<(Rect, bool)> {
        let button = |from: f32| Rect { x: self.place.x.part(from, from + 0.26), y: self.place.y.part(0.64, 0.73) };
        match self.is_won() {
            _ if !self.has_overlay() => Vec::new(),
            true if self.quirks.ends_at_win => Vec::new(),
            true => vec![(button(0.22), true), (button(0.52), false)],
            false => vec![(button(0.37), false)],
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
        let Some(direction) = direction.filter(|_| !self.quirks.is_deaf && !is_busy) else { return };
        match self.next_key.take().inspect(|_| self.faults_struck += 1) {
            Some(Fault::DelayNextKey(time)) => {
                return self.frozen = Some(Freeze { shown: self.now, until: self.now + time, waiting: vec![key] });
            }
            Some(Fault::DoubleNextKey) => _ = self.play(direction),
            Some(_) => return,
            None => {}
        }
        if self.play(direction)
            && let Some((_, fault)) = self.faults.pop_front_if(|(at, _)| *at <= self.game.moves)
        {
            self.suffer(fault);
        }
    }

    fn suffer(&mut self, fault: Fault) {
        self.faults_struck += 1;
        match fault {
            Fault::DropNextKey | Fault::DoubleNextKey | Fault::DelayNextKey(_) => self.next_key = Some(fault),
            Fault::Scroll(by) => self.place.y = self.place.y.shifted(by),
            Fault::Zoom(size) => self.place = Rect::new(self.place.x.start, self.place.y.start, size, size),
            Fault::MoveWindow(by) => {
                (self.place.x, self.window.x) = (self.place.x.shifted(by), self.window.x.shifted(by))
            }
            Fault::ExtraMoves(count) => {
                let keys = Direction::ALL.into_iter().cycle().take(40);
                keys.filter(|&direction| self.play(direction)).take(count).for_each(drop);
            }
            Fault::Undo => {
                self.game.board = self.boards[self.boards.len().saturating_sub(3)];
                self.last_move = None;
                self.boards.push(self.game.board);
            }
            Fault::NewGame => self.restart(),
            Fault::StealFocus(time) => self.unfocused_until = self.now + time,
            Fault::AddressBar(time) => self.address_bar_until = self.now + time,
            Fault::OtherTab(time) => self.other_tab_until = self.now + time,
            Fault::Freeze(time) => {
                let shown = self.now + Duration::from_millis(30 + self.game.moves % 17 * 10);
                self.frozen = Some(Freeze { shown, until: self.now + time, waiting: Vec::new() });
            }
            Fault::PopUp(time) => self.popup_until = self.now + time,
            Fault::PointerOver(cell) => {
                (self.pointer, self.shows_pointer) = (self.theme.grid(self.place).cell(cell).centre(), true);
            }
            Fault::Retheme(theme) => (self.theme, self.sprites) = (*theme, Default::default()),
            Fault::Flicker => self.flicker = Some(false),
            Fault::NightLight => self.is_night = true,
            Fault::PointerToCorner => self.pointer = MONITORS[1].origin(),
            Fault::CloseWindow => self.is_closed = true,
            Fault::LoseDisplay => self.has_display = false,
        }
    }
}

impl Desktop for SimulatedDesktop {
    fn description(&self) -> &'static str {
        "a simulation"
    }
}

impl Screen for SimulatedDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(MONITORS.to_vec())
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        ensure!(MONITORS.iter().any(|monitor| monitor.overlap(area) == Some(area)), "{area} is off the monitors");
        self.sleep(CAPTURE_TIME);
        ensure!(self.has_display, "the display no longer answers");
        Ok(self.draw(area))
    }
}

impl Controller for SimulatedDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        if let Key::Arrow(_) = key {
            let board = self.frozen.is_none().then_some(self.game.board);
            self.presses.push(Press { board, faults: self.faults_struck });
        }
        let reaches_game = self.focused() == BROWSER && !self.is_typing_elsewhere();
        match &mut self.frozen {
            _ if !reaches_game => self.stray_keys += 1,
            Some(freeze) => freeze.waiting.push(key),
            None => self.receive(key),
        }
        Ok(())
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
}

impl InputState for SimulatedDesktop {
    fn pointer(&mut self) -> Result<Option<Point>> {
        Ok(Some(self.pointer))
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(Some(if MONITORS[1].contains(point) && !self.is_closed { BROWSER } else { TERMINAL }))
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        Ok(match window {
            _ if self.quirks.hides_focus => Focus::Secret,
            BROWSER if self.is_closed => Focus::WindowClosed,
            _ if window == self.focused() => Focus::Held,
            _ => Focus::Elsewhere,
        })
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(if window == BROWSER { Some(self.window).filter(|_| !self.is_closed) } else { Some(MONITORS[0]) })
    }
}

impl Clock for SimulatedDesktop {
    fn now(&self) -> Duration {
        self.now
    }

    fn sleep(&mut self, time: Duration) {
        self.now += time;
        assert!(self.now < Duration::from_secs(100_000), "the bot hangs");
        if let Some(freeze) = self.frozen.take_if(|freeze| self.now >= freeze.until) {
            self.faults_struck += 1;
            freeze.waiting.into_iter().for_each(|key| self.receive(key));
        }
        if let Some((_, direction)) = self.user_moves.pop_front_if(|(at, _)| self.now >= *at) {
            self.play(direction);
        }
    }
}
