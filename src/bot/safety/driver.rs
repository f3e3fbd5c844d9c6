//! The only code of the loop that captures, sleeps and acts.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::consent::{BoardBounds, ClickPermit, DragPermit, KeyPermit};
use crate::{
    bot::{
        observe::mouse::MouseTracker,
        timing::{self, CaptureInterval},
    },
    desktop::{
        Desktop, FocusState, ReadOnlyDesktop, ScreenScanner, WindowId, is_pointer_near,
        scan_for_board, with_signals_deferred,
    },
    game::Board,
    util::cancel::CancelToken,
    vision::{BoardDetection, CellGrid, DetectionFailure, Frame, Palette, Point, Rect},
};

/// Unwinds the loop when the user asks it to stop. It is no failure.
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
pub struct Interrupted;

/// Unwinds the loop when the board that was joined has made no move, and another has come into sight at this place.
#[derive(Debug, thiserror::Error)]
#[error("another board is at {0}")]
pub struct OtherBoardFound(pub Rect);

/// A picture of the board alone, from its first cell to its last.
#[derive(Clone)]
pub struct BoardFrame {
    pub frame: Frame,
    /// Within the frame.
    pub grid: CellGrid,
    pub capture: CaptureInterval,
}

/// It can act only if `D` is a whole [`Desktop`].
pub struct DesktopDriver<'a, D: ?Sized> {
    desktop: &'a mut D,
    cancel: CancelToken,
    surveyor: ScreenScanner,
    /// Where the user said that the board is. Nothing outside it is searched.
    region: Option<Rect>,
    /// Where the board was last seen, in desktop coordinates.
    grid: Option<CellGrid>,
    /// Once a game is followed, a grid of another size is not its board.
    is_size_locked: bool,
    /// The one that keys are meant for. A coach has none.
    window: Option<WindowId>,
    monitors: Vec<Rect>,
    /// `None` for a coach, which leaves the mouse to the user.
    mouse: Option<MouseTracker>,
    /// A pointer that rests in a corner from the start is no signal.
    has_left_corner: bool,
    /// When the display's sleep is next to be put off.
    next_keep_awake_at: Duration,
}

impl<'a, D: ReadOnlyDesktop + ?Sized> DesktopDriver<'a, D> {
    pub fn new(desktop: &'a mut D, region: Option<Rect>, stop: CancelToken) -> Result<Self> {
        let monitors = desktop.monitors()?;
        Ok(Self {
            desktop,
            cancel: stop,
            surveyor: ScreenScanner::default(),
            region,
            grid: None,
            is_size_locked: false,
            window: None,
            monitors,
            mouse: None,
            has_left_corner: false,
            next_keep_awake_at: Duration::ZERO,
        })
    }

    pub fn now(&self) -> Duration {
        self.desktop.now()
    }

    /// From now on the mouse is sampled, and the pointer in a corner of the screen is a request to stop.
    pub fn watch_mouse(&mut self) {
        self.mouse = Some(MouseTracker::default());
    }

    /// As it was sampled when the driver last checked for a request to stop.
    pub fn mouse(&self) -> Option<&MouseTracker> {
        self.mouse.as_ref()
    }

    /// Whether the user has asked to stop. Every wait asks this often.
    pub fn poll_cancelled(&mut self) -> Result<bool> {
        self.keep_display_awake();
        let Some(mouse) = &mut self.mouse else {
            return Ok(self.cancel.is_cancelled());
        };
        let presses = self.desktop.mouse_press_count()?;
        mouse.add_sample(
            self.desktop.pointer_position()?,
            presses,
            self.desktop.now(),
        );
        if let Some(pointer) = mouse.pointer() {
            let is_in_corner = self
                .monitors
                .iter()
                .any(|&monitor| is_corner_of(monitor, pointer));
            if is_in_corner && self.has_left_corner {
                self.cancel.cancel();
            }
            self.has_left_corner |= !is_in_corner;
        }
        Ok(self.cancel.is_cancelled())
    }

