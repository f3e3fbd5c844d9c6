//! What the game's window shows round the board. No platform tells which tab or field has the
//! focus, but a window shows it: in its toolbar, or by a box, a ring or a caret. No I/O.

use std::time::Duration;

use super::timing;
use crate::vision::{
    Colour, Frame, Point, Rect,
    changes::{VISIBLE, changed_runs, pixels_within},
    colour_at, contrast, median,
};

/// The side of the squares for which changes are remembered, in pixels.
const BLOCK: i32 = 8;
/// A block is restless if it changed between this many of the last 32 pictures of undisturbed play.
/// A dialog that came and went changed it twice.
const RESTLESS_CHANGES: u32 = 3;
/// After this many changes of the score, its place is restless.
const SCORE_CHANGES: u32 = 6;
/// The toolbar's height, as a share of the board's, which follows the desktop's scale; and at least in pixels.
const TOOLBAR_HEIGHT: (f32, i32) = (0.24, 110);
/// A share of the toolbar: more than a clock changes, and less than a focused address bar or another tab.
const TOOLBAR_CHANGE: f32 = 0.02;

/// A picture of the game's window.
pub struct PagePicture {
    pub frame: Frame,
    /// Where the board lies in the frame.
    pub board: Rect,
    /// Of the game at that time.
    pub score: u64,
    pub at: Duration,
}

impl PagePicture {
    fn toolbar(&self) -> Rect {
        let (share, least) = TOOLBAR_HEIGHT;
        let height = least.max((self.board.y.len() as f32 * share) as i32);
        Rect::new(0, 0, self.frame.width() as i32, height.min(self.board_and_glow().y.start).max(0))
    }

    /// The game's own tiles glow, pop and shake a little beyond the board.
    fn board_and_glow(&self) -> Rect {
        self.board.grown(self.board.x.len() / 16)
    }

    /// The page's colour beyond each side of the board, where the window reaches that far.
    fn colours_round_board(&self) -> [Option<Colour>; 4] {
        let sides = [|at| [-0.08, at], |at| [1.08, at], |at| [at, -0.08], |at| [at, 1.08]];
        sides.map(|side: fn(f32) -> [f32; 2]| {
            let points = (0..=20).map(|step| self.board.at(side(step as f32 / 20.0)));
            let shown = points.filter(|&point| Rect::of(&self.frame).contains(point));
            let colours: Vec<Colour> = shown.map(|Point { x, y }| colour_at(&self.frame, x, y)).collect();
            let level = |channel: usize| median(&mut colours.iter().map(|colour| colour[channel]).collect::<Vec<_>>());
            (!colours.is_empty()).then(|| [0, 1, 2].map(level))
        })
    }

    /// What has changed since `earlier`, outside the board unless `with_board`. `None` if the window's size has.
    fn changes_since(&self, earlier: &Self, with_board: bool) -> Option<Vec<Rect>> {
        let mut runs = changed_runs(&earlier.frame, &self.frame, VISIBLE)?;
        runs.retain(|&run| with_board || self.board_and_glow().overlap(run) != Some(run));
        Some(runs)
    }
}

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

/// The outcome of the latest looks at the page.
struct Vigil {
    state: PageState,
    since: Duration,
    latest: Duration,
}

#[derive(Default)]
pub struct PageMemory {
    /// Keys have reached the game since this was taken.
    known: Option<PagePicture>,
    /// A key has gone out since this was taken, and its answer will make it the known one.
    on_trial: Option<Candidate>,
    /// No key has gone out since this was taken.
    untried: Option<Candidate>,
    /// Play has been disturbed since the known picture was taken.
    is_disturbed: bool,
    restless: Restlessness,
    /// The most that the toolbar has differed from the known one.
    toolbar_peak: f32,
    vigil: Option<Vigil>,
}

