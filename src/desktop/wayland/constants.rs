//! What both Wayland back ends share.

use crate::desktop::WindowId;

/// No protocol says which window is where. This stands for the one that holds the game.
pub const GAME_WINDOW: WindowId = WindowId(0);
/// Linux's code for it, which both back ends use.
pub const LEFT_BUTTON: u32 = 0x110;
