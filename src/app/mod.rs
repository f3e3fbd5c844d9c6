//! What the commands do beyond calling one lower layer. It parses no flags and prints nothing.

pub mod doctor;
pub mod messages;
pub mod paths;
pub mod play;
