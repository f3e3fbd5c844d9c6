//! Finds a square board from the outside in, so that its empty cells need not show.
//!
//! A *panel* is any rectangle that may be a board's ground or its frame. It holds a board if it
//! divides evenly into cells in just one way that has each of its numbered tiles in a cell.

use std::{cell::LazyCell, cmp::Reverse};

use super::{
    Axis, FlatArea, MIN_TILE_PX, outline::snap_to_edges, side_contrasts, tile_shaped_patches,
};
use crate::{
    game::{Board, BoardSize, Cell},
    vision::{
        CellGrid, Colour, Frame, Rect, TileAppearance, contrast,
        geometry::{PixelSpan, ScaledTolerance, gutter_centres},
        median,
        numeral::{self, NumeralReading},
    },
};

/// How much the tiles of one board may differ in size, and lie from their places.
const TILE_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: 3,
    divisor: 20,
};
/// The widest gutter, and the widest margin between the tiles and the panel's edge, as fractions of
/// a tile. With more, one panel would divide in several ways.
const MAX_GUTTER_FRACTION: f32 = 0.5;
const MAX_MARGIN_FRACTION: f32 = 0.6;
/// A gutter is at most twice the margin, as when each cell has its own padding, plus this fraction
/// of a tile for boards with no margin at all.
const MAX_UNMATCHED_GUTTER_FRACTION: f32 = 0.18;
/// A panel's edge is found only to about this many pixels.
const EDGE_ERROR_PX: f32 = 2.0;
/// Pitches are tried in steps of one pixel divided by this. Over eight cells that errs by a pixel.
const PITCH_STEPS_PER_PX: f32 = 4.0;
/// A panel with more tile-shaped patches is a table or a picture, and is not read. This allows each
/// cell of the largest board a second patch, such as a border.
const MAX_PATCHES: usize = 2 * BoardSize::MAX_SIDE * BoardSize::MAX_SIDE;

/// How far into a further tile its colour is sampled, to be clear of its blurred edge.
const CUT_TILE_DEPTH_PX: i32 = 3;
/// The least contrast between such a tile and the ground. Less may be a pattern or a gradient.
const MIN_CUT_TILE_CONTRAST: u8 = 16;

/// Narrower gutters show too little of the ground to sample it.
const MIN_SAMPLED_GUTTER_PX: i32 = 6;
/// An undrawn cell is within this contrast of the ground. It allows for a faint pattern.
const GROUND_TOLERANCE: u8 = 12;
/// One in this many samples beside the tiles must have an undrawn cell's colour. The others may be
/// on a tile's border or glow, or on a ruled line.
const SAMPLES_PER_GROUND_SAMPLE: usize = 4;
/// The least contrast of each side of a cell that is drawn.
const MIN_DRAWN_SIDE_CONTRAST: u8 = 3;

/// The square grids that the panels of `frame` divide into. The panels are its flat `areas`, and
/// its `marks`, which are the bounds of connected edges.
pub fn find_panel_grids(frame: &Frame, areas: &[FlatArea], marks: &[Rect]) -> Vec<CellGrid> {
    let numbered = |patch: Rect| {
        let tile = snap_to_outline(frame, patch)?;
        matches!(numeral::read(frame, tile), NumeralReading::Numeral { .. }).then_some(tile)
    };
    // Reading is slow, so it is done only for the patches of a likely panel, and only once.
    let patches: Vec<_> = tile_shaped_patches(areas)
        .map(|patch| (patch, LazyCell::new(move || numbered(patch))))
        .collect();
    let min_side = MIN_TILE_PX * *BoardSize::SIDE_RANGE.start() as i32;
    let panels = areas.iter().map(|area| &area.bounds).chain(marks);
    let mut grids: Vec<CellGrid> = Vec::new();
    for &panel in panels.filter(|panel| panel.x.len().min(panel.y.len()) >= min_side) {
        let inside: Vec<_> = patches
            .iter()
            .filter(|&&(patch, _)| may_be_tile_of(panel, patch))
            .collect();
        if inside.len() <= MAX_PATCHES {
            let tiles = inside.iter().filter_map(|(_, tile)| **tile).collect();
            let grid = divide(frame, panel, &commonest_size(tiles));
            grids.extend(grid.filter(|grid| !grids.contains(grid)));
        }
    }
    grids
}

/// Whether `patch` lies in `panel`, and a board of such tiles could be as wide or as high.
fn may_be_tile_of(panel: Rect, patch: Rect) -> bool {
    let has_room_for_board = |axis: Axis| {
        let tiles = axis.span_of(panel).len() as f32 / axis.span_of(patch).len() as f32;
        let most = BoardSize::MAX_SIDE as f32 * (1.0 + MAX_GUTTER_FRACTION);
        (*BoardSize::SIDE_RANGE.start() as f32..=most).contains(&tiles)
    };
    panel.encloses(patch) && (has_room_for_board(Axis::X) || has_room_for_board(Axis::Y))
}

