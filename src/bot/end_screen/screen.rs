//! What the window offers at a win, at a loss, or when a new game is wanted.

use std::rc::Rc;

use super::{
    elements::{Age, Element, Occasion, Snapshot, is_beside_board, read_elements},
    learned::LearnedButton,
    recognition::{Cover, Proof, Recognition, recognise},
};
use crate::{
    bot::{layer::Layer, page::PagePicture},
    game::{Board, Cell, Tile},
    vision::{BoardReading, LabelMeaning, Point, Rect},
};

/// The game's window on an [`Occasion`], whether or not it shows a screen that is known to be the game's own. All
/// places that it gives and takes are on the desktop.
#[derive(Clone)]
pub struct EndScreen {
    occasion: Occasion,
    cover: Cover,
    has_board_moved: bool,
    layer: Layer,
    elements: Vec<Element>,
    recognition: Recognition,
    picture: Rc<PagePicture>,
}

impl EndScreen {
    pub fn read(snapshot: Snapshot, occasion: Occasion, cover: Cover, learned: &[&LearnedButton]) -> Self {
        let mut elements = read_elements(&snapshot);
        for button in learned.iter().filter(|button| button.occasion() == occasion) {
            elements.iter_mut().for_each(|element| button.mark(element, &snapshot.picture));
        }
        let layer = Layer::on(snapshot.board_frame, snapshot.grid);
        let recognition = recognise(&elements, cover, &layer, &snapshot);
        let has_board_moved = snapshot.has_board_moved();
        let screen =
            Self { occasion, cover, has_board_moved, layer, elements, recognition, picture: Rc::new(snapshot.picture) };
        screen.log();
        screen
    }

    /// For a game that has never been seen bare, whose board reads as `view`. Then the tiles and the words must tell
    /// the same story.
    pub fn at_first_sight(snapshot: Snapshot, view: &BoardReading, learned: &[&LearnedButton]) -> Option<Self> {
        let largest = view.partial_board().max_tile();
        let for_win = Snapshot { picture: snapshot.picture.clone(), ..snapshot };
        let win = Self::read(for_win, Occasion::Win, Cover::Hidden, learned);
        let is_won = match win.proof() {
            Some(Proof::Heading(LabelMeaning::Won) | Proof::Learned) => largest <= Tile::WINNING,
            Some(Proof::BothChoices) => largest == Tile::WINNING,
            _ => false,
        };
        if is_won {
            return Some(win);
        }
        let cover = if looks_lost(view) { Cover::Overlay } else { Cover::Hidden };
        let loss = Self::read(snapshot, Occasion::Loss, cover, learned);
        // No veil has been seen to come, so a full board needs a button for a new game, and no other.
        let mut buttons = loss.own().iter().filter(|element| element.is_button()).peekable();
        let offers_only_new_game =
            buttons.peek().is_some() && buttons.all(|button| button.label == LabelMeaning::NewGame);
        let is_lost = loss.shows_loss() && (loss.proof() != Some(Proof::Overlay) || offers_only_new_game);
        is_lost.then_some(loss)
    }

