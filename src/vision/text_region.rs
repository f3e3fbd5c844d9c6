//! Finds the text on a page: each line, the button that it labels, and the card that it lies on.

use super::{
    Colour, Frame, LabelMeaning, Point, Rect,
    buttons::{MIN_BUTTON_HEIGHT_PX, find_page_buttons},
    colour_at, contrast,
    finder::{EdgeMap, side_contrasts},
    median_colour, read_label,
    text_lines::group_into_lines,
};

/// Lower text cannot be read.
const MIN_TEXT_HEIGHT_PX: i32 = 8;
/// A letter is at most 1/this of the board's width high. The tallest headings have letters of about
/// a seventh.
const MAX_LETTER_HEIGHT_DIVISOR: i32 = 6;
/// Only on a button this low can the label come so near the outline that the two form one
/// component.
const MAX_TIGHT_BUTTON_HEIGHT_PX: i32 = 32;
/// How far inside such a button its label is searched for, so that the outline is not taken as ink.
const TIGHT_BUTTON_INSET_PX: i32 = 2;
/// How far outside a button its background is sampled, to get past its outline and shadow.
const BUTTON_BACKGROUND_OFFSET_PX: i32 = 6;

/// The least margin around text that is read, from which its background is sampled.
const MIN_READ_MARGIN_PX: i32 = 3;
/// The margin above and below is 1/this of the text's height, where that is more.
const READ_MARGIN_DIVISOR: i32 = 4;
/// The same for the second attempt, in case another line lies close under a heading.
const NARROW_READ_MARGIN_DIVISOR: i32 = 10;

/// Within a card, neighbouring pixels differ by no more than this.
const CARD_FLATNESS_THRESHOLD: u8 = 3;
/// The least contrast at a card's sides. It is low, since a white card may lie on a pale page.
const MIN_CARD_EDGE_CONTRAST: u8 = 6;
/// The thickest divider between a card's header, body and footer.
const MAX_CARD_DIVIDER_PX: i32 = 6;
/// A card reaches at least this far beyond what lies on it, so no button is its own card.
const MIN_CARD_PADDING_PX: i32 = 3;
/// A card that covers this much of the frame's width is a band across the page, such as a header.
const MIN_FULL_WIDTH_PERCENT: i32 = 90;
/// A gradient or a shadow changes the colour of one surface by up to this much.
const SURFACE_COLOUR_TOLERANCE: u8 = 48;

/// Behind a dialog's dark backdrop, neither text nor background is this bright in any channel.
const MIN_UNDIMMED_BRIGHTNESS: u8 = 165;
/// Behind a light backdrop, text and background have less contrast than this.
const MIN_UNDIMMED_CONTRAST: u8 = 60;

/// A line of text, or an icon.
#[derive(Clone, Debug)]
pub struct TextRegion {
    /// The exact bounds of its ink.
    pub text_bounds: Rect,
    /// The filled or outlined button that it labels.
    pub button: Option<Rect>,
    /// The smallest flat, sharply edged area that it lies on.
    pub card: Option<Rect>,
    /// The colour around it, or around its button.
    pub background: Colour,
    /// Whether it is dimmed, as the page behind a dialog is.
    pub is_dimmed: bool,
    /// The bounds of its words alone, if it has an icon too.
    word_bounds: Option<Rect>,
}

impl TextRegion {
    /// The bounds of its button, or else of its text.
    pub fn bounds(&self) -> Rect {
        self.button.unwrap_or(self.text_bounds)
    }

