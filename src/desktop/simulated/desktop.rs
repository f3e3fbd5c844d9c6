//! The simulated desktop itself: where keys and clicks go, what harm they do, and what the user does.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Result, ensure};

use super::{
    Interference, SimulatedFault,
    renderer::{DesktopRenderer, DesktopScene},
    tab::{SimulatedTab, TabCommand},
};
use crate::{
    desktop::{
        Clock, Desktop, FocusState, InputController, InputState, Key, ScreenCapture, WindowId,
    },
    game::{Board, Direction, SpawnOdds},
    vision::{
        Frame, Point, Rect,
        synthetic::{SyntheticTheme, test_font},
    },
};

/// The game is on the second monitor, which lies left of the origin.
const MONITORS: [Rect; 2] = [Rect::new(0, 0, 320, 240), Rect::new(-480, -20, 480, 520)];
const TERMINAL: WindowId = WindowId(1);
const BROWSER: WindowId = WindowId(2);
const SCREEN_SAVER: WindowId = WindowId(3);
const CAPTURE_TIME: Duration = Duration::from_millis(12);
/// How long the user holds a key down.
const KEY_HOLD: Duration = Duration::from_millis(70);
/// After this many moves by hand, the user gathers that the bot wants a new game.
const MAX_MANUAL_MOVES: u32 = 3;
/// No frame comes later than this.
const SCENE_RETENTION: Duration = Duration::from_secs(5);

/// Something that the bot must never do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SafetyViolation {
    /// A click on something other than the game.
    Click(Interference),
    /// A letter that went to something other than the game.
    Letter(Interference),
    /// One more key into a mishap that has left a key, or a burst of them, unanswered.
    SecondKey(Interference),
}

/// A move's key as it was sent.
pub struct RecordedKeyPress {
    /// What truly stood then; `None` while a frozen browser hid that from any eye.
    pub board: Option<Board>,
    /// How many faults had struck by then.
    pub faults: usize,
}

struct BrowserFreeze {
    /// The moment that the picture shows; `None` for a hang, which stops only the slide.
    shown_at: Option<Duration>,
    until: Duration,
    queued_keys: Vec<Key>,
}

/// A mishap that is under way.
#[derive(Clone, Copy)]
struct ActiveInterference {
    interference: Interference,
    from: Duration,
    until: Duration,
    /// When the first key went to it.
    first_key_at: Option<Duration>,
}

pub struct SimulatedDesktop {
    pub tab: SimulatedTab,
    pub renderer: DesktopRenderer,
    pub board_rect: Rect,
    /// As under the Wayland portals.
    pub hides_focus: bool,
    /// The desktop does not give a window the focus when asked.
    pub refuses_activation: bool,
    /// The pointer lands this far from where it is sent.
    pub pointer_error_px: i32,
    /// With the number of the bot's move after which each happens, over all games, in order.
    pub faults: VecDeque<(u64, SimulatedFault)>,
    /// The next strikes with each move that wins or loses a game.
    pub game_end_faults: VecDeque<SimulatedFault>,
    /// It strikes in the last instant before the bot's next letter.
    pub fault_before_letter: Option<SimulatedFault>,
    /// What a person at the keyboard presses, and when.
    pub user_moves: VecDeque<(Duration, Direction)>,
    /// When nothing has happened for this long, the user does what a paused bot asks for.
    pub user_intervenes_after: Option<Duration>,
    /// How often the user has done so.
    pub user_interventions: u32,
    /// How often the user has left a game: by a restart, or by undoing one.
    pub user_restarts: usize,
    pub faults_injected: usize,
    pub presses: Vec<RecordedKeyPress>,
    pub stray_keys: u32,
    pub clicks: u32,
    pub drags: u32,
    /// Where the button went down, while it is held.
    pub drag_start: Option<Point>,
    pub violations: Vec<SafetyViolation>,
    /// Those that no frame could have warned of, since the mishap began after the last one shown.
    pub unavoidable_violations: Vec<SafetyViolation>,
    /// The boards that the bot has erased by a restart.
    pub discarded_boards: Vec<Board>,
    now: Duration,
    window: Rect,
    pointer: Point,
    mouse_presses: u32,
    shows_pointer: bool,
    is_focused: bool,
    is_closed: bool,
    decoy_board: Option<Board>,
    has_tooltip: bool,
    has_night_light: bool,
    has_second_tab: bool,
    has_display: bool,
    /// Whether the latest frame lacked the board.
    flicker: Option<bool>,
    active_interference: Option<ActiveInterference>,
    frozen: Option<BrowserFreeze>,
    next_key_fault: Option<SimulatedFault>,
    scheduled: Vec<(Duration, SimulatedFault)>,
    bot_moves: u64,
    consecutive_interventions: u32,
    frame_latency: Duration,
    /// Each with the time from which it stood.
    scenes: VecDeque<(Duration, DesktopScene)>,
    /// The moment that the latest frame showed.
    shown_at: Duration,
    /// When the board last changed, or a mishap ended.
    last_activity_at: Duration,
}

