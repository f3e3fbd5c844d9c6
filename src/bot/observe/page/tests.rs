use std::time::Duration;

use super::*;
use crate::vision::{Frame, Rect, synthetic::fill_rect};

const BOARD: Rect = Rect::new(250, 250, 400, 400);
const BANNER: Rect = Rect::new(20, 300, 120, 300);
const FIELD: Rect = Rect::new(720, 600, 150, 30);

/// A page with `extras` drawn on it, whose banner changes with each tick of 100 ms.
fn capture_at(tick: u64, extras: &[(Rect, u8)]) -> WindowCapture {
    let mut frame = Frame::new(900, 700);
    fill_rect(&mut frame, BANNER, [(tick * 40 % 250) as u8; 3]);
    for &(area, shade) in extras {
        fill_rect(&mut frame, area, [shade; 3]);
    }
    WindowCapture {
        frame,
        origin: Default::default(),
        board: BOARD,
        score: 0,
        at: Duration::from_millis(100 * tick),
    }
}

/// A monitor after ten answered keys, with `extras` on the page at each tick.
fn monitor_after_play(extras: impl Fn(u64) -> Vec<(Rect, u8)>) -> PageMonitor {
    let mut monitor = PageMonitor::default();
    monitor.reset_to(capture_at(0, &[]));
    for tick in 1..=10 {
        monitor.note_capture(capture_at(tick, &extras(tick)));
        monitor.note_key();
        monitor.note_response();
    }
    monitor
}

/// The states that `monitor` goes through in three seconds of captures.
fn states(mut monitor: PageMonitor, extras: impl Fn(u64) -> Vec<(Rect, u8)>) -> Vec<PageState> {
    let state_at = |tick| {
        let capture = capture_at(tick, &extras(tick));
        monitor.update_watch(&capture);
        monitor.state(capture.at)
    };
    let mut states: Vec<PageState> = (20..50).map(state_at).collect();
    states.dedup();
    states
}

#[test]
fn what_changed_all_through_play_is_ignored() {
    assert_eq!(
        states(monitor_after_play(|_| vec![]), |_| vec![]),
        [PageState::Unknown, PageState::Unchanged]
    );
}

#[test]
fn a_box_a_small_ring_and_a_caret_count_as_changes() {
    let ring = Rect::new(800, 400, 16, 2);
    for extra in [FIELD, ring] {
        assert_eq!(
            states(monitor_after_play(|_| vec![]), |_| vec![(extra, 200)]),
            [PageState::Unknown, PageState::Changed]
        );
    }
    // Beside the banner, where only its blinking gives it away.
    let caret = |tick: u64| {
        if (tick / 5).is_multiple_of(2) {
            vec![]
        } else {
            vec![(Rect::new(160, 400, 1, 14), 200)]
        }
    };
    assert_eq!(
        states(monitor_after_play(|_| vec![]), caret),
        [PageState::Unknown, PageState::Changed]
    );
}

#[test]
fn a_field_that_once_came_and_went_is_noticed_when_it_comes_again() {
    let monitor = monitor_after_play(|tick| {
        if tick == 4 {
            vec![(FIELD, 200)]
        } else {
            vec![]
        }
    });
    assert_eq!(
        states(monitor, |_| vec![(FIELD, 200)]),
        [PageState::Unknown, PageState::Changed]
    );
}

#[test]
fn a_sign_that_flickered_in_the_baseline_is_ignored() {
    let monitor = monitor_after_play(|tick| {
        if tick == 10 {
            vec![(FIELD, 200)]
        } else {
            vec![]
        }
    });
    assert_eq!(
        states(monitor, |_| vec![]),
        [PageState::Unknown, PageState::Unchanged]
    );
}

#[test]
fn another_tab_and_a_backdrop_outside_the_board_are_not_the_same_page() {
    let is_same = |extra: Rect| {
        monitor_after_play(|_| vec![]).check_same_page(&capture_at(20, &[(extra, 90)]))
    };
    assert!(is_same(BOARD) && is_same(FIELD));
    assert!(!is_same(Rect::new(250, 5, 240, 34)) && !is_same(Rect::new(0, 120, 900, 580)));
}

#[test]
fn a_large_change_of_the_toolbar_that_has_gone_does_not_hide_another_tab() {
    let mut monitor = monitor_after_play(|_| vec![]);
    let whole_toolbar = Rect::new(0, 0, 900, 100);
    let tab = Rect::new(250, 5, 240, 34);
    let results = [&[(whole_toolbar, 90)][..], &[], &[(tab, 90)]]
        .map(|extras| monitor.check_same_page(&capture_at(20, extras)));
    assert_eq!(results, [false, true, false]);
}
