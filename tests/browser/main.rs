//! The binary against real Chromium under Xvfb, judged by each page's own state.
//! These are ignored by a plain `cargo test`; scripts/test installs what they need and runs them.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod stage;

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Output, Stdio},
    thread,
    time::Duration,
};

use common::json_lines;
use serde_json::{Value, json};
use stage::{Page, Stage, signal, wait_for};

const ABOUT_TO_WIN: &str = "[1024,512,256,128, 2,4,8,128, 0,0,0,0, 0,0,0,0]";
const ABOUT_TO_LOSE: &str = "[8,16,32,64, 128,256,512,1024, 8,16,32,64, 128,256,512,0]";

fn project(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Our own page, from sixteen values or from a new game.
fn demo_page(start: Option<&str>) -> Page {
    let setup =
        |start| format!("values = {start}; $('tiles').replaceChildren(); values.forEach((v, at) => v && draw(at, v))");
    Page {
        folder: project("assets"),
        file: "demo.html",
        setup: start.map(setup).unwrap_or_default(),
        truth: "[[0, 4, 8, 12].map(at => values.slice(at, at + 4)), score]",
    }
}

/// The original game, which scripts/test unpacks. It is restarted, in case it began before these scripts ran.
fn original(start: Option<&str>) -> Page {
    let folder = project("target/original/package");
    assert!(folder.exists(), "scripts/test downloads the original game");
    let state = |start| {
        format!(
            "const cells = [0,1,2,3].map(x => [0,1,2,3].map(y => (value => value ? {{ position: {{ x, y }}, value }} : null)({start}[y * 4 + x])));
             LocalStorageManager.prototype.getGameState = () => ({{ grid: {{ size: 4, cells }}, score: 0 }});"
        )
    };
    let catch = "const actuate = GameManager.prototype.actuate;
                 GameManager.prototype.actuate = function () { window.game = this; actuate.call(this); };";
    Page {
        folder,
        file: "index.html",
        setup: format!(
            "{catch} {}; document.querySelector('.restart-button').click()",
            start.map(state).unwrap_or_default()
        ),
        truth: "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score]",
    }
}

fn stage_with(scale: u32, page: Page) -> Stage {
    let mut stage = Stage::new(scale);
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
    let summaries = succeeded(output);
    let last = summaries.last().unwrap();
    thread::sleep(Duration::from_millis(500));
    let states = stage.states();
    assert_eq!(states.last().unwrap(), &json!([last["board"], last["score"]]));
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
    judge(stage, &stage.bot(&format!("play -v --no-tables --json --record record.jsonl {flags}")).output().unwrap())
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn both_games_are_played_through_their_win_overlay() {
    for page in [original, demo_page] {
        let summary = &play(&stage_with(1, page(Some(ABOUT_TO_WIN))), "--max-moves 25")[0];
        assert_eq!(
            [&summary["end"], &summary["moves"], &summary["max_tile"]],
            [&json!("max-moves"), &json!(25), &json!(2048)]
        );
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_lost_game_is_restarted() {
    let summaries = play(&stage_with(1, demo_page(Some(ABOUT_TO_LOSE))), "--games 2 --until 2048 --max-moves 8");
    assert_eq!(summaries.iter().map(|summary| &summary["end"]).collect::<Vec<_>>(), ["game-over", "max-moves"]);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_original_is_calibrated_and_played_on_a_doubled_desktop() {
    let stage = stage_with(2, original(None));
    let mine = "# mine\n[heuristic]\nempty = 900 # tuned\n";
    fs::write(stage.path("config.toml"), mine).unwrap();
    let reading = &succeeded(&stage.bot("calibrate --json --preview seen.png").output().unwrap())[0];
    assert_eq!(reading["board"], stage.states()[0][0]);
    assert!((990..=1010).contains(&reading["rect"][2].as_u64().unwrap()));
    assert!(image::open(stage.path("seen.png")).is_ok());
    assert_eq!(play(&stage, "--until 16")[0]["end"], "until");
    let saved = fs::read_to_string(stage.path("config.toml")).unwrap();
    assert!(saved.starts_with(mine) && saved.contains("\n8 = { colour = \"#f2b179\""), "{saved}");
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn pointing_at_two_corners_calibrates() {
    let stage = stage_with(1, demo_page(None));
    let found = succeeded(&stage.bot("calibrate --json").output().unwrap()).remove(0);
    let [x, y, width, height]: [i32; 4] = serde_json::from_value(found["rect"].clone()).unwrap();
    let mut bot = stage.bot("calibrate --json --point --config pointed.toml").stdin(Stdio::piped()).spawn().unwrap();
    let mut prompts = std::io::BufRead::lines(std::io::BufReader::new(bot.stderr.take().unwrap()));
    for corner in [[x + width + 6, y - 4], [x + 5, y + height - 7]] {
        assert!(prompts.next().unwrap().unwrap().contains("press Enter"));
        stage.command("xdotool").arg("mousemove").args(corner.map(|at| at.to_string())).status().unwrap();
        bot.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    }
    assert_eq!(succeeded(&bot.wait_with_output().unwrap()), [found]);
    assert!(stage.path("pointed.toml").exists());
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_focus_is_taken_once_and_never_fought_for_and_ctrl_c_gives_the_summary() {
    let mut stage = stage_with(1, original(None));
    let open_other_window = |stage: &mut Stage, log: &str| {
        let mut xev = stage.command("stdbuf");
        xev.args(["-oL", "xev", "-event", "keyboard", "-event", "focus", "-geometry", "90x90-0-0"])
            .stdout(fs::File::create(stage.path(log)).unwrap());
        stage.start(xev);
        wait_for("the other window", || fs::read_to_string(stage.path(log)).unwrap().contains("FocusIn"));
    };
    open_other_window(&mut stage, "terminal.log");
    let bot = stage.bot("play --no-tables --json --record record.jsonl").spawn().unwrap();
    wait_for("some moves", || stage.states().len() > 5);
    assert!(!fs::read_to_string(stage.path("terminal.log")).unwrap().contains("KeyPress"));
    open_other_window(&mut stage, "thief.log");
    thread::sleep(Duration::from_secs(3));
    signal("INT", bot.id().to_string());
    let output = bot.wait_with_output().unwrap();
    assert_eq!(judge(&stage, &output)[0]["end"], "interrupted");
    assert!(String::from_utf8_lossy(&output.stderr).contains("Paused"));
    // One key may be on its way at the moment of the change.
    let stolen = fs::read_to_string(stage.path("thief.log")).unwrap();
    assert!(stolen.matches("KeyPress").count() <= 1 && !stolen.contains("FocusOut"), "{stolen}");
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_demo_opens_its_own_browser_and_an_empty_desktop_is_an_error() {
    let stage = Stage::new(1);
    fs::write(stage.path("config.toml"), "play.patience_s = 1").unwrap();
    let output = stage.bot("play --no-tables").output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("no 2048 board"));
    let summary =
        &succeeded(&stage.bot("demo --no-tables --json --max-moves 12 --screenshot end.png").output().unwrap())[0];
    assert_eq!(summary["moves"], 12);
    assert_eq!(succeeded(&stage.bot("read end.png --json").output().unwrap())[0]["board"], summary["board"]);
}
