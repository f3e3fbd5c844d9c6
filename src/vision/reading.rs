//! Finds the board in a whole picture, and either reads it or says why not.

use std::fmt;

use image::DynamicImage;

use super::{
    Eyes, Frame, Grid, Palette, Point, Rect, View, colour_at,
    finder::{FLATNESS_LEVELS, Lattice, Steps, find_lattices, find_text_grids, is_framed, is_whole, side_traces},
    geometry::{Span, gutters},
    numeral::{self, Writing},
    veil::is_written_across,
};
use crate::game::{Board, BoardSize, Cell, Tile};

/// The standard deviation, in pixels, of the blur that smooths a dithered picture.
const GRAIN_BLUR: f32 = 2.0;

/// A grid and what its cells show.
#[derive(Clone, Debug)]
pub struct Finding {
    pub grid: Grid,
    pub view: View,
}

/// What a picture shows: one board, or why there is none to give.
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
    /// The picture was taken in the middle of a move, as this cell shows.
    Moving(Rect, Cell),
    Clipped(Rect),
    OtherSize {
        columns: usize,
        rows: usize,
        bounds: Rect,
    },
    NoBoard,
}

/// Reads the one board in `frame`. `palette` may be empty.
pub fn read(frame: &Frame, palette: &Palette) -> Reading {
    let steps = Steps::of(frame);
    let mut best = read_tiles(frame, &steps, palette);
    if !best.is_game() {
        let grids = find_text_grids(frame, &steps).into_iter().filter(|grid| !best.has_as_part(grid));
        let written: Vec<Reading> = grids.map(|grid| read_text_grid(frame, grid, best.rect(), palette)).collect();
        best = written.into_iter().fold(best, Reading::or);
    }
    if best.finding().is_none() && !best.is_game() && steps.is_grainy() {
        let smooth = DynamicImage::from(frame.clone()).blur(GRAIN_BLUR).into_rgba8();
        best = best.or(read_tiles(&smooth, &Steps::of(&smooth), palette));
    }
    best
}

fn read_tiles(frame: &Frame, steps: &Steps, palette: &Palette) -> Reading {
    let mut best = Reading::Refused(Refusal::NoBoard);
    for flatness in FLATNESS_LEVELS {
        let lattices = find_lattices(frame, steps, flatness);
        best = lattices.iter().map(|lattice| read_lattice(frame, lattice, palette)).fold(best, Reading::or);
        if best.is_game() {
            break;
        }
    }
    best
}

/// Reads the board that the user says is in `region`. Where no grid shows, the region itself
/// is taken for a classic board.
pub fn read_region(frame: &Frame, region: Rect, palette: &Palette) -> Reading {
    let slack = region.x.len().min(region.y.len()) / 10;
    let Some(around) = region.grown(slack).overlap(Rect::of(frame)) else { return Reading::Refused(Refusal::NoBoard) };
    let found = read(&around.cut_from(frame), palette).shifted(around.origin());
    if matches!(found, Reading::Refused(Refusal::NoBoard)) && around.overlap(region) == Some(region) {
        let grid = Grid::classic(region);
        let view = Eyes::default().view(frame, &grid, palette);
        if let Some(board) = view.board().filter(|board| board.tiles().count() >= 2) {
            return Reading::Board(Finding { grid, view }, board);
        }
    }
    found
}

fn read_lattice(frame: &Frame, lattice: &Lattice, palette: &Palette) -> Reading {
    let Some(lattice) = lattice.within(Rect::of(frame)) else { return Reading::Refused(Refusal::NoBoard) };
    match lattice.as_grid().filter(|grid| is_whole(frame, grid)) {
        Some(grid) => read_grid(frame, grid, palette),
        None => Reading::Refused(refuse_part(frame, &lattice)),
    }
}

