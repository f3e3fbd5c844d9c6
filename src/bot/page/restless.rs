//! Learns which parts of the page change by themselves.

use super::PagePicture;
use crate::vision::{Rect, changes::pixels_within};

/// The side of the squares for which changes are remembered, in pixels.
const BLOCK: i32 = 8;
/// A block is restless if it changed between this many of the last 32 pictures of undisturbed play.
/// A dialog that came and went changed it twice.
const RESTLESS_CHANGES: u32 = 3;
/// After this many changes of the score, its place has shown. A picture can be a move ahead of its score.
const SCORE_CHANGES: u32 = 2;

/// The parts of the page that change by themselves during play: the score, a clock, an advert.
#[derive(Default)]
pub struct Restlessness {
    /// For each block in reading order, a bit for each of the last pictures, set if it had changed.
    history: Vec<u32>,
    blocks_across: i32,
    /// The blocks that changed at all.
    stirred: Vec<Rect>,
    score_changes: u32,
}

impl Restlessness {
    /// Takes in the changes between two pictures of undisturbed play, which have the size of `page`.
    pub fn learn(&mut self, runs: &[Rect], page: Rect, has_scored: bool) {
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
        self.stirred =
            (0..).zip(&self.history).filter(|&(_, &bits)| bits != 0).map(|(index, _)| block(index)).collect();
        self.score_changes += u32::from(has_scored);
    }

    fn indices(&self, run: Rect) -> std::ops::RangeInclusive<usize> {
        let index = |x: i32| (run.y.start / BLOCK * self.blocks_across + x / BLOCK) as usize;
        index(run.x.start)..=index(run.x.end - 1)
    }

    fn is_restless(&self, index: usize) -> bool {
        self.history.get(index).is_some_and(|bits| bits.count_ones() >= RESTLESS_CHANGES)
    }

    /// Whether these changes, which lie outside the restless blocks, may be the game's own: a score
    /// gains digits, and the best score beside it starts to follow. The long edge of a box or a ring is not.
    pub fn explains(&self, runs: &[Rect], picture: &PagePicture, has_scored: bool) -> bool {
        let size = picture.board.x.len();
        let is_slight = pixels_within(runs, Rect::of_frame(&picture.frame)) <= size * size / 30;
        let has_long_edge = runs.iter().any(|run| run.x.len() > size / 8);
        // Until the score has shown its place, it may be anywhere above or below the board.
        let is_score_astray = has_scored && self.score_changes < SCORE_CHANGES;
        let may_be_score =
            |run: &Rect| is_score_astray && picture.board.x.grown(size / 5).intersection(run.x).is_some();
        is_slight && !has_long_edge && runs.iter().all(|run| may_be_score(run) || self.is_near(*run, size / 4))
    }

    /// The runs that do not lie wholly in restless blocks.
    pub fn left_out_of(&self, runs: &[Rect]) -> Vec<Rect> {
        runs.iter().copied().filter(|&run| !self.indices(run).all(|index| self.is_restless(index))).collect()
    }

    fn is_near(&self, run: Rect, reach: i32) -> bool {
        self.stirred
            .iter()
            .any(|block| Rect { x: block.x.grown(reach), y: block.y.grown(reach / 2) }.intersection(run).is_some())
    }
}
