//! Games from start to end, one move at a time.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{
    Calibration, End, Interrupted, Limits, Observer, Settings, Summary, Turn,
    habits::Habits,
    overlay::Win,
    seat::Seat,
    tracker::Tracker,
    watch::{Expect, Outcome},
};
use crate::{
    desktop::Desktop,
    game::{Direction, SpawnOdds, Tile},
    report::Entry,
    search::Strategy,
    stop::Stop,
    vision::{Eyes, Palette, Rect},
};

/// A look older than this is taken again before a key goes out.
const FRESH: Duration = Duration::from_millis(60);
const MAX_UNANSWERED: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Player,
    /// Presses nothing, and judges moves against this cost of losing.
    Coach {
        loss: f32,
    },
}

/// What the bot is asked to do.
pub struct Job {
    pub role: Role,
    pub limits: Limits,
    pub settings: Settings,
    pub odds: SpawnOdds,
    pub calibration: Option<Calibration>,
    /// Look for the board only here.
    pub region: Option<Rect>,
    /// How long to look for the board at first.
    pub start_patience: Duration,
}

pub struct Bot<'a> {
    pub(super) seat: Seat<'a>,
    pub(super) strategy: &'a mut dyn Strategy,
    pub(super) observer: &'a mut dyn Observer,
    pub(super) role: Role,
    pub(super) settings: Settings,
    pub(super) start_patience: Duration,
    /// `None` once the calibration has proved to be another game's.
    pub(super) calibrated_region: Option<Rect>,
    /// What is known of the tiles between games.
    pub(super) palette: Palette,
    pub(super) eyes: Eyes,
    pub(super) habits: Habits,
    pub(super) win: Win,
    /// The moves at which the game lately broke the rules.
    pub(super) breaches: Vec<u64>,
    pub(super) looked_at: Duration,
    pressed_at: Duration,
    limits: Limits,
    game: u32,
    recorded_resyncs: u32,
}

impl<'a> Bot<'a> {
    pub fn new(
        job: Job,
        desktop: &'a mut dyn Desktop,
        strategy: &'a mut dyn Strategy,
        observer: &'a mut dyn Observer,
        stop: Stop,
    ) -> Result<Self> {
        Ok(Self {
            seat: Seat::new(desktop, job.region, stop)?,
            strategy,
            observer,
            role: job.role,
            habits: Habits::new(&job.settings, &job.odds),
            settings: job.settings,
            start_patience: job.start_patience,
            calibrated_region: job.calibration.as_ref().map(|calibration| calibration.region),
            palette: job.calibration.map(|calibration| calibration.palette).unwrap_or_default(),
            eyes: Eyes::default(),
            win: Win::default(),
            breaches: Vec::new(),
            looked_at: Duration::ZERO,
            pressed_at: Duration::ZERO,
            limits: job.limits,
            game: 0,
            recorded_resyncs: 0,
        })
    }

    /// Plays all the games. Each that was begun gets its summary, whatever ends it.
    pub fn run(&mut self) -> Result<()> {
        match self.play_games() {
            Err(error) if error.is::<Interrupted>() && self.game == 0 => {
                let (end, max_tile) = (End::Interrupted, Tile::EMPTY);
                self.observer.game_ended(&Summary {
                    end,
                    moves: 0,
                    score: 0,
                    max_tile,
                    board: None,
                    seconds: 0.0,
                    resyncs: 0,
                })
            }
            Err(error) if error.is::<Interrupted>() => Ok(()),
            result => result,
        }
    }

    pub fn board_rect(&self) -> Option<Rect> {
        self.seat.board_rect()
    }

    /// The calibration with all that play has added, if it was this game's.
    pub fn calibration(&self) -> Option<Calibration> {
        let region = self.calibrated_region.and(self.board_rect()).filter(|_| self.game > 0)?;
        Some(Calibration { region, palette: self.palette.clone() })
    }

