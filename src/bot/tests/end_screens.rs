//! Wins and losses on end screens of every layout, and adverts that imitate them.

use super::*;
use crate::config::ButtonEffect;
use crate::desktop::simulated::{
    CONTINUE, EndScreenLayout, FOREIGN_CONTINUE, FOREIGN_TRY_AGAIN, TRY_AGAIN, TabCommand,
};

const TWO_1024S: &str = "1024 1024 64 32 / 2 4 8 16 / . . . 2 / . . . .";
pub const LAYOUTS: [EndScreenLayout; 3] = [
    EndScreenLayout::Overlay,
    EndScreenLayout::Card,
    EndScreenLayout::Beside,
];

/// Each lacks some of the evidence that an end screen needs.
pub const ADVERTS: [Interference; 6] = [
    Interference::LookalikeAdvert {
        heading: "Sponsored",
        labels: &["Continue"],
    },
    Interference::LookalikeAdvert {
        heading: "Congratulations!",
        labels: &[CONTINUE],
    },
    Interference::LookalikeAdvert {
        heading: "You win a prize",
        labels: &["Continue"],
    },
    Interference::LookalikeAdvert {
        heading: "You win!",
        labels: &["Continue", "No thanks"],
    },
    Interference::LookalikeAdvert {
        heading: "Spin the wheel",
        labels: &[TRY_AGAIN],
    },
    Interference::LookalikeAdvert {
        heading: "Реклама",
        labels: &[FOREIGN_CONTINUE],
    },
];

fn with_layout(layout: EndScreenLayout) -> GameQuirks {
    GameQuirks {
        end_screen_layout: layout,
        ..GameQuirks::default()
    }
}

/// A game in a script that the bot cannot read.
pub fn foreign(layout: EndScreenLayout) -> GameQuirks {
    GameQuirks {
        headings: ["Победа!", "Конец игры"],
        win_buttons: &[FOREIGN_TRY_AGAIN, FOREIGN_CONTINUE],
        loss_buttons: &[FOREIGN_TRY_AGAIN],
        has_restart_key: false,
        ..with_layout(layout)
    }
}

