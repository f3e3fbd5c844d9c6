//! Solves 3x3 beside the game, which is played by search until then.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result};

use crate::{
    cli::{output, solving},
    engine::solver::ExactSolver,
    tui::terminal::SharedTuiState,
    util::cancel::CancelToken,
};

/// Dropping it gives the work up, but lets a finished solution be saved.
pub struct SolverThread {
    cancel: CancelToken,
    thread: Option<JoinHandle<()>>,
}

impl SolverThread {
    /// Its progress shows in `scene`. With none, only its start and its end are told, in plain lines.
    pub fn spawn(solver: Arc<ExactSolver>, scene: Option<SharedTuiState>) -> Result<Self> {
        if scene.is_none() {
            output::print_stderr(format!("{} Until then the bot searches.", solving::NOTICE));
        }
        let stop = CancelToken::default();
        let given_up = stop.clone();
        let work = move || {
            let solution = solver.solve(|share| {
                scene
                    .iter()
                    .for_each(|scene| scene.update(|scene| scene.solve_progress = Some(share)));
                !given_up.is_cancelled()
            });
            let Some(line) = solution.map(|solution| solving::save_solution(&solver, solution))
            else {
                return;
            };
            match scene {
                Some(scene) => scene.update(|scene| {
                    scene.solve_progress = None;
                    scene.add_message(line);
                }),
                None => output::print_stderr(line),
            }
        };
        let thread = thread::Builder::new()
            .spawn(work)
            .context("cannot start the solver's thread")?;
        Ok(Self {
            cancel: stop,
            thread: Some(thread),
        })
    }
}

impl Drop for SolverThread {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}
