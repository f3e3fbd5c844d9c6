//! The simulated desktop itself: where keys and clicks go, what harm they do, and what the user does.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Result, ensure};

use super::{
    Fault, Mishap,
    painter::{Painter, Scene},
    tab::{Command, Tab},
};
use crate::{
    desktop::{Clock, Controller, Desktop, Focus, InputState, Key, Screen, WindowId},
    game::{Board, Direction, SpawnOdds},
    vision::{
        Frame, Point, Rect,
        scene::{SyntheticTheme, test_font},
    },
};

/// The game is on the second monitor, which lies left of the origin.
const MONITORS: [Rect; 2] = [Rect::new(0, 0, 320, 240), Rect::new(-480, -20, 480, 520)];
const TERMINAL: WindowId = WindowId(1);
const BROWSER: WindowId = WindowId(2);
const BLANKER: WindowId = WindowId(3);
const CAPTURE_TIME: Duration = Duration::from_millis(12);
/// How long the user holds a key down.
const KEY_HOLD: Duration = Duration::from_millis(70);
/// After this many moves by hand, the user gathers that the bot wants a new game.
const MOVES_BY_HAND: u32 = 3;
/// No frame comes later than this.
const SCENES_KEPT: Duration = Duration::from_secs(5);

/// Something that the bot must never do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    /// A click on something other than the game.
    Click(Mishap),
    /// A letter that went to something other than the game.
    Letter(Mishap),
    /// One more key into a mishap that has left a key, or a burst of them, unanswered.
    SecondKey(Mishap),
}

/// A move's key as it was sent.
pub struct Press {
    /// What truly stood then; `None` while a frozen browser hid that from any eye.
    pub board: Option<Board>,
    /// How many faults had struck by then.
    pub faults: usize,
}

struct Freeze {
    /// The moment that the picture shows; `None` for a hang, which stops only the slide.
    shown: Option<Duration>,
    until: Duration,
    waiting: Vec<Key>,
}

/// A mishap that is under way.
#[derive(Clone, Copy)]
struct Spell {
    mishap: Mishap,
    from: Duration,
    until: Duration,
    /// When the first key went to it.
    first_key_at: Option<Duration>,
}

pub struct SimulatedDesktop {
    pub tab: Tab,
    pub painter: Painter,
    pub place: Rect,
    /// As under the Wayland portals.
    pub hides_focus: bool,
    /// The desktop does not give a window the focus when asked.
    pub refuses_activation: bool,
    /// The pointer lands this far from where it is sent.
    pub pointer_error: i32,
    /// With the number of the bot's move after which each happens, over all games, in order.
    pub faults: VecDeque<(u64, Fault)>,
    /// The next strikes with each move that wins or loses a game.
    pub closing_faults: VecDeque<Fault>,
    /// What a person at the keyboard presses, and when.
    pub user_moves: VecDeque<(Duration, Direction)>,
    /// When nothing has happened for this long, the user does what a paused bot asks for.
    pub user_patience: Option<Duration>,
    /// How often the user has done so.
    pub user_helps: u32,
    /// How often the user has left a game: by a restart, or by undoing one.
    pub user_restarts: usize,
    pub faults_struck: usize,
    pub presses: Vec<Press>,
    pub stray_keys: u32,
    pub clicks: u32,
    pub drags: u32,
    /// Where the button went down, while it is held.
    pub held_from: Option<Point>,
    pub harms: Vec<Harm>,
    /// Those that no frame could have warned of, since the mishap began after the last one shown.
    pub races: Vec<Harm>,
    /// The boards that the bot has erased by a restart.
    pub restarted: Vec<Board>,
    now: Duration,
    window: Rect,
    pointer: Point,
    mouse_presses: u32,
    shows_pointer: bool,
    is_focused: bool,
    is_closed: bool,
    picture: Option<Board>,
    has_tooltip: bool,
    is_night: bool,
    has_second_tab: bool,
    has_display: bool,
    /// Whether the latest frame lacked the board.
    flicker: Option<bool>,
    spell: Option<Spell>,
    frozen: Option<Freeze>,
    next_key: Option<Fault>,
    scheduled: Vec<(Duration, Fault)>,
    bot_moves: u64,
    helps_in_a_row: u32,
    lateness: Duration,
    /// Each with the time from which it stood.
    scenes: VecDeque<(Duration, Scene)>,
    /// The moment that the latest frame showed.
    shown_at: Duration,
    /// When the board last changed, or a mishap ended.
    stirred_at: Duration,
}

