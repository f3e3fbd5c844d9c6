//! The whole loop against the simulated desktop, judged by that game's own state.

mod faults;
mod soak;

use super::*;
use crate::{
    config::Config,
    desktop::{
        Clock,
        simulated::{Fault, Quirks, SimulatedDesktop},
    },
    game::{Board, SpawnOdds},
    search::test_player,
    stop::Stop,
    track::Evidence,
    vision::Rect,
};

const PACES: [Pace; 3] = [Pace::Careful, Pace::Fast, Pace::Turbo];
const ABOUT_TO_WIN: &str = "1024 512 256 128 / 2 4 8 128 / . . . . / . . . .";
const ABOUT_TO_LOSE: &str = "8 16 32 64 / 128 256 512 1024 / 8 16 32 64 / 128 256 512 .";
const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Log {
    entries: Vec<Entry>,
    notices: Vec<String>,
    summaries: Vec<Summary>,
    error: Option<String>,
    calibration: Option<Calibration>,
    pub evidence: Option<Evidence>,
}

impl Observer for Log {
    fn turn(&mut self, _: &Turn) -> Result<()> {
        Ok(())
    }

    fn key(&mut self, entry: Entry) -> Result<()> {
        self.entries.push(entry);
        Ok(())
    }

    fn notice(&mut self, text: &str) {
        self.notices.push(text.to_owned());
    }

    fn game_ended(&mut self, summary: &Summary) -> Result<()> {
        self.summaries.push(summary.clone());
        Ok(())
    }
}

impl Log {
    fn last(&self) -> &Summary {
        self.summaries.last().expect("a summary")
    }

    fn has_said(&self, words: &str) -> bool {
        self.notices.iter().chain(&self.error).any(|text| text.contains(words))
    }

    /// The recorded boards that the game never had, in that order.
    fn misread_boards(&self, desktop: &SimulatedDesktop) -> Vec<Board> {
        let mut truth = desktop.boards.as_slice();
        let is_misread = |board: &Board| {
            truth.iter().position(|stood| stood == board).inspect(|&found| truth = &truth[found..]).is_none()
        };
        self.entries.iter().filter_map(|entry| entry.board).filter(is_misread).collect()
    }

    /// It ended as `end` says, on the game's own board.
    #[track_caller]
    fn assert_ended(&self, end: End, desktop: &SimulatedDesktop) {
        assert_eq!((self.error.as_deref(), self.last().end, self.last().board), (None, end, Some(desktop.game.board)));
    }

    /// It also has the game's own score and count of moves.
    #[track_caller]
    fn assert_exact(&self, end: End, desktop: &SimulatedDesktop) {
        self.assert_ended(end, desktop);
        assert_eq!((self.last().score, self.last().moves), (desktop.game.score, desktop.game.moves));
    }
}

fn desktop(seed: u64, start: &str) -> SimulatedDesktop {
    SimulatedDesktop::new(seed, Config::default().spawns, start.parse().ok())
}

fn job(max_moves: u64) -> Job {
    let config = Config::default();
    Job {
        role: Role::Player,
        limits: Limits { games: 1, max_moves: Some(max_moves), until: None },
        start_patience: config.play.patience,
        settings: config.play,
        odds: config.spawns,
        calibration: None,
        region: None,
    }
}

fn job_at(pace: Pace, max_moves: u64) -> Job {
    let mut job = job(max_moves);
    job.settings.pace = pace;
    job
}

/// Runs the job. No recorded board may be wrong.
#[track_caller]
fn run(desktop: &mut SimulatedDesktop, job: Job) -> Log {
    let log = run_guarded(desktop, job);
    assert_eq!(log.misread_boards(desktop), [], "these never stood in the game; {:?}", log.notices);
    log
}

/// Keys may go astray only where the desktop cannot tell: one each time, or one burst in turbo.
#[track_caller]
fn run_guarded(desktop: &mut SimulatedDesktop, job: Job) -> Log {
    let is_trap =
        |fault: &Fault| desktop.quirks.hides_focus || matches!(fault, Fault::AddressBar(_) | Fault::OtherTab(_));
    let traps = desktop.faults.iter().filter(|(_, fault)| is_trap(fault));
    let most_strays = traps.count() * if job.settings.pace == Pace::Turbo { crate::search::LONGEST_BURST } else { 1 };
    let (mut strategy, mut log) = (test_player(3), Log::default());
    strategy.assume_odds(&job.odds);
    let mut bot = Bot::new(job, desktop, &mut *strategy, &mut log, Stop::default()).unwrap();
    let error = bot.run().err().map(|error| format!("{error:#}"));
    let (calibration, evidence) = (bot.calibration(), bot.take_evidence());
    assert!(desktop.stray_keys as usize <= most_strays, "{} keys astray; {:?}", desktop.stray_keys, log.notices);
    Log { error, calibration, evidence, ..log }
}

