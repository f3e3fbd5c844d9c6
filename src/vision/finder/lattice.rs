//! Rows and columns of cells, grown from neighbouring patches.

use std::cmp::Reverse;

use super::{
    Axis,
    grouping::group_rects,
    outline::{side_contrasts, snap_to_edges},
};
use crate::{
    game::BoardSize,
    vision::{
        CellGrid, Frame, Rect,
        geometry::{PixelSpan, ScaledTolerance, clip_spans},
        median,
    },
};

/// The most columns or rows in a lattice. Anything longer is a table or a wallpaper.
const MAX_LINES: usize = 9;
/// The columns or rows of the classic board. Lines up to this number need less evidence.
const CLASSIC_LINES: usize = BoardSize::CLASSIC.rows();
/// The fewest cells in a lattice. Fewer are more likely buttons or score boxes than tiles.
const MIN_CELLS: usize = 4;
/// How far the ends of two patches in one line may differ. Shadows and blur shrink patches
/// unequally; a greater tolerance would line up unrelated boxes.
const ALIGNMENT_TOLERANCE: ScaledTolerance = ScaledTolerance {
    base_px: 3,
    divisor: 10,
};
/// How far neighbouring patches may overlap, since their bounds are rounded to whole blocks.
const MAX_OVERLAP_PX: i32 = 2;
/// Added to the shorter of two patches before their lengths are compared, for the same reason.
const LENGTH_TOLERANCE_PX: i32 = 3;
/// A patch's greatest width as a percentage of its neighbour's. Columns may widen for long numbers.
const MAX_WIDTH_RATIO_PERCENT: i32 = 150;
/// The same for heights. It is stricter, since rows never grow.
const MAX_HEIGHT_RATIO_PERCENT: i32 = 115;
/// A row below this percentage of the median height may have been cut short. Smaller differences
/// are rounding.
const MIN_ROW_HEIGHT_PERCENT: i32 = 95;
/// This many fully outlined cells are enough for one of the [`CLASSIC_LINES`], since under an
/// overlay the empty cells may not show. A single one could be any box beside the board.
const MIN_OUTLINED_CELLS: usize = 2;
/// How many of its four sides the average cell of a line must show.
const MIN_VISIBLE_SIDES: usize = 3;
/// The least contrast at a corner of a covered board. It is low because a dialog may dim the page.
const MIN_CORNER_CONTRAST: u8 = 2;

/// Cells in rows and columns, which may be a board, part of one, or something else.
#[derive(Clone, Debug)]
pub struct CellLattice {
    pub columns: Vec<PixelSpan>,
    pub rows: Vec<PixelSpan>,
}

/// Groups the patches that lie side by side like tiles, the largest group first. A patch with no
/// neighbour is dropped.
pub fn cluster_patches(patches: Vec<Rect>) -> Vec<Vec<Rect>> {
    // A neighbour below begins within half a patch's height.
    let mut clusters = group_rects(patches, |patch| patch.y.at(1.5), are_neighbours);
    clusters.retain(|cluster| cluster.len() > 1);
    clusters.sort_by_key(|cluster| Reverse(cluster.len()));
    clusters
}

/// Whether two patches are next to each other in one row or in one column.
fn are_neighbours(a: Rect, b: Rect) -> bool {
    (a.y.coincides_with(b.y, ALIGNMENT_TOLERANCE)
        && are_consecutive(a.x, b.x, MAX_WIDTH_RATIO_PERCENT))
        || (a.x.coincides_with(b.x, ALIGNMENT_TOLERANCE)
            && are_consecutive(a.y, b.y, MAX_HEIGHT_RATIO_PERCENT))
}

/// Whether two spans have similar lengths, and a gap of at most half the shorter between them.
fn are_consecutive(a: PixelSpan, b: PixelSpan, max_ratio_percent: i32) -> bool {
    let shorter = a.len().min(b.len());
    let longer = a.len().max(b.len());
    (-MAX_OVERLAP_PX..=shorter / 2).contains(&a.gap_to(b))
        && longer * 100 <= (shorter + LENGTH_TOLERANCE_PX) * max_ratio_percent
}

/// The distinct columns or rows that the patches lie in, in order.
fn lines_of(patches: &[Rect], axis: Axis) -> Vec<PixelSpan> {
    let mut spans: Vec<PixelSpan> = patches.iter().map(|&patch| axis.span_of(patch)).collect();
    spans.sort_by_key(|span| span.at(0.5));
    spans
        .chunk_by(|a, b| b.at(0.5) < a.end)
        .map(|line| PixelSpan {
            start: median(line.iter().map(|span| span.start)),
            end: median(line.iter().map(|span| span.end)),
        })
        .collect()
}

