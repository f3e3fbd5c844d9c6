//! Takes thumbnails of a button that the user has clicked, and finds that button again. It compares
//! pixels, so it works for any script.

use std::cmp::Reverse;

use super::elements::ScreenElement;
use crate::{
    bot::observe::page::WindowCapture,
    config::{ButtonEffect, EndScreenKind, LearnedButton, NearbyTextLine},
    vision::{LabelMeaning, Palette, Point, Rect, TextThumbnail},
};

/// From this correlation on, a label is the learned one. Labels that share half their characters
/// reach about 0.6.
const MIN_LABEL_CORRELATION: f32 = 0.85;
/// The same for a nearby line of text. It is lower because other tiles may show behind the line.
const MIN_LINE_CORRELATION: f32 = 0.75;
/// A label's aspect ratio may differ by this fraction, since its width and height are whole pixels.
const ASPECT_TOLERANCE: f32 = 0.2;
/// This many of the screen's tallest lines are kept. Only one must be found again, because the
/// others may hold a score.
const MAX_NEARBY_LINES: usize = 3;

/// Describes the `clicked` one of the `elements` in `window`. Its outcome is `GoOn` until the
/// caller knows better. `None` if no thumbnail can be made of its label.
pub(super) fn learn_from_click(
    clicked: &ScreenElement,
    elements: &[ScreenElement],
    window: &WindowCapture,
    kind: EndScreenKind,
    palette: &Palette,
) -> Option<LearnedButton> {
    let label_bounds = clicked.region.text_bounds;
    let is_context = |element: &&ScreenElement| {
        element.may_be_new()
            && !element.region.is_dimmed
            && element.region.text_bounds != label_bounds
    };
    let mut lines: Vec<Rect> = elements
        .iter()
        .filter(is_context)
        .map(|element| element.region.text_bounds)
        .collect();
    lines.sort_by_key(|line| Reverse(line.y.len()));
    let to_nearby_line = |line: Rect| {
        let place = line
            .shifted(-label_bounds.centre())
            .to_xywh()
            .map(|pixels| pixels as f32 / window.board.x.len() as f32);
        Some(NearbyTextLine {
            place,
            thumbnail: TextThumbnail::from_area(&window.frame, line)?,
        })
    };
    Some(LearnedButton {
        colours: palette
            .colours()
            .into_iter()
            .map(|(tile, colour)| (tile.value(), colour))
            .collect(),
        occasion: kind,
        outcome: ButtonEffect::GoOn,
        label: TextThumbnail::from_area(&window.frame, label_bounds)?,
        shape: aspect_ratio(label_bounds),
        ground: clicked.region.background,
        lines: lines
            .into_iter()
            .filter_map(to_nearby_line)
            .take(MAX_NEARBY_LINES)
            .collect(),
    })
}

/// Gives each of the `elements` that has the label of `button` that button's meaning. If the screen
/// around it matches too, also sets `is_learned`.
pub(super) fn apply_learned_button(
    button: &LearnedButton,
    elements: &mut [ScreenElement],
    window: &WindowCapture,
) {
    let texts: Vec<Rect> = elements
        .iter()
        .map(|element| element.region.text_bounds)
        .collect();
    for element in elements {
        let label_bounds = element.region.text_bounds;
        if !shows_label(button, label_bounds, window) {
            continue;
        }
        element.label = match button.outcome {
            ButtonEffect::GoOn => LabelMeaning::Continue,
            ButtonEffect::NewGame => LabelMeaning::NewGame,
        };
        // With no lines to compare, the button must be new: one that the page always has does not
        // identify a screen.
        let has_context = if button.lines.is_empty() {
            element.may_be_new()
        } else {
            let is_present = |line| shows_line(line, label_bounds, &texts, window);
            button.lines.iter().any(is_present)
        };
        element.is_learned |= has_context && element.region.has_background(button.ground);
    }
}

fn shows_label(button: &LearnedButton, bounds: Rect, window: &WindowCapture) -> bool {
    let has_same_aspect = (aspect_ratio(bounds) / button.shape - 1.0).abs() <= ASPECT_TOLERANCE;
    has_same_aspect && matches_thumbnail(window, bounds, &button.label, MIN_LABEL_CORRELATION)
}

/// Whether `line` shows in its place beside the label. That place is kept in widths of the board,
/// which may have been measured a few percent off, so any of the `texts` that lies there is tried
/// too.
fn shows_line(
    line: &NearbyTextLine,
    label_bounds: Rect,
    texts: &[Rect],
    window: &WindowCapture,
) -> bool {
    let limit = Rect::MAX_COORDINATE_PX as f32;
    let board_width = window.board.x.len() as f32;
    let [x, y, width, height] = line
        .place
        .map(|widths| (widths * board_width).round().clamp(-limit, limit) as i32);
    let place = Rect::new(x, y, width, height).shifted(label_bounds.centre());
    let texts_there = texts.iter().filter(|text| place.contains(text.centre()));
    texts_there
        .chain([&place])
        .any(|&bounds| matches_thumbnail(window, bounds, &line.thumbnail, MIN_LINE_CORRELATION))
}

fn aspect_ratio(label_bounds: Rect) -> f32 {
    label_bounds.x.len() as f32 / label_bounds.y.len() as f32
}

/// Whether `thumbnail` shows at `bounds`, give or take a pixel.
fn matches_thumbnail(
    window: &WindowCapture,
    bounds: Rect,
    thumbnail: &TextThumbnail,
    min_correlation: f32,
) -> bool {
    (-1..=1)
        .flat_map(|x| (-1..=1).map(move |y| Point { x, y }))
        .filter_map(|shift| TextThumbnail::from_area(&window.frame, bounds.shifted(shift)))
        .any(|seen| seen.correlation(thumbnail) >= min_correlation)
}
