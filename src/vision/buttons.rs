use super::{
    Frame, Rect, colour_at, contrast,
    finder::{EdgeMap, side_contrasts},
};

/// A button may have a gradient, so rather large steps still count as flat.
pub(super) const FLATNESS_THRESHOLD: u8 = 9;
/// Tiles that shine through an overlay have fainter outlines than this.
pub(super) const MIN_OUTLINE_CONTRAST: u8 = 20;

/// Whether a patch is wide, sharply outlined, and has something written across its middle.
pub(super) fn is_button_shaped(frame: &Frame, patch: Rect) -> bool {
    /// The step in colour at the side of a letter's stroke, and how many of those the shortest word has.
    const STROKE_EDGE_CONTRAST: u8 = 25;
    const MIN_STROKE_EDGES: usize = 6;
    let middle = patch.y.at(0.5);
    let is_stroke_edge = |&x: &i32| {
        contrast(colour_at(frame, x, middle), colour_at(frame, x + 1, middle))
            > STROKE_EDGE_CONTRAST
    };
    Rect::of_frame(frame).grown(-3).encloses(patch)
        && patch.x.len() >= patch.y.len() * 3 / 2
        && side_contrasts(frame, patch)
            .iter()
            .all(|&side| side >= MIN_OUTLINE_CONTRAST)
        && patch
            .x
            .part(0.1, 0.9)
            .range()
            .filter(is_stroke_edge)
            .count()
            >= MIN_STROKE_EDGES
}

/// The buttons that lie on the board that fills `frame`, from left to right.
pub fn find_buttons(frame: &Frame) -> Vec<Rect> {
    let board = Rect::of_frame(frame);
    let is_button = |&patch: &Rect| {
        (board.y.len() / 25..=board.y.len() / 6).contains(&patch.y.len())
            && patch.x.len() <= board.x.len() * 2 / 3
            && is_button_shaped(frame, patch)
    };
    let mut buttons: Vec<Rect> = EdgeMap::from_frame(frame)
        .flat_patches(FLATNESS_THRESHOLD)
        .into_iter()
        .filter(is_button)
        .collect();
    buttons.sort_by_key(|button| button.x.start);
    // Of buttons one above the other, the upper comes first.
    if buttons
        .windows(2)
        .all(|pair| pair[0].x.intersection(pair[1].x).is_some())
    {
        buttons.sort_by_key(|button| button.y.start);
    }
    buttons
}

#[cfg(test)]
mod needs_shared {
    use super::*;
    use crate::vision::decode_image;

    #[test]
    #[ignore = "needs ../shared"]
    fn real_overlays_have_their_buttons_and_plain_boards_none() {
        let original = Rect::new(405, 289, 470, 470);
        for (name, board, centres) in [
            ("original/won", original, &[[166, 344], [304, 344]][..]),
            ("original/over", original, &[[235, 344]]),
            ("original/late", original, &[]),
            (
                "fusion-neon/won",
                Rect::new(425, 242, 430, 430),
                &[[215, 262]],
            ),
            ("gd4ark/won", Rect::new(427, 180, 426, 426), &[]),
        ] {
            let path = format!(
                "{}/../shared/screens/{name}.png",
                env!("CARGO_MANIFEST_DIR")
            );
            let bytes =
                std::fs::read(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
            let buttons = find_buttons(&board.crop(&decode_image(&bytes).unwrap()));
            assert_eq!(buttons.len(), centres.len(), "{name}: {buttons:?}");
            assert!(
                buttons
                    .iter()
                    .zip(centres)
                    .all(|(button, &[x, y])| button.contains(crate::vision::Point { x, y })),
                "{name}: {buttons:?}"
            );
        }
    }
}
