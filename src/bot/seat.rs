//! The bot's place at the desktop: where the board is, and the only way to its keys and pointer.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::{Interrupted, Observer, toolbar::Toolbar};
use crate::{
    desktop::{Desktop, Focus, Key, WindowId, survey},
    stop::Stop,
    vision::{self, Frame, Grid, Palette, Point, Reading, Rect},
};

/// How long a window manager may take to answer a click.
const FOCUS_TIMEOUT: Duration = Duration::from_secs(3);
/// A browser misses a click if the pointer arrives or leaves in the same instant.
const CLICK_PAUSE: Duration = Duration::from_millis(60);
const NAP: Duration = Duration::from_millis(20);

pub struct Seat<'a> {
    desktop: &'a mut dyn Desktop,
    stop: Stop,
    /// Where the user said that the board is. Nothing outside it is searched.
    region: Option<Rect>,
    /// Where the board was last seen, in desktop coordinates.
    grid: Option<Grid>,
    window: Option<WindowId>,
    monitors: Vec<Rect>,
    /// A pointer that rests in a corner from the start is no signal.
    has_left_corner: bool,
    pub toolbar: Toolbar,
}

impl<'a> Seat<'a> {
    pub fn new(desktop: &'a mut dyn Desktop, region: Option<Rect>, stop: Stop) -> Result<Self> {
        let monitors = desktop.monitors()?;
        Ok(Self {
            desktop,
            stop,
            region,
            grid: None,
            window: None,
            monitors,
            has_left_corner: false,
            toolbar: Toolbar::default(),
        })
    }

    pub fn now(&self) -> Duration {
        self.desktop.now()
    }

    pub fn board_rect(&self) -> Option<Rect> {
        self.grid.map(|grid| grid.outer())
    }

    fn grid(&self) -> Result<Grid> {
        self.grid.context("the board has not been found yet")
    }

    /// Whether the user has pressed Ctrl-C or thrown the pointer into a corner.
    pub fn is_stopped(&mut self) -> Result<bool> {
        let Some(pointer) = self.desktop.pointer()? else { return Ok(self.stop.is_requested()) };
        let is_in_corner = self.monitors.iter().any(|monitor| {
            let inner = monitor.grown(-3);
            monitor.contains(pointer) && !inner.x.range().contains(&pointer.x) && !inner.y.range().contains(&pointer.y)
        });
        if is_in_corner && self.has_left_corner {
            self.stop.request();
        }
        self.has_left_corner |= !is_in_corner;
        Ok(self.stop.is_requested())
    }

    pub fn check_stop(&mut self) -> Result<()> {
        if self.is_stopped()? { Err(Interrupted.into()) } else { Ok(()) }
    }

    /// Sleeps even if asked to stop, so keep it short.
    pub fn nap(&mut self, time: Duration) {
        self.desktop.sleep(time);
    }

    /// Sleeps, unless asked to stop.
    pub fn wait(&mut self, time: Duration) -> Result<()> {
        let end = self.now() + time;
        loop {
            self.check_stop()?;
            match end.saturating_sub(self.now()) {
                Duration::ZERO => return Ok(()),
                left => self.nap(left.min(NAP)),
            }
        }
    }

    /// Looks for the board, first `near` where it should be, and from then on watches that place.
    pub fn locate(&mut self, near: Option<Rect>, palette: &Palette) -> Result<Reading> {
        self.monitors = self.desktop.monitors()?;
        let near = near.filter(|near| self.monitors.iter().any(|monitor| monitor.contains(near.centre())));
        let mut reading = survey(self.desktop, self.region.or(near), palette)?;
        if !reading.is_game() && near.is_some() {
            // Further out only once there is a board to follow, which may scroll out of the user's region.
            let wider =
                self.region.and(self.grid).map(|grid| grid.outer().grown(grid.outer().y.len() / 2)).or(self.region);
            reading = reading.or(survey(self.desktop, wider, palette)?);
        }
        if let Some(finding) = reading.finding() {
            // A board in another window is another game, which is not ours to play.
            if self.window.is_some() && self.desktop.window_at(finding.grid.inner().centre())? != self.window {
                return Ok(Reading::Refused(vision::Refusal::Covered(finding.clone())));
            }
            // A grid seen through an overlay is less exact than the one that we have.
            if self.grid.is_none() || finding.view.unknown_cells().count() <= 2 || !self.is_near(finding.grid) {
                self.grid = Some(finding.grid);
            }
        }
        Ok(reading)
    }

    fn is_near(&self, grid: Grid) -> bool {
        self.grid.is_some_and(|own| own.inner().grown(3).overlap(grid.inner()) == Some(grid.inner()))
    }

    /// The board as it is now, and its grid within that frame.
    pub fn look(&mut self) -> Result<(Frame, Grid)> {
        let grid = self.grid()?;
        Ok((self.desktop.capture(grid.inner())?, grid.shifted(-grid.inner().origin())))
    }

