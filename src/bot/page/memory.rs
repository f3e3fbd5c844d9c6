//! Remembers how the page looked when keys last reached the game, and compares it with that.

use std::time::Duration;

use super::{PagePicture, restless::Restlessness};
use crate::{
    bot::timing,
    vision::{Point, Rect, changes::pixels_within},
};

/// A page that stirs this often with no rest has a caret in it. The last frames of a score's animation stir it less.
const CARET_STIRS: u32 = 4;
/// A share of the toolbar: more than a clock changes, and less than a focused address bar or another tab.
const TOOLBAR_CHANGE: f32 = 0.02;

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
struct Candidate {
    picture: PagePicture,
    /// Since the picture before; `None` if the two cannot be compared.
    changes: Option<Vec<Rect>>,
    is_suspect: bool,
}

/// The latest looks at the page, since a key had no answer.
struct Vigil {
    state: PageState,
    /// How many pixels differ from the known page, outside its restless parts.
    changed_pixels: i32,
    /// Since when both have been so.
    since: Duration,
    /// How often they have changed with no rest in between, as a blinking caret makes them.
    stirs: u32,
    latest: Duration,
}

impl Vigil {
    fn is_at_rest(&self) -> bool {
        self.latest >= self.since + timing::CARET_BLINK
    }
}

/// The pictures of the page round the board that keys are known to reach.
#[derive(Default)]
pub struct PageMemory {
    /// Keys have reached the game since this was taken.
    known: Option<PagePicture>,
    /// The one that was known before. A sign that flickers now and then has not dipped in both.
    known_before: Option<PagePicture>,
    /// Taken as the run's first key was answered, and kept until the known picture is newer. Where frames come late,
    /// the pictures before it show the window as it looked before it had the focus.
    at_first_answer: Option<PagePicture>,
    /// A key has gone out since this was taken, and its answer will make it the known one.
    on_trial: Option<Candidate>,
    /// No key has gone out since this was taken.
    untried: Option<Candidate>,
    /// Play has been disturbed since the known picture was taken.
    is_disturbed: bool,
    restless: Restlessness,
    toolbar: ChangePeak,
    tab_strip: ChangePeak,
    vigil: Option<Vigil>,
}

impl PageMemory {
    /// Starts from a picture taken as the game is joined.
    pub fn start_from(&mut self, picture: PagePicture) {
        *self = Self { known: Some(picture), ..Self::default() };
    }

    fn newest(&self) -> Option<&PagePicture> {
        let candidate = self.untried.as_ref().or(self.on_trial.as_ref());
        candidate.map(|candidate| &candidate.picture).or(self.known.as_ref())
    }

    /// When the newest picture of play was taken.
    pub fn noted_at(&self) -> Duration {
        self.newest().map_or(Duration::ZERO, |picture| picture.at)
    }

    /// Takes in a picture from the middle of a move.
    pub fn note(&mut self, picture: PagePicture) {
        let earlier = self.newest().filter(|earlier| earlier.board == picture.board);
        let changes = earlier.and_then(|earlier| picture.changes_since(earlier));
        let is_suspect = earlier.zip(changes.as_ref()).is_none_or(|(earlier, runs)| {
            !self.restless.explains(&self.restless.left_out_of(runs), &picture, earlier.score != picture.score)
        });
        self.untried = Some(Candidate { picture, changes, is_suspect });
    }

    /// Whether nothing like a field has appeared since a key was last answered, as far as it has been looked at.
    pub fn is_calm(&self) -> bool {
        !self.is_disturbed
            && [&self.untried, &self.on_trial].into_iter().flatten().all(|candidate| !candidate.is_suspect)
    }

    pub fn note_key(&mut self) {
        self.on_trial = self.untried.take().or(self.on_trial.take());
        self.vigil = None;
    }

    /// The latest key was answered in good time, so the page was in order before it.
    pub fn note_answer(&mut self) {
        let Some(Candidate { picture, changes, .. }) = self.on_trial.take() else { return };
        let has_scored = self.known.as_ref().is_some_and(|known| known.score != picture.score);
        match changes {
            Some(runs) => self.restless.learn(&runs, Rect::of_frame(&picture.frame), has_scored),
            None => self.restless = Restlessness::default(),
        }
        self.at_first_answer.take_if(|first| first.at <= picture.at);
        self.known_before = self.known.replace(picture);
        self.toolbar = ChangePeak::default();
        self.tab_strip = ChangePeak::default();
        self.is_disturbed = false;
    }

    /// Takes in a picture from just after the frame that showed the answer to the run's first key. It tells the
    /// game's tab and page, but not where keys go: a field may have taken the focus since that key.
    pub fn note_first_answer(&mut self, picture: PagePicture) {
        let is_unveiled = self.known.as_ref().is_some_and(|known| picture.has_surroundings_of(known));
        self.at_first_answer = is_unveiled.then_some(picture);
    }

    /// Play was disturbed, so the pictures that no key has vouched for may show the disturbance.
    pub fn distrust_latest(&mut self) {
        self.untried = None;
        self.on_trial = None;
        self.is_disturbed = true;
        self.vigil = None;
    }

