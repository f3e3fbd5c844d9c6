//! The start of a run, before any board has answered a key.

use super::*;

fn after(seconds: u32, fault: SimulatedFault) -> SimulatedFault {
    SimulatedFault::After(seconds * SECOND, Box::new(fault))
}

#[test]
fn a_board_that_does_not_answer_gets_one_arrow_and_no_click_or_drag() {
    let (log, desktop) = with_quirks(
        GameQuirks {
            ignores_keys: true,
            accepts_drags: true,
            ..GameQuirks::default()
        },
        "",
        options(5),
    );
    log.assert_failed("does not respond");
    assert_eq!(
        (desktop.presses.len(), desktop.clicks, desktop.drags),
        (1, 0, 0)
    );
    assert_eq!(log.pauses(), [PauseReason::NeverAnswered]);
}

#[test]
fn the_users_click_helps_where_the_page_or_the_desktop_needs_one() {
    for (needs_click, pause, keys) in [
        (true, PauseReason::NeverAnswered, 11),
        (false, PauseReason::FocusElsewhere, 10),
    ] {
        let mut desktop = desktop(1, "");
        desktop.tab.quirks.needs_click = needs_click;
        desktop.refuses_activation = !needs_click;
        desktop.inject(after(10, SimulatedFault::ClickOnBoard));
        let log = run(&mut desktop, options(10));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (log.pauses(), desktop.presses.len(), desktop.clicks),
            (vec![pause], keys, 0)
        );
    }
}

#[test]
fn a_first_answer_that_comes_late_is_taken() {
    let mut desktop = desktop(5, "");
    desktop.inject(SimulatedFault::DelayNextKey(4 * SECOND));
    run(&mut desktop, options(10)).assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(desktop.presses.len(), 10);
}

#[test]
fn a_picture_is_left_for_the_game_that_comes_into_sight_and_leaves_no_trace() {
    let mut desktop = desktop(1, "");
    desktop.inject(SimulatedFault::DecoyBoard(
        "64 8 . . / 4 2 . . / . . . . / . . . 2".parse().ok(),
    ));
    desktop.inject(SimulatedFault::For(
        10 * SECOND,
        Interference::OtherPage {
            label: "Search",
            is_other_tab: true,
        },
    ));
    let log = run(&mut desktop, options(10));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(
        (log.summaries.len(), log.entries.len(), desktop.stray_keys),
        (1, 10, 1)
    );
}

#[test]
fn a_tooltip_over_the_board_is_got_rid_of_by_moving_the_pointer() {
    let mut desktop = desktop(1, "");
    desktop.faults.push_back((5, SimulatedFault::Tooltip));
    run(&mut desktop, options(10)).assert_exact(EndReason::MaxMoves, &desktop);
}
