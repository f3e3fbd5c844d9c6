//! The result of looking for a board, and how to choose between two results.

use std::fmt;

use super::MIN_TILES;
use crate::{
    game::{Board, Cell},
    vision::{BoardReading, CellGrid, Point, Rect},
};

/// A grid and what its cells show.
#[derive(Clone, Debug)]
pub struct DetectedGrid {
    pub grid: CellGrid,
    pub reading: BoardReading,
}

/// What a picture shows: one fully legible board, or the reason why it has none.
#[derive(Clone, Debug)]
pub enum BoardDetection {
    Board(DetectedGrid, Board),
    Failed(DetectionFailure),
}

/// Why a picture gave no board. It displays as a message that tells the user what to do.
#[derive(Clone, Debug)]
pub enum DetectionFailure {
    /// There are two separate games, with these bounds. The left one comes first.
    TwoBoards([Rect; 2]),
    /// Something lies on the board.
    Covered(DetectedGrid),
    /// The whole grid shows, but some of its cells are illegible.
    Unreadable(DetectedGrid),
    /// The board with these bounds is in the middle of a move, as this cell shows.
    Moving(Rect, Cell),
    /// Only this part of the board shows.
    Clipped(Rect),
    /// These tiles stand in rows, but nothing shows where their board ends.
    Unbounded(Rect),
    /// The board has too many columns or rows.
    UnsupportedSize {
        columns: usize,
        rows: usize,
        bounds: Rect,
    },
    /// Nothing resembles a board.
    NoBoard,
}

/// How much evidence of a game a detection holds, from least to most. Of several things on one
/// screen, the highest ranked is reported.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DetectionRank {
    NoBoard,
    UnsupportedSize,
    Unbounded,
    ClippedOrMoving,
    /// A covered or unreadable grid.
    PartlyRead {
        known_cells: usize,
    },
    /// The lowest rank that counts as a game.
    NewGameWithPictureTiles,
    Board {
        cells: usize,
    },
    TwoBoards,
}

impl BoardDetection {
    /// The grid, if a whole one was found, readable or not.
    pub fn detected_grid(&self) -> Option<&DetectedGrid> {
        match self {
            Self::Board(detected, _)
            | Self::Failed(
                DetectionFailure::Covered(detected) | DetectionFailure::Unreadable(detected),
            ) => Some(detected),
            Self::Failed(_) => None,
        }
    }

    /// The bounds of the board, of the first of two, or of the visible part of one. `None` if
    /// there is no board.
    pub fn rect(&self) -> Option<Rect> {
        match self {
            Self::Failed(
                DetectionFailure::TwoBoards([rect, _])
                | DetectionFailure::Clipped(rect)
                | DetectionFailure::Unbounded(rect)
                | DetectionFailure::Moving(rect, _)
                | DetectionFailure::UnsupportedSize { bounds: rect, .. },
            ) => Some(*rect),
            _ => self
                .detected_grid()
                .map(|detected| detected.grid.outer_bounds()),
        }
    }

