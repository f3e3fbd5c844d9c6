//! Remembers how the page looked when keys last reached the game, and compares it with that.

use std::time::Duration;

use super::{WindowCapture, change_mask::ChangeMask};
use crate::{
    bot::timing,
    vision::{Point, Rect, frame_diff::pixels_within},
};

/// A page that stirs this often with no rest has a caret in it. The last frames of a score's animation stir it less.
const MIN_CARET_TOGGLES: u32 = 4;
/// A share of the toolbar: more than a clock changes, and less than a focused address bar or another tab.
const TOOLBAR_CHANGE_THRESHOLD: f32 = 0.02;

/// What the page says about where keys go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PageState {
    /// It has not been watched for long enough, or not of late.
    Unknown,
    /// It looks as it did when keys last reached the game.
    Unchanged,
    ToolbarChanged,
    /// It shows something that the game's own play does not explain.
    Changed,
}

/// A picture taken during play, which no answered key has vouched for yet.
struct UnconfirmedCapture {
    picture: WindowCapture,
    /// Since the picture before; `None` if the two cannot be compared.
    changes: Option<Vec<Rect>>,
    is_suspect: bool,
}

/// The latest looks at the page, since a key had no answer.
struct PageWatch {
    state: PageState,
    /// How many pixels differ from the known page, outside its restless parts.
    changed_pixels: i32,
    /// Since when both have been so.
    since: Duration,
    /// How often they have changed with no rest in between, as a blinking caret makes them.
    toggles: u32,
    latest_at: Duration,
}

impl PageWatch {
    fn is_stable(&self) -> bool {
        self.latest_at >= self.since + timing::CARET_BLINK
    }
}

/// The pictures of the page round the board that keys are known to reach.
#[derive(Default)]
pub struct PageMonitor {
    /// Keys have reached the game since this was taken.
    baseline: Option<WindowCapture>,
    /// The one that was known before. A sign that flickers now and then has not dipped in both.
    previous_baseline: Option<WindowCapture>,
    /// Taken as the run's first key was answered, and kept until the known picture is newer. Where frames come late,
    /// the pictures before it show the window as it looked before it had the focus.
    at_first_response: Option<WindowCapture>,
    /// A key has gone out since this was taken, and its answer will make it the known one.
    awaiting_response: Option<UnconfirmedCapture>,
    /// No key has gone out since this was taken.
    awaiting_key: Option<UnconfirmedCapture>,
    /// Play has been disturbed since the known picture was taken.
    is_disturbed: bool,
    change_mask: ChangeMask,
    toolbar: PeakToolbarChange,
    tab_strip: PeakToolbarChange,
    watch: Option<PageWatch>,
}

impl PageMonitor {
    /// Starts from a picture taken as the game is joined.
    pub fn reset_to(&mut self, picture: WindowCapture) {
        *self = Self {
            baseline: Some(picture),
            ..Self::default()
        };
    }

    fn newest(&self) -> Option<&WindowCapture> {
        let candidate = self
            .awaiting_key
            .as_ref()
            .or(self.awaiting_response.as_ref());
        candidate
            .map(|candidate| &candidate.picture)
            .or(self.baseline.as_ref())
    }

    /// When the newest picture of play was taken.
    pub fn last_capture_at(&self) -> Duration {
        self.newest().map_or(Duration::ZERO, |picture| picture.at)
    }

    /// Takes in a picture from the middle of a move.
    pub fn note_capture(&mut self, picture: WindowCapture) {
        let earlier = self
            .newest()
            .filter(|earlier| earlier.board == picture.board);
        let changes = earlier.and_then(|earlier| picture.changes_since(earlier));
        let is_suspect = earlier.zip(changes.as_ref()).is_none_or(|(earlier, runs)| {
            !self.change_mask.explains(
                &self.change_mask.unmasked(runs),
                &picture,
                earlier.score != picture.score,
            )
        });
        self.awaiting_key = Some(UnconfirmedCapture {
            picture,
            changes,
            is_suspect,
        });
    }

    /// Whether nothing like a field has appeared since a key was last answered, as far as it has been looked at.
    pub fn is_undisturbed(&self) -> bool {
        !self.is_disturbed
            && [&self.awaiting_key, &self.awaiting_response]
                .into_iter()
                .flatten()
                .all(|candidate| !candidate.is_suspect)
    }

    pub fn note_key(&mut self) {
        self.awaiting_response = self.awaiting_key.take().or(self.awaiting_response.take());
        self.watch = None;
    }

    /// The latest key was answered in good time, so the page was in order before it.
    pub fn note_response(&mut self) {
        let Some(UnconfirmedCapture {
            picture, changes, ..
        }) = self.awaiting_response.take()
        else {
            return;
        };
        let has_scored = self
            .baseline
            .as_ref()
            .is_some_and(|known| known.score != picture.score);
        match changes {
            Some(runs) => self
                .change_mask
                .learn(&runs, Rect::of_frame(&picture.frame), has_scored),
            None => self.change_mask = ChangeMask::default(),
        }
        self.at_first_response
            .take_if(|first| first.at <= picture.at);
        self.previous_baseline = self.baseline.replace(picture);
        self.toolbar = PeakToolbarChange::default();
        self.tab_strip = PeakToolbarChange::default();
        self.is_disturbed = false;
    }

    /// Takes in a picture from just after the frame that showed the answer to the run's first key. It tells the
    /// game's tab and page, but not where keys go: a field may have taken the focus since that key.
    pub fn note_first_response(&mut self, picture: WindowCapture) {
        let is_unveiled = self
            .baseline
            .as_ref()
            .is_some_and(|known| picture.has_surroundings_of(known));
        self.at_first_response = is_unveiled.then_some(picture);
    }

