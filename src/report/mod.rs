//! Game records, their review, and its view as a web page.

mod digest;
mod game_review;
mod page;
mod record;

pub use digest::Digest;
pub use game_review::GameReview;
pub use page::page;
pub use record::{CannotRecord, Entry, Recorder};
