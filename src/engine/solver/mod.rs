//! Perfect play on 3x3, which is small enough to solve outright.

mod position;
mod solution;
mod solve;
#[cfg(test)]
mod tests;

use std::{
    fs::File,
    path::PathBuf,
    sync::{Arc, Mutex, Once, OnceLock, PoisonError},
};

use anyhow::{Context, Result};
pub use solution::{ExactSolution, SolverObjective};

use crate::{
    engine::table_files,
    game::SpawnOdds,
    util::files::{self, AtomicFile},
};

/// Part of the name of a solution's file. Raise it when the file's layout changes.
const FILE_NAME_VERSION: u32 = 2;

/// Holds the solution for one aim and one game's odds, once that has been read from the cache or worked out.
pub struct ExactSolver {
    objective: SolverObjective,
    four_chance: f32,
    /// `None` for a user with no cache folder.
    folder: Option<PathBuf>,
    cache_load: Once,
    solution: OnceLock<ExactSolution>,
}

impl ExactSolver {
    /// The one that this process has for this aim and these odds, since a solution takes up to 250 MB.
    /// `None` for a game that spawns more than 2s and 4s.
    pub fn shared(aim: SolverObjective, odds: &SpawnOdds) -> Option<Arc<Self>> {
        static SOLVERS: Mutex<Vec<Arc<ExactSolver>>> = Mutex::new(Vec::new());
        let four_chance = odds.four_chance()? as f32;
        let mut solvers = SOLVERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = solvers
            .iter()
            .find(|solver| (solver.objective, solver.four_chance) == (aim, four_chance))
        {
            return Some(known.clone());
        }
        solvers.push(Arc::new(Self::new(
            aim,
            four_chance,
            files::cache_folder().ok(),
        )));
        solvers.last().cloned()
    }

    fn new(aim: SolverObjective, four_chance: f32, folder: Option<PathBuf>) -> Self {
        Self {
            objective: aim,
            four_chance,
            folder,
            cache_load: Once::new(),
            solution: OnceLock::new(),
        }
    }

    pub fn objective(&self) -> SolverObjective {
        self.objective
    }

    pub fn four_chance(&self) -> f32 {
        self.four_chance
    }

    fn path(&self) -> Option<PathBuf> {
        let name = match self.objective {
            SolverObjective::Score => "3x3-score".to_owned(),
            SolverObjective::Tile(tile) => format!("3x3-{tile}"),
        };
        Some(self.folder.as_ref()?.join(table_files::file_name(
            &name,
            self.four_chance,
            FILE_NAME_VERSION,
        )))
    }

    /// The first call looks in the cache, and passes over a damaged file with a warning.
    pub fn solution(&self) -> Option<&ExactSolution> {
        self.cache_load.call_once(|| {
            let Some(path) = self.path() else { return };
            let Ok(file) = File::open(&path) else { return };
            match ExactSolution::read(file, self.objective) {
                Ok(solution) => _ = self.solution.set(solution),
                Err(error) => log::warn!("passing over {}: {error:#}", path.display()),
            }
        });
        self.solution.get()
    }

    /// Works the solution out, which takes seconds. `goes_on` gets the share that is done, and may end the work.
    pub fn solve(&self, goes_on: impl FnMut(f32) -> bool) -> Option<&ExactSolution> {
        let solution = solve::solve(
            self.objective,
            &SpawnOdds::with_four_chance(self.four_chance.into()),
            goes_on,
        )?;
        Some(self.solution.get_or_init(|| solution))
    }

    /// Keeps its solution for later runs.
    pub fn save(&self, solution: &ExactSolution) -> Result<()> {
        let path = files::ensure_parent_folder(
            self.path()
                .context("there is no folder to keep it in; set HOME")?,
        )?;
        let saved =
            AtomicFile::new(&path).and_then(|draft| draft.commit_with(|file| solution.write(file)));
        saved.with_context(|| format!("cannot write {} (make room there)", path.display()))
    }
}
