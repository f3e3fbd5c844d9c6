use proptest::prelude::*;

use super::*;
use crate::{
    config::Config,
    game::{Board, Direction, Symmetry, Tile, any_board},
    player::PlayerFactory,
    util::cancel::CancelToken,
};

fn default_grader() -> MoveGrader {
    MoveGrader::new(
        &PlayerFactory::load(&grader_config(&Config::default()), &CancelToken::default()).unwrap(),
    )
}

fn board(text: &str) -> Board {
    text.parse().unwrap()
}

#[test]
fn a_move_that_wrecks_the_corner_is_never_advised_and_is_a_mistake_in_every_orientation() {
    let mut grader = default_grader();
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
    let mut grader = default_grader();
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
    let assessment = default_grader().assess(lost);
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
    let assessment = default_grader().assess(last_step);
    assert!(assessment.analysis.basis.is_table() && !assessment.is_exact);
    for (direction, _) in last_step.legal_moves() {
        let chance = assessment.for_move(direction).unwrap().chance.unwrap();
        assert!(chance > 0.0 && chance < 1.0, "{assessment:?}");
    }
}

#[test]
fn a_move_that_makes_the_goal_is_certain() {
    let assessment = default_grader().assess(board("1024 1024 8 2 / 4 2 . . / . . . . / . . . ."));
    let chance = |direction| assessment.for_move(direction).unwrap().chance.unwrap();
    assert_eq!(
        (assessment.goal, chance(Direction::Left)),
        (Some(Tile::WINNING), 1.0)
    );
    assert!(chance(Direction::Down) < 1.0);
}

#[test]
fn forced_moves_do_not_raise_the_accuracy_and_the_costliest_come_first() {
    let mut grader = default_grader();
    let mut tally = GradeTally::default();
    let forced = grader.assess(board("2 4 8 16 / . . . . / . . . . / . . . ."));
    tally.add(GradedMove::new(1, &forced, Direction::Down).unwrap());
    assert_eq!((tally.graded_count(), tally.accuracy()), (1, None));
    assert_eq!(GradedMove::new(2, &forced, Direction::Up), None);

    for (number, text) in [
        (2, "512 256 128 64 / 4 8 16 32 / 2 4 2 . / . . . ."),
        (3, "DCBA234521200000"),
    ] {
        tally.add(GradedMove::new(number, &grader.assess(board(text)), Direction::Down).unwrap());
    }
    assert_eq!(
        tally
            .worst_moves(3)
            .iter()
            .map(|graded| graded.number)
            .collect::<Vec<_>>(),
        [3, 2]
    );
    assert!(tally.accuracy().unwrap() < 25.0);
}

proptest! {
    #![proptest_config(crate::seeded_cases(25))]

    #[test]
    fn advice_is_symmetric_and_a_worse_grade_has_no_higher_chance(board in any_board(11)) {
        let mut grader = default_grader();
        let original = grader.assess(board);
        let changes_board = |symmetry: &Symmetry| symmetry.apply_to_board(board) != board;
        for symmetry in Symmetry::ALL.into_iter().filter(changes_board) {
            let transformed = grader.assess(symmetry.apply_to_board(board));
            let expected_best = original.best.map(|best| symmetry.apply_to_direction(best));
            prop_assert_eq!(transformed.best, expected_best);
            for direction in Direction::ALL {
                let assessed = transformed.for_move(symmetry.apply_to_direction(direction));
                prop_assert_eq!(assessed, original.for_move(direction));
            }
        }
        let uncertain: Vec<MoveAssessment> = Direction::ALL
            .into_iter()
            .filter_map(|direction| original.for_move(direction))
            .filter(|assessed| assessed.chance < Some(1.0))
            .collect();
        for a in &uncertain {
            for b in &uncertain {
                prop_assert!(a.grade >= b.grade || a.chance >= b.chance, "{:?}", original);
            }
        }
    }
}
