//! The risk network's forward pass in AVX2, with sixteen products to an instruction. Its results
//! are bit-identical to those of the portable code.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{cast, cast_ref};

use super::network::{FeatureWeights, HIDDEN, QuantisedHead, QuantisedNetwork, WIDTH};
use crate::{game::Bitboard, util::cpu_features::Avx2Token};

/// The log-odds of losing from an afterstate.
#[inline]
pub fn log_odds(_: Avx2Token, network: &QuantisedNetwork, after: Bitboard) -> f32 {
    // SAFETY: an `Avx2Token` exists only where the features were detected.
    unsafe { vectorised(network, after) }
}

#[target_feature(enable = "avx2,bmi1")]
fn vectorised(network: &QuantisedNetwork, after: Bitboard) -> f32 {
    network.log_odds_with(after, |head, inputs| weighted_sums(head, inputs))
}

/// The AVX2 version of [`QuantisedHead::weighted_sums`].
#[inline]
#[target_feature(enable = "avx2")]
fn weighted_sums(head: &QuantisedHead, inputs: &FeatureWeights) -> [i32; HIDDEN] {
    // Without `black_box`, the compiler extracts each pair from its vector register, which is
    // slower than reading it from memory.
    let pairs: &[i32; WIDTH / 2] = std::hint::black_box(cast_ref(inputs));
    // Two sets of accumulators, so that an addition need not wait for the one before it.
    let mut sums = [[_mm256_setzero_si256(); HIDDEN / 8]; 2];
    for (pairs, weights) in pairs
        .as_chunks::<2>()
        .0
        .iter()
        .zip(head.weights.as_chunks::<2>().0)
    {
        for set in 0..2 {
            let weights: [__m256i; HIDDEN / 8] = cast(weights[set]);
            for (sum, weights) in sums[set].iter_mut().zip(weights) {
                *sum = _mm256_add_epi32(
                    *sum,
                    _mm256_madd_epi16(_mm256_set1_epi32(pairs[set]), weights),
                );
            }
        }
    }
    let [mut total, other] = sums;
    for (total, other) in total.iter_mut().zip(other) {
        *total = _mm256_add_epi32(*total, other);
    }
    cast(total)
}
