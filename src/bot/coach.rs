//! Follows the user's own game and judges each move.

use anyhow::Result;

use super::{
    Bot, Turn,
    watch::{Expect, Outcome},
};
use crate::{game::Direction, search::Basis, track::Tracker};

/// A move is a blunder if it costs as much as this chance of losing at once.
const BLUNDER_RISK: f32 = 0.02;

impl Bot<'_> {
    pub(super) fn coach_move(&mut self, tracker: &mut Tracker, turn: &Turn) -> Result<Outcome> {
        let value = |direction: Direction| turn.analysis.value(direction).unwrap_or(f32::MIN);
        // Best first: where two moves could have given the same picture, the user gets the benefit of the doubt.
        let mut directions = Direction::ALL;
        directions.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
        let outcome = self.watch(tracker, Expect::UserMove(&directions))?;
        if let Outcome::Moved(played, _) = outcome {
            self.record(tracker, played, Some(turn))?;
            let cost = value(turn.best) - value(played);
            let loss = match turn.analysis.basis {
                Basis::Depth(_) => format!("is worth {cost:.0} less"),
                Basis::Table(_) => format!("is {:.1} points in a hundred less likely to succeed", cost * 100.0),
            };
            if turn.analysis.risk(played) > Some(BLUNDER_RISK) && turn.board.is_some() {
                self.observer.notice(&format!(
                    "Blunder at move {}: {played} {loss} than {}.",
                    turn.moves + 1,
                    turn.best
                ));
            }
        }
        Ok(outcome)
    }
}