/// The tile that `patch` is the inside of. `None` if that leaves the frame.
fn snap_to_outline(frame: &Frame, patch: Rect) -> Option<Rect> {
    let tile = Rect {
        x: snap_to_edges(frame, Axis::X, patch.x, &[patch.y]),
        y: snap_to_edges(frame, Axis::Y, patch.y, &[patch.x]),
    };
    tile.intersection(Rect::of_frame(frame))
}

/// The largest group of `tiles` that have one size; of two such groups, that of the smaller tiles.
fn commonest_size(tiles: Vec<Rect>) -> Vec<Rect> {
    let have_one_size = |a: Rect, b: Rect| {
        [Axis::X, Axis::Y].into_iter().all(|axis| {
            let [a, b] = [a, b].map(|tile| axis.span_of(tile).len());
            (a - b).abs() <= TILE_TOLERANCE.for_length(a)
        })
    };
    let group_of = |&first: &Rect| -> Vec<Rect> {
        let others = tiles.iter().copied();
        others.filter(|&tile| have_one_size(first, tile)).collect()
    };
    let groups = tiles.iter().map(group_of);
    groups
        .max_by_key(|group| (group.len(), Reverse(group[0].area())))
        .unwrap_or_default()
}

/// The one grid that `panel` divides into with each of `tiles` in a cell. `None` if there is none
/// or more than one, or if it is not certain that the panel ends where the board does.
fn divide(frame: &Frame, panel: Rect, tiles: &[Rect]) -> Option<CellGrid> {
    let picture = Rect::of_frame(frame);
    let [across, down] = [Axis::X, Axis::Y].map(|axis| AxisLayout::of(axis, panel, tiles, picture));
    let (across, down) = (across?, down?);
    let mut grids = BoardSize::SIDE_RANGE.filter_map(|side| {
        // A square board that fills the panel one way ends with its tiles the other way, if they
        // take up as many lines.
        match [&across, &down].map(|layout| layout.fill_panel(side)) {
            [Some(columns), Some(rows)] => CellGrid::new(columns, rows),
            [Some(columns), None] => CellGrid::new(columns, down.span_tiles(side)?),
            [None, Some(rows)] => CellGrid::new(across.span_tiles(side)?, rows),
            [None, None] => None,
        }
    });
    let grid = grids.next().filter(|grid| grid.lies_within(picture))?;
    // Any roomy panel would make the classic board look like the middle of a larger one.
    let side = grid.size().rows();
    let is_size_certain = grid.size() == BoardSize::CLASSIC
        || across.span_tiles(side).is_some()
        || down.span_tiles(side).is_some();
    let is_cut = [Axis::X, Axis::Y]
        .into_iter()
        .any(|axis| has_tile_in_margin(frame, panel, &grid, axis));
    (is_size_certain && !is_cut && grids.next().is_none()).then_some(grid)
}

/// Whether part of a further tile shows between `grid` and either end of `panel` on `axis`, as it
/// does where a picture's edge cuts a larger board.
fn has_tile_in_margin(frame: &Frame, panel: Rect, grid: &CellGrid, axis: Axis) -> bool {
    let [_, crossing] = axis.lines_and_crossing(grid);
    let gutter = axis.gutter(grid);
    let has_tile_at = |along: i32| {
        let centres = crossing.iter().map(|line| line.at(0.5));
        let colours: Vec<Colour> = centres
            .chain(gutter_centres(crossing))
            .map(|across| axis.colour_at(frame, along, across))
            .collect();
        colours
            .iter()
            .any(|&colour| contrast(colour, colours[0]) >= MIN_CUT_TILE_CONTRAST)
    };
    let probes = axis
        .span_of(grid.inner_bounds())
        .grown(gutter + CUT_TILE_DEPTH_PX);
    let inside = axis.span_of(panel).grown(-1);
    [probes.start, probes.end - 1]
        .into_iter()
        .any(|along| inside.range().contains(&along) && has_tile_at(along))
}

/// A panel and its tiles along one axis, in pixels.
struct AxisLayout {
    /// `None` if the picture's edge cuts it at just one end.
    panel: Option<PixelSpan>,
    tile_length: i32,
    tile_centres: Vec<f32>,
}

impl AxisLayout {
    /// `None` if there is no tile.
    fn of(axis: Axis, panel: Rect, tiles: &[Rect], picture: Rect) -> Option<Self> {
        if tiles.is_empty() {
            return None;
        }
        let [panel, picture] = [panel, picture].map(|rect| axis.span_of(rect));
        let is_cut = [panel.start - picture.start, picture.end - panel.end]
            .map(|room| room as f32 <= EDGE_ERROR_PX);
        let spans = || tiles.iter().map(|&tile| axis.span_of(tile));
        Some(Self {
            panel: (is_cut[0] == is_cut[1]).then_some(panel),
            tile_length: median(spans().map(PixelSpan::len)),
            tile_centres: spans().map(centre_of).collect(),
        })
    }

