//! How likely it is that a strip spells a phrase, wherever its letters lie.

use super::letter::{BETWEEN, Chances, SPACE, STOP, class_of};

/// The chance that the windows, from left to right, spell `phrase` and then nothing but stops.
///
/// This is the forward sum of connectionist temporal classification: each character holds a run of
/// windows, and those round it are between characters. Every other spelling, word or not, shares in
/// what is left of 1, so an unknown word is not forced on to the nearest phrase. Extra spaces are
/// let pass, since widely set letters look like them.
pub fn chance_of(phrase: &str, windows: &[Chances]) -> f32 {
    let classes: Vec<usize> = phrase.chars().map(class_of).collect();
    // By the count of characters spelled: the chance of being on the last of them, and of being past it.
    let mut on = vec![0.0f32; classes.len() + 1];
    let mut past = on.clone();
    past[0] = 1.0;
    for chances in windows {
        for count in (1..=classes.len()).rev() {
            let class = classes[count - 1];
            let gap = match classes.get(count) {
                None => chances[BETWEEN] + chances[SPACE] + chances[STOP],
                // Beside a space of the phrase, a window on a space is counted as on that one.
                Some(&next) if next == SPACE || class == SPACE => chances[BETWEEN],
                Some(_) => chances[BETWEEN] + chances[SPACE],
            };
            // A doubled letter needs a gap, or it would be one long run.
            let is_doubled = count > 1 && classes[count - 2] == class;
            let arriving = past[count - 1] + if is_doubled { 0.0 } else { on[count - 1] };
            // A wide space may show as several.
            let resuming = if class == SPACE { past[count] } else { 0.0 };
            past[count] = (past[count] + on[count]) * gap;
            on[count] = (on[count] + arriving + resuming) * chances[class];
        }
        past[0] *= chances[BETWEEN];
    }
    on[classes.len()] + past[classes.len()]
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;

    /// One certain window for each character of `seen`, in which `_` is between characters.
    fn windows(seen: &str) -> Vec<Chances> {
        let classes = seen.chars().map(|character| if character == '_' { BETWEEN } else { class_of(character) });
        classes.map(|class| array::from_fn(|other| f32::from(other == class))).collect()
    }

    #[test]
    fn only_the_whole_phrase_is_spelled() {
        for seen in ["keep on", "ke_ep on_x", "x_ke_ep on", "ke_epon", "ke_ep o", "ke_e!p on", "ke_ep on?", ""] {
            assert_eq!(chance_of("keep on", &windows(seen)), 0.0, "{seen}");
        }
        for seen in ["ke_ep on", "_KK_ee_ee_p_  _ _o_nn_", "k e e p o n", "ke_ep on_!_!"] {
            assert_eq!(chance_of("keep on", &windows(seen)), 1.0, "{seen}");
        }
    }

    #[test]
    fn a_doubtful_letter_shares_out_the_chance() {
        let mut seen = windows("_g_o_");
        seen[3][class_of('o')] = 0.75;
        seen[3][class_of('a')] = 0.25;
        assert_eq!(chance_of("go", &seen), 0.75);
        assert_eq!(chance_of("ga", &seen), 0.25);
    }
}
