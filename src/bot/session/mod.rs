//! Runs games from start to end, one turn at a time, for the autopilot and the coach alike.
//! Start at `run`. `role` has what differs between the two.

mod role;

use std::mem::discriminant;

use anyhow::{Result, bail};

pub use self::role::{SessionRole, TurnOutcome};
use super::{
    event::{EndReason, GameSummary, PauseReason, SessionNotice, SessionObserver, Turn},
    follow::{follower::GameFollower, outcome::WatchOutcome, user::UserChannel, window},
    observe::game_state::GameState,
    options::SessionOptions,
    safety::driver::{DesktopDriver, Interrupted, OtherBoardFoundSignal},
    timing,
};
use crate::{
    config::Calibration,
    desktop::ReadOnlyDesktop,
    game::SpawnOdds,
    record::RecordWriteError,
    track::{BoardTracker, FailureSnapshot},
    util::{cancel::CancelToken, error::bad_input},
    vision::{BoardDetection, DetectionFailure, Palette, Rect},
};

/// The result of a run, and what it has learned.
pub struct SessionOutcome {
    /// `Ok` also if the user asked to stop.
    pub result: Result<()>,
    /// What the bot last saw and expected, if a failure ended a game.
    pub failure_snapshot: Option<FailureSnapshot>,
    /// The calibration with the tiles learned in play. `None` if there was no calibration, it was
    /// another game's, or no game was begun.
    pub calibration: Option<Calibration>,
    /// Where the board was last seen.
    pub board: Option<Rect>,
}

/// Plays or coaches the games that `options` ask for. Each game that was begun gets its summary,
/// whatever ends it.
pub fn run<D: ReadOnlyDesktop + ?Sized, R: SessionRole<D>>(
    options: &SessionOptions,
    role: R,
    desktop: &mut D,
    observer: &mut dyn SessionObserver,
    cancel: CancelToken,
) -> Result<SessionOutcome> {
    let mut session = PlaySession {
        options,
        role,
        driver: DesktopDriver::new(desktop, options.region, cancel)?,
        user: UserChannel::new(options, observer),
        follower: GameFollower::new(options),
        is_calibrated: false,
        palette: Palette::default(),
        assumed_odds: options.odds.clone(),
        games_begun: 0,
        was_replaced: false,
        failure_snapshot: None,
    };
    if R::SENDS_INPUT {
        session.driver.watch_mouse();
    }
    let result = match session.find_and_play() {
        Err(error) if !error.is::<Interrupted>() => Err(error),
        Err(_) if session.games_begun == 0 => session.user.report_game_end(&GameSummary::NO_GAME),
        _ => Ok(()),
    };
    let board = session.driver.board_rect();
    let calibration = board
        .filter(|_| session.is_calibrated && session.games_begun > 0)
        .map(|region| Calibration {
            region,
            palette: session.palette,
        });
    Ok(SessionOutcome {
        result,
        failure_snapshot: session.failure_snapshot,
        calibration,
        board,
    })
}

/// The state of one run. It lends its driver, user and follower to the role for each call.
struct PlaySession<'a, D: ?Sized, R> {
    options: &'a SessionOptions,
    role: R,
    driver: DesktopDriver<'a, D>,
    user: UserChannel<'a>,
    follower: GameFollower,
    /// `false` once the calibration has proved to be another game's.
    is_calibrated: bool,
    /// What is known of the tiles' appearance between games.
    palette: Palette,
    /// The spawn odds that the strategy assumes.
    assumed_odds: SpawnOdds,
    games_begun: u32,
    /// Whether the user has left any game for another.
    was_replaced: bool,
    failure_snapshot: Option<FailureSnapshot>,
}

