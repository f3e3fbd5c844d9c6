//! What the window offers at a win, at a loss, or when a new game is wanted.

use std::rc::Rc;

use super::{
    elements::{ElementAge, EndScreenFrames, ScreenElement, is_beside_board, read_elements},
    learned::apply_learned_button,
    recognition::{BoardOcclusion, EndScreenEvidence, EndScreenRecognition, recognise},
};
use crate::{
    bot::observe::{overlay::OverlaySigns, page::WindowCapture},
    config::{EndScreenKind, LearnedButton},
    game::{Board, Cell, Tile},
    vision::{BoardReading, Frame, LabelMeaning, Point, Rect},
};

/// A point this close to a button counts as on it, since detected edges vary by a few pixels.
const BUTTON_HIT_MARGIN_PX: i32 = 3;
/// Buttons count as centred under their heading within the board's width divided by this. Further
/// off, a link or a hidden button next to them has probably pushed them aside.
const MAX_OFF_CENTRE_DIVISOR: i32 = 20;

/// The game's window at a moment when an end screen is expected, whether or not it shows one that
/// is recognised as the game's own. All points and bounds that its methods take and return are in
/// desktop coordinates.
#[derive(Clone)]
pub struct EndScreen {
    kind: EndScreenKind,
    cover: BoardOcclusion,
    has_board_moved: bool,
    overlay: OverlaySigns,
    elements: Vec<ScreenElement>,
    recognition: EndScreenRecognition,
    window: Rc<WindowCapture>,
    /// It was captured before the window, and so may show what has gone since.
    board_frame: Rc<Frame>,
}

impl EndScreen {
    /// Reads the window's elements, labels those that match a `learned` button, and decides which
    /// of them are the game's own.
    pub fn read(
        frames: EndScreenFrames,
        kind: EndScreenKind,
        cover: BoardOcclusion,
        learned: &[&LearnedButton],
    ) -> Self {
        let mut elements = read_elements(&frames);
        for button in learned.iter().filter(|button| button.occasion == kind) {
            apply_learned_button(button, &mut elements, &frames.window);
        }
        let overlay = OverlaySigns::detect(frames.board_frame, frames.grid);
        let screen = Self {
            kind,
            cover,
            has_board_moved: frames.has_board_moved(),
            recognition: recognise(&elements, cover, &overlay, &frames),
            overlay,
            elements,
            board_frame: Rc::new(frames.board_frame.clone()),
            window: Rc::new(frames.window),
        };
        screen.log();
        screen
    }

    /// Reads a screen that is there as the run starts, on a board that reads as `reading`. There is
    /// no baseline to compare with, so this returns `None` unless the tiles and the text agree on a
    /// win or a loss.
    pub fn read_at_startup(
        frames: EndScreenFrames,
        reading: &BoardReading,
        learned: &[&LearnedButton],
    ) -> Option<Self> {
        let max_tile = reading.partial_board().max_tile();
        let win_frames = EndScreenFrames {
            window: frames.window.clone(),
            ..frames
        };
        let win = Self::read(
            win_frames,
            EndScreenKind::Win,
            BoardOcclusion::Hidden,
            learned,
        );
        let is_won = match win.evidence() {
            Some(EndScreenEvidence::Heading(LabelMeaning::Won) | EndScreenEvidence::Learned) => {
                max_tile <= Tile::WINNING
            }
            Some(EndScreenEvidence::BothChoices) => max_tile == Tile::WINNING,
            _ => false,
        };
        if is_won {
            return Some(win);
        }
        let cover = if appears_lost(reading) {
            BoardOcclusion::Overlay
        } else {
            BoardOcclusion::Hidden
        };
        let loss = Self::read(frames, EndScreenKind::Loss, cover, learned);
        // The overlay was not seen to appear, so a full board counts as lost only if it has a
        // button for a new game, and no other.
        let buttons = || {
            loss.own_elements()
                .iter()
                .filter(|element| element.is_button())
        };
        let offers_only_new_game = buttons().next().is_some()
            && buttons().all(|button| button.label == LabelMeaning::NewGame);
        let is_lost = loss.shows_loss()
            && (loss.evidence() != Some(EndScreenEvidence::Overlay) || offers_only_new_game);
        is_lost.then_some(loss)
    }

    fn log(&self) {
        log::debug!(
            "at {:?}, the board is {:?}; proof of an end screen: {:?}",
            self.kind,
            self.cover,
            self.evidence()
        );
        for ScreenElement {
            region, label, age, ..
        } in self
            .elements
            .iter()
            .filter(|element| element.is_button_or_labelled())
        {
            log::debug!(
                "{label:?} at {}: {age:?}, faint: {}, on {:?} of {:?}",
                region.bounds(),
                region.is_dimmed,
                region.card.map(Rect::to_xywh),
                region.background
            );
        }
    }

