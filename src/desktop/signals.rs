//! Defers Ctrl-Z and Ctrl-\ while the mouse button is down. Either would stop the program with the
//! button still pressed.

use anyhow::Result;

/// Runs `action`. A signal that suspends or quits the program takes effect only afterwards.
#[cfg(unix)]
pub fn with_signals_deferred<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    use std::sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    };

    use anyhow::Context;
    use signal_hook::{
        consts::{SIGQUIT, SIGTSTP},
        flag, low_level,
    };

    /// The state shared with the signal handlers.
    struct SignalFlags {
        /// While it is set, a signal has its default effect at once.
        use_default_action: Arc<AtomicBool>,
        /// The latest signal, or 0.
        received: Arc<AtomicUsize>,
    }

    /// `None` if the handlers could not be registered.
    static SIGNAL_FLAGS: LazyLock<Option<SignalFlags>> = LazyLock::new(|| {
        let flags = SignalFlags {
            use_default_action: Arc::new(AtomicBool::new(true)),
            received: Arc::default(),
        };
        for signal in [SIGTSTP, SIGQUIT] {
            flag::register_usize(signal, flags.received.clone(), signal as usize).ok()?;
            flag::register_conditional_default(signal, flags.use_default_action.clone()).ok()?;
        }
        Some(flags)
    });

    let flags = SIGNAL_FLAGS.as_ref().context("cannot listen for Ctrl-Z")?;
    flags.received.store(0, SeqCst);
    flags.use_default_action.store(false, SeqCst);
    let outcome = action();
    flags.use_default_action.store(true, SeqCst);
    let signal = flags.received.swap(0, SeqCst);
    if signal != 0 {
        low_level::emulate_default_handler(signal as i32)?;
    }
    outcome
}

/// Windows has no such signals.
#[cfg(not(unix))]
pub fn with_signals_deferred<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    action()
}
