//! The ways in which a person's quick moves may have gone, narrowed down frame by frame. No I/O and no clock.

mod path;

use self::path::{Goal, MovePath, extend_paths, may_show};
use super::{
    belief::{BoardTransition, MatchBasis, max_unseen_moves},
    moves::{Move, Slide},
};
use crate::{
    game::{Board, Direction, PerCell, SpawnOdds},
    vision::CellObservation,
};

/// So many whole boards are remembered while no frame makes sense.
const MAX_WAYPOINTS: usize = 12;

/// A move that is beyond doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConfirmedMove {
    pub before: Board,
    pub direction: Direction,
    /// With the new tile, if that is beyond doubt too.
    pub result: Option<Board>,
    /// By the earlier moves of the same account.
    pub score_gain_before: u32,
}

/// The moves since the tracker's board.
#[derive(Default)]
pub struct MoveHypotheses {
    /// All have the same length. There are none while the tracker's board stands.
    paths: Vec<MovePath>,
    /// The whole boards that frames have shown since the last that made sense. Some may be from mid-slide.
    waypoints: Vec<Board>,
    /// The tracker's board is such a one.
    is_root_uncertain: bool,
}

impl MoveHypotheses {
    /// Takes a frame that lies at most `most_moves` beyond the last one that made sense, and says whether this one
    /// does. One frame shows a move only if its new tile is growing: a tile at full size may be one that slides.
    pub fn handle_frame(
        &mut self,
        root: Board,
        clues: &PerCell<CellObservation>,
        most_moves: usize,
        odds: &SpawnOdds,
    ) -> bool {
        let whole = CellObservation::landed_board(clues);
        let is_shown = |path: &MovePath| {
            path.last()
                .is_some_and(|last| may_show(&last.played, clues))
        };
        if whole == Some(root) && self.paths.is_empty() {
            self.is_root_uncertain = false;
        } else if self.paths.iter().any(is_shown) {
            self.paths.retain(is_shown);
        } else if let Some(paths) = self.extended_paths(root, clues, most_moves, odds) {
            self.set_paths(paths);
        } else {
            return whole.is_some_and(|board| self.note_waypoint(root, board, odds));
        }
        self.waypoints.clear();
        true
    }

    /// Where no new tile is seen to grow, a whole board counts once the next follows from it. Says whether one did.
    fn note_waypoint(&mut self, root: Board, board: Board, odds: &SpawnOdds) -> bool {
        if self.waypoints.contains(&board) {
            return false;
        }
        self.waypoints.push(board);
        self.waypoints
            .drain(..self.waypoints.len().saturating_sub(MAX_WAYPOINTS));
        let length = self.paths.first().map_or(0, Vec::len) + 2;
        let mut leads = self.paths_through_waypoints(root, odds);
        leads.retain(|path| path.len() == length);
        let mut leads = fewest_uncertain(leads);
        leads.iter_mut().for_each(|path| path.truncate(length - 1));
        let has_lead = !leads.is_empty();
        if has_lead {
            self.set_paths(leads);
        }
        has_lead
    }

    fn set_paths(&mut self, paths: Vec<MovePath>) {
        let is_root_doubted = std::mem::take(&mut self.is_root_uncertain);
        self.paths.clear();
        for mut path in paths {
            path[0].is_uncertain |= is_root_doubted;
            if !self.paths.contains(&path) {
                self.paths.push(path);
            }
        }
    }

    /// The ways to the frame that have the fewest moves which were not seen at all.
    fn extended_paths(
        &self,
        root: Board,
        clues: &PerCell<CellObservation>,
        most_moves: usize,
        odds: &SpawnOdds,
    ) -> Option<Vec<MovePath>> {
        let has_growing_tile = clues.values().any(|seen| seen.is_growing());
        // The move that gave the tracker's board may still be drawn.
        let may_show_root = root
            .cells()
            .all(|cell| clues[cell].is_consistent_with(root[cell]));
        if !has_growing_tile || may_show_root && self.paths.is_empty() {
            return None;
        }
        let heads = self.paths_or_empty();
        let leads = self.paths_through_waypoints(root, odds);
        let tries = (1..=most_moves.min(max_unseen_moves(root.size())))
            .flat_map(|moves| [(&heads, moves), (&leads, moves)]);
        let mut paths = tries
            .map(|(starts, moves)| extend_paths(root, starts, moves, Goal::Frame(clues), odds))
            .find(|paths| !paths.is_empty())?;
        let shortest = paths.iter().map(Vec::len).min()?;
        paths.retain(|path| path.len() == shortest);
        Some(fewest_uncertain(paths))
    }

    /// The paths, or the empty one.
    fn paths_or_empty(&self) -> Vec<MovePath> {
        if self.paths.is_empty() {
            vec![MovePath::new()]
        } else {
            self.paths.clone()
        }
    }

