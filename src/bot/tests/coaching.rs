//! The coach, following a user who plays at any pace.

use super::*;
use crate::{desktop::Clock, game::SimulatedGame};

const OPENING: &str = "64 16 4 . / 2 . . . / . . . . / . . 2 .";

/// Schedules `count` good moves by the user, this far `apart`. Returns each with the board before
/// it.
fn play_by_hand(
    desktop: &mut SimulatedDesktop,
    count: u32,
    apart: Duration,
) -> Vec<(Board, Direction)> {
    let mut game: SimulatedGame = desktop.tab.game.clone();
    let mut player = test_player(2);
    let began = desktop.now() + 5 * SECOND;
    let play = |index| {
        let board = game.board;
        let direction = player.analyse(board).best_move().unwrap();
        game.play(direction);
        desktop
            .user_moves
            .push_back((began + apart * index, direction));
        (board, direction)
    };
    (0..count).map(play).collect()
}

fn coached(desktop: &mut SimulatedDesktop, moves: u64) -> SessionTestLog {
    record_run(|log| {
        coach(
            &options(moves),
            desktop,
            test_player(1),
            log,
            CancelToken::default(),
        )
    })
}

/// Asserts that each recorded move is the one in `truth` with its number. Returns how many moves
/// were missed.
fn check_and_count_missed(truth: &[(Board, Direction)], log: &SessionTestLog) -> u64 {
    let mut number = 0;
    for entry in &log.entries {
        number += entry.missed as usize + 1;
        assert_eq!(
            (entry.board.unwrap(), entry.direction),
            truth[number - 1],
            "move {number}"
        );
    }
    let reported_misses = |notice: &SessionNotice| {
        if let SessionNotice::MissedMoves(count) = notice {
            *count
        } else {
            0
        }
    };
    let missed = log.notices.iter().map(reported_misses).sum();
    assert_eq!(log.entries.len() as u64 + missed, truth.len() as u64);
    missed
}

#[test]
fn moves_are_recorded_rightly_or_counted_as_missed_up_to_five_a_second() {
    // At the last pace, these small new tiles are not seen to grow.
    for (seed, apart_ms, max_missed) in [(1, 1500, 0), (2, 330, 0), (3, 250, 0), (4, 200, 6)] {
        let mut desktop = desktop(seed, OPENING);
        let truth = play_by_hand(&mut desktop, 40, Duration::from_millis(apart_ms));
        let log = coached(&mut desktop, 40);
        log.assert_exact(EndReason::MaxMoves, &desktop);
        let missed = check_and_count_missed(&truth, &log);
        assert!(missed <= max_missed, "{missed} missed, {apart_ms} ms apart");
        assert!(missed > 0 || log.entries.last().unwrap().result == Some(desktop.tab.game.board));
    }
}

#[test]
fn of_a_long_run_of_quick_moves_most_are_judged_and_one_at_most_wrongly() {
    // The simulated game shows a new tile later than a browser does, so at 200 ms some never show.
    for (apart_ms, min_judged) in [(250, 190), (200, 160)] {
        let mut desktop = desktop(5, OPENING);
        desktop.board_rect = crate::vision::Rect::new(-440, 100, 370, 370);
        let truth = play_by_hand(&mut desktop, 200, Duration::from_millis(apart_ms));
        let log = coached(&mut desktop, 200);
        let (right, wrong): (Vec<_>, Vec<_>) = log
            .entries
            .iter()
            .partition(|entry| truth.contains(&(entry.board.unwrap(), entry.direction)));
        assert!(
            right.len() >= min_judged,
            "{} judged, {apart_ms} ms apart",
            right.len()
        );
        // A known limit: where a new tile takes the cell of an equal one and the same key follows,
        // the next move's new tile can be taken for it.
        assert!(wrong.len() <= 1, "these were never played: {wrong:?}");
    }
}

#[test]
fn moves_that_no_frame_shows_are_counted_and_tracking_resumes_while_the_user_plays_on() {
    let mut desktop = desktop(4, OPENING);
    let truth = play_by_hand(&mut desktop, 40, Duration::from_millis(250));
    // Eight moves at once.
    let hidden_at = desktop.user_moves[10].0;
    for (at, _) in desktop.user_moves.range_mut(10..18) {
        *at = hidden_at;
    }
    for (at, _) in desktop.user_moves.range_mut(18..) {
        *at -= Duration::from_millis(7 * 250);
    }
    let log = coached(&mut desktop, 38);
    let recorded: Vec<_> = log
        .entries
        .iter()
        .map(|entry| (entry.board.unwrap(), entry.direction))
        .collect();
    assert!(
        recorded.iter().all(|seen| truth.contains(seen)) && recorded.len() >= 24,
        "{}",
        recorded.len()
    );
    assert!(
        log.has_notice(|notice| matches!(notice, SessionNotice::MissedMoves(7..=14))),
        "{:?}",
        log.notices
    );
}

#[test]
fn a_pointer_in_a_corner_does_not_end_the_coach() {
    let mut desktop = desktop(1, OPENING);
    play_by_hand(&mut desktop, 5, SECOND);
    desktop.inject(SimulatedFault::After(
        7 * SECOND,
        Box::new(SimulatedFault::PointerToCorner),
    ));
    coached(&mut desktop, 5).assert_exact(EndReason::MaxMoves, &desktop);
}
