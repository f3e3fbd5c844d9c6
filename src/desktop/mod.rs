//! Every call to the operating system, behind traits that a simulated desktop also implements.
//!
//! All coordinates are the desktop's, across all monitors: points on macOS, and pixels elsewhere.
//! Wayland has no such space, so there the monitors are laid side by side.

mod browser;
#[cfg(not(target_os = "linux"))]
mod camera;
mod hands;
mod input_lock;
#[cfg(any(target_os = "macos", test))]
mod mac_keys;
#[cfg(any(target_os = "macos", test))]
mod mac_windows;
#[cfg(target_os = "macos")]
mod macos;
mod pixels;
mod signals;
#[cfg(test)]
pub mod simulated;
mod survey;
mod traits;
mod wake_lock;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

use std::time::Duration;

use anyhow::Result;
pub use browser::DemoWindow;
pub use input_lock::InputLock;
pub use signals::without_suspension;
pub use survey::{Surveyor, survey};
use traits::DISPLAY_LOST;
pub use traits::{
    Clock, Controller, Desktop, Focus, FunctionKey, InputState, Key, KeySensor, ReadOnlyDesktop, Screen, WindowId,
    is_at,
};
pub use wake_lock::keep_display_awake;
#[cfg(windows)]
pub use windows::stop_on_close;

/// Whether this is a Wayland session. X11 may answer there too, but shows only some windows.
pub fn is_wayland() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    cfg!(target_os = "linux") && (variable("XDG_SESSION_TYPE") == "wayland" || !variable("WAYLAND_DISPLAY").is_empty())
}

/// Connects to the user's desktop. One that may ask the user first calls `before_dialog`, and has
/// `patience` to get the answer.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn open(patience: Duration, before_dialog: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    cfg_select! {
        windows => Ok(Box::new(windows::Windows::open()?)),
        target_os = "macos" => Ok(Box::new(macos::MacOs::open()?)),
        _ => if is_wayland() { wayland::open(patience, before_dialog) } else { Ok(Box::new(x11::X11::open()?)) }
    }
}

/// `None` where the desktop tells no program of the keys that go to another, as on Wayland.
pub fn key_sensor(key: FunctionKey) -> Option<KeySensor> {
    cfg_select! {
        windows => Some(windows::key_sensor(key)),
        target_os = "macos" => Some(macos::key_sensor(key)),
        _ => if is_wayland() { None } else { x11::key_sensor(key).ok() }
    }
}