    /// Fails with [`Interrupted`] if the user has asked to stop.
    pub fn check_cancelled(&mut self) -> Result<()> {
        ensure!(!self.poll_cancelled()?, Interrupted);
        Ok(())
    }

    /// Sleeps even if asked to stop, so keep it short.
    pub fn sleep_until(&mut self, time: Duration) {
        self.desktop.sleep(time.saturating_sub(self.now()));
    }

    /// Sleeps until the frame after the one of `capture` is due.
    pub fn sleep_until_next_frame(&mut self, capture: CaptureInterval, interval: Duration) {
        self.sleep_until((capture.began + interval).max(self.now() + timing::MIN_SLEEP));
    }

    /// Sleeps, unless asked to stop.
    pub fn wait(&mut self, time: Duration) -> Result<()> {
        let end = self.now() + time;
        self.check_cancelled()?;
        while self.now() < end {
            self.sleep_until(end.min(self.now() + timing::CANCEL_POLL_INTERVAL));
            self.check_cancelled()?;
        }
        Ok(())
    }

    /// Where the board was last seen, if it ever was.
    pub fn board_rect(&self) -> Option<Rect> {
        self.grid.as_ref().map(CellGrid::outer_bounds)
    }

    /// Whether the board is written in a terminal.
    pub fn is_board_text(&self) -> bool {
        self.grid
            .as_ref()
            .is_some_and(|grid| grid.text_style().is_some())
    }

    fn grid(&self) -> Result<&CellGrid> {
        self.grid
            .as_ref()
            .context("the board has not been found yet")
    }

    pub fn board_bounds(&self) -> Result<BoardBounds> {
        self.grid().map(|grid| BoardBounds {
            inner: grid.inner_bounds(),
            outer: grid.outer_bounds(),
            size: grid.size(),
        })
    }

    /// Keeps the display awake for a while. Failing to do so is no reason to stop playing.
    fn keep_display_awake(&mut self) {
        if self.now() < self.next_keep_awake_at {
            return;
        }
        self.next_keep_awake_at = self.now() + timing::KEEP_AWAKE_INTERVAL;
        if let Err(error) = self.desktop.postpone_sleep() {
            log::debug!("cannot keep the display awake: {error:#}");
        }
    }

    /// Looks for the board, first `near` where it should be, and from then on watches that place.
    pub fn locate(&mut self, near: Option<Rect>, palette: &Palette) -> Result<BoardDetection> {
        self.monitors = self.desktop.monitors()?;
        let near = near.filter(|near| {
            self.monitors
                .iter()
                .any(|monitor| monitor.contains(near.centre()))
        });
        let mut reading = self
            .surveyor
            .scan(self.desktop, self.region.or(near), palette)?;
        if !reading.is_game() && near.is_some() {
            // Further out only once there is a board to follow, which may scroll out of the user's region.
            let around = self
                .board_rect()
                .map(|board| board.grown(board.y.len() / 2));
            let wider = self.region.map(|region| around.unwrap_or(region));
            reading = reading.combine(self.surveyor.scan(self.desktop, wider, palette)?);
        }
        let Some(finding) = reading.detected_grid() else {
            return Ok(reading);
        };
        // A board in another window is another game, which is not ours to play.
        if self.window.is_some() && !self.is_in_window(finding.grid.inner_bounds().centre())? {
            return Ok(BoardDetection::Failed(DetectionFailure::Covered(
                finding.clone(),
            )));
        }
        // A grid seen through an overlay is less exact than the one that we have, and one that is mostly
        // illegible may be no game.
        let illegible = finding.reading.unknown_cells().count();
        let is_better = self.grid.as_ref().is_none_or(|grid| {
            let has_moved = !grid.inner_bounds().approx_eq(finding.grid.inner_bounds());
            let is_legible =
                illegible <= 2 || has_moved && 2 * illegible <= finding.grid.size().cell_count();
            // What lies on the board may hide its outer edges, so that it seems to have changed its shape.
            let is_deformed = matches!(
                reading,
                BoardDetection::Failed(DetectionFailure::Covered(_))
            ) && !grid
                .inner_bounds()
                .has_aspect_ratio_of(finding.grid.inner_bounds());
            is_legible
                && !is_deformed
                && (grid.size() == finding.grid.size() || !self.is_size_locked)
        });
        if is_better {
            self.grid = Some(finding.grid.clone());
        }
        Ok(reading)
    }