    /// Whether this was read from the same inputs, so that [`Self::read`] need not run again.
    pub fn was_read_from(
        &self,
        window: &WindowCapture,
        board_frame: &Frame,
        kind: EndScreenKind,
        cover: BoardOcclusion,
    ) -> bool {
        (self.kind, self.cover, self.window.origin, self.window.board)
            == (kind, cover, window.origin, window.board)
            && self.window.frame.as_raw() == window.frame.as_raw()
            && self.board_frame.as_raw() == board_frame.as_raw()
    }

    pub fn kind(&self) -> EndScreenKind {
        self.kind
    }

    /// The capture that this was read from.
    pub fn window(&self) -> &WindowCapture {
        &self.window
    }

    fn evidence(&self) -> Option<EndScreenEvidence> {
        if let EndScreenRecognition::Recognised(evidence, _) = self.recognition {
            Some(evidence)
        } else {
            None
        }
    }

    /// The elements of the game's own screen; none if there is no such screen.
    fn own_elements(&self) -> &[ScreenElement] {
        if let EndScreenRecognition::Recognised(_, elements) = &self.recognition {
            elements
        } else {
            &[]
        }
    }

    pub(super) fn elements(&self) -> &[ScreenElement] {
        &self.elements
    }

    /// Whether there is evidence that this is the game's own screen.
    pub fn is_recognised(&self) -> bool {
        self.evidence().is_some()
    }

    /// Whether the user has clicked a button on this same screen before.
    pub fn is_learned(&self) -> bool {
        self.own_elements().iter().any(|element| element.is_learned)
    }

    /// Whether something else lies on the game's own screen.
    pub fn is_obstructed(&self) -> bool {
        matches!(self.recognition, EndScreenRecognition::Obstructed)
    }

    /// Whether the screen alone shows that the game is lost.
    pub fn shows_loss(&self) -> bool {
        let speaks_of_win = |element: &ScreenElement| {
            matches!(element.label, LabelMeaning::Won | LabelMeaning::Continue)
        };
        self.kind == EndScreenKind::Loss
            && !self.own_elements().iter().any(speaks_of_win)
            && matches!(
                self.evidence(),
                Some(
                    EndScreenEvidence::Overlay
                        | EndScreenEvidence::Heading(LabelMeaning::Lost)
                        | EndScreenEvidence::Learned
                )
            )
    }

    /// Whether the board looks as it did during play, though it may have moved.
    pub fn is_board_clear(&self) -> bool {
        self.cover == BoardOcclusion::Clear && self.overlay.is_clear()
    }

    /// Whether there is any text that was not there during play.
    pub fn has_new_text(&self) -> bool {
        self.elements
            .iter()
            .any(|element| element.age == ElementAge::New)
    }

    fn new_buttons(&self) -> impl Iterator<Item = &ScreenElement> {
        self.elements
            .iter()
            .filter(|element| element.is_button() && self.is_new(element))
    }

    /// Whether `element` has appeared since play. Without a baseline, only those on the board
    /// count.
    fn is_new(&self, element: &ScreenElement) -> bool {
        element.age == ElementAge::New
            || element.age == ElementAge::Unknown
                && self.window.board.contains(element.bounds().centre())
    }

    /// Whether the game seems to wait for a click instead of a key. Some games announce a win and
    /// just continue, so beside a clear board a recognised screen alone counts only after an
    /// unanswered key. Once a screen `was_clicked` away, the page may have a new layout and new
    /// buttons of its own, so those no longer count.
    pub fn awaits_click(&self, is_key_unanswered: bool, was_clicked: bool) -> bool {
        let has_new_button = self.new_buttons().next().is_some();
        if !self.is_board_clear() {
            return self.is_recognised() || has_new_button;
        }
        self.continue_button().is_some()
            || has_new_button && self.has_board_moved && !was_clicked
            || self.is_recognised() && is_key_unanswered
    }

    /// The button that continues after a win, or else the one that closes the screen's message.
    pub fn continue_button(&self) -> Option<Rect> {
        self.button_labelled(LabelMeaning::Continue)
            .or_else(|| self.dismiss_button())
    }