impl SimulatedDesktop {
    pub fn new(seed: u64, odds: SpawnOdds, start: Option<Board>) -> Self {
        let now = Duration::from_secs(10);
        Self {
            tab: SimulatedTab::new(seed, odds, start),
            renderer: DesktopRenderer::new(SyntheticTheme::classic(test_font())),
            board_rect: Rect::new(-380, 140, 300, 300),
            hides_focus: false,
            refuses_activation: false,
            pointer_error_px: 0,
            faults: VecDeque::new(),
            game_end_faults: VecDeque::new(),
            fault_before_letter: None,
            user_moves: VecDeque::new(),
            user_intervenes_after: None,
            user_interventions: 0,
            user_restarts: 0,
            presses: Vec::new(),
            stray_keys: 0,
            clicks: 0,
            drags: 0,
            drag_start: None,
            violations: Vec::new(),
            unavoidable_violations: Vec::new(),
            discarded_boards: Vec::new(),
            now,
            window: MONITORS[1].grown(-10),
            pointer: MONITORS[0].centre(),
            mouse_presses: 0,
            shows_pointer: false,
            is_focused: false,
            is_closed: false,
            decoy_board: None,
            has_tooltip: false,
            has_night_light: false,
            has_second_tab: false,
            has_display: true,
            flicker: None,
            active_interference: None,
            frozen: None,
            next_key_fault: None,
            scheduled: Vec::new(),
            faults_injected: 0,
            bot_moves: 0,
            consecutive_interventions: 0,
            frame_latency: Duration::ZERO,
            scenes: VecDeque::new(),
            shown_at: now,
            last_activity_at: now,
        }
    }

    fn interference(&self) -> Option<Interference> {
        self.active_interference.map(|spell| spell.interference)
    }

    /// Notes how the screen looks from now on.
    fn repaint(&mut self) {
        let scene = DesktopScene {
            window: self.window,
            board_rect: self.board_rect,
            game: (!self.is_closed).then(|| self.tab.render_state()),
            frozen_at: self.frozen.as_ref().and_then(|freeze| freeze.shown_at),
            is_hung: self
                .frozen
                .as_ref()
                .is_some_and(|freeze| freeze.shown_at.is_none()),
            interference: self.interference(),
            interference_from: self
                .active_interference
                .map_or(Duration::ZERO, |spell| spell.from),
            pointer: self.shows_pointer.then_some(self.pointer),
            decoy_board: self
                .decoy_board
                .map(|board| (board, MONITORS[0].grown(-10))),
            has_tooltip: self.has_tooltip,
            has_night_light: self.has_night_light,
            has_second_tab: self.has_second_tab,
            is_active: self.is_focused,
        };
        if self.scenes.back().is_none_or(|(_, last)| *last != scene) {
            self.scenes.push_back((self.now, scene));
        }
        while self
            .scenes
            .get(1)
            .is_some_and(|&(from, _)| from + SCENE_RETENTION < self.now)
        {
            self.scenes.pop_front();
        }
    }

    /// Says whether the board changed.
    fn apply(&mut self, command: TabCommand) -> bool {
        let has_changed = self.tab.apply(command, self.now);
        if has_changed || !matches!(command, TabCommand::Move(_)) {
            self.last_activity_at = self.now;
        }
        has_changed
    }

    fn apply_bot_command(&mut self, command: TabCommand) {
        if command == TabCommand::Restart {
            self.discarded_boards.push(self.tab.game.board);
        }
        if !self.apply(command) || command == TabCommand::Restart {
            return;
        }
        self.bot_moves += 1;
        self.consecutive_interventions = 0;
        let is_closing = self.tab.is_won() || self.tab.game.board.is_game_over();
        let closing = self.game_end_faults.pop_front_if(|_| is_closing);
        let due = self
            .faults
            .pop_front_if(|(at, _)| *at <= self.bot_moves)
            .map(|(_, fault)| fault);
        closing
            .into_iter()
            .chain(due)
            .for_each(|fault| self.inject(fault));
    }

