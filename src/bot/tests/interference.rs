//! Windows, dialogs and adverts that come between the bot and the game: in mid-game, at the win and
//! at the end.

use super::*;
use crate::desktop::simulated::{CONTINUE, TRY_AGAIN, TabCommand, TextBoxFocusStyle};

/// One of each kind. Some have a label that the game's own buttons have.
pub fn all_interferences() -> Vec<Interference> {
    let other_game = |board: &str, is_other_tab| Interference::OtherGame {
        board: board.parse().unwrap(),
        is_other_tab,
    };
    vec![
        Interference::StealFocus,
        Interference::KeyboardGrab,
        Interference::ScreenSaver,
        Interference::AddressBar,
        Interference::TextBox(TextBoxFocusStyle::New),
        Interference::TextBox(TextBoxFocusStyle::Ring),
        Interference::TextBox(TextBoxFocusStyle::Caret),
        Interference::PopUp,
        Interference::Dialog {
            labels: &["Buy now", "No thanks"],
            dims_page: false,
        },
        Interference::Dialog {
            labels: &[CONTINUE],
            dims_page: false,
        },
        Interference::Dialog {
            labels: &["New game"],
            dims_page: true,
        },
        Interference::Advert { labels: &[] },
        Interference::Advert {
            labels: &["Install now"],
        },
        Interference::Advert {
            labels: &["Continue"],
        },
        Interference::Backdrop { label: "Continue" },
        Interference::Backdrop { label: TRY_AGAIN },
        Interference::OtherPage {
            label: "Place order",
            is_other_tab: false,
        },
        Interference::OtherPage {
            label: "Continue",
            is_other_tab: true,
        },
        other_game("4096 512 64 8 / 4 16 2 . / 2 . . . / . . . .", true),
        other_game("4096 512 64 8 / 4 16 2 . / 2 . . . / . . . .", false),
        other_game(". . 2 . / . . . . / . 4 . . / . . . .", true),
        other_game("2 . . . / 4 2 . . / 8 16 4 . / 32 64 128 2048", false),
        other_game("2 4 2 4 / 4 2 4 2 / 64 32 16 8 / 128 256 2 4", false),
    ]
}

/// Runs `check` on each interference, lasting 30 s, cycling through the paces.
fn each(check: impl Fn(SimulatedFault, Pace)) {
    for (interference, pace) in all_interferences()
        .into_iter()
        .zip(PACES.into_iter().cycle())
    {
        // The harness shows this only if the test fails.
        eprintln!("{interference:?} at {pace:?}");
        check(SimulatedFault::For(30 * SECOND, interference), pace);
    }
}

#[test]
fn in_mid_game_it_pauses_says_so_and_goes_on_by_itself() {
    each(|fault, pace| {
        let (log, desktop) = with_fault(fault, pace);
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert!(
            !log.pauses().is_empty() && matches!(log.notices.last(), Some(SessionNotice::Resumed)),
            "{:?}",
            log.notices
        );
        assert_eq!((desktop.clicks, log.summaries.len()), (0, 1));
    });
}

/// Only in mid-game: at the game's win or loss, a screen with both choices counts as its own.
#[test]
fn in_mid_game_even_a_perfect_copy_of_an_end_screen_gets_no_click() {
    for interference in [
        Interference::Dialog {
            labels: &[CONTINUE, TRY_AGAIN],
            dims_page: false,
        },
        Interference::LookalikeAdvert {
            heading: "You win!",
            labels: &[CONTINUE, TRY_AGAIN],
        },
        Interference::Advert {
            labels: &["Continue", "Play again"],
        },
    ] {
        let (log, desktop) = with_fault(SimulatedFault::For(15 * SECOND, interference), Pace::Fast);
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(desktop.clicks, 0);
    }
}