impl CellLattice {
    /// The whole lattice that `cluster` is part of. A cell's side counts as visible from a contrast
    /// of `min_contrast`. `None` if there are too few or too many cells for part of a board.
    pub fn grow(frame: &Frame, cluster: &[Rect], min_contrast: u8) -> Option<Self> {
        let mut lattice = Self {
            columns: lines_of(cluster, Axis::X),
            rows: lines_of(cluster, Axis::Y),
        };
        // A single cell has no gutter to measure.
        if !(2..=MAX_LINES).contains(&lattice.columns.len().max(lattice.rows.len())) {
            return None;
        }
        lattice.snap_to_edges(frame);
        lattice.repair_rows(frame, min_contrast);
        let gap = lattice.median_gap();
        // Twice, because a line that one axis gains is new evidence for the other.
        for axis in [Axis::X, Axis::Y, Axis::X, Axis::Y] {
            lattice.extend(frame, axis, gap, min_contrast);
        }
        for axis in [Axis::X, Axis::Y] {
            lattice.trim(frame, axis, min_contrast);
        }
        lattice.snap_to_edges(frame);
        (lattice.columns.len() * lattice.rows.len() >= MIN_CELLS).then_some(lattice)
    }

    /// The lines of `axis`, and those that cross them.
    fn lines_mut(&mut self, axis: Axis) -> (&mut Vec<PixelSpan>, &[PixelSpan]) {
        match axis {
            Axis::X => (&mut self.columns, &self.rows),
            Axis::Y => (&mut self.rows, &self.columns),
        }
    }

    /// The typical width of a gutter, in pixels. There must be more than one cell.
    fn median_gap(&self) -> i32 {
        median(
            self.columns
                .windows(2)
                .chain(self.rows.windows(2))
                .map(|pair| pair[1].start - pair[0].end),
        )
    }

    fn snap_to_edges(&mut self, frame: &Frame) {
        for axis in [Axis::X, Axis::Y] {
            let (lines, crossing) = self.lines_mut(axis);
            for line in lines {
                *line = snap_to_edges(frame, axis, *line, crossing);
            }
        }
    }

    /// Restores the rows that an overlay's words have cut short, by extending each downwards or
    /// upwards to the usual height unless that leaves fewer of its sides visible.
    fn repair_rows(&mut self, frame: &Frame, min_contrast: u8) {
        let height = median(self.rows.iter().map(|row| row.len()));
        let count_sides = |row: &PixelSpan| {
            visible_sides(frame, Axis::Y, *row, &self.columns, min_contrast)
                .as_flattened()
                .iter()
                .filter(|&&is_visible| is_visible)
                .count()
        };
        for row in &mut self.rows {
            if row.len() * 100 < height * MIN_ROW_HEIGHT_PERCENT {
                let candidates = [
                    *row,
                    PixelSpan {
                        start: row.start,
                        end: row.start + height,
                    },
                    PixelSpan {
                        start: row.end - height,
                        end: row.end,
                    },
                ];
                *row = candidates
                    .into_iter()
                    .max_by_key(count_sides)
                    .unwrap_or(*row);
            }
        }
    }

    /// Adds lines at both ends of `axis`, `gap` pixels apart, for as long as their cells show.
    fn extend(&mut self, frame: &Frame, axis: Axis, gap: i32, min_contrast: u8) {
        let (lines, crossing) = self.lines_mut(axis);
        for outwards in [1, -1] {
            while lines.len() < MAX_LINES {
                let (outer_line, insert_at) = if outwards > 0 {
                    (lines[lines.len() - 1], lines.len())
                } else {
                    (lines[0], 0)
                };
                let next = outer_line.shifted((outer_line.len() + gap) * outwards);
                let sides = visible_sides(frame, axis, next, crossing, min_contrast);
                let outlined_cells = sides.iter().filter(|&&cell| cell == [true; 4]).count();
                let completes_classic_board =
                    lines.len() < CLASSIC_LINES && outlined_cells >= MIN_OUTLINED_CELLS;
                if !completes_classic_board && !is_outlined(&sides) {
                    break;
                }
                lines.insert(insert_at, snap_to_edges(frame, axis, next, crossing));
            }
        }
    }

    /// Drops outer lines that only a stray patch suggested, such as a score box.
    fn trim(&mut self, frame: &Frame, axis: Axis, min_contrast: u8) {
        let (lines, crossing) = self.lines_mut(axis);
        let is_stray =
            |line| !is_outlined(&visible_sides(frame, axis, line, crossing, min_contrast));
        while lines.len() > CLASSIC_LINES
            && let Some(stray) = [0, lines.len() - 1]
                .into_iter()
                .find(|&end| is_stray(lines[end]))
        {
            lines.remove(stray);
        }
    }

