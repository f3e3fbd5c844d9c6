//! Sequences of moves that a person may have made, and how to extend them to fit a frame.

use std::cell::LazyCell;

use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds},
    track::moves::{BoardSlide, MoveSequences, SlideWithSpawn, SpawnTieBreak, line_from},
    vision::CellObservation,
};

/// One move of a path, with how well the frames support it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathStep {
    pub played: SlideWithSpawn,
    /// Whether the result was seen with every tile landed, but the new tile was not seen to grow.
    pub is_waypoint: bool,
    /// Whether the board before the move may really be a frame from the middle of this move.
    pub is_uncertain: bool,
}

/// Consecutive moves, oldest first.
pub type MovePath = Vec<PathStep>;

/// What the last move of a path must lead to.
#[derive(Clone, Copy)]
pub enum PathTarget<'a> {
    /// Exactly this board.
    Board(Board),
    /// This frame, in which the move's new tile must be growing.
    Frame(&'a PerCell<CellObservation>),
}

impl PathTarget<'_> {
    /// The cell of the new tile and what it shows, or `None` if `slide` cannot lead to this goal.
    fn spawn_after(self, slide: &BoardSlide) -> Option<(Cell, CellObservation)> {
        match self {
            Self::Board(board) => slide
                .move_to(board)
                .map(|last| (last.spawn_cell, CellObservation::Landed(last.spawn))),
            Self::Frame(observations) => shown_spawn_cell(slide, observations)
                .map(|cell| (cell, observations[cell]))
                .filter(|(_, observation)| observation.is_growing()),
        }
    }
}

/// Every extension of `paths`, which begin at `root`, that reaches `goal` in exactly `move_count`
/// more moves.
pub fn extend_paths(
    root: Board,
    paths: &[MovePath],
    move_count: usize,
    goal: PathTarget,
    odds: &SpawnOdds,
) -> Vec<MovePath> {
    let plan = vec![Direction::ALL.as_slice(); move_count];
    let mut extended = Vec::new();
    for path in paths {
        MoveSequences {
            start: path.last().map_or(root, |last| last.played.result()),
            plan: &plan,
            odds,
            order: SpawnTieBreak::ByCell,
        }
        .for_each(|earlier, slide| {
            if let Some((cell, observation)) = goal.spawn_after(slide) {
                for (tile, _) in odds
                    .iter()
                    .filter(|&(tile, _)| observation.is_consistent_with(tile))
                {
                    extended.push(with_moves(path, earlier, slide.with_spawn(cell, tile)));
                }
            }
        });
    }
    extended
}

/// `path`, followed by the `earlier` moves and then `last`.
fn with_moves(path: &[PathStep], earlier: &[SlideWithSpawn], last: SlideWithSpawn) -> MovePath {
    let mut path = path.to_vec();
    for &played in earlier.iter().chain([&last]) {
        let is_uncertain = path.last().is_some_and(|previous| {
            previous.is_waypoint && may_be_mid_slide(&previous.played, played.slide.direction)
        });
        path.push(PathStep {
            played,
            is_waypoint: false,
            is_uncertain,
        });
    }
    path
}

/// Whether the frame could show `played` after its slide, while its new tile and merges may still
/// be growing.
pub fn may_show(played: &SlideWithSpawn, observations: &PerCell<CellObservation>) -> bool {
    observations[played.spawn_cell].is_consistent_with(played.spawn)
        && shown_spawn_cell(&played.slide, observations) == Some(played.spawn_cell)
}

/// The cell of the new tile, if the frame shows the result of `slide` in every other cell.
fn shown_spawn_cell(slide: &BoardSlide, observations: &PerCell<CellObservation>) -> Option<Cell> {
    // Most slides are ruled out without this, which takes longer than the rest.
    let merged = LazyCell::new(|| slide.merged_cells());
    slide.spawn_cell(slide.after.cells().filter(|&cell| {
        let tile = slide.after[cell];
        !(observations[cell].is_in_place(tile)
            || observations[cell].may_become(tile) && merged[cell])
    }))
}

/// Whether a frame that seemed to show the result of `previous` may be from the middle of the next
/// move, in `direction`: only the new tile slides, and it may have started further back.
fn may_be_mid_slide(previous: &SlideWithSpawn, direction: Direction) -> bool {
    let old_tiles = previous.slide.after;
    let slid_from = |cell: Cell| {
        old_tiles
            .with(cell, previous.spawn)
            .slide(direction)
            .map(|slide| slide.after)
    };
    old_tiles.slide(direction).is_none()
        && line_from(old_tiles, previous.spawn_cell, direction)
            .skip(1)
            .any(|cell| {
                old_tiles[cell].is_empty() && slid_from(cell) == slid_from(previous.spawn_cell)
            })
}
