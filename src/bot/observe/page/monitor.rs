//! Compares the page with a baseline: a capture from when keys last reached the game.

use std::time::Duration;

use super::{WindowCapture, change_mask::SelfChangingAreas};
use crate::{
    bot::timing,
    vision::{Point, Rect, frame_diff::pixels_within},
};

/// A page that changes this often without becoming stable has a blinking caret. The last frames of
/// a score's animation change it less often.
const MIN_CARET_TOGGLES: u32 = 4;
/// The fraction of the toolbar that may change: more than a clock does, and less than a focused
/// address bar or another tab.
const TOOLBAR_CHANGE_THRESHOLD: f32 = 0.02;
/// The page must be unchanged within the board's width divided by this of a point to click. A
/// larger area would take in unrelated changes, such as the score.
const CLICK_AREA_DIVISOR: i32 = 40;

/// What the page shows about where keys go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PageState {
    /// The page has not been watched for long enough, or not recently.
    Unknown,
    /// The page looks as it did when keys last reached the game.
    Unchanged,
    /// The toolbar differs, as when the address bar has the focus or another tab is open.
    ToolbarChanged,
    /// The page shows a change that playing the game does not explain.
    Changed,
}

/// A capture taken during play. It becomes the baseline once a later key is answered.
struct UnconfirmedCapture {
    capture: WindowCapture,
    /// The runs that changed since the previous capture; `None` if the two cannot be compared.
    changes: Option<Vec<Rect>>,
    /// The changes are unknown, or playing the game does not explain them.
    is_suspect: bool,
}

/// The result of comparing the page with the baseline repeatedly, after an unanswered key.
struct PageChangeWatch {
    state: PageState,
    /// How many unmasked pixels differ from the baseline.
    changed_pixels: i32,
    /// When `state` or `changed_pixels` last changed.
    since: Duration,
    /// How often they have changed without becoming stable in between, as with a blinking caret.
    toggles: u32,
    /// The time of the latest capture.
    latest_at: Duration,
}

impl PageChangeWatch {
    fn is_stable(&self) -> bool {
        self.latest_at >= self.since + timing::CARET_BLINK
    }
}

/// Keeps the captures of the page that keys are known to have reached, and compares new ones with
/// them.
#[derive(Default)]
pub struct PageMonitor {
    /// The latest capture after which a key reached the game.
    baseline: Option<WindowCapture>,
    /// The baseline before that. A sign that flickers now and then is unlikely to be dark in both.
    previous_baseline: Option<WindowCapture>,
    /// Taken when the run's first key was answered, and kept until the baseline is newer. Where
    /// frames lag, earlier captures show the window as it was before it had the focus.
    at_first_response: Option<WindowCapture>,
    /// A key has been sent since this capture. If it is answered, this becomes the baseline.
    awaiting_response: Option<UnconfirmedCapture>,
    /// No key has been sent since this capture.
    awaiting_key: Option<UnconfirmedCapture>,
    /// Play has been disturbed since the baseline was taken.
    is_disturbed: bool,
    /// See [`Self::note_return_to_game`].
    has_returned_to_game: bool,
    change_mask: SelfChangingAreas,
    toolbar: PeakToolbarChange,
    tab_strip: PeakToolbarChange,
    watch: Option<PageChangeWatch>,
}

impl PageMonitor {
    /// Forgets everything, and takes a capture from when the game was joined as the baseline.
    pub fn reset_to(&mut self, capture: WindowCapture) {
        *self = Self {
            baseline: Some(capture),
            ..Self::default()
        };
    }

    fn newest(&self) -> Option<&WindowCapture> {
        self.awaiting_key
            .as_ref()
            .or(self.awaiting_response.as_ref())
            .map(|unconfirmed| &unconfirmed.capture)
            .or(self.baseline.as_ref())
    }

    /// When the newest capture of play was taken; zero if there is none.
    pub fn last_capture_at(&self) -> Duration {
        self.newest().map_or(Duration::ZERO, |capture| capture.at)
    }

    /// Records a capture taken during a move.
    pub fn note_capture(&mut self, capture: WindowCapture) {
        let earlier = self
            .newest()
            .filter(|earlier| earlier.board == capture.board);
        let changes = earlier.and_then(|earlier| capture.changes_since(earlier));
        let is_suspect = earlier.zip(changes.as_ref()).is_none_or(|(earlier, runs)| {
            !self.change_mask.explains(
                &self.change_mask.unmasked(runs),
                &capture,
                earlier.score != capture.score,
            )
        });
        self.awaiting_key = Some(UnconfirmedCapture {
            capture,
            changes,
            is_suspect,
        });
    }

