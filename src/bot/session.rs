//! Games from start to end, one turn at a time, for a player and a coach alike.

use std::mem::discriminant;

use anyhow::{Result, bail};

use super::{
    event::{
        ConfigUpdate, EndReason, GameSummary, PauseReason, SessionNotice, SessionObserver, Turn,
    },
    follow::{follower::GameFollower, outcome::WatchOutcome, user::UserChannel, window},
    observe::game_state::GameState,
    options::SessionOptions,
    safety::driver::{DesktopDriver, Interrupted, OtherBoardFound},
    timing,
};
use crate::{
    config::{Calibration, PlaySettings},
    desktop::ReadOnlyDesktop,
    engine::search::{MoveAnalysis, Strategy},
    game::{Board, SpawnOdds},
    record::RecordWriteError,
    track::{BoardTracker, FailureSnapshot},
    util::{cancel::CancelToken, error::bad_input},
    vision::{BoardDetection, DetectionFailure, Palette, Rect},
};

/// What differs between playing a game and coaching it.
pub trait SessionRole<D: ?Sized> {
    /// Whether it uses the keyboard and the mouse, so that the user needs a quick way to stop it.
    const SENDS_INPUT: bool;

    /// Does what it takes to join the game of `reading`, and says whether its board is now ready to be read.
    fn prepare_to_join(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        reading: &BoardDetection,
    ) -> Result<bool>;

    fn analyse(&mut self, board: Board) -> MoveAnalysis;

    fn strategy(&mut self) -> &mut dyn Strategy;

    /// The user has changed the strategy, or the settings from `old` to `new`.
    fn apply_update(&mut self, strategy: Box<dyn Strategy>, old: &PlaySettings, new: &PlaySettings);

