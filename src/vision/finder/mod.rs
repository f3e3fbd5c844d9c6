//! Finds grids by their geometry alone: flat patches of one size suggest a lattice, and the
//! outlines of its cells say how far it reaches.

mod dotted;
mod lattice;
mod outline;
mod patches;
mod rim;
mod ruled;

pub use lattice::Lattice;
pub use outline::{Axis, side_strengths, side_traces};
pub use patches::Steps;
pub use rim::{is_framed, is_whole};

use super::{Frame, Grid, Rect, geometry::TextStyle, numeral};

/// Steps in colour up to these sizes count as flat. The first suits most screens, the second
/// noisy pictures, the third faint boards such as one under an overlay.
pub const FLATNESS_LEVELS: [u8; 3] = [3, 9, 1];

/// The lattices in `frame` at one of the [`FLATNESS_LEVELS`], of any number of cells.
pub fn find_lattices(frame: &Frame, steps: &Steps, flatness: u8) -> Vec<Lattice> {
    let mut tiles: Vec<Rect> =
        steps.flat_patches(flatness).into_iter().filter(|&patch| is_tile_shaped(patch)).collect();
    let mut found: Vec<Lattice> = Vec::new();
    for cluster in lattice::clusters(&mut tiles) {
        let is_known = found.iter().any(|lattice| lattice.has_cell_like(cluster[0]));
        if !is_known && let Some(lattice) = Lattice::grow(frame, &cluster, flatness + 1) {
            found.push(lattice);
        }
    }
    found
}

/// The grids in `frame` that may be boards written in a terminal. They are all square, since nothing shows whether
/// such a board has lost a row.
pub fn find_text_grids(frame: &Frame, steps: &Steps) -> Vec<Grid> {
    let ruled = ruled::grids(frame, steps).into_iter().map(|grid| (grid, false));
    let dotted = dotted::grids(steps, Rect::of(frame)).into_iter().map(|grid| (grid, true));
    let with_style = |(grid, marks_empty_cells): (Grid, bool)| {
        let digit_height = numeral::text_height(frame, &grid)?.try_into().ok()?;
        Some(grid.of_text(TextStyle { digit_height, marks_empty_cells }))
    };
    ruled.chain(dotted).filter(|(grid, _)| grid.lies_within(Rect::of(frame))).filter_map(with_style).collect()
}

fn is_tile_shaped(patch: Rect) -> bool {
    let (width, height) = (patch.x.len(), patch.y.len());
    width.min(height) >= 22 && width * 10 <= height * 17 && height * 10 <= width * 14
}
