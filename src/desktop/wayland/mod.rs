//! The two Wayland back ends: `wlroots` for sway and similar compositors, and `portal` for GNOME
//! and KDE. Start with [`open`], which picks one.
//!
//! Neither xcap nor enigo is usable here. xcap takes a flashing screenshot for each frame on GNOME
//! and KDE. enigo sends a key through every back end that it can reach, and knows only one monitor.

mod constants;
#[cfg(feature = "portal")]
mod portal;
mod wlroots;
mod wlroots_events;

use std::time::Duration;

use anyhow::{Context, Result};

use super::Desktop;

/// Connects through the wlroots protocols if the compositor has them, or else through the portals.
pub fn open(dialog_timeout: Duration, before_dialog: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    match wlroots::WlrootsDesktop::open() {
        Ok(desktop) => return Ok(Box::new(desktop)),
        Err(error) => log::debug!("not a wlroots desktop: {error:#}"),
    }
    open_portal(dialog_timeout, before_dialog)
        .context("cannot see and type on this Wayland desktop")
}

#[cfg(feature = "portal")]
fn open_portal(dialog_timeout: Duration, before_dialog: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    before_dialog();
    Ok(Box::new(portal::PortalDesktop::open(dialog_timeout)?))
}

#[cfg(not(feature = "portal"))]
fn open_portal(_: Duration, _: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    anyhow::bail!(
        "this bot2048 was built without PipeWire; log out, and choose the X11 (Xorg) session as \
         you log in"
    )
}
