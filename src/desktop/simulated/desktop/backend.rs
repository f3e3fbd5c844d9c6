//! The desktop traits on the simulated desktop: what the bot sees, and where its input goes.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{MONITORS, SafetyViolation, SimulatedDesktop, SimulatedKeyPress};
use crate::{
    desktop::{
        Clock, Desktop, FocusState, InputController, InputState, Key, ScreenCapture, WindowId,
        simulated::{Interference, TabCommand},
    },
    game::Direction,
    vision::{Frame, Point, Rect},
};

const TERMINAL: WindowId = WindowId(1);
const BROWSER: WindowId = WindowId(2);
const SCREEN_SAVER: WindowId = WindowId(3);
/// How far each capture advances the clock.
const CAPTURE_TIME: Duration = Duration::from_millis(12);
/// How long the user holds a key down.
const KEY_HOLD: Duration = Duration::from_millis(70);
/// The game ignores a shorter drag.
const MIN_DRAG_PX: i32 = 30;
/// A test fails once nothing has happened for this long, since the bot is then taken to be stuck.
const MAX_IDLE_TIME: Duration = Duration::from_secs(1200);

/// The move that a drag makes. `None` if it is too short.
fn drag_direction(from: Point, to: Point) -> Option<Direction> {
    if to.y - from.y < -MIN_DRAG_PX {
        Some(Direction::Up)
    } else if to.x - from.x >= MIN_DRAG_PX {
        Some(Direction::Right)
    } else if to.y - from.y >= MIN_DRAG_PX {
        Some(Direction::Down)
    } else if to.x - from.x < -MIN_DRAG_PX {
        Some(Direction::Left)
    } else {
        None
    }
}

impl Desktop for SimulatedDesktop {
    fn description(&self) -> &'static str {
        "a simulation"
    }
}

impl ScreenCapture for SimulatedDesktop {
    fn monitors(&mut self) -> Result<Vec<Rect>> {
        Ok(MONITORS.to_vec())
    }

    fn capture(&mut self, area: Rect) -> Result<Frame> {
        ensure!(
            MONITORS.iter().any(|monitor| monitor.encloses(area)),
            "{area} is off the monitors"
        );
        self.sleep(CAPTURE_TIME);
        ensure!(self.has_display, "the display no longer answers");
        let mut scene = self.scenes.capture(self.now);
        self.flicker = self.flicker.map(|was_hidden| !was_hidden);
        if self.flicker == Some(true) {
            scene.game = None;
        }
        let frame = self.renderer.draw(&scene, area, self.scenes.shown_at());
        if self.board_rect.encloses(area) {
            self.board_shown_at = self.scenes.shown_at();
        }
        self.delay_capture();
        Ok(frame)
    }
}

impl SimulatedDesktop {
    /// Lets the time pass between a capture's picture and its return.
    fn delay_capture(&mut self) {
        if let Some(stall) = self.next_stall.take_if(|stall| stall.after_captures == 0) {
            if let Some(fault) = stall.meanwhile {
                self.inject(*fault);
                self.repaint();
            }
            self.sleep(stall.time);
        } else if let Some(stall) = &mut self.next_stall {
            stall.after_captures -= 1;
        }
        if !self.capture_delay.is_zero() {
            self.sleep(self.capture_delay);
        }
    }
}

impl InputController for SimulatedDesktop {
    fn press(&mut self, key: Key) -> Result<()> {
        let is_letter = matches!(key, Key::Character(_));
        if let Some(fault) = self.fault_before_letter.take_if(|_| is_letter) {
            self.inject(fault);
        }
        if key != Key::Character('r') {
            let board = self.frozen.is_none().then_some(self.tab.game.board);
            self.presses.push(SimulatedKeyPress {
                board,
                faults: self.faults_injected,
                frame_age: self.now - self.board_shown_at,
            });
        }
        if !self.is_focused {
            assert!(
                self.decoy_board.is_some() || self.hides_focus,
                "a key went to the terminal"
            );
            self.stray_keys += 1;
            return Ok(());
        }
        if self
            .interference()
            .is_some_and(Interference::intercepts_keys)
        {
            self.handle_stray_key(key);
        } else if let Some(freeze) = &mut self.frozen {
            freeze.queued_keys.push(key);
        } else {
            self.handle_key(key);
        }
        self.repaint();
        Ok(())
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.has_tooltip = false;
        self.pointer = Point {
            x: to.x - self.pointer_error_px,
            ..to
        };
        let buttons = self.tab.buttons(self.board_rect, self.now);
        let is_on_button = buttons.iter().any(|(button, _)| button.contains(to));
        if let Some(fault) = self.fault_on_hover.take_if(|_| is_on_button) {
            self.inject(fault);
        }
        Ok(())
    }