    /// The bounds of each cell, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Rect> {
        self.rows
            .iter()
            .flat_map(|&y| self.columns.iter().map(move |&x| Rect { x, y }))
    }

    /// Whether `patch` has its centre in one of the cells, and more than half that cell's width.
    pub fn has_cell_like(&self, patch: Rect) -> bool {
        self.cells()
            .any(|cell| cell.contains(patch.centre()) && patch.x.len() * 2 > cell.x.len())
    }

    /// The smallest rectangle that holds all the cells.
    pub fn bounds(&self) -> Rect {
        self.cells()
            .reduce(Rect::union)
            .expect("a lattice has cells")
    }

    /// The part of this lattice within `bounds`. `None` if a whole line lies outside.
    pub fn clipped_to(&self, bounds: Rect) -> Option<Self> {
        Some(Self {
            columns: clip_spans(&self.columns, bounds.x)?,
            rows: clip_spans(&self.rows, bounds.y)?,
        })
    }

    /// The square grid that this lattice is part of, if that grid's far corners show from behind
    /// whatever hides the rest. `None` if the lattice is square already.
    pub fn extrapolate_square_grid(&self, frame: &Frame) -> Option<CellGrid> {
        let axis = if self.columns.len() < self.rows.len() {
            Axis::X
        } else {
            Axis::Y
        };
        [-1, 1]
            .into_iter()
            .find_map(|outwards| self.clone().into_square_grid(frame, axis, outwards))
    }

    /// Adds lines at one end of `axis`, the shorter axis, until the lattice is square. `outwards`
    /// is -1 for the start and 1 for the end. `None` unless the result is a board's size, lies in
    /// the frame, and shows its two new corners.
    fn into_square_grid(mut self, frame: &Frame, axis: Axis, outwards: i32) -> Option<CellGrid> {
        let (lines, crossing) = self.lines_mut(axis);
        let pitch = crossing.get(1)?.start - crossing[0].start;
        let outer_line = if outwards > 0 {
            *lines.last()?
        } else {
            lines[0]
        };
        let hidden: Vec<PixelSpan> = (1..=crossing.len() - lines.len())
            .map(|count| outer_line.shifted(outwards * pitch * count as i32))
            .collect();
        let far_half = if outwards > 0 {
            hidden.last()?.part(0.5, 1.0)
        } else {
            hidden.last()?.part(0.0, 0.5)
        };
        // Indices into `side_contrasts`: a column's top and bottom, or a row's left and right.
        let [first_side, last_side] = if axis == Axis::X { [2, 3] } else { [0, 1] };
        let shows_corner = |across: PixelSpan, side: usize| {
            side_contrasts(frame, axis.rect(far_half, across))[side] >= MIN_CORNER_CONTRAST
        };
        if !shows_corner(crossing[0], first_side) || !shows_corner(*crossing.last()?, last_side) {
            return None;
        }
        lines.extend(hidden);
        lines.sort_by_key(|line| line.start);
        self.as_grid()
            .filter(|grid| grid.lies_within(Rect::of_frame(frame)))
    }

    /// The square grids that remain if the first or the last line of the longer axis is left out.
    pub fn squares_without_one_line(&self) -> Vec<CellGrid> {
        let axis = if self.columns.len() > self.rows.len() {
            Axis::X
        } else {
            Axis::Y
        };
        let without = |is_first: bool| {
            let mut rest = self.clone();
            let (lines, _) = rest.lines_mut(axis);
            lines.remove(if is_first { 0 } else { lines.len() - 1 });
            rest.as_grid().filter(|grid| grid.size().is_square())
        };
        [true, false].into_iter().filter_map(without).collect()
    }

    /// The same cells as a grid. `None` if no board has so many columns or rows.
    pub fn as_grid(&self) -> Option<CellGrid> {
        CellGrid::new(self.columns.clone(), self.rows.clone())
    }
}

/// For each cell of `line`, which of its left, right, top and bottom sides show.
fn visible_sides(
    frame: &Frame,
    axis: Axis,
    line: PixelSpan,
    crossing: &[PixelSpan],
    min_contrast: u8,
) -> Vec<[bool; 4]> {
    crossing
        .iter()
        .map(|&across| {
            side_contrasts(frame, axis.rect(line, across)).map(|side| side >= min_contrast)
        })
        .collect()
}

/// Whether a line of cells is really there: most sides show, and each of the four in at least half
/// of the cells. The board's own frame looks like the near side of one more line, but not like its
/// other three.
fn is_outlined(cells: &[[bool; 4]]) -> bool {
    let counts = [0, 1, 2, 3].map(|side| cells.iter().filter(|cell| cell[side]).count());
    counts.iter().all(|&count| count * 2 >= cells.len())
        && counts.iter().sum::<usize>() >= MIN_VISIBLE_SIDES * cells.len()
}
