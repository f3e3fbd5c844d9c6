//! Learns which parts of the page change by themselves.

use super::WindowCapture;
use crate::vision::{Rect, frame_diff::pixels_within};

/// The side of the squares for which changes are remembered, in pixels.
const BLOCK_PX: i32 = 8;
/// A block is restless if it changed between this many of the last 32 pictures of undisturbed play.
/// A dialog that came and went changed it twice.
const MIN_CHANGES_TO_MASK: u32 = 3;
/// After this many changes of the score, its place has shown. A picture can be a move ahead of its score.
const SCORE_CHANGES_TO_LOCATE: u32 = 2;

/// The parts of the page that change by themselves during play: the score, a clock, an advert.
#[derive(Default)]
pub struct ChangeMask {
    /// For each block in reading order, a bit for each of the last pictures, set if it had changed.
    history: Vec<u32>,
    blocks_across: i32,
    /// The blocks that changed at all.
    changed_blocks: Vec<Rect>,
    score_changes: u32,
}

impl ChangeMask {
    /// Takes in the changes between two pictures of undisturbed play, which have the size of `page`.
    pub fn learn(&mut self, runs: &[Rect], page: Rect, has_scored: bool) {
        self.blocks_across = page.x.len() / BLOCK_PX + 1;
        self.history.resize(
            (self.blocks_across * (page.y.len() / BLOCK_PX + 1)) as usize,
            0,
        );
        self.history.iter_mut().for_each(|bits| *bits <<= 1);
        for &run in runs {
            for index in self.block_indices(run) {
                self.history[index] |= 1;
            }
        }
        let block = |index: i32| {
            Rect::new(
                index % self.blocks_across * BLOCK_PX,
                index / self.blocks_across * BLOCK_PX,
                BLOCK_PX,
                BLOCK_PX,
            )
        };
        self.changed_blocks = (0..)
            .zip(&self.history)
            .filter(|&(_, &bits)| bits != 0)
            .map(|(index, _)| block(index))
            .collect();
        self.score_changes += u32::from(has_scored);
    }

    fn block_indices(&self, run: Rect) -> std::ops::RangeInclusive<usize> {
        let index = |x: i32| (run.y.start / BLOCK_PX * self.blocks_across + x / BLOCK_PX) as usize;
        index(run.x.start)..=index(run.x.end - 1)
    }

    fn is_masked(&self, index: usize) -> bool {
        self.history
            .get(index)
            .is_some_and(|bits| bits.count_ones() >= MIN_CHANGES_TO_MASK)
    }

    /// Whether these changes, which lie outside the restless blocks, may be the game's own: a score
    /// gains digits, and the best score beside it starts to follow. The long edge of a box or a ring is not.
    pub fn explains(&self, runs: &[Rect], picture: &WindowCapture, has_scored: bool) -> bool {
        let size = picture.board.x.len();
        let is_slight = pixels_within(runs, Rect::of_frame(&picture.frame)) <= size * size / 30;
        let has_long_edge = runs.iter().any(|run| run.x.len() > size / 8);
        // Until the score has shown its place, it may be anywhere above or below the board.
        let is_score_astray = has_scored && self.score_changes < SCORE_CHANGES_TO_LOCATE;
        let may_be_score = |run: &Rect| {
            is_score_astray
                && picture
                    .board
                    .x
                    .grown(size / 5)
                    .intersection(run.x)
                    .is_some()
        };
        is_slight
            && !has_long_edge
            && runs
                .iter()
                .all(|run| may_be_score(run) || self.is_near_changed_block(*run, size / 4))
    }

    /// The runs that do not lie wholly in restless blocks.
    pub fn unmasked(&self, runs: &[Rect]) -> Vec<Rect> {
        runs.iter()
            .copied()
            .filter(|&run| !self.block_indices(run).all(|index| self.is_masked(index)))
            .collect()
    }

    fn is_near_changed_block(&self, run: Rect, reach: i32) -> bool {
        self.changed_blocks.iter().any(|block| {
            Rect {
                x: block.x.grown(reach),
                y: block.y.grown(reach / 2),
            }
            .intersection(run)
            .is_some()
        })
    }
}
