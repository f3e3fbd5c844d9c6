//! Wayland, where each compositor grants what it likes. Neither xcap nor enigo serves: xcap takes a
//! flashing screenshot for each frame on GNOME and KDE, and enigo sends a key through every back
//! end that it can reach, and knows only one monitor.

mod constants;
mod portal;
mod stream;
mod wlroots;
mod wlroots_events;

use std::time::Duration;

use anyhow::{Context, Result};

use super::Desktop;

/// Exactly one back end: the compositor's own protocols if it has them, or else the portals.
pub fn open(patience: Duration) -> Result<Box<dyn Desktop>> {
    match wlroots::Wlroots::open() {
        Ok(desktop) => return Ok(Box::new(desktop)),
        Err(error) => log::debug!("not a wlroots desktop: {error:#}"),
    }
    let portal = portal::Portal::open(patience).context("cannot see and type on this Wayland desktop")?;
    Ok(Box::new(portal))
}
