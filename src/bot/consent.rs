//! The gate that every key, click and drag must pass. It is given the evidence, and does no I/O.
//!
//! The driver acts only on a permit, and only this file can make one.

use std::time::Duration;

use super::{
    Pause, Settings,
    end_screen::{EndScreen, Occasion},
    keys::Silence,
    page::PageState,
    timing,
};
use crate::{
    desktop::{FocusState, Key, is_pointer_near},
    game::{BoardSize, Direction},
    vision::{LabelMeaning, Point, Rect},
};

/// No more keys than this go out in a row with no answer, however calm the page.
const MOST_UNANSWERED: u32 = 4;
/// A button is left alone after this many clicks on it,
pub const MOST_CLICKS: u32 = 3;
/// or after this many tries that a change of the screen cut short, as confetti may for some seconds.
pub const MAX_ABANDONED_CLICKS: u32 = 12;

/// Leave to press one key, now.
pub struct KeyPermit(Key);

impl KeyPermit {
    pub fn key(self) -> Key {
        self.0
    }
}

/// Leave to drag once, now.
pub struct DragPermit([Point; 2]);

impl DragPermit {
    /// Where the button goes down, and where it is let go.
    pub fn ends(self) -> [Point; 2] {
        self.0
    }
}

/// Leave to click once, now, with the pointer where it is.
pub struct ClickPermit(());

/// A place at which a click would do what is meant, going by the latest frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    point: Point,
    /// What may change its looks under the pointer.
    hover_area: Rect,
    /// A button or a label was seen there.
    is_seen: bool,
    takes_focus: bool,
}

impl Target {
    pub fn point(self) -> Point {
        self.point
    }

    pub fn hover_area(self) -> Rect {
        self.hover_area
    }

    pub fn is_seen(self) -> bool {
        self.is_seen
    }

    pub fn is_on_same_button(self, other: Self) -> bool {
        is_pointer_near(self.point, other.point)
    }

    fn button(place: Rect) -> Self {
        Self { point: place.centre(), hover_area: place.grown(place.y.len()), is_seen: true, takes_focus: false }
    }

    fn stated(shares: [f32; 2], board: BoardPlace, screen: &EndScreen) -> Self {
        let point = board.outer.at(shares);
        if let Some(place) = screen.place_of_element_at(point) {
            return Self { point, ..Self::button(place) };
        }
        let dot = Rect::new(point.x, point.y, 1, 1);
        let hover_area = Rect { x: dot.x.grown(board.outer.x.len() / 4), y: dot.y.grown(board.outer.y.len() / 10) };
        Self { point, hover_area, is_seen: false, takes_focus: false }
    }
}

/// Where the board is on the desktop.
#[derive(Clone, Copy)]
pub struct BoardPlace {
    /// From its first cell to its last.
    pub inner: Rect,
    /// With its frame.
    pub outer: Rect,
    pub size: BoardSize,
}

impl BoardPlace {
    /// Where a click does nothing but give the focus, and the pointer hides nothing: the bottom right corner.
    pub fn resting_place(self) -> Point {
        Point { x: self.inner.x.end - 2, y: self.inner.y.end - 2 }
    }

    /// The ends of a drag. Both lie where four cells meet, so that a pointer that shows in the picture hides little.
    pub fn swipe(self, direction: Direction) -> [Point; 2] {
        let gutters = |lines: usize| [1, lines / 2, lines - 1].map(|gutter| gutter as f32 / lines as f32);
        let ([left, middle_x, right], [top, middle_y, bottom]) =
            (gutters(self.size.columns()), gutters(self.size.rows()));
        let [from, to] = match direction {
            Direction::Up => [[middle_x, bottom], [middle_x, top]],
            Direction::Right => [[left, middle_y], [right, middle_y]],
            Direction::Down => [[middle_x, top], [middle_x, bottom]],
            Direction::Left => [[right, middle_y], [left, middle_y]],
        };
        [self.inner.at(from), self.inner.at(to)]
    }
}

/// Why there is no permit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    /// The evidence is being gathered, which the user need not know.
    NotYet,
    Pause(Pause),
}

/// How the bot knows what board a key will meet.
#[derive(Clone, Copy)]
pub enum BoardKnowledge {
    /// It was seen this long ago.
    Seen(Duration),
    /// Every board that the keys of this burst can have made was thought about.
    Foreseen,
}

