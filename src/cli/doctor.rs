use std::time::Duration;

use anyhow::{Result, ensure};
use console::style;
use serde::Serialize;

use super::{Setup, open_desktop, output::Output, roster::Roster, tables};
use crate::{
    config::Config,
    desktop::{Desktop, survey},
    endgame::State,
    stop::Stop,
    vision::{Reading, Rect},
};

/// Slower than this, the fast pace misses the tile as it grows.
const SLOW_CAPTURE: Duration = Duration::from_millis(60);
const CAPTURES: u32 = 10;

/// Check capture, keys, permissions, config and tables; it presses and clicks nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 doctor")]
pub struct Args {}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// The bot can play, but could do better.
    Note,
    Failed,
}

/// What a check found. An error is a failure, and its text has the remedy.
type Verdict = Result<(Status, String)>;

fn ok(text: impl Into<String>) -> Verdict {
    Ok((Status::Ok, text.into()))
}

fn note(text: impl Into<String>) -> Verdict {
    Ok((Status::Note, text.into()))
}

pub fn run(setup: Result<Setup>, output: Output) -> Result<()> {
    let mut failed = Vec::new();
    let mut show = |check: &'static str, verdict: Verdict| {
        let (status, detail) = verdict.unwrap_or_else(|error| (Status::Failed, format!("{error:#}")));
        failed.extend((status == Status::Failed).then_some(check));
        let mark = [style("ok    ").green(), style("note  ").yellow(), style("FAILED").red()];
        let json = serde_json::json!({ "check": check, "status": status, "detail": detail });
        output.result(&json, || format!("{} {check:<12}{detail}", mark[status as usize]))
    };
    let config = setup.as_ref().map_or_else(|_| Config::default(), |setup| setup.config.clone());
    show("config", setup.and_then(|setup| check_config(&setup)))?;
    show("tables", check_tables(&config))?;
    match open_desktop(&config) {
        Err(error) => show("session", Err(error))?,
        Ok(mut desktop) => {
            show("session", ok(format!("{}, with permission to see and type", desktop.description())))?;
            show("monitors", check_monitors(&mut *desktop))?;
            show("capture", check_capture(&mut *desktop))?;
            show("input", check_input(&mut *desktop))?;
            show("board", check_board(&mut *desktop, &config))?;
        }
    }
    show("calibration", check_calibration(&config))?;
    ensure!(failed.is_empty(), "these checks failed, each with its remedy above: {}", failed.join(", "));
    Ok(())
}

fn check_config(setup: &Setup) -> Verdict {
    Roster::new(&setup.config, &Stop::default())?;
    match &setup.config_path {
        Some(path) => ok(path.display().to_string()),
        None => ok("the built-in defaults; `bot2048 config` writes them out for editing"),
    }
}

fn check_tables(config: &Config) -> Verdict {
    let Some(store) = tables::store(&config.spawns).filter(|_| config.search.tables) else {
        return ok("not used with this config");
    };
    let lacking = store.formations().iter().filter(|formation| store.state(formation) != State::Ready).count();
    match lacking {
        0 => ok("all ready"),
        _ => note(format!("{lacking} missing or damaged, so play is weaker; run `bot2048 tables build`")),
    }
}

fn check_monitors(desktop: &mut dyn Desktop) -> Verdict {
    let monitors = desktop.monitors()?;
    ensure!(!monitors.is_empty(), "there is none; connect or wake one");
    let scales = desktop.scales();
    let describe = |(index, monitor): (usize, &Rect)| match scales.get(index) {
        Some(scale) => format!("{monitor} at scale {}", (scale * 100.0).round() / 100.0),
        None => monitor.to_string(),
    };
    ok(monitors.iter().enumerate().map(describe).collect::<Vec<_>>().join("; "))
}

fn check_capture(desktop: &mut dyn Desktop) -> Verdict {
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

fn check_input(desktop: &mut dyn Desktop) -> Verdict {
    match desktop.pointer()? {
        Some(at) => ok(format!("keyboard and pointer are connected; the pointer is at {},{}", at.x, at.y)),
        None => {
            note("keyboard and pointer are connected, but the pointer's place is not told; stop the bot with Ctrl-C")
        }
    }
}

fn check_board(desktop: &mut dyn Desktop, config: &Config) -> Verdict {
    match survey(desktop, None, &config.palette())? {
        Reading::Board(finding, board) => ok(format!("[{board}] at {}", finding.grid.outer())),
        Reading::Refused(refusal) => note(refusal.to_string()),
    }
}

fn check_calibration(config: &Config) -> Verdict {
    let Some(calibration) = &config.calibration else {
        return ok("none, which is fine: `play` finds the board itself");
    };
    match calibration.palette.latest().count() {
        0 => note("it has no tiles; run `bot2048 calibrate` again"),
        looks => ok(format!("{looks} looks, last seen at {}", calibration.region)),
    }
}
