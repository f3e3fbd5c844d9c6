use super::{
    Frame, Rect, colour_at, contrast,
    finder::{Steps, side_strengths},
};

/// A button may have a gradient, so rather large steps still count as flat.
const FLATNESS: u8 = 9;
/// Tiles that shine through an overlay have fainter outlines than this.
const OUTLINE: u8 = 20;

/// The buttons of an overlay on the board that fills `frame`, from left to right: wide, sharply outlined
/// patches with something written on them.
pub fn find_buttons(frame: &Frame) -> Vec<Rect> {
    let board = Rect::of(frame);
    let is_button = |&patch: &Rect| {
        let (width, height) = (patch.x.len(), patch.y.len());
        let middle = patch.y.at(0.5);
        let strokes = patch
            .x
            .part(0.1, 0.9)
            .range()
            .filter(|&x| contrast(colour_at(frame, x, middle), colour_at(frame, x + 1, middle)) > 25);
        board.grown(-3).overlap(patch) == Some(patch)
            && (board.y.len() / 25..=board.y.len() / 6).contains(&height)
            && (height * 3 / 2..=board.x.len() * 2 / 3).contains(&width)
            && side_strengths(frame, patch).iter().all(|&side| side >= OUTLINE)
            && strokes.count() >= 6
    };
    let mut buttons: Vec<Rect> = Steps::of(frame).flat_patches(FLATNESS).into_iter().filter(is_button).collect();
    buttons.sort_by_key(|button| button.x.start);
    // Of buttons one above the other, the upper comes first.
    if buttons.windows(2).all(|pair| pair[0].x.overlap(pair[1].x).is_some()) {
        buttons.sort_by_key(|button| button.y.start);
    }
    buttons
}

#[cfg(test)]
mod needs_shared {
    use super::*;
    use crate::vision::decode_picture;

    #[test]
    #[ignore = "needs ../shared"]
    fn real_overlays_have_their_buttons_and_plain_boards_none() {
        let original = Rect::new(405, 289, 470, 470);
        for (name, board, centres) in [
            ("original/won", original, &[[166, 344], [304, 344]][..]),
            ("original/over", original, &[[235, 344]]),
            ("original/late", original, &[]),
            ("fusion-neon/won", Rect::new(425, 242, 430, 430), &[[215, 262]]),
            ("gd4ark/won", Rect::new(427, 180, 426, 426), &[]),
        ] {
            let path = format!("{}/../shared/screens/{name}.png", env!("CARGO_MANIFEST_DIR"));
            let bytes = std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
            let buttons = find_buttons(&board.cut_from(&decode_picture(&bytes).unwrap()));
            assert_eq!(buttons.len(), centres.len(), "{name}: {buttons:?}");
            assert!(
                buttons.iter().zip(centres).all(|(button, &[x, y])| button.contains(crate::vision::Point { x, y })),
                "{name}: {buttons:?}"
            );
        }
    }
}
