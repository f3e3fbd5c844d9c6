//! Decides what captured frames show. Each type here is given frames and the time, and does no I/O.
//!
//! Start at `settle`, which waits for the result of a move, and `game_state`, which holds what is
//! known of one game. `recovery` handles the frames that `settle` cannot explain. `page`, `overlay`
//! and `end_screen` examine what is shown around and on top of the board.

pub mod early_move;
pub mod end_screen;
pub mod game_state;
pub mod human_moves;
pub mod keys;
pub mod mouse;
pub mod overlay;
pub mod pace;
pub mod page;
pub mod recovery;
pub mod settle;
pub mod spawns;
