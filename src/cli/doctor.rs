//! `doctor`: runs the checks of `app::doctor`, and prints a line for each.

use anyhow::{Result, ensure};
use console::style;
use serde::Serialize;

use super::{
    context::CommandContext,
    output::{self, ResultPrinter},
};
use crate::{
    app::{
        doctor::{
            self, CalibrationHealth, CaptureHealth, MonitorGeometry, TableHealth, WindowHealth,
        },
        messages::{format::pluralise, players::format_model_notice},
        screen,
    },
    config::Config,
    desktop::Desktop,
    util::error,
    vision::{BoardDetection, Point},
};

/// Check capture, keys, permissions, config and tables; it presses and clicks nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 doctor")]
pub struct DoctorArgs {}

/// How a check came out. The names are those of `doctor --json`.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum CheckStatus {
    Ok,
    /// The bot can play, but could do better.
    Note,
    Failed,
}

/// What a check found, in words.
struct CheckResult {
    status: CheckStatus,
    detail: String,
}

fn ok(detail: impl Into<String>) -> CheckResult {
    CheckResult {
        status: CheckStatus::Ok,
        detail: detail.into(),
    }
}

fn note(detail: impl Into<String>) -> CheckResult {
    CheckResult {
        status: CheckStatus::Note,
        detail: detail.into(),
    }
}

/// An error in `context` is reported as a failed check, and the other checks use the defaults.
pub fn run(context: Result<CommandContext>, output: ResultPrinter) -> Result<()> {
    let mut failed = Vec::new();
    let mut show = |check: &'static str, result: Result<CheckResult>| {
        let CheckResult { status, detail } = result.unwrap_or_else(|error| {
            failed.push(check);
            CheckResult {
                status: CheckStatus::Failed,
                detail: format!("{error:#}"),
            }
        });
        let mark = match status {
            CheckStatus::Ok => style("ok    ").green(),
            CheckStatus::Note => style("note  ").yellow(),
            CheckStatus::Failed => style("FAILED").red(),
        };
        let json = serde_json::json!({ "check": check, "status": status, "detail": detail });
        output.print_styled_result(&json, || {
            format!("{mark} {check:<12}{}", error::escape_controls(&detail))
        })
    };
    let config = match &context {
        Ok(context) => context.config.clone(),
        Err(_) => Config::default(),
    };
    show("config", context.and_then(|context| check_config(&context)))?;
    show("tables", Ok(describe_tables(doctor::check_tables(&config))))?;
    match screen::open_desktop(&config, output::print_stderr) {
        Err(error) => show("session", Err(error))?,
        Ok(mut desktop) => check_desktop(&mut *desktop, &config, &mut show)?,
    }
    show(
        "calibration",
        Ok(describe_calibration(doctor::check_calibration(&config))),
    )?;
    ensure!(
        failed.is_empty(),
        "these checks failed, each with its remedy above: {}",
        failed.join(", ")
    );
    Ok(())
}

/// Runs the checks that need a desktop, and passes each one's name and result to `show`.
fn check_desktop(
    desktop: &mut dyn Desktop,
    config: &Config,
    mut show: impl FnMut(&'static str, Result<CheckResult>) -> Result<()>,
) -> Result<()> {
    show(
        "session",
        Ok(ok(format!(
            "{}, with permission to see and type",
            desktop.description()
        ))),
    )?;
    show(
        "monitors",
        doctor::check_monitors(desktop).map(describe_monitors),
    )?;
    show(
        "capture",
        doctor::check_capture(desktop).map(describe_capture),
    )?;
    show("input", desktop.pointer_position().map(describe_input))?;
    let detection = doctor::check_board(desktop, config);
    let board = detection
        .as_ref()
        .ok()
        .and_then(BoardDetection::detected_grid)
        .map(|detected| detected.grid.inner_bounds());
    show("board", detection.map(describe_board))?;
    let window = board
        .map(|board| doctor::check_window(desktop, board))
        .transpose();
    show("window", window.map(describe_window))
}

fn check_config(context: &CommandContext) -> Result<CheckResult> {
    if let Some(notice) = doctor::check_players(&context.config)? {
        output::print_stderr(format_model_notice(&notice));
    }
    Ok(match &context.config_source.path {
        Some(path) => ok(path.display().to_string()),
        None => ok("the built-in defaults; `bot2048 config` writes them out for editing"),
    })
}

fn describe_tables(health: TableHealth) -> CheckResult {
    match health {
        TableHealth::Unused => ok("not used with this config"),
        TableHealth::Ready => ok("all ready"),
        TableHealth::Missing(count) => note(format!(
            "{count} missing or damaged, so play is weaker; run `bot2048 tables build`"
        )),
    }
}

fn describe_monitors(monitors: Vec<MonitorGeometry>) -> CheckResult {
    let describe = |MonitorGeometry { area, scale }| match scale {
        Some(scale) => format!("{area} at scale {}", (scale * 100.0).round() / 100.0),
        None => area.to_string(),
    };
    ok(monitors
        .into_iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join("; "))
}

fn describe_capture(health: CaptureHealth) -> CheckResult {
    let speed = format!(
        "{:.1} ms for a board",
        health.board_time.as_secs_f64() * 1e3
    );
    if health.is_blank {
        note(format!(
            "{speed}, but the picture is blank; open a window, and unlock the screen"
        ))
    } else if health.is_slow() {
        note(format!(
            "{speed}, which slows play; close other work, or zoom the page out"
        ))
    } else {
        ok(speed)
    }
}

fn describe_input(pointer: Option<Point>) -> CheckResult {
    match pointer {
        Some(at) => ok(format!(
            "keyboard and pointer are connected; the pointer is at {},{}",
            at.x, at.y
        )),
        None => note(
            "keyboard and pointer are connected, but the pointer's place is not told; stop the \
             bot with Ctrl-C",
        ),
    }
}

fn describe_board(detection: BoardDetection) -> CheckResult {
    match detection {
        BoardDetection::Board(detected, board) => {
            ok(format!("[{board}] at {}", detected.grid.outer_bounds()))
        }
        BoardDetection::Failed(failure) => note(failure.to_string()),
    }
}

fn describe_window(health: Option<WindowHealth>) -> CheckResult {
    match health {
        Some(WindowHealth::At(bounds)) => ok(format!("the board is in the window at {bounds}")),
        Some(WindowHealth::FocusOnly) => {
            ok("the one that gets the focus from a click on the board")
        }
        Some(WindowHealth::Unknown) => {
            note("this desktop does not tell, so the bot pauses after any key that has no answer")
        }
        None => note("not checked, since no board is in sight; open a game and run this again"),
    }
}

fn describe_calibration(health: CalibrationHealth) -> CheckResult {
    match health {
        CalibrationHealth::Absent => ok("none, which is fine: `play` finds the board itself"),
        CalibrationHealth::NoTiles => note("it has no tiles; run `bot2048 calibrate` again"),
        CalibrationHealth::Usable { tile_count, region } => ok(format!(
            "it knows {}, last seen at {region}",
            pluralise(tile_count as u64, "kind of cell", "kinds of cell")
        )),
    }
}
