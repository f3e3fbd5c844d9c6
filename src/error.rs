//! The mark that tells bad input from other failures.

/// A fault in what the user gave, as opposed to a job that could not be done.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct BadInput(anyhow::Error);

/// Marks `error` as a [`BadInput`], and keeps its text.
pub fn bad_input(error: impl Into<anyhow::Error>) -> anyhow::Error {
    BadInput(error.into()).into()
}
