//! The only code of the play loop that captures the screen, sleeps and sends input.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::consent::{BoardBounds, ClickPermit, DragPermit, KeyPermit};
use crate::{
    bot::{
        observe::mouse::MouseTracker,
        timing::{self, CaptureTimeBounds, StallDetector},
    },
    desktop::{
        Desktop, FocusState, ReadOnlyDesktop, ScreenScanner, WindowId, is_pointer_near,
        scan_for_board, with_signals_deferred,
    },
    game::Board,
    util::cancel::CancelToken,
    vision::{
        BoardDetection, BoardReading, CellGrid, DetectionFailure, Frame, Palette, Point, Rect,
    },
};

/// A newly detected grid may replace the known one in the same place if at most this many of its
/// cells are illegible. More suggest an overlay, through which a grid is found less exactly.
const MAX_ILLEGIBLE_CELLS: usize = 2;
/// A drag moves the pointer in this many steps, since a phone app does not take a jump for a swipe.
/// Each step costs [`timing::DRAG_STEP`].
const DRAG_STEPS: i32 = 3;
/// The side of the square in each corner of a monitor in which the pointer stops the bot. It is
/// small so that ordinary use of the mouse does not.
const CORNER_PX: i32 = 3;

/// Unwinds the loop when the user asks it to stop. It is not a failure.
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
pub struct Interrupted;

/// Unwinds the loop when the joined board has made no move, and another has appeared at these
/// bounds.
#[derive(Debug, thiserror::Error)]
#[error("another board is at {0}")]
pub struct OtherBoardFoundSignal(pub Rect);

/// A capture of the board alone, from its first cell to its last.
#[derive(Clone)]
pub struct BoardFrame {
    pub frame: Frame,
    /// The cells, in the frame's coordinates.
    pub grid: CellGrid,
    pub capture: CaptureTimeBounds,
}

/// What a capture is of. The kinds differ in size, and so in how long they take.
#[derive(Clone, Copy)]
enum CaptureKind {
    Board,
    Window,
}

/// Wraps the desktop, and remembers where the board and its window are. It can send input only if
/// `D` is a full [`Desktop`].
pub struct DesktopDriver<'a, D: ?Sized> {
    desktop: &'a mut D,
    cancel: CancelToken,
    scanner: ScreenScanner,
    /// Where the user said that the board is. Nothing outside it is searched.
    region: Option<Rect>,
    /// Where the board was last seen, in desktop coordinates.
    grid: Option<CellGrid>,
    /// Set once a game is followed. From then on, a grid of another size is not its board.
    is_size_locked: bool,
    /// The window that keys are meant for. A coach has none.
    window: Option<WindowId>,
    monitors: Vec<Rect>,
    /// `None` for a coach, which leaves the mouse to the user.
    mouse: Option<MouseTracker>,
    /// The pointer has been outside the corners. One that rests in a corner from the start does not
    /// stop the bot.
    has_left_corner: bool,
    /// When to ask the display to stay awake again.
    next_keep_awake_at: Duration,
    board_stalls: StallDetector,
    window_stalls: StallDetector,
    /// When the latest capture that stalled returned.
    stall_ended_at: Duration,
    /// When the latest capture of the board returned.
    board_captured_at: Duration,
}

impl<'a, D: ReadOnlyDesktop + ?Sized> DesktopDriver<'a, D> {
    pub fn new(desktop: &'a mut D, region: Option<Rect>, cancel: CancelToken) -> Result<Self> {
        Ok(Self {
            monitors: desktop.monitors()?,
            desktop,
            cancel,
            scanner: ScreenScanner::default(),
            region,
            grid: None,
            is_size_locked: false,
            window: None,
            mouse: None,
            has_left_corner: false,
            next_keep_awake_at: Duration::ZERO,
            board_stalls: StallDetector::default(),
            window_stalls: StallDetector::default(),
            stall_ended_at: Duration::ZERO,
            board_captured_at: Duration::ZERO,
        })
    }

    pub fn now(&self) -> Duration {
        self.desktop.now()
    }

    /// Starts sampling the mouse. From now on, moving the pointer to a corner of the screen stops
    /// the bot.
    pub fn watch_mouse(&mut self) {
        self.mouse = Some(MouseTracker::default());
    }

    /// The mouse as of the last [`Self::poll_cancelled`]; `None` before [`Self::watch_mouse`].
    pub fn mouse(&self) -> Option<&MouseTracker> {
        self.mouse.as_ref()
    }

    /// Whether the user has asked to stop. It also samples the mouse and keeps the display awake,
    /// so every wait calls it often.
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

    /// Sleeps until `interval` after the start of `capture`, but for at least
    /// [`timing::MIN_SLEEP`].
    pub fn sleep_until_next_frame(&mut self, capture: CaptureTimeBounds, interval: Duration) {
        self.sleep_until((capture.began + interval).max(self.now() + timing::MIN_SLEEP));
    }

    /// Sleeps for `time`. Fails with [`Interrupted`] as soon as the user asks to stop.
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

