//! The ways in which a person's quick moves may have gone, narrowed down frame by frame. No I/O and no clock.

use super::belief::{BoardTransition, MatchBasis, max_unseen_moves};
use crate::{
    game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile},
    vision::LooseCellObservation,
};

/// So many whole boards are remembered while no frame makes sense.
const MAX_WAYPOINTS: usize = 12;

/// A move with its new tile.
#[derive(Clone, Copy, Debug, PartialEq)]
struct CandidateMove {
    before: Board,
    direction: Direction,
    spawn: (Cell, Tile),
    result: Board,
    score_gain: u32,
    /// `result` was seen whole, but the new tile was not seen to grow.
    is_waypoint: bool,
    /// `before` may really be a frame from the middle of this move.
    is_uncertain: bool,
}

type MovePath = Vec<CandidateMove>;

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
        clues: &PerCell<LooseCellObservation>,
        most_moves: usize,
        odds: &SpawnOdds,
    ) -> bool {
        let whole = LooseCellObservation::landed_board(clues);
        let is_shown = |path: &MovePath| path.last().is_some_and(|last| may_show(last, clues));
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
        clues: &PerCell<LooseCellObservation>,
        most_moves: usize,
        odds: &SpawnOdds,
    ) -> Option<Vec<MovePath>> {
        let last_spawns = growing_cells(clues);
        // The move that gave the tracker's board may still be drawn.
        let may_show_root = root
            .cells()
            .all(|cell| clues[cell].is_consistent_with(root[cell]));
        if last_spawns.is_empty() || may_show_root && self.paths.is_empty() {
            return None;
        }
        let search = MovePathSearch {
            odds,
            last_spawns: &last_spawns,
            is_goal: &|last| may_show(last, clues),
        };
        let heads = self.paths_or_empty();
        let leads = self.paths_through_waypoints(root, odds);
        let tries = (1..=most_moves.min(max_unseen_moves(root.size())))
            .flat_map(|moves| [(&heads, moves), (&leads, moves)]);
        let mut paths = tries
            .map(|(starts, moves)| search.extend(root, starts, moves))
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
        let cells: Vec<Cell> = root.cells().collect();
        let mut paths = self.paths_or_empty();
        let known = paths.len();
        for &waypoint in &self.waypoints {
            let search = MovePathSearch {
                odds,
                last_spawns: &cells,
                is_goal: &|last| last.result == waypoint,
            };
            for mut path in search.extend(root, &paths, 1) {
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
        clues: &PerCell<LooseCellObservation>,
        odds: &SpawnOdds,
    ) -> Option<Board> {
        let search = MovePathSearch {
            odds,
            last_spawns: &growing_cells(clues),
            is_goal: &|last| may_show(last, clues),
        };
        let leads_here = |&&board: &&Board| !search.extend(board, &[MovePath::new()], 1).is_empty();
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
                .all(|path| path[length - 1].result == first[length - 1].result)
        };
        let strides = &first[..(1..first.len()).rfind(is_shared)?];
        Some(BoardTransition {
            board: strides.last()?.result,
            score_gain: strides.iter().map(|stride| stride.score_gain).sum(),
            moves: strides
                .iter()
                .map(|stride| (stride.direction, stride.spawn.1))
                .collect(),
            basis: MatchBasis::Read,
        })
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
            leads.retain(|path| path.len() == count && path[count - 1].result == after);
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
        let cells: Vec<Cell> = before.cells().collect();
        let search = MovePathSearch {
            odds,
            last_spawns: &cells,
            is_goal: &|last| last.result == after,
        };
        match count.saturating_sub(paths.first().map_or(0, Vec::len)) {
            0 => paths.retain(|path| path[count - 1].result == after),
            lacking if lacking <= most_unseen => paths = search.extend(before, &paths, lacking),
            _ => paths.clear(),
        }
        if paths.is_empty() && count <= most_unseen {
            paths = search.extend(before, &[MovePath::new()], count);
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
    let CandidateMove {
        before,
        direction,
        result,
        ..
    } = first[at];
    let is_agreed = paths.iter().all(|path| {
        !path[at].is_uncertain && (path[at].before, path[at].direction) == (before, direction)
    });
    let is_sure_of_result = |path: &MovePath| {
        path[at].result == result && path.get(at + 1).is_none_or(|next| !next.is_uncertain)
    };
    is_agreed.then(|| ConfirmedMove {
        before,
        direction,
        result: paths.iter().all(is_sure_of_result).then_some(result),
        score_gain_before: first[..at].iter().map(|stride| stride.score_gain).sum(),
    })
}

fn growing_cells(clues: &PerCell<LooseCellObservation>) -> Vec<Cell> {
    clues
        .size()
        .cells()
        .filter(|&cell| matches!(clues[cell], LooseCellObservation::Growing(_)))
        .collect()
}

/// Whether a frame that showed the result of `stride` may have been one of the move in `direction` that followed:
/// only the new tile slides, and it may have come from further back.
fn may_have_slid(stride: &CandidateMove, direction: Direction) -> bool {
    let (cell, tile) = stride.spawn;
    let others = stride.result.with(cell, Tile::EMPTY);
    let slid = stride.result.slide(direction).map(|slide| slide.after);
    let is_further_back = |other: Cell| match direction {
        Direction::Up => other.column() == cell.column() && other.row() > cell.row(),
        Direction::Right => other.row() == cell.row() && other.column() < cell.column(),
        Direction::Down => other.column() == cell.column() && other.row() < cell.row(),
        Direction::Left => other.row() == cell.row() && other.column() > cell.column(),
    };
    let ends_alike = |other: Cell| {
        others
            .with(other, tile)
            .slide(direction)
            .map(|slide| slide.after)
            == slid
    };
    others.slide(direction).is_none()
        && others
            .empty_cells()
            .any(|other| is_further_back(other) && ends_alike(other))
}

/// Whether this could be a frame of `stride`, after its slide.
fn may_show(stride: &CandidateMove, clues: &PerCell<LooseCellObservation>) -> bool {
    let is_landed = |cell: Cell| clues[cell] == LooseCellObservation::Landed(stride.result[cell]);
    let may_be_popping = |cell: Cell| {
        let (clue, merged) = (clues[cell], stride.result[cell]);
        // The two halves lie under a merge until it has grown over them.
        let shows_half = matches!(clue, LooseCellObservation::Landed(half) | LooseCellObservation::Tinted(half) if !half.is_empty() && half.doubled() == merged);
        (clue.is_consistent_with(merged) || shows_half)
            && stride.before.merged_cells(stride.direction)[cell]
    };
    let (spawn_cell, spawn) = stride.spawn;
    clues[spawn_cell].is_consistent_with(spawn)
        && clues
            .size()
            .cells()
            .all(|cell| cell == spawn_cell || is_landed(cell) || may_be_popping(cell))
}

/// A search for the paths whose last stride is wanted.
struct MovePathSearch<'a> {
    odds: &'a SpawnOdds,
    /// Where the last new tile may be.
    last_spawns: &'a [Cell],
    is_goal: &'a dyn Fn(&CandidateMove) -> bool,
}

impl MovePathSearch<'_> {
    /// Lengthens `paths` by `moves`, which is at least 1. They begin at `root`.
    fn extend(&self, root: Board, paths: &[MovePath], moves: usize) -> Vec<MovePath> {
        let mut found = Vec::new();
        for mut path in paths.iter().cloned() {
            let board = path.last().map_or(root, |last| last.result);
            self.walk(board, moves, &mut path, &mut found);
        }
        found
    }

    fn walk(&self, before: Board, moves: usize, path: &mut MovePath, found: &mut Vec<MovePath>) {
        for (direction, slide) in before.legal_moves() {
            let is_doubted = path
                .last()
                .is_some_and(|last| last.is_waypoint && may_have_slid(last, direction));
            let cells = slide
                .after
                .empty_cells()
                .filter(|cell| moves > 1 || self.last_spawns.contains(cell));
            for (cell, tile) in
                cells.flat_map(|cell| self.odds.iter().map(move |(tile, _)| (cell, tile)))
            {
                let result = slide.after.with(cell, tile);
                let stride = CandidateMove {
                    before,
                    direction,
                    spawn: (cell, tile),
                    result,
                    score_gain: slide.gain,
                    is_waypoint: false,
                    is_uncertain: is_doubted,
                };
                path.push(stride);
                if moves > 1 {
                    self.walk(result, moves - 1, path, found);
                } else if (self.is_goal)(&stride) {
                    found.push(path.clone());
                }
                path.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests;
