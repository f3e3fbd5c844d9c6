//! Compares a move with the best one by the rules alone, on a board of any size.

use std::{collections::BTreeSet, mem};

use super::{LOSS_AHEAD_MOVES, MERGE_AHEAD_MOVES, MoveReason, ReasonWithCells};
use crate::game::{Board, Cell, Direction, SpawnOdds, Tile};

/// A chance of harm is a reason only if it exceeds the best move's by this much.
const MIN_ADDED_CHANCE: f32 = 0.05;
/// The place of a smaller tile matters too little to come before other reasons.
const MIN_LARGE_TILE: Tile = Tile::from_rank(5);
/// A tile is buried if each of its neighbours is at least this many ranks above it: no one merge
/// beside it then gives it a partner.
const MIN_BURYING_RANKS: u8 = 2;
/// With more empty cells than this, a loss within [`LOSS_AHEAD_MOVES`] is too rare to search for.
const MAX_CROWDED_EMPTY_CELLS: usize = 3;

/// The weightiest thing that `played` does worse than `best`. `None` if the rules show none, or a
/// move is illegal.
pub fn find_reason(
    board: Board,
    played: Direction,
    best: Direction,
    odds: &SpawnOdds,
) -> Option<ReasonWithCells> {
    let moves = MoveComparison {
        board,
        played,
        after: board.slide(played)?.after,
        best,
        best_after: board.slide(best)?.after,
        odds,
    };
    moves
        .losing_spawn()
        .or_else(|| moves.corner())
        .or_else(|| moves.loss_ahead())
        .or_else(|| moves.forced_from_corner())
        .or_else(|| moves.missed_merge(MIN_LARGE_TILE))
        .or_else(|| moves.buried_tile())
        .or_else(|| moves.unlocked_line())
        .or_else(|| moves.missed_neighbours(MIN_LARGE_TILE))
        .or_else(|| moves.missed_merge_ahead(MIN_LARGE_TILE))
        .or_else(|| moves.less_room())
        .or_else(|| moves.missed_merge(Tile::TWO))
        .or_else(|| moves.missed_neighbours(Tile::TWO))
        .or_else(|| moves.missed_merge_ahead(Tile::TWO))
}

/// A move and the best one, each with its afterstate. Each method looks for one kind of reason.
struct MoveComparison<'a> {
    board: Board,
    played: Direction,
    after: Board,
    best: Direction,
    best_after: Board,
    odds: &'a SpawnOdds,
}

