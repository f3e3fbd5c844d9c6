//! Owns the terminal while the live view shows: a thread that draws the scene and takes the user's keys.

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

pub const BELL: char = '\x07';
const REDRAW_INTERVAL: Duration = Duration::from_millis(50);

/// The scene, for any thread that has something to show.
#[derive(Clone)]
pub struct SharedTuiState(Arc<Mutex<TuiState>>);

impl SharedTuiState {
    pub fn update<T>(&self, change: impl FnOnce(&mut TuiState) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Dropping it gives the terminal back as it was. So does a panic.
pub struct Tui {
    pub state: SharedTuiState,
    speed_changes: Receiver<SpeedChange>,
    /// The thread, and what keeps it going.
    event_loop: Option<(JoinHandle<()>, Sender<()>)>,
}

impl Tui {
    /// `None` if there is no terminal to draw on and take keys from.
    pub fn open(scene: TuiState, remote: PauseControl, stop: CancelToken) -> Option<Self> {
        if !has_terminal() {
            return None;
        }
        let terminal = ratatui::try_init().inspect_err(|_| restore()).ok()?;
        let scene = SharedTuiState(Arc::new(Mutex::new(scene)));
        let (tempo, tempo_changes) = mpsc::channel();
        let (lifeline, dropped) = mpsc::channel();
        let painter = TuiEventLoop {
            state: scene.clone(),
            remote,
            cancel: stop,
            speed_changes: tempo,
        };
        let thread = thread::Builder::new().spawn(move || painter.run(terminal, &dropped));
        Some(Self {
            state: scene,
            speed_changes: tempo_changes,
            event_loop: Some((thread.inspect_err(|_| restore()).ok()?, lifeline)),
        })
    }

    /// Those that the user has asked for since this was last asked.
    pub fn poll_speed_changes(&self) -> impl Iterator<Item = SpeedChange> {
        self.speed_changes.try_iter()
    }
}

impl Drop for Tui {
    fn drop(&mut self) {
        if let Some((thread, lifeline)) = self.event_loop.take() {
            drop(lifeline);
            // On a terminal that has gone, the thread may be stuck in its wait for a key.
            if io::stdin().is_terminal() {
                let _ = thread.join();
            }
        }
        restore();
    }
}

/// A terminal that has gone needs no restoring.
fn restore() {
    let _ = ratatui::try_restore();
}

fn has_terminal() -> bool {
    // A job in the background would be suspended for touching its terminal.
    #[cfg(unix)]
    if rustix::termios::tcgetpgrp(io::stdin())
        .is_ok_and(|foreground| foreground != rustix::process::getpgrp())
    {
        return false;
    }
    let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
    // A log would be overdrawn.
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && !is_dumb
        && !log::log_enabled!(log::Level::Debug)
}

struct TuiEventLoop {
    state: SharedTuiState,
    remote: PauseControl,
    cancel: CancelToken,
    speed_changes: Sender<SpeedChange>,
}

impl TuiEventLoop {
    fn run(self, mut terminal: Terminal<CrosstermBackend<Stdout>>, dropped: &Receiver<()>) {
        while dropped.try_recv() == Err(TryRecvError::Empty) {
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
        let (mut scene, rings) = self
            .state
            .update(|scene| (scene.clone(), std::mem::take(&mut scene.is_bell_pending)));
        if rings {
            write!(terminal.backend_mut(), "{BELL}")?;
        }
        scene.is_paused_by_user = self.remote.is_paused();
        terminal.draw(|frame| frame.render_widget(&scene, frame.area()))?;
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
            ' ' if self.remote.is_paused() => self.remote.resume_from_terminal(),
            ' ' => self.remote.pause(),
            'n' => self.remote.single_step(),
            // On most keyboards these are the same keys, without and with Shift.
            '+' | '=' => _ = self.speed_changes.send(SpeedChange::Faster),
            '-' | '_' => _ = self.speed_changes.send(SpeedChange::Slower),
            _ => {}
        }
    }
}
