use proptest::prelude::*;

use super::*;
use crate::{
    config::Config,
    game::{Board, Direction, Symmetry, Tile, any_board},
    player::PlayerFactory,
    util::cancel::CancelToken,
};

const LEVEL_1024: PlayerLevel = PlayerLevel::ALL[1];

fn grader_at(level: PlayerLevel) -> MoveGrader {
    let config = grader_config(&Config::default());
    MoveGrader::new(
        &PlayerFactory::load(&config, &CancelToken::default()).unwrap(),
        level,
    )
}

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

#[test]
fn a_move_that_wrecks_the_corner_is_never_advised_and_is_a_mistake_in_every_orientation() {
    let mut grader = grader_at(LEVEL_1024);
    for (text, wrecking) in [
        (
            "0 0 0 0 / 0 0 0 2 / 32 16 8 4 / 64 128 256 512",
            Direction::Up,
        ),
        (
            "512 256 128 64 / 4 8 16 32 / 2 4 2 0 / 0 0 0 0",
            Direction::Down,
        ),
    ] {
        for symmetry in Symmetry::ALL {
            let assessment = grader.assess(symmetry.apply_to_board(board(text)));
            let wrecking = symmetry.apply_to_direction(wrecking);
            assert_ne!(assessment.best, Some(wrecking));
            assert!(
                assessment
                    .for_move(wrecking)
                    .unwrap()
                    .grade
                    .is_mistake_or_worse(),
                "{assessment:?}"
            );
        }
    }
}

#[test]
fn on_a_larger_board_such_a_move_is_a_mistake_too_and_no_chance_is_claimed() {
    let mut grader = grader_at(PlayerLevel::BOT);
    for symmetry in Symmetry::ALL {
        let assessment = grader.assess(symmetry.apply_to_board(board(
            "4096 2048 1024 512 256 / 4 8 16 32 64 / 2 4 2 . . / . . . . .",
        )));
        let wrecking = assessment
            .for_move(symmetry.apply_to_direction(Direction::Down))
            .unwrap();
        assert!(
            wrecking.grade.is_mistake_or_worse()
                && wrecking.chance.is_none()
                && assessment.goal.is_none(),
            "{assessment:?}"
        );
    }
}

#[test]
fn no_move_of_a_lost_game_is_graded_as_an_error() {
    let lost = board("8 16 32 64 / 128 256 512 1024 / 8 16 32 64 / 128 256 512 .");
    let assessment = grader_at(PlayerLevel::BOT).assess(lost);
    for (direction, _) in lost.legal_moves() {
        let assessed = assessment.for_move(direction).unwrap();
        assert!(
            assessed.grade <= MoveGrade::Good && assessed.chance.unwrap() < 0.05,
            "{assessment:?}"
        );
    }
}

#[test]
fn a_move_that_leaves_a_table_is_still_valued_and_nothing_on_4x4_is_called_exact() {
    let last_step = board("EDA8CB9765311201");
    let assessment = grader_at(PlayerLevel::BOT).assess(last_step);
    assert!(assessment.analysis.basis.is_table() && !assessment.is_exact);
    for (direction, _) in last_step.legal_moves() {
        let chance = assessment.for_move(direction).unwrap().chance.unwrap();
        assert!(chance > 0.0 && chance < 1.0, "{assessment:?}");
    }
}

#[test]
fn a_goal_that_is_one_move_away_moves_on_so_that_a_fatal_merge_is_not_called_certain() {
    let assessment = grader_at(PlayerLevel::BOT).assess(board(
        "4 512 8 64 / 4096 4096 128 8 / 32 4 16 64 / 8 4 64 8",
    ));
    let fatal = assessment.for_move(Direction::Right).unwrap();
    assert_eq!(
        (assessment.goal, fatal.grade),
        (Tile::from_value(16384), MoveGrade::Blunder)
    );
    assert!(fatal.chance < Some(0.3), "{fatal:?}");
}

#[test]
fn a_certain_loss_has_no_chance_and_is_a_blunder_while_another_move_has_one() {
    let assessment = grader_at(PlayerLevel::BOT)
        .assess(board("2 4 8 16 / 4 8 16 32 / 8 16 32 64 / 2 2 128 256"));
    let left = assessment.for_move(Direction::Left).unwrap();
    assert_eq!((left.chance, left.grade), (Some(0.0), MoveGrade::Blunder));
}

#[test]
fn moves_that_are_mirror_images_are_both_best() {
    for level in [LEVEL_1024, PlayerLevel::BOT] {
        let assessment =
            grader_at(level).assess(board("256 64 8 2 / 64 16 4 0 / 8 4 0 0 / 2 0 0 0"));
        let grades = [Direction::Right, Direction::Down]
            .map(|direction| assessment.for_move(direction).unwrap().grade);
        assert_eq!(grades, [MoveGrade::Best; 2]);
    }
}

