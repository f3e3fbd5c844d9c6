//! Constants that both Wayland back ends share.

use crate::desktop::WindowId;

/// A placeholder for the game's window, since no Wayland protocol says which window is where.
pub const GAME_WINDOW: WindowId = WindowId(0);
/// Linux's `BTN_LEFT` input event code.
pub const LEFT_BUTTON: u32 = 0x110;
