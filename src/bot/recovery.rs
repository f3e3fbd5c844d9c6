//! Makes sense of a still picture that fits no expectation.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{
    Bot, Role,
    watch::{Outcome, RESTLESS_BOARD, UNEXPLAINED},
};
use crate::{
    game::{Board, Direction, Tile},
    track::{Jump, Tracker, Views},
    vision::{Reading, Refusal},
};

/// This many broken rules within as many moves as the next constant end the play.
const BREACHES: usize = 3;
const BREACH_WINDOW: u64 = 60;

/// How long a covered board at the win may take to show a button.
const WIN_PATIENCE: Duration = Duration::from_secs(5);

pub enum Finding {
    Settled(Outcome),
    /// The user was busy elsewhere in the browser, so the wait begins anew.
    Paused,
    Nothing,
}

impl Bot<'_> {
    pub(super) fn investigate(&mut self, tracker: &mut Tracker, views: &Views, trouble: &Trouble) -> Result<Finding> {
        // Always find the grid first: a page scrolled by one row still reads as some board.
        let place = self.seat.board_rect();
        let reading = self.seat.locate(place, &tracker.belief().palette)?;
        log::debug!(
            "expected {:?} from {}; the screen shows: {}",
            trouble.directions,
            tracker.board(),
            reading.state()
        );
        if self.seat.board_rect() != place {
            log::debug!("the board is now at {:?}", self.seat.board_rect().map(|rect| rect.to_string()));
            if trouble.lasting < self.settings.patience {
                return Ok(Finding::Nothing);
            }
        }
        let view = views.likeliest();
        let is_in_sight = matches!(reading, Reading::Board(..) | Reading::Refused(Refusal::Unreadable(_)));
        if is_in_sight && let Some(steps) = tracker.explain(views, trouble.directions, self.habits.odds()) {
            if !trouble.is_overdue && steps.likeliest().moves.len() < trouble.directions.len() {
                return Ok(Finding::Nothing);
            }
            log::debug!("caught up through {:?}", steps.likeliest().moves);
            self.advance(tracker, &steps, views, [true; 16]);
            tracker.resyncs += 1;
            return Ok(Finding::Settled(Outcome::Resynced));
        }
        // Another tab hides the game, or shows another that is not ours to play.
        if !self.is_at_win(tracker, trouble.directions) && self.await_page(tracker)? {
            return Ok(Finding::Paused);
        }
        // A browser frozen near the end of a slide shows a legible board that lacks the merges and the spawn.
        let may_be_half_drawn = |board: Board| {
            board.sum() <= tracker.board().sum()
                && (tracker.classify(board) == Jump::AgainstTheRules || board.tiles().count() < 2)
        };
        let has_stood = |board| {
            if may_be_half_drawn(board) {
                trouble.lasting >= self.settings.patience
            } else {
                // The overlay of a lost or a won game will not wait.
                let is_won = board.max_tile() == Tile::WINNING && tracker.board().max_tile() < Tile::WINNING;
                trouble.standing >= UNEXPLAINED || board.is_over() || is_won
            }
        };
        match reading {
            Reading::Board(_, board) if view.board() == Some(board) && has_stood(board) => {
                self.accept_jump(tracker, board, trouble.directions)?;
                Ok(Finding::Settled(Outcome::Resynced))
            }
            _ if self.role != Role::Player => Ok(Finding::Nothing),
            // Only once the picture has stood, so that a pointer in the user's hand is left alone.
            Reading::Refused(Refusal::Unreadable(_))
                if trouble.standing >= UNEXPLAINED && self.seat.clear_pointer()? =>
            {
                Ok(Finding::Nothing)
            }
            Reading::Refused(_) if self.is_at_win(tracker, trouble.directions) => {
                let is_over = !self.click_to_continue()? && trouble.lasting >= self.settings.patience.min(WIN_PATIENCE);
                Ok(if is_over { Finding::Settled(self.finished_at_win()) } else { Finding::Nothing })
            }
            _ if tracker.board().max_tile() < Tile::WINNING
                && self.shows_win_overlay(&reading)?
                && self.click_to_continue()? =>
            {
                Ok(Finding::Nothing)
            }
            _ if trouble.lasting < self.settings.patience => Ok(Finding::Nothing),
            Reading::Refused(refusal) => bail!("lost sight of the board: {refusal}"),
            Reading::Board(..) => bail!(RESTLESS_BOARD),
        }
    }

    fn accept_jump(&mut self, tracker: &mut Tracker, board: Board, directions: &[Direction]) -> Result<()> {
        let before = tracker.board();
        let jump = tracker.classify(board);
        self.observer.notice(match jump {
            Jump::Undo => "A move was undone; going on from there.",
            Jump::NewGame => "A new game was started; playing that one.",
            Jump::Ahead => "The game has moved on; going on from there, with an estimated score.",
            Jump::AgainstTheRules => "The board changed against the rules; going on from what it shows.",
        });
        tracker.jump(board, self.habits.odds());
        tracker.resyncs += 1;
        if let ([direction], Jump::AgainstTheRules | Jump::Ahead, Role::Player) = (directions, jump, self.role) {
            self.breaches.retain(|&at| tracker.moves < at + BREACH_WINDOW);
            self.breaches.push(tracker.moves);
            ensure!(
                self.breaches.len() < BREACHES,
                "this game breaks the rules of 2048: {direction} from [{before}] gave [{board}], which is not that move \
                 and one new tile; play one with the classic rules"
            );
        }
        Ok(())
    }
}

/// A picture that fits no expectation.
pub struct Trouble<'a> {
    pub directions: &'a [Direction],
    /// How long it has read the same.
    pub standing: Duration,
    /// How long since a picture last made sense.
    pub lasting: Duration,
    /// Whether the keys of a burst that have not shown by now never will.
    pub is_overdue: bool,
}