/// What is known about where a key would go.
#[derive(Clone, Copy)]
pub struct KeyEvidence {
    /// The user has paused the bot.
    pub is_held: bool,
    pub now: Duration,
    pub focus: FocusState,
    pub board: BoardKnowledge,
    /// `None` if the last key was answered, or the user has moved since.
    pub silence: Option<Silence>,
    pub has_answered: bool,
    /// A key with no answer may just have been dropped. That is not so in a terminal, or on a page that may hang.
    pub may_drop_keys: bool,
    /// The config says that the game drops keys.
    pub is_said_to_drop_keys: bool,
    pub page: PageState,
}

/// May the key of a move go out?
pub fn move_key(key: Key, evidence: KeyEvidence) -> Result<KeyPermit, Denial> {
    may_move(evidence).map(|()| KeyPermit(key))
}

/// What is known about where a drag would go, beyond what a key needs.
#[derive(Clone, Copy)]
pub struct DragEvidence {
    /// The game's window is the topmost at both ends.
    pub is_in_window: bool,
    /// No button or dialog lies on the board.
    pub is_bare: bool,
    /// The user has let go of the mouse.
    pub is_mouse_free: bool,
}

/// May the drag of a move go out?
pub fn move_drag(
    direction: Direction,
    board: BoardPlace,
    key: KeyEvidence,
    drag: DragEvidence,
) -> Result<DragPermit, Denial> {
    may_move(key)?;
    if !drag.is_mouse_free {
        return Err(Denial::Pause(Pause::MouseInUse));
    }
    if !drag.is_in_window || !drag.is_bare {
        return Err(Denial::Pause(Pause::ClickBlocked));
    }
    Ok(DragPermit(board.swipe(direction)))
}

fn may_move(evidence: KeyEvidence) -> Result<(), Denial> {
    is_allowed(evidence.is_held)?;
    reaches_board(evidence.focus, evidence.board)?;
    let Some(silence) = evidence.silence else { return Ok(()) };
    // Until a board has answered, nothing shows that it is a game.
    if !evidence.has_answered {
        return Err(Denial::Pause(Pause::NeverAnswered));
    }
    if !evidence.may_drop_keys {
        return Err(Denial::Pause(Pause::Silent));
    }
    if evidence.focus == FocusState::Unknown && !evidence.is_said_to_drop_keys {
        return Err(Denial::Pause(Pause::FocusSecret));
    }
    is_unchanged(evidence.page)?;
    if silence.keys >= MOST_UNANSWERED {
        return Err(Denial::Pause(Pause::Silent));
    }
    if evidence.now < silence.repeat_at {
        return Err(Denial::NotYet);
    }
    Ok(())
}

/// The restart key, if it suits a finished board that is in sight with no button on it: bare, or under the screen of
/// its loss. A win screen with no button may have a way on that the bot does not see.
pub fn suitable_restart_key(screen: &EndScreen, has_no_button: bool, settings: &Settings) -> Option<Key> {
    let is_in_sight = if screen.is_recognised() { screen.occasion() == Occasion::Loss } else { screen.is_board_bare() };
    settings.restart_key.filter(|_| has_no_button && is_in_sight)
}

/// May that key go out? It is most often a letter, so the page must be unchanged even though the last key was answered.
pub fn restart_key(
    key: Key,
    is_held: bool,
    focus: FocusState,
    board: BoardKnowledge,
    page: PageState,
) -> Result<KeyPermit, Denial> {
    is_allowed(is_held)?;
    reaches_board(focus, board)?;
    is_unchanged(page)?;
    Ok(KeyPermit(key))
}

fn is_allowed(is_held: bool) -> Result<(), Denial> {
    if is_held { Err(Denial::Pause(Pause::ByUser)) } else { Ok(()) }
}

fn reaches_board(focus: FocusState, board: BoardKnowledge) -> Result<(), Denial> {
    if let Some(pause) = focus_pause(focus) {
        return Err(Denial::Pause(pause));
    }
    match board {
        BoardKnowledge::Seen(age) if age > timing::FRESH_BOARD => Err(Denial::NotYet),
        BoardKnowledge::Seen(_) | BoardKnowledge::Foreseen => Ok(()),
    }
}

fn is_unchanged(page: PageState) -> Result<(), Denial> {
    match page {
        PageState::Unchanged => Ok(()),
        PageState::Unknown => Err(Denial::NotYet),
        PageState::ToolbarChanged => Err(Denial::Pause(Pause::ToolbarChanged)),
        PageState::Changed => Err(Denial::Pause(Pause::PageChanged)),
    }
}

/// The pause that this focus calls for, if any.
pub fn focus_pause(focus: FocusState) -> Option<Pause> {
    match focus {
        FocusState::Focused | FocusState::Unknown => None,
        FocusState::KeyboardGrabbed => Some(Pause::KeyboardGrabbed),
        FocusState::Unfocused | FocusState::WindowClosed => Some(Pause::FocusElsewhere),
    }
}