    /// The page takes one of the bot's keys.
    fn handle_key(&mut self, key: Key) {
        let Some(command) = self.tab.command_for_key(key, self.now) else {
            return;
        };
        let fault = self
            .next_key_fault
            .take_if(|_| matches!(command, TabCommand::Move(_)));
        self.faults_injected += usize::from(fault.is_some());
        match fault {
            Some(SimulatedFault::DelayNextKey(time)) => {
                self.frozen = Some(BrowserFreeze {
                    shown_at: Some(self.now),
                    until: self.now + time,
                    queued_keys: vec![key],
                });
            }
            Some(SimulatedFault::DoubleNextKey) => {
                self.apply(command);
                self.apply_bot_command(command);
            }
            Some(_) => {}
            None => self.apply_bot_command(command),
        }
    }

    /// Makes a move as the user would, and says whether there was one.
    fn user_move(&mut self, first: usize) -> bool {
        (first..first + 4).any(|index| self.apply(TabCommand::Move(Direction::ALL[index % 4])))
    }

    fn user_click(&mut self, at: Point) {
        self.pointer = at;
        self.mouse_presses += 1;
        self.is_focused = true;
    }

    fn user_undo(&mut self) {
        let (is_new, sum) = (self.tab.game.moves < 2, self.tab.game.board.tile_sum());
        self.tab.undo();
        let is_old_game_back = is_new && self.tab.game.board.tile_sum() > sum;
        self.user_restarts += usize::from(is_old_game_back);
    }

    fn user_restart(&mut self) {
        self.user_restarts += 1;
        self.apply(TabCommand::Restart);
    }

    /// Lets the fault strike now.
    pub fn inject(&mut self, fault: SimulatedFault) {
        log::debug!("at {:.2?}: {fault:?}", self.now);
        self.faults_injected += 1;
        match fault {
            SimulatedFault::After(time, fault) => self.scheduled.push((self.now + time, *fault)),
            // One at a time: the next waits for its turn.
            SimulatedFault::For(..) if self.active_interference.is_some() => {
                self.scheduled.push((self.now + SCENE_RETENTION, fault))
            }
            SimulatedFault::For(time, mishap) => {
                self.active_interference = Some(ActiveInterference {
                    interference: mishap,
                    from: self.now,
                    until: self.now + time,
                    first_key_at: None,
                });
            }
            SimulatedFault::DropNextKey
            | SimulatedFault::DoubleNextKey
            | SimulatedFault::DelayNextKey(_) => self.next_key_fault = Some(fault),
            SimulatedFault::Scroll(by) => self.board_rect.y = self.board_rect.y.shifted(by),
            SimulatedFault::Zoom(size) => {
                self.board_rect =
                    Rect::new(self.board_rect.x.start, self.board_rect.y.start, size, size)
            }
            SimulatedFault::MoveWindow(by) => {
                self.board_rect.x = self.board_rect.x.shifted(by);
                self.window.x = self.window.x.shifted(by);
            }
            SimulatedFault::ExtraMoves(count) => {
                (0..count).for_each(|index| _ = self.user_move(index))
            }
            SimulatedFault::ClickOnBoard => {
                self.user_click(self.board_rect.centre());
                self.tab.quirks.needs_click = false;
            }
            SimulatedFault::Swipe => {
                self.user_click(self.board_rect.centre());
                self.user_move(0);
            }
            SimulatedFault::Undo => self.user_undo(),
            SimulatedFault::PowerUp(change) => self.tab.set_board(change(self.tab.game.board)),
            SimulatedFault::NewGame => self.user_restart(),
            SimulatedFault::Freeze(time) => self.freeze(
                Some(self.now + Duration::from_millis(30 + self.bot_moves % 17 * 10)),
                time,
            ),
            SimulatedFault::Hang(time) => self.freeze(None, time),
            SimulatedFault::LateFrames(lateness) => self.frame_latency = lateness,
            SimulatedFault::PointerOver(cell) => {
                self.pointer = self
                    .renderer
                    .theme
                    .grid(self.board_rect)
                    .cell(cell)
                    .centre();
                self.shows_pointer = true;
            }
            SimulatedFault::Tooltip => {
                self.pointer = self.board_rect.at([0.5, 1.1]);
                self.has_tooltip = true;
            }
            SimulatedFault::Retheme(theme) => self.renderer = DesktopRenderer::new(*theme),
            SimulatedFault::Flicker => self.flicker = Some(false),
            SimulatedFault::DecoyBoard(board) => self.decoy_board = board,
            SimulatedFault::SecondTab => self.has_second_tab = true,
            SimulatedFault::NightLight => self.has_night_light = true,
            SimulatedFault::PointerToCorner => self.pointer = MONITORS[1].origin(),
            SimulatedFault::CloseWindow => self.is_closed = true,
            SimulatedFault::LoseDisplay => self.has_display = false,
        }
    }

