//! Builds tables: solves a formation, refines the solution, and keeps the afterstates that good
//! play visits most.

use std::{
    fs::{self, File, TryLockError},
    io, thread,
    time::Duration,
};

use anyhow::{Context, Result};

use super::{
    formation::Formation,
    index::FormationIndex,
    refine::{RefinementPhase, TableRefiner, most_visited},
    rules::FormationRules,
    solve::FormationSolution,
    store::{TableFileState, TableStore},
    table::FormationChanceTable,
};
use crate::util::{cancel::CancelToken, files::AtomicFile};

const LOCK_FILE: &str = "building.lock";
/// How often a waiting builder tries the lock, which is also how soon it notices a cancellation.
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// How many rounds of refinement look for better moves outside the first solution. Each round
/// follows them a few moves further.
const EXPLORING_ROUNDS: usize = 3;
/// The passes over the layers: one for the first solution, two for each exploring round and for the
/// final round, and one to choose what is kept.
const PASSES: usize = 1 + 2 * (EXPLORING_ROUNDS + 1) + 1;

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
    if formations_to_build(store, size_factor).is_empty() {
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
    let formations = formations_to_build(store, size_factor);
    let total = formations
        .iter()
        .map(|formation| (PASSES * formation.layer_count()) as u64)
        .sum();
    let mut done = 0;
    let mut layer_done = || {
        done += 1;
        report(TableBuildEvent::Solved { done, total });
        if cancel.is_cancelled() {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            Ok(())
        }
    };
    for formation in &formations {
        let table_size = (formation.table_size as f64 * size_factor.unwrap_or(1.0)) as usize;
        let table = make_table(formation, store.four_chance(), table_size, &mut layer_done)?;
        AtomicFile::new(&store.path(formation))?.commit(&table)?;
    }
    Ok(())
}

fn formations_to_build(store: &TableStore, size_factor: Option<f64>) -> Vec<Formation> {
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
        .map(|spec| spec.formation)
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

/// The bytes of a table with up to `table_size` afterstates. `layer_done` is called after each
/// layer of each pass, and its error aborts the work.
pub(super) fn make_table(
    formation: &Formation,
    four_chance: f32,
    table_size: usize,
    mut layer_done: impl FnMut() -> io::Result<()>,
) -> io::Result<Vec<u8>> {
    let rules = FormationRules::new(formation, four_chance);
    let solution = FormationSolution::new(&rules, FormationIndex::new(formation), &mut layer_done)?;
    let mut refiner = TableRefiner::new(formation, &rules, solution, table_size);
    for phase in [RefinementPhase::Explore; EXPLORING_ROUNDS]
        .into_iter()
        .chain([RefinementPhase::Finalise])
    {
        let visits = refiner.visits(phase, &mut layer_done)?;
        refiner.refine(phase, &visits, &mut layer_done)?;
    }
    let visits = refiner
        .visits(RefinementPhase::Finalise, &mut layer_done)?
        .into_iter()
        .flatten()
        .collect();
    let chances: Vec<_> = most_visited(visits, table_size)
        .into_iter()
        .filter_map(|visit| Some((visit.after, refiner.chance(visit.layer, visit.after)?)))
        .collect();
    Ok(FormationChanceTable::encode(
        formation,
        four_chance,
        &chances,
    ))
}
