//! The bot as a player: its moves, and the clicks and keys that get it into a game. Start at `autopilot`.

pub mod autopilot;
mod click;
mod drag;
mod join;
mod restart;
