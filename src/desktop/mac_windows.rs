//! Finds the window at a point, and the focused window, in a snapshot of macOS's window list.
//! No OS calls, so it is tested everywhere.

use super::{FocusState, WindowId};
use crate::vision::{Point, Rect};

/// A tooltip or a link preview is a window too, but takes no keys. A window up to this tall is
/// assumed to be one. A higher limit would also hide small dialogs, which do take keys.
const MAX_TOOLTIP_HEIGHT_PT: i32 = 100;
/// A toolbar ends within this share of its window's height, from the top. A window of the same
/// width that reaches lower is assumed to be another browser window.
const MAX_TOOLBAR_BOTTOM_SHARE: f32 = 0.25;

/// One entry of the window list. Its owner's name is left out, since that is localised.
#[derive(Clone, Copy, Debug)]
pub struct MacWindowInfo {
    pub id: WindowId,
    pub pid: i32,
    /// 0 for an ordinary window. The Dock, the menu bar, notifications and picture-in-picture have
    /// higher layers.
    pub layer: i32,
    /// 0 for a fully transparent window.
    pub alpha: f64,
    pub bounds: Rect,
}

impl MacWindowInfo {
    /// A full-screen window has its tabs and toolbar in separate windows, which are as wide as it
    /// is and lie near its top.
    fn is_toolbar_of(&self, other: &Self) -> bool {
        self.bounds.x == other.bounds.x
            && self.bounds.y.end <= other.bounds.y.at(MAX_TOOLBAR_BOTTOM_SHARE)
    }
}

/// The windows from front to back.
pub struct MacWindowList(pub Vec<MacWindowInfo>);

impl MacWindowList {
    /// Skips the transparent overlays that the system and other programs keep over the screen.
    fn normal_windows(&self) -> impl Iterator<Item = &MacWindowInfo> {
        self.0
            .iter()
            .filter(|window| window.layer == 0 && window.alpha > 0.0)
    }

    pub fn find(&self, id: WindowId) -> Option<&MacWindowInfo> {
        self.0.iter().find(|window| window.id == id)
    }

    /// The topmost normal window at `point`.
    pub fn window_at(&self, point: Point) -> Option<WindowId> {
        self.normal_windows()
            .find(|window| window.bounds.contains(point))
            .map(|window| window.id)
    }

    pub fn bounds(&self, id: WindowId) -> Option<Rect> {
        self.find(id).map(|window| window.bounds)
    }

    /// Whether keys would reach the window `id`. macOS reports only which application is active,
    /// and keys go to its foremost window that is not a tooltip or a toolbar. `exists` is called
    /// only if the window is not on screen.
    pub fn focus(
        &self,
        id: WindowId,
        active_pid: Option<i32>,
        exists: impl FnOnce() -> bool,
    ) -> FocusState {
        let Some(game) = self.find(id) else {
            return if exists() {
                FocusState::Unfocused
            } else {
                FocusState::WindowClosed
            };
        };
        let takes_keys = |window: &&MacWindowInfo| {
            Some(window.pid) == active_pid
                && window.bounds.y.len() > MAX_TOOLTIP_HEIGHT_PT
                && !window.is_toolbar_of(game)
        };
        match self.normal_windows().find(takes_keys) {
            Some(foremost) if foremost.id == id => FocusState::Focused,
            _ => FocusState::Unfocused,
        }
    }

