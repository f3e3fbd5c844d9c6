//! The Windows binary against a small Win32 game, judged by that game's own state.
//! These take the mouse and the keyboard, so a plain `cargo test` ignores them. scripts/test-windows runs them under Wine.
#![cfg(windows)]

#[path = "../common/mod.rs"]
mod common;
mod game;
mod system;
mod window;

use std::{
    process::{Child, Output, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use common::json_lines;
use game::Game;
use serde_json::{Value, json};
use tempfile::TempDir;
use window::{GAME, Kind, STRAY_KEYS, Window};

/// A new game under an overlay, and a folder for the bot.
struct Stage {
    game_window: Window,
    _overlay: Window,
    home: TempDir,
    /// There is one desktop.
    _turn: MutexGuard<'static, ()>,
}

impl Stage {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        *GAME.lock().unwrap() = Game::new(12);
        *STRAY_KEYS.lock().unwrap() = 0;
        let game_window = Window::open(Kind::Game);
        Self {
            game_window,
            _overlay: Window::open(Kind::Overlay),
            home: TempDir::new().unwrap(),
            _turn,
        }
    }

    fn start(&self, args: &str) -> Child {
        let mut bot = common::bot(self.home.path(), &format!("{args} --json"));
        bot.stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// With a pause before each key, in which a test can step in without a race.
    fn play(&self, max_moves: u32) -> Child {
        std::fs::write(self.home.path().join("config.toml"), "play.give_up_s = 30").unwrap();
        self.start(&format!(
            "play --no-tables --delay 100 --max-moves {max_moves}"
        ))
    }
}

fn moves() -> u32 {
    GAME.lock().unwrap().moves
}

/// Returns just after a move, once there have been this many.
fn await_move(count: u32) {
    let count = count.max(moves() + 1);
    let deadline = Instant::now() + Duration::from_secs(120);
    while moves() < count {
        assert!(
            Instant::now() < deadline,
            "only {} of {count} moves were made",
            moves()
        );
        thread::sleep(Duration::from_millis(2));
    }
}

/// Gives what the bot said, and its last line of JSON.
fn finished(bot: Child) -> (String, Value) {
    let Output {
        status,
        stdout,
        stderr,
    } = bot.wait_with_output().unwrap();
    let said = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{said}");
    (said, json_lines(&stdout).pop().expect("a summary"))
}

#[track_caller]
fn assert_is_the_games_own(summary: &Value) {
    let game = GAME.lock().unwrap().clone();
    let truth = json!([game.rows, game.score, game.moves, 0]);
    assert_eq!(
        json!([
            summary["board"],
            summary["score"],
            summary["moves"],
            summary["resyncs"]
        ]),
        truth
    );
}

#[test]
#[ignore = "takes the mouse and the keyboard"]
fn two_hundred_moves_under_an_overlay_have_the_games_score_and_no_key_goes_to_a_second_window() {
    let stage = Stage::new();
    let bot = stage.play(200);
    await_move(40);
    let thief = Window::open(Kind::Thief);
    thief.bring_forward();
    let moves_before = moves();
    thread::sleep(Duration::from_secs(4));
    assert_eq!(moves(), moves_before);
    // One key of the test's own shows that the second window does get and count them.
    assert_eq!(*STRAY_KEYS.lock().unwrap(), 0);
    system::press_space();
    thread::sleep(Duration::from_millis(500));
    stage.game_window.bring_forward();

    let (said, summary) = finished(bot);
    assert!(
        said.contains("Paused: another window has the focus"),
        "{said}"
    );
    assert_is_the_games_own(&summary);
    assert_eq!((moves(), *STRAY_KEYS.lock().unwrap()), (200, 1));
}

#[test]
#[ignore = "takes the mouse and the keyboard"]
fn a_hidden_window_is_a_pause_and_a_closed_one_is_the_end() {
    let stage = Stage::new();
    let bot = stage.play(1000);
    await_move(10);
    stage.game_window.set_shown(false);
    thread::sleep(Duration::from_secs(4));
    stage.game_window.set_shown(true);
    stage.game_window.bring_forward();
    await_move(20);
    drop(stage.game_window);
    let output = bot.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && said.contains("Paused") && said.contains("was closed"),
        "{said}"
    );
}

#[test]
#[ignore = "takes the mouse and the keyboard"]
fn closing_the_console_still_gives_the_summary() {
    let stage = Stage::new();
    let mut bot = stage.play(1000);
    await_move(10);
    system::close_console_of(&mut bot);
    // Its exit status is a matter of which came first, its own end or the one that Windows gives it.
    let summary = json_lines(&bot.wait_with_output().unwrap().stdout)
        .pop()
        .expect("a summary");
    assert_eq!(summary["end"], "interrupted");
    assert_is_the_games_own(&summary);
}

#[test]
#[ignore = "takes the mouse and the keyboard"]
fn the_doctor_finds_the_games_window_under_the_overlay() {
    let stage = Stage::new();
    let output = stage.start("doctor").wait_with_output().unwrap();
    let checks = json_lines(&output.stdout);
    let window = checks
        .iter()
        .find(|check| check["check"] == "window")
        .unwrap();
    let size = format!(",{0},{0}", window::GAME_SIDE);
    assert!(
        output.status.success() && window["detail"].as_str().unwrap().ends_with(&size),
        "{checks:?}"
    );
}
