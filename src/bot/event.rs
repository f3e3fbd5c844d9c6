//! What happened, as types. The terminal, the record and the log each put it in their own words.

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

/// Whoever follows the bot's work: the terminal and the record.
pub trait SessionObserver {
    /// A position has been thought about.
    fn on_turn(&mut self, turn: &Turn) -> Result<()>;

    /// A key has been pressed, or a move by the user has been seen.
    fn on_move(&mut self, entry: RecordEntry) -> Result<()>;

    fn on_notice(&mut self, notice: SessionNotice);

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()>;

    /// What the user has changed since this was last asked: before each move, and while the bot waits to make one.
    fn poll_update(&mut self) -> Option<ConfigUpdate> {
        None
    }
}

/// All that the bot is to play by from the next move on.
pub struct ConfigUpdate {
    pub settings: PlaySettings,
    pub odds: SpawnOdds,
    /// It assumes `odds`.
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
    /// There is no board to join yet. The search goes on for this long, or with no end.
    Searching(DetectionFailure, Option<Duration>),
    /// The calibration is of another game or theme, and is not used.
    OtherCalibration,
    /// The board that was joined has made no move, so the bot turns to the one at this place.
    OtherBoard(Rect),
    Paused(PauseReason),
    Resumed,
    /// The button that goes on after the win has been clicked.
    ContinuingAfterWin,
    /// The user's click has shown what a button does. The observer may keep it for later runs.
    ButtonLearned(Box<LearnedButton>),
    /// The game's own win screen offers no way on.
    EndsAtWin,
    /// The board changed in a way that no few moves explain, and is taken as it reads.
    Jumped(BoardJump),
    /// The user's own play showed that the game takes W, A, S and D.
    TakesWasd,
    /// The game took no key, but answered the user's swipe and the bot's drags.
    TakesDrags,
    /// The game drops keys that come too soon, so from now on they come this far apart.
    DropsKeys(Duration),
    /// The game drops keys that follow each other at once.
    DropsBursts,
    /// A quicker pace kept misreading this game, so the bot goes on at this one.
    SlowedDown(Pace),
    /// The new tiles differ from the config's, so the search now assumes these odds.
    SpawnsLearned(SpawnOdds),
    /// The user has made this many moves that the bot cannot vouch for.
    MissedMoves(u64),
}

/// What the bot waits for: the user's word, or evidence that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseReason {
    /// The user has paused it.
    ByUser,
    FocusElsewhere,
    KeyboardGrabbed,
    /// A key had no answer, and the desktop does not tell where keys go.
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
    /// The board's place is black.
    DisplayAsleep,
    /// The board shows half a move.
    Frozen,
    /// The board never stands still.
    Unstable,
    /// The board in sight does not follow from this game's.
    OtherGame,
    /// The board in sight has another size than this game's.
    OtherSize,
    /// The game is won, and no button is known to go on. The bot `can_learn` it where the desktop tells where the
    /// user clicks.
    UnknownContinueButton {
        can_learn: bool,
    },
    /// Likewise for a game that has ended, and the button that starts the next.
    UnknownRestartButton {
        can_learn: bool,
    },
    /// A screen that is not known hides a move that may have lost the game.
    MayBeLost,
    /// The bot has tried several times to click the button that goes on.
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
    Until,
    #[serde(rename = "until")]
    UntilScore,
    Interrupted,
    /// The user left it for another game.
    #[serde(rename = "interrupted")]
    Replaced,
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
    /// As in [`Turn`].
    #[serde(skip)]
    pub is_joined: bool,
}

impl GameSummary {
    /// Of a run that was stopped before it had a game.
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
