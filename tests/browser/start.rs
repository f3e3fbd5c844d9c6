//! Before any board has answered a key, and what a run holds on to while it lasts.

use x11rb::{
    connection::Connection,
    protocol::{screensaver, xproto::ConnectionExt},
};

use super::*;

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn a_picture_of_a_board_gets_one_arrow_and_no_press_of_the_mouse_and_a_second_bot_does_not_start() {
    let mut page = original(None);
    page.setup += "; window.acts = [];
        ['keydown', 'mousedown'].forEach(type => addEventListener(type, event => {
          acts.push(type); event.preventDefault(); event.stopImmediatePropagation();
        }, true))";
    page.truth = "acts";
    let stage = stage_with(1.0, page);
    let (connection, screen) = x11rb::connect(Some(&stage.get("DISPLAY"))).unwrap();
    let is_blanked = || {
        let info =
            screensaver::query_info(&connection, connection.setup().roots[screen].root).unwrap();
        info.reply().unwrap().state == u8::from(screensaver::State::ON)
    };
    let bot = Running::start(&stage, "");
    bot.await_words("Paused: the board has not answered a key");
    connection
        .set_screen_saver(1, 0, Default::default(), Default::default())
        .unwrap()
        .check()
        .unwrap();

    let second = stage.bot("play").output().unwrap();
    assert!(
        second.status.code() == Some(1) && said(&second, "another bot2048 is playing"),
        "{second:?}"
    );
    thread::sleep(Duration::from_secs(7));
    assert!(!is_blanked());
    signal("INT", bot.id().to_string());
    bot.finish();
    assert_eq!(stage.states().pop().unwrap(), json!(["keydown"]));
    wait_for("the screen saver", is_blanked);
}

#[test]
#[ignore = "needs Xvfb, Chromium and xterm"]
fn the_bots_own_print_is_left_for_the_game_that_comes_into_sight() {
    let mut stage = Stage::x11(1.0);
    let print = "   2        .        .        .\n   .        .        .        2\n   8        4        2        .\n   64       4        2        .\n";
    fs::write(stage.path("print.txt"), format!("\n{print}\n")).unwrap();
    let mut terminal = stage.command("xterm -fa Monospace -fs 12 -geometry 40x10+300+300 -e sh -c");
    terminal.arg("cat print.txt; stty -echo; sleep 300");
    stage.start(terminal);
    let bot = Running::start(&stage, "--max-moves 8");
    bot.await_words("Paused: the board has not answered a key");
    stage.open(original(None));
    let summaries = judge(&stage, &bot.finish());
    assert_eq!((summaries.len(), &summaries[0]["moves"]), (1, &json!(8)));
}

#[test]
#[ignore = "needs Xvfb and Chromium"]
fn ctrl_z_never_leaves_the_mouse_button_down() {
    let stage = stage_with(1.0, pages::swiped("[64,32,8,0, 4,2,0,0, 0,0,0,0, 0,0,0,0]"));
    let (connection, screen) = x11rb::connect(Some(&stage.get("DISPLAY"))).unwrap();
    let is_button_down = || {
        let pointer = connection
            .query_pointer(connection.setup().roots[screen].root)
            .unwrap()
            .reply()
            .unwrap();
        pointer
            .mask
            .contains(x11rb::protocol::xproto::KeyButMask::BUTTON1)
    };
    let bot = Running::start(&stage, "--input drags --max-moves 12");
    let pid = rustix::process::Pid::from_raw(bot.id() as i32).unwrap();
    let is_suspended = || {
        fs::read_to_string(format!("/proc/{}/stat", bot.id()))
            .unwrap()
            .contains(") T ")
    };
    for _ in 0..3 {
        while !is_button_down() {
            thread::sleep(Duration::from_millis(1));
        }
        rustix::process::kill_process(pid, rustix::process::Signal::TSTP).unwrap();
        wait_for("the bot to be suspended", is_suspended);
        thread::sleep(Duration::from_millis(100));
        assert!(!is_button_down());
        signal("CONT", bot.id().to_string());
    }
    assert_eq!(judge(&stage, &bot.finish())[0]["moves"], 12);
}
