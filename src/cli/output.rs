//! Printing results, as text or JSON.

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
    game::{Board, Direction, Tile},
    search::{Analysis, Basis},
};

/// Whoever read standard output has gone, as `head` does. It is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct PipeClosed;

#[derive(Clone, Copy)]
pub struct Output {
    pub is_json: bool,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    /// Prints one result in the form that was asked for.
    pub fn result(self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        print(if self.is_json { serde_json::to_string(json)? } else { text() })
    }
}

pub fn print(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(PipeClosed.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// A line for the user on standard error. If that is closed, there is nobody left to tell.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// The nearest of the terminal's 256 colours to the classic tiles.
fn tile_style(tile: Tile) -> Style {
    const FILLS: [u8; 12] = [250, 255, 230, 216, 209, 203, 196, 229, 228, 227, 221, 220];
    let (fill, ink) = match FILLS.get(usize::from(tile.rank())) {
        Some(&fill) => (fill, if fill == 196 { 231 } else { 235 }),
        None => (236, 231),
    };
    Style::new().on_color256(fill).color256(ink).bold()
}

/// Four lines, in colour where `console` finds a terminal that wants it.
pub fn board_text(board: Board, for_stderr: bool) -> String {
    let cell = |tile: Tile| {
        let style = if for_stderr { tile_style(tile).for_stderr() } else { tile_style(tile) };
        style.apply_to(format!("{tile:^8}")).to_string()
    };
    board.rows().map(|row| row.map(cell).join(" ")).join("\n")
}

/// All four values on one line.
pub fn values_text(analysis: &Analysis) -> String {
    let top = analysis.values.into_iter().flatten().fold(f32::MIN, f32::max);
    let decimals = match top.abs() {
        100.0.. => 0,
        0.1.. | 0.0 => 2,
        _ => 6,
    };
    let describe = |direction: Direction| match (analysis.value(direction), analysis.basis) {
        (None, _) => format!("{direction} illegal"),
        (Some(chance), Basis::Table(_)) => format!("{direction} {:.2}%", chance * 100.0),
        (Some(value), Basis::Risk(_)) => format!("{direction} {:.4}%", value.abs() * 100.0),
        (Some(value), Basis::Depth(_)) if value == top => format!("{direction} {value:.decimals$} (best)"),
        (Some(value), Basis::Depth(_)) => format!("{direction} {value:.decimals$} ({:.decimals$})", value - top),
    };
    let values = Direction::ALL.map(describe).join(", ");
    match analysis.basis {
        Basis::Depth(_) => values,
        Basis::Risk(_) => format!("{values} (risk of losing soon)"),
        Basis::Table(name) => format!("{values} (chance of success, by the table {name})"),
    }
}

/// A bar on standard error, if that is a terminal. `counter` is a template of indicatif's.
pub fn progress_bar(length: u64, counter: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {counter}, {{elapsed}} gone, about {{eta}} left");
    let bar = ProgressBar::new(length)
        .with_style(ProgressStyle::with_template(&template).expect("the template is well formed"));
    bar.enable_steady_tick(Duration::from_secs(1));
    bar
}
