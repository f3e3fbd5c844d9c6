//! Native Wayland windows under headless sway.

use super::*;

#[test]
#[ignore = "needs sway and Chromium"]
fn two_hundred_moves_match_the_page_and_no_key_is_doubled() {
    let mut stage = Stage::sway("output * mode 1000x1000");
    let mut page = original(None);
    page.setup += "; window.keys = 0; addEventListener('keydown', () => keys++, true)";
    page.truth = "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, keys]";
    stage.open(page);
    let summary = &play(&stage, "--max-moves 200")[0];
    let states = stage.states();
    assert_eq!(
        [
            &summary["moves"],
            &summary["resyncs"],
            &states.last().unwrap()[2]
        ],
        [200, 0, 200]
    );
    assert_eq!(states.len(), 201);
}

#[test]
#[ignore = "needs sway and Chromium"]
fn the_win_is_clicked_through_on_a_scaled_second_monitor_and_a_lost_focus_pauses() {
    let mut stage = Stage::sway("output HEADLESS-1 mode 400x300");
    stage.run("swaymsg create_output");
    stage.run("swaymsg output HEADLESS-2 mode 1200x1350 scale 1.5");
    stage.run("swaymsg focus output HEADLESS-2");
    stage.open(original(Some(ABOUT_TO_WIN)));
    let bot = stage
        .bot("play -v --no-tables --json --record record.jsonl --max-moves 40")
        .spawn()
        .unwrap();
    wait_for("moves beyond the win", || stage.states().len() > 20);
    stage.run("swaymsg focus output HEADLESS-1");
    thread::sleep(Duration::from_secs(3));
    stage.run("swaymsg focus output HEADLESS-2");
    let output = bot.wait_with_output().unwrap();
    assert_eq!(judge(&stage, &output)[0]["max_tile"], 2048);
    assert!(said(&output, "Paused: another window"));
}