    /// Whether the board is text in a terminal.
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

    /// Where the board was last seen. Fails if it has not been found yet.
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

    /// Searches the screen for the board, first `near` where it should be. If a good grid is found,
    /// later captures are of that grid.
    pub fn locate(&mut self, near: Option<Rect>, palette: &Palette) -> Result<BoardDetection> {
        self.monitors = self.desktop.monitors()?;
        let near = near.filter(|near| {
            self.monitors
                .iter()
                .any(|monitor| monitor.contains(near.centre()))
        });
        let mut detection = self
            .scanner
            .scan(self.desktop, self.region.or(near), palette)?;
        if !detection.is_game() && near.is_some() {
            // Search outside the user's region only once there is a board to follow, which may have
            // scrolled out of it.
            let around = self
                .board_rect()
                .map(|board| board.grown(board.y.len() / 2));
            let wider = self.region.map(|region| around.unwrap_or(region));
            detection = detection.combine(self.scanner.scan(self.desktop, wider, palette)?);
        }
        let Some(detected) = detection.detected_grid() else {
            return Ok(detection);
        };
        // A board in another window is another game, which the bot must not play.
        if self.window.is_some() && !self.is_in_window(detected.grid.inner_bounds().centre())? {
            return Ok(BoardDetection::Failed(DetectionFailure::Covered(
                detected.clone(),
            )));
        }
        let is_covered = matches!(
            detection,
            BoardDetection::Failed(DetectionFailure::Covered(_))
        );
        if self.is_better_grid(&detected.grid, &detected.reading, is_covered) {
            self.grid = Some(detected.grid.clone());
        }
        Ok(detection)
    }

    /// Whether a newly detected `grid`, whose cells read as `reading`, should replace the known
    /// one. A grid seen through an overlay is less exact, and one that is mostly illegible may be
    /// no game.
    fn is_better_grid(&self, grid: &CellGrid, reading: &BoardReading, is_covered: bool) -> bool {
        let Some(known) = &self.grid else {
            return true;
        };
        let illegible = reading.unknown_cells().count();
        let has_moved = !known.inner_bounds().approx_eq(grid.inner_bounds());
        let is_legible = illegible <= MAX_ILLEGIBLE_CELLS
            || has_moved && 2 * illegible <= grid.size().cell_count();
        // What covers the board may hide its outer edges, so that its shape seems to have changed.
        let is_deformed = is_covered
            && !known
                .inner_bounds()
                .has_aspect_ratio_of(grid.inner_bounds());
        is_legible && !is_deformed && (known.size() == grid.size() || !self.is_size_locked)
    }

