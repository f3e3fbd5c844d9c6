//! Points, spans and rectangles of pixels, and the grid of a board's cells.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};

use super::Frame;
use crate::game::{BoardSize, Cell};

/// The shortest side of a region that a user may give. A smaller one cannot hold a legible board.
const MIN_REGION_SIDE_PX: i32 = 64;
/// The relative difference up to which two aspect ratios count as equal. It allows for rounding to
/// whole pixels; with much more, a partly covered board would match the whole one.
const ASPECT_RATIO_TOLERANCE: f32 = 0.02;
/// How far a detected edge may vary between two pictures of the same thing.
const EDGE_JITTER_PX: i32 = 3;
/// A gutter of the original game, as a fraction of the board's side.
const CLASSIC_GUTTER_FRACTION: f32 = 0.03;
/// A cell and one gutter of the original game, as a fraction of the board's side.
const CLASSIC_PITCH_FRACTION: f32 = 0.2425;

/// A pixel's position, counted from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// The pixels from `start` up to, but not including, `end` along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PixelSpan {
    pub start: i32,
    pub end: i32,
}

impl PixelSpan {
    pub const fn len(self) -> i32 {
        self.end - self.start
    }

    /// The position `fraction` of the way along, rounded down. It may lie outside the span.
    pub fn at(self, fraction: f32) -> i32 {
        self.start + (self.len() as f32 * fraction).floor() as i32
    }

    /// The part between two fractions of the length. It is at least one pixel long.
    pub fn part(self, from: f32, to: f32) -> Self {
        Self {
            start: self.at(from),
            end: self.at(to).max(self.at(from) + 1),
        }
    }

    pub const fn shifted(self, by: i32) -> Self {
        Self {
            start: self.start + by,
            end: self.end + by,
        }
    }

    /// Extended by `by` pixels at each end, or shrunk if that is negative.
    pub const fn grown(self, by: i32) -> Self {
        Self {
            start: self.start - by,
            end: self.end + by,
        }
    }

    pub const fn range(self) -> std::ops::Range<i32> {
        self.start..self.end
    }

    /// `None` if the two share no pixel.
    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self {
            start: self.start.max(other.start),
            end: self.end.min(other.end),
        })
        .filter(|span| span.len() > 0)
    }

    /// The shortest span that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    /// The number of pixels between the two. It is negative if they overlap.
    pub fn gap_to(self, other: Self) -> i32 {
        self.union(other).len() - self.len() - other.len()
    }

    /// Whether both ends of `other` are near those of this span, by `tolerance` for its length.
    pub fn coincides_with(self, other: Self, tolerance: ScaledTolerance) -> bool {
        let max_offset = tolerance.for_length(self.len());
        (self.start - other.start).abs() <= max_offset && (self.end - other.end).abs() <= max_offset
    }
}

/// A tolerance that grows with the thing measured: `base_px + length / divisor` pixels.
#[derive(Clone, Copy)]
pub struct ScaledTolerance {
    pub base_px: i32,
    pub divisor: i32,
}

impl ScaledTolerance {
    /// The tolerance in pixels for something `length` pixels long.
    pub const fn for_length(self, length: i32) -> i32 {
        self.base_px + length / self.divisor
    }
}

/// The part of each span within `bounds`. `None` if one lies wholly outside.
pub fn clip_spans(spans: &[PixelSpan], bounds: PixelSpan) -> Option<Vec<PixelSpan>> {
    spans.iter().map(|span| span.intersection(bounds)).collect()
}

/// The middle of each gap between these columns or rows.
pub fn gutter_centres(lines: &[PixelSpan]) -> impl Iterator<Item = i32> + Clone {
    lines
        .windows(2)
        .map(|pair| (pair[0].end + pair[1].start) / 2)
}

/// An axis-aligned rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: PixelSpan,
    pub y: PixelSpan,
}

