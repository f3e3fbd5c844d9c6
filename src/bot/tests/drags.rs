//! Moves by the mouse.

use super::*;
use crate::game::Cell;

fn phone() -> GameQuirks {
    GameQuirks {
        ignores_keys: true,
        accepts_drags: true,
        ..GameQuirks::default()
    }
}

fn options_with_input(input: InputMethod, max_moves: u64) -> SessionOptions {
    let mut options = options_at_pace(Pace::Turbo, max_moves);
    options.settings.input = input;
    options
}

#[test]
fn a_game_that_takes_only_drags_is_played_through_its_win_when_asked_or_after_the_users_swipe() {
    for (input, arrows) in [(InputMethod::Auto, 2), (InputMethod::Drags, 0)] {
        let mut desktop = desktop(5, "1024 512 256 128 / 2 4 8 128 / . . . . / . . 2 .");
        desktop.tab.quirks = phone();
        if input == InputMethod::Auto {
            desktop.inject(SimulatedFault::After(
                10 * SECOND,
                Box::new(SimulatedFault::Swipe),
            ));
        }
        let log = run(&mut desktop, options_with_input(input, 40));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (
                desktop.presses.len(),
                desktop.drag_start,
                log.last_summary().max_tile
            ),
            (arrows, None, Tile::WINNING)
        );
        assert_eq!(
            log.has_notice(|notice| matches!(notice, SessionNotice::TakesDrags)),
            input == InputMethod::Auto
        );
    }
}

#[test]
fn there_is_no_drag_without_a_swipe_by_the_user_nor_if_keys_work_or_are_asked_for() {
    for (quirks, input, fault) in [
        (phone(), InputMethod::Auto, SimulatedFault::ClickOnBoard),
        (phone(), InputMethod::Auto, SimulatedFault::ExtraMoves(1)),
        (phone(), InputMethod::Keys, SimulatedFault::Swipe),
        (
            GameQuirks {
                ignores_keys: false,
                ..phone()
            },
            InputMethod::Auto,
            SimulatedFault::Swipe,
        ),
    ] {
        let mut desktop = desktop(5, "");
        desktop.tab.quirks = quirks;
        desktop.inject(SimulatedFault::DropNextKey);
        desktop.inject(SimulatedFault::After(10 * SECOND, Box::new(fault)));
        run(&mut desktop, options_with_input(input, 10));
        assert_eq!((desktop.drags, desktop.presses.len() > 1), (0, true));
    }
}

#[test]
fn no_drag_goes_to_what_covers_the_game_and_the_user_keeps_the_mouse() {
    let dragged_with = |fault| {
        let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
        desktop.tab.quirks = phone();
        desktop
            .faults
            .push_back((6, SimulatedFault::After(SECOND / 10, Box::new(fault))));
        (
            run(&mut desktop, options_with_input(InputMethod::Drags, 15)),
            desktop,
        )
    };
    let dialog = Interference::Dialog {
        labels: &["Buy now"],
        dims_page: false,
    };
    let other_tab = Interference::OtherPage {
        label: "Delete",
        is_other_tab: true,
    };
    for interference in [
        Interference::ScreenSaver,
        Interference::StealFocus,
        dialog,
        other_tab,
    ] {
        let (log, desktop) = dragged_with(SimulatedFault::For(20 * SECOND, interference));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_ne!(log.pauses(), [], "{interference:?}");
    }
    assert_eq!(
        dragged_with(SimulatedFault::PointerOver(Cell::new(0, 0)))
            .0
            .pauses(),
        [PauseReason::MouseInUse]
    );
    let (log, desktop) = dragged_with(SimulatedFault::PointerToCorner);
    assert_eq!(
        (log.last_summary().end, desktop.drags, desktop.drag_start),
        (EndReason::Interrupted, 6, None)
    );
}
