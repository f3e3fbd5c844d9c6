//! Chances and grades in `hint` and `report`.

use super::*;

const WRECKED_BY_DOWN: &str = "512 256 128 64 / 4 8 16 32 / 2 4 2 0 / 0 0 0 0";

#[test]
fn a_hint_names_its_goal_grades_each_move_and_is_the_same_every_time() {
    let folder = TempDir::new().unwrap();
    let hint = answers(folder.path(), &format!("hint {WRECKED_BY_DOWN}"), "").remove(0);
    let [right, down] = ["right", "down"].map(|name| &hint["moves"][name]);
    assert_eq!(
        json!([hint["best"], hint["goal"], right["grade"], down["grade"]]),
        json!(["right", 2048, "best", "mistake"])
    );
    assert_eq!(
        json!([hint["level"], right["reason"], down["reason"]]),
        json!([2048, null, "This pulls 512 out of its corner."])
    );
    assert!(
        down["chance"].as_f64() < right["chance"].as_f64() && right["chance"].as_f64() < Some(1.0)
    );
    assert_eq!(
        answers(
            folder.path(),
            "hint -",
            format!("{WRECKED_BY_DOWN}\n").repeat(3)
        ),
        [hint.clone(), hint.clone(), hint.clone()]
    );

    let by_weights = answers(
        folder.path(),
        &format!("hint --evaluator heuristic {WRECKED_BY_DOWN}"),
        "",
    )
    .remove(0);
    assert_eq!(by_weights["moves"]["down"]["chance"], down["chance"]);
    assert_ne!(by_weights["moves"]["down"]["value"], down["value"]);
}

#[test]
fn playing_along_takes_moves_and_new_tiles_survives_a_slip_of_the_finger_and_follows_undo() {
    let typed =
        format!("{WRECKED_BY_DOWN}\r\nup a4\r\ndown a1\r\nundo\r\nd4 4\r\nquit\r\nleft a1\r\n");
    let output = run(
        TempDir::new().unwrap().path(),
        "hint --interactive --json",
        typed,
    );
    let last_rows: Vec<Value> = json_lines(&output.stdout)
        .iter()
        .map(|hint| hint["board"][3].clone())
        .collect();
    assert_eq!(
        json!(last_rows),
        json!([[0, 0, 0, 0], [2, 4, 2, 32], [0, 0, 0, 0], [0, 0, 0, 4]])
    );
    let said = String::from_utf8_lossy(&output.stderr);
    for words in [
        "up moves nothing",
        "Mistake at move 1: down",
        "Accuracy 100.0%: 1 best, 0 good",
    ] {
        assert!(said.contains(words), "{said}");
    }
}

/// The report on some games of `player`, which are left in `file`.
fn review(folder: &Path, file: &str, player: &str) -> Value {
    answers(
        folder,
        &format!("bench --seed 3 --record {file} {player}"),
        "",
    );
    answers(folder, &format!("report {file}"), "").remove(0)
}

#[test]
fn accuracy_and_level_rank_the_players_and_the_strongest_makes_no_mistake() {
    let folder = TempDir::new().unwrap();
    let reviews = [
        "--games 8 --strategy random",
        "--games 8 --strategy weighted-random",
        "--games 16 --strategy greedy",
        "--games 3 --depth 2 --evaluator heuristic",
        "--games 2 --until 2048 --depth 5 --evaluator risk",
    ]
    .map(|player| review(folder.path(), "game.jsonl", player));
    let accuracies = reviews
        .each_ref()
        .map(|review| review["accuracy"].as_f64().unwrap());
    assert!(accuracies.is_sorted_by(|a, b| a < b), "{accuracies:?}");
    assert_eq!(
        [&reviews[0]["level"], &reviews[4]["level"]],
        [&json!(512), &json!("bot")]
    );
    assert_eq!(reviews[4]["mistakes"], json!([]));
    let mut games = reviews[2]["trend"].as_array().unwrap().clone();
    games.sort_by_key(|game| game["score"].as_u64());
    let sum_of = |games: &[Value]| {
        games
            .iter()
            .map(|game| game["accuracy"].as_f64().unwrap())
            .sum::<f64>()
    };
    assert!(sum_of(&games[..8]) < sum_of(&games[8..]), "{games:?}");
    // A program's games say nothing of the user.
    assert_eq!(
        answers(folder.path(), &format!("hint {WRECKED_BY_DOWN}"), "")[0]["level"],
        2048
    );
}