impl Rect {
    /// The largest coordinate or side that a user may give. No desktop reaches this far, and sums
    /// of such numbers cannot overflow.
    pub const MAX_COORDINATE_PX: i32 = 100_000;

    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self {
            x: PixelSpan {
                start: x,
                end: x + width,
            },
            y: PixelSpan {
                start: y,
                end: y + height,
            },
        }
    }

    /// Validates `[x, y, width, height]` from a user. `None` if the rectangle is too small for a
    /// board, or exceeds [`Self::MAX_COORDINATE_PX`].
    pub fn try_from_xywh([x, y, width, height]: [i32; 4]) -> Option<Self> {
        let positions = -Self::MAX_COORDINATE_PX..=Self::MAX_COORDINATE_PX;
        let sides = MIN_REGION_SIDE_PX..=Self::MAX_COORDINATE_PX;
        let is_valid = positions.contains(&x)
            && positions.contains(&y)
            && sides.contains(&width)
            && sides.contains(&height);
        is_valid.then(|| Self::new(x, y, width, height))
    }

    /// The whole of `frame`.
    pub fn of_frame(frame: &Frame) -> Self {
        Self::new(0, 0, frame.width() as i32, frame.height() as i32)
    }

    pub const fn to_xywh(self) -> [i32; 4] {
        [self.x.start, self.y.start, self.x.len(), self.y.len()]
    }

    /// The number of pixels.
    pub const fn area(self) -> i32 {
        self.x.len() * self.y.len()
    }

    /// The top left corner.
    pub const fn origin(self) -> Point {
        Point {
            x: self.x.start,
            y: self.y.start,
        }
    }

    /// The point at these fractions of the width and the height.
    pub fn at(self, [across, down]: [f32; 2]) -> Point {
        Point {
            x: self.x.at(across),
            y: self.y.at(down),
        }
    }

    pub fn centre(self) -> Point {
        self.at([0.5, 0.5])
    }

    pub fn contains(self, point: Point) -> bool {
        self.x.range().contains(&point.x) && self.y.range().contains(&point.y)
    }

    /// Whether all of `other` lies inside this.
    pub fn encloses(self, other: Self) -> bool {
        self.intersection(other) == Some(other)
    }

    pub const fn shifted(self, by: Point) -> Self {
        Self {
            x: self.x.shifted(by.x),
            y: self.y.shifted(by.y),
        }
    }

    /// Extended by `by` pixels on each side, or shrunk if that is negative.
    pub const fn grown(self, by: i32) -> Self {
        Self {
            x: self.x.grown(by),
            y: self.y.grown(by),
        }
    }

    /// `None` if the two share no pixel.
    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self {
            x: self.x.intersection(other.x)?,
            y: self.y.intersection(other.y)?,
        })
    }

    /// Whether the two have the same proportions, to within 2%.
    pub fn has_aspect_ratio_of(self, other: Self) -> bool {
        let ratio = |rect: Self| rect.x.len() as f32 / rect.y.len() as f32;
        (ratio(self) / ratio(other) - 1.0).abs() <= ASPECT_RATIO_TOLERANCE
    }

    /// Whether the two are equal, apart from the few pixels by which a detected edge varies.
    pub fn approx_eq(self, other: Self) -> bool {
        self.grown(EDGE_JITTER_PX).encloses(other) && other.grown(EDGE_JITTER_PX).encloses(self)
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            x: self.x.union(other.x),
            y: self.y.union(other.y),
        }
    }

    /// A copy of this part of `frame`. The rectangle must lie inside the frame.
    pub fn crop(self, frame: &Frame) -> Frame {
        let pixels = self
            .y
            .range()
            .map(|y| self.row_bytes(frame, y))
            .collect::<Vec<_>>()
            .concat();
        Frame::from_raw(self.x.len() as u32, self.y.len() as u32, pixels)
            .expect("the rows have the rectangle's width")
    }

    /// The RGBA bytes of row `y` of `frame`, from this rectangle's left side to its right.
    pub fn row_bytes(self, frame: &Frame, y: i32) -> &[u8] {
        let start = (y as usize * frame.width() as usize + self.x.start as usize) * 4;
        &frame.as_raw()[start..start + self.x.len() as usize * 4]
    }
}

impl From<Rect> for imageproc::rect::Rect {
    fn from(rect: Rect) -> Self {
        Self::at(rect.x.start, rect.y.start).of_size(rect.x.len() as u32, rect.y.len() as u32)
    }
}

impl std::ops::Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            x: -self.x,
            y: -self.y,
        }
    }
}

impl FromStr for Rect {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = text
            .split([',', ' ', '[', ']'])
            .filter(|word| !word.is_empty());
        let numbers: Option<Vec<i32>> = words.map(|word| word.parse().ok()).collect();
        let rect = numbers.and_then(|numbers| Self::try_from_xywh(numbers.try_into().ok()?));
        rect.ok_or(
            "use X,Y,WIDTH,HEIGHT in whole pixels, at least 64 wide and high, \
             such as 390,274,500,500",
        )
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.to_xywh().map(|number| number.to_string()).join(","))
    }
}

impl Serialize for Rect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_xywh().serialize(serializer)
    }
}

/// Where a board's cells lie. Columns may differ in width: some games widen them for long numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedCellGrid")]
pub struct CellGrid {
    columns: Vec<PixelSpan>,
    rows: Vec<PixelSpan>,
    /// `None` for a board of tiles.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<TextBoardStyle>,
}