impl PageMemory {
    /// Starts from a picture taken just after a click on the board, which vouches for it as an answered key would.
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
        let changes = earlier.and_then(|earlier| picture.changes_since(earlier, false));
        let is_suspect = changes.as_ref().is_none_or(|runs| is_field_like(&self.restless.left_out_of(runs), &picture));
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
            Some(runs) => self.restless.learn(&runs, Rect::of(&picture.frame), has_scored),
            None => self.restless = Restlessness::default(),
        }
        self.known = Some(picture);
        self.toolbar_peak = 0.0;
        self.is_disturbed = false;
    }

    /// Play was disturbed, so the pictures that no key has vouched for may show the disturbance.
    pub fn distrust_latest(&mut self) {
        self.untried = None;
        self.on_trial = None;
        self.is_disturbed = true;
        self.vigil = None;
    }

    /// Compares the page with the known one, for [`Self::state`]. `with_board` is for a board
    /// that has not moved since then.
    pub fn watch(&mut self, picture: &PagePicture, with_board: bool) {
        let state = self.compare(picture, with_board);
        let since = self.vigil.take().filter(|vigil| vigil.state == state).map_or(picture.at, |vigil| vigil.since);
        self.vigil = Some(Vigil { state, since, latest: picture.at });
    }

    /// A page counts as unchanged only once a blinking caret would have shown.
    pub fn state(&self, now: Duration) -> PageState {
        match &self.vigil {
            Some(vigil) if now > vigil.latest + timing::FRESH_PAGE => PageState::Unknown,
            Some(Vigil { state: PageState::Unchanged, since, latest }) if *latest < *since + timing::CARET_BLINK => {
                PageState::Unknown
            }
            Some(vigil) => vigil.state,
            None => PageState::Unknown,
        }
    }

    /// Whether this is the same tab and page, with no veil beyond the board. It may have scrolled.
    pub fn is_same_page(&mut self, picture: &PagePicture) -> bool {
        let Some(known) = &self.known else { return false };
        let sides = known.colours_round_board().into_iter().zip(picture.colours_round_board());
        let contrasts: Vec<u8> = sides.filter_map(|(old, new)| Some(contrast(old?, new?))).collect();
        // A header or a message may lie along one side.
        let changed_sides = contrasts.iter().filter(|&&contrast| contrast > VISIBLE).count();
        let is_unveiled = changed_sides <= usize::from(contrasts.len() > 1);
        let Some(runs) = picture.changes_since(known, false) else { return false };
        self.judge_toolbar(&self.restless.left_out_of(&runs), picture) != Toolbar::Changed && is_unveiled
    }

    /// Whether the page looks round `point`, a place in the picture, as it did when keys last reached the game.
    pub fn is_unchanged_at(&self, picture: &PagePicture, point: Point) -> bool {
        let around = Rect::new(point.x, point.y, 1, 1).grown(picture.board.x.len() / 40);
        let runs = self.known.as_ref().and_then(|known| picture.changes_since(known, false));
        runs.is_some_and(|runs| pixels_within(&runs, around) == 0)
    }

    fn compare(&mut self, picture: &PagePicture, with_board: bool) -> PageState {
        let Some(known) = &self.known else { return PageState::Changed };
        let is_score_astray = known.score != picture.score && !self.restless.knows_score();
        let Some(runs) = picture.changes_since(known, with_board) else { return PageState::Changed };
        let mut runs = self.restless.left_out_of(&runs);
        match self.judge_toolbar(&runs, picture) {
            Toolbar::Changed => return PageState::ToolbarChanged,
            Toolbar::Back => runs.retain(|run| run.overlap(picture.toolbar()).is_none()),
            Toolbar::Same => {}
        }
        // A score gains digits, and the best score beside it may start to follow.
        let reach = picture.board.x.len() / 4;
        let is_explained = is_score_astray || runs.iter().all(|&run| self.restless.is_near(run, reach));
        if is_explained && !is_field_like(&runs, picture) { PageState::Unchanged } else { PageState::Changed }
    }

    fn judge_toolbar(&mut self, runs: &[Rect], picture: &PagePicture) -> Toolbar {
        let toolbar = picture.toolbar();
        let change = pixels_within(runs, toolbar) as f32 / toolbar.area().max(1) as f32;
        self.toolbar_peak = self.toolbar_peak.max(change);
        if self.toolbar_peak <= TOOLBAR_CHANGE {
            Toolbar::Same
        } else if change <= TOOLBAR_CHANGE.max(self.toolbar_peak / 2.0) {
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

/// Whether the changes hold what a few new digits would not: the long edge of a box or a ring, a caret, or just much.
fn is_field_like(runs: &[Rect], picture: &PagePicture) -> bool {
    let size = picture.board.x.len();
    let pixels: i32 = runs.iter().map(|run| run.area()).sum();
    if pixels > size * size / 30 || runs.iter().any(|run| run.x.len() > size / 10) {
        return true;
    }
    let is_caret = |&top: &Rect| {
        let stroke = Rect::new(top.x.start, top.y.start, top.x.len(), (size / 60).max(8));
        let beside = Rect { x: stroke.x.grown(size / 25), y: stroke.y };
        pixels_within(runs, stroke) == stroke.area() && pixels_within(runs, beside) == stroke.area()
    };
    runs.iter().filter(|run| run.x.len() <= 2 + size / 400).any(is_caret)
}

/// The parts of the page that change by themselves during play: the score, a clock, an advert.
#[derive(Default)]
struct Restlessness {
    /// For each block in reading order, a bit for each of the last pictures, set if it had changed.
    history: Vec<u32>,
    blocks_across: i32,
    /// The blocks that changed often enough.
    blocks: Vec<Rect>,
    score_changes: u32,
}

impl Restlessness {
    fn learn(&mut self, runs: &[Rect], page: Rect, has_scored: bool) {
        self.blocks_across = page.x.len() / BLOCK + 1;
        self.history.resize((self.blocks_across * (page.y.len() / BLOCK + 1)) as usize, 0);
        self.history.iter_mut().for_each(|bits| *bits <<= 1);
        for &run in runs {
            for index in self.indices(run) {
                self.history[index] |= 1;
            }
        }
        let block = |index: i32| {
            Rect::new(index % self.blocks_across * BLOCK, index / self.blocks_across * BLOCK, BLOCK, BLOCK)
        };
        self.blocks =
            (0..self.history.len() as i32).filter(|&index| self.is_restless(index as usize)).map(block).collect();
        self.score_changes += u32::from(has_scored);
    }

    fn indices(&self, run: Rect) -> std::ops::RangeInclusive<usize> {
        let index = |x: i32| (run.y.start / BLOCK * self.blocks_across + x / BLOCK) as usize;
        index(run.x.start)..=index(run.x.end - 1)
    }

    fn is_restless(&self, index: usize) -> bool {
        self.history.get(index).is_some_and(|bits| bits.count_ones() >= RESTLESS_CHANGES)
    }

    fn knows_score(&self) -> bool {
        self.score_changes >= SCORE_CHANGES
    }

    /// The runs that do not lie wholly in restless blocks.
    fn left_out_of(&self, runs: &[Rect]) -> Vec<Rect> {
        runs.iter().copied().filter(|&run| !self.indices(run).all(|index| self.is_restless(index))).collect()
    }

    fn is_near(&self, run: Rect, reach: i32) -> bool {
        self.blocks
            .iter()
            .any(|block| Rect { x: block.x.grown(reach), y: block.y.grown(reach / 2) }.overlap(run).is_some())
    }
}