    fn play_games(&mut self) -> Result<()> {
        let mut tracker = self.join()?;
        loop {
            (self.game, self.win, self.breaches, self.recorded_resyncs) =
                (self.game + 1, Win::default(), Vec::new(), 0);
            let began = self.seat.now();
            let result = self.play_game(&mut tracker, began);
            let board = tracker.certain_board();
            if board.is_some() {
                self.palette = tracker.belief().palette.clone();
            }
            let summary = Summary {
                end: match &result {
                    Ok(end) => *end,
                    Err(error) if error.is::<Interrupted>() => End::Interrupted,
                    Err(_) => End::LostBoard,
                },
                moves: tracker.moves,
                score: tracker.belief().score,
                max_tile: tracker.board().max_tile(),
                board,
                seconds: (self.seat.now() - began).as_millis() as f64 / 1e3,
                resyncs: tracker.resyncs,
            };
            result.and(self.observer.game_ended(&summary))?;
            if self.game == self.limits.games {
                return Ok(());
            }
            tracker = self.restart(tracker.board())?;
        }
    }

    fn play_game(&mut self, tracker: &mut Tracker, began: Duration) -> Result<End> {
        loop {
            self.win.note(tracker);
            if self.limits.until.is_some_and(|tile| tracker.board().max_tile() >= tile) {
                return Ok(End::Until);
            }
            let analysis = self.strategy.analyse(tracker.board());
            let Some(best) = analysis.best() else { return Ok(End::GameOver) };
            if self.limits.max_moves.is_some_and(|moves| tracker.moves >= moves) {
                return Ok(End::MaxMoves);
            }
            self.seat.check_stop()?;
            let (board, score, elapsed) = (tracker.certain_board(), tracker.belief().score, self.seat.now() - began);
            let turn = Turn { board, score, moves: tracker.moves, elapsed, analysis, best };
            self.observer.turn(&turn)?;
            let outcome = match self.role {
                Role::Player => self.make_move(tracker, &turn, began)?,
                Role::Coach { loss } => self.coach_move(tracker, &turn, loss, began)?,
            };
            if let Outcome::Finished = outcome {
                return Ok(End::GameOver);
            }
        }
    }

    /// Presses the turn's key until the game answers, unless the board changes first.
    fn make_move(&mut self, tracker: &mut Tracker, turn: &Turn, began: Duration) -> Result<Outcome> {
        let ready = (self.pressed_at + self.habits.spacing()).saturating_sub(self.seat.now());
        self.seat.wait(self.settings.delay.max(ready))?;
        loop {
            self.seat.await_focus(self.observer)?;
            if self.seat.now() > self.looked_at + FRESH {
                match self.watch(tracker, Expect::NoChange)? {
                    Outcome::Unchanged => {}
                    other => return Ok(other),
                }
            }
            if !self.seat.press(self.habits.keys().key(turn.best))? {
                continue;
            }
            let spacing = self.seat.now() - std::mem::replace(&mut self.pressed_at, self.seat.now());
            self.record(tracker.resyncs, turn, turn.best, began)?;
            match self.watch(tracker, Expect::Key(turn.best))? {
                Outcome::Unchanged => self.habits.key_unanswered(spacing),
                outcome => {
                    let time = if let Outcome::Moved(_, time) = outcome { time } else { self.habits.animation() };
                    if let Some(notice) = self.habits.key_answered(time) {
                        self.observer.notice(&notice);
                    }
                    return Ok(outcome);
                }
            }
            let is_at_win = self.is_at_win(tracker, &[]);
            if is_at_win && self.await_way_on()? {
                continue;
            }
            if is_at_win && tracker.moves > 0 && self.habits.unanswered >= 2 {
                return Ok(self.finished_at_win());
            }
            ensure!(
                self.habits.unanswered < MAX_UNANSWERED,
                "the game does not respond to keys ({MAX_UNANSWERED} in a row); check that they move its tiles when \
                 you press them, and that it is not a picture of a game"
            );
        }
    }

    pub(super) fn record(&mut self, resyncs: u32, turn: &Turn, direction: Direction, began: Duration) -> Result<()> {
        self.observer.key(Entry {
            game: self.game,
            direction,
            board: turn.board,
            score: turn.score,
            values: turn.analysis.values,
            basis: turn.analysis.basis,
            ms: Some((self.seat.now() - began).as_millis() as u64),
            resync: std::mem::replace(&mut self.recorded_resyncs, resyncs) != resyncs,
        })
    }
}
