//! Every duration of the play loop: first the fixed ones, then those learned from the game.

use std::{collections::VecDeque, ops::Range, time::Duration};

use crate::track::TransitionEvidence;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

// Capturing and polling.

/// Between frames while a move settles: half a screen refresh.
pub const FRAME_INTERVAL: Duration = ms(8);
/// Between frames while a new tile grows, and between polls of the user's keys.
pub const FAST_FRAME_INTERVAL: Duration = ms(4);
/// Between frames while the bot waits on a person, perhaps for minutes.
pub const IDLE_FRAME_INTERVAL: Duration = ms(40);
/// For this long after a person's move, frames are captured as often as while a move settles.
pub const USER_ACTIVE_WINDOW: Duration = ms(1000);
/// However slow a capture was, the browser gets the processor for this long before the next.
pub const MIN_SLEEP: Duration = ms(2);
/// A long wait checks this often whether it has been asked to stop.
pub const CANCEL_POLL_INTERVAL: Duration = ms(20);
/// Between attempts to get a permit for a key or a click.
pub const CONSENT_INTERVAL: Duration = ms(100);
/// A board is joined only if it reads the same twice, this far apart.
pub const JOIN_RECHECK_DELAY: Duration = ms(150);
/// Between captures of the whole window during play, unless bursts need one for each turn.
pub const PAGE_CAPTURE_INTERVAL: Duration = ms(500);
/// After a request to stop, a move under way gets this long to show, so that the summary matches
/// the game.
pub const CANCEL_GRACE_PERIOD: Duration = ms(700);
/// Between searches for another board, while the one that was joined has made no move.
pub const BOARD_SEARCH_INTERVAL: Duration = ms(1000);
/// Between requests that the display stay awake: well under the shortest time after which desktops
/// blank it.
pub const KEEP_AWAKE_INTERVAL: Duration = ms(10_000);
/// A delay of more than this is a stall, after which an earlier frame is no evidence. With less, a
/// busy machine would often capture twice; with more, a person's whole move could fit into it.
pub const MIN_STALL: Duration = ms(250);

// Interpreting frames.

/// How long a board that fits no expectation must stay unchanged before it is investigated.
pub const MISMATCH_DEBOUNCE: Duration = ms(250);
/// How long a board that no moves explain must stay unchanged before it is accepted.
pub const UNEXPLAINED_DEBOUNCE: Duration = ms(1200);
/// How long the result of a person's move must stay unchanged. Between a slide and its new tile,
/// two quick moves can look like one.
pub const HUMAN_MOVE_DEBOUNCE: Duration = ms(100);
/// How long the result of an undo must stay unchanged. Just before a merge shows, the board can
/// look like the previous one.
pub const UNDO_DEBOUNCE: Duration = ms(150);
/// For each period this long in which no frame could be explained, a person may have made one more
/// move.
pub const TIME_PER_UNSEEN_MOVE: Duration = ms(220);
/// After this long without an explained frame, a person may have made too many moves to infer.
pub const TRACKING_LOST_TIMEOUT: Duration = ms(800);
/// A page that hangs has nearly always recovered after this long.
pub const HANG_TIMEOUT: Duration = ms(3500);
/// How long a legible board that could be a half-drawn move must stay unchanged before it is
/// accepted.
pub const LONG_HANG_TIMEOUT: Duration = ms(10_000);
/// Longer than a caret stays dark when it blinks.
pub const CARET_BLINK: Duration = ms(1000);
/// Longer than the classic overlay takes to appear.
pub const OVERLAY_DELAY: Duration = ms(3000);
/// How long an overlay gets to fade in. Meanwhile, one button may show before its neighbour.
pub const OVERLAY_FADE: Duration = ms(800);
/// A win screen that has shown no continue button for this long is taken to have none.
pub const CONTINUE_BUTTON_TIMEOUT: Duration = ms(10_000);

// Sending input.

