//! One game of 2048 in a page: its keys, its end screens and its buttons.

use std::time::Duration;

use super::end_screen::{CANCEL, FOREIGN_TRY_AGAIN, GO_ON, ScreenPicture, ScreenShape, TRY_AGAIN, page_button};
use crate::{
    desktop::Key,
    game::{Board, Direction, SimulatedGame, SpawnOdds, Tile},
    vision::Rect,
};

/// How this game differs from the original.
#[derive(Clone)]
pub struct Quirks {
    pub wants_wasd: bool,
    /// It takes no key.
    pub is_deaf: bool,
    /// It takes no key until its board has been clicked.
    pub needs_click: bool,
    pub takes_drags: bool,
    /// Keys are ignored for this long after a move, and nothing is animated.
    pub busy_for: Option<Duration>,
    pub spawns_twice: bool,
    pub has_restart_key: bool,
    pub has_page_button: bool,
    /// Before it discards a game that has moves left, it asks.
    pub confirms_restart: bool,
    pub shape: ScreenShape,
    /// Of the win and of the loss.
    pub headings: [&'static str; 2],
    /// From left to right. [`TRY_AGAIN`] and [`FOREIGN_TRY_AGAIN`] start anew, and any other goes on.
    pub win_buttons: &'static [&'static str],
    pub loss_buttons: &'static [&'static str],
    /// From the move to the overlay.
    pub overlay_delay: Duration,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            wants_wasd: false,
            is_deaf: false,
            needs_click: false,
            takes_drags: false,
            busy_for: None,
            spawns_twice: false,
            has_restart_key: true,
            has_page_button: false,
            confirms_restart: false,
            shape: ScreenShape::Overlay,
            headings: ["You win!", "Game over"],
            win_buttons: &[GO_ON, TRY_AGAIN],
            loss_buttons: &[TRY_AGAIN],
            overlay_delay: Duration::from_millis(1500),
        }
    }
}

/// The move that is animated.
#[derive(Clone, Copy, PartialEq)]
pub struct LastMove {
    pub before: Board,
    pub direction: Direction,
    pub at: Duration,
}

/// All that decides what the game draws.
#[derive(Clone, Copy, PartialEq)]
pub struct Picture {
    pub board: Board,
    pub score: u64,
    /// `None` if nothing is animated.
    pub last_move: Option<LastMove>,
    pub screen: Option<ScreenPicture>,
    pub has_page_button: bool,
}

/// What a key or a button asks of the game.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Move(Direction),
    GoOn,
    Restart,
    /// Shows or hides the question whether to restart.
    Ask(bool),
}

pub struct Tab {
    pub game: SimulatedGame,
    pub quirks: Quirks,
    /// Every board that has stood in it.
    pub boards: Vec<Board>,
    odds: SpawnOdds,
    last_move: Option<LastMove>,
    has_continued: bool,
    is_asking: bool,
}

impl Tab {
    /// A game that starts with a largest tile of 2048 shows its win overlay.
    pub fn new(seed: u64, odds: SpawnOdds, start: Option<Board>) -> Self {
        let game = SimulatedGame::new(seed, odds.clone(), start.unwrap_or_default());
        let has_continued = game.board.max_tile() > Tile::WINNING;
        Self {
            boards: vec![game.board],
            game,
            quirks: Quirks::default(),
            odds,
            last_move: None,
            has_continued,
            is_asking: false,
        }
    }

    pub fn is_won(&self) -> bool {
        self.game.board.max_tile() >= Tile::WINNING && !self.has_continued
    }

    fn moved_at(&self) -> Duration {
        self.last_move.map_or(Duration::ZERO, |last| last.at)
    }

    fn screen(&self) -> Option<ScreenPicture> {
        let Quirks { shape, headings: [won, lost], win_buttons, loss_buttons, overlay_delay, .. } = self.quirks;
        let shown_from = self.moved_at() + overlay_delay;
        if self.is_asking {
            let labels = &[CANCEL, TRY_AGAIN];
            Some(ScreenPicture {
                shown_from: Duration::ZERO,
                shape: ScreenShape::Card,
                heading: "Are you sure?",
                labels,
            })
        } else if self.game.board.is_game_over() {
            Some(ScreenPicture { shown_from, shape, heading: lost, labels: loss_buttons })
        } else {
            self.is_won().then_some(ScreenPicture { shown_from, shape, heading: won, labels: win_buttons })
        }
    }

    pub fn picture(&self) -> Picture {
        Picture {
            board: self.game.board,
            score: self.game.score,
            last_move: self.last_move.filter(|_| self.quirks.busy_for.is_none()),
            screen: self.screen(),
            has_page_button: self.quirks.has_page_button,
        }
    }

    /// What a request for a new game leads to.
    fn restart_command(&self) -> Command {
        let must_ask = self.quirks.confirms_restart && !self.is_asking && !self.game.board.is_game_over();
        if must_ask { Command::Ask(true) } else { Command::Restart }
    }

    /// `None` for a key that the game ignores.
    pub fn command_of_key(&self, key: Key, now: Duration) -> Option<Command> {
        let direction = match key {
            _ if self.is_asking => return None,
            Key::Character('r') if self.quirks.has_restart_key => return Some(self.restart_command()),
            Key::Character(letter) if self.quirks.wants_wasd => Direction::ALL["wdsa".find(letter)?],
            Key::Arrow(direction) if !self.quirks.wants_wasd => direction,
            _ => return None,
        };
        let is_busy = self.quirks.busy_for.is_some_and(|busy| now < self.moved_at() + busy);
        (!self.quirks.is_deaf && !self.quirks.needs_click && !is_busy).then_some(Command::Move(direction))
    }

    /// What each button does, with its place beside a board at `place`.
    pub fn buttons(&self, place: Rect, now: Duration) -> Vec<(Rect, Command)> {
        let command = |label| match label {
            TRY_AGAIN | FOREIGN_TRY_AGAIN => self.restart_command(),
            CANCEL => Command::Ask(false),
            _ => Command::GoOn,
        };
        let screen = self.screen().filter(|screen| now >= screen.shown_from);
        let on_screen = screen.into_iter().flat_map(|screen| screen.shape.buttons(place, screen.labels));
        let on_page = self.quirks.has_page_button.then(|| (page_button(place), TRY_AGAIN));
        on_screen.chain(on_page).map(|(button, label)| (button, command(label))).collect()
    }

    /// Says whether the board changed.
    pub fn obey(&mut self, command: Command, now: Duration) -> bool {
        let before = self.game.board;
        match command {
            Command::GoOn => {
                self.has_continued = true;
                return false;
            }
            Command::Ask(is_asking) => {
                self.is_asking = is_asking;
                return false;
            }
            Command::Restart => {
                self.is_asking = false;
                self.game = SimulatedGame::new(now.as_millis() as u64, self.odds.clone(), Board::empty(before.size()));
                self.last_move = None;
                self.has_continued = false;
            }
            Command::Move(direction) => {
                if self.is_won() || !self.game.play(direction) {
                    return false;
                }
                if let Some(cell) = self.game.board.empty_cells().next().filter(|_| self.quirks.spawns_twice) {
                    self.game.board[cell] = Tile::TWO;
                }
                self.last_move = Some(LastMove { before, direction, at: now });
            }
        }
        self.boards.push(self.game.board);
        true
    }

    /// Takes back two moves.
    pub fn undo(&mut self) {
        self.set(self.boards[self.boards.len().saturating_sub(3)]);
    }

    /// Changes the board at once, with no animation.
    pub fn set(&mut self, board: Board) {
        self.game.board = board;
        self.last_move = None;
        self.boards.push(board);
    }
}