    /// Searches all windows for a playable board other than the one at `known`. Returns its bounds
    /// and its legible tiles. Text boards are skipped unless the known board is one too, since they
    /// may be this bot's own output.
    pub fn find_other_board(&mut self, known: Rect) -> Result<Option<(Rect, Board)>> {
        let palette = Palette::default();
        let mut detection = scan_for_board(self.desktop, self.region, &palette)?;
        if let BoardDetection::Failed(DetectionFailure::TwoBoards(boards)) = detection {
            let other = boards
                .into_iter()
                .find(|board| board.intersection(known).is_none());
            detection = scan_for_board(self.desktop, other, &palette)?;
        }
        let Some(detected) = detection
            .detected_grid()
            .filter(|_| detection.is_playable())
        else {
            return Ok(None);
        };
        let may_be_own_output = detected.grid.text_style().is_some() && !self.is_board_text();
        let is_other = !detected.grid.outer_bounds().approx_eq(known) && !may_be_own_output;
        Ok(is_other.then(|| {
            (
                detected.grid.outer_bounds(),
                detected.reading.partial_board(),
            )
        }))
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

    /// Tells the desktop that the focused window is the game's, once the game has shown that it
    /// takes keys.
    pub fn confirm_window(&mut self) {
        self.desktop.identify_focused_window();
    }

    /// From now on, ignores grids with another number of rows or columns.
    pub fn lock_size(&mut self) {
        self.is_size_locked = true;
    }

    /// Captures `area`, and does so again if the call has stalled, since its picture may be from
    /// before the stall. Fails with [`Interrupted`] if the user has asked to stop by then.
    fn capture(&mut self, area: Rect, kind: CaptureKind) -> Result<(Frame, CaptureTimeBounds)> {
        loop {
            let began = self.now();
            let frame = self.desktop.capture(area)?;
            let ended = self.now();
            let capture = CaptureTimeBounds { began, ended };
            let stalls = match kind {
                CaptureKind::Board => &mut self.board_stalls,
                CaptureKind::Window => &mut self.window_stalls,
            };
            if !stalls.check_stalled(capture) {
                return Ok((frame, capture));
            }
            log::debug!("a capture has stalled for {:.2?}", ended - began);
            self.stall_ended_at = ended;
            self.check_cancelled()?;
        }
    }

    /// When the latest capture that stalled returned; zero if none has.
    pub fn stall_ended_at(&self) -> Duration {
        self.stall_ended_at
    }

    /// How long ago the latest capture of the board returned.
    pub fn time_since_board_capture(&self) -> Duration {
        self.now() - self.board_captured_at
    }

    /// Captures the board where it was last seen.
    pub fn capture_board(&mut self) -> Result<BoardFrame> {
        let grid = self.grid()?.clone();
        let (frame, capture) = self.capture(grid.inner_bounds(), CaptureKind::Board)?;
        self.board_captured_at = capture.ended;
        Ok(BoardFrame {
            capture,
            frame,
            grid: grid.shifted(-grid.inner_bounds().origin()),
        })
    }

    /// Captures the board's window, or the whole monitor where the desktop does not report window
    /// bounds. Returns the frame, its bounds on the desktop and its time; `None` if it is off the
    /// monitors.
    pub fn capture_window(&mut self) -> Result<Option<(Frame, Rect, CaptureTimeBounds)>> {
        let centre = self.grid()?.inner_bounds().centre();
        let Some(&monitor) = self
            .monitors
            .iter()
            .find(|monitor| monitor.contains(centre))
        else {
            return Ok(None);
        };
        let window = match self.window {
            Some(window) => Some(window),
            None => self.desktop.window_at(centre)?,
        };
        let bounds = match window {
            Some(window) => self.desktop.window_bounds(window)?,
            None => None,
        };
        let Some(area) = bounds.unwrap_or(monitor).intersection(monitor) else {
            return Ok(None);
        };
        let (frame, capture) = self.capture(area, CaptureKind::Window)?;
        Ok(Some((frame, area, capture)))
    }

    /// Makes the window that holds the board the one that keys are meant for.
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

    /// Whether keys would reach the game's window; `None` if none was chosen. Fails if it has been
    /// closed.
    pub fn focus(&mut self) -> Result<Option<FocusState>> {
        let Some(window) = self.window else {
            return Ok(None);
        };
        let focus = self.desktop.focus(window)?;
        ensure!(
            focus != FocusState::WindowClosed,
            "the game's window was closed; open the game and start again"
        );
        Ok(Some(focus))
    }

    /// The pointer's position; `None` where the desktop does not report it.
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

    /// Clicks at the pointer's position, and gives the page time to notice.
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

    /// Drags between the permit's endpoints, unless the pointer fails to arrive at the start. The
    /// button is always released, and requests to stop or suspend wait until then.
    pub fn drag(&mut self, permit: DragPermit) -> Result<()> {
        with_signals_deferred(|| self.drag_between(permit.endpoints()))?;
        self.skip_own_presses()
    }

    fn drag_between(&mut self, [from, to]: [Point; 2]) -> Result<()> {
        self.desktop.move_pointer(from)?;
        self.sleep_until(self.now() + timing::DRAG_STEP);
        if let Some(pointer) = self.desktop.pointer_position()?
            && !is_pointer_near(pointer, from)
        {
            return Ok(());
        }
        let dragged = self.press_and_move(from, to);
        let released = self.desktop.set_button_down(false);
        dragged.and(released)
    }

    /// The caller must release the button, even if this fails.
    fn press_and_move(&mut self, from: Point, to: Point) -> Result<()> {
        self.desktop.set_button_down(true)?;
        for step in 1..=DRAG_STEPS {
            self.sleep_until(self.now() + timing::DRAG_STEP);
            self.desktop.move_pointer(Point {
                x: from.x + (to.x - from.x) * step / DRAG_STEPS,
                y: from.y + (to.y - from.y) * step / DRAG_STEPS,
            })?;
        }
        Ok(())
    }

    /// The focused window; `None` where the desktop could not give the focus back to it.
    pub fn active_window(&mut self) -> Result<Option<WindowId>> {
        self.desktop.active_window()
    }

    /// Gives the focus back to the window that the bot took it from, unless the user has moved it
    /// since.
    pub fn restore_focus(&mut self, window: WindowId) -> Result<()> {
        if self.focus()? == Some(FocusState::Focused) {
            self.desktop.activate(window)
        } else {
            Ok(())
        }
    }

    /// Asks the desktop to focus the game's window, and waits a moment for that. It also moves the
    /// pointer there, for desktops on which the focus follows the pointer.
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
    let inner = monitor.grown(-CORNER_PX);
    // On macOS the pointer is rounded downwards on the screen, and so ends one past the last row.
    monitor.grown(1).contains(point)
        && !inner.x.range().contains(&point.x)
        && !inner.y.range().contains(&point.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_one_past_the_last_row_is_in_a_corner_and_one_at_an_edge_is_not() {
        let is_corner = |(x, y)| is_corner_of(Rect::new(0, 0, 1440, 900), Point { x, y });
        assert_eq!(
            [(0, 0), (1439, 899), (0, 900), (1439, 900)].map(is_corner),
            [true; 4]
        );
        assert_eq!(
            [(700, 900), (0, 450), (3, 3), (0, 901)].map(is_corner),
            [false; 4]
        );
    }
}
