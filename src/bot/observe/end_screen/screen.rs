//! What the window offers at a win, at a loss, or when a new game is wanted.

use std::rc::Rc;

use super::{
    elements::{ElementAge, EndScreenFrames, ScreenElement, is_beside_board, read_elements},
    learned::label_if_matching,
    recognition::{BoardCover, EndScreenEvidence, EndScreenRecognition, recognise},
};
use crate::{
    bot::observe::{overlay::BoardOverlay, page::WindowCapture},
    config::{EndScreenKind, LearnedButton},
    game::{Board, Cell, Tile},
    vision::{BoardReading, LabelMeaning, Point, Rect},
};

/// The game's window on an [`EndScreenKind`], whether or not it shows a screen that is known to be the game's own. All
/// places that it gives and takes are on the desktop.
#[derive(Clone)]
pub struct EndScreen {
    kind: EndScreenKind,
    cover: BoardCover,
    has_board_moved: bool,
    overlay: BoardOverlay,
    elements: Vec<ScreenElement>,
    recognition: EndScreenRecognition,
    window: Rc<WindowCapture>,
}

impl EndScreen {
    pub fn read(
        snapshot: EndScreenFrames,
        occasion: EndScreenKind,
        cover: BoardCover,
        learned: &[&LearnedButton],
    ) -> Self {
        let mut elements = read_elements(&snapshot);
        for button in learned.iter().filter(|button| button.occasion == occasion) {
            elements
                .iter_mut()
                .for_each(|element| label_if_matching(button, element, &snapshot.window));
        }
        let layer = BoardOverlay::detect(snapshot.board_frame, snapshot.grid);
        let recognition = recognise(&elements, cover, &layer, &snapshot);
        let has_board_moved = snapshot.has_board_moved();
        let screen = Self {
            kind: occasion,
            cover,
            has_board_moved,
            overlay: layer,
            elements,
            recognition,
            window: Rc::new(snapshot.window),
        };
        screen.log();
        screen
    }

    /// For a game that has never been seen bare, whose board reads as `view`. Then the tiles and the words must tell
    /// the same story.
    pub fn read_at_startup(
        snapshot: EndScreenFrames,
        view: &BoardReading,
        learned: &[&LearnedButton],
    ) -> Option<Self> {
        let largest = view.partial_board().max_tile();
        let for_win = EndScreenFrames {
            window: snapshot.window.clone(),
            ..snapshot
        };
        let win = Self::read(for_win, EndScreenKind::Win, BoardCover::Hidden, learned);
        let is_won = match win.evidence() {
            Some(EndScreenEvidence::Heading(LabelMeaning::Won) | EndScreenEvidence::Learned) => {
                largest <= Tile::WINNING
            }
            Some(EndScreenEvidence::BothChoices) => largest == Tile::WINNING,
            _ => false,
        };
        if is_won {
            return Some(win);
        }
        let cover = if looks_lost(view) {
            BoardCover::Overlay
        } else {
            BoardCover::Hidden
        };
        let loss = Self::read(snapshot, EndScreenKind::Loss, cover, learned);
        // No veil has been seen to come, so a full board needs a button for a new game, and no other.
        let mut buttons = loss
            .own_elements()
            .iter()
            .filter(|element| element.is_button())
            .peekable();
        let offers_only_new_game =
            buttons.peek().is_some() && buttons.all(|button| button.label == LabelMeaning::NewGame);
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
        for element in self
            .elements
            .iter()
            .filter(|element| element.is_button() || element.label != LabelMeaning::Unknown)
        {
            let ScreenElement {
                caption,
                label,
                age,
                ..
            } = element;
            let card = caption.card.map(Rect::to_xywh);
            log::debug!(
                "{label:?} at {}: {age:?}, faint: {}, on {card:?} of {:?}",
                caption.bounds(),
                caption.is_dimmed,
                caption.background
            );
        }
    }

    /// Whether [`Self::read`] would give this again for these.
    pub fn was_read_from(
        &self,
        picture: &WindowCapture,
        occasion: EndScreenKind,
        cover: BoardCover,
    ) -> bool {
        (self.kind, self.cover, self.window.origin, self.window.board)
            == (occasion, cover, picture.origin, picture.board)
            && self.window.frame.as_raw() == picture.frame.as_raw()
    }

    pub fn kind(&self) -> EndScreenKind {
        self.kind
    }

    /// The picture that it was read from.
    pub fn window(&self) -> &WindowCapture {
        &self.window
    }

