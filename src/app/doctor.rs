//! Checks of everything that play needs. They press and click nothing, and each error says how to
//! fix its cause.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{
    config::{Config, palettes},
    desktop::{Desktop, FocusState, scan_for_board},
    engine::endgame::{TableFileState, TableStore},
    player::{ModelNotice, PlayerFactory},
    util::cancel::CancelToken,
    vision::{BoardDetection, Point, Rect},
};

/// With captures slower than this, the fast pace misses the new tile while it grows.
const SLOW_CAPTURE_THRESHOLD: Duration = Duration::from_millis(60);
/// How many captures the mean time is taken over. More give a steadier figure, but take longer.
const TIMED_CAPTURES: u32 = 10;
/// The side of the square whose capture is timed.
const TYPICAL_BOARD_SIDE_PX: i32 = 500;

/// Fails if the config's players cannot be loaded. Returns what the user should know about their
/// model, if anything.
pub fn check_players(config: &Config) -> Result<Option<ModelNotice>> {
    Ok(PlayerFactory::load(config, &CancelToken::default())?
        .notice()
        .cloned())
}

/// Whether the config has the endgame tables that it asks for.
pub enum TableHealth {
    /// The config switches them off, or there can be none for its odds.
    Unused,
    Ready,
    /// This many are missing or damaged.
    Missing(usize),
}

/// Reads and checks every table for the config's odds.
pub fn check_tables(config: &Config) -> TableHealth {
    let Some(store) = TableStore::in_cache(&config.spawns).filter(|_| config.search.tables) else {
        return TableHealth::Unused;
    };
    match store
        .statuses()
        .iter()
        .filter(|status| status.state != TableFileState::Ready)
        .count()
    {
        0 => TableHealth::Ready,
        missing => TableHealth::Missing(missing),
    }
}

/// A monitor's place on the desktop, and its scale factor.
pub struct MonitorGeometry {
    pub area: Rect,
    /// `None` where the desktop does not tell.
    pub scale: Option<f32>,
}

/// Lists the monitors. Fails if there is none.
pub fn check_monitors(desktop: &mut dyn Desktop) -> Result<Vec<MonitorGeometry>> {
    let areas = desktop.monitors()?;
    ensure!(!areas.is_empty(), "there is none; connect or wake one");
    let scales = desktop.scale_factors();
    let report = |(index, area)| MonitorGeometry {
        area,
        scale: scales.get(index).copied(),
    };
    Ok(areas.into_iter().enumerate().map(report).collect())
}

/// How long a picture of a board takes, and whether it shows anything.
pub struct CaptureHealth {
    /// The mean time to capture an area of a board's size, on the slowest monitor.
    pub board_time: Duration,
    /// Each monitor shows one colour only, as a locked screen may.
    pub is_blank: bool,
}

impl CaptureHealth {
    /// Whether capture would hold play back.
    pub fn is_slow(&self) -> bool {
        self.board_time > SLOW_CAPTURE_THRESHOLD
    }
}

/// Captures each monitor once in full, and a part of it several times.
pub fn check_capture(desktop: &mut dyn Desktop) -> Result<CaptureHealth> {
    let mut health = CaptureHealth {
        board_time: Duration::ZERO,
        is_blank: true,
    };
    for monitor in desktop.monitors()? {
        let frame = desktop.capture_monitor(monitor)?;
        health.is_blank &= frame.pixels().all(|pixel| pixel == frame.get_pixel(0, 0));
        let corner = Rect::new(
            monitor.x.start,
            monitor.y.start,
            TYPICAL_BOARD_SIDE_PX,
            TYPICAL_BOARD_SIDE_PX,
        );
        let area = corner.intersection(monitor).unwrap_or(monitor);
        let started_at = desktop.now();
        for _ in 0..TIMED_CAPTURES {
            desktop.capture(area)?;
        }
        let mean = (desktop.now() - started_at) / TIMED_CAPTURES;
        health.board_time = health.board_time.max(mean);
    }
    Ok(health)
}

/// Looks for a board on every monitor, with the config's palette.
pub fn check_board(desktop: &mut dyn Desktop, config: &Config) -> Result<BoardDetection> {
    scan_for_board(desktop, None, &palettes::load_palette(config))
}

/// What the desktop tells of the game's window.
#[derive(Debug, PartialEq)]
pub enum WindowHealth {
    /// One window holds the whole board, and lies here.
    At(Rect),
    /// The desktop does not say where windows are, but does say which has the focus.
    FocusOnly,
    /// The desktop reports neither the bounds of windows nor the focus.
    Unknown,
}

/// Fails if `play` could not tell which window holds the board that lies in `board`.
pub fn check_window(desktop: &mut dyn Desktop, board: Rect) -> Result<WindowHealth> {
    let window = desktop.window_at(board.centre())?;
    let window = window
        .context("the board is in no window, as if it were the wallpaper; open the game itself")?;
    for corner in [
        board.origin(),
        Point {
            x: board.x.end - 1,
            y: board.y.end - 1,
        },
    ] {
        ensure!(
            desktop.window_at(corner)? == Some(window),
            "another window lies over the board, though it may be invisible; close any overlay, \
             or move the game"
        );
    }
    desktop.identify_focused_window();
    Ok(
        match (desktop.window_bounds(window)?, desktop.focus(window)?) {
            (Some(bounds), _) => WindowHealth::At(bounds),
            (None, FocusState::Unknown) => WindowHealth::Unknown,
            (None, _) => WindowHealth::FocusOnly,
        },
    )
}

/// Whether there is a calibration that `play` can use.
pub enum CalibrationHealth {
    Absent,
    /// There is one, but its palette is empty.
    NoTiles,
    /// It knows the appearance of this many tiles, and the board was last in `region`.
    Usable {
        tile_count: usize,
        region: Rect,
    },
}

/// Examines the calibration that `play` would start from.
pub fn check_calibration(config: &Config) -> CalibrationHealth {
    let Some(calibration) = palettes::load_calibration(config) else {
        return CalibrationHealth::Absent;
    };
    match calibration.palette.latest().count() {
        0 => CalibrationHealth::NoTiles,
        tile_count => CalibrationHealth::Usable {
            tile_count,
            region: calibration.region,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::desktop::simulated::SimulatedDesktop;

    #[test]
    fn the_whole_board_must_lie_in_one_window() {
        let mut desktop = SimulatedDesktop::new(1, Config::default().spawns, None);
        let board = desktop.board_rect;
        let health = check_window(&mut desktop, board).unwrap();
        assert!(
            matches!(health, WindowHealth::At(bounds) if bounds.intersection(board) == Some(board)),
            "{health:?}"
        );
        let across_two = board.shifted(Point { x: 100, y: 0 });
        assert!(
            check_window(&mut desktop, across_two)
                .unwrap_err()
                .to_string()
                .contains("another window lies over")
        );
    }
}
