//! Reads the label on a button: lift the ink off its fill, scale it to a strip, let a small network
//! name the character at each place along it, and see whether they spell a known phrase.

mod letter;
mod spelling;
mod strip;
#[cfg(test)]
mod tests;
pub mod training;

use strip::Strip;

use super::{Frame, Rect};

/// What a button offers, going by its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// To carry on with the game on the board, such as "Keep going".
    GoOn,
    /// To discard it for a new one, such as "Try again".
    NewGame,
    /// Any other label, or one that cannot be read for sure.
    Unknown,
}

const PHRASES: [(&str, Label); 17] = [
    ("keep going", Label::GoOn),
    ("keep playing", Label::GoOn),
    ("continue", Label::GoOn),
    ("continue playing", Label::GoOn),
    ("continue game", Label::GoOn),
    ("play on", Label::GoOn),
    ("go on", Label::GoOn),
    ("try again", Label::NewGame),
    ("new game", Label::NewGame),
    ("play again", Label::NewGame),
    ("restart", Label::NewGame),
    ("restart game", Label::NewGame),
    ("retry", Label::NewGame),
    ("replay", Label::NewGame),
    ("start over", Label::NewGame),
    ("start again", Label::NewGame),
    ("start new game", Label::NewGame),
];

/// The chance that a phrase needs against all other spellings together, most of which are no words.
/// Labels that are one letter off reached 0.01 in the fonts that this was tuned on.
const MIN_CHANCE: f32 = 0.2;

/// What the label on `button` offers. `button` is as [`find_buttons`](super::find_buttons) gives it.
///
/// The whole label must be one of the known English phrases, in any case, with nothing after it but
/// exclamation marks or full stops. Anything else is [`Label::Unknown`], as is a button that is not
/// wholly inside `frame`.
pub fn read_label(frame: &Frame, button: Rect) -> Label {
    if Rect::of(frame).overlap(button) != Some(button) {
        return Label::Unknown;
    }
    let Some(strip) = Strip::of(frame, button) else { return Label::Unknown };
    let windows = letter::chances_along(&strip);
    let readings = PHRASES.map(|(phrase, label)| (spelling::chance_of(phrase, &windows), phrase, label));
    let (chance, phrase, label) = readings.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are phrases");
    log::debug!("the button at {button} may say \"{phrase}\": {chance:.3}");
    if chance >= MIN_CHANCE { label } else { Label::Unknown }
}
