//! Tests on real games' data in ../shared, which a checkout may not have beside it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tempfile::TempDir;

use super::{answers, bot, json_lines};

fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared")
        .join(name)
}

/// The JSON lines of a file, which must exist and have some.
fn cases_in(path: &Path) -> Vec<Value> {
    let bytes =
        fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let cases = json_lines(&bytes);
    assert!(!cases.is_empty(), "{} is empty", path.display());
    cases
}

#[test]
#[ignore = "needs ../shared"]
fn hint_agrees_with_the_original_games_rules() {
    let cases = cases_in(&shared("rules.jsonl"));
    let input: String = cases
        .iter()
        .map(|case| format!("{}\n", case["board"]))
        .collect();
    let hints = answers(TempDir::new().unwrap().path(), "hint - --depth 2", input);
    assert_eq!(hints.len(), cases.len());
    for (case, hint) in cases.iter().zip(hints) {
        let directions = ["up", "right", "down", "left"];
        for field in directions
            .iter()
            .flat_map(|direction| ["after", "gain"].map(|field| (direction, field)))
        {
            assert_eq!(
                hint["moves"][field.0][field.1], case[field.0][field.1],
                "{}",
                case["board"]
            );
        }
        match hint["best"].as_str() {
            Some(best) => assert!(!case[best].is_null()),
            None => assert!(directions.iter().all(|direction| case[direction].is_null())),
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_2048verse_replays_give_their_moves_and_points() {
    let folder = TempDir::new().unwrap();
    let trends = ["3x3.vrs", "4x4-opening.vrs", "4x4-opening-old.txt"].map(|name| {
        let mut report = bot(
            folder.path(),
            "report --json --no-tables --depth 2 --out page.html",
        );
        let output = report.arg(shared("replays").join(name)).output().unwrap();
        json_lines(&output.stdout)[0]["trend"][0].clone()
    });
    assert_eq!(
        trends.each_ref().map(|game| &game["judged"]),
        [691, 353, 1070]
    );
    assert_eq!(trends[0]["score"], 11_976);
}

#[test]
#[ignore = "needs ../shared"]
fn real_screenshots_are_read_and_none_wrongly() {
    let truth = shared("screens/truth.jsonl");
    let shots = cases_in(&truth);
    let (folder, mut refused) = (TempDir::new().unwrap(), Vec::new());
    for shot in &shots {
        let file = shot["file"].as_str().unwrap();
        let output = bot(folder.path(), "read --json")
            .arg(truth.with_file_name(file))
            .output()
            .unwrap();
        let answer = &json_lines(&output.stdout)[0];
        let expected = shot["expect"].as_str().unwrap();
        assert_eq!(
            output.status.code(),
            Some(i32::from(answer["state"] != "board")),
            "{file}"
        );
        if answer["state"] == "board" {
            assert!(
                ["board", "won", "over"].contains(&expected) && answer["board"] == shot["board"],
                "{file}"
            );
        } else if expected != "no-board" && shot["legible"] == true {
            let state = if ["won", "over"].contains(&expected) {
                "covered"
            } else {
                expected
            };
            refused.extend((answer["state"] != state).then_some(file));
        }
    }
    assert!(
        refused.len() <= 1 && refused.iter().all(|file| !file.starts_with("original/")),
        "{refused:?}"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn boards_as_people_paste_them_are_read_or_refused_as_an_argument_and_from_a_pipe() {
    let folder = TempDir::new().unwrap();
    for case in cases_in(&shared("typed.jsonl")) {
        let text = case["text"].as_str().unwrap();
        let as_argument = bot(folder.path(), "hint --json")
            .arg(text)
            .output()
            .unwrap();
        for output in [
            as_argument,
            super::run(folder.path(), "hint - --json", text),
        ] {
            let board = json_lines(&output.stdout)
                .first()
                .map_or(Value::Null, |hint| hint["board"].clone());
            assert_eq!(
                (&board, output.status.success()),
                (&case["board"], !board.is_null()),
                "{}",
                case["form"]
            );
        }
    }
}
