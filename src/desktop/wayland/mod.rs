//! Wayland, where each compositor grants what it likes. Neither xcap nor enigo serves: xcap takes a
//! flashing screenshot for each frame on GNOME and KDE, and enigo sends a key through every back
//! end that it can reach, and knows only one monitor.

mod constants;
#[cfg(feature = "portal")]
mod portal;
mod wlroots;
mod wlroots_events;

use std::time::Duration;

use anyhow::{Context, Result};

use super::Desktop;

/// Exactly one back end: the compositor's own protocols if it has them, or else the portals.
pub fn open(patience: Duration, before_dialog: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    match wlroots::WlrootsDesktop::open() {
        Ok(desktop) => return Ok(Box::new(desktop)),
        Err(error) => log::debug!("not a wlroots desktop: {error:#}"),
    }
    open_portal(patience, before_dialog).context("cannot see and type on this Wayland desktop")
}

#[cfg(feature = "portal")]
fn open_portal(patience: Duration, before_dialog: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    before_dialog();
    Ok(Box::new(portal::PortalDesktop::open(patience)?))
}

#[cfg(not(feature = "portal"))]
fn open_portal(_: Duration, _: impl FnOnce()) -> Result<Box<dyn Desktop>> {
    anyhow::bail!(
        "this bot2048 was built without PipeWire; log out, and choose the X11 (Xorg) session as you log in"
    )
}
