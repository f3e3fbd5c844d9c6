use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::{
    cli::{setup::Setup, tables},
    config::Config,
    desktop::{Desktop, survey},
    endgame::State,
    player::Roster,
    stop::Stop,
    vision::{Reading, Rect},
};

/// Slower than this, the fast pace misses the tile as it grows.
const SLOW_CAPTURE: Duration = Duration::from_millis(60);
const CAPTURES: u32 = 10;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// The bot can play, but could do better.
    Note,
    Failed,
}

/// What a check found. An error is a failure, and its text has the remedy.
pub type Verdict = Result<(Status, String)>;

pub fn ok(text: impl Into<String>) -> Verdict {
    Ok((Status::Ok, text.into()))
}

fn note(text: impl Into<String>) -> Verdict {
    Ok((Status::Note, text.into()))
}

pub fn check_config(setup: &Setup) -> Verdict {
    Roster::new(&setup.config, &Stop::default())?;
    match &setup.config_path {
        Some(path) => ok(path.display().to_string()),
        None => ok("the built-in defaults; `bot2048 config` writes them out for editing"),
    }
}

pub fn check_tables(config: &Config) -> Verdict {
    let Some(store) = tables::store(&config.spawns).filter(|_| config.search.tables) else {
        return ok("not used with this config");
    };
    let lacking = store.formations().iter().filter(|formation| store.state(formation) != State::Ready).count();
    match lacking {
        0 => ok("all ready"),
        _ => note(format!("{lacking} missing or damaged, so play is weaker; run `bot2048 tables build`")),
    }
}

pub fn check_monitors(desktop: &mut dyn Desktop) -> Verdict {
    let monitors = desktop.monitors()?;
    ensure!(!monitors.is_empty(), "there is none; connect or wake one");
    let scales = desktop.scales();
    let describe = |(index, monitor): (usize, &Rect)| match scales.get(index) {
        Some(scale) => format!("{monitor} at scale {}", (scale * 100.0).round() / 100.0),
        None => monitor.to_string(),
    };
    ok(monitors.iter().enumerate().map(describe).collect::<Vec<_>>().join("; "))
}

pub fn check_capture(desktop: &mut dyn Desktop) -> Verdict {
    let (mut slowest, mut has_content) = (Duration::ZERO, false);
    for monitor in desktop.monitors()? {
        let whole = desktop.capture(monitor)?;
        has_content |= whole.pixels().any(|pixel| pixel != whole.get_pixel(0, 0));
        let area = Rect::new(monitor.x.start, monitor.y.start, 500, 500).overlap(monitor).unwrap_or(monitor);
        let began = desktop.now();
        (0..CAPTURES).try_for_each(|_| desktop.capture(area).map(drop))?;
        slowest = slowest.max((desktop.now() - began) / CAPTURES);
    }
    let speed = format!("{:.1} ms for a board", slowest.as_secs_f64() * 1e3);
    match slowest {
        _ if !has_content => note(format!("{speed}, but the picture is blank; open a window, and unlock the screen")),
        _ if slowest > SLOW_CAPTURE => {
            note(format!("{speed}, which slows play; close other work, or zoom the page out"))
        }
        _ => ok(speed),
    }
}

pub fn check_input(desktop: &mut dyn Desktop) -> Verdict {
    match desktop.pointer()? {
        Some(at) => ok(format!("keyboard and pointer are connected; the pointer is at {},{}", at.x, at.y)),
        None => {
            note("keyboard and pointer are connected, but the pointer's place is not told; stop the bot with Ctrl-C")
        }
    }
}

pub fn check_board(desktop: &mut dyn Desktop, config: &Config) -> Verdict {
    match survey(desktop, None, &config.palette())? {
        Reading::Board(finding, board) => ok(format!("[{board}] at {}", finding.grid.outer())),
        Reading::Refused(refusal) => note(refusal.to_string()),
    }
}

pub fn check_calibration(config: &Config) -> Verdict {
    let Some(calibration) = &config.calibration else {
        return ok("none, which is fine: `play` finds the board itself");
    };
    match calibration.palette.latest().count() {
        0 => note("it has no tiles; run `bot2048 calibrate` again"),
        looks => ok(format!("{looks} looks, last seen at {}", calibration.region)),
    }
}
