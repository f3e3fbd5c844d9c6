//! Game records, their review, and its view as a web page.

mod digest;
mod game_review;
mod page;
mod record;

pub use digest::ParsedRecord;
pub use game_review::GameReview;
pub use page::render_page;
pub use record::{RecordEntry, RecordWriteError, RecordWriter};
