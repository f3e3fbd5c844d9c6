//! Learns which parts of the page change by themselves.

use super::WindowCapture;
use crate::vision::{Rect, frame_diff::pixels_within};

/// The side of the square blocks for which changes are recorded.
const BLOCK_PX: i32 = 8;
/// A block is masked if it changed this often in the last 32 captures of undisturbed play. A dialog
/// that came and went changed it only twice.
const MIN_CHANGES_TO_MASK: u32 = 3;
/// The score counts as located after it has changed this often. Once is not enough, because a
/// capture can be a move ahead of its score.
const SCORE_CHANGES_TO_LOCATE: u32 = 2;
/// The game's own unmasked changes cover at most the board's area divided by this. Digits stay
/// below that, and a dialog does not.
const MAX_CHANGED_AREA_DIVISOR: i32 = 30;
/// A run longer than the board's width divided by this is the edge of a box or a focus ring, and
/// not part of a digit.
const MAX_RUN_LENGTH_DIVISOR: i32 = 8;
/// The score may lie beyond either side of the board by the board's width divided by this. More
/// would excuse changes in the page's side columns.
const SCORE_OVERHANG_DIVISOR: i32 = 5;
/// A change belongs to the score if it is within the board's width divided by this of a block that
/// has changed before, or half of that vertically. That must reach the best score next to it, but
/// any caret within it is noticed only by its blinking.
const SCORE_REACH_DIVISOR: i32 = 4;

/// The parts of the page that change by themselves during play: the score, a clock, an advert.
#[derive(Default)]
pub struct SelfChangingAreas {
    /// For each block in reading order, one bit for each recent capture, set if the block changed.
    history: Vec<u32>,
    blocks_per_row: i32,
    /// The blocks that changed in any recent capture, masked or not.
    changed_blocks: Vec<Rect>,
    score_changes: u32,
}

impl SelfChangingAreas {
    /// Records the `runs` that changed between two captures of undisturbed play. `page` is their
    /// bounds, and `has_scored` says whether the score changed between them.
    pub fn learn(&mut self, runs: &[Rect], page: Rect, has_scored: bool) {
        self.blocks_per_row = page.x.len() / BLOCK_PX + 1;
        self.history.resize(
            (self.blocks_per_row * (page.y.len() / BLOCK_PX + 1)) as usize,
            0,
        );
        for bits in &mut self.history {
            *bits <<= 1;
        }
        for &run in runs {
            for index in self.block_indices(run) {
                self.history[index] |= 1;
            }
        }
        let block_bounds = |index: i32| {
            Rect::new(
                index % self.blocks_per_row * BLOCK_PX,
                index / self.blocks_per_row * BLOCK_PX,
                BLOCK_PX,
                BLOCK_PX,
            )
        };
        self.changed_blocks = (0..)
            .zip(&self.history)
            .filter(|&(_, &bits)| bits != 0)
            .map(|(index, _)| block_bounds(index))
            .collect();
        self.score_changes += u32::from(has_scored);
    }

    fn block_indices(&self, run: Rect) -> std::ops::RangeInclusive<usize> {
        let index = |x: i32| (run.y.start / BLOCK_PX * self.blocks_per_row + x / BLOCK_PX) as usize;
        index(run.x.start)..=index(run.x.end - 1)
    }

    fn is_masked(&self, index: usize) -> bool {
        self.history
            .get(index)
            .is_some_and(|bits| bits.count_ones() >= MIN_CHANGES_TO_MASK)
    }

    /// Whether the game itself may have changed these unmasked `runs`: its score gains a digit, or
    /// the best score next to it starts to rise too.
    pub fn explains(&self, runs: &[Rect], capture: &WindowCapture, has_scored: bool) -> bool {
        let board_width = capture.board.x.len();
        let is_small = pixels_within(runs, Rect::of_frame(&capture.frame))
            <= board_width * board_width / MAX_CHANGED_AREA_DIVISOR;
        let has_long_edge = runs
            .iter()
            .any(|run| run.x.len() > board_width / MAX_RUN_LENGTH_DIVISOR);
        // Until the score has been located, it may be anywhere above or below the board.
        let is_score_unlocated = has_scored && self.score_changes < SCORE_CHANGES_TO_LOCATE;
        let may_be_score = |run: &Rect| {
            is_score_unlocated
                && capture
                    .board
                    .x
                    .grown(board_width / SCORE_OVERHANG_DIVISOR)
                    .intersection(run.x)
                    .is_some()
        };
        is_small
            && !has_long_edge
            && runs.iter().all(|run| {
                may_be_score(run)
                    || self.is_near_changed_block(*run, board_width / SCORE_REACH_DIVISOR)
            })
    }

    /// The runs that do not lie wholly in masked blocks.
    pub fn unmasked(&self, runs: &[Rect]) -> Vec<Rect> {
        runs.iter()
            .copied()
            .filter(|&run| !self.block_indices(run).all(|index| self.is_masked(index)))
            .collect()
    }

    fn is_near_changed_block(&self, run: Rect, reach_px: i32) -> bool {
        self.changed_blocks.iter().any(|block| {
            Rect {
                x: block.x.grown(reach_px),
                y: block.y.grown(reach_px / 2),
            }
            .intersection(run)
            .is_some()
        })
    }
}
