//! What a run of `play` needs from whatever shows it to the user.

use std::path::Path;

use anyhow::Result;

use super::{
    grader_thread::GraderEvent,
    live_config::{LiveConfig, ReloadOutcome},
    solver_thread::SolverEvent,
    speed::SpeedChange,
};
use crate::{
    bot::{GameSummary, PauseControl, SessionLimits, SessionNotice, Turn},
    desktop::FunctionKey,
    review::GradeTally,
    util::cancel::CancelToken,
};

/// What a view is told of the run when it is opened.
pub struct ViewOptions {
    pub limits: SessionLimits,
    pub is_coach: bool,
    /// Whether moving the pointer into a screen corner stops the bot.
    pub stops_at_corner: bool,
    /// For the user's keys to pause the bot with.
    pub pause_control: PauseControl,
    /// For the user's keys to stop the run with.
    pub cancel: CancelToken,
}

/// Why [`PlayPresenter::show_settings`] is called.
#[derive(Clone, Copy)]
pub enum ShowSettingsReason {
    RunStarted,
    BoardSizeChanged,
    /// The user has saved the config, or changed the speed.
    ChangedByUser,
}

/// Shows a run to the user. An error from any method ends the run.
pub trait PlayPresenter {
    /// Whether the grader should assess each position, so that the view can show its advice.
    fn wants_advice(&self) -> bool;

    /// A callback for the grader's thread to report to.
    fn grader_listener(&self) -> Box<dyn FnMut(GraderEvent) + Send>;

    /// A callback for the solver's thread to report to.
    fn solver_listener(&self) -> Box<dyn FnMut(SolverEvent) + Send>;

    /// The changes of speed that the user has asked for since the last call.
    fn poll_speed_changes(&self) -> Vec<SpeedChange>;

    /// `hotkey` is `None` if the config has none, or the desktop does not allow one.
    fn show_settings(
        &self,
        config: &LiveConfig,
        hotkey: Option<FunctionKey>,
        event: ShowSettingsReason,
    );

    fn show_turn(&mut self, turn: &Turn) -> Result<()>;

    fn show_notice(&mut self, notice: SessionNotice);

    fn show_message(&self, message: String);

    fn show_reload(&self, reload: ReloadOutcome);

    /// `tally` covers the moves that the user made in the game.
    fn show_game_end(&mut self, summary: &GameSummary, tally: GradeTally) -> Result<()>;

    /// Ends the display. `record` is the file that the games were written to, if any.
    fn close(self, record: Option<&Path>) -> Result<()>;
}
