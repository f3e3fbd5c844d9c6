//! Blind moves: those that may be played without seeing the last new tile.

use super::Strategy;
use crate::game::{Board, Direction, SpawnOdds, Tile};

/// The most keys in one burst, including the first, whose board was seen. The tracker cannot work
/// out more unseen moves than this.
pub const MAX_BURST_KEYS: usize = 3;
/// Analysing more boards than this takes longer than the capture that a blind move would save.
const MAX_BOARDS: usize = 64;
/// Beyond this tile sum the allowed risk falls in proportion, since a loss costs ever more.
const FULL_RISK_MAX_TILE_SUM: u32 = 2048;

/// The boards that the game may have reached since it was last seen, with their chances.
pub struct UnseenBoardOdds {
    /// The boards after the latest slide and before its new tile, each with its chance.
    afterstates: Vec<(Board, f64)>,
    /// The moves since the board was seen.
    key_count: usize,
}

impl UnseenBoardOdds {
    /// The distribution after `direction` on a board that was seen. Empty if the move is illegal.
    pub fn after_move(board: Board, direction: Direction) -> Self {
        Self {
            afterstates: Vec::from_iter(board.slide(direction).map(|slide| (slide.after, 1.0))),
            key_count: 1,
        }
    }

    /// Every board that the new tile may give, with its chance, the likeliest first.
    pub fn boards(&self, odds: &SpawnOdds) -> Vec<(Board, f64)> {
        let mut boards = Vec::new();
        for &(after, chance) in &self.afterstates {
            let cell_chance = chance / after.empty_cells().count() as f64;
            for (tile, tile_chance) in odds.iter() {
                for cell in after.empty_cells() {
                    add_probability(
                        &mut boards,
                        after.with(cell, tile),
                        cell_chance * tile_chance,
                    );
                }
            }
        }
        boards.sort_by(|a, b| b.1.total_cmp(&a.1));
        boards
    }

    /// Plays and returns the next move, if one is nearly best wherever the new tiles fell: on
    /// average its [regret](super::MoveAnalysis::regret) is at most `max_risk`. `None` if there is
    /// no such move, or if the burst is at its limit of keys or boards.
    pub fn try_blind_move(
        &mut self,
        strategy: &mut dyn Strategy,
        odds: &SpawnOdds,
        max_risk: f64,
    ) -> Option<Direction> {
        if self.key_count >= MAX_BURST_KEYS {
            return None;
        }
        let boards = self.boards(odds);
        if boards.len() > MAX_BOARDS {
            return None;
        }
        let tile_sum = boards.first()?.0.tile_sum();
        let limit = max_risk * f64::from(FULL_RISK_MAX_TILE_SUM)
            / f64::from(tile_sum.max(FULL_RISK_MAX_TILE_SUM));
        let direction = safest_move(&boards, strategy, limit)?;
        self.afterstates.clear();
        for (board, chance) in boards {
            add_probability(&mut self.afterstates, board.slide(direction)?.after, chance);
        }
        self.key_count += 1;
        Some(direction)
    }

    /// Whether any board, before its last new tile, has a tile for which `predicate` holds.
    pub fn may_contain(&self, predicate: impl Fn(Tile) -> bool) -> bool {
        self.afterstates
            .iter()
            .any(|(after, _)| after.tiles().any(&predicate))
    }

    /// Whether repeating `direction` by mistake would have a mean regret above `max_risk`.
    pub fn is_risky_to_repeat(
        &self,
        direction: Direction,
        strategy: &mut dyn Strategy,
        odds: &SpawnOdds,
        max_risk: f64,
    ) -> bool {
        let weighted_risk = |(board, chance)| {
            let analysis = strategy.analyse_speculatively(board, chance);
            chance * f64::from(analysis.regret(direction).unwrap_or(0.0))
        };
        self.boards(odds)
            .into_iter()
            .map(weighted_risk)
            .sum::<f64>()
            > max_risk
    }
}

/// The move with the least mean regret over `boards`. `None` if every move has more than `limit` or
/// is illegal on some board.
fn safest_move(
    boards: &[(Board, f64)],
    strategy: &mut dyn Strategy,
    limit: f64,
) -> Option<Direction> {
    // The moves that are still within the limit, each with its risk so far.
    let mut candidates: Vec<(Direction, f64)> = Direction::ALL
        .into_iter()
        .filter(|&direction| {
            boards
                .iter()
                .all(|(board, _)| board.slide(direction).is_some())
        })
        .map(|direction| (direction, 0.0))
        .collect();
    for &(board, chance) in boards {
        if candidates.is_empty() {
            break;
        }
        let analysis = strategy.analyse_speculatively(board, chance);
        candidates = candidates
            .into_iter()
            .filter_map(|(direction, risk)| {
                Some((
                    direction,
                    risk + chance * f64::from(analysis.regret(direction)?),
                ))
            })
            .filter(|&(_, risk)| risk <= limit)
            .collect();
    }
    candidates
        .into_iter()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(direction, _)| direction)
}

/// Adds `chance` to the entry of `board`, which is appended if there is none.
fn add_probability(boards: &mut Vec<(Board, f64)>, board: Board, chance: f64) {
    match boards.iter_mut().find(|(other, _)| *other == board) {
        Some((_, total)) => *total += chance,
        None => boards.push((board, chance)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert, proptest};

    use super::*;
    use crate::{engine::search::test_player, game::any_board};

    fn odds() -> SpawnOdds {
        SpawnOdds::with_four_chance(0.1)
    }

    fn next_after(board: &str, direction: Direction, risk: f64) -> Option<Direction> {
        UnseenBoardOdds::after_move(board.parse().unwrap(), direction).try_blind_move(
            &mut *test_player(3),
            &odds(),
            risk,
        )
    }

    #[test]
    fn a_plain_merge_needs_no_capture_but_a_delicate_position_does() {
        assert_eq!(
            next_after(
                "4096 2048 1024 1024 / 8 16 4 . / 2 . . . / . . . 2",
                Direction::Left,
                1e-4
            ),
            Some(Direction::Up)
        );
        let delicate = "4096 2048 1024 512 / 32 64 128 256 / 16 8 4 16 / . 4 2 .";
        assert_eq!(next_after(delicate, Direction::Left, 1e-4), None);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(100))]

        #[test]
        fn at_any_risk_a_blind_move_is_legal_and_no_outcome_is_lost(board in any_board(9)) {
            let mut player = test_player(1);
            for (direction, _) in board.legal_moves() {
                let mut distribution = UnseenBoardOdds::after_move(board, direction);
                for _ in 0..MAX_BURST_KEYS {
                    let boards = distribution.boards(&odds());
                    let total: f64 = boards.iter().map(|(_, chance)| chance).sum();
                    prop_assert!((total - 1.0).abs() < 1e-9);
                    let Some(next) = distribution.try_blind_move(&mut *player, &odds(), 1e9) else {
                        break;
                    };
                    prop_assert!(distribution.key_count <= MAX_BURST_KEYS);
                    prop_assert!(boards.iter().all(|(board, _)| board.slide(next).is_some()));
                }
            }
        }
    }
}
