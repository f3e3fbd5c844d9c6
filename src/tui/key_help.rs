//! The lines that tell the user how to pause and stop the bot.

use crate::desktop::FunctionKey;

/// How the bot can be controlled while the browser has the focus.
#[derive(Clone, Copy, Default)]
pub struct GlobalControls {
    pub hotkey: Option<FunctionKey>,
    /// Whether moving the pointer into a screen corner stops the bot.
    pub stops_at_corner: bool,
}

impl GlobalControls {
    /// What the hotkey does, if there is one.
    pub fn hotkey_line(self, is_coach: bool, is_paused: bool) -> Option<String> {
        let key = self.hotkey?;
        Some(if is_coach {
            format!("Anywhere: hold {key} to stop")
        } else {
            format!(
                "Anywhere: {key} {}, hold {key} stop",
                pause_toggle_label(is_paused)
            )
        })
    }

    /// The footer of the view. Each line fits 40 columns.
    pub(super) fn lines(self, is_coach: bool, is_paused: bool) -> Vec<String> {
        let mut lines = if is_coach {
            vec!["Here: q stop".to_owned()]
        } else {
            vec![
                format!(
                    "Here: Space {}, n one move, q stop,",
                    pause_toggle_label(is_paused)
                ),
                "      + faster, - slower".to_owned(),
            ]
        };
        match self.hotkey_line(is_coach, is_paused) {
            Some(line) => lines.push(line),
            None if self.stops_at_corner => {
                lines.push("Or stop by the pointer in a corner".to_owned())
            }
            None => lines.push("Click this terminal to use these keys".to_owned()),
        }
        lines
    }
}

fn pause_toggle_label(is_paused: bool) -> &'static str {
    if is_paused { "go on" } else { "pause" }
}
