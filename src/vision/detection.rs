//! Finds the board in a whole picture, and either reads it or says why not.

use std::fmt;

use image::DynamicImage;

use super::{
    BoardReading, CellClassifier, CellGrid, Frame, Palette, Point, Rect, colour_at,
    finder::{
        CellLattice, EdgeMap, FLATNESS_THRESHOLDS, find_lattices, find_text_grids, is_framed,
        is_whole_board, lenient_side_contrasts,
    },
    geometry::{PixelSpan, gutter_centres},
    numeral::{self, NumeralReading},
    overlay::has_text_across_gutters,
};
use crate::game::{Board, BoardSize, Cell, Tile};

/// The standard deviation, in pixels, of the blur that smooths a dithered picture.
const DITHER_BLUR_SIGMA_PX: f32 = 2.0;

/// A grid and what its cells show.
#[derive(Clone, Debug)]
pub struct DetectedGrid {
    pub grid: CellGrid,
    pub reading: BoardReading,
}

/// What a picture shows: one board, or why there is none to give.
#[derive(Clone, Debug)]
pub enum BoardDetection {
    Board(DetectedGrid, Board),
    Failed(DetectionFailure),
}

/// Why there is no board to give.
#[derive(Clone, Debug)]
pub enum DetectionFailure {
    TwoBoards([Rect; 2]),
    Covered(DetectedGrid),
    Unreadable(DetectedGrid),
    /// The picture was taken in the middle of a move, as this cell shows.
    Moving(Rect, Cell),
    Clipped(Rect),
    UnsupportedSize {
        columns: usize,
        rows: usize,
        bounds: Rect,
    },
    NoBoard,
}

/// Reads the one board in `frame`. `palette` may be empty.
pub fn detect_board(frame: &Frame, palette: &Palette) -> BoardDetection {
    let steps = EdgeMap::from_frame(frame);
    let mut best = detect_tile_board(frame, &steps, palette);
    if !best.is_game() {
        let grids = find_text_grids(frame, &steps)
            .into_iter()
            .filter(|grid| !best.contains_subgrid(grid));
        let written: Vec<BoardDetection> = grids
            .map(|grid| read_text_grid(frame, grid, best.rect(), palette))
            .collect();
        best = written.into_iter().fold(best, BoardDetection::combine);
    }
    if best.detected_grid().is_none() && !best.is_game() && steps.is_dithered() {
        let smooth = DynamicImage::from(frame.clone())
            .blur(DITHER_BLUR_SIGMA_PX)
            .into_rgba8();
        best = best.combine(detect_tile_board(
            &smooth,
            &EdgeMap::from_frame(&smooth),
            palette,
        ));
    }
    best
}

fn detect_tile_board(frame: &Frame, steps: &EdgeMap, palette: &Palette) -> BoardDetection {
    let mut best = BoardDetection::Failed(DetectionFailure::NoBoard);
    for flatness in FLATNESS_THRESHOLDS {
        let lattices = find_lattices(frame, steps, flatness);
        best = lattices
            .iter()
            .map(|lattice| read_lattice(frame, lattice, palette))
            .fold(best, BoardDetection::combine);
        if best.is_game() {
            break;
        }
    }
    best
}

/// Reads the board that the user says is in `region`. Where no grid shows, the region itself
/// is taken for a classic board.
pub fn detect_board_in_region(frame: &Frame, region: Rect, palette: &Palette) -> BoardDetection {
    let slack = region.x.len().min(region.y.len()) / 10;
    let Some(around) = region.grown(slack).intersection(Rect::of_frame(frame)) else {
        return BoardDetection::Failed(DetectionFailure::NoBoard);
    };
    let found = detect_board(&around.crop(frame), palette).shifted(around.origin());
    if matches!(found, BoardDetection::Failed(DetectionFailure::NoBoard))
        && around.intersection(region) == Some(region)
    {
        let grid = CellGrid::classic(region);
        let view = CellClassifier::default().read_board(frame, &grid, palette);
        if let Some(board) = view.board().filter(|board| board.tiles().count() >= 2) {
            return BoardDetection::Board(
                DetectedGrid {
                    grid,
                    reading: view,
                },
                board,
            );
        }
    }
    found
}

fn read_lattice(frame: &Frame, lattice: &CellLattice, palette: &Palette) -> BoardDetection {
    let Some(lattice) = lattice.clipped_to(Rect::of_frame(frame)) else {
        return BoardDetection::Failed(DetectionFailure::NoBoard);
    };
    match lattice.as_grid().filter(|grid| is_whole_board(frame, grid)) {
        Some(grid) => read_grid(frame, grid, palette),
        None => BoardDetection::Failed(diagnose_partial_lattice(frame, &lattice)),
    }
}

