use std::{
    borrow::Cow,
    collections::HashMap,
    fs, io,
    sync::{Arc, LazyLock},
    thread,
};

use tempfile::TempDir;

use super::{
    building::make_table,
    catalogue::{BUILT_IN_FOUR_CHANCE, CATALOGUE, CatalogueEntry},
    formation::Formation,
    index::FormationIndex,
    rules::FormationRules,
    solve::FormationSolution,
    table::FormationChanceTable,
    *,
};
use crate::{
    engine::{
        eval::risk::BUILT_IN_MODEL,
        search::{
            EndgameStrategy, SearchEffort, Strategy, TableSearchBlend, ValueSource, test_context,
            test_player,
        },
        table_files::clear,
    },
    game::{Bitboard, Board, Cell, Direction, SimulatedGame, SpawnOdds, Symmetry, Tile},
    util::cancel::CancelToken,
};

/// Small enough for brute force, and it admits every position, so its first solution must be exact.
const SMALL: Formation = Formation {
    name: "small",
    diagram: ["###n", "###G", "##nf", "nGff"],
    target: Tile::from_rank(5),
    allows_larger_walls: true,
    max_leftover_walls: usize::MAX,
    displaced_merge_value: 0.0,
    max_excess_sum: 220,
    max_disorder: 99,
    table_size: 200_000,
    min_chance: 0.0,
    max_entry_chance: 1.0,
};
/// Pruned as the built-in tables are.
const TIDY: Formation = Formation {
    max_excess_sum: 24,
    max_disorder: 2,
    table_size: 10_000,
    ..SMALL
};
const START: &str = "32768 16384 8192 2 / 4096 2048 1024 . / 512 256 . 2 / . . . .";
/// The last step to 32768.
const SIX_WALLS: &str = "16384 8192 4096 4 / 2048 1024 512 2 / 8 4 2 . / 2 . . .";

static TIDY_TABLE: LazyLock<Vec<u8>> =
    LazyLock::new(|| make_table(&TIDY, 0.1, TIDY.table_size, || Ok(())).unwrap());

fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

fn tidy_adviser() -> EndgameAdviser {
    let table = FormationChanceTable::open(&TIDY, 0.1, Cow::Borrowed(&TIDY_TABLE)).unwrap();
    EndgameAdviser::new([EndgameTablebase::new(&TIDY, table)].into())
}

fn built_in_endgames() -> Arc<[EndgameTablebase]> {
    let folder = TempDir::new().unwrap();
    TableStore::new(folder.path().into(), &odds())
        .unwrap()
        .endgames()
        .into()
}

fn built_in_adviser() -> EndgameAdviser {
    EndgameAdviser::new(built_in_endgames())
}

/// A store of [`TIDY`] alone, with `built_in` as its built-in table.
fn store(folder: &TempDir, four_chance: f64, built_in: &'static [u8]) -> TableStore {
    let store = TableStore::new(
        folder.path().join("cache"),
        &SpawnOdds::with_four_chance(four_chance),
    )
    .unwrap();
    store.with_spec(CatalogueEntry {
        formation: TIDY,
        built_in,
    })
}

/// Builds the missing tables, and returns whether there was anything to solve.
fn build_missing(store: &TableStore) -> bool {
    let mut has_solved = false;
    let on_event = |event| has_solved |= matches!(event, TableBuildEvent::Solved { .. });
    build(store, None, &CancelToken::default(), on_event).unwrap();
    has_solved
}

fn table_state(store: &TableStore) -> (TableFileState, bool) {
    let status = store.statuses().remove(0);
    (status.state, status.built_in)
}

fn best(advice: &EndgameAdvice) -> (Direction, f32) {
    Direction::ALL
        .into_iter()
        .zip(advice.chances)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap()
}

fn is_success(board: Board) -> bool {
    SMALL.cells("G").any(|cell| board[cell] == SMALL.target)
}