/// A starting board and options that lead through the win, and others that lead through the loss.
fn win_and_loss() -> [(&'static str, SessionOptions); 2] {
    [
        (TWO_1024S, options(6)),
        (ABOUT_TO_LOSE, two_games(options(6))),
    ]
}

#[test]
fn every_layout_is_passed_at_the_win_and_the_loss_even_if_it_hides_the_last_move() {
    for (layout, overlay_delay) in LAYOUTS
        .into_iter()
        .flat_map(|layout| [Duration::ZERO, SECOND].map(|delay| (layout, delay)))
    {
        for (start, options) in win_and_loss() {
            eprintln!("{layout:?} after {overlay_delay:?} from {start}");
            let (log, desktop) = with_quirks(
                GameQuirks {
                    overlay_delay,
                    ..with_layout(layout)
                },
                start,
                options,
            );
            log.assert_exact(EndReason::MaxMoves, &desktop);
            assert_eq!((log.pauses(), desktop.clicks), (vec![], 1));
            assert!(
                start != ABOUT_TO_LOSE
                    || (log.summaries[0].end, log.summaries[0].moves) == (EndReason::GameOver, 1)
            );
        }
    }
}

#[test]
fn a_win_screen_that_comes_back_after_every_move_is_clicked_each_time_and_reported_once() {
    for (layout, overlay_delay) in [
        (EndScreenLayout::Card, Duration::ZERO),
        (EndScreenLayout::Overlay, SECOND),
    ] {
        let quirks = GameQuirks {
            repeats_win_screen: true,
            overlay_delay,
            ..with_layout(layout)
        };
        let (log, desktop) = with_quirks(quirks, TWO_1024S, options(6));
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(log.pauses(), []);
        let is_win = |notice: &&SessionNotice| matches!(notice, SessionNotice::ContinuingAfterWin);
        assert_eq!(log.notices.iter().filter(is_win).count(), 1);
    }
}

#[test]
fn a_game_that_was_joined_with_its_2048_is_restarted_when_a_screen_hides_its_losing_move() {
    const LOST_BY_ANY_MOVE: &str = "2048 512 128 32 / 256 64 16 8 / 8 16 32 64 / 128 256 512 .";
    for layout in LAYOUTS {
        let mut desktop = desktop(5, LOST_BY_ANY_MOVE);
        desktop.tab.apply(TabCommand::Continue, Duration::ZERO);
        desktop.tab.quirks = GameQuirks {
            overlay_delay: Duration::ZERO,
            ..with_layout(layout)
        };
        let log = run(&mut desktop, two_games(options(4)));
        assert_eq!(
            log.end_reasons(),
            [EndReason::GameOver, EndReason::MaxMoves],
            "{layout:?}: {:?}",
            log.notices
        );
        assert_eq!((log.pauses(), desktop.clicks), (vec![], 1));
    }
}

#[test]
fn a_heading_or_both_choices_are_evidence_and_a_lone_button_is_not() {
    let card = |heading, win_buttons| GameQuirks {
        headings: [heading; 2],
        win_buttons,
        ..with_layout(EndScreenLayout::Card)
    };
    for quirks in [
        card("You win!", &["Continue"]),
        card("Gewonnen!", &["OK"]),
        card("Bravo", &[TRY_AGAIN, "Continuer"]),
    ] {
        let (log, desktop) = with_quirks(quirks, TWO_1024S, options(6));
        assert_eq!(
            (log.end_reasons(), desktop.clicks),
            (vec![EndReason::MaxMoves], 1)
        );
    }
    let (log, desktop) = with_quirks(card("Bravo", &["Continue"]), TWO_1024S, options(6));
    assert_eq!(
        (log.pauses(), desktop.clicks),
        (
            vec![PauseReason::UnknownContinueButton { can_learn: true }],
            0
        )
    );
}

#[test]
fn a_run_may_start_on_a_win_screen_of_any_layout() {
    for layout in LAYOUTS {
        let (log, desktop) = with_quirks(
            with_layout(layout),
            "2048 64 32 . / 2 4 8 16 / 2 . . . / . . 2 .",
            options(6),
        );
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(desktop.clicks, 1, "{layout:?}");
    }
}

#[test]
fn a_win_with_no_continue_button_has_the_winning_move_in_its_summary() {
    for overlay_delay in [Duration::ZERO, SECOND] {
        let quirks = GameQuirks {
            win_buttons: &[TRY_AGAIN],
            overlay_delay,
            ..with_layout(EndScreenLayout::Card)
        };
        let (log, desktop) = with_quirks(quirks, TWO_1024S, options(6));
        let GameSummary {
            end,
            moves,
            score,
            max_tile,
            board,
            ..
        } = *log.last_summary();
        assert_eq!(
            (end, moves, score, max_tile),
            (EndReason::GameOver, 1, 2048, Tile::WINNING)
        );
        assert!(
            board == Some(desktop.tab.game.board) || board.is_none() && overlay_delay.is_zero()
        );
    }
}

#[test]
fn one_click_teaches_a_screen_in_any_script_and_an_advert_with_the_same_button_is_not_that_screen()
{
    for layout in LAYOUTS {
        for (start, mut options) in win_and_loss() {
            eprintln!("{layout:?} from {start}");
            let mut first = desktop(5, start);
            first.tab.quirks = foreign(layout);
            first.user_intervenes_after = Some(15 * SECOND);
            let log = run(
                &mut first,
                SessionOptions {
                    limits: options.limits,
                    ..super::options(0)
                },
            );
            log.assert_exact(EndReason::MaxMoves, &first);
            let asked = if start == TWO_1024S {
                PauseReason::UnknownContinueButton { can_learn: true }
            } else {
                PauseReason::UnknownRestartButton { can_learn: true }
            };
            assert_eq!(
                (log.pauses(), first.clicks, first.user_interventions),
                (vec![asked], 0, 1)
            );

            options.learned_buttons = log.learned_buttons();
            let mut second = desktop(6, start);
            second.tab.quirks = foreign(layout);
            let labels = if start == TWO_1024S {
                &[FOREIGN_CONTINUE]
            } else {
                &[FOREIGN_TRY_AGAIN]
            };
            second.game_end_faults.push_back(SimulatedFault::For(
                8 * SECOND,
                Interference::LookalikeAdvert {
                    heading: "Реклама",
                    labels,
                },
            ));
            run(&mut second, options).assert_exact(EndReason::MaxMoves, &second);
            assert_eq!(second.clicks, 1);
        }
    }
}

#[test]
fn a_loss_that_an_unknown_card_hides_ends_with_the_users_click() {
    let mut desktop = desktop(5, ABOUT_TO_LOSE);
    desktop.tab.quirks = GameQuirks {
        overlay_delay: Duration::ZERO,
        ..foreign(EndScreenLayout::Card)
    };
    desktop.user_intervenes_after = Some(15 * SECOND);
    let log = run(&mut desktop, two_games(options(6)));
    assert_eq!(
        (log.end_reasons(), log.pauses()),
        (
            vec![EndReason::GameOver, EndReason::MaxMoves],
            vec![PauseReason::MayBeLost]
        )
    );
    assert_eq!(
        (log.summaries[0].moves, log.learned_buttons().len()),
        (1, 1)
    );
}

#[test]
fn a_win_screen_whose_only_button_is_known_to_start_anew_ends_the_game() {
    let quirks = GameQuirks {
        win_buttons: &[FOREIGN_TRY_AGAIN],
        overlay_delay: Duration::ZERO,
        ..foreign(EndScreenLayout::Card)
    };
    let mut first = desktop(5, TWO_1024S);
    first.tab.quirks = quirks.clone();
    first.user_intervenes_after = Some(15 * SECOND);
    let taught = run(&mut first, two_games(options(6)));
    let (again, second) = with_quirks(
        quirks,
        TWO_1024S,
        SessionOptions {
            learned_buttons: taught.learned_buttons(),
            ..two_games(options(6))
        },
    );
    for log in [&taught, &again] {
        assert_eq!(
            (log.end_reasons(), log.summaries[0].max_tile),
            (
                vec![EndReason::GameOver, EndReason::MaxMoves],
                Tile::WINNING
            )
        );
    }
    assert_eq!(
        (first.user_interventions, again.pauses(), second.clicks),
        (1, vec![], 1)
    );
}

#[test]
fn a_new_game_from_a_win_screen_does_not_rule_out_its_other_button() {
    for layout in LAYOUTS {
        let play = |learned_buttons| {
            let mut desktop = desktop(5, TWO_1024S);
            desktop.tab.quirks = foreign(layout);
            desktop.user_intervenes_after = Some(15 * SECOND);
            let options = SessionOptions {
                learned_buttons,
                ..options(6)
            };
            run(&mut desktop, options)
        };
        let [mut button] = play(Vec::new()).learned_buttons().try_into().unwrap();
        button.outcome = ButtonEffect::NewGame;
        let log = play(vec![button]);
        let asked = PauseReason::UnknownContinueButton { can_learn: true };
        assert_eq!(log.end_reasons(), [EndReason::MaxMoves], "{layout:?}");
        assert_eq!(log.pauses(), [asked], "{layout:?}");
    }
}

#[test]
fn configured_click_points_work_on_every_layout() {
    for layout in LAYOUTS {
        // In fractions of the board's size, from its corner as the end screen shows it.
        let [continue_at, restart_at] = if layout == EndScreenLayout::Beside {
            [[0.76, 1.14], [0.5, 1.14]]
        } else {
            [[0.7, 0.68], [0.5, 0.68]]
        };
        for (start, mut options) in win_and_loss() {
            options.settings.continue_at = Some(continue_at);
            options.settings.restart_at = Some(restart_at);
            let (log, desktop) = with_quirks(foreign(layout), start, options);
            log.assert_exact(EndReason::MaxMoves, &desktop);
            assert_eq!(
                (log.pauses(), desktop.clicks),
                (vec![], 1),
                "{layout:?} from {start}"
            );
        }
    }
}

#[test]
fn an_advert_in_the_shape_of_an_end_screen_gets_no_click() {
    let delays = [Duration::ZERO, 2 * SECOND].into_iter().cycle();
    for ((advert, layout), delay) in ADVERTS
        .into_iter()
        .flat_map(|advert| LAYOUTS.map(|layout| (advert, layout)))
        .zip(delays)
    {
        for (start, options) in win_and_loss() {
            eprintln!("{advert:?} on {layout:?} from {start}");
            let mut desktop = desktop(5, start);
            desktop.tab.quirks = with_layout(layout);
            desktop.game_end_faults.push_back(SimulatedFault::After(
                delay,
                Box::new(SimulatedFault::For(6 * SECOND, advert)),
            ));
            run(&mut desktop, options).assert_exact(EndReason::MaxMoves, &desktop);
            assert_eq!(desktop.clicks, 1);
        }
    }
}

#[test]
fn the_question_that_the_bots_own_restart_brings_up_is_answered() {
    for (has_restart_key, clicks) in [(true, 1), (false, 2)] {
        let quirks = GameQuirks {
            confirms_restart: true,
            has_restart_key,
            has_page_button: true,
            ..GameQuirks::default()
        };
        let (log, desktop) = with_quirks(
            quirks,
            "64 32 8 . / 4 2 . . / . . . . / . . . .",
            two_games(options(5)),
        );
        log.assert_exact(EndReason::MaxMoves, &desktop);
        assert_eq!(
            (log.end_reasons(), log.pauses(), desktop.clicks),
            (vec![EndReason::MaxMoves; 2], vec![], clicks)
        );
    }
}

#[test]
fn a_loss_with_no_button_is_restarted_by_the_pages_own_or_else_by_the_user() {
    let quirks = GameQuirks {
        loss_buttons: &[],
        has_restart_key: false,
        ..GameQuirks::default()
    };
    let (log, desktop) = with_quirks(
        GameQuirks {
            has_page_button: true,
            ..quirks.clone()
        },
        ABOUT_TO_LOSE,
        two_games(options(5)),
    );
    log.assert_exact(EndReason::MaxMoves, &desktop);
    let (log, _) = with_quirks(quirks, ABOUT_TO_LOSE, two_games(options(5)));
    assert_eq!(
        log.pauses(),
        [PauseReason::UnknownRestartButton { can_learn: true }]
    );
}
