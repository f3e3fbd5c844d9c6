//! The user's side of a session: what they are told, and what they have ordered.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::{
    bot::{
        event::{ConfigUpdate, GameSummary, PauseReason, SessionNotice, SessionObserver, Turn},
        options::SessionOptions,
        pause_control::PauseControl,
        safety::consent::PermitDenial,
    },
    config::PlaySettings,
    record::RecordEntry,
};

/// Reports events and pauses to the observer, and holds the user's settings and pause control.
pub struct UserChannel<'a> {
    observer: &'a mut dyn SessionObserver,
    settings: PlaySettings,
    /// An update that has arrived and is not yet in force.
    pending_update: Option<ConfigUpdate>,
    pause_control: PauseControl,
    /// The latest reason for the current pause, and the time from which its length counts.
    pause: Option<(PauseReason, Duration)>,
}

impl<'a> UserChannel<'a> {
    pub fn new(options: &SessionOptions, observer: &'a mut dyn SessionObserver) -> Self {
        Self {
            observer,
            settings: options.settings.clone(),
            pending_update: None,
            pause_control: options.pause_control.clone(),
            pause: None,
        }
    }

    pub fn notify(&mut self, notice: SessionNotice) {
        self.observer.on_notice(notice);
    }

    pub fn report_turn(&mut self, turn: &Turn) -> Result<()> {
        self.observer.on_turn(turn)
    }

    pub fn report_move(&mut self, entry: RecordEntry) -> Result<()> {
        self.observer.on_move(entry)
    }

    pub fn report_game_end(&mut self, summary: &GameSummary) -> Result<()> {
        self.observer.on_game_end(summary)
    }

    /// The settings in force.
    pub fn settings(&self) -> &PlaySettings {
        &self.settings
    }

    pub fn set_settings(&mut self, settings: PlaySettings) {
        self.settings = settings;
    }

    /// Asks the observer for a config update. Returns whether one is waiting to be taken.
    pub fn poll_update(&mut self) -> bool {
        self.pending_update = self.observer.poll_update().or(self.pending_update.take());
        self.pending_update.is_some()
    }

    /// Polls once more, and returns the latest update for the caller to put in force.
    pub fn take_update(&mut self) -> Option<ConfigUpdate> {
        self.poll_update();
        self.pending_update.take()
    }

    pub fn pause_control(&self) -> &PauseControl {
        &self.pause_control
    }

    /// Whether the user has paused the bot. It may also be paused for lack of evidence.
    pub fn wants_pause(&self) -> bool {
        self.pause_control.is_paused()
    }

    /// Reports that the bot is paused, unless `reason` was the last one reported. It does not wait.
    /// While the user has paused the bot, that replaces any other reason.
    ///
    /// Fails once the pause has lasted longer than the user allows. The user's own pause does not
    /// count towards that.
    pub fn pause(&mut self, reason: PauseReason, now: Duration) -> Result<()> {
        let reason = if self.wants_pause() {
            PauseReason::ByUser
        } else {
            reason
        };
        if self.pause_reason() != Some(reason) {
            self.notify(SessionNotice::Paused(reason));
        }
        let paused_for = if reason == PauseReason::ByUser {
            Duration::ZERO
        } else {
            self.paused_for(now)
        };
        self.pause = Some((reason, now - paused_for));
        if let Some(limit) = self.settings.give_up_after
            && paused_for >= limit
        {
            bail!(
                "gave up after a pause of {} s; to wait longer, raise or remove `give_up_s` under \
                 [play]",
                limit.as_secs_f64()
            );
        }
        Ok(())
    }

    /// Reports a denial as a pause, if the user can do something about it.
    pub fn report_denial(&mut self, denial: PermitDenial, now: Duration) -> Result<()> {
        match denial {
            PermitDenial::NotYet => Ok(()),
            PermitDenial::Pause(reason) => self.pause(reason, now),
        }
    }

    /// `None` while the bot is not paused.
    pub fn pause_reason(&self) -> Option<PauseReason> {
        self.pause.map(|(reason, _)| reason)
    }

    /// Zero while the bot is not paused.
    pub fn paused_for(&self, now: Duration) -> Duration {
        self.pause.map_or(Duration::ZERO, |(_, since)| now - since)
    }

    /// Ends the pause and reports that, if there is one.
    pub fn report_resumed(&mut self) {
        if self.pause.take().is_some() {
            self.notify(SessionNotice::Resumed);
        }
    }
}
