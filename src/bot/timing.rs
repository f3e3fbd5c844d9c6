//! Every duration of the play loop: first the fixed ones, then those learned from the game.

use std::{collections::VecDeque, time::Duration};

use crate::track::MatchBasis;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

// Looking.

/// Between frames while a move settles: half a screen refresh.
pub const FRAME_INTERVAL: Duration = ms(8);
/// Between frames while a new tile grows, and between looks at the user's keys.
pub const FAST_FRAME_INTERVAL: Duration = ms(4);
/// Between frames while the bot waits on a person, perhaps for minutes.
pub const IDLE_FRAME_INTERVAL: Duration = ms(40);
/// For this long after a person's move, frames come as quickly as while a move settles.
pub const USER_ACTIVE_WINDOW: Duration = ms(1000);
/// However slow a look was, the browser gets the processor for this long before the next.
pub const MIN_SLEEP: Duration = ms(2);
/// A long wait checks this often whether it has been asked to stop.
pub const CANCEL_POLL_INTERVAL: Duration = ms(20);
/// Between tries to get consent for a key or a click.
pub const CONSENT_INTERVAL: Duration = ms(100);
/// A board is joined only if it reads the same twice, this far apart.
pub const JOIN_RECHECK_DELAY: Duration = ms(150);
/// Between pictures of the page during play, unless bursts need one for each look.
pub const PAGE_CAPTURE_INTERVAL: Duration = ms(500);
/// After a request to stop, a move under way gets this long, so that the summary is the game's.
pub const CANCEL_GRACE_PERIOD: Duration = ms(700);
/// Between searches for another board, while the one that was joined has made no move.
pub const BOARD_SEARCH_INTERVAL: Duration = ms(1000);
/// Between requests that the display stay awake: well under the shortest time after which desktops blank it.
pub const KEEP_AWAKE_INTERVAL: Duration = ms(10_000);

// Judging.

/// A picture that fits no expectation is investigated after standing for this long.
pub const MISMATCH_DEBOUNCE: Duration = ms(250);
/// A board that no moves explain has only its stillness to vouch for it.
pub const UNEXPLAINED_DEBOUNCE: Duration = ms(1200);
/// What a person's move leads to must stand this long. Between a slide and its new tile, two quick moves can look
/// like one.
pub const HUMAN_MOVE_DEBOUNCE: Duration = ms(100);
/// Likewise an undo: just before a merge shows, the board can look like the one before.
pub const UNDO_DEBOUNCE: Duration = ms(150);
/// For each stretch this long in which no frame made sense, a person may have made one more move.
pub const TIME_PER_UNSEEN_MOVE: Duration = ms(220);
/// After this long, too many moves may have gone by for the rules to bridge them.
pub const TRACKING_LOST_TIMEOUT: Duration = ms(800);
/// A page that hangs has nearly always come back by then.
pub const HANG_TIMEOUT: Duration = ms(3500);
/// A legible board that could be half a move is believed after standing for this long.
pub const LONG_HANG_TIMEOUT: Duration = ms(10_000);
/// Longer than a caret stays dark when it blinks.
pub const CARET_BLINK: Duration = ms(1000);
/// Longer than the classic overlay takes to appear.
pub const OVERLAY_DELAY: Duration = ms(3000);
/// While an overlay fades in, one button may show before its neighbour.
pub const OVERLAY_FADE: Duration = ms(800);
/// A win screen that has shown no way on for this long has none.
pub const CONTINUE_BUTTON_TIMEOUT: Duration = ms(10_000);

// Acting.

