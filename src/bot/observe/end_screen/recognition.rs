//! Decides which elements of the window are the game's own end screen. Adverts appear at just these moments, so that
//! takes positive evidence.

use super::elements::{EndScreenFrames, ScreenElement};
use crate::{
    bot::observe::overlay::BoardOverlay,
    vision::{LabelMeaning, Rect, overlay},
};

/// What has become of the game's board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardCover {
    /// It looks as it did during play.
    Bare,
    /// It shows through a veil that ends at its edge.
    Overlay,
    /// It shows through a veil that reaches beyond it.
    Dimmed,
    Hidden,
}

/// Why a screen is taken for the game's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndScreenEvidence {
    /// The board shows through it, and it ends at the board's edge.
    Overlay,
    /// It has a heading with this meaning.
    Heading(LabelMeaning),
    /// It offers both going on and a new game.
    BothChoices,
    /// The user has once clicked a button on it.
    Learned,
}

/// What the elements amount to.
#[derive(Clone, Debug)]
pub enum EndScreenRecognition {
    /// The game's own screen, and its elements. The first of those is the heading, if that is the proof.
    Recognised(EndScreenEvidence, Vec<ScreenElement>),
    /// The game's own screen seems to be there, but another's button lies on the board.
    Obstructed,
    Unrecognised,
}

pub fn recognise(
    elements: &[ScreenElement],
    cover: BoardCover,
    layer: &BoardOverlay,
    snapshot: &EndScreenFrames,
) -> EndScreenRecognition {
    let board = snapshot.window.board;
    let is_on_board = |element: &ScreenElement| board.contains(element.bounds().centre());
    let new: Vec<&ScreenElement> = elements
        .iter()
        .filter(|element| element.may_be_new() || element.is_learned_screen)
        .collect();
    let is_veiled = matches!(cover, BoardCover::Overlay | BoardCover::Dimmed);
    let has_panel = is_veiled && layer.has_panel && has_panel_beside_buttons(&new, snapshot);
    if cover == BoardCover::Overlay && !has_panel {
        let own = new
            .into_iter()
            .filter(|element| is_on_board(element) || element.is_learned_screen);
        return EndScreenRecognition::Recognised(
            EndScreenEvidence::Overlay,
            own.cloned().collect(),
        );
    }

    let is_on_own_card = |element: &ScreenElement| {
        element
            .caption
            .card
            .is_some_and(|card| !card.encloses(board.grown(-board.x.len() / 10)))
    };
    let is_eligible = |element: &&ScreenElement| {
        // Where a panel lies on a veil, what is written on the veil itself may be partly hidden by it.
        let is_beside_panel = has_panel && is_on_board(element) && !is_on_own_card(element);
        !(element.caption.is_dimmed || is_beside_panel || is_in_margin(element, cover, snapshot))
    };
    let eligible: Vec<&ScreenElement> = new.iter().copied().filter(is_eligible).collect();
    let width = snapshot.window.frame.width() as i32;
    let surface_of = |anchor: &ScreenElement| -> Vec<&ScreenElement> {
        eligible
            .iter()
            .copied()
            .filter(|element| element.caption.shares_surface_with(&anchor.caption, width))
            .collect()
    };
    let mut proofs = Vec::new();
    let mut own: Vec<&ScreenElement> = Vec::new();
    let headings_first = [true, false].into_iter().flat_map(|wanted| {
        eligible
            .iter()
            .filter(move |element| is_heading(element) == wanted)
    });
    for &anchor in headings_first {
        let surface = surface_of(anchor);
        let Some(proof) = evidence_from(anchor, &surface) else {
            continue;
        };
        proofs.push(proof);
        for element in [anchor].into_iter().chain(surface) {
            if !own.iter().any(|&known| std::ptr::eq(known, element)) {
                own.push(element);
            }
        }
    }
    let is_foreign_button = |&element: &&ScreenElement| {
        let is_own = own.iter().any(|&known| std::ptr::eq(known, element));
        element.is_button() && !element.caption.is_dimmed && is_on_board(element) && !is_own
    };
    let is_known_beside_panel = |element: &&ScreenElement| {
        element.label != LabelMeaning::Unknown && is_on_board(element) && !is_on_own_card(element)
    };
    match proofs.first() {
        Some(_) if new.iter().any(is_foreign_button) => EndScreenRecognition::Obstructed,
        Some(&proof) => EndScreenRecognition::Recognised(proof, own.into_iter().cloned().collect()),
        None if has_panel && new.iter().any(is_known_beside_panel) => {
            EndScreenRecognition::Obstructed
        }
        None => EndScreenRecognition::Unrecognised,
    }
}

fn is_heading(element: &ScreenElement) -> bool {
    matches!(element.label, LabelMeaning::Won | LabelMeaning::Lost)
}

/// What `anchor` proves of the `surface` that it lies on.
fn evidence_from(anchor: &ScreenElement, surface: &[&ScreenElement]) -> Option<EndScreenEvidence> {
    let is_next_to = |other: &ScreenElement| {
        anchor
            .bounds()
            .grown(4 * anchor.bounds().y.len())
            .intersection(other.bounds())
            .is_some()
    };
    let has_other_choice = || {
        surface
            .iter()
            .any(|other| other.label == LabelMeaning::NewGame && is_next_to(other))
    };
    match anchor.label {
        _ if surface
            .iter()
            .any(|element| element.label == LabelMeaning::Advert) =>
        {
            None
        }
        _ if anchor.is_learned_screen => Some(EndScreenEvidence::Learned),
        LabelMeaning::Won | LabelMeaning::Lost => Some(EndScreenEvidence::Heading(anchor.label)),
        LabelMeaning::GoOn if has_other_choice() => Some(EndScreenEvidence::BothChoices),
        _ => None,
    }
}

/// Whether a panel's edge crosses the board, leaving aside the edges of buttons, however wide.
fn has_panel_beside_buttons(elements: &[&ScreenElement], snapshot: &EndScreenFrames) -> bool {
    let buttons = elements.iter().filter_map(|element| element.caption.button);
    let buttons: Vec<Rect> = buttons
        .map(|button| button.shifted(-snapshot.board_origin()))
        .collect();
    overlay::has_panel(snapshot.board_frame, snapshot.grid, &buttons)
}

/// Whether the element lies to one side of the game, where pages put their adverts: on a card of its own, or beside
/// a board that has not made way for it.
fn is_in_margin(element: &ScreenElement, cover: BoardCover, snapshot: &EndScreenFrames) -> bool {
    let middle = Rect::of_frame(&snapshot.window.frame).centre().x;
    let is_aside = |place: Rect| {
        place.x.intersection(snapshot.board_area().x).is_none()
            && !place.x.range().contains(&middle)
    };
    let is_board_as_it_was = cover == BoardCover::Bare && !snapshot.has_board_moved();
    let place = element.caption.card.unwrap_or(element.bounds());
    !element.is_learned_screen
        && is_aside(place)
        && (is_board_as_it_was || element.caption.card.is_some())
}
