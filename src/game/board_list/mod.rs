//! Reads a list of boards from text, in which each board takes one line or several.

#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Read};

use super::{
    Board, BoardSize, TileNotation,
    parse::{ParseBoardError, is_horizontal_rule, is_incomplete},
};
use crate::util::error::excerpt;

/// The limit on all the lines of one board together. It bounds the memory and the parsing that
/// input without a board can cost.
const MAX_BOARD_BYTES: usize = 16_384;
/// A longer word does not count as a name in a header, because it may be a mistyped board of
/// sixteen exponent digits.
const MAX_HEADER_WORD_BYTES: usize = 13;

/// Why a list cannot be read to its end. Lines count from 1.
#[derive(Debug, thiserror::Error)]
pub enum BoardListError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("line {line} makes a board longer than {MAX_BOARD_BYTES} bytes; give one board a line")]
    TooLong { line: u64 },
    #[error("line {line} is not UTF-8 text; save the boards as UTF-8")]
    NotUtf8 { line: u64 },
    #[error("line {line}: {problem}")]
    InvalidBoard { line: u64, problem: ParseBoardError },
}

/// Reads boards from text. It skips blank lines, comments, and a header above the first board.
pub struct BoardListReader<R> {
    input: R,
    notation: TileNotation,
    lines_read: u64,
    has_read_board: bool,
}

impl<R: BufRead> BoardListReader<R> {
    pub fn new(input: R, notation: TileNotation) -> Self {
        Self {
            input,
            notation,
            lines_read: 0,
            has_read_board: false,
        }
    }

    /// Reads the next board; `None` at the end of the input. It reads nothing past that board's
    /// last line, so that a program can send boards one at a time through a pipe. `on_header` is
    /// called with the number and an excerpt of each line that is skipped as a header.
    pub fn next_board(
        &mut self,
        mut on_header: impl FnMut(u64, String),
    ) -> Result<Option<Board>, BoardListError> {
        let mut first_header_error = None;
        while let Some(text) = self.next_line(MAX_BOARD_BYTES)? {
            let line = self.lines_read;
            let is_blank = matches!(self.parse(&text), Err(ParseBoardError::CellCount(0)))
                && !text.contains('[');
            if is_comment(text.trim()) || is_blank && !is_horizontal_rule(&text) {
                continue;
            }
            match self.read_rest_of_board(text.clone())? {
                Ok(board) => {
                    self.has_read_board = true;
                    return Ok(Some(board));
                }
                Err(ParseBoardError::CellCount(0)) => {}
                Err(problem)
                    if self.has_read_board || self.lines_read > line || !is_header(&text) =>
                {
                    return Err(BoardListError::InvalidBoard { line, problem });
                }
                Err(problem) => {
                    on_header(line, excerpt(&text));
                    first_header_error
                        .get_or_insert(BoardListError::InvalidBoard { line, problem });
                }
            }
        }
        match first_header_error {
            // No board followed, so that line was a bad board and not a header.
            Some(error) => Err(error),
            None => Ok(None),
        }
    }

    fn parse(&self, text: &str) -> Result<Board, ParseBoardError> {
        Board::parse(text, self.notation)
    }

    /// Given a board's first line, reads on until its brackets close, it is square, or a blank line
    /// comes. The outer error means that reading failed, and the inner one that the text is not a
    /// board.
    fn read_rest_of_board(
        &mut self,
        mut text: String,
    ) -> Result<Result<Board, ParseBoardError>, BoardListError> {
        // Only the closing rule tells that the last row of a ruled grid is complete.
        let is_ruled = is_horizontal_rule(&text)
            && !BoardSize::SIDE_RANGE.contains(&text.split_whitespace().count());
        loop {
            let parsed = self.parse(&text);
            if !needs_more_lines(&text, &parsed, is_ruled) {
                return Ok(parsed);
            }
            match self.next_line(MAX_BOARD_BYTES - text.len())? {
                Some(line) if !line.trim_matches([' ', '\r', '\n']).is_empty() => text += &line,
                _ => return Ok(parsed),
            }
        }
    }

    /// Reads the next line with its ending; `None` at the end of the input. Fails if it has `limit`
    /// bytes or more, is not UTF-8, or contains a NUL.
    fn next_line(&mut self, limit: usize) -> Result<Option<String>, BoardListError> {
        let mut bytes = Vec::new();
        let length = self
            .input
            .by_ref()
            .take(limit as u64)
            .read_until(b'\n', &mut bytes)?;
        if length == 0 {
            return Ok(None);
        }
        self.lines_read += 1;
        let line = self.lines_read;
        match String::from_utf8(bytes) {
            _ if length == limit => Err(BoardListError::TooLong { line }),
            Ok(text) if !text.contains('\0') => Ok(Some(text)),
            _ => Err(BoardListError::NotUtf8 { line }),
        }
    }
}

/// Whether the board that begins with `text` continues on the next line. `parsed` is the result of
/// parsing `text`, and `is_ruled` says that it began with a horizontal rule.
fn needs_more_lines(text: &str, parsed: &Result<Board, ParseBoardError>, is_ruled: bool) -> bool {
    let is_unclosed = |opening: char, closing: char| {
        text.matches(opening).count() > text.matches(closing).count()
    };
    match parsed {
        Err(ParseBoardError::SavedGame) => is_unclosed('{', '}'),
        Err(ParseBoardError::CellCount(0)) if is_ruled => true,
        Ok(_) | Err(ParseBoardError::CellCount(_) | ParseBoardError::RowLength { .. }) => {
            let is_in_brackets = text.trim_start().starts_with('[') && is_unclosed('[', ']');
            let ends_with_rule = text.lines().last().is_some_and(is_horizontal_rule);
            is_in_brackets || is_ruled && !ends_with_rule || is_incomplete(text)
        }
        Err(_) => false,
    }
}

/// Whether `line` is a `#` comment or a Markdown fence. A spreadsheet's `#REF!` in the first cell
/// is a mistake, not a comment.
fn is_comment(line: &str) -> bool {
    line.starts_with("```")
        || line
            .strip_prefix('#')
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#']))
}

/// Whether `line` is a title or a row of column names, rather than a board with a mistake: at least
/// half of its words are names.
fn is_header(line: &str) -> bool {
    let words = line
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let is_name =
        |word: &&str| word.starts_with(char::is_alphabetic) && word.len() <= MAX_HEADER_WORD_BYTES;
    2 * words.clone().filter(is_name).count() >= words.count().max(1)
}