/// Where to click to hand the focus from the user's terminal back to a bare board that has answered keys.
pub fn focus_target(board: BoardPlace) -> Target {
    let point = board.resting_place();
    Target { point, hover_area: Rect::new(point.x, point.y, 1, 1), is_seen: false, takes_focus: true }
}

/// Where to click to go on after a win, on a screen that has looked the same for `standing`. `None` if that cannot be
/// told.
pub fn way_on(
    screen: &EndScreen,
    standing: Duration,
    settings: &Settings,
    board: BoardPlace,
) -> Result<Option<Target>, Denial> {
    if screen.occasion() != Occasion::Win || standing < timing::OVERLAY_FADE {
        return Err(Denial::NotYet);
    }
    let stated = settings.continue_at.map(|shares| Target::stated(shares, board, screen));
    let stated = stated.filter(|target| screen.admits_stated(target.point, LabelMeaning::GoOn));
    match stated.or(screen.way_on().map(Target::button)) {
        Some(_) if !may_click_on(screen, standing) => Err(Denial::NotYet),
        Some(target) => Ok(Some(target)),
        None if screen.is_obstructed() => Err(Denial::Pause(Pause::Hidden)),
        None if screen.has_no_way_on() && standing < timing::NO_WAY_ON => Err(Denial::NotYet),
        // Confetti may hide a label for a moment.
        None if standing < timing::OVERLAY_DELAY => Err(Denial::NotYet),
        None => Ok(None),
    }
}

/// Only the user's word vouches for a screen that is not known, so the game's own gets time to come first.
fn may_click_on(screen: &EndScreen, standing: Duration) -> bool {
    standing >= if screen.is_recognised() { timing::OVERLAY_FADE } else { timing::OVERLAY_DELAY }
}

/// A way to start a new game by a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RestartClick {
    /// At `restart_at`.
    StatedPlace,
    /// On the end screen's own button.
    ScreenButton,
    /// On the button that the page always has.
    PageButton,
}

/// Where that click would go, on a screen that has looked the same for `standing`. `None` if it does not suit the screen.
pub fn restart_target(
    way: RestartClick,
    screen: &EndScreen,
    standing: Duration,
    settings: &Settings,
    board: BoardPlace,
) -> Option<Target> {
    let target = match way {
        RestartClick::StatedPlace => {
            let target = Target::stated(settings.restart_at?, board, screen);
            let is_admitted = screen.admits_stated(target.point, LabelMeaning::NewGame);
            let is_bare = screen.is_board_bare() && !screen.is_recognised();
            (is_admitted || is_bare).then_some(target)
        }
        RestartClick::ScreenButton => screen.way_to_new_game().map(Target::button),
        RestartClick::PageButton => screen.page_button().map(Target::button),
    };
    target.filter(|_| may_click_on(screen, standing))
}

/// Where to click to confirm a restart that the bot asked for on the screen `before`.
pub fn confirmation(screen: &EndScreen, standing: Duration, before: &EndScreen) -> Option<Target> {
    screen.confirmation(before).filter(|_| standing >= timing::OVERLAY_FADE).map(Target::button)
}

/// What is known about where a click would go.
#[derive(Clone, Copy)]
pub struct ClickEvidence {
    /// The user has paused the bot.
    pub is_held: bool,
    pub focus: FocusState,
    /// The game's window is the topmost at the target.
    pub is_in_window: bool,
    /// The tabs, the board and the target's surroundings still look as they did when the target was picked.
    pub is_screen_unchanged: bool,
    /// A button was seen there, or it lies on the board, or the page there looks as it did during play.
    pub is_place_known: bool,
}