    /// Where a playable board lies that is not the one at `known`, in any window, and its tiles as far as they are
    /// legible. Text is passed over while the known board has tiles: it may be what this bot has printed.
    pub fn find_other_board(&mut self, known: Rect) -> Result<Option<(Rect, Board)>> {
        let palette = Palette::default();
        let mut reading = scan_for_board(self.desktop, self.region, &palette)?;
        if let BoardDetection::Failed(DetectionFailure::TwoBoards(places)) = reading {
            let other = places
                .into_iter()
                .find(|place| place.intersection(known).is_none());
            reading = scan_for_board(self.desktop, other, &palette)?;
        }
        let Some(finding) = reading.detected_grid().filter(|_| reading.is_playable()) else {
            return Ok(None);
        };
        let may_be_print = finding.grid.text_style().is_some() && !self.is_board_text();
        let is_other = !finding.grid.outer_bounds().approx_eq(known) && !may_be_print;
        Ok(is_other.then(|| (finding.grid.outer_bounds(), finding.reading.partial_board())))
    }

    /// Forgets the board and its window, so that another can be joined.
    pub fn forget_board(&mut self) {
        self.grid = None;
        self.is_size_locked = false;
        self.window = None;
    }

    pub fn has_window(&self) -> bool {
        self.window.is_some()
    }

    /// The game has shown that it takes keys, so the window with the focus is its own.
    pub fn confirm_window(&mut self) {
        self.desktop.identify_focused_window();
    }

    /// From now on, every frame of the board has the size that it has now.
    pub fn lock_size(&mut self) {
        self.is_size_locked = true;
    }

    /// The board as it is now.
    pub fn capture_board(&mut self) -> Result<BoardFrame> {
        let grid = self.grid()?.clone();
        let began = self.now();
        let frame = self.desktop.capture(grid.inner_bounds())?;
        let capture = CaptureInterval {
            began,
            ended: self.now(),
        };
        Ok(BoardFrame {
            frame,
            grid: grid.shifted(-grid.inner_bounds().origin()),
            capture,
        })
    }

    /// The board's window as it is now, and its place. Where that is not told, the whole monitor must do.
    pub fn capture_window(&mut self) -> Result<Option<(Frame, Rect)>> {
        let centre = self.grid()?.inner_bounds().centre();
        let Some(&monitor) = self
            .monitors
            .iter()
            .find(|monitor| monitor.contains(centre))
        else {
            return Ok(None);
        };
        let window = if self.window.is_some() {
            self.window
        } else {
            self.desktop.window_at(centre)?
        };
        let bounds = window
            .map(|window| self.desktop.window_bounds(window))
            .transpose()?
            .flatten();
        let Some(area) = bounds.unwrap_or(monitor).intersection(monitor) else {
            return Ok(None);
        };
        Ok(Some((self.desktop.capture(area)?, area)))
    }

    /// Takes the window that holds the board for the one that keys are meant for.
    pub fn choose_window(&mut self) -> Result<()> {
        let centre = self.grid()?.inner_bounds().centre();
        let window = self.desktop.window_at(centre)?;
        self.window = Some(window.context("the board is not in a window; open the game itself")?);
        Ok(())
    }

    /// Whether the game's window is the topmost at `point`.
    pub fn is_in_window(&mut self, point: Point) -> Result<bool> {
        Ok(self.window.is_some() && self.desktop.window_at(point)? == self.window)
    }

    /// Whether keys would reach the game's window; `None` if none was chosen. Fails if it has been closed.
    pub fn focus(&mut self) -> Result<Option<FocusState>> {
        let focus = self
            .window
            .map(|window| self.desktop.focus(window))
            .transpose()?;
        ensure!(
            focus != Some(FocusState::WindowClosed),
            "the game's window was closed; open the game and start again"
        );
        Ok(focus)
    }

