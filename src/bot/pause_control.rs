//! The user's say in when the bot plays. Its clones share one state, so any thread may give orders.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Pauses the bot, lets it make one move, or lets it go on.
#[derive(Clone, Default)]
pub struct PauseControl(Arc<Mutex<PauseControlState>>);

#[derive(Default)]
struct PauseControlState {
    mode: RunMode,
    /// The order to play came from the terminal, which therefore has the focus.
    wants_focus: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum RunMode {
    #[default]
    Playing,
    Paused,
    SingleStep,
}

impl PauseControl {
    /// From now on no key or click goes out, until that is lifted.
    pub fn pause(&self) {
        *self.state() = PauseControlState {
            mode: RunMode::Paused,
            wants_focus: false,
        };
    }

    /// Lifts the hold. The bot goes on once the game has the focus.
    pub fn resume(&self) {
        *self.state() = PauseControlState {
            mode: RunMode::Playing,
            wants_focus: false,
        };
    }

    /// Lifts the hold, and lets the bot click the board for the focus, as it did at the start.
    pub fn resume_from_terminal(&self) {
        *self.state() = PauseControlState {
            mode: RunMode::Playing,
            wants_focus: true,
        };
    }

    /// The same for one key, after which the bot is held again.
    pub fn single_step(&self) {
        *self.state() = PauseControlState {
            mode: RunMode::SingleStep,
            wants_focus: true,
        };
    }

    pub fn is_paused(&self) -> bool {
        self.state().mode == RunMode::Paused
    }

    pub(super) fn is_single_step(&self) -> bool {
        self.state().mode == RunMode::SingleStep
    }

    /// Whether the bot may take the focus. It is told so once for each order.
    pub(super) fn take_focus_request(&self) -> bool {
        std::mem::take(&mut self.state().wants_focus)
    }

    /// A move's key has gone out.
    pub(super) fn note_key(&self) {
        let mut state = self.state();
        if state.mode == RunMode::SingleStep {
            state.mode = RunMode::Paused;
        }
    }

    fn state(&self) -> MutexGuard<'_, PauseControlState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
