//! The path for GNOME and KDE: the real xdg-desktop-portal and PipeWire on a private bus, with a
//! stand-in for the desktop's own back end that shares an Xvfb screen and types on it.

mod back_end;
mod cast;

use back_end::{Answer, Compositor, StandIn};

use super::*;

#[test]
#[ignore = "needs Xvfb, Chromium, PipeWire and xdg-desktop-portal"]
fn the_win_is_clicked_through_in_the_units_of_each_desktop_and_a_new_format_is_only_a_wait() {
    for compositor in [Compositor::Mutter, Compositor::KWin, Compositor::OldKWin] {
        let mut stage = stage_with(1.0, original(Some(ABOUT_TO_WIN)));
        let stand_in = StandIn::start(&mut stage, compositor);
        let bot = stage
            .bot("play -v --no-tables --json --record record.jsonl --max-moves 25")
            .spawn()
            .unwrap();
        wait_for("moves beyond the win", || stage.states().len() > 12);
        stand_in.cast.renegotiate();
        let output = bot.wait_with_output().unwrap();
        assert_eq!(judge(&stage, &output)[0]["max_tile"], 2048);
        assert!(said(&output, "Allow Remote Interaction") && !said(&output, "Paused"));
        assert_eq!(
            (stand_in.log().dialogs, stand_in.cast.formats_agreed()),
            (1, 2)
        );
        assert!(stage.path(".cache/bot2048/portal-token").exists());
    }
}

#[test]
#[ignore = "needs Xvfb, Chromium, PipeWire and xdg-desktop-portal"]
fn a_pointer_that_goes_astray_is_an_error_before_any_click() {
    let mut stage = stage_with(1.0, original(Some(TWO_1024S)));
    let stand_in = StandIn::start(&mut stage, Compositor::Accelerating);
    let output = stage.bot("play --no-tables").output().unwrap();
    assert!(
        output.status.code() == Some(1) && said(&output, "the pointer went to"),
        "{output:?}"
    );
    assert_eq!(stand_in.log().button_events, 0);
}

#[test]
#[ignore = "needs Xvfb, PipeWire and xdg-desktop-portal"]
fn a_refusal_no_answer_and_a_monitor_with_no_game_are_each_named() {
    let mut stage = Stage::x11(1.0);
    let stand_in = StandIn::start(&mut stage, Compositor::Mutter);
    fs::write(stage.path("config.toml"), "play.patience_s = 1").unwrap();
    for (answer, reason) in [
        (Answer::Accepts, "the desktop will ask again"),
        (Answer::Refuses, "sharing was refused"),
        (Answer::IsAway, "no answer in 6 s"),
    ] {
        stand_in.log().answer = answer;
        let output = stage.bot("play --no-tables").output().unwrap();
        assert!(
            output.status.code() == Some(1) && said(&output, reason),
            "{output:?}"
        );
        assert!(!stage.path(".cache/bot2048/portal-token").exists());
    }
}
