//! One game of 2048 in a page: its keys, its overlay and its buttons.

use std::time::Duration;

use crate::{
    desktop::Key,
    game::{Board, Direction, Game, SpawnOdds, Tile},
    vision::Rect,
};

pub const GO_ON: &str = "Keep going";
pub const TRY_AGAIN: &str = "Try again";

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
    /// From left to right. [`TRY_AGAIN`] and "Nochmal" start anew, and any other goes on.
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
    /// When the overlay comes, and its buttons.
    pub overlay: Option<(Duration, &'static [&'static str])>,
}

/// What a key or a button asks of the game.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Move(Direction),
    GoOn,
    Restart,
}

pub struct Tab {
    pub game: Game,
    pub quirks: Quirks,
    /// Every board that has stood in it.
    pub boards: Vec<Board>,
    odds: SpawnOdds,
    last_move: Option<LastMove>,
    has_continued: bool,
}

impl Tab {
    /// A game that starts with a largest tile of 2048 shows its win overlay.
    pub fn new(seed: u64, odds: SpawnOdds, start: Option<Board>) -> Self {
        let game = Game::new(seed, odds.clone(), start.unwrap_or_default());
        let has_continued = game.board.max_tile() > Tile::WINNING;
        Self { boards: vec![game.board], game, quirks: Quirks::default(), odds, last_move: None, has_continued }
    }

    pub fn is_won(&self) -> bool {
        self.game.board.max_tile() >= Tile::WINNING && !self.has_continued
    }

    fn moved_at(&self) -> Duration {
        self.last_move.map_or(Duration::ZERO, |last| last.at)
    }

    pub fn picture(&self) -> Picture {
        let buttons = match self.game.board.is_over() {
            true => Some(self.quirks.loss_buttons),
            false => self.is_won().then_some(self.quirks.win_buttons),
        };
        Picture {
            board: self.game.board,
            score: self.game.score,
            last_move: self.last_move.filter(|_| self.quirks.busy_for.is_none()),
            overlay: buttons.map(|buttons| (self.moved_at() + self.quirks.overlay_delay, buttons)),
        }
    }

    /// `None` for a key that the game ignores.
    pub fn command_of_key(&self, key: Key, now: Duration) -> Option<Command> {
        let direction = match key {
            Key::Character('r') if self.quirks.has_restart_key => return Some(Command::Restart),
            Key::Character(letter) if self.quirks.wants_wasd => Direction::ALL["wdsa".find(letter)?],
            Key::Arrow(direction) if !self.quirks.wants_wasd => direction,
            _ => return None,
        };
        let is_busy = self.quirks.busy_for.is_some_and(|busy| now < self.moved_at() + busy);
        (!self.quirks.is_deaf && !self.quirks.needs_click && !is_busy).then_some(Command::Move(direction))
    }

    /// What each button of the overlay does, with its place on a board at `place`.
    pub fn buttons(&self, place: Rect, now: Duration) -> Vec<(Rect, Command)> {
        let labels = self.picture().overlay.filter(|&(from, _)| now >= from).map_or(&[][..], |(_, labels)| labels);
        let command = |label| if [TRY_AGAIN, "Nochmal"].contains(&label) { Command::Restart } else { Command::GoOn };
        button_row(place, labels).map(|(button, label)| (button, command(label))).collect()
    }

    /// Says whether the board changed.
    pub fn obey(&mut self, command: Command, now: Duration) -> bool {
        let before = self.game.board;
        match command {
            Command::GoOn => {
                self.has_continued = true;
                return false;
            }
            Command::Restart => {
                self.game = Game::new(now.as_millis() as u64, self.odds.clone(), Board::empty(before.size()));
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

/// Buttons side by side, centred where the original has its own.
pub fn button_row(place: Rect, labels: &'static [&'static str]) -> impl Iterator<Item = (Rect, &'static str)> {
    const PITCH: f32 = 0.42;
    labels.iter().zip(0..).map(move |(&label, index)| {
        let middle = 0.5 + PITCH * (index as f32 - (labels.len() - 1) as f32 / 2.0);
        (Rect { x: place.x.part(middle - 0.19, middle + 0.19), y: place.y.part(0.63, 0.74) }, label)
    })
}
