use std::{collections::HashMap, fs, io, sync::Arc, thread};

use tempfile::TempDir;

use super::{
    formation::{FORMATIONS, Formation},
    *,
};
use crate::{
    game::{Board, Cell, Direction, Game, SpawnOdds, Symmetry, Tile},
    search::{Basis, Strategy, WithTables, test_player},
};

/// Small enough for brute force, and it admits every position, so its table must be exact.
const SMALL: Formation = Formation {
    name: "small",
    picture: ["###n", "###G", "##nf", "nGff"],
    target: Tile::from_rank(5),
    spare: 220,
    untidiness: 99,
    least_chance: 0.0,
};
const START: &str = "32768 16384 8192 2 / 4096 2048 1024 . / 512 256 . 2 / . . . .";

fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

fn store(folder: &TempDir, formation: Formation) -> Arc<Store> {
    Arc::new(Store::new(folder.path().join("cache"), &odds(), &[formation]).unwrap())
}

fn built(folder: &TempDir, formation: Formation) -> Arc<Store> {
    let store = store(folder, formation);
    store.build(|| Ok(()), |_, _| Ok(())).unwrap();
    store
}

/// Pruned as the shipped tables are.
fn tidy() -> Formation {
    Formation { spare: 16, untidiness: 2, ..SMALL }
}