    fn evidence(&self) -> Option<EndScreenEvidence> {
        if let EndScreenRecognition::Recognised(proof, _) = self.recognition {
            Some(proof)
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

    /// Whether the user has once clicked a button on this very screen.
    pub fn is_learned(&self) -> bool {
        self.own_elements()
            .iter()
            .any(|element| element.is_learned_screen)
    }

    /// Whether something else lies on the game's own screen.
    pub fn is_obstructed(&self) -> bool {
        matches!(self.recognition, EndScreenRecognition::Obstructed)
    }

    /// Whether the screen alone shows that the game is lost.
    pub fn shows_loss(&self) -> bool {
        self.kind == EndScreenKind::Loss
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
        self.cover == BoardCover::Bare && self.overlay.is_clear()
    }

    /// Whether anything is written that was not there during play.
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

    /// With no picture from play to compare with, only what lies on the board is surely new.
    fn is_new(&self, element: &ScreenElement) -> bool {
        element.age == ElementAge::New
            || element.age == ElementAge::Unknown
                && self.window.board.contains(element.bounds().centre())
    }

    /// Whether the game seems to wait for a click, and not for a key. Some games announce a win and just go on, so
    /// beside a bare board it counts whether a key has had no answer.
    pub fn awaits_click(&self, is_key_unanswered: bool) -> bool {
        let has_new_button = self.new_buttons().next().is_some();
        if !self.is_board_clear() {
            return self.is_recognised() || has_new_button;
        }
        self.continue_button().is_some()
            || has_new_button && self.has_board_moved
            || self.is_recognised() && is_key_unanswered
    }

    /// The button that goes on after a win.
    pub fn continue_button(&self) -> Option<Rect> {
        self.button_labelled(LabelMeaning::GoOn)
            .or_else(|| self.dismiss_button())
    }

    /// The screen's own button for a new game, or else the one that closes its message.
    pub fn new_game_button(&self) -> Option<Rect> {
        // Such as "Play again?".
        let wordier = || {
            unique_with_label(
                self.own_elements()
                    .iter()
                    .filter(|element| element.is_button()),
                LabelMeaning::AboutNewGame,
            )
        };
        self.button_labelled(LabelMeaning::NewGame)
            .or_else(|| wordier().map(|button| self.desktop_bounds(button)))
            .or_else(|| self.dismiss_button())
    }

    /// "OK" or "Close" under a heading. Beside any other choice than a new game, it may answer some question.
    fn dismiss_button(&self) -> Option<Rect> {
        let is_plain = |element: &ScreenElement| match element.label {
            LabelMeaning::Dismiss | LabelMeaning::NewGame | LabelMeaning::Unrelated => true,
            LabelMeaning::AboutNewGame | LabelMeaning::Cancel | LabelMeaning::Yes => false,
            _ => !element.is_button(),
        };
        let is_message = matches!(self.evidence(), Some(EndScreenEvidence::Heading(_)))
            && self.own_elements().iter().all(is_plain);
        self.button_labelled(LabelMeaning::Dismiss)
            .filter(|_| is_message)
    }

    fn button_labelled(&self, label: LabelMeaning) -> Option<Rect> {
        unique_with_label(self.own_elements().iter(), label)
            .map(|element| self.desktop_bounds(element))
    }

    /// The page's standing button for a new game. It serves only while the finished game is in sight.
    pub fn page_new_game_button(&self) -> Option<Rect> {
        let is_standing_button = |element: &&ScreenElement| {
            is_beside_board(&element.caption, self.window.board)
                && !self.is_new(element)
                && !element.caption.is_dimmed
        };
        let button = unique_with_label(
            self.elements.iter().filter(is_standing_button),
            LabelMeaning::NewGame,
        )?;
        (self.is_board_clear() || self.is_recognised()).then(|| self.desktop_bounds(button))
    }

    /// The button that says yes to a new game, in a question that the screen `before` did not show.
    pub fn confirm_button(&self, before: &Self) -> Option<Rect> {
        let has_appeared = |element: &&ScreenElement| {
            element.may_be_new()
                && !element.caption.is_dimmed
                && !before.elements.iter().any(|old| old.is_same_as(element))
        };
        let appeared = || self.elements.iter().filter(has_appeared);
        let cancel = unique_with_label(appeared(), LabelMeaning::Cancel)?;
        let width = self.window.frame.width() as i32;
        let dialog = || {
            appeared().filter(|element| element.caption.shares_surface_with(&cancel.caption, width))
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

    /// Whether the user's word that `point` does what `wanted` says may be followed. On a screen that is not known for
    /// the game's own, a new button must be there. A label that says otherwise forbids it.
    pub fn allows_configured_click(&self, point: Point, wanted: LabelMeaning) -> bool {
        let element = self.element_at(point);
        let is_contrary = element.is_some_and(|element| {
            element.label != wanted
                && matches!(
                    element.label,
                    LabelMeaning::GoOn | LabelMeaning::NewGame | LabelMeaning::Unrelated
                )
        });
        let has_advert = self
            .new_buttons()
            .any(|button| button.label == LabelMeaning::Advert);
        !is_contrary
            && (self.is_recognised()
                || self.has_new_button_at(point) && !has_advert && !self.is_obstructed())
    }

    pub fn has_new_button_at(&self, point: Point) -> bool {
        self.element_at(point).is_some_and(|element| {
            element.is_button() && self.is_new(element) && !element.caption.is_dimmed
        })
    }

    /// The bounds of the button or the label that is there, unless it is dimmed.
    pub fn element_bounds_at(&self, point: Point) -> Option<Rect> {
        self.element_at(point)
            .filter(|element| !element.caption.is_dimmed)
            .map(|element| self.desktop_bounds(element))
    }

    pub(super) fn element_at(&self, point: Point) -> Option<&ScreenElement> {
        let reach = |element: &ScreenElement| {
            if element.is_button() {
                3
            } else {
                element.bounds().y.len() / 2
            }
        };
        self.elements.iter().find(|element| {
            self.desktop_bounds(element)
                .grown(reach(element))
                .contains(point)
        })
    }

    pub(super) fn desktop_bounds(&self, element: &ScreenElement) -> Rect {
        element.bounds().shifted(self.window.origin)
    }

    /// Whether this is the game's own screen, and surely offers nothing but a new game. The user shows that too, by
    /// starting a new game from it when asked to go on.
    pub fn offers_only_new_game(&self) -> bool {
        if self
            .own_elements()
            .iter()
            .any(|element| element.is_learned_screen && element.label == LabelMeaning::NewGame)
        {
            return self.continue_button().is_none();
        }
        let may_go_on = |element: &ScreenElement| match element.label {
            LabelMeaning::NewGame
            | LabelMeaning::AboutNewGame
            | LabelMeaning::Unrelated
            | LabelMeaning::Won
            | LabelMeaning::Lost => false,
            LabelMeaning::GoOn | LabelMeaning::Dismiss => element.may_be_new(),
            // Above the board, a box with new writing in it is the score.
            _ => {
                element.is_button()
                    && self.is_new(element)
                    && element.bounds().y.end > self.window.board.y.start
            }
        };
        let is_complete = match self.evidence() {
            // A veil that says nothing only hides the game.
            Some(EndScreenEvidence::Overlay) => {
                self.overlay.has_text && !self.overlay.may_have_link
            }
            Some(EndScreenEvidence::Heading(_) | EndScreenEvidence::Learned) => {
                self.has_nothing_but_heading_and_buttons()
            }
            Some(EndScreenEvidence::BothChoices) | None => false,
        };
        is_complete && !self.elements.iter().any(may_go_on)
    }

    /// Whether no link can stand among the buttons, and nothing can be hiding one of them.
    fn has_nothing_but_heading_and_buttons(&self) -> bool {
        let anchor = self.own_elements()[0].bounds();
        let board = self.window.board;
        let Some(buttons) = self
            .own_elements()
            .iter()
            .filter_map(|element| element.caption.button)
            .reduce(Rect::union)
        else {
            return self.is_board_clear() || board.contains(anchor.centre());
        };
        let is_centred = (buttons.centre().x - anchor.centre().x).abs() <= board.x.len() / 20;
        let may_be_link = |element: &ScreenElement| {
            !element.is_button()
                && element.label == LabelMeaning::Unknown
                && element.bounds().y.end > buttons.y.start
        };
        is_centred && !self.own_elements().iter().any(may_be_link)
    }

    /// The elements on which a click is decided.
    fn deciding_elements(&self) -> Vec<&ScreenElement> {
        match &self.recognition {
            EndScreenRecognition::Recognised(_, own) => own
                .iter()
                .filter(|element| element.is_button() || element.label != LabelMeaning::Unknown)
                .collect(),
            _ => self.new_buttons().collect(),
        }
    }
}

/// Two pictures show the same screen if they offer the same, though confetti may fall on it.
impl PartialEq for EndScreen {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(Self::deciding_elements);
        (self.kind, self.evidence(), own.len()) == (other.kind, other.evidence(), others.len())
            && own
                .iter()
                .all(|element| others.iter().any(|other| element.is_same_as(other)))
    }
}

/// The one button with this label. If no button has it, the one line of writing that does, which may be a link.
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
fn looks_lost(view: &BoardReading) -> bool {
    let legible: Board = view.partial_board();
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
        .any(|cell| view[cell].tile() == Some(Tile::EMPTY));
    2 * legible.tiles().count() >= view.size().cell_count()
        && !has_empty_cell
        && !legible.cells().any(can_merge)
}
