//! How the game has taken the keys so far: which it wants, how far apart, and whether it is silent. No I/O.

use std::time::Duration;

use crate::{
    bot::{event::SessionNotice, timing},
    config::{InputMethod, KeySet, PlaySettings},
    desktop::Key,
    game::Direction,
};

/// After two bursts in a row are cut short, none is sent for this many moves, and twice as many each time.
const INITIAL_BURST_BACKOFF_MOVES: u32 = 50;
/// The first moves change a page in ways that later ones do not, such as by lighting up an undo
/// button. So they are not hurried, lest a dropped key meet such a change.
const WARM_UP_MOVES: u32 = 3;

/// Keys in a row that the game has not answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnansweredKeys {
    pub count: u32,
    /// Until then, a frozen page may yet play the last of them.
    pub repeat_at: Duration,
}

/// Whether moves are made by drags.
#[derive(Clone, Copy, PartialEq)]
enum DragMode {
    Never,
    /// They are allowed once the user has swiped.
    AwaitingSwipe,
    /// The user has swiped. They will be tried if the next arrow has no answer.
    Allowed,
    /// So many have been answered. The first answer may have been a late one to the arrow, so it takes two.
    Probing(u32),
    Always,
}

/// The run's account of keys and their answers.
pub struct KeyResponseTracker {
    drag_mode: DragMode,
    key_set: KeySet,
    is_key_set_configured: bool,
    configured_drops_keys: Option<bool>,
    responses: u32,
    unanswered: Option<UnansweredKeys>,
    /// When the latest key went out.
    pressed_at: Duration,
    /// How long after the key before it.
    latest_gap: Duration,
    /// That gap for the first key of the silence.
    failed_gap: Duration,
    /// The least time from one key to the next.
    min_spacing: Duration,
    /// `None` until a key has been dropped.
    moves_since_drop: Option<u32>,
    /// Bursts in a row of which the game missed a key.
    truncated_bursts: u32,
    /// Moves to go before the next burst.
    burst_backoff_moves: u32,
}

impl KeyResponseTracker {
    pub fn new(settings: &PlaySettings) -> Self {
        let animation = settings.animation.unwrap_or(timing::DEFAULT_ANIMATION);
        Self {
            drag_mode: match settings.input {
                InputMethod::Auto if settings.keys != Some(KeySet::Wasd) => DragMode::AwaitingSwipe,
                InputMethod::Auto | InputMethod::Keys => DragMode::Never,
                InputMethod::Drags => DragMode::Always,
            },
            key_set: settings.keys.unwrap_or(KeySet::Arrows),
            is_key_set_configured: settings.keys.is_some(),
            configured_drops_keys: settings.drops_keys,
            responses: 0,
            unanswered: None,
            pressed_at: Duration::ZERO,
            latest_gap: Duration::ZERO,
            failed_gap: Duration::ZERO,
            min_spacing: if settings.drops_keys == Some(true) {
                animation
            } else {
                Duration::ZERO
            },
            moves_since_drop: None,
            truncated_bursts: 0,
            burst_backoff_moves: 0,
        }
    }

    /// Forgets what was learned, since the user has stated how the game takes keys. Keys with no answer still count.
    pub fn reconfigure(&mut self, settings: &PlaySettings) {
        *self = Self {
            unanswered: self.unanswered,
            pressed_at: self.pressed_at,
            responses: self.responses,
            ..Self::new(settings)
        };
    }

    pub fn key(&self, direction: Direction) -> Key {
        self.key_set.key(direction)
    }

    /// Whether the next move is to be a drag, and no key.
    pub fn wants_drag(&self) -> bool {
        matches!(self.drag_mode, DragMode::Probing(_) | DragMode::Always)
    }

    /// The tiles have moved after the user pressed a mouse button on the board.
    pub fn note_swipe(&mut self) {
        if self.drag_mode == DragMode::AwaitingSwipe && !self.has_responded() {
            self.drag_mode = DragMode::Allowed;
        }
    }

    /// When the latest key or drag went out.
    pub fn pressed_at(&self) -> Duration {
        self.pressed_at
    }

    pub fn unanswered(&self) -> Option<UnansweredKeys> {
        self.unanswered
    }

    pub fn has_responded(&self) -> bool {
        self.responses > 0
    }

    pub fn is_warmed_up(&self) -> bool {
        self.responses >= WARM_UP_MOVES
    }