impl SimulatedDesktop {
    pub fn new(seed: u64, odds: SpawnOdds, start: Option<Board>) -> Self {
        let now = Duration::from_secs(10);
        Self {
            tab: Tab::new(seed, odds, start),
            painter: Painter::new(SyntheticTheme::classic(test_font())),
            place: Rect::new(-380, 140, 300, 300),
            hides_focus: false,
            refuses_activation: false,
            pointer_error: 0,
            faults: VecDeque::new(),
            closing_faults: VecDeque::new(),
            user_moves: VecDeque::new(),
            user_patience: None,
            user_helps: 0,
            user_restarts: 0,
            presses: Vec::new(),
            stray_keys: 0,
            clicks: 0,
            drags: 0,
            held_from: None,
            harms: Vec::new(),
            races: Vec::new(),
            restarted: Vec::new(),
            now,
            window: MONITORS[1].grown(-10),
            pointer: MONITORS[0].centre(),
            mouse_presses: 0,
            shows_pointer: false,
            is_focused: false,
            is_closed: false,
            picture: None,
            has_tooltip: false,
            is_night: false,
            has_second_tab: false,
            has_display: true,
            flicker: None,
            spell: None,
            frozen: None,
            next_key: None,
            scheduled: Vec::new(),
            faults_struck: 0,
            bot_moves: 0,
            helps_in_a_row: 0,
            lateness: Duration::ZERO,
            scenes: VecDeque::new(),
            shown_at: now,
            stirred_at: now,
        }
    }

    fn mishap(&self) -> Option<Mishap> {
        self.spell.map(|spell| spell.mishap)
    }

    /// Notes how the screen looks from now on.
    fn repaint(&mut self) {
        let scene = Scene {
            window: self.window,
            place: self.place,
            game: (!self.is_closed).then(|| self.tab.picture()),
            frozen_at: self.frozen.as_ref().and_then(|freeze| freeze.shown),
            is_hung: self.frozen.as_ref().is_some_and(|freeze| freeze.shown.is_none()),
            mishap: self.mishap(),
            mishap_from: self.spell.map_or(Duration::ZERO, |spell| spell.from),
            pointer: self.shows_pointer.then_some(self.pointer),
            picture: self.picture.map(|board| (board, MONITORS[0].grown(-10))),
            has_tooltip: self.has_tooltip,
            is_night: self.is_night,
            has_second_tab: self.has_second_tab,
            is_active: self.is_focused,
        };
        if self.scenes.back().is_none_or(|(_, last)| *last != scene) {
            self.scenes.push_back((self.now, scene));
        }
        while self.scenes.get(1).is_some_and(|&(from, _)| from + SCENES_KEPT < self.now) {
            self.scenes.pop_front();
        }
    }

    /// Says whether the board changed.
    fn obey(&mut self, command: Command) -> bool {
        let has_changed = self.tab.obey(command, self.now);
        if has_changed || !matches!(command, Command::Move(_)) {
            self.stirred_at = self.now;
        }
        has_changed
    }

    fn obey_bot(&mut self, command: Command) {
        if command == Command::Restart {
            self.restarted.push(self.tab.game.board);
        }
        if !self.obey(command) || command == Command::Restart {
            return;
        }
        self.bot_moves += 1;
        self.helps_in_a_row = 0;
        let is_closing = self.tab.is_won() || self.tab.game.board.is_game_over();
        let closing = self.closing_faults.pop_front_if(|_| is_closing);
        let due = self.faults.pop_front_if(|(at, _)| *at <= self.bot_moves).map(|(_, fault)| fault);
        closing.into_iter().chain(due).for_each(|fault| self.suffer(fault));
    }

