//! The user pauses the bot, takes over, and changes what it plays by.

use super::*;
use crate::{
    desktop::Clock,
    engine::search::{self, SearchEffort, StrategyKind, test_context},
};

/// What the user does on seeing a game's log so far. It is asked whenever the bot listens.
type Script<'a> = &'a mut dyn FnMut(&RecordingObserver, &PauseControl) -> Option<ConfigUpdate>;

struct User<'a> {
    log: &'a mut RecordingObserver,
    remote: PauseControl,
    script: Script<'a>,
}

impl SessionObserver for User<'_> {
    fn on_turn(&mut self, turn: &Turn) -> Result<()> {
        self.log.on_turn(turn)
    }

    fn on_move(&mut self, entry: RecordEntry) -> Result<()> {
        self.log.on_move(entry)
    }

    fn on_notice(&mut self, notice: SessionNotice) {
        self.log.on_notice(notice);
    }

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()> {
        self.log.on_game_end(summary)
    }

    fn poll_update(&mut self) -> Option<ConfigUpdate> {
        (self.script)(self.log, &self.remote)
    }
}

#[track_caller]
fn steered(
    desktop: &mut SimulatedDesktop,
    job: SessionOptions,
    script: Script,
) -> RecordingObserver {
    let log = record_run(|log| {
        let mut user = User {
            log,
            remote: job.pause_control.clone(),
            script,
        };
        play(
            &job,
            desktop,
            test_player(3),
            &mut user,
            CancelToken::default(),
        )
    });
    assert_eq!(desktop.violations, []);
    assert_eq!(log.misread_boards(desktop), []);
    log
}

fn moves_by_hand(log: &RecordingObserver) -> usize {
    log.entries.iter().filter(|entry| entry.by_hand).count()
}

#[test]
fn a_pause_holds_while_the_user_plays_however_long_and_the_record_is_whole() {
    for pace in PACES {
        let mut desktop = desktop(3, "");
        // Later than the bot would give up any other pause.
        let first = desktop.now() + 200 * SECOND;
        let directions = [
            Direction::Down,
            Direction::Right,
            Direction::Up,
            Direction::Left,
            Direction::Down,
        ];
        desktop
            .user_moves
            .extend((0..).map(|number| first + number * SECOND).zip(directions));
        let log = steered(
            &mut desktop,
            options_at_pace(pace, 25),
            &mut |log, remote| {
                match moves_by_hand(log) {
                    0 if log.entries.len() >= 8 => remote.pause(),
                    5 => remote.resume(),
                    _ => {}
                }
                None
            },
        );
        log.assert_exact(EndReason::MaxMoves, &desktop);
        let taken_over: Vec<_> = log
            .entries
            .iter()
            .skip_while(|entry| !entry.by_hand)
            .take(5)
            .collect();
        assert!(
            taken_over
                .iter()
                .map(|entry| (entry.by_hand, entry.direction))
                .eq(directions.map(|made| (true, made)))
        );
        assert_eq!(
            (log.entries.len(), desktop.presses.len(), desktop.clicks),
            (25, 20, 0)
        );
        assert_eq!(log.pauses(), [PauseReason::ByUser]);
    }
}

#[test]
fn each_request_for_one_move_gets_one_key_even_in_turbo() {
    let mut desktop = desktop(3, "");
    let mut keys_at_requests = Vec::new();
    let mut looks_while_held = 0;
    let log = steered(
        &mut desktop,
        options_at_pace(Pace::Turbo, 16),
        &mut |log, remote| {
            if keys_at_requests.is_empty() && log.entries.len() >= 8 {
                remote.pause();
            }
            looks_while_held += u32::from(remote.is_paused());
            if looks_while_held == 20 {
                looks_while_held = 0;
                keys_at_requests.push(log.entries.len());
                remote.single_step();
            }
            None
        },
    );
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(
        keys_at_requests,
        (keys_at_requests[0]..16).collect::<Vec<_>>()
    );
}

#[test]
fn a_paused_bot_leaves_the_win_screen_to_the_user() {
    let mut desktop = desktop(3, "1024 1024 . . / . . . . / . . . . / . . . .");
    desktop.user_intervenes_after = Some(30 * SECOND);
    let log = steered(&mut desktop, options(2), &mut |log, remote| {
        if !log.entries.is_empty() {
            remote.pause();
        }
        None
    });
    log.assert_exact(EndReason::MaxMoves, &desktop);
    assert_eq!(
        (
            desktop.clicks,
            desktop.presses.len(),
            desktop.user_interventions
        ),
        (0, 1, 2)
    );
}

#[test]
fn a_revision_counts_from_the_next_move() {
    let mut desktop = desktop(3, "");
    let job = options(12);
    let mut parts = test_context(SearchEffort::Depth(1));
    parts.settings.strategy = StrategyKind::Greedy;
    let settings = PlaySettings {
        delay: 5 * SECOND,
        ..job.settings.clone()
    };
    let mut revision = Some(ConfigUpdate {
        settings,
        odds: job.odds.clone(),
        strategy: search::build(&parts),
    });
    let log = steered(&mut desktop, job, &mut |log, _| {
        revision.take_if(|_| log.entries.len() == 6)
    });
    let is_greedy = |entry: &RecordEntry| {
        entry
            .analysis
            .is_some_and(|analysis| analysis.basis == search::ValueSource::Depth(1))
    };
    assert!(
        log.entries
            .iter()
            .map(is_greedy)
            .eq((0..12).map(|at| at >= 6))
    );
    let is_slow = |pair: &[RecordEntry]| pair[1].ms.unwrap() - pair[0].ms.unwrap() > 5000;
    assert!(
        log.entries
            .windows(2)
            .map(is_slow)
            .eq((1..12).map(|at| at >= 6))
    );
}

#[test]
fn play_ends_with_the_move_that_reaches_the_score() {
    let mut desktop = desktop(3, "64 32 . . / . . . . / . . . . / . . . .");
    let mut job = options(200);
    job.limits.until_score = Some(100);
    let log = run(&mut desktop, job);
    log.assert_exact(EndReason::UntilScore, &desktop);
    assert!(
        log.entries.last().unwrap().score < 100
            && log.last_summary().score >= 100
            && log.last_summary().is_joined
    );
}
