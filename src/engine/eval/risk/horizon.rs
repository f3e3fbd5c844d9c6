//! What "soon" means in the risk of losing soon. The network, the tables and the search all hold
//! risks of this one kind, so that they can be compared.

use super::formation::FormationFit;
use crate::game::Bitboard;

/// The log-odds of a risk fall by 1 over this many moves before it. Otherwise the errors in a large,
/// distant risk would swamp the small, near ones. In log-odds, a hopeless board stays hopeless
/// however long it takes to lose.
const HORIZON_MOVES: f32 = 150.0;
/// The risk that is added for each move on which a large tile is out of place. It stands for the
/// harm that lies beyond the horizon.
const DISPLACED_HAZARD: f32 = 3e-5;
/// The same while the largest tile is out of its corner. The bot nearly always recovers from that,
/// but a person does not, and the coach grades by the same risks.
const OFF_CORNER_HAZARD: f32 = 5e-4;

/// The risk of an afterstate, given the mean risk after its spawn and the next move.
#[inline]
pub fn discount(next_risk: f32) -> f32 {
    next_risk - next_risk * (1.0 - next_risk) / HORIZON_MOVES
}

/// [`discount`], and the hazard of the large tiles of `after`. A search is too short for the hazard
/// to add up, and takes it from the values at its far end.
pub fn discount_with_hazard(after: Bitboard, next_risk: f32) -> f32 {
    let hazard = match FormationFit::of(after) {
        FormationFit::InPlace => 0.0,
        FormationFit::Displaced => DISPLACED_HAZARD,
        FormationFit::Broken => 2.0 * DISPLACED_HAZARD,
        FormationFit::OffCorner => OFF_CORNER_HAZARD,
    };
    add_hazard(discount(next_risk), hazard)
}

/// The risk of losing by `risk`, or else by an independent `hazard`.
#[inline]
pub fn add_hazard(risk: f32, hazard: f32) -> f32 {
    risk + hazard * (1.0 - risk)
}

/// The odds of a risk from 0 to 1. They are finite and above 0, so one can be divided by another.
#[inline]
pub fn odds(risk: f32) -> f32 {
    const MIN_RISK: f32 = 1e-9;
    /// An `f32` near 1 is hardly more exact than this.
    const MIN_CHANCE: f32 = 1e-6;
    (risk + MIN_RISK) / (1.0 + MIN_CHANCE - risk)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odds_of_any_risk_fall_alike_over_the_horizon_and_a_certain_loss_stays_certain() {
        let discounted = |risk| (0..HORIZON_MOVES as u32).fold(risk, |risk, _| discount(risk));
        for risk in [0.0001, 0.1, 0.9] {
            let fall = (odds(risk) / odds(discounted(risk))).ln();
            assert!((fall - 1.0).abs() < 0.01, "{risk}: {fall}");
        }
        assert_eq!(discounted(1.0), 1.0);
    }
}