/// A key may be sent only if the board was seen at most this long ago.
pub const MAX_BOARD_AGE: Duration = ms(60);
/// A capture of the page counts as evidence for this long.
pub const MAX_PAGE_AGE: Duration = ms(1000);
/// A key whose repeat could do harm waits this long for a late answer.
pub const RISKY_REPEAT_DELAY: Duration = ms(6000);
/// A browser misses a click if the pointer arrives or leaves in the same instant.
pub const CLICK_PAUSE: Duration = ms(60);
/// Between the steps of a drag: one screen refresh, since a phone app does not take a jump for a
/// swipe.
pub const DRAG_STEP: Duration = ms(16);
/// After the user has moved the mouse, the bot leaves it alone until it has been still for this
/// long.
pub const MOUSE_IDLE_TIME: Duration = ms(2000);
/// How long a window manager may take to move the focus.
pub const FOCUS_TIMEOUT: Duration = ms(1000);
/// The user's button press on the board may begin a swipe, so no key is sent for this long after
/// it.
pub const MAX_SWIPE_DURATION: Duration = ms(1200);
/// A move that is noticed within this time of such a press may have been made by a swipe.
pub const SWIPE_ATTRIBUTION_WINDOW: Duration = ms(15_000);
/// How long a page may take to answer a click or the restart key.
pub const REACTION_TIMEOUT: Duration = ms(3000);
/// What the game does within this time of a click by the user counts as that click's effect. After
/// a win, the effect takes one more move to show.
pub const CLICK_EFFECT_WINDOW: Duration = ms(15_000);
/// A game that ignores its keys from the start is given up after this many times
/// `patience_s`, which leaves the user time to step in.
pub const UNRESPONSIVE_PATIENCE_FACTOR: u32 = 3;
/// The longest gap that is left between keys for a game that drops them.
pub const MAX_KEY_SPACING: Duration = ms(1000);

/// How long the cells that a move changed must be still: the weaker the match, the longer. The
/// shortest time spans one screen refresh.
pub fn settle_time(basis: TransitionEvidence) -> Duration {
    match basis {
        TransitionEvidence::Recognised => ms(20),
        TransitionEvidence::Read => ms(60),
        TransitionEvidence::Inferred => ms(300),
    }
}

// Estimating latency.

/// The classic game's time from a key to a settled board, assumed until one is measured.
pub const DEFAULT_ANIMATION: Duration = ms(350);
/// The classic game's slide. A key begins to show at least this long before its result does.
const SLIDE_DURATION: Duration = ms(100);
/// The time from a key to its answer, assumed until one is measured.
const DEFAULT_RESPONSE_TIME: Duration = ms(1000);
/// Response times are capped at this. A slower answer was held up by a hang, not by frame lag.
const MAX_RESPONSE_TIME: Duration = ms(3000);
/// How many of the latest moves the estimates are based on.
const MAX_SAMPLES: usize = 8;
/// After early detection has failed on this many moves in a row, it is mostly skipped, since each
/// failure delays its move.
const MAX_EARLY_MISSES: u32 = 4;
/// In how many of the latest eight moves the new tile must have been seen growing. A page that
/// draws 20 frames a second shows fewer than half of them growing, and on one that shows them all,
/// a disturbance may hide two.
const MIN_GROWTHS_SEEN: u32 = 6;
/// Where early detection keeps failing, it is tried once in this many moves, in case it works
/// again.
const EARLY_RETRY_MOVES: u32 = 8;
/// However fast the game has been, a key gets this long to show. Less would take a short stall for
/// a dropped key.
const MIN_RESPONSE_TIMEOUT: Duration = ms(400);
/// The lower bound of [`LatencyEstimator::max_pulse_time`]. Less could accept a slow animation
/// before its end.
const MIN_PULSE_TIME: Duration = ms(600);
/// The upper bound of [`LatencyEstimator::max_pulse_time`]. In a game with a pulsing tile, every
/// move may wait this long.
const MAX_PULSE_TIME: Duration = ms(1500);
/// The first capture comes at most this long after a key. Later would delay noticing that the game
/// has become faster.
const MAX_FIRST_CAPTURE_DELAY: Duration = ms(100);
/// The first capture comes after the animation time divided by this. Earlier ones cost processor
/// time and show nothing settled.
const FIRST_CAPTURE_DIVISOR: u32 = 3;
/// Early detection starts at this share of its fastest recent time. It errs early, so that it
/// follows a machine that speeds up.
const EARLY_START_PERCENT: u32 = 75;
/// A move may take this share of the time that recent ones took, without anything being wrong.
const SLOW_MOVE_PERCENT: u32 = 150;
/// Each move has a weight of one in this many in the running average of the animation time. More
/// weight would let one slow move distort it.
const ANIMATION_SMOOTHING: u32 = 4;

