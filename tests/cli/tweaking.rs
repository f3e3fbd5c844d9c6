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

/// The two cells of the row of `compare` that has this label.
fn compared(text: &str, label: &str) -> Vec<String> {
    let row = text.lines().find_map(|line| line.strip_prefix(label));
    let cells = row.unwrap_or_else(|| panic!("no {label} in {text}"));
    cells.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn compare_names_its_configs_and_shows_tile_rates_and_no_negative_score() {
    let text = printed(
        TempDir::new().unwrap().path(),
        "compare default five-moves --depth 2 --games 2 --until 2048",
    );
    for expected in [
        "Config: the preset default.",
        "Made 2048",
        "points fewer than default",
    ] {
        assert!(text.contains(expected), "{text}");
    }
    assert_eq!(compared(&text, "Moves by weights")[1], "100.0%");
    assert_ne!(compared(&text, "Moves vetoed")[0], "0.0%");
    assert!(
        !text
            .split_whitespace()
            .any(|word| word.parse::<f64>().is_ok_and(|number| number < 0.0)),
        "{text}"
    );
}

#[test]
fn with_no_flag_compare_tells_a_harmless_change_from_a_harmful_one_by_the_added_risk() {
    let folder = TempDir::new().unwrap();
    let compare = |config: &str, flags: &str| {
        fs::write(folder.path().join("b.toml"), config).unwrap();
        answers(
            folder.path(),
            &format!("compare default b.toml --depth 1 {flags}"),
            "",
        )
        .remove(0)
    };
    let harmless = compare("heuristic.empty = 70.7", "");
    assert_eq!(
        [&harmless["basis"], &harmless["better"]],
        [&json!("risk"), &Value::Null]
    );
    assert!(
        harmless["estimate"]["change"].as_f64().unwrap().abs() < 0.01,
        "{harmless}"
    );
    let harmful = compare("search.allowed_risk = 0.1\nheuristic.empty = 1e6", "");
    assert_eq!([&harmful["basis"], &harmful["better"]], ["risk", "a"]);
    // The estimate is of whole games only.
    assert_eq!(compare("", "--until 64")["basis"], "scores");
}

#[test]
fn the_weights_choose_most_moves_and_keep_the_largest_tile_in_each_home() {
    let folder = TempDir::new().unwrap();
    for (home, [row, column]) in [
        ("top-left", [0, 0]),
        ("top-right", [0, 3]),
        ("bottom-left", [3, 0]),
        ("bottom-right", [3, 3]),
    ] {
        fs::write(
            folder.path().join("config.toml"),
            format!("heuristic.home = '{home}'"),
        )
        .unwrap();
        let flags = "bench --games 16 --depth 2 --until 1024 --record r.jsonl";
        let statistics = answers(folder.path(), flags, "").remove(0);
        let record = json_lines(&fs::read(folder.path().join("r.jsonl")).unwrap());
        let count = |by: &str| record.iter().filter(|entry| entry["by"] == by).count() as f64;
        let weights_share = count("weights") / (count("weights") + count("veto"));
        assert!(
            weights_share > 0.75 && weights_share < 1.0,
            "{weights_share}"
        );
        assert!((statistics["weights_share"].as_f64().unwrap() - weights_share).abs() < 1e-9);

        let is_at_home = |entry: &Value| {
            let board: [[u32; 4]; 4] = serde_json::from_value(entry["board"].clone()).unwrap();
            let largest = *board.as_flattened().iter().max().unwrap();
            (largest >= 128).then_some(f64::from(u8::from(board[row][column] == largest)))
        };
        let at_home: Vec<f64> = record[1..].iter().filter_map(is_at_home).collect();
        let home_share = at_home.iter().sum::<f64>() / at_home.len() as f64;
        assert!(home_share > 0.9, "{home}: {home_share}");
        assert!((statistics["home_share"].as_f64().unwrap() - home_share).abs() < 1e-9);
    }
}

#[test]
fn hint_says_that_the_settings_chose_a_move_that_it_grades_badly() {
    let folder = TempDir::new().unwrap();
    let sinking = "[heuristic]\nposition = 1e6\n\
                   position_grid = [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1]]\n";
    let hint = |allowed_risk: f64, args: &str| {
        let config = format!("search.allowed_risk = {allowed_risk}\n{sinking}");
        fs::write(folder.path().join("config.toml"), config).unwrap();
        String::from_utf8(run(folder.path(), args, "9876234512100000").stdout).unwrap()
    };
    for args in ["hint -", "hint 9876234512100000"] {
        let text = hint(1.0, args).to_lowercase();
        assert!(
            text.contains("play down") && text.contains("your settings chose down"),
            "{text}"
        );
    }
    let text = hint(0.003, "hint --explain 9876234512100000");
    assert!(
        text.contains("Play right") && text.contains("prefer down, but the network vetoes"),
        "{text}"
    );
}

#[test]
fn hint_explains_the_weights_and_says_when_something_else_decides() {
    let folder = TempDir::new().unwrap();
    let explain =
        |flags: &str| printed(folder.path(), &format!("hint --explain --depth 1 {flags}"));
    assert!(explain("EDA8CB9765311200").contains("The endgame table six-512 decides here"));
    assert!(explain("DCBA912300000001").contains("The network decides here"));
    assert!(explain("--evaluator risk 7654000400000001").contains("The weights do not decide"));
    let text = explain("--level bot 7654000400000001");
    let advised = answers(
        folder.path(),
        "hint --depth 1 --level bot 7654000400000001",
        "",
    )
    .remove(0);
    let advised = advised["best"].as_str().unwrap();
    assert!(
        text.contains(&format!("The advice is {advised}, the safest")) && text.contains("The bot "),
        "{text}"
    );
    assert!(explain("7654000400000001").contains("the highest chance at level 2048"));

    // Up and down merge, and left does not.
    fs::write(
        folder.path().join("config.toml"),
        "search.evaluator = 'heuristic'\nheuristic.empty = 100000",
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