#[track_caller]
pub fn with_fault(fault: Fault, pace: Pace) -> (Log, SimulatedDesktop) {
    let mut desktop = desktop(4, "8192 4096 64 2 / 16 4 . . / . . . . / . . . .");
    desktop.faults.push_back((12, fault));
    (run(&mut desktop, job_at(pace, 30)), desktop)
}

fn with_quirks(quirks: Quirks, start: &str, job: Job) -> (Log, SimulatedDesktop) {
    let mut desktop = desktop(5, start);
    desktop.quirks = quirks;
    (run(&mut desktop, job), desktop)
}

fn pictures(seed: u64, start: &str) -> SimulatedDesktop {
    let mut desktop = desktop(seed, start);
    desktop.theme.font = None;
    desktop.theme.fills[1..].fill([255; 3]);
    desktop
}

#[test]
fn each_pace_tracks_a_game_exactly_and_is_quicker_than_the_one_before() {
    let [careful, fast, turbo] = PACES.map(|pace| {
        let mut desktop = desktop(1, "");
        let log = run(&mut desktop, job_at(pace, 300));
        log.assert_exact(End::MaxMoves, &desktop);
        assert_eq!((log.entries.len(), log.last().resyncs, desktop.clicks), (300, 0, 1));
        assert_eq!(log.entries.iter().any(|entry| entry.board.is_none()), pace == Pace::Turbo);
        (log.last().seconds, desktop.boards)
    });
    // The clock is the simulation's own. Fast loses no strength: it plays the very same game.
    assert!(careful.0 > 1.3 * fast.0 && fast.0 > 1.2 * turbo.0, "{:?}", [careful.0, fast.0, turbo.0]);
    assert_eq!(careful.1, fast.1);
}

#[test]
fn tiles_of_one_colour_are_tracked_up_to_131072() {
    let mut desktop = desktop(2, "65536 32768 16384 8192 / 1024 1024 2048 4096 / . . . . / . . . 2");
    let limits = Limits { games: 1, max_moves: Some(200), until: Some(Tile::LARGEST) };
    run(&mut desktop, Job { limits, ..job(0) }).assert_exact(End::Until, &desktop);
}

#[test]
fn the_win_overlay_is_clicked_through_also_when_it_is_there_from_the_start() {
    for (start, pace) in [ABOUT_TO_WIN, "2048 4 2 . / . . . . / . . . . / . . . ."]
        .iter()
        .flat_map(|start| PACES.map(|pace| (start, pace)))
    {
        let mut desktop = desktop(3, start);
        run(&mut desktop, job_at(pace, 40)).assert_exact(End::MaxMoves, &desktop);
        assert_eq!((desktop.game.board.max_tile(), desktop.clicks), (Tile::WINNING, 2));
    }
}

#[test]
fn a_game_that_ends_at_the_win_is_over() {
    let (log, desktop) = with_quirks(Quirks { ends_at_win: true, ..Quirks::default() }, ABOUT_TO_WIN, job(40));
    log.assert_exact(End::GameOver, &desktop);
    assert!(log.has_said("end at 2048"));
}

#[test]
fn a_lost_game_is_restarted_by_key_or_by_its_button() {
    for has_no_restart_key in [false, true] {
        let limits = Limits { games: 2, max_moves: Some(10), until: None };
        let (log, desktop) =
            with_quirks(Quirks { has_no_restart_key, ..Quirks::default() }, ABOUT_TO_LOSE, Job { limits, ..job(0) });
        assert_eq!(log.summaries.iter().map(|summary| summary.end).collect::<Vec<_>>(), [End::GameOver, End::MaxMoves]);
        log.assert_exact(End::MaxMoves, &desktop);
    }
}

#[test]
fn the_delay_is_kept() {
    let mut job = job(5);
    job.settings.delay = 2 * SECOND;
    assert!((10.0..13.0).contains(&run(&mut desktop(1, ""), job).last().seconds));
}

#[test]
fn with_no_board_nothing_is_clicked_or_pressed() {
    let mut desktop = desktop(1, "");
    desktop.place = Rect::new(5000, 0, 300, 300);
    assert!(run(&mut desktop, job(5)).error.unwrap().contains("no 2048 board"));
    assert_eq!(desktop.clicks, 0);
}

#[test]
fn a_deaf_game_and_a_rule_breaker_are_named() {
    for (quirks, reason) in [
        (Quirks { is_deaf: true, ..Quirks::default() }, "does not respond"),
        (Quirks { spawns_twice: true, ..Quirks::default() }, "breaks the rules"),
    ] {
        let (log, _) = with_quirks(quirks, "", job(50));
        assert!(log.error.as_ref().is_some_and(|error| error.contains(reason)), "{:?}", log.error);
        assert!(log.entries.len() < 15);
    }
}

