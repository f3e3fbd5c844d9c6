//! Changing the weights, and seeing what they do.

use super::*;

/// The boards of some games that a bench with these flags plays.
fn boards(folder: &Path, flags: &str) -> Vec<[[u32; 4]; 4]> {
    answers(folder, &format!("bench --record r.jsonl {flags}"), "");
    let record = json_lines(&fs::read(folder.join("r.jsonl")).unwrap());
    record[1..]
        .iter()
        .map(|entry| serde_json::from_value(entry["board"].clone()).unwrap())
        .collect()
}

#[test]
fn the_snake_preset_keeps_the_top_two_rows_in_snake_order() {
    let share_in_order = |config: &str| {
        let mut boards = boards(
            TempDir::new().unwrap().path(),
            &format!("--config {config} --games 4 --until 4096 --seed 77"),
        );
        boards.retain(|board| board.as_flattened().iter().any(|&tile| tile >= 512));
        // The game puts 2s and 4s where it likes.
        let is_snake = |[first, second, ..]: &&[[u32; 4]; 4]| {
            first
                .iter()
                .chain(second.iter().rev())
                .filter(|&&tile| tile > 4)
                .is_sorted_by(|a, b| a >= b)
        };
        boards.iter().filter(is_snake).count() as f64 / boards.len() as f64
    };
    let [snake, corner] = ["snake", "corner"].map(share_in_order);
    assert!(snake > 0.6 && corner < 0.4, "{snake} and {corner}");
}

#[test]
fn a_preset_can_be_tuned() {
    let folder = TempDir::new().unwrap();
    let tuned = answers(
        folder.path(),
        "tune --config corner --depth 1 --games 2 --until 64 --generations 1",
        "",
    );
    assert!(tuned[0]["generations"] == 1 && !folder.path().join("corner").exists());
}

fn printed(folder: &Path, args: &str) -> String {
    let output = run(folder, args, "");
    assert!(output.status.success(), "{args}: {output:?}");
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn compare_names_its_configs_and_shows_tile_rates_and_no_negative_score() {
    let text = printed(
        TempDir::new().unwrap().path(),
        "compare default five-moves --depth 2 --games 2 --until 2048",
    );
    for expected in [
        "Config: the preset default.",
        "add --evaluator heuristic",
        "Made 2048",
        "points fewer than default",
    ] {
        assert!(text.contains(expected), "{text}");
    }
    let by_weights = text
        .lines()
        .find(|line| line.starts_with("Moves by weights"))
        .unwrap();
    assert_eq!(
        by_weights.split_whitespace().skip(3).collect::<Vec<_>>(),
        ["0.0%", "100.0%"]
    );
    assert!(
        !text
            .split_whitespace()
            .any(|word| word.parse::<f64>().is_ok_and(|number| number < 0.0)),
        "{text}"
    );
}

#[test]
fn hint_explains_the_weights_and_says_when_something_else_decides() {
    let folder = TempDir::new().unwrap();
    let explain =
        |flags: &str| printed(folder.path(), &format!("hint --explain --depth 1 {flags}"));
    assert!(explain("EDC2BA9132101000").contains("The endgame table six-512 decides here"));
    assert!(explain("7654000400000001").contains("The weights do not decide here"));

    // Up and down merge, and left does not.
    fs::write(
        folder.path().join("config.toml"),
        "heuristic.empty = 100000",
    )
    .unwrap();
    let text = explain("7654000400000000");
    assert!(
        text.contains("What favours up over down most: corner_order (+"),
        "{text}"
    );
    assert!(
        text.contains("After left:") && text.contains("Config: config.toml."),
        "{text}"
    );
    let hint = answers(
        folder.path(),
        "hint --explain --depth 1 7654000400000000",
        "",
    )
    .remove(0);
    let [up, left] = ["up", "left"].map(|direction| &hint["moves"][direction]);
    assert_eq!(
        [&up["terms"]["empty"], &left["terms"]["empty"]],
        [1_200_000.0, 1_100_000.0]
    );
    assert!(
        (up["static_value"].as_f64().unwrap() - up["value"].as_f64().unwrap()).abs() < 1.0,
        "{hint}"
    );
}
