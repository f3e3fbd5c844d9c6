//! Keeps the user told whether the bot is paused, and why.

use std::time::Duration;

use anyhow::{Result, bail};

use super::{Notice, Observer, Pause};

/// The pause in force, if any, and the observer who is told of it.
pub struct Status<'a> {
    pub observer: &'a mut dyn Observer,
    pub give_up_after: Option<Duration>,
    /// The latest reason, and when the bot was last not paused.
    pause: Option<(Pause, Duration)>,
}

impl<'a> Status<'a> {
    pub fn new(observer: &'a mut dyn Observer, give_up_after: Option<Duration>) -> Self {
        Self { observer, give_up_after, pause: None }
    }

    /// Tells the reason, unless it was the last one told. Fails once the pause has lasted longer
    /// than the user allows. The user's own pause does not count towards that.
    pub fn pause(&mut self, reason: Pause, now: Duration) -> Result<()> {
        if self.pause.is_none_or(|(told, _)| told != reason) {
            self.observer.notice(Notice::Paused(reason));
        }
        let lasting = if reason == Pause::ByUser { Duration::ZERO } else { self.paused_for(now) };
        self.pause = Some((reason, now - lasting));
        if let Some(limit) = self.give_up_after.filter(|&limit| lasting >= limit) {
            bail!(
                "gave up after a pause of {} s; to wait longer, raise or remove `give_up_s` under [play]",
                limit.as_secs_f64()
            );
        }
        Ok(())
    }

    pub fn reason(&self) -> Option<Pause> {
        self.pause.map(|(reason, _)| reason)
    }

    /// Zero while the bot is not paused.
    pub fn paused_for(&self, now: Duration) -> Duration {
        self.pause.map_or(Duration::ZERO, |(_, since)| now - since)
    }

    /// Ends the pause, if there is one.
    pub fn resume(&mut self) {
        if self.pause.take().is_some() {
            self.observer.notice(Notice::Resumed);
        }
    }
}
