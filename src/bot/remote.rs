//! The user's say in when the bot plays. Its clones share one state, so any thread may give orders.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Pauses the bot, lets it make one move, or lets it go on.
#[derive(Clone, Default)]
pub struct Remote(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    mode: Mode,
    /// The order to play came from the terminal, which therefore has the focus.
    wants_focus: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Playing,
    Held,
    OneMove,
}

impl Remote {
    /// From now on no key or click goes out, until that is lifted.
    pub fn hold(&self) {
        *self.state() = State { mode: Mode::Held, wants_focus: false };
    }

    /// Lifts the hold. The bot goes on once the game has the focus.
    pub fn release(&self) {
        *self.state() = State { mode: Mode::Playing, wants_focus: false };
    }

    /// Lifts the hold, and lets the bot click the board for the focus, as it did at the start.
    pub fn release_from_terminal(&self) {
        *self.state() = State { mode: Mode::Playing, wants_focus: true };
    }

    /// The same for one key, after which the bot is held again.
    pub fn allow_one_move(&self) {
        *self.state() = State { mode: Mode::OneMove, wants_focus: true };
    }

    pub fn is_held(&self) -> bool {
        self.state().mode == Mode::Held
    }

    pub(super) fn is_for_one_move(&self) -> bool {
        self.state().mode == Mode::OneMove
    }

    /// Whether the bot may take the focus. It is told so once for each order.
    pub(super) fn take_focus_request(&self) -> bool {
        std::mem::take(&mut self.state().wants_focus)
    }

    /// A move's key has gone out.
    pub(super) fn note_key(&self) {
        let mut state = self.state();
        if state.mode == Mode::OneMove {
            state.mode = Mode::Held;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