    /// The buttons on the board, in desktop coordinates.
    pub fn buttons(&mut self) -> Result<Vec<Rect>> {
        let (frame, origin) = (self.look()?.0, self.grid()?.inner().origin());
        let buttons: Vec<Rect> =
            vision::find_buttons(&frame).into_iter().map(|button| button.shifted(origin)).collect();
        buttons.iter().for_each(|button| log::debug!("a button at {button}"));
        Ok(buttons)
    }

    /// Where a click does nothing but give the focus, and the pointer hides nothing: the
    /// board's bottom right corner.
    fn resting_place(&self) -> Result<Point> {
        let inner = self.grid()?.inner();
        Ok(Point { x: inner.x.end - 2, y: inner.y.end - 2 })
    }

    /// Moves a pointer that lies on the board to its resting place, and says whether it did.
    pub fn clear_pointer(&mut self) -> Result<bool> {
        let (board, rest) = (self.grid()?.inner(), self.resting_place()?);
        let is_in_the_way = self.desktop.pointer()?.is_some_and(|at| board.contains(at) && at != rest);
        if is_in_the_way {
            self.desktop.move_pointer(rest)?;
        }
        Ok(is_in_the_way)
    }

    /// Hands the focus from the user's terminal to the game, with one click on the board.
    pub fn take_focus(&mut self) -> Result<()> {
        let centre = self.grid()?.inner().centre();
        let window = self.desktop.window_at(centre)?.context("the board is not in a window; open the game itself")?;
        self.window = Some(window);
        self.click(self.resting_place()?)?;
        let deadline = self.now() + FOCUS_TIMEOUT;
        while !self.has_focus()? {
            ensure!(
                self.now() < deadline,
                "a click did not give the game's window the focus; close any dialog and start again"
            );
            self.wait(NAP)?;
        }
        Ok(())
    }

    /// Clicks a point in the game's window, and moves the pointer out of the way.
    pub fn click(&mut self, point: Point) -> Result<()> {
        let Point { x, y } = point;
        self.check_stop()?;
        ensure!(
            self.desktop.window_at(point)? == self.window,
            "another window lies over {x},{y}, where the bot must click; move it away"
        );
        self.desktop.move_pointer(point)?;
        self.nap(CLICK_PAUSE);
        let landed = self.desktop.pointer()?.unwrap_or(point);
        ensure!(
            Rect::new(x, y, 1, 1).grown(2).contains(landed),
            "the pointer went to {},{} and not to {x},{y}; let go of the mouse, or move the game to the main monitor",
            landed.x,
            landed.y
        );
        self.desktop.click()?;
        self.nap(CLICK_PAUSE);
        self.desktop.move_pointer(self.resting_place()?)
    }

    fn has_focus(&mut self) -> Result<bool> {
        // A coach takes no window, and needs none.
        match self.window.map(|window| self.desktop.focus(window)).transpose()? {
            None | Some(Focus::Held | Focus::Secret) => Ok(true),
            Some(Focus::Elsewhere) => Ok(false),
            Some(Focus::WindowClosed) => bail!("the game's window was closed; open the game and start again"),
        }
    }

    pub fn is_focus_secret(&mut self) -> Result<bool> {
        Ok(self.window.map(|window| self.desktop.focus(window)).transpose()? == Some(Focus::Secret))
    }

    /// Waits for as long as another window has the focus, and says whether it had to.
    pub fn await_focus(&mut self, observer: &mut dyn Observer) -> Result<bool> {
        if self.has_focus()? {
            return Ok(false);
        }
        observer.notice("Paused: another window has the focus. Click the game to go on, or press Ctrl-C to stop.");
        while !self.has_focus()? {
            self.wait(NAP * 3)?;
        }
        observer.notice("The game has the focus again.");
        Ok(true)
    }

    fn toolbar_picture(&mut self) -> Result<Option<Frame>> {
        let window = self.window.map(|window| self.desktop.window_bounds(window)).transpose()?.flatten();
        let area = self.window.and(self.board_rect()).and_then(|board| {
            let monitor = self.monitors.iter().find(|monitor| monitor.contains(board.centre()))?;
            // Where the window's place is not told, all that lies above the board must do.
            let above =
                || Some(Rect::new(board.x.start, monitor.y.start, board.x.len(), board.y.start - monitor.y.start));
            window.map_or_else(above, |window| Toolbar::area(window, board))?.overlap(*monitor)
        });
        area.map(|area| self.desktop.capture(area)).transpose()
    }

    /// Now and then, before a key, takes the picture that [`Self::toolbar_change`] compares with.
    pub fn note_toolbar(&mut self) -> Result<()> {
        if self.toolbar.is_due(self.now()) {
            let picture = self.toolbar_picture()?;
            self.toolbar.before_key(picture, self.now());
        }
        Ok(())
    }

    /// See [`Toolbar::change`].
    pub fn toolbar_change(&mut self) -> Result<Option<f32>> {
        Ok(self.toolbar_picture()?.and_then(|picture| self.toolbar.change(&picture)))
    }

    /// Sends `key` only if the game's window has the focus, and says whether it did.
    pub fn press(&mut self, key: Key) -> Result<bool> {
        self.check_stop()?;
        let is_safe = self.window.is_some() && self.has_focus()?;
        if is_safe {
            self.desktop.press(key)?;
        }
        Ok(is_safe)
    }
}