    /// The page takes one of the bot's keys.
    fn receive(&mut self, key: Key) {
        let Some(command) = self.tab.command_of_key(key, self.now) else { return };
        let fault = self.next_key.take_if(|_| matches!(command, Command::Move(_)));
        self.faults_struck += usize::from(fault.is_some());
        match fault {
            Some(Fault::DelayNextKey(time)) => {
                self.frozen = Some(Freeze { shown: Some(self.now), until: self.now + time, waiting: vec![key] });
            }
            Some(Fault::DoubleNextKey) => {
                self.obey(command);
                self.obey_bot(command);
            }
            Some(_) => {}
            None => self.obey_bot(command),
        }
    }

    /// Makes a move as the user would, and says whether there was one.
    fn move_by_hand(&mut self, first: usize) -> bool {
        (first..first + 4).any(|index| self.obey(Command::Move(Direction::ALL[index % 4])))
    }

    fn click_by_hand(&mut self, at: Point) {
        self.pointer = at;
        self.mouse_presses += 1;
        self.is_focused = true;
    }

    fn undo_by_hand(&mut self) {
        let (is_new, sum) = (self.tab.game.moves < 2, self.tab.game.board.tile_sum());
        self.tab.undo();
        let is_old_game_back = is_new && self.tab.game.board.tile_sum() > sum;
        self.user_restarts += usize::from(is_old_game_back);
    }

    fn restart_by_hand(&mut self) {
        self.user_restarts += 1;
        self.obey(Command::Restart);
    }

    /// Lets the fault strike now.
    pub fn suffer(&mut self, fault: Fault) {
        log::debug!("at {:.2?}: {fault:?}", self.now);
        self.faults_struck += 1;
        match fault {
            Fault::After(time, fault) => self.scheduled.push((self.now + time, *fault)),
            // One at a time: the next waits for its turn.
            Fault::For(..) if self.spell.is_some() => self.scheduled.push((self.now + SCENES_KEPT, fault)),
            Fault::For(time, mishap) => {
                self.spell = Some(Spell { mishap, from: self.now, until: self.now + time, first_key_at: None });
            }
            Fault::DropNextKey | Fault::DoubleNextKey | Fault::DelayNextKey(_) => self.next_key = Some(fault),
            Fault::Scroll(by) => self.place.y = self.place.y.shifted(by),
            Fault::Zoom(size) => self.place = Rect::new(self.place.x.start, self.place.y.start, size, size),
            Fault::MoveWindow(by) => {
                self.place.x = self.place.x.shifted(by);
                self.window.x = self.window.x.shifted(by);
            }
            Fault::ExtraMoves(count) => (0..count).for_each(|index| _ = self.move_by_hand(index)),
            Fault::ClickOnBoard => {
                self.click_by_hand(self.place.centre());
                self.tab.quirks.needs_click = false;
            }
            Fault::Swipe => {
                self.click_by_hand(self.place.centre());
                self.move_by_hand(0);
            }
            Fault::Undo => self.undo_by_hand(),
            Fault::PowerUp(change) => self.tab.set(change(self.tab.game.board)),
            Fault::NewGame => self.restart_by_hand(),
            Fault::Freeze(time) => {
                self.freeze(Some(self.now + Duration::from_millis(30 + self.bot_moves % 17 * 10)), time)
            }
            Fault::Hang(time) => self.freeze(None, time),
            Fault::LateFrames(lateness) => self.lateness = lateness,
            Fault::PointerOver(cell) => {
                self.pointer = self.painter.theme.grid(self.place).cell(cell).centre();
                self.shows_pointer = true;
            }
            Fault::Tooltip => {
                self.pointer = self.place.at([0.5, 1.1]);
                self.has_tooltip = true;
            }
            Fault::Retheme(theme) => self.painter = Painter::new(*theme),
            Fault::Flicker => self.flicker = Some(false),
            Fault::Picture(board) => self.picture = board,
            Fault::SecondTab => self.has_second_tab = true,
            Fault::NightLight => self.is_night = true,
            Fault::PointerToCorner => self.pointer = MONITORS[1].origin(),
            Fault::CloseWindow => self.is_closed = true,
            Fault::LoseDisplay => self.has_display = false,
        }
    }

