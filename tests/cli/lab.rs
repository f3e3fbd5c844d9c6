//! Measuring, tuning and training.

use super::*;

#[test]
fn bench_is_reproducible_and_steered_by_the_config() {
    let folder = TempDir::new().unwrap();
    let bench = |flags: &str| {
        let result = answers(
            folder.path(),
            &format!("bench --no-tables --games 4 --depth 2 --until 2048 --record r.jsonl {flags}"),
            "",
        )
        .remove(0);
        let record = json_lines(&fs::read(folder.path().join("r.jsonl")).unwrap());
        assert_eq!(
            (&record[0]["version"], &result["moves"]),
            (&json!(1), &json!(record.len() - 1))
        );
        record
    };
    let plain = bench("--threads 1");
    assert!(plain == bench("--threads 3"));
    assert!(plain != bench("--seed 1") && plain != bench("--four-chance 0.5"));
    let users_config = answers(folder.path(), "config", "").remove(0);
    fs::write(
        users_config["path"].as_str().unwrap(),
        "heuristic.corner_order = 0",
    )
    .unwrap();
    assert!(plain != bench(""));
    // ./config.toml comes before the user's folder, and flags beat it.
    fs::write(folder.path().join("config.toml"), "search.depth = 1").unwrap();
    assert!(plain == bench(""));
}

#[test]
fn bench_starts_and_stops_where_it_is_told() {
    let result = &answers(
        TempDir::new().unwrap().path(),
        "bench --no-tables --games 3 --depth 2 --start FF00000000000000 --until 65536",
        "",
    )[0];
    assert_eq!(
        (&result["reached"]["65536"], &result["reached"]["131072"]),
        (&json!(1.0), &json!(0.0))
    );
    assert!(result["mean_score"].as_f64().unwrap() < 66_000.0);
}

#[test]
fn bench_plays_one_stage_from_late_starts_and_saves_where_games_entered_the_next() {
    let folder = TempDir::new().unwrap();
    let bench = |flags| {
        answers(
            folder.path(),
            &format!("bench --no-tables --depth 4 {flags}"),
            "",
        )
        .remove(0)
    };
    let first = bench("--games 20 --stage to-8192");
    let passed = (first["reached"]["8192"].as_f64().unwrap() * 20.0).round() as u32;
    assert!(passed > 0 && first["table_share"] == 0.0, "{first}");
    assert_eq!(
        first["stages"],
        json!([{ "name": "to-8192", "entered": 20, "passed": passed }])
    );
    assert_eq!(
        first["moves"],
        bench("--games 20 --until 8192")["moves"],
        "play stops at the stage's end"
    );

    let late = bench("--games 4 --stage before-32768");
    assert_eq!(
        [&late["stages"][0]["name"], &late["stages"][0]["entered"]],
        [&json!("before-32768"), &json!(4)]
    );
    assert_eq!(late["reached"]["16384"], 1.0, "{late}");

    bench("--games 2 --start CC00000000000000 --until 16384 --save-starts starts.txt");
    let hints = answers(
        folder.path(),
        "hint - --depth 1",
        fs::read(folder.path().join("starts.txt")).unwrap(),
    );
    assert!(
        hints.len() == 2
            && hints
                .iter()
                .all(|hint| hint["board"].to_string().contains("8192")),
        "{hints:?}"
    );
}

#[test]
fn tune_improves_poor_weights_resumes_and_spares_the_users_file() {
    let folder = TempDir::new().unwrap();
    let poor = "# mine\nsearch.evaluator = 'heuristic'\n[heuristic]\ncorner_order = 0 # off\nmonotonic = 0\nmerge_order = 0\nloss = 0\n";
    fs::write(folder.path().join("config.toml"), poor).unwrap();
    let tune = "tune --no-tables --depth 1 --games 30 --generations 6";
    assert_eq!(
        run(folder.path(), &format!("{tune} --out config.toml"), "")
            .status
            .code(),
        Some(2)
    );
    let first = answers(folder.path(), tune, "").remove(0);
    assert_eq!(run(folder.path(), tune, "").status.code(), Some(2));
    let second = answers(folder.path(), &format!("{tune} --resume"), "").remove(0);
    assert_eq!([&first["generations"], &second["generations"]], [6, 12]);
    assert_eq!(second["written"], true, "{second}");
    assert_eq!(
        fs::read_to_string(folder.path().join("config.toml")).unwrap(),
        poor
    );
    assert!(
        fs::read_to_string(folder.path().join("tuned.toml"))
            .unwrap()
            .contains(" # off\n")
    );

    let compare = |files: &str| {
        answers(
            folder.path(),
            &format!("compare {files} --no-tables --depth 1 --games 320"),
            "",
        )
        .remove(0)
    };
    assert_eq!(compare("config.toml tuned.toml")["better"], "b");
    let tie = compare("tuned.toml tuned.toml");
    assert_eq!(
        [&tie["better"], &tie["difference"], &tie["pairs"]],
        [&Value::Null, &json!(0.0), &json!(320)]
    );
}

