//! Undisturbed games of every kind.

use super::*;
use crate::{
    desktop::{
        Clock,
        simulated::{CONTINUE, TRY_AGAIN},
    },
    game::{BoardSize, SpawnOdds},
    vision::Rect,
};

fn desktop_with_picture_tiles(seed: u64, start: &str) -> SimulatedDesktop {
    let mut desktop = desktop(seed, start);
    desktop.renderer.theme.font = None;
    desktop.renderer.theme.fills[1..].fill([255; 3]);
    desktop
}

#[test]
fn each_pace_tracks_a_game_exactly_and_is_quicker_than_the_one_before() {
    let [careful, fast, turbo] = PACES.map(|pace| {
        let mut desktop = desktop(1, "");
        let log = run(&mut desktop, options_at_pace(pace, 300));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (
                log.entries.len(),
                log.last_summary().resyncs,
                desktop.clicks
            ),
            (300, 0, 0)
        );
        assert_eq!(
            log.entries.iter().any(|entry| entry.board.is_none()),
            pace == Pace::Turbo
        );
        (log.last_summary().seconds, desktop.tab.board_history)
    });
    // The times are simulated. The fast pace loses no strength: it plays the same game.
    assert!(
        careful.0 > 1.3 * fast.0 && fast.0 > 1.2 * turbo.0,
        "{:?}",
        [careful.0, fast.0, turbo.0]
    );
    assert_eq!(careful.1, fast.1);
}

#[test]
fn a_game_of_any_size_is_tracked_exactly() {
    for ([columns, rows], pace) in [
        ([3, 3], Pace::Careful),
        ([5, 4], Pace::Turbo),
        ([8, 8], Pace::Fast),
    ] {
        let empty = Board::empty(BoardSize::new(columns, rows).unwrap());
        let mut desktop = SimulatedDesktop::new(1, Config::default().spawns, Some(empty));
        let log = run(&mut desktop, options_at_pace(pace, 30));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (log.last_summary().resyncs, desktop.tab.game.board.size()),
            (0, empty.size())
        );
    }
}

#[test]
fn tiles_of_one_colour_are_tracked_up_to_131072() {
    let mut desktop = desktop(
        2,
        "65536 32768 16384 8192 / 1024 1024 2048 4096 / . . . . / . . . 2",
    );
    let limits = SessionLimits {
        games: 1,
        max_moves: Some(200),
        until: Some(Tile::MAX_CLASSIC),
        until_score: None,
    };
    run(
        &mut desktop,
        SessionOptions {
            limits,
            ..options(0)
        },
    )
    .assert_exact(EndReason::Until, &desktop);
}

#[test]
fn the_win_overlay_is_clicked_through_also_when_it_is_there_from_the_start() {
    for (start, pace) in [ABOUT_TO_WIN, "2048 4 2 . / . . . . / . . . . / . . . ."]
        .iter()
        .flat_map(|start| PACES.map(|pace| (start, pace)))
    {
        let mut desktop = desktop(3, start);
        run(&mut desktop, options_at_pace(pace, 40)).assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (desktop.tab.game.board.max_tile(), desktop.clicks),
            (Tile::WINNING, 1)
        );
    }
}

#[test]
fn a_pointer_that_lands_elsewhere_is_an_error_before_any_click() {
    let mut desktop = desktop(3, ABOUT_TO_WIN);
    desktop.pointer_error_px = 40;
    run(&mut desktop, options(20)).assert_failed("the pointer went to");
    assert_eq!(desktop.clicks, 0);
}

#[test]
fn the_continue_button_is_found_by_its_label() {
    for win_buttons in [&[TRY_AGAIN, CONTINUE][..], &["Continue"]] {
        let (log, desktop) = with_quirks(
            GameQuirks {
                win_buttons,
                ..GameQuirks::default()
            },
            ABOUT_TO_WIN,
            options(20),
        );
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (desktop.tab.game.board.max_tile(), desktop.clicks),
            (Tile::WINNING, 1)
        );
    }
}

#[test]
fn an_overlay_that_comes_before_the_move_has_settled_is_known_by_the_board_under_it() {
    let quirks = GameQuirks {
        overlay_delay: SECOND / 5,
        ..GameQuirks::default()
    };
    for start in [ABOUT_TO_WIN, "1024 1024 . . / . . . . / . . . . / . . . ."] {
        let (log, desktop) = with_quirks(quirks.clone(), start, options(20));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(desktop.clicks, 1);
    }
    let (log, desktop) = with_quirks(quirks, ABOUT_TO_LOSE, options_at_pace(Pace::Careful, 20));
    log.assert_exact(EndReason::GameOver, &desktop);
}