/// May the target be clicked?
pub fn click(target: Target, evidence: ClickEvidence) -> Result<ClickPermit, Denial> {
    is_allowed(evidence.is_held)?;
    match focus_pause(evidence.focus) {
        Some(Pause::FocusElsewhere) if target.takes_focus => {}
        Some(pause) => return Err(Denial::Pause(pause)),
        None => {}
    }
    if !evidence.is_in_window || !evidence.is_place_known {
        return Err(Denial::Pause(Pause::ClickBlocked));
    }
    if !evidence.is_screen_unchanged {
        return Err(Denial::NotYet);
    }
    Ok(ClickPermit(()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::from_secs(100);
    const ANSWERED: KeyEvidence = KeyEvidence {
        is_held: false,
        now: NOW,
        focus: FocusState::Focused,
        board: BoardKnowledge::Seen(Duration::ZERO),
        silence: None,
        has_answered: true,
        may_drop_keys: true,
        is_said_to_drop_keys: false,
        page: PageState::Unknown,
    };
    const DROPPED: KeyEvidence =
        KeyEvidence { silence: Some(Silence { keys: 1, repeat_at: NOW }), page: PageState::Unchanged, ..ANSWERED };

    #[test]
    fn a_key_needs_every_piece_of_its_evidence() {
        let pause = |reason| Some(Denial::Pause(reason));
        let too_many = Some(Silence { keys: MOST_UNANSWERED, repeat_at: NOW });
        for (index, (evidence, denial)) in [
            (ANSWERED, None),
            (KeyEvidence { focus: FocusState::Unknown, ..ANSWERED }, None),
            (KeyEvidence { focus: FocusState::Unfocused, ..ANSWERED }, pause(Pause::FocusElsewhere)),
            (KeyEvidence { focus: FocusState::KeyboardGrabbed, ..ANSWERED }, pause(Pause::KeyboardGrabbed)),
            (KeyEvidence { board: BoardKnowledge::Seen(2 * timing::FRESH_BOARD), ..ANSWERED }, Some(Denial::NotYet)),
            (KeyEvidence { is_held: true, ..ANSWERED }, pause(Pause::ByUser)),
            (DROPPED, None),
            (KeyEvidence { now: NOW / 2, ..DROPPED }, Some(Denial::NotYet)),
            (KeyEvidence { page: PageState::Unknown, ..DROPPED }, Some(Denial::NotYet)),
            (KeyEvidence { page: PageState::Changed, ..DROPPED }, pause(Pause::PageChanged)),
            (KeyEvidence { focus: FocusState::Unknown, ..DROPPED }, pause(Pause::FocusSecret)),
            (KeyEvidence { focus: FocusState::Unknown, is_said_to_drop_keys: true, ..DROPPED }, None),
            (KeyEvidence { may_drop_keys: false, ..DROPPED }, pause(Pause::Silent)),
            (KeyEvidence { has_answered: false, ..DROPPED }, pause(Pause::NeverAnswered)),
            (KeyEvidence { silence: too_many, ..DROPPED }, pause(Pause::Silent)),
        ]
        .into_iter()
        .enumerate()
        {
            assert_eq!(move_key(Key::Arrow(Direction::Up), evidence).err(), denial, "case {index}");
        }
    }

    #[test]
    fn a_drag_needs_what_a_key_does_and_a_bare_board_and_a_free_mouse() {
        let place = Rect::new(0, 0, 400, 400);
        let drag = |key, drag| {
            move_drag(Direction::Left, BoardPlace { inner: place, outer: place, size: BoardSize::CLASSIC }, key, drag)
                .ok()
        };
        let sound = DragEvidence { is_in_window: true, is_bare: true, is_mouse_free: true };
        assert_eq!(drag(ANSWERED, sound).unwrap().ends(), [Point { x: 300, y: 200 }, Point { x: 100, y: 200 }]);
        assert!(drag(KeyEvidence { focus: FocusState::Unfocused, ..ANSWERED }, sound).is_none());
        assert!(drag(ANSWERED, DragEvidence { is_in_window: false, ..sound }).is_none());
        assert!(drag(ANSWERED, DragEvidence { is_bare: false, ..sound }).is_none());
        assert!(drag(ANSWERED, DragEvidence { is_mouse_free: false, ..sound }).is_none());
    }

    #[test]
    fn a_click_needs_every_piece_of_its_evidence_and_only_the_first_may_take_the_focus() {
        let place = Rect::new(0, 0, 400, 400);
        let board = BoardPlace { inner: place, outer: place, size: BoardSize::CLASSIC };
        let (button, corner) = (Target::button(Rect::new(150, 180, 100, 40)), focus_target(board));
        let sound = ClickEvidence {
            is_held: false,
            focus: FocusState::Focused,
            is_in_window: true,
            is_screen_unchanged: true,
            is_place_known: true,
        };
        let unfocused = ClickEvidence { focus: FocusState::Unfocused, ..sound };
        assert!(click(button, sound).is_ok() && click(corner, unfocused).is_ok());
        assert!(click(button, unfocused).is_err());
        for lacking in [
            ClickEvidence { focus: FocusState::KeyboardGrabbed, ..sound },
            ClickEvidence { is_held: true, ..sound },
            ClickEvidence { is_in_window: false, ..sound },
            ClickEvidence { is_screen_unchanged: false, ..sound },
            ClickEvidence { is_place_known: false, ..sound },
        ] {
            assert!(click(button, lacking).is_err() && click(corner, lacking).is_err());
        }
    }
}