    /// Gets a move made, and follows it until the board has changed.
    fn take_turn(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome>;

    /// Gets a new game started after `finished`, and gives it.
    fn next_game(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        finished: &mut GameState,
    ) -> Result<BoardTracker>;
}

/// How a turn ended.
pub enum TurnOutcome {
    BoardChanged,
    /// The user has changed something, so the move must be chosen anew.
    ConfigUpdated,
    /// The game's own win screen offers no way on.
    EndedAtWin,
    /// The user has left the game for this one.
    OtherGame(Box<BoardTracker>),
}

/// What a run leaves behind.
pub struct SessionOutcome {
    /// A request to stop is no failure.
    pub result: Result<()>,
    /// What the bot last saw and expected, if a game was broken off.
    pub failure_snapshot: Option<FailureSnapshot>,
    /// The calibration with all that play has added, if it was this game's.
    pub calibration: Option<Calibration>,
    /// Where the board was last seen.
    pub board: Option<Rect>,
}

/// Plays or coaches all the games of `job`. Each that was begun gets its summary, whatever ends it.
pub fn run<D: ReadOnlyDesktop + ?Sized, R: SessionRole<D>>(
    job: &SessionOptions,
    role: R,
    desktop: &mut D,
    observer: &mut dyn SessionObserver,
    stop: CancelToken,
) -> Result<SessionOutcome> {
    let mut session = PlaySession {
        options: job,
        role,
        driver: DesktopDriver::new(desktop, job.region, stop)?,
        user: UserChannel::new(job, observer),
        follower: GameFollower::new(job),
        is_calibrated: false,
        palette: Palette::default(),
        assumed_odds: job.odds.clone(),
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
    let region = board.filter(|_| session.is_calibrated && session.games_begun > 0);
    let calibration = region.map(|region| Calibration {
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

struct PlaySession<'a, D: ?Sized, R> {
    options: &'a SessionOptions,
    role: R,
    driver: DesktopDriver<'a, D>,
    user: UserChannel<'a>,
    follower: GameFollower,
    /// `false` once the calibration has proved to be another game's.
    is_calibrated: bool,
    /// What is known of the tiles between games.
    palette: Palette,
    /// Those that the strategy goes by.
    assumed_odds: SpawnOdds,
    games_begun: u32,
    /// The user has left a game for another.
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
            let OtherBoardFound(place) = error.downcast()?;
            self.user.resume();
            self.user.notify(SessionNotice::OtherBoard(place));
            self.driver.forget_board();
            self.games_begun = 0;
            near = Some(place);
        }
    }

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
            self.user.resume();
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
        let patience = self.options.search_timeout;
        let mut searching_since = self.driver.now();
        let mut told = None;
        loop {
            while self.user.wants_pause() {
                self.user.pause(PauseReason::ByUser, self.driver.now())?;
                self.driver.wait(timing::CONSENT_INTERVAL)?;
                searching_since = self.driver.now();
            }
            let near = self.driver.board_rect().or(expected);
            let mut reading = self.driver.locate(near, &self.palette)?;
            // Such is the summary that this bot printed after its last game.
            if matches!(&reading, BoardDetection::Board(finding, board) if finding.grid.text_style().is_some() && board.is_game_over())
            {
                self.driver.forget_board();
                reading = BoardDetection::Failed(DetectionFailure::NoBoard);
            }
            let began = self.driver.now();
            let is_ready = self.role.prepare_to_join(
                &mut self.driver,
                &mut self.user,
                &mut self.follower,
                &reading,
            )?;
            // A wait for an end screen is not time spent searching.
            let spent = self.driver.now() - began;
            if spent >= timing::OVERLAY_FADE {
                searching_since += spent;
            }
            if is_ready && let Some(tracker) = self.track_if_stable(&reading)? {
                return Ok(tracker);
            }
            let is_late =
                patience.is_some_and(|patience| self.driver.now() >= searching_since + patience);
            let refusal = match reading {
                BoardDetection::Failed(refusal) => Some(refusal),
                BoardDetection::Board(finding, _) => {
                    (!is_ready).then_some(DetectionFailure::Covered(finding))
                }
            };
            match refusal {
                Some(refusal) if is_late || matches!(refusal, DetectionFailure::TwoBoards(_)) => {
                    bail!("{refusal}")
                }
                None if is_late => {
                    bail!(
                        "the board never comes to rest; stop whatever else is playing it or drawing on it"
                    )
                }
                Some(refusal) if told != Some(discriminant(&refusal)) => {
                    told = Some(discriminant(&refusal));
                    self.user
                        .notify(SessionNotice::Searching(refusal, patience));
                }
                _ => {}
            }
            self.driver.wait(timing::JOIN_RECHECK_DELAY)?;
        }
    }

    /// Starts to track the board of `reading` if it is playable and at rest.
    fn track_if_stable(&mut self, reading: &BoardDetection) -> Result<Option<BoardTracker>> {
        let Some(first) = reading.detected_grid().filter(|_| reading.is_playable()) else {
            return Ok(None);
        };
        // Pictures have no numerals to vouch for them, so they must be still to the pixel.
        let is_legible = first.reading.board().is_some();
        self.driver.wait(if is_legible {
            timing::JOIN_RECHECK_DELAY
        } else {
            timing::JOIN_RECHECK_DELAY * 2
        })?;
        let page = window::capture(&mut self.driver, 0)?;
        let shot = self.driver.capture_board()?;
        let mut view = self.follower.read_board(&shot, &self.palette);
        let is_same = match is_legible {
            true => view.board() == first.reading.board(),
            false => view.fingerprints() == first.reading.fingerprints(),
        };
        if !is_same {
            return Ok(None);
        }
        if self.is_calibrated && !self.palette.is_consistent_with(&view) {
            self.user.notify(SessionNotice::OtherCalibration);
            self.is_calibrated = false;
            self.palette = Palette::default();
            view = self.follower.read_board(&shot, &self.palette);
        }
        if let Some(page) = page {
            self.follower.page_mut().reset_to(page);
        }
        Ok(BoardTracker::join(
            &view,
            &self.palette,
            self.follower.profile().odds(),
        ))
    }

    /// Gives how the game ended, and the one that the user left it for.
    fn play_game(&mut self, game: &mut GameState) -> Result<(EndReason, Option<BoardTracker>)> {
        loop {
            let progress = match game.end_reason(self.options.limits) {
                // The game's last word is a still picture, unless an overlay is about to hide it.
                Some(end) if end == EndReason::GameOver || game.early_move.is_none() => {
                    return Ok((end, None));
                }
                Some(_) => self.await_final_board(game)?,
                None => self.take_turn(game)?,
            };
            match progress {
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

    fn await_final_board(&mut self, game: &mut GameState) -> Result<TurnOutcome> {
        let at_rest = game.expect_board_from(self.driver.now() + timing::DEFAULT_ANIMATION);
        let sequel = self
            .follower
            .watch(&mut self.driver, &mut self.user, game, at_rest)?;
        game.early_move = None;
        Ok(if let WatchOutcome::OtherGame(tracker) = sequel {
            TurnOutcome::OtherGame(tracker)
        } else {
            TurnOutcome::BoardChanged
        })
    }

    fn take_turn(&mut self, game: &mut GameState) -> Result<TurnOutcome> {
        if let Some(ConfigUpdate {
            settings,
            odds,
            strategy,
        }) = self.user.take_update()
        {
            self.role
                .apply_update(strategy, self.user.settings(), &settings);
            self.assumed_odds = odds.clone();
            self.follower
                .reconfigure(self.user.settings(), &settings, odds);
            self.user.set_settings(settings);
        }
        if *self.follower.profile().odds() != self.assumed_odds {
            self.assumed_odds = self.follower.profile().odds().clone();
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
        self.role.take_turn(
            &mut self.driver,
            &mut self.user,
            &mut self.follower,
            game,
            &turn,
        )
    }

    /// Gives the game its summary, and keeps what it taught. Passes on a failure, or the game that the user left it for.
    fn finish_game(
        &mut self,
        game: &GameState,
        outcome: Result<(EndReason, Option<BoardTracker>)>,
    ) -> Result<Option<BoardTracker>> {
        let end = match &outcome {
            Ok((end, _)) => *end,
            Err(error) if error.is::<OtherBoardFound>() => return outcome.map(|_| None),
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
        let told = self
            .user
            .report_game_end(&game.summary(end, self.driver.now()));
        let (_, other_game) = outcome?;
        told.map(|()| other_game)
    }
}
