//! Debian's terminal game in xterm, judged by the text that it writes.

use super::*;

/// Each board that the game has drawn, with its score.
fn screens(stage: &Stage) -> Vec<Value> {
    let log = fs::read(stage.path("screen.log")).unwrap_or_default();
    let screen = |drawn: &str| {
        let text = console::strip_ansi_codes(drawn);
        let mut lines = text
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>());
        let score: u64 = lines.next()?.get(1)?.parse().ok()?;
        // An empty cell is a dot.
        let row = |words: Vec<&str>| {
            words
                .iter()
                .map(|word| word.parse().unwrap_or(0))
                .collect::<Vec<u32>>()
        };
        let rows: Vec<_> = lines
            .filter(|words| words.len() == 4)
            .map(row)
            .take(4)
            .collect();
        Some(json!([rows, score]))
    };
    String::from_utf8_lossy(&log)
        .split("\x1b[H")
        .filter_map(screen)
        .collect()
}

#[test]
#[ignore = "needs Xvfb, xterm and Debian's 2048"]
fn a_terminal_game_is_played_for_200_moves() {
    let mut stage = Stage::x11(1.0);
    stage.set("LC_ALL", "C.UTF-8");
    stage.launch("xterm -fa Monospace -fs 12 -e script -qf -c /usr/games/2048 screen.log");
    wait_for("the game", || !screens(&stage).is_empty());
    let output = stage
        .bot("play -v --json --record record.jsonl --max-moves 200")
        .output()
        .unwrap();
    let summary = &judge_by(&stage, &output, || screens(&stage))[0];
    assert_eq!([&summary["moves"], &summary["resyncs"]], [200, 0]);
}

#[test]
#[ignore = "needs Xvfb, xterm and Debian's 2048"]
fn when_a_terminal_game_quits_one_arrow_at_most_reaches_what_follows_it() {
    let mut stage = Stage::x11(1.0);
    stage.set("LC_ALL", "C.UTF-8");
    let mut terminal = stage.command("xterm -fa Monospace -fs 12 -e sh -c");
    // What follows shows no sign of the keys that it gets.
    terminal.arg("sh -c 'echo $$ >pid; exec /usr/games/2048'; stty -icanon -echo; exec cat >typed");
    stage.start(terminal);
    let bot = Running::start(&stage, "--pace turbo");
    bot.await_words("move 15:");
    signal(
        "KILL",
        fs::read_to_string(stage.path("pid"))
            .unwrap()
            .trim()
            .to_owned(),
    );
    bot.await_words("Paused: the game no longer answers");
    signal("INT", bot.id().to_string());
    bot.finish();
    let typed = fs::read(stage.path("typed")).unwrap();
    assert!(
        typed.iter().filter(|&&byte| byte == 0x1b).count() <= 1,
        "{typed:?}"
    );
}
