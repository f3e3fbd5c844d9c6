//! Follows a person's quick moves: keeps every sequence of moves that fits the frames so far, and
//! narrows them down frame by frame. No I/O and no clock.
//!
//! Start at [`MoveHypotheses::handle_frame`]. `path` has the search that it uses.

mod path;

use self::path::{MovePath, PathTarget, extend_paths, may_show};
use super::{
    belief::{BoardTransition, TransitionEvidence, max_unseen_moves},
    moves::SlideWithSpawn,
};
use crate::{
    game::{Board, Direction, PerCell, SpawnOdds},
    vision::CellObservation,
};

/// How many waypoints are kept. More can bridge a longer gap, but each adds to every search.
const MAX_WAYPOINTS: usize = 12;

/// A move on which all hypotheses agree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AgreedMove {
    pub before: Board,
    pub direction: Direction,
    /// The board with the new tile, if that is certain too.
    pub result: Option<Board>,
    /// The points gained by the earlier moves from the same call of
    /// [`MoveHypotheses::take_moves`].
    pub score_gain_before: u32,
}

/// The sequences of moves that may have been played since the tracker's board, called the root.
#[derive(Default)]
pub struct MoveHypotheses {
    /// All have the same length. There are none until a move from the root is seen.
    paths: Vec<MovePath>,
    /// The boards of the frames, since the last one that was explained, in which every tile had
    /// landed. Some may be from the middle of a slide.
    waypoints: Vec<Board>,
    /// Whether the root was a waypoint, and so may be from the middle of a slide.
    is_root_uncertain: bool,
}

impl MoveHypotheses {
    /// Updates the paths with a frame that is at most `max_moves` beyond the last explained one.
    /// Returns whether this frame is explained.
    ///
    /// A single frame shows a move only if its new tile is growing: a tile at full size may be an
    /// old one that slides.
    pub fn handle_frame(
        &mut self,
        root: Board,
        observations: &PerCell<CellObservation>,
        max_moves: usize,
        odds: &SpawnOdds,
    ) -> bool {
        let landed = CellObservation::landed_board(observations);
        let is_shown = |path: &MovePath| {
            path.last()
                .is_some_and(|last| may_show(&last.played, observations))
        };
        if landed == Some(root) && self.paths.is_empty() {
            self.is_root_uncertain = false;
        } else if self.paths.iter().any(is_shown) {
            self.paths.retain(is_shown);
        } else if let Some(paths) = self.extended_paths(root, observations, max_moves, odds) {
            self.set_paths(paths);
        } else if let Some(board) = landed {
            return self.add_waypoint(root, board, odds);
        } else {
            return false;
        }
        self.waypoints.clear();
        true
    }

    /// Remembers `board` as a waypoint. Where no new tile is seen to grow, a waypoint is accepted
    /// as the next move once a later one follows from it. Returns whether one was accepted.
    fn add_waypoint(&mut self, root: Board, board: Board, odds: &SpawnOdds) -> bool {
        if self.waypoints.contains(&board) {
            return false;
        }
        self.waypoints.push(board);
        self.waypoints
            .drain(..self.waypoints.len().saturating_sub(MAX_WAYPOINTS));
        let accepted_length = self.path_length() + 1;
        let mut paths = self.paths_through_waypoints(root, odds);
        paths.retain(|path| path.len() == accepted_length + 1);
        if paths.is_empty() {
            return false;
        }
        let accepted = |path: MovePath| path[..accepted_length].to_vec();
        self.set_paths(fewest_uncertain(paths).into_iter().map(accepted));
        true
    }

    /// The number of moves in each path.
    fn path_length(&self) -> usize {
        self.paths.first().map_or(0, Vec::len)
    }

    /// Replaces the paths, leaving out duplicates. Doubt about the root passes to their first move.
    fn set_paths(&mut self, paths: impl IntoIterator<Item = MovePath>) {
        let is_root_uncertain = std::mem::take(&mut self.is_root_uncertain);
        self.paths.clear();
        for mut path in paths {
            path[0].is_uncertain |= is_root_uncertain;
            if !self.paths.contains(&path) {
                self.paths.push(path);
            }
        }
    }

    /// The paths to the frame that have the fewest moves which were not seen at all. `None` if
    /// there are none, or if the frame shows no new move.
    fn extended_paths(
        &self,
        root: Board,
        observations: &PerCell<CellObservation>,
        max_moves: usize,
        odds: &SpawnOdds,
    ) -> Option<Vec<MovePath>> {
        let has_growing_tile = observations.values().any(|seen| seen.is_growing());
        // The move that led to the root may still be animating.
        let may_show_root = root
            .cells()
            .all(|cell| observations[cell].is_consistent_with(root[cell]));
        if !has_growing_tile || may_show_root && self.paths.is_empty() {
            return None;
        }
        let direct = self.paths_or_empty();
        let via_waypoints = self.paths_through_waypoints(root, odds);
        let mut paths = (1..=max_moves.min(max_unseen_moves(root.size())))
            .flat_map(|count| [(&direct, count), (&via_waypoints, count)])
            .map(|(starts, count)| {
                extend_paths(root, starts, count, PathTarget::Frame(observations), odds)
            })
            .find(|paths| !paths.is_empty())?;
        let shortest = paths.iter().map(Vec::len).min()?;
        paths.retain(|path| path.len() == shortest);
        Some(fewest_uncertain(paths))
    }

