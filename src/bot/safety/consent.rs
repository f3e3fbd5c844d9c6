//! Decides whether a key, click or drag may be sent, and where a click goes. It is given the
//! evidence, and does no I/O.
//!
//! The driver acts only on a permit, and only this file can make one. A permit does not expire, so
//! use it at once.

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

/// At most this many keys in a row are sent without an answer, even if the page is unchanged.
const MAX_UNANSWERED_KEYS: u32 = 4;
/// The bot gives up on a button after clicking it this often.
pub const MAX_CLICKS: u32 = 3;
/// The bot gives up on a button after this many attempts that a change of the screen cut short. It
/// is high because confetti may do that for some seconds.
pub const MAX_ABANDONED_CLICKS: u32 = 12;
/// An undetected button at a configured point is assumed to reach the board's width divided by this
/// to each side. With less, its hover effect would cancel the click. With more, a dialog that
/// appears there could go unnoticed.
const UNSEEN_BUTTON_WIDTH_DIVISOR: i32 = 4;
/// The same for its reach up and down, relative to the board's height.
const UNSEEN_BUTTON_HEIGHT_DIVISOR: i32 = 10;
/// How far inside the last cell's corner the pointer is parked: on the board, but off the numeral.
const PARKING_INSET_PX: i32 = 2;

/// Permission for one key press.
pub struct KeyPermit(Key);

impl KeyPermit {
    pub fn key(self) -> Key {
        self.0
    }
}

/// Permission for one drag.
pub struct DragPermit([Point; 2]);

impl DragPermit {
    /// Where the button is pressed, and where it is released.
    pub fn endpoints(self) -> [Point; 2] {
        self.0
    }
}

/// Permission for one click at the pointer's current position.
pub struct ClickPermit(());

/// A point on the desktop at which a click would have the intended effect, according to the latest
/// frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClickTarget {
    point: Point,
    /// The area that may change its appearance while the pointer is on the target.
    hover_area: Rect,
    /// A button or a label was detected there.
    is_seen: bool,
    /// The click is meant to give the game the focus, so it is allowed while the game lacks it.
    takes_focus: bool,
}

impl ClickTarget {
    pub fn point(self) -> Point {
        self.point
    }

    /// The area that may change its appearance while the pointer is on the target.
    pub fn hover_area(self) -> Rect {
        self.hover_area
    }

    /// Whether a button or a label was detected at the target.
    pub fn is_seen(self) -> bool {
        self.is_seen
    }

    pub fn is_on_same_button(self, other: Self) -> bool {
        is_pointer_near(self.point, other.point)
    }

    fn button(bounds: Rect) -> Self {
        Self {
            point: bounds.centre(),
            hover_area: bounds.grown(bounds.y.len()),
            is_seen: true,
            takes_focus: false,
        }
    }