/// For a lattice that is no whole board.
fn diagnose_partial_lattice(frame: &Frame, lattice: &CellLattice) -> DetectionFailure {
    let writings: Vec<NumeralReading> = lattice
        .cells()
        .map(|cell| numeral::read(frame, cell))
        .collect();
    let illegible = writings
        .iter()
        .filter(|&&writing| writing == NumeralReading::Illegible)
        .count();
    let has_numeral = writings
        .iter()
        .any(|writing| matches!(writing, NumeralReading::Numeral { .. }));
    let (columns, rows, bounds) = (lattice.columns.len(), lattice.rows.len(), lattice.bounds());
    let around = bounds.grown(lattice.columns[0].len() * 5 / 4);
    let is_at_the_edge = around.intersection(Rect::of_frame(frame)) != Some(around);
    let finding = |grid: CellGrid| DetectedGrid {
        reading: CellClassifier::default().read_board(frame, &grid, &Palette::default()),
        grid,
    };
    let covered = lattice
        .extrapolate_square_grid(frame)
        .filter(|_| has_numeral)
        .map(finding)
        .filter(|whole| whole.reading.board().is_none());
    match columns.max(rows) {
        _ if illegible * 3 > writings.len() => DetectionFailure::NoBoard,
        _ if let Some(finding) = covered => DetectionFailure::Covered(finding),
        longer if longer > BoardSize::MAX_SIDE && has_numeral => {
            DetectionFailure::UnsupportedSize {
                columns,
                rows,
                bounds,
            }
        }
        4 if has_numeral || is_at_the_edge => DetectionFailure::Clipped(bounds),
        longer if has_numeral && (is_at_the_edge || BoardSize::SIDE_RANGE.contains(&longer)) => {
            DetectionFailure::Clipped(bounds)
        }
        _ => DetectionFailure::NoBoard,
    }
}

fn read_grid(frame: &Frame, grid: CellGrid, palette: &Palette) -> BoardDetection {
    let view = CellClassifier::default().read_board(frame, &grid, palette);
    // Anything flat that lies on the board looks like an empty cell, but has not its outline.
    let is_hidden = |cell: Cell| {
        view[cell].tile().is_none_or(Tile::is_empty)
            && lenient_side_contrasts(frame, grid.cell(cell))
                .iter()
                .filter(|&&side| side >= 2)
                .count()
                < 3
    };
    let has_hidden_cell =
        grid.size().cells().any(is_hidden) && !draws_no_empty_cells(frame, &grid, &view);
    let is_classic = grid.size() == BoardSize::CLASSIC;
    // Keypads, calendars and other games have grids of other sizes, so there the numerals must speak for 2048.
    let legible = view.partial_board().tiles().count();
    let is_other_thing = !is_classic && 2 * legible < view.unknown_cells().count().max(1);
    let is_cut = has_clipped_end(grid.rows()) || !is_classic && has_clipped_end(grid.columns());
    let (board, inner) = (view.board(), grid.inner_bounds());
    let finding = DetectedGrid {
        grid,
        reading: view,
    };
    BoardDetection::Failed(match board {
        _ if is_other_thing || board.is_some_and(Board::is_empty) => DetectionFailure::NoBoard,
        _ if is_cut => DetectionFailure::Clipped(inner),
        _ if has_hidden_cell => DetectionFailure::Covered(finding),
        Some(board) => return BoardDetection::Board(finding, board),
        None if has_text_across_gutters(frame, &finding.grid) => DetectionFailure::Covered(finding),
        None => DetectionFailure::Unreadable(finding),
    })
}

/// Whether no empty cell shows, because each is just the ground within the board's frame.
fn draws_no_empty_cells(frame: &Frame, grid: &CellGrid, view: &BoardReading) -> bool {
    let Some(board) = view.board() else {
        return false;
    };
    let crossings = gutter_centres(grid.rows())
        .flat_map(|y| gutter_centres(grid.columns()).map(move |x| colour_at(frame, x, y)));
    let is_ground = |cell: Cell| {
        crossings
            .clone()
            .all(|ground| view[cell].appearance.has_fill(ground))
    };
    board.empty_cells().all(is_ground) && is_framed(frame, grid)
}