    /// `None` where the desktop does not tell.
    pub fn pointer(&mut self) -> Result<Option<Point>> {
        self.desktop.pointer_position()
    }

    pub fn is_letter_down(&mut self, letter: char) -> Result<bool> {
        self.desktop.is_letter_down(letter)
    }
}

impl<D: Desktop + ?Sized> DesktopDriver<'_, D> {
    pub fn press(&mut self, permit: KeyPermit) -> Result<()> {
        self.desktop.press(permit.key())
    }

    /// Moves the pointer, and gives the page time to notice.
    pub fn point_at(&mut self, point: Point) -> Result<()> {
        self.desktop.move_pointer(point)?;
        self.sleep_until(self.now() + timing::CLICK_PAUSE);
        Ok(())
    }

    pub fn click(&mut self, _permit: ClickPermit) -> Result<()> {
        self.desktop.click()?;
        self.sleep_until(self.now() + timing::CLICK_PAUSE);
        self.skip_own_presses()
    }

    fn skip_own_presses(&mut self) -> Result<()> {
        if let Some(mouse) = &mut self.mouse {
            mouse.skip_presses(self.desktop.mouse_press_count()?);
        }
        Ok(())
    }

    /// Makes no drag if the pointer does not arrive at its start. The button is let go whatever happens, and no
    /// request to stop or suspend is heeded before.
    pub fn drag(&mut self, permit: DragPermit) -> Result<()> {
        with_signals_deferred(|| self.drag_between(permit.endpoints()))?;
        self.skip_own_presses()
    }

    fn drag_between(&mut self, [from, to]: [Point; 2]) -> Result<()> {
        const STEPS: i32 = 3;
        self.desktop.move_pointer(from)?;
        self.sleep_until(self.now() + timing::DRAG_STEP);
        if !self
            .desktop
            .pointer_position()?
            .is_none_or(|pointer| is_pointer_near(pointer, from))
        {
            return Ok(());
        }
        let dragged = self.desktop.set_button_down(true).and_then(|()| {
            (1..=STEPS).try_for_each(|step| {
                let [x, y] = [[from.x, to.x], [from.y, to.y]]
                    .map(|[from, to]| from + (to - from) * step / STEPS);
                self.sleep_until(self.now() + timing::DRAG_STEP);
                self.desktop.move_pointer(Point { x, y })
            })
        });
        let released = self.desktop.set_button_down(false);
        dragged.and(released)
    }

    /// The window that has the focus, where the desktop could give it back.
    pub fn active_window(&mut self) -> Result<Option<WindowId>> {
        self.desktop.active_window()
    }

    /// Gives the focus back to the window that the bot took it from, unless the user has moved it since.
    pub fn restore_focus(&mut self, window: WindowId) -> Result<()> {
        if self.focus()? == Some(FocusState::Focused) {
            self.desktop.activate(window)
        } else {
            Ok(())
        }
    }

    /// Asks the desktop to give the game's window the focus, and waits a moment for that. The pointer goes there too,
    /// for desktops on which the focus follows it.
    pub fn request_focus(&mut self) -> Result<()> {
        let window = self
            .window
            .context("the board's window has not been found yet")?;
        if self.focus()? == Some(FocusState::Unfocused) {
            self.desktop.activate(window)?;
        }
        self.park_pointer()?;
        let deadline = self.now() + timing::FOCUS_TIMEOUT;
        while self.focus()? == Some(FocusState::Unfocused) && self.now() < deadline {
            self.wait(timing::CANCEL_POLL_INTERVAL)?;
        }
        Ok(())
    }

    /// Moves the pointer to where it hides nothing.
    pub fn park_pointer(&mut self) -> Result<()> {
        self.desktop
            .move_pointer(self.board_bounds()?.parking_point())
    }
}

fn is_corner_of(monitor: Rect, point: Point) -> bool {
    let inner = monitor.grown(-3);
    monitor.contains(point)
        && !inner.x.range().contains(&point.x)
        && !inner.y.range().contains(&point.y)
}
