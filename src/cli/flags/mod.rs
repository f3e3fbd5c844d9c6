//! Groups of flags, and parsers of their values, that several commands share.

pub mod level;
pub mod parsers;
pub mod search;
pub mod series;