#[test]
fn continue_at_is_not_clicked_where_a_button_starts_anew() {
    let mut options = options(20);
    options.settings.continue_at = Some([0.3, 0.68]);
    let (log, desktop) = with_quirks(
        GameQuirks {
            win_buttons: &[TRY_AGAIN, CONTINUE],
            ..GameQuirks::default()
        },
        ABOUT_TO_WIN,
        options,
    );
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(desktop.tab.game.board.max_tile(), Tile::WINNING);
}

#[test]
fn a_win_screen_with_no_continue_button_ends_the_game() {
    for win_buttons in [&[][..], &[TRY_AGAIN]] {
        let (log, desktop) = with_quirks(
            GameQuirks {
                win_buttons,
                ..GameQuirks::default()
            },
            ABOUT_TO_WIN,
            options(40),
        );
        log.assert_exact(EndReason::GameOver, &desktop);
        assert!(
            log.has_notice(|notice| matches!(notice, SessionNotice::EndsAtWin))
                && desktop.clicks == 0
        );
    }
}

#[test]
fn a_lost_game_is_restarted_by_its_button_or_else_by_key() {
    for (loss_buttons, clicks) in [(&[TRY_AGAIN][..], 1), (&[], 0)] {
        let (log, desktop) = with_quirks(
            GameQuirks {
                loss_buttons,
                ..GameQuirks::default()
            },
            ABOUT_TO_LOSE,
            two_games(options(10)),
        );
        assert_eq!(
            (log.end_reasons(), desktop.clicks),
            (vec![EndReason::GameOver, EndReason::MaxMoves], clicks)
        );
        log.assert_exact(EndReason::MaxMoves, &desktop);
    }
}

#[test]
fn a_game_that_is_over_from_the_start_is_restarted_only_if_games_were_asked_for() {
    const LOST: &str = "8 16 32 64 / 128 256 512 1024 / 8 16 32 64 / 128 256 512 2";
    let (log, desktop) = with_quirks(
        GameQuirks::default(),
        LOST,
        SessionOptions {
            may_restart_at_start: true,
            ..two_games(options(5))
        },
    );
    assert_eq!(log.end_reasons(), [EndReason::MaxMoves; 2]);
    log.assert_exact(EndReason::MaxMoves, &desktop);

    let (log, desktop) = with_quirks(GameQuirks::default(), LOST, options(5));
    log.assert_failed("is covered");
    assert_eq!(desktop.clicks, 0);
}

#[test]
fn the_delay_is_kept() {
    let mut options = options(5);
    options.settings.delay = 2 * SECOND;
    assert!((10.0..13.0).contains(&run(&mut desktop(1, ""), options).last_summary().seconds));
}

#[test]
fn with_no_board_nothing_is_clicked_or_pressed() {
    let mut desktop = desktop(1, "");
    desktop.board_rect = Rect::new(5000, 0, 300, 300);
    assert!(
        run(&mut desktop, options(5))
            .error
            .unwrap()
            .contains("no 2048 board")
    );
    assert_eq!(desktop.clicks, 0);
}

#[test]
fn an_unresponsive_game_and_one_that_breaks_the_rules_are_named() {
    for (quirks, reason) in [
        (
            GameQuirks {
                ignores_keys: true,
                ..GameQuirks::default()
            },
            "does not respond",
        ),
        (
            GameQuirks {
                spawns_twice: true,
                ..GameQuirks::default()
            },
            "breaks the rules",
        ),
    ] {
        let mut desktop = desktop(5, "");
        // A second new tile can look like an old one in a frozen frame, and then the user must step
        // in.
        desktop.user_intervenes_after = quirks.spawns_twice.then_some(30 * SECOND);
        desktop.tab.quirks = quirks;
        let log = run(&mut desktop, options(50));
        log.assert_failed(reason);
        assert!(log.entries.len() < 15);
    }
}

#[test]
fn letters_are_sent_only_once_the_config_or_the_users_own_play_asks_for_them() {
    let quirks = GameQuirks {
        wants_wasd: true,
        ..GameQuirks::default()
    };
    let (log, desktop) = with_quirks(quirks.clone(), "", options(20));
    log.assert_failed("keys = \"wasd\"");
    assert_eq!(desktop.tab.game.moves, 0);

    let mut configured = options(20);
    configured.settings.keys = Some(KeySet::Wasd);
    let (log, desktop) = with_quirks(quirks.clone(), "", configured);
    log.assert_exact(EndReason::MaxMoves, &desktop);

    let mut desktop = super::desktop(5, ". . . . / . 2 . . / . . 4 . / . . . .");
    desktop.tab.quirks = quirks;
    desktop
        .user_moves
        .push_back((desktop.now() + 30 * SECOND, Direction::Down));
    let log = run(&mut desktop, options(20));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(log.pauses(), [PauseReason::NeverAnswered]);
}

