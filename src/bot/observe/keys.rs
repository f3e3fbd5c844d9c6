//! Tracks how the game responds to input: which keys it takes, how far apart they must be, and
//! whether the latest went unanswered. No I/O.

use std::time::Duration;

use crate::{
    bot::{event::SessionNotice, timing},
    config::{InputMethod, KeySet, PlaySettings},
    desktop::Key,
    game::Direction,
};

/// For how many moves bursts are suspended at first. It doubles with each further burst that is cut
/// short.
const INITIAL_BURST_BACKOFF_MOVES: u32 = 50;
/// This many first moves are played without bursts or early detection. They change the page in ways
/// that later ones do not, such as by enabling an undo button, and a key dropped just then would
/// pause the bot.
const WARM_UP_MOVES: u32 = 3;
/// Bursts are suspended after this many in a row were cut short. One may be chance.
const TRUNCATED_BURSTS_TO_BACK_OFF: u32 = 2;
/// The backoff stops doubling after this many times, so that it cannot overflow.
const MAX_BACKOFF_DOUBLINGS: u32 = 10;
/// One dropped key may be chance. A second within this many moves means that the game was not ready
/// for it.
const DROP_WINDOW_MOVES: u32 = 3;
/// The new spacing of keys, relative to the gap at which one was dropped. Less would take more
/// drops to find a gap that works, and more would slow play for nothing.
const KEY_SPACING_PERCENT: u32 = 125;

/// Keys in a row that the game has not answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnansweredKeys {
    pub count: u32,
    /// The earliest time to repeat the last key. Until then, a frozen page may still play it.
    pub repeat_at: Duration,
}

/// Whether moves are made by drags.
#[derive(Clone, Copy, PartialEq)]
enum DragMode {
    Never,
    /// Drags become allowed once the user has swiped.
    AwaitingSwipe,
    /// The user has swiped. Drags will be tried if the next arrow key goes unanswered.
    Allowed,
    /// Drags are being tried, and this many were answered. It takes two, because the first answer
    /// may have been a late one to the arrow key.
    Probing(u32),
    Always,
}

/// What the run has learned from the keys it sent and the game's responses.
pub struct KeyResponseTracker {
    drag_mode: DragMode,
    key_set: KeySet,
    is_key_set_configured: bool,
    configured_drops_keys: Option<bool>,
    /// How many keys or drags were answered promptly.
    responses: u32,
    unanswered: Option<UnansweredKeys>,
    /// When the latest key was sent.
    pressed_at: Duration,
    /// The time between the latest key and the one before it.
    latest_gap: Duration,
    /// That gap for the first of the unanswered keys.
    failed_gap: Duration,
    /// The minimum time from one key to the next.
    min_spacing: Duration,
    /// `None` until a key has been dropped.
    moves_since_drop: Option<u32>,
    /// How many bursts in a row lost a key.
    truncated_bursts: u32,
    /// How many moves remain before the next burst is allowed.
    burst_backoff_moves: u32,
}

