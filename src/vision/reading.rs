//! Finds the board in a whole picture, and either reads it or says why not.

use std::fmt;

use super::{
    Eyes, Frame, Grid, Palette, Point, Rect, View,
    finder::{FLATNESS_LEVELS, Lattice, Steps, find_lattices, side_traces},
    numeral::{self, Writing},
    veil::is_written_across,
};
use crate::game::{Board, Cell, Tile};

/// A 4x4 grid and what its cells show.
#[derive(Clone, Debug)]
pub struct Finding {
    pub grid: Grid,
    pub view: View,
}

#[derive(Clone, Debug)]
pub enum Reading {
    Board(Finding, Board),
    Refused(Refusal),
}

/// Why there is no board to give.
#[derive(Clone, Debug)]
pub enum Refusal {
    TwoBoards([Rect; 2]),
    Covered(Finding),
    Unreadable(Finding),
    Clipped(Rect),
    OtherSize { columns: usize, rows: usize, bounds: Rect },
    NoBoard,
}

/// Reads the one board in `frame`. `palette` may be empty.
pub fn read(frame: &Frame, palette: &Palette) -> Reading {
    let steps = Steps::of(frame);
    let mut best = Reading::Refused(Refusal::NoBoard);
    for flatness in FLATNESS_LEVELS {
        let lattices = find_lattices(frame, &steps, flatness);
        best = lattices.iter().map(|lattice| read_lattice(frame, lattice, palette)).fold(best, Reading::or);
        if best.is_game() {
            break;
        }
    }
    best
}

/// Reads the board that the user says is in `region`. Where no grid shows, the region itself
/// is taken for the board.
pub fn read_region(frame: &Frame, region: Rect, palette: &Palette) -> Reading {
    let slack = region.x.len().min(region.y.len()) / 10;
    let Some(around) = region.grown(slack).overlap(Rect::of(frame)) else { return Reading::Refused(Refusal::NoBoard) };
    let found = read(&around.cut_from(frame), palette).shifted(around.origin());
    if matches!(found, Reading::Refused(Refusal::NoBoard)) && around.overlap(region) == Some(region) {
        let grid = Grid::even(region);
        let view = Eyes::default().view(frame, &grid, palette);
        if let Some(board) = view.board().filter(|board| board.tiles().count() >= 2) {
            return Reading::Board(Finding { grid, view }, board);
        }
    }
    found
}

fn read_lattice(frame: &Frame, lattice: &Lattice, palette: &Palette) -> Reading {
    let inside = |cell: Rect| cell.overlap(Rect::of(frame));
    let Some(cells) = lattice.cells().map(inside).collect::<Option<Vec<Rect>>>() else {
        return Reading::Refused(Refusal::NoBoard);
    };
    if let Some(mut grid) = lattice.as_grid() {
        grid.columns = std::array::from_fn(|column| cells[column].x);
        grid.rows = std::array::from_fn(|row| cells[row * 4].y);
        return read_grid(frame, grid, palette);
    }
    let writings: Vec<Writing> = cells.iter().map(|&cell| numeral::read(frame, cell)).collect();
    let illegible = writings.iter().filter(|&&writing| writing == Writing::Illegible).count();
    let has_numeral = writings.iter().any(|writing| matches!(writing, Writing::Numeral { .. }));
    let (columns, rows, bounds) = (lattice.columns.len(), lattice.rows.len(), lattice.bounds());
    let around = bounds.grown(cells[0].x.len() * 5 / 4);
    let is_at_the_edge = inside(around) != Some(around);
    Reading::Refused(if illegible * 3 > cells.len() {
        Refusal::NoBoard
    } else if columns.max(rows) == 4 && (has_numeral || is_at_the_edge)
        || columns.max(rows) < 4 && has_numeral && is_at_the_edge
    {
        Refusal::Clipped(bounds)
    } else if has_numeral && columns.min(rows) >= 3 {
        Refusal::OtherSize { columns, rows, bounds }
    } else {
        Refusal::NoBoard
    })
}

fn read_grid(frame: &Frame, grid: Grid, palette: &Palette) -> Reading {
    let view = Eyes::default().view(frame, &grid, palette);
    // Anything flat that lies on the board looks like an empty cell, but has not its outline.
    let is_hidden = |cell: Cell| {
        view[cell].tile().is_none_or(Tile::is_empty)
            && side_traces(frame, grid.cell(cell)).iter().filter(|&&side| side >= 2).count() < 3
    };
    let has_hidden_cell = Cell::all().any(is_hidden);
    // A last row that a window's edge cuts short may have lost its numerals with it.
    let heights = grid.rows.map(|row| row.len());
    let is_cut = (heights[0].min(heights[3]) + 2) * 100 < heights[1].min(heights[2]) * 90;
    let board = view.board();
    let finding = Finding { grid, view };
    Reading::Refused(match board {
        Some(board) if board == Board::default() => Refusal::NoBoard,
        _ if is_cut => Refusal::Clipped(grid.inner()),
        _ if has_hidden_cell => Refusal::Covered(finding),
        Some(board) => return Reading::Board(finding, board),
        None if is_written_across(frame, &grid) => Refusal::Covered(finding),
        None => Refusal::Unreadable(finding),
    })
}