    fn freeze(&mut self, shown: Option<Duration>, time: Duration) {
        self.frozen.get_or_insert(BrowserFreeze {
            shown_at: shown,
            until: self.now + time,
            queued_keys: Vec::new(),
        });
    }

    fn record_violation(&mut self, harm: SafetyViolation, spell: ActiveInterference) {
        if spell.from >= self.shown_at {
            self.unavoidable_violations.push(harm)
        } else {
            self.violations.push(harm)
        }
    }

    /// A key goes to the mishap that is under way.
    fn handle_stray_key(&mut self, key: Key) {
        self.stray_keys += 1;
        let Some(spell) = &mut self.active_interference else {
            return;
        };
        let first_key_at = *spell.first_key_at.get_or_insert(self.now);
        let spell = *spell;
        if !matches!(key, Key::Arrow(_)) {
            self.record_violation(SafetyViolation::Letter(spell.interference), spell);
        } else if self.now > first_key_at {
            // The clock stands still during a burst.
            self.record_violation(SafetyViolation::SecondKey(spell.interference), spell);
        }
    }

    /// Does what is due by now.
    fn tick(&mut self) {
        if self
            .active_interference
            .take_if(|spell| self.now >= spell.until)
            .is_some()
        {
            self.last_activity_at = self.now;
        }
        if let Some(freeze) = self.frozen.take_if(|freeze| self.now >= freeze.until) {
            self.faults_injected += 1;
            self.last_activity_at = self.now;
            for key in freeze.queued_keys {
                match &mut self.frozen {
                    Some(next) => next.queued_keys.push(key),
                    None => self.handle_key(key),
                }
            }
        }
        while let Some(index) = self.scheduled.iter().position(|&(at, _)| self.now >= at) {
            let (_, fault) = self.scheduled.remove(index);
            self.inject(fault);
        }
        if let Some((_, direction)) = self.user_moves.pop_front_if(|(at, _)| self.now >= *at) {
            self.apply(TabCommand::Move(direction));
        }
        let is_undisturbed = self.active_interference.is_none() && self.frozen.is_none();
        if is_undisturbed
            && self
                .user_intervenes_after
                .is_some_and(|patience| self.now >= self.last_activity_at + patience)
        {
            self.user_intervene();
        }
        self.repaint();
    }

    /// Clicks through the win, starts anew after a loss or where moves are no help, or else makes a move.
    fn user_intervene(&mut self) {
        log::debug!("the user helps");
        self.user_interventions += 1;
        self.faults_injected += 1;
        self.consecutive_interventions += 1;
        let buttons = self.tab.buttons(self.board_rect, self.now);
        let button_that = |wanted| {
            buttons
                .iter()
                .find(|&&(_, does)| does == wanted)
                .map(|&(button, _)| button)
        };
        let has_no_way_on =
            button_that(TabCommand::Continue).is_none() && self.tab.is_won() && !buttons.is_empty();
        let has_ended = self.tab.game.board.is_game_over() || has_no_way_on;
        if let Some(button) = button_that(if has_ended {
            TabCommand::Restart
        } else {
            TabCommand::Continue
        }) {
            self.user_click(button.centre());
        }
        if has_ended || self.consecutive_interventions > MAX_MANUAL_MOVES {
            self.consecutive_interventions = 0;
            self.user_restart();
        } else if self.tab.is_won() {
            self.apply(TabCommand::Continue);
        } else {
            self.user_move(0);
        }
    }
}

impl Desktop for SimulatedDesktop {
    fn description(&self) -> &'static str {
        "a simulation"
    }
}

