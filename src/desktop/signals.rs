//! Holds back Ctrl-Z and Ctrl-\ while the mouse button is down. Either would stop the program with the button held.

use anyhow::Result;

/// Runs `act`. A signal that suspends or quits the program takes effect only afterwards.
#[cfg(unix)]
pub fn with_signals_deferred<T>(act: impl FnOnce() -> Result<T>) -> Result<T> {
    use std::sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    };

    use anyhow::Context;
    use signal_hook::{
        consts::{SIGQUIT, SIGTSTP},
        flag, low_level,
    };

    struct SignalFlags {
        /// While it is set, a signal has its default effect at once.
        use_default_action: Arc<AtomicBool>,
        /// The latest signal, or 0.
        received: Arc<AtomicUsize>,
    }

    static SIGNAL_FLAGS: LazyLock<Option<SignalFlags>> = LazyLock::new(|| {
        let handlers = SignalFlags {
            use_default_action: Arc::new(AtomicBool::new(true)),
            received: Arc::default(),
        };
        for signal in [SIGTSTP, SIGQUIT] {
            flag::register_usize(signal, handlers.received.clone(), signal as usize).ok()?;
            flag::register_conditional_default(signal, handlers.use_default_action.clone()).ok()?;
        }
        Some(handlers)
    });

    let handlers = SIGNAL_FLAGS.as_ref().context("cannot listen for Ctrl-Z")?;
    handlers.received.store(0, SeqCst);
    handlers.use_default_action.store(false, SeqCst);
    let outcome = act();
    handlers.use_default_action.store(true, SeqCst);
    let signal = handlers.received.swap(0, SeqCst);
    if signal != 0 {
        low_level::emulate_default_handler(signal as i32)?;
    }
    outcome
}

/// Windows has no such signals.
#[cfg(not(unix))]
pub fn with_signals_deferred<T>(act: impl FnOnce() -> Result<T>) -> Result<T> {
    act()
}
