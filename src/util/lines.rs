//! Splits text into lines with any of the usual endings, and tells when their source pauses.

use std::{
    io::{self, BufRead},
    iter, mem,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

/// A longer line is split, so that input with no line ends cannot fill the memory.
pub const MAX_LINE_BYTES: usize = 16_384;
/// How many lines the thread of a [`LineReceiver`] reads ahead.
const READ_AHEAD_LINES: usize = 1024;

/// The lines of `source`, without their endings: LF, CR, or any number of CRs and then LF. A line
/// is given as soon as its ending begins.
pub fn split_lines(source: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    let mut bytes = source.bytes().peekable();
    // Only what follows tells whether the CRs after a first one end blank lines.
    let mut follows_cr = false;
    let mut blank_lines = 0;
    iter::from_fn(move || {
        let mut skip = |wanted: u8| bytes.next_if(|byte| matches!(byte, Ok(b) if *b == wanted));
        if mem::take(&mut follows_cr) {
            blank_lines = iter::from_fn(|| skip(b'\r')).count();
            if skip(b'\n').is_some() {
                blank_lines = 0;
            }
        }
        if blank_lines > 0 {
            blank_lines -= 1;
            return Some(Ok(String::new()));
        }
        bytes.peek()?;
        let mut line = Vec::new();
        for byte in bytes.by_ref().take(MAX_LINE_BYTES) {
            match byte {
                Ok(ending @ (b'\r' | b'\n')) => {
                    follows_cr = ending == b'\r';
                    break;
                }
                Ok(byte) => line.push(byte),
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(String::from_utf8_lossy(&line).into_owned()))
    })
}

/// Lines that arrive over time, with one line of lookahead.
pub struct LineReceiver {
    lines: Receiver<io::Result<String>>,
    peeked: Option<String>,
}

impl LineReceiver {
    /// Reads `source` on a thread of its own.
    pub fn spawn(source: impl BufRead + Send + 'static) -> io::Result<Self> {
        let (sender, lines) = mpsc::sync_channel(READ_AHEAD_LINES);
        thread::Builder::new()
            .spawn(move || split_lines(source).try_for_each(|line| sender.send(line)))?;
        Ok(Self::new(lines))
    }

    /// The lines of `text`, which are all there at once.
    pub fn of_text(text: &str) -> Self {
        let (sender, lines) = mpsc::channel();
        for line in split_lines(text.as_bytes()) {
            sender.send(line).expect("the receiver is still here");
        }
        Self::new(lines)
    }

    pub fn new(lines: Receiver<io::Result<String>>) -> Self {
        Self {
            lines,
            peeked: None,
        }
    }

    /// The next line, which stays the next. `None` at the end, or if none comes within `timeout`.
    pub fn peek(&mut self, timeout: Duration) -> io::Result<Option<&str>> {
        if self.peeked.is_none() {
            self.peeked = match self.lines.recv_timeout(timeout) {
                Ok(line) => Some(line?),
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => None,
            };
        }
        Ok(self.peeked.as_deref())
    }

    /// Takes the line that [`Self::peek`] gave.
    pub fn take_peeked(&mut self) -> Option<String> {
        self.peeked.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ending_gives_the_same_lines() {
        let lines = ["a", "", "", "é", "b"];
        for ending in ["\n", "\r", "\r\n", "\r\r\n"] {
            for text in [lines.join(ending), lines.join(ending) + ending] {
                let split: io::Result<Vec<_>> = split_lines(text.as_bytes()).collect();
                assert_eq!(split.unwrap(), lines, "{text:?}");
            }
        }
    }
}
