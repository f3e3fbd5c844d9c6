//! The gate that every key, click and drag must pass. It is given the evidence, and does no I/O.
//!
//! The driver acts only on a permit, and only this file can make one.

use std::time::Duration;

use crate::{
    bot::{
        event::PauseReason,
        observe::{end_screen::EndScreen, keys::UnansweredKeys, page::PageState},
        timing,
    },
    config::{EndScreenKind, PlaySettings},
    desktop::{FocusState, Key, is_pointer_near},
    game::{BoardSize, Direction},
    vision::{LabelMeaning, Point, Rect},
};

/// No more keys than this go out in a row with no answer, however calm the page.
const MAX_UNANSWERED_KEYS: u32 = 4;
/// A button is left alone after this many clicks on it,
pub const MAX_CLICKS: u32 = 3;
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
    pub fn endpoints(self) -> [Point; 2] {
        self.0
    }
}

/// Leave to click once, now, with the pointer where it is.
pub struct ClickPermit(());

/// A place at which a click would do what is meant, going by the latest frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClickTarget {
    point: Point,
    /// What may change its looks under the pointer.
    hover_area: Rect,
    /// A button or a label was seen there.
    is_seen: bool,
    takes_focus: bool,
}

impl ClickTarget {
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
        Self {
            point: place.centre(),
            hover_area: place.grown(place.y.len()),
            is_seen: true,
            takes_focus: false,
        }
    }

    fn configured(shares: [f32; 2], board: BoardBounds, screen: &EndScreen) -> Self {
        let point = board.outer.at(shares);
        if let Some(place) = screen.element_bounds_at(point) {
            return Self {
                point,
                ..Self::button(place)
            };
        }
        let dot = Rect::new(point.x, point.y, 1, 1);
        let hover_area = Rect {
            x: dot.x.grown(board.outer.x.len() / 4),
            y: dot.y.grown(board.outer.y.len() / 10),
        };
        Self {
            point,
            hover_area,
            is_seen: false,
            takes_focus: false,
        }
    }
}

/// Where the board is on the desktop.
#[derive(Clone, Copy)]
pub struct BoardBounds {
    /// From its first cell to its last.
    pub inner: Rect,
    /// With its frame.
    pub outer: Rect,
    pub size: BoardSize,
}

impl BoardBounds {
    /// Where a click does nothing but give the focus, and the pointer hides nothing: the bottom right corner.
    pub fn parking_point(self) -> Point {
        Point {
            x: self.inner.x.end - 2,
            y: self.inner.y.end - 2,
        }
    }

