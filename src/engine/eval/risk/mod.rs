//! The risk network: a small neural network that estimates the risk of losing soon.
//! docs/strength.md says how soon. Start at [`RiskEvaluator`].
//!
//! `features` turns a board into the network's inputs, `network` holds the weights and the forward
//! pass, and `avx2` speeds that up. `formation` describes where the large tiles belong.

#[cfg(target_arch = "x86_64")]
mod avx2;
pub mod features;
pub mod formation;
pub mod network;

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use network::{QuantisedHead, QuantisedNetwork};

use super::Evaluator;
use crate::{
    game::Bitboard,
    nn::model::{ModelArchive, ModelKind},
};

/// The model file of the built-in network. docs/strength.md has the command that retrains it.
pub static BUILT_IN_MODEL: &[u8] = include_bytes!("../../../../assets/risk.model");

/// Values a board at minus its risk, so from -1 to 0.
pub struct RiskEvaluator(pub QuantisedNetwork);

impl RiskEvaluator {
    pub fn load(model: &ModelArchive) -> Result<Self> {
        QuantisedNetwork::load(model).map(Self)
    }

    /// The built-in network, which is loaded once and then shared.
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<RiskEvaluator>> = LazyLock::new(|| {
            let risk = ModelArchive::read(ModelKind::Risk, BUILT_IN_MODEL)
                .and_then(|model| RiskEvaluator::load(&model));
            Arc::new(risk.expect("the built-in model is sound"))
        });
        BUILT_IN.clone()
    }

    /// The log-odds of losing from an afterstate.
    #[inline]
    pub fn log_odds(&self, after: Bitboard) -> f32 {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = crate::util::cpu_features::Avx2Token::detect() {
            return avx2::log_odds(avx2, &self.0, after);
        }
        self.0.log_odds_with(after, QuantisedHead::weighted_sums)
    }
}

/// Converts log-odds to a probability.
#[inline]
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl Evaluator for RiskEvaluator {
    #[inline]
    fn value(&self, board: Bitboard) -> f32 {
        -sigmoid(self.log_odds(board))
    }

    fn terminal_value(&self, _: Bitboard) -> f32 {
        -1.0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::game::any_board;

    #[test]
    fn the_built_in_network_rates_a_full_board_and_scattered_large_tiles_as_risky() {
        let risk =
            |hex: &str| -RiskEvaluator::built_in().value(Bitboard::pack(hex.parse().unwrap()));
        let tidy = risk("ED43CB2122101000");
        assert!(tidy < 0.02, "{tidy}");
        assert!(risk("1E2020D1B1300C00") > 10.0 * tidy);
        assert!(risk("ED27CB5643852640") > 0.5);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        /// On a processor without AVX2, this compares the portable code with itself.
        #[test]
        fn avx2_and_portable_log_odds_are_identical(board in any_board(15)) {
            let risk = RiskEvaluator::built_in();
            let board = Bitboard::pack(board);
            let portable = risk.0.log_odds_with(board, QuantisedHead::weighted_sums);
            prop_assert_eq!(risk.log_odds(board), portable);
        }
    }
}