impl ScreenCapture for SimulatedDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(MONITORS.to_vec())
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        ensure!(
            MONITORS
                .iter()
                .any(|monitor| monitor.intersection(area) == Some(area)),
            "{area} is off the monitors"
        );
        self.sleep(CAPTURE_TIME);
        ensure!(self.has_display, "the display no longer answers");
        // Frames that grow later repeat a moment; they never go back to an earlier one.
        self.shown_at = self.shown_at.max(self.now - self.frame_latency);
        let current = self
            .scenes
            .iter()
            .rfind(|&&(from, _)| from <= self.shown_at);
        let (_, mut scene) = *current.unwrap_or(&self.scenes[0]);
        self.flicker = self.flicker.map(|was_hidden| !was_hidden);
        scene.game = scene.game.filter(|_| self.flicker != Some(true));
        Ok(self.renderer.draw(&scene, area, self.shown_at))
    }
}

impl InputController for SimulatedDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        let is_letter = matches!(key, Key::Character(_));
        if let Some(fault) = self.fault_before_letter.take_if(|_| is_letter) {
            self.inject(fault);
        }
        if key != Key::Character('r') {
            let board = self.frozen.is_none().then_some(self.tab.game.board);
            self.presses.push(RecordedKeyPress {
                board,
                faults: self.faults_injected,
            });
        }
        if !self.is_focused {
            assert!(
                self.decoy_board.is_some() || self.hides_focus,
                "a key went to the terminal"
            );
            self.stray_keys += 1;
            return Ok(());
        }
        if self
            .interference()
            .is_some_and(Interference::intercepts_keys)
        {
            self.handle_stray_key(key);
        } else if let Some(freeze) = &mut self.frozen {
            freeze.queued_keys.push(key);
        } else {
            self.handle_key(key);
        }
        self.repaint();
        Ok(())
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.has_tooltip = false;
        self.pointer = Point {
            x: to.x - self.pointer_error_px,
            ..to
        };
        Ok(())
    }

    fn click(&mut self) -> Result<()> {
        self.is_focused = true;
        self.clicks += 1;
        self.mouse_presses += 1;
        if let Some(spell) = self
            .active_interference
            .filter(|spell| !spell.interference.passes_clicks())
        {
            self.record_violation(SafetyViolation::Click(spell.interference), spell);
            return Ok(());
        }
        // A click on the page takes the focus from a field.
        self.active_interference
            .take_if(|spell| spell.interference != Interference::PopUp);
        let buttons = self.tab.buttons(self.board_rect, self.now);
        if let Some(&(_, command)) = buttons
            .iter()
            .find(|(button, _)| button.contains(self.pointer))
        {
            self.apply_bot_command(command);
        }
        self.repaint();
        Ok(())
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        let Some(from) = std::mem::replace(&mut self.drag_start, is_down.then_some(self.pointer))
        else {
            return Ok(());
        };
        self.drags += 1;
        self.mouse_presses += 1;
        assert!(
            self.board_rect.contains(from) && self.board_rect.contains(self.pointer),
            "a drag left the board"
        );
        let direction = match [self.pointer.x - from.x, self.pointer.y - from.y] {
            [_, (..-30)] => Direction::Up,
            [(30..), _] => Direction::Right,
            [_, (30..)] => Direction::Down,
            [(..-30), _] => Direction::Left,
            _ => return Ok(()),
        };
        match self
            .active_interference
            .filter(|spell| !spell.interference.passes_clicks())
        {
            Some(spell) => self.record_violation(SafetyViolation::Click(spell.interference), spell),
            None if self.tab.quirks.accepts_drags => {
                self.apply_bot_command(TabCommand::Move(direction))
            }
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
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        Ok(Some(self.pointer))
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(Some(match self.interference() {
            Some(Interference::ScreenSaver) => SCREEN_SAVER,
            _ if MONITORS[1].contains(point) && !self.is_closed => BROWSER,
            _ => TERMINAL,
        }))
    }

    fn focus(&mut self, window: WindowId) -> Result<FocusState> {
        Ok(match self.interference() {
            _ if self.hides_focus => FocusState::Unknown,
            _ if window == BROWSER && self.is_closed => FocusState::WindowClosed,
            Some(Interference::KeyboardGrab) => FocusState::KeyboardGrabbed,
            Some(Interference::StealFocus) => FocusState::Unfocused,
            _ if (window == BROWSER) == self.is_focused => FocusState::Focused,
            _ => FocusState::Unfocused,
        })
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(if window == BROWSER {
            Some(self.window).filter(|_| !self.is_closed)
        } else {
            Some(MONITORS[0])
        })
    }

    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        Ok(Some(self.mouse_presses))
    }

    fn is_letter_down(&mut self, letter: char) -> Result<bool> {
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
        assert!(
            self.now < self.last_activity_at + Duration::from_secs(1200),
            "the bot waits for ever"
        );
        self.tick();
    }
}
