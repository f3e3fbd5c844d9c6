//! One game of 2048 in a page: its keys, its end screens and its buttons.

use std::time::Duration;

use super::end_screen::{
    CANCEL, CONTINUE, EndScreenLayout, EndScreenSpec, FOREIGN_TRY_AGAIN, TRY_AGAIN,
    page_button_rect,
};
use crate::{
    desktop::Key,
    game::{Board, Direction, SimulatedGame, SpawnOdds, Tile},
    vision::Rect,
};

/// How this game differs from the original.
#[derive(Clone)]
pub struct GameQuirks {
    /// It takes W, A, S and D, and not the arrow keys.
    pub wants_wasd: bool,
    /// It ignores the keys for moves.
    pub ignores_keys: bool,
    /// It ignores them until its board has been clicked.
    pub needs_click: bool,
    pub accepts_drags: bool,
    /// Keys are ignored for this long after a move, and nothing is animated.
    pub busy_for: Option<Duration>,
    /// Each move adds a second new tile.
    pub spawns_twice: bool,
    /// R starts a new game.
    pub has_restart_key: bool,
    /// The page always shows a "New game" button.
    pub has_page_button: bool,
    /// It asks for confirmation before it discards a game that has moves left.
    pub confirms_restart: bool,
    /// The win screen comes back after every later move.
    pub repeats_win_screen: bool,
    pub end_screen_layout: EndScreenLayout,
    /// The end screen's heading after a win, and after a loss.
    pub headings: [&'static str; 2],
    /// The labels from left to right. [`TRY_AGAIN`] and [`FOREIGN_TRY_AGAIN`] start a new game, and
    /// any other continues this one.
    pub win_buttons: &'static [&'static str],
    pub loss_buttons: &'static [&'static str],
    /// The time from the last move until the end screen shows.
    pub overlay_delay: Duration,
}

impl Default for GameQuirks {
    fn default() -> Self {
        Self {
            wants_wasd: false,
            ignores_keys: false,
            needs_click: false,
            accepts_drags: false,
            busy_for: None,
            spawns_twice: false,
            has_restart_key: true,
            has_page_button: false,
            confirms_restart: false,
            repeats_win_screen: false,
            end_screen_layout: EndScreenLayout::Overlay,
            headings: ["You win!", "Game over"],
            win_buttons: &[CONTINUE, TRY_AGAIN],
            loss_buttons: &[TRY_AGAIN],
            overlay_delay: Duration::from_millis(1500),
        }
    }
}

/// The move that is animated.
#[derive(Clone, Copy, PartialEq)]
pub struct AnimatedMove {
    pub before: Board,
    pub direction: Direction,
    /// When the move was made.
    pub at: Duration,
}

/// Everything that determines what the game draws.
#[derive(Clone, Copy, PartialEq)]
pub struct TabRenderState {
    pub board: Board,
    pub score: u64,
    /// `None` if nothing is animated.
    pub last_move: Option<AnimatedMove>,
    pub end_screen: Option<EndScreenSpec>,
    pub has_page_button: bool,
}

/// What a key or a button asks of the game.
#[derive(Clone, Copy, PartialEq)]
pub enum TabCommand {
    Move(Direction),
    Continue,
    Restart,
    /// Shows or hides the prompt that confirms a restart.
    ShowRestartPrompt(bool),
}

/// The browser tab that holds the game.
pub struct SimulatedTab {
    pub game: SimulatedGame,
    pub quirks: GameQuirks,
    /// Every board that the tab has held, in order.
    pub board_history: Vec<Board>,
    odds: SpawnOdds,
    last_move: Option<AnimatedMove>,
    /// Whether the player has chosen to play on after the win.
    has_continued: bool,
    shows_restart_prompt: bool,
}

impl SimulatedTab {
    /// A game that starts with a largest tile of 2048 shows its win overlay.
    pub fn new(seed: u64, odds: SpawnOdds, start: Option<Board>) -> Self {
        let game = SimulatedGame::new(seed, odds.clone(), start.unwrap_or_default());
        let has_continued = game.board.max_tile() > Tile::WINNING;
        Self {
            board_history: vec![game.board],
            game,
            quirks: GameQuirks::default(),
            odds,
            last_move: None,
            has_continued,
            shows_restart_prompt: false,
        }
    }

    /// Whether the game is won, and the player has not yet chosen to continue.
    pub fn is_won(&self) -> bool {
        self.game.board.max_tile() >= Tile::WINNING && !self.has_continued
    }

    fn moved_at(&self) -> Duration {
        self.last_move.map_or(Duration::ZERO, |last| last.at)
    }