    /// Play was disturbed, so the pictures that no key has vouched for may show the disturbance.
    pub fn discard_unconfirmed(&mut self) {
        self.awaiting_key = None;
        self.awaiting_response = None;
        self.is_disturbed = true;
        self.watch = None;
    }

    /// Compares the page with the known one, for [`Self::state`].
    pub fn update_watch(&mut self, picture: &WindowCapture) {
        let (state, changed_pixels) = self.compare(picture);
        let mut vigil = PageWatch {
            state,
            changed_pixels,
            since: picture.at,
            toggles: 0,
            latest_at: picture.at,
        };
        match self.watch.take() {
            Some(last) if last.state == state && last.changed_pixels == changed_pixels => {
                vigil.since = last.since;
                vigil.toggles = last.toggles;
            }
            Some(last) if !last.is_stable() => vigil.toggles = last.toggles + 1,
            _ => {}
        }
        self.watch = Some(vigil);
    }

    /// It is known only once a blinking caret would have shown, and a flicker would have passed.
    pub fn state(&self, now: Duration) -> PageState {
        let Some(vigil) = self
            .watch
            .as_ref()
            .filter(|vigil| now <= vigil.latest_at + timing::MAX_PAGE_AGE)
        else {
            return PageState::Unknown;
        };
        match vigil.state {
            state if vigil.is_stable() => state,
            PageState::Unchanged if vigil.toggles >= MIN_CARET_TOGGLES => PageState::Changed,
            state if vigil.toggles >= MIN_CARET_TOGGLES => state,
            _ => PageState::Unknown,
        }
    }

    /// The window as it was when keys last reached the game, or when the game was joined.
    pub fn baseline(&self) -> Option<&WindowCapture> {
        self.baseline.as_ref()
    }

    /// Whether this is the same tab, whatever its page shows.
    pub fn check_same_tab(&mut self, picture: &WindowCapture) -> bool {
        let known = self.at_first_response.as_ref().or(self.baseline.as_ref());
        let Some(runs) = known.and_then(|known| picture.tab_changes_since(known)) else {
            return false;
        };
        self.tab_strip
            .update(&self.change_mask.unmasked(&runs), picture.tab_strip())
            != ToolbarState::Changed
    }

    /// Whether the page round the board has the colours that it had during play, so that no veil lies on it.
    pub fn has_same_surroundings(&self, picture: &WindowCapture) -> bool {
        self.at_first_response
            .as_ref()
            .or(self.baseline.as_ref())
            .is_some_and(|known| picture.has_surroundings_of(known))
    }

    /// Whether this is the same tab and page, with no veil beyond the board. It may have scrolled.
    pub fn check_same_page(&mut self, picture: &WindowCapture) -> bool {
        self.check_same_tab(picture) && self.has_same_surroundings(picture)
    }

    /// Whether the page looks round `point`, a place in the picture, as it did when keys last reached the game.
    pub fn is_unchanged_at(&self, picture: &WindowCapture, point: Point) -> bool {
        let around = Rect::new(point.x, point.y, 1, 1).grown(picture.board.x.len() / 40);
        let runs = self
            .baseline
            .as_ref()
            .and_then(|known| picture.changes_since(known));
        runs.is_some_and(|runs| pixels_within(&runs, around) == 0)
    }

    /// Gives the number of changed pixels too.
    fn compare(&mut self, picture: &WindowCapture) -> (PageState, i32) {
        let Some(runs) = self.unmasked_changes(self.baseline.as_ref(), picture) else {
            return (PageState::Changed, 0);
        };
        let toolbar = self.toolbar.update(&runs, picture.toolbar());
        if toolbar == ToolbarState::Changed {
            return (PageState::ToolbarChanged, 0);
        }
        let explained_pixels = |known: &WindowCapture| {
            let mut runs = self.unmasked_changes(Some(known), picture)?;
            runs.retain(|run| {
                toolbar == ToolbarState::Unchanged || run.intersection(picture.toolbar()).is_none()
            });
            let is_explained =
                self.change_mask
                    .explains(&runs, picture, known.score != picture.score);
            is_explained.then(|| pixels_within(&runs, Rect::of_frame(&picture.frame)))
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

    /// Since `known`, outside the restless parts.
    fn unmasked_changes(
        &self,
        known: Option<&WindowCapture>,
        picture: &WindowCapture,
    ) -> Option<Vec<Rect>> {
        Some(self.change_mask.unmasked(&picture.changes_since(known?)?))
    }
}

/// The largest share of a part of the toolbar that has differed from the known picture.
#[derive(Default)]
struct PeakToolbarChange(f32);

impl PeakToolbarChange {
    /// Takes in the latest changes, of which those in `area` count.
    fn update(&mut self, runs: &[Rect], area: Rect) -> ToolbarState {
        let change = pixels_within(runs, area) as f32 / area.area().max(1) as f32;
        self.0 = self.0.max(change);
        if self.0 <= TOOLBAR_CHANGE_THRESHOLD {
            ToolbarState::Unchanged
        } else if change <= TOOLBAR_CHANGE_THRESHOLD.max(self.0 / 2.0) {
            // The change that has gone must not make the next one look small.
            self.0 = self.0.min(2.0 * (change + TOOLBAR_CHANGE_THRESHOLD));
            ToolbarState::Reverted
        } else {
            ToolbarState::Changed
        }
    }
}

#[derive(PartialEq)]
enum ToolbarState {
    Unchanged,
    Changed,
    /// Most of a change has gone. A new tab stays in the toolbar, and so does what was typed there.
    Reverted,
}
