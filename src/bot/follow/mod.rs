//! Follows a game on screen: hands captured frames to `observe`, and keeps the game's state up to
//! date. It sends no input.
//!
//! Start at `GameFollower::watch` in `follower`. The follower keeps its state in `estimates`,
//! `frames`, `end_screens` and `board_search`. It lends that state to `early_move` and
//! `investigation`, which find out what happened, and to `updater`, which applies it.

mod board_search;
mod early_move;
pub mod end_screens;
pub mod estimates;
pub mod follower;
pub mod frames;
mod investigation;
pub mod outcome;
mod updater;
pub mod user;
pub mod window;
