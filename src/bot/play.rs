//! Games from start to end, one move at a time.

use std::time::Duration;

use anyhow::Result;

use super::{
    Calibration, End, Interrupted, Limits, Observer, Settings, Summary, Turn,
    habits::Habits,
    overlay::Win,
    seat::Seat,
    watch::{Expect, Outcome},
};
use crate::{
    desktop::Desktop,
    game::{Board, Direction, SpawnOdds, Tile},
    report::Entry,
    search::{Analysis, Strategy},
    stop::Stop,
    track::{Evidence, Film, Tracker},
    vision::{Eyes, Palette, Rect},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Player,
    /// Presses nothing, and judges the user's moves.
    Coach,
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
    pub(super) pressed_at: Duration,
    /// Those sent since the board was last seen.
    pub(super) keys: Vec<Direction>,
    /// Whether the board was last seen only at a glimpse.
    pub(super) has_hurried: bool,
    /// The boards that were thought about during the animation.
    pub(super) pondered: Vec<(Board, Analysis)>,
    pub(super) film: Film,
    pub(super) limits: Limits,
    evidence: Option<Evidence>,
    began: Duration,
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
            keys: Vec::new(),
            has_hurried: false,
            pondered: Vec::new(),
            film: Film::default(),
            limits: job.limits,
            evidence: None,
            began: Duration::ZERO,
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

    /// What it last saw and expected, if a game was broken off.
    pub fn take_evidence(&mut self) -> Option<Evidence> {
        self.evidence.take()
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
            self.began = self.seat.now();
            let result = self.play_game(&mut tracker);
            self.evidence = result.is_err().then(|| Evidence {
                board: tracker.board(),
                keys: self.keys.clone(),
                palette: tracker.belief().palette.clone(),
                stills: self.film.take(),
            });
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
                seconds: (self.seat.now() - self.began).as_millis() as f64 / 1e3,
                resyncs: tracker.resyncs,
            };
            result.and(self.observer.game_ended(&summary))?;
            if self.game == self.limits.games {
                return Ok(());
            }
            tracker = self.restart(tracker.board())?;
        }
    }

    fn play_game(&mut self, tracker: &mut Tracker) -> Result<End> {
        loop {
            self.win.note(tracker);
            self.keys.clear();
            if let Some(end) = self.end(tracker) {
                // The game's last word is a still picture: a glimpse leaves the merges unread.
                if !std::mem::take(&mut self.has_hurried)
                    || matches!(self.watch(tracker, Expect::NoChange)?, Outcome::Unchanged | Outcome::Finished)
                {
                    return Ok(end);
                }
                continue;
            }
            let analysis = self.think(tracker);
            let Some(best) = analysis.best() else { return Ok(End::GameOver) };
            self.seat.check_stop()?;
            let (board, score) = (tracker.certain_board(), tracker.belief().score);
            let turn =
                Turn { board, score, moves: tracker.moves, elapsed: self.seat.now() - self.began, analysis, best };
            self.observer.turn(&turn)?;
            let outcome = match self.role {
                Role::Player => self.make_move(tracker, &turn)?,
                Role::Coach => self.coach_move(tracker, &turn)?,
            };
            if let Outcome::Finished = outcome {
                return Ok(End::GameOver);
            }
        }
    }

    fn end(&mut self, tracker: &Tracker) -> Option<End> {
        if self.limits.until.is_some_and(|tile| tracker.board().max_tile() >= tile) {
            Some(End::Until)
        } else if tracker.board().is_over() {
            // An overlay is about to hide the board.
            self.has_hurried = false;
            Some(End::GameOver)
        } else {
            self.limits.max_moves.is_some_and(|moves| tracker.moves >= moves).then_some(End::MaxMoves)
        }
    }

    /// Notes a key; one without a `turn` was pressed without a look.
    pub(super) fn record(&mut self, tracker: &Tracker, direction: Direction, turn: Option<&Turn>) -> Result<()> {
        self.observer.key(Entry {
            game: self.game,
            direction,
            board: turn.and_then(|turn| turn.board),
            score: turn.map_or(tracker.belief().score, |turn| turn.score),
            analysis: turn.map(|turn| turn.analysis),
            ms: Some((self.seat.now() - self.began).as_millis() as u64),
            resync: std::mem::replace(&mut self.recorded_resyncs, tracker.resyncs) != tracker.resyncs,
        })
    }
}