    /// Compares the page with the known one, for [`Self::state`].
    pub fn watch(&mut self, picture: &PagePicture) {
        let (state, changed_pixels) = self.compare(picture);
        let mut vigil = Vigil { state, changed_pixels, since: picture.at, stirs: 0, latest: picture.at };
        match self.vigil.take() {
            Some(last) if last.state == state && last.changed_pixels == changed_pixels => {
                vigil.since = last.since;
                vigil.stirs = last.stirs;
            }
            Some(last) if !last.is_at_rest() => vigil.stirs = last.stirs + 1,
            _ => {}
        }
        self.vigil = Some(vigil);
    }

    /// It is known only once a blinking caret would have shown, and a flicker would have passed.
    pub fn state(&self, now: Duration) -> PageState {
        let Some(vigil) = self.vigil.as_ref().filter(|vigil| now <= vigil.latest + timing::FRESH_PAGE) else {
            return PageState::Unknown;
        };
        match vigil.state {
            state if vigil.is_at_rest() => state,
            PageState::Unchanged if vigil.stirs >= CARET_STIRS => PageState::Changed,
            state if vigil.stirs >= CARET_STIRS => state,
            _ => PageState::Unknown,
        }
    }

    /// The window as it was when keys last reached the game, or when the game was joined.
    pub fn during_play(&self) -> Option<&PagePicture> {
        self.known.as_ref()
    }

    /// Whether this is the same tab, whatever its page shows.
    pub fn is_same_tab(&mut self, picture: &PagePicture) -> bool {
        let known = self.at_first_answer.as_ref().or(self.known.as_ref());
        let Some(runs) = known.and_then(|known| picture.tab_changes_since(known)) else { return false };
        self.tab_strip.judge(&self.restless.left_out_of(&runs), picture.tab_strip()) != Toolbar::Changed
    }

    /// Whether the page round the board has the colours that it had during play, so that no veil lies on it.
    pub fn has_same_surroundings(&self, picture: &PagePicture) -> bool {
        self.at_first_answer.as_ref().or(self.known.as_ref()).is_some_and(|known| picture.has_surroundings_of(known))
    }

    /// Whether this is the same tab and page, with no veil beyond the board. It may have scrolled.
    pub fn is_same_page(&mut self, picture: &PagePicture) -> bool {
        self.is_same_tab(picture) && self.has_same_surroundings(picture)
    }

    /// Whether the page looks round `point`, a place in the picture, as it did when keys last reached the game.
    pub fn is_unchanged_at(&self, picture: &PagePicture, point: Point) -> bool {
        let around = Rect::new(point.x, point.y, 1, 1).grown(picture.board.x.len() / 40);
        let runs = self.known.as_ref().and_then(|known| picture.changes_since(known));
        runs.is_some_and(|runs| pixels_within(&runs, around) == 0)
    }

    /// Gives the number of changed pixels too.
    fn compare(&mut self, picture: &PagePicture) -> (PageState, i32) {
        let Some(runs) = self.changes(self.known.as_ref(), picture) else { return (PageState::Changed, 0) };
        let toolbar = self.toolbar.judge(&runs, picture.toolbar());
        if toolbar == Toolbar::Changed {
            return (PageState::ToolbarChanged, 0);
        }
        let explained_pixels = |known: &PagePicture| {
            let mut runs = self.changes(Some(known), picture)?;
            runs.retain(|run| toolbar == Toolbar::Same || run.intersection(picture.toolbar()).is_none());
            let is_explained = self.restless.explains(&runs, picture, known.score != picture.score);
            is_explained.then(|| pixels_within(&runs, Rect::of_frame(&picture.frame)))
        };
        if let Some(pixels) = self.known.iter().chain(&self.known_before).find_map(explained_pixels) {
            return (PageState::Unchanged, pixels);
        }
        log::trace!("the page has changed within {:?}", runs.into_iter().reduce(Rect::union).map(Rect::to_xywh));
        (PageState::Changed, 0)
    }

    /// Since `known`, outside the restless parts.
    fn changes(&self, known: Option<&PagePicture>, picture: &PagePicture) -> Option<Vec<Rect>> {
        Some(self.restless.left_out_of(&picture.changes_since(known?)?))
    }
}

/// The largest share of a part of the toolbar that has differed from the known picture.
#[derive(Default)]
struct ChangePeak(f32);

impl ChangePeak {
    /// Takes in the latest changes, of which those in `area` count.
    fn judge(&mut self, runs: &[Rect], area: Rect) -> Toolbar {
        let change = pixels_within(runs, area) as f32 / area.area().max(1) as f32;
        self.0 = self.0.max(change);
        if self.0 <= TOOLBAR_CHANGE {
            Toolbar::Same
        } else if change <= TOOLBAR_CHANGE.max(self.0 / 2.0) {
            // The change that has gone must not make the next one look small.
            self.0 = self.0.min(2.0 * (change + TOOLBAR_CHANGE));
            Toolbar::Back
        } else {
            Toolbar::Changed
        }
    }
}

#[derive(PartialEq)]
enum Toolbar {
    Same,
    Changed,
    /// Most of a change has gone. A new tab stays in the toolbar, and so does what was typed there.
    Back,
}
