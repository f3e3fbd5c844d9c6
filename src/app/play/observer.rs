//! Handles the play loop's events: records and grades the moves, applies the user's changes of
//! settings, and passes everything on to the view.

use std::mem;

use anyhow::Result;

use super::{
    grader_thread::GraderThread,
    hotkey::HotkeyListener,
    live_config::LiveConfig,
    solver_thread::SolverThread,
    view::{PlayPresenter, ShowSettingsReason, ViewOptions},
};
use crate::{
    app::{messages::format::backup_message, saved_level},
    bot::{ConfigUpdate, GameSummary, PauseControl, SessionNotice, SessionObserver, Turn},
    config::learned_buttons,
    desktop::FunctionKey,
    game::BoardSize,
    record::{RecordEntry, RecordWriter},
    review::{MoveGrader, PlayerRating},
    util::cancel::CancelToken,
};

/// The observer of one run of `play`.
pub struct PlayObserver<'a, V> {
    live_config: LiveConfig<'a>,
    recorder: Option<RecordWriter>,
    view: V,
    /// What the hotkey pauses.
    pause_control: PauseControl,
    cancel: CancelToken,
    hotkey: Option<HotkeyListener>,
    grader: GraderThread,
    /// Whether the grader follows the level that the user's moves suggest.
    estimates_level: bool,
    solver_thread: Option<SolverThread>,
    /// The moves of this game so far, the missed ones included.
    moves_recorded: u64,
    /// The user's moves in this game that were too quick to be graded.
    moves_missed: u64,
}

impl<'a, V: PlayPresenter> PlayObserver<'a, V> {
    /// Opens the view, and starts the grader's thread and the hotkey's.
    pub fn start(
        options: ViewOptions,
        open_view: impl FnOnce(ViewOptions) -> V,
        live_config: LiveConfig<'a>,
        grader: MoveGrader,
        estimates_level: bool,
        recorder: Option<RecordWriter>,
    ) -> Result<Self> {
        let pause_control = options.pause_control.clone();
        let cancel = options.cancel.clone();
        let view = open_view(options);
        let mut observer = Self {
            grader: GraderThread::spawn(grader, view.grader_listener())?,
            estimates_level,
            live_config,
            recorder,
            view,
            pause_control,
            cancel,
            hotkey: None,
            solver_thread: None,
            moves_recorded: 0,
            moves_missed: 0,
        };
        observer.apply_settings(ShowSettingsReason::RunStarted);
        Ok(observer)
    }

    /// Closes the view, and ends the threads.
    pub fn close(self) -> Result<()> {
        self.view
            .close(self.recorder.as_ref().map(RecordWriter::path))
    }

    /// The key that is being listened for.
    fn hotkey(&self) -> Option<FunctionKey> {
        self.hotkey.as_ref().map(HotkeyListener::key)
    }

    /// Listens for the config's hotkey, and shows the settings in force.
    fn apply_settings(&mut self, event: ShowSettingsReason) {
        let wanted = self.live_config.config().play.hotkey;
        if wanted != self.hotkey() {
            self.hotkey = wanted.and_then(|key| {
                HotkeyListener::listen(key, self.pause_control.clone(), self.cancel.clone())
            });
        }
        self.view
            .show_settings(&self.live_config, self.hotkey(), event);
    }

    /// Notes the size of the board on screen, and starts to solve it if the players need that.
    fn apply_board_size(&mut self, size: BoardSize) -> Result<()> {
        if size != self.live_config.size {
            self.live_config.size = size;
            self.apply_settings(ShowSettingsReason::BoardSizeChanged);
        }
        if let Some(solver) = self.live_config.players().pending_solver(size)
            && self.solver_thread.is_none()
        {
            self.solver_thread = Some(SolverThread::spawn(
                solver.clone(),
                self.view.solver_listener(),
            )?);
        }
        Ok(())
    }

    /// Saves the rating of the user's moves in a game, and judges the next by the new level.
    fn update_level(&self, rating: PlayerRating) {
        match saved_level::update(rating) {
            Ok(Some(level)) if self.estimates_level => self.grader.set_level(level),
            Ok(_) => {}
            Err(error) => self
                .view
                .show_message(format!("Your level is not kept: {error:#}")),
        }
    }

    fn record(&mut self, entries: &[RecordEntry]) -> Result<()> {
        if let Some(recorder) = &mut self.recorder
            && let Some(backup) = recorder.append(entries)?
        {
            self.view.show_message(backup_message(&backup));
        }
        Ok(())
    }
}

impl<V: PlayPresenter> SessionObserver for PlayObserver<'_, V> {
    fn on_turn(&mut self, turn: &Turn) -> Result<()> {
        if let Some(board) = turn.board {
            self.apply_board_size(board.size())?;
        }
        if self.view.wants_advice() {
            self.grader.request_advice(*turn);
        }
        self.view.show_turn(turn)
    }

    fn on_move(&mut self, entry: RecordEntry) -> Result<()> {
        self.moves_recorded += entry.missed + 1;
        if entry.by_hand
            && let Some(board) = entry.board
        {
            self.grader
                .request_grade(self.moves_recorded, board, entry.direction);
        }
        self.record(&[entry])
    }

    fn on_notice(&mut self, notice: SessionNotice) {
        match &notice {
            SessionNotice::ButtonLearned(button) => {
                if let Err(error) = learned_buttons::save(button) {
                    return self.view.show_message(format!(
                        "That button is known for this run only: {error:#}"
                    ));
                }
            }
            SessionNotice::MissedMoves(count) => self.moves_missed += count,
            SessionNotice::SpawnsLearned(odds) => self.grader.set_spawn_odds(odds.clone()),
            _ => {}
        }
        self.view.show_notice(notice);
    }

    fn on_game_end(&mut self, summary: &GameSummary) -> Result<()> {
        let mut tally = self.grader.end_game();
        tally.missed = mem::take(&mut self.moves_missed);
        self.moves_recorded = 0;
        if tally.graded_count() > 0 {
            self.update_level(tally.rating);
        }
        self.view.show_game_end(summary, tally)?;
        if summary.board.is_some() {
            // A game with no move still leaves a record, of its header alone.
            self.record(&[])?;
        }
        Ok(())
    }

    fn poll_update(&mut self) -> Option<ConfigUpdate> {
        let mut has_changed = false;
        for change in self.view.poll_speed_changes() {
            self.live_config.speed = self.live_config.speed.changed(change);
            has_changed = true;
        }
        if let Some(reload) = self.live_config.poll_reload() {
            has_changed |= reload.is_applied;
            self.view.show_reload(reload);
        }
        if !has_changed {
            return None;
        }
        self.apply_settings(ShowSettingsReason::ChangedByUser);
        let update = self.live_config.to_update();
        self.grader.set_spawn_odds(update.odds.clone());
        Some(update)
    }
}
