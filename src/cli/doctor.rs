use anyhow::{Result, ensure};
use console::style;

use super::{Setup, open_desktop, output::Output};
use crate::{config::Config, doctor::*};

/// Check capture, keys, permissions, config and tables; it presses and clicks nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bot2048 doctor")]
pub struct Args {}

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
