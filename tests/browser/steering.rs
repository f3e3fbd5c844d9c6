//! The user at the controls: in a real terminal, by the hotkey, and through a config that is saved in mid-game.

use super::*;

fn record(stage: &Stage) -> Vec<Value> {
    json_lines(&fs::read(stage.path("record.jsonl")).unwrap_or_default())
        .into_iter()
        .skip(1)
        .collect()
}

fn await_moves(stage: &Stage, count: usize) {
    let before = stage.states().len();
    wait_for("some moves", || stage.states().len() >= before + count);
}

/// Waits for longer than a bot that was playing would take to move, and gives how many states the game has had.
fn count_at_rest(stage: &Stage) -> usize {
    thread::sleep(Duration::from_secs(2));
    stage.states().len()
}

fn move_by_hand(stage: &Stage) {
    let before = stage.states().len();
    let has_moved = |key: &&str| {
        stage.run(&format!("xdotool key {key} sleep 1"));
        stage.states().len() > before
    };
    assert!(["Down", "Right", "Up", "Left"].iter().any(has_moved));
}

#[test]
#[ignore = "needs Xvfb, Chromium and xterm"]
fn in_a_terminal_the_user_pauses_plays_steps_hands_back_and_stops_by_the_hotkey() {
    let mut stage = stage_with(1.0, original(None));
    let mut terminal = stage.command("xterm -geometry 40x30+920+20 -e sh -c");
    terminal
        .arg(r#"stty -g >before; "$0" play --record record.jsonl; status=$?; stty -g >after; echo $status >status"#);
    terminal.arg(env!("CARGO_BIN_EXE_bot2048"));
    stage.start(terminal);
    let [terminal, page] = ["1000 200", "60 600"];
    let click = |place: &str| {
        stage.run(&format!(
            "xdotool mousemove {place} sleep 0.1 click 1 sleep 0.5"
        ))
    };
    let tap = |key: &str| stage.run(&format!("xdotool keydown {key} sleep 0.1 keyup {key}"));
    await_moves(&stage, 10);

    click(terminal);
    tap("space");
    click(page);
    let paused_at = count_at_rest(&stage);
    (0..5).for_each(|_| move_by_hand(&stage));
    assert_eq!(count_at_rest(&stage), paused_at + 5);

    // The second one reaches the terminal only if the bot has given the focus back.
    click(terminal);
    for steps in 1..=2 {
        tap("n");
        wait_for("one move", || stage.states().len() >= paused_at + 5 + steps);
        assert_eq!(count_at_rest(&stage), paused_at + 5 + steps);
    }
    tap("space");
    await_moves(&stage, 5);

    tap("F8");
    assert_eq!(count_at_rest(&stage), count_at_rest(&stage));
    tap("F8");
    await_moves(&stage, 5);
    stage.run("xdotool keydown F8 sleep 2 keyup F8");
    let file = |name: &str| fs::read_to_string(stage.path(name)).unwrap_or_default();
    wait_for("the bot to stop", || !file("status").is_empty());
    assert_eq!(
        (file("status").trim(), file("after")),
        ("0", file("before"))
    );

    // A key that went to the terminal is in the record twice.
    let record = record(&stage);
    let mut recorded: Vec<&Value> = record.iter().map(|entry| &entry["board"]).collect();
    recorded.dedup();
    let states = stage.states();
    let stood: Vec<&Value> = states.iter().map(|state| &state[0]).collect();
    assert_eq!(recorded, stood[..stood.len() - 1]);
    let by_hand: Vec<&Value> = record
        .iter()
        .filter(|entry| entry["by_hand"] == true)
        .map(|entry| &entry["board"])
        .collect();
    assert_eq!(by_hand, stood[paused_at - 1..paused_at + 4]);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_home_that_is_saved_in_mid_game_draws_the_next_games_large_tiles() {
    let stage = stage_with(1.0, original(None));
    let seen = succeeded(&stage.bot("calibrate --json").output().unwrap()).remove(0);
    assert_eq!(
        succeeded(&stage.bot("hint --json").output().unwrap())[0]["board"],
        seen["board"]
    );
    let path = stage.path(".config/bot2048/config.toml");
    let calibrated = fs::read_to_string(&path).unwrap();
    let bot = stage
        .bot("play --json --record record.jsonl --games 2 --until 256")
        .spawn()
        .unwrap();
    let moved_home = calibrated.replacen("home = \"top-left\"", "home = \"bottom-right\"", 1);
    for text in [&calibrated.replacen("top-left", "upstairs", 1), &moved_home] {
        await_moves(&stage, 10);
        fs::write(&path, text).unwrap();
    }
    let output = bot.wait_with_output().unwrap();
    assert_eq!(judge(&stage, &output).len(), 2);
    assert!(
        said(&output, "last good config")
            && said(&output, "is \"upstairs\"")
            && said(&output, "In all 2 games")
    );
    assert!(said(&output, "home from \"top-left\" to \"bottom-right\"."));
    assert_eq!(fs::read_to_string(&path).unwrap(), moved_home);

    let next_game = record(&stage)
        .into_iter()
        .filter(|entry| entry["game"] == 2);
    let boards = next_game
        .map(|entry| serde_json::from_value::<[[u32; 4]; 4]>(entry["board"].clone()).unwrap());
    let largest = |board: &[[u32; 4]; 4]| *board.as_flattened().iter().max().unwrap();
    let (at_home, away): (Vec<_>, Vec<_>) = boards
        .filter(|board| largest(board) >= 64)
        .partition(|board| board[3][3] == largest(board));
    assert!(at_home.len() > away.len(), "{away:?}");
}
