//! Faults that strike at just the wrong moment. The soak test meets each only once in a long run.

use super::*;
use crate::desktop::simulated::SafetyViolation;

const TWO_1024S: &str = "1024 1024 64 32 / 2 4 8 16 / . . . 2 / . . . .";
const LATE_FRAMES: SimulatedFault = SimulatedFault::LateFrames(Duration::from_millis(550));

/// A desktop whose user does what a paused bot asks for, after a minute.
fn attended_desktop(seed: u64, start: &str) -> SimulatedDesktop {
    let mut desktop = desktop(seed, start);
    desktop.user_intervenes_after = Some(60 * SECOND);
    desktop
}

#[test]
fn an_undo_in_a_small_game_does_not_end_it() {
    for pace in PACES {
        for undo_at in [1, 2, 3, 5, 18] {
            let mut desktop = attended_desktop(undo_at, "");
            desktop.faults.push_back((undo_at, SimulatedFault::Undo));
            let options = SessionOptions {
                search_timeout: None,
                ..options_at_pace(pace, 25)
            };
            let log = run_allowing_misreads(&mut desktop, options);
            assert!(desktop.faults.is_empty());
            assert_eq!(
                log.end_reasons(),
                [EndReason::MaxMoves],
                "undo at {undo_at}, {pace:?}"
            );
            log.assert_ended(EndReason::MaxMoves, &desktop);
        }
    }
}

#[test]
fn extra_moves_behind_late_frames_cost_one_key_at_most() {
    for pace in PACES {
        for count in [1, 2] {
            let mut desktop =
                attended_desktop(count as u64, "256 64 8 2 / 16 4 . . / . . . . / . . . .");
            desktop
                .faults
                .extend([(3, LATE_FRAMES), (12, SimulatedFault::ExtraMoves(count))]);
            let log = run_allowing_misreads(&mut desktop, options_at_pace(pace, 25));
            assert!(desktop.faults.is_empty());
            log.assert_ended(EndReason::MaxMoves, &desktop);
            let keys = log.entries.iter().zip(&desktop.presses);
            let wrong =
                keys.filter(|(entry, press)| entry.board.is_some() && entry.board != press.board);
            assert!(wrong.count() <= 1, "{count} moves, {pace:?}");
        }
    }
}

#[test]
fn a_restart_key_that_the_address_bar_caught_is_sent_again() {
    let mut desktop = desktop(1, ABOUT_TO_LOSE);
    desktop.tab.quirks.loss_buttons = &[];
    desktop.fault_before_letter = Some(SimulatedFault::For(10 * SECOND, Interference::AddressBar));
    let log = run(&mut desktop, two_games(options(5)));
    let caught = SafetyViolation::Letter(Interference::AddressBar);
    assert_eq!(desktop.unavoidable_violations, [caught]);
    assert_eq!(
        log.end_reasons(),
        [EndReason::GameOver, EndReason::MaxMoves]
    );
}

#[test]
fn a_dialog_at_a_winning_first_move_is_waited_out_behind_late_frames() {
    let dialog = Interference::Dialog {
        labels: &["Buy now"],
        dims_page: true,
    };
    let mut desktop = desktop(1, TWO_1024S);
    desktop.inject(LATE_FRAMES);
    let after_the_answer =
        SimulatedFault::After(SECOND, Box::new(SimulatedFault::For(8 * SECOND, dialog)));
    desktop.game_end_faults.push_back(after_the_answer);
    let log = run(&mut desktop, options(12));
    assert_eq!(
        (log.pauses().len(), desktop.clicks),
        (1, 1),
        "{:?}",
        log.notices
    );
    assert!(log.has_notice(|notice| matches!(notice, SessionNotice::ContinuingAfterWin)));
    log.assert_exact(EndReason::MaxMoves, &desktop);
}
