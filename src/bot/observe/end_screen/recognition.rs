//! Decides which elements of the window are the game's own end screen. Adverts tend to appear at
//! the same moments, so a screen is accepted only on positive evidence.

use super::elements::{EndScreenFrames, ScreenElement};
use crate::{
    bot::observe::overlay::OverlaySigns,
    vision::{LabelMeaning, Rect, overlay},
};

/// A card that covers the board, but for a rim of its width divided by this, is the board's overlay
/// and not a card of its own. The rim allows for inexact edges.
const CARD_INSET_DIVISOR: i32 = 10;
/// The two choices of a win screen lie within this many button heights of each other. A "New game"
/// further off may have nothing to do with the "Continue".
const MAX_CHOICE_GAP_HEIGHTS: i32 = 4;

/// How much of the game's board is visible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardOcclusion {
    /// The board looks as it did during play.
    Clear,
    /// The board shows through a translucent overlay that ends at its edge.
    Overlay,
    /// The board shows through a translucent backdrop that reaches beyond it.
    Dimmed,
    /// The expected board cannot be made out.
    Hidden,
}

/// Why a screen is accepted as the game's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndScreenEvidence {
    /// The board shows through it, and it ends at the board's edge.
    Overlay,
    /// It has a heading with this meaning.
    Heading(LabelMeaning),
    /// It offers both to continue and to start a new game.
    BothChoices,
    /// The user has clicked a button on it before.
    Learned,
}

/// The result of [`recognise`].
#[derive(Clone, Debug)]
pub enum EndScreenRecognition {
    /// The game's own screen, and its elements. If the evidence is a heading, that is the first of
    /// them.
    Recognised(EndScreenEvidence, Vec<ScreenElement>),
    /// The game's own screen seems to be there, but a foreign button or panel lies on the board.
    Obstructed,
    Unrecognised,
}

/// Decides whether some of `elements` form the game's own end screen.
pub fn recognise(
    elements: &[ScreenElement],
    cover: BoardOcclusion,
    board_overlay: &OverlaySigns,
    frames: &EndScreenFrames,
) -> EndScreenRecognition {
    let board = frames.window.board;
    let is_on_board = |element: &ScreenElement| board.contains(element.bounds().centre());
    let new: Vec<&ScreenElement> = elements
        .iter()
        .filter(|element| element.may_be_new() || element.is_learned)
        .collect();
    let shows_through = matches!(cover, BoardOcclusion::Overlay | BoardOcclusion::Dimmed);
    let has_panel =
        shows_through && board_overlay.has_panel && has_panel_beside_buttons(&new, frames);
    if cover == BoardOcclusion::Overlay && !has_panel {
        let own = new
            .into_iter()
            .filter(|element| is_on_board(element) || element.is_learned);
        return EndScreenRecognition::Recognised(
            EndScreenEvidence::Overlay,
            own.cloned().collect(),
        );
    }

    let is_on_own_card = |element: &ScreenElement| {
        element
            .region
            .card
            .is_some_and(|card| !card.encloses(board.grown(-board.x.len() / CARD_INSET_DIVISOR)))
    };
    // Where a panel lies on an overlay, it may hide part of the text on the overlay itself.
    let is_beside_panel =
        |element: &ScreenElement| has_panel && is_on_board(element) && !is_on_own_card(element);
    let eligible: Vec<&ScreenElement> = new
        .iter()
        .copied()
        .filter(|element| !element.region.is_dimmed && !is_beside_panel(element))
        .filter(|element| !is_in_margin(element, cover, frames))
        .collect();
    let Some((evidence, own)) = find_own_elements(&eligible, frames.window.frame.width() as i32)
    else {
        let has_label_beside_panel = new
            .iter()
            .any(|element| element.label != LabelMeaning::Unknown && is_beside_panel(element));
        return if has_label_beside_panel {
            EndScreenRecognition::Obstructed
        } else {
            EndScreenRecognition::Unrecognised
        };
    };
    let has_foreign_button = new.iter().any(|element| {
        element.is_button()
            && !element.region.is_dimmed
            && is_on_board(element)
            && !is_among(element, &own)
    });
    if has_foreign_button {
        EndScreenRecognition::Obstructed
    } else {
        EndScreenRecognition::Recognised(evidence, own.into_iter().cloned().collect())
    }
}

