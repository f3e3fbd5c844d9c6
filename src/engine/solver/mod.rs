//! Perfect play on 3x3, which is small enough to solve outright. Start at [`ExactSolver`].
//!
//! `position` is the compact board, `solve` computes the value of every reachable position, and
//! `solution` holds those values and reads and writes their cache file.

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

/// Holds the solution for one objective and one game's odds, once that has been read from the cache
/// or computed.
pub struct ExactSolver {
    objective: SolverObjective,
    four_chance: f32,
    /// `None` for a user with no cache folder.
    folder: Option<PathBuf>,
    /// Ensures that the cache file is tried only once.
    cache_load: Once,
    solution: OnceLock<ExactSolution>,
}

impl ExactSolver {
    /// The process-wide solver for this objective and these odds. It is shared because a solution
    /// takes up to 250 MB. `None` for a game that spawns tiles other than 2s and 4s.
    pub fn shared(objective: SolverObjective, odds: &SpawnOdds) -> Option<Arc<Self>> {
        static SOLVERS: Mutex<Vec<Arc<ExactSolver>>> = Mutex::new(Vec::new());
        let four_chance = odds.four_chance()? as f32;
        let mut solvers = SOLVERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(existing) = solvers
            .iter()
            .find(|solver| solver.objective == objective && solver.four_chance == four_chance)
        {
            return Some(existing.clone());
        }
        let solver = Arc::new(Self::new(
            objective,
            four_chance,
            files::cache_folder().ok(),
        ));
        solvers.push(solver.clone());
        Some(solver)
    }

    fn new(objective: SolverObjective, four_chance: f32, folder: Option<PathBuf>) -> Self {
        Self {
            objective,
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

    /// The path of the cache file, or `None` if there is no cache folder.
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

    /// The solution, or `None` if it is neither cached nor solved yet. The first call reads the
    /// cache, and ignores a damaged file with a warning.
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

    /// Computes the solution, which takes seconds. `should_continue` is called with the progress
    /// from 0 to 1. If it returns `false`, the work is cancelled and the result is `None`.
    pub fn solve(&self, should_continue: impl FnMut(f32) -> bool) -> Option<&ExactSolution> {
        let solution = solve::solve(
            self.objective,
            &SpawnOdds::with_four_chance(self.four_chance.into()),
            should_continue,
        )?;
        Some(self.solution.get_or_init(|| solution))
    }

    /// Writes `solution` to the cache for later runs.
    pub fn save(&self, solution: &ExactSolution) -> Result<()> {
        let path = files::ensure_parent_folder(
            self.path()
                .context("there is no folder to keep it in; set HOME")?,
        )?;
        AtomicFile::new(&path)
            .and_then(|atomic| atomic.commit_with(|file| solution.write(file)))
            .map(drop)
            .with_context(|| format!("cannot write {} (make room there)", path.display()))
    }
}