#[test]
fn the_games_that_greedy_loses_show_early_mistakes_with_reasons() {
    let folder = TempDir::new().unwrap();
    let report = review(folder.path(), "game.jsonl", "--games 20 --strategy greedy");
    let mistakes = report["mistakes"].as_array().unwrap();
    let has_early_mistake = |game: &&Value| {
        let last_early_move = game["judged"].as_u64().map(|moves| moves - 21);
        let mut own = mistakes
            .iter()
            .filter(|mistake| mistake["game"] == game["game"]);
        own.any(|mistake| mistake["move"].as_u64() <= last_early_move)
    };
    assert!(
        report["trend"]
            .as_array()
            .unwrap()
            .iter()
            .filter(has_early_mistake)
            .count()
            >= 18
    );
    let explained = mistakes
        .iter()
        .filter(|mistake| mistake["reason"].is_string())
        .count();
    assert!(
        explained * 10 >= mistakes.len() * 9,
        "{explained} of {}",
        mistakes.len()
    );
    let counts = report["reasons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|kind| kind["count"].as_u64().unwrap());
    assert_eq!(counts.sum::<u64>(), explained as u64);
}

#[test]
fn the_coachs_records_are_reviewed_together_and_the_level_of_their_moves_is_remembered() {
    let folder = TempDir::new().unwrap();
    let refusal = run(folder.path(), "report", "");
    assert!(
        refusal.status.code() == Some(2)
            && String::from_utf8_lossy(&refusal.stderr).contains("play --coach")
    );

    let data_name = if cfg!(target_os = "linux") {
        ".local/share/bot2048"
    } else {
        "data"
    };
    let data = folder.path().join(data_name);
    let coached = data.join("coached");
    fs::create_dir_all(&coached).unwrap();
    for (number, strategy) in [(9, "random"), (10, "greedy")] {
        answers(
            folder.path(),
            &format!("bench --games 1 --strategy {strategy} --record game.jsonl"),
            "",
        );
        let record = fs::read_to_string(folder.path().join("game.jsonl")).unwrap();
        let by_hand = record.replace("\"move\"", "\"by_hand\":true,\"move\"");
        fs::write(coached.join(format!("game-{number}.jsonl")), by_hand).unwrap();
    }
    fs::write(coached.join("notes.txt"), "Keep the corner.").unwrap();
    let report = answers(folder.path(), "report", "").remove(0);
    let files = report["trend"]
        .as_array()
        .unwrap()
        .iter()
        .map(|game| json!([game["game"], game["file"]]));
    assert_eq!(
        files.collect::<Value>(),
        json!([[1, "game-9.jsonl"], [2, "game-10.jsonl"]])
    );
    assert!(coached.join("review.html").exists());
    let both = format!("{data_name}/coached/game-9.jsonl {data_name}/coached/game-10.jsonl");
    for named in [&format!("{data_name}/coached"), &both] {
        assert_eq!(
            answers(folder.path(), &format!("report {named}"), "")[0]["trend"],
            report["trend"]
        );
    }
    let with_notes = run(
        folder.path(),
        &format!("report {both} {data_name}/coached/notes.txt"),
        "",
    );
    assert_eq!(with_notes.status.code(), Some(2));

    let level = |flags: &str| {
        answers(folder.path(), &format!("hint {flags}{WRECKED_BY_DOWN}"), "")[0]["level"].clone()
    };
    assert_eq!(
        [level(""), level("--level BOT ")],
        [json!(512), json!("bot")]
    );
    let later_file = r#"{"version":2,"moves":900,"loss":0,"largest_tile":4096}"#;
    fs::write(data.join("level.json"), later_file).unwrap();
    answers(folder.path(), "report", "");
    assert_eq!(level(""), 2048);
    assert_eq!(
        fs::read_to_string(data.join("level.json")).unwrap(),
        later_file
    );
}

#[test]
fn a_3x3_board_is_said_to_be_judged_by_the_solution_only_if_that_holds_it() {
    let folder = TempDir::new().unwrap();
    let says_solution = |board: &str| {
        let output = run(folder.path(), &format!("hint --four-chance 1 {board}"), "");
        String::from_utf8_lossy(&output.stdout).contains("solution")
    };
    assert!(says_solution("4 4 0 / 0 0 0 / 0 0 0"));
    assert!(!says_solution("8192 4096 0 / 0 0 0 / 0 0 2"));
}