    /// The target for a point from the config, given in `fractions` of the board's size.
    fn configured(fractions: [f32; 2], board: BoardBounds, screen: &EndScreen) -> Self {
        let point = board.outer.at(fractions);
        if let Some(bounds) = screen.element_bounds_at(point) {
            return Self {
                point,
                ..Self::button(bounds)
            };
        }
        let pixel = Rect::new(point.x, point.y, 1, 1);
        let hover_area = Rect {
            x: pixel
                .x
                .grown(board.outer.x.len() / UNSEEN_BUTTON_WIDTH_DIVISOR),
            y: pixel
                .y
                .grown(board.outer.y.len() / UNSEEN_BUTTON_HEIGHT_DIVISOR),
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
    /// Including its frame.
    pub outer: Rect,
    pub size: BoardSize,
}

impl BoardBounds {
    /// The board's bottom right corner, where a click only gives the focus and the pointer hides
    /// nothing.
    pub fn parking_point(self) -> Point {
        Point {
            x: self.inner.x.end - PARKING_INSET_PX,
            y: self.inner.y.end - PARKING_INSET_PX,
        }
    }

    /// The start and the end of a drag. Both lie where four cells meet, so that a pointer that
    /// shows in captures hides little.
    pub fn swipe_endpoints(self, direction: Direction) -> [Point; 2] {
        let gutters =
            |lines: usize| [1, lines / 2, lines - 1].map(|gutter| gutter as f32 / lines as f32);
        let [left, middle_x, right] = gutters(self.size.columns());
        let [top, middle_y, bottom] = gutters(self.size.rows());
        let [from, to] = match direction {
            Direction::Up => [[middle_x, bottom], [middle_x, top]],
            Direction::Right => [[left, middle_y], [right, middle_y]],
            Direction::Down => [[middle_x, top], [middle_x, bottom]],
            Direction::Left => [[right, middle_y], [left, middle_y]],
        };
        [self.inner.at(from), self.inner.at(to)]
    }
}

/// Why a permit was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PermitDenial {
    /// The evidence is still being gathered. Try again without telling the user.
    NotYet,
    /// The user should be told this reason.
    Pause(PauseReason),
}

/// How the bot knows which board a key will be played on.
#[derive(Clone, Copy)]
pub enum BoardFreshness {
    /// No frame so far will do, so another is needed.
    Stale,
    /// The board was seen this long ago.
    Seen(Duration),
    /// The key is part of a burst, and every board that the earlier keys can have made was
    /// analysed.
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
    /// The game has answered some key in this run.
    pub has_responded: bool,
    /// An unanswered key may simply have been dropped. That is not so in a terminal, or on a page
    /// that may be hanging.
    pub may_drop_keys: bool,
    /// The config says that the game drops keys.
    pub is_configured_to_drop_keys: bool,
    pub page: PageState,
}

/// Permits the key of a move, if the evidence shows that it will reach the game.
pub fn permit_move_key(key: Key, evidence: KeyEvidence) -> Result<KeyPermit, PermitDenial> {
    check_move(evidence)?;
    Ok(KeyPermit(key))
}

/// What is known about where a drag would go, beyond what a key needs.
#[derive(Clone, Copy)]
pub struct DragEvidence {
    /// The game's window is the topmost at both ends of the drag.
    pub is_in_window: bool,
    /// No button or dialog lies on the board.
    pub is_board_clear: bool,
    /// The user has let go of the mouse.
    pub is_mouse_free: bool,
}

/// Permits the drag of a move. It needs the evidence for a key as well as its own.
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

/// The checks that keys and drags share. After an unanswered key, they are much stricter.
fn check_move(evidence: KeyEvidence) -> Result<(), PermitDenial> {
    check_not_paused(evidence.is_paused)?;
    check_reaches_board(evidence.focus, evidence.board)?;
    let Some(unanswered) = evidence.unanswered else {
        return Ok(());
    };
    // Until a board has answered a key, it may be only a picture of a game.
    if !evidence.has_responded {
        return Err(PermitDenial::Pause(PauseReason::NeverAnswered));
    }
    if !evidence.may_drop_keys {
        return Err(PermitDenial::Pause(PauseReason::KeysUnanswered));
    }
    let may_only_be_late = evidence.now < unanswered.repeat_at;
    if evidence.focus == FocusState::Unknown && !evidence.is_configured_to_drop_keys {
        return Err(if may_only_be_late {
            PermitDenial::NotYet
        } else {
            PermitDenial::Pause(PauseReason::FocusUnknown)
        });
    }
    check_page_unchanged(evidence.page)?;
    if unanswered.count >= MAX_UNANSWERED_KEYS {
        return Err(PermitDenial::Pause(PauseReason::KeysUnanswered));
    }
    if may_only_be_late {
        return Err(PermitDenial::NotYet);
    }
    Ok(())
}

/// The configured restart key, if it suits the screen: the finished board has no button on it, and
/// is clear or under its loss screen. A win screen does not qualify, because it may offer to
/// continue in a way that the bot does not see.
pub fn suitable_restart_key(
    screen: &EndScreen,
    has_no_button: bool,
    settings: &PlaySettings,
) -> Option<Key> {
    let is_visible = if screen.is_recognised() {
        screen.kind() == EndScreenKind::Loss
    } else {
        screen.is_board_clear()
    };
    if has_no_button && is_visible {
        settings.restart_key
    } else {
        None
    }
}

/// Permits the restart key. It is usually a letter, which a text field would take, so the page must
/// be unchanged even though the last key was answered.
pub fn permit_restart_key(
    key: Key,
    is_paused: bool,
    focus: FocusState,
    board: BoardFreshness,
    page: PageState,
) -> Result<KeyPermit, PermitDenial> {
    check_not_paused(is_paused)?;
    check_reaches_board(focus, board)?;
    check_page_unchanged(page)?;
    Ok(KeyPermit(key))
}

fn check_not_paused(is_paused: bool) -> Result<(), PermitDenial> {
    if is_paused {
        Err(PermitDenial::Pause(PauseReason::ByUser))
    } else {
        Ok(())
    }
}

fn check_reaches_board(focus: FocusState, board: BoardFreshness) -> Result<(), PermitDenial> {
    if let Some(reason) = focus_pause_reason(focus) {
        return Err(PermitDenial::Pause(reason));
    }
    match board {
        BoardFreshness::Stale => Err(PermitDenial::NotYet),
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

/// Where to click to move the focus from the user's terminal back to a clear board that has
/// answered keys.
pub fn focus_target(board: BoardBounds) -> ClickTarget {
    let point = board.parking_point();
    ClickTarget {
        point,
        hover_area: Rect::new(point.x, point.y, 1, 1),
        is_seen: false,
        takes_focus: true,
    }
}

/// Where to click to continue after a win, on a screen that has been unchanged for `stable_for`.
/// `Ok(None)` if the bot cannot tell, and waiting longer will not help.
pub fn continue_target(
    screen: &EndScreen,
    stable_for: Duration,
    settings: &PlaySettings,
    board: BoardBounds,
) -> Result<Option<ClickTarget>, PermitDenial> {
    if screen.kind() != EndScreenKind::Win || stable_for < timing::OVERLAY_FADE {
        return Err(PermitDenial::NotYet);
    }
    let configured = settings
        .continue_at
        .map(|fractions| ClickTarget::configured(fractions, board, screen))
        .filter(|target| screen.allows_configured_click(target.point, LabelMeaning::Continue));
    match configured.or(screen.continue_button().map(ClickTarget::button)) {
        Some(_) if !may_click_on(screen, stable_for) => Err(PermitDenial::NotYet),
        Some(target) => Ok(Some(target)),
        None if screen.is_obstructed() => Err(PermitDenial::Pause(PauseReason::Hidden)),
        None if screen.offers_only_new_game() && stable_for < timing::CONTINUE_BUTTON_TIMEOUT => {
            Err(PermitDenial::NotYet)
        }
        // Confetti may hide a label for a moment.
        None if stable_for < timing::OVERLAY_DELAY => Err(PermitDenial::NotYet),
        None => Ok(None),
    }
}

/// Whether `screen` has been unchanged for long enough to click on. An unrecognised screen is
/// clicked only because the config says so, so the game's own gets time to appear first.
pub fn may_click_on(screen: &EndScreen, stable_for: Duration) -> bool {
    if screen.is_recognised() {
        stable_for >= timing::OVERLAY_FADE
    } else {
        stable_for >= timing::OVERLAY_DELAY
    }
}

/// A way to start a new game by a click.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RestartClickSource {
    /// At the config's `restart_at`.
    ConfiguredPoint,
    /// On the end screen's own button.
    ScreenButton,
    /// On the button that the page always has.
    PageButton,
}

/// Where a restart click of this `kind` goes, on a screen that has been unchanged for `stable_for`.
/// `None` if it does not suit the screen, or not yet.
pub fn restart_target(
    kind: RestartClickSource,
    screen: &EndScreen,
    stable_for: Duration,
    settings: &PlaySettings,
    board: BoardBounds,
) -> Option<ClickTarget> {
    if !may_click_on(screen, stable_for) {
        return None;
    }
    match kind {
        RestartClickSource::ConfiguredPoint => {
            let target = ClickTarget::configured(settings.restart_at?, board, screen);
            let is_allowed = screen.allows_configured_click(target.point, LabelMeaning::NewGame)
                || screen.is_board_clear() && !screen.is_recognised();
            is_allowed.then_some(target)
        }
        RestartClickSource::ScreenButton => screen.new_game_button().map(ClickTarget::button),
        RestartClickSource::PageButton => screen.page_new_game_button().map(ClickTarget::button),
    }
}

/// Where to click to confirm a restart that the bot asked for on the screen `before`. `None` until
/// such a dialog has faded in.
pub fn confirmation_target(
    screen: &EndScreen,
    stable_for: Duration,
    before: &EndScreen,
) -> Option<ClickTarget> {
    if stable_for < timing::OVERLAY_FADE {
        return None;
    }
    screen.confirm_button(before).map(ClickTarget::button)
}

/// What is known about where a click would go.
#[derive(Clone, Copy)]
pub struct ClickEvidence {
    /// The user has paused the bot.
    pub is_paused: bool,
    pub focus: FocusState,
    /// The game's window is the topmost at the target.
    pub is_in_window: bool,
    /// The tabs, the board and the target's surroundings look as they did when the target was
    /// picked.
    pub is_screen_unchanged: bool,
    /// A button was seen at the target, or it lies on the board, or the page there looks as it did
    /// during play.
    pub is_target_known: bool,
}

/// Permits a click on `target`, if the evidence shows that it will land on what was seen there.
pub fn permit_click(
    target: ClickTarget,
    evidence: ClickEvidence,
) -> Result<ClickPermit, PermitDenial> {
    check_not_paused(evidence.is_paused)?;
    match focus_pause_reason(evidence.focus) {
        Some(PauseReason::FocusElsewhere) if target.takes_focus => {}
        Some(reason) => return Err(PermitDenial::Pause(reason)),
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
                    now: NOW / 2,
                    ..DROPPED
                },
                Some(PermitDenial::NotYet),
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
    fn a_drag_needs_what_a_key_does_and_a_clear_board_and_a_free_mouse() {
        let bounds = Rect::new(0, 0, 400, 400);
        let drag = |key, drag| {
            permit_move_drag(
                Direction::Left,
                BoardBounds {
                    inner: bounds,
                    outer: bounds,
                    size: BoardSize::CLASSIC,
                },
                key,
                drag,
            )
            .ok()
        };
        let valid = DragEvidence {
            is_in_window: true,
            is_board_clear: true,
            is_mouse_free: true,
        };
        assert_eq!(
            drag(ANSWERED, valid).unwrap().endpoints(),
            [Point { x: 300, y: 200 }, Point { x: 100, y: 200 }]
        );
        assert!(
            drag(
                KeyEvidence {
                    focus: FocusState::Unfocused,
                    ..ANSWERED
                },
                valid
            )
            .is_none()
        );
        assert!(
            drag(
                ANSWERED,
                DragEvidence {
                    is_in_window: false,
                    ..valid
                }
            )
            .is_none()
        );
        assert!(
            drag(
                ANSWERED,
                DragEvidence {
                    is_board_clear: false,
                    ..valid
                }
            )
            .is_none()
        );
        assert!(
            drag(
                ANSWERED,
                DragEvidence {
                    is_mouse_free: false,
                    ..valid
                }
            )
            .is_none()
        );
    }

    #[test]
    fn a_click_needs_every_piece_of_its_evidence_and_only_the_first_may_take_the_focus() {
        let bounds = Rect::new(0, 0, 400, 400);
        let board = BoardBounds {
            inner: bounds,
            outer: bounds,
            size: BoardSize::CLASSIC,
        };
        let button = ClickTarget::button(Rect::new(150, 180, 100, 40));
        let corner = focus_target(board);
        let valid = ClickEvidence {
            is_paused: false,
            focus: FocusState::Focused,
            is_in_window: true,
            is_screen_unchanged: true,
            is_target_known: true,
        };
        let unfocused = ClickEvidence {
            focus: FocusState::Unfocused,
            ..valid
        };
        assert!(permit_click(button, valid).is_ok() && permit_click(corner, unfocused).is_ok());
        assert!(permit_click(button, unfocused).is_err());
        for lacking in [
            ClickEvidence {
                focus: FocusState::KeyboardGrabbed,
                ..valid
            },
            ClickEvidence {
                is_paused: true,
                ..valid
            },
            ClickEvidence {
                is_in_window: false,
                ..valid
            },
            ClickEvidence {
                is_screen_unchanged: false,
                ..valid
            },
            ClickEvidence {
                is_target_known: false,
                ..valid
            },
        ] {
            assert!(
                permit_click(button, lacking).is_err() && permit_click(corner, lacking).is_err()
            );
        }
    }
}
