//! How the game has taken the keys so far: which it wants, how far apart, and whether it is silent. No I/O.

use std::time::Duration;

use super::{Input, KeySet, Notice, Settings, timing};
use crate::{desktop::Key, game::Direction};

/// After two bursts in a row are cut short, none is sent for this many moves, and twice as many each time.
const FIRST_BURST_PAUSE: u32 = 50;
/// The first moves change a page in ways that later ones do not, such as by lighting up an undo
/// button. So they are not hurried, lest a dropped key meet such a change.
const WARM_UP_MOVES: u32 = 3;

/// Keys in a row that the game has not answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Silence {
    pub keys: u32,
    /// Until then, a frozen page may yet play the last of them.
    pub repeat_at: Duration,
}

/// Whether moves are made by drags.
#[derive(Clone, Copy, PartialEq)]
enum Dragging {
    Never,
    /// They are allowed once the user has swiped.
    AwaitingSwipe,
    /// The user has swiped. They will be tried if the next arrow has no answer.
    Allowed,
    /// So many have been answered. The first answer may have been a late one to the arrow, so it takes two.
    OnTrial(u32),
    Always,
}

/// The run's account of keys and their answers.
pub struct KeyLedger {
    dragging: Dragging,
    set: KeySet,
    is_set_stated: bool,
    stated_drops: Option<bool>,
    answers: u32,
    silence: Option<Silence>,
    /// When the latest key went out.
    pressed_at: Duration,
    /// How long after the key before it.
    latest_gap: Duration,
    /// That gap for the first key of the silence.
    failed_gap: Duration,
    /// The least time from one key to the next.
    spacing: Duration,
    /// `None` until a key has been dropped.
    moves_since_drop: Option<u32>,
    /// Bursts in a row of which the game missed a key.
    cut_bursts: u32,
    /// Moves to go before the next burst.
    burst_pause: u32,
}

impl KeyLedger {
    pub fn new(settings: &Settings) -> Self {
        let animation = settings.animation.unwrap_or(timing::USUAL_ANIMATION);
        Self {
            dragging: match settings.input {
                Input::Auto if settings.keys != Some(KeySet::Wasd) => Dragging::AwaitingSwipe,
                Input::Auto | Input::Keys => Dragging::Never,
                Input::Drags => Dragging::Always,
            },
            set: settings.keys.unwrap_or(KeySet::Arrows),
            is_set_stated: settings.keys.is_some(),
            stated_drops: settings.drops_keys,
            answers: 0,
            silence: None,
            pressed_at: Duration::ZERO,
            latest_gap: Duration::ZERO,
            failed_gap: Duration::ZERO,
            spacing: if settings.drops_keys == Some(true) { animation } else { Duration::ZERO },
            moves_since_drop: None,
            cut_bursts: 0,
            burst_pause: 0,
        }
    }

    /// Forgets what was learned, since the user has stated how the game takes keys. Keys with no answer still count.
    pub fn restate(&mut self, settings: &Settings) {
        *self =
            Self { silence: self.silence, pressed_at: self.pressed_at, answers: self.answers, ..Self::new(settings) };
    }

    pub fn key(&self, direction: Direction) -> Key {
        self.set.key(direction)
    }

    /// Whether the next move is to be a drag, and no key.
    pub fn wants_drag(&self) -> bool {
        matches!(self.dragging, Dragging::OnTrial(_) | Dragging::Always)
    }

    /// The tiles have moved after the user pressed a mouse button on the board.
    pub fn note_swipe(&mut self) {
        if self.dragging == Dragging::AwaitingSwipe && !self.has_answered() {
            self.dragging = Dragging::Allowed;
        }
    }

    /// When the latest key or drag went out.
    pub fn pressed_at(&self) -> Duration {
        self.pressed_at
    }

    pub fn silence(&self) -> Option<Silence> {
        self.silence
    }

    pub fn has_answered(&self) -> bool {
        self.answers > 0
    }

    pub fn is_warmed_up(&self) -> bool {
        self.answers >= WARM_UP_MOVES
    }