/// For a lattice that is no whole board.
fn refuse_part(frame: &Frame, lattice: &Lattice) -> Refusal {
    let writings: Vec<Writing> = lattice.cells().map(|cell| numeral::read(frame, cell)).collect();
    let illegible = writings.iter().filter(|&&writing| writing == Writing::Illegible).count();
    let has_numeral = writings.iter().any(|writing| matches!(writing, Writing::Numeral { .. }));
    let (columns, rows, bounds) = (lattice.columns.len(), lattice.rows.len(), lattice.bounds());
    let around = bounds.grown(lattice.columns[0].len() * 5 / 4);
    let is_at_the_edge = around.overlap(Rect::of(frame)) != Some(around);
    let finding = |grid: Grid| Finding { view: Eyes::default().view(frame, &grid, &Palette::default()), grid };
    let covered =
        lattice.completed(frame).filter(|_| has_numeral).map(finding).filter(|whole| whole.view.board().is_none());
    match columns.max(rows) {
        _ if illegible * 3 > writings.len() => Refusal::NoBoard,
        _ if let Some(finding) = covered => Refusal::Covered(finding),
        longer if longer > BoardSize::MAX_SIDE && has_numeral => Refusal::OtherSize { columns, rows, bounds },
        4 if has_numeral || is_at_the_edge => Refusal::Clipped(bounds),
        longer if has_numeral && (is_at_the_edge || BoardSize::SIDE_RANGE.contains(&longer)) => {
            Refusal::Clipped(bounds)
        }
        _ => Refusal::NoBoard,
    }
}

fn read_grid(frame: &Frame, grid: Grid, palette: &Palette) -> Reading {
    let view = Eyes::default().view(frame, &grid, palette);
    // Anything flat that lies on the board looks like an empty cell, but has not its outline.
    let is_hidden = |cell: Cell| {
        view[cell].tile().is_none_or(Tile::is_empty)
            && side_traces(frame, grid.cell(cell)).iter().filter(|&&side| side >= 2).count() < 3
    };
    let has_hidden_cell = grid.size().cells().any(is_hidden) && !draws_no_empty_cells(frame, &grid, &view);
    let is_classic = grid.size() == BoardSize::CLASSIC;
    // Keypads, calendars and other games have grids of other sizes, so there the numerals must speak for 2048.
    let legible = view.partial_board().tiles().count();
    let is_other_thing = !is_classic && 2 * legible < view.unknown_cells().count().max(1);
    let is_cut = has_short_end(grid.rows()) || !is_classic && has_short_end(grid.columns());
    let (board, inner) = (view.board(), grid.inner());
    let finding = Finding { grid, view };
    Reading::Refused(match board {
        _ if is_other_thing || board.is_some_and(Board::is_empty) => Refusal::NoBoard,
        _ if is_cut => Refusal::Clipped(inner),
        _ if has_hidden_cell => Refusal::Covered(finding),
        Some(board) => return Reading::Board(finding, board),
        None if is_written_across(frame, &finding.grid) => Refusal::Covered(finding),
        None => Refusal::Unreadable(finding),
    })
}

/// Whether no empty cell shows, because each is just the ground within the board's frame.
fn draws_no_empty_cells(frame: &Frame, grid: &Grid, view: &View) -> bool {
    let Some(board) = view.board() else { return false };
    let crossings = gutters(grid.rows()).flat_map(|y| gutters(grid.columns()).map(move |x| colour_at(frame, x, y)));
    let is_ground = |cell: Cell| crossings.clone().all(|ground| view[cell].look.has_fill(ground));
    board.empty_cells().all(is_ground) && is_framed(frame, grid)
}

/// Any table has such a grid, so nearly all of it must be 2048. `tiles` is where part of a board of tiles was found.
fn read_text_grid(frame: &Frame, grid: Grid, tiles: Option<Rect>, palette: &Palette) -> Reading {
    let view = Eyes::default().view(frame, &grid, palette);
    let (board, illegible) = (view.partial_board(), view.unknown_cells().count());
    log::trace!("the text at {} reads [{board}], but for {illegible} cells", grid.inner());
    // The numerals of a crowded board of tiles are a table too, but one with no dots.
    let has_no_dots = grid.size().cells().all(|cell| view[cell].tile() != Some(Tile::EMPTY));
    // One line of a table looks like the middle row of a board that is otherwise empty.
    let is_one_line = board.cells().all(|cell| board[cell].is_empty() || 2 * cell.row() + 1 == grid.size().rows());
    match illegible {
        _ if is_one_line && !grid.text().is_some_and(|style| style.marks_empty_cells) => {
            Reading::Refused(Refusal::NoBoard)
        }
        _ if (has_no_dots || illegible > 0) && tiles.is_some_and(|tiles| tiles.overlap(grid.inner()).is_some()) => {
            Reading::Refused(Refusal::NoBoard)
        }
        _ if board.tiles().count() < 2 || illegible > grid.size().columns() => Reading::Refused(Refusal::NoBoard),
        0 => Reading::Board(Finding { grid, view }, board),
        _ => Reading::Refused(Refusal::Unreadable(Finding { grid, view })),
    }
}

