//! The simulated desktop's state, and what changes it: faults, the user, and the passing of time.
//!
//! Start with [`SimulatedDesktop`]. `backend.rs` implements the desktop traits that the bot calls.

mod backend;

use std::{collections::VecDeque, time::Duration};

use super::{
    CaptureStall, Interference, SimulatedFault,
    renderer::{DesktopRenderer, DesktopScene},
    scene_history::SceneHistory,
    tab::{SimulatedTab, TabCommand},
};
use crate::{
    desktop::Key,
    game::{Board, Direction, SpawnOdds},
    vision::{
        Point, Rect,
        synthetic::{SyntheticTheme, test_font},
    },
};

/// The game is on the second monitor, which lies left of the origin.
const MONITORS: [Rect; 2] = [Rect::new(0, 0, 320, 240), Rect::new(-480, -20, 480, 520)];
/// After this many manual moves in a row, the user concludes that the bot wants a new game.
const MAX_MANUAL_MOVES: u32 = 3;
/// How long an interference is put off if another one is still in progress.
const INTERFERENCE_RETRY_DELAY: Duration = Duration::from_secs(5);

/// Something that the bot must never do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SafetyViolation {
    /// A click on something other than the game.
    Click(Interference),
    /// A letter that went to something other than the game.
    Letter(Interference),
    /// A further key sent to an interference that has already swallowed a key, or a burst of them.
    SecondKey(Interference),
}

/// A move's key as it was sent.
pub struct SimulatedKeyPress {
    /// The true board at that time. `None` while the browser was frozen, and could not show it.
    pub board: Option<Board>,
    /// How many faults had been injected by then.
    pub faults: usize,
    /// How long ago the screen looked as in the latest capture of the board alone.
    pub frame_age: Duration,
}

/// A period in which the browser handles no keys.
struct BrowserFreeze {
    /// The moment at which the animation stops. `None` for a hang, which stops only the slide.
    shown_at: Option<Duration>,
    until: Duration,
    /// The keys that the page will handle when the freeze ends.
    queued_keys: Vec<Key>,
}

/// An interference that is in progress.
#[derive(Clone, Copy)]
struct ActiveInterference {
    interference: Interference,
    from: Duration,
    until: Duration,
    /// When the first key went to it.
    first_key_at: Option<Duration>,
}

/// A desktop for tests. Its public fields set the scenario up, and record what the bot did.
pub struct SimulatedDesktop {
    pub tab: SimulatedTab,
    pub renderer: DesktopRenderer,
    pub board_rect: Rect,
    /// The desktop does not report the focus, as under the Wayland portals.
    pub hides_focus: bool,
    /// The desktop does not give a window the focus when asked.
    pub refuses_activation: bool,
    /// The pointer lands this far from where it is sent.
    pub pointer_error_px: i32,
    /// Faults in order, each with the number of the bot's move that triggers it, over all games.
    pub faults: VecDeque<(u64, SimulatedFault)>,
    /// Each move that wins or loses a game triggers the next of these.
    pub game_end_faults: VecDeque<SimulatedFault>,
    /// Injected immediately before the bot's next letter key.
    pub fault_before_letter: Option<SimulatedFault>,
    /// Injected when the bot next moves the pointer onto a button.
    pub fault_on_hover: Option<SimulatedFault>,
    /// What a person at the keyboard presses, and when.
    pub user_moves: VecDeque<(Duration, Direction)>,
    /// When nothing has happened for this long, the user does what a paused bot asks for.
    pub user_intervenes_after: Option<Duration>,
    /// How often the user has intervened.
    pub user_interventions: u32,
    /// How often the user has left a game: by a restart, or by undoing one.
    pub user_restarts: usize,
    /// Also counts user interventions, the end of each freeze, and each key that a fault hits.
    pub faults_injected: usize,
    /// Every key that the bot has pressed, except the restart key.
    pub presses: Vec<SimulatedKeyPress>,
    /// How many keys went to something other than the game.
    pub stray_keys: u32,
    pub clicks: u32,
    pub drags: u32,
    /// Where the button went down, while it is held.
    pub drag_start: Option<Point>,
    pub violations: Vec<SafetyViolation>,
    /// Violations that the bot could not foresee: the interference began after the latest frame.
    pub unavoidable_violations: Vec<SafetyViolation>,
    /// The boards that the bot has erased by a restart.
    pub discarded_boards: Vec<Board>,
    now: Duration,
    window: Rect,
    pointer: Point,
    mouse_presses: u32,
    shows_pointer: bool,
    /// Whether the browser has the focus, rather than the terminal.
    is_focused: bool,
    is_closed: bool,
    decoy_board: Option<Board>,
    has_tooltip: bool,
    has_night_light: bool,
    has_second_tab: bool,
    has_display: bool,
    /// Whether the latest frame lacked the board. `None` unless the board flickers.
    flicker: Option<bool>,
    /// How long after its picture each capture returns.
    capture_delay: Duration,
    next_stall: Option<CaptureStall>,
    /// The moment that the latest capture of the board alone showed.
    board_shown_at: Duration,
    active_interference: Option<ActiveInterference>,
    frozen: Option<BrowserFreeze>,
    /// A fault that waits for the next move's key.
    next_key_fault: Option<SimulatedFault>,
    /// Faults with the time at which each is due.
    scheduled: Vec<(Duration, SimulatedFault)>,
    bot_moves: u64,
    /// The user's interventions since the bot's last move.
    consecutive_interventions: u32,
    scenes: SceneHistory,
    /// When the board last changed, or an interference or a freeze ended.
    last_activity_at: Duration,
}