    /// Whether play has gone on normally since the last answered key, and no capture shows anything
    /// like a new text field.
    pub fn is_undisturbed(&self) -> bool {
        !self.is_disturbed
            && [&self.awaiting_key, &self.awaiting_response]
                .into_iter()
                .flatten()
                .all(|unconfirmed| !unconfirmed.is_suspect)
    }

    /// Records that a key was sent.
    pub fn note_key(&mut self) {
        self.awaiting_response = self.awaiting_key.take().or(self.awaiting_response.take());
        self.watch = None;
        self.has_returned_to_game = false;
    }

    /// Records that the game is back in sight since the last key. The tab that hid it may stay in
    /// the toolbar, where its title is too small a change to count as the toolbar's own.
    pub fn note_return_to_game(&mut self) {
        self.has_returned_to_game = true;
    }

    /// Records that the latest key was answered promptly. That makes the capture from before that
    /// key the baseline.
    pub fn note_response(&mut self) {
        let Some(UnconfirmedCapture {
            capture, changes, ..
        }) = self.awaiting_response.take()
        else {
            return;
        };
        let has_scored = self
            .baseline
            .as_ref()
            .is_some_and(|baseline| baseline.score != capture.score);
        match changes {
            Some(runs) => self
                .change_mask
                .learn(&runs, Rect::of_frame(&capture.frame), has_scored),
            None => self.change_mask = SelfChangingAreas::default(),
        }
        self.at_first_response
            .take_if(|first| first.at <= capture.at);
        self.previous_baseline = self.baseline.replace(capture);
        self.toolbar = PeakToolbarChange::default();
        self.tab_strip = PeakToolbarChange::default();
        self.is_disturbed = false;
    }

    /// Records a capture from just after the answer to the run's first key. It identifies the
    /// game's tab and page, but is no baseline: a field may have taken the focus since that key.
    pub fn note_first_response(&mut self, capture: WindowCapture) {
        let has_no_backdrop = self
            .baseline
            .as_ref()
            .is_some_and(|baseline| capture.has_surroundings_of(baseline));
        self.at_first_response = has_no_backdrop.then_some(capture);
    }

    /// Records that play was disturbed, and drops the unconfirmed captures, which may show the
    /// disturbance.
    pub fn discard_unconfirmed(&mut self) {
        self.awaiting_key = None;
        self.awaiting_response = None;
        self.is_disturbed = true;
        self.watch = None;
    }

    /// Drops a watch that began before a stall ended, since a caret may have blinked unseen.
    pub fn note_stall(&mut self, ended_at: Duration) {
        self.watch.take_if(|watch| watch.since < ended_at);
    }

    /// Compares `capture` with the baseline. [`Self::state`] gives the result.
    pub fn update_watch(&mut self, capture: &WindowCapture) {
        let (state, changed_pixels) = self.compare(capture);
        let mut watch = PageChangeWatch {
            state,
            changed_pixels,
            since: capture.at,
            toggles: 0,
            latest_at: capture.at,
        };
        match self.watch.take() {
            Some(last) if last.state == state && last.changed_pixels == changed_pixels => {
                watch.since = last.since;
                watch.toggles = last.toggles;
            }
            Some(last) if !last.is_stable() => watch.toggles = last.toggles + 1,
            _ => {}
        }
        self.watch = Some(watch);
    }

    /// The result of [`Self::update_watch`]. It is `Unknown` until a blinking caret would have
    /// shown and a flicker would have passed.
    pub fn state(&self, now: Duration) -> PageState {
        let Some(watch) = self
            .watch
            .as_ref()
            .filter(|watch| now <= watch.latest_at + timing::MAX_PAGE_AGE)
        else {
            return PageState::Unknown;
        };
        match watch.state {
            state if watch.is_stable() => state,
            PageState::Unchanged if watch.toggles >= MIN_CARET_TOGGLES => PageState::Changed,
            state if watch.toggles >= MIN_CARET_TOGGLES => state,
            _ => PageState::Unknown,
        }
    }

    /// The window as it was when keys last reached the game, or when the game was joined.
    pub fn baseline(&self) -> Option<&WindowCapture> {
        self.baseline.as_ref()
    }

    /// The capture with which tabs and page colours are compared.
    fn reference(&self) -> Option<&WindowCapture> {
        self.at_first_response.as_ref().or(self.baseline.as_ref())
    }

