//! The ways in which a person's quick moves may have gone, narrowed down frame by frame. No I/O and no clock.

use super::belief::{MAX_UNSEEN_MOVES, Proof, Step};
use crate::{
    game::{Board, Cell, Direction, SpawnOdds, Tile},
    vision::Clue,
};

/// So many whole boards are remembered while no frame makes sense.
const WAYPOINTS: usize = 12;

/// A move with its new tile.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stride {
    before: Board,
    direction: Direction,
    spawn: (Cell, Tile),
    result: Board,
    gain: u32,
    /// `result` was seen whole, but the new tile was not seen to grow.
    is_waypoint: bool,
    /// `before` may really be a frame from the middle of this move.
    is_doubted: bool,
}

type Path = Vec<Stride>;

/// A move that is beyond doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeenMove {
    pub before: Board,
    pub direction: Direction,
    /// With the new tile, if that is beyond doubt too.
    pub result: Option<Board>,
    /// By the earlier moves of the same account.
    pub gained_before: u32,
}

/// The moves since the tracker's board.
#[derive(Default)]
pub struct Trail {
    /// All have the same length. There are none while the tracker's board stands.
    paths: Vec<Path>,
    /// The whole boards that frames have shown since the last that made sense. Some may be from mid-slide.
    waypoints: Vec<Board>,
    /// The tracker's board is such a one.
    is_root_doubted: bool,
}

impl Trail {
    /// Takes a frame that lies at most `most_moves` beyond the last one that made sense, and says whether this one
    /// does. A move counts only once a new tile is seen to grow: a tile at full size may be one that slides.
    pub fn note(&mut self, root: Board, clues: &[Clue; 16], most_moves: usize, odds: &SpawnOdds) -> bool {
        let whole = Clue::whole_board(clues);
        let is_shown = |path: &Path| path.last().is_some_and(|last| may_show(last, clues));
        if whole == Some(root) {
            self.paths.clear();
        } else if self.paths.iter().any(is_shown) {
            self.paths.retain(is_shown);
        } else if let Some(paths) = self.lengthened(root, clues, most_moves, odds) {
            self.paths = paths;
            let is_root_doubted = std::mem::take(&mut self.is_root_doubted);
            self.paths.iter_mut().for_each(|path| path[0].is_doubted |= is_root_doubted);
        } else {
            self.waypoints.extend(whole.filter(|&board| self.waypoints.last() != Some(&board)));
            self.waypoints.drain(..self.waypoints.len().saturating_sub(WAYPOINTS));
            return false;
        }
        self.waypoints.clear();
        true
    }

    /// The ways to the frame that have the fewest moves which were not seen at all.
    fn lengthened(&self, root: Board, clues: &[Clue; 16], most_moves: usize, odds: &SpawnOdds) -> Option<Vec<Path>> {
        let last_spawns = growing_cells(clues);
        // The move that gave the tracker's board may still be drawn.
        let may_show_root = Cell::all().all(|cell| clues[cell.index()].allows(root[cell]));
        if last_spawns.is_empty() || may_show_root && self.paths.is_empty() {
            return None;
        }
        let search = Search { odds, last_spawns: &last_spawns, is_wanted: &|last| may_show(last, clues) };
        let heads = self.heads();
        let leads = self.through_waypoints(root, odds);
        let tries = (1..=most_moves.min(MAX_UNSEEN_MOVES)).flat_map(|moves| [(&heads, moves), (&leads, moves)]);
        let mut paths =
            tries.map(|(starts, moves)| search.extend(root, starts, moves)).find(|paths| !paths.is_empty())?;
        let shortest = paths.iter().map(Vec::len).min()?;
        paths.retain(|path| path.len() == shortest);
        Some(paths)
    }

    /// The paths, or the empty one.
    fn heads(&self) -> Vec<Path> {
        if self.paths.is_empty() { vec![Path::new()] } else { self.paths.clone() }
    }