/// A look at the board is evidence for a key for this long.
pub const MAX_BOARD_AGE: Duration = ms(60);
/// Likewise a look at the page.
pub const MAX_PAGE_AGE: Duration = ms(1000);
/// A key whose repeat could do harm waits this long for a late answer.
pub const RISKY_REPEAT_DELAY: Duration = ms(6000);
/// A browser misses a click if the pointer arrives or leaves in the same instant.
pub const CLICK_PAUSE: Duration = ms(60);
/// Between the steps of a drag: a screen refresh, since a phone app takes a jump for no swipe.
pub const DRAG_STEP: Duration = ms(16);
/// A mouse that the user has moved is theirs until it has been still for this long.
pub const MOUSE_IDLE_TIME: Duration = ms(2000);
/// How long a window manager may take to move the focus.
pub const FOCUS_TIMEOUT: Duration = ms(1000);
/// A press of the user's on the board may begin a swipe, so for this long no key follows it.
pub const MAX_SWIPE_DURATION: Duration = ms(1200);
/// A move that is noticed within this time of such a press may have been made by a swipe.
pub const SWIPE_ATTRIBUTION_WINDOW: Duration = ms(15_000);
/// How long a page may take to answer a click or the restart key.
pub const REACTION_TIMEOUT: Duration = ms(3000);
/// What the game does within this time of a click by the user is that click's outcome. After a win it takes one more
/// move to show.
pub const CLICK_EFFECT_WINDOW: Duration = ms(15_000);
/// A game that ignores its keys from the start is given up after this many times
/// `patience_s`, which leaves the user time to step in.
pub const UNRESPONSIVE_PATIENCE_FACTOR: u32 = 3;
/// The most that is ever left between keys for a game that drops them.
pub const MAX_KEY_SPACING: Duration = ms(1000);

/// How long the cells that a move changed must be still. The least spans a screen refresh.
pub fn settle_time(proof: MatchBasis) -> Duration {
    match proof {
        MatchBasis::Recognised => ms(20),
        MatchBasis::Read => ms(60),
        MatchBasis::Inferred => ms(300),
    }
}

/// The classic game's time from a key to a still picture, assumed until one is measured.
pub const DEFAULT_ANIMATION: Duration = ms(350);
/// The classic game's slide. A key begins to show at least this long before its result does.
const SLIDE_DURATION: Duration = ms(100);
/// The time from a key to its answer, assumed until one is measured.
const DEFAULT_RESPONSE_TIME: Duration = ms(1000);
/// An answer that took longer was held up by a hang, not by late frames.
const MAX_RESPONSE_TIME: Duration = ms(3000);
/// How many of the latest moves say how long the next will take.
const MAX_SAMPLES: usize = 8;
const MAX_EARLY_MISSES: u32 = 4;
/// Of the latest eight moves. A page that draws 20 frames a second shows fewer than half of its new tiles growing, and
/// on one that shows them all, a disturbance may hide two.
const MIN_GROWTHS_SEEN: u32 = 6;

/// How quick this game and this desktop are.
pub struct LatencyEstimator {
    is_animation_configured: bool,
    /// From a key to a still picture.
    animation: Duration,
    /// From a key to the first frame that showed its result, the latest last.
    response_times: VecDeque<Duration>,
    /// The same for the moves that a glimpse told.
    early_detection_times: VecDeque<Duration>,
    /// Moves in a row that no glimpse told.
    early_misses: u32,
    /// A bit for each of the latest moves, set if a glimpse saw its new tile growing.
    growths_seen: u8,
}

impl LatencyEstimator {
    pub fn new(stated_animation: Option<Duration>) -> Self {
        Self {
            is_animation_configured: stated_animation.is_some(),
            animation: stated_animation.unwrap_or(DEFAULT_ANIMATION),
            response_times: VecDeque::new(),
            early_detection_times: VecDeque::new(),
            early_misses: 0,
            growths_seen: u8::MAX,
        }
    }

    /// Whether new tiles can be relied on to be seen growing.
    pub fn animates_spawns(&self) -> bool {
        self.growths_seen.count_ones() >= MIN_GROWTHS_SEEN
    }

    /// How long an answer may well take: the second longest of late, since one may be a hang.
    fn slow_response_time(&self) -> Option<Duration> {
        let mut times = Vec::from(self.response_times.clone());
        times.sort_unstable();
        times.get(times.len().saturating_sub(2)).copied()
    }

    /// How much later than on a quick desktop the frames come here.
    pub fn frame_lag(&self) -> Duration {
        self.slow_response_time()
            .unwrap_or_default()
            .saturating_sub(DEFAULT_ANIMATION)
    }

    /// How long after a key an unchanged picture may still be a slow answer.
    pub fn response_timeout(&self) -> Duration {
        (2 * self
            .animation
            .max(self.slow_response_time().unwrap_or(DEFAULT_RESPONSE_TIME)))
        .max(ms(400))
    }

    /// How long after a key the frames cannot show it yet. A move in one of those is some earlier key's.
    pub fn min_response_time(&self) -> Duration {
        self.response_times
            .iter()
            .min()
            .map_or(Duration::ZERO, |time| time.saturating_sub(SLIDE_DURATION))
    }

