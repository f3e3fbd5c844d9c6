//! Saves a new solution of 3x3, and words the messages about solving it.

use crate::engine::solver::{ExactSolution, ExactSolver, SolverObjective};

/// What the user is told when solving starts.
pub const NOTICE: &str = "Solving 3x3, which is needed only once.";

/// Saves a new solution. Returns a message that says what perfect play achieves, and any failure to
/// save.
pub fn save_solution(solver: &ExactSolver, solution: &ExactSolution) -> String {
    let outcome = match solver.objective() {
        SolverObjective::Score => format!("scores {:.2} on average", solution.start_value),
        SolverObjective::Tile(tile) => format!(
            "makes {tile} in {} of games",
            format_four_digit_percent(solution.start_value)
        ),
    };
    match solver.save(solution) {
        Ok(()) => format!("Solved: perfect play {outcome}."),
        Err(error) => {
            format!("Solved: perfect play {outcome}. The next run must solve it again: {error:#}.")
        }
    }
}

/// A percentage with four digits.
fn format_four_digit_percent(chance: f32) -> String {
    let decimals = if chance < 0.1 { 3 } else { 2 };
    format!("{:.decimals$}%", chance * 100.0)
}
