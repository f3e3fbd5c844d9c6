//! The marks that tell some failures from others, and how a message quotes the user's text.

/// A fault in what the user gave, as opposed to a job that could not be done.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct BadInput(anyhow::Error);

/// Marks `error` as a [`BadInput`], and keeps its text.
pub fn bad_input(error: impl Into<anyhow::Error>) -> anyhow::Error {
    BadInput(error.into()).into()
}

/// With one space for each run of white space.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of the user's text, fit to be quoted in a message.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let line = collapse_whitespace(text).replace(char::is_control, "?");
    match line.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}