#[test]
fn tune_keeps_the_veto_of_its_config_and_lowers_the_risk_that_the_weights_add() {
    let folder = TempDir::new().unwrap();
    let poor = "search.allowed_risk = 0.2\n[heuristic]\nempty = 1e5\n";
    fs::write(folder.path().join("config.toml"), poor).unwrap();
    let tuned = answers(folder.path(), "tune --generations 6", "").remove(0);
    let comparison = &tuned["comparison"];
    let [original, result] = ["a", "b"].map(|side| &comparison[side]);
    assert!(original["veto_share"].as_f64() > Some(0.0), "{tuned}");
    assert!(
        result["added_risk"].as_f64() < original["added_risk"].as_f64(),
        "{tuned}"
    );
    assert_eq!(
        [&comparison["basis"], &tuned["written"]],
        [&json!("risk"), &json!(true)]
    );
}

#[test]
fn the_tables_need_no_cache_folder_unless_they_are_built_for_other_odds() {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join(if cfg!(target_os = "linux") {
            ".cache"
        } else {
            "cache"
        }),
        "not a folder",
    )
    .unwrap();
    let is_built_in = |table: &Value| table["state"] == "ready" && table["built_in"] == true;
    assert!(
        answers(folder.path(), "tables build", "")
            .iter()
            .all(is_built_in)
    );
    assert_eq!(
        answers(folder.path(), "hint EDA8CB9765311200", "")[0]["table"],
        "six-512"
    );
    assert!(
        answers(folder.path(), "tables status --four-chance 0.5", "")
            .iter()
            .all(|table| table["state"] == "missing")
    );
    assert_eq!(
        run(folder.path(), "tables build --four-chance 0.5", "")
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn each_model_is_trained_resumed_and_played_and_a_damaged_one_is_refused() {
    let folder = TempDir::new().unwrap();
    let ask = |args: &str| answers(folder.path(), args, "").remove(0);
    for (kind, player) in [
        ("mlp", "--evaluator mlp"),
        ("neat", "--strategy neat"),
        (
            "ntuple --patterns 0123,0145",
            "--evaluator ntuple --strategy minimax",
        ),
        ("risk --out my.model", "--evaluator risk --model my.model"),
    ] {
        let train = format!("train {kind} --minutes 0.005");
        let (first, second) = (ask(&train), ask(&format!("{train} --resume")));
        assert!(
            second["steps"].as_u64() > first["steps"].as_u64()
                && second["seconds"].as_f64() >= Some(0.6)
        );
        assert!(
            fs::read_to_string(folder.path().join(second["curve"].as_str().unwrap()))
                .unwrap()
                .contains("<polyline")
        );
        let bench = format!("bench --games 2 --depth 2 {player}");
        assert_eq!(ask(&bench)["games"], 2);

        let model = folder.path().join(second["model"].as_str().unwrap());
        let mut bytes = fs::read(&model).unwrap();
        bytes[200] ^= 1;
        fs::write(&model, &bytes).unwrap();
        let output = run(folder.path(), &bench, "");
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains("checksum")
        );
        ask(&train);
        assert_eq!(fs::read(model.with_extension("model.old")).unwrap(), bytes);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_training_with_a_model_that_resumes() {
    use std::{
        io::{BufRead, BufReader},
        process::{Command, Stdio},
    };
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("n.model"), "").unwrap();
    let mut train = bot(
        folder.path(),
        "train ntuple --patterns 0123 --minutes 5 --out n.model",
    );
    let mut child = train
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("mean score"));
    Command::new("bash")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    assert!(lines.count() < 5, "it trained on");
    assert!(child.wait().unwrap().success());
    answers(
        folder.path(),
        "train ntuple --minutes 0.001 --out n.model --resume",
        "",
    );
}

