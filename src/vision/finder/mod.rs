//! Finds grids in a frame by their geometry, without knowing the game's colours.
//!
//! For boards of tiles, start at [`find_lattices`]. `edge_map` gives the frame's flat patches,
//! `lattice` groups them into rows and columns and extends those for as long as `outline` finds
//! the sides of cells, and `border` tells a whole board from part of one. Where the cells do not
//! all show, [`find_panel_grids`] works from the outside in.
//!
//! For boards of text, start at [`find_text_grids`]. `ruled` finds those drawn with lines, and
//! `dotted` those that are only a table of words. `text_border` checks that they are whole.

mod axis;
mod border;
mod dotted;
mod edge_map;
mod grouping;
mod lattice;
mod outline;
mod panel;
mod ruled;
mod text_border;

pub use axis::Axis;
pub use border::{is_cut_by_edge, is_whole_board, may_be_in_larger_board};
pub use edge_map::{EdgeMap, FlatArea};
pub use lattice::CellLattice;
pub use outline::{lenient_side_contrasts, side_contrasts};
pub use panel::{find_panel_grids, has_undrawn_empty_cells, shows_ground};

use super::{CellGrid, Frame, Rect, geometry::TextBoardStyle, numeral};

/// The largest contrasts between neighbouring pixels that count as flat, in the order in which to
/// try them. The first suits most screens, the second noisy pictures, and the third faint boards,
/// such as one under an overlay.
pub const FLATNESS_THRESHOLDS: [u8; 3] = [3, 9, 1];

/// The shortest side of a tile. A lower limit admits icons and the insides of letters, and a higher
/// one misses small boards.
const MIN_TILE_PX: i32 = 22;
/// A tile's greatest width as a percentage of its height. It keeps out bars and most buttons, but
/// leaves room for columns that widen for long numbers.
const MAX_TILE_WIDTH_PERCENT: i32 = 240;
/// A tile's greatest height as a percentage of its width. It keeps out side panels and scroll bars.
const MAX_TILE_HEIGHT_PERCENT: i32 = 140;

/// The lattices in `frame`, of any number of cells. `areas` are its flat areas at `flatness`, which
/// is one of the [`FLATNESS_THRESHOLDS`].
pub fn find_lattices(frame: &Frame, areas: &[FlatArea], flatness: u8) -> Vec<CellLattice> {
    let tiles = tile_shaped_patches(areas).collect();
    let mut lattices: Vec<CellLattice> = Vec::new();
    for cluster in lattice::cluster_patches(tiles) {
        let is_known = lattices
            .iter()
            .any(|lattice| lattice.has_cell_like(cluster[0]));
        if !is_known && let Some(lattice) = CellLattice::grow(frame, &cluster, flatness + 1) {
            lattices.push(lattice);
        }
    }
    lattices
}

/// The grids in `frame` that may be boards written in a terminal. They are all square, since
/// nothing shows whether such a board has lost a row.
/// `marks` are the frame's [`EdgeMap::edge_components`].
pub fn find_text_grids(frame: &Frame, edges: &EdgeMap, marks: &[Rect]) -> Vec<CellGrid> {
    let bounds = Rect::of_frame(frame);
    let ruled = ruled::find_grids(frame, edges)
        .into_iter()
        .map(|grid| (grid, false));
    let dotted = dotted::find_grids(frame, marks)
        .into_iter()
        .map(|grid| (grid, true));
    ruled
        .chain(dotted)
        .filter(|(grid, _)| grid.lies_within(bounds))
        .filter_map(|(grid, marks_empty_cells)| as_text_grid(frame, grid, marks_empty_cells))
        .collect()
}

/// The same cells, to be read as text. `None` if they hold no words, or are not a whole square
/// board.
pub fn as_text_grid(frame: &Frame, grid: CellGrid, marks_empty_cells: bool) -> Option<CellGrid> {
    let style = TextBoardStyle {
        digit_height: numeral::text_height(frame, &grid)?.try_into().ok()?,
        marks_empty_cells,
    };
    let is_whole = grid.size().is_square() && text_border::is_whole_text_board(frame, &grid, style);
    is_whole.then(|| grid.with_text_style(style))
}

fn tile_shaped_patches(areas: &[FlatArea]) -> impl Iterator<Item = Rect> {
    let patches = areas.iter().filter(|area| area.is_solid);
    patches
        .map(|patch| patch.bounds)
        .filter(|&bounds| is_tile_shaped(bounds))
}

fn is_tile_shaped(patch: Rect) -> bool {
    let [_, _, width, height] = patch.to_xywh();
    width.min(height) >= MIN_TILE_PX
        && width * 100 <= height * MAX_TILE_WIDTH_PERCENT
        && height * 100 <= width * MAX_TILE_HEIGHT_PERCENT
}