/// Estimates how quickly this game and this desktop show a move, from the latest moves.
pub struct LatencyEstimator {
    is_animation_configured: bool,
    /// The time from a key to a settled board.
    animation: Duration,
    /// The times from a key to the first frame that showed its result, oldest first.
    response_times: VecDeque<Duration>,
    /// The same for the moves that were detected in mid-animation.
    early_detection_times: VecDeque<Duration>,
    /// For how many moves in a row early detection has failed.
    early_misses: u32,
    /// One bit for each of the latest moves, set if its new tile was seen growing.
    growths_seen: u8,
}

impl LatencyEstimator {
    pub fn new(configured_animation: Option<Duration>) -> Self {
        Self {
            is_animation_configured: configured_animation.is_some(),
            animation: configured_animation.unwrap_or(DEFAULT_ANIMATION),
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

    /// The second longest recent response time, since the longest may be a hang. With one sample,
    /// that one; `None` with none.
    fn slow_response_time(&self) -> Option<Duration> {
        let mut times = Vec::from(self.response_times.clone());
        times.sort_unstable();
        times.get(times.len().saturating_sub(2)).copied()
    }

    /// From the shortest recent response time to a slow one; empty with fewer than three samples.
    pub fn usual_response_times(&self) -> Range<Duration> {
        let shortest = self.response_times.iter().min().copied();
        shortest.unwrap_or_default()..self.slow_response_time().unwrap_or_default()
    }

    /// How much later frames arrive here than on a fast desktop.
    pub fn frame_lag(&self) -> Duration {
        self.slow_response_time()
            .unwrap_or_default()
            .saturating_sub(DEFAULT_ANIMATION)
    }

    /// How long to wait for a key's result before the key counts as unanswered.
    pub fn response_timeout(&self) -> Duration {
        let slow = self.slow_response_time().unwrap_or(DEFAULT_RESPONSE_TIME);
        (2 * self.animation.max(slow)).max(MIN_RESPONSE_TIMEOUT)
    }

    /// How long after a key the frames cannot show it yet. A move seen before then is an earlier
    /// key's.
    pub fn min_response_time(&self) -> Duration {
        self.response_times
            .iter()
            .min()
            .map_or(Duration::ZERO, |time| time.saturating_sub(SLIDE_DURATION))
    }

    /// How long a board must read the same to be accepted although a tile keeps pulsing.
    pub fn max_pulse_time(&self) -> Duration {
        (self.animation * SLOW_MOVE_PERCENT / 100).clamp(MIN_PULSE_TIME, MAX_PULSE_TIME)
    }

    /// How long to wait after a key before checking whether the board has settled.
    pub fn first_capture_delay(&self) -> Duration {
        (self.animation / FIRST_CAPTURE_DIVISOR).min(MAX_FIRST_CAPTURE_DELAY)
    }

    /// How long to wait after a key before trying early detection.
    pub fn early_detection_delay(&self) -> Duration {
        self.early_detection_times
            .iter()
            .min()
            .map_or(Duration::ZERO, |&time| time * EARLY_START_PERCENT / 100)
            .max(self.min_response_time())
    }

    /// Until how long after a key to try early detection; zero if this move is to skip it.
    pub fn early_detection_timeout(&self) -> Duration {
        let is_worth_trying = self.early_misses < MAX_EARLY_MISSES
            || self.early_misses.is_multiple_of(EARLY_RETRY_MOVES);
        let slowest = self
            .early_detection_times
            .iter()
            .max()
            .copied()
            .unwrap_or_default();
        if is_worth_trying {
            self.animation.max(slowest * SLOW_MOVE_PERCENT / 100)
        } else {
            Duration::ZERO
        }
    }

    /// Records that a key's result first showed `time` after the key.
    pub fn note_response(&mut self, time: Duration) {
        push_sample(&mut self.response_times, time.min(MAX_RESPONSE_TIME));
    }

    /// Records that a move's result was detected in mid-animation, `time` after its key.
    pub fn note_early_detection(&mut self, time: Duration, was_growing: bool) {
        self.early_misses = 0;
        self.growths_seen = self.growths_seen << 1 | u8::from(was_growing);
        push_sample(&mut self.early_detection_times, time.min(MAX_KEY_SPACING));
    }

    /// Records that early detection failed for a move.
    pub fn note_early_miss(&mut self) {
        self.early_misses += 1;
        self.growths_seen <<= 1;
        self.early_detection_times.pop_front();
    }

    /// Records that the board settled `time` after a key.
    pub fn note_settled(&mut self, time: Duration) {
        if !self.is_animation_configured {
            // Capped, so that one freeze of the browser does not distort the average.
            let sample = time.min(self.animation * 2);
            self.animation =
                (self.animation * (ANIMATION_SMOOTHING - 1) + sample) / ANIMATION_SMOOTHING;
        }
    }
}

fn push_sample(times: &mut VecDeque<Duration>, time: Duration) {
    if times.len() == MAX_SAMPLES {
        times.pop_front();
    }
    times.push_back(time);
}

/// Once this many captures in a row have been slow, that is taken for the desktop's own speed. With
/// fewer, a run of stalls would pass for it; with more, a slow desktop would wait longer to start.
const SLOW_CAPTURES_TO_ADAPT: usize = 3;

/// Tells a capture that has stalled from one on a desktop that is always slow.
#[derive(Default)]
pub struct StallDetector {
    /// How long the latest captures took, oldest first. At first they are taken to be instant.
    durations: [Duration; SLOW_CAPTURES_TO_ADAPT],
}

impl StallDetector {
    /// Records a capture, and returns whether it took over [`MIN_STALL`] longer than a recent one.
    pub fn check_stalled(&mut self, capture: CaptureTimeBounds) -> bool {
        let duration = capture.ended - capture.began;
        let has_stalled = self
            .durations
            .iter()
            .any(|&recent| duration > recent + MIN_STALL);
        self.durations.rotate_left(1);
        self.durations[SLOW_CAPTURES_TO_ADAPT - 1] = duration;
        has_stalled
    }
}

/// The latest reading, and since when it has been the same.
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

    /// Records the reading of a frame taken during `capture`. Returns how long it has certainly
    /// been the same, which never includes the time that captures took at either end.
    pub fn update(&mut self, reading: T, capture: CaptureTimeBounds) -> Duration {
        let since = match &self.0 {
            Some((previous, since)) if *previous == reading => *since,
            _ => capture.ended,
        };
        self.0 = Some((reading, since));
        capture.began.saturating_sub(since)
    }
}

/// When a frame was taken: at some moment between these two.
#[derive(Clone, Copy, Debug)]
pub struct CaptureTimeBounds {
    pub began: Duration,
    pub ended: Duration,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_responses(millis: &[u64]) -> LatencyEstimator {
        let mut timing = LatencyEstimator::new(None);
        for &time in millis {
            timing.note_response(ms(time));
        }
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
    fn slow_captures_are_stalls_until_they_are_the_rule() {
        let mut detector = StallDetector::default();
        let stalls = [10, 3000, 10, 200, 900, 900, 900, 900, 5000].map(|millis| {
            detector.check_stalled(CaptureTimeBounds {
                began: ms(0),
                ended: ms(millis),
            })
        });
        assert_eq!(
            stalls,
            [false, true, false, false, true, true, true, false, true]
        );
    }

    #[test]
    fn late_frames_delay_early_detection_until_the_key_can_show() {
        assert_eq!(
            after_responses(&[750, 800]).early_detection_delay(),
            ms(650)
        );
    }
}
