//! The shapes that a simulated game's end screen may have.

use std::time::Duration;

use crate::vision::Rect;

pub const CONTINUE: &str = "Keep going";
pub const TRY_AGAIN: &str = "Try again";
pub const CANCEL: &str = "Cancel";
/// The same in a script that the bot cannot read.
pub const FOREIGN_CONTINUE: &str = "Дальше";
pub const FOREIGN_TRY_AGAIN: &str = "Заново";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndScreenLayout {
    /// The board shows through it.
    Overlay,
    /// An opaque card on the board, with the page dimmed behind it.
    Card,
    /// The board shrinks, and has the heading above it and the buttons below.
    Beside,
}

/// An end screen, or a question, as it is drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct EndScreenSpec {
    pub shown_from: Duration,
    pub layout: EndScreenLayout,
    pub heading: &'static str,
    pub labels: &'static [&'static str],
}

impl EndScreenLayout {
    /// Where the board goes, which lay at `place` during play.
    pub fn board_rect(self, place: Rect) -> Rect {
        let side = place.x.len() * 4 / 5;
        if self == Self::Beside {
            Rect::new(place.x.at(0.1), place.y.start, side, side)
        } else {
            place
        }
    }

    pub fn heading_rect(self, place: Rect) -> Rect {
        match self {
            Self::Overlay => Rect {
                x: place.x.part(0.2, 0.8),
                y: place.y.part(0.4, 0.58),
            },
            Self::Card => Rect {
                x: place.x.part(0.15, 0.85),
                y: place.y.part(0.4, 0.52),
            },
            Self::Beside => Rect {
                x: place.x.part(0.2, 0.7),
                y: place.y.part(-0.17, -0.06),
            },
        }
    }

    /// Buttons side by side, centred under the heading.
    pub fn buttons(
        self,
        place: Rect,
        labels: &'static [&'static str],
    ) -> impl Iterator<Item = (Rect, &'static str)> {
        const PITCH: f32 = 0.42;
        let y = if self == Self::Beside {
            place.y.part(0.86, 0.97)
        } else {
            place.y.part(0.63, 0.74)
        };
        labels.iter().zip(0..).map(move |(&label, index)| {
            let middle = 0.5 + PITCH * (index as f32 - (labels.len() - 1) as f32 / 2.0);
            (
                Rect {
                    x: place.x.part(middle - 0.19, middle + 0.19),
                    y,
                },
                label,
            )
        })
    }
}

/// Of a [`EndScreenLayout::Card`].
pub fn card_rect(place: Rect) -> Rect {
    Rect {
        x: place.x.part(0.05, 0.95),
        y: place.y.part(0.32, 0.82),
    }
}

/// The button for a new game that some pages always have.
pub fn page_button_rect(place: Rect) -> Rect {
    Rect {
        x: place.x.part(0.0, 0.38),
        y: place.y.part(-0.15, -0.04),
    }
}
