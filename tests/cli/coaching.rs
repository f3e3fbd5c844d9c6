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

#[test]
fn accuracy_ranks_the_players_and_the_strongest_does_not_blunder() {
    let folder = TempDir::new().unwrap();
    let review = |player: &str| {
        answers(
            folder.path(),
            &format!("bench --games 3 --until 2048 --seed 3 --record game.jsonl {player}"),
            "",
        );
        answers(folder.path(), "report game.jsonl", "").remove(0)
    };
    let reviews = [
        "--strategy random",
        "--strategy greedy",
        "--depth 2 --evaluator heuristic",
        "--depth 2 --evaluator risk",
        "--depth 5 --evaluator risk",
    ]
    .map(review);
    let accuracies = reviews
        .each_ref()
        .map(|review| review["accuracy"].as_f64().unwrap());
    assert!(accuracies.is_sorted_by(|a, b| a < b), "{accuracies:?}");
    assert_ne!(reviews[0]["mistakes"], json!([]));
    assert_eq!(reviews[4]["mistakes"], json!([]));
}
