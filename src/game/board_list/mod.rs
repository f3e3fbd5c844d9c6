//! Reads a list of boards from text, in which each board takes one line or several. Start at
//! [`BoardListReader`]. `rows` decides whether boards on several lines are beyond doubt.

mod rows;
#[cfg(test)]
mod tests;

use std::{collections::VecDeque, io, time::Duration};

use rows::RowsBoard;

use super::{
    Board, BoardSize, TileNotation,
    parse::{ParseBoardError, is_horizontal_rule, is_incomplete},
};
use crate::util::{
    error::excerpt,
    lines::{LineReceiver, MAX_LINE_BYTES},
};

/// The limit on all the lines of one board together. It bounds the memory and the parsing that
/// input without a board can cost.
const MAX_BOARD_BYTES: usize = MAX_LINE_BYTES;
/// After so long without a line, the writer is taken to be waiting for an answer. The lines of a
/// file or of one paste come far closer together.
const PAUSE: Duration = Duration::from_millis(100);
/// The cells on each line of a classic board that is wrapped onto two.
const WRAPPED_WIDTH: usize = BoardSize::CLASSIC.cell_count() / 2;
/// No more boards than this wait for the lines after them, so that endless input gets answers.
const MAX_HELD_BOARDS: usize = 10_000;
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
    #[error(
        "the rows from line {line} on do not divide into boards in just one way; put a blank line \
         between two boards and none inside one, or give each board on one line, with / between \
         its rows"
    )]
    Ambiguous { line: u64 },
}

/// The lines that seem to hold one board.
struct BoardText {
    /// The number of the first line.
    line: u64,
    text: String,
    parsed: Result<Board, ParseBoardError>,
    /// Whether a blank line, a comment or a second top rule parts it from the board before.
    follows_gap: bool,
}

impl BoardText {
    /// Whether it is rows on lines of their own, of which nothing marks the last.
    fn is_rows(&self) -> bool {
        let first_line = self.text.lines().next().unwrap_or_default();
        let is_one_line = self.text.lines().count() == 1;
        !opens_group(first_line) && (!is_one_line || is_incomplete(first_line))
    }

    /// The cells on each line, if it holds `board`.
    fn width(&self, board: Board, notation: TileNotation) -> usize {
        let is_half_board = |line: &str| {
            let parsed = Board::parse(line, notation);
            matches!(parsed, Err(ParseBoardError::CellCount(WRAPPED_WIDTH)))
        };
        if board.size() == BoardSize::CLASSIC && self.text.lines().any(is_half_board) {
            WRAPPED_WIDTH
        } else {
            board.size().columns()
        }
    }
}

/// Reads boards from text. It skips blank lines, comments, and a header above the first board.
pub struct BoardListReader {
    input: LineReceiver,
    notation: TileNotation,
    lines_read: u64,
    has_read_board: bool,
    /// Whether a gap has come since the last board.
    is_after_gap: bool,
    /// Boards of one width, on which later lines may yet cast doubt.
    held: Vec<RowsBoard>,
    /// The width of the last board, if it was rows on lines of their own.
    last_width: Option<usize>,
    /// What the next calls return.
    ready: VecDeque<Result<Board, BoardListError>>,
}

impl BoardListReader {
    pub fn new(input: LineReceiver, notation: TileNotation) -> Self {
        Self {
            input,
            notation,
            lines_read: 0,
            has_read_board: false,
            is_after_gap: false,
            held: Vec::new(),
            last_width: None,
            ready: VecDeque::new(),
        }
    }

    /// Reads the next board; `None` at the end of the input. It waits no longer than [`PAUSE`] for
    /// lines beyond that board, so that a program can send boards one at a time through a pipe.
    /// `on_header` is called with the number and an excerpt of each line that is skipped as a
    /// header.
    pub fn next_board(
        &mut self,
        mut on_header: impl FnMut(u64, String),
    ) -> Result<Option<Board>, BoardListError> {
        while self.ready.is_empty() {
            let Some(board_text) = self.next_board_text(&mut on_header)? else {
                self.release_held();
                break;
            };
            self.accept(board_text);
            if !self.held.is_empty() && !self.must_read_on()? {
                self.release_held();
            }
        }
        self.ready.pop_front().transpose()
    }

