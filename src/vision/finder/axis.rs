//! Lets one piece of code handle both columns and rows.

use crate::vision::{CellGrid, Colour, Frame, Point, Rect, colour_at, geometry::PixelSpan};

/// The horizontal or the vertical axis. In the finder, `along` is a position on the axis in
/// question and `across` a position on the other. The *lines* of `X` are a grid's columns, and
/// those of `Y` its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    pub fn other(self) -> Self {
        match self {
            Self::X => Self::Y,
            Self::Y => Self::X,
        }
    }

    /// The extent of `rect` on this axis.
    pub fn span_of(self, rect: Rect) -> PixelSpan {
        match self {
            Self::X => rect.x,
            Self::Y => rect.y,
        }
    }

    /// The lines of `grid` on this axis, and those that cross them.
    pub fn lines_and_crossing(self, grid: &CellGrid) -> [&[PixelSpan]; 2] {
        self.to_xy(grid.columns(), grid.rows())
    }

    /// The width of the first gutter between the lines of `grid` on this axis.
    pub fn gutter(self, grid: &CellGrid) -> i32 {
        let [lines, _] = self.lines_and_crossing(grid);
        lines[1].start - lines[0].end
    }

    /// The rectangle that covers `along` on this axis and `across` on the other.
    pub fn rect(self, along: PixelSpan, across: PixelSpan) -> Rect {
        let [x, y] = self.to_xy(along, across);
        Rect { x, y }
    }

    /// The point at `along` on this axis and `across` on the other.
    pub fn point(self, along: i32, across: i32) -> Point {
        let [x, y] = self.to_xy(along, across);
        Point { x, y }
    }

    /// The colour of `frame` at `along` on this axis and `across` on the other.
    #[inline]
    pub fn colour_at(self, frame: &Frame, along: i32, across: i32) -> Colour {
        let point = self.point(along, across);
        colour_at(frame, point.x, point.y)
    }

    fn to_xy<T>(self, along: T, across: T) -> [T; 2] {
        match self {
            Self::X => [along, across],
            Self::Y => [across, along],
        }
    }
}
