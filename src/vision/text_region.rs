//! Finds the writing on a page: each line, the button that it labels, and the card that it lies on.

use super::{
    Colour, Frame, LabelMeaning, Point, Rect,
    buttons::{self, is_button_shaped},
    colour_at, contrast,
    finder::{EdgeMap, side_contrasts},
    median_colour, read_label,
    text_lines::{TextLine, group_into_lines},
};

/// In pixels. Lower writing cannot be read, and a lower button has no room for any.
const MIN_TEXT_HEIGHT_PX: i32 = 8;
const MIN_BUTTON_HEIGHT_PX: i32 = 14;
/// Only on a button this low can the label come so near the outline that the two make one mark.
const MAX_TIGHT_BUTTON_HEIGHT_PX: i32 = 32;
/// A card is flat but for steps in colour up to the first of these, and has at least the second at its sides.
const CARD_FLATNESS_THRESHOLD: u8 = 3;
const MIN_CARD_EDGE_CONTRAST: u8 = 6;
/// The thickest rule between a card's header, body and footer, in pixels.
const MAX_CARD_DIVIDER_PX: i32 = 6;
/// A gradient or a shadow changes the colour of one surface by up to this much.
const SURFACE_COLOUR_TOLERANCE: u8 = 48;
/// Behind a dialog's dark backdrop, neither ink nor fill is this bright in any channel.
const MIN_BRIGHTNESS: u8 = 165;
/// Behind a light backdrop, they differ by less than this.
const MIN_CONTRAST: u8 = 60;

/// A line of writing, or an icon.
#[derive(Clone, Debug)]
pub struct TextRegion {
    /// The exact bounds of its ink.
    pub text_bounds: Rect,
    /// The filled or outlined button that it labels.
    pub button: Option<Rect>,
    /// The smallest flat, sharply edged area that it lies on.
    pub card: Option<Rect>,
    /// The colour round it, or round its button.
    pub background: Colour,
    /// It is dimmed, as what lies behind a dialog is.
    pub is_dimmed: bool,
    /// Its words alone, if it has an icon too.
    word_bounds: Option<Rect>,
}

impl TextRegion {
    /// With its button.
    pub fn bounds(&self) -> Rect {
        self.button.unwrap_or(self.text_bounds)
    }

    /// What it says. `frame` is the one in which it was found.
    pub fn read(&self, frame: &Frame) -> LabelMeaning {
        let with_margin = |text: Rect, share: i32| Rect {
            x: text.x.grown(3),
            y: text.y.grown(3.max(text.y.len() / share)),
        };
        let whole = self.button.unwrap_or(with_margin(self.text_bounds, 4));
        // Another line may stand close under a heading.
        let tight = Some(with_margin(self.text_bounds, 10))
            .filter(|&tight| self.button.is_none() && tight != whole);
        let areas = [
            Some(whole),
            tight,
            self.word_bounds.map(|words| with_margin(words, 4)),
        ];
        let mut best = LabelMeaning::Unknown;
        for area in areas.into_iter().flatten() {
            match read_label(frame, area) {
                LabelMeaning::Unknown => {}
                LabelMeaning::AboutNewGame => best = LabelMeaning::AboutNewGame,
                label => return label,
            }
        }
        best
    }

    /// Whether this lies on the same card or page as `anchor`, in a frame that is `frame_width` wide. A band right
    /// across the page may hold the anchor and leave this out, as a page's header does, but not the other way round.
    pub fn shares_surface_with(&self, anchor: &Self, frame_width: i32) -> bool {
        let holds = |card: Option<Rect>, other: &Self| {
            card.is_none_or(|card| card.contains(other.bounds().centre()))
        };
        holds(self.card, anchor)
            && holds(
                anchor
                    .card
                    .filter(|&card| !is_full_width(card, frame_width)),
                self,
            )
            && self.has_background(anchor.background)
    }

    /// Whether its ground could be of the same surface as one of this colour.
    pub fn has_background(&self, colour: Colour) -> bool {
        contrast(self.background, colour) <= SURFACE_COLOUR_TOLERANCE
    }
}

fn is_full_width(card: Rect, frame_width: i32) -> bool {
    card.x.len() * 10 >= frame_width * 9
}

/// The captions of a page whose game has a board that is `board_width` pixels wide, which gives the page's scale.
pub fn find_text_regions(frame: &Frame, board_width: i32) -> Vec<TextRegion> {
    let steps = EdgeMap::from_frame(frame);
    let marks = steps.edge_components();
    let cards = find_cards(frame, &steps);
    let label = |button: Rect| {
        let inside: Vec<Rect> = marks
            .iter()
            .copied()
            .filter(|&mark| button.grown(-1).encloses(mark))
            .collect();
        let tight = (button.y.len() <= MAX_TIGHT_BUTTON_HEIGHT_PX).then(|| button.grown(-2));
        let text = inside.iter().copied().reduce(Rect::union).or(tight)?;
        let words = match &group_into_lines(inside)[..] {
            [line] => line.bounds_without_icons(),
            _ => None,
        };
        // A box with its writing to one side is a field, or a dialog's header.
        let is_centred = (text.centre().x - button.centre().x).abs() <= button.y.len() / 2;
        measure_text_region(frame, text, Some(button), words, &cards).filter(|_| is_centred)
    };
    let mut captions: Vec<TextRegion> = find_any_buttons(frame, &steps, &marks, board_width)
        .into_iter()
        .filter_map(label)
        .collect();
    // The tallest headings have letters of about a seventh of the board.
    let is_free_letter = |mark: &&Rect| {
        mark.y.len() <= board_width / 6
            && !captions
                .iter()
                .any(|label| label.bounds().intersection(**mark).is_some())
    };
    let lines = group_into_lines(marks.iter().filter(is_free_letter).copied().collect());
    let free = |line: &TextLine| {
        measure_text_region(
            frame,
            line.bounds,
            None,
            line.bounds_without_icons(),
            &cards,
        )
    };
    captions.extend(
        lines
            .iter()
            .filter(|line| line.bounds.y.len() >= MIN_TEXT_HEIGHT_PX)
            .filter_map(free),
    );
    captions
}