/// The first evidence found, and the elements of every surface for which there is any. Headings
/// are tried first. `None` if there is no evidence.
fn find_own_elements<'a>(
    eligible: &[&'a ScreenElement],
    window_width: i32,
) -> Option<(EndScreenEvidence, Vec<&'a ScreenElement>)> {
    let (headings, others): (Vec<_>, Vec<_>) = eligible
        .iter()
        .copied()
        .partition(|element| is_heading(element));
    let mut first_evidence = None;
    let mut own = Vec::new();
    for anchor in headings.into_iter().chain(others) {
        // A button with a label of two lines passes for a card, which holds nothing else.
        let may_be_own_card = anchor.is_learned && !anchor.is_button();
        let is_on_surface = |element: &&ScreenElement| {
            element
                .region
                .shares_surface_with(&anchor.region, window_width)
                || may_be_own_card && is_next_to(anchor, element)
        };
        let surface: Vec<&ScreenElement> = eligible.iter().copied().filter(is_on_surface).collect();
        let Some(evidence) = evidence_from(anchor, &surface) else {
            continue;
        };
        first_evidence.get_or_insert(evidence);
        for element in [anchor].into_iter().chain(surface) {
            if !is_among(element, &own) {
                own.push(element);
            }
        }
    }
    Some((first_evidence?, own))
}

/// Whether `elements` holds this very element, compared by address.
fn is_among(element: &ScreenElement, elements: &[&ScreenElement]) -> bool {
    elements.iter().any(|&other| std::ptr::eq(other, element))
}

fn is_next_to(anchor: &ScreenElement, other: &ScreenElement) -> bool {
    anchor
        .bounds()
        .grown(MAX_CHOICE_GAP_HEIGHTS * anchor.bounds().y.len())
        .intersection(other.bounds())
        .is_some()
}

fn is_heading(element: &ScreenElement) -> bool {
    matches!(element.label, LabelMeaning::Won | LabelMeaning::Lost)
}

/// The evidence that `anchor` gives for the `surface` that it lies on: the elements that share its
/// card or background. There is none if any of those is labelled as an advert.
fn evidence_from(anchor: &ScreenElement, surface: &[&ScreenElement]) -> Option<EndScreenEvidence> {
    let has_other_choice = || {
        surface
            .iter()
            .any(|other| other.label == LabelMeaning::NewGame && is_next_to(anchor, other))
    };
    if surface
        .iter()
        .any(|element| element.label == LabelMeaning::Advert)
    {
        return None;
    }
    match anchor.label {
        _ if anchor.is_learned => Some(EndScreenEvidence::Learned),
        LabelMeaning::Won | LabelMeaning::Lost => Some(EndScreenEvidence::Heading(anchor.label)),
        LabelMeaning::Continue if has_other_choice() => Some(EndScreenEvidence::BothChoices),
        _ => None,
    }
}

/// Whether a panel's edge crosses the board, leaving aside the edges of buttons, however wide.
fn has_panel_beside_buttons(elements: &[&ScreenElement], frames: &EndScreenFrames) -> bool {
    let buttons: Vec<Rect> = elements
        .iter()
        .filter_map(|element| element.region.button)
        .map(|button| button.shifted(-frames.board_origin()))
        .collect();
    overlay::has_panel(frames.board_frame, frames.grid, &buttons)
}

/// Whether `element` lies to one side of the game, where pages put their adverts: on a card of its
/// own, or beside a board that has not moved to make room for it.
fn is_in_margin(element: &ScreenElement, cover: BoardOcclusion, frames: &EndScreenFrames) -> bool {
    let middle = Rect::of_frame(&frames.window.frame).centre().x;
    let is_aside = |bounds: Rect| {
        bounds.x.intersection(frames.board_area().x).is_none()
            && !bounds.x.range().contains(&middle)
    };
    let is_board_unchanged = cover == BoardOcclusion::Clear && !frames.has_board_moved();
    let bounds = element.region.card.unwrap_or(element.bounds());
    !element.is_learned && is_aside(bounds) && (is_board_unchanged || element.region.card.is_some())
}
