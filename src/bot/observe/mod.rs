//! Decides what frames show. Each type here is given frames and the time, and does no I/O. Start at `settle`.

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
