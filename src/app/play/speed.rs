//! The ladder that `+` and `-` climb: the three paces, and below them ever longer delays.

use std::{fmt, time::Duration};

use crate::config::{Pace, PlaySettings};

const MIN_DELAY: Duration = Duration::from_millis(250);
const MAX_DELAY: Duration = Duration::from_secs(4);

/// One step on the ladder.
#[derive(Clone, Copy)]
pub enum SpeedChange {
    Faster,
    Slower,
}

/// One rung of the ladder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaySpeed {
    pub pace: Pace,
    pub delay: Duration,
}

impl PlaySpeed {
    pub fn from_settings(settings: &PlaySettings) -> Self {
        Self {
            pace: settings.pace,
            delay: settings.delay,
        }
    }

    pub fn changed(self, change: SpeedChange) -> Self {
        match (change, self.pace) {
            (SpeedChange::Faster, _) if self.delay > MIN_DELAY => Self {
                delay: self.delay / 2,
                ..self
            },
            (SpeedChange::Faster, _) if !self.delay.is_zero() => Self {
                delay: Duration::ZERO,
                ..self
            },
            (SpeedChange::Faster, Pace::Careful) | (SpeedChange::Slower, Pace::Turbo) => Self {
                pace: Pace::Fast,
                ..self
            },
            (SpeedChange::Faster, Pace::Fast | Pace::Turbo) => Self {
                pace: Pace::Turbo,
                ..self
            },
            (SpeedChange::Slower, Pace::Fast) => Self {
                pace: Pace::Careful,
                ..self
            },
            (SpeedChange::Slower, Pace::Careful) if self.delay >= MAX_DELAY => self,
            (SpeedChange::Slower, Pace::Careful) => Self {
                delay: (2 * self.delay).max(MIN_DELAY),
                ..self
            },
        }
    }
}

impl fmt::Display for PlaySpeed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.pace.into())?;
        if self.delay.is_zero() {
            Ok(())
        } else {
            write!(f, " + {} ms", self.delay.as_millis())
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter::successors;

    use super::*;

    #[test]
    fn the_way_up_retraces_the_way_down() {
        let walk = |from: PlaySpeed, change| {
            successors(Some(from), move |tempo| Some(tempo.changed(change))).take(8)
        };
        let down: Vec<PlaySpeed> = walk(
            PlaySpeed {
                pace: Pace::Turbo,
                delay: Duration::ZERO,
            },
            SpeedChange::Slower,
        )
        .collect();
        let names: Vec<String> = down.iter().map(PlaySpeed::to_string).collect();
        assert_eq!(names[..4], ["turbo", "fast", "careful", "careful + 250 ms"]);
        assert!(walk(down[7], SpeedChange::Faster).eq(down.iter().rev().copied()));
        assert_eq!(
            [
                down[0].changed(SpeedChange::Faster),
                down[7].changed(SpeedChange::Slower)
            ],
            [down[0], down[7]]
        );
    }
}
