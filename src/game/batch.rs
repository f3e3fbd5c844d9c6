//! Lists of boards, one a line, as people and programs write them.

use std::io::{self, BufRead, Read};

use super::{Board, parse::BoardSyntax};

const LINE_LIMIT: u64 = 4096;

/// Why a list cannot be read to its end. Lines count from 1.
#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("line {line} is longer than {LINE_LIMIT} bytes; give one board a line")]
    TooLong { line: u64 },
    #[error("line {line}: {problem}")]
    NoBoard { line: u64, problem: BoardSyntax },
}

/// Reads boards from UTF-8 or UTF-16. It skips blank lines, comments, and a header above the first board.
pub struct BatchReader<R> {
    input: R,
    lines_read: u64,
    has_given_board: bool,
}

impl<R: BufRead> BatchReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, lines_read: 0, has_given_board: false }
    }

    /// The next board; `None` at the end. It waits for nothing past that board's line, so that a program can
    /// converse through a pipe.
    pub fn next_board(&mut self) -> Result<Option<Board>, BatchError> {
        let mut first_header = None;
        while let Some(text) = self.next_line()? {
            if is_comment(&text) || text.trim_matches([',', ';']).is_empty() {
                continue;
            }
            let error = match text.parse() {
                Ok(board) => {
                    self.has_given_board = true;
                    return Ok(Some(board));
                }
                Err(problem) => BatchError::NoBoard { line: self.lines_read, problem },
            };
            if self.has_given_board || !is_header(&text) {
                return Err(error);
            }
            first_header.get_or_insert(error);
        }
        // With no board below it, it was no header.
        first_header.map_or(Ok(None), Err)
    }

    /// The next line, trimmed; `None` at the end.
    fn next_line(&mut self) -> Result<Option<String>, BatchError> {
        let mut bytes = Vec::new();
        let length = self.input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut bytes)?;
        if length == 0 {
            return Ok(None);
        }
        self.lines_read += 1;
        if length as u64 == LINE_LIMIT {
            return Err(BatchError::TooLong { line: self.lines_read });
        }
        Ok(Some(String::from_utf8_lossy(&bytes).trim().to_owned()))
    }
}

/// A spreadsheet's `#REF!` in the first cell is a mistake, not a comment.
fn is_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#']))
}

/// A title or the columns' names, as opposed to a board with a mistake: most of its words are no numbers.
fn is_header(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && word.len() < 14;
    2 * words.clone().filter(is_name).count() >= words.count().max(1)
}