impl MoveComparison<'_> {
    fn losing_spawn(&self) -> Option<ReasonWithCells> {
        let (chance, cells) = self.added_spawn_chance(Board::is_game_over)?;
        Some(ReasonWithCells::new(
            MoveReason::LosingSpawn { chance },
            cells,
        ))
    }

    fn loss_ahead(&self) -> Option<ReasonWithCells> {
        if self.after.empty_cells().count() > MAX_CROWDED_EMPTY_CELLS {
            return None;
        }
        let [chance, best_chance] =
            [self.after, self.best_after].map(|after| self.loss_chance(after, LOSS_AHEAD_MOVES));
        let reason = MoveReason::LossAhead { chance };
        (chance >= best_chance + MIN_ADDED_CHANCE)
            .then(|| ReasonWithCells::new(reason, self.after.empty_cells()))
    }

    fn corner(&self) -> Option<ReasonWithCells> {
        let tile = self.best_after.max_tile_in_corner()?;
        let is_missed = tile >= MIN_LARGE_TILE
            && self.after.max_tile() == tile
            && self.after.max_tile_in_corner().is_none();
        let reason = match self.board.max_tile_in_corner() {
            Some(before) if before == tile => MoveReason::LeavesCorner(tile),
            _ => MoveReason::MissesCorner {
                tile,
                best: self.best,
            },
        };
        is_missed.then(|| self.at_tiles(reason, &[tile]))
    }

    fn forced_from_corner(&self) -> Option<ReasonWithCells> {
        let tile = self.after.max_tile_in_corner()?;
        // It makes no sense to compare with a move that has left the corner already.
        self.best_after.max_tile_in_corner()?;
        let is_forced = |board: Board| {
            let mut moves = board.legal_moves();
            !board.is_game_over()
                && moves.all(|(_, next)| {
                    next.after.max_tile() == tile && next.after.max_tile_in_corner().is_none()
                })
        };
        let (chance, cells) = self.added_spawn_chance(is_forced)?;
        let reason = MoveReason::ForcedFromCorner { tile, chance };
        (tile >= MIN_LARGE_TILE).then(|| ReasonWithCells::new(reason, cells))
    }

    fn missed_merge(&self, min_tile: Tile) -> Option<ReasonWithCells> {
        let tile = largest_merged(self.board, self.best)?;
        if tile < min_tile || largest_merged(self.board, self.played) >= Some(tile) {
            return None;
        }
        let can_merge = |direction| merged_tiles(self.after, direction).any(|other| other == tile);
        let reason = if Direction::ALL.into_iter().any(can_merge) {
            MoveReason::DelaysMerge(tile)
        } else {
            MoveReason::GivesUpMerge(tile)
        };
        Some(self.at_tiles(reason, &[tile]))
    }

    fn buried_tile(&self) -> Option<ReasonWithCells> {
        let count = |board| buried_cells(board).count();
        if count(self.after) <= count(self.board).max(count(self.best_after)) {
            return None;
        }
        let is_new = |&cell: &Cell| {
            self.board[cell] != self.after[cell] || buried_cells(self.board).all(|old| old != cell)
        };
        let largest_neighbour = |cell| neighbours(self.after, cell).max();
        let cell = buried_cells(self.after)
            .filter(is_new)
            .max_by_key(|&cell| (largest_neighbour(cell), self.after[cell]))?;
        let reason = MoveReason::BuriesTile {
            tile: self.after[cell],
            behind: largest_neighbour(cell)?,
        };
        Some(ReasonWithCells::new(reason, [cell]))
    }

    fn unlocked_line(&self) -> Option<ReasonWithCells> {
        let tile = self.board.max_tile_in_corner()?;
        let edge = |side| {
            let lines = self.board.size().lines(side);
            lines.filter_map(|mut line| line.next()).collect::<Vec<_>>()
        };
        let is_locked = |board: Board, side| {
            let tiles: Vec<Tile> = edge(side).into_iter().map(|cell| board[cell]).collect();
            tiles.contains(&tile)
                && !tiles.contains(&Tile::EMPTY)
                && tiles.windows(2).all(|pair| pair[0] != pair[1])
        };
        let side = Direction::ALL.into_iter().find(|&side| {
            is_locked(self.board, side)
                && is_locked(self.best_after, side)
                && edge(side).into_iter().any(|cell| self.after[cell] == tile)
                && !is_locked(self.after, side)
        })?;
        (tile >= MIN_LARGE_TILE)
            .then(|| ReasonWithCells::new(MoveReason::UnlocksLine(side), edge(side)))
    }

    /// Looks at pairs of equal tiles, and of a tile and its half, of which neither is below
    /// `min_tile`. The largest pair comes first.
    fn missed_neighbours(&self, min_tile: Tile) -> Option<ReasonWithCells> {
        let count = |board: Board, tile| board.tiles().filter(|&other| other == tile).count();
        let is_missed = |&tiles: &[Tile; 2]| {
            are_neighbours(self.best_after, tiles)
                && !are_neighbours(self.after, tiles)
                // Tiles that this move has merged are not parted.
                && tiles.iter().all(|&tile| {
                    count(self.after, tile) >= count(self.board, tile).max(count(self.best_after, tile))
                })
        };
        let tiles = (min_tile.rank()..=self.best_after.max_tile().rank())
            .map(Tile::from_rank)
            .flat_map(|tile| [[tile, tile], [tile.doubled(), tile]])
            .rfind(is_missed)?;
        let reason = if are_neighbours(self.board, tiles) {
            MoveReason::PartsTiles(tiles)
        } else {
            MoveReason::MissesNeighbours {
                tiles,
                best: self.best,
            }
        };
        Some(self.at_tiles(reason, &tiles))
    }

    fn missed_merge_ahead(&self, min_tile: Tile) -> Option<ReasonWithCells> {
        let [mergeable, best_mergeable] = [self.after, self.best_after].map(tiles_mergeable_ahead);
        let has_pair =
            |&&tile: &&Tile| self.after.tiles().filter(|&other| other == tile).count() > 1;
        let &tile = best_mergeable
            .difference(&mergeable)
            .filter(has_pair)
            .max()?;
        let reason = MoveReason::MissesMergeAhead {
            tile,
            best: self.best,
        };
        (tile >= min_tile).then(|| self.at_tiles(reason, &[tile]))
    }

    fn less_room(&self) -> Option<ReasonWithCells> {
        let [empty, best_empty] =
            [self.after, self.best_after].map(|after| after.empty_cells().count() as u8);
        let reason = MoveReason::LessRoom {
            empty,
            more: best_empty.checked_sub(empty).filter(|&more| more > 0)?,
            best: self.best,
        };
        Some(ReasonWithCells::new(reason, self.after.empty_cells()))
    }

    /// `reason`, at each cell that holds one of `tiles` after the move.
    fn at_tiles(&self, reason: MoveReason, tiles: &[Tile]) -> ReasonWithCells {
        let cells = self.after.cells();
        ReasonWithCells::new(
            reason,
            cells.filter(|&cell| tiles.contains(&self.after[cell])),
        )
    }

    /// The chance of a spawn after which the board `is_harmed`, and the cells of such spawns. `None`
    /// unless it is [`MIN_ADDED_CHANCE`] above that of the best move.
    fn added_spawn_chance(&self, is_harmed: impl Fn(Board) -> bool) -> Option<(f32, Vec<Cell>)> {
        let [(chance, cells), (best_chance, _)] = [self.after, self.best_after].map(|after| {
            let harmful = self.spawns(after).filter(|&(_, board, _)| is_harmed(board));
            let (cells, chances): (Vec<Cell>, Vec<f32>) =
                harmful.map(|(cell, _, chance)| (cell, chance)).unzip();
            (chances.iter().sum::<f32>(), cells)
        });
        (chance >= best_chance + MIN_ADDED_CHANCE).then_some((chance, cells))
    }

    /// The least chance that the game is over by the spawn that follows `moves` more moves.
    fn loss_chance(&self, after: Board, moves: u32) -> f32 {
        // Each spawn fills one cell, and the game goes on while any is empty.
        if after.empty_cells().count() > moves as usize + 1 {
            return 0.0;
        }
        let reply_chance = |next: Board| match moves {
            0 => 0.0,
            _ => self.loss_chance(next, moves - 1),
        };
        let chance_on = |board: Board| {
            let replies = board.legal_moves();
            replies
                .map(|(_, next)| reply_chance(next.after))
                .fold(1.0, f32::min)
        };
        let spawns = self.spawns(after);
        spawns
            .map(|(_, board, chance)| chance * chance_on(board))
            .sum()
    }

    /// Each spawn's cell, board and chance.
    fn spawns(&self, after: Board) -> impl Iterator<Item = (Cell, Board, f32)> {
        let cell_count = after.empty_cells().count() as f32;
        after.empty_cells().flat_map(move |cell| {
            let spawn =
                move |(tile, chance)| (cell, after.with(cell, tile), chance as f32 / cell_count);
            self.odds.iter().map(spawn)
        })
    }
}