impl KeyResponseTracker {
    pub fn new(settings: &PlaySettings) -> Self {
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
                settings.animation.unwrap_or(timing::DEFAULT_ANIMATION)
            } else {
                Duration::ZERO
            },
            moves_since_drop: None,
            truncated_bursts: 0,
            burst_backoff_moves: 0,
        }
    }

    /// Forgets what was learned, after the user has changed the input settings. Keeps the counts of
    /// answered and unanswered keys.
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

    /// Whether the next move is to be a drag instead of a key.
    pub fn wants_drag(&self) -> bool {
        matches!(self.drag_mode, DragMode::Probing(_) | DragMode::Always)
    }

    /// Records that the tiles moved after the user pressed a mouse button on the board.
    pub fn note_swipe(&mut self) {
        if self.drag_mode == DragMode::AwaitingSwipe && !self.has_responded() {
            self.drag_mode = DragMode::Allowed;
        }
    }

    /// When the latest key or drag was sent.
    pub fn pressed_at(&self) -> Duration {
        self.pressed_at
    }

    pub fn unanswered(&self) -> Option<UnansweredKeys> {
        self.unanswered
    }

    /// Whether any key or drag has been answered promptly.
    pub fn has_responded(&self) -> bool {
        self.responses > 0
    }

    /// Whether enough moves have been answered for bursts and early detection.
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
        self.is_warmed_up()
            && self.unanswered.is_none()
            && !self.wants_drag()
            && self.min_spacing.is_zero()
            && self.burst_backoff_moves == 0
    }

    /// Whether no arrow key has been answered, and the config does not say which keys to use.
    pub fn may_need_wasd(&self) -> bool {
        !self.is_key_set_configured
            && !self.has_responded()
            && self.key_set == KeySet::Arrows
            && self.drag_mode != DragMode::Always
    }

    /// Uses W, A, S and D from now on, after the user has moved the tiles with one of them.
    pub fn switch_to_wasd(&mut self) {
        self.key_set = KeySet::Wasd;
        self.drag_mode = DragMode::Never;
    }

    /// Records that a turn's first key, or its drag, was sent.
    pub fn note_press(&mut self, now: Duration) {
        self.latest_gap = now - self.pressed_at;
        self.pressed_at = now;
    }

    /// Records that the latest key changed nothing, and decides when it may be repeated.
    ///
    /// The page may only be frozen, in which case it plays every key it was sent when it recovers.
    /// So the repeat comes soon only if playing the key twice is harmless, and at once only if the
    /// game is also known to drop keys.
    pub fn note_unanswered(&mut self, is_repeat_harmless: bool) {
        match self.drag_mode {
            DragMode::Allowed if !self.has_responded() => {
                self.drag_mode = DragMode::Probing(0);
                return;
            }
            DragMode::Probing(_) => self.drag_mode = DragMode::AwaitingSwipe,
            _ => {}
        }
        let count = self.unanswered.map_or(0, |unanswered| unanswered.count) + 1;
        if count == 1 {
            self.failed_gap = self.latest_gap;
        }
        let wait = match (count, is_repeat_harmless) {
            (1, true) if self.drops_keys() => Duration::ZERO,
            (1, true) => timing::HANG_TIMEOUT,
            _ => timing::RISKY_REPEAT_DELAY,
        };
        self.unanswered = Some(UnansweredKeys {
            count,
            repeat_at: self.pressed_at + wait,
        });
    }

    /// Forgets the unanswered keys, when the board has moved or its overlay has gone other than in
    /// prompt answer to a key.
    pub fn clear_unanswered(&mut self) {
        self.unanswered = None;
    }

    /// Records that the latest key was answered promptly. Returns a notice if that confirmed drags
    /// or widened the spacing of keys.
    pub fn note_response(&mut self) -> Option<SessionNotice> {
        self.responses = self.responses.saturating_add(1);
        self.burst_backoff_moves = self.burst_backoff_moves.saturating_sub(1);
        if let DragMode::Probing(responses) = self.drag_mode {
            let is_confirmed = responses > 0;
            self.drag_mode = if is_confirmed {
                DragMode::Always
            } else {
                DragMode::Probing(responses + 1)
            };
            return is_confirmed.then_some(SessionNotice::TakesDrags);
        }
        if self.unanswered.take().is_none() {
            self.moves_since_drop = self.moves_since_drop.map(|moves| moves.saturating_add(1));
            return None;
        }
        let is_recurring = self
            .moves_since_drop
            .is_some_and(|moves| moves < DROP_WINDOW_MOVES)
            && self.configured_drops_keys != Some(false);
        self.moves_since_drop = Some(0);
        let spacing = (self.failed_gap * KEY_SPACING_PERCENT / 100).min(timing::MAX_KEY_SPACING);
        if !is_recurring || spacing <= self.min_spacing {
            return None;
        }
        self.min_spacing = spacing;
        Some(SessionNotice::DropsKeys(spacing))
    }

    /// Records whether the game played every key of a burst. Returns a notice when a run of
    /// truncated bursts first suspends them.
    pub fn note_burst(&mut self, is_complete: bool) -> Option<SessionNotice> {
        self.truncated_bursts = if is_complete {
            0
        } else {
            self.truncated_bursts + 1
        };
        let doublings = self
            .truncated_bursts
            .checked_sub(TRUNCATED_BURSTS_TO_BACK_OFF)?;
        self.burst_backoff_moves =
            INITIAL_BURST_BACKOFF_MOVES << doublings.min(MAX_BACKOFF_DOUBLINGS);
        (doublings == 0).then_some(SessionNotice::DropsBursts)
    }
}
