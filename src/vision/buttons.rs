//! Finds buttons by their shape, on a board or anywhere on a page.

use super::{
    Frame, Rect, colour_at, contrast,
    finder::{EdgeMap, side_contrasts},
};

/// A button may have a gradient, so rather large steps in colour still count as flat.
const FLATNESS_THRESHOLD: u8 = 9;
/// Tiles that show through an overlay have fainter outlines than this.
const MIN_OUTLINE_CONTRAST: u8 = 20;
/// The side of a letter's stroke has more contrast than this.
const STROKE_EDGE_CONTRAST: u8 = 25;
/// How many such edges a line through the shortest word crosses.
const MIN_STROKE_EDGES: usize = 6;
/// The least width of a button, against its height. Squarer patches are tiles or icons.
const MIN_WIDTH_PERCENT: i32 = 150;
/// A patch nearer than this to the frame's edge may be cut off, and its outline cannot be checked.
const MIN_FRAME_MARGIN_PX: i32 = 3;
/// A lower button has no room for legible text.
pub(super) const MIN_BUTTON_HEIGHT_PX: i32 = 14;

/// A button on the board is from 1/25 to 1/6 of the board's height, and at most 2/3 of its width.
/// Smaller patches are parts of letters, and larger ones are tiles, banners or dialogs.
const MIN_BOARD_BUTTON_HEIGHT_DIVISOR: i32 = 25;
const MAX_BOARD_BUTTON_HEIGHT_DIVISOR: i32 = 6;
const MAX_BOARD_BUTTON_WIDTH_THIRDS: i32 = 2;
/// A button on the page is at most 1/4 of the board's width high, and two boards wide. Larger
/// patches are cards or bars.
const MAX_PAGE_BUTTON_HEIGHT_DIVISOR: i32 = 4;
const MAX_PAGE_BUTTON_WIDTH_IN_BOARDS: i32 = 2;
/// How far inside the bounds of its edge component a button's outline may lie. The edge map is
/// coarser than the frame.
const MAX_OUTLINE_INSET_PX: i32 = 3;

/// The buttons that lie on the board that fills `frame`: from left to right, or from the top down
/// if they are stacked.
pub fn find_buttons(frame: &Frame) -> Vec<Rect> {
    let board = Rect::of_frame(frame);
    let heights = board.y.len() / MIN_BOARD_BUTTON_HEIGHT_DIVISOR
        ..=board.y.len() / MAX_BOARD_BUTTON_HEIGHT_DIVISOR;
    let mut buttons = EdgeMap::from_frame(frame).flat_patches(FLATNESS_THRESHOLD);
    buttons.retain(|&patch| {
        heights.contains(&patch.y.len())
            && patch.x.len() <= board.x.len() * MAX_BOARD_BUTTON_WIDTH_THIRDS / 3
            && is_button_shaped(frame, patch)
    });
    buttons.sort_by_key(|button| button.x.start);
    let are_stacked = buttons
        .windows(2)
        .all(|pair| pair[0].x.intersection(pair[1].x).is_some());
    if are_stacked {
        buttons.sort_by_key(|button| button.y.start);
    }
    buttons
}

/// The buttons on a page whose board is `board_width` pixels wide. None of them overlap.
///
/// Most are flat patches of `edges`. A browser's plain button leaves no flat area around its label,
/// so it is found by its outline, among the edge map's `components`.
pub(super) fn find_page_buttons(
    frame: &Frame,
    edges: &EdgeMap,
    components: &[Rect],
    board_width: i32,
) -> Vec<Rect> {
    let is_button = |&bounds: &Rect| {
        (MIN_BUTTON_HEIGHT_PX..=board_width / MAX_PAGE_BUTTON_HEIGHT_DIVISOR)
            .contains(&bounds.y.len())
            && bounds.x.len() <= MAX_PAGE_BUTTON_WIDTH_IN_BOARDS * board_width
            && is_button_shaped(frame, bounds)
    };
    let mut filled: Vec<Rect> = edges
        .flat_patches(FLATNESS_THRESHOLD)
        .into_iter()
        .filter(is_button)
        .collect();
    // Of two that overlap, the smaller is the button.
    filled.sort_by_key(|patch| patch.area());
    let outlined = components
        .iter()
        .copied()
        .filter(is_button)
        .filter(|&component| has_unbroken_outline(frame, component))
        .map(|outline| outline.grown(-MAX_OUTLINE_INSET_PX));
    let mut buttons: Vec<Rect> = Vec::new();
    for candidate in filled.into_iter().chain(outlined) {
        if buttons
            .iter()
            .all(|button| button.intersection(candidate).is_none())
        {
            buttons.push(candidate);
        }
    }
    buttons
}

/// Whether `patch` is wide, is sharply outlined, and has text across its middle.
fn is_button_shaped(frame: &Frame, patch: Rect) -> bool {
    let middle = patch.y.at(0.5);
    let stroke_edges = patch.x.part(0.1, 0.9).range().filter(|&x| {
        contrast(colour_at(frame, x, middle), colour_at(frame, x + 1, middle))
            > STROKE_EDGE_CONTRAST
    });
    Rect::of_frame(frame)
        .grown(-MIN_FRAME_MARGIN_PX)
        .encloses(patch)
        && patch.x.len() >= patch.y.len() * MIN_WIDTH_PERCENT / 100
        && side_contrasts(frame, patch)
            .iter()
            .all(|&side| side >= MIN_OUTLINE_CONTRAST)
        && stroke_edges.count() >= MIN_STROKE_EDGES
}

/// Whether a straight edge runs along both the top and the bottom of `component`, as it does along
/// no word. The ends are left out, since corners may be rounded.
fn has_unbroken_outline(frame: &Frame, component: Rect) -> bool {
    let is_edge = |y: i32| {
        component.x.part(0.2, 0.8).range().all(|x| {
            contrast(colour_at(frame, x, y - 1), colour_at(frame, x, y)) >= MIN_OUTLINE_CONTRAST
        })
    };
    (component.y.start..=component.y.start + MAX_OUTLINE_INSET_PX).any(is_edge)
        && (component.y.end - MAX_OUTLINE_INSET_PX..=component.y.end).any(is_edge)
}

#[cfg(test)]
mod needs_shared {
    use super::*;
    use crate::vision::{Point, decode_image};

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
                    .all(|(button, &[x, y])| button.contains(Point { x, y })),
                "{name}: {buttons:?}"
            );
        }
    }
}
