use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, anyhow};

use super::Board;
use crate::error::bad_input;

const LINE_LIMIT: u64 = 4096;

/// Answers each line before it reads the next, so that a program can converse through a pipe.
pub fn each_input_board(mut answer: impl FnMut(Board) -> Result<()>) -> Result<()> {
    let (mut input, mut has_begun, mut header) = (io::stdin().lock(), false, None);
    for number in 1u64.. {
        let mut line = Vec::new();
        match input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line).context("cannot read standard input")? {
            0 => break,
            length if length as u64 == LINE_LIMIT => {
                return Err(bad_input(anyhow!(
                    "line {number} is longer than {LINE_LIMIT} bytes; give one board a line"
                )));
            }
            _ => {}
        }
        // Boards are ASCII. Dropping the rest of UTF-16 and any byte order mark leaves just that.
        line.retain(|byte| ![0, 0xfe, 0xff].contains(byte));
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        // A spreadsheet's `#REF!` in the first cell is a mistake, not a comment.
        let is_comment = text.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '#']));
        if is_comment || text.trim_matches([',', ';']).is_empty() {
            continue;
        }
        match text.parse().with_context(|| format!("line {number}")) {
            Ok(board) => (has_begun, header) = (answer(board).map(|()| true)?, None),
            Err(error) if !has_begun && is_header(text) => header = header.or(Some(error)),
            Err(error) => return Err(bad_input(error)),
        }
    }
    // With no board below it, it was no header.
    header.map_or(Ok(()), |error| Err(bad_input(error)))
}

/// A title or the columns' names, as opposed to a board with a mistake: most of its words are no numbers.
fn is_header(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_name = |word: &&str| word.starts_with(char::is_alphabetic) && word.len() < 14;
    2 * words.clone().filter(is_name).count() >= words.count().max(1)
}