#[test]
fn a_game_that_drops_early_keys_soon_gets_none() {
    let (log, desktop) = with_quirks(
        GameQuirks {
            busy_for: Some(SECOND / 4),
            ..GameQuirks::default()
        },
        "",
        options(80),
    );
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert!(log.has_notice(|notice| matches!(notice, SessionNotice::DropsKeys(_))));
    assert!(
        log.pauses().is_empty() && log.entries.len() < 92,
        "{} keys",
        log.entries.len()
    );
}

#[test]
fn turbo_slows_down_for_a_game_that_drops_keys() {
    let quirks = GameQuirks {
        busy_for: Some(SECOND / 4),
        ..GameQuirks::default()
    };
    let (log, desktop) = with_quirks(quirks, "", options_at_pace(Pace::Turbo, 80));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert!(log.has_notice(|notice| matches!(
        notice,
        SessionNotice::DropsKeys(_) | SessionNotice::DropsBursts
    )));
    assert!(
        log.pauses().is_empty() && log.entries.len() < 100,
        "{} keys",
        log.entries.len()
    );
}

#[test]
fn spawns_beyond_four_are_followed_and_learned() {
    let odds =
        SpawnOdds::from_weights(Tile::all().zip([80.0, 10.0, 5.0, 3.0, 2.0]).collect()).unwrap();
    let mut desktop = SimulatedDesktop::new(8, odds, None);
    let log = run(&mut desktop, options(120));
    log.assert_exact(EndReason::MaxMoves, &desktop);
    let sixteen = Tile::from_rank(4);
    let knows_16 = |notice: &SessionNotice| match notice {
        SessionNotice::SpawnsLearned(odds) => odds.chance(sixteen) > 0.0,
        _ => false,
    };
    assert!(log.has_notice(knows_16) && log.last_summary().resyncs == 0);
}

#[test]
fn picture_tiles_are_learned_whatever_the_game_opens_with() {
    for (seed, start) in (0..).zip([
        "1000000100000000",
        "1000000200000000",
        "2000000100000000",
        "2000000200000000",
        "2200000000000000",
    ]) {
        let mut desktop = desktop_with_picture_tiles(seed, start);
        let log = run(&mut desktop, options(40));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert!(log.entries[15..].iter().all(|entry| entry.board.is_some()));
    }
}

#[test]
fn night_light_on_pictures_is_relearned() {
    let mut desktop = desktop_with_picture_tiles(1, "");
    desktop.faults.push_back((20, SimulatedFault::NightLight));
    run(&mut desktop, options(50)).assert_exact(EndReason::MaxMoves, &desktop);
}

#[test]
fn a_learned_palette_lets_a_picture_game_be_joined_even_after_it_moved() {
    let mut desktop = desktop_with_picture_tiles(2, "");
    let blank = Calibration {
        region: desktop.board_rect,
        palette: Default::default(),
    };
    let calibration = run(
        &mut desktop,
        SessionOptions {
            calibration: Some(blank),
            ..options(40)
        },
    )
    .calibration;
    desktop.board_rect.y = desktop.board_rect.y.shifted(-120);
    run(&mut desktop, options(10)).assert_failed("no legible");
    let log = run(
        &mut desktop,
        SessionOptions {
            calibration,
            ..options(10)
        },
    );
    log.assert_ended(EndReason::MaxMoves, &desktop);
    assert!(
        log.calibration
            .is_some_and(|learned| learned.region.contains(desktop.board_rect.centre()))
    );
}

#[test]
fn another_games_calibration_is_neither_used_nor_overwritten() {
    let mut other = desktop(1, "");
    other.renderer.theme.board = [10; 3];
    other.renderer.theme.fills = [[90, 140, 200]; 18];
    other.renderer.theme.text_colours.fill([0; 3]);
    let blank = Calibration {
        region: other.board_rect,
        palette: Default::default(),
    };
    let calibration = run(
        &mut other,
        SessionOptions {
            calibration: Some(blank),
            ..options(10)
        },
    )
    .calibration;
    let mut desktop = desktop(2, "");
    let log = run(
        &mut desktop,
        SessionOptions {
            calibration,
            ..options(10)
        },
    );
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert!(
        log.has_notice(|notice| matches!(notice, SessionNotice::OtherCalibration))
            && log.calibration.is_none()
    );
}
