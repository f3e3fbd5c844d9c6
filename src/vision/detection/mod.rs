//! Finds the board in a whole picture, and either reads it or says why not.
//!
//! Start at [`detect_board`]. It reads every grid that the finder offers, and keeps the best result
//! by [`BoardDetection::combine`]. The result types are in `outcome`.

mod outcome;

use image::DynamicImage;
pub use outcome::{BoardDetection, DetectedGrid, DetectionFailure};

use super::{
    CellClassifier, CellGrid, Frame, Palette, Rect, colour_at,
    finder::{
        CellLattice, EdgeMap, FLATNESS_THRESHOLDS, find_lattices, find_text_grids, is_framed,
        is_whole_board, lenient_side_contrasts,
    },
    geometry::{PixelSpan, gutter_centres},
    numeral::{self, NumeralReading},
    overlay::has_text_across_gutters,
};
use crate::game::{Board, BoardSize, Cell, Tile};

/// The standard deviation of the blur that smooths a dithered picture. Less leaves the grain, and
/// more smears the numerals.
const DITHER_BLUR_SIGMA_PX: f32 = 2.0;
/// How many legible tiles show that a doubtful grid is 2048. A game starts with two.
const MIN_TILES: usize = 2;
/// The margin searched round a user's region, as a percentage of its shorter side. It forgives an
/// inexact region; more would take in a neighbouring board.
const REGION_MARGIN_PERCENT: i32 = 10;
/// A partial lattice is no board if more than one in this many of its cells are illegible.
const MIN_CELLS_PER_ILLEGIBLE_CELL: usize = 3;
/// A lattice may be cut off if the picture ends within this percentage of a cell's width from it,
/// which is about one more cell and its gutter.
const NEAR_EDGE_PERCENT: i32 = 125;
/// The least contrast of an empty cell's side. It is low because many themes draw them faintly.
const MIN_SIDE_CONTRAST: u8 = 2;
/// A cell with no legible tile counts as hidden if fewer of its sides show. One may be missing, so
/// that something lying beside the cell does not stop the reading.
const MIN_VISIBLE_SIDES: usize = 3;
/// An outer line below this percentage of the inner lines' size is cut off. A higher limit would
/// reject boards whose cells are slightly uneven.
const MIN_OUTER_LINE_PERCENT: i32 = 90;
/// Added to the outer line before that comparison, since the edges of small cells are inexact.
const OUTER_LINE_TOLERANCE_PX: i32 = 2;
/// A text grid that sticks out of a detection by no more than a column's width divided by this
/// still counts as inside. Its cells have no gutters, so they are larger than the tiles.
const SUBGRID_MARGIN_DIVISOR: i32 = 3;

const NO_BOARD: BoardDetection = BoardDetection::Failed(DetectionFailure::NoBoard);

/// Finds and reads the one board in `frame`. `palette` may be empty.
///
/// It looks for a board of tiles, then for a board of text, and last, if the picture is dithered,
/// for tiles in a blurred copy.
pub fn detect_board(frame: &Frame, palette: &Palette) -> BoardDetection {
    let edges = EdgeMap::from_frame(frame);
    let mut best = detect_tile_board(frame, &edges, palette);
    if !best.is_game() {
        let text_boards: Vec<BoardDetection> = find_text_grids(frame, &edges)
            .into_iter()
            .filter(|grid| !is_subgrid_of(grid, &best))
            .map(|grid| read_text_grid(frame, grid, best.rect(), palette))
            .collect();
        best = text_boards.into_iter().fold(best, BoardDetection::combine);
    }
    if best.detected_grid().is_none() && !best.is_game() && edges.is_dithered() {
        let blurred = DynamicImage::from(frame.clone())
            .blur(DITHER_BLUR_SIGMA_PX)
            .into_rgba8();
        let edges = EdgeMap::from_frame(&blurred);
        best = best.combine(detect_tile_board(&blurred, &edges, palette));
    }
    best
}

/// Reads the board that the user says is in `region`. If no grid shows there, the region itself is
/// taken for a classic board.
pub fn detect_board_in_region(frame: &Frame, region: Rect, palette: &Palette) -> BoardDetection {
    let margin = region.x.len().min(region.y.len()) * REGION_MARGIN_PERCENT / 100;
    let Some(searched) = region.grown(margin).intersection(Rect::of_frame(frame)) else {
        return NO_BOARD;
    };
    let detection = detect_board(&searched.crop(frame), palette).shifted(searched.origin());
    if matches!(detection, BoardDetection::Failed(DetectionFailure::NoBoard))
        && searched.encloses(region)
    {
        let assumed = read_cells(frame, CellGrid::classic(region), palette);
        if let Some(board) = assumed.reading.board()
            && board.tiles().count() >= MIN_TILES
        {
            return BoardDetection::Board(assumed, board);
        }
    }
    detection
}

