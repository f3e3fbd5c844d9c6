//! Reads the grids of tiles that the finder offers, and explains those that are no whole board.

use super::{BoardDetection, DetectedGrid, DetectionFailure, MIN_TILES, NO_BOARD, read_cells};
use crate::{
    game::{Board, BoardSize, Tile},
    vision::{
        CellGrid, Frame, Palette, Rect, TileAppearance,
        finder::{
            CellLattice, EdgeMap, FLATNESS_THRESHOLDS, as_text_grid, find_lattices,
            find_panel_grids, has_undrawn_empty_cells, is_cut_by_edge, is_whole_board,
            lenient_side_contrasts, may_be_in_larger_board, shows_ground,
        },
        geometry::PixelSpan,
        numeral::{self, NumeralReading},
        overlay::has_text_across_gutters,
    },
};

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

/// A search for a board of tiles in one picture.
pub struct TileBoardSearch<'a> {
    /// The picture in which the cells are found. It may be a blurred copy.
    pub outlines: &'a Frame,
    /// The picture in which they are read.
    pub numerals: &'a Frame,
    pub palette: &'a Palette,
}

impl TileBoardSearch<'_> {
    /// Tries each flatness threshold until one finds a game, first with lattices and then with
    /// panels, and returns the best result. `edges` are those of the outlines, and `marks` gives
    /// their components.
    pub fn run<'m>(&self, edges: &EdgeMap, marks: impl Fn() -> &'m [Rect]) -> BoardDetection {
        let mut best = NO_BOARD;
        let mut all_areas = Vec::new();
        for flatness in FLATNESS_THRESHOLDS {
            let areas = edges.flat_areas(flatness);
            for lattice in find_lattices(self.outlines, &areas, flatness) {
                best = best.combine(self.read_lattice(&lattice));
            }
            if best.is_game() {
                return best;
            }
            all_areas.push(areas);
        }
        for areas in all_areas {
            for grid in find_panel_grids(self.outlines, &areas, marks()) {
                best = best.combine(self.read_panel(grid));
            }
            if best.is_game() {
                break;
            }
        }
        best
    }

    fn read_lattice(&self, lattice: &CellLattice) -> BoardDetection {
        let frame = self.outlines;
        let Some(lattice) = lattice.clipped_to(Rect::of_frame(frame)) else {
            return NO_BOARD;
        };
        let all_cells = match lattice.as_grid() {
            Some(grid) if is_whole_board(frame, &grid) => self.read_whole_grid(grid),
            _ => BoardDetection::Failed(diagnose_partial_lattice(frame, &lattice)),
        };
        if all_cells.is_game() {
            return all_cells;
        }
        // A row of buttons may look like one more row of cells.
        let squares = lattice.squares_without_one_line().into_iter();
        let mut boards = squares
            .filter(|grid| is_rest_buttons(frame, &lattice, grid) && is_whole_board(frame, grid))
            .map(|grid| self.read_whole_grid(grid));
        boards.find(BoardDetection::is_game).unwrap_or(all_cells)
    }

    /// Reads the grid of a panel, which counts only if it gives a board.
    fn read_panel(&self, grid: CellGrid) -> BoardDetection {
        let detected = self.read_sharp_or_blurred(grid);
        let shows_empty_cells = |board: Board| {
            !has_hidden_cell(self.outlines, &detected)
                || !shows_ground(&detected.grid)
                || has_undrawn_empty_cells(self.outlines, &detected.grid, board)
        };
        log::trace!(
            "the panel at {} reads [{}]",
            detected.grid.inner_bounds(),
            detected.reading.partial_board()
        );
        match detected.reading.board() {
            Some(board) if shows_empty_cells(board) => BoardDetection::Board(detected, board),
            _ => NO_BOARD,
        }
    }

    /// Reads the cells in the sharp picture, or in the blurred one if fewer are illegible there.
    fn read_sharp_or_blurred(&self, grid: CellGrid) -> DetectedGrid {
        let sharp = read_cells(self.numerals, grid.clone(), self.palette);
        if std::ptr::eq(self.numerals, self.outlines) {
            return sharp;
        }
        let blurred = read_cells(self.outlines, grid, self.palette);
        std::cmp::min_by_key(sharp, blurred, |read| read.reading.unknown_cells().count())
    }

    /// The board, if `detected` is illegible only because its empty cells show a zero or a dot.
    fn read_with_marked_empty_cells(&self, detected: &DetectedGrid) -> Option<BoardDetection> {
        let tiles = detected.reading.partial_board();
        let has_blank_cell = tiles.empty_cells().count() > detected.reading.unknown_cells().count();
        if has_blank_cell || tiles.tiles().count() < MIN_TILES || detected.reading.board().is_some()
        {
            return None;
        }
        let as_text =
            self.read_sharp_or_blurred(as_text_grid(self.numerals, detected.grid.clone(), true)?);
        (as_text.reading.board() == Some(tiles)).then_some(BoardDetection::Board(as_text, tiles))
    }

    /// Reads a whole grid of tiles.
    fn read_whole_grid(&self, grid: CellGrid) -> BoardDetection {
        let frame = self.outlines;
        let detected = self.read_sharp_or_blurred(grid);
        let DetectedGrid { grid, reading } = &detected;
        let is_classic = grid.size() == BoardSize::CLASSIC;
        // Keypads, calendars and other games have grids of other sizes, so such a grid needs a
        // legible tile, and one for every two unknown cells.
        let legible = reading.partial_board().tiles().count();
        let is_other_grid = !is_classic && 2 * legible < reading.unknown_cells().count().max(1);
        if is_other_grid || reading.board().is_some_and(Board::is_empty) {
            NO_BOARD
        } else if has_clipped_end(grid.rows()) || (!is_classic && has_clipped_end(grid.columns())) {
            BoardDetection::Failed(DetectionFailure::Clipped(grid.inner_bounds()))
        } else if let Some(marked) = self.read_with_marked_empty_cells(&detected) {
            marked
        } else if has_unknown_extent(frame, &detected) {
            BoardDetection::Failed(DetectionFailure::Unbounded(grid.inner_bounds()))
        } else if has_hidden_cell(frame, &detected) {
            BoardDetection::Failed(DetectionFailure::Covered(detected))
        } else if let Some(board) = reading.board() {
            BoardDetection::Board(detected, board)
        } else if has_text_across_gutters(frame, grid) {
            BoardDetection::Failed(DetectionFailure::Covered(detected))
        } else {
            BoardDetection::Failed(DetectionFailure::Unreadable(detected))
        }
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
    let may_be_board = if has_numeral {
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
    } else if may_be_board && is_cut_off(frame, lattice) {
        DetectionFailure::Clipped(bounds)
    } else if may_be_board && has_numeral {
        DetectionFailure::Unbounded(bounds)
    } else {
        DetectionFailure::NoBoard
    }
}

