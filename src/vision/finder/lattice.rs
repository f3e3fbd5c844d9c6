//! Rows and columns of cells, grown from neighbouring patches.

use imageproc::union_find::DisjointSetForest;

use super::outline::{Axis, side_contrasts, snap_to_edges};
use crate::vision::{CellGrid, Frame, Rect, geometry::PixelSpan, median};

/// Anything longer is a table or a wallpaper, and not worth following.
const MAX_LINES: usize = 9;

/// Cells in rows and columns, which may be a board, part of one, or something else.
#[derive(Clone, Debug)]
pub struct CellLattice {
    pub columns: Vec<PixelSpan>,
    pub rows: Vec<PixelSpan>,
}

/// Groups the patches that stand side by side like tiles, the largest group first.
pub fn cluster_patches(patches: &mut [Rect]) -> Vec<Vec<Rect>> {
    patches.sort_by_key(|patch| patch.y.start);
    let mut groups = DisjointSetForest::new(patches.len());
    for (first, &a) in patches.iter().enumerate() {
        let near = patches
            .iter()
            .enumerate()
            .skip(first + 1)
            .take_while(|(_, b)| b.y.start <= a.y.at(1.5));
        for (second, _) in near.filter(|&(_, &b)| are_neighbours(a, b)) {
            groups.union(first, second);
        }
    }
    let mut groups: Vec<Vec<usize>> = groups
        .trees()
        .into_iter()
        .filter(|group| group.len() > 1)
        .collect();
    groups.sort_by_key(|group| (usize::MAX - group.len(), group[0]));
    groups
        .into_iter()
        .map(|group| group.into_iter().map(|index| patches[index]).collect())
        .collect()
}

fn coincide(a: PixelSpan, b: PixelSpan) -> bool {
    (a.start - b.start).abs().max((a.end - b.end).abs()) <= 3 + a.len() / 10
}

fn are_neighbours(a: Rect, b: Rect) -> bool {
    let follow = |a: PixelSpan, b: PixelSpan, percent: i32| {
        let (shorter, longer) = (a.len().min(b.len()), a.len().max(b.len()));
        let gap = a.union(b).len() - a.len() - b.len();
        (-2..=shorter / 2).contains(&gap) && longer * 100 <= (shorter + 3) * percent
    };
    // Columns may widen for long numbers; rows never do.
    (coincide(a.y, b.y) && follow(a.x, b.x, 150)) || (coincide(a.x, b.x) && follow(a.y, b.y, 115))
}

/// The distinct lines that the patches lie in, in order.
fn lines_of(patches: &[Rect], axis: Axis) -> Vec<PixelSpan> {
    let mut spans: Vec<PixelSpan> = patches.iter().map(|&patch| axis.span_of(patch)).collect();
    spans.sort_by_key(|span| span.at(0.5));
    let typical = |line: &[PixelSpan]| PixelSpan {
        start: median(&mut line.iter().map(|span| span.start).collect::<Vec<_>>()),
        end: median(&mut line.iter().map(|span| span.end).collect::<Vec<_>>()),
    };
    spans
        .chunk_by(|a, b| b.at(0.5) < a.end)
        .map(typical)
        .collect()
}

impl CellLattice {
    /// The whole lattice that `cluster` is part of. A side counts from a contrast of `sharp`.
    pub fn grow(frame: &Frame, cluster: &[Rect], sharp: u8) -> Option<Self> {
        let mut lattice = Self {
            columns: lines_of(cluster, Axis::X),
            rows: lines_of(cluster, Axis::Y),
        };
        if lattice.columns.len().max(lattice.rows.len()) > MAX_LINES {
            return None;
        }
        lattice.snap_to_edges(frame);
        lattice.repair_rows(frame, sharp);
        let mut gaps: Vec<i32> = lattice
            .columns
            .windows(2)
            .chain(lattice.rows.windows(2))
            .map(|pair| pair[1].start - pair[0].end)
            .collect();
        let gap = (!gaps.is_empty()).then(|| median(&mut gaps))?;
        // Twice, because a line that one axis gains is new evidence for the other.
        for axis in [Axis::X, Axis::Y, Axis::X, Axis::Y] {
            lattice.extend(frame, axis, gap, sharp);
        }
        for axis in [Axis::X, Axis::Y] {
            lattice.trim(frame, axis, sharp);
        }
        lattice.snap_to_edges(frame);
        (lattice.columns.len() * lattice.rows.len() >= 4).then_some(lattice)
    }

    /// The lines along `axis`, and those that cross them.
    fn lines_mut(&mut self, axis: Axis) -> (&mut Vec<PixelSpan>, &[PixelSpan]) {
        if axis == Axis::X {
            (&mut self.columns, &self.rows)
        } else {
            (&mut self.rows, &self.columns)
        }
    }

    fn snap_to_edges(&mut self, frame: &Frame) {
        for axis in [Axis::X, Axis::Y] {
            let (lines, crossing) = self.lines_mut(axis);
            lines
                .iter_mut()
                .for_each(|line| *line = snap_to_edges(frame, axis, *line, crossing));
        }
    }

