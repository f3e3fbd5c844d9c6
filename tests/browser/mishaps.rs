//! What a person, or a crash, does to a game under way on X11.

use std::process::{Child, Stdio};

use super::*;

fn start_playing(stage: &Stage) -> Child {
    let bot = stage
        .bot("play --no-tables --json --record record.jsonl")
        .spawn()
        .unwrap();
    await_moves(stage);
    bot
}

fn await_moves(stage: &Stage) {
    let before = stage.states().len();
    wait_for("some moves", || stage.states().len() > before + 8);
}

fn keys_sent(stage: &Stage) -> usize {
    json_lines(&fs::read(stage.path("record.jsonl")).unwrap()).len() - 1
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_focus_is_taken_once_and_never_fought_for_and_ctrl_c_gives_the_summary() {
    let mut stage = stage_with(1.0, original(None));
    let open_other_window = |stage: &mut Stage, log: &str| {
        let mut xev =
            stage.command("stdbuf -oL xev -event keyboard -event focus -geometry 90x90-0-0");
        xev.stdout(fs::File::create(stage.path(log)).unwrap());
        stage.start(xev);
        wait_for("the other window", || {
            fs::read_to_string(stage.path(log))
                .unwrap()
                .contains("FocusIn")
        });
    };
    open_other_window(&mut stage, "terminal.log");
    let bot = start_playing(&stage);
    assert!(
        !fs::read_to_string(stage.path("terminal.log"))
            .unwrap()
            .contains("KeyPress")
    );
    open_other_window(&mut stage, "thief.log");
    thread::sleep(Duration::from_secs(3));
    signal("INT", bot.id().to_string());
    let output = bot.wait_with_output().unwrap();
    assert_eq!(judge(&stage, &output)[0]["end"], "interrupted");
    assert!(said(&output, "Paused"));
    // One key may be on its way at the moment of the change.
    let stolen = fs::read_to_string(stage.path("thief.log")).unwrap();
    assert!(
        stolen.matches("KeyPress").count() <= 1 && !stolen.contains("FocusOut"),
        "{stolen}"
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn the_address_bar_and_another_tab_get_one_key_at_most_and_zooming_is_followed() {
    let mut stage = Stage::x11(1.0);
    stage.open_in_tab(original(None));
    let bot = start_playing(&stage);
    let unanswered = || keys_sent(&stage) + 1 - stage.states().len();
    // With the mouse: a modifier key would change the meaning of the bot's keys too.
    let [address_bar, new_tab, first_tab, page] = ["650 62", "295 20", "150 20", "60 600"];
    let click = |place: &str| stage.run(&format!("xdotool mousemove {place} sleep 0.1 click 1"));
    for (strays, (away, back)) in (1..).zip([(address_bar, page), (new_tab, first_tab)]) {
        click(away);
        thread::sleep(Duration::from_secs(2));
        let moves = stage.states().len();
        thread::sleep(Duration::from_secs(3));
        assert!(
            stage.states().len() == moves && unanswered() <= strays,
            "{} keys astray",
            unanswered()
        );
        click(back);
        await_moves(&stage);
    }
    stage.run("xdotool key ctrl+minus");
    await_moves(&stage);
    signal("INT", bot.id().to_string());
    let output = bot.wait_with_output().unwrap();
    assert_eq!(judge(&stage, &output)[0]["end"], "interrupted");
    assert!(said(&output, "Paused: the address bar or another tab"));
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_closed_browser_and_a_lost_display_leave_a_summary_a_record_and_a_dump() {
    for (program, reason) in [
        ("chromium", "window was closed"),
        ("Xvfb", "display no longer answers"),
    ] {
        let stage = stage_with(1.0, original(None));
        let bot = start_playing(&stage);
        stage.end(program);
        let output = bot.wait_with_output().unwrap();
        let (summary, message) = (
            &json_lines(&output.stdout)[0],
            String::from_utf8_lossy(&output.stderr),
        );
        assert!(
            output.status.code() == Some(1) && message.contains(reason),
            "{message}"
        );
        assert!(
            summary["end"] == "lost-board"
                && summary["moves"].as_u64().unwrap() <= keys_sent(&stage) as u64
        );
        let replay = message
            .split("see them with: bot2048 ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap();
        assert!(!succeeded(&stage.bot(&format!("{replay} --json")).output().unwrap()).is_empty());
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_record_that_runs_out_of_room_is_named_and_is_no_lost_board() {
    let stage = stage_with(1.0, original(None));
    let mut bot = stage.command("bash -c");
    bot.arg(r#"trap '' XFSZ; ulimit -f 1; exec "$0" play --json --record record.jsonl"#)
        .arg(env!("CARGO_BIN_EXE_bot2048"));
    let output = bot
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && said(&output, "cannot write the record")
            && !said(&output, "frames")
    );
    assert_eq!(json_lines(&output.stdout)[0]["end"], "interrupted");
    assert_eq!(
        succeeded(&stage.bot("report record.jsonl --json").output().unwrap())[0]["games"],
        1
    );
}