    /// Reads what it says. `frame` must be the one in which it was found.
    ///
    /// It tries the whole region, then a narrower crop, then the words without their icon.
    pub fn read(&self, frame: &Frame) -> LabelMeaning {
        let whole = self
            .button
            .unwrap_or(with_margin(self.text_bounds, READ_MARGIN_DIVISOR));
        let narrow = with_margin(self.text_bounds, NARROW_READ_MARGIN_DIVISOR);
        let areas = [
            Some(whole),
            (self.button.is_none() && narrow != whole).then_some(narrow),
            self.word_bounds
                .map(|words| with_margin(words, READ_MARGIN_DIVISOR)),
        ];
        let mut fallback = LabelMeaning::Unknown;
        for area in areas.into_iter().flatten() {
            match read_label(frame, area) {
                LabelMeaning::Unknown => {}
                LabelMeaning::AboutNewGame => fallback = LabelMeaning::AboutNewGame,
                meaning => return meaning,
            }
        }
        fallback
    }

    /// Whether this lies on the same card or page as `anchor`, in a frame that is `frame_width`
    /// pixels wide. A band right across the page, such as a header, may hold the anchor and leave
    /// this out, but not the other way round.
    pub fn shares_surface_with(&self, anchor: &Self, frame_width: i32) -> bool {
        let own_card_holds_anchor = self
            .card
            .is_none_or(|card| card.contains(anchor.bounds().centre()));
        let anchors_card_holds_self = anchor.card.is_none_or(|card| {
            is_full_width(card, frame_width) || card.contains(self.bounds().centre())
        });
        own_card_holds_anchor && anchors_card_holds_self && self.has_background(anchor.background)
    }

    /// Whether its background could be part of a surface of this colour.
    pub fn has_background(&self, colour: Colour) -> bool {
        contrast(self.background, colour) <= SURFACE_COLOUR_TOLERANCE
    }
}

/// `text` with room around it for reading: above and below, 1/`height_divisor` of its height.
fn with_margin(text: Rect, height_divisor: i32) -> Rect {
    Rect {
        x: text.x.grown(MIN_READ_MARGIN_PX),
        y: text
            .y
            .grown(MIN_READ_MARGIN_PX.max(text.y.len() / height_divisor)),
    }
}

fn is_full_width(card: Rect, frame_width: i32) -> bool {
    card.x.len() * 100 >= frame_width * MIN_FULL_WIDTH_PERCENT
}

/// All the text on a page, the labels of buttons first. `board_width` is the width in pixels of the
/// game's board, which gives the page's scale.
pub fn find_text_regions(frame: &Frame, board_width: i32) -> Vec<TextRegion> {
    let edges = EdgeMap::from_frame(frame);
    let mut components = edges.edge_components();
    let cards = find_cards(frame, &edges);
    let mut regions: Vec<TextRegion> = find_page_buttons(frame, &edges, &components, board_width)
        .into_iter()
        .filter_map(|button| find_button_label(frame, button, &components, &cards))
        .collect();
    // What is left are the letters outside the buttons.
    components.retain(|&component| {
        component.y.len() <= board_width / MAX_LETTER_HEIGHT_DIVISOR
            && regions
                .iter()
                .all(|label| label.bounds().intersection(component).is_none())
    });
    for line in group_into_lines(components) {
        if line.bounds.y.len() >= MIN_TEXT_HEIGHT_PX {
            let words = line.bounds_without_icons();
            regions.extend(measure_text_region(frame, line.bounds, None, words, &cards));
        }
    }
    regions
}

/// The label on `button`. `None` if it has no text, or if the text is off centre: such a box is an
/// input field, or a dialog's header.
fn find_button_label(
    frame: &Frame,
    button: Rect,
    components: &[Rect],
    cards: &[Rect],
) -> Option<TextRegion> {
    let inside: Vec<Rect> = components
        .iter()
        .copied()
        .filter(|&component| button.grown(-1).encloses(component))
        .collect();
    let text = match inside.iter().copied().reduce(Rect::union) {
        Some(text) => text,
        None if button.y.len() <= MAX_TIGHT_BUTTON_HEIGHT_PX => {
            button.grown(-TIGHT_BUTTON_INSET_PX)
        }
        None => return None,
    };
    if (text.centre().x - button.centre().x).abs() > button.y.len() / 2 {
        return None;
    }
    let word_bounds = match &group_into_lines(inside)[..] {
        [line] => line.bounds_without_icons(),
        _ => None,
    };
    measure_text_region(frame, text, Some(button), word_bounds, cards)
}