/// Tries each flatness threshold until one finds a game, and returns the best result.
fn detect_tile_board(frame: &Frame, edges: &EdgeMap, palette: &Palette) -> BoardDetection {
    let mut best = NO_BOARD;
    for flatness in FLATNESS_THRESHOLDS {
        for lattice in find_lattices(frame, edges, flatness) {
            best = best.combine(read_lattice(frame, &lattice, palette));
        }
        if best.is_game() {
            break;
        }
    }
    best
}

fn read_cells(frame: &Frame, grid: CellGrid, palette: &Palette) -> DetectedGrid {
    let reading = CellClassifier::default().read_board(frame, &grid, palette);
    DetectedGrid { grid, reading }
}

fn read_lattice(frame: &Frame, lattice: &CellLattice, palette: &Palette) -> BoardDetection {
    let Some(lattice) = lattice.clipped_to(Rect::of_frame(frame)) else {
        return NO_BOARD;
    };
    match lattice.as_grid() {
        Some(grid) if is_whole_board(frame, &grid) => read_tile_grid(frame, grid, palette),
        _ => BoardDetection::Failed(diagnose_partial_lattice(frame, &lattice)),
    }
}

/// Explains a lattice that is not a whole board: it is partly covered, cut off, too large, or not
/// a board at all.
fn diagnose_partial_lattice(frame: &Frame, lattice: &CellLattice) -> DetectionFailure {
    let numerals: Vec<NumeralReading> = lattice
        .cells()
        .map(|cell| numeral::read(frame, cell))
        .collect();
    let illegible = numerals
        .iter()
        .filter(|&&numeral| numeral == NumeralReading::Illegible)
        .count();
    let has_numeral = numerals
        .iter()
        .any(|numeral| matches!(numeral, NumeralReading::Numeral { .. }));
    let extrapolated = match lattice.extrapolate_square_grid(frame) {
        Some(grid) if has_numeral => Some(read_cells(frame, grid, &Palette::default())),
        _ => None,
    };
    let bounds = lattice.bounds();
    let longer_side = lattice.columns.len().max(lattice.rows.len());
    let margin = lattice.columns[0].len() * NEAR_EDGE_PERCENT / 100;
    let is_near_edge = !Rect::of_frame(frame).encloses(bounds.grown(margin));
    let is_clipped = if has_numeral {
        is_near_edge || BoardSize::SIDE_RANGE.contains(&longer_side)
    } else {
        is_near_edge && longer_side == BoardSize::CLASSIC.rows()
    };
    if illegible * MIN_CELLS_PER_ILLEGIBLE_CELL > numerals.len() {
        DetectionFailure::NoBoard
    } else if let Some(whole) = extrapolated
        && whole.reading.board().is_none()
    {
        DetectionFailure::Covered(whole)
    } else if has_numeral && longer_side > BoardSize::MAX_SIDE {
        DetectionFailure::UnsupportedSize {
            columns: lattice.columns.len(),
            rows: lattice.rows.len(),
            bounds,
        }
    } else if is_clipped {
        DetectionFailure::Clipped(bounds)
    } else {
        DetectionFailure::NoBoard
    }
}

/// Reads a whole grid of tiles.
fn read_tile_grid(frame: &Frame, grid: CellGrid, palette: &Palette) -> BoardDetection {
    let detected = read_cells(frame, grid, palette);
    let DetectedGrid { grid, reading } = &detected;
    let is_classic = grid.size() == BoardSize::CLASSIC;
    // Keypads, calendars and other games have grids of other sizes, so such a grid needs a legible
    // tile, and one for every two unknown cells.
    let legible = reading.partial_board().tiles().count();
    let is_other_grid = !is_classic && 2 * legible < reading.unknown_cells().count().max(1);
    if is_other_grid || reading.board().is_some_and(Board::is_empty) {
        NO_BOARD
    } else if has_clipped_end(grid.rows()) || (!is_classic && has_clipped_end(grid.columns())) {
        BoardDetection::Failed(DetectionFailure::Clipped(grid.inner_bounds()))
    } else if has_hidden_cell(frame, &detected) && !draws_no_empty_cells(frame, &detected) {
        BoardDetection::Failed(DetectionFailure::Covered(detected))
    } else if let Some(board) = reading.board() {
        BoardDetection::Board(detected, board)
    } else if has_text_across_gutters(frame, grid) {
        BoardDetection::Failed(DetectionFailure::Covered(detected))
    } else {
        BoardDetection::Failed(DetectionFailure::Unreadable(detected))
    }
}

