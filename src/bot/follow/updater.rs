//! Applies a change of the board to the game's state, and to all that learns from such changes.

use anyhow::Result;

use super::{
    board_search::OtherBoardSearch, end_screens::EndScreenReader, estimates::RunEstimates,
    outcome::WatchOutcome, user::UserChannel,
};
use crate::{
    bot::{
        event::SessionNotice,
        observe::{
            game_state::GameState,
            human_moves::HumanMoveOutcome,
            settle::{MismatchDurations, SettledMove},
        },
        safety::driver::DesktopDriver,
        timing,
    },
    config::ButtonEffect,
    desktop::ReadOnlyDesktop,
    game::{Board, PerCell, Tile},
    track::{BeliefReadings, BeliefTransitions, BoardJump, BoardTracker, BoardTransition},
    vision::overlay,
};

/// Borrows what one change of the board touches. It captures nothing and never sleeps.
pub struct GameUpdater<'a, 'd, 'u, D: ?Sized> {
    driver: &'a mut DesktopDriver<'d, D>,
    user: &'a mut UserChannel<'u>,
    game: &'a mut GameState,
    estimates: &'a mut RunEstimates,
    end_screens: &'a mut EndScreenReader,
    search: &'a mut OtherBoardSearch,
}

impl<'a, 'd, 'u, D: ReadOnlyDesktop + ?Sized> GameUpdater<'a, 'd, 'u, D> {
    pub fn new(
        driver: &'a mut DesktopDriver<'d, D>,
        user: &'a mut UserChannel<'u>,
        game: &'a mut GameState,
        estimates: &'a mut RunEstimates,
        end_screens: &'a mut EndScreenReader,
        search: &'a mut OtherBoardSearch,
    ) -> Self {
        Self {
            driver,
            user,
            game,
            estimates,
            end_screens,
            search,
        }
    }

    /// Applies the expected move, which has come to rest.
    pub fn apply_settled_move(&mut self, settled: &SettledMove) -> WatchOutcome {
        if let Some(keys) = &self.game.pending
            && let Some(notice) = self.estimates.note_settled(keys, settled)
        {
            self.user.notify(notice);
        }
        self.advance(&settled.steps, &settled.readings, &settled.is_settled);
        WatchOutcome::Moved
    }

    /// Applies the result of the pending keys, which was read in mid-animation.
    pub fn apply_early_move(&mut self, transition: &BoardTransition) {
        log::trace!("caught {}", transition.board);
        let before = self.game.board();
        let keys = self.game.pending_directions().to_vec();
        self.advance_without_learning(transition);
        self.game.early_move = Some((before, keys));
    }

    /// Applies what the user has done, which was read in mid-animation.
    pub fn apply_human_move(&mut self, outcome: HumanMoveOutcome) -> WatchOutcome {
        match outcome {
            HumanMoveOutcome::Moves(transition) => {
                self.advance_without_learning(&transition);
                WatchOutcome::Moved
            }
            HumanMoveOutcome::Jump(board) => {
                self.resync_to(board);
                WatchOutcome::Resynced
            }
            HumanMoveOutcome::OtherGame(board) => {
                WatchOutcome::OtherGame(Box::new(self.game.tracker.for_other_game(board)))
            }
        }
    }

    /// Applies moves that no frame showed. `readings` are of the still frame after them.
    pub fn catch_up(
        &mut self,
        transitions: &BeliefTransitions,
        readings: &BeliefReadings,
    ) -> WatchOutcome {
        log::debug!("caught up through {:?}", transitions.likeliest().moves);
        let is_settled = self.game.board().size().map_cells(|_| true);
        self.advance(transitions, readings, &is_settled);
        self.game.tracker.resyncs += 1;
        WatchOutcome::Resynced
    }

    /// Like [`Self::catch_up`], for a frame that may be half a move. The last board that was beyond
    /// doubt is remembered.
    pub fn catch_up_unconfirmed(
        &mut self,
        transitions: &BeliefTransitions,
        readings: &BeliefReadings,
    ) -> WatchOutcome {
        let confirmed = self.game.last_confirmed_board.unwrap_or(self.game.board());
        let outcome = self.catch_up(transitions, readings);
        self.game.last_confirmed_board = Some(confirmed);
        outcome
    }