#[test]
fn the_pause_names_its_cause() {
    for (interference, pause) in [
        (Interference::StealFocus, PauseReason::FocusElsewhere),
        (Interference::KeyboardGrab, PauseReason::KeyboardGrabbed),
        (Interference::ScreenSaver, PauseReason::DisplayAsleep),
        (Interference::PopUp, PauseReason::Hidden),
        (Interference::AddressBar, PauseReason::ToolbarChanged),
        (
            Interference::TextBox(TextBoxFocusStyle::Caret),
            PauseReason::PageChanged,
        ),
        (all_interferences()[18], PauseReason::OtherGame),
    ] {
        assert_eq!(
            with_fault(SimulatedFault::For(30 * SECOND, interference), Pace::Fast)
                .0
                .pauses(),
            [pause]
        );
    }
}

#[test]
fn at_the_win_only_the_games_own_button_is_clicked() {
    for delay in [Duration::ZERO, 2 * SECOND] {
        each(|fault, pace| {
            let mut desktop = desktop(3, "1024 1024 64 32 / 2 4 8 16 / . . . 2 / . . . .");
            desktop
                .game_end_faults
                .push_back(SimulatedFault::After(delay, Box::new(fault)));
            let log = run(&mut desktop, two_games(options_at_pace(pace, 12)));
            log.assert_exact(EndReason::MaxMoves, &desktop);
            assert_eq!(
                (log.end_reasons(), log.summaries[0].max_tile),
                (vec![EndReason::MaxMoves; 2], Tile::WINNING)
            );
        });
    }
}

#[test]
fn a_zoom_at_the_win_is_no_win_screen() {
    let mut desktop = desktop(3, ABOUT_TO_WIN);
    desktop.tab.quirks.overlay_delay = 30 * SECOND;
    desktop.game_end_faults.push_back(SimulatedFault::After(
        SECOND,
        Box::new(SimulatedFault::Zoom(290)),
    ));
    run(&mut desktop, options(12)).assert_exact(EndReason::MaxMoves, &desktop);
}

#[test]
fn at_the_end_only_the_finished_game_is_restarted() {
    for loss_buttons in [&[TRY_AGAIN][..], &[]] {
        each(|fault, pace| {
            let mut desktop = desktop(5, ABOUT_TO_LOSE);
            desktop.tab.quirks.loss_buttons = loss_buttons;
            desktop
                .game_end_faults
                .push_back(SimulatedFault::After(SECOND, Box::new(fault)));
            let log = run(&mut desktop, two_games(options_at_pace(pace, 6)));
            log.assert_exact(EndReason::MaxMoves, &desktop);
            assert_eq!(
                log.end_reasons(),
                [EndReason::GameOver, EndReason::MaxMoves]
            );
        });
    }
}

#[test]
fn a_game_that_was_joined_beyond_its_win_gets_no_click() {
    each(|fault, pace| {
        let mut desktop = desktop(3, "2048 256 64 32 / 2 4 8 16 / . . . 2 / . . . .");
        desktop.tab.apply(TabCommand::Continue, Duration::ZERO);
        desktop.faults.push_back((1, fault));
        run(&mut desktop, options_at_pace(pace, 12)).assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(desktop.clicks, 0);
    });
}

#[test]
fn a_dropped_key_is_repeated_whenever_the_score_has_just_changed() {
    for at in 1..25 {
        let mut desktop = desktop(at, "");
        desktop.faults.push_back((at, SimulatedFault::DropNextKey));
        let log = run(&mut desktop, options(at + 3));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(log.pauses(), [], "after move {at}");
    }
}

#[test]
fn it_goes_on_when_the_user_comes_back_from_a_new_tab_that_took_a_key() {
    let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
    // The frame that hides the game comes only after the next key has gone out.
    desktop.inject(SimulatedFault::LateFrames(SECOND / 2));
    let new_tab = SimulatedFault::For(
        10 * SECOND,
        Interference::OtherPage {
            label: "Search",
            is_other_tab: true,
        },
    );
    desktop
        .faults
        .push_back((12, SimulatedFault::After(SECOND / 2, Box::new(new_tab))));
    desktop.inject(SimulatedFault::After(
        20 * SECOND,
        Box::new(SimulatedFault::SecondTab),
    ));
    let log = run(&mut desktop, options_at_pace(Pace::Careful, 30));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(desktop.stray_keys, 1);
}
