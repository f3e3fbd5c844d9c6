//! Every call to the operating system, behind traits that a simulated desktop also implements.
//!
//! All coordinates are the desktop's, across all monitors: points on macOS, and pixels elsewhere.
//! Wayland has no such space, so there the monitors are laid side by side.

mod browser;
mod native;
mod pixels;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(test)]
pub mod simulated;
mod survey;
mod traits;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;

use std::time::Duration;

use anyhow::Result;
pub use browser::DemoWindow;
pub use survey::survey;
use traits::DISPLAY_LOST;
pub use traits::{Clock, Controller, Desktop, Focus, InputState, Key, ReadOnlyDesktop, Screen, WindowId};

/// Whether this is a Wayland session. X11 may answer there too, but shows only some windows.
pub fn is_wayland() -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    cfg!(target_os = "linux") && (variable("XDG_SESSION_TYPE") == "wayland" || !variable("WAYLAND_DISPLAY").is_empty())
}

/// Connects to the user's desktop. A desktop that asks the user first has `patience` to get the answer.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn open(patience: Duration) -> Result<Box<dyn Desktop>> {
    #[cfg(target_os = "linux")]
    if is_wayland() {
        return wayland::open(patience);
    }
    Ok(Box::new(native::NativeDesktop::open()?))
}
