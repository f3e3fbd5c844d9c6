//! Undisturbed play on X11.

use std::{io::Write, process::Stdio};

use super::*;

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn both_games_are_played_through_their_win_overlay() {
    for page in [original, demo_page] {
        let summary = &play(&stage_with(1.0, page(Some(ABOUT_TO_WIN))), "--max-moves 25")[0];
        assert_eq!(
            [&summary["end"], &summary["moves"], &summary["max_tile"]],
            [&json!("max-moves"), &json!(25), &json!(2048)]
        );
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_game_that_takes_only_swipes_is_played_through_its_win_overlay_after_the_users_own_swipe() {
    let stage = stage_with(1.0, pages::swiped(TWO_1024S));
    let bot = Running::start(&stage, "--max-moves 20");
    bot.await_words("Paused: the board has not answered a key");
    stage.run("xdotool mousemove 450 350 sleep 0.2 mousedown 1 sleep 0.1 mousemove 450 550 sleep 0.1 mouseup 1");
    let summary = &judge(&stage, &bot.finish())[0];
    assert_eq!([&summary["moves"], &summary["max_tile"]], [20, 2048]);
    assert_eq!(stage.states().last().unwrap()[2], false);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_lost_game_is_restarted() {
    let summaries = play(
        &stage_with(1.0, demo_page(Some(ABOUT_TO_LOSE))),
        "--games 2 --until 2048 --max-moves 8",
    );
    assert_eq!(
        summaries
            .iter()
            .map(|summary| &summary["end"])
            .collect::<Vec<_>>(),
        ["game-over", "max-moves"]
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_original_is_calibrated_and_played_on_a_doubled_desktop() {
    let stage = stage_with(2.0, original(None));
    let mine = "# mine\n[heuristic]\nempty = 900 # tuned\n";
    fs::write(stage.path("config.toml"), mine).unwrap();
    let reading = &succeeded(
        &stage
            .bot("calibrate --json --preview seen.png")
            .output()
            .unwrap(),
    )[0];
    assert_eq!(reading["board"], stage.states()[0][0]);
    assert!((990..=1010).contains(&reading["rect"][2].as_u64().unwrap()));
    assert!(image::open(stage.path("seen.png")).is_ok());
    let config = || fs::read_to_string(stage.path("config.toml")).unwrap();
    let calibrated = config();
    assert!(
        calibrated.starts_with(mine) && calibrated.contains("[calibration.colours]\nempty = \"#c"),
        "{calibrated}"
    );
    assert_eq!(play(&stage, "--until 16")[0]["end"], "until");
    assert_eq!(config(), calibrated);
    let palette = fs::read_dir(stage.path(".local/share/bot2048/palettes"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let learned = fs::read_to_string(palette.path()).unwrap();
    assert!(
        learned.contains("\n8 = { colour = \"#f2b179\""),
        "{learned}"
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn pointing_at_two_corners_calibrates() {
    let stage = stage_with(1.0, demo_page(None));
    let found = succeeded(&stage.bot("calibrate --json").output().unwrap()).remove(0);
    let [x, y, width, height]: [i32; 4] = serde_json::from_value(found["rect"].clone()).unwrap();
    let mut bot = stage
        .bot("calibrate --json --point --config pointed.toml")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut prompts = std::io::BufRead::lines(std::io::BufReader::new(bot.stderr.take().unwrap()));
    for corner in [[x + width + 6, y - 4], [x + 5, y + height - 7]] {
        assert!(prompts.next().unwrap().unwrap().contains("press Enter"));
        stage.run(&format!("xdotool mousemove {} {}", corner[0], corner[1]));
        bot.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    }
    let pointed = succeeded(&bot.wait_with_output().unwrap()).remove(0);
    assert_eq!(
        [&pointed["board"], &pointed["rect"]],
        [&found["board"], &found["rect"]]
    );
    assert!(stage.path("pointed.toml").exists());
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_demo_opens_its_own_browser_and_an_empty_desktop_is_an_error() {
    let stage = Stage::x11(1.0);
    fs::write(stage.path("config.toml"), "play.patience_s = 1").unwrap();
    let output = stage.bot("play --no-tables").output().unwrap();
    assert!(output.status.code() == Some(1) && said(&output, "no 2048 board"));
    let summary = &succeeded(
        &stage
            .bot("demo --no-tables --json --max-moves 12 --screenshot end.png")
            .output()
            .unwrap(),
    )[0];
    assert_eq!(summary["moves"], 12);
    assert_eq!(
        succeeded(&stage.bot("read end.png --json").output().unwrap())[0]["board"],
        summary["board"]
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_demo_page_takes_swipes_and_space_after_a_click_on_new_game_keeps_the_game() {
    let stage = stage_with(1.0, demo_page(Some(TWO_1024S)));
    let found = succeeded(&stage.bot("calibrate --json").output().unwrap()).remove(0);
    let [x, y, width, _]: [i32; 4] = serde_json::from_value(found["rect"].clone()).unwrap();
    stage.run(&format!(
        "xdotool mousemove {} {} sleep 0.3 click 1",
        x + width - 50,
        y - 55
    ));
    wait_for("a new game", || stage.states().len() == 2);
    stage.run("xdotool key space Return space sleep 0.5");
    assert_eq!(stage.states().len(), 2);
    assert_eq!(play(&stage, "--input drags --max-moves 6")[0]["moves"], 6);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_demo_plays_on_from_a_given_board_of_any_size() {
    let stage = Stage::x11(1.0);
    let mut demo = stage.bot("demo --no-tables --json --max-moves 2 --record record.jsonl --start");
    succeeded(
        &demo
            .arg("4096 64 8 2 . / 16 4 . . . / . . . . 2")
            .output()
            .unwrap(),
    );
    assert_eq!(
        json_lines(&fs::read(stage.path("record.jsonl")).unwrap())[1]["board"],
        json!([[4096, 64, 8, 2, 0], [16, 4, 0, 0, 0], [0, 0, 0, 0, 2]])
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn each_pace_plays_on_a_second_monitor_at_a_fractional_scale() {
    for pace in ["careful", "fast", "turbo"] {
        let stage = stage_with(1.25, original(None));
        stage.run("xrandr --setmonitor side 300/80x500/130+1200+0 screen");
        stage.run("xrandr --setmonitor game 1100/290x1150/300+100+100 none");
        wait_for("the doctor to see the board", || {
            let checks = succeeded(&stage.bot("doctor --json").output().unwrap());
            let detail = |name: &str| {
                checks.iter().find(|check| check["check"] == name).unwrap()["detail"].to_string()
            };
            assert!(
                detail("monitors").contains("100,100,1100,1150"),
                "{checks:?}"
            );
            detail("board").contains("] at ")
        });
        assert_eq!(stage.states().len(), 1, "the doctor made a move");
        assert_eq!(
            play(&stage, &format!("--max-moves 30 --pace {pace}"))[0]["moves"],
            30
        );
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn every_strategy_and_evaluator_plays_the_demo_page() {
    let stage = stage_with(1.0, demo_page(None));
    for kind in ["mlp", "neat", "ntuple --patterns 0123"] {
        succeeded(
            &stage
                .bot(&format!("train {kind} --minutes 0.002 --json"))
                .output()
                .unwrap(),
        );
    }
    let strategies = [
        "random",
        "weighted-random",
        "neat",
        "rollout",
        "greedy",
        "lookahead",
        "minimax",
        "expectimax",
    ];
    let players = strategies
        .map(|name| format!("--strategy {name}"))
        .into_iter();
    for player in
        players.chain(["heuristic", "mlp", "ntuple"].map(|name| format!("--evaluator {name}")))
    {
        let summary = &succeeded(
            &stage
                .bot(&format!("play --no-tables --json --max-moves 4 {player}"))
                .output()
                .unwrap(),
        )[0];
        wait_for(&player, || {
            stage.states().last().unwrap()[0] == summary["board"]
        });
        assert_eq!(summary["moves"], 4);
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_demo_is_played_at_another_size() {
    let stage = Stage::x11(1.0);
    let summary = &succeeded(
        &stage
            .bot("demo --size 6x5 --json --max-moves 25 --screenshot end.png")
            .output()
            .unwrap(),
    )[0];
    let rows = summary["board"].as_array().unwrap();
    assert_eq!(
        json!([
            summary["moves"],
            summary["resyncs"],
            rows[0].as_array().unwrap().len(),
            rows.len()
        ]),
        json!([25, 0, 6, 5])
    );
    assert_eq!(
        succeeded(&stage.bot("read end.png --json").output().unwrap())[0]["board"],
        summary["board"]
    );
}