    /// The paths lengthened by single moves from one waypoint to a later one.
    fn through_waypoints(&self, root: Board, odds: &SpawnOdds) -> Vec<Path> {
        let cells: Vec<Cell> = Cell::all().collect();
        let mut paths = self.heads();
        let known = paths.len();
        for &waypoint in &self.waypoints {
            let search = Search { odds, last_spawns: &cells, is_wanted: &|last| last.result == waypoint };
            for mut path in search.extend(root, &paths, 1) {
                path.iter_mut().last().into_iter().for_each(|last| last.is_waypoint = true);
                paths.push(path);
            }
        }
        paths.split_off(known)
    }

    /// For a trail that is lost: the latest whole board from which one move leads to this frame. If there is one,
    /// the tracker must take it, since the trail starts anew from there.
    pub fn pick_up(&mut self, clues: &[Clue; 16], odds: &SpawnOdds) -> Option<Board> {
        let search = Search { odds, last_spawns: &growing_cells(clues), is_wanted: &|last| may_show(last, clues) };
        let leads_here = |&&board: &&Board| !search.extend(board, &[Path::new()], 1).is_empty();
        let board = *self.waypoints.iter().rfind(leads_here)?;
        *self = Self { is_root_doubted: true, ..Self::default() };
        Some(board)
    }

    /// The step to the latest board that all paths share, and that a later move has confirmed.
    pub fn confirmed(&self) -> Option<Step> {
        let first = self.paths.first()?;
        let is_shared =
            |&length: &usize| self.paths.iter().all(|path| path[length - 1].result == first[length - 1].result);
        let strides = &first[..(1..first.len()).rfind(is_shared)?];
        Some(Step {
            board: strides.last()?.result,
            gain: strides.iter().map(|stride| stride.gain).sum(),
            moves: strides.iter().map(|stride| (stride.direction, stride.spawn.1)).collect(),
            proof: Proof::Read,
        })
    }

    /// The tracker has gone from `before` to `after` in `count` moves. Gives each of them, or `None` where it may
    /// have gone in several ways. The trail goes on from `after`.
    pub fn account(&mut self, [before, after]: [Board; 2], count: usize, odds: &SpawnOdds) -> Vec<Option<SeenMove>> {
        let mut paths = self.heads();
        self.paths.clear();
        self.waypoints.clear();
        if count == 0 || self.is_root_doubted {
            return vec![None; count];
        }
        let cells: Vec<Cell> = Cell::all().collect();
        let search = Search { odds, last_spawns: &cells, is_wanted: &|last| last.result == after };
        match count.saturating_sub(paths.first().map_or(0, Vec::len)) {
            0 => paths.retain(|path| path[count - 1].result == after),
            lacking @ ..=MAX_UNSEEN_MOVES => paths = search.extend(before, &paths, lacking),
            _ => paths.clear(),
        }
        if paths.is_empty() && count <= MAX_UNSEEN_MOVES {
            paths = search.extend(before, &[Path::new()], count);
        }
        let moves = (0..count).map(|at| seen_move(&paths, at)).collect();
        for rest in paths.iter().map(|path| &path[count..]).filter(|rest| !rest.is_empty()) {
            if !self.paths.iter().any(|path| path == rest) {
                self.paths.push(rest.to_vec());
            }
        }
        moves
    }
}

/// The move at `at`, if there are paths and all agree on it.
fn seen_move(paths: &[Path], at: usize) -> Option<SeenMove> {
    let first = paths.first()?;
    let Stride { before, direction, result, .. } = first[at];
    let is_agreed =
        paths.iter().all(|path| !path[at].is_doubted && (path[at].before, path[at].direction) == (before, direction));
    let is_sure_of_result =
        |path: &Path| path[at].result == result && path.get(at + 1).is_none_or(|next| !next.is_doubted);
    is_agreed.then(|| SeenMove {
        before,
        direction,
        result: paths.iter().all(is_sure_of_result).then_some(result),
        gained_before: first[..at].iter().map(|stride| stride.gain).sum(),
    })
}