    /// The screen's own button for a new game, or else the one that closes its message.
    pub fn new_game_button(&self) -> Option<Rect> {
        let own_buttons = self
            .own_elements()
            .iter()
            .filter(|element| element.is_button());
        // A button with a longer label, such as "Play again?".
        let indirect = unique_with_label(own_buttons, LabelMeaning::AboutNewGame);
        self.button_labelled(LabelMeaning::NewGame)
            .or(indirect.map(|button| self.desktop_bounds(button)))
            .or_else(|| self.dismiss_button())
    }

    /// "OK" or "Close" under a heading. `None` if the screen offers any other choice than a new
    /// game, since the button may then answer some question.
    fn dismiss_button(&self) -> Option<Rect> {
        let fits_message = |element: &ScreenElement| match element.label {
            LabelMeaning::Dismiss | LabelMeaning::NewGame | LabelMeaning::Unrelated => true,
            LabelMeaning::AboutNewGame | LabelMeaning::Cancel | LabelMeaning::Yes => false,
            _ => !element.is_button(),
        };
        let is_message = matches!(self.evidence(), Some(EndScreenEvidence::Heading(_)))
            && self.own_elements().iter().all(fits_message);
        if is_message {
            self.button_labelled(LabelMeaning::Dismiss)
        } else {
            None
        }
    }

    fn button_labelled(&self, label: LabelMeaning) -> Option<Rect> {
        unique_with_label(self.own_elements().iter(), label)
            .map(|element| self.desktop_bounds(element))
    }

    /// The page's permanent button for a new game. `None` unless the finished game is visible.
    pub fn page_new_game_button(&self) -> Option<Rect> {
        let is_permanent = |element: &&ScreenElement| {
            is_beside_board(&element.region, self.window.board)
                && !self.is_new(element)
                && !element.region.is_dimmed
        };
        let button = unique_with_label(
            self.elements.iter().filter(is_permanent),
            LabelMeaning::NewGame,
        )?;
        (self.is_board_clear() || self.is_recognised()).then(|| self.desktop_bounds(button))
    }

    /// The button that confirms a new game, in a dialog that the screen `before` did not show.
    pub fn confirm_button(&self, before: &Self) -> Option<Rect> {
        let has_appeared = |element: &&ScreenElement| {
            element.may_be_new()
                && !element.region.is_dimmed
                && !before.elements.iter().any(|old| old.is_same_as(element))
        };
        let appeared = || self.elements.iter().filter(has_appeared);
        let cancel = unique_with_label(appeared(), LabelMeaning::Cancel)?;
        let width = self.window.frame.width() as i32;
        let dialog = || {
            appeared().filter(|element| element.region.shares_surface_with(&cancel.region, width))
        };
        let is_about_new_game = dialog().any(|element| {
            matches!(
                element.label,
                LabelMeaning::NewGame | LabelMeaning::AboutNewGame
            )
        });
        let buttons = || dialog().filter(|element| element.is_button() == cancel.is_button());
        let yes = [
            LabelMeaning::Yes,
            LabelMeaning::Dismiss,
            LabelMeaning::NewGame,
            LabelMeaning::AboutNewGame,
        ]
        .into_iter()
        .find_map(|label| unique_with_label(buttons(), label))?;
        is_about_new_game.then(|| self.desktop_bounds(yes))
    }

    /// Whether the configured `point` may be clicked to do what `wanted` means. A label there that
    /// means something else forbids it. On an unrecognised screen, a new button must be there.
    pub fn allows_configured_click(&self, point: Point, wanted: LabelMeaning) -> bool {
        let element = self.element_at(point);
        let is_contradicted = element.is_some_and(|element| {
            element.label != wanted
                && matches!(
                    element.label,
                    LabelMeaning::Continue | LabelMeaning::NewGame | LabelMeaning::Unrelated
                )
        });
        let has_advert = self
            .new_buttons()
            .any(|button| button.label == LabelMeaning::Advert);
        !is_contradicted
            && (self.is_recognised()
                || self.has_new_button_at(point) && !has_advert && !self.is_obstructed())
    }

    /// Whether a new button that is not dimmed lies at `point`.
    pub fn has_new_button_at(&self, point: Point) -> bool {
        self.element_at(point).is_some_and(|element| {
            element.is_button() && self.is_new(element) && !element.region.is_dimmed
        })
    }

    /// The bounds of the button or the text at `point`, unless it is dimmed.
    pub fn element_bounds_at(&self, point: Point) -> Option<Rect> {
        self.element_at(point)
            .filter(|element| !element.region.is_dimmed)
            .map(|element| self.desktop_bounds(element))
    }

