//! Holds back Ctrl-Z and Ctrl-\ while the mouse button is down. Either would stop the program with the button held.

use anyhow::Result;

/// Runs `act`. A signal that suspends or quits the program takes effect only afterwards.
#[cfg(unix)]
pub fn without_suspension<T>(act: impl FnOnce() -> Result<T>) -> Result<T> {
    use std::sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    };

    use anyhow::Context;
    use signal_hook::{
        consts::{SIGQUIT, SIGTSTP},
        flag, low_level,
    };

    struct Handlers {
        /// While it is set, a signal has its default effect at once.
        acts_at_once: Arc<AtomicBool>,
        /// The latest signal, or 0.
        received: Arc<AtomicUsize>,
    }

    static HANDLERS: LazyLock<Option<Handlers>> = LazyLock::new(|| {
        let handlers = Handlers { acts_at_once: Arc::new(AtomicBool::new(true)), received: Arc::default() };
        for signal in [SIGTSTP, SIGQUIT] {
            flag::register_usize(signal, handlers.received.clone(), signal as usize).ok()?;
            flag::register_conditional_default(signal, handlers.acts_at_once.clone()).ok()?;
        }
        Some(handlers)
    });

    let handlers = HANDLERS.as_ref().context("cannot listen for Ctrl-Z")?;
    handlers.received.store(0, SeqCst);
    handlers.acts_at_once.store(false, SeqCst);
    let outcome = act();
    handlers.acts_at_once.store(true, SeqCst);
    let signal = handlers.received.swap(0, SeqCst);
    if signal != 0 {
        low_level::emulate_default_handler(signal as i32)?;
    }
    outcome
}

/// Windows has no such signals.
#[cfg(not(unix))]
pub fn without_suspension<T>(act: impl FnOnce() -> Result<T>) -> Result<T> {
    act()
}
