//! Takes pictures of a button that the user has clicked, and finds that button again. Its script does not matter.

use std::cmp::Reverse;

use super::elements::ScreenElement;
use crate::{
    bot::observe::page::WindowCapture,
    config::{ButtonEffect, EndScreenKind, LearnedButton, NearbyTextLine},
    vision::{LabelMeaning, Palette, Point, Rect, TextThumbnail},
};

/// From this correlation on, a label is the learned one. Labels that share half their characters reach about 0.6.
const MIN_LABEL_CORRELATION: f32 = 0.85;
/// The same for a line beside it, behind which other tiles may show.
const MIN_LINE_CORRELATION: f32 = 0.75;
/// A label's width over its height may differ by this share, since both are whole pixels.
const ASPECT_TOLERANCE: f32 = 0.2;
/// So many of the screen's tallest lines are kept. One must be found again, and the others may hold a score.
const MAX_NEARBY_LINES: usize = 3;

/// Of the `clicked` one among the `elements` of `picture`. It is taken to go on until its outcome is known.
pub(super) fn learn_from_click(
    clicked: &ScreenElement,
    elements: &[ScreenElement],
    picture: &WindowCapture,
    occasion: EndScreenKind,
    palette: &Palette,
) -> Option<LearnedButton> {
    let text = clicked.caption.text_bounds;
    let is_context = |element: &&ScreenElement| {
        element.may_be_new() && !element.caption.is_dimmed && element.caption.text_bounds != text
    };
    let mut lines: Vec<Rect> = elements
        .iter()
        .filter(is_context)
        .map(|element| element.caption.text_bounds)
        .collect();
    lines.sort_by_key(|line| Reverse(line.y.len()));
    let nearby = |line: Rect| {
        let place = line
            .shifted(-text.centre())
            .to_xywh()
            .map(|pixels| pixels as f32 / picture.board.x.len() as f32);
        Some(NearbyTextLine {
            place,
            thumbnail: TextThumbnail::from_area(&picture.frame, line)?,
        })
    };
    Some(LearnedButton {
        colours: palette
            .colours()
            .into_iter()
            .map(|(tile, colour)| (tile.value(), colour))
            .collect(),
        occasion,
        outcome: ButtonEffect::GoOn,
        label: TextThumbnail::from_area(&picture.frame, text)?,
        shape: aspect_ratio(text),
        ground: clicked.caption.background,
        lines: lines
            .into_iter()
            .filter_map(nearby)
            .take(MAX_NEARBY_LINES)
            .collect(),
    })
}

/// If `element` of `picture` is that `button`, gives it its meaning, and notes whether its screen is the same too.
pub(super) fn label_if_matching(
    button: &LearnedButton,
    element: &mut ScreenElement,
    picture: &WindowCapture,
) {
    let text = element.caption.text_bounds;
    let has_shape = (aspect_ratio(text) / button.shape - 1.0).abs() <= ASPECT_TOLERANCE;
    if !has_shape || !matches_thumbnail(picture, text, &button.label, MIN_LABEL_CORRELATION) {
        return;
    }
    element.label = match button.outcome {
        ButtonEffect::GoOn => LabelMeaning::GoOn,
        ButtonEffect::NewGame => LabelMeaning::NewGame,
    };
    let is_there = |line: &NearbyTextLine| {
        let limit = Rect::MAX_COORDINATE_PX as f32;
        let [x, y, width, height] = line.place.map(|widths| {
            (widths * picture.board.x.len() as f32)
                .round()
                .clamp(-limit, limit) as i32
        });
        matches_thumbnail(
            picture,
            Rect::new(x, y, width, height).shifted(text.centre()),
            &line.thumbnail,
            MIN_LINE_CORRELATION,
        )
    };
    // A button that the page always has tells nothing of the screen by itbutton.
    let has_lines = if button.lines.is_empty() {
        element.may_be_new()
    } else {
        button.lines.iter().any(is_there)
    };
    element.is_learned_screen |= has_lines && element.caption.has_background(button.ground);
}

fn aspect_ratio(text: Rect) -> f32 {
    text.x.len() as f32 / text.y.len() as f32
}

/// Whether `thumbnail` is at `place`, or a pixel from it.
fn matches_thumbnail(
    picture: &WindowCapture,
    place: Rect,
    thumbnail: &TextThumbnail,
    min_correlation: f32,
) -> bool {
    let mut shifts = (-1..=1).flat_map(|x| (-1..=1).map(move |y| Point { x, y }));
    shifts.any(|shift| {
        TextThumbnail::from_area(&picture.frame, place.shifted(shift))
            .is_some_and(|seen| seen.correlation(thumbnail) >= min_correlation)
    })
}