    /// The ends of a drag. Both lie where four cells meet, so that a pointer that shows in the picture hides little.
    pub fn swipe_endpoints(self, direction: Direction) -> [Point; 2] {
        let gutters =
            |lines: usize| [1, lines / 2, lines - 1].map(|gutter| gutter as f32 / lines as f32);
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
pub enum PermitDenial {
    /// The evidence is being gathered, which the user need not know.
    NotYet,
    Pause(PauseReason),
}

/// How the bot knows what board a key will meet.
#[derive(Clone, Copy)]
pub enum BoardFreshness {
    /// It was seen this long ago.
    Seen(Duration),
    /// Every board that the keys of this burst can have made was thought about.
    Predicted,
}

/// What is known about where a key would go.
#[derive(Clone, Copy)]
pub struct KeyEvidence {
    /// The user has paused the bot.
    pub is_paused: bool,
    pub now: Duration,
    pub focus: FocusState,
    pub board: BoardFreshness,
    /// `None` if the last key was answered, or the user has moved since.
    pub unanswered: Option<UnansweredKeys>,
    pub has_responded: bool,
    /// A key with no answer may just have been dropped. That is not so in a terminal, or on a page that may hang.
    pub may_drop_keys: bool,
    /// The config says that the game drops keys.
    pub is_configured_to_drop_keys: bool,
    pub page: PageState,
}

/// May the key of a move go out?
pub fn permit_move_key(key: Key, evidence: KeyEvidence) -> Result<KeyPermit, PermitDenial> {
    check_move(evidence).map(|()| KeyPermit(key))
}

/// What is known about where a drag would go, beyond what a key needs.
#[derive(Clone, Copy)]
pub struct DragEvidence {
    /// The game's window is the topmost at both ends.
    pub is_in_window: bool,
    /// No button or dialog lies on the board.
    pub is_board_clear: bool,
    /// The user has let go of the mouse.
    pub is_mouse_free: bool,
}

/// May the drag of a move go out?
pub fn permit_move_drag(
    direction: Direction,
    board: BoardBounds,
    key: KeyEvidence,
    drag: DragEvidence,
) -> Result<DragPermit, PermitDenial> {
    check_move(key)?;
    if !drag.is_mouse_free {
        return Err(PermitDenial::Pause(PauseReason::MouseInUse));
    }
    if !drag.is_in_window || !drag.is_board_clear {
        return Err(PermitDenial::Pause(PauseReason::ClickBlocked));
    }
    Ok(DragPermit(board.swipe_endpoints(direction)))
}

fn check_move(evidence: KeyEvidence) -> Result<(), PermitDenial> {
    check_not_paused(evidence.is_paused)?;
    check_reaches_board(evidence.focus, evidence.board)?;
    let Some(silence) = evidence.unanswered else {
        return Ok(());
    };
    // Until a board has answered, nothing shows that it is a game.
    if !evidence.has_responded {
        return Err(PermitDenial::Pause(PauseReason::NeverAnswered));
    }
    if !evidence.may_drop_keys {
        return Err(PermitDenial::Pause(PauseReason::KeysUnanswered));
    }
    if evidence.focus == FocusState::Unknown && !evidence.is_configured_to_drop_keys {
        return Err(PermitDenial::Pause(PauseReason::FocusUnknown));
    }
    check_page_unchanged(evidence.page)?;
    if silence.count >= MAX_UNANSWERED_KEYS {
        return Err(PermitDenial::Pause(PauseReason::KeysUnanswered));
    }
    if evidence.now < silence.repeat_at {
        return Err(PermitDenial::NotYet);
    }
    Ok(())
}

/// The restart key, if it suits a finished board that is in sight with no button on it: bare, or under the screen of
/// its loss. A win screen with no button may have a way on that the bot does not see.
pub fn suitable_restart_key(
    screen: &EndScreen,
    has_no_button: bool,
    settings: &PlaySettings,
) -> Option<Key> {
    let is_in_sight = if screen.is_recognised() {
        screen.kind() == EndScreenKind::Loss
    } else {
        screen.is_board_clear()
    };
    settings
        .restart_key
        .filter(|_| has_no_button && is_in_sight)
}

/// May that key go out? It is most often a letter, so the page must be unchanged even though the last key was answered.
pub fn permit_restart_key(
    key: Key,
    is_held: bool,
    focus: FocusState,
    board: BoardFreshness,
    page: PageState,
) -> Result<KeyPermit, PermitDenial> {
    check_not_paused(is_held)?;
    check_reaches_board(focus, board)?;
    check_page_unchanged(page)?;
    Ok(KeyPermit(key))
}

fn check_not_paused(is_held: bool) -> Result<(), PermitDenial> {
    if is_held {
        Err(PermitDenial::Pause(PauseReason::ByUser))
    } else {
        Ok(())
    }
}

fn check_reaches_board(focus: FocusState, board: BoardFreshness) -> Result<(), PermitDenial> {
    if let Some(pause) = focus_pause_reason(focus) {
        return Err(PermitDenial::Pause(pause));
    }
    match board {
        BoardFreshness::Seen(age) if age > timing::MAX_BOARD_AGE => Err(PermitDenial::NotYet),
        BoardFreshness::Seen(_) | BoardFreshness::Predicted => Ok(()),
    }
}

fn check_page_unchanged(page: PageState) -> Result<(), PermitDenial> {
    match page {
        PageState::Unchanged => Ok(()),
        PageState::Unknown => Err(PermitDenial::NotYet),
        PageState::ToolbarChanged => Err(PermitDenial::Pause(PauseReason::ToolbarChanged)),
        PageState::Changed => Err(PermitDenial::Pause(PauseReason::PageChanged)),
    }
}

/// The pause that this focus calls for, if any.
pub fn focus_pause_reason(focus: FocusState) -> Option<PauseReason> {
    match focus {
        FocusState::Focused | FocusState::Unknown => None,
        FocusState::KeyboardGrabbed => Some(PauseReason::KeyboardGrabbed),
        FocusState::Unfocused | FocusState::WindowClosed => Some(PauseReason::FocusElsewhere),
    }
}

/// Where to click to hand the focus from the user's terminal back to a bare board that has answered keys.
pub fn focus_target(board: BoardBounds) -> ClickTarget {
    let point = board.parking_point();
    ClickTarget {
        point,
        hover_area: Rect::new(point.x, point.y, 1, 1),
        is_seen: false,
        takes_focus: true,
    }
}

/// Where to click to go on after a win, on a screen that has looked the same for `standing`. `None` if that cannot be
/// told.
pub fn continue_target(
    screen: &EndScreen,
    standing: Duration,
    settings: &PlaySettings,
    board: BoardBounds,
) -> Result<Option<ClickTarget>, PermitDenial> {
    if screen.kind() != EndScreenKind::Win || standing < timing::OVERLAY_FADE {
        return Err(PermitDenial::NotYet);
    }
    let stated = settings
        .continue_at
        .map(|shares| ClickTarget::configured(shares, board, screen));
    let stated =
        stated.filter(|target| screen.allows_configured_click(target.point, LabelMeaning::GoOn));
    match stated.or(screen.continue_button().map(ClickTarget::button)) {
        Some(_) if !may_click_on(screen, standing) => Err(PermitDenial::NotYet),
        Some(target) => Ok(Some(target)),
        None if screen.is_obstructed() => Err(PermitDenial::Pause(PauseReason::Hidden)),
        None if screen.offers_only_new_game() && standing < timing::CONTINUE_BUTTON_TIMEOUT => {
            Err(PermitDenial::NotYet)
        }
        // Confetti may hide a label for a moment.
        None if standing < timing::OVERLAY_DELAY => Err(PermitDenial::NotYet),
        None => Ok(None),
    }
}

/// Only the user's word vouches for a screen that is not known, so the game's own gets time to come first.
fn may_click_on(screen: &EndScreen, standing: Duration) -> bool {
    standing
        >= if screen.is_recognised() {
            timing::OVERLAY_FADE
        } else {
            timing::OVERLAY_DELAY
        }
}

/// A way to start a new game by a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RestartClickKind {
    /// At `restart_at`.
    ConfiguredPoint,
    /// On the end screen's own button.
    ScreenButton,
    /// On the button that the page always has.
    PageButton,
}

/// Where that click would go, on a screen that has looked the same for `standing`. `None` if it does not suit the screen.
pub fn restart_target(
    way: RestartClickKind,
    screen: &EndScreen,
    standing: Duration,
    settings: &PlaySettings,
    board: BoardBounds,
) -> Option<ClickTarget> {
    let target = match way {
        RestartClickKind::ConfiguredPoint => {
            let target = ClickTarget::configured(settings.restart_at?, board, screen);
            let is_admitted = screen.allows_configured_click(target.point, LabelMeaning::NewGame);
            let is_bare = screen.is_board_clear() && !screen.is_recognised();
            (is_admitted || is_bare).then_some(target)
        }
        RestartClickKind::ScreenButton => screen.new_game_button().map(ClickTarget::button),
        RestartClickKind::PageButton => screen.page_new_game_button().map(ClickTarget::button),
    };
    target.filter(|_| may_click_on(screen, standing))
}

/// Where to click to confirm a restart that the bot asked for on the screen `before`.
pub fn confirmation_target(
    screen: &EndScreen,
    standing: Duration,
    before: &EndScreen,
) -> Option<ClickTarget> {
    screen
        .confirm_button(before)
        .filter(|_| standing >= timing::OVERLAY_FADE)
        .map(ClickTarget::button)
}

/// What is known about where a click would go.
#[derive(Clone, Copy)]
pub struct ClickEvidence {
    /// The user has paused the bot.
    pub is_paused: bool,
    pub focus: FocusState,
    /// The game's window is the topmost at the target.
    pub is_in_window: bool,
    /// The tabs, the board and the target's surroundings still look as they did when the target was picked.
    pub is_screen_unchanged: bool,
    /// A button was seen there, or it lies on the board, or the page there looks as it did during play.
    pub is_target_known: bool,
}

/// May the target be clicked?
pub fn permit_click(
    target: ClickTarget,
    evidence: ClickEvidence,
) -> Result<ClickPermit, PermitDenial> {
    check_not_paused(evidence.is_paused)?;
    match focus_pause_reason(evidence.focus) {
        Some(PauseReason::FocusElsewhere) if target.takes_focus => {}
        Some(pause) => return Err(PermitDenial::Pause(pause)),
        None => {}
    }
    if !evidence.is_in_window || !evidence.is_target_known {
        return Err(PermitDenial::Pause(PauseReason::ClickBlocked));
    }
    if !evidence.is_screen_unchanged {
        return Err(PermitDenial::NotYet);
    }
    Ok(ClickPermit(()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::from_secs(100);
    const ANSWERED: KeyEvidence = KeyEvidence {
        is_paused: false,
        now: NOW,
        focus: FocusState::Focused,
        board: BoardFreshness::Seen(Duration::ZERO),
        unanswered: None,
        has_responded: true,
        may_drop_keys: true,
        is_configured_to_drop_keys: false,
        page: PageState::Unknown,
    };
    const DROPPED: KeyEvidence = KeyEvidence {
        unanswered: Some(UnansweredKeys {
            count: 1,
            repeat_at: NOW,
        }),
        page: PageState::Unchanged,
        ..ANSWERED
    };

    #[test]
    fn a_key_needs_every_piece_of_its_evidence() {
        let pause = |reason| Some(PermitDenial::Pause(reason));
        let too_many = Some(UnansweredKeys {
            count: MAX_UNANSWERED_KEYS,
            repeat_at: NOW,
        });
        for (index, (evidence, denial)) in [
            (ANSWERED, None),
            (
                KeyEvidence {
                    focus: FocusState::Unknown,
                    ..ANSWERED
                },
                None,
            ),
            (
                KeyEvidence {
                    focus: FocusState::Unfocused,
                    ..ANSWERED
                },
                pause(PauseReason::FocusElsewhere),
            ),
            (
                KeyEvidence {
                    focus: FocusState::KeyboardGrabbed,
                    ..ANSWERED
                },
                pause(PauseReason::KeyboardGrabbed),
            ),
            (
                KeyEvidence {
                    board: BoardFreshness::Seen(2 * timing::MAX_BOARD_AGE),
                    ..ANSWERED
                },
                Some(PermitDenial::NotYet),
            ),
            (
                KeyEvidence {
                    is_paused: true,
                    ..ANSWERED
                },
                pause(PauseReason::ByUser),
            ),
            (DROPPED, None),
            (
                KeyEvidence {
                    now: NOW / 2,
                    ..DROPPED
                },
                Some(PermitDenial::NotYet),
            ),
            (
                KeyEvidence {
                    page: PageState::Unknown,
                    ..DROPPED
                },
                Some(PermitDenial::NotYet),
            ),
            (
                KeyEvidence {
                    page: PageState::Changed,
                    ..DROPPED
                },
                pause(PauseReason::PageChanged),
            ),
            (
                KeyEvidence {
                    focus: FocusState::Unknown,
                    ..DROPPED
                },
                pause(PauseReason::FocusUnknown),
            ),
            (
                KeyEvidence {
                    focus: FocusState::Unknown,
                    is_configured_to_drop_keys: true,
                    ..DROPPED
                },
                None,
            ),
            (
                KeyEvidence {
                    may_drop_keys: false,
                    ..DROPPED
                },
                pause(PauseReason::KeysUnanswered),
            ),
            (
                KeyEvidence {
                    has_responded: false,
                    ..DROPPED
                },
                pause(PauseReason::NeverAnswered),
            ),
            (
                KeyEvidence {
                    unanswered: too_many,
                    ..DROPPED
                },
                pause(PauseReason::KeysUnanswered),
            ),
        ]
        .into_iter()
        .enumerate()
        {
            assert_eq!(
                permit_move_key(Key::Arrow(Direction::Up), evidence).err(),
                denial,
                "case {index}"
            );
        }
    }

    #[test]
    fn a_drag_needs_what_a_key_does_and_a_bare_board_and_a_free_mouse() {
        let place = Rect::new(0, 0, 400, 400);
        let drag = |key, drag| {
            permit_move_drag(
                Direction::Left,
                BoardBounds {
                    inner: place,
                    outer: place,
                    size: BoardSize::CLASSIC,
                },
                key,
                drag,
            )
            .ok()
        };
        let sound = DragEvidence {
            is_in_window: true,
            is_board_clear: true,
            is_mouse_free: true,
        };
        assert_eq!(
            drag(ANSWERED, sound).unwrap().endpoints(),
            [Point { x: 300, y: 200 }, Point { x: 100, y: 200 }]
        );
        assert!(
            drag(
                KeyEvidence {
                    focus: FocusState::Unfocused,
                    ..ANSWERED
                },
                sound
            )
            .is_none()
        );
        assert!(
            drag(
                ANSWERED,
                DragEvidence {
                    is_in_window: false,
                    ..sound
                }
            )
            .is_none()
        );
        assert!(
            drag(
                ANSWERED,
                DragEvidence {
                    is_board_clear: false,
                    ..sound
                }
            )
            .is_none()
        );
        assert!(
            drag(
                ANSWERED,
                DragEvidence {
                    is_mouse_free: false,
                    ..sound
                }
            )
            .is_none()
        );
    }

    #[test]
    fn a_click_needs_every_piece_of_its_evidence_and_only_the_first_may_take_the_focus() {
        let place = Rect::new(0, 0, 400, 400);
        let board = BoardBounds {
            inner: place,
            outer: place,
            size: BoardSize::CLASSIC,
        };
        let (button, corner) = (
            ClickTarget::button(Rect::new(150, 180, 100, 40)),
            focus_target(board),
        );
        let sound = ClickEvidence {
            is_paused: false,
            focus: FocusState::Focused,
            is_in_window: true,
            is_screen_unchanged: true,
            is_target_known: true,
        };
        let unfocused = ClickEvidence {
            focus: FocusState::Unfocused,
            ..sound
        };
        assert!(permit_click(button, sound).is_ok() && permit_click(corner, unfocused).is_ok());
        assert!(permit_click(button, unfocused).is_err());
        for lacking in [
            ClickEvidence {
                focus: FocusState::KeyboardGrabbed,
                ..sound
            },
            ClickEvidence {
                is_paused: true,
                ..sound
            },
            ClickEvidence {
                is_in_window: false,
                ..sound
            },
            ClickEvidence {
                is_screen_unchanged: false,
                ..sound
            },
            ClickEvidence {
                is_target_known: false,
                ..sound
            },
        ] {
            assert!(
                permit_click(button, lacking).is_err() && permit_click(corner, lacking).is_err()
            );
        }
    }
}
