//! Reads a list of boards from text, in which each board takes one line or several.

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

#[cfg(test)]
mod tests {
    use super::*;

    const BOARD: &str = "2 . . . / . . . . / . 4 . . / . . . 8";

    /// The boards, the lines that were skipped as headers, and any error.
    fn read(text: &str) -> (Vec<String>, Vec<u64>, Option<String>) {
        let mut reader = BoardListReader::new(text.as_bytes(), TileNotation::Values);
        let mut boards = Vec::new();
        let mut skipped = Vec::new();
        loop {
            match reader.next_board(|line, _| skipped.push(line)) {
                Ok(Some(board)) => boards.push(board.to_string()),
                end => return (boards, skipped, end.err().map(|error| error.to_string())),
            }
        }
    }

    #[test]
    fn boards_of_one_line_and_of_several_may_follow_each_other_with_or_without_a_gap() {
        let forms = [
            "2 0 0 0 0 0 0 0 0 4 0 0 0 0 0 8\n",
            "2 . . .\r\n. . . .\r\n. 4 . .\r\n. . . 8\r\n",
            "2\t\t\t\n\t\t\t\n\t4\t\t\n\t\t\t8\n",
            "+-+\n|2| | | |\n| | | | |\n+-+\n| | | | |\n| | | | |\n+-+\n\
             | |4| | |\n| | | | |\n+-+\n| | | | |\n| | | |8|\n+-+\n",
            "_____\n|2| | | |\n|__|__|__|__|\n| | | | |\n|__|__|__|__|\n\
             | |4| | |\n|__|__|__|__|\n| | | |8|\n|__|__|__|__|\n",
            "| 2 | | | |\n|---|---|---|---|\n| | | | |\n| | 4 | | |\n| | | | 8 |\n",
            "[\n [2, 0, 0, 0],\n [0, 0, 0, 0],\n [0, 4, 0, 0],\n [0, 0, 0, 8]\n]\n",
        ];
        for gap in ["", "\n"] {
            assert_eq!(
                read(&forms.join(gap)),
                (vec![BOARD.to_owned(); forms.len()], Vec::new(), None)
            );
        }
    }

    #[test]
    fn rows_on_lines_of_their_own_end_once_they_are_square_or_at_a_blank_line() {
        let rows = |width: usize, count: usize| format!("{}\n", "2 ".repeat(width)).repeat(count);
        let tall = "[[2,2,2],\n[2,2,2],\n[2,2,2],\n[2,2,2]]\n";
        let text = [
            &rows(3, 3),
            &rows(8, 8),
            &rows(5, 3),
            "\n",
            &rows(8, 2),
            "\n",
            tall,
            &rows(6, 4),
        ]
        .concat();
        let sizes: Vec<_> = read(&text)
            .0
            .iter()
            .map(|board| board.parse::<Board>().unwrap().size().to_string())
            .collect();
        assert_eq!(sizes, ["3x3", "8x8", "5x3", "4x4", "3x4", "6x4"]);
    }

    #[test]
    fn a_header_is_reported_and_a_short_or_bad_board_is_refused_by_its_first_line() {
        assert_eq!(
            read(&format!("My boards\n{BOARD}")),
            (vec![BOARD.to_owned()], vec![1], None)
        );
        for (text, cause) in [
            ("2 4 8 2\n2 4 8 2\n\n", "has 8"),
            ("2 4 8 2\n2 4 8\n2 4 8 2 2\n", "has 7"),
            ("2 x 8 2", "`x`"),
        ] {
            let (_, _, error) = read(&format!("{BOARD}\n{text}"));
            assert!(
                error
                    .as_ref()
                    .is_some_and(|error| error.starts_with("line 2") && error.contains(cause)),
                "{error:?}"
            );
        }
    }

    #[test]
    fn a_blank_last_column_floats_and_a_markdown_fence_change_no_board() {
        let board = "2 4 8 . / . . 2 . / . . . . / . . . .".to_owned();
        for text in [
            "2,4,8,\n0,0,2,\n0,0,0,\n0,0,0,\n",
            "[[2. 4. 8. 0.]\n [0. 0. 2. 0.]\n [0. 0. 0. 0.]\n [0. 0. 0. 0.]]\n",
            "```text\n2.0 4.0 8.0 0.0\n0 0 2 0\n0 0 0 0\n0 0 0 0\n```\n",
        ] {
            assert_eq!(read(text), (vec![board.clone()], vec![], None), "{text}");
        }
    }
}