    /// Whether another application than that of the window `id` is known to have the keyboard.
    /// Spotlight and other launchers take it without becoming the active application.
    pub fn is_keyboard_taken(&self, id: WindowId, keyboard_pid: Option<i32>) -> bool {
        self.find(id)
            .zip(keyboard_pid)
            .is_some_and(|(window, pid)| window.pid != pid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BROWSER: i32 = 500;
    const TERMINAL: i32 = 600;
    const SYSTEM: i32 = 100;
    const SCREEN: Rect = Rect::new(0, 0, 1920, 1080);
    const ON_BOARD: Point = Point { x: 900, y: 600 };
    const GAME: MacWindowInfo = window(1, BROWSER, 0, SCREEN);

    const fn window(id: u32, pid: i32, layer: i32, bounds: Rect) -> MacWindowInfo {
        MacWindowInfo {
            id: WindowId(id),
            pid,
            layer,
            alpha: 1.0,
            bounds,
        }
    }

    fn game_under(windows: &[MacWindowInfo]) -> MacWindowList {
        MacWindowList([windows, &[GAME]].concat())
    }

    fn focus(list: &MacWindowList, active_pid: i32) -> FocusState {
        list.focus(GAME.id, Some(active_pid), || {
            unreachable!("the game is on screen")
        })
    }

    #[test]
    fn overlays_on_the_screen_are_ignored_whoever_owns_them() {
        let list = game_under(&[
            window(2, SYSTEM, 2_147_483_630, Rect::new(1900, 4, 8, 8)), // The recording indicator.
            window(3, SYSTEM + 1, 24, Rect::new(0, 0, 1920, 25)),       // The menu bar.
            window(4, SYSTEM + 2, 23, SCREEN), // Notification Center, in any language.
            window(5, SYSTEM + 3, 20, SCREEN), // The Dock.
            MacWindowInfo {
                alpha: 0.0,
                ..window(6, BROWSER, 0, SCREEN)
            },
        ]);
        assert_eq!(list.window_at(ON_BOARD), Some(GAME.id));
        assert_eq!(focus(&list, BROWSER), FocusState::Focused);
    }

    #[test]
    fn toolbars_tooltips_and_picture_in_picture_leave_the_keys_to_the_game() {
        let list = game_under(&[
            window(2, BROWSER, 3, Rect::new(1400, 700, 480, 270)),
            window(3, BROWSER, 0, Rect::new(0, 65, 1920, 81)),
            window(4, BROWSER, 0, Rect::new(0, 0, 1920, 158)),
            window(5, BROWSER, 0, Rect::new(0, 1058, 640, 22)),
        ]);
        assert_eq!(list.window_at(ON_BOARD), Some(GAME.id));
        assert_eq!(focus(&list, BROWSER), FocusState::Focused);
    }

    #[test]
    fn another_application_or_another_window_of_the_browser_takes_the_keys() {
        let terminal = window(2, TERMINAL, 0, Rect::new(800, 500, 600, 400));
        assert_eq!(
            game_under(&[terminal]).window_at(ON_BOARD),
            Some(terminal.id)
        );
        assert_eq!(
            focus(&game_under(&[terminal]), TERMINAL),
            FocusState::Unfocused
        );
        // The lock screen, or the Finder after a click on the wallpaper, has no ordinary window.
        assert_eq!(focus(&game_under(&[]), SYSTEM), FocusState::Unfocused);
        for bounds in [
            SCREEN,
            Rect::new(-1777, 54, 1587, 960),
            Rect::new(200, 60, 320, 180),
        ] {
            assert_eq!(
                focus(&game_under(&[window(3, BROWSER, 0, bounds)]), BROWSER),
                FocusState::Unfocused,
                "{bounds}"
            );
        }
    }

    #[test]
    fn a_launcher_takes_the_keyboard_and_a_browser_that_does_not_answer_keeps_it() {
        let list = game_under(&[window(2, SYSTEM, 23, Rect::new(620, 200, 680, 56))]);
        assert!(list.is_keyboard_taken(GAME.id, Some(SYSTEM)));
        assert!(!list.is_keyboard_taken(GAME.id, Some(BROWSER)));
        assert!(!list.is_keyboard_taken(GAME.id, None));
    }

    #[test]
    fn a_window_on_another_space_is_not_closed() {
        let list = MacWindowList(vec![window(2, BROWSER, 0, SCREEN)]);
        assert_eq!(
            list.focus(GAME.id, Some(BROWSER), || true),
            FocusState::Unfocused
        );
        assert_eq!(
            list.focus(GAME.id, Some(BROWSER), || false),
            FocusState::WindowClosed
        );
        assert_eq!(list.bounds(GAME.id), None);
    }
}
