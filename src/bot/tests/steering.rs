//! The user pauses the bot, takes over, and changes its settings.

use super::*;
use crate::{
    desktop::Clock,
    engine::search::{self, SearchEffort, StrategyKind, test_context},
};

/// What the user does, given the log so far. It is called whenever the bot polls for an update.
type SteeringScript<'a> = &'a mut dyn FnMut(&SessionTestLog, &PauseControl) -> Option<ConfigUpdate>;

struct User<'a> {
    log: &'a mut SessionTestLog,
    pause_control: PauseControl,
    script: SteeringScript<'a>,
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
        (self.script)(self.log, &self.pause_control)
    }
}

#[track_caller]
fn steered(
    desktop: &mut SimulatedDesktop,
    options: SessionOptions,
    script: SteeringScript,
) -> SessionTestLog {
    let log = record_run(|log| {
        let mut user = User {
            log,
            pause_control: options.pause_control.clone(),
            script,
        };
        play(
            &options,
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

fn moves_by_hand(log: &SessionTestLog) -> usize {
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
            &mut |log, pause_control| {
                match moves_by_hand(log) {
                    0 if log.entries.len() >= 8 => pause_control.pause(),
                    5 => pause_control.resume(),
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
    let mut polls_while_paused = 0;
    let log = steered(
        &mut desktop,
        options_at_pace(Pace::Turbo, 16),
        &mut |log, pause_control| {
            if keys_at_requests.is_empty() && log.entries.len() >= 8 {
                pause_control.pause();
            }
            polls_while_paused += u32::from(pause_control.is_paused());
            if polls_while_paused == 20 {
                polls_while_paused = 0;
                keys_at_requests.push(log.entries.len());
                pause_control.single_step();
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
    let log = steered(&mut desktop, options(2), &mut |log, pause_control| {
        if !log.entries.is_empty() {
            pause_control.pause();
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
fn a_config_update_applies_from_the_next_move() {
    let mut desktop = desktop(3, "");
    let options = options(12);
    let mut context = test_context(SearchEffort::Depth(1));
    context.settings.strategy = StrategyKind::Greedy;
    let settings = PlaySettings {
        delay: 5 * SECOND,
        ..options.settings.clone()
    };
    let mut update = Some(ConfigUpdate {
        settings,
        odds: options.odds.clone(),
        strategy: search::build(&context),
    });
    let log = steered(&mut desktop, options, &mut |log, _| {
        update.take_if(|_| log.entries.len() == 6)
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
    let mut options = options(200);
    options.limits.until_score = Some(100);
    let log = run(&mut desktop, options);
    log.assert_exact(EndReason::UntilScore, &desktop);
    assert!(
        log.entries.last().unwrap().score < 100
            && log.last_summary().score >= 100
            && log.last_summary().is_joined
    );
}

#[test]
fn a_config_update_cuts_a_long_delay_short() {
    /// More polls than a turn makes without waiting.
    const POLLS_BEFORE_UPDATE: u32 = 20;
    let mut desktop = desktop(3, "");
    let mut options = options(2);
    let mut update = Some(ConfigUpdate {
        settings: options.settings.clone(),
        odds: options.odds.clone(),
        strategy: search::build(&test_context(SearchEffort::Depth(1))),
    });
    let delay = 60 * SECOND;
    options.settings.delay = delay;
    let mut polls = 0;
    let log = steered(&mut desktop, options, &mut |_, _| {
        polls += 1;
        update.take_if(|_| polls > POLLS_BEFORE_UPDATE)
    });
    assert_eq!(log.entries.len(), 2);
    assert!(desktop.now() < delay, "{:?}", desktop.now());
}
