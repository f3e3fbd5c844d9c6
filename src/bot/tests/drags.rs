//! Moves by the mouse.

use super::*;
use crate::game::Cell;

fn phone() -> Quirks {
    Quirks { is_deaf: true, takes_drags: true, ..Quirks::default() }
}

fn job_by(input: Input, max_moves: u64) -> Job {
    let mut job = job_at(Pace::Turbo, max_moves);
    job.settings.input = input;
    job
}

#[test]
fn a_game_that_takes_only_drags_gets_one_arrow_and_is_then_played_through_its_win() {
    for (input, arrows) in [(Input::Auto, 1), (Input::Drags, 0)] {
        let (log, desktop) = with_quirks(phone(), ABOUT_TO_WIN, job_by(input, 25));
        log.assert_exact(End::MaxMoves, &desktop);
        assert_eq!((desktop.presses.len(), desktop.held_from, log.last().max_tile), (arrows, None, Tile::WINNING));
        assert_eq!(log.pauses(), []);
        assert_eq!(log.has_noticed(|notice| matches!(notice, Notice::TakesDrags)), input == Input::Auto);
    }
}

#[test]
fn a_game_that_takes_nothing_gets_one_drag_and_none_if_keys_are_asked_for() {
    for (input, drags) in [(Input::Auto, 1), (Input::Keys, 0)] {
        let (log, desktop) = with_quirks(Quirks { takes_drags: false, ..phone() }, "", job_by(input, 25));
        log.assert_failed("does not respond");
        assert_eq!(desktop.drags, drags);
    }
}

#[test]
fn a_first_key_that_was_only_dropped_or_late_does_not_end_the_keys() {
    for fault in [Fault::DropNextKey, Fault::DelayNextKey(4 * SECOND)] {
        let mut desktop = desktop(5, "");
        desktop.suffer(fault);
        let log = run(&mut desktop, job_by(Input::Auto, 20));
        log.assert_ended(End::MaxMoves, &desktop);
        assert!(desktop.drags <= 2 && desktop.presses.len() >= 18, "{} drags", desktop.drags);
    }
}

#[test]
fn no_drag_goes_to_what_covers_the_game_and_the_user_keeps_the_mouse() {
    let dragged_with = |fault| {
        let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
        desktop.tab.quirks = phone();
        desktop.faults.push_back((6, Fault::After(SECOND / 10, Box::new(fault))));
        (run(&mut desktop, job_by(Input::Drags, 15)), desktop)
    };
    let dialog = Mishap::Dialog { labels: &["Buy now"], dims_page: false };
    let other_tab = Mishap::OtherPage { label: "Delete", is_other_tab: true };
    for mishap in [Mishap::Blanker, Mishap::StealFocus, dialog, other_tab] {
        let (log, desktop) = dragged_with(Fault::For(20 * SECOND, mishap));
        log.assert_exact(End::MaxMoves, &desktop);
        assert_ne!(log.pauses(), [], "{mishap:?}");
    }
    assert_eq!(dragged_with(Fault::PointerOver(Cell::at(0, 0))).0.pauses(), [Pause::MouseInUse]);
    let (log, desktop) = dragged_with(Fault::PointerToCorner);
    assert_eq!((log.last().end, desktop.drags, desktop.held_from), (End::Interrupted, 6, None));
}
