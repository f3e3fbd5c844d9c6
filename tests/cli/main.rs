//! The commands that need no screen, run as a user runs them.

mod coaching;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod lab;
mod needs_shared;
mod released;
mod setting_up;
mod strength;
mod tweaking;

use std::{fs, path::Path, process::Output};

use common::{bot, json_lines};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Windows and macOS cannot hide their desktop from the bot.
const HAS_NO_DISPLAY: bool = cfg!(target_os = "linux");

fn run(folder: &Path, args: &str, input: impl Into<Vec<u8>>) -> Output {
    assert_cmd::Command::from_std(bot(folder, args))
        .write_stdin(input)
        .output()
        .unwrap()
}

fn answers(folder: &Path, args: &str, input: impl Into<Vec<u8>>) -> Vec<Value> {
    let output = run(folder, &format!("{args} --json"), input);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    json_lines(&output.stdout)
}

#[test]
fn hint_takes_separate_words_a_windows_pipe_and_the_largest_tiles() {
    let folder = TempDir::new().unwrap();
    let board = "65536 65536 - - 32768 32768 0 0 0 0 0 0 0 0 0 2";
    let hint = &answers(folder.path(), &format!("hint --depth 2 {board}"), "")[0];
    assert_eq!(
        hint["moves"]["left"]["after"],
        json!([
            [131072, 0, 0, 0],
            [65536, 0, 0, 0],
            [0, 0, 0, 0],
            [2, 0, 0, 0]
        ])
    );
    let utf16: Vec<u8> = format!("\u{feff}{board}\r\n\r\n{board}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(
        answers(folder.path(), "hint - --depth 2", utf16),
        [hint.clone(), hint.clone()]
    );
}

#[test]
fn a_board_may_start_with_a_dash_and_flags_still_follow_it() {
    let folder = TempDir::new().unwrap();
    for (board, flags) in [
        ("- - 2 4 / - - - - / - - - - / - - - 8", ""),
        ("-,-,1,2,-,-,-,-,-,-,-,-,-,-,-,3", "--exponents"),
    ] {
        let output = bot(folder.path(), "hint")
            .arg(board)
            .arg("--json")
            .args(flags.split_whitespace())
            .output()
            .unwrap();
        assert_eq!(
            json_lines(&output.stdout)[0]["board"],
            json!([[0, 0, 2, 4], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 8]])
        );
    }
}

#[test]
fn a_batch_may_have_a_header_and_comments_but_no_board_is_passed_over() {
    let (folder, rest) = (TempDir::new().unwrap(), ",2,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n");
    let output = run(
        folder.path(),
        "hint - --depth 1 --json",
        format!("My boards\n# 4{rest}2{rest}"),
    );
    assert_eq!(json_lines(&output.stdout).len(), 1);
    assert!(String::from_utf8_lossy(&output.stderr).contains("skipped as a heading: My boards"));
    assert_eq!(
        run(
            folder.path(),
            "hint - --depth 1",
            format!("#REF!{rest}2{rest}")
        )
        .status
        .code(),
        Some(2)
    );
}

#[test]
fn a_picture_of_any_format_is_read_from_standard_input_as_from_its_file() {
    let folder = TempDir::new().unwrap();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/32768.png");
    fs::copy(&path, folder.path().join("shot.png")).unwrap();
    let board = answers(folder.path(), "read shot.png", "")[0]["board"].clone();
    assert!(board.to_string().contains("32768"));
    for format in [
        image::ImageFormat::Png,
        image::ImageFormat::Bmp,
        image::ImageFormat::Gif,
    ] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::open(&path)
            .unwrap()
            .into_rgb8()
            .write_to(&mut bytes, format)
            .unwrap();
        assert_eq!(
            answers(folder.path(), "read -", bytes.into_inner())[0]["board"],
            board,
            "{format:?}"
        );
    }
}

#[test]
fn failures_have_their_status_a_reason_and_no_other_effect() {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("typo.toml"),
        "[heuristic]\nsmothness = 1",
    )
    .unwrap();
    fs::write(folder.path().join("old.jsonl"), "precious").unwrap();
    image::RgbImage::new(300, 200)
        .save(folder.path().join("black.png"))
        .unwrap();
    let anywhere = [
        ("hint 2 4 8", 2, "has 3"),
        ("hint - ", 2, "line 1"),
        ("hint 1100000000000000 --config typo.toml", 2, "line 2"),
        (
            "hint 1100000000000000 --config missing.toml",
            2,
            "missing.toml",
        ),
        ("hint --image black.png", 1, "no 2048 board"),
        ("bench --move-time NaN", 2, "from 0.001"),
        ("bench --games 0", 2, "from 1"),
        ("bench --until 1000", 2, "power of two"),
        ("bench --four-chance 10", 2, "from 0 to 1"),
        ("bench --record nowhere/r.jsonl", 2, "nowhere/r.jsonl"),
        ("bench --depth 13", 2, "from 1 to 12"),
        ("bench --strategy neat", 2, "train neat"),
        (
            "bench --evaluator ntuple --model typo.toml",
            2,
            "not a model",
        ),
        ("train mlp --resume --out typo.toml", 2, "not a model"),
        ("train ntuple --patterns 0123456", 2, "up to 6"),
        ("report typo.toml", 2, "cannot read the record"),
        ("replay old.jsonl", 2, "bot2048 report --open old.jsonl"),
        ("replay nowhere", 2, "cannot read the dump"),
        ("config old.jsonl", 2, "exists already"),
        ("config snake", 2, "name it snake.toml"),
        ("tune --out ./Default", 2, "would hide the preset"),
        ("read typo.toml", 2, "not a PNG"),
        (
            "read black.png --region 900,900,99,99",
            2,
            "outside the picture",
        ),
        ("calibrate --region 1,2,3", 2, "X,Y,WIDTH,HEIGHT"),
    ];
    let on_no_display = ["play --record old.jsonl", "calibrate", "demo", "hint"]
        .map(|args| (args, 1, "no display"));
    for (args, status, reason) in anywhere
        .into_iter()
        .chain(on_no_display.into_iter().filter(|_| HAS_NO_DISPLAY))
    {
        let output = run(folder.path(), &format!("{args} --json"), "junk\n");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status)
                && message.contains(reason)
                && output.stdout.is_empty(),
            "{args}: {message}"
        );
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("old.jsonl")).unwrap(),
        "precious"
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}
