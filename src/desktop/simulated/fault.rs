//! What can go wrong on the simulated desktop.

use std::time::Duration;

use crate::{
    game::{Board, Cell},
    vision::synthetic::SyntheticTheme,
};

/// Something that happens to the game.
#[derive(Clone, Debug)]
pub enum SimulatedFault {
    /// The inner fault strikes this much later.
    After(Duration, Box<SimulatedFault>),
    /// The mishap lasts this long.
    For(Duration, Interference),
    DropNextKey,
    DoubleNextKey,
    DelayNextKey(Duration),
    Scroll(i32),
    /// The board becomes this many pixels wide.
    Zoom(i32),
    MoveWindow(i32),
    /// The user presses this many keys too.
    ExtraMoves(usize),
    /// The user clicks the middle of the board.
    ClickOnBoard,
    /// The user makes a move with the mouse.
    Swipe,
    /// From now on the terminal shows a picture of this board, or none.
    DecoyBoard(Option<Board>),
    Undo,
    /// The user changes the board like this, by one of the game's power-ups.
    PowerUp(fn(Board) -> Board),
    /// The user starts a new game.
    NewGame,
    /// The browser stops in mid-slide, and then plays the keys that it was sent.
    Freeze(Duration),
    /// The page's script blocks before the slide starts, while the new and merged tiles grow all the same.
    Hang(Duration),
    /// From now on, a frame shows the screen as it was this long before.
    LateFrames(Duration),
    PointerOver(Cell),
    /// The pointer rests below the board, and raises a tooltip over its bottom row until it moves.
    Tooltip,
    Retheme(Box<SyntheticTheme>),
    NightLight,
    /// From now on the toolbar shows one more tab.
    SecondTab,
    /// The board is missing from every other frame.
    Flicker,
    PointerToCorner,
    CloseWindow,
    LoseDisplay,
}

/// Something that comes between the bot and the game for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interference {
    /// The terminal gets the focus.
    StealFocus,
    /// A menu holds the keyboard, and shows nothing.
    KeyboardGrab,
    /// A black window lies over the whole screen, though the browser is said to keep the focus.
    ScreenSaver,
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
    /// It fills the board's place exactly, with these buttons.
    Advert {
        labels: &'static [&'static str],
    },
    /// An advert in the very shape of a game's own card.
    LookalikeAdvert {
        heading: &'static str,
        labels: &'static [&'static str],
    },
    /// The whole page is dimmed, and a bare button lies on the board.
    Backdrop {
        label: &'static str,
    },
    /// A shop, with this button where the game has its own. In another tab, the toolbar shows the change.
    OtherPage {
        label: &'static str,
        is_other_tab: bool,
    },
    /// Another game of the same looks in the same place. It shows its own overlay if it is won or lost.
    OtherGame {
        board: Board,
        is_other_tab: bool,
    },
}

/// How a field shows that it has the focus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextBoxFocusStyle {
    /// It was not there before.
    New,
    Ring,
    /// By nothing but a blinking caret.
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