/// How a board that is written in a terminal looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextBoardStyle {
    /// In pixels.
    pub digit_height: u16,
    /// Whether each empty cell shows a dot or a zero. If so, a blank cell must be covered.
    pub marks_empty_cells: bool,
}

/// A [`CellGrid`] as read from a file, before its size is checked.
#[derive(Deserialize)]
struct UncheckedCellGrid {
    columns: Vec<PixelSpan>,
    rows: Vec<PixelSpan>,
    text: Option<TextBoardStyle>,
}

impl TryFrom<UncheckedCellGrid> for CellGrid {
    type Error = &'static str;

    fn try_from(unchecked: UncheckedCellGrid) -> Result<Self, Self::Error> {
        Self::new(unchecked.columns, unchecked.rows)
            .map(|grid| Self {
                text: unchecked.text,
                ..grid
            })
            .ok_or("a grid needs 3 to 8 columns and rows")
    }
}

impl CellGrid {
    /// `None` if no board has so many columns or rows.
    pub fn new(columns: Vec<PixelSpan>, rows: Vec<PixelSpan>) -> Option<Self> {
        BoardSize::new(columns.len(), rows.len()).map(|_| Self {
            columns,
            rows,
            text: None,
        })
    }

    /// Four by four equal cells in `board`, with the classic gutters of 3%.
    pub fn classic(board: Rect) -> Self {
        let spans = |side: PixelSpan| {
            (0..4)
                .map(|index| {
                    side.part(
                        CLASSIC_GUTTER_FRACTION + CLASSIC_PITCH_FRACTION * index as f32,
                        CLASSIC_PITCH_FRACTION * (index + 1) as f32,
                    )
                })
                .collect()
        };
        Self {
            columns: spans(board.x),
            rows: spans(board.y),
            text: None,
        }
    }

    /// The same cells, with text in place of tiles.
    pub fn with_text_style(self, style: TextBoardStyle) -> Self {
        Self {
            text: Some(style),
            ..self
        }
    }

    /// `None` for a board of tiles.
    pub fn text_style(&self) -> Option<TextBoardStyle> {
        self.text
    }

    pub fn size(&self) -> BoardSize {
        BoardSize::new(self.columns.len(), self.rows.len()).expect("that was checked")
    }

    /// The horizontal extent of each column, from the left.
    pub fn columns(&self) -> &[PixelSpan] {
        &self.columns
    }

    /// The vertical extent of each row, from the top.
    pub fn rows(&self) -> &[PixelSpan] {
        &self.rows
    }

    /// The bounds of `cell`.
    pub fn cell(&self, cell: Cell) -> Rect {
        Rect {
            x: self.columns[cell.column()],
            y: self.rows[cell.row()],
        }
    }

    /// Whether `patch` spans just one cell from side to side, and lies within it. A band of a
    /// tile's gradient does, and can have the shape of a button.
    pub fn is_band_of_cell(&self, patch: Rect) -> bool {
        let mut cells = self.size().cells().map(|cell| self.cell(cell));
        cells.any(|cell| {
            cell.grown(EDGE_JITTER_PX).encloses(patch)
                && Rect { y: cell.y, ..patch }.approx_eq(cell)
        })
    }

    /// Whether every cell is inside `bounds` and has at least one pixel.
    pub fn lies_within(&self, bounds: Rect) -> bool {
        let fits = |spans: &[PixelSpan], side: PixelSpan| {
            spans.iter().all(|span| {
                side.start <= span.start && span.start < span.end && span.end <= side.end
            })
        };
        fits(&self.columns, bounds.x) && fits(&self.rows, bounds.y)
    }

    /// The rectangle from the first cell to the last.
    pub fn inner_bounds(&self) -> Rect {
        self.cell(Cell::new(0, 0))
            .union(self.cell(self.size().last_cell()))
    }

    /// The inner bounds with a gutter of the mean width all round, as most games frame a board.
    pub fn outer_bounds(&self) -> Rect {
        let total_gutter_px =
            self.inner_bounds().y.len() - self.rows.iter().map(|row| row.len()).sum::<i32>();
        let gutter_count = self.rows.len() as i32 - 1;
        self.inner_bounds()
            .grown((total_gutter_px + gutter_count / 2) / gutter_count)
    }

    pub fn shifted(&self, by: Point) -> Self {
        let shifted = |spans: &[PixelSpan], by| spans.iter().map(|span| span.shifted(by)).collect();
        Self {
            columns: shifted(&self.columns, by.x),
            rows: shifted(&self.rows, by.y),
            text: self.text,
        }
    }
}
