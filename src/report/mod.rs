//! Game records, and their view as a web page.

mod digest;
mod record;

pub use digest::Digest;
pub use record::{Entry, Recorder};