    /// The paths, or one path of no moves if there are none.
    fn paths_or_empty(&self) -> Vec<MovePath> {
        if self.paths.is_empty() {
            vec![MovePath::new()]
        } else {
            self.paths.clone()
        }
    }

    /// Every extension of the paths by one or more moves that each lead to a later waypoint.
    fn paths_through_waypoints(&self, root: Board, odds: &SpawnOdds) -> Vec<MovePath> {
        let mut paths = self.paths_or_empty();
        let original_count = paths.len();
        for &waypoint in &self.waypoints {
            for mut path in extend_paths(root, &paths, 1, PathTarget::Board(waypoint), odds) {
                if let Some(last) = path.last_mut() {
                    last.is_waypoint = true;
                }
                paths.push(path);
            }
        }
        paths.split_off(original_count)
    }

    /// Recovers after tracking was lost: returns the latest waypoint from which one move leads to
    /// this frame. The caller must give that board to the tracker, since it becomes the root.
    pub fn reacquire(
        &mut self,
        observations: &PerCell<CellObservation>,
        odds: &SpawnOdds,
    ) -> Option<Board> {
        let board = *self.waypoints.iter().rfind(|&&board| {
            !extend_paths(
                board,
                &[MovePath::new()],
                1,
                PathTarget::Frame(observations),
                odds,
            )
            .is_empty()
        })?;
        *self = Self {
            is_root_uncertain: true,
            ..Self::default()
        };
        Some(board)
    }

    /// The transition to the latest board that all paths share and that a later move has confirmed.
    pub fn confirmed_transition(&self) -> Option<BoardTransition> {
        let first = self.paths.first()?;
        let moves: Vec<SlideWithSpawn> = first.iter().map(|step| step.played).collect();
        let is_shared = |&index: &usize| {
            self.paths
                .iter()
                .all(|path| path[index].played.result() == moves[index].result())
        };
        let last = (0..moves.len() - 1).rfind(is_shared)?;
        Some(BoardTransition::new(
            &moves[..last],
            &moves[last],
            TransitionEvidence::Read,
        ))
    }

    /// Call this when the tracker has gone from `before` to `after` in `count` moves. Returns each
    /// of those moves, or `None` for one that is ambiguous, and makes `after` the root.
    pub fn take_moves(
        &mut self,
        [before, after]: [Board; 2],
        count: usize,
        odds: &SpawnOdds,
    ) -> Vec<Option<AgreedMove>> {
        if count == 0 || self.is_root_uncertain {
            self.paths.clear();
            self.waypoints.clear();
            return vec![None; count];
        }
        let paths = self.paths_between([before, after], count, odds);
        self.set_paths(
            paths
                .iter()
                .map(|path| path[count..].to_vec())
                .filter(|rest| !rest.is_empty()),
        );
        if self.paths.is_empty() {
            self.waypoints.clear();
        }
        (0..count).map(|index| agreed_move(&paths, index)).collect()
    }

    /// The paths whose first `count` moves, at least one, lead from `before` to `after`. Those that
    /// the frames support are preferred; failing them, any that the rules allow.
    fn paths_between(
        &self,
        [before, after]: [Board; 2],
        count: usize,
        odds: &SpawnOdds,
    ) -> Vec<MovePath> {
        let leads_to_after = |path: &MovePath| path[count - 1].played.result() == after;
        let search = |starts: &[MovePath], unseen: usize| {
            if unseen <= max_unseen_moves(before.size()) {
                extend_paths(before, starts, unseen, PathTarget::Board(after), odds)
            } else {
                Vec::new()
            }
        };
        let paths = if count <= self.path_length() {
            self.paths
                .iter()
                .filter(|path| leads_to_after(path))
                .cloned()
                .collect()
        } else {
            let mut via_waypoints = self.paths_through_waypoints(before, odds);
            via_waypoints.retain(|path| path.len() == count && leads_to_after(path));
            if via_waypoints.is_empty() {
                search(&self.paths_or_empty(), count - self.path_length())
            } else {
                fewest_uncertain(via_waypoints)
            }
        };
        if paths.is_empty() {
            search(&[MovePath::new()], count)
        } else {
            paths
        }
    }
}

/// Keeps the paths that have the fewest uncertain moves. If a board was seen both before a slide
/// and in the middle of it, this keeps the path through the first, which is the true one.
fn fewest_uncertain(mut paths: Vec<MovePath>) -> Vec<MovePath> {
    let uncertain_count = |path: &MovePath| path.iter().filter(|step| step.is_uncertain).count();
    let fewest = paths.iter().map(uncertain_count).min();
    paths.retain(|path| Some(uncertain_count(path)) == fewest);
    paths
}

/// The move at `index`, if there are paths, all agree on it, and none is uncertain of it.
fn agreed_move(paths: &[MovePath], index: usize) -> Option<AgreedMove> {
    let first = paths.first()?;
    let played = first[index].played;
    let is_agreed = paths
        .iter()
        .all(|path| !path[index].is_uncertain && path[index].played.slide == played.slide);
    let is_result_agreed = paths.iter().all(|path| {
        path[index].played == played && path.get(index + 1).is_none_or(|next| !next.is_uncertain)
    });
    is_agreed.then(|| AgreedMove {
        before: played.slide.before,
        direction: played.slide.direction,
        result: is_result_agreed.then(|| played.result()),
        score_gain_before: first[..index]
            .iter()
            .map(|step| step.played.slide.score_gain)
            .sum(),
    })
}

#[cfg(test)]
mod tests;
