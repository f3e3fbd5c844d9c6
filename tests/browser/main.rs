//! The binary against real Chromium, judged by each page's own state.
//! These are ignored by a plain `cargo test`; scripts/test installs what they need and runs them.
#![cfg(target_os = "linux")]

#[cfg(feature = "xcap")]
mod capture;
mod coaching;
#[path = "../common/mod.rs"]
mod common;
mod consent;
mod end_screens;
#[cfg(feature = "portal")]
mod gnome;
mod intruder;
mod mishaps;
mod pages;
mod playing;
#[cfg(feature = "portal")]
mod portal;
mod report;
mod running;
mod stage;
mod start;
mod steering;
mod sway;
mod terminal;
mod tutorial;

use std::{fs, process::Output, thread, time::Duration};

use common::json_lines;
use pages::{ABOUT_TO_LOSE, ABOUT_TO_WIN, Page, TWO_1024S, demo_page, original};
use running::Running;
use serde_json::{Value, json};
use stage::{Stage, signal, wait_for};

fn stage_with(scale: f32, page: Page) -> Stage {
    let mut stage = Stage::x11(scale);
    stage.open(page);
    stage
}

fn succeeded(output: &Output) -> Vec<Value> {
    // The harness shows this only if the test fails.
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success());
    json_lines(&output.stdout)
}

/// Checks that every recorded board stood in the game, in order, and that the last summary is
/// the game's own. Gives the summaries.
fn judge(stage: &Stage, output: &Output) -> Vec<Value> {
    judge_by(stage, output, || stage.states())
}

/// The same for a game whose `states` are not those of the stage's page.
fn judge_by(stage: &Stage, output: &Output, states: impl Fn() -> Vec<Value>) -> Vec<Value> {
    let summaries = succeeded(output);
    let last = summaries.last().unwrap();
    thread::sleep(Duration::from_millis(500));
    let states = states();
    let end = states.last().unwrap();
    assert_eq!([&end[0], &end[1]], [&last["board"], &last["score"]]);
    let record = json_lines(&fs::read(stage.path("record.jsonl")).unwrap());
    assert!(record.len() as u64 > last["moves"].as_u64().unwrap());
    let mut at = 0;
    for entry in record.iter().filter(|entry| !entry["board"].is_null()) {
        at += states[at..]
            .iter()
            .position(|state| state[0] == entry["board"])
            .unwrap_or_else(|| panic!("{entry} never stood"));
    }
    summaries
}

fn play(stage: &Stage, flags: &str) -> Vec<Value> {
    judge(
        stage,
        &stage
            .bot(&format!(
                "play -v --no-tables --json --record record.jsonl {flags}"
            ))
            .output()
            .unwrap(),
    )
}

fn said(output: &Output, words: &str) -> bool {
    String::from_utf8_lossy(&output.stderr).contains(words)
}
