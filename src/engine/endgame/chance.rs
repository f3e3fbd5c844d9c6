//! Chances of success in few bits.

/// The logarithm of the odds is kept, so that the steps are finest near certainty, where choices turn on small
/// differences. It is cut off here, at a chance of about one in a million.
const LOG_ODDS_LIMIT: f32 = 14.0;

/// A scale of `BITS` bits. Code 0 means no chance.
pub struct ChanceQuantiser<const BITS: u32>;

impl<const BITS: u32> ChanceQuantiser<BITS> {
    const STEP: f32 = 2.0 * LOG_ODDS_LIMIT / ((1 << BITS) - 1) as f32;

    #[inline]
    pub fn encode(chance: f32) -> u16 {
        if chance <= 0.0 {
            return 0;
        }
        let log_odds = (chance / (1.0 - chance).max(0.0))
            .ln()
            .clamp(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT);
        ((log_odds + LOG_ODDS_LIMIT) / Self::STEP + 0.5) as u16
    }

    #[inline]
    pub fn decode(code: u16) -> f32 {
        if code == 0 {
            return 0.0;
        }
        1.0 / (1.0 + (LOG_ODDS_LIMIT - f32::from(code) * Self::STEP).exp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chance_and_its_risk_both_come_back_within_half_a_per_cent() {
        for chance in [0.0001, 0.1, 0.5, 0.85, 0.9999] {
            let back = ChanceQuantiser::<12>::decode(ChanceQuantiser::<12>::encode(chance));
            assert!(
                (back - chance).abs() < 0.005 * chance.min(1.0 - chance),
                "{chance}: {back}"
            );
        }
        assert_eq!([0.0, 1.0].map(ChanceQuantiser::<12>::encode), [0, 4095]);
        assert_eq!([0.0, 1.0].map(ChanceQuantiser::<16>::encode), [0, u16::MAX]);
    }
}
