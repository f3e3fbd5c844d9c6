//! Solves 3x3 beside the game, which is played by search until then.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result};

use super::terminal::SharedScene;
use crate::{
    cli::{output, solving},
    solver::ExactSolver,
    stop::CancelToken,
};

/// Dropping it gives the work up, but lets a finished solution be saved.
pub struct Solving {
    stop: CancelToken,
    thread: Option<JoinHandle<()>>,
}

impl Solving {
    /// Its progress shows in `scene`. With none, only its start and its end are told, in plain lines.
    pub fn start(solver: Arc<ExactSolver>, scene: Option<SharedScene>) -> Result<Self> {
        if scene.is_none() {
            output::note(format!("{} Until then the bot searches.", solving::NOTICE));
        }
        let stop = CancelToken::default();
        let given_up = stop.clone();
        let work = move || {
            let solution = solver.solve(|share| {
                scene.iter().for_each(|scene| scene.change(|scene| scene.solved_share = Some(share)));
                !given_up.is_cancelled()
            });
            let Some(line) = solution.map(|solution| solving::keep(&solver, solution)) else { return };
            match scene {
                Some(scene) => scene.change(|scene| {
                    scene.solved_share = None;
                    scene.add_news(line);
                }),
                None => output::note(line),
            }
        };
        let thread = thread::Builder::new().spawn(work).context("cannot start the solver's thread")?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for Solving {
    fn drop(&mut self) {
        self.stop.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}
