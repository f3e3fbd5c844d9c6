use std::{collections::HashMap, fs, io, sync::LazyLock, thread};

use tempfile::TempDir;

use super::{
    catalogue::{CATALOGUE, TableSpec},
    solving::TableSolver,
    sparse::{LayerPruner, SparseProblem, WeightedBoard},
    table::RiskTable,
    *,
};
use crate::{
    engine::{
        eval::risk::{BUILT_IN_MODEL, RiskEvaluator, horizon},
        table_files::clear,
    },
    game::{Bitboard, Board, SpawnOdds, Tile},
    util::cancel::CancelToken,
};

/// A step early in the game, which is quick to reach and to solve.
const SMALL: TableSpec = TableSpec {
    name: "small",
    target: Tile::from_rank(4),
    step_groups: &[&[128]],
    table_size: 1000,
    built_in: &[],
};
/// Late in the last step to 32768, with few cells free.
const CROWDED: &str = "EDA8CB9765311200";

static SMALL_TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let solver = TableSolver {
        network: &RiskEvaluator::built_in(),
        guide: &EndgameTables::default(),
        odds: &odds(),
        cancel: &CancelToken::default(),
    };
    let risks = solver.solve(&SMALL, SMALL.table_size, || {}).unwrap();
    RiskTable::encode(&SMALL, 0.1, &risks)
});

fn odds() -> SpawnOdds {
    SpawnOdds::with_four_chance(0.1)
}

fn packed(hex: &str) -> Bitboard {
    Bitboard::pack(hex.parse().unwrap())
}