#[test]
fn the_same_board_is_worth_more_to_each_stronger_level() {
    let crowded = board("1024 256 64 16 / 8 32 128 4 / 2 4 . 2 / . . 2 .");
    let chances = PlayerLevel::ALL.map(|level| {
        let assessment = grader_at(level).assess(crowded);
        assessment
            .for_move(assessment.best.unwrap())
            .unwrap()
            .chance
            .unwrap()
    });
    assert!(
        chances.is_sorted() && chances[0] < 0.1 && chances[5] > 0.95,
        "{chances:?}"
    );
}

#[test]
fn forced_moves_do_not_raise_the_accuracy_and_the_costliest_come_first() {
    let mut grader = grader_at(LEVEL_1024);
    let mut tally = GradeTally::default();
    let forced = grader.assess(board("2 4 8 16 / . . . . / . . . . / . . . ."));
    tally.add(GradedMove::new(1, &forced, Direction::Down).unwrap());
    assert_eq!((tally.graded_count(), tally.accuracy()), (1, None));
    assert_eq!(GradedMove::new(2, &forced, Direction::Up), None);

    let mut unforced = GradeTally::default();
    for (number, text, played) in [
        (
            2,
            "512 256 128 64 / 4 8 16 32 / 2 4 2 . / . . . .",
            Direction::Down,
        ),
        (
            3,
            "4 512 8 64 / 4096 4096 128 8 / 32 4 16 64 / 8 4 64 8",
            Direction::Down,
        ),
    ] {
        let assessment = grader.assess(board(text));
        for tally in [&mut tally, &mut unforced] {
            tally.add(GradedMove::new(number, &assessment, played).unwrap());
        }
    }
    assert_eq!(
        tally
            .worst_moves(3)
            .iter()
            .map(|graded| graded.number)
            .collect::<Vec<_>>(),
        [3, 2]
    );
    assert_eq!(tally.accuracy().unwrap(), unforced.accuracy().unwrap());
    assert!(tally.accuracy().unwrap() < 50.0);
}

proptest! {
    #![proptest_config(crate::seeded_cases(25))]

    #[test]
    fn advice_is_the_same_in_every_orientation(board in any_board(11), level in 0..PlayerLevel::COUNT) {
        let mut grader = grader_at(PlayerLevel::ALL[level]);
        let original = grader.assess(board);
        let changes_board = |symmetry: &Symmetry| symmetry.apply_to_board(board) != board;
        let verdict = |assessed: MoveAssessment| (assessed.chance, assessed.grade);
        for symmetry in Symmetry::ALL.into_iter().filter(changes_board) {
            let transformed = grader.assess(symmetry.apply_to_board(board));
            let expected_best = original.best.map(|best| symmetry.apply_to_direction(best));
            prop_assert_eq!(transformed.best, expected_best);
            for direction in Direction::ALL {
                let assessed = transformed.for_move(symmetry.apply_to_direction(direction));
                prop_assert_eq!(assessed.map(verdict), original.for_move(direction).map(verdict));
            }
        }
    }
}

#[test]
fn advice_chance_and_grade_never_disagree() {
    let grader = std::cell::RefCell::new(grader_at(PlayerLevel::BOT));
    let boards = prop_oneof![any_board(5), any_board(9), any_board(17)];
    proptest!(crate::seeded_cases(1500), |(board in boards)| {
        prop_assume!(!board.is_game_over());
        let mut grader = grader.borrow_mut();
        let risks = grader.search(board);
        for level in PlayerLevel::ALL {
            grader.set_level(level);
            let assessment = grader.grade(&risks);
            let best = assessment.for_move(assessment.best.unwrap()).unwrap();
            prop_assert_eq!(best.grade, MoveGrade::Best);
            let moves = Direction::ALL.map(|direction| assessment.for_move(direction));
            for a in moves.iter().flatten() {
                let [chance, best_chance] = [a, &best].map(|assessed| assessed.chance.unwrap());
                prop_assert!((0.0..=best_chance).contains(&chance), "{:?}", assessment);
                // A move that gives up ten points is never called good, nor one that keeps the
                // whole chance an error.
                prop_assert!(best_chance - chance < 0.1 || a.grade >= MoveGrade::Inaccuracy);
                prop_assert!(chance < best_chance || best_chance == 0.0 || a.grade <= MoveGrade::Good);
                for b in moves.iter().flatten() {
                    prop_assert!(a.grade >= b.grade || a.chance >= b.chance, "{:?}", assessment);
                }
            }
        }
    });
}
