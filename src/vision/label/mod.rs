//! Reads a button's label or a heading: lift the ink off its fill, scale it to a strip, let a small network
//! name the character at each place along it, and see whether they spell a known phrase.

mod letter;
mod phrases;
mod spelling;
mod strip;
#[cfg(test)]
mod tests;
#[cfg(feature = "internals")]
pub mod training;

use letter::Chances;
pub use phrases::Label;
use phrases::phrases;
use spelling::{Anchors, ICON, chance_of};
use strip::Strip;

use super::{Frame, Rect};

/// The chance that a phrase needs against all other spellings together, most of which are no words.
/// Labels that are one letter off reached 0.01 in the fonts that this was tuned on.
const MIN_CHANCE: f32 = 0.2;

/// What the one line of writing in the middle of `area` means.
///
/// The whole line must be one of the known phrases, in any case, with nothing after it but exclamation marks or full
/// stops. A heading may also be the line's first or last sentence, and a game's button may have one icon beside its words. Anything else is [`Label::Unknown`], as is an area
/// that holds more than that line, or is not wholly inside `frame`.
pub fn read_label(frame: &Frame, area: Rect) -> Label {
    if Rect::of(frame).overlap(area) != Some(area) {
        return Label::Unknown;
    }
    let Some(strip) = Strip::of(frame, area) else { return Label::Unknown };
    let windows = letter::chances_along(&strip);
    let readings = phrases().map(|(phrase, label)| (chance_of_meaning(phrase, label, &windows), phrase, label));
    let (mentions, whole): (Vec<_>, Vec<_>) = readings.partition(|&(.., label)| label == Label::AboutNewGame);
    let likeliest = |readings: Vec<(f32, &'static str, Label)>| {
        let (chance, phrase, label) = readings.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        log::trace!("the writing at {area} may say \"{phrase}\": {chance:.3}");
        (chance >= MIN_CHANCE).then_some(label)
    };
    likeliest(whole).or_else(|| likeliest(mentions)).unwrap_or(Label::Unknown)
}

fn chance_of_meaning(phrase: &str, label: Label, windows: &[Chances]) -> f32 {
    match label {
        Label::AboutNewGame => chance_of(phrase, Anchors::Neither, windows),
        Label::Won | Label::Lost => {
            let alone = chance_of(phrase, Anchors::Both, windows);
            let as_first_sentence = chance_of(&format!("{phrase}!"), Anchors::Start, windows);
            let as_last_sentence = chance_of(&format!("! {phrase}"), Anchors::End, windows);
            alone.max(as_first_sentence).max(as_last_sentence)
        }
        Label::GoOn | Label::NewGame => {
            let spellings = [phrase.to_owned(), format!("{phrase} {ICON}"), format!("{ICON} {phrase}")];
            spellings.iter().map(|spelling| chance_of(spelling, Anchors::Both, windows)).fold(0.0, f32::max)
        }
        _ => chance_of(phrase, Anchors::Both, windows),
    }
}