#[test]
fn the_league_has_every_player_that_needs_no_model_and_each_search_doubles_random() {
    let rows = answers(
        TempDir::new().unwrap().path(),
        "league --games 6 --until 1024 --move-time 0.1 --no-tables",
        "",
    );
    let score = |player: &str| {
        rows.iter().find(|row| row["player"] == player).unwrap()["mean_score"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(rows.len(), 16);
    for strategy in ["expectimax", "minimax", "lookahead", "greedy"] {
        for player in [
            format!("{strategy}, heuristic"),
            format!("{strategy}, risk"),
        ] {
            assert!(score(&player) > 2.0 * score("random"), "{player}");
        }
    }
}

#[test]
fn without_a_model_the_mlp_says_that_the_heuristic_stands_in() {
    let hint = |flags| {
        run(
            TempDir::new().unwrap().path(),
            &format!("hint 1123000000000000 --depth 2 {flags}"),
            "",
        )
    };
    let (plain, stand_in) = (hint("--evaluator heuristic"), hint("--evaluator MLP"));
    assert!(
        plain.stdout == stand_in.stdout
            && String::from_utf8_lossy(&stand_in.stderr).contains("stands in")
    );
}

#[test]
fn the_bot_says_whether_the_risk_network_or_the_weights_are_in_use() {
    let folder = TempDir::new().unwrap();
    let hint = |config: &str, flags: &str| {
        fs::write(folder.path().join("config.toml"), config).unwrap();
        let output = run(
            folder.path(),
            &format!("hint 1123000000000000 --depth 2 {flags}"),
            "",
        );
        assert!(output.status.success(), "{output:?}");
        [output.stderr, output.stdout].map(|text| String::from_utf8(text).unwrap())
    };
    let [_, by_default] = hint("", "");
    assert!(
        by_default.contains("risk network vetoes") && !by_default.contains("Your settings"),
        "{by_default}"
    );
    let [_, by_weights] = hint("heuristic.empty = 90", "");
    assert!(
        by_weights.contains("risk network vetoes") && by_weights.contains("Your settings chose"),
        "{by_weights}"
    );
    let bench = run(folder.path(), "bench --games 1 --until 16 --json", "");
    assert!(
        String::from_utf8_lossy(&bench.stderr).contains("The weights choose"),
        "{bench:?}"
    );
    assert!(hint("", "--evaluator heuristic")[1].contains("Evaluator: the heuristic"));
    assert_eq!(
        hint("heuristic.empty = 90", "--evaluator risk")[1],
        hint("", "--evaluator risk")[1]
    );
    // A config may keep a model for an evaluator that only a flag asks for.
    let [said, with_model] = hint("search.model = 'ntuple.model'", "");
    assert!(
        said.contains("not used") && with_model == by_default,
        "{said}{with_model}"
    );
}

#[test]
fn other_sizes_are_typed_benched_recorded_and_reported() {
    let folder = TempDir::new().unwrap();
    let hint = &answers(
        folder.path(),
        "hint --depth 2 1048576 1048576 . . . / 2 . . . . / . . . . .",
        "",
    )[0];
    assert_eq!(
        hint["moves"]["left"]["after"],
        json!([[2097152, 0, 0, 0, 0], [2, 0, 0, 0, 0], [0, 0, 0, 0, 0]])
    );

    let bench = &answers(
        folder.path(),
        "bench --size 5x5 --games 2 --depth 1 --until 512 --record five.jsonl",
        "",
    )[0];
    assert_eq!(bench["reached"]["512"], 1.0);
    assert!(
        run(folder.path(), "report five.jsonl --out five.html", "")
            .status
            .success()
    );
    let first_move = &json_lines(&fs::read(folder.path().join("five.jsonl")).unwrap())[1];
    assert_eq!(first_move["board"].as_array().unwrap().len(), 5);

    let refused = run(folder.path(), "bench --size 5x5 --strategy minimax", "");
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("only 4x4")
    );
}

#[test]
fn three_by_three_is_solved_once_and_then_played_from_the_cache() {
    let folder = TempDir::new().unwrap();
    let [first, second] = [(); 2].map(|()| {
        run(
            folder.path(),
            "bench --size 3x3 --until 64 --games 200 --seed 1 --json",
            "",
        )
    });
    let has_solved = |output: &Output| String::from_utf8_lossy(&output.stderr).contains("Solved");
    assert_eq!([&first, &second].map(has_solved), [true, false]);
    for output in [first, second] {
        assert_eq!(json_lines(&output.stdout)[0]["reached"]["64"], 1.0);
    }
}
