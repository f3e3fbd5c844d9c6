//! Uses the time in which a key has nothing to show yet: analyses the likely next boards, and now
//! and then captures the page.

use std::time::Duration;

use anyhow::Result;

use crate::{
    bot::{
        follow::{follower::GameFollower, window},
        observe::game_state::GameState,
        safety::driver::DesktopDriver,
    },
    desktop::ReadOnlyDesktop,
    engine::search::{MoveAnalysis, Strategy, UnseenBoardOdds},
    game::Board,
};

/// Capturing the page may take at most one part in this many of the time. A lower value slows play
/// where captures are slow; with a higher one, a change of the page is noticed later.
const PAGE_CAPTURE_TIME_DIVISOR: u32 = 12;

/// The player's strategy, with the analyses that it made ahead of time.
pub struct Ponderer {
    strategy: Box<dyn Strategy>,
    /// The boards that were analysed during the last animation.
    pondered: Vec<(Board, MoveAnalysis)>,
    /// How long the last capture of the page took.
    page_capture_time: Duration,
}

impl Ponderer {
    pub fn new(strategy: Box<dyn Strategy>) -> Self {
        Self {
            strategy,
            pondered: Vec::new(),
            page_capture_time: Duration::ZERO,
        }
    }

    pub fn strategy(&mut self) -> &mut dyn Strategy {
        &mut *self.strategy
    }

    /// Replaces the strategy, and drops the old one's analyses.
    pub fn set_strategy(&mut self, strategy: Box<dyn Strategy>) {
        self.strategy = strategy;
        self.pondered.clear();
    }

    /// Returns the pondered analysis of `board`, or else makes one. The others are dropped.
    pub fn analyse(&mut self, board: Board) -> MoveAnalysis {
        match self.pondered.drain(..).find(|&(other, _)| other == board) {
            Some((_, analysis)) => analysis,
            None => self.strategy.analyse(board),
        }
    }

    /// Returns when the first frame after the pending keys is due. `results` are the boards that
    /// they may lead to, and `detects_early` is whether those will be read in mid-animation.
    /// Captures of the page are at least `min_page_interval` apart.
    pub fn use_time_until_first_frame<D: ReadOnlyDesktop + ?Sized>(
        &mut self,
        driver: &mut DesktopDriver<D>,
        follower: &mut GameFollower,
        game: &GameState,
        results: &UnseenBoardOdds,
        detects_early: bool,
        min_page_interval: Duration,
    ) -> Result<()> {
        let delay = if detects_early {
            follower.estimates().latency().early_detection_delay()
        } else {
            follower.estimates().latency().first_capture_delay()
        };
        let first_frame_at = driver.now() + delay;
        let is_page_due = first_frame_at
            >= follower.page().last_capture_at()
                + min_page_interval.max(self.page_capture_time * PAGE_CAPTURE_TIME_DIVISOR);
        let free_until = if is_page_due {
            first_frame_at.saturating_sub(self.page_capture_time)
        } else {
            first_frame_at
        };
        self.pondered.clear();
        // After a burst there are too many boards for pondering to pay.
        if detects_early && game.pending_directions().len() == 1 {
            for (board, _) in results.boards(follower.estimates().odds()) {
                if driver.now() >= free_until {
                    break;
                }
                self.pondered.push((board, self.strategy.analyse(board)));
            }
        }
        driver.sleep_until(free_until);
        if is_page_due {
            let began = driver.now();
            if let Some(window) = window::capture_if_focused(driver, follower.page_mut(), game)? {
                follower.page_mut().note_capture(window);
            }
            self.page_capture_time = driver.now() - began;
        }
        driver.sleep_until(first_frame_at);
        Ok(())
    }
}
