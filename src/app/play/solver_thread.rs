//! Solves 3x3 on a thread of its own. The game is played by search until that is done.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result};

use crate::{app::solving, engine::solver::ExactSolver, util::cancel::CancelToken};

/// The progress of solving. Work that is abandoned ends without `Finished`.
pub enum SolverEvent {
    Started,
    /// The share of the work that is done, from 0 to 1.
    Progress(f32),
    /// The solution is ready. The message says what it achieves, and any failure to save it.
    Finished(String),
}

/// A handle to the solver's thread. Dropping it abandons the work, but waits for a finished
/// solution to be saved.
pub struct SolverThread {
    cancel: CancelToken,
    thread: Option<JoinHandle<()>>,
}

impl SolverThread {
    /// `on_event` gets `Started` on this thread, and the other events on the new one.
    pub fn spawn(
        solver: Arc<ExactSolver>,
        mut on_event: impl FnMut(SolverEvent) + Send + 'static,
    ) -> Result<Self> {
        on_event(SolverEvent::Started);
        let cancel = CancelToken::default();
        let worker_cancel = cancel.clone();
        let work = move || {
            let solution = solver.solve(|share| {
                on_event(SolverEvent::Progress(share));
                !worker_cancel.is_cancelled()
            });
            if let Some(solution) = solution {
                on_event(SolverEvent::Finished(solving::save_solution(
                    &solver, solution,
                )));
            }
        };
        let thread = thread::Builder::new()
            .spawn(work)
            .context("cannot start the solver's thread")?;
        Ok(Self {
            cancel,
            thread: Some(thread),
        })
    }
}

impl Drop for SolverThread {
    fn drop(&mut self) {
        self.cancel.cancel();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