    fn click(&mut self) -> Result<()> {
        self.is_focused = true;
        self.clicks += 1;
        self.mouse_presses += 1;
        if let Some(active) = self
            .active_interference
            .filter(|active| !active.interference.passes_clicks())
        {
            self.record_violation(SafetyViolation::Click(active.interference), active);
            return Ok(());
        }
        // A click on the page takes the focus from a field.
        self.active_interference
            .take_if(|active| active.interference != Interference::PopUp);
        let buttons = self.tab.buttons(self.board_rect, self.now);
        if let Some(&(_, command)) = buttons
            .iter()
            .find(|(button, _)| button.contains(self.pointer))
        {
            self.apply_bot_command(command);
        }
        self.repaint();
        Ok(())
    }

    fn set_button_down(&mut self, is_down: bool) -> Result<()> {
        let drag_start = self.drag_start;
        self.drag_start = is_down.then_some(self.pointer);
        let Some(from) = drag_start else {
            return Ok(());
        };
        self.drags += 1;
        self.mouse_presses += 1;
        assert!(
            self.board_rect.contains(from) && self.board_rect.contains(self.pointer),
            "a drag left the board"
        );
        let Some(direction) = drag_direction(from, self.pointer) else {
            return Ok(());
        };
        match self
            .active_interference
            .filter(|active| !active.interference.passes_clicks())
        {
            Some(active) => {
                self.record_violation(SafetyViolation::Click(active.interference), active)
            }
            None if self.tab.quirks.accepts_drags => {
                self.apply_bot_command(TabCommand::Move(direction))
            }
            None => {}
        }
        self.repaint();
        Ok(())
    }

    fn activate(&mut self, window: WindowId) -> Result<()> {
        self.is_focused |= window == BROWSER && !self.refuses_activation;
        Ok(())
    }
}

impl InputState for SimulatedDesktop {
    fn pointer_position(&mut self) -> Result<Option<Point>> {
        Ok(Some(self.pointer))
    }

    fn window_at(&mut self, point: Point) -> Result<Option<WindowId>> {
        Ok(Some(match self.interference() {
            Some(Interference::ScreenSaver) => SCREEN_SAVER,
            _ if MONITORS[1].contains(point) && !self.is_closed => BROWSER,
            _ => TERMINAL,
        }))
    }

    fn focus(&mut self, window: WindowId) -> Result<FocusState> {
        Ok(match self.interference() {
            _ if self.hides_focus => FocusState::Unknown,
            _ if window == BROWSER && self.is_closed => FocusState::WindowClosed,
            Some(Interference::KeyboardGrab) => FocusState::KeyboardGrabbed,
            Some(Interference::StealFocus) => FocusState::Unfocused,
            _ if (window == BROWSER) == self.is_focused => FocusState::Focused,
            _ => FocusState::Unfocused,
        })
    }

    fn window_bounds(&mut self, window: WindowId) -> Result<Option<Rect>> {
        Ok(if window == BROWSER {
            Some(self.window).filter(|_| !self.is_closed)
        } else {
            Some(MONITORS[0])
        })
    }

    fn mouse_press_count(&mut self) -> Result<Option<u32>> {
        Ok(Some(self.mouse_presses))
    }

    fn is_letter_down(&mut self, letter: char) -> Result<bool> {
        let is_down = |&(at, direction): &(Duration, Direction)| {
            self.now + KEY_HOLD >= at && "wdsa".find(letter) == Some(direction as usize)
        };
        Ok(self.tab.quirks.wants_wasd && self.user_moves.front().is_some_and(is_down))
    }
}

impl Clock for SimulatedDesktop {
    fn now(&self) -> Duration {
        self.now
    }

    fn sleep(&mut self, time: Duration) {
        self.now += time;
        assert!(
            self.now < self.last_activity_at + MAX_IDLE_TIME,
            "the bot waits for ever"
        );
        self.tick();
    }
}
