//! The moves and spawns of the small game inside a formation, on bitboards for the inner loops.
//!
//! Its boards hold [`Bitboard::WALL`] for each wall.

use arrayvec::ArrayVec;

use super::formation::Formation;
use crate::game::{Bitboard, Board, BoardSize, Cell, Tile};

/// Where a move leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormationTransition {
    Illegal,
    /// The move makes the target. The value is 1, or [`Formation::displaced_merge_value`] if the
    /// walls end up out of place.
    TargetMade(f32),
    /// The game goes on from this afterstate.
    Afterstate(Bitboard),
}

/// A position after a spawn, with the chance of that spawn.
#[derive(Clone, Copy)]
pub struct SpawnOutcome {
    pub board: Bitboard,
    pub chance: f32,
    /// How many layers it lies above the afterstate: 1 for a 2, and 2 for a 4.
    pub layers_up: usize,
}

/// One formation's walls, goals and spawn odds.
#[derive(Clone)]
pub struct FormationRules {
    /// The bits of the walls and the twin in their places.
    walls: u64,
    /// The mask of the cells of the walls and the twin.
    wall_mask: u64,
    /// The same mask without the twin.
    large_wall_mask: u64,
    /// For each goal cell: its mask, and the bits of the target in that cell.
    goals: ArrayVec<(u64, u64), 2>,
    /// The tile that the target and its twin merge into. `None` if there is no twin.
    merged: Option<Tile>,
    displaced_merge_value: f32,
    four_chance: f32,
}

impl FormationRules {
    pub fn new(formation: &Formation, four_chance: f32) -> Self {
        let mask = |cell: Cell| 0xf << Bitboard::bit_offset(cell);
        let target =
            Bitboard::pack(Board::from_fn(BoardSize::CLASSIC, |_| formation.target)).bits();
        Self {
            walls: formation.walls().bits(),
            wall_mask: formation.cells("#T").map(mask).sum(),
            large_wall_mask: formation.cells("#").map(mask).sum(),
            goals: formation
                .cells("G")
                .map(|cell| (mask(cell), target & mask(cell)))
                .collect(),
            merged: formation.has_twin().then(|| formation.target.doubled()),
            displaced_merge_value: formation.displaced_merge_value,
            four_chance,
        }
    }

    /// Whether the walls stand as in the formation's diagram.
    #[inline]
    pub fn is_in_place(&self, board: Bitboard) -> bool {
        board.bits() & self.wall_mask == self.walls
    }

    /// Where each of [`Direction::ALL`](crate::game::Direction::ALL) leads.
    #[inline]
    pub fn transitions(&self, board: Bitboard) -> [FormationTransition; 4] {
        board.afterstates_with_walls().map(|after| {
            if after == board {
                FormationTransition::Illegal
            } else {
                self.transition_to(after)
            }
        })
    }

    #[inline]
    fn transition_to(&self, after: Bitboard) -> FormationTransition {
        if self.is_in_place(after) {
            let is_at_goal = self
                .goals
                .iter()
                .any(|&(mask, target)| after.bits() & mask == target);
            return if is_at_goal {
                FormationTransition::TargetMade(1.0)
            } else {
                FormationTransition::Afterstate(after)
            };
        }
        if !self.merged.is_some_and(|merged| after.contains(merged)) {
            return FormationTransition::Afterstate(after);
        }
        let is_in_place = after.bits() & self.large_wall_mask == self.large_wall_mask;
        FormationTransition::TargetMade(if is_in_place {
            1.0
        } else {
            self.displaced_merge_value
        })
    }

    /// Calls `visit` with every position that a spawn can make of `after`.
    #[inline]
    pub fn for_each_spawn(&self, after: Bitboard, mut visit: impl FnMut(SpawnOutcome)) {
        let cell_chance = 1.0 / after.empty_count() as f32;
        for (two, four) in after.spawns(Tile::TWO).zip(after.spawns(Tile::FOUR)) {
            visit(SpawnOutcome {
                board: two,
                chance: cell_chance * (1.0 - self.four_chance),
                layers_up: 1,
            });
            visit(SpawnOutcome {
                board: four,
                chance: cell_chance * self.four_chance,
                layers_up: 2,
            });
        }
    }

    /// The expected `value` over the positions that a spawn can make of `after`.
    #[inline]
    pub fn mean_over_spawns(
        &self,
        after: Bitboard,
        mut value: impl FnMut(SpawnOutcome) -> f32,
    ) -> f32 {
        // With rounding, the chances add up to 1 only roughly. Dividing by their sum keeps a
        // certain success at exactly 1.
        let mut sum = 0.0;
        let mut total_chance = 0.0;
        self.for_each_spawn(after, |spawn| {
            sum += spawn.chance * value(spawn);
            total_chance += spawn.chance;
        });
        sum / total_chance
    }
}