    /// The name of this outcome in `read --json`.
    pub fn state_name(&self) -> &'static str {
        match self {
            Self::Board(..) => "board",
            Self::Failed(DetectionFailure::TwoBoards(_)) => "two-boards",
            Self::Failed(DetectionFailure::Covered(_)) => "covered",
            Self::Failed(
                DetectionFailure::Unreadable(_)
                | DetectionFailure::Moving(..)
                | DetectionFailure::Unbounded(_),
            ) => "unreadable",
            Self::Failed(DetectionFailure::Clipped(_)) => "clipped",
            Self::Failed(DetectionFailure::UnsupportedSize { .. } | DetectionFailure::NoBoard) => {
                "no-board"
            }
        }
    }

    /// The same result with all its coordinates moved by `by`.
    pub fn shifted(mut self, by: Point) -> Self {
        match &mut self {
            Self::Board(detected, _)
            | Self::Failed(
                DetectionFailure::Covered(detected) | DetectionFailure::Unreadable(detected),
            ) => {
                detected.grid = detected.grid.shifted(by);
            }
            Self::Failed(DetectionFailure::TwoBoards(rects)) => {
                *rects = rects.map(|rect| rect.shifted(by))
            }
            Self::Failed(
                DetectionFailure::Clipped(rect)
                | DetectionFailure::Unbounded(rect)
                | DetectionFailure::Moving(rect, _)
                | DetectionFailure::UnsupportedSize { bounds: rect, .. },
            ) => *rect = rect.shifted(by),
            Self::Failed(DetectionFailure::NoBoard) => {}
        }
        self
    }

    /// Whether this is exactly one game, which the bot can join.
    pub fn is_playable(&self) -> bool {
        self.is_game() && self.detected_grid().is_some()
    }

    /// Whether this is certainly a whole game of 2048, or two, and not just some grid.
    pub fn is_game(&self) -> bool {
        self.rank() >= DetectionRank::NewGameWithPictureTiles
    }

    /// The result for a screen that holds both things. Two separate games give
    /// [`DetectionFailure::TwoBoards`], except that tiles win over text. Otherwise the one with
    /// more evidence of a game wins, and `self` wins a tie.
    pub fn combine(self, other: Self) -> Self {
        if let (Some(a), Some(b)) = (self.rect(), other.rect())
            && a.intersection(b).is_none()
        {
            // Text beside a game, even a covered one, may be what this bot has printed.
            if self.is_text() && other.shows_tiles() {
                return other;
            }
            if other.is_text() && self.shows_tiles() {
                return self;
            }
            if self.is_game() && other.is_game() {
                let mut rects = [a, b];
                rects.sort_by_key(|rect| (rect.x.start, rect.y.start));
                return Self::Failed(DetectionFailure::TwoBoards(rects));
            }
        }
        if other.rank() > self.rank() {
            other
        } else {
            self
        }
    }

    fn is_text(&self) -> bool {
        self.detected_grid()
            .is_some_and(|detected| detected.grid.text_style().is_some())
    }

    /// Whether this is certainly a game of tiles, even if only partly legible.
    fn shows_tiles(&self) -> bool {
        let has_numerals = self
            .detected_grid()
            .is_some_and(|detected| detected.reading.partial_board().tiles().count() >= MIN_TILES);
        !self.is_text() && (self.is_game() || has_numerals)
    }

    fn rank(&self) -> DetectionRank {
        match self {
            Self::Failed(DetectionFailure::TwoBoards(_)) => DetectionRank::TwoBoards,
            Self::Board(_, board) => DetectionRank::Board {
                cells: board.size().cell_count(),
            },
            Self::Failed(DetectionFailure::Unreadable(DetectedGrid { reading, .. }))
                if reading.is_new_game_with_picture_tiles() =>
            {
                DetectionRank::NewGameWithPictureTiles
            }
            Self::Failed(
                DetectionFailure::Covered(DetectedGrid { reading, .. })
                | DetectionFailure::Unreadable(DetectedGrid { reading, .. }),
            ) => DetectionRank::PartlyRead {
                known_cells: reading.size().cell_count() - reading.unknown_cells().count(),
            },
            Self::Failed(DetectionFailure::Clipped(_) | DetectionFailure::Moving(..)) => {
                DetectionRank::ClippedOrMoving
            }
            Self::Failed(DetectionFailure::UnsupportedSize { .. }) => {
                DetectionRank::UnsupportedSize
            }
            Self::Failed(DetectionFailure::Unbounded(_)) => DetectionRank::Unbounded,
            Self::Failed(DetectionFailure::NoBoard) => DetectionRank::NoBoard,
        }
    }
}

impl fmt::Display for DetectionFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TwoBoards([a, b]) => write!(
                f,
                "there are two boards; pick one with --region {a} or --region {b}"
            ),
            Self::Covered(DetectedGrid { grid, .. }) => write!(
                f,
                "the board at {} is covered; click the browser to bring it to the front, close \
                 what lies on the board, or start a new game",
                grid.outer_bounds()
            ),
            Self::Unreadable(DetectedGrid { grid, reading }) => {
                let first = match reading.unknown_cells().next() {
                    Some(cell) => format!(", the first in {cell}"),
                    None => String::new(),
                };
                write!(
                    f,
                    "the grid at {} has no legible 2048 tile in {} of its cells{first}; zoom in, \
                     or start a new game, from which `play` learns any tiles",
                    grid.outer_bounds(),
                    reading.unknown_cells().count()
                )
            }
            Self::Moving(rect, cell) => write!(
                f,
                "the tile in {cell} of the board at {rect} is still moving; take the picture once \
                 the board is at rest"
            ),
            Self::Clipped(rect) => write!(
                f,
                "the board at {rect} is cut off; click the browser, and scroll or zoom out (Ctrl \
                 and -) until all of it shows"
            ),
            Self::Unbounded(rect) => write!(
                f,
                "there are tiles at {rect}, but nothing shows where their board ends; give its \
                 outline with --region, or choose a theme that draws the empty cells"
            ),
            Self::UnsupportedSize {
                columns,
                rows,
                bounds,
            } => write!(
                f,
                "the board at {bounds} is {columns}x{rows}; switch the game to a size from 3x3 to \
                 8x8"
            ),
            Self::NoBoard => write!(
                f,
                "no 2048 board is in sight; click the browser to bring it to the front, and zoom \
                 (Ctrl and - or +) until all of the board shows, with tiles at least 45 pixels wide"
            ),
        }
    }
}