    /// Whether the config says, or a repeated key has shown, that keys get lost.
    pub fn drops_keys(&self) -> bool {
        self.configured_drops_keys
            .unwrap_or(self.moves_since_drop.is_some())
    }

    /// The earliest time for the next key.
    pub fn ready_at(&self) -> Duration {
        self.pressed_at + self.min_spacing
    }

    /// Whether a key may follow another at once.
    pub fn accepts_bursts(&self) -> bool {
        let is_ready = self.is_warmed_up() && self.unanswered.is_none() && !self.wants_drag();
        is_ready && self.min_spacing.is_zero() && self.burst_backoff_moves == 0
    }

    /// Whether the arrows have only failed, and the config leaves the keys open.
    pub fn may_need_wasd(&self) -> bool {
        !self.is_key_set_configured
            && !self.has_responded()
            && self.key_set == KeySet::Arrows
            && self.drag_mode != DragMode::Always
    }

    /// The user has moved the tiles with one of W, A, S and D.
    pub fn switch_to_wasd(&mut self) {
        self.key_set = KeySet::Wasd;
        self.drag_mode = DragMode::Never;
    }

    /// A turn's first key, or its drag, has gone out.
    pub fn note_press(&mut self, now: Duration) {
        self.latest_gap = now - self.pressed_at;
        self.pressed_at = now;
    }

    /// The latest key changed nothing. A frozen page looks like that too, but when it thaws it plays
    /// every key that it was sent. So a repeat comes soon only where that would do no harm, and
    /// at once only where keys are known to get lost.
    pub fn note_unanswered(&mut self, is_repeat_harmless: bool) {
        match self.drag_mode {
            DragMode::Allowed if !self.has_responded() => {
                self.drag_mode = DragMode::Probing(0);
                return;
            }
            DragMode::Probing(_) => self.drag_mode = DragMode::AwaitingSwipe,
            _ => {}
        }
        let keys = self.unanswered.map_or(0, |silence| silence.count) + 1;
        if keys == 1 {
            self.failed_gap = self.latest_gap;
        }
        let wait = match (keys, is_repeat_harmless) {
            (1, true) if self.drops_keys() => Duration::ZERO,
            (1, true) => timing::HANG_TIMEOUT,
            _ => timing::RISKY_REPEAT_DELAY,
        };
        self.unanswered = Some(UnansweredKeys {
            count: keys,
            repeat_at: self.pressed_at + wait,
        });
    }

    /// The board has moved, or its overlay has gone, though not in prompt answer to a key.
    pub fn clear_unanswered(&mut self) {
        self.unanswered = None;
    }

    /// The game has answered the latest key in good time. Gives a notice if that taught something.
    pub fn note_response(&mut self) -> Option<SessionNotice> {
        self.responses = self.responses.saturating_add(1);
        self.burst_backoff_moves = self.burst_backoff_moves.saturating_sub(1);
        if let DragMode::Probing(answers) = self.drag_mode {
            let is_confirmed = answers > 0;
            self.drag_mode = if is_confirmed {
                DragMode::Always
            } else {
                DragMode::Probing(answers + 1)
            };
            return is_confirmed.then_some(SessionNotice::TakesDrags);
        }
        if self.unanswered.take().is_none() {
            self.moves_since_drop = self.moves_since_drop.map(|moves| moves.saturating_add(1));
            return None;
        }
        // One lost key may be chance. Two close together mean that the game was not ready.
        let is_habit = self.moves_since_drop.is_some_and(|moves| moves < 3)
            && self.configured_drops_keys != Some(false);
        self.moves_since_drop = Some(0);
        let spacing = (self.failed_gap * 5 / 4).min(timing::MAX_KEY_SPACING);
        if !is_habit || spacing <= self.min_spacing {
            return None;
        }
        self.min_spacing = spacing;
        Some(SessionNotice::DropsKeys(spacing))
    }

    /// The game played all the keys of a burst, or only some. Gives a notice if that taught something.
    pub fn note_burst(&mut self, is_whole: bool) -> Option<SessionNotice> {
        self.truncated_bursts = if is_whole {
            0
        } else {
            self.truncated_bursts + 1
        };
        let doublings = self.truncated_bursts.checked_sub(2)?;
        self.burst_backoff_moves = INITIAL_BURST_BACKOFF_MOVES << doublings.min(10);
        (doublings == 0).then_some(SessionNotice::DropsBursts)
    }
}