    /// The `count` lines that are centred in the panel, fill it, and fit the tiles best.
    fn fill_panel(&self, count: usize) -> Option<Vec<PixelSpan>> {
        let panel = self.panel?;
        let length = self.tile_length as f32;
        let fit = |step: i32| {
            let gutter = step as f32 / PITCH_STEPS_PER_PX - EDGE_ERROR_PX;
            let extent = (length + gutter) * (count - 1) as f32;
            let margin = (panel.len() as f32 - extent - length) / 2.0;
            let max_gutter = 2.0 * margin + MAX_UNMATCHED_GUTTER_FRACTION * length;
            let is_plausible = (-EDGE_ERROR_PX..=MAX_MARGIN_FRACTION * length).contains(&margin)
                && gutter <= max_gutter + 2.0 * EDGE_ERROR_PX;
            let first = centre_of(panel) - extent / 2.0;
            is_plausible.then(|| self.fit_lines(first, length + gutter, count))?
        };
        let max_step = (MAX_GUTTER_FRACTION * length + EDGE_ERROR_PX) * PITCH_STEPS_PER_PX;
        let fits = (0..=max_step as i32).filter_map(fit);
        let (_, lines) = fits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(lines)
    }

    /// The `count` lines from the first tile to the last, if the other tiles fit them.
    fn span_tiles(&self, count: usize) -> Option<Vec<PixelSpan>> {
        let centres = self.tile_centres.iter().copied();
        let first = centres.clone().reduce(f32::min)?;
        let pitch = (centres.reduce(f32::max)? - first) / (count - 1) as f32;
        let gutter = pitch - self.tile_length as f32;
        let gutters = -EDGE_ERROR_PX..=MAX_GUTTER_FRACTION * self.tile_length as f32;
        let (_, lines) = self.fit_lines(first, pitch, count)?;
        gutters.contains(&gutter).then_some(lines)
    }

    /// How far the worst tile lies from `count` evenly spaced lines, of which `first` is the first
    /// centre; and those lines, each moved onto its tiles. `None` if that is too far.
    fn fit_lines(&self, first: f32, pitch: f32, count: usize) -> Option<(f32, Vec<PixelSpan>)> {
        let mut centres: Vec<f32> = (0..count).map(|i| first + pitch * i as f32).collect();
        let mut worst_offset: f32 = 0.0;
        for &centre in &self.tile_centres {
            let index = (((centre - first) / pitch).round() as usize).min(count - 1);
            worst_offset = worst_offset.max((centre - first - pitch * index as f32).abs());
            centres[index] = centre;
        }
        let line = |centre: f32| {
            let start = (centre - self.tile_length as f32 / 2.0).round() as i32;
            PixelSpan {
                start,
                end: start + self.tile_length,
            }
        };
        let is_near = worst_offset <= TILE_TOLERANCE.for_length(self.tile_length) as f32;
        is_near.then(|| (worst_offset, centres.into_iter().map(line).collect()))
    }
}

fn centre_of(span: PixelSpan) -> f32 {
    (span.start + span.end) as f32 / 2.0
}

/// Whether the gutters of `grid` are wide enough to show the ground on which the tiles lie.
pub fn shows_ground(grid: &CellGrid) -> bool {
    Axis::X.gutter(grid) >= MIN_SAMPLED_GUTTER_PX
}

/// Whether the empty cells of `board` are all just that ground. If it shows and they are not, an
/// empty cell with no outline is something that covers the board.
pub fn has_undrawn_empty_cells(frame: &Frame, grid: &CellGrid, board: Board) -> bool {
    let gutter = Axis::X.gutter(grid);
    let occupied = board.cells().filter(|&cell| !board[cell].is_empty());
    let beside_tiles: Vec<Colour> = occupied
        .flat_map(|cell| [gutter / 4, gutter / 2].map(|by| grid.cell(cell).grown(by + 1)))
        .flat_map(|ring| side_colours(frame, ring))
        .collect();
    let is_ground = |cell: Cell| {
        let fill = TileAppearance::from_cell(frame, grid.cell(cell)).colour;
        let alike = beside_tiles
            .iter()
            .filter(|&&colour| contrast(colour, fill) <= GROUND_TOLERANCE);
        let is_drawn = side_contrasts(frame, grid.cell(cell))
            .iter()
            .all(|&side| side >= MIN_DRAWN_SIDE_CONTRAST);
        !is_drawn && alike.count() * SAMPLES_PER_GROUND_SAMPLE >= beside_tiles.len()
    };
    board.empty_cells().all(is_ground)
}

/// The colours in the middle of the four sides of `rect`.
fn side_colours(frame: &Frame, rect: Rect) -> impl Iterator<Item = Colour> {
    [Axis::X, Axis::Y].into_iter().flat_map(move |axis| {
        let (span, across) = (axis.span_of(rect), axis.other().span_of(rect).at(0.5));
        [span.start, span.end - 1].map(|along| axis.colour_at(frame, along, across))
    })
}
