//! Decides when to ask the desktop for a monitor's picture again. No I/O.
//!
//! A desktop sends a frame only when the screen changes, and those that the bot is too busy to take
//! are lost. If one was the last of a move, the bot would not see that move until the next change.
//! No request for a frame exists, but a stream that resumes begins with one.

use std::time::{Duration, Instant};

/// A stream is paused and resumed each time that its picture has been still for this long. A
/// shorter time would interrupt it between the moves of ordinary play.
const STILL_TIME: Duration = Duration::from_millis(500);

/// How far one stream is in being refreshed.
#[derive(Clone, Copy, Default)]
pub enum StreamRefresh {
    /// No frame has come yet.
    #[default]
    Starting,
    /// The picture has not changed, nor the stream been resumed, since this time.
    StillSince(Instant),
    /// The bot has paused the stream.
    Paused,
}

impl StreamRefresh {
    /// To be called for each frame that differs from the one before.
    pub fn note_change(&mut self, now: Instant) {
        if !self.has_paused_stream() {
            *self = Self::StillSince(now);
        }
    }

    pub fn has_paused_stream(&self) -> bool {
        matches!(self, Self::Paused)
    }

    /// `Some(false)` if the stream must now be paused, and at the next call `Some(true)` to resume it.
    pub fn poll(&mut self, now: Instant) -> Option<bool> {
        *self = match *self {
            Self::Paused => Self::StillSince(now),
            Self::StillSince(since) if now - since >= STILL_TIME => Self::Paused,
            Self::StillSince(_) | Self::Starting => return None,
        };
        Some(!self.has_paused_stream())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_refreshed_only_while_it_is_still_and_is_always_resumed() {
        let start = Instant::now();
        let at = |halves: u32| start + halves * STILL_TIME / 2;
        let mut refresh = StreamRefresh::default();
        assert_eq!(refresh.poll(at(2)), None);
        refresh.note_change(at(2));
        refresh.note_change(at(3));
        assert_eq!(refresh.poll(at(4)), None);
        assert_eq!(refresh.poll(at(5)), Some(false));
        refresh.note_change(at(5));
        let polls = [6, 7, 8].map(|halves| refresh.poll(at(halves)));
        assert_eq!(polls, [Some(true), None, Some(false)]);
    }
}
