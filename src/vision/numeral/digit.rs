//! The digit classifier: a network that maps a slice to one of the ten digits, or to none.

use std::sync::LazyLock;

use super::slices::FEATURES;
use crate::vision::network::GlyphNetwork;

/// The class of a slice that is no digit: part of one, two at once, a letter, a picture.
pub const NOT_A_DIGIT: usize = 10;
const CLASSES: usize = NOT_A_DIGIT + 1;
const HIDDEN_LAYERS: usize = 2;

/// The first line of the model file.
pub const HEADER: &[u8] = b"bot2048-digits 1\n";

/// Classifies one slice of a numeral.
pub type DigitNetwork = GlyphNetwork<FEATURES, HIDDEN_LAYERS, CLASSES>;

/// The network's output, indexed by digit, with [`NOT_A_DIGIT`] last.
pub type DigitProbabilities = [f32; CLASSES];

/// The network that is built into the binary.
pub fn embedded() -> &'static DigitNetwork {
    static NETWORK: LazyLock<DigitNetwork> = LazyLock::new(|| {
        GlyphNetwork::from_bytes(HEADER, include_bytes!("../../../assets/digits.bin"))
            .expect("assets/digits.bin suits this network")
    });
    &NETWORK
}
