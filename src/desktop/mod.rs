//! Every call to the operating system, behind traits that a simulated desktop also implements.
//!
//! Start with `traits.rs`, which defines [`Desktop`]. [`open`] picks the back end: `x11`,
//! `wayland`, `windows` or `macos`. Tests use `simulated`.
//!
//! All coordinates are the desktop's, across all monitors: points on macOS, and pixels elsewhere.
//! Wayland has no such coordinate space, so there the monitors are laid side by side.

mod browser;
mod input_backend;
mod input_lock;
#[cfg(any(target_os = "macos", test))]
mod mac_keys;
#[cfg(any(target_os = "macos", test))]
mod mac_windows;
#[cfg(target_os = "macos")]
mod macos;
mod pixels;
mod scan;
mod signals;
#[cfg(test)]
pub mod simulated;
mod traits;
mod wake_lock;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;
#[cfg(any(not(target_os = "linux"), feature = "xcap"))]
mod xcap_capture;

use std::time::Duration;

use anyhow::Result;
pub use browser::DemoWindow;
pub use input_lock::InputLock;
pub use scan::{ScreenScanner, scan_for_board};
pub use signals::with_signals_deferred;
use traits::DISPLAY_LOST;
pub use traits::{
    Clock, Desktop, FocusState, FunctionKey, InputController, InputState, Key, KeyStatePoller,
    ReadOnlyDesktop, ScreenCapture, WindowId, is_pointer_near,
};
pub use wake_lock::keep_display_awake;
#[cfg(windows)]
pub use windows::cancel_on_console_close;

/// Whether this is a Wayland session. X11 may answer there too, but shows only some windows.
pub fn is_wayland() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    cfg!(target_os = "linux")
        && (variable("XDG_SESSION_TYPE") == "wayland" || !variable("WAYLAND_DISPLAY").is_empty())
}

/// Connects to the user's desktop. If the desktop may ask the user for permission, this first calls
/// `before_dialog`, and then waits up to `dialog_timeout` for the answer.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn open(dialog_timeout: Duration, before_dialog: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    cfg_select! {
        windows => Ok(Box::new(windows::WindowsDesktop::open()?)),
        target_os = "macos" => Ok(Box::new(macos::MacOsDesktop::open()?)),
        _ => if is_wayland() {
            wayland::open(dialog_timeout, before_dialog)
        } else {
            Ok(Box::new(x11::X11Desktop::open()?))
        }
    }
}

/// A poller for a global hotkey. `None` if the desktop hides the keys that go to other programs, as
/// Wayland does.
pub fn key_state_poller(key: FunctionKey) -> Option<KeyStatePoller> {
    cfg_select! {
        windows => Some(windows::key_state_poller(key)),
        target_os = "macos" => Some(macos::key_state_poller(key)),
        _ => if is_wayland() { None } else { x11::key_state_poller(key).ok() }
    }
}
