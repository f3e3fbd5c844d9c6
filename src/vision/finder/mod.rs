//! Finds grids by their geometry alone: flat patches of one size suggest a lattice, and the
//! outlines of its cells say how far it reaches.

mod border;
mod dotted;
mod edge_map;
mod lattice;
mod outline;
mod ruled;

pub use border::{is_framed, is_whole_board};
pub use edge_map::EdgeMap;
pub use lattice::CellLattice;
pub use outline::{Axis, lenient_side_contrasts, side_contrasts};

use super::{CellGrid, Frame, Rect, geometry::TextBoardStyle, numeral};

/// Steps in colour up to these sizes count as flat. The first suits most screens, the second
/// noisy pictures, the third faint boards such as one under an overlay.
pub const FLATNESS_THRESHOLDS: [u8; 3] = [3, 9, 1];

/// The lattices in `frame` at one of the [`FLATNESS_THRESHOLDS`], of any number of cells.
pub fn find_lattices(frame: &Frame, steps: &EdgeMap, flatness: u8) -> Vec<CellLattice> {
    let mut tiles: Vec<Rect> = steps
        .flat_patches(flatness)
        .into_iter()
        .filter(|&patch| is_tile_shaped(patch))
        .collect();
    let mut found: Vec<CellLattice> = Vec::new();
    for cluster in lattice::cluster_patches(&mut tiles) {
        let is_known = found
            .iter()
            .any(|lattice| lattice.has_cell_like(cluster[0]));
        if !is_known && let Some(lattice) = CellLattice::grow(frame, &cluster, flatness + 1) {
            found.push(lattice);
        }
    }
    found
}

/// The grids in `frame` that may be boards written in a terminal. They are all square, since nothing shows whether
/// such a board has lost a row.
pub fn find_text_grids(frame: &Frame, steps: &EdgeMap) -> Vec<CellGrid> {
    let ruled = ruled::find_grids(frame, steps)
        .into_iter()
        .map(|grid| (grid, false));
    let dotted = dotted::find_grids(steps, Rect::of_frame(frame))
        .into_iter()
        .map(|grid| (grid, true));
    let with_style = |(grid, marks_empty_cells): (CellGrid, bool)| {
        let digit_height = numeral::text_height(frame, &grid)?.try_into().ok()?;
        Some(grid.with_text_style(TextBoardStyle {
            digit_height,
            marks_empty_cells,
        }))
    };
    ruled
        .chain(dotted)
        .filter(|(grid, _)| grid.lies_within(Rect::of_frame(frame)))
        .filter_map(with_style)
        .collect()
}

fn is_tile_shaped(patch: Rect) -> bool {
    let (width, height) = (patch.x.len(), patch.y.len());
    width.min(height) >= 22 && width * 10 <= height * 17 && height * 10 <= width * 14
}
