//! Getting a config's players ready, and telling the user how that goes.

use anyhow::Result;

use super::{flags::search::SearchArgs, output};
use crate::{
    app::{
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

/// Loads the config's players, and says how they differ from what it asks for.
pub fn load(config: &Config, stop: &CancelToken) -> Result<PlayerFactory> {
    let players = PlayerFactory::load(config, stop)?;
    if let Some(notice) = players.notice() {
        output::print_stderr(format_model_notice(notice));
    }
    Ok(players)
}

/// Makes sure that the players can play a board of this size, and solves it first if they are to play it perfectly.
pub fn prepare_for_size(players: &PlayerFactory, size: BoardSize) -> Result<()> {
    players.check_size(size)?;
    if let Some(solver) = players.pending_solver(size) {
        solve_with_progress(solver, players.cancel_token());
    }
    Ok(())
}

/// With a progress bar. It ends early, with no solution, once `stop` is requested.
fn solve_with_progress(solver: &ExactSolver, stop: &CancelToken) {
    output::print_stderr(solving::NOTICE);
    let bar = output::progress_bar(1000, "{percent}%");
    let solution = solver.solve(|share| {
        bar.set_position((share * 1000.0) as u64);
        !stop.is_cancelled()
    });
    bar.finish_and_clear();
    if let Some(solution) = solution {
        output::print_stderr(solving::save_solution(solver, solution));
    }
}

/// Applies the flags to the config, and gets its players ready for these games. It says what they play by.
pub fn load_contestant(
    mut config: Config,
    config_name: &str,
    search: &SearchArgs,
    games: &GameSeries,
    stop: &CancelToken,
) -> Result<Contestant> {
    search.apply(&mut config)?;
    let players = load(&config, stop)?.with_target_tile(games.until);
    prepare_for_size(&players, games.size)?;
    output::print_stderr(describe_config(
        config_name,
        players.decision_source(games.size),
    ));
    Ok(Contestant { config, players })
}