/// The reference result, computed on the exact board: the chance of getting the target to a goal
/// cell with the walls unmoved.
fn brute_force(board: Board, direction: Direction, cache: &mut HashMap<Board, f64>) -> f64 {
    let is_intact = |after: &Board| {
        SMALL.cells("#").all(|cell| after[cell] == board[cell])
            && SMALL.cells("Gnf").all(|cell| after[cell] <= SMALL.target)
    };
    let Some(after) = board.slide(direction).map(|slide| slide.after) else {
        return 0.0;
    };
    if SMALL.cells("#").all(|cell| after[cell] == board[cell]) && is_success(after) {
        return 1.0;
    }
    if !is_intact(&after) {
        return 0.0;
    }
    if let Some(&chance) = cache.get(&after) {
        return chance;
    }
    let mut total = 0.0;
    for cell in after.empty_cells() {
        for (tile, chance) in odds().iter() {
            let best = Direction::ALL
                .map(|next| brute_force(after.with(cell, tile), next, cache))
                .into_iter()
                .fold(0.0, f64::max);
            total += chance * best;
        }
    }
    *cache
        .entry(after)
        .or_insert(total / after.empty_cells().count() as f64)
}

#[test]
fn the_first_solution_agrees_with_brute_force() {
    let solution = FormationSolution::new(
        &FormationRules::new(&SMALL, 0.1),
        FormationIndex::new(&SMALL),
        || Ok(()),
    )
    .unwrap();
    let mut cache = HashMap::new();
    let mut compared = 0;
    for seed in 0..8 {
        let mut game = SimulatedGame::new(seed, odds(), START.parse().unwrap());
        loop {
            let exact =
                Direction::ALL.map(|direction| brute_force(game.board, direction, &mut cache));
            for (direction, slide) in game.board.legal_moves() {
                let exact = exact[direction as usize];
                if exact > 0.01 && exact < 0.99 {
                    let layer = SMALL.free_sum(slide.after) as usize / 2;
                    let chance = solution
                        .chance(layer, SMALL.mask_walls(slide.after).unwrap())
                        .unwrap();
                    assert!(
                        (f64::from(chance) - exact).abs() < 1e-4,
                        "[{}]: {chance} against {exact}",
                        slide.after
                    );
                    compared += 1;
                }
            }
            let (direction, chance) = Direction::ALL
                .into_iter()
                .zip(exact)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap();
            if chance == 0.0 || chance == 1.0 {
                break;
            }
            game.play(direction);
        }
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn advice_is_the_same_in_every_corner() {
    let mut adviser = built_in_adviser();
    let start: Board = SIX_WALLS.parse().unwrap();
    let original = adviser.advise(start).unwrap().chances;
    for symmetry in Symmetry::ALL {
        let transformed = adviser
            .advise(symmetry.apply_to_board(start))
            .unwrap()
            .chances;
        assert_eq!(
            Direction::ALL
                .map(|direction| transformed[symmetry.apply_to_direction(direction) as usize]),
            original
        );
    }
}

#[test]
fn walls_that_are_in_place_are_not_taken_for_walls_that_slid_from_another_corner() {
    // The target of six-256 has arrived, so that table has no more to say.
    let arrived: Board = "16384 8192 4096 4 / 2048 1024 256 256 / 8 4 2 . / 2 . . ."
        .parse()
        .unwrap();
    assert_ne!(
        built_in_adviser()
            .advise(arrived)
            .map(|advice| advice.formation),
        Some("six-256")
    );
}

#[test]
fn walls_are_kept_tidier_where_several_outlast_the_merges() {
    let mut adviser = built_in_adviser();
    let mut table = |walls: &str| {
        adviser
            .advise(format!("{walls}9132101000").parse().unwrap())
            .unwrap()
            .formation
    };
    assert_eq!(["EDC2BA", "FDC2BA"].map(&mut table), ["six-512"; 2]);
    assert_eq!(["FEC2BA", "FED2CB"].map(&mut table), ["six-512-tidy"; 2]);
}

#[test]
fn the_search_can_look_up_a_board_that_enters_a_formation_but_no_later_one() {
    let mut lookup = FormationEntryLookup::new(built_in_endgames(), &odds());
    let risk = |lookup: &FormationEntryLookup, board: Board| lookup.risk(Bitboard::pack(board));
    let entry: Board = SIX_WALLS.parse().unwrap();
    let original = risk(&lookup, entry).unwrap();
    assert!(original > 0.0 && original < 0.05, "{original}");
    assert_eq!(
        Symmetry::ALL.map(|symmetry| risk(&lookup, symmetry.apply_to_board(entry))),
        [Some(original); 8]
    );
    assert_eq!(
        risk(&lookup, entry.with(Cell::new(0, 3), Tile::from_rank(8))),
        None
    );

    lookup.set_spawn_odds(&SpawnOdds::with_four_chance(0.5));
    assert_eq!(risk(&lookup, entry), None);
}

#[test]
fn a_pruned_table_beats_fixed_walls_and_games_succeed_as_often_as_it_says() {
    let mut adviser = tidy_adviser();
    let start: Board = START.parse().unwrap();
    let (first_move, predicted) = best(&adviser.advise(start).unwrap());
    let predicted = f64::from(predicted);
    let with_fixed_walls = brute_force(start, first_move, &mut HashMap::new());
    assert!(
        predicted > with_fixed_walls,
        "{predicted} against {with_fixed_walls}"
    );
    let mut succeeds = |seed| {
        let mut game = SimulatedGame::new(seed, odds(), start);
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
    let margin = 3.0 * (predicted * (1.0 - predicted) / 10_000.0).sqrt();
    assert!(
        (0.1..0.9).contains(&predicted) && (share - predicted).abs() < margin,
        "{share} against {predicted}"
    );
}

/// The share of games that get the target to its place, and whether the table chose any move.
fn success_rate(player: &mut dyn Strategy) -> (f64, bool) {
    const GAMES: u64 = 400;
    let mut has_used_table = false;
    let mut succeeds = |seed| {
        let mut game = SimulatedGame::new(seed, odds(), START.parse().unwrap());
        while SMALL.mask_walls(game.board).is_some() {
            let analysis = player.analyse(game.board);
            has_used_table |= analysis.basis == ValueSource::Table(SMALL.name);
            let Some(slide) = analysis
                .best_move()
                .and_then(|direction| game.board.slide(direction))
            else {
                break;
            };
            if is_success(slide.after)
                && SMALL
                    .cells("#")
                    .all(|cell| slide.after[cell] == game.board[cell])
            {
                return true;
            }
            game.play(analysis.best_move().unwrap());
        }
        false
    };
    let successes = (0..GAMES).filter(|&seed| succeeds(seed)).count();
    (successes as f64 / GAMES as f64, has_used_table)
}

#[test]
fn a_player_with_a_table_follows_it_and_does_better_until_the_odds_are_another_games() {
    let blend = TableSearchBlend::for_evaluator(&test_context(SearchEffort::Depth(1)).evaluator);
    let mut player = EndgameStrategy::new(test_player(1), tidy_adviser(), blend);
    let (alone, _) = success_rate(&mut *test_player(1));
    let (helped, has_used_table) = success_rate(&mut player);
    assert!(
        has_used_table && helped > alone + 0.1,
        "{helped} against {alone}"
    );

    player.set_spawn_odds(&SpawnOdds::with_four_chance(0.5));
    assert!(!success_rate(&mut player).1);
}

#[test]
fn walls_that_could_merge_or_are_too_small_are_left_to_the_search() {
    let mut adviser = tidy_adviser();
    let start: Board = START.parse().unwrap();
    assert!(
        adviser
            .advise(start.with(Cell::new(0, 0), Tile::MAX_CLASSIC))
            .is_some()
    );
    for rank in [9, 4] {
        assert!(
            adviser
                .advise(start.with(Cell::new(2, 1), Tile::from_rank(rank)))
                .is_none()
        );
    }
}

#[test]
fn a_table_gives_what_was_stored_and_hardly_anything_else() {
    let board = |number: u64| Bitboard::from_bits(0xfff0_0000_0000_0000 | number);
    let stored: Vec<_> = (0..1000)
        .map(|number| (board(number), (number + 1) as f32 / 1002.0))
        .collect();
    let table = FormationChanceTable::open(
        &TIDY,
        0.1,
        FormationChanceTable::encode(&TIDY, 0.1, &stored).into(),
    )
    .unwrap();
    assert!(
        stored
            .iter()
            .all(|&(after, chance)| (table.chance(after).unwrap() - chance).abs() < 0.001)
    );
    let false_matches = (1000..1_001_000)
        .filter(|&number| table.chance(board(number)).is_some())
        .count();
    assert!(false_matches < 20, "{false_matches}");
}

#[test]
fn the_built_in_tables_match_their_checksums_and_fit_in_20_megabytes_with_the_network() {
    for CatalogueEntry {
        formation,
        built_in,
    } in &CATALOGUE
    {
        let table =
            FormationChanceTable::open(formation, BUILT_IN_FOUR_CHANCE, Cow::Borrowed(built_in));
        assert!(
            table.is_some_and(|table| table.has_valid_checksum()),
            "{}",
            formation.name
        );
    }
    let table_bytes: usize = CATALOGUE.iter().map(|spec| spec.built_in.len()).sum();
    assert!(table_bytes + BUILT_IN_MODEL.len() <= 20_000_000);
}

#[test]
fn a_build_gives_the_same_bytes_each_time_and_a_damaged_table_is_never_used() {
    let folder = TempDir::new().unwrap();
    let store = store(&folder, 0.1, &[]);
    assert!(build_missing(&store) && !build_missing(&store));
    let path = store.path(&TIDY);
    assert!(fs::read(&path).unwrap() == *TIDY_TABLE);
    let check = |(offset, flip, is_truncated): (usize, u8, bool)| {
        let mut bytes = TIDY_TABLE.clone();
        bytes[offset] ^= flip;
        fs::write(
            &path,
            &bytes[..if is_truncated { offset } else { bytes.len() }],
        )
        .unwrap();
        proptest::prop_assert!(
            store.endgames().is_empty() && table_state(&store).0 == TableFileState::Damaged
        );
        Ok(())
    };
    let offsets = proptest::prop_oneof![0..80usize, 0..TIDY_TABLE.len()];
    let damage = (offsets, 1..=255u8, proptest::bool::weighted(0.2));
    proptest::test_runner::TestRunner::new(crate::seeded_cases(150))
        .run(&damage, check)
        .unwrap();
    assert!(build_missing(&store));
    assert_eq!(table_state(&store), (TableFileState::Ready, false));
}

#[test]
fn an_unreadable_file_is_kept_and_the_built_in_table_is_used() {
    let folder = TempDir::new().unwrap();
    let store = store(&folder, 0.1, &TIDY_TABLE);
    let content = store.path(&TIDY).join("content");
    fs::create_dir_all(&content).unwrap();
    assert_eq!(table_state(&store), (TableFileState::Unreadable, true));
    assert!(store.endgames().len() == 1 && !build_missing(&store) && content.exists());
}

#[test]
fn a_cancelled_build_leaves_nothing_and_two_builders_make_one_table() {
    let folder = TempDir::new().unwrap();
    let store = store(&folder, 0.1, &[]);
    let cancel = CancelToken::default();
    build(&store, None, &cancel, |_| cancel.cancel()).unwrap();
    assert_eq!(
        (table_state(&store).0, clear(store.folder()).unwrap()),
        (TableFileState::Missing, 0)
    );

    let builder = || build_missing(&store);
    let has_solved = thread::scope(|scope| {
        [scope.spawn(builder), scope.spawn(builder)].map(|handle| handle.join().unwrap())
    });
    assert!(has_solved[0] != has_solved[1]);
}

#[test]
fn waiting_for_another_builder_can_be_cancelled() -> io::Result<()> {
    let folder = TempDir::new()?;
    let store = store(&folder, 0.1, &[]);
    fs::create_dir_all(store.folder())?;
    let other = fs::File::create(store.folder().join("building.lock"))?;
    other.lock()?;
    let cancel = CancelToken::default();
    assert!(build(&store, None, &cancel, |_| cancel.cancel()).is_ok());
    assert_eq!(table_state(&store).0, TableFileState::Missing);
    Ok(())
}

#[test]
fn built_in_tables_serve_similar_odds_and_others_need_their_own() {
    let folder = TempDir::new().unwrap();
    let similar = store(&folder, 0.2, &TIDY_TABLE);
    assert_eq!(table_state(&similar), (TableFileState::Ready, true));
    assert!(!build_missing(&similar));

    let other = store(&folder, 0.5, &TIDY_TABLE);
    assert_eq!(table_state(&other), (TableFileState::Missing, false));
    fs::create_dir_all(other.folder()).unwrap();
    fs::write(other.path(&TIDY), &*TIDY_TABLE).unwrap();
    assert_eq!(table_state(&other), (TableFileState::Damaged, false));
    assert!(build_missing(&other) && other.endgames().len() == 1);

    let with_eights = SpawnOdds::from_weights(Tile::all().zip([8.0, 1.0, 1.0]).collect()).unwrap();
    assert!(TableStore::new(folder.path().into(), &with_eights).is_none());
}
