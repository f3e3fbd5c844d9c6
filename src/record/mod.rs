//! What a run leaves on disk: game records, and the dump of a failed run's last frames.

pub use reader::ParsedRecord;
pub use writer::{RecordEntry, RecordWriteError, RecordWriter};
pub mod dump;
pub mod reader;
mod writer;