    /// Restores the rows that an overlay's words have cut short.
    fn repair_rows(&mut self, frame: &Frame, sharp: u8) {
        let mut heights: Vec<i32> = self.rows.iter().map(|row| row.len()).collect();
        let height = median(&mut heights);
        for row in self
            .rows
            .iter_mut()
            .filter(|row| row.len() * 100 < height * 95)
        {
            let guesses = [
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
            let seen = |guess: &PixelSpan| {
                visible_sides(frame, Axis::Y, *guess, &self.columns, sharp)
                    .as_flattened()
                    .iter()
                    .filter(|&&seen| seen)
                    .count()
            };
            *row = guesses.into_iter().max_by_key(seen).unwrap_or(*row);
        }
    }

    fn extend(&mut self, frame: &Frame, axis: Axis, gap: i32, sharp: u8) {
        let (lines, crossing) = self.lines_mut(axis);
        for forwards in [true, false] {
            while lines.len() < MAX_LINES {
                let end = if forwards {
                    lines[lines.len() - 1]
                } else {
                    lines[0]
                };
                let next = end.shifted((end.len() + gap) * if forwards { 1 } else { -1 });
                let sides = visible_sides(frame, axis, next, crossing, sharp);
                // Under an overlay the empty cells may not show, so less will do for a board's own lines.
                let has_two_tiles =
                    lines.len() < 4 && sides.iter().filter(|&&cell| cell == [true; 4]).count() >= 2;
                if !has_two_tiles && !is_outlined(&sides) {
                    break;
                }
                lines.insert(
                    if forwards { lines.len() } else { 0 },
                    snap_to_edges(frame, axis, next, crossing),
                );
            }
        }
    }

    /// Drops outer lines that only a stray patch suggested, such as a score box.
    fn trim(&mut self, frame: &Frame, axis: Axis, sharp: u8) {
        let (lines, crossing) = self.lines_mut(axis);
        while lines.len() > 4 {
            let mut ends = [0, lines.len() - 1].into_iter();
            let Some(stray) = ends.find(|&end| {
                !is_outlined(&visible_sides(frame, axis, lines[end], crossing, sharp))
            }) else {
                break;
            };
            lines.remove(stray);
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Rect> {
        self.rows
            .iter()
            .flat_map(|&y| self.columns.iter().map(move |&x| Rect { x, y }))
    }

    pub fn has_cell_like(&self, patch: Rect) -> bool {
        self.cells()
            .any(|cell| cell.contains(patch.centre()) && patch.x.len() * 2 > cell.x.len())
    }

    pub fn bounds(&self) -> Rect {
        self.cells()
            .reduce(Rect::union)
            .expect("a lattice has cells")
    }

    /// Its part within `bounds`. `None` if a whole line lies outside.
    pub fn clipped_to(&self, bounds: Rect) -> Option<Self> {
        let cut = |lines: &[PixelSpan], side: PixelSpan| {
            lines
                .iter()
                .map(|line| line.intersection(side))
                .collect::<Option<_>>()
        };
        Some(Self {
            columns: cut(&self.columns, bounds.x)?,
            rows: cut(&self.rows, bounds.y)?,
        })
    }

    /// The square grid that this is part of, if the far corners of that show from behind whatever hides the rest.
    pub fn extrapolate_square_grid(&self, frame: &Frame) -> Option<CellGrid> {
        let axis = if self.columns.len() < self.rows.len() {
            Axis::X
        } else {
            Axis::Y
        };
        [false, true].into_iter().find_map(|forwards| {
            let mut whole = self.clone();
            let (lines, crossing) = whole.lines_mut(axis);
            let pitch = crossing.get(1)?.start - crossing[0].start;
            let end = if forwards { *lines.last()? } else { lines[0] };
            let step = if forwards { pitch } else { -pitch };
            let hidden: Vec<PixelSpan> = (1..=crossing.len() - lines.len())
                .map(|at| end.shifted(step * at as i32))
                .collect();
            let far_part = if forwards {
                hidden.last()?.part(0.5, 1.0)
            } else {
                hidden.last()?.part(0.0, 0.5)
            };
            let sides = |across: PixelSpan| side_contrasts(frame, axis.rect(far_part, across));
            let outer_sides = if axis == Axis::X { [2, 3] } else { [0, 1] };
            let shows_corners = sides(crossing[0])[outer_sides[0]] >= 2
                && sides(*crossing.last()?)[outer_sides[1]] >= 2;
            lines.extend(hidden);
            lines.sort_by_key(|line| line.start);
            whole
                .as_grid()
                .filter(|grid| shows_corners && grid.lies_within(Rect::of_frame(frame)))
        })
    }

    pub fn as_grid(&self) -> Option<CellGrid> {
        CellGrid::new(self.columns.clone(), self.rows.clone())
    }
}

/// For each cell of a line, which of its sides show.
fn visible_sides(
    frame: &Frame,
    axis: Axis,
    line: PixelSpan,
    crossing: &[PixelSpan],
    sharp: u8,
) -> Vec<[bool; 4]> {
    crossing
        .iter()
        .map(|&across| {
            side_contrasts(frame, axis.rect(line, across)).map(|strength| strength >= sharp)
        })
        .collect()
}

/// Whether a line of cells is really there: most of its sides show, and of every kind at least
/// half. The board's own frame looks like the near side of one more line, but like no other.
fn is_outlined(cells: &[[bool; 4]]) -> bool {
    let seen = [0, 1, 2, 3].map(|side| cells.iter().filter(|cell| cell[side]).count());
    seen.iter().all(|&count| count * 2 >= cells.len())
        && seen.iter().sum::<usize>() >= 3 * cells.len()
}