    /// Makes the board or its error ready, or holds the board back.
    fn accept(&mut self, board_text: BoardText) {
        let is_rows = board_text.is_rows();
        let BoardText {
            line, follows_gap, ..
        } = board_text;
        let last_width = self.last_width.take();
        match board_text.parsed {
            Ok(board) if is_rows => {
                let width = board_text.width(board, self.notation);
                if self.held.first().is_some_and(|held| held.width != width) {
                    self.release_held();
                }
                self.last_width = Some(width);
                let board = RowsBoard {
                    board,
                    line,
                    width,
                    follows_gap,
                };
                // The board before it was answered during a pause, and has left these rows over.
                let is_left_over =
                    self.held.is_empty() && last_width == Some(width) && !follows_gap;
                if is_left_over && !board.is_square() {
                    self.ready
                        .push_back(Err(BoardListError::Ambiguous { line }));
                } else {
                    self.held.push(board);
                }
            }
            Err(problem) if is_rows => {
                let certain = rows::count_certain_before_failure(&self.held, follows_gap);
                // A bad cell or row says more than that the boards before it are in doubt.
                if !matches!(problem, ParseBoardError::CellCount(_)) {
                    self.held.truncate(certain);
                }
                self.release(certain);
                self.ready
                    .push_back(Err(BoardListError::InvalidBoard { line, problem }));
            }
            parsed => {
                self.release_held();
                self.ready.push_back(
                    parsed.map_err(|problem| BoardListError::InvalidBoard { line, problem }),
                );
            }
        }
    }

    /// Skips any gap after the held boards, and returns whether lines follow that may cast doubt on
    /// them.
    fn must_read_on(&mut self) -> Result<bool, BoardListError> {
        let are_square = self.held.iter().all(RowsBoard::is_square);
        while let Some(line) = self.input.peek(PAUSE)? {
            if !is_gap(line) {
                return Ok(self.held.len() < MAX_HELD_BOARDS);
            }
            self.take_line(0)?;
            self.is_after_gap = true;
            if are_square {
                break;
            }
        }
        Ok(false)
    }

    fn release_held(&mut self) {
        self.release(rows::count_certain(&self.held));
    }

    /// Makes the first `certain` held boards ready. Any others give an error.
    fn release(&mut self, certain: usize) {
        let first_doubtful_line = self.held.get(certain).map(|held| held.line);
        let boards = self.held.drain(..).take(certain);
        self.ready.extend(boards.map(|held| Ok(held.board)));
        self.ready
            .extend(first_doubtful_line.map(|line| Err(BoardListError::Ambiguous { line })));
    }

    /// The lines of the next board, good or bad; `None` at the end of the input.
    fn next_board_text(
        &mut self,
        on_header: &mut impl FnMut(u64, String),
    ) -> Result<Option<BoardText>, BoardListError> {
        let mut first_header = None;
        while let Some(line) = self.input.peek(Duration::MAX)? {
            self.is_after_gap |= is_gap(line);
            let is_skipped = is_gap(line) || has_only_separators(line);
            let text = self.take_line(0)?;
            if is_skipped {
                continue;
            }
            let board_text = self.read_rest_of_board(text)?;
            let may_be_header = !self.has_read_board && self.lines_read == board_text.line;
            match board_text.parsed {
                Err(ParseBoardError::CellCount(0)) => {}
                Err(_) if may_be_header && is_header(&board_text.text) => {
                    on_header(board_text.line, excerpt(&board_text.text));
                    first_header.get_or_insert(board_text);
                }
                _ => {
                    self.has_read_board = true;
                    return Ok(Some(board_text));
                }
            }
        }
        // If no board followed, that line was a bad board and not a header.
        Ok(first_header)
    }