    pub(super) fn element_at(&self, point: Point) -> Option<&ScreenElement> {
        let margin_px = |element: &ScreenElement| {
            if element.is_button() {
                BUTTON_HIT_MARGIN_PX
            } else {
                element.bounds().y.len() / 2
            }
        };
        self.elements.iter().find(|element| {
            self.desktop_bounds(element)
                .grown(margin_px(element))
                .contains(point)
        })
    }

    pub(super) fn desktop_bounds(&self, element: &ScreenElement) -> Rect {
        element.bounds().shifted(self.window.origin)
    }

    /// Whether this is the game's own screen, and certainly offers nothing but a new game. That the
    /// user once started a new game from it does not show that its other buttons are useless.
    pub fn offers_only_new_game(&self) -> bool {
        let may_continue = |element: &ScreenElement| match element.label {
            LabelMeaning::NewGame
            | LabelMeaning::AboutNewGame
            | LabelMeaning::Unrelated
            | LabelMeaning::Won
            | LabelMeaning::Lost => false,
            LabelMeaning::Continue | LabelMeaning::Dismiss => element.may_be_new(),
            // Above the board, a box with new text in it is the score.
            _ => {
                element.is_button()
                    && self.is_new(element)
                    && element.bounds().y.end > self.window.board.y.start
            }
        };
        let is_complete = match self.evidence() {
            // An overlay without text may only be hiding the game.
            Some(EndScreenEvidence::Overlay) => {
                self.overlay.has_text && !self.overlay.may_have_link
            }
            Some(EndScreenEvidence::Heading(_) | EndScreenEvidence::Learned) => {
                self.has_nothing_but_heading_and_buttons()
            }
            Some(EndScreenEvidence::BothChoices) | None => false,
        };
        is_complete && !self.elements.iter().any(may_continue)
    }

    /// Whether there can be no link among the buttons, and nothing can be hiding one of them.
    fn has_nothing_but_heading_and_buttons(&self) -> bool {
        let anchor = self.own_elements()[0].bounds();
        let board = self.window.board;
        let Some(buttons) = self
            .own_elements()
            .iter()
            .filter_map(|element| element.region.button)
            .reduce(Rect::union)
        else {
            return self.is_board_clear() || board.contains(anchor.centre());
        };
        let is_centred = (buttons.centre().x - anchor.centre().x).abs()
            <= board.x.len() / MAX_OFF_CENTRE_DIVISOR;
        let may_be_link = |element: &ScreenElement| {
            !element.is_button()
                && element.label == LabelMeaning::Unknown
                && element.bounds().y.end > buttons.y.start
        };
        is_centred && !self.own_elements().iter().any(may_be_link)
    }

    /// The elements that decide where to click, and so whether two screens are equal.
    fn deciding_elements(&self) -> Vec<&ScreenElement> {
        match &self.recognition {
            EndScreenRecognition::Recognised(_, own) => own
                .iter()
                .filter(|element| element.is_button_or_labelled())
                .collect(),
            _ => self.new_buttons().collect(),
        }
    }
}

/// Two screens are equal if they offer the same, even if their pixels differ, as under falling
/// confetti.
impl PartialEq for EndScreen {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(Self::deciding_elements);
        (self.kind, self.evidence(), own.len()) == (other.kind, other.evidence(), others.len())
            && own
                .iter()
                .all(|element| others.iter().any(|other| element.is_same_as(other)))
    }
}

/// The only button with this label. If no button has it, the only line of text that does, which may
/// be a link. `None` if there are none or several.
fn unique_with_label<'a>(
    elements: impl Iterator<Item = &'a ScreenElement>,
    label: LabelMeaning,
) -> Option<&'a ScreenElement> {
    let (buttons, links): (Vec<_>, Vec<_>) = elements
        .filter(|element| element.label == label)
        .partition(|element| element.is_button());
    match (&buttons[..], &links[..]) {
        (&[only], _) | (&[], &[only]) => Some(only),
        _ => None,
    }
}

/// Whether at least half the cells are legible, and those are full and leave no merge.
fn appears_lost(reading: &BoardReading) -> bool {
    let legible: Board = reading.partial_board();
    let are_neighbours =
        |a: Cell, b: Cell| a.row().abs_diff(b.row()) + a.column().abs_diff(b.column()) == 1;
    let can_merge = |a: Cell| {
        !legible[a].is_empty()
            && legible
                .cells()
                .any(|b| are_neighbours(a, b) && legible[a] == legible[b])
    };
    let has_empty_cell = legible
        .cells()
        .any(|cell| reading[cell].tile() == Some(Tile::EMPTY));
    2 * legible.tiles().count() >= reading.size().cell_count()
        && !has_empty_cell
        && !legible.cells().any(can_merge)
}