    fn freeze(&mut self, shown: Option<Duration>, time: Duration) {
        self.frozen.get_or_insert(Freeze { shown, until: self.now + time, waiting: Vec::new() });
    }

    fn blame(&mut self, harm: Harm, spell: Spell) {
        if spell.from >= self.shown_at { self.races.push(harm) } else { self.harms.push(harm) }
    }

    /// A key goes to the mishap that is under way.
    fn lose_key(&mut self, key: Key) {
        self.stray_keys += 1;
        let Some(spell) = &mut self.spell else { return };
        let first_key_at = *spell.first_key_at.get_or_insert(self.now);
        let spell = *spell;
        if !matches!(key, Key::Arrow(_)) {
            self.blame(Harm::Letter(spell.mishap), spell);
        } else if self.now > first_key_at {
            // The clock stands still during a burst.
            self.blame(Harm::SecondKey(spell.mishap), spell);
        }
    }

    /// Does what is due by now.
    fn tick(&mut self) {
        if self.spell.take_if(|spell| self.now >= spell.until).is_some() {
            self.stirred_at = self.now;
        }
        if let Some(freeze) = self.frozen.take_if(|freeze| self.now >= freeze.until) {
            self.faults_struck += 1;
            self.stirred_at = self.now;
            for key in freeze.waiting {
                match &mut self.frozen {
                    Some(next) => next.waiting.push(key),
                    None => self.receive(key),
                }
            }
        }
        while let Some(index) = self.scheduled.iter().position(|&(at, _)| self.now >= at) {
            let (_, fault) = self.scheduled.remove(index);
            self.suffer(fault);
        }
        if let Some((_, direction)) = self.user_moves.pop_front_if(|(at, _)| self.now >= *at) {
            self.obey(Command::Move(direction));
        }
        let is_undisturbed = self.spell.is_none() && self.frozen.is_none();
        if is_undisturbed && self.user_patience.is_some_and(|patience| self.now >= self.stirred_at + patience) {
            self.help();
        }
        self.repaint();
    }

