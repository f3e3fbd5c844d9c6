//! Debian's terminal game in xterm, judged by the text that it writes.

use super::*;

/// Each board that the game has drawn, with its score.
fn screens(stage: &Stage) -> Vec<Value> {
    let log = fs::read(stage.path("screen.log")).unwrap_or_default();
    let screen = |drawn: &str| {
        let text = console::strip_ansi_codes(drawn);
        let mut lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let score: u64 = lines.next()?.get(1)?.parse().ok()?;
        // An empty cell is a dot.
        let row = |words: Vec<&str>| words.iter().map(|word| word.parse().unwrap_or(0)).collect::<Vec<u32>>();
        let rows: Vec<_> = lines.filter(|words| words.len() == 4).map(row).take(4).collect();
        Some(json!([rows, score]))
    };
    String::from_utf8_lossy(&log).split("\x1b[H").filter_map(screen).collect()
}

#[test]
#[ignore = "needs Xvfb, xterm and Debian's 2048"]
fn a_terminal_game_is_played_for_200_moves() {
    let mut stage = Stage::x11(1.0);
    stage.set("LC_ALL", "C.UTF-8");
    stage.launch("xterm -fa Monospace -fs 12 -e script -qf -c /usr/games/2048 screen.log");
    wait_for("the game", || !screens(&stage).is_empty());
    let output = stage.bot("play -v --json --record record.jsonl --max-moves 200").output().unwrap();
    let summary = &judge_by(&stage, &output, || screens(&stage))[0];
    assert_eq!([&summary["moves"], &summary["resyncs"]], [200, 0]);
}
