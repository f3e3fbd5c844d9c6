//! Keeps the user told whether the bot is paused, and why.

use std::time::Duration;

use anyhow::{Result, bail};

use crate::bot::event::{PauseReason, SessionNotice, SessionObserver};

/// The pause in force, if any, and the observer who is told of it.
pub struct PauseReporter<'a> {
    pub observer: &'a mut dyn SessionObserver,
    pub give_up_after: Option<Duration>,
    /// The latest reason, and when the bot was last not paused.
    pause: Option<(PauseReason, Duration)>,
}

impl<'a> PauseReporter<'a> {
    pub fn new(observer: &'a mut dyn SessionObserver, give_up_after: Option<Duration>) -> Self {
        Self {
            observer,
            give_up_after,
            pause: None,
        }
    }

    /// Tells the reason, unless it was the last one told. Fails once the pause has lasted longer
    /// than the user allows. The user's own pause does not count towards that.
    pub fn pause(&mut self, reason: PauseReason, now: Duration) -> Result<()> {
        if self.pause.is_none_or(|(told, _)| told != reason) {
            self.observer.on_notice(SessionNotice::Paused(reason));
        }
        let lasting = if reason == PauseReason::ByUser {
            Duration::ZERO
        } else {
            self.paused_for(now)
        };
        self.pause = Some((reason, now - lasting));
        if let Some(limit) = self.give_up_after.filter(|&limit| lasting >= limit) {
            bail!(
                "gave up after a pause of {} s; to wait longer, raise or remove `give_up_s` under [play]",
                limit.as_secs_f64()
            );
        }
        Ok(())
    }

    pub fn reason(&self) -> Option<PauseReason> {
        self.pause.map(|(reason, _)| reason)
    }

    /// Zero while the bot is not paused.
    pub fn paused_for(&self, now: Duration) -> Duration {
        self.pause.map_or(Duration::ZERO, |(_, since)| now - since)
    }

    /// Ends the pause, if there is one.
    pub fn resume(&mut self) {
        if self.pause.take().is_some() {
            self.observer.on_notice(SessionNotice::Resumed);
        }
    }
}
