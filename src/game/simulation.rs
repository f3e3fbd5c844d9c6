use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Board, Direction, SpawnOdds};

/// A game whose spawns come from a seed, the same on every platform.
#[derive(Clone)]
pub struct SimulatedGame {
    pub board: Board,
    pub score: u64,
    /// The number of legal moves played.
    pub moves: u64,
    odds: SpawnOdds,
    rng: Xoshiro256PlusPlus,
}

impl SimulatedGame {
    /// A game from `start`, which gets two new tiles if it is empty.
    pub fn new(seed: u64, odds: SpawnOdds, start: Board) -> Self {
        let mut game = Self {
            board: start,
            score: 0,
            moves: 0,
            odds,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        if game.board.is_empty() {
            game.spawn();
            game.spawn();
        }
        game
    }

    /// Plays a move and its spawn. Returns `false`, and changes nothing, if the move is illegal.
    pub fn play(&mut self, direction: Direction) -> bool {
        let Some(slide) = self.board.slide(direction) else {
            return false;
        };
        self.board = slide.after;
        self.score += u64::from(slide.gain);
        self.moves += 1;
        self.spawn();
        true
    }

    fn spawn(&mut self) {
        let mut empty_cells = self.board.empty_cells();
        let pick = self.rng.random_range(0..empty_cells.clone().count() as u32);
        let cell = empty_cells
            .nth(pick as usize)
            .expect("the pick is below the count");
        self.board[cell] = self.odds.sample(&mut self.rng);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Tile;

    fn played_out(seed: u64) -> (Board, u64) {
        let mut game = SimulatedGame::new(seed, SpawnOdds::with_four_chance(0.1), Board::default());
        while Direction::ALL
            .into_iter()
            .any(|direction| game.play(direction))
        {}
        (game.board, game.score)
    }

    #[test]
    fn a_seed_fixes_the_game() {
        assert_eq!(played_out(1), played_out(1));
        assert_ne!(played_out(1), played_out(2));
    }

    #[test]
    fn spawns_follow_the_odds() {
        let odds = SpawnOdds::from_weights(Tile::all().zip([80.0, 10.0, 5.0, 3.0, 2.0]).collect())
            .unwrap();
        let tiles: Vec<_> = (0..10_000)
            .flat_map(|seed| {
                SimulatedGame::new(seed, odds.clone(), Board::default())
                    .board
                    .tiles()
            })
            .collect();
        assert_eq!(tiles.len(), 20_000);
        for (tile, chance) in odds.iter() {
            let share = tiles.iter().filter(|&&other| other == tile).count() as f64 / 20_000.0;
            assert!((share - chance).abs() < 0.01, "{tile}: {share}");
        }
    }
}
