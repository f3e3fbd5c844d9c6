//! Finds the board in a whole picture, and either reads it or says why not.
//!
//! Start at [`detect_board`]. It reads every grid that the finder offers, and keeps the best result
//! by [`BoardDetection::combine`]. `tiles` does so for boards of tiles, and the result
//! types are in `outcome`.

mod outcome;
mod tiles;

use std::cell::LazyCell;

use image::DynamicImage;
pub use outcome::{BoardDetection, DetectedGrid, DetectionFailure};

use tiles::TileBoardSearch;

use super::{
    CellClassifier, CellGrid, Frame, Palette, Rect,
    finder::{EdgeMap, find_text_grids},
};

/// The standard deviation of the blur that smooths a dithered picture. Less leaves the grain, and
/// more smears the numerals.
const DITHER_BLUR_SIGMA_PX: f32 = 2.0;
/// How many legible tiles show that a doubtful grid is 2048. A game starts with two.
const MIN_TILES: usize = 2;
/// The margin searched round a user's region, as a percentage of its shorter side. It forgives an
/// inexact region; more would take in a neighbouring board.
const REGION_MARGIN_PERCENT: i32 = 10;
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
    let marks = LazyCell::new(|| edges.edge_components());
    let search = TileBoardSearch {
        outlines: frame,
        numerals: frame,
        palette,
    };
    let mut best = search.run(&edges, || &marks);
    if !best.is_game() {
        let text_boards: Vec<BoardDetection> = find_text_grids(frame, &edges, &marks)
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
        let search = TileBoardSearch {
            outlines: &blurred,
            ..search
        };
        best = best.combine(search.run(&EdgeMap::from_frame(&blurred), || &[]));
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
    if matches!(
        detection,
        BoardDetection::Failed(DetectionFailure::Unbounded(_))
    ) && searched.encloses(region)
    {
        // The picture's own edges then bound the board.
        let within = detect_board(&region.crop(frame), palette).shifted(region.origin());
        return detection.combine(within);
    }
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

fn read_cells(frame: &Frame, grid: CellGrid, palette: &Palette) -> DetectedGrid {
    let reading = CellClassifier::default().read_board(frame, &grid, palette);
    DetectedGrid { grid, reading }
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
