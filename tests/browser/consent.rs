//! No key or click goes to anything but the game, above all round its win and its end.

use super::{intruder::Intruder, *};

/// Longer than any wait after which the bot could take a win screen for the end.
const DISTURBANCE: Duration = Duration::from_secs(14);
/// Counts every key and click that a page gets.
const COUNT_ACTS: &str = "; window.acts = 0; ['keydown', 'mousedown'].forEach(type => addEventListener(type, event => acts += !event.ctrlKey, true))";
const BOARD_SCORE_AND_ACTS: &str =
    "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, acts]";

fn counting_original(start: &str) -> Page {
    let page = original(Some(start));
    Page {
        setup: page.setup + COUNT_ACTS,
        truth: BOARD_SCORE_AND_ACTS,
        ..page
    }
}

/// Plays two games from two 1024s. `disturb` is called at the win, and returns once the game is
/// back. The first game must get nothing meanwhile, and both must be played to their limit.
fn play_through(stage: &Stage, pause: &str, disturb: impl FnOnce()) {
    let bot = Running::start(stage, "--games 2 --max-moves 12");
    let latest = || stage.states().pop().unwrap();
    wait_for("the win", || latest()[0].to_string().contains("2048"));
    let at_win = latest();
    disturb();
    assert_eq!(latest(), at_win);
    let output = bot.finish();
    let summaries = judge(stage, &output);
    let outcome = |summary: &Value| {
        json!([
            summary["end"],
            summary["moves"],
            summary["max_tile"] == 2048
        ])
    };
    assert_eq!(
        summaries.iter().map(outcome).collect::<Vec<_>>(),
        [
            json!(["max-moves", 12, true]),
            json!(["max-moves", 12, false])
        ]
    );
    assert!(said(&output, pause));
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn another_game_in_a_second_tab_is_left_alone() {
    let mut stage = Stage::x11(1.0);
    stage.open_in_tab(counting_original(TWO_1024S));
    let other = stage.open_second_tab(counting_original(
        "[4096,512,64,8, 4,16,2,0, 2,0,0,0, 0,0,0,0]",
    ));
    stage.run("xdotool sleep 1 key ctrl+1 sleep 1");
    play_through(&stage, "Paused: the board in sight is not the game", || {
        stage.run("xdotool key ctrl+2");
        thread::sleep(DISTURBANCE);
        stage.run("xdotool key ctrl+1");
    });
    assert_eq!(other.lock().unwrap().len(), 1, "{other:?}");
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_blanker_and_a_window_that_grabs_the_keyboard_get_nothing() {
    for (intrude, pause) in [
        (
            Intruder::blanker as fn(&str) -> Intruder,
            "Paused: the display is asleep",
        ),
        (
            Intruder::keyboard_grabber,
            "Paused: a menu, a prompt or a lock screen",
        ),
    ] {
        let stage = stage_with(1.0, counting_original(TWO_1024S));
        play_through(&stage, pause, || {
            let intruder = intrude(&stage.get("DISPLAY"));
            thread::sleep(DISTURBANCE);
            assert_eq!(intruder.leave(), 0);
        });
    }
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_dialog_on_the_win_overlay_is_not_clicked_whatever_its_button_says() {
    let mut page = counting_original(TWO_1024S);
    page.setup += "; document.querySelector('.game-container').insertAdjacentHTML('beforeend', `<div id=offer hidden
        style='position:absolute; z-index:999; left:90px; top:150px; padding:40px 90px; background:#fff'><button
        style='font:bold 18px sans-serif; border:0; padding:11px 20px; background:#1a73e8; color:#fff'>Continue</button></div>`);
        addEventListener('keydown', () => setTimeout(() => { offer.hidden = false; setTimeout(() => offer.remove(), 9000) }, 400), { once: true })";
    let stage = stage_with(1.0, page);
    play_through(&stage, "Paused: the board is covered", || {
        thread::sleep(Duration::from_secs(8))
    });
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_field_that_shows_only_a_caret_gets_one_arrow_while_dropped_keys_are_repeated() {
    let mut page = original(None);
    page.setup += "; document.body.insertAdjacentHTML('beforeend', `<input id=field style='position:fixed; left:10px; top:400px; width:120px; outline:0'>`);
        window.typed = 0; let keys = 0;
        // A key that is left to the browser scrolls the page, and the bot then rightly waits for the user.
        const swallow = event => { event.preventDefault(); event.stopImmediatePropagation() };
        field.onkeydown = event => { typed++; swallow(event) };
        addEventListener('keydown', event => {
          if (++keys % 9 === 0) swallow(event);
          if (keys === 20) setTimeout(() => { field.focus(); setTimeout(() => field.blur(), 10000) });
        }, true)";
    page.truth = "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, typed]";
    let stage = stage_with(1.0, page);
    let output = Running::start(&stage, "--max-moves 30").finish();
    assert_eq!(judge(&stage, &output)[0]["moves"], 30);
    assert_eq!(stage.states().last().unwrap()[2], 1);
    assert_eq!(
        String::from_utf8_lossy(&output.stderr)
            .matches("Paused")
            .count(),
        1
    );
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn letters_are_sent_only_after_the_user_has_moved_with_one() {
    let mut page = original(Some("[0,0,0,0, 0,2,0,0, 0,0,4,0, 0,0,0,0]"));
    page.setup += "; window.letters = 0;
        addEventListener('keydown', event => event.key.length > 1 ? (event.preventDefault(), event.stopImmediatePropagation()) : letters++, true)";
    page.truth = "[[0,1,2,3].map(y => game.grid.cells.map(column => column[y]?.value ?? 0)), game.score, letters]";
    let stage = stage_with(1.0, page);
    let bot = Running::start(&stage, "--max-moves 10");
    bot.await_words("Paused: the board has not answered a key");
    assert_eq!(stage.states().len(), 1);
    stage.run("xdotool keydown s sleep 0.4 keyup s");
    let output = bot.finish();
    assert_eq!(judge(&stage, &output)[0]["moves"], 10);
    assert_eq!(stage.states().last().unwrap()[2], 10);
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn games_may_start_from_one_that_is_over_and_a_restart_by_the_user_ends_one() {
    let stage = stage_with(1.0, original(Some(ABOUT_TO_LOSE)));
    stage.run("xdotool sleep 1 key Right sleep 2.5");
    let bot = Running::start(&stage, "--games 1 --max-moves 30 --delay 100");
    wait_for("some moves of a new game", || stage.states().len() > 20);
    stage.run("xdotool key r");
    let summaries = judge(&stage, &bot.finish());
    assert_eq!(
        summaries
            .iter()
            .map(|summary| &summary["end"])
            .collect::<Vec<_>>(),
        ["interrupted", "max-moves"]
    );
    assert_eq!(
        json_lines(&fs::read(stage.path("record.jsonl")).unwrap())
            .last()
            .unwrap()["game"],
        2
    );
}
