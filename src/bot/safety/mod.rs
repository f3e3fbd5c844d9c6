//! The only way to the desktop. `driver` presses, clicks and drags only on a permit, which only `consent` can make.

pub mod consent;
pub mod driver;