fn growing_cells(clues: &[Clue; 16]) -> Vec<Cell> {
    Cell::all().filter(|cell| matches!(clues[cell.index()], Clue::Growing(_))).collect()
}

/// Whether a frame that showed the result of `stride` may have been one of the move in `direction` that followed:
/// only the new tile slides, and it may have come from further back.
fn may_have_slid(stride: &Stride, direction: Direction) -> bool {
    let (cell, tile) = stride.spawn;
    let others = stride.result.with(cell, Tile::EMPTY);
    let slid = stride.result.slide(direction).map(|slide| slide.after);
    let is_further_back = |other: Cell| match direction {
        Direction::Up => other.column() == cell.column() && other.row() > cell.row(),
        Direction::Right => other.row() == cell.row() && other.column() < cell.column(),
        Direction::Down => other.column() == cell.column() && other.row() < cell.row(),
        Direction::Left => other.row() == cell.row() && other.column() > cell.column(),
    };
    let ends_alike = |other: Cell| others.with(other, tile).slide(direction).map(|slide| slide.after) == slid;
    others.slide(direction).is_none() && others.empty_cells().any(|other| is_further_back(other) && ends_alike(other))
}

/// Whether this could be a frame of `stride`, after its slide.
fn may_show(stride: &Stride, clues: &[Clue; 16]) -> bool {
    let is_landed = |cell: Cell| clues[cell.index()] == Clue::Landed(stride.result[cell]);
    let may_be_popping = |cell: Cell| {
        let (clue, merged) = (clues[cell.index()], stride.result[cell]);
        // The two halves lie under a merge until it has grown over them.
        let shows_half =
            matches!(clue, Clue::Landed(half) | Clue::Tinted(half) if !half.is_empty() && half.doubled() == merged);
        (clue.allows(merged) || shows_half) && stride.before.merges(stride.direction)[cell.index()]
    };
    let (spawn_cell, spawn) = stride.spawn;
    clues[spawn_cell.index()].allows(spawn)
        && Cell::all().all(|cell| cell == spawn_cell || is_landed(cell) || may_be_popping(cell))
}

/// A search for the paths whose last stride is wanted.
struct Search<'a> {
    odds: &'a SpawnOdds,
    /// Where the last new tile may be.
    last_spawns: &'a [Cell],
    is_wanted: &'a dyn Fn(&Stride) -> bool,
}

