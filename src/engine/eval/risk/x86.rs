//! The risk network's forward pass, compiled again for the wider vectors of some x86-64 processors.
//! It is the same code, so its results are bit-identical.

#![allow(unsafe_code)]

use super::network::QuantisedNetwork;
use crate::game::Bitboard;

/// The log-odds of losing from an afterstate, by the widest vectors that the processor has.
#[inline]
pub fn log_odds(network: &QuantisedNetwork, after: Bitboard) -> f32 {
    if is_x86_feature_detected!("avx512bw") && has_bit_instructions() {
        // SAFETY: its features were just detected.
        unsafe { with_avx512(network, after) }
    } else if is_x86_feature_detected!("avx2") && has_bit_instructions() {
        // SAFETY: its features were just detected.
        unsafe { with_avx2(network, after) }
    } else {
        network.log_odds(after)
    }
}

#[inline]
fn has_bit_instructions() -> bool {
    is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx512bw,bmi1,popcnt")]
fn with_avx512(network: &QuantisedNetwork, after: Bitboard) -> f32 {
    network.log_odds(after)
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn with_avx2(network: &QuantisedNetwork, after: Bitboard) -> f32 {
    network.log_odds(after)
}
