use ab_glyph::FontArc;
use image::Rgba;
use rand::{Rng, RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{LabelMeaning, phrases, read_label};
use crate::vision::{
    Colour, Frame, Point, Rect, find_buttons,
    synthetic::{SyntheticTheme, fill_rect, test_font, unseen_fonts},
    text_renderer::TextRenderer,
};

/// Labels that must not be clicked, many of them a letter or a word away from one that may be.
const DECOYS: &str = "continue shopping, continue to checkout, continue paying, continue?, continue $1, continued, \
    continuum, discontinue, don't continue, contribute, keep shopping, keep paying, keep doing, \
    keep, try premium, try now, try a game, buy again, pay again, fly again, pay on, play, play now, play online, \
    go in, go pro, go on sale, log on, new offer, new name, new games, next game, save game, start offer, \
    start order, start new chat, restart pc, restarts, restore, restock, return, retro, retry (3), entry, reply, \
    relay, repay, replace, install now, accept all, subscribe, place order, weiter zur kasse, you win a prize, you won $100, congratulations, game offer, заново, 続ける, →";

const BROWN: Colour = [143, 122, 102];
const WHITE: Colour = [250; 3];
const WIDE_BUTTON: Rect = Rect::new(70, 200, 260, 56);

/// A plain board with one blank button on it.
fn board_with(button: Rect) -> Frame {
    let mut frame = Frame::from_pixel(400, 400, Rgba([230, 200, 110, 255]));
    fill_rect(&mut frame, button, BROWN);
    frame
}

/// Whether a button with this label may be clicked, or a heading with it may count as evidence.
fn is_actionable(label: LabelMeaning) -> bool {
    !matches!(
        label,
        LabelMeaning::Unknown | LabelMeaning::Advert | LabelMeaning::AboutNewGame
    )
}

fn labels(frame: &Frame) -> Vec<LabelMeaning> {
    find_buttons(frame)
        .into_iter()
        .map(|button| read_label(frame, button))
        .collect()
}

/// `phrase` in lower case, in capitals or capitalised, and sometimes exclaimed.
fn with_random_case(phrase: &str, rng: &mut impl Rng) -> String {
    let text = match rng.random_range(0..5) {
        0 => phrase.to_owned(),
        1 => phrase.to_uppercase(),
        _ => phrase
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(phrase.chars().skip(1))
            .collect(),
    };
    if rng.random_bool(0.1) {
        text + "!"
    } else {
        text
    }
}

/// A button of any colours, gradient and roundness that fills its frame, in a font size of about 12
/// to 50 px.
fn random_button(text: &str, font: FontArc, rng: &mut impl Rng) -> Frame {
    let renderer = TextRenderer::plain(font, 8.5 * 4f32.powf(rng.random()));
    let height = (renderer.height * rng.random_range(2.4..3.6)).round();
    let width = (renderer.width(text) + height * rng.random_range(0.8..1.6)).round();
    let radius = if rng.random() { height / 2.0 } else { 3.0 };
    let slopes = [0, 1].map(|_| rng.random_range(-30.0..30.0));
    let dark = [0; 3].map(|_| rng.random_range(30..100));
    let light = [0; 3].map(|_| rng.random_range(170..225));
    let (face, ink): (Colour, Colour) = if rng.random() {
        (dark, light)
    } else {
        (light, dark)
    };
    let page: Colour = rng.random();
    let mut frame = Frame::from_fn(width as u32, height as u32, |x, y| {
        let beyond_corner = |at: u32, size: f32| {
            ((at as f32 + 0.5 - size / 2.0).abs() - size / 2.0 + radius).max(0.0)
        };
        let is_inside = beyond_corner(x, width).hypot(beyond_corner(y, height)) <= radius;
        let shade = slopes[0] * (x as f32 / width - 0.5) + slopes[1] * (y as f32 / height - 0.5);
        let [red, green, blue] = if is_inside {
            face.map(|level| (f32::from(level) + shade) as u8)
        } else {
            page
        };
        Rgba([red, green, blue, 255])
    });
    let centre = Rect::of_frame(&frame).centre();
    renderer.draw(&mut frame, text, centre, ink);
    frame
}

fn read_random_button(phrase: &str, fonts: &[FontArc], rng: &mut impl Rng) -> LabelMeaning {
    let font = fonts.choose(rng).unwrap().clone();
    let frame = random_button(&with_random_case(phrase, rng), font, rng);
    read_label(&frame, Rect::of_frame(&frame))
}

#[test]
#[ignore = "needs the fonts that scripts/test installs"]
fn known_phrases_in_unseen_fonts_are_mostly_read_and_never_wrong() {
    let fonts = unseen_fonts();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(31);
    let known: Vec<_> = phrases()
        .filter(|&(_, label)| label != LabelMeaning::AboutNewGame)
        .collect();
    let buttons = 4 * known.len();
    let mut right = 0;
    for &(phrase, label) in known.iter().cycle().take(buttons) {
        let read = read_random_button(phrase, &fonts, &mut rng);
        assert!(
            read == label || !is_actionable(read),
            "{phrase} was read as {read:?}"
        );
        right += usize::from(read == label);
    }
    println!("{right} of {buttons} right, none wrong");
    assert!(right * 100 >= buttons * 85, "{right} of {buttons}");
}

#[test]
#[ignore = "needs the fonts that scripts/test installs"]
fn decoys_in_unseen_fonts_are_never_acted_on() {
    let fonts = unseen_fonts();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(32);
    for decoy in DECOYS.split(", ").cycle().take(1200) {
        let read = read_random_button(decoy, &fonts, &mut rng);
        assert!(!is_actionable(read), "{decoy} was read as {read:?}");
    }
}

#[test]
fn a_heading_may_have_a_second_sentence_and_a_question_is_known_by_its_subject() {
    for (words, label) in [
        ("Keep going ▶", LabelMeaning::Continue),
        ("¡Has ganado!", LabelMeaning::Won),
        ("No has ganado", LabelMeaning::Unknown),
        ("Game over! Your score is 120.", LabelMeaning::Lost),
        ("Congratulations! You win!", LabelMeaning::Won),
        ("You win a holiday!", LabelMeaning::Unknown),
        ("You reached 2048!", LabelMeaning::Won),
        ("Really start a new game?", LabelMeaning::AboutNewGame),
    ] {
        let mut frame = Frame::from_pixel(600, 50, Rgba([255; 4]));
        let whole = Rect::of_frame(&frame);
        TextRenderer::plain(test_font(), 16.0).draw(&mut frame, words, whole.centre(), BROWN);
        assert_eq!(read_label(&frame, whole), label, "{words}");
    }
}

#[test]
fn the_small_buttons_of_a_drawn_overlay_are_found_and_read() {
    let expected = [
        ("Keep going", LabelMeaning::Continue),
        ("Continue", LabelMeaning::Continue),
        ("Try again", LabelMeaning::NewGame),
        ("New game", LabelMeaning::NewGame),
        ("Buy now", LabelMeaning::Advert),
        ("Place order", LabelMeaning::Unknown),
    ];
    for (words, label) in expected {
        // The finder works on blocks of two pixels, so odd and even places differ.
        for button in
            [(60, 200), (61, 200), (60, 201), (61, 201)].map(|(x, y)| Rect::new(x, y, 78, 27))
        {
            let mut frame = board_with(button);
            SyntheticTheme::draw_words(&mut frame, button.grown(-6), test_font(), words, WHITE);
            assert_eq!(labels(&frame), [label], "{words} at {button}");
        }
    }
}

#[test]
fn a_known_phrase_with_anything_else_on_its_button_is_unknown() {
    let mut plain = board_with(WIDE_BUTTON);
    TextRenderer::plain(test_font(), 14.0).draw(
        &mut plain,
        "Continue",
        WIDE_BUTTON.centre(),
        WHITE,
    );
    assert_eq!(labels(&plain), [LabelMeaning::Continue]);

    let additions = [
        ("a second line", Point { x: 200, y: 245 }, WHITE),
        ("a line above", Point { x: 200, y: 211 }, WHITE),
        ("faint", Point { x: 285, y: 228 }, [178, 164, 151]),
        ("dark", Point { x: 285, y: 228 }, [0; 3]),
        ("at the edge", Point { x: 300, y: 228 }, WHITE),
    ];
    for (words, centre, ink) in additions {
        let mut frame = plain.clone();
        TextRenderer::plain(test_font(), 8.0).draw(&mut frame, words, centre, ink);
        assert_eq!(
            read_label(&frame, WIDE_BUTTON),
            LabelMeaning::Unknown,
            "{words}"
        );
    }
}

#[test]
fn a_label_with_its_end_hidden_is_unknown() {
    let whole = TextRenderer::plain(test_font(), 14.0);
    for cover in [BROWN, WHITE] {
        let mut frame = board_with(WIDE_BUTTON);
        let glyphs = whole.draw(&mut frame, "Continue shopping", WIDE_BUTTON.centre(), WHITE);
        let first_word_end = glyphs["Continue".len() - 1].end;
        fill_rect(
            &mut frame,
            Rect::new(first_word_end + 3, 215, 200, 30),
            cover,
        );
        assert_eq!(
            read_label(&frame, WIDE_BUTTON),
            LabelMeaning::Unknown,
            "under {cover:?}"
        );
    }
}

#[test]
fn blanks_noise_and_rectangles_that_are_no_button_are_unknown() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(33);
    let noise = Frame::from_fn(400, 400, |_, _| Rgba(rng.random()));
    for frame in [board_with(WIDE_BUTTON), noise] {
        for _ in 0..200 {
            let [x, y] = [0, 1].map(|_| rng.random_range(-20..400));
            let [width, height] = [0, 1].map(|_| rng.random_range(0..150));
            assert_eq!(
                read_label(&frame, Rect::new(x, y, width, height)),
                LabelMeaning::Unknown
            );
        }
        assert_eq!(read_label(&frame, WIDE_BUTTON), LabelMeaning::Unknown);
    }
}

mod needs_shared {
    use super::*;
    use crate::vision::decode_image;

    #[test]
    #[ignore = "needs ../shared"]
    fn the_buttons_of_real_overlays_are_read() {
        let original = Rect::new(405, 289, 470, 470);
        let fusion = Rect::new(425, 242, 430, 430);
        for (name, board, expected) in [
            (
                "original/won",
                original,
                &[LabelMeaning::Continue, LabelMeaning::NewGame][..],
            ),
            ("original/over", original, &[LabelMeaning::NewGame]),
            ("fusion-neon/won", fusion, &[LabelMeaning::Continue]),
            ("fusion-neon/over", fusion, &[LabelMeaning::NewGame]),
        ] {
            let path = format!(
                "{}/../shared/screens/{name}.png",
                env!("CARGO_MANIFEST_DIR")
            );
            let bytes =
                std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
            assert_eq!(
                labels(&board.crop(&decode_image(&bytes).unwrap())),
                expected,
                "{name}"
            );
        }
    }
}