impl Search<'_> {
    /// Lengthens `paths` by `moves`, which is at least 1. They begin at `root`.
    fn extend(&self, root: Board, paths: &[Path], moves: usize) -> Vec<Path> {
        let mut found = Vec::new();
        for mut path in paths.iter().cloned() {
            let board = path.last().map_or(root, |last| last.result);
            self.walk(board, moves, &mut path, &mut found);
        }
        found
    }

    fn walk(&self, before: Board, moves: usize, path: &mut Path, found: &mut Vec<Path>) {
        for (direction, slide) in before.legal_moves() {
            let is_doubted = path.last().is_some_and(|last| last.is_waypoint && may_have_slid(last, direction));
            let cells = slide.after.empty_cells().filter(|cell| moves > 1 || self.last_spawns.contains(cell));
            for (cell, tile) in cells.flat_map(|cell| self.odds.iter().map(move |(tile, _)| (cell, tile))) {
                let result = slide.after.with(cell, tile);
                let stride = Stride {
                    before,
                    direction,
                    spawn: (cell, tile),
                    result,
                    gain: slide.gain,
                    is_waypoint: false,
                    is_doubted,
                };
                path.push(stride);
                if moves > 1 {
                    self.walk(result, moves - 1, path, found);
                } else if (self.is_wanted)(&stride) {
                    found.push(path.clone());
                }
                path.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Direction::{Down, Left, Right};

    fn board(hex: &str) -> Board {
        format!("{hex:0<16}").parse().unwrap()
    }

    fn odds() -> SpawnOdds {
        SpawnOdds::with_four_chance(0.1)
    }

    /// `landed` with a tile of unknown value that grows in the cell of this number.
    fn frame(landed: &str, growing: usize) -> [Clue; 16] {
        Cell::map(|cell| if cell.index() == growing { Clue::Growing(None) } else { Clue::Landed(board(landed)[cell]) })
    }

    fn directions(moves: &[Option<SeenMove>]) -> Vec<Option<Direction>> {
        moves.iter().map(|seen| seen.map(|seen| seen.direction)).collect()
    }

    #[test]
    fn the_next_move_tells_the_value_of_a_tile_that_was_only_seen_to_grow() {
        let (root, mut trail) = (board("05"), Trail::default());
        assert!(trail.note(root, &frame("5", 5), 1, &odds()));
        assert_eq!(trail.confirmed(), None);
        assert!(trail.note(root, &frame("00050002", 12), 1, &odds()));
        let step = trail.confirmed().unwrap();
        assert_eq!((step.board, step.moves), (board("500002"), vec![(Left, Tile::FOUR)]));
        assert_eq!(directions(&trail.account([root, step.board], 1, &odds())), [Some(Left)]);
        assert_eq!(directions(&trail.account([step.board, board("0005000200001")], 1, &odds())), [Some(Right)]);
    }

    #[test]
    fn an_unseen_move_is_bridged_only_once_there_was_time_for_it() {
        let (root, later) = (board("0567"), frame("0000000000005671", 0));
        assert!(!Trail::default().note(root, &later, 1, &odds()));
        assert!(Trail::default().note(root, &later, 2, &odds()));
    }

    #[test]
    fn a_move_on_a_board_that_is_in_doubt_is_not_told() {
        // The first new tile may have been in any row of the last column.
        let moves = Trail::default().account([board("0567"), board("1000000000005671")], 2, &odds());
        assert_eq!(directions(&moves), [Some(Left), None]);
        assert_eq!(moves[0].unwrap().result, None);
    }

    #[test]
    fn two_moves_that_end_in_one_picture_are_told_apart_only_by_the_tile_that_grew() {
        let (root, still) = (board("0001"), board("1000000000000001"));
        assert_eq!(directions(&Trail::default().account([root, still], 1, &odds())), [None]);
        let mut trail = Trail::default();
        assert!(trail.note(root, &frame("0000000000000001", 0), 1, &odds()));
        assert_eq!(directions(&trail.account([root, still], 1, &odds())), [Some(Down)]);
    }

    #[test]
    fn a_whole_board_between_two_moves_tells_its_new_tile_unless_that_alone_may_have_been_sliding() {
        let second_move = |root: &str, between: &str, landed: &str| {
            let mut trail = Trail::default();
            assert!(!trail.note(board(root), &Cell::map(|cell| Clue::Landed(board(between)[cell])), 1, &odds()));
            assert!(trail.note(board(root), &frame(landed, 0), 1, &odds()));
            let end = board(landed).with(Cell::at(0, 0), Tile::TWO);
            directions(&trail.account([board(root), end], 2, &odds()))[1]
        };
        assert_eq!(second_move("0567", "56700001", "0000000000005671"), Some(Down));
        assert_eq!(second_move("0000000000000567", "0001000000005670", "0000000000005671"), Some(Down));
        assert_eq!(second_move("0000000000000567", "0000000100005670", "0000000000005671"), None);
    }

    #[test]
    fn a_tile_on_its_way_to_a_merge_is_no_move() {
        let sliding = Cell::map(|cell| Clue::Landed(board("101")[cell]));
        assert!(!Trail::default().note(board("1001"), &sliding, 3, &odds()));
    }
}