/// Whether the picture or a window ends in `lattice`, or within a gutter of it. If not, there is no
/// sign that any of the board is out of sight.
fn is_cut_off(frame: &Frame, lattice: &CellLattice) -> bool {
    let is_outlined = |cell: Rect| count_visible_sides(frame, cell) >= MIN_VISIBLE_SIDES;
    let outlined = lattice.cells().filter(|&cell| is_outlined(cell)).count();
    let shorter_side = lattice.columns.len().min(lattice.rows.len());
    let longer_side = lattice.columns.len().max(lattice.rows.len());
    // The cells of the line that is cut may lack sides, but no more.
    outlined >= (shorter_side - 1) * longer_side && is_cut_by_edge(frame, lattice)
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

/// Whether the cells of `lattice` outside `grid` are buttons: illegible, and all of one colour that
/// no cell of the grid has.
fn is_rest_buttons(frame: &Frame, lattice: &CellLattice, grid: &CellGrid) -> bool {
    let (cells, rest): (Vec<Rect>, Vec<Rect>) = lattice
        .cells()
        .partition(|&cell| grid.inner_bounds().encloses(cell));
    let button = TileAppearance::from_cell(frame, rest[0]);
    let has_button_colour =
        |&cell: &Rect| TileAppearance::from_cell(frame, cell).has_colour_of(&button);
    let is_illegible = |&cell: &Rect| numeral::read(frame, cell) == NumeralReading::Illegible;
    rest.iter().all(has_button_colour)
        && !cells.iter().any(has_button_colour)
        && rest.iter().all(is_illegible)
}

/// Whether `detected` is legible, but may go on with empty cells that the game does not draw.
fn has_unknown_extent(frame: &Frame, detected: &DetectedGrid) -> bool {
    let grid = &detected.grid;
    match detected.reading.board() {
        None => false,
        Some(board) if board.empty_cells().next().is_none() => may_be_in_larger_board(frame, grid),
        Some(board) => {
            has_hidden_cell(frame, detected)
                && shows_ground(grid)
                && has_undrawn_empty_cells(frame, grid, board)
        }
    }
}

/// Whether an empty or unknown cell lacks its outline. Anything flat that lies on the board looks
/// like an empty cell except for that.
fn has_hidden_cell(frame: &Frame, DetectedGrid { grid, reading }: &DetectedGrid) -> bool {
    grid.size().cells().any(|cell| {
        reading[cell].tile().is_none_or(Tile::is_empty)
            && count_visible_sides(frame, grid.cell(cell)) < MIN_VISIBLE_SIDES
    })
}

fn count_visible_sides(frame: &Frame, cell: Rect) -> usize {
    lenient_side_contrasts(frame, cell)
        .into_iter()
        .filter(|&side| side >= MIN_SIDE_CONTRAST)
        .count()
}
