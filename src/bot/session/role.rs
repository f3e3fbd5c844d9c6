//! The interface between a session and its role: the autopilot or the coach.

use anyhow::Result;

use crate::{
    bot::{
        event::Turn,
        follow::{follower::GameFollower, user::UserChannel},
        observe::game_state::GameState,
        safety::driver::DesktopDriver,
    },
    config::PlaySettings,
    engine::search::{MoveAnalysis, Strategy},
    game::Board,
    track::BoardTracker,
    vision::BoardDetection,
};

/// What differs between playing a game and coaching it.
pub trait SessionRole<D: ?Sized> {
    /// Whether it uses the keyboard and the mouse, so that the user needs a quick way to stop it.
    const SENDS_INPUT: bool;

    /// Does what it takes to join the detected game. Returns whether its board is ready to be read.
    fn prepare_to_join(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        detection: &BoardDetection,
    ) -> Result<bool>;

    /// Searches `board`, or returns an analysis of it that was made ahead of time.
    fn analyse(&mut self, board: Board) -> MoveAnalysis;

    fn strategy(&mut self) -> &mut dyn Strategy;

    /// Adopts `strategy` after a config update, which also changes the settings from `old` to
    /// `new`.
    fn apply_update(&mut self, strategy: Box<dyn Strategy>, old: &PlaySettings, new: &PlaySettings);

    /// Makes a move or waits for one, and follows it until the board has changed.
    fn play_turn(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        game: &mut GameState,
        turn: &Turn,
    ) -> Result<TurnOutcome>;

    /// Starts a new game after `finished` or waits for one, and returns its tracker.
    fn next_game(
        &mut self,
        driver: &mut DesktopDriver<D>,
        user: &mut UserChannel,
        follower: &mut GameFollower,
        finished: &mut GameState,
    ) -> Result<BoardTracker>;
}

/// How a turn ended.
pub enum TurnOutcome {
    BoardChanged,
    /// The user has changed the config, so the move must be chosen again.
    ConfigUpdated,
    /// The game's own win screen offers no way to continue.
    EndedAtWin,
    /// The user has left the game for this one.
    OtherGame(Box<BoardTracker>),
}