    /// Whether the config says, or a repeated key has shown, that keys get lost.
    pub fn loses_keys(&self) -> bool {
        self.stated_drops.unwrap_or(self.moves_since_drop.is_some())
    }

    /// The earliest time for the next key.
    pub fn ready_at(&self) -> Duration {
        self.pressed_at + self.spacing
    }

    /// Whether a key may follow another at once.
    pub fn takes_bursts(&self) -> bool {
        let is_ready = self.is_warmed_up() && self.silence.is_none() && !self.wants_drag();
        is_ready && self.spacing.is_zero() && self.burst_pause == 0
    }

    /// Whether the arrows have only failed, and the config leaves the keys open.
    pub fn may_want_letters(&self) -> bool {
        !self.is_set_stated && !self.has_answered() && self.set == KeySet::Arrows && self.dragging != Dragging::Always
    }

    /// The user has moved the tiles with one of W, A, S and D.
    pub fn take_up_letters(&mut self) {
        self.set = KeySet::Wasd;
        self.dragging = Dragging::Never;
    }

    /// A turn's first key, or its drag, has gone out.
    pub fn note_press(&mut self, now: Duration) {
        self.latest_gap = now - self.pressed_at;
        self.pressed_at = now;
    }

    /// The latest key changed nothing. A frozen page looks like that too, but when it thaws it plays
    /// every key that it was sent. So a repeat comes soon only where that would do no harm, and
    /// at once only where keys are known to get lost.
    pub fn note_silence(&mut self, is_repeat_harmless: bool) {
        match self.dragging {
            Dragging::Allowed if !self.has_answered() => {
                self.dragging = Dragging::OnTrial(0);
                return;
            }
            Dragging::OnTrial(_) => self.dragging = Dragging::AwaitingSwipe,
            _ => {}
        }
        let keys = self.silence.map_or(0, |silence| silence.keys) + 1;
        if keys == 1 {
            self.failed_gap = self.latest_gap;
        }
        let wait = match (keys, is_repeat_harmless) {
            (1, true) if self.loses_keys() => Duration::ZERO,
            (1, true) => timing::HANG,
            _ => timing::CAUTIOUS_REPEAT,
        };
        self.silence = Some(Silence { keys, repeat_at: self.pressed_at + wait });
    }

    /// The board has moved, or its overlay has gone, though not in prompt answer to a key.
    pub fn end_silence(&mut self) {
        self.silence = None;
    }

    /// The game has answered the latest key in good time. Gives a notice if that taught something.
    pub fn note_answer(&mut self) -> Option<Notice> {
        self.answers = self.answers.saturating_add(1);
        self.burst_pause = self.burst_pause.saturating_sub(1);
        if let Dragging::OnTrial(answers) = self.dragging {
            let is_confirmed = answers > 0;
            self.dragging = if is_confirmed { Dragging::Always } else { Dragging::OnTrial(answers + 1) };
            return is_confirmed.then_some(Notice::TakesDrags);
        }
        if self.silence.take().is_none() {
            self.moves_since_drop = self.moves_since_drop.map(|moves| moves.saturating_add(1));
            return None;
        }
        // One lost key may be chance. Two close together mean that the game was not ready.
        let is_habit = self.moves_since_drop.is_some_and(|moves| moves < 3) && self.stated_drops != Some(false);
        self.moves_since_drop = Some(0);
        let spacing = (self.failed_gap * 5 / 4).min(timing::LONGEST_SPACING);
        if !is_habit || spacing <= self.spacing {
            return None;
        }
        self.spacing = spacing;
        Some(Notice::DropsKeys(spacing))
    }

    /// The game played all the keys of a burst, or only some. Gives a notice if that taught something.
    pub fn note_burst(&mut self, is_whole: bool) -> Option<Notice> {
        self.cut_bursts = if is_whole { 0 } else { self.cut_bursts + 1 };
        let doublings = self.cut_bursts.checked_sub(2)?;
        self.burst_pause = FIRST_BURST_PAUSE << doublings.min(10);
        (doublings == 0).then_some(Notice::DropsBursts)
    }
}
