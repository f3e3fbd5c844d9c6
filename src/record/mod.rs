//! What a run leaves on disk. docs/formats.md describes the files.
//!
//! Start at [`RecordWriter`], which writes a game record; [`ParsedRecord`] reads one back, or a
//! replay of the site 2048verse. [`dump`] saves and loads the last frames of a failed run.

pub mod dump;
pub mod reader;
mod verse;
mod writer;

pub use reader::ParsedRecord;
pub use writer::{RecordEntry, RecordWriteError, RecordWriter};