    /// The paths lengthened by single moves from one waypoint to a later one.
    fn paths_through_waypoints(&self, root: Board, odds: &SpawnOdds) -> Vec<MovePath> {
        let mut paths = self.paths_or_empty();
        let known = paths.len();
        for &waypoint in &self.waypoints {
            for mut path in extend_paths(root, &paths, 1, Goal::Board(waypoint), odds) {
                path.iter_mut()
                    .last()
                    .into_iter()
                    .for_each(|last| last.is_waypoint = true);
                paths.push(path);
            }
        }
        paths.split_off(known)
    }

    /// For a trail that is lost: the latest whole board from which one move leads to this frame. If there is one,
    /// the tracker must take it, since the trail starts anew from there.
    pub fn reacquire(
        &mut self,
        clues: &PerCell<CellObservation>,
        odds: &SpawnOdds,
    ) -> Option<Board> {
        let leads_here = |&&board: &&Board| {
            !extend_paths(board, &[MovePath::new()], 1, Goal::Frame(clues), odds).is_empty()
        };
        let board = *self.waypoints.iter().rfind(leads_here)?;
        *self = Self {
            is_root_uncertain: true,
            ..Self::default()
        };
        Some(board)
    }

    /// The step to the latest board that all paths share, and that a later move has confirmed.
    pub fn confirmed_transition(&self) -> Option<BoardTransition> {
        let first = self.paths.first()?;
        let is_shared = |&length: &usize| {
            self.paths
                .iter()
                .all(|path| path[length - 1].played.result() == first[length - 1].played.result())
        };
        let length = (1..first.len()).rfind(is_shared)?;
        let moves: Vec<Move> = first[..length].iter().map(|step| step.played).collect();
        let (last, earlier) = moves.split_last()?;
        Some(BoardTransition::new(earlier, last, MatchBasis::Read))
    }

    /// The tracker has gone from `before` to `after` in `count` moves. Gives each of them, or `None` where it may
    /// have gone in several ways. The trail goes on from `after`.
    pub fn take_moves(
        &mut self,
        [before, after]: [Board; 2],
        count: usize,
        odds: &SpawnOdds,
    ) -> Vec<Option<ConfirmedMove>> {
        let mut paths = self.paths_or_empty();
        if paths[0].len() < count {
            let mut leads = self.paths_through_waypoints(before, odds);
            leads.retain(|path| path.len() == count && path[count - 1].played.result() == after);
            paths = if leads.is_empty() {
                paths
            } else {
                fewest_uncertain(leads)
            };
        }
        self.paths.clear();
        if count == 0 || self.is_root_uncertain {
            self.waypoints.clear();
            return vec![None; count];
        }
        let most_unseen = max_unseen_moves(before.size());
        match count.saturating_sub(paths.first().map_or(0, Vec::len)) {
            0 => paths.retain(|path| path[count - 1].played.result() == after),
            lacking if lacking <= most_unseen => {
                paths = extend_paths(before, &paths, lacking, Goal::Board(after), odds)
            }
            _ => paths.clear(),
        }
        if paths.is_empty() && count <= most_unseen {
            paths = extend_paths(before, &[MovePath::new()], count, Goal::Board(after), odds);
        }
        let moves = (0..count).map(|at| agreed_move(&paths, at)).collect();
        self.set_paths(
            paths
                .iter()
                .map(|path| path[count..].to_vec())
                .filter(|rest| !rest.is_empty())
                .collect(),
        );
        if self.paths.is_empty() {
            self.waypoints.clear();
        }
        moves
    }
}

/// Where a board was seen both where it began to slide and on its way, the first is the true one.
fn fewest_uncertain(mut paths: Vec<MovePath>) -> Vec<MovePath> {
    let doubts = |path: &MovePath| path.iter().filter(|stride| stride.is_uncertain).count();
    let fewest = paths.iter().map(doubts).min();
    paths.retain(|path| Some(doubts(path)) == fewest);
    paths
}

/// The move at `at`, if there are paths and all agree on it.
fn agreed_move(paths: &[MovePath], at: usize) -> Option<ConfirmedMove> {
    let first = paths.first()?;
    let Slide {
        before, direction, ..
    } = first[at].played.slide;
    let result = first[at].played.result();
    let is_agreed = paths
        .iter()
        .all(|path| !path[at].is_uncertain && path[at].played.slide == first[at].played.slide);
    let is_sure_of_result = |path: &MovePath| {
        path[at].played.result() == result && path.get(at + 1).is_none_or(|next| !next.is_uncertain)
    };
    is_agreed.then(|| ConfirmedMove {
        before,
        direction,
        result: paths.iter().all(is_sure_of_result).then_some(result),
        score_gain_before: first[..at]
            .iter()
            .map(|step| step.played.slide.score_gain)
            .sum(),
    })
}

#[cfg(test)]
mod tests;
