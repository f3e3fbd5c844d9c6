//! One disturbance at a time, at every pace.

use super::*;
use crate::{game::Cell, track::BoardJump, vision::synthetic::SyntheticTheme};

/// Runs `check` on each fault at each pace.
fn each(faults: &[SimulatedFault], check: impl Fn(SessionTestLog, SimulatedDesktop)) {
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
    let dark = SyntheticTheme {
        page: [20; 3],
        board: [40; 3],
        fills: [[70, 70, 90]; 18],
        text_colours: [[240; 3]; 18],
        ..desktop(0, "").renderer.theme
    };
    let faults = [
        SimulatedFault::Scroll(40),
        SimulatedFault::Scroll(-73),
        SimulatedFault::Zoom(240),
        SimulatedFault::MoveWindow(-55),
        SimulatedFault::For(4 * SECOND, Interference::PopUp),
        SimulatedFault::PointerOver(Cell::new(1, 1)),
        SimulatedFault::Retheme(Box::new(dark)),
    ];
    each(&faults, |log, desktop| {
        log.assert_exact(EndReason::MaxMoves, &desktop)
    });
}

#[test]
fn keys_that_go_wrong_cost_no_large_tile() {
    let has_its_large_tiles = |desktop: &SimulatedDesktop| {
        desktop.tab.game.board.rows().next().unwrap()[..2] == [13, 12].map(Tile::from_rank)
    };
    let faults = [
        SimulatedFault::DropNextKey,
        SimulatedFault::DelayNextKey(SECOND / 2),
        SimulatedFault::DelayNextKey(4 * SECOND),
        SimulatedFault::Freeze(3 * SECOND),
    ];
    each(&faults, |log, desktop| {
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert!(has_its_large_tiles(&desktop));
    });
    // After an unknown number of unseen moves the score is uncertain: two 2s that merged look like
    // one new 4.
    each(&[SimulatedFault::DoubleNextKey], |log, desktop| {
        log.assert_ended(EndReason::MaxMoves, &desktop);
        assert!(has_its_large_tiles(&desktop));
    });
}

#[test]
fn where_the_focus_is_unknown_one_lost_key_pauses_it_until_the_user_moves() {
    let mut desktop = desktop(1, "");
    desktop.hides_focus = true;
    desktop.inject(SimulatedFault::ClickOnBoard);
    desktop.faults.push_back((
        12,
        SimulatedFault::For(60 * SECOND, Interference::StealFocus),
    ));
    desktop.user_moves.extend([
        (100 * SECOND, Direction::Right),
        (100 * SECOND, Direction::Down),
    ]);
    let log = run(&mut desktop, options(30));
    log.assert_ended(EndReason::MaxMoves, &desktop);
    assert_eq!(
        (log.pauses(), desktop.stray_keys),
        (vec![PauseReason::FocusUnknown], 1)
    );
}

#[test]
fn a_page_that_freezes_or_hangs_at_any_moment_of_a_move_is_waited_for() {
    for (pace, fault) in PACES
        .into_iter()
        .flat_map(|pace| [SimulatedFault::Freeze, SimulatedFault::Hang].map(|fault| (pace, fault)))
    {
        let mut desktop = desktop(6, "");
        desktop
            .faults
            .extend((1..25).map(|index| (index * 5, fault(SECOND * (1 + index as u32 % 3)))));
        let log = run(&mut desktop, options_at_pace(pace, 130));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (log.last_summary().resyncs, log.entries.len()),
            (0, 130),
            "{:?}",
            log.notices
        );
    }
}

#[test]
fn a_long_hang_is_a_pause_and_gets_one_key_at_most() {
    for pace in PACES {
        let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
        desktop
            .faults
            .push_back((12, SimulatedFault::Hang(60 * SECOND)));
        let log = run_allowing_misreads(&mut desktop, options_at_pace(pace, 30));
        log.assert_ended(EndReason::MaxMoves, &desktop);
        assert_ne!(log.pauses(), []);
        let mut non_blind_keys = log
            .entries
            .iter()
            .zip(&desktop.presses)
            .filter(|(entry, _)| entry.board.is_some());
        non_blind_keys.find(|(_, press)| press.board.is_none());
        assert!(
            non_blind_keys.all(|(_, press)| press.board.is_some()),
            "{:?}",
            log.notices
        );
    }
}

#[test]
fn a_still_board_that_only_looks_like_half_a_move_is_played_on() {
    let without_a_two: fn(Board) -> Board = |board| {
        board
            .cells()
            .filter(|&cell| board[cell] == Tile::TWO)
            .last()
            .map_or(board, |cell| board.with(cell, Tile::EMPTY))
    };
    let mut frozen = 0;
    for at in 10..16 {
        let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
        desktop
            .faults
            .push_back((at, SimulatedFault::PowerUp(without_a_two)));
        let log = run(&mut desktop, options(20));
        log.assert_ended(EndReason::MaxMoves, &desktop);
        frozen += log
            .pauses()
            .iter()
            .filter(|&&pause| pause == PauseReason::Frozen)
            .count();
    }
    assert!(frozen > 0, "no board looked like half a move");
}

#[test]
fn late_frames_cause_no_pause_no_repeated_key_and_no_resync() {
    for (pace, millis) in PACES
        .into_iter()
        .flat_map(|pace| [300, 900, 1500].map(|millis| (pace, millis)))
    {
        let mut desktop = desktop(7, ABOUT_TO_WIN);
        desktop.inject(SimulatedFault::LateFrames(Duration::from_millis(millis)));
        let log = run(&mut desktop, options_at_pace(pace, 40));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (log.pauses(), log.entries.len(), log.last_summary().resyncs),
            (vec![], 40, 0),
            "{millis} ms at {pace:?}"
        );
    }
}

