//! Printing: results as text or JSON, messages, boards and progress bars.
//!
//! Any line may quote a file's name or contents, so its control characters are escaped. Only the
//! functions for *styled* text leave them, and their callers escape what is the user's.

use std::{
    fmt::Display,
    io::{self, Write},
    time::Duration,
};

use anyhow::{Context, Result};
use console::Style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::{
    app::{error::PipeClosed, messages::format::tile_colours},
    game::{Board, Tile},
    util::error::escape_controls,
};

/// Prints a command's results on standard output: as JSON with --json, and otherwise as text.
#[derive(Clone, Copy)]
pub struct ResultPrinter {
    pub is_json: bool,
}

impl ResultPrinter {
    /// Prints one result in the form that was asked for.
    pub fn print_result(self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.print_styled_result(json, || escape_controls(&text()))
    }

    /// Like [`Self::print_result`], for text with colours.
    pub fn print_styled_result(
        self,
        json: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        if self.is_json {
            print(serde_json::to_string(json)?)
        } else {
            print_styled(text())
        }
    }
}

/// Prints a line on standard output. Fails with [`PipeClosed`] if its reader has gone.
pub fn print(line: impl Display) -> Result<()> {
    print_styled(escape_controls(&line.to_string()))
}

/// Like [`print`], for text with colours.
pub fn print_styled(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(PipeClosed.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a line on standard error. A failure is ignored, since there is nowhere to report it.
pub fn print_stderr(line: impl Display) {
    print_styled_stderr(escape_controls(&line.to_string()));
}

/// Like [`print_stderr`], for text with colours or a bell.
pub fn print_styled_stderr(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// The board with a line for each row, in colour if standard output is a terminal that wants it.
pub fn format_board(board: Board) -> String {
    let cell = |tile: Tile| {
        let [background, foreground] = tile_colours(tile);
        Style::new()
            .on_color256(background)
            .color256(foreground)
            .bold()
            .apply_to(format!("{tile:^8}"))
            .to_string()
    };
    let line = |row: &[Tile]| row.iter().copied().map(cell).collect::<Vec<_>>().join(" ");
    board.rows().map(line).collect::<Vec<_>>().join("\n")
}

/// A bar on standard error, shown only on a terminal. `counter` is an indicatif template.
pub fn progress_bar(length: u64, counter: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {counter}, {{elapsed}} gone, about {{eta}} left");
    let bar = ProgressBar::new(length)
        .with_style(ProgressStyle::with_template(&template).expect("the template is well formed"));
    bar.enable_steady_tick(Duration::from_secs(1));
    bar
}
