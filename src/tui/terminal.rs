//! Owns the terminal while the live view shows, with a thread that draws it and takes the user's
//! keys.

use std::{
    env,
    io::{self, IsTerminal, Stdout, Write},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use ratatui::{
    Terminal,
    backend::CrosstermBackend,
    crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers},
};

use super::state::TuiState;
use crate::{app::play::speed::SpeedChange, bot::PauseControl, util::cancel::CancelToken};

/// Printing it rings the terminal's bell.
pub const BELL: char = '\x07';
/// How long to wait for a key between two draws. Less is smoother, but takes time from the search.
const REDRAW_INTERVAL: Duration = Duration::from_millis(50);

/// The view's state, for any thread that has something to show.
#[derive(Clone)]
pub struct SharedTuiState(Arc<Mutex<TuiState>>);

impl SharedTuiState {
    /// Calls `change` with the state locked. The next draw shows the result.
    pub fn update<T>(&self, change: impl FnOnce(&mut TuiState) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The open view. Dropping it restores the terminal, and so does a panic.
pub struct Tui {
    pub state: SharedTuiState,
    speed_changes: Receiver<SpeedChange>,
    /// The thread, and a sender whose drop ends it.
    event_loop: Option<(JoinHandle<()>, Sender<()>)>,
}

impl Tui {
    /// `None` if there is no terminal to draw on and take keys from.
    pub fn open(state: TuiState, pause_control: PauseControl, cancel: CancelToken) -> Option<Self> {
        if !has_terminal() {
            return None;
        }
        let terminal = ratatui::try_init().inspect_err(|_| restore()).ok()?;
        let state = SharedTuiState(Arc::new(Mutex::new(state)));
        let (speed_sender, speed_changes) = mpsc::channel();
        let (shutdown_on_drop, shutdown) = mpsc::channel();
        let event_loop = TuiEventLoop {
            state: state.clone(),
            pause_control,
            cancel,
            speed_changes: speed_sender,
        };
        let thread = thread::Builder::new()
            .spawn(move || event_loop.run(terminal, &shutdown))
            .inspect_err(|_| restore())
            .ok()?;
        Some(Self {
            state,
            speed_changes,
            event_loop: Some((thread, shutdown_on_drop)),
        })
    }

    /// The changes that the user has asked for since the last call.
    pub fn poll_speed_changes(&self) -> impl Iterator<Item = SpeedChange> {
        self.speed_changes.try_iter()
    }
}

impl Drop for Tui {
    fn drop(&mut self) {
        if let Some((thread, shutdown_on_drop)) = self.event_loop.take() {
            drop(shutdown_on_drop);
            // On a terminal that has gone, the thread may be stuck in its wait for a key.
            if io::stdin().is_terminal() {
                let _ = thread.join();
            }
        }
        restore();
    }
}

/// Errors are ignored, since a terminal that has gone needs no restoring.
fn restore() {
    let _ = ratatui::try_restore();
}

/// Whether there is a terminal that the view may take over.
fn has_terminal() -> bool {
    // A job in the background would be suspended for touching its terminal.
    #[cfg(unix)]
    if rustix::termios::tcgetpgrp(io::stdin())
        .is_ok_and(|foreground| foreground != rustix::process::getpgrp())
    {
        return false;
    }
    let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
    // With debug logging on, the view would draw over the log.
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && !is_dumb
        && !log::log_enabled!(log::Level::Debug)
}

/// What the drawing thread owns.
struct TuiEventLoop {
    state: SharedTuiState,
    pause_control: PauseControl,
    cancel: CancelToken,
    speed_changes: Sender<SpeedChange>,
}

impl TuiEventLoop {
    fn run(self, mut terminal: Terminal<CrosstermBackend<Stdout>>, shutdown: &Receiver<()>) {
        while shutdown.try_recv() == Err(TryRecvError::Empty) {
            if self.draw_and_poll_input(&mut terminal).is_err() {
                // The user could no longer see the bot, or stop it.
                self.cancel.cancel();
                // Its drop would complain on the dead terminal, and panic when that fails.
                return std::mem::forget(terminal);
            }
        }
    }

    fn draw_and_poll_input(
        &self,
        terminal: &mut Terminal<CrosstermBackend<Stdout>>,
    ) -> io::Result<()> {
        let (mut state, rings_bell) = self
            .state
            .update(|state| (state.clone(), std::mem::take(&mut state.is_bell_pending)));
        if rings_bell {
            write!(terminal.backend_mut(), "{BELL}")?;
        }
        state.is_paused_by_user = self.pause_control.is_paused();
        terminal.draw(|frame| frame.render_widget(&state, frame.area()))?;
        if event::poll(REDRAW_INTERVAL)?
            && let Event::Key(key) = event::read()?
            && key.is_press()
        {
            self.handle_key(key);
        }
        Ok(())
    }

    fn handle_key(&self, key: KeyEvent) {
        let KeyCode::Char(character) = key.code else {
            return;
        };
        match character.to_ascii_lowercase() {
            'c' if key.modifiers.contains(KeyModifiers::CONTROL) => self.cancel.cancel(),
            'q' => self.cancel.cancel(),
            ' ' if self.pause_control.is_paused() => self.pause_control.resume_from_terminal(),
            ' ' => self.pause_control.pause(),
            'n' => self.pause_control.single_step(),
            // On most keyboards these are the same keys, without and with Shift.
            '+' | '=' => _ = self.speed_changes.send(SpeedChange::Faster),
            '-' | '_' => _ = self.speed_changes.send(SpeedChange::Slower),
            _ => {}
        }
    }
}
