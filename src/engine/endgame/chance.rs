//! Quantises a chance of success to a few bits.

/// Log-odds are clamped to plus or minus this, which is a chance or risk of about one in a million.
/// A wider range would make every step coarser.
const LOG_ODDS_LIMIT: f32 = 14.0;

/// Converts between a chance and a code of `BITS` bits. Code 0 means no chance.
///
/// Codes are evenly spaced in log-odds, so that the steps are finest near certainty, where small
/// differences decide between moves.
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
    fn a_chance_and_its_risk_both_round_trip_within_half_a_per_cent() {
        for chance in [0.0001, 0.1, 0.5, 0.85, 0.9999] {
            let decoded = ChanceQuantiser::<12>::decode(ChanceQuantiser::<12>::encode(chance));
            assert!(
                (decoded - chance).abs() < 0.005 * chance.min(1.0 - chance),
                "{chance}: {decoded}"
            );
        }
        assert_eq!([0.0, 1.0].map(ChanceQuantiser::<12>::encode), [0, 4095]);
        assert_eq!([0.0, 1.0].map(ChanceQuantiser::<16>::encode), [0, u16::MAX]);
    }
}
