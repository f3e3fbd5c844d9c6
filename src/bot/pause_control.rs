//! Lets the user pause, resume and single-step the bot.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Pauses the bot, lets it make one move, or resumes it. Clones share one state, so any thread may
/// use it.
#[derive(Clone, Default)]
pub struct PauseControl(Arc<Mutex<PauseControlState>>);

#[derive(Default)]
struct PauseControlState {
    mode: PauseMode,
    /// The request to play came from the terminal, which therefore has the focus.
    wants_focus: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum PauseMode {
    #[default]
    Playing,
    Paused,
    SingleStep,
}

impl PauseControl {
    /// Pauses the bot. No key or click is sent until it is resumed.
    pub fn pause(&self) {
        *self.state() = PauseControlState {
            mode: PauseMode::Paused,
            wants_focus: false,
        };
    }

    /// Ends the pause. The bot continues once the game has the focus.
    pub fn resume(&self) {
        *self.state() = PauseControlState {
            mode: PauseMode::Playing,
            wants_focus: false,
        };
    }

    /// Ends the pause, and lets the bot take the focus from the terminal, if need be by a click on
    /// the board.
    pub fn resume_from_terminal(&self) {
        *self.state() = PauseControlState {
            mode: PauseMode::Playing,
            wants_focus: true,
        };
    }

    /// Like [`Self::resume_from_terminal`], but pauses again after one key.
    pub fn single_step(&self) {
        *self.state() = PauseControlState {
            mode: PauseMode::SingleStep,
            wants_focus: true,
        };
    }

    pub fn is_paused(&self) -> bool {
        self.state().mode == PauseMode::Paused
    }

    pub(super) fn is_single_step(&self) -> bool {
        self.state().mode == PauseMode::SingleStep
    }

    /// Whether the bot may take the focus. Returns `true` only once for each request.
    pub(super) fn take_focus_request(&self) -> bool {
        std::mem::take(&mut self.state().wants_focus)
    }

    /// Records that a move's key was sent, which ends a single step.
    pub(super) fn note_key(&self) {
        let mut state = self.state();
        if state.mode == PauseMode::SingleStep {
            state.mode = PauseMode::Paused;
        }
    }

    fn state(&self) -> MutexGuard<'_, PauseControlState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
