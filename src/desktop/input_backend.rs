//! Keys and clicks through enigo, on X11, Windows and macOS.

use anyhow::{Context, Result};
use enigo::{
    Button,
    Direction::{Click, Press, Release},
    Enigo, Keyboard, Mouse,
};

use super::{DISPLAY_LOST, Key};
use crate::game::Direction;

/// Sends input events. Each key press and click goes down and up in one call, so that no exit can
/// leave one pressed. A caller that presses the button for a drag must release it.
pub struct InputBackend(Enigo);

impl InputBackend {
    pub fn new() -> Result<Self> {
        Ok(Self(Enigo::new(&enigo::Settings {
            linux_delay: 0,
            ..Default::default()
        })?))
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        let key = match key {
            Key::Arrow(Direction::Up) => enigo::Key::UpArrow,
            Key::Arrow(Direction::Right) => enigo::Key::RightArrow,
            Key::Arrow(Direction::Down) => enigo::Key::DownArrow,
            Key::Arrow(Direction::Left) => enigo::Key::LeftArrow,
            Key::Character(' ') => enigo::Key::Space,
            Key::Character(letter) => enigo::Key::Unicode(letter),
            Key::Enter => enigo::Key::Return,
        };
        self.0.key(key, Click).context(DISPLAY_LOST)
    }

    pub fn click(&mut self, button: Button) -> Result<()> {
        self.0.button(button, Click).context(DISPLAY_LOST)
    }

    pub fn set_button_down(&mut self, button: Button, is_down: bool) -> Result<()> {
        self.0
            .button(button, if is_down { Press } else { Release })
            .context(DISPLAY_LOST)
    }

    /// Not on Windows, where enigo scales its moves to the main monitor and so misses on any other.
    #[cfg(unix)]
    pub fn move_pointer(&mut self, to: crate::vision::Point) -> Result<()> {
        self.0
            .move_mouse(to.x, to.y, enigo::Coordinate::Abs)
            .context(DISPLAY_LOST)
    }

    #[cfg(unix)]
    pub fn pointer_position(&self) -> Result<crate::vision::Point> {
        let (x, y) = self.0.location().context(DISPLAY_LOST)?;
        Ok(crate::vision::Point { x, y })
    }
}
