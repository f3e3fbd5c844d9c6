//! The risk network: a small neural network that estimates the risk of losing soon.
//! docs/strength.md says how soon. Start at [`RiskEvaluator`].
//!
//! `features` turns a board into the network's inputs, `network` holds the weights and the forward
//! pass, `x86` speeds that up, and `file` stores them. `horizon` and `formation` define the risk.

pub mod features;
mod file;
pub mod formation;
pub mod horizon;
pub mod network;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use network::QuantisedNetwork;

use super::Evaluator;
use crate::{
    game::Bitboard,
    nn::model::{ModelArchive, ModelKind},
};

/// The model file of the built-in network. docs/strength.md says how to train it further.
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

    /// The risk of losing soon from an afterstate, from 0 to 1.
    #[inline]
    pub fn risk(&self, after: Bitboard) -> f32 {
        #[cfg(target_arch = "x86_64")]
        let log_odds = x86::log_odds(&self.0, after);
        #[cfg(not(target_arch = "x86_64"))]
        let log_odds = self.0.log_odds(after);
        sigmoid(log_odds)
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
        -self.risk(board)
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

        /// On a processor with no wider vectors, this compares the portable code with itself.
        #[test]
        fn wider_vectors_give_the_same_risk(board in any_board(15)) {
            let network = RiskEvaluator::built_in();
            let board = Bitboard::pack(board);
            prop_assert_eq!(network.risk(board), sigmoid(network.0.log_odds(board)));
        }
    }
}