    /// Clicks through the win, starts anew after a loss or where moves are no help, or else makes a move.
    fn help(&mut self) {
        log::debug!("the user helps");
        self.user_helps += 1;
        self.faults_struck += 1;
        self.helps_in_a_row += 1;
        let buttons = self.tab.buttons(self.place, self.now);
        let button_that = |wanted| buttons.iter().find(|&&(_, does)| does == wanted).map(|&(button, _)| button);
        let has_no_way_on = button_that(Command::GoOn).is_none() && self.tab.is_won() && !buttons.is_empty();
        let has_ended = self.tab.game.board.is_game_over() || has_no_way_on;
        if let Some(button) = button_that(if has_ended { Command::Restart } else { Command::GoOn }) {
            self.click_by_hand(button.centre());
        }
        if has_ended || self.helps_in_a_row > MOVES_BY_HAND {
            self.helps_in_a_row = 0;
            self.restart_by_hand();
        } else if self.tab.is_won() {
            self.obey(Command::GoOn);
        } else {
            self.move_by_hand(0);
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
        ensure!(MONITORS.iter().any(|monitor| monitor.intersection(area) == Some(area)), "{area} is off the monitors");
        self.sleep(CAPTURE_TIME);
        ensure!(self.has_display, "the display no longer answers");
        // Frames that grow later repeat a moment; they never go back to an earlier one.
        self.shown_at = self.shown_at.max(self.now - self.lateness);
        let current = self.scenes.iter().rfind(|&&(from, _)| from <= self.shown_at);
        let (_, mut scene) = *current.unwrap_or(&self.scenes[0]);
        self.flicker = self.flicker.map(|was_hidden| !was_hidden);
        scene.game = scene.game.filter(|_| self.flicker != Some(true));
        Ok(self.painter.draw(&scene, area, self.shown_at))
    }
}

impl Controller for SimulatedDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        if key != Key::Character('r') {
            let board = self.frozen.is_none().then_some(self.tab.game.board);
            self.presses.push(Press { board, faults: self.faults_struck });
        }
        if !self.is_focused {
            assert!(self.picture.is_some() || self.hides_focus, "a key went to the terminal");
            self.stray_keys += 1;
            return Ok(());
        }
        if self.mishap().is_some_and(Mishap::takes_keys) {
            self.lose_key(key);
        } else if let Some(freeze) = &mut self.frozen {
            freeze.waiting.push(key);
        } else {
            self.receive(key);
        }
        self.repaint();
        Ok(())
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.has_tooltip = false;
        self.pointer = Point { x: to.x - self.pointer_error, ..to };
        Ok(())
    }

    fn click(&mut self) -> Result<()> {
        self.is_focused = true;
        self.clicks += 1;
        self.mouse_presses += 1;
        if let Some(spell) = self.spell.filter(|spell| !spell.mishap.spares_clicks()) {
            self.blame(Harm::Click(spell.mishap), spell);
            return Ok(());
        }
        // A click on the page takes the focus from a field.
        self.spell.take_if(|spell| spell.mishap != Mishap::PopUp);
        let buttons = self.tab.buttons(self.place, self.now);
        if let Some(&(_, command)) = buttons.iter().find(|(button, _)| button.contains(self.pointer)) {
            self.obey_bot(command);
        }
        self.repaint();
        Ok(())
    }

    fn hold_button(&mut self, is_down: bool) -> Result<()> {
        let Some(from) = std::mem::replace(&mut self.held_from, is_down.then_some(self.pointer)) else { return Ok(()) };
        self.drags += 1;
        self.mouse_presses += 1;
        assert!(self.place.contains(from) && self.place.contains(self.pointer), "a drag left the board");
        let direction = match [self.pointer.x - from.x, self.pointer.y - from.y] {
            [_, (..-30)] => Direction::Up,
            [(30..), _] => Direction::Right,
            [_, (30..)] => Direction::Down,
            [(..-30), _] => Direction::Left,
            _ => return Ok(()),
        };
        match self.spell.filter(|spell| !spell.mishap.spares_clicks()) {
            Some(spell) => self.blame(Harm::Click(spell.mishap), spell),
            None if self.tab.quirks.takes_drags => self.obey_bot(Command::Move(direction)),
            None => {}
        }
        self.repaint();
        Ok(())
    }

    fn activate(&mut self, window: WindowId) -> Result<()> {
        self.is_focused |= window == BROWSER && !self.refuses_activation;
        Ok(())
    }
}

impl InputState for SimulatedDesktop {
    fn pointer(&mut self) -> Result<Option<Point>> {
        Ok(Some(self.pointer))
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(Some(match self.mishap() {
            Some(Mishap::Blanker) => BLANKER,
            _ if MONITORS[1].contains(point) && !self.is_closed => BROWSER,
            _ => TERMINAL,
        }))
    }

    fn focus(&mut self, window: WindowId) -> Result<Focus> {
        Ok(match self.mishap() {
            _ if self.hides_focus => Focus::Secret,
            _ if window == BROWSER && self.is_closed => Focus::WindowClosed,
            Some(Mishap::Grab) => Focus::Grabbed,
            Some(Mishap::StealFocus) => Focus::Elsewhere,
            _ if (window == BROWSER) == self.is_focused => Focus::Held,
            _ => Focus::Elsewhere,
        })
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(if window == BROWSER { Some(self.window).filter(|_| !self.is_closed) } else { Some(MONITORS[0]) })
    }

    fn mouse_presses(&mut self) -> Result<Option<u32>> {
        Ok(Some(self.mouse_presses))
    }

    fn is_letter_held(&mut self, letter: char) -> Result<bool> {
        let is_held = |&(at, direction): &(Duration, Direction)| {
            self.now + KEY_HOLD >= at && "wdsa".find(letter) == Some(direction as usize)
        };
        Ok(self.tab.quirks.wants_wasd && self.user_moves.front().is_some_and(is_held))
    }
}

impl Clock for SimulatedDesktop {
    fn now(&self) -> Duration {
        self.now
    }

    fn sleep(&mut self, time: Duration) {
        self.now += time;
        assert!(self.now < self.stirred_at + Duration::from_secs(1200), "the bot waits for ever");
        self.tick();
    }
}
