//! Game records, their review, and its view as a web page.

mod game_review;
mod page;
mod record;
mod record_reader;

pub use game_review::GameReview;
pub use page::render_page;
pub use record::{RecordEntry, RecordWriteError, RecordWriter};
pub use record_reader::ParsedRecord;
