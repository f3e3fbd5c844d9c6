//! The error type for bad input, and helpers that quote the user's text in a message.

/// An error in the user's input, as opposed to a failure to do what was asked.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct BadInput(anyhow::Error);

/// Wraps `error` in a [`BadInput`], which has the same message.
pub fn bad_input(error: impl Into<anyhow::Error>) -> anyhow::Error {
    BadInput(error.into()).into()
}

/// Trims `text`, and replaces each run of white space in it by one space.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The start of `text` on one line and without control characters, for quoting in a message.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let line = collapse_whitespace(text).replace(char::is_control, "?");
    match line.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

/// `text` with each control character but the line feed and the tab written as `\u001b` and so on,
/// so that a terminal obeys none. Compact JSON keeps its meaning.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
