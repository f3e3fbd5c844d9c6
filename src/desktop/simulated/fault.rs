//! What can go wrong on the simulated desktop.

use std::time::Duration;

use crate::{
    game::{Board, Cell},
    vision::synthetic::SyntheticTheme,
};

/// An event that a test can inject.
#[derive(Clone, Debug)]
pub enum SimulatedFault {
    /// The inner fault happens this much later.
    After(Duration, Box<SimulatedFault>),
    /// The interference lasts this long.
    For(Duration, Interference),
    /// The game ignores the next move's key.
    DropNextKey,
    /// The game plays the next move twice.
    DoubleNextKey,
    /// The browser freezes for this long before it handles the next move's key.
    DelayNextKey(Duration),
    /// The board moves down by this many pixels.
    Scroll(i32),
    /// The board becomes this many pixels wide.
    Zoom(i32),
    /// The window moves right by this many pixels.
    MoveWindow(i32),
    /// The user presses this many keys too.
    ExtraMoves(usize),
    /// The user clicks the middle of the board.
    ClickOnBoard,
    /// The user makes a move with the mouse.
    Swipe,
    /// From now on the terminal shows a picture of this board, or none.
    DecoyBoard(Option<Board>),
    /// The user takes back two moves.
    Undo,
    /// The user changes the board like this, by one of the game's power-ups.
    PowerUp(fn(Board) -> Board),
    /// The user starts a new game.
    NewGame,
    /// The browser stops in mid-slide, and then plays the keys that it was sent.
    Freeze(Duration),
    /// The page's script blocks before the slide starts, but new and merged tiles still grow.
    Hang(Duration),
    /// From now on, a frame shows the screen as it was this long before.
    LateFrames(Duration),
    /// From now on, a capture returns this long after it has taken its picture.
    SlowCaptures(Duration),
    /// One capture stalls.
    Stall(CaptureStall),
    /// The pointer is drawn over this cell.
    PointerOver(Cell),
    /// The pointer rests below the board, and a tooltip covers the bottom row until it moves.
    Tooltip,
    /// The game changes to this theme.
    Retheme(Box<SyntheticTheme>),
    /// From now on the whole screen has less green and blue.
    NightLight,
    /// From now on the toolbar shows one more tab.
    SecondTab,
    /// The board is missing from every other frame.
    Flicker,
    /// The user moves the pointer to the top left corner of the game's monitor.
    PointerToCorner,
    CloseWindow,
    /// From now on every capture fails.
    LoseDisplay,
}

/// A capture that takes its picture at once, and returns much later.
#[derive(Clone, Debug)]
pub struct CaptureStall {
    /// How many captures come before it.
    pub after_captures: u32,
    pub time: Duration,
    /// What happens just after the picture is taken.
    pub meanwhile: Option<Box<SimulatedFault>>,
}

/// Something that comes between the bot and the game for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interference {
    /// The terminal gets the focus.
    StealFocus,
    /// A menu holds the keyboard, and shows nothing.
    KeyboardGrab,
    /// A black window lies over the whole screen, though the browser is reported as focused.
    ScreenSaver,
    /// The browser's address bar has the focus.
    AddressBar,
    /// A field on the page has the focus.
    TextBox(TextBoxFocusStyle),
    /// A white square lies on a corner of the board.
    PopUp,
    /// A card on the board with these buttons, perhaps with the whole page dimmed behind it.
    Dialog {
        labels: &'static [&'static str],
        dims_page: bool,
    },
    /// An advert with these buttons, which covers the board exactly.
    Advert { labels: &'static [&'static str] },
    /// An advert with the same layout as a game's own end screen card.
    LookalikeAdvert {
        heading: &'static str,
        labels: &'static [&'static str],
    },
    /// The whole page is dimmed, and a bare button lies on the board.
    Backdrop { label: &'static str },
    /// A shop's page, with this button where the game has its own. If it is in another tab, the
    /// toolbar changes too.
    OtherPage {
        label: &'static str,
        is_other_tab: bool,
    },
    /// Another game with the same theme and position. It shows its own overlay if it is won or
    /// lost.
    OtherGame { board: Board, is_other_tab: bool },
}

/// How a field shows that it has the focus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextBoxFocusStyle {
    /// A new field appears, with a focus ring.
    New,
    /// The page's search field gets a focus ring.
    Ring,
    /// The page's search field shows only a blinking caret.
    Caret,
}

impl Interference {
    /// Whether a click on the board still goes to the game.
    pub fn passes_clicks(self) -> bool {
        matches!(self, Self::AddressBar | Self::TextBox(_) | Self::PopUp)
    }

    /// Whether keys go to it, and not to the game.
    pub fn intercepts_keys(self) -> bool {
        !matches!(self, Self::PopUp | Self::Advert { .. })
    }

    /// Whether the browser's toolbar looks different meanwhile.
    pub fn changes_toolbar(self) -> bool {
        matches!(
            self,
            Self::AddressBar
                | Self::OtherPage {
                    is_other_tab: true,
                    ..
                }
                | Self::OtherGame {
                    is_other_tab: true,
                    ..
                }
        )
    }
}