    /// A tile that pulses for ever is accepted once it has read the same for this long.
    pub fn max_pulse_time(&self) -> Duration {
        (self.animation * 3 / 2).clamp(ms(600), ms(1500))
    }

    /// How long after a key nothing is at rest yet.
    pub fn first_capture_delay(&self) -> Duration {
        (self.animation / 3).min(ms(100))
    }

    /// How long after a key there is nothing to glimpse. It errs early, so that it follows a machine that speeds up.
    pub fn early_detection_delay(&self) -> Duration {
        self.early_detection_times
            .iter()
            .min()
            .map_or(Duration::ZERO, |&time| time * 3 / 4)
            .max(self.min_response_time())
    }

    /// How long after a key to try glimpses. Where they keep failing, only every eighth move does.
    pub fn early_detection_timeout(&self) -> Duration {
        let is_worth_trying =
            self.early_misses < MAX_EARLY_MISSES || self.early_misses.is_multiple_of(8);
        let slowest = self
            .early_detection_times
            .iter()
            .max()
            .copied()
            .unwrap_or_default();
        if is_worth_trying {
            self.animation.max(slowest * 3 / 2)
        } else {
            Duration::ZERO
        }
    }

    /// A key's result first showed this long after it.
    pub fn note_response(&mut self, time: Duration) {
        push_sample(&mut self.response_times, time.min(MAX_RESPONSE_TIME));
    }

    /// A glimpse told a move's result this long after its key.
    pub fn note_early_detection(&mut self, time: Duration, was_growing: bool) {
        self.early_misses = 0;
        self.growths_seen = self.growths_seen << 1 | u8::from(was_growing);
        push_sample(&mut self.early_detection_times, time.min(MAX_KEY_SPACING));
        self.note_response(time);
    }

    pub fn note_early_miss(&mut self) {
        self.early_misses += 1;
        self.growths_seen <<= 1;
        self.early_detection_times.pop_front();
    }

    /// The picture came to rest this long after a key.
    pub fn note_settled(&mut self, time: Duration) {
        if !self.is_animation_configured {
            // Capped, so that one freeze of the browser is not taken for its habit.
            self.animation = (self.animation * 3 + time.min(self.animation * 2)) / 4;
        }
    }
}

fn push_sample(times: &mut VecDeque<Duration>, time: Duration) {
    if times.len() == MAX_SAMPLES {
        times.pop_front();
    }
    times.push_back(time);
}

/// A reading that has held since some time.
pub struct Debounced<T>(Option<(T, Duration)>);

impl<T> Default for Debounced<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> Debounced<T> {
    pub fn latest(&self) -> Option<&T> {
        self.0.as_ref().map(|(reading, _)| reading)
    }

    /// Notes the reading of a frame that was taken during `capture`, and gives how long it has
    /// surely held. A slow capture never counts towards that.
    pub fn update(&mut self, reading: T, capture: CaptureInterval) -> Duration {
        let since = self
            .0
            .take()
            .filter(|(old, _)| *old == reading)
            .map_or(capture.ended, |(_, since)| since);
        self.0 = Some((reading, since));
        capture.began.saturating_sub(since)
    }
}

/// When a frame was taken: at some moment between these two.
#[derive(Clone, Copy, Debug)]
pub struct CaptureInterval {
    pub began: Duration,
    pub ended: Duration,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_responses(millis: &[u64]) -> LatencyEstimator {
        let mut timing = LatencyEstimator::new(None);
        millis
            .iter()
            .for_each(|&time| timing.note_response(ms(time)));
        timing
    }

    #[test]
    fn late_frames_lengthen_the_wait_for_an_answer_and_one_hang_does_not() {
        let hung_once = after_responses(&[180, 180, 2500, 180]);
        assert_eq!(
            (hung_once.response_timeout(), hung_once.frame_lag()),
            (ms(700), ms(0))
        );
        let late = after_responses(&[180, 900, 950]);
        assert_eq!(
            (late.response_timeout(), late.frame_lag()),
            (ms(1800), ms(550))
        );
        assert_eq!(after_responses(&[]).response_timeout(), ms(2000));
    }

    #[test]
    fn late_frames_are_not_looked_at_before_the_key_can_show() {
        assert_eq!(
            after_responses(&[750, 800]).early_detection_delay(),
            ms(650)
        );
    }
}
