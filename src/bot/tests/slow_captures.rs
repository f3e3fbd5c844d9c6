//! Captures that return long after they have taken their picture: once, or every time.

use super::*;
use crate::desktop::simulated::{CaptureStall, TextBoxFocusStyle};

const MID_GAME: &str = "256 64 8 2 / 16 4 . . / . . . . / . . . .";
/// No frame from before a stall is as young as this.
const MAX_FRAME_AGE: Duration = SECOND;

/// One capture stalls for three seconds, after this many that do not.
fn stall(after_captures: u32, meanwhile: Option<SimulatedFault>) -> SimulatedFault {
    SimulatedFault::Stall(CaptureStall {
        after_captures,
        time: 3 * SECOND,
        meanwhile: meanwhile.map(Box::new),
    })
}

/// Asserts that each key followed a frame younger than `max_age`, and was for the true board.
#[track_caller]
fn assert_keys_were_fresh(log: &SessionTestLog, desktop: &SimulatedDesktop, max_age: Duration) {
    assert_eq!(log.entries.len(), desktop.presses.len());
    for (entry, press) in log.entries.iter().zip(&desktop.presses) {
        assert!(press.frame_age < max_age, "{:?}", press.frame_age);
        assert!(entry.board.is_none() || entry.board == press.board);
    }
}

#[test]
fn a_move_by_the_user_during_any_stalled_capture_is_seen_before_the_next_key() {
    for pace in PACES {
        for after_captures in 0..24 {
            eprintln!("after {after_captures} captures at {pace:?}");
            let mut desktop = desktop(4, MID_GAME);
            let fault = stall(after_captures, Some(SimulatedFault::ExtraMoves(1)));
            desktop.faults.push_back((12, fault));
            let log = run(&mut desktop, options_at_pace(pace, 24));
            log.assert_ended(EndReason::MaxMoves, &desktop);
            assert_keys_were_fresh(&log, &desktop, MAX_FRAME_AGE);
        }
    }
}

#[test]
fn a_stall_while_it_catches_up_with_the_user_is_followed_by_a_new_frame() {
    for after_captures in 0..70 {
        eprintln!("after {after_captures} captures");
        let mut desktop = desktop(4, MID_GAME);
        desktop.faults.extend([
            (1, stall(after_captures, None)),
            (2, SimulatedFault::ExtraMoves(2)),
        ]);
        let log = run(&mut desktop, options_at_pace(Pace::Careful, 6));
        log.assert_ended(EndReason::MaxMoves, &desktop);
        assert_keys_were_fresh(&log, &desktop, MAX_FRAME_AGE);
    }
}

#[test]
fn a_dialog_that_opens_during_the_last_capture_before_a_click_does_not_get_it() {
    let dialog = Interference::Dialog {
        labels: &["Buy now"],
        dims_page: true,
    };
    let mut desktop = desktop(7, ABOUT_TO_WIN);
    desktop.fault_on_hover = Some(stall(0, Some(SimulatedFault::For(8 * SECOND, dialog))));
    let log = run(&mut desktop, options(40));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert!(desktop.fault_on_hover.is_none());
    assert_eq!(
        (desktop.unavoidable_violations, desktop.clicks),
        (vec![], 1)
    );
}

#[test]
fn a_caret_that_blinks_only_during_a_stall_gets_no_second_key() {
    let field = Interference::TextBox(TextBoxFocusStyle::Caret);
    for millis in (500..2500).step_by(100) {
        eprintln!("a stall after {millis} ms");
        let mut desktop = desktop(4, MID_GAME);
        let delay = Duration::from_millis(millis);
        desktop.faults.extend([
            (11, SimulatedFault::After(delay, Box::new(stall(0, None)))),
            (12, SimulatedFault::For(12 * SECOND, field)),
        ]);
        let log = run(&mut desktop, options_at_pace(Pace::Careful, 15));
        log.assert_ended(EndReason::MaxMoves, &desktop);
        assert_eq!(desktop.stray_keys, 1);
    }
}

#[test]
fn where_every_capture_is_slow_it_plays_through_a_win_with_no_pause() {
    for pace in PACES {
        for delay in [100, 400, 1500].map(Duration::from_millis) {
            eprintln!("{delay:?} at {pace:?}");
            let mut desktop = desktop(7, ABOUT_TO_WIN);
            desktop.inject(SimulatedFault::SlowCaptures(delay));
            let options = SessionOptions {
                search_timeout: None,
                ..options_at_pace(pace, 40)
            };
            let log = run(&mut desktop, options);
            log.assert_exact(EndReason::MaxMoves, &desktop);
            assert_keys_were_fresh(&log, &desktop, delay + Duration::from_millis(100));
            assert_eq!((log.pauses(), desktop.clicks), (vec![], 1));
        }
    }
}