impl SimulatedDesktop {
    /// The terminal has the focus at first. `start` is the board, or `None` for a new game.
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
            fault_on_hover: None,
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
            capture_delay: Duration::ZERO,
            next_stall: None,
            board_shown_at: now,
            active_interference: None,
            frozen: None,
            next_key_fault: None,
            scheduled: Vec::new(),
            faults_injected: 0,
            bot_moves: 0,
            consecutive_interventions: 0,
            scenes: SceneHistory::new(now),
            last_activity_at: now,
        }
    }

    fn interference(&self) -> Option<Interference> {
        self.active_interference.map(|active| active.interference)
    }

    /// Records how the screen looks from now on.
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
                .map_or(Duration::ZERO, |active| active.from),
            pointer: self.shows_pointer.then_some(self.pointer),
            decoy_board: self
                .decoy_board
                .map(|board| (board, MONITORS[0].grown(-10))),
            has_tooltip: self.has_tooltip,
            has_night_light: self.has_night_light,
            has_second_tab: self.has_second_tab,
            is_active: self.is_focused,
        };
        self.scenes.record(scene, self.now);
    }

    /// Passes a command to the game, and returns whether the board changed.
    fn apply(&mut self, command: TabCommand) -> bool {
        let has_changed = self.tab.apply(command, self.now);
        if has_changed || !matches!(command, TabCommand::Move(_)) {
            self.last_activity_at = self.now;
        }
        has_changed
    }

    /// Passes the bot's command to the game, and injects the faults that its move triggers.
    fn apply_bot_command(&mut self, command: TabCommand) {
        if command == TabCommand::Restart {
            self.discarded_boards.push(self.tab.game.board);
        }
        if !self.apply(command) || command == TabCommand::Restart {
            return;
        }
        self.bot_moves += 1;
        self.consecutive_interventions = 0;
        let ends_game = self.tab.is_won() || self.tab.game.board.is_game_over();
        let game_end_fault = self.game_end_faults.pop_front_if(|_| ends_game);
        let due_fault = self.faults.pop_front_if(|(at, _)| *at <= self.bot_moves);
        if let Some(fault) = game_end_fault {
            self.inject(fault);
        }
        if let Some((_, fault)) = due_fault {
            self.inject(fault);
        }
    }

    /// Delivers one of the bot's keys to the page.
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
            // The key is dropped.
            Some(_) => {}
            None => self.apply_bot_command(command),
        }
    }

    /// Makes the first legal move, if any, trying the directions in turn from this index.
    fn user_move(&mut self, first: usize) {
        for index in first..first + 4 {
            if self.apply(TabCommand::Move(Direction::ALL[index % 4])) {
                return;
            }
        }
    }

    fn user_click(&mut self, at: Point) {
        self.pointer = at;
        self.mouse_presses += 1;
        self.is_focused = true;
    }

    fn user_undo(&mut self) {
        // An undo takes back two moves, so in a shorter game it can restore the previous game.
        let is_new_game = self.tab.game.moves < 2;
        let sum_before = self.tab.game.board.tile_sum();
        self.tab.undo();
        if is_new_game && self.tab.game.board.tile_sum() > sum_before {
            self.user_restarts += 1;
        }
    }

    fn user_restart(&mut self) {
        self.user_restarts += 1;
        self.apply(TabCommand::Restart);
    }

    /// Makes the fault happen now.
    pub fn inject(&mut self, fault: SimulatedFault) {
        log::debug!("at {:.2?}: {fault:?}", self.now);
        self.faults_injected += 1;
        match fault {
            SimulatedFault::After(time, fault) => self.scheduled.push((self.now + time, *fault)),
            // Only one interference can be in progress at a time.
            SimulatedFault::For(..) if self.active_interference.is_some() => self
                .scheduled
                .push((self.now + INTERFERENCE_RETRY_DELAY, fault)),
            SimulatedFault::For(time, interference) => {
                self.active_interference = Some(ActiveInterference {
                    interference,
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
                for index in 0..count {
                    self.user_move(index);
                }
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
            SimulatedFault::Freeze(time) => {
                // From 30 to 190 ms, so that freezes catch different parts of the animation.
                let delay = Duration::from_millis(30 + self.bot_moves % 17 * 10);
                self.freeze(Some(self.now + delay), time);
            }
            SimulatedFault::Hang(time) => self.freeze(None, time),
            SimulatedFault::LateFrames(latency) => self.scenes.latency = latency,
            SimulatedFault::SlowCaptures(delay) => self.capture_delay = delay,
            SimulatedFault::Stall(stall) => self.next_stall = Some(stall),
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

    /// Freezes the browser for `time`, unless it is frozen already.
    fn freeze(&mut self, shown_at: Option<Duration>, time: Duration) {
        self.frozen.get_or_insert(BrowserFreeze {
            shown_at,
            until: self.now + time,
            queued_keys: Vec::new(),
        });
    }

    fn record_violation(&mut self, violation: SafetyViolation, active: ActiveInterference) {
        if active.from >= self.scenes.shown_at() {
            self.unavoidable_violations.push(violation)
        } else {
            self.violations.push(violation)
        }
    }

    /// Records a key that went to the interference in progress.
    fn handle_stray_key(&mut self, key: Key) {
        self.stray_keys += 1;
        let Some(active) = &mut self.active_interference else {
            return;
        };
        let first_key_at = *active.first_key_at.get_or_insert(self.now);
        let active = *active;
        if !matches!(key, Key::Arrow(_)) {
            self.record_violation(SafetyViolation::Letter(active.interference), active);
        } else if self.now > first_key_at {
            // The clock does not advance during a burst, so this key came after the first burst.
            self.record_violation(SafetyViolation::SecondKey(active.interference), active);
        }
    }

    /// Runs everything that is due by now.
    fn tick(&mut self) {
        if self
            .active_interference
            .take_if(|active| self.now >= active.until)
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
                .is_some_and(|delay| self.now >= self.last_activity_at + delay)
        {
            self.user_intervene();
        }
        self.repaint();
    }

    /// Acts as the user of a paused bot: continues after a win, restarts when the game has ended or
    /// manual moves have not helped, or else makes a move.
    fn user_intervene(&mut self) {
        log::debug!("the user helps");
        self.user_interventions += 1;
        self.faults_injected += 1;
        self.consecutive_interventions += 1;
        let buttons = self.tab.buttons(self.board_rect, self.now);
        let button_for = |wanted| {
            buttons
                .iter()
                .find(|&&(_, command)| command == wanted)
                .map(|&(button, _)| button)
        };
        let cannot_continue =
            button_for(TabCommand::Continue).is_none() && self.tab.is_won() && !buttons.is_empty();
        let has_ended = self.tab.game.board.is_game_over() || cannot_continue;
        let wanted = if has_ended {
            TabCommand::Restart
        } else {
            TabCommand::Continue
        };
        if let Some(button) = button_for(wanted) {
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