/// Whether the first or last line is clearly smaller than those between. A line that a window's
/// edge cuts short may have lost its numerals too.
fn has_clipped_end(lines: &[PixelSpan]) -> bool {
    let [first, inner @ .., last] = lines else {
        return false;
    };
    let smallest_inner = inner.iter().map(|line| line.len()).min().unwrap_or(0);
    (first.len().min(last.len()) + OUTER_LINE_TOLERANCE_PX) * 100
        < smallest_inner * MIN_OUTER_LINE_PERCENT
}

/// Whether an empty or unknown cell lacks its outline. Anything flat that lies on the board looks
/// like an empty cell except for that.
fn has_hidden_cell(frame: &Frame, DetectedGrid { grid, reading }: &DetectedGrid) -> bool {
    let count_visible_sides = |cell: Cell| {
        lenient_side_contrasts(frame, grid.cell(cell))
            .into_iter()
            .filter(|&side| side >= MIN_SIDE_CONTRAST)
            .count()
    };
    grid.size().cells().any(|cell| {
        reading[cell].tile().is_none_or(Tile::is_empty)
            && count_visible_sides(cell) < MIN_VISIBLE_SIDES
    })
}

/// Whether the game leaves its empty cells undrawn: the board is legible and framed, and each empty
/// cell has the gutters' colour.
fn draws_no_empty_cells(frame: &Frame, DetectedGrid { grid, reading }: &DetectedGrid) -> bool {
    let Some(board) = reading.board() else {
        return false;
    };
    let gutter_colours = gutter_centres(grid.rows())
        .flat_map(|y| gutter_centres(grid.columns()).map(move |x| colour_at(frame, x, y)));
    let has_gutter_colour = |cell: Cell| {
        gutter_colours
            .clone()
            .all(|colour| reading[cell].appearance.has_fill(colour))
    };
    board.empty_cells().all(has_gutter_colour) && is_framed(frame, grid)
}

/// Whether the text grid `grid` lies within `tiles`, and is not simply their own grid. Their
/// gutters can pass for ruled lines.
fn is_subgrid_of(grid: &CellGrid, tiles: &BoardDetection) -> bool {
    let is_same_size = tiles
        .detected_grid()
        .is_some_and(|detected| detected.grid.size() == grid.size());
    let margin = grid.columns()[0].len() / SUBGRID_MARGIN_DIVISOR;
    !is_same_size
        && tiles
            .rect()
            .is_some_and(|rect| rect.grown(margin).encloses(grid.inner_bounds()))
}

/// Reads a grid of text. Any table has such a grid, so nearly all of its cells must read as 2048.
/// `tile_bounds` is where part of a board of tiles was found, if any was.
fn read_text_grid(
    frame: &Frame,
    grid: CellGrid,
    tile_bounds: Option<Rect>,
    palette: &Palette,
) -> BoardDetection {
    let detected = read_cells(frame, grid, palette);
    let DetectedGrid { grid, reading } = &detected;
    let board = reading.partial_board();
    let illegible = reading.unknown_cells().count();
    log::trace!(
        "the text at {} reads [{board}], but for {illegible} cells",
        grid.inner_bounds()
    );
    // One line of a table looks like the middle row of a board that is otherwise blank.
    let is_one_line = board
        .cells()
        .all(|cell| board[cell].is_empty() || 2 * cell.row() + 1 == grid.size().rows());
    let marks_empty_cells = grid
        .text_style()
        .is_some_and(|style| style.marks_empty_cells);
    if is_one_line && !marks_empty_cells {
        return NO_BOARD;
    }
    // The numerals of a crowded board of tiles form a table too, but one with no empty cells.
    let overlaps_tiles =
        tile_bounds.is_some_and(|tiles| tiles.intersection(grid.inner_bounds()).is_some());
    if overlaps_tiles && (illegible > 0 || board.empty_cells().next().is_none()) {
        return NO_BOARD;
    }
    if board.tiles().count() < MIN_TILES || illegible > grid.size().columns() {
        NO_BOARD
    } else if illegible > 0 {
        BoardDetection::Failed(DetectionFailure::Unreadable(detected))
    } else {
        BoardDetection::Board(detected, board)
    }
}
