//! The bot as a player: its moves, and the clicks and keys that get it into a game.
//!
//! Start at `autopilot`. For each move it gets a permit through `permit` and hands it to `send`,
//! which uses `ponder` and `response`. `join` and `restart` get past end screens through `click`.

pub mod autopilot;
mod click;
mod join;
mod permit;
mod ponder;
mod response;
mod restart;
mod send;