impl<D: ReadOnlyDesktop + ?Sized, R: SessionRole<D>> PlaySession<'_, D, R> {
    /// Plays the first board that proves to be a game.
    fn find_and_play(&mut self) -> Result<()> {
        let calibration = self.options.calibration.as_ref();
        let mut near = calibration.map(|calibration| calibration.region);
        loop {
            self.is_calibrated = calibration.is_some();
            self.palette = calibration
                .map(|calibration| calibration.palette.clone())
                .unwrap_or_default();
            let Err(error) = self.play_games(near) else {
                return Ok(());
            };
            let OtherBoardFoundSignal(rect) = error.downcast()?;
            self.user.report_resumed();
            self.user.notify(SessionNotice::OtherBoard(rect));
            self.driver.forget_board();
            self.games_begun = 0;
            near = Some(rect);
        }
    }

    /// Joins a board, looking first `near` that place, and plays games on it up to the limit.
    fn play_games(&mut self, near: Option<Rect>) -> Result<()> {
        let mut tracker = self.join(near)?;
        self.driver.lock_size();
        self.role
            .strategy()
            .check_size(tracker.board().size())
            .map_err(bad_input)?;
        if self.options.may_restart_at_start && tracker.board().is_game_over() {
            let finished = GameState::new(0, tracker, self.driver.now());
            tracker = self.next_game(finished)?;
        }
        loop {
            self.games_begun += 1;
            self.user.report_resumed();
            self.follower
                .note_joined(tracker.board(), self.driver.board_rect());
            let mut game = GameState::new(self.games_begun, tracker, self.driver.now());
            let outcome = self.play_game(&mut game);
            let is_last = self.games_begun >= self.options.limits.games;
            tracker = match self.finish_game(&game, outcome)? {
                Some(_) if is_last && game.is_over() => return Ok(()),
                Some(other_game) => other_game,
                None if is_last => return Ok(()),
                None => self.next_game(game)?,
            };
        }
    }

    /// Has the role get from `finished` to a new game.
    fn next_game(&mut self, mut finished: GameState) -> Result<BoardTracker> {
        finished.is_finished = true;
        self.role.next_game(
            &mut self.driver,
            &mut self.user,
            &mut self.follower,
            &mut finished,
        )
    }

    /// Finds the board, looking first at `expected`, and starts to track it.
    fn join(&mut self, expected: Option<Rect>) -> Result<BoardTracker> {
        let timeout = self.options.search_timeout;
        let mut searching_since = self.driver.now();
        let mut last_reported = None;
        loop {
            while self.user.wants_pause() {
                self.user.pause(PauseReason::ByUser, self.driver.now())?;
                self.driver.wait(timing::CONSENT_INTERVAL)?;
                searching_since = self.driver.now();
            }
            let detection = self.locate(expected)?;
            let began = self.driver.now();
            let is_ready = self.role.prepare_to_join(
                &mut self.driver,
                &mut self.user,
                &mut self.follower,
                &detection,
            )?;
            // A wait for an end screen is not time spent searching.
            let spent = self.driver.now() - began;
            if spent >= timing::OVERLAY_FADE {
                searching_since += spent;
            }
            if is_ready && let Some(tracker) = self.track_if_stable(&detection)? {
                return Ok(tracker);
            }
            let is_late =
                timeout.is_some_and(|timeout| self.driver.now() >= searching_since + timeout);
            let failure = match detection {
                BoardDetection::Failed(failure) => Some(failure),
                BoardDetection::Board(..) if is_ready => None,
                BoardDetection::Board(found, _) => Some(DetectionFailure::Covered(found)),
            };
            match failure {
                Some(failure) if is_late || matches!(failure, DetectionFailure::TwoBoards(_)) => {
                    bail!("{failure}")
                }
                None if is_late => {
                    bail!(
                        "the board never comes to rest; stop whatever else is playing it or \
                         drawing on it"
                    )
                }
                Some(failure) if last_reported != Some(discriminant(&failure)) => {
                    last_reported = Some(discriminant(&failure));
                    self.user.notify(SessionNotice::Searching(failure, timeout));
                }
                _ => {}
            }
            self.driver.wait(timing::JOIN_RECHECK_DELAY)?;
        }
    }

    /// Searches for the board where it was last seen, or else at `expected`.
    fn locate(&mut self, expected: Option<Rect>) -> Result<BoardDetection> {
        let near = self.driver.board_rect().or(expected);
        match self.driver.locate(near, &self.palette)? {
            // A lost game in text may be the summary that this bot printed after its last run.
            BoardDetection::Board(found, board)
                if found.grid.text_style().is_some() && board.is_game_over() =>
            {
                self.driver.forget_board();
                Ok(BoardDetection::Failed(DetectionFailure::NoBoard))
            }
            detection => Ok(detection),
        }
    }

    /// Starts to track the detected board if it is playable and reads the same a moment later.
    fn track_if_stable(&mut self, detection: &BoardDetection) -> Result<Option<BoardTracker>> {
        let Some(first) = detection
            .detected_grid()
            .filter(|_| detection.is_playable())
        else {
            return Ok(None);
        };
        // Picture tiles have no numerals to compare, so they must stay the same to the pixel.
        let is_legible = first.reading.board().is_some();
        self.driver.wait(if is_legible {
            timing::JOIN_RECHECK_DELAY
        } else {
            timing::JOIN_RECHECK_DELAY * 2
        })?;
        let page = window::capture(&mut self.driver, 0)?;
        let shot = self.driver.capture_board()?;
        let mut reading = self.follower.read_board(&shot, &self.palette);
        let is_same = if is_legible {
            reading.board() == first.reading.board()
        } else {
            reading.fingerprints() == first.reading.fingerprints()
        };
        if !is_same {
            return Ok(None);
        }
        if self.is_calibrated && !self.palette.is_consistent_with(&reading) {
            self.user.notify(SessionNotice::OtherCalibration);
            self.is_calibrated = false;
            self.palette = Palette::default();
            reading = self.follower.read_board(&shot, &self.palette);
        }
        if let Some(page) = page {
            self.follower.page_mut().reset_to(page);
        }
        Ok(BoardTracker::join(
            &reading,
            &self.palette,
            self.follower.estimates().odds(),
        ))
    }

    /// Returns why the game ended, and the game that the user left it for, if any.
    fn play_game(&mut self, game: &mut GameState) -> Result<(EndReason, Option<BoardTracker>)> {
        loop {
            let outcome = match game.end_reason(self.options.limits) {
                // The final board is read from a still frame, unless an overlay will soon hide it.
                Some(end) if end == EndReason::GameOver || game.early_move.is_none() => {
                    return Ok((end, None));
                }
                Some(_) => self.await_final_board(game)?,
                None => self.take_turn(game)?,
            };
            match outcome {
                TurnOutcome::BoardChanged | TurnOutcome::ConfigUpdated => {}
                TurnOutcome::OtherGame(tracker) if game.is_over() => {
                    return Ok((EndReason::GameOver, Some(*tracker)));
                }
                TurnOutcome::OtherGame(tracker) => {
                    return Ok((EndReason::Replaced, Some(*tracker)));
                }
                TurnOutcome::EndedAtWin => {
                    self.user.notify(SessionNotice::EndsAtWin);
                    return Ok((EndReason::GameOver, None));
                }
            }
        }
    }

    /// Waits for the last move, which was read in mid-animation, to come to rest.
    fn await_final_board(&mut self, game: &mut GameState) -> Result<TurnOutcome> {
        let expectation =
            game.expect_move_or_unchanged_after(self.driver.now() + timing::DEFAULT_ANIMATION);
        let outcome = self
            .follower
            .watch(&mut self.driver, &mut self.user, game, expectation)?;
        game.early_move = None;
        Ok(if let WatchOutcome::OtherGame(tracker) = outcome {
            TurnOutcome::OtherGame(tracker)
        } else {
            TurnOutcome::BoardChanged
        })
    }

    /// Puts any config update in force, analyses the board, and hands the turn to the role.
    fn take_turn(&mut self, game: &mut GameState) -> Result<TurnOutcome> {
        if let Some(update) = self.user.take_update() {
            self.role
                .apply_update(update.strategy, self.user.settings(), &update.settings);
            self.assumed_odds = update.odds.clone();
            self.follower
                .reconfigure(self.user.settings(), &update.settings, update.odds);
            self.user.set_settings(update.settings);
        }
        if *self.follower.estimates().odds() != self.assumed_odds {
            self.assumed_odds = self.follower.estimates().odds().clone();
            self.role.strategy().set_spawn_odds(&self.assumed_odds);
        }
        let analysis = self.role.analyse(game.board());
        self.driver.check_cancelled()?;
        let turn = Turn {
            game: game.number,
            joined_midgame: game.joined_midgame,
            board: game.tracker.certain_board(),
            score: game.tracker.score(),
            moves: game.tracker.moves,
            elapsed: game.elapsed(self.driver.now()),
            best: analysis
                .best_move()
                .expect("a board that is not over has a move"),
            analysis,
        };
        self.user.report_turn(&turn)?;
        self.role.play_turn(
            &mut self.driver,
            &mut self.user,
            &mut self.follower,
            game,
            &turn,
        )
    }

    /// Reports the game's summary, and keeps its palette. Passes on the failure in `outcome`, or
    /// the game that the user left this one for.
    fn finish_game(
        &mut self,
        game: &GameState,
        outcome: Result<(EndReason, Option<BoardTracker>)>,
    ) -> Result<Option<BoardTracker>> {
        let end = match &outcome {
            Ok((end, _)) => *end,
            Err(error) if error.is::<OtherBoardFoundSignal>() => return outcome.map(|_| None),
            Err(error) if error.is::<Interrupted>() || error.is::<RecordWriteError>() => {
                EndReason::Interrupted
            }
            Err(_) => EndReason::LostBoard,
        };
        self.failure_snapshot = (end == EndReason::LostBoard).then(|| FailureSnapshot {
            board: game.board(),
            keys: game.pending_directions().to_vec(),
            palette: game.tracker.palette().clone(),
            frames: self.follower.take_frames(),
        });
        // A game that the user changed to may look quite different.
        if game.tracker.certain_board().is_some() && !self.was_replaced {
            self.palette = game.tracker.palette().clone();
        }
        self.was_replaced |= end == EndReason::Replaced;
        let reported = self
            .user
            .report_game_end(&game.summary(end, self.driver.now()));
        let (_, other_game) = outcome?;
        reported?;
        Ok(other_game)
    }
}