    /// Whether `capture` shows the game's tab, whatever its page shows. Updates the tab strip's
    /// peak change.
    pub fn check_same_tab(&mut self, capture: &WindowCapture) -> bool {
        let Some(runs) = self
            .reference()
            .and_then(|reference| capture.tab_changes_since(reference))
        else {
            return false;
        };
        self.tab_strip
            .update(&self.change_mask.unmasked(&runs), capture.tab_strip())
            != ToolbarState::Changed
    }

    /// Whether the page around the board has the colours that it had during play, so that no
    /// backdrop dims it.
    pub fn has_same_surroundings(&self, capture: &WindowCapture) -> bool {
        self.reference()
            .is_some_and(|reference| capture.has_surroundings_of(reference))
    }

    /// Whether `capture` shows the game's tab and page, with no backdrop outside the board. The
    /// page may have scrolled.
    pub fn check_same_page(&mut self, capture: &WindowCapture) -> bool {
        self.check_same_tab(capture) && self.has_same_surroundings(capture)
    }

    /// Whether the page around `point`, in the capture's coordinates, matches the baseline.
    pub fn is_unchanged_at(&self, capture: &WindowCapture, point: Point) -> bool {
        let around =
            Rect::new(point.x, point.y, 1, 1).grown(capture.board.x.len() / CLICK_AREA_DIVISOR);
        self.baseline
            .as_ref()
            .and_then(|baseline| capture.changes_since(baseline))
            .is_some_and(|runs| pixels_within(&runs, around) == 0)
    }

    /// The state that this one capture shows, and for `Unchanged` how many unmasked pixels differ.
    fn compare(&mut self, capture: &WindowCapture) -> (PageState, i32) {
        let Some(runs) = self
            .baseline
            .as_ref()
            .and_then(|baseline| self.unmasked_changes(baseline, capture))
        else {
            return (PageState::Changed, 0);
        };
        let toolbar = self.toolbar.update(&runs, capture.toolbar());
        if toolbar == ToolbarState::Changed {
            return (PageState::ToolbarChanged, 0);
        }
        let explained_pixels = |baseline: &WindowCapture| {
            let mut runs = self.unmasked_changes(baseline, capture)?;
            if toolbar != ToolbarState::Unchanged || self.has_returned_to_game {
                runs.retain(|run| run.intersection(capture.toolbar()).is_none());
            }
            let is_explained =
                self.change_mask
                    .explains(&runs, capture, baseline.score != capture.score);
            is_explained.then(|| pixels_within(&runs, Rect::of_frame(&capture.frame)))
        };
        if let Some(pixels) = self
            .baseline
            .iter()
            .chain(&self.previous_baseline)
            .find_map(explained_pixels)
        {
            return (PageState::Unchanged, pixels);
        }
        log::trace!(
            "the page has changed within {:?}",
            runs.into_iter().reduce(Rect::union).map(Rect::to_xywh)
        );
        (PageState::Changed, 0)
    }

    /// The unmasked runs that changed since `baseline`; `None` if the window was resized.
    fn unmasked_changes(
        &self,
        baseline: &WindowCapture,
        capture: &WindowCapture,
    ) -> Option<Vec<Rect>> {
        Some(self.change_mask.unmasked(&capture.changes_since(baseline)?))
    }
}

/// The largest fraction of an area of the toolbar that has differed from the baseline.
#[derive(Default)]
struct PeakToolbarChange(f32);

impl PeakToolbarChange {
    /// Compares the part of `runs` that lies in `area` with the peak, and updates the peak.
    fn update(&mut self, runs: &[Rect], area: Rect) -> ToolbarState {
        let change = pixels_within(runs, area) as f32 / area.area().max(1) as f32;
        self.0 = self.0.max(change);
        if self.0 <= TOOLBAR_CHANGE_THRESHOLD {
            ToolbarState::Unchanged
        } else if change <= TOOLBAR_CHANGE_THRESHOLD.max(self.0 / 2.0) {
            // Lower the peak, or the next change would look like a reverted one.
            self.0 = self.0.min(2.0 * (change + TOOLBAR_CHANGE_THRESHOLD));
            ToolbarState::Reverted
        } else {
            ToolbarState::Changed
        }
    }
}

/// How an area of the toolbar compares with the baseline.
#[derive(PartialEq)]
enum ToolbarState {
    Unchanged,
    Changed,
    /// Most of a change has gone again. It need not go entirely: a new tab stays in the toolbar,
    /// and so does typed text.
    Reverted,
}
