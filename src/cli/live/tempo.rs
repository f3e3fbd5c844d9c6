//! The ladder that `+` and `-` climb: the three paces, and below them ever longer delays.

use std::{fmt, time::Duration};

use clap::ValueEnum;

use crate::bot::{Pace, PlaySettings};

const SHORTEST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(4);

/// One step on the ladder.
#[derive(Clone, Copy)]
pub enum TempoChange {
    Quicker,
    Slower,
}

/// One rung of the ladder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    pub pace: Pace,
    pub delay: Duration,
}

impl Tempo {
    pub fn of(settings: &PlaySettings) -> Self {
        Self { pace: settings.pace, delay: settings.delay }
    }

    pub fn changed(self, change: TempoChange) -> Self {
        match (change, self.pace) {
            (TempoChange::Quicker, _) if self.delay > SHORTEST_DELAY => Self { delay: self.delay / 2, ..self },
            (TempoChange::Quicker, _) if !self.delay.is_zero() => Self { delay: Duration::ZERO, ..self },
            (TempoChange::Quicker, Pace::Careful) | (TempoChange::Slower, Pace::Turbo) => {
                Self { pace: Pace::Fast, ..self }
            }
            (TempoChange::Quicker, Pace::Fast | Pace::Turbo) => Self { pace: Pace::Turbo, ..self },
            (TempoChange::Slower, Pace::Fast) => Self { pace: Pace::Careful, ..self },
            (TempoChange::Slower, Pace::Careful) if self.delay >= LONGEST_DELAY => self,
            (TempoChange::Slower, Pace::Careful) => Self { delay: (2 * self.delay).max(SHORTEST_DELAY), ..self },
        }
    }
}

impl fmt::Display for Tempo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.pace.to_possible_value().expect("every pace has a name").get_name())?;
        if self.delay.is_zero() { Ok(()) } else { write!(f, " + {} ms", self.delay.as_millis()) }
    }
}

#[cfg(test)]
mod tests {
    use std::iter::successors;

    use super::*;

    #[test]
    fn the_way_up_retraces_the_way_down() {
        let walk = |from: Tempo, change| successors(Some(from), move |tempo| Some(tempo.changed(change))).take(8);
        let down: Vec<Tempo> = walk(Tempo { pace: Pace::Turbo, delay: Duration::ZERO }, TempoChange::Slower).collect();
        let names: Vec<String> = down.iter().map(Tempo::to_string).collect();
        assert_eq!(names[..4], ["turbo", "fast", "careful", "careful + 250 ms"]);
        assert!(walk(down[7], TempoChange::Quicker).eq(down.iter().rev().copied()));
        assert_eq!([down[0].changed(TempoChange::Quicker), down[7].changed(TempoChange::Slower)], [down[0], down[7]]);
    }
}