    /// Accepts `board`, which no few moves explain, and blames the pace or the game where the keys
    /// show that. Fails if the game keeps breaking the rules.
    pub fn jump_to(&mut self, board: Board, mismatch: MismatchDurations) -> Result<WatchOutcome> {
        let before = self.game.board();
        let jump = self.game.tracker.classify_jump(board);
        let keys = self.game.pending_directions().to_vec();
        let was_burst = keys.len() > 1;
        let was_animating = was_burst || self.game.early_move.is_some();
        // Only the prompt response to one key on a still board says anything of the game's rules.
        let is_prompt = mismatch.unexplained_for < timing::HANG_TIMEOUT
            && self.user.paused_for(self.driver.now()).is_zero();
        self.resync_to(board);
        if was_animating {
            let is_mismatch =
                jump == BoardJump::AgainstTheRules || was_burst && jump == BoardJump::Ahead;
            if is_mismatch && let Some(notice) = self.estimates.note_mismatch(was_burst) {
                self.user.notify(notice);
            }
        } else if let [key] = keys[..]
            && is_prompt
            && !jump.is_legal()
        {
            self.game.note_rule_violation(before, key)?;
        }
        Ok(WatchOutcome::Resynced)
    }

    /// Like [`Self::jump_to`], for a board that may be half a move. The last board that was beyond
    /// doubt is remembered.
    pub fn jump_to_unconfirmed(
        &mut self,
        board: Board,
        mismatch: MismatchDurations,
    ) -> Result<WatchOutcome> {
        let confirmed = self.game.last_confirmed_board.unwrap_or(self.game.board());
        let outcome = self.jump_to(board, mismatch)?;
        self.game.last_confirmed_board = Some(confirmed);
        Ok(outcome)
    }

    /// The user has left the game for that of `tracker`. If their click on an end screen started
    /// it, the button is learned, and that screen counts as the old game's end.
    pub fn change_game(&mut self, tracker: BoardTracker) -> WatchOutcome {
        let is_new_game = tracker.board().tiles().count() <= Board::MAX_STARTING_TILES;
        let has_learned = is_new_game && self.learn_button(ButtonEffect::NewGame);
        self.end_screens.forget_click();
        if has_learned && let Some((kind, _)) = self.game.expected_end_screen(self.estimates.odds())
        {
            self.game
                .end_by_user_restart(kind, self.estimates.odds(), self.driver.now());
        }
        WatchOutcome::OtherGame(Box::new(tracker))
    }

    /// Advances the tracker, which learns the appearance of the tiles that are settled.
    fn advance(
        &mut self,
        transitions: &BeliefTransitions,
        readings: &BeliefReadings,
        is_settled: &PerCell<bool>,
    ) {
        let board = transitions.likeliest().board;
        // Tiles that are read through an overlay do not show their own appearance.
        let has_overlay = (board.is_game_over() || self.game.would_win(board))
            && overlay::shows_board_under_overlay(
                readings.likeliest(),
                board,
                self.game.tracker.palette(),
            );
        let is_learnable = board
            .size()
            .map_cells(|cell| is_settled[cell] && !has_overlay);
        self.game
            .tracker
            .advance(transitions, readings, &is_learnable, self.estimates.odds());
        self.note_transition(transitions.likeliest());
    }

    fn advance_without_learning(&mut self, transition: &BoardTransition) {
        self.game
            .tracker
            .advance_without_learning(transition, self.estimates.odds());
        self.note_transition(transition);
    }

    fn resync_to(&mut self, board: Board) {
        self.user.notify(SessionNotice::Jumped(
            self.game.tracker.classify_jump(board),
        ));
        self.game.tracker.resync_to(board, self.estimates.odds());
        self.note_change();
    }

    /// To be called after the tracker has advanced by `transition`.
    fn note_transition(&mut self, transition: &BoardTransition) {
        self.note_change();
        // Only the last move's new tile is certain, and its value only once the tiles are known.
        let spawn = transition
            .moves
            .last()
            .filter(|_| self.game.tracker.certain_board().is_some())
            .map(|&(_, tile)| tile);
        if let Some(notice) = self.estimates.note_move(spawn) {
            self.user.notify(notice);
        }
    }

    /// To be called after the tracker has taken a new board from a frame.
    fn note_change(&mut self) {
        let was_at_win = self.game.is_at_win();
        self.game.note_change(self.driver.now());
        if !self.game.is_at_win() {
            // Any other change, such as an undo, teaches no button.
            if was_at_win
                && self.game.board().max_tile() >= Tile::WINNING
                && self.learn_button(ButtonEffect::GoOn)
                && let Some(click) = self.driver.mouse().and_then(|mouse| mouse.last_click())
            {
                self.game.note_user_continued(click.position);
            }
            self.end_screens.forget_click();
        }
        self.search.note_move(self.driver);
    }

    /// Credits `effect` to the button that the user has just clicked. `false` if there is none.
    fn learn_button(&mut self, effect: ButtonEffect) -> bool {
        let Some(button) = self.end_screens.note_effect(effect, self.driver.now()) else {
            return false;
        };
        self.user
            .notify(SessionNotice::ButtonLearned(Box::new(button)));
        true
    }
}
