//! Follows a game on screen: hands captured frames to `observe`, and keeps the game up to date. It sends no input.

mod board_search;
pub mod follower;
mod pause_reporter;
