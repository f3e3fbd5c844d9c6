//! Reads a button's label or a heading. Start at [`read_label`].
//!
//! `strip` separates the text from its background and scales it to a standard height. `letter`
//! classifies a window at each column of that, and `ctc` scores each of the known `phrases` against
//! the windows.

mod ctc;
mod letter;
mod phrases;
mod strip;
#[cfg(test)]
mod tests;
#[cfg(feature = "internals")]
pub mod training;

use ctc::{ICON_WILDCARD, PhraseAnchors, phrase_probability};
use letter::LetterProbabilities;
pub use phrases::LabelMeaning;
use phrases::phrases;
use strip::TextStrip;

use super::{Frame, Rect};

/// The chance that a phrase needs against all other spellings together, most of which are no words.
/// Labels that are one letter off reached 0.01 in the fonts that this was tuned on.
const MIN_PHRASE_PROBABILITY: f32 = 0.2;

/// What the one line of writing in the middle of `area` means.
///
/// The whole line must be one of the known phrases, in any case, with nothing after it but
/// exclamation marks or full stops. A heading may also be the line's first or last sentence, and a
/// game's button may have one icon beside its words. Anything else is [`LabelMeaning::Unknown`], as
/// is an area that holds more than that line, or is not wholly inside `frame`.
pub fn read_label(frame: &Frame, area: Rect) -> LabelMeaning {
    if Rect::of_frame(frame).intersection(area) != Some(area) {
        return LabelMeaning::Unknown;
    }
    let Some(strip) = TextStrip::extract(frame, area) else {
        return LabelMeaning::Unknown;
    };
    let windows = letter::classify_windows(&strip);
    let icons = strip.may_have_icons();
    let readings = phrases().map(|(phrase, label)| {
        (
            label_probability(phrase, label, &windows, icons),
            phrase,
            label,
        )
    });
    let (mentions, whole): (Vec<_>, Vec<_>) =
        readings.partition(|&(.., label)| label == LabelMeaning::AboutNewGame);
    let likeliest = |readings: Vec<(f32, &'static str, LabelMeaning)>| {
        let (chance, phrase, label) = readings.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        log::trace!("the writing at {area} may say \"{phrase}\": {chance:.3}");
        (chance >= MIN_PHRASE_PROBABILITY).then_some(label)
    };
    likeliest(whole)
        .or_else(|| likeliest(mentions))
        .unwrap_or(LabelMeaning::Unknown)
}

/// The probability of the likeliest way in which a line with that meaning may hold `phrase`.
fn label_probability(
    phrase: &str,
    label: LabelMeaning,
    windows: &[LetterProbabilities],
    [icon_before, icon_after]: [bool; 2],
) -> f32 {
    match label {
        LabelMeaning::AboutNewGame => phrase_probability(phrase, PhraseAnchors::Neither, windows),
        LabelMeaning::Won | LabelMeaning::Lost => {
            let alone = phrase_probability(phrase, PhraseAnchors::Both, windows);
            let as_first_sentence =
                phrase_probability(&format!("{phrase}!"), PhraseAnchors::Start, windows);
            let as_last_sentence =
                phrase_probability(&format!("! {phrase}"), PhraseAnchors::End, windows);
            alone.max(as_first_sentence).max(as_last_sentence)
        }
        LabelMeaning::Continue | LabelMeaning::NewGame => {
            let spellings = [
                Some(phrase.to_owned()),
                icon_before.then(|| format!("{ICON_WILDCARD} {phrase}")),
                icon_after.then(|| format!("{phrase} {ICON_WILDCARD}")),
            ];
            spellings
                .iter()
                .flatten()
                .map(|spelling| phrase_probability(spelling, PhraseAnchors::Both, windows))
                .fold(0.0, f32::max)
        }
        _ => phrase_probability(phrase, PhraseAnchors::Both, windows),
    }
}
