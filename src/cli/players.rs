//! Gets a config's players ready, and tells the user how that goes.

use anyhow::Result;

use super::{flags::search::SearchArgs, output};
use crate::{
    app::{
        interrupt::defer_interrupt,
        messages::players::{describe_config, format_model_notice},
        solving,
    },
    config::Config,
    engine::solver::ExactSolver,
    game::BoardSize,
    lab::arena::{Contestant, GameSeries},
    player::PlayerFactory,
    util::cancel::CancelToken,
};

/// The resolution of the solver's progress bar.
const SOLVER_BAR_STEPS: u64 = 1000;

/// Loads the config's players, and prints how they differ from what it asks for.
pub fn load(config: &Config, cancel: &CancelToken) -> Result<PlayerFactory> {
    let players = PlayerFactory::load(config, cancel)?;
    if let Some(notice) = players.notice() {
        output::print_stderr(format_model_notice(notice));
    }
    Ok(players)
}

/// Fails if the players cannot play a board of this size. If they play it by an exact solution that
/// is missing, it solves that first.
pub fn prepare_for_size(players: &PlayerFactory, size: BoardSize) -> Result<()> {
    players.check_size(size)?;
    if let Some(solver) = players.pending_solver(size) {
        solve_with_progress(solver, players.cancel_token());
    }
    Ok(())
}

/// Solves with a progress bar, and saves the solution. Once cancelled, it returns without one.
fn solve_with_progress(solver: &ExactSolver, cancel: &CancelToken) {
    output::print_stderr(solving::NOTICE);
    let bar = output::progress_bar(SOLVER_BAR_STEPS, "{percent}%");
    let solution = solver.solve(|share| {
        bar.set_position((share * SOLVER_BAR_STEPS as f32) as u64);
        !cancel.is_cancelled()
    });
    bar.finish_and_clear();
    if let Some(solution) = solution {
        let message = defer_interrupt(|| solving::save_solution(solver, solution));
        output::print_stderr(message);
    }
}

/// Applies the flags to the config, gets its players ready for `series`, and prints what they play
/// by.
pub fn load_contestant(
    mut config: Config,
    config_name: &str,
    search: &SearchArgs,
    series: &GameSeries,
    cancel: &CancelToken,
) -> Result<Contestant> {
    search.apply(&mut config)?;
    let players = load(&config, cancel)?.with_target_tile(series.until);
    prepare_for_size(&players, series.size)?;
    output::print_stderr(describe_config(
        config_name,
        players.decision_source(series.size),
    ));
    Ok(Contestant { config, players })
}