#[test]
fn an_early_win_is_passed_though_the_first_frames_still_show_the_window_without_the_focus() {
    for start in [
        "1024 1024 64 32 / 2 4 8 16 / . . . 2 / . . . .",
        "1024 512 512 32 / 2 4 8 16 / . . . 2 / . . . .",
    ] {
        let mut desktop = desktop(7, start);
        desktop.inject(SimulatedFault::LateFrames(Duration::from_millis(900)));
        let log = run(&mut desktop, options(10));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert!(
            log.pauses().is_empty()
                && log.has_notice(|notice| matches!(notice, SessionNotice::ContinuingAfterWin)),
            "{start}"
        );
    }
}

#[test]
fn the_users_own_moves_are_caught_up_with() {
    let faults = [
        SimulatedFault::ExtraMoves(1),
        SimulatedFault::ExtraMoves(2),
        SimulatedFault::ExtraMoves(9),
        SimulatedFault::Undo,
    ];
    each(&faults, |log, desktop| {
        log.assert_ended(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (
                log.last_summary().resyncs,
                log.entries.iter().filter(|entry| entry.resync).count()
            ),
            (1, 1)
        );
    });
}

#[test]
fn power_ups_are_followed_and_break_no_rule() {
    let swap: fn(Board) -> Board = |board| {
        let [a, b] = [Cell::new(0, 0), Cell::new(0, 1)];
        board.with(a, board[b]).with(b, board[a])
    };
    let delete: fn(Board) -> Board = |board| board.without(board.max_tile());
    for pace in [Pace::Careful, Pace::Fast] {
        let mut desktop = desktop(4, "8192 4096 512 256 / 16 4 . . / . . . . / . . . .");
        let uses = [(6, swap), (10, swap), (14, swap), (18, delete)];
        desktop
            .faults
            .extend(uses.map(|(moves, change)| (moves, SimulatedFault::PowerUp(change))));
        let log = run(&mut desktop, options_at_pace(pace, 25));
        log.assert_ended(EndReason::MaxMoves, &desktop);
        let followed = log
            .notices
            .iter()
            .filter(|notice| matches!(notice, SessionNotice::Jumped(BoardJump::PowerUp)));
        assert_eq!(
            (followed.count(), log.pauses()),
            (4, vec![]),
            "{:?}",
            log.notices
        );
    }
}

#[test]
fn a_restart_by_the_user_ends_one_game_and_starts_another() {
    each(&[SimulatedFault::NewGame], |log, desktop| {
        log.assert_ended(EndReason::MaxMoves, &desktop);
        assert_eq!(
            log.end_reasons(),
            [EndReason::Replaced, EndReason::MaxMoves]
        );
        assert_eq!(log.summaries[0].max_tile, Tile::from_rank(13));
        assert_eq!(
            log.entries.iter().filter(|entry| entry.game == 2).count(),
            30
        );
    });
}

#[test]
fn the_pointer_in_a_corner_stops_it_on_the_games_own_board() {
    each(&[SimulatedFault::PointerToCorner], |log, desktop| {
        log.assert_exact(EndReason::Interrupted, &desktop);
        assert_eq!(log.entries.len(), 12);
    });
}

#[test]
fn a_board_that_is_gone_for_good_ends_with_a_summary_a_reason_and_a_snapshot() {
    for (fault, reason) in [
        (SimulatedFault::CloseWindow, "window was closed"),
        (SimulatedFault::LoseDisplay, "display no longer"),
        (
            SimulatedFault::For(999 * SECOND, Interference::PopUp),
            "gave up after a pause of 100 s",
        ),
    ] {
        each(&[fault], |log, desktop| {
            log.assert_failed(reason);
            assert_eq!(
                (log.last_summary().end, log.entries.len()),
                (EndReason::LostBoard, desktop.presses.len())
            );
            assert!(!log.failure_snapshot.unwrap().frames.is_empty());
        });
    }
    assert_eq!(
        with_fault(SimulatedFault::Flicker, Pace::Careful)
            .0
            .pauses(),
        [PauseReason::Unstable]
    );
}

#[test]
fn a_game_that_the_user_plays_to_its_end_is_over() {
    let mut desktop = desktop(4, "8192 4096 1024 256 / 512 128 64 32 / 16 8 . . / . . . .");
    desktop
        .faults
        .push_back((2, SimulatedFault::ExtraMoves(40)));
    run(&mut desktop, options(30)).assert_ended(EndReason::GameOver, &desktop);
    assert!(desktop.tab.game.moves > 6);
}

#[test]
fn a_win_that_the_user_makes_during_a_pause_is_clicked_through() {
    let mut desktop = desktop(4, "1024 512 256 256 / . . . . / . . . . / . . . 2");
    desktop.faults.push_back((
        1,
        SimulatedFault::For(60 * SECOND, Interference::StealFocus),
    ));
    desktop
        .user_moves
        .extend((30..34).map(|at| (at * SECOND, Direction::Left)));
    run(&mut desktop, options(20)).assert_ended(EndReason::MaxMoves, &desktop);
    assert_eq!(
        (desktop.tab.game.board.max_tile(), desktop.clicks),
        (Tile::WINNING, 1)
    );
}

#[test]
fn a_hung_page_that_shows_a_large_tile_twice_is_waited_for_however_long() {
    let mut desktop = desktop(3, "1024 1024 64 32 / 2 4 8 16 / . . . 2 / . . . .");
    desktop
        .game_end_faults
        .push_back(SimulatedFault::Hang(30 * SECOND));
    let log = run(&mut desktop, options(10));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(log.pauses(), [PauseReason::Frozen]);
}
