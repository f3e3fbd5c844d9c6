//! What the play loop reports to its observer. The terminal, the record and the log each word these
//! events themselves.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::{
    config::{LearnedButton, Pace, PlaySettings},
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, Direction, SpawnOdds, Tile},
    record::RecordEntry,
    track::BoardJump,
    vision::{DetectionFailure, Rect},
};

/// Receives the events of a session, as the terminal and the record do. An error ends the session.
pub trait SessionObserver {
    /// Called when a position has been analysed.
    fn on_turn(&mut self, turn: &Turn) -> Result<()>;

    /// Called when a key has been pressed, or a move by the user has been seen.
    fn on_move(&mut self, entry: RecordEntry) -> Result<()>;

    fn on_notice(&mut self, notice: SessionNotice);

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()>;

    /// What the user has changed since the last call, if anything. Called before each move, and
    /// while the bot waits to make one.
    fn poll_update(&mut self) -> Option<ConfigUpdate> {
        None
    }
}

/// The settings that the bot is to play by from the next move on.
pub struct ConfigUpdate {
    pub settings: PlaySettings,
    pub odds: SpawnOdds,
    /// A strategy that assumes `odds`.
    pub strategy: Box<dyn Strategy>,
}

/// A position, and the move that the strategy picked for it.
#[derive(Clone, Copy)]
pub struct Turn {
    /// Counted from 1.
    pub game: u32,
    /// The game was joined halfway, so `score` is only what was gained since.
    pub joined_midgame: bool,
    /// `None` while the bot is still working out which picture is which tile.
    pub board: Option<Board>,
    pub score: u64,
    pub moves: u64,
    pub elapsed: Duration,
    pub analysis: MoveAnalysis,
    pub best: Direction,
}

/// Something that the user should know.
#[derive(Clone, Debug)]
pub enum SessionNotice {
    /// There is no board to join yet. The search goes on for this long, or with `None`
    /// indefinitely.
    Searching(DetectionFailure, Option<Duration>),
    /// The calibration is of another game or theme, and is not used.
    OtherCalibration,
    /// The joined board has made no move, so the bot switches to the one at these bounds.
    OtherBoard(Rect),
    Paused(PauseReason),
    Resumed,
    /// The button that continues after the win has been clicked.
    ContinuingAfterWin,
    /// The user's click has shown what a button does. The observer may keep it for later runs.
    ButtonLearned(Box<LearnedButton>),
    /// The game's own win screen does not offer to continue.
    EndsAtWin,
    /// The board changed in a way that no short sequence of moves explains, and is accepted as it
    /// reads.
    Jumped(BoardJump),
    /// The user's own play showed that the game takes W, A, S and D.
    TakesWasd,
    /// The game took no key, but answered the user's swipe and the bot's drags.
    TakesDrags,
    /// The game drops keys that come too soon, so from now on they come this far apart.
    DropsKeys(Duration),
    /// The game drops keys that follow each other at once.
    DropsBursts,
    /// A faster pace kept misreading this game, so the bot continues at this one.
    SlowedDown(Pace),
    /// The new tiles differ from the config's, so the search now assumes these odds.
    SpawnsLearned(SpawnOdds),
    /// The user has made this many moves that the bot could not identify for certain.
    MissedMoves(u64),
}

/// Why the bot is waiting: the user paused it, or it lacks the evidence to act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseReason {
    /// The user has paused the bot.
    ByUser,
    /// Another window has the focus.
    FocusElsewhere,
    /// A menu or a lock screen takes every key.
    KeyboardGrabbed,
    /// A key had no answer, and the desktop does not report where keys go.
    FocusUnknown,
    /// A key had no answer, and the browser's toolbar has changed.
    ToolbarChanged,
    /// A key had no answer, and the page shows something new.
    PageChanged,
    /// Several keys in a row had no answer.
    KeysUnanswered,
    /// No key has ever had an answer.
    NeverAnswered,
    /// The board is covered, cut off or gone.
    Hidden,
    /// The area where the board was is black.
    DisplayAsleep,
    /// The board is stuck in the middle of a move.
    Frozen,
    /// The board never stops changing.
    Unstable,
    /// The visible board does not follow from this game's.
    OtherGame,
    /// The visible board has another size than this game's.
    OtherSize,
    /// The game is won, and no button is known to continue it. The bot `can_learn` the button if
    /// the desktop reports where the user clicks.
    UnknownContinueButton { can_learn: bool },
    /// The game has ended, and no button is known to start the next. `can_learn` is as above.
    UnknownRestartButton { can_learn: bool },
    /// An unrecognised screen hides a move that may have lost the game.
    MayBeLost,
    /// The bot has tried several times to click the button that continues, without effect.
    ContinueButtonIgnored,
    /// The place to click is under another window, or has changed.
    ClickBlocked,
    /// The bot plays by drags, and the user is moving the mouse.
    MouseInUse,
    /// A game has ended, and the coach waits for the next.
    AwaitingNewGame,
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EndReason {
    GameOver,
    MaxMoves,
    /// The target tile was reached.
    Until,
    /// The target score was reached.
    #[serde(rename = "until")]
    UntilScore,
    Interrupted,
    /// The user left it for another game.
    #[serde(rename = "interrupted")]
    Replaced,
    /// An error ended the game, as when its window was closed.
    LostBoard,
}

/// One game's outcome. The field names are `play --json`'s.
#[derive(Clone, Debug, Serialize)]
pub struct GameSummary {
    pub end: EndReason,
    pub moves: u64,
    pub score: u64,
    pub max_tile: Tile,
    /// `None` if no board was ever certain, or the game's end screen hid its last new tile.
    pub board: Option<Board>,
    pub seconds: f64,
    pub resyncs: u32,
    /// The same as [`Turn::joined_midgame`].
    #[serde(skip)]
    pub is_joined: bool,
}

impl GameSummary {
    /// The summary of a run that was stopped before it had a game.
    pub(super) const NO_GAME: Self = Self {
        end: EndReason::Interrupted,
        moves: 0,
        score: 0,
        max_tile: Tile::EMPTY,
        board: None,
        seconds: 0.0,
        resyncs: 0,
        is_joined: false,
    };
}
