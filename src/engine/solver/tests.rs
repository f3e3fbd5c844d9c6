use std::{collections::HashMap, fs};

use super::*;
use crate::game::{Board, BoardSize, SimulatedGame, Tile};

fn solved(objective: SolverObjective) -> ExactSolution {
    solve::solve(objective, &SpawnOdds::with_four_chance(0.1), |_| true).unwrap()
}

/// The reference chance of making `goal`, computed on the exact board.
fn brute_force_chance(after: Board, goal: Tile, cache: &mut HashMap<Board, f64>) -> f64 {
    if after.max_tile() >= goal {
        return 1.0;
    }
    if let Some(&chance) = cache.get(&after) {
        return chance;
    }
    let mut sum = 0.0;
    for (cell, (tile, odds)) in after
        .empty_cells()
        .flat_map(|cell| [(cell, (Tile::TWO, 0.9)), (cell, (Tile::FOUR, 0.1))])
    {
        let moves = after.with(cell, tile).legal_moves();
        sum += odds
            * moves
                .map(|(_, slide)| brute_force_chance(slide.after, goal, cache))
                .fold(0.0, f64::max);
    }
    let chance = sum / after.empty_cells().count() as f64;
    cache.insert(after, chance);
    chance
}

#[test]
fn chances_on_a_crowded_board_agree_with_brute_force() {
    let goal = Tile::from_rank(6);
    let solution = solved(SolverObjective::Tile(goal));
    let mut cache = HashMap::new();
    let mut game = SimulatedGame::new(
        1,
        SpawnOdds::with_four_chance(0.1),
        Board::empty(BoardSize::MIN),
    );
    let mut chances = Vec::new();
    // Always playing the first legal move soon crowds the board.
    while let Some((first, _)) = game
        .board
        .legal_moves()
        .next()
        .filter(|_| game.board.max_tile() < goal)
    {
        for (direction, slide) in game
            .board
            .legal_moves()
            .filter(|_| game.board.tile_sum() >= 50)
        {
            let value = solution.move_values(game.board).unwrap()[direction as usize].unwrap();
            assert!(
                (f64::from(value) - brute_force_chance(slide.after, goal, &mut cache)).abs() < 1e-5,
                "{}",
                game.board
            );
            chances.push(value);
        }
        game.play(first);
    }
    assert!(
        chances.iter().any(|chance| (0.01..0.99).contains(chance)),
        "{chances:?}"
    );
}

/// The figures are those of another exact solver.
#[test]
fn perfect_play_gives_the_known_figures() {
    assert_eq!(
        format!("{:.2}", solved(SolverObjective::Score).start_value),
        "5468.49"
    );
    assert_eq!(
        format!(
            "{:.2}",
            100.0 * solved(SolverObjective::Tile(Tile::from_rank(9))).start_value
        ),
        "73.68"
    );
}

#[test]
fn a_saved_solution_is_loaded_and_a_damaged_one_is_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let solver = || {
        ExactSolver::new(
            SolverObjective::Tile(Tile::from_rank(4)),
            0.1,
            Some(folder.path().to_owned()),
        )
    };
    let first = solver();
    assert!(first.solution().is_none() && first.solve(|_| false).is_none());
    first.save(first.solve(|_| true).unwrap()).unwrap();
    assert!(solver().solution() == first.solution());

    let path = first.path().unwrap();
    let intact = fs::read(&path).unwrap();
    for offset in [0, 18, 22, 30, intact.len() / 2, intact.len() - 1] {
        let mut flipped = intact.clone();
        flipped[offset] ^= 0x40;
        for damaged in [&flipped, &intact[..offset]] {
            fs::write(&path, damaged).unwrap();
            assert!(solver().solution().is_none(), "at byte {offset}");
        }
    }
}

#[test]
fn an_unreachable_board_has_no_values() {
    let solution = solved(SolverObjective::Tile(Tile::from_rank(4)));
    let has_values = |board: &str| solution.move_values(board.parse().unwrap()).is_some();
    assert!(has_values("2 . . / . 4 . / . . ."));
    assert!(!has_values("2 . . / . . . / . . .") && !has_values("4096 . . / . 2 . / . . ."));
    assert!(
        solution
            .move_values(
                Board::empty(BoardSize::CLASSIC).with(BoardSize::CLASSIC.last_cell(), Tile::FOUR)
            )
            .is_none()
    );
}
