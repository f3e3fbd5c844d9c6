//! The result of watching the board.

use std::time::Duration;

use crate::{bot::observe::end_screen::EndScreen, track::BoardTracker};

/// How a watch ended.
pub enum WatchOutcome {
    Unchanged,
    /// The expected moves were made.
    Moved,
    /// The board changed in another way, and the tracker has caught up.
    Resynced,
    /// The game is won, lost or finished, and its window has shown this screen for this long.
    EndScreen(Box<EndScreen>, Duration),
    /// The pointer, or its tooltip, may be what makes the board illegible.
    PointerInTheWay,
    /// The user has left the game for this one.
    OtherGame(Box<BoardTracker>),
}
