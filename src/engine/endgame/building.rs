//! Builds tables: solves a formation, surveys it, and keeps the afterstates that good play visits most.

use std::{fs, fs::File, io};

use anyhow::{Context, Result};

use super::{
    formation::Formation,
    index::FormationIndex,
    refine::{RefinementPhase, TableRefiner, most_visited},
    rules::FormationRules,
    solve::FormationSolution,
    store::{TableFileState, TableStore},
    table::AfterstateTable,
};
use crate::util::{cancel::CancelToken, files::AtomicFile};

const LOCK_FILE: &str = "building.lock";

/// How often the survey looks for better moves outside the first solution. Each round follows them a few moves further.
const EXPLORING_ROUNDS: usize = 3;
/// Passes over the layers: the first solution, two for each round and for settling, and one to choose what is kept.
const PASSES: usize = 1 + 2 * (EXPLORING_ROUNDS + 1) + 1;

/// How a build is going.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableBuildEvent {
    /// Another process is building in the same folder. This one goes on when that has ended.
    WaitingForOther,
    /// `done` of `total` steps are made.
    Solved { done: u64, total: u64 },
}

/// Builds tables into the store's folder; with none to build, there is no event. Being stopped is no failure,
/// and keeps the tables that are finished.
///
/// With a `size`, every table is made anew with that many times the afterstates of the built-in one. Without, only
/// those that are lacking are made, at the usual size.
pub fn build(
    store: &TableStore,
    size: Option<f64>,
    stop: &CancelToken,
    mut report: impl FnMut(TableBuildEvent),
) -> Result<()> {
    if formations_to_build(store, size).is_empty() {
        return Ok(());
    }
    let result = lock(store, stop, &mut report).and_then(|_lock| {
        // Another builder may have made some meanwhile.
        let formations = formations_to_build(store, size);
        let total = formations
            .iter()
            .map(|formation| (PASSES * formation.layer_count()) as u64)
            .sum();
        let mut done = 0;
        let mut layer_done = || {
            done += 1;
            report(TableBuildEvent::Solved { done, total });
            if stop.is_cancelled() {
                Err(io::ErrorKind::Interrupted.into())
            } else {
                Ok(())
            }
        };
        formations.iter().try_for_each(|formation| {
            let kept = (formation.table_size as f64 * size.unwrap_or(1.0)) as usize;
            let table = make_table(formation, store.four_chance(), kept, &mut layer_done)?;
            AtomicFile::new(&store.path(formation))?
                .commit(&table)
                .map(drop)
        })
    });
    if stop.is_cancelled() {
        return Ok(());
    }
    result.with_context(|| {
        format!(
            "cannot build the endgame tables in {} (make room there)",
            store.folder().display()
        )
    })
}

fn formations_to_build(store: &TableStore, size: Option<f64>) -> Vec<Formation> {
    let is_lacking = |listing| {
        matches!(
            store.status(listing).state,
            TableFileState::Missing | TableFileState::Damaged
        )
    };
    let listings = store
        .specs()
        .iter()
        .filter(|listing| size.is_some() || is_lacking(listing));
    listings.map(|listing| listing.formation).collect()
}

/// The folder is this builder's until the file is dropped.
fn lock(
    store: &TableStore,
    stop: &CancelToken,
    report: &mut impl FnMut(TableBuildEvent),
) -> io::Result<File> {
    const RETRY_INTERVAL: std::time::Duration = std::time::Duration::from_millis(100);
    fs::create_dir_all(store.folder())?;
    let file = File::create(store.folder().join(LOCK_FILE))?;
    let mut has_told = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(error)) => return Err(error),
            Err(fs::TryLockError::WouldBlock) if stop.is_cancelled() => {
                return Err(io::ErrorKind::Interrupted.into());
            }
            Err(fs::TryLockError::WouldBlock) => {}
        }
        if !has_told {
            report(TableBuildEvent::WaitingForOther);
            has_told = true;
        }
        std::thread::sleep(RETRY_INTERVAL);
    }
}

/// The file of a table with up to `kept` afterstates. `layer_done` is called after each step, and may end the work.
pub(super) fn make_table(
    formation: &Formation,
    four_chance: f32,
    kept: usize,
    mut layer_done: impl FnMut() -> io::Result<()>,
) -> io::Result<Vec<u8>> {
    let rules = FormationRules::new(formation, four_chance);
    let solution = FormationSolution::new(&rules, FormationIndex::new(formation), &mut layer_done)?;
    let mut survey = TableRefiner::new(formation, &rules, solution, kept);
    for purpose in [RefinementPhase::Explore; EXPLORING_ROUNDS]
        .into_iter()
        .chain([RefinementPhase::Finalise])
    {
        let visits = survey.visits(purpose, &mut layer_done)?;
        survey.refine(purpose, &visits, &mut layer_done)?;
    }
    let visits = survey
        .visits(RefinementPhase::Finalise, &mut layer_done)?
        .into_iter()
        .flatten()
        .collect();
    let chances: Vec<_> = most_visited(visits, kept)
        .into_iter()
        .filter_map(|visit| Some((visit.after, survey.chance(visit.layer, visit.after)?)))
        .collect();
    Ok(AfterstateTable::encode(formation, four_chance, &chances))
}