    /// The prompt or end screen that shows, or will show after its delay.
    fn end_screen(&self) -> Option<EndScreenSpec> {
        let GameQuirks {
            end_screen_layout: layout,
            headings: [win_heading, loss_heading],
            win_buttons,
            loss_buttons,
            overlay_delay,
            ..
        } = self.quirks;
        let shown_from = self.moved_at() + overlay_delay;
        if self.shows_restart_prompt {
            let labels = &[CANCEL, TRY_AGAIN];
            Some(EndScreenSpec {
                shown_from: Duration::ZERO,
                layout: EndScreenLayout::Card,
                heading: "Are you sure?",
                labels,
            })
        } else if self.game.board.is_game_over() {
            Some(EndScreenSpec {
                shown_from,
                layout,
                heading: loss_heading,
                labels: loss_buttons,
            })
        } else {
            self.is_won().then_some(EndScreenSpec {
                shown_from,
                layout,
                heading: win_heading,
                labels: win_buttons,
            })
        }
    }

    pub fn render_state(&self) -> TabRenderState {
        TabRenderState {
            board: self.game.board,
            score: self.game.score,
            last_move: self.last_move.filter(|_| self.quirks.busy_for.is_none()),
            end_screen: self.end_screen(),
            has_page_button: self.quirks.has_page_button,
        }
    }

    /// What a request for a new game leads to.
    fn restart_command(&self) -> TabCommand {
        let must_ask = self.quirks.confirms_restart
            && !self.shows_restart_prompt
            && !self.game.board.is_game_over();
        if must_ask {
            TabCommand::ShowRestartPrompt(true)
        } else {
            TabCommand::Restart
        }
    }

    /// `None` for a key that the game ignores.
    pub fn command_for_key(&self, key: Key, now: Duration) -> Option<TabCommand> {
        let direction = match key {
            _ if self.shows_restart_prompt => return None,
            Key::Character('r') if self.quirks.has_restart_key => {
                return Some(self.restart_command());
            }
            Key::Character(letter) if self.quirks.wants_wasd => {
                Direction::ALL["wdsa".find(letter)?]
            }
            Key::Arrow(direction) if !self.quirks.wants_wasd => direction,
            _ => return None,
        };
        let is_busy = self
            .quirks
            .busy_for
            .is_some_and(|busy| now < self.moved_at() + busy);
        (!self.quirks.ignores_keys && !self.quirks.needs_click && !is_busy)
            .then_some(TabCommand::Move(direction))
    }

    /// The bounds and command of each visible button, given the bounds of the board.
    pub fn buttons(&self, board_rect: Rect, now: Duration) -> Vec<(Rect, TabCommand)> {
        let command = |label| match label {
            TRY_AGAIN | FOREIGN_TRY_AGAIN => self.restart_command(),
            CANCEL => TabCommand::ShowRestartPrompt(false),
            _ => TabCommand::Continue,
        };
        let screen = self.end_screen().filter(|screen| now >= screen.shown_from);
        let on_screen = screen
            .into_iter()
            .flat_map(|screen| screen.layout.buttons(board_rect, screen.labels));
        let on_page = self
            .quirks
            .has_page_button
            .then(|| (page_button_rect(board_rect), TRY_AGAIN));
        on_screen
            .chain(on_page)
            .map(|(button, label)| (button, command(label)))
            .collect()
    }

    /// Carries out the command, and returns whether the board changed.
    pub fn apply(&mut self, command: TabCommand, now: Duration) -> bool {
        let before = self.game.board;
        match command {
            TabCommand::Continue => {
                self.has_continued = true;
                return false;
            }
            TabCommand::ShowRestartPrompt(is_shown) => {
                self.shows_restart_prompt = is_shown;
                return false;
            }
            TabCommand::Restart => {
                self.shows_restart_prompt = false;
                self.game = SimulatedGame::new(
                    now.as_millis() as u64,
                    self.odds.clone(),
                    Board::empty(before.size()),
                );
                self.last_move = None;
                self.has_continued = false;
            }
            TabCommand::Move(direction) => {
                if self.is_won() || !self.game.play(direction) {
                    return false;
                }
                self.has_continued &= !self.quirks.repeats_win_screen;
                if self.quirks.spawns_twice
                    && let Some(cell) = self.game.board.empty_cells().next()
                {
                    self.game.board[cell] = Tile::TWO;
                }
                self.last_move = Some(AnimatedMove {
                    before,
                    direction,
                    at: now,
                });
            }
        }
        self.board_history.push(self.game.board);
        true
    }

    /// Takes back two moves.
    pub fn undo(&mut self) {
        self.set_board(self.board_history[self.board_history.len().saturating_sub(3)]);
    }

    /// Changes the board at once, with no animation.
    pub fn set_board(&mut self, board: Board) {
        self.game.board = board;
        self.last_move = None;
        self.board_history.push(board);
    }
}