/// A store of [`SMALL`] alone, with `built_in` as its built-in table.
fn store(folder: &TempDir, four_chance: f64, built_in: &'static [u8]) -> TableStore {
    let store = TableStore::new(
        folder.path().join("cache"),
        &SpawnOdds::with_four_chance(four_chance),
    )
    .unwrap();
    store.with_spec(TableSpec { built_in, ..SMALL })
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

/// Follows the first boards of each layer, as many as the width allows.
struct FirstMet;

impl LayerPruner for FirstMet {
    fn prune(&mut self, layer: &mut [WeightedBoard], width: f32) {
        for board in layer.iter_mut().skip(width as usize) {
            board.probability = 0.0;
        }
    }
}

/// The reference result, computed on the exact board: the risk with perfect play, if a board whose
/// tiles add up to `end_sum` has none.
fn brute_force(after: Board, end_sum: u32, cache: &mut HashMap<Board, f32>) -> f32 {
    if after.tile_sum() >= end_sum {
        return 0.0;
    }
    if let Some(&risk) = cache.get(&after) {
        return risk;
    }
    let mut total = 0.0;
    for cell in after.empty_cells() {
        for (tile, chance) in odds().iter() {
            let moves = after.with(cell, tile).legal_moves();
            let risks = moves.map(|(_, slide)| brute_force(slide.after, end_sum, cache));
            total += chance as f32 * risks.fold(1.0, f32::min);
        }
    }
    let next_risk = total / after.empty_cells().count() as f32;
    let risk = horizon::discount_with_hazard(Bitboard::pack(after), next_risk);
    cache.insert(after, risk);
    risk
}

#[test]
fn a_solution_that_follows_every_board_agrees_with_brute_force() {
    let start = packed(CROWDED);
    let problem = SparseProblem {
        starts: &[(start, 1.0)],
        end_sum: start.tile_sum() + 12,
        width: f32::MAX,
        odds: &odds(),
    };
    let estimate = |after: Bitboard| f32::from(after.tile_sum() < problem.end_sum) / 2.0;
    let solved = problem.solve(estimate, &mut FirstMet).solved;
    let mut cache = HashMap::new();
    for board in &solved {
        let exact = brute_force(board.after.unpack(), problem.end_sum, &mut cache);
        assert!((board.risk - exact).abs() < 1e-5, "{board:?}: {exact}");
    }
    assert_eq!(solved.len(), cache.len());
    assert!(solved.iter().any(|board| board.risk > 0.1));
}

#[test]
fn a_narrow_solution_keeps_to_its_width_and_ends_on_its_frontier() {
    let start = packed(CROWDED);
    let problem = SparseProblem {
        starts: &[(start, 1.0)],
        end_sum: start.tile_sum() + 20,
        width: 5.0,
        odds: &odds(),
    };
    let solution = problem.solve(|_| 0.5, &mut FirstMet);
    assert!((10..=50).contains(&solution.solved.len()));
    assert_eq!(solution.solved.last().unwrap().after, start);
    let is_past_the_end = |board: &WeightedBoard| board.after.tile_sum() >= problem.end_sum;
    assert!(!solution.frontier.is_empty() && solution.frontier.iter().all(is_past_the_end));
    assert!(!solution.solved.iter().any(is_past_the_end));
}

#[test]
fn a_board_is_found_in_every_corner_and_with_other_walls_but_not_for_other_odds() {
    let tables = EndgameTables::built_in();
    let after = packed(CROWDED);
    let (name, risk) = tables.probe(after).unwrap();
    assert_eq!(name, "six-512");
    assert_eq!(
        after.symmetries().map(|after| tables.probe(after)),
        [Some((name, risk)); 8]
    );
    let with_other_walls = packed(&CROWDED.replace("EDA", "FDA"));
    assert_eq!(tables.probe(with_other_walls), Some((name, risk)));
    let probe_for = |chance| {
        let odds = SpawnOdds::with_four_chance(chance);
        tables.for_odds(&odds).probe(after)
    };
    assert_eq!([0.2, 0.5].map(probe_for), [Some((name, risk)), None]);
}

#[test]
fn a_table_gives_what_was_stored_and_hardly_anything_else() {
    let board = |number: u64| Bitboard::from_bits(0xfed0_0000_0000_0000 | number);
    // With no walls below 32768, every number is a key of its own.
    let spec = TableSpec {
        target: Tile::from_rank(15),
        ..SMALL
    };
    let stored: Vec<_> = (0..1000)
        .map(|number| (board(number), (number + 1) as f32 / 1002.0))
        .collect();
    let bytes = RiskTable::encode(&spec, 0.1, &stored);
    let table = RiskTable::open(&spec, 0.1, bytes.into()).unwrap();
    for (after, risk) in stored {
        let error = table.risk(after).unwrap() - risk;
        assert!(error.abs() < 0.003 * risk.min(1.0 - risk), "{risk}");
    }
    let false_matches = (1000..1_001_000)
        .filter(|&number| table.risk(board(number)).is_some())
        .count();
    assert!(false_matches < 20, "{false_matches}");
}

#[test]
fn the_built_in_tables_match_their_checksums_and_fit_in_9_megabytes_with_the_network() {
    for spec in &CATALOGUE {
        let table = RiskTable::built_in(spec);
        assert!(
            table.is_some_and(|table| table.has_valid_checksum()),
            "{}",
            spec.name
        );
    }
    let table_bytes: usize = CATALOGUE.iter().map(|spec| spec.built_in.len()).sum();
    assert!(table_bytes + BUILT_IN_MODEL.len() <= 9_000_000);
}

#[test]
fn a_build_gives_the_same_bytes_each_time_and_a_damaged_table_is_never_used() {
    let folder = TempDir::new().unwrap();
    let store = store(&folder, 0.1, &[]);
    assert!(build_missing(&store) && !build_missing(&store));
    let path = store.path(&SMALL);
    assert!(fs::read(&path).unwrap() == *SMALL_TABLE);
    let check = |(offset, flip, is_truncated): (usize, u8, bool)| {
        let mut bytes = SMALL_TABLE.clone();
        bytes[offset] ^= flip;
        fs::write(
            &path,
            &bytes[..if is_truncated { offset } else { bytes.len() }],
        )
        .unwrap();
        proptest::prop_assert!(
            store.tables().count() == 0 && table_state(&store).0 == TableFileState::Damaged
        );
        Ok(())
    };
    let offsets = proptest::prop_oneof![0..80usize, 0..SMALL_TABLE.len()];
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
    let store = store(&folder, 0.1, &SMALL_TABLE);
    let content = store.path(&SMALL).join("content");
    fs::create_dir_all(&content).unwrap();
    assert_eq!(table_state(&store), (TableFileState::Unreadable, true));
    assert!(store.tables().count() == 1 && !build_missing(&store) && content.exists());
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
    let similar = store(&folder, 0.2, &SMALL_TABLE);
    assert_eq!(table_state(&similar), (TableFileState::Ready, true));
    assert!(!build_missing(&similar));

    let other = store(&folder, 0.5, &SMALL_TABLE);
    assert_eq!(table_state(&other), (TableFileState::Missing, false));
    fs::create_dir_all(other.folder()).unwrap();
    fs::write(other.path(&SMALL), &*SMALL_TABLE).unwrap();
    assert_eq!(table_state(&other), (TableFileState::Damaged, false));
    assert!(build_missing(&other) && other.tables().count() == 1);

    let with_eights = SpawnOdds::from_weights(Tile::all().zip([8.0, 1.0, 1.0]).collect()).unwrap();
    assert!(TableStore::new(folder.path().into(), &with_eights).is_none());
}