/// The tiles of which a move merges two.
fn merged_tiles(board: Board, direction: Direction) -> impl Iterator<Item = Tile> {
    let is_merged = board.merged_cells(direction);
    let after = board.slide(direction).map_or(board, |slide| slide.after);
    let cells = board.cells().filter(move |&cell| is_merged[cell]);
    cells.map(move |cell| Tile::from_rank(after[cell].rank() - 1))
}

/// The tiles of which two can be merged within [`MERGE_AHEAD_MOVES`] moves, if no tile spawns.
fn tiles_mergeable_ahead(after: Board) -> BTreeSet<Tile> {
    let mut tiles = BTreeSet::new();
    let mut boards = BTreeSet::from([after]);
    for _ in 0..MERGE_AHEAD_MOVES {
        for board in mem::take(&mut boards) {
            for (direction, slide) in board.legal_moves() {
                if slide.gain > 0 {
                    tiles.extend(merged_tiles(board, direction));
                }
                boards.insert(slide.after);
            }
        }
    }
    tiles
}

fn largest_merged(board: Board, direction: Direction) -> Option<Tile> {
    merged_tiles(board, direction).max()
}

/// What the cells beside, above and below `cell` hold.
fn neighbours(board: Board, cell: Cell) -> impl Iterator<Item = Tile> {
    let is_beside = move |other: &Cell| {
        other.row().abs_diff(cell.row()) + other.column().abs_diff(cell.column()) == 1
    };
    board
        .cells()
        .filter(is_beside)
        .map(move |other| board[other])
}

fn are_neighbours(board: Board, [first, second]: [Tile; 2]) -> bool {
    let mut cells = board.cells().filter(|&cell| board[cell] == first);
    cells.any(|cell| neighbours(board, cell).any(|tile| tile == second))
}

/// The cells of the small tiles that have only far larger neighbours.
fn buried_cells(board: Board) -> impl Iterator<Item = Cell> {
    board.cells().filter(move |&cell| {
        let tile = board[cell];
        !tile.is_empty()
            && tile < MIN_LARGE_TILE
            && neighbours(board, cell).all(|other| other.rank() >= tile.rank() + MIN_BURYING_RANKS)
    })
}