fn best(advice: &advice::Advice) -> (Direction, f32) {
    Direction::ALL.into_iter().zip(advice.chances).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

fn is_success(board: Board) -> bool {
    SMALL.cells("G").any(|cell| board[cell] == SMALL.target)
}

/// The definition, on the exact board: the chance to get the target to a goal cell with the walls unmoved.
fn brute_force(board: Board, direction: Direction, known: &mut HashMap<Board, f64>) -> f64 {
    let is_intact = |after: &Board| {
        SMALL.cells("#").all(|cell| after[cell] == board[cell])
            && SMALL.cells("Gnf").all(|cell| after[cell] <= SMALL.target)
    };
    let Some(after) = board.slide(direction).map(|slide| slide.after) else { return 0.0 };
    if SMALL.cells("#").all(|cell| after[cell] == board[cell]) && is_success(after) {
        return 1.0;
    }
    if !is_intact(&after) {
        return 0.0;
    }
    if let Some(&chance) = known.get(&after) {
        return chance;
    }
    let mut total = 0.0;
    for (cell, (tile, chance)) in
        after.empty_cells().flat_map(|cell| odds().iter().map(move |spawn| (cell, spawn)).collect::<Vec<_>>())
    {
        total += chance
            * Direction::ALL
                .map(|next| brute_force(after.with(cell, tile), next, known))
                .into_iter()
                .fold(0.0, f64::max);
    }
    *known.entry(after).or_insert(total / after.empty_cells().count() as f64)
}

#[test]
fn a_small_table_agrees_with_brute_force_in_every_corner() {
    let folder = TempDir::new().unwrap();
    let (mut adviser, mut known, mut compared) = (Adviser::new(built(&folder, SMALL)), HashMap::new(), 0);
    for (seed, symmetry) in (0..).zip(Symmetry::ALL) {
        let mut game = Game::new(seed, odds(), START.parse().ok());
        while let Some(advice) = adviser.advise(symmetry.board(game.board)) {
            let chances = Direction::ALL.map(|direction| advice.chances[symmetry.direction(direction) as usize]);
            for (direction, chance) in Direction::ALL.into_iter().zip(chances) {
                let exact = brute_force(game.board, direction, &mut known);
                // Half a step of the stored bytes, at their coarsest.
                assert!(
                    (f64::from(chance) - exact).abs() < 1.0 / 255.0,
                    "{direction} on [{}]: {chance} against {exact}",
                    game.board
                );
                compared += usize::from(exact > 0.01 && exact < 0.99);
            }
            game.play(best(&advice::Advice { chances, ..advice }).0);
        }
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn simulated_games_succeed_as_often_as_the_table_says() {
    let folder = TempDir::new().unwrap();
    let store = built(&folder, tidy());
    let mut adviser = Adviser::new(store);
    let start: Board = START.parse().unwrap();
    let promised = f64::from(best(&adviser.advise(start).unwrap()).1);
    let mut succeeds = |seed| {
        let mut game = Game::new(seed, odds(), Some(start));
        while let Some(advice) = adviser.advise(game.board) {
            let direction = best(&advice).0;
            if is_success(game.board.slide(direction).unwrap().after) {
                return true;
            }
            game.play(direction);
        }
        false
    };
    let share = (0..10_000).filter(|&seed| succeeds(seed)).count() as f64 / 10_000.0;
    // Three standard errors.
    let margin = 3.0 * (promised * (1.0 - promised) / 10_000.0).sqrt();
    assert!((0.1..0.9).contains(&promised) && (share - promised).abs() < margin, "{share} against {promised}");
}

/// The share of games that get the target to its place, and whether the table chose any move.
fn success_of(player: &mut dyn Strategy) -> (f64, bool) {
    const GAMES: u64 = 400;
    let mut has_used_table = false;
    let mut succeeds = |seed| {
        let mut game = Game::new(seed, odds(), START.parse().ok());
        while SMALL.fit(game.board).is_some() {
            let analysis = player.analyse(game.board);
            has_used_table |= analysis.basis == Basis::Table(SMALL.name);
            let Some(slide) = analysis.best().and_then(|direction| game.board.slide(direction)) else { break };
            if is_success(slide.after) && SMALL.cells("#").all(|cell| slide.after[cell] == game.board[cell]) {
                return true;
            }
            game.play(analysis.best().unwrap());
        }
        false
    };
    let successes = (0..GAMES).filter(|&seed| succeeds(seed)).count();
    (successes as f64 / GAMES as f64, has_used_table)
}

#[test]
fn a_player_with_a_table_follows_it_and_does_better_until_the_odds_are_another_games() {
    let folder = TempDir::new().unwrap();
    let mut player = WithTables::new(test_player(1), Adviser::new(built(&folder, SMALL)));
    let (alone, _) = success_of(&mut *test_player(1));
    let (helped, has_used_table) = success_of(&mut player);
    assert!(has_used_table && helped > alone + 0.1, "{helped} against {alone}");

    player.assume_odds(&SpawnOdds::with_four_chance(0.5));
    assert!(!success_of(&mut player).1);
}

#[test]
fn walls_that_could_merge_or_are_too_small_are_left_to_the_search() {
    let folder = TempDir::new().unwrap();
    let mut adviser = Adviser::new(built(&folder, tidy()));
    let start: Board = START.parse().unwrap();
    assert!(adviser.advise(start.with(Cell::at(0, 0), Tile::LARGEST)).is_some());
    for tile in [9, 4] {
        assert!(adviser.advise(start.with(Cell::at(2, 1), Tile::from_rank(tile))).is_none());
    }
}

#[test]
fn a_damaged_table_is_never_believed_and_is_built_again() {
    let folder = TempDir::new().unwrap();
    let path = built(&folder, tidy()).path(&tidy());
    let sound = fs::read(&path).unwrap();
    let mut flipped = sound.clone();
    // The lowest layers come last, and are the ones that the start needs.
    flipped[sound.len() - 200] ^= 1;
    let other_odds = [b"bot2048-table 1 ".as_slice(), &sound[20..]].concat();
    for damaged in [&flipped[..], &sound[..sound.len() / 2], &other_odds, b""] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(store(&folder, tidy()).state(&tidy()), State::Damaged);
        built(&folder, tidy());
        assert!(fs::read(&path).unwrap() == sound);
        fs::write(&path, damaged).unwrap();
        assert!(Adviser::new(store(&folder, tidy())).advise(START.parse().unwrap()).is_none());
        assert!(!path.exists());
    }
}

/// A folder opens as a file does on Unix, but cannot be mapped.
#[test]
#[cfg(unix)]
fn a_table_that_cannot_be_mapped_is_neither_called_damaged_nor_built_again() {
    let folder = TempDir::new().unwrap();
    let store = store(&folder, tidy());
    fs::create_dir_all(store.path(&tidy()).join("content")).unwrap();
    assert_eq!(store.state(&tidy()), State::Unreadable);
    assert!(Adviser::new(store.clone()).advise(START.parse().unwrap()).is_none());
    store.build(|| Ok(()), |_, _| panic!("it is being built")).unwrap();
}

#[test]
fn with_any_damage_a_table_gives_its_true_advice_or_none() {
    let folder = TempDir::new().unwrap();
    let path = built(&folder, tidy()).path(&tidy());
    let advice = || Adviser::new(store(&folder, tidy())).advise(START.parse().unwrap()).map(|advice| advice.chances);
    let (sound, truth) = (fs::read(&path).unwrap(), advice().unwrap());
    let places = proptest::prop_oneof![0..80usize, 0..sound.len(), sound.len() - 2000..sound.len()];
    let check = |(at, flip, is_cut): (usize, u8, bool)| {
        let mut bytes = sound.clone();
        bytes[at] ^= flip;
        fs::write(&path, &bytes[..if is_cut { at } else { bytes.len() }]).unwrap();
        proptest::prop_assert!(advice().is_none_or(|chances| chances == truth));
        Ok(())
    };
    let damage = (places, 1..=255u8, proptest::bool::weighted(0.2));
    proptest::test_runner::TestRunner::new(crate::seeded_cases(150)).run(&damage, check).unwrap();
}

#[test]
fn a_failed_build_leaves_nothing_and_two_builders_make_one_table() {
    let folder = TempDir::new().unwrap();
    let store = store(&folder, tidy());
    let full_disk = |done, total| if done * 2 > total { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) };
    assert!(store.build(|| Ok(()), full_disk).unwrap_err().to_string().contains("make room"));
    assert_eq!((store.state(&tidy()), Store::clear(&folder.path().join("cache")).unwrap()), (State::Missing, 0));

    // The table turns up while an adviser is already at work, over what a killed build left.
    let mut adviser = Adviser::frugal(store.clone());
    assert!(adviser.advise(START.parse().unwrap()).is_none());
    fs::write(folder.path().join("cache/building.partial"), "half a table").unwrap();
    let build = || {
        let mut has_worked = false;
        store
            .build(
                || Ok(()),
                |_, _| {
                    has_worked = true;
                    Ok(())
                },
            )
            .unwrap();
        has_worked
    };
    let workers =
        thread::scope(|scope| [scope.spawn(build), scope.spawn(build)].map(|builder| builder.join().unwrap()));
    assert!(workers[0] != workers[1]);
    assert!(adviser.advise(START.parse().unwrap()).is_some());
}

#[test]
fn tables_are_tied_to_the_odds() {
    let folder = TempDir::new().unwrap();
    let path = built(&folder, tidy()).path(&tidy());
    let other = Store::new(folder.path().join("cache"), &SpawnOdds::with_four_chance(0.2), &[tidy()]).unwrap();
    assert_eq!(other.state(&tidy()), State::Missing);
    fs::copy(path, other.path(&tidy())).unwrap();
    assert_eq!(other.state(&tidy()), State::Damaged);
    assert!(
        Store::new(
            folder.path().into(),
            &SpawnOdds::from_weights(Tile::all().zip([8.0, 1.0, 1.0]).collect()).unwrap(),
            &[]
        )
        .is_none()
    );
}

#[test]
fn the_shipped_tables_fit_in_a_gigabyte() {
    assert!(
        FORMATIONS.iter().map(|formation| table::Plan::new(formation, 0.1).file_len).sum::<usize>() < 1_000_000_000
    );
}
