//! The probability that a strip spells a phrase, wherever its letters lie: the forward algorithm of
//! connectionist temporal classification (CTC).

use super::letter::{CTC_BLANK, END_PUNCTUATION, LetterProbabilities, OTHER, SPACE, class_of};

/// In a phrase, it stands for any one sign.
pub const ICON_WILDCARD: char = '*';
/// In place of a class, for a sign that the recogniser has never seen and may take for anything.
const WILDCARD_CLASS: usize = usize::MAX;

/// Which ends of the line a phrase must reach. Anything may stand beyond an end that is free.
#[derive(Clone, Copy, PartialEq)]
pub enum PhraseAnchors {
    Both,
    Start,
    End,
    Neither,
}

/// The two classes in which the recogniser may see a character. It knows no accents and no zero, so
/// it takes such a character for the letter that it resembles, or for a sign.
fn classes_of(character: char) -> [usize; 2] {
    const LOOKALIKES: [(&str, char); 9] = [
        ("àáâãäă", 'a'),
        ("çč", 'c'),
        ("èéê", 'e'),
        ("íı", 'i'),
        ("ł", 'l'),
        ("óôö0", 'o'),
        ("śşș", 's'),
        ("úü", 'u'),
        ("'", '!'),
    ];
    match LOOKALIKES
        .iter()
        .find(|(marked, _)| marked.contains(character))
    {
        Some(&(_, plain)) => [class_of(plain), OTHER],
        None if character == '¡' || character == ICON_WILDCARD => [WILDCARD_CLASS; 2],
        // The arm of a serif r looks like the arch of an n.
        None if character == 'r' => ['r', 'n'].map(class_of),
        None => [class_of(character); 2],
    }
}

fn either_class_probability(
    [first, second]: [usize; 2],
    probabilities: &LetterProbabilities,
) -> f32 {
    match first {
        WILDCARD_CLASS => 1.0 - probabilities[CTC_BLANK] - probabilities[SPACE],
        _ if first == second => probabilities[first],
        _ => probabilities[first] + probabilities[second],
    }
}

/// The chance that the windows, from left to right, spell `phrase`. Only full stops and exclamation
/// marks may follow it at an anchored end.
///
/// This is the forward sum of connectionist temporal classification: each character holds a run of
/// windows, and those round it are between characters. Every other spelling, word or not, shares in
/// what is left of 1, so an unknown word is not forced on to the nearest phrase. Extra spaces are
/// allowed, since widely set letters look like them.
pub fn phrase_probability(
    phrase: &str,
    anchors: PhraseAnchors,
    windows: &[LetterProbabilities],
) -> f32 {
    let characters: Vec<[usize; 2]> = phrase.chars().map(classes_of).collect();
    let length = characters.len();
    let is_start_free = matches!(anchors, PhraseAnchors::End | PhraseAnchors::Neither);
    let is_end_free = matches!(anchors, PhraseAnchors::Start | PhraseAnchors::Neither);
    // By the count of characters spelled: the chance of being on the last of them, and of being
    // past it.
    let mut on = vec![0.0f32; length + 1];
    let mut past = on.clone();
    past[0] = 1.0;
    let mut completed = 0.0;
    for probabilities in windows {
        for count in (1..=length).rev() {
            let classes = characters[count - 1];
            let is_space = classes[0] == SPACE;
            let gap = match characters.get(count) {
                None => {
                    probabilities[CTC_BLANK] + probabilities[SPACE] + probabilities[END_PUNCTUATION]
                }
                // Beside a space of the phrase, a window on a space is counted as on that one.
                Some(next) if next[0] == SPACE || is_space => probabilities[CTC_BLANK],
                Some(_) => probabilities[CTC_BLANK] + probabilities[SPACE],
            };
            // A doubled letter needs a gap, or it would be one long run.
            let is_doubled = count > 1 && characters[count - 2] == classes;
            let arriving = past[count - 1] + if is_doubled { 0.0 } else { on[count - 1] };
            // A wide space may show as several.
            let resuming = if is_space { past[count] } else { 0.0 };
            past[count] = (past[count] + on[count]) * gap;
            on[count] = (on[count] + arriving + resuming)
                * either_class_probability(classes, probabilities);
        }
        // With a free start, the phrase may begin wherever a run of its first character does.
        past[0] = if is_start_free {
            1.0 - either_class_probability(characters[0], probabilities)
        } else {
            past[0] * probabilities[CTC_BLANK]
        };
        if is_end_free {
            completed += std::mem::take(&mut on[length]);
        }
    }
    completed + on[length] + past[length]
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;

    /// One certain window for each character of `seen`, in which `_` is between characters.
    fn windows(seen: &str) -> Vec<LetterProbabilities> {
        let classes = seen.chars().map(|character| {
            if character == '_' {
                CTC_BLANK
            } else {
                class_of(character)
            }
        });
        classes
            .map(|class| array::from_fn(|other| f32::from(other == class)))
            .collect()
    }

    #[test]
    fn only_the_whole_phrase_is_spelled() {
        for seen in [
            "keep on",
            "ke_ep on_x",
            "x_ke_ep on",
            "ke_epon",
            "ke_ep o",
            "ke_e!p on",
            "ke_ep on?",
            "",
        ] {
            assert_eq!(
                phrase_probability("keep on", PhraseAnchors::Both, &windows(seen)),
                0.0,
                "{seen}"
            );
        }
        for seen in [
            "ke_ep on",
            "_KK_ee_ee_p_  _ _o_nn_",
            "k e e p o n",
            "ke_ep on_!_!",
        ] {
            assert_eq!(
                phrase_probability("keep on", PhraseAnchors::Both, &windows(seen)),
                1.0,
                "{seen}"
            );
        }
    }

    #[test]
    fn a_doubtful_letter_shares_out_the_chance() {
        let mut seen = windows("_g_o_");
        seen[3][class_of('o')] = 0.75;
        seen[3][class_of('a')] = 0.25;
        assert_eq!(phrase_probability("go", PhraseAnchors::Both, &seen), 0.75);
        assert_eq!(phrase_probability("ga", PhraseAnchors::Both, &seen), 0.25);
    }

    #[test]
    fn a_free_end_lets_anything_stand_there_and_an_accent_may_be_missed() {
        let probabilities = |seen| {
            [
                PhraseAnchors::Both,
                PhraseAnchors::Start,
                PhraseAnchors::End,
                PhraseAnchors::Neither,
            ]
            .map(|anchors| phrase_probability("où", anchors, &windows(seen)))
        };
        assert_eq!(probabilities("_oo_?_"), [1.0; 4]);
        assert_eq!(probabilities("_oo_?_x"), [0.0, 1.0, 0.0, 1.0]);
        assert_eq!(probabilities("x_oo_?_"), [0.0, 0.0, 1.0, 1.0]);
        assert_eq!(
            ["gagne", "gagn?", "gagna"].map(|seen| phrase_probability(
                "gagné",
                PhraseAnchors::Both,
                &windows(seen)
            )),
            [1.0, 1.0, 0.0]
        );
    }
}