/// A first or last line that a window's edge cuts short may have lost its numerals with it.
fn has_short_end(lines: &[Span]) -> bool {
    let [first, middle @ .., last] = lines else { return false };
    let usual = middle.iter().map(|line| line.len()).min().unwrap_or(0);
    (first.len().min(last.len()) + 2) * 100 < usual * 90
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
                Refusal::TwoBoards([rect, _])
                | Refusal::Clipped(rect)
                | Refusal::Moving(rect, _)
                | Refusal::OtherSize { bounds: rect, .. },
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
            Self::Refused(Refusal::Unreadable(_) | Refusal::Moving(..)) => "unreadable",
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
            Self::Refused(
                Refusal::Clipped(rect) | Refusal::Moving(rect, _) | Refusal::OtherSize { bounds: rect, .. },
            ) => *rect = rect.shifted(by),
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

    /// Whether `grid` lies within these tiles, and is not simply their own grid. Their gutters can pass for ruled lines.
    fn has_as_part(&self, grid: &Grid) -> bool {
        let is_same = self.finding().is_some_and(|finding| finding.grid.size() == grid.size());
        let reach = self.rect().map(|rect| rect.grown(grid.columns()[0].len() / 3));
        !is_same && reach.is_some_and(|reach| reach.overlap(grid.inner()) == Some(grid.inner()))
    }

    fn is_text(&self) -> bool {
        self.finding().is_some_and(|finding| finding.grid.text().is_some())
    }

    /// Whether this is surely a game that is not text, or part of one.
    fn shows_tiles(&self) -> bool {
        let has_numerals = self.finding().is_some_and(|finding| finding.view.partial_board().tiles().count() >= 2);
        !self.is_text() && (self.is_game() || has_numerals)
    }

    /// How much of a game this is, to choose among several things on a screen.
    fn merit(&self) -> usize {
        match self {
            Self::Refused(Refusal::TwoBoards(_)) => 300,
            Self::Board(_, board) => 200 + board.size().cell_count(),
            Self::Refused(Refusal::Unreadable(Finding { view, .. })) if view.is_opening_in_pictures() => 100,
            Self::Refused(Refusal::Covered(Finding { view, .. }) | Refusal::Unreadable(Finding { view, .. })) => {
                3 + view.size().cell_count() - view.unknown_cells().count()
            }
            Self::Refused(Refusal::Clipped(_) | Refusal::Moving(..)) => 2,
            Self::Refused(Refusal::OtherSize { .. }) => 1,
            Self::Refused(Refusal::NoBoard) => 0,
        }
    }

    /// The outcome for a screen that holds both things.
    pub fn or(self, other: Self) -> Self {
        match (self.rect(), other.rect()) {
            // Text beside a game, even a covered one, may be what this bot has printed.
            (Some(a), Some(b)) if a.overlap(b).is_none() && self.is_text() && other.shows_tiles() => other,
            (Some(a), Some(b)) if a.overlap(b).is_none() && other.is_text() && self.shows_tiles() => self,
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
            Self::Moving(rect, cell) => {
                write!(
                    f,
                    "the tile in {cell} of the board at {rect} is still moving; take the picture once the board is at rest"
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
                write!(f, "the board at {bounds} is {columns}x{rows}; switch the game to a size from 3x3 to 8x8")
            }
            Self::NoBoard => write!(
                f,
                "no 2048 board is in sight; click the browser to bring it to the front, and zoom (Ctrl and - or +) \
                 until all of the board shows, with tiles at least 45 pixels wide"
            ),
        }
    }
}
