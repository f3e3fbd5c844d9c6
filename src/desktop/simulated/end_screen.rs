//! The labels and layouts of a simulated game's end screen.
//!
//! Every position is derived from `board`, the board's bounds during play.

use std::time::Duration;

use crate::vision::Rect;

pub const CONTINUE: &str = "Keep going";
pub const TRY_AGAIN: &str = "Try again";
pub const CANCEL: &str = "Cancel";
/// [`CONTINUE`] and [`TRY_AGAIN`] in a script that the bot cannot read.
pub const FOREIGN_CONTINUE: &str = "Дальше";
pub const FOREIGN_TRY_AGAIN: &str = "Заново";

/// How an end screen is arranged around the board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndScreenLayout {
    /// The board shows through it.
    Overlay,
    /// An opaque card on the board, with the page dimmed behind it.
    Card,
    /// The board shrinks, and has the heading above it and the buttons below.
    Beside,
}

/// An end screen, or a confirmation prompt, as it is drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct EndScreenSpec {
    pub shown_from: Duration,
    pub layout: EndScreenLayout,
    pub heading: &'static str,
    pub labels: &'static [&'static str],
}

impl EndScreenLayout {
    /// The board's bounds while the end screen shows.
    pub fn board_rect(self, board: Rect) -> Rect {
        let side = board.x.len() * 4 / 5;
        if self == Self::Beside {
            Rect::new(board.x.at(0.1), board.y.start, side, side)
        } else {
            board
        }
    }

    pub fn heading_rect(self, board: Rect) -> Rect {
        match self {
            Self::Overlay => Rect {
                x: board.x.part(0.2, 0.8),
                y: board.y.part(0.4, 0.58),
            },
            Self::Card => Rect {
                x: board.x.part(0.15, 0.85),
                y: board.y.part(0.4, 0.52),
            },
            Self::Beside => Rect {
                x: board.x.part(0.2, 0.7),
                y: board.y.part(-0.17, -0.06),
            },
        }
    }

    /// Each button's bounds and label. They lie side by side, centred under the heading.
    pub fn buttons(
        self,
        board: Rect,
        labels: &'static [&'static str],
    ) -> impl Iterator<Item = (Rect, &'static str)> {
        /// From one button's centre to the next, as a share of the board's width.
        const PITCH: f32 = 0.42;
        let y = if self == Self::Beside {
            board.y.part(0.86, 0.97)
        } else {
            board.y.part(0.63, 0.74)
        };
        labels.iter().zip(0..).map(move |(&label, index)| {
            let middle = 0.5 + PITCH * (index as f32 - (labels.len() - 1) as f32 / 2.0);
            (
                Rect {
                    x: board.x.part(middle - 0.19, middle + 0.19),
                    y,
                },
                label,
            )
        })
    }
}

/// The bounds of the card in [`EndScreenLayout::Card`].
pub fn card_rect(board: Rect) -> Rect {
    Rect {
        x: board.x.part(0.05, 0.95),
        y: board.y.part(0.32, 0.82),
    }
}

/// The bounds of the "New game" button that some pages always show.
pub fn page_button_rect(board: Rect) -> Rect {
    Rect {
        x: board.x.part(0.0, 0.38),
        y: board.y.part(-0.15, -0.04),
    }
}
