//! The speeds that `+` and `-` step through: the three paces, and below the slowest ever longer
//! delays.

use std::{fmt, time::Duration};

use crate::config::{Pace, PlaySettings};

/// The first delay below the careful pace. Each further step doubles it.
const MIN_DELAY: Duration = Duration::from_millis(250);
/// From this delay on, `-` has no effect.
const MAX_DELAY: Duration = Duration::from_secs(4);

/// One press of `+` or `-`.
#[derive(Clone, Copy)]
pub enum SpeedChange {
    Faster,
    Slower,
}

/// A pace, and the delay before each move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaceAndDelay {
    pub pace: Pace,
    pub delay: Duration,
}

impl PaceAndDelay {
    pub fn from_settings(settings: &PlaySettings) -> Self {
        Self {
            pace: settings.pace,
            delay: settings.delay,
        }
    }

    /// The next speed in that direction, or this one if there is none.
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

impl fmt::Display for PaceAndDelay {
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
    fn speeding_up_retraces_the_steps_of_slowing_down() {
        let steps = |from: PaceAndDelay, change| {
            successors(Some(from), move |speed| Some(speed.changed(change))).take(8)
        };
        let slowing: Vec<PaceAndDelay> = steps(
            PaceAndDelay {
                pace: Pace::Turbo,
                delay: Duration::ZERO,
            },
            SpeedChange::Slower,
        )
        .collect();
        let names: Vec<String> = slowing.iter().map(PaceAndDelay::to_string).collect();
        assert_eq!(names[..4], ["turbo", "fast", "careful", "careful + 250 ms"]);
        assert!(steps(slowing[7], SpeedChange::Faster).eq(slowing.iter().rev().copied()));
        assert_eq!(
            [
                slowing[0].changed(SpeedChange::Faster),
                slowing[7].changed(SpeedChange::Slower)
            ],
            [slowing[0], slowing[7]]
        );
    }
}
