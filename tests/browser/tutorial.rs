//! Follows docs/tutorial.md as a reader would.

use super::*;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

/// The text of each fenced block, after its kind.
fn blocks() -> impl Iterator<Item = (&'static str, &'static str)> {
    TUTORIAL
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
}

/// Runs a block's command. Where a fixed depth makes the output the same every time, it must be the
/// block's.
fn run_command(stage: &Stage, block: &str) {
    let (command, shown) = block
        .strip_prefix("$ bot2048 ")
        .unwrap()
        .split_once('\n')
        .unwrap();
    let mut bot = stage.bot("");
    for (at, part) in command.split('"').enumerate() {
        if at % 2 == 0 {
            bot.args(part.split_whitespace())
        } else {
            bot.arg(part)
        };
    }
    let output = bot.output().unwrap();
    let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert!(output.status.success(), "{command}: {printed}");
    if command.starts_with("hint") || command.starts_with("compare") {
        for line in shown
            .lines()
            .filter(|&line| line != "..." && !line.starts_with("CPU a move"))
        {
            assert!(
                printed.contains(line),
                "{command} did not print `{line}`:\n{printed}"
            );
        }
    }
}

/// Makes the change of one line that a block shows.
fn edit_config(stage: &Stage, block: &str) {
    let [old, new] = ['-', '+'].map(|mark| {
        block
            .lines()
            .find_map(|line| line.strip_prefix(mark))
            .unwrap()
    });
    let config = fs::read_to_string(stage.path("config.toml")).unwrap();
    assert!(config.contains(old), "config.toml lacks `{old}`");
    fs::write(stage.path("config.toml"), config.replacen(old, new, 1)).unwrap();
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_commands_of_the_tutorial_work_and_print_what_it_shows() {
    let stage = stage_with(1.0, original(None));
    assert!(blocks().filter(|&(kind, _)| kind == "console").count() >= 4);
    for (kind, block) in blocks() {
        match kind {
            "console" => run_command(&stage, block),
            "diff" => edit_config(&stage, block),
            _ => assert_eq!(kind, "text"),
        }
    }
    // The last game was played with the new home.
    let board: [[u32; 4]; 4] = serde_json::from_value(
        succeeded(&stage.bot("hint --json").output().unwrap())[0]["board"].clone(),
    )
    .unwrap();
    let sum = |rows: &[[u32; 4]]| rows.as_flattened().iter().sum::<u32>();
    assert!(sum(&board[2..]) > sum(&board[..2]), "{board:?}");
}
