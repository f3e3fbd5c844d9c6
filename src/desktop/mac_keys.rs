//! macOS virtual key codes. No OS calls, so it is tested everywhere.

/// The characters of an ANSI keyboard, indexed by key code. A `_` is a placeholder for a key that
/// the bot never presses.
const CHARS_BY_KEY_CODE: &str = "asdfhgzxcv_bqweryt123465_97_80_ou_ip_lj_k____nm";

/// The code of this lower-case letter or digit on a US keyboard. `None` for any other character.
pub fn key_code(letter: char) -> Option<u16> {
    let index = CHARS_BY_KEY_CODE
        .find(letter)
        .filter(|_| letter.is_ascii_alphanumeric())?;
    Some(index as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_and_digit_has_the_code_of_apples_events_header() {
        assert!(
            ('a'..='z')
                .chain('0'..='9')
                .all(|letter| key_code(letter).is_some())
        );
        let expected = [
            ('w', 0x0d),
            ('a', 0x00),
            ('r', 0x0f),
            ('5', 0x17),
            ('0', 0x1d),
            ('k', 0x28),
            ('m', 0x2e),
        ];
        for (letter, kvk_ansi) in expected {
            assert_eq!(key_code(letter), Some(kvk_ansi), "{letter}");
        }
        assert_eq!([key_code(' '), key_code('_')], [None, None]);
    }
}
