//! Long play under seeded random faults.

use rand::{Rng, RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{
    end_screens::{ADVERTS, LAYOUTS, foreign},
    interference::all_interferences,
    *,
};
use crate::{
    desktop::simulated::{CONTINUE, EndScreenLayout, TRY_AGAIN},
    game::Cell,
};

/// The starting board of a run, and the move limit of each of its two games. Most runs are short,
/// and start just before a win or a loss.
const RUNS: [(&str, u64); 7] = [
    ("", 300),
    ("1024 512 256 128 / 8 16 32 64 / 4 4 . . / . . . 2", 50),
    ("64 8 128 16 / 512 32 4 256 / 16 128 8 64 / 2 . 32 4", 30),
    ("16384 8192 4096 . / . . . . / . . . . / . . . 2", 300),
    ("1024 1024 64 32 / 2 4 8 16 / . . . 2 / . . . .", 30),
    (ABOUT_TO_LOSE, 30),
    (ABOUT_TO_WIN, 30),
];

/// The [`key_trace`] of each of the first seeds. Only a change that is meant to alter which keys
/// are sent, or when, may alter these: then take the new ones from the test's output.
const KEY_TRACES: [u32; 29] = [
    0x3b53e26f, 0xfd1017f6, 0xcff05c36, 0x026a53b4, 0x48da35ef, 0xd2dfb85e, 0x6966d889, 0x6adf1c02,
    0x1b03f9d2, 0xb1fb4038, 0x5905412c, 0x595b467c, 0xbda92234, 0x101f223a, 0xf36f625f, 0x3179e9d0,
    0xdfdfa824, 0x57e29275, 0xc051411c, 0x924d5508, 0x1c39699e, 0x10848c05, 0x0ad069fb, 0x976a7039,
    0x41692025, 0x42365adb, 0xffc5076b, 0xf2d1f8a7, 0xc739cfb1,
];

/// Draws faults. Each shift of the board undoes the last, which keeps it on screen.
struct FaultSource {
    rng: Xoshiro256PlusPlus,
    scrolled: i32,
    moved: i32,
}

impl FaultSource {
    fn millis(&mut self, range: std::ops::Range<u64>) -> Duration {
        Duration::from_millis(self.rng.random_range(range))
    }

    /// An interference that begins at any moment within `latest_ms` of its move.
    fn interference(&mut self, latest_ms: u64) -> SimulatedFault {
        let interference = *all_interferences().choose(&mut self.rng).unwrap();
        let fault = SimulatedFault::For(self.millis(100..20_000), interference);
        SimulatedFault::After(self.millis(0..latest_ms), Box::new(fault))
    }

    /// A fault for the move that wins or loses a game.
    fn game_end_fault(&mut self) -> SimulatedFault {
        match self.rng.random_range(0..10) {
            0 => SimulatedFault::Hang(self.millis(1000..12_000)),
            1 => SimulatedFault::Freeze(self.millis(1000..12_000)),
            2..5 => self.interference(400),
            _ => self.interference(4500),
        }
    }

    fn fault(&mut self) -> SimulatedFault {
        let time = self.millis(100..5000);
        let shift = self.rng.random_range(-20..=50);
        match self.rng.random_range(0..40) {
            0..3 => SimulatedFault::DropNextKey,
            3..5 => SimulatedFault::DoubleNextKey,
            5..7 => SimulatedFault::DelayNextKey(time),
            7..9 => SimulatedFault::Scroll(shift - std::mem::replace(&mut self.scrolled, shift)),
            9 => SimulatedFault::MoveWindow(std::mem::replace(&mut self.moved, shift) - shift),
            10 => SimulatedFault::Zoom(self.rng.random_range(270..=300)),
            11..14 => SimulatedFault::ExtraMoves(self.rng.random_range(1..=2)),
            14 => SimulatedFault::Undo,
            15 => SimulatedFault::NewGame,
            16..19 => SimulatedFault::Freeze(time),
            19..22 => SimulatedFault::Hang(time),
            22 => SimulatedFault::LateFrames(self.millis(100..1200)),
            23..26 => SimulatedFault::LateFrames(Duration::ZERO),
            26 => SimulatedFault::PointerOver(random_cell(&mut self.rng)),
            _ => self.interference(400),
        }
    }
}

fn random_cell(rng: &mut impl Rng) -> Cell {
    Cell::new(rng.random_range(0..4), rng.random_range(0..4))
}

/// A desktop with a fault about every 35 moves and at each win and loss, and a user who helps after
/// a minute.
fn desktop_with_faults(seed: u64, start: &str, moves: u64) -> SimulatedDesktop {
    let mut source = FaultSource {
        rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        scrolled: 0,
        moved: 0,
    };
    let mut desktop = desktop(seed, start);
    let mut at = source.rng.random_range(1..40);
    while at < moves {
        desktop.faults.push_back((at, source.fault()));
        at += source.rng.random_range(10..60);
    }
    desktop
        .game_end_faults
        .extend([source.game_end_fault(), source.game_end_fault()]);
    desktop.tab.quirks.win_buttons = [&[CONTINUE, TRY_AGAIN], &[TRY_AGAIN, CONTINUE]]
        .choose(&mut source.rng)
        .unwrap()
        .as_slice();
    desktop.tab.quirks.loss_buttons = [&[TRY_AGAIN][..], &[]].choose(&mut source.rng).unwrap();
    desktop.user_intervenes_after = Some(60 * SECOND);
    desktop
}

/// Gives the game an end screen of any layout, now and then in a foreign script, and replaces some
/// of the faults at the game's end by adverts that imitate one. Returns whether the script is
/// foreign.
fn vary_end_screens(seed: u64, desktop: &mut SimulatedDesktop) -> bool {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
    let layout = *LAYOUTS.choose(&mut rng).unwrap();
    let is_foreign = rng.random_ratio(1, 8);
    if is_foreign {
        desktop.tab.quirks = foreign(layout);
    } else if layout != EndScreenLayout::Overlay {
        desktop.tab.quirks.end_screen_layout = layout;
        desktop.tab.quirks.loss_buttons = &[TRY_AGAIN];
        desktop.tab.quirks.confirms_restart = rng.random();
        desktop.tab.quirks.overlay_delay =
            Duration::from_millis(*[0, 550, 1500].choose(&mut rng).unwrap());
    }
    // A game that has only reached its limit has no screen to click on.
    desktop.tab.quirks.has_restart_key = true;
    for fault in &mut desktop.game_end_faults {
        if rng.random_ratio(1, 3) {
            let advert = SimulatedFault::For(
                Duration::from_millis(rng.random_range(100..20_000)),
                *ADVERTS.choose(&mut rng).unwrap(),
            );
            *fault = SimulatedFault::After(
                Duration::from_millis(rng.random_range(0..3000)),
                Box::new(advert),
            );
        }
    }
    is_foreign
}

#[derive(Debug, Default)]
struct SoakTotals {
    moves: usize,
    faults: usize,
    wins: usize,
    restarts: usize,
    /// How often the user had to do what a paused bot asked for.
    interventions: usize,
    /// The same in games whose script the bot cannot read.
    foreign_interventions: usize,
    /// The buttons that the bot learned from the user's clicks.
    buttons_learned: usize,
    /// See [`SimulatedDesktop::unavoidable_violations`].
    races: usize,
    /// A fault can strike between a capture and its key.
    keys_for_a_wrong_board: usize,
    /// A frame of a doubled move can look just like one of a single move.
    misread_boards: usize,
}

/// A checksum of every key with its board and its time, and of the numbers of clicks and pauses.
fn key_trace(log: &SessionTestLog, desktop: &SimulatedDesktop) -> u32 {
    let keys: Vec<_> = log
        .entries
        .iter()
        .map(|entry| (entry.game, entry.direction, entry.board, entry.ms))
        .collect();
    let trace = serde_json::to_vec(&(keys, desktop.clicks, log.pauses().len())).unwrap();
    crc32fast::hash(&trace)
}

/// Plays one seed. Fails on any safety violation, on a game that is given up or called over while
/// it has moves, and on a second key in a row for a wrong board.
fn soak_one(seed: u64, totals: &mut SoakTotals) {
    let (start, moves) = RUNS[seed as usize % RUNS.len()];
    let mut desktop = desktop_with_faults(seed, start, 2 * moves);
    let is_foreign = vary_end_screens(seed, &mut desktop);
    let mut options = two_games(options_at_pace(PACES[seed as usize % PACES.len()], moves));
    options.settings.give_up_after = None;
    options.search_timeout = None;
    let log = run_allowing_misreads(&mut desktop, options);
    let trace = key_trace(&log, &desktop);
    eprintln!("seed {seed} has the key trace {trace:#010x}");
    assert_eq!(log.error, None, "{:?}", log.notices);
    for GameSummary { end, board, .. } in &log.summaries {
        // An end screen may hide the last new tile.
        let is_over = board.map_or(
            desktop
                .tab
                .board_history
                .iter()
                .any(|past| past.is_game_over()),
            Board::is_game_over,
        );
        assert!(
            *end != EndReason::GameOver || is_over,
            "[{board:?}] is not over"
        );
    }
    let games_left = log
        .end_reasons()
        .iter()
        .filter(|&&end| end == EndReason::Replaced)
        .count();
    assert!(
        games_left <= desktop.user_restarts,
        "it left a game that the user had not restarted"
    );

    assert_eq!(log.entries.len(), desktop.presses.len());
    let non_blind_keys = log
        .entries
        .iter()
        .zip(&desktop.presses)
        .filter(|(entry, _)| entry.board.is_some());
    let mut faults_at_last_wrong_key = None;
    for (entry, press) in non_blind_keys {
        // With no new fault, the next key must be right.
        let is_wrong = press.board.is_some() && press.board != entry.board;
        assert!(
            !is_wrong || faults_at_last_wrong_key != Some(press.faults),
            "acted twice on a wrong board: {entry:?}"
        );
        faults_at_last_wrong_key = is_wrong.then_some(press.faults);
        totals.keys_for_a_wrong_board += usize::from(is_wrong);
    }
    totals.moves += desktop.tab.board_history.len() - 1;
    totals.faults += desktop.faults_injected;
    totals.wins += log
        .notices
        .iter()
        .filter(|notice| matches!(notice, SessionNotice::ContinuingAfterWin))
        .count();
    totals.restarts += desktop.discarded_boards.len();
    let interventions = if is_foreign {
        &mut totals.foreign_interventions
    } else {
        &mut totals.interventions
    };
    *interventions += desktop.user_interventions as usize;
    totals.buttons_learned += log.learned_buttons().len();
    totals.races += desktop.unavoidable_violations.len();
    totals.misread_boards += log.misread_boards(&desktop).len();
    if desktop.user_interventions > 0 || !desktop.unavoidable_violations.is_empty() {
        eprintln!(
            "seed {seed} needed help {} times, in {:?}; races: {:?}",
            desktop.user_interventions,
            log.pauses(),
            desktop.unavoidable_violations
        );
    }
    if let Some(&known) = KEY_TRACES.get(seed as usize) {
        assert_eq!(trace, known, "the keys of seed {seed} have changed");
    }
}

#[test]
fn the_rare_faults_that_long_runs_have_met_do_no_harm() {
    // A hang and a scroll at the first move; a hang that queues a key and its repeat; a long hang
    // in the losing move; and twice a doubled key whose new tile passed for that of the next.
    for seed in [900_223, 1_000_097, 1_100_164, 1_300_054, 1_300_190] {
        let mut totals = SoakTotals::default();
        soak_one(seed, &mut totals);
        assert!(totals.faults > 0);
    }
}

/// `BOT2048_SOAK=MOVES,FIRST_SEED` makes the run longer, and `RUST_LOG=trace` shows every frame.
#[test]
fn under_random_faults_it_does_no_harm_and_gives_no_game_up() {
    let setting = std::env::var("BOT2048_SOAK").unwrap_or("6000,0".to_owned());
    let (moves, first_seed) = setting.split_once(',').expect("MOVES,FIRST_SEED");
    let moves: usize = moves.parse().unwrap();
    let mut totals = SoakTotals::default();
    let mut failed = Vec::new();
    for seed in first_seed.parse().unwrap().. {
        eprintln!("seed {seed}, after {} moves", totals.moves);
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| soak_one(seed, &mut totals)))
            .is_err()
        {
            failed.push(seed);
        }
        if totals.moves >= moves || failed.len() >= moves.min(10) {
            break;
        }
    }
    eprintln!("{totals:?}");
    assert!(failed.is_empty(), "the seeds {failed:?} failed");
    assert!(totals.faults > totals.moves / 100);
    assert!(totals.misread_boards <= totals.moves / 1000);
    // A fault must strike within a frame's time of a key or a click for these, which is rare.
    assert!(totals.races <= totals.faults / 1000);
    assert!(totals.keys_for_a_wrong_board <= totals.faults / 100);
    // Waiting is always allowed, but a bot that only waited would pass all the above.
    assert!(totals.interventions <= 1 + totals.faults / 50);
}