impl Reading {
    /// The grid, if a whole one was found, readable or not.
    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Board(finding, _) | Self::Refused(Refusal::Covered(finding) | Refusal::Unreadable(finding)) => {
                Some(finding)
            }
            Self::Refused(_) => None,
        }
    }

    /// Where the board, or the first of two, or the visible part of one lies.
    pub fn rect(&self) -> Option<Rect> {
        match self {
            Self::Refused(
                Refusal::TwoBoards([rect, _]) | Refusal::Clipped(rect) | Refusal::OtherSize { bounds: rect, .. },
            ) => Some(*rect),
            _ => self.finding().map(|finding| finding.grid.outer()),
        }
    }

    /// The name of this outcome in `read --json`.
    pub fn state(&self) -> &'static str {
        match self {
            Self::Board(..) => "board",
            Self::Refused(Refusal::TwoBoards(_)) => "two-boards",
            Self::Refused(Refusal::Covered(_)) => "covered",
            Self::Refused(Refusal::Unreadable(_)) => "unreadable",
            Self::Refused(Refusal::Clipped(_)) => "clipped",
            Self::Refused(Refusal::OtherSize { .. } | Refusal::NoBoard) => "no-board",
        }
    }

    pub fn shifted(mut self, by: Point) -> Self {
        match &mut self {
            Self::Board(finding, _) | Self::Refused(Refusal::Covered(finding) | Refusal::Unreadable(finding)) => {
                finding.grid = finding.grid.shifted(by);
            }
            Self::Refused(Refusal::TwoBoards(rects)) => *rects = rects.map(|rect| rect.shifted(by)),
            Self::Refused(Refusal::Clipped(rect) | Refusal::OtherSize { bounds: rect, .. }) => *rect = rect.shifted(by),
            Self::Refused(Refusal::NoBoard) => {}
        }
        self
    }

    /// Whether a game can be joined from here.
    pub fn is_playable(&self) -> bool {
        self.is_game() && self.finding().is_some()
    }

    /// Whether this is surely a whole game of 2048, or two, and not just something square.
    pub fn is_game(&self) -> bool {
        self.merit() >= 100
    }

    /// How much of a game this is, to choose among several things on a screen.
    fn merit(&self) -> usize {
        match self {
            Self::Refused(Refusal::TwoBoards(_)) => 300,
            Self::Board(..) => 200,
            Self::Refused(Refusal::Unreadable(Finding { view, .. })) if view.is_opening_in_pictures() => 100,
            Self::Refused(Refusal::Covered(Finding { view, .. }) | Refusal::Unreadable(Finding { view, .. })) => {
                3 + 16 - view.unknown_cells().count()
            }
            Self::Refused(Refusal::Clipped(_)) => 2,
            Self::Refused(Refusal::OtherSize { .. }) => 1,
            Self::Refused(Refusal::NoBoard) => 0,
        }
    }

    /// The outcome for a screen that holds both things.
    pub fn or(self, other: Self) -> Self {
        match (self.rect(), other.rect()) {
            (Some(a), Some(b)) if self.is_game() && other.is_game() && a.overlap(b).is_none() => {
                Self::Refused(Refusal::TwoBoards(if (a.x.start, a.y.start) <= (b.x.start, b.y.start) {
                    [a, b]
                } else {
                    [b, a]
                }))
            }
            _ if other.merit() > self.merit() => other,
            _ => self,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TwoBoards([a, b]) => write!(f, "there are two boards; pick one with --region {a} or --region {b}"),
            Self::Covered(Finding { grid, .. }) => {
                write!(
                    f,
                    "the board at {} is covered; click the browser to bring it to the front, close what lies on the board, \
                     or start a new game",
                    grid.outer()
                )
            }
            Self::Unreadable(Finding { grid, view }) => {
                let first =
                    view.unknown_cells().next().map_or_else(String::new, |cell| format!(", the first in {cell}"));
                write!(
                    f,
                    "the grid at {} has no legible 2048 tile in {} of its cells{first}; zoom in, or start a new game, \
                     from which `play` learns any tiles",
                    grid.outer(),
                    view.unknown_cells().count()
                )
            }
            Self::Clipped(rect) => {
                write!(
                    f,
                    "the board at {rect} is cut off; click the browser, and scroll or zoom out (Ctrl and -) until all of it \
                     shows"
                )
            }
            Self::OtherSize { columns, rows, bounds } => {
                write!(f, "the board at {bounds} is {columns}x{rows}; switch the game to 4x4")
            }
            Self::NoBoard => write!(
                f,
                "no 2048 board is in sight; click the browser to bring it to the front, and zoom (Ctrl and - or +) \
                 until all of the board shows, at least 200 pixels wide"
            ),
        }
    }
}