    /// Given a board's first line, reads on until its brackets close, it is square, or a line comes
    /// that cannot be part of it.
    fn read_rest_of_board(&mut self, mut text: String) -> Result<BoardText, BoardListError> {
        let line = self.lines_read;
        let follows_gap = std::mem::take(&mut self.is_after_gap);
        let is_grouped = opens_group(&text);
        // Only the closing rule tells that the last row of a ruled grid is complete.
        let is_ruled = is_horizontal_rule(&text)
            && !BoardSize::SIDE_RANGE.contains(&text.split_whitespace().count());
        let mut parsed = Board::parse(&text, self.notation);
        while needs_more_lines(&text, &parsed, is_ruled)
            && is_grouped == opens_group(&text)
            && let Some(next) = self.input.peek(Duration::MAX)?
        {
            let is_next_grid = is_ruled && starts_next_grid(&text, next);
            let is_next_board = opens_group(next) || Board::parse(next, self.notation).is_ok();
            if !is_grouped && (is_gap(next) || is_next_grid || is_next_board) {
                self.is_after_gap = is_next_grid;
                break;
            }
            text += &self.take_line(text.len())?;
            parsed = Board::parse(&text, self.notation);
        }
        if parsed.is_ok() && is_grouped && opens_group(&text) {
            parsed = Err(ParseBoardError::Unclosed);
        }
        Ok(BoardText {
            line,
            text,
            parsed,
            follows_gap,
        })
    }

    /// Takes the line that was peeked at, and ends it with a line feed. Fails if it contains a NUL,
    /// or makes a board of `earlier_bytes` too long.
    fn take_line(&mut self, earlier_bytes: usize) -> Result<String, BoardListError> {
        let text = self.input.take_peeked().unwrap_or_default();
        self.lines_read += 1;
        let line = self.lines_read;
        if earlier_bytes + text.len() >= MAX_BOARD_BYTES {
            Err(BoardListError::TooLong { line })
        } else if text.contains('\0') {
            Err(BoardListError::NotUtf8 { line })
        } else {
            Ok(text + "\n")
        }
    }
}

/// Whether `line` parts two boards. A line of tabs does not: it is an empty row of a spreadsheet.
fn is_gap(line: &str) -> bool {
    line.trim_matches(' ').is_empty() || is_comment(line.trim())
}

/// Whether `line` has no cell, and does not begin a board either.
fn has_only_separators(line: &str) -> bool {
    let parsed = Board::parse(line, TileNotation::Values);
    matches!(parsed, Err(ParseBoardError::CellCount(0)))
        && !opens_group(line)
        && !is_horizontal_rule(line)
}

/// Whether `text` begins with a bracket or a brace, and has more of that kind than it closes.
fn opens_group(text: &str) -> bool {
    [('[', ']'), ('{', '}')]
        .into_iter()
        .any(|(opening, closing)| {
            text.trim_start().starts_with(opening)
                && text.matches(opening).count() > text.matches(closing).count()
        })
}

/// Whether `next` is the top rule of the ruled grid `text` again, just after its bottom rule.
fn starts_next_grid(text: &str, next: &str) -> bool {
    let mut lines = text.lines();
    lines.next() == Some(next) && lines.last().is_some_and(is_horizontal_rule)
}

/// Whether the board that begins with `text` continues on the next line. `parsed` is the result of
/// parsing `text`, and `is_ruled` says that it began with a horizontal rule.
fn needs_more_lines(text: &str, parsed: &Result<Board, ParseBoardError>, is_ruled: bool) -> bool {
    match parsed {
        Err(ParseBoardError::SavedGame) => opens_group(text),
        Err(ParseBoardError::CellCount(0)) if is_ruled => true,
        Ok(_) | Err(ParseBoardError::CellCount(_) | ParseBoardError::RowLength { .. }) => {
            let ends_with_rule = text.lines().last().is_some_and(is_horizontal_rule);
            opens_group(text) || is_ruled && !ends_with_rule || is_incomplete(text)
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
