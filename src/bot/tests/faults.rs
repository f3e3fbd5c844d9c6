//! One disturbance at a time, at every pace.

use super::*;
use crate::{game::Cell, vision::scene::Theme};

/// Runs `check` on each fault at each pace.
fn each(faults: &[Fault], check: impl Fn(Log, SimulatedDesktop)) {
    for (index, fault) in faults.iter().enumerate() {
        for pace in PACES {
            // The harness shows this only if the test fails.
            eprintln!("fault {index} at {pace:?}");
            let (log, desktop) = with_fault(fault.clone(), pace);
            check(log, desktop);
        }
    }
}

#[test]
fn disturbances_cost_neither_a_tile_nor_a_point() {
    let dark = Theme {
        page: [20; 3],
        board: [40; 3],
        fills: [[70, 70, 90]; 18],
        inks: [[240; 3]; 18],
        ..desktop(0, "").theme
    };
    let faults = [
        Fault::Scroll(40),
        Fault::Scroll(-73),
        Fault::Zoom(240),
        Fault::MoveWindow(-55),
        Fault::PopUp(4 * SECOND),
        Fault::PointerOver(Cell::at(1, 1)),
        Fault::Retheme(Box::new(dark)),
    ];
    each(&faults, |log, desktop| log.assert_exact(End::MaxMoves, &desktop));
}

#[test]
fn keys_that_go_wrong_cost_no_large_tile() {
    let has_its_large_tiles =
        |desktop: &SimulatedDesktop| desktop.game.board.rows()[0][..2] == [13, 12].map(Tile::from_rank);
    let faults = [
        Fault::DropNextKey,
        Fault::DelayNextKey(SECOND / 2),
        Fault::DelayNextKey(4 * SECOND),
        Fault::Freeze(3 * SECOND),
    ];
    each(&faults, |log, desktop| {
        log.assert_exact(End::MaxMoves, &desktop);
        assert!(has_its_large_tiles(&desktop));
    });
    // An unknown number of unseen moves leaves the score open: two 2s that merged look like one 4.
    each(&[Fault::DoubleNextKey], |log, desktop| {
        log.assert_ended(End::MaxMoves, &desktop);
        assert!(has_its_large_tiles(&desktop));
    });
}

#[test]
fn it_pauses_for_as_long_as_keys_would_go_elsewhere_and_says_so() {
    let faults = [Fault::StealFocus(60 * SECOND), Fault::AddressBar(60 * SECOND), Fault::OtherTab(60 * SECOND)];
    each(&faults, |log, desktop| {
        log.assert_exact(End::MaxMoves, &desktop);
        assert!(log.has_said("Paused") && log.has_said("focus again") && desktop.clicks == 1);
    });
}

#[test]
fn where_the_focus_is_secret_one_lost_key_pauses_it_until_the_user_moves() {
    let mut desktop = desktop(1, "");
    desktop.quirks.hides_focus = true;
    desktop.faults.push_back((12, Fault::StealFocus(60 * SECOND)));
    desktop.user_moves.extend([(100 * SECOND, Direction::Right), (100 * SECOND, Direction::Down)]);
    let log = run(&mut desktop, job(30));
    log.assert_ended(End::MaxMoves, &desktop);
    assert!(log.has_said("Paused") && desktop.stray_keys == 1);
}

#[test]
fn a_browser_frozen_at_any_moment_of_a_move_is_waited_for() {
    for pace in PACES {
        let mut desktop = desktop(6, "");
        desktop.faults.extend((1..25).map(|index| (index * 5, Fault::Freeze(SECOND * 5 / 2))));
        run(&mut desktop, job_at(pace, 130)).assert_ended(End::MaxMoves, &desktop);
    }
}

#[test]
fn the_users_own_moves_are_caught_up_with() {
    let faults = [Fault::ExtraMoves(1), Fault::ExtraMoves(2), Fault::ExtraMoves(9), Fault::Undo, Fault::NewGame];
    each(&faults, |log, desktop| {
        log.assert_ended(End::MaxMoves, &desktop);
        assert_eq!((log.last().resyncs, log.entries.iter().filter(|entry| entry.resync).count()), (1, 1));
    });
}

#[test]
fn the_pointer_in_a_corner_stops_it_on_the_games_own_board() {
    each(&[Fault::PointerToCorner], |log, desktop| {
        log.assert_exact(End::Interrupted, &desktop);
        assert_eq!(log.entries.len(), 12);
    });
}

#[test]
fn a_board_that_is_gone_for_good_ends_with_a_summary_a_reason_and_evidence() {
    for (fault, reason) in [
        (Fault::CloseWindow, "window was closed"),
        (Fault::LoseDisplay, "display no longer"),
        (Fault::PopUp(999 * SECOND), "is covered"),
    ] {
        each(&[fault], |log, desktop| {
            assert!(log.error.as_ref().is_some_and(|error| error.contains(reason)), "{:?}", log.error);
            assert_eq!((log.last().end, log.entries.len()), (End::LostBoard, desktop.presses.len()));
            assert!(!log.evidence.unwrap().stills.is_empty());
        });
    }
    assert!(with_fault(Fault::Flicker, Pace::Careful).0.has_said("never comes to rest"));
}

#[test]
fn a_game_that_the_user_plays_to_its_end_is_over() {
    let mut desktop = desktop(4, "8192 4096 1024 256 / 512 128 64 32 / 16 8 . . / . . . .");
    desktop.faults.push_back((2, Fault::ExtraMoves(40)));
    run(&mut desktop, job(30)).assert_ended(End::GameOver, &desktop);
    assert!(desktop.game.moves > 6);
}

#[test]
fn a_win_that_the_user_makes_during_a_pause_is_clicked_through() {
    let mut desktop = desktop(4, "1024 512 256 256 / . . . . / . . . . / . . . 2");
    desktop.faults.push_back((1, Fault::StealFocus(60 * SECOND)));
    desktop.user_moves.extend((30..34).map(|at| (at * SECOND, Direction::Left)));
    run(&mut desktop, job(20)).assert_ended(End::MaxMoves, &desktop);
    assert_eq!((desktop.game.board.max_tile(), desktop.clicks), (Tile::WINNING, 2));
}
