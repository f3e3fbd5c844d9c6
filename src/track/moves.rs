//! Enumerates the moves and new tiles (spawns) that can follow a board.
//!
//! [`MoveSequences`] yields each sequence up to its last slide. The last spawn is left to the
//! caller, who reads it from a frame: that is quicker than trying each, and it lets the caller
//! decide how strict a match must be.

use crate::game::{Board, Cell, Direction, PerCell, SpawnOdds, Tile};

/// A legal move, up to the moment before its new tile appears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardSlide {
    pub before: Board,
    pub direction: Direction,
    pub after: Board,
    pub score_gain: u32,
}

/// A slide with its new tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlideWithSpawn {
    pub slide: BoardSlide,
    pub spawn_cell: Cell,
    pub spawn: Tile,
}

/// The order in which spawns are tried. It breaks ties between sequences that end in one board.
#[derive(Clone, Copy, PartialEq)]
pub enum SpawnTieBreak {
    /// The smallest tile in every cell, then the next tile.
    ByTile,
    /// Every tile in the first cell, then the next cell in reading order.
    ByCell,
}

impl BoardSlide {
    /// `None` if `direction` moves nothing.
    #[inline]
    pub fn new(before: Board, direction: Direction) -> Option<Self> {
        before.slide(direction).map(|result| Self {
            before,
            direction,
            after: result.after,
            score_gain: result.gain,
        })
    }

    pub fn with_spawn(self, spawn_cell: Cell, spawn: Tile) -> SlideWithSpawn {
        SlideWithSpawn {
            slide: self,
            spawn_cell,
            spawn,
        }
    }

    /// This slide with each tile that can spawn, in each empty cell.
    pub fn moves(
        &self,
        odds: &SpawnOdds,
        order: SpawnTieBreak,
    ) -> impl Iterator<Item = SlideWithSpawn> {
        let in_cell = |cell| odds.iter().map(move |(tile, _)| (cell, tile));
        let mut spawns: Vec<(Cell, Tile)> = self.after.empty_cells().flat_map(in_cell).collect();
        if order == SpawnTieBreak::ByTile {
            spawns.sort_by_key(|&(_, tile)| tile);
        }
        spawns
            .into_iter()
            .map(|(cell, tile)| self.with_spawn(cell, tile))
    }

    /// Where the new tile is, given the cells of a frame that this slide does not explain. `None`
    /// unless there is exactly one such cell, and the slide leaves it empty.
    pub fn spawn_cell(&self, mut unexplained: impl Iterator<Item = Cell>) -> Option<Cell> {
        unexplained
            .next()
            .filter(|&cell| self.after[cell].is_empty() && unexplained.next().is_none())
    }

    /// The move whose result is `board`, if one new tile of any value makes up the difference.
    pub fn move_to(&self, board: Board) -> Option<SlideWithSpawn> {
        self.spawn_cell(
            board
                .cells()
                .filter(|&cell| self.after[cell] != board[cell]),
        )
        .map(|cell| self.with_spawn(cell, board[cell]))
    }

    /// For each cell, whether the slide leaves a merged tile in it.
    pub fn merged_cells(&self) -> PerCell<bool> {
        self.before.merged_cells(self.direction)
    }

    /// Whether an old tile equal to `tile` starts in `cell` or behind it in its line, so that a
    /// frame in mid-slide may show it there.
    pub fn may_pass_over(&self, cell: Cell, tile: Tile) -> bool {
        line_from(self.before, cell, self.direction).any(|other| self.before[other] == tile)
    }
}

impl SlideWithSpawn {
    /// The board with the new tile.
    pub fn result(&self) -> Board {
        self.slide.after.with(self.spawn_cell, self.spawn)
    }
}

/// `cell`, then the cells behind it: those from which a move in `direction` slides tiles to it.
pub fn line_from(board: Board, cell: Cell, direction: Direction) -> impl Iterator<Item = Cell> {
    board
        .size()
        .lines(direction)
        .flat_map(move |line| line.skip_while(move |&other| other != cell))
}

/// Every sequence of legal moves from `start` that follows `plan`, depth first.
#[derive(Clone, Copy)]
pub struct MoveSequences<'a> {
    pub start: Board,
    /// For each move, the directions that it may have, in the order in which they are tried.
    pub plan: &'a [&'a [Direction]],
    pub odds: &'a SpawnOdds,
    pub order: SpawnTieBreak,
}

impl MoveSequences<'_> {
    /// Calls `visit` with the earlier moves and the last slide of each sequence, until it returns
    /// `Some`. An empty plan has no sequences.
    pub fn find_map<T>(
        self,
        mut visit: impl FnMut(&[SlideWithSpawn], &BoardSlide) -> Option<T>,
    ) -> Option<T> {
        self.walk(&mut Vec::new(), &mut visit)
    }

    /// Like [`Self::find_map`], but visits every sequence.
    pub fn for_each(self, mut visit: impl FnMut(&[SlideWithSpawn], &BoardSlide)) {
        self.find_map(|earlier, slide| {
            visit(earlier, slide);
            None::<()>
        });
    }

    fn walk<T>(
        self,
        earlier: &mut Vec<SlideWithSpawn>,
        visit: &mut impl FnMut(&[SlideWithSpawn], &BoardSlide) -> Option<T>,
    ) -> Option<T> {
        let (directions, plan) = self.plan.split_first()?;
        directions.iter().find_map(|&direction| {
            let slide = BoardSlide::new(self.start, direction)?;
            if plan.is_empty() {
                return visit(earlier, &slide);
            }
            slide.moves(self.odds, self.order).find_map(|next| {
                earlier.push(next);
                let found = Self {
                    start: next.result(),
                    plan,
                    ..self
                }
                .walk(earlier, visit);
                earlier.pop();
                found
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Direction::{Down, Left, Right, Up};

    #[test]
    fn sequences_skip_illegal_slides_and_come_in_the_order_asked_for() {
        let odds = SpawnOdds::with_four_chance(0.1);
        let first_spawns = |order| {
            let sequences = MoveSequences {
                start: ". 8 16 / 32 64 128 / . 256 512".parse().unwrap(),
                plan: &[&[Right, Left], &[Up, Down]],
                odds: &odds,
                order,
            };
            let mut spawns = Vec::new();
            sequences.for_each(|earlier, _| {
                assert_eq!((earlier.len(), earlier[0].slide.direction), (1, Left));
                spawns.push((earlier[0].spawn_cell.row(), earlier[0].spawn.value()));
            });
            spawns
        };
        assert_eq!(
            first_spawns(SpawnTieBreak::ByTile),
            [(0, 2), (2, 2), (0, 4), (2, 4)]
        );
        assert_eq!(
            first_spawns(SpawnTieBreak::ByCell),
            [(0, 2), (0, 4), (2, 2), (2, 4)]
        );
    }
}