/// `None` if `around` holds no ink, or does not lie inside the frame.
fn measure_text_region(
    frame: &Frame,
    around: Rect,
    button: Option<Rect>,
    words: Option<Rect>,
    cards: &[Rect],
) -> Option<TextRegion> {
    if !Rect::of_frame(frame).encloses(around) {
        return None;
    }
    let fill = perimeter_colour(frame, around.grown(1));
    let pixels = || {
        around.y.range().flat_map(|y| {
            around
                .x
                .range()
                .map(move |x| (x, y, colour_at(frame, x, y)))
        })
    };
    let ink = pixels()
        .map(|(.., colour)| colour)
        .max_by_key(|&colour| contrast(colour, fill))?;
    let strength = contrast(ink, fill);
    let inked = pixels().filter(|&(.., colour)| contrast(colour, fill) > strength / 2);
    let text = inked
        .map(|(x, y, _)| Rect::new(x, y, 1, 1))
        .reduce(Rect::union)?;
    let bounds = button.unwrap_or(text);
    Some(TextRegion {
        text_bounds: text,
        button,
        card: cards
            .iter()
            .copied()
            .filter(|card| card.encloses(bounds.grown(3)))
            .min_by_key(|card| card.area()),
        background: button.map_or(fill, |button| perimeter_colour(frame, button.grown(6))),
        is_dimmed: strength < MIN_CONTRAST
            || ink.iter().chain(&fill).all(|&level| level < MIN_BRIGHTNESS),
        word_bounds: words,
    })
}

/// The median colour along the four sides of `rect`, each of which counts the same.
fn perimeter_colour(frame: &Frame, rect: Rect) -> Colour {
    let shares = [0.1, 0.3, 0.5, 0.7, 0.9].into_iter();
    let points = shares
        .flat_map(|at| [[at, 0.0], [at, 1.0], [0.0, at], [1.0, at]])
        .map(|shares| rect.at(shares));
    median_colour(
        &points
            .map(|Point { x, y }| colour_at(frame, x, y))
            .collect::<Vec<_>>(),
    )
}

/// Buttons of any width, none of which overlap. Most are flat patches. A browser's plain button leaves no flat room
/// round its label, and is found by its outline.
fn find_any_buttons(frame: &Frame, steps: &EdgeMap, marks: &[Rect], board_width: i32) -> Vec<Rect> {
    let is_button = |&place: &Rect| {
        (MIN_BUTTON_HEIGHT_PX..=board_width / 4).contains(&place.y.len())
            && place.x.len() <= 2 * board_width
            && is_button_shaped(frame, place)
    };
    let mut patches: Vec<Rect> = steps
        .flat_patches(buttons::FLATNESS_THRESHOLD)
        .into_iter()
        .filter(is_button)
        .collect();
    patches.sort_by_key(|patch| patch.area());
    let outlines = marks
        .iter()
        .copied()
        .filter(is_button)
        .filter(|&mark| has_unbroken_outline(frame, mark));
    let mut found: Vec<Rect> = Vec::new();
    for place in patches
        .into_iter()
        .chain(outlines.map(|outline| outline.grown(-3)))
    {
        if found
            .iter()
            .all(|button| button.intersection(place).is_none())
        {
            found.push(place);
        }
    }
    found
}

/// Whether a straight edge runs along both the top and the bottom of a mark, as it does along no word.
fn has_unbroken_outline(frame: &Frame, mark: Rect) -> bool {
    let is_edge = |y: i32| {
        let is_step = |x: i32| {
            contrast(colour_at(frame, x, y - 1), colour_at(frame, x, y))
                >= buttons::MIN_OUTLINE_CONTRAST
        };
        mark.x.part(0.2, 0.8).range().all(is_step)
    };
    (mark.y.start..mark.y.start + 4).any(is_edge) && (mark.y.end - 3..=mark.y.end).any(is_edge)
}

/// Flat areas with sharp sides. Those of one width that only a rule parts are one card.
fn find_cards(frame: &Frame, steps: &EdgeMap) -> Vec<Rect> {
    let is_roomy = |patch: &Rect| patch.x.len().min(patch.y.len()) > 2 * MIN_BUTTON_HEIGHT_PX;
    let mut patches: Vec<Rect> = steps
        .flat_patches(CARD_FLATNESS_THRESHOLD)
        .into_iter()
        .filter(is_roomy)
        .collect();
    patches.retain(|&patch| {
        side_contrasts(frame, patch)
            .iter()
            .all(|&side| side >= MIN_CARD_EDGE_CONTRAST)
    });
    patches.sort_by_key(|patch| patch.y.start);
    let mut cards: Vec<Rect> = Vec::new();
    for patch in patches {
        let is_just_above = |card: &&mut Rect| {
            Rect {
                y: patch.y,
                ..**card
            }
            .approx_eq(patch)
                && (patch.y.start - card.y.end).abs() <= MAX_CARD_DIVIDER_PX
        };
        match cards
            .iter_mut()
            .find(is_just_above)
            .filter(|_| !is_full_width(patch, frame.width() as i32))
        {
            Some(card) => *card = card.union(patch),
            None => cards.push(patch),
        }
    }
    cards
}