/// Any table has such a grid, so nearly all of it must be 2048. `tiles` is where part of a board of tiles was found.
fn read_text_grid(
    frame: &Frame,
    grid: CellGrid,
    tiles: Option<Rect>,
    palette: &Palette,
) -> BoardDetection {
    let view = CellClassifier::default().read_board(frame, &grid, palette);
    let (board, illegible) = (view.partial_board(), view.unknown_cells().count());
    log::trace!(
        "the text at {} reads [{board}], but for {illegible} cells",
        grid.inner_bounds()
    );
    // The numerals of a crowded board of tiles are a table too, but one with no dots.
    let has_no_dots = grid
        .size()
        .cells()
        .all(|cell| view[cell].tile() != Some(Tile::EMPTY));
    // One line of a table looks like the middle row of a board that is otherwise empty.
    let is_one_line = board
        .cells()
        .all(|cell| board[cell].is_empty() || 2 * cell.row() + 1 == grid.size().rows());
    match illegible {
        _ if is_one_line
            && !grid
                .text_style()
                .is_some_and(|style| style.marks_empty_cells) =>
        {
            BoardDetection::Failed(DetectionFailure::NoBoard)
        }
        _ if (has_no_dots || illegible > 0)
            && tiles.is_some_and(|tiles| tiles.intersection(grid.inner_bounds()).is_some()) =>
        {
            BoardDetection::Failed(DetectionFailure::NoBoard)
        }
        _ if board.tiles().count() < 2 || illegible > grid.size().columns() => {
            BoardDetection::Failed(DetectionFailure::NoBoard)
        }
        0 => BoardDetection::Board(
            DetectedGrid {
                grid,
                reading: view,
            },
            board,
        ),
        _ => BoardDetection::Failed(DetectionFailure::Unreadable(DetectedGrid {
            grid,
            reading: view,
        })),
    }
}

/// A first or last line that a window's edge cuts short may have lost its numerals with it.
fn has_clipped_end(lines: &[PixelSpan]) -> bool {
    let [first, middle @ .., last] = lines else {
        return false;
    };
    let usual = middle.iter().map(|line| line.len()).min().unwrap_or(0);
    (first.len().min(last.len()) + 2) * 100 < usual * 90
}

impl BoardDetection {
    /// The grid, if a whole one was found, readable or not.
    pub fn detected_grid(&self) -> Option<&DetectedGrid> {
        match self {
            Self::Board(finding, _)
            | Self::Failed(
                DetectionFailure::Covered(finding) | DetectionFailure::Unreadable(finding),
            ) => Some(finding),
            Self::Failed(_) => None,
        }
    }

    /// Where the board, or the first of two, or the visible part of one lies.
    pub fn rect(&self) -> Option<Rect> {
        match self {
            Self::Failed(
                DetectionFailure::TwoBoards([rect, _])
                | DetectionFailure::Clipped(rect)
                | DetectionFailure::Moving(rect, _)
                | DetectionFailure::UnsupportedSize { bounds: rect, .. },
            ) => Some(*rect),
            _ => self
                .detected_grid()
                .map(|finding| finding.grid.outer_bounds()),
        }
    }