#[test]
fn wasd_is_found_out() {
    let (log, desktop) = with_quirks(Quirks { wants_wasd: true, ..Quirks::default() }, "", job(20));
    log.assert_exact(End::MaxMoves, &desktop);
    assert_eq!(log.entries.len(), 22);
}

#[test]
fn a_game_that_drops_early_keys_soon_gets_none() {
    let (log, desktop) = with_quirks(Quirks { busy_for: Some(SECOND / 4), ..Quirks::default() }, "", job(80));
    log.assert_exact(End::MaxMoves, &desktop);
    assert!(log.has_said("drops keys") && log.entries.len() < 92, "{} keys", log.entries.len());
}

#[test]
fn turbo_slows_down_for_a_game_that_drops_keys() {
    let quirks = Quirks { busy_for: Some(SECOND / 4), ..Quirks::default() };
    let (log, desktop) = with_quirks(quirks, "", job_at(Pace::Turbo, 80));
    log.assert_exact(End::MaxMoves, &desktop);
    assert!(log.has_said("drops keys") && log.entries.len() < 100, "{} keys", log.entries.len());
}

#[test]
fn spawns_beyond_four_are_followed_and_learned() {
    let odds = SpawnOdds::from_weights(Tile::all().zip([80.0, 10.0, 5.0, 3.0, 2.0]).collect()).unwrap();
    let mut desktop = SimulatedDesktop::new(8, odds, None);
    let log = run(&mut desktop, job(120));
    log.assert_exact(End::MaxMoves, &desktop);
    assert!(log.has_said("16: ") && log.last().resyncs == 0);
}

#[test]
fn picture_tiles_are_learned_whatever_the_game_opens_with() {
    for (seed, start) in
        (0..).zip(["1000000100000000", "1000000200000000", "2000000100000000", "2000000200000000", "2200000000000000"])
    {
        let mut desktop = pictures(seed, start);
        let log = run(&mut desktop, job(40));
        log.assert_exact(End::MaxMoves, &desktop);
        assert!(log.entries[15..].iter().all(|entry| entry.board.is_some()));
    }
}

#[test]
fn night_light_on_pictures_is_relearned() {
    let mut desktop = pictures(1, "");
    desktop.faults.push_back((20, Fault::NightLight));
    run(&mut desktop, job(50)).assert_exact(End::MaxMoves, &desktop);
}

#[test]
fn a_learned_palette_lets_a_picture_game_be_joined_even_after_it_moved() {
    let mut desktop = pictures(2, "");
    let blank = Calibration { region: desktop.place, palette: Default::default() };
    let calibration = run(&mut desktop, Job { calibration: Some(blank), ..job(40) }).calibration;
    desktop.place.y = desktop.place.y.shifted(-120);
    assert!(run(&mut desktop, job(10)).has_said("no legible"));
    let log = run(&mut desktop, Job { calibration, ..job(10) });
    log.assert_ended(End::MaxMoves, &desktop);
    assert!(log.calibration.is_some_and(|learned| learned.region.contains(desktop.place.centre())));
}

#[test]
fn another_games_calibration_is_neither_used_nor_overwritten() {
    let mut other = desktop(1, "");
    (other.theme.board, other.theme.fills) = ([10; 3], [[90, 140, 200]; 18]);
    other.theme.inks.fill([0; 3]);
    let blank = Calibration { region: other.place, palette: Default::default() };
    let calibration = run(&mut other, Job { calibration: Some(blank), ..job(10) }).calibration;
    let mut desktop = desktop(2, "");
    let log = run(&mut desktop, Job { calibration, ..job(10) });
    log.assert_exact(End::MaxMoves, &desktop);
    assert!(log.has_said("another game") && log.calibration.is_none());
}

#[test]
fn the_coach_touches_nothing_and_names_the_blunder() {
    let mut desktop = desktop(1, "1024 512 256 128 / 4 8 16 . / 2 . . . / . . . .");
    let began = desktop.now();
    desktop.user_moves.extend([(began + 30 * SECOND, Direction::Right), (began + 90 * SECOND, Direction::Down)]);
    let log = run(&mut desktop, Job { role: Role::Coach, ..job(2) });
    log.assert_exact(End::MaxMoves, &desktop);
    assert_eq!(
        log.entries.iter().map(|entry| entry.direction).collect::<Vec<_>>(),
        [Direction::Right, Direction::Down]
    );
    assert!(
        log.has_said("Blunder at move 2: down") && !log.has_said("move 1") && desktop.clicks == 0,
        "{:?}",
        log.notices
    );
}
