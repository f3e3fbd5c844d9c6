use std::{collections::HashMap, fs};

use super::*;
use crate::game::{Board, Size, Tile};

fn solved(aim: Aim) -> Solution {
    solve::solve(aim, &SpawnOdds::with_four_chance(0.1), |_| true).unwrap()
}

/// The chance of `goal` by the definition, on the exact board.
fn plain_chance(after: Board, goal: Tile, known: &mut HashMap<Board, f64>) -> f64 {
    if after.max_tile() >= goal {
        return 1.0;
    }
    if let Some(&chance) = known.get(&after) {
        return chance;
    }
    let mut sum = 0.0;
    for (cell, (tile, odds)) in
        after.empty_cells().flat_map(|cell| [(cell, (Tile::TWO, 0.9)), (cell, (Tile::FOUR, 0.1))])
    {
        let moves = after.with(cell, tile).legal_moves();
        sum += odds * moves.map(|(_, slide)| plain_chance(slide.after, goal, known)).fold(0.0, f64::max);
    }
    let chance = sum / after.empty_cells().count() as f64;
    known.insert(after, chance);
    chance
}

#[test]
fn a_crowded_board_has_the_chances_of_the_definition() {
    let (goal, board) = (Tile::from_rank(6), "32 2 16 / 2 8 2 / 4 2 .".parse::<Board>().unwrap());
    let values = solved(Aim::Tile(goal)).values(board).unwrap();
    for (direction, slide) in board.legal_moves() {
        let chance = plain_chance(slide.after, goal, &mut HashMap::new());
        assert!(chance < 0.99 && (f64::from(values[direction as usize].unwrap()) - chance).abs() < 1e-5, "{values:?}");
    }
}

/// The figures are those of another exact solver.
#[test]
fn perfect_play_gives_the_known_figures() {
    let by_score = solved(Aim::Score);
    assert_eq!(by_score.layers.iter().map(|layer| layer.keys.len()).sum::<usize>(), 31_431_378);
    assert_eq!(format!("{:.2}", by_score.opening), "5468.49");
    drop(by_score);
    let percent = |rank| 100.0 * solved(Aim::Tile(Tile::from_rank(rank))).opening;
    assert_eq!(format!("{:.2} {:.3}", percent(9), percent(10)), "73.68 1.134");
}

#[test]
fn a_saved_solution_comes_back_and_a_damaged_one_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    let solver = || Solver::new(Aim::Tile(Tile::from_rank(4)), 0.1, Some(folder.path().to_owned()));
    let first = solver();
    assert!(first.solution().is_none() && first.solve(|_| false).is_none());
    first.save(first.solve(|_| true).unwrap()).unwrap();
    assert!(solver().solution() == first.solution());

    let path = first.path().unwrap();
    let sound = fs::read(&path).unwrap();
    for at in [0, 18, 22, 30, sound.len() / 2, sound.len() - 1] {
        let mut flipped = sound.clone();
        flipped[at] ^= 0x40;
        for damaged in [&flipped, &sound[..at]] {
            fs::write(&path, damaged).unwrap();
            assert!(solver().solution().is_none(), "at byte {at}");
        }
    }
}

#[test]
fn a_board_that_no_game_comes_to_has_no_values() {
    let solution = solved(Aim::Tile(Tile::from_rank(4)));
    let has_values = |board: &str| solution.values(board.parse().unwrap()).is_some();
    assert!(has_values("2 . . / . 4 . / . . ."));
    assert!(!has_values("2 . . / . . . / . . .") && !has_values("4096 . . / . 2 . / . . ."));
    assert!(solution.values(Board::empty(Size::CLASSIC).with(Size::CLASSIC.last_cell(), Tile::FOUR)).is_none());
}
