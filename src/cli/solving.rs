//! Solves 3x3 on its first use, and tells the user how that goes.

use super::output;
use crate::{
    engine::solver::{ExactSolution, ExactSolver, SolverObjective},
    util::cancel::CancelToken,
};

pub const NOTICE: &str = "Solving 3x3, which is needed only once.";

/// With a progress bar. It ends early, with no solution, once `stop` is requested.
pub fn solve_with_progress(solver: &ExactSolver, stop: &CancelToken) {
    output::print_stderr(NOTICE);
    let bar = output::progress_bar(1000, "{percent}%");
    let solution = solver.solve(|share| {
        bar.set_position((share * 1000.0) as u64);
        !stop.is_cancelled()
    });
    bar.finish_and_clear();
    if let Some(solution) = solution {
        output::print_stderr(save_solution(solver, solution));
    }
}

/// Saves a new solution, and gives what the user is to be told.
pub fn save_solution(solver: &ExactSolver, solution: &ExactSolution) -> String {
    let outcome = match solver.objective() {
        SolverObjective::Score => format!("scores {:.2} on average", solution.start_value),
        SolverObjective::Tile(tile) => format!(
            "makes {tile} in {} of games",
            format_percent(solution.start_value)
        ),
    };
    match solver.save(solution) {
        Ok(()) => format!("Solved: perfect play {outcome}."),
        Err(error) => {
            format!("Solved: perfect play {outcome}. The next run must solve it again: {error:#}.")
        }
    }
}

/// To four digits.
fn format_percent(chance: f32) -> String {
    let decimals = if chance < 0.1 { 3 } else { 2 };
    format!("{:.decimals$}%", chance * 100.0)
}
