//! The play loop's only access to the desktop.
//!
//! `driver` presses keys, clicks and drags only when given a permit, and only `consent` can make
//! one. Start at `consent`, which holds the rules.

pub mod consent;
pub mod driver;
