//! Builds the tables of a store, one builder at a time.

use std::{
    fs::{self, File, TryLockError},
    io, thread,
    time::Duration,
};

use anyhow::{Context, Result};

use super::{
    catalogue::TableSpec,
    lookup::EndgameTables,
    solving::{PASSES, TableSolver},
    store::{TableFileState, TableStore},
    table::RiskTable,
};
use crate::{
    engine::eval::risk::RiskEvaluator,
    game::SpawnOdds,
    util::{cancel::CancelToken, files::AtomicFile},
};

const LOCK_FILE: &str = "building.lock";
/// How often a waiting builder tries the lock, which is also how soon it notices a cancellation.
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// The progress of a build.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableBuildEvent {
    /// Another process is building in the same folder. This build continues when that one has
    /// ended.
    WaitingForOther,
    /// `done` of `total` steps are complete.
    Solved { done: u64, total: u64 },
}

/// Builds tables into the store's folder. If none needs building, `report` is never called.
/// Cancelling is not an error, and keeps the tables that are finished.
///
/// With a `size_factor`, every table is rebuilt with that many times the afterstates of the
/// built-in one. Without one, only missing and damaged tables are built, at the usual size.
pub fn build(
    store: &TableStore,
    size_factor: Option<f64>,
    cancel: &CancelToken,
    mut report: impl FnMut(TableBuildEvent),
) -> Result<()> {
    if specs_to_build(store, size_factor).is_empty() {
        return Ok(());
    }
    let result = lock_and_build(store, size_factor, cancel, &mut report);
    if cancel.is_cancelled() {
        return Ok(());
    }
    result.with_context(|| {
        format!(
            "cannot build the endgame tables in {} (make room there)",
            store.folder().display()
        )
    })
}

/// Does the work of [`build`], but returns an error when it is cancelled.
fn lock_and_build(
    store: &TableStore,
    size_factor: Option<f64>,
    cancel: &CancelToken,
    report: &mut impl FnMut(TableBuildEvent),
) -> io::Result<()> {
    let _lock = lock(store, cancel, report)?;
    // Another builder may have finished some tables while this one waited.
    let specs = specs_to_build(store, size_factor);
    let step_count: usize = specs.iter().map(|spec| spec.step_groups.len()).sum();
    let total = (PASSES * step_count) as u64;
    let mut done = 0;
    let solver = TableSolver {
        network: &RiskEvaluator::built_in(),
        guide: &EndgameTables::built_in(),
        odds: &SpawnOdds::with_four_chance(store.four_chance().into()),
        cancel,
    };
    for spec in &specs {
        report(TableBuildEvent::Solved { done, total });
        let table_size = (spec.table_size as f64 * size_factor.unwrap_or(1.0)) as usize;
        let risks = solver.solve(spec, table_size, || {
            done += 1;
            report(TableBuildEvent::Solved { done, total });
        })?;
        let table = RiskTable::encode(spec, store.four_chance(), &risks);
        AtomicFile::new(&store.path(spec))?.commit(&table)?;
    }
    Ok(())
}

fn specs_to_build(store: &TableStore, size_factor: Option<f64>) -> Vec<TableSpec> {
    let needs_building = |spec| {
        matches!(
            store.status(spec).state,
            TableFileState::Missing | TableFileState::Damaged
        )
    };
    store
        .specs()
        .iter()
        .filter(|spec| size_factor.is_some() || needs_building(spec))
        .copied()
        .collect()
}

/// Waits until no other builder uses the folder. The lock is held until the file is dropped.
fn lock(
    store: &TableStore,
    cancel: &CancelToken,
    report: &mut impl FnMut(TableBuildEvent),
) -> io::Result<File> {
    fs::create_dir_all(store.folder())?;
    let file = File::create(store.folder().join(LOCK_FILE))?;
    let mut has_reported_wait = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if cancel.is_cancelled() => {
                return Err(io::ErrorKind::Interrupted.into());
            }
            Err(TryLockError::WouldBlock) => {}
        }
        if !has_reported_wait {
            report(TableBuildEvent::WaitingForOther);
            has_reported_wait = true;
        }
        thread::sleep(LOCK_RETRY_INTERVAL);
    }
}