/// Measures the text within the rough bounds `area`. `None` if that holds no ink, or does not lie
/// inside the frame.
fn measure_text_region(
    frame: &Frame,
    area: Rect,
    button: Option<Rect>,
    word_bounds: Option<Rect>,
    cards: &[Rect],
) -> Option<TextRegion> {
    if !Rect::of_frame(frame).encloses(area) {
        return None;
    }
    let fill = perimeter_colour(frame, area.grown(1));
    let pixels = || {
        area.y
            .range()
            .flat_map(|y| area.x.range().map(move |x| (x, y, colour_at(frame, x, y))))
    };
    let ink = pixels()
        .map(|(.., colour)| colour)
        .max_by_key(|&colour| contrast(colour, fill))?;
    let ink_contrast = contrast(ink, fill);
    let text_bounds = pixels()
        .filter(|&(.., colour)| contrast(colour, fill) > ink_contrast / 2)
        .map(|(x, y, _)| Rect::new(x, y, 1, 1))
        .reduce(Rect::union)?;
    let padded = button.unwrap_or(text_bounds).grown(MIN_CARD_PADDING_PX);
    let is_dark = ink
        .iter()
        .chain(&fill)
        .all(|&level| level < MIN_UNDIMMED_BRIGHTNESS);
    Some(TextRegion {
        text_bounds,
        button,
        card: cards
            .iter()
            .copied()
            .filter(|card| card.encloses(padded))
            .min_by_key(|card| card.area()),
        background: match button {
            Some(button) => perimeter_colour(frame, button.grown(BUTTON_BACKGROUND_OFFSET_PX)),
            None => fill,
        },
        is_dimmed: is_dark || ink_contrast < MIN_UNDIMMED_CONTRAST,
        word_bounds,
    })
}

/// The median colour along the four sides of `rect`, each of which counts the same.
fn perimeter_colour(frame: &Frame, rect: Rect) -> Colour {
    let colours: Vec<Colour> = [0.1, 0.3, 0.5, 0.7, 0.9]
        .into_iter()
        .flat_map(|along| [[along, 0.0], [along, 1.0], [0.0, along], [1.0, along]])
        .map(|fractions| rect.at(fractions))
        .map(|Point { x, y }| colour_at(frame, x, y))
        .collect();
    median_colour(&colours)
}

/// The flat areas with sharp sides that have room for more than a button. Areas of one width with
/// only a divider between them are merged, unless they run right across the page.
fn find_cards(frame: &Frame, edges: &EdgeMap) -> Vec<Rect> {
    let mut patches = edges.flat_patches(CARD_FLATNESS_THRESHOLD);
    patches.retain(|&patch| {
        patch.x.len().min(patch.y.len()) > 2 * MIN_BUTTON_HEIGHT_PX
            && side_contrasts(frame, patch)
                .iter()
                .all(|&side| side >= MIN_CARD_EDGE_CONTRAST)
    });
    patches.sort_by_key(|patch| patch.y.start);
    let mut cards: Vec<Rect> = Vec::new();
    for patch in patches {
        match cards.iter_mut().find(|card| continues_card(patch, **card)) {
            Some(card) if !is_full_width(patch, frame.width() as i32) => *card = card.union(patch),
            _ => cards.push(patch),
        }
    }
    cards
}

/// Whether `patch` has the same sides as `card` and lies just below it.
fn continues_card(patch: Rect, card: Rect) -> bool {
    Rect { y: patch.y, ..card }.approx_eq(patch)
        && (patch.y.start - card.y.end).abs() <= MAX_CARD_DIVIDER_PX
}