    fn log(&self) {
        log::debug!(
            "at {:?}, the board is {:?}; proof of an end screen: {:?}",
            self.occasion,
            self.cover,
            self.proof()
        );
        for element in
            self.elements.iter().filter(|element| element.is_button() || element.label != LabelMeaning::Unknown)
        {
            let Element { caption, label, age, .. } = element;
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
    pub fn is_of(&self, picture: &PagePicture, occasion: Occasion, cover: Cover) -> bool {
        (self.occasion, self.cover, self.picture.origin, self.picture.board)
            == (occasion, cover, picture.origin, picture.board)
            && self.picture.frame.as_raw() == picture.frame.as_raw()
    }

    pub fn occasion(&self) -> Occasion {
        self.occasion
    }

    /// The picture that it was read from.
    pub fn picture(&self) -> &PagePicture {
        &self.picture
    }

    fn proof(&self) -> Option<Proof> {
        if let Recognition::Own(proof, _) = self.recognition { Some(proof) } else { None }
    }

    /// The elements of the game's own screen; none if there is no such screen.
    fn own(&self) -> &[Element] {
        if let Recognition::Own(_, elements) = &self.recognition { elements } else { &[] }
    }

    pub(super) fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// Whether there is evidence that this is the game's own screen.
    pub fn is_recognised(&self) -> bool {
        self.proof().is_some()
    }

    /// Whether the user has once clicked a button on this very screen.
    pub fn is_learned(&self) -> bool {
        self.own().iter().any(|element| element.is_learned_screen)
    }

    /// Whether something else lies on the game's own screen.
    pub fn is_obstructed(&self) -> bool {
        matches!(self.recognition, Recognition::Obstructed)
    }

    /// Whether the screen alone shows that the game is lost.
    pub fn shows_loss(&self) -> bool {
        self.occasion == Occasion::Loss
            && matches!(self.proof(), Some(Proof::Overlay | Proof::Heading(LabelMeaning::Lost) | Proof::Learned))
    }

    /// Whether the board looks as it did during play, though it may have moved.
    pub fn is_board_bare(&self) -> bool {
        self.cover == Cover::Bare && self.layer.is_bare()
    }

    /// Whether anything is written that was not there during play.
    pub fn has_new_writing(&self) -> bool {
        self.elements.iter().any(|element| element.age == Age::New)
    }

    fn new_buttons(&self) -> impl Iterator<Item = &Element> {
        self.elements.iter().filter(|element| element.is_button() && self.is_new(element))
    }

    /// With no picture from play to compare with, only what lies on the board is surely new.
    fn is_new(&self, element: &Element) -> bool {
        element.age == Age::New || element.age == Age::Unknown && self.picture.board.contains(element.bounds().centre())
    }

    /// Whether the game seems to wait for a click, and not for a key. Some games announce a win and just go on, so
    /// beside a bare board it counts whether a key has had no answer.
    pub fn awaits_click(&self, is_key_unanswered: bool) -> bool {
        let has_new_button = self.new_buttons().next().is_some();
        if !self.is_board_bare() {
            return self.is_recognised() || has_new_button;
        }
        self.way_on().is_some() || has_new_button && self.has_board_moved || self.is_recognised() && is_key_unanswered
    }

    /// The button that goes on after a win.
    pub fn way_on(&self) -> Option<Rect> {
        self.offer(LabelMeaning::GoOn).or_else(|| self.dismissal())
    }

    /// The screen's own button for a new game, or else the one that closes its message.
    pub fn way_to_new_game(&self) -> Option<Rect> {
        // Such as "Play again?".
        let wordier = || only_one(self.own().iter().filter(|element| element.is_button()), LabelMeaning::AboutNewGame);
        self.offer(LabelMeaning::NewGame)
            .or_else(|| wordier().map(|button| self.place_of(button)))
            .or_else(|| self.dismissal())
    }

    /// "OK" or "Close" under a heading. Beside any other choice than a new game, it may answer some question.
    fn dismissal(&self) -> Option<Rect> {
        let is_plain = |element: &Element| match element.label {
            LabelMeaning::Dismiss | LabelMeaning::NewGame | LabelMeaning::Unrelated => true,
            LabelMeaning::AboutNewGame | LabelMeaning::Cancel | LabelMeaning::Yes => false,
            _ => !element.is_button(),
        };
        let is_message = matches!(self.proof(), Some(Proof::Heading(_))) && self.own().iter().all(is_plain);
        self.offer(LabelMeaning::Dismiss).filter(|_| is_message)
    }

    fn offer(&self, label: LabelMeaning) -> Option<Rect> {
        only_one(self.own().iter(), label).map(|element| self.place_of(element))
    }

    /// The page's standing button for a new game. It serves only while the finished game is in sight.
    pub fn page_button(&self) -> Option<Rect> {
        let is_standing_button = |element: &&Element| {
            is_beside_board(&element.caption, self.picture.board) && !self.is_new(element) && !element.caption.is_dimmed
        };
        let button = only_one(self.elements.iter().filter(is_standing_button), LabelMeaning::NewGame)?;
        (self.is_board_bare() || self.is_recognised()).then(|| self.place_of(button))
    }

    /// The button that says yes to a new game, in a question that the screen `before` did not show.
    pub fn confirmation(&self, before: &Self) -> Option<Rect> {
        let has_appeared = |element: &&Element| {
            element.may_be_new()
                && !element.caption.is_dimmed
                && !before.elements.iter().any(|old| old.is_same_as(element))
        };
        let appeared = || self.elements.iter().filter(has_appeared);
        let cancel = only_one(appeared(), LabelMeaning::Cancel)?;
        let width = self.picture.frame.width() as i32;
        let dialog = || appeared().filter(|element| element.caption.shares_surface_with(&cancel.caption, width));
        let is_about_new_game =
            dialog().any(|element| matches!(element.label, LabelMeaning::NewGame | LabelMeaning::AboutNewGame));
        let buttons = || dialog().filter(|element| element.is_button() == cancel.is_button());
        let yes = [LabelMeaning::Yes, LabelMeaning::Dismiss, LabelMeaning::NewGame, LabelMeaning::AboutNewGame]
            .into_iter()
            .find_map(|label| only_one(buttons(), label))?;
        is_about_new_game.then(|| self.place_of(yes))
    }

    /// Whether the user's word that `point` does what `wanted` says may be followed. On a screen that is not known for
    /// the game's own, a new button must be there. A label that says otherwise forbids it.
    pub fn admits_stated(&self, point: Point, wanted: LabelMeaning) -> bool {
        let element = self.element_at(point);
        let is_contrary = element.is_some_and(|element| {
            element.label != wanted
                && matches!(element.label, LabelMeaning::GoOn | LabelMeaning::NewGame | LabelMeaning::Unrelated)
        });
        let has_advert = self.new_buttons().any(|button| button.label == LabelMeaning::Advert);
        !is_contrary && (self.is_recognised() || self.has_new_button_at(point) && !has_advert && !self.is_obstructed())
    }

    pub fn has_new_button_at(&self, point: Point) -> bool {
        self.element_at(point)
            .is_some_and(|element| element.is_button() && self.is_new(element) && !element.caption.is_dimmed)
    }

    /// The bounds of the button or the label that is there, unless it is dimmed.
    pub fn place_of_element_at(&self, point: Point) -> Option<Rect> {
        self.element_at(point).filter(|element| !element.caption.is_dimmed).map(|element| self.place_of(element))
    }

    pub(super) fn element_at(&self, point: Point) -> Option<&Element> {
        let reach = |element: &Element| if element.is_button() { 3 } else { element.bounds().y.len() / 2 };
        self.elements.iter().find(|element| self.place_of(element).grown(reach(element)).contains(point))
    }

    pub(super) fn place_of(&self, element: &Element) -> Rect {
        element.bounds().shifted(self.picture.origin)
    }

    /// Whether this is the game's own screen, and surely offers nothing but a new game. The user shows that too, by
    /// starting a new game from it when asked to go on.
    pub fn has_no_way_on(&self) -> bool {
        if self.own().iter().any(|element| element.is_learned_screen && element.label == LabelMeaning::NewGame) {
            return self.way_on().is_none();
        }
        let may_go_on = |element: &Element| match element.label {
            LabelMeaning::NewGame
            | LabelMeaning::AboutNewGame
            | LabelMeaning::Unrelated
            | LabelMeaning::Won
            | LabelMeaning::Lost => false,
            LabelMeaning::GoOn | LabelMeaning::Dismiss => element.may_be_new(),
            // Above the board, a box with new writing in it is the score.
            _ => element.is_button() && self.is_new(element) && element.bounds().y.end > self.picture.board.y.start,
        };
        let is_complete = match self.proof() {
            // A veil that says nothing only hides the game.
            Some(Proof::Overlay) => self.layer.has_writing && !self.layer.may_have_link,
            Some(Proof::Heading(_) | Proof::Learned) => self.has_nothing_but_heading_and_buttons(),
            Some(Proof::BothChoices) | None => false,
        };
        is_complete && !self.elements.iter().any(may_go_on)
    }

    /// Whether no link can stand among the buttons, and nothing can be hiding one of them.
    fn has_nothing_but_heading_and_buttons(&self) -> bool {
        let anchor = self.own()[0].bounds();
        let board = self.picture.board;
        let Some(buttons) = self.own().iter().filter_map(|element| element.caption.button).reduce(Rect::union) else {
            return self.is_board_bare() || board.contains(anchor.centre());
        };
        let is_centred = (buttons.centre().x - anchor.centre().x).abs() <= board.x.len() / 20;
        let may_be_link = |element: &Element| {
            !element.is_button() && element.label == LabelMeaning::Unknown && element.bounds().y.end > buttons.y.start
        };
        is_centred && !self.own().iter().any(may_be_link)
    }

    /// The elements on which a click is decided.
    fn deciding_elements(&self) -> Vec<&Element> {
        match &self.recognition {
            Recognition::Own(_, own) => {
                own.iter().filter(|element| element.is_button() || element.label != LabelMeaning::Unknown).collect()
            }
            _ => self.new_buttons().collect(),
        }
    }
}

/// Two pictures show the same screen if they offer the same, though confetti may fall on it.
impl PartialEq for EndScreen {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(Self::deciding_elements);
        (self.occasion, self.proof(), own.len()) == (other.occasion, other.proof(), others.len())
            && own.iter().all(|element| others.iter().any(|other| element.is_same_as(other)))
    }
}

/// The one button with this label. If no button has it, the one line of writing that does, which may be a link.
fn only_one<'a>(elements: impl Iterator<Item = &'a Element>, label: LabelMeaning) -> Option<&'a Element> {
    let (buttons, links): (Vec<_>, Vec<_>) =
        elements.filter(|element| element.label == label).partition(|element| element.is_button());
    match (&buttons[..], &links[..]) {
        (&[only], _) | (&[], &[only]) => Some(only),
        _ => None,
    }
}

/// Whether at least half the cells are legible, and those are full and leave no merge.
fn looks_lost(view: &BoardReading) -> bool {
    let legible: Board = view.partial_board();
    let are_neighbours = |a: Cell, b: Cell| a.row().abs_diff(b.row()) + a.column().abs_diff(b.column()) == 1;
    let can_merge =
        |a: Cell| !legible[a].is_empty() && legible.cells().any(|b| are_neighbours(a, b) && legible[a] == legible[b]);
    let has_empty_cell = legible.cells().any(|cell| view[cell].tile() == Some(Tile::EMPTY));
    2 * legible.tiles().count() >= view.size().cell_count() && !has_empty_cell && !legible.cells().any(can_merge)
}