    /// The name of this outcome in `read --json`.
    pub fn state_name(&self) -> &'static str {
        match self {
            Self::Board(..) => "board",
            Self::Failed(DetectionFailure::TwoBoards(_)) => "two-boards",
            Self::Failed(DetectionFailure::Covered(_)) => "covered",
            Self::Failed(DetectionFailure::Unreadable(_) | DetectionFailure::Moving(..)) => {
                "unreadable"
            }
            Self::Failed(DetectionFailure::Clipped(_)) => "clipped",
            Self::Failed(DetectionFailure::UnsupportedSize { .. } | DetectionFailure::NoBoard) => {
                "no-board"
            }
        }
    }

    pub fn shifted(mut self, by: Point) -> Self {
        match &mut self {
            Self::Board(finding, _)
            | Self::Failed(
                DetectionFailure::Covered(finding) | DetectionFailure::Unreadable(finding),
            ) => {
                finding.grid = finding.grid.shifted(by);
            }
            Self::Failed(DetectionFailure::TwoBoards(rects)) => {
                *rects = rects.map(|rect| rect.shifted(by))
            }
            Self::Failed(
                DetectionFailure::Clipped(rect)
                | DetectionFailure::Moving(rect, _)
                | DetectionFailure::UnsupportedSize { bounds: rect, .. },
            ) => *rect = rect.shifted(by),
            Self::Failed(DetectionFailure::NoBoard) => {}
        }
        self
    }

    /// Whether a game can be joined from here.
    pub fn is_playable(&self) -> bool {
        self.is_game() && self.detected_grid().is_some()
    }

    /// Whether this is surely a whole game of 2048, or two, and not just something square.
    pub fn is_game(&self) -> bool {
        self.score() >= 100
    }

    /// Whether `grid` lies within these tiles, and is not simply their own grid. Their gutters can pass for ruled lines.
    fn contains_subgrid(&self, grid: &CellGrid) -> bool {
        let is_same = self
            .detected_grid()
            .is_some_and(|finding| finding.grid.size() == grid.size());
        let reach = self
            .rect()
            .map(|rect| rect.grown(grid.columns()[0].len() / 3));
        !is_same
            && reach.is_some_and(|reach| {
                reach.intersection(grid.inner_bounds()) == Some(grid.inner_bounds())
            })
    }

    fn is_text(&self) -> bool {
        self.detected_grid()
            .is_some_and(|finding| finding.grid.text_style().is_some())
    }

    /// Whether this is surely a game that is not text, or part of one.
    fn shows_tiles(&self) -> bool {
        let has_numerals = self
            .detected_grid()
            .is_some_and(|finding| finding.reading.partial_board().tiles().count() >= 2);
        !self.is_text() && (self.is_game() || has_numerals)
    }

    /// How much of a game this is, to choose among several things on a screen.
    fn score(&self) -> usize {
        match self {
            Self::Failed(DetectionFailure::TwoBoards(_)) => 300,
            Self::Board(_, board) => 200 + board.size().cell_count(),
            Self::Failed(DetectionFailure::Unreadable(DetectedGrid { reading: view, .. }))
                if view.is_new_game_with_picture_tiles() =>
            {
                100
            }
            Self::Failed(
                DetectionFailure::Covered(DetectedGrid { reading: view, .. })
                | DetectionFailure::Unreadable(DetectedGrid { reading: view, .. }),
            ) => 3 + view.size().cell_count() - view.unknown_cells().count(),
            Self::Failed(DetectionFailure::Clipped(_) | DetectionFailure::Moving(..)) => 2,
            Self::Failed(DetectionFailure::UnsupportedSize { .. }) => 1,
            Self::Failed(DetectionFailure::NoBoard) => 0,
        }
    }

    /// The outcome for a screen that holds both things.
    pub fn combine(self, other: Self) -> Self {
        match (self.rect(), other.rect()) {
            // Text beside a game, even a covered one, may be what this bot has printed.
            (Some(a), Some(b))
                if a.intersection(b).is_none() && self.is_text() && other.shows_tiles() =>
            {
                other
            }
            (Some(a), Some(b))
                if a.intersection(b).is_none() && other.is_text() && self.shows_tiles() =>
            {
                self
            }
            (Some(a), Some(b))
                if self.is_game() && other.is_game() && a.intersection(b).is_none() =>
            {
                Self::Failed(DetectionFailure::TwoBoards(
                    if (a.x.start, a.y.start) <= (b.x.start, b.y.start) {
                        [a, b]
                    } else {
                        [b, a]
                    },
                ))
            }
            _ if other.score() > self.score() => other,
            _ => self,
        }
    }
}

impl fmt::Display for DetectionFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TwoBoards([a, b]) => write!(
                f,
                "there are two boards; pick one with --region {a} or --region {b}"
            ),
            Self::Covered(DetectedGrid { grid, .. }) => {
                write!(
                    f,
                    "the board at {} is covered; click the browser to bring it to the front, close what lies on the board, \
                     or start a new game",
                    grid.outer_bounds()
                )
            }
            Self::Unreadable(DetectedGrid {
                grid,
                reading: view,
            }) => {
                let first = view
                    .unknown_cells()
                    .next()
                    .map_or_else(String::new, |cell| format!(", the first in {cell}"));
                write!(
                    f,
                    "the grid at {} has no legible 2048 tile in {} of its cells{first}; zoom in, or start a new game, \
                     from which `play` learns any tiles",
                    grid.outer_bounds(),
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
            Self::UnsupportedSize {
                columns,
                rows,
                bounds,
            } => {
                write!(
                    f,
                    "the board at {bounds} is {columns}x{rows}; switch the game to a size from 3x3 to 8x8"
                )
            }
            Self::NoBoard => write!(
                f,
                "no 2048 board is in sight; click the browser to bring it to the front, and zoom (Ctrl and - or +) \
                 until all of the board shows, with tiles at least 45 pixels wide"
            ),
        }
    }
}
