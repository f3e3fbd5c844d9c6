//! The letter recogniser: from a window to the character on which it is centred, if any.

use std::{array, sync::LazyLock};

use super::strip::{FEATURES, TextStrip};
use crate::vision::network::GlyphNetwork;

/// The classes below this one are the letters a to z, in either case.
pub const SPACE: usize = 26;
/// An exclamation mark or a full stop.
pub const END_PUNCTUATION: usize = 27;
/// A digit, a sign, or a letter that English lacks.
pub const OTHER: usize = 28;
/// The window is not centred on a character.
pub const CTC_BLANK: usize = 29;
const CLASSES: usize = 30;
const HIDDEN_LAYERS: usize = 2;

/// The first line of the model file.
pub const HEADER: &[u8] = b"bot2048-letters 1\n";

pub type LetterNetwork = GlyphNetwork<FEATURES, HIDDEN_LAYERS, CLASSES>;
/// For one window, the chance of each class.
pub type LetterProbabilities = [f32; CLASSES];

/// The network that is built into the binary.
fn embedded() -> &'static LetterNetwork {
    static NETWORK: LazyLock<LetterNetwork> = LazyLock::new(|| {
        GlyphNetwork::from_bytes(HEADER, include_bytes!("../../../assets/letters.bin"))
            .expect("assets/letters.bin suits this network")
    });
    &NETWORK
}

/// The probabilities along `strip`, from left to right, one for each two neighbouring windows.
///
/// A character shows in at least two windows in a row, while a part of a wide letter may look like
/// another letter in just one. So only what both windows see counts.
pub fn classify_windows(strip: &TextStrip) -> Vec<LetterProbabilities> {
    let classified: Vec<LetterProbabilities> = (0..strip.window_count())
        .map(|place| embedded().predict(strip.window(place)))
        .collect();
    let agreed = |pair: &[LetterProbabilities]| {
        let odds: LetterProbabilities =
            array::from_fn(|class| (pair[0][class] * pair[1][class]).sqrt());
        let total: f32 = odds.iter().sum();
        odds.map(|odd| odd / total)
    };
    classified.windows(2).map(agreed).collect()
}

/// The class of a character. I and L share one, as many fonts draw `I` and `l` alike.
pub fn class_of(character: char) -> usize {
    match character.to_ascii_lowercase() {
        'l' => class_of('i'),
        letter @ 'a'..='z' => letter as usize - 'a' as usize,
        ' ' => SPACE,
        '!' | '.' => END_PUNCTUATION,
        _ => OTHER,
    }
}
