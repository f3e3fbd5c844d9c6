//! Moves that may be played without seeing the new tile.

use super::Strategy;
use crate::game::{Board, Direction, SpawnOdds, Tile};

/// Keys in one burst, the sighted one included. The tracker works out no more unseen moves.
pub const MAX_BURST_KEYS: usize = 3;
/// Thinking about more boards than this takes longer than the look that it would save.
const MAX_BOARDS: usize = 64;

/// Beyond this tile sum the allowed risk falls in proportion, since ever more is at stake.
const FULL_RISK_MAX_TILE_SUM: u32 = 2048;

/// All that the game may have become since the last look.
pub struct BoardDistribution {
    /// Just after the latest move, each with its chance.
    afterstates: Vec<(Board, f64)>,
    key_count: usize,
}

impl BoardDistribution {
    /// After `direction` on a board that was seen.
    pub fn after_move(board: Board, direction: Direction) -> Self {
        Self {
            afterstates: board
                .slide(direction)
                .map(|slide| (slide.after, 1.0))
                .into_iter()
                .collect(),
            key_count: 1,
        }
    }

    /// Every board that the new tile may give, with its chance, the likeliest first.
    pub fn boards(&self, odds: &SpawnOdds) -> Vec<(Board, f64)> {
        let mut boards = Vec::new();
        for &(after, chance) in &self.afterstates {
            let share = chance / after.empty_cells().count() as f64;
            for (tile, odds) in odds.iter() {
                after.empty_cells().for_each(|cell| {
                    add_probability(&mut boards, after.with(cell, tile), share * odds)
                });
            }
        }
        boards.sort_by(|a, b| b.1.total_cmp(&a.1));
        boards
    }

    /// The mean risk of each move beyond that of the best. `None` once it is known to be above
    /// `limit`, or if some spawn makes the move illegal.
    fn mean_risks(
        boards: &[(Board, f64)],
        strategy: &mut dyn Strategy,
        limit: f64,
    ) -> [Option<f64>; 4] {
        let is_legal = |direction| {
            boards
                .iter()
                .all(|(board, _)| board.slide(direction).is_some())
        };
        let mut risks = Direction::ALL.map(|direction| is_legal(direction).then_some(0.0));
        for &(board, chance) in boards {
            if risks == [None; 4] {
                break;
            }
            let analysis = strategy.analyse_speculatively(board, chance);
            risks = Direction::ALL.map(|direction| {
                let risk =
                    risks[direction as usize]? + chance * f64::from(analysis.risk(direction)?);
                (risk <= limit).then_some(risk)
            });
        }
        risks
    }

    /// Takes the next move if one is nearly best wherever the new tiles fell: on average it adds
    /// no more than `risk` to the chance of losing.
    pub fn try_blind_move(
        &mut self,
        strategy: &mut dyn Strategy,
        odds: &SpawnOdds,
        risk: f64,
    ) -> Option<Direction> {
        let boards = (self.key_count < MAX_BURST_KEYS).then(|| self.boards(odds))?;
        let risk = risk * f64::from(FULL_RISK_MAX_TILE_SUM)
            / f64::from(boards.first()?.0.tile_sum().max(FULL_RISK_MAX_TILE_SUM));
        let risks =
            (boards.len() <= MAX_BOARDS).then(|| Self::mean_risks(&boards, strategy, risk))?;
        let safe = Direction::ALL
            .into_iter()
            .filter_map(|direction| Some((direction, risks[direction as usize]?)));
        let (direction, _) = safe.min_by(|a, b| a.1.total_cmp(&b.1))?;
        self.afterstates.clear();
        for (board, chance) in boards {
            add_probability(&mut self.afterstates, board.slide(direction)?.after, chance);
        }
        self.key_count += 1;
        Some(direction)
    }

    /// Whether a tile may have come about for which `test` holds.
    pub fn may_contain(&self, test: impl Fn(Tile) -> bool) -> bool {
        self.afterstates
            .iter()
            .any(|(after, _)| after.tiles().any(&test))
    }

    /// Whether repeating `direction` by mistake would, on average, add more than `risk` to the chance of losing.
    pub fn is_risky_to_repeat(
        &self,
        direction: Direction,
        strategy: &mut dyn Strategy,
        odds: &SpawnOdds,
        risk: f64,
    ) -> bool {
        let of = |(board, chance)| {
            chance
                * f64::from(
                    strategy
                        .analyse_speculatively(board, chance)
                        .risk(direction)
                        .unwrap_or(0.0),
                )
        };
        self.boards(odds).into_iter().map(of).sum::<f64>() > risk
    }
}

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
        BoardDistribution::after_move(board.parse().unwrap(), direction).try_blind_move(
            &mut *test_player(3),
            &odds(),
            risk,
        )
    }

    #[test]
    fn a_plain_merge_needs_no_look_but_a_delicate_position_does() {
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
                let mut unseen = BoardDistribution::after_move(board, direction);
                for _ in 0..MAX_BURST_KEYS {
                    let boards = unseen.boards(&odds());
                    prop_assert!((boards.iter().map(|(_, chance)| chance).sum::<f64>() - 1.0).abs() < 1e-9);
                    let Some(next) = unseen.try_blind_move(&mut *player, &odds(), 1e9) else { break };
                    prop_assert!(unseen.key_count <= MAX_BURST_KEYS && boards.iter().all(|(board, _)| board.slide(next).is_some()));
                }
            }
        }
    }
}
